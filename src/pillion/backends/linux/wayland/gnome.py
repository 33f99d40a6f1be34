"""GNOME Shell, through Pillion's extension."""

import asyncio
import io
import json
import math
import os
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from PIL import Image

from pillion.backends.linux.processes import is_running, with_descendants
from pillion.backends.linux.session_bus import DAEMON, SessionBus
from pillion.backends.linux.toolkits import Toolkit
from pillion.backends.linux.wayland import keymap
from pillion.backends.linux.wayland.compositor import DESKTOP_HINT, InputEvent, Seat, Surface, SurfaceKey, rect
from pillion.backends.linux.wayland.scripted import Scripted
from pillion.backends.model import Unavailable
from pillion.backends.protocols import Picture
from pillion.contract.errors import Refused
from pillion.input.geometry import Point, Rect

EXTENSION = ("io.github.pillion.Shell", "/io/github/pillion/Shell", "io.github.pillion.Shell")
_VERSION = 1
_REPAINT = 0.15
"""Seconds for a window that was wholly covered, and so had stopped drawing, to catch up."""
_BIND_SECONDS = 0.3
"""Seconds that apps are given to notice new devices, if the seat had none. Nothing tells when they have."""
_IBUS = "org.freedesktop.IBus"
_LOOK_SECONDS, _SPARE_LOOKS = 0.005, 8
_BUSY_SECONDS = 1.0
"""The longest wait for a key, in a shell that is never idle."""
_CLUTTER_BUTTONS = {0x110: 1, 0x112: 2, 0x111: 3}
_CLUTTER_WAYS = {(0, -1): 0, (0, 1): 1, (-1, 0): 2, (1, 0): 3}


class Gnome(Scripted):
    name = "GNOME"

    def __init__(self, environ: Mapping[str, str], session: SessionBus) -> None:
        super().__init__(session)
        self._environ = environ
        self._pass: Path | None = None
        """The file by which the extension knows our connection."""
        self._is_key_on_its_way = False

    async def release(self) -> None:
        if self._pass:
            self._pass.unlink(missing_ok=True)

    async def ask(self, verb: str, *arguments: object) -> Any:
        return json.loads((await self._call("Ask", "s", json.dumps([_VERSION, verb, *arguments])))[0])

    async def idle(self, pid: int | None) -> float:
        # The extension forgets the key whenever the screen is locked.
        await self._bind_stop_key()
        with suppress(Unavailable):
            if (seconds := await self.ask("idle", pid)) is not None:
                return float(seconds)
        return math.inf

    async def seconds_since_input(self) -> float:
        try:
            return float(await self.ask("sinceInput"))
        except Unavailable:
            why = "the extension is out of date, and can't tell whether the user is typing"
            raise Refused("permission_missing", f"{why}; run `pillion setup --write`, and log in again") from None

    async def _show_pass(self) -> None:
        connection = (await self._session.bus()).unique_name
        if not (self._pass and self._pass.name.endswith(str(connection))):
            [bus] = await self._session.call(DAEMON, "GetId")
            runtime = self._environ.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}"
            path = Path(runtime, "pillion-shell", f"{bus}{connection}")
            path.parent.mkdir(mode=0o700, exist_ok=True)
            path.touch()
            self._pass = path

    async def _bind_stop_key(self) -> None:
        if chord := self._stop_key:
            accelerator = "".join(f"<{modifier}>" for modifier in sorted(chord.modifiers)) + chord.key
            # An extension from before the last `pillion setup` lacks this, and runs until the person logs out.
            with suppress(Unavailable, Refused):
                await self.ask("stopKey", accelerator, (await self._session.bus()).unique_name)

    async def keep_drawing(self, surface: Surface) -> None:
        with suppress(Unavailable):
            await self._expose(surface.key)

    async def _expose(self, key: SurfaceKey) -> None:
        if await self.ask("expose", key):
            await asyncio.sleep(_REPAINT)

    async def pixels(self, key: SurfaceKey, buffer: Rect) -> Picture:
        await self._expose(key)
        return await self._picture(key, "RGBA")

    async def screen(self) -> Picture:
        return await self._picture(0, "RGB")

    @asynccontextmanager
    async def seat(self, surface: Surface, toolkit: Toolkit, *, foreground: bool, keys: bool) -> AsyncIterator[Seat]:
        async def reaches(at: Point | None) -> bool:
            return bool(await self.ask("reaches", surface.key, at))

        state = await self.ask("devices")
        if state.get("isNew"):
            await asyncio.sleep(_BIND_SECONDS)
        table = await keymap.rows(self._environ, state["group"])
        yield keymap.SharedSeat(table, reaches, self._emit, caps=state["caps"])

    async def _emit(self, events: Sequence[InputEvent]) -> None:
        """The shell sends a key through IBus and back, and gives it the modifiers that are down by then.

        So modifiers change only once the key before them has come back.
        """
        presses = [place for place, event in enumerate(events) if event.kind == "key" and event.b]
        if len(presses) < 2 or any(event.kind != "key" for event in events):
            await self._send(events)
            self._is_key_on_its_way = True
            return
        if self._is_key_on_its_way:
            await self._wait_for_keys()
        try:
            await self._send(events[: presses[-1] + 2])
            await self._wait_for_keys()
        finally:
            await self._send(events[presses[-1] + 2 :])

    async def _wait_for_keys(self) -> None:
        """Nothing tells when a key is back. It is taken to be, once the shell and IBus have had time to spare."""
        pids = [await self._session.pid_of(EXTENSION[0]), *with_descendants(await self._session.pid_of(_IBUS))]
        deadline, spare = time.monotonic() + _BUSY_SECONDS, 0
        while spare < _SPARE_LOOKS and time.monotonic() < deadline:
            await asyncio.sleep(_LOOK_SECONDS)
            spare += not any(map(is_running, pids))
        self._is_key_on_its_way = False

    async def _send(self, events: Sequence[InputEvent]) -> None:
        translated = [
            (kind, _CLUTTER_BUTTONS[a] if kind == "button" else _CLUTTER_WAYS[a, b] if kind == "wheel" else a, b)
            for kind, a, b in events
        ]
        await self.ask("input", translated)

    async def _picture(self, key: SurfaceKey, mode: str) -> Picture:
        area, data = await self._call("Picture", "u", key)
        image = await asyncio.to_thread(lambda: Image.open(io.BytesIO(data)).convert(mode))
        return Picture(image, rect(json.loads(area)))

    async def _call(self, member: str, signature: str, argument: object) -> list[Any]:
        await self._show_pass()
        try:
            return await self._session.call(EXTENSION, member, signature, argument)
        except Unavailable as error:
            if await self._session.pid_of(EXTENSION[0]):
                raise Unavailable(f"GNOME Shell could not do it ({error})") from None
            gone = "Pillion's GNOME extension is off, as it is while the screen is locked"
            raise Refused("no_desktop", f"{gone}; {DESKTOP_HINT}") from None
