"""KWin: windows through a script, pictures through ScreenShot2, and input through its fake-input protocol."""

import asyncio
import itertools
import json
import secrets
import tempfile
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from dbus_fast import Message
from PIL import Image

from pillion.backends.linux.ipc import encode, receive, spawn
from pillion.backends.linux.session_bus import DAEMON, SessionBus
from pillion.backends.linux.toolkits import Toolkit
from pillion.backends.linux.wayland import keymap
from pillion.backends.linux.wayland.compositor import InputEvent, ListWindows, Seat, Snapshot, Surface, SurfaceKey
from pillion.backends.linux.wayland.installation import kwin_program
from pillion.backends.linux.wayland.scripted import Scripted
from pillion.backends.model import APP_PATIENCE, Unavailable, Window
from pillion.backends.protocols import Picture
from pillion.contract.errors import Failed, Refused
from pillion.input.geometry import Point, Rect

KWIN = "org.kde.KWin"
_SCRIPTING = (KWIN, "/Scripting", "org.kde.kwin.Scripting")
_LAYOUTS = ("org.kde.keyboard", "/Layouts", "org.kde.KeyboardLayouts")
_LOCKER = ("org.freedesktop.ScreenSaver", "/ScreenSaver", "org.freedesktop.ScreenSaver")
_HELPER = "pillion.backends.linux.wayland.kwin_helper"
_POLL_LIFETIME = 20.0
"""Seconds after which the script's question counts as lapsed. KWin gives up on an answer after 25."""
_QT_FORMATS = {4: ("RGB", "BGRX"), 5: ("RGBA", "BGRA"), 6: ("RGBA", "BGRa"), 17: ("RGBA", "RGBA"), 18: ("RGBA", "RGBA")}


def _x_id(surface: Surface, listed: list[Window]) -> int:
    """The id of the only X window that fits; 0 if none or several do."""
    found = [window for window in listed if window.app.pid == surface.pid]
    if len(found) > 1:
        found = [window for window in found if window.title == surface.title]
    if len(found) > 1:
        found = [window for window in found if window.bounds == surface.frame]
    return found[0].id if len(found) == 1 else 0


