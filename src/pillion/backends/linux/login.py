"""Finds the desktop's variables when an MCP client has not passed them on."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import psutil

from pillion.contract.errors import Refused

_DISPLAYS = ("DISPLAY", "WAYLAND_DISPLAY")
_REQUIRED = ("XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR")
_COPIED = (*_DISPLAYS, *_REQUIRED, "XDG_SESSION_TYPE", "XDG_CURRENT_DESKTOP", "XDG_DATA_DIRS", "SWAYSOCK")


def completed(environ: Mapping[str, str]) -> dict[str, str]:
    """`environ`, with what it lacks taken from another process of this user on the same desktop."""
    given = {name: value for name, value in environ.items() if value or name not in _COPIED}
    # With DISPLAY alone, this could still be XWayland.
    if "DISPLAY" in given and given.get("XDG_SESSION_TYPE") == "x11" and all(name in given for name in _REQUIRED):
        return given
    ancestors = list(_environments(psutil.Process().parents()))
    everyone = ancestors + list(_environments(psutil.process_iter()))
    display = _display(given) or next(filter(None, map(_display, ancestors)), None) or _login_display(everyone)
    sources = [other for other in everyone if display in map(other.get, _DISPLAYS) and _agrees(other, given)]
    source = max(sources, key=_merit, default={})
    return {name: source[name] for name in _COPIED if name in source} | given


def is_wayland(environ: Mapping[str, str]) -> bool:
    """Not if DISPLAY names an X server of its own, as under `xvfb-run`: the person's compositor is not meant then."""
    if "WAYLAND_DISPLAY" not in environ:
        return False
    with suppress(OSError, ValueError, psutil.Error):
        number = environ.get("DISPLAY", "").removeprefix(":").partition(".")[0]
        server = psutil.Process(int(Path(f"/tmp/.X{int(number)}-lock").read_text())).name()
        return not server.startswith("X") or server == "Xwayland"
    return environ.get("XDG_SESSION_TYPE") != "x11"


def _merit(source: Mapping[str, str]) -> tuple[bool, int, bool]:
    """A process may outlive its login, whose DISPLAY the next login then gets. The files that it names are gone."""
    socket = Path(source.get("XDG_RUNTIME_DIR", ""), source.get("WAYLAND_DISPLAY", ""))
    is_current = os.access(socket, os.F_OK)
    has_cookie = os.access(source.get("XAUTHORITY", ""), os.R_OK)
    return is_current, sum(name in source for name in _COPIED), has_cookie


def _agrees(other: Mapping[str, str], given: Mapping[str, str]) -> bool:
    """Two compositors may both call themselves `wayland-0`, each in a folder of its own."""
    return "DISPLAY" in given or given.get("XDG_RUNTIME_DIR") in (None, other.get("XDG_RUNTIME_DIR"))


def _display(environ: Mapping[str, str]) -> str | None:
    return environ.get("DISPLAY") or environ.get("WAYLAND_DISPLAY")


def _login_display(environments: list[dict[str, str]]) -> str:
    # A login session has an id. Private desktops have none, and are never picked by guesswork.
    graphical = [
        other
        for other in environments
        if other.get("XDG_SESSION_TYPE") in ("x11", "wayland") and {"XDG_SESSION_ID", "DESKTOP_SESSION"} & other.keys()
    ]
    displays = sorted({display for other in graphical if (display := _display(other))})
    if len(displays) == 1:
        return displays[0]
    found = f"there are several: {', '.join(displays)}" if displays else "has no graphical login to take it from"
    raise Refused(
        "no_desktop",
        f"DISPLAY is not set, and {'' if displays else 'this user '}{found}; "
        "pass DISPLAY to the server (`pillion setup` does), or use --desktop private",
    )


def _environments(processes: Iterable[psutil.Process]) -> Iterator[dict[str, str]]:
    for process in processes:
        with suppress(psutil.Error):
            if process.uids().real == os.getuid():
                # What a client had no value for, it left empty or as its reference, `${NAME}`.
                yield {name: value for name, value in process.environ().items() if value[:2] not in ("", "${")}
