"""Holds the person's input back for a moment, and decides when it is delivered."""

import asyncio
import itertools
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext, suppress
from typing import Any

from pillion.backends.linux.x11.display import KEYBOARD, POINTER, DeviceEvent, XError
from pillion.backends.linux.x11.input_server.connection import AsyncDisplay
from pillion.backends.linux.x11.input_server.devices import (
    BUTTON_PRESS,
    BUTTON_RELEASE,
    KEY_PRESS,
    KEY_RELEASE,
    MOTION,
    XTEST_DEVICES,
    Devices,
    is_key,
)
from pillion.backends.linux.x11.input_server.replayer import Replayer
from pillion.backends.linux.x11.input_server.undo_log import INJECTING
from pillion.contract.errors import Refused
from pillion.input.geometry import Point

RELEASE_SECONDS = 2.0
"""Seconds to wait for the person to let go of a key or a button, finish a word, or close a menu."""
_DELAY_SECONDS = 0.06
"""After this long, held keys are delivered although the hold goes on, if they would reach the person's window."""
_RETRY_SECONDS = 0.02

Swallows = Callable[[DeviceEvent], bool]
"""Tells whether a key is meant for Pillion, and must reach no app."""


class Hold:
    """Owns what the person has done while their devices were held."""

    def __init__(self, display: AsyncDisplay, devices: Devices) -> None:
        self._display = display
        self._devices = devices
        self._replayer = Replayer(display, devices)
        self._holds = 0
        self._strict = 0
        self._swallows: Swallows | None = None
        self._queued: list[DeviceEvent] = []
        self._queued_at = 0.0
        self._delivery: asyncio.TimerHandle | None = None
        self._warped: dict[int, Point] = {}
        display.listeners.append(self._on_event)

    def seconds_waiting(self) -> float:
        """How long the oldest of the person's held events has waited."""
        return time.monotonic() - self._queued_at if self._queued else 0

    @asynccontextmanager
    async def intercepted_when(
        self,
        obstacle: Callable[[], str],
        *,
        strict: bool = False,
        seconds: float = RELEASE_SECONDS,
        swallows: Swallows | None = None,
    ) -> AsyncIterator[None]:
        """Like `intercepted`, from a moment at which there is no `obstacle`. Their input flows while it waits.

        With `strict`, none of their keys is delivered before the block ends.
        """
        deadline = time.monotonic() + seconds
        while True:
            self._display.sync()
            if not (reason := obstacle()):
                with self.intercepted(swallows=swallows):
                    self._display.sync()
                    if not (reason := obstacle()):
                        with self.strictly() if strict else nullcontext():
                            yield
                        return
            if time.monotonic() > deadline:
                raise Refused("user_active", reason)
            await self._display.sleep(0.005)

    @contextmanager
    def intercepted(self, *, swallows: Swallows | None = None) -> Iterator[None]:
        """Keeps the person's input from the desktop. A server grab alone doesn't stop hardware.

        What they do meanwhile is played again as soon as that is safe. With `swallows`, only their keys are, and not
        before the block ends.
        """
        display = self._display
        with display.watchdog.armed():
            if not self._holds:
                wanted = [*self._devices.physical(), *XTEST_DEVICES]
                self._devices.held = [device for device in wanted if self._devices.take(device)]
                self._align_mice()
            self._holds += 1
            self._swallows = swallows or self._swallows
            try:
                yield
            finally:
                display.sync()
                self._holds -= 1
                self._swallows = None if swallows else self._swallows
                if self._holds:
                    self._deliver_soon()
                else:
                    self._release()

    @contextmanager
    def intercepted_from(self, caught: DeviceEvent) -> Iterator[None]:
        """Holds a key that a passive grab on its keyboard has caught, and all that follows it, until the block ends."""
        was_queued = caught.device in self._devices.held
        with self.intercepted():
            if caught.device not in self._devices.held:
                self._devices.ungrab(caught.device)
            # The master makes repeats of its own.
            if not (was_queued or caught.repeat):
                self._queue([caught])
            with self.strictly():
                yield

    @contextmanager
    def strictly(self) -> Iterator[None]:
        """Within a hold: none of their keys is delivered before the block ends."""
        self._strict += 1
        try:
            yield
        finally:
            self._strict -= 1

    @contextmanager
    def injecting(self) -> Iterator[None]:
        """Our XTEST events go in here, marked as ours and with every other client held still."""
        display, blocked = self._display, [device for device in XTEST_DEVICES if device in self._devices.held]
        with display.watchdog.armed(), display.server_grabbed(), self._devices.thawed():
            for device in blocked:
                self._devices.ungrab(device)
            display.set_property(display.root, INJECTING, b"1")
            try:
                yield
            finally:
                display.core.DeleteProperty(display.root, display.atom(INJECTING))
                for device in blocked:
                    self._devices.take(device)

    def end_repeats(self) -> None:
        """A key that was down when the hold began would go on repeating, into whichever window has the focus."""
        for keycode in self._devices.keys_down():
            if not self._devices.is_modifier(keycode):
                self._end_repeat(keycode)

    def _align_mice(self) -> None:
        """A grabbed mouse goes on from where it last left the pointer itself: the corner, if it has never moved."""
        at, masters = self._display.pointer(), self._devices.physical()
        self._warped = {device: at for device in self._devices.held if masters.get(device) == POINTER}
        for device in self._warped:
            self._devices.xinput.XIWarpPointer(0, self._display.root, 0, 0, 0, 0, at.x << 16, at.y << 16, device)
        self._display.focus()

    def _deliver_keys(self) -> None:
        """Delivers the keys that wait, up to the first click, and goes on holding the devices."""
        display = self._display
        with display.server_grabbed():
            must_wait = self._strict or self._swallows or self._devices.button_is_down()
            if not (must_wait or self._devices.is_grabbed(KEYBOARD)):
                # Freezing the keyboard again would swallow a key that a passive grab had caught.
                with suppress(XError):
                    self._devices.return_focus()
                with self._devices.thawed():
                    self._replay_keys()
        self._delivery = None
        if any(map(is_key, self._queued)) and not self._swallows:
            self._delivery = asyncio.get_running_loop().call_later(_RETRY_SECONDS, self._deliver_keys)
        display.dispatch()

    def _replay_keys(self) -> bool:
        """Plays the keys that wait, up to the first click. False if there were none."""
        self._queue(self._display.take_events(self._devices.is_held))
        early = list(itertools.takewhile(lambda event: event.kind != BUTTON_PRESS, self._queued))
        self._queued = [*itertools.filterfalse(is_key, early), *self._queued[len(early) :]]
        self._queued += self._replayer.keys(list(filter(is_key, early)))
        return any(map(is_key, early))

    def _release(self) -> None:
        if self._delivery:
            self._delivery.cancel()
            self._delivery = None
        display, masters = self._display, self._devices.physical() | {XTEST_DEVICES[1]: KEYBOARD}
        keyboards = [device for device in self._devices.held if masters.get(device) == KEYBOARD]
        with display.server_grabbed():
            with suppress(XError):
                self._devices.return_focus()
            while self._replay_keys():
                pass
            for device in set(self._devices.held).difference(keyboards):
                self._devices.ungrab(device)
            self._replay_all()
            while late := self._queued or self._replayer.hand_back(keyboards):
                self._queued = late
                self._replay_all()
        self._devices.held = []
        self._devices.list_again()
        display.sync()

    def _replay_all(self) -> None:
        events, self._queued = [*self._queued, *self._display.take_events(self._devices.is_held)], []
        for are_keys, run in itertools.groupby(events, is_key):
            if are_keys:
                self._queued += self._replayer.keys(list(run))
            else:
                self._replayer.pointer(list(run))

    def _on_event(self, event: Any) -> None:
        if self._devices.is_held(event):
            self._queue([event])

    def _queue(self, events: list[DeviceEvent]) -> None:
        for event in events:
            if event.kind == MOTION and self._warped.pop(event.device, None) == event.at:
                continue
            if event.kind == KEY_RELEASE and self._is_repeating(event.detail):
                self._end_repeat(event.detail)
            elif self._is_kept(event):
                self._queued_at = self._queued_at if self._queued else time.monotonic()
                self._queued.append(event)
        self._deliver_soon()

    def _end_repeat(self, keycode: int) -> None:
        """A release that waits at a frozen master doesn't stop its key from repeating."""
        with self._display.server_grabbed(), self._devices.thawed():
            self._devices.fake_on(KEYBOARD, KEY_RELEASE, keycode)

    def _is_kept(self, event: DeviceEvent) -> bool:
        # A modifier or a button that was down before must still come up.
        if self._swallows is None or event.kind in (KEY_RELEASE, BUTTON_RELEASE):
            return True
        return event.kind == KEY_PRESS and not self._swallows(event)

    def _deliver_soon(self) -> None:
        if self._holds and any(map(is_key, self._queued)) and not (self._delivery or self._swallows):
            self._delivery = asyncio.get_running_loop().call_later(_DELAY_SECONDS, self._deliver_keys)

    def _is_repeating(self, keycode: int) -> bool:
        """Whether the key's press has been delivered, so that the server repeats it until its release is too.

        A modifier doesn't repeat, and must stay down for the keys that wait ahead of its release.
        """
        if any((event.kind, event.detail) == (KEY_PRESS, keycode) for event in self._queued):
            return False
        return not self._devices.is_modifier(keycode)
