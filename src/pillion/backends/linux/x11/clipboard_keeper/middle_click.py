"""Holds back the person's gesture that pastes the primary selection, until that has been put back."""

from collections.abc import Callable

import xcffib.xinput
from xcffib import xproto

from pillion.backends.linux.x11.display import KEYBOARD, POINTER, DeviceEvent, Display

_BUTTON_GRAB, _KEY_GRAB = 0, 1
_KEY_PRESS, _BUTTON_PRESS = 2, 4
_SYNC, _ASYNC, _REPLAY = 0, 1, 2
_MIDDLE_BUTTON, _INSERT_KEY = 2, 118
_ANY_MODIFIER = 1 << 31
_SHIFTS = [xproto.ModMask.Shift, xproto.ModMask.Shift | xproto.ModMask._2]
"""Without and with Num Lock."""
_GESTURES = (
    (POINTER, _BUTTON_GRAB, _MIDDLE_BUTTON, _BUTTON_PRESS, [_ANY_MODIFIER]),
    (KEYBOARD, _KEY_GRAB, _INSERT_KEY, _KEY_PRESS, _SHIFTS),
)


class MiddleClick:
    """Owns the passive grabs of the middle button, and of Shift with Insert, which does the same in terminals."""

    def __init__(self, display: Display) -> None:
        self._display = display
        self._xinput = display.connection(xcffib.xinput.key)
        self._xinput.XIQueryVersion(2, 2).reply()
        self._before: Callable[[], None] | None = None

    def wait(self, before: Callable[[], None]) -> None:
        self._before = before
        for device, grab, detail, kind, modifiers in _GESTURES:
            modes = (grab, _SYNC, _ASYNC, False, [1 << kind], modifiers)
            self._xinput.XIPassiveGrabDevice(
                0, self._display.root, 0, detail, device, len(modifiers), 1, *modes
            ).reply()

    def stop_waiting(self) -> None:
        if self._before:
            self._before = None
            for device, grab, detail, _, modifiers in _GESTURES:
                self._xinput.XIPassiveUngrabDevice(self._display.root, detail, device, len(modifiers), grab, modifiers)

    def let_pass(self, event: DeviceEvent) -> None:
        try:
            if self._before:
                self._before()
        finally:
            self._xinput.XIAllowEvents(0, event.device, _REPLAY, 0, 0)
