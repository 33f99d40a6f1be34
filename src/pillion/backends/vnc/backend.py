"""A remote screen as one app with one window."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, nullcontext, suppress
from typing import Literal

from pillion.backends.model import App, Unavailable, Window
from pillion.backends.pacing import Pacing, drag_path
from pillion.backends.protocols import Backend, Picture
from pillion.backends.vnc.address import Address
from pillion.backends.vnc.client import MAX_CLIPBOARD, Client
from pillion.backends.vnc.connection import Connection
from pillion.contract.errors import Refused
from pillion.input.geometry import Point, Rect
from pillion.input.gestures import Click, Drag, Gesture, Hover, Keys, Route, Text, Wheel
from pillion.input.keys import MODIFIER_KEYS, Chord, Modifier, keysym

_APP = App("desktop", "desktop")
_BUTTONS = {"left": 1, "middle": 2, "right": 4}
_UP, _DOWN, _LEFT, _RIGHT = 8, 16, 32, 64
_NOTCH = 55
_APPLE = (3, 889)
_STEP = 0.015
"""The protocol tells when the server has an event, but not when an app has. This is the time left for that."""
_FETCH_SECONDS = 0.5
_DEAF_SECONDS = 48
"""x11vnc silently drops clipboard text for up to 45 s after a client connects, in case a login screen is showing."""
_RELOAD, _MAX_RELOAD = 0.1, 2.0
"""Seconds left to the window manager for each key that the server lends, and for all of them.

It reads the layout anew each time, and holds clicks meanwhile but not keys. Openbox was measured at 0.06 s a key.
"""


@asynccontextmanager
async def open_backend(address: Address, password: str) -> AsyncIterator[Backend]:
    connection = Connection(address, password)
    try:
        parts = Windows(connection), Capture(connection), Input(connection)
        yield Backend("VNC", *parts, clipboard=Clipboard(connection), unattended=True, remote_clipboard=True)
    finally:
        await connection.close()


def _area(client: Client) -> Rect:
    return Rect(0, 0, client.width, client.height)


def _require_clipboard(client: Client) -> None:
    """Only the extended clipboard tells whether a text was taken. If it wasn't, a paste inserts an older one."""
    left = math.ceil(client.connected_at + _DEAF_SECONDS - time.monotonic())
    if not client.unicode and left > 0:
        why = "this VNC server may ignore the clipboard so soon after connecting"
        raise Refused("unsupported", f"{why}; use type_text, or try again in {left} s")


class Windows:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    async def all(self) -> list[Window]:
        client = await self._connection.current()
        return [Window(1, _APP, client.name.decode(errors="replace"), _area(client))]

    async def screen(self) -> Rect:
        return _area(await self._connection.current())

    async def pointer(self) -> Point:
        raise Unavailable("a VNC server does not tell it")

    async def set_frame(self, window: Window, frame: Rect) -> None:
        raise Unavailable("a remote screen can't be moved or resized; drag its windows instead")

    async def close(self, window: Window) -> None:
        raise Unavailable("a remote screen can't be closed; click its windows' own buttons instead")

    async def activate(self, window: Window) -> None:
        """The remote screen is the only window, so it always has the focus."""


class Capture:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    async def window(self, window: Window) -> Picture:
        return await self.screen()

    async def screen(self) -> Picture:
        client = await self._connection.current()
        assert client.screen
        return Picture(client.screen.copy(), _area(client))


class Input:
    def __init__(self, connection: Connection) -> None:
        self._connection, self._pacing = connection, Pacing()
        self._reloaded_at = -math.inf

    async def routes(self, window: Window, gesture: Gesture) -> Sequence[Route]:
        return []

    async def send(self, window: Window, gesture: Gesture, route: Route) -> None:
        await self._pacing.before(gesture)
        if isinstance(gesture, Click | Drag):
            await asyncio.sleep(self._reloaded_at - time.monotonic())
        client = await self._connection.current()
        await _send(client, gesture)
        self._pacing.after(gesture)
        if isinstance(gesture, Text):
            now, lent = time.monotonic(), sum(not character.isascii() for character in set(gesture.text))
            self._reloaded_at = min(max(now, self._reloaded_at) + lent * _RELOAD, now + _MAX_RELOAD)
        await self._connection.confirm(client)

    def attend(self, window: Window, *, foreground: bool) -> AbstractAsyncContextManager[None]:
        return nullcontext()

    def borrow(self, window: Window) -> AbstractAsyncContextManager[None]:
        return nullcontext()

    async def shortcut(self, window: Window, purpose: Literal["paste", "select_all"]) -> Chord:
        client = await self._connection.current()
        if purpose == "paste":
            _require_clipboard(client)
        modifier: Modifier = "super" if client._version_server == _APPLE else "ctrl"
        return Chord("v" if purpose == "paste" else "a", frozenset({modifier}))


