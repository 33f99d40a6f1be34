"""Plays the person's held events again, so that none is lost, doubled, or overtaken by a newer one."""

from typing import Any

from pillion.backends.linux.x11.display import KEYBOARD, POINTER, DeviceEvent
from pillion.backends.linux.x11.input_server.connection import AsyncDisplay
from pillion.backends.linux.x11.input_server.devices import (
    BUTTON_PRESS,
    BUTTON_RELEASE,
    KEY_PRESS,
    KEY_RELEASE,
    MOTION,
    Devices,
    is_key,
)


class Replayer:
    """Every step needs the server grabbed. Some catch newer events, and give them back to be played next."""

    def __init__(self, display: AsyncDisplay, devices: Devices) -> None:
        self._display = display
        self._devices = devices

    def keys(self, keys: list[DeviceEvent]) -> list[DeviceEvent]:
        """Plays them on the master while their own keyboard stays grabbed, so that no newer key can get ahead."""
        caught: list[DeviceEvent] = []
        for event in keys:
            if event.device != self._devices.last_keyboard:
                caught += self._select_keyboard(event.device)
            self._replay_key(event)
        return self._with_missed_releases(keys, caught)

    def _with_missed_releases(self, played: list[DeviceEvent], caught: list[DeviceEvent]) -> list[DeviceEvent]:
        """The master drops a release that slips through ahead of its press. It would then drop the next press too."""
        last = {event.detail: event for event in played}
        presses = [event for event in last.values() if event.kind == KEY_PRESS]
        let_go = [event for event in presses if event.detail not in self._devices.keys_down_on(event.device)]
        if not let_go:
            return caught
        caught = [*caught, *self._display.take_events(self._devices.is_held)]
        released = {event.detail for event in caught if event.kind == KEY_RELEASE}
        return [*caught, *(event._replace(kind=KEY_RELEASE) for event in let_go if event.detail not in released)]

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
        display, freezing = self._display, self._devices.grab_freezing(POINTER)
        for device in keyboards:
            self._devices.ungrab(device)
        late = display.take_events(self._devices.is_held)
        must_retry = freezing and any(map(is_key, late))
        if must_retry:
            for device in keyboards:
                self._devices.take(device)
            late += self._take_frozen_keys()
        if freezing:
            self._devices.ungrab(POINTER)
        if must_retry:
            return late
        self._replay_too_late(late)
        return []

    def _take_frozen_keys(self) -> list[DeviceEvent]:
        """Takes the keys that wait at the frozen master, and leaves the master as it was before them."""

        def is_ours(event: Any) -> bool:
            return isinstance(event, DeviceEvent) and event.device == KEYBOARD and is_key(event)

        if not self._devices.take(KEYBOARD):
            return []
        no_key = self._display.setup.min_keycode
        keys = [event for event in self._display.take_events(is_ours) if not event.repeat and event.detail != no_key]
        for event in reversed(keys):
            if event.kind == KEY_PRESS:
                self._devices.fake_on(KEYBOARD, KEY_RELEASE, event.detail)
            elif self._devices.is_modifier(event.detail):
                self._devices.fake_on(KEYBOARD, KEY_PRESS, event.detail)
        self._devices.ungrab(KEYBOARD)
        self._display.take_events(is_ours)
        return [event._replace(device=event.source) for event in keys]

    def _replay_too_late(self, events: list[DeviceEvent]) -> None:
        """For keys that came at the last instant, while another client's grab kept the master from being frozen."""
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
        display, freezing = self._display, self._devices.grab_freezing(POINTER)
        self._devices.ungrab(device)
        caught = display.take_events(self._devices.is_held) if freezing else []
        self._devices.fake_on(device, KEY_RELEASE, display.setup.min_keycode)
        if freezing:
            # This thaws the master, which takes the layout only of a keyboard that is not grabbed.
            self._devices.take(KEYBOARD)
        self._devices.take(device)
        self._devices.last_keyboard = device
        if freezing:
            caught += self._take_frozen_keys()
            self._devices.ungrab(POINTER)
        return caught
