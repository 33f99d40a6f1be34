"""The input guard: behind a tint and a pill, the person's keys wait for its end, and their mouse does nothing."""

import asyncio
import itertools
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from pillion.backends.linux.x11.display import DeviceEvent
from pillion.backends.linux.x11.input_server.connection import AsyncDisplay
from pillion.backends.linux.x11.input_server.devices import Devices
from pillion.backends.linux.x11.input_server.focus import FocusRestorer
from pillion.backends.linux.x11.input_server.hold import Hold
from pillion.backends.linux.x11.input_server.messages import Sprite
from pillion.backends.linux.x11.input_server.overlay import sprite_window, tint
from pillion.backends.linux.x11.input_server.presence import Presence
from pillion.backends.linux.x11.input_server.watchdog import parent_is_stopped
from pillion.input.geometry import Point
from pillion.input.keys import Chord

_FRAME_SECONDS = 0.1
_PILL_MARGIN = 28


class Guard:
    def __init__(
        self,
        display: AsyncDisplay,
        devices: Devices,
        hold: Hold,
        presence: Presence,
        restorer: FocusRestorer,
        obstacle: Callable[[], str],
    ) -> None:
        """`obstacle` tells why the person must not be interrupted just now, if they must not."""
        self._obstacle = obstacle
        self._display, self._devices, self._presence, self._restorer = display, devices, presence, restorer
        self._hold = hold
        self.frames: list[Sprite] = []
        """The pill. It comes a moment after the guard is up, as it takes a while to draw."""

    @asynccontextmanager
    async def up(
        self, color: tuple[int, int, int, int], seconds: float, broken: Callable[[str], None]
    ) -> AsyncIterator[None]:
        """`broken` must end the block."""
        display, devices = self._display, self._devices

        def swallows(event: DeviceEvent) -> bool:
            if is_escape := self._presence.is_chord(event.detail, Chord("Escape")):
                broken("escape")
            return is_escape

        def obstacle() -> str:
            if devices.modifier_is_down() or devices.button_is_down():
                return "the user is holding a modifier key or a mouse button; try again"
            return self._obstacle()

        async with AsyncExitStack() as stack:
            await stack.enter_async_context(display.locked())
            async with display.gesture_lock:
                await stack.enter_async_context(self._hold.intercepted_when(obstacle, swallows=swallows))
                self._hold.end_repeats()
            self._restorer.guarded, self.frames = True, []
            stack.callback(setattr, self._restorer, "guarded", False)
            stack.callback(asyncio.create_task(self._show(color, seconds, broken)).cancel)
            yield

    async def _show(self, color: tuple[int, int, int, int], seconds: float, broken: Callable[[str], None]) -> None:
        display, deadline = self._display, time.monotonic() + seconds
        overlays = [tint(display, color)]
        try:
            for frame in itertools.count():
                if time.monotonic() > deadline or parent_is_stopped():
                    return broken("watchdog")
                if self.frames:
                    sprite = self.frames[frame % len(self.frames)]
                    if len(overlays) == 1:
                        at = Point((display.bounds(display.root).width - sprite.width) // 2, _PILL_MARGIN)
                        overlays.append(sprite_window(display, sprite, at))
                    overlays[1].paint(sprite)
                for overlay in overlays:
                    overlay.show()
                await display.sleep(_FRAME_SECONDS)
        finally:
            for overlay in overlays:
                overlay.close()
