"""Giving way, the stop key and the agent's cursor, as far as a compositor can provide them."""

import asyncio
import base64
import io
import math
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import cache

from pillion.backends import artwork
from pillion.backends.linux.wayland.compositor import DESKTOP_HINT, Compositor
from pillion.backends.linux.wayland.gnome import Gnome
from pillion.backends.linux.wayland.windows import Windows
from pillion.backends.model import Unavailable, Window
from pillion.backends.pacing import poll
from pillion.backends.protocols import GuardEnd
from pillion.contract.errors import Refused
from pillion.input.geometry import Point
from pillion.input.keys import Chord

_PAUSE_SECONDS, _PATIENCE_SECONDS = 1.0, 5.0
_POLL_SECONDS = 0.005


class Presence:
    def __init__(self, compositor: Compositor) -> None:
        self._compositor = compositor
        self._guards = 0

    async def idle(self, window: Window) -> float:
        return math.inf if self._guards else await self._compositor.idle(window.app.pid)

    @asynccontextmanager
    async def guard(self, caption: str, broken: Callable[[GuardEnd], None]) -> AsyncIterator[None]:
        """No compositor can hold their keys while ours pass. So it waits for a pause, and ends with that pause."""
        since_input = self._compositor.seconds_since_input

        async def has_paused() -> bool:
            return await since_input() >= _PAUSE_SECONDS

        async def watch() -> None:
            began = time.monotonic()
            with suppress(Refused):
                while time.monotonic() - began < await since_input() - _PAUSE_SECONDS / 2:
                    await asyncio.sleep(_POLL_SECONDS)
                broken("input")

        if not await poll(has_paused, _PATIENCE_SECONDS, 10 * _POLL_SECONDS):
            why = "the user is at work, and this desktop can't hold their keys while another window is in front"
            raise Refused("user_active", f"{why}; try again when they pause, or {DESKTOP_HINT}")
        watching = asyncio.create_task(watch())
        self._guards += 1
        try:
            yield
        finally:
            self._guards -= 1
            watching.cancel()

    async def on_stop_key(self, chord: Chord, pressed: Callable[[], None]) -> None:
        await self._compositor.on_stop_key(chord, pressed)


class Overlay:
    def __init__(self, compositor: Gnome, windows: Windows) -> None:
        self._compositor, self._windows = compositor, windows
        self._tasks: set[asyncio.Task[None]] = set()

    def point(self, window: Window, at: Point) -> None:
        async def show() -> None:
            corner = at.x - artwork.CURSOR_TIP[0], at.y - artwork.CURSOR_TIP[1]
            with suppress(Unavailable, Refused):
                key = self._windows.surface(window).key
                await self._compositor.ask("point", key, corner, _cursor(), artwork.CURSOR_SECONDS)

        self._tasks.add(task := asyncio.create_task(show()))
        task.add_done_callback(self._tasks.discard)

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()


@cache
def _cursor() -> str:
    """A square PNG in Base64, as GNOME's icons are square."""
    image, file = artwork.cursor(2), io.BytesIO()
    image.crop((0, 0, image.height, image.height)).save(file, "PNG")
    return base64.b64encode(file.getvalue()).decode()
