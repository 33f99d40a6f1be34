"""Plays the person's held events again, so that none is lost, doubled, or overtaken by a newer one."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import xcffib.xkb

from pillion.backends.linux.x11.display import CORE_KEYBOARD, KEYBOARD, DeviceEvent
from pillion.backends.linux.x11.input_server.connection import AsyncDisplay
from pillion.backends.linux.x11.input_server.devices import (
    BUTTON_PRESS,
    BUTTON_RELEASE,
    KEY_PRESS,
    KEY_RELEASE,
    MOTION,
    RAW_KEY_PRESS,
    RAW_KEY_RELEASE,
    Devices,
    is_key,
)
from pillion.backends.linux.x11.input_server.undo_log import set_locks

_KIND_OF_RAW = {RAW_KEY_PRESS: KEY_PRESS, RAW_KEY_RELEASE: KEY_RELEASE}
_ALL_MODIFIERS = 0xFF


class Replayer:
    """Every step needs the server grabbed. Some catch newer events, and give them back to be played next."""

    def __init__(self, display: AsyncDisplay, devices: Devices) -> None:
        self._display = display
        self._devices = devices
        self._no_key: int = display.setup.min_keycode
        self._xkb = display.connection(xcffib.xkb.key)
        self._xkb.UseExtension(1, 0).reply()

    def keys(self, keys: list[DeviceEvent]) -> list[DeviceEvent]:
        """Plays them on the master while their own keyboard stays grabbed, so that no newer key can get ahead."""
        caught: list[DeviceEvent] = []
        for event in keys:
            if event.device != self._devices.last_keyboard:
                caught += self._select_keyboard(event.device)
            self._replay_key(event)
        return caught

    def pointer(self, events: list[DeviceEvent]) -> None:
        for event, following in zip(events, [*events[1:], None], strict=False):
            if event.kind != MOTION:
                # The device itself has seen the press, and would drop a second one.
                if event.kind == BUTTON_PRESS:
                    self._devices.fake_on(event.device, BUTTON_RELEASE, event.detail)
                self._devices.fake_on(event.device, event.kind, event.detail)
            elif following is None or following.kind != MOTION:
                self._devices.fake(MOTION, 0, event.at)

    def hand_back(self, keyboards: list[int]) -> list[DeviceEvent]:
        """Lets go of the keyboards, unless one more key has come to us by then, which a newer one could overtake.

        The master is frozen until that is known, so that no newer key is delivered.
        """
        display, devices = self._display, self._devices
        master = devices.freeze()
        with display.keeping_only(devices.is_held):
            for device in keyboards:
                devices.ungrab(device)
            if master is None:
                self._replay_too_late(display.take_events(devices.is_held))
                return []
            if not display.has_event(devices.is_held):
                devices.ungrab(master)
                return []
            return self._take_back(keyboards, master)

    def _take_back(self, keyboards: list[int], frozen: int) -> list[DeviceEvent]:
        """Grabs the keyboards again, thaws the master without delivering anything, and gives all that was typed."""
        # The master takes the layout only of a keyboard that is not grabbed as it thaws.
        with self._master_swallowing():
            for device in keyboards:
                self._devices.take(device)
        self._devices.ungrab(frozen)
        return self._take_typed(RAW_KEY_PRESS, RAW_KEY_RELEASE)

    @contextmanager
    def _master_swallowing(self) -> Iterator[None]:
        """The keys that reach the master before the block ends go to no app, and leave it as it was before them."""
        display, devices = self._display, self._devices
        down, locks = devices.keys_down(), self._xkb.GetState(CORE_KEYBOARD).reply()
        with devices.keyboard_taken():
            yield
            down_now = devices.keys_down()
            for keycode in down_now - down:
                devices.fake_on(KEYBOARD, KEY_RELEASE, keycode)
            for keycode in filter(devices.is_modifier, down - down_now):
                self._replay_key(DeviceEvent(KEY_PRESS, KEYBOARD, KEYBOARD, keycode))
            set_locks(display, _ALL_MODIFIERS, locks.lockedMods, locks.lockedGroup)
        display.take_events(lambda event: isinstance(event, DeviceEvent) and event.device == KEYBOARD and is_key(event))

    def _take_typed(self, *raw_kinds: int) -> list[DeviceEvent]:
        """What we caught, and what a keyboard sent while it was let go, in their order.

        Only its raw events tell the latter: the master drops a press or a release that doesn't fit its own state.
        """

        def is_theirs(event: Any) -> bool:
            if isinstance(event, DeviceEvent) and event.kind in raw_kinds:
                return event.device in self._devices.held and event.detail != self._no_key
            return self._devices.is_held(event)

        typed: list[DeviceEvent] = []
        for event in self._display.take_events(is_theirs):
            # A key that a passive grab has caught comes both ways.
            is_echo = typed and (typed[-1].kind, typed[-1].detail) == (RAW_KEY_PRESS, event.detail)
            if not (is_echo and event.kind == KEY_PRESS):
                typed.append(event)
        return [event._replace(kind=_KIND_OF_RAW.get(event.kind, event.kind)) for event in typed]

    def _replay_too_late(self, events: list[DeviceEvent]) -> None:
        """For keys that came at the last instant, while a menu or a screen locker had both masters."""
        for event in filter(is_key, events):
            # A passive grab may have caught it, and frozen its keyboard.
            self._devices.ungrab(event.device)
            self._replay_key(event)
            # Its release may have got ahead of it, which would leave the key down.
            if event.kind == KEY_PRESS and not self._devices.is_modifier(event.detail):
                self._devices.fake_on(KEYBOARD, KEY_RELEASE, event.detail)

    def _replay_key(self, event: DeviceEvent) -> None:
        # The master drops a modifier's second press unless the release in between was posted on the master too.
        if event.kind == KEY_PRESS:
            self._devices.fake_on(KEYBOARD, KEY_RELEASE, event.detail)
        self._devices.fake_on(KEYBOARD, event.kind, event.detail)

    def _select_keyboard(self, device: int) -> list[DeviceEvent]:
        """The master has the layout of the keyboard that last sent it an event. This one is a release of no key.

        For that the keyboard must be let go. A key that slips through meanwhile waits at the frozen master.
        """
        devices = self._devices
        master, devices.last_keyboard = devices.freeze(), device
        with self._display.keeping_only(devices.is_held):
            devices.ungrab(device)
            devices.fake_on(device, KEY_RELEASE, self._no_key)
            if master is not None:
                return self._take_back([device], master)
            devices.take(device)
            # A press that slipped through has been delivered, but a release may have been dropped.
            return self._take_typed(RAW_KEY_RELEASE)
