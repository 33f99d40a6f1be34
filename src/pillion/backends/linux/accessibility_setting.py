"""The desktop's lasting setting that makes browsers, Electron and Qt apps publish a tree from their next start."""

import subprocess
from collections.abc import Mapping
from pathlib import Path

from pillion.folders import state_folder

ACCESSIBILITY_ON = {"ACCESSIBILITY_ENABLED": "1", "GNOME_ACCESSIBILITY": "1", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1"}
"""The variables that do the same for one app."""
_KEY = ("org.gnome.desktop.interface", "toolkit-accessibility")
PURPOSE = "Browsers, Electron and Qt apps that you start have no tree while toolkit-accessibility is off."


def is_off(environ: Mapping[str, str]) -> bool:
    """False also where there is no desktop session, or it has no such setting."""
    return "XDG_CURRENT_DESKTOP" in environ and _gsettings(environ, "get") == "false"


def turn_on(environ: Mapping[str, str]) -> str:
    """Says what was done. GSettings reports success even if it could store nothing, so the value is read back."""
    _gsettings(environ, "set", "true")
    if _gsettings(environ, "get") != "true":
        return f"{' '.join(_KEY)} could not be turned on; start browsers, Electron and Qt apps with launch_app."
    _marker().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    _marker().touch()
    return f"Turned on {' '.join(_KEY)}. Browsers, Electron and Qt apps have a tree from their next start."


def undo(environ: Mapping[str, str]) -> str | None:
    """Leaves the setting alone unless `turn_on` changed it, since the person may depend on it."""
    if not _marker().exists():
        return None
    if _gsettings(environ, "set", "false") is None or _gsettings(environ, "get") != "false":
        return f"{' '.join(_KEY)} could not be turned off; run this again in your desktop session."
    _marker().unlink()
    return f"Turned {' '.join(_KEY)} off again."


def _marker() -> Path:
    return state_folder() / "toolkit-accessibility-was-off"


def _gsettings(environ: Mapping[str, str], verb: str, *value: str) -> str | None:
    try:
        command = ["gsettings", verb, *_KEY, *value]
        done = subprocess.run(command, env=environ, capture_output=True, text=True, check=True, timeout=20)
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.strip()
