"""The real input devices: making events of our own, and holding the person's back for a moment.

No master device is ever added: while one exists Chromium ignores the person's keyboard, and removing it
crashes Qt apps.
"""

import asyncio
import io
import itertools
import struct
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

import xcffib.xinput
import xcffib.xtest

from pillion.backends.linux.x11.display import KEYBOARD, POINTER, DeviceEvent, XError
from pillion.backends.linux.x11.input_server.connection import AsyncDisplay
from pillion.backends.linux.x11.input_server.undo_log import INJECTING
from pillion.contract.errors import Refused
from pillion.input.geometry import Point

KEY_PRESS, KEY_RELEASE, BUTTON_PRESS, BUTTON_RELEASE, MOTION = range(2, 7)
XTEST_DEVICES = (4, 5)
SYNC, ASYNC = 0, 1
KEYCODE_GRAB = 1
_SYNC_DEVICE, _REPLAY_DEVICE = 1, 2
_EVERY_EVENT = sum(1 << kind for kind in range(KEY_PRESS, MOTION + 1))
_HIERARCHY_CHANGED, _RAW_KEY_PRESS, _ALREADY_GRABBED = 11, 13, 1
_BUTTON_MASKS, _MODIFIER_MASKS = 0x1F00, 0x4D
RELEASE_SECONDS = 2.0
"""Seconds to wait for the person to let go of a key or a button, finish a word, or close a menu."""
_DELAY_SECONDS = 0.06
"""After this long, held keys are delivered although the hold goes on, if they would reach the person's window."""
_RETRY_SECONDS = 0.02

Swallows = Callable[[DeviceEvent], bool]
"""Tells whether a key is meant for Pillion, and must reach no app."""


def _is_key(event: DeviceEvent) -> bool:
    return event.kind in (KEY_PRESS, KEY_RELEASE)


