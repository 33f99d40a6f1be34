import ctypes
import sys

import pytest

from tests.simulated.windows.running import backend
from tests.simulated.windows.sim import automation, strict, system, world  # noqa: F401 - `system` defines the libraries

# It runs on a Windows Python, under scripts/wine.
collect_ignore = ["wine"]


@pytest.fixture
def windows(monkeypatch):
    """A fresh simulated desktop. The backend can be imported only while there is one."""
    world.desktop.reset()
    strict.violations.clear()
    monkeypatch.setattr(ctypes, "WinDLL", strict.WinDLL, raising=False)
    monkeypatch.setattr(ctypes, "WINFUNCTYPE", ctypes.CFUNCTYPE, raising=False)
    monkeypatch.setattr(ctypes, "get_last_error", lambda: getattr(strict.thread, "error", 0), raising=False)
    for name, module in automation.MODULES.items():
        monkeypatch.setitem(sys.modules, name, module)
    # The Start menu and the registry are not simulated: Wine runs them.
    monkeypatch.setattr("pillion.backends.windows.catalogue.installed", lambda environ: {})
    monkeypatch.setattr("pillion.backends.native.open_backend", lambda environ: backend())
    yield world.desktop
    world.desktop.thaw.set()
    assert strict.violations == []
