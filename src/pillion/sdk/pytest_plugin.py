"""Fixtures for pytest, which finds them wherever Pillion is installed."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

from pillion.desktop.private import PrivateDesktop

if TYPE_CHECKING:
    from pillion.sdk.driver import Driver


@pytest.fixture
def pillion_desktop() -> Iterator[dict[str, str]]:
    """The environment of a new private desktop, whose apps keep their settings in a scratch folder."""
    with PrivateDesktop() as environ:
        yield environ


@pytest.fixture
def pillion_driver(pillion_desktop: dict[str, str]) -> Iterator["Driver"]:
    """A `pillion.Driver` on `pillion_desktop`."""
    # Imported late, since pytest loads this module for every project that has Pillion installed.
    from pillion.sdk.driver import Driver

    with Driver(environ=pillion_desktop) as driver:
        yield driver
