import sys

import pytest

from tests.simulated.macos import reference
from tests.simulated.macos.running import backend
from tests.simulated.macos.sim import appkit, events, hiservices, screen, strict, world  # noqa: F401 - they define frameworks


@pytest.fixture
def mac(monkeypatch, tmp_path, caplog):
    """A fresh simulated Mac. The backend can be imported only while there is one."""
    reference.load()
    world.mac.reset()
    strict.install(monkeypatch, world.mac.missing)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    if private := sys.modules.get("pillion.backends.macos.private"):
        private._function.cache_clear()
    monkeypatch.setattr("pillion.backends.native.open_backend", lambda environ: backend())
    yield world.mac
    assert strict.violations == []
    assert "on the main thread raised" not in "".join(record.message for record in caplog.get_records("call"))


@pytest.fixture
def stills(mac, monkeypatch, tmp_path):
    """A function that supplies the `screencapture` command, with pictures of the windows as they are then."""

    def supply():
        for window in mac.stack:
            screen.render(window).save(tmp_path / f"{window.number}.png", compress_level=1)
        command = tmp_path / "screencapture"
        command.write_text('#!/bin/sh\n[ "$1 $2 $3" = "-x -o -l" ] && cp "$(dirname "$0")/$4.png" "$5"\n')
        command.chmod(0o700)
        monkeypatch.setattr("pillion.backends.macos.capture.SCREENCAPTURE", str(command))

    return supply
