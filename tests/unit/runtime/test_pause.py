"""A pause holds for every process, whatever state the state folder is in."""

import os
import subprocess
import sys

from pillion.runtime import pause


def test_a_pause_holds_though_the_state_folder_cannot_be_written(tmp_path, monkeypatch):
    (tmp_path / "a file").touch()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "a file"))
    command, environ = [sys.executable, "-m", "pillion"], os.environ | {"TMPDIR": str(tmp_path)}
    try:
        subprocess.run([*command, "pause"], env=environ, check=True)
        assert "pillion pause" in pause.paused()
    finally:
        subprocess.run([*command, "resume"], env=environ, check=True)
    assert pause.paused() is None