class KWin(Scripted):
    name = "KWin"

    def __init__(self, environ: Mapping[str, str], session: SessionBus, x11_windows: ListWindows) -> None:
        super().__init__(session)
        self._environ, self._x11_windows = environ, x11_windows
        self._script, self._sender = "", ""
        self._polls = asyncio.Queue[Message]()
        self._waiting: tuple[Message, float] | None = None
        self._lock, self._numbers = asyncio.Lock(), itertools.count(1)
        self._helper: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
        self._helping = asyncio.Lock()

    async def release(self) -> None:
        if self._helper:
            self._helper[1].close()
        await self._unload()

    async def ask(self, verb: str, *arguments: object) -> Any:
        async with self._lock:
            waiting, self._waiting = self._waiting, None
            try:
                async with asyncio.timeout(APP_PATIENCE):
                    poll = waiting[0] if waiting and time.monotonic() < waiting[1] else await self._load()
                    request = json.dumps([number := next(self._numbers), verb, *arguments])
                    await (await self._session.bus()).send(Message.new_method_return(poll, "s", [request]))
                    while (answer := json.loads((poll := await self._polls.get()).body[0]))[0] != number:
                        continue
            except TimeoutError:
                raise Refused("no_desktop", "KWin does not answer") from None
            self._waiting = poll, time.monotonic() + _POLL_LIFETIME
        if answer[1]:
            raise Unavailable(f"KWin could not do it ({answer[1]})")
        return answer[2]

    async def _bind_stop_key(self) -> None:
        """The script binds it when it is loaded."""
        self._waiting = None
        with suppress(Refused):
            await self.snapshot()

    async def snapshot(self) -> Snapshot:
        snapshot = await super().snapshot()
        if not any(surface.x11 for surface in snapshot.surfaces):
            return snapshot
        listed = await self._x11_windows()
        # KWin counts its title bar into an X window's buffer.
        inner = {window.id: window.bounds for window in listed}

        def bare(surface: Surface) -> Surface:
            surface = replace(surface, x11=_x_id(surface, listed)) if surface.x11 < 0 else surface
            own, outer = inner.get(surface.x11), surface.buffer
            if own and outer and own.overlap(outer) == own and outer == surface.frame:
                return replace(surface, frame=own, buffer=own)
            return surface

        return replace(snapshot, surfaces=list(map(bare, snapshot.surfaces)))

    async def pixels(self, key: SurfaceKey, buffer: Rect) -> Picture:
        return Picture(await self._shot("CaptureWindow", "s", key), buffer)

    async def screen(self) -> Picture:
        area = (await self.snapshot()).screen
        return Picture((await self._shot("CaptureArea", "iiuu", *area)).convert("RGB"), area)

    @asynccontextmanager
    async def seat(self, surface: Surface, toolkit: Toolkit, *, foreground: bool, keys: bool) -> AsyncIterator[Seat]:
        async def reaches(at: Point | None) -> bool:
            is_locked = await self._call_or_zero(_LOCKER, "GetActive")
            return not is_locked and bool(await self.ask("reaches", surface.key, at))

        await self._granted("plug_in")
        table = await keymap.rows(self._environ, await self._call_or_zero(_LAYOUTS, "getLayout"))
        yield keymap.SharedSeat(table, reaches, self._emit, caps=keys and await self._granted("has_caps_lock"))

    async def _emit(self, events: Sequence[InputEvent]) -> None:
        async with self.own_input():
            await self._granted("emit", list(map(tuple, events)))

    async def _granted(self, method: str, *arguments: object) -> Any:
        """Calls the helper. It is ended if its answer isn't awaited, or if it refuses: a grant may come later."""
        async with self._helping:
            reader, writer = self._helper or await spawn(_HELPER, self._environ, program=kwin_program(self._environ))
            self._helper = None
            writer.write(encode(method, *arguments))
            try:
                error, value = await receive(reader) or (Failed("no_desktop", "Pillion's helper for KWin ended"), None)
                if error and not isinstance(error, Unavailable):
                    raise error
            except BaseException:
                writer.close()
                raise
            # A new helper would delay the next click by 0.2 s, after its place was found.
            self._helper = reader, writer
            if error:
                raise error
            return value

    async def _call_or_zero(self, service: tuple[str, str, str], member: str) -> int:
        try:
            return int((await self._session.call(service, member))[0])
        except Unavailable:
            return 0

    async def _shot(self, member: str, signature: str, *arguments: object) -> Image.Image:
        header, data = await self._granted("shot", member, signature, *arguments)
        width, height, stride, kind = (header[name] for name in ("width", "height", "stride", "format"))
        if kind not in _QT_FORMATS or len(data) < stride * height:
            raise Unavailable(f"KWin's picture can't be read (format {kind})")
        return Image.frombytes(_QT_FORMATS[kind][0], (width, height), data, "raw", _QT_FORMATS[kind][1], stride)

    async def _load(self) -> Message:
        await self._unload()
        bus, self._script = await self._session.bus(), f"pillion-{secrets.token_hex(4)}"
        bus.remove_message_handler(self._on_message)
        bus.add_message_handler(self._on_message)
        [self._sender] = await self._session.call(DAEMON, "GetNameOwner", "s", KWIN)
        self._polls = asyncio.Queue()
        with tempfile.NamedTemporaryFile("w", suffix=".js", encoding="utf-8") as file:
            source = Path(__file__).with_name("kwin.js").read_text("utf-8")
            keys = self._stop_key and "+".join([*sorted(self._stop_key.modifiers), self._stop_key.key])
            constants = json.dumps([bus.unique_name, keys and keys.replace("super", "meta")])
            print(f"const [PILLION, STOP_KEY] = {constants};", source, file=file, flush=True)
            await self._session.call(_SCRIPTING, "loadScript", "ss", file.name, self._script)
            await self._session.call(_SCRIPTING, "start")
            return await self._polls.get()

    async def _unload(self) -> None:
        if self._script:
            with suppress(Unavailable, Refused):
                await self._session.call(_SCRIPTING, "unloadScript", "s", self._script)

    def _on_message(self, message: Message) -> bool:
        if ours := message.member == "Next" and message.sender == self._sender:
            self._polls.put_nowait(message)
        return ours
