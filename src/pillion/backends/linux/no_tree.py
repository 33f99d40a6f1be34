"""Says why an app has no tree, from how its process was started and what it has loaded."""

from contextlib import suppress
from pathlib import Path

import psutil

from pillion.backends.linux.accessibility_setting import ACCESSIBILITY_ON
from pillion.backends.linux.toolkits import Toolkit

_SWITCHED_OFF = {"NO_AT_BRIDGE": "1", "GTK_A11Y": "none"}


def no_tree_reason(toolkit: Toolkit, pid: int | None) -> str:
    if toolkit.no_tree_reason:
        return toolkit.no_tree_reason
    environ: dict[str, str] = {}
    maps = b""
    with suppress(OSError, psutil.Error):
        maps = Path(f"/proc/{pid}/maps").read_bytes()
        environ = psutil.Process(pid).environ()
    for name, value in _SWITCHED_OFF.items():
        if environ.get(name) == value:
            return f"it was started with {name}={value}; quit it, and start it with launch_app"
    was_on = ACCESSIBILITY_ON.items() <= environ.items()
    if b"libgtk-x11-2" in maps and b"atk-bridge" not in maps:
        if "atk-bridge" not in environ.get("GTK_MODULES", ""):
            return "it was started without GTK's atk-bridge module; quit it, and start it with launch_app"
        return "GTK could not load its atk-bridge module, which is in the package libatk-adaptor"
    if was_on:
        return (
            "it publishes none, though it was started with accessibility on; it may draw its own controls, or lack "
            "its toolkit's AT-SPI bridge (for GTK, libatk-adaptor)"
        )
    return "it may have been started with accessibility off; quit it, and start it with launch_app"
