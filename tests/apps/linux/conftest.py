import pytest

import pillion


@pytest.fixture
def driver(desktop):
    with pillion.Driver(environ=desktop.environ) as driver:
        yield driver