class Devices:
    def __init__(self, display: AsyncDisplay) -> None:
        self._display = display
        self.xinput = display.connection(xcffib.xinput.key)
        self.xinput.XIQueryVersion(2, 2).reply()
        self._xtest = display.connection(xcffib.xtest.key)
        self._first_event: int = display.core.QueryExtension(15, "XInputExtension").reply().first_event
        self._physical: dict[int, int] = {}
        self._is_list_stale = True
        self._grabbed: list[int] = []
        self._holds = 0
        self._swallows: Swallows | None = None
        self._frozen: int | None = None
        """The master whose grab keeps both frozen."""
        self.queued: list[DeviceEvent] = []
        """What the person has done while their devices were held."""
        self.return_focus: Callable[[], None] = lambda: None
        """Gives the focus back to the person, if an app has taken it."""
        self._queued_at = 0.0
        self._delivery: asyncio.TimerHandle | None = None
        self._strict = self._last_keyboard = 0
        self._warped: dict[int, Point] = {}
        display.listeners.append(self._on_event)

    def fake(self, kind: int, detail: int = 0, at: Point | None = None) -> None:
        if kind in (KEY_PRESS, KEY_RELEASE):
            self._last_keyboard = 0
        self._xtest.FakeInput(kind, detail, 0, self._display.root if at else 0, *(at or (0, 0)), 0)

    def grab(self, device: int, window: int, mode: int = ASYNC, mask: int = 0) -> bool:
        try:
            return not self.xinput.XIGrabDevice(window, 0, 0, device, mode, ASYNC, 0, 1, [mask]).reply().status
        except XError:
            return False

    def ungrab(self, device: int) -> None:
        self.xinput.XIUngrabDevice(0, device)

    def replay(self, device: int) -> None:
        self.xinput.XIAllowEvents(0, device, _REPLAY_DEVICE, 0, 0)

    def press_past_grabs(self, kind: int, detail: int, window: int) -> None:
        """A press that skips the passive grabs at and above the window: click-to-focus, and global shortcuts."""
        device = KEYBOARD if kind == KEY_PRESS else POINTER
        if grabbed := self.grab(device, window, SYNC, 1 << kind):
            self.xinput.XIAllowEvents(0, device, _SYNC_DEVICE, 0, 0)
        self.fake(kind, detail)
        if grabbed:
            self.replay(device)

    def is_grabbed(self, device: int) -> bool:
        """Whether another client has it. A grab on an unmapped window never succeeds, but says why not."""
        request = self.xinput.XIGrabDevice(self._display.window, 0, 0, device, ASYNC, ASYNC, 0, 1, [0])
        return bool(request.reply().status == _ALREADY_GRABBED)

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """No app can grab the devices meanwhile. The person's input waits in the server."""
        if self._frozen is not None:
            yield
            return
        with self._display.server_grabbed():
            self._frozen = self._freeze()
        try:
            yield
        finally:
            if self._frozen is not None:
                self.ungrab(self._frozen)
            self._frozen = None
            self._display.connection.flush()

    def _freeze(self) -> int | None:
        """Freezes both masters by grabbing one, and gives that. A grab of the keyboard would blur their window."""
        if self._grab_freezing(POINTER):
            return POINTER
        # A key that a passive grab has just caught would be swallowed by this one.
        with suppress(XError):
            self.return_focus()
        self.replay(KEYBOARD)
        return KEYBOARD if self._grab_freezing(KEYBOARD) else None

    def _grab_freezing(self, master: int) -> bool:
        return not self.xinput.XIGrabDevice(self._display.root, 0, 0, master, SYNC, SYNC, 0, 1, [0]).reply().status

    def keys_down(self) -> set[int]:
        keys = self._display.core.QueryKeymap().reply().keys
        return {8 * place + bit for place, byte in enumerate(keys) if byte for bit in range(8) if byte >> bit & 1}

    def button_is_down(self) -> bool:
        return bool(self._display.core.QueryPointer(self._display.root).reply().mask & _BUTTON_MASKS)

    def modifier_is_down(self) -> bool:
        return bool(self._display.core.QueryPointer(self._display.root).reply().mask & _MODIFIER_MASKS)

    def seconds_waiting(self) -> float:
        """How long the oldest of the person's held events has waited."""
        return time.monotonic() - self._queued_at if self.queued else 0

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
                        self._strict += strict
                        try:
                            yield
                        finally:
                            self._strict -= strict
                        return
            if time.monotonic() > deadline:
                raise Refused("user_active", reason)
            await self._display.sleep(0.005)

    @contextmanager
    def injecting(self) -> Iterator[None]:
        """Our XTEST events go in here, marked as ours and with every other client held still."""
        display, blocked = self._display, [device for device in XTEST_DEVICES if device in self._grabbed]
        with display.watchdog.armed(), display.server_grabbed(), self._thawed():
            for device in blocked:
                self.ungrab(device)
            display.set_property(display.root, INJECTING, b"1")
            try:
                yield
            finally:
                display.core.DeleteProperty(display.root, display.atom(INJECTING))
                for device in blocked:
                    self.grab(device, display.root, ASYNC, _EVERY_EVENT)

    @contextmanager
    def _thawed(self) -> Iterator[None]:
        """Only while the server is grabbed, or an app could take the devices."""
        if (master := self._frozen) is not None:
            self.ungrab(master)
        try:
            yield
        finally:
            if master is not None:
                self._frozen = self._freeze()

    @contextmanager
    def intercepted(self, *, swallows: Swallows | None = None) -> Iterator[None]:
        """Keeps the person's input from the desktop. A server grab alone doesn't stop hardware.

        What they do meanwhile is played again as soon as that is safe. With `swallows`, only their keys are, and not
        before the block ends.
        """
        display = self._display
        with display.watchdog.armed():
            if not self._holds:
                wanted = [*self._physical_devices(), *XTEST_DEVICES]
                self._grabbed = [device for device in wanted if self.grab(device, display.root, ASYNC, _EVERY_EVENT)]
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
        was_queued = caught.device in self._grabbed
        with self.intercepted():
            if caught.device not in self._grabbed:
                self.ungrab(caught.device)
            if not was_queued:
                self._queue([caught])
            self._strict += 1
            try:
                yield
            finally:
                self._strict -= 1

    def keyboards(self) -> list[int]:
        return [device for device, master in self._physical_devices().items() if master == KEYBOARD]

    def _align_mice(self) -> None:
        """A grabbed mouse goes on from where it last left the pointer itself: the corner, if it has never moved."""
        at, masters = self._display.pointer(), self._physical_devices()
        self._warped = {device: at for device in self._grabbed if masters.get(device) == POINTER}
        for device in self._warped:
            self.xinput.XIWarpPointer(0, self._display.root, 0, 0, 0, 0, at.x << 16, at.y << 16, device)
        self._display.focus()

    def _deliver_keys(self) -> None:
        """Delivers the keys that wait, up to the first click, and goes on holding the devices."""
        display = self._display
        with display.server_grabbed():
            if not (self._strict or self._swallows or self.button_is_down() or self.is_grabbed(KEYBOARD)):
                # Freezing the keyboard again would swallow a key that a passive grab had caught.
                with suppress(XError):
                    self.return_focus()
                with self._thawed():
                    self._replay_keys()
        self._delivery = None
        if any(map(_is_key, self.queued)) and not self._swallows:
            self._delivery = asyncio.get_running_loop().call_later(_RETRY_SECONDS, self._deliver_keys)
        display.dispatch()

    def _replay_keys(self) -> bool:
        """Plays keys on the master while their own keyboard stays grabbed, so that no newer key can get ahead.

        False if there were none.
        """
        self._queue(self._display.take_events(self._is_intercepted))
        early = list(itertools.takewhile(lambda event: event.kind != BUTTON_PRESS, self.queued))
        self.queued = [*itertools.filterfalse(_is_key, early), *self.queued[len(early) :]]
        self._replay_while_grabbed(list(filter(_is_key, early)))
        return any(map(_is_key, early))

    def _replay_while_grabbed(self, keys: list[DeviceEvent]) -> None:
        for event in keys:
            if event.device != self._last_keyboard:
                self._select_keyboard(event.device)
            self._replay_key(event)

    def _release(self) -> None:
        if self._delivery:
            self._delivery.cancel()
            self._delivery = None
        display, masters = self._display, self._physical_devices() | {XTEST_DEVICES[1]: KEYBOARD}
        keyboards = [device for device in self._grabbed if masters.get(device) == KEYBOARD]
        with display.server_grabbed():
            with suppress(XError):
                self.return_focus()
            while self._replay_keys():
                pass
            for device in set(self._grabbed).difference(keyboards):
                self.ungrab(device)
            self._replay_all()
            while self.queued or not self._hand_back(keyboards):
                self._replay_all()
        self._grabbed = []
        self._list_devices()
        display.sync()

    def _replay_all(self) -> None:
        events, self.queued = [*self.queued, *self._display.take_events(self._is_intercepted)], []
        for is_key, run in itertools.groupby(events, _is_key):
            if is_key:
                self._replay_while_grabbed(list(run))
            else:
                self._replay_pointer(list(run))

    def _hand_back(self, keyboards: list[int]) -> bool:
        """Lets go of the keyboards, unless one more key has come to us by then, which a newer one could overtake.

        The master is frozen until that is known, so that no newer key is delivered.
        """
        display, freezing = self._display, self._grab_freezing(POINTER)
        for device in keyboards:
            self.ungrab(device)
        late = display.take_events(self._is_intercepted)
        must_retry = freezing and any(map(_is_key, late))
        if must_retry:
            for device in keyboards:
                self.grab(device, display.root, ASYNC, _EVERY_EVENT)
            self.queued = [*late, *self._take_frozen_keys()]
        if freezing:
            self.ungrab(POINTER)
        if not must_retry:
            self._replay_too_late(late)
        return not must_retry

    def _take_frozen_keys(self) -> list[DeviceEvent]:
        """Takes the keys that wait at the frozen master, and leaves the master as it was before them."""

        def is_ours(event: Any) -> bool:
            return isinstance(event, DeviceEvent) and event.device == KEYBOARD and _is_key(event)

        if not self.grab(KEYBOARD, self._display.root, ASYNC, _EVERY_EVENT):
            return []
        no_key = self._display.setup.min_keycode
        keys = [event for event in self._display.take_events(is_ours) if not event.repeat and event.detail != no_key]
        for event in reversed(keys):
            if event.kind == KEY_PRESS:
                self._fake_on(KEYBOARD, KEY_RELEASE, event.detail)
            elif self._is_modifier(event.detail):
                self._fake_on(KEYBOARD, KEY_PRESS, event.detail)
        self.ungrab(KEYBOARD)
        self._display.take_events(is_ours)
        return [event._replace(device=event.source) for event in keys]

    def _replay_too_late(self, events: list[DeviceEvent]) -> None:
        """For keys that came at the last instant, while another client's grab kept the master from being frozen."""
        for event in filter(_is_key, events):
            self._replay_key(event)
            # Its release may have got ahead of it, which would leave the key down.
            if event.kind == KEY_PRESS and not self._is_modifier(event.detail):
                self._fake_on(KEYBOARD, KEY_RELEASE, event.detail)

    def _replay_pointer(self, events: list[DeviceEvent]) -> None:
        for event, following in zip(events, [*events[1:], None], strict=False):
            if event.kind != MOTION:
                # The device itself has seen the press, and would drop a second one.
                if event.kind == BUTTON_PRESS:
                    self._fake_on(event.device, BUTTON_RELEASE, event.detail)
                self._fake_on(event.device, event.kind, event.detail)
            elif following is None or following.kind != MOTION:
                self.fake(MOTION, 0, event.at)

    def _replay_key(self, event: DeviceEvent) -> None:
        # The master drops a modifier's second press unless the release in between was posted on the master too.
        if event.kind == KEY_PRESS:
            self._fake_on(KEYBOARD, KEY_RELEASE, event.detail)
        self._fake_on(KEYBOARD, event.kind, event.detail)

    def _select_keyboard(self, device: int) -> None:
        """The master has the layout of the keyboard that last sent it an event. This one is a release of no key.

        For that the keyboard must be let go. A key that slips through meanwhile waits at the frozen master.
        """
        display, freezing = self._display, self._grab_freezing(POINTER)
        self.ungrab(device)
        earlier = display.take_events(self._is_intercepted) if freezing else []
        self._fake_on(device, KEY_RELEASE, display.setup.min_keycode)
        if freezing:
            # This thaws the master, which takes the layout only of a keyboard that is not grabbed.
            self.grab(KEYBOARD, display.root, ASYNC, _EVERY_EVENT)
        self.grab(device, display.root, ASYNC, _EVERY_EVENT)
        self._last_keyboard = device
        if freezing:
            self.queued += [*earlier, *self._take_frozen_keys()]
            self.ungrab(POINTER)

    def _fake_on(self, device: int, kind: int, detail: int) -> None:
        event = struct.pack("=4xBB29xB", self._first_event + kind - 1, detail, device)
        self._xtest.send_request(2, io.BytesIO(event))

    def _list_devices(self) -> None:
        """A grabbed device has no master, so the list stays as it is during a hold."""
        if self._grabbed or not self._is_list_stale:
            return
        self._is_list_stale = False
        with suppress(XError):
            self._physical = {
                info.deviceid: info.attachment
                for info in self.xinput.XIQueryDevice(0).reply().infos
                if info.type in (3, 4) and info.attachment in (POINTER, KEYBOARD) and info.enabled
                if info.deviceid not in XTEST_DEVICES
            }

    def _physical_devices(self) -> dict[int, int]:
        """Each with its master."""
        self._list_devices()
        return self._physical

    def _is_intercepted(self, event: Any) -> bool:
        return (
            isinstance(event, DeviceEvent)
            and event.device in self._grabbed
            and event.kind <= MOTION
            and not event.repeat
        )

    def _on_event(self, event: Any) -> None:
        if not isinstance(event, DeviceEvent):
            return
        if event.kind == _HIERARCHY_CHANGED:
            self._is_list_stale = True
            self._list_devices()
        elif (event.kind, event.device) == (_RAW_KEY_PRESS, KEYBOARD) and event.source != KEYBOARD:
            self._last_keyboard = event.source
        elif self._is_intercepted(event):
            self._queue([event])

    def _queue(self, events: list[DeviceEvent]) -> None:
        for event in events:
            if event.kind == MOTION and self._warped.pop(event.device, None) == event.at:
                continue
            if event.kind == KEY_RELEASE and self._is_repeating(event.detail):
                self._end_repeat(event.detail)
            elif self._is_kept(event):
                self._queued_at = self._queued_at if self.queued else time.monotonic()
                self.queued.append(event)
        self._deliver_soon()

    def end_repeats(self) -> None:
        """A key that was down when the hold began would go on repeating, into whichever window has the focus."""
        for keycode in self.keys_down():
            if not self._is_modifier(keycode):
                self._end_repeat(keycode)

    def _end_repeat(self, keycode: int) -> None:
        """A release that waits at a frozen master doesn't stop its key from repeating."""
        with self._display.server_grabbed(), self._thawed():
            self._fake_on(KEYBOARD, KEY_RELEASE, keycode)

    def _is_kept(self, event: DeviceEvent) -> bool:
        # A modifier or a button that was down before must still come up.
        if self._swallows is None or event.kind in (KEY_RELEASE, BUTTON_RELEASE):
            return True
        return event.kind == KEY_PRESS and not self._swallows(event)

    def _deliver_soon(self) -> None:
        if self._holds and any(map(_is_key, self.queued)) and not (self._delivery or self._swallows):
            self._delivery = asyncio.get_running_loop().call_later(_DELAY_SECONDS, self._deliver_keys)

    def _is_repeating(self, keycode: int) -> bool:
        """Whether the key's press has been delivered, so that the server repeats it until its release is too.

        A modifier doesn't repeat, and must stay down for the keys that wait ahead of its release.
        """
        if any((event.kind, event.detail) == (KEY_PRESS, keycode) for event in self.queued):
            return False
        return not self._is_modifier(keycode)

    def _is_modifier(self, keycode: int) -> bool:
        return keycode in list(self._display.core.GetModifierMapping().reply().keycodes)