async def _send(client: Client, gesture: Gesture) -> None:
    match gesture:
        case Text(text):
            await _type(client, text)
        case Keys(Chord(key, modifiers)):
            with _holding(client, modifiers):
                # A server lets go of Shift to produce a lower-case keysym.
                _tap(client, key.upper() if "shift" in modifiers and len(key) == 1 and key.isascii() else key)
        case Hover(at):
            # Entering a widget is not yet a movement over it.
            client.pointerEvent(max(0, at.x - 1), at.y)
            client.pointerEvent(*at)
        case Click(at, button, count, modifiers):
            with _holding(client, modifiers):
                for done in range(count):
                    if done:
                        # Sent all at once, a press can get lost on a busy machine.
                        await asyncio.sleep(2 * _STEP)
                    _press(client, at, _BUTTONS[button], 1)
        case Wheel(at):
            dx, dy = gesture.distances(_NOTCH)
            with _holding(client, gesture.modifiers):
                _press(client, at, _DOWN if dy > 0 else _UP, math.ceil(abs(dy) / _NOTCH))
                _press(client, at, _RIGHT if dx > 0 else _LEFT, math.ceil(abs(dx) / _NOTCH))
        case Drag():
            await _drag(client, gesture)


async def _type(client: Client, text: str) -> None:
    for character in text:
        _tap(client, character)
        if not character.isascii():
            # The server lends a key to a character that its layout lacks, and apps must learn of that.
            await asyncio.sleep(_STEP)


async def _drag(client: Client, drag: Drag) -> None:
    place = drag.at
    client.pointerEvent(*place)
    with _holding(client, drag.modifiers):
        try:
            for place in [drag.at, *drag_path(drag, 10)]:
                client.pointerEvent(*place, _BUTTONS[drag.button])
                await asyncio.sleep(_STEP)
        finally:
            client.pointerEvent(*place)


def _tap(client: Client, key: str) -> None:
    client.keyEvent(keysym(key), True)
    client.keyEvent(keysym(key), False)


def _press(client: Client, at: Point, mask: int, times: int) -> None:
    for held in [0, *[mask, 0] * times]:
        client.pointerEvent(*at, held)


@contextmanager
def _holding(client: Client, modifiers: Iterable[Modifier]) -> Iterator[None]:
    keys = [keysym(MODIFIER_KEYS[modifier]) for modifier in modifiers]
    for key in keys:
        client.keyEvent(key, True)
    try:
        yield
    finally:
        for key in keys:
            client.keyEvent(key, False)


class Clipboard:
    """A server tells only of text, and only of what is copied while we are connected."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    async def read(self) -> str | None:
        client = await self._with_clipboard()
        if not client.clipboard_known or client.clipboard_due:
            raise Unavailable("a VNC server tells only what is copied while Pillion is connected; copy it again")
        return client.clipboard

    async def is_secret(self) -> bool:
        """VNC carries no such mark."""
        return False

    async def write(self, text: str) -> None:
        client = await self._connection.current()
        if len(text.encode()) > MAX_CLIPBOARD:
            raise Refused("too_large", f"a remote clipboard takes at most {MAX_CLIPBOARD:,} bytes")
        if not client.unicode and max(text, default="") > "\xff":
            raise Unavailable("this VNC server's clipboard takes only Latin-1; use type_text")
        _require_clipboard(client)
        client.offer(text)
        await self._connection.confirm(client)

    @asynccontextmanager
    async def lend(self, window: Window, text: str, html: str | None) -> AsyncIterator[Callable[[], Awaitable[None]]]:
        async def fetched() -> None:
            with suppress(TimeoutError):
                async with asyncio.timeout(4 * _FETCH_SECONDS if client.unicode else _FETCH_SECONDS):
                    await client.clipboard_taken.wait()
            await self._connection.current()

        client = await self._with_clipboard()
        before = client.clipboard
        await self.write(text)
        try:
            yield fetched
        finally:
            if client.clipboard == text:
                client.offer(before or "")

    async def _with_clipboard(self) -> Client:
        """The client, once the server has sent the text that it announced, or has taken too long."""
        for _ in range(round(_FETCH_SECONDS / _STEP)):
            if not (client := await self._connection.current()).clipboard_due:
                break
            await asyncio.sleep(_STEP)
        return client
