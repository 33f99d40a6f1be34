"""Asks IBus and fcitx5 whether an engine is on that turns keys into other text, as Hangul and Pinyin do.

Any other input method can't be asked, so it counts as always on.
"""

import asyncio
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path

from pillion.backends.linux.engines import Engine
from pillion.backends.linux.session_bus import SessionBus
from pillion.backends.model import Unavailable
from pillion.contract.errors import Refused

_IBUS = ("org.freedesktop.IBus", "/org/freedesktop/IBus", "org.freedesktop.IBus")
_FCITX = ("org.fcitx.Fcitx5", "/controller", "org.fcitx.Fcitx.Controller1")
_KNOWN_NAMES = ("", "none", "local", "ibus", "fcitx", "fcitx5")


class InputMethods:
    def __init__(self, environ: Mapping[str, str]) -> None:
        self._session = SessionBus(environ)
        self._folder = Path(environ.get("XDG_CONFIG_HOME") or f"{environ.get('HOME')}/.config", "ibus/bus")
        x11 = environ.get("DISPLAY", "").rpartition(":")[2].partition(".")[0]
        self._displays = (Path(environ.get("WAYLAND_DISPLAY", "")).name, x11)
        named = (environ.get("XMODIFIERS") or "").removeprefix("@im=")
        self.other = None if named.casefold() in _KNOWN_NAMES else Engine(named, None)
        """An input method that the session names, such as uim. It may convert keys even in a window with no focus."""

    def close(self) -> None:
        self._session.close()

    async def engine(self) -> Engine | None:
        """None if there is no input method, or only a plain keyboard layout."""
        for ask in (self._ibus, self._fcitx):
            with suppress(Unavailable, Refused):
                if engine := await ask():
                    return engine
        return self.other

    async def _ibus(self) -> Engine | None:
        if not (found := await asyncio.to_thread(self._ibus_address)):
            return None
        with closing(SessionBus({"DBUS_SESSION_BUS_ADDRESS": found["IBUS_ADDRESS"]})) as bus:
            [description] = await bus.call(_IBUS, "GetGlobalEngine")
        name = description.value[2]
        return None if name.startswith("xkb:") else Engine(name, int(found["IBUS_DAEMON_PID"]))

    def _ibus_address(self) -> dict[str, str] | None:
        """The daemon writes a file for its display, and may leave it behind."""
        for path in (
            path for display in filter(None, self._displays) for path in self._folder.glob(f"*-unix-{display}")
        ):
            with suppress(OSError, KeyError):
                found = dict(line.partition("=")[::2] for line in path.read_text().splitlines())
                if found["IBUS_ADDRESS"] and Path("/proc", found["IBUS_DAEMON_PID"], "stat").exists():
                    return found
        return None

    async def _fcitx(self) -> Engine | None:
        """Each app has an engine of its own, so any in the group may be on in the one that the agent types into."""
        if (pid := await self._session.pid_of(_FCITX[0])) is None:
            return None
        [group] = await self._session.call(_FCITX, "CurrentInputMethodGroup")
        _, members = await self._session.call(_FCITX, "InputMethodGroupInfo", "s", group)
        [current] = await self._session.call(_FCITX, "CurrentInputMethod")
        engines = [name for name, _ in members if not name.startswith("keyboard-")]
        if current in engines:
            return Engine(current, pid)
        return Engine(engines[0], pid, in_use=False) if engines else None
