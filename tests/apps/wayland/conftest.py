import pytest

from tests.apps.wayland.compositors import new_session


@pytest.fixture(params=["sway", *(pytest.param(name, marks=pytest.mark.slow) for name in ("GNOME", "KWin"))])
def session(request):
    with new_session(request.param) as session:
        yield session


@pytest.fixture
def sway():
    with new_session("sway") as session:
        yield session
