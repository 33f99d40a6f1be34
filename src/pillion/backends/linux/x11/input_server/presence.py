"""What the person is doing, from XInput's raw events. It keeps when and in which app, never which keys."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import xcffib.screensaver

from pillion.backends.linux.x11.display import KEYBOARD, DeviceEvent, XError
from pillion.backends.linux.x11.input_server.composition import Composition
from pillion.backends.linux.x11.input_server.connection import AsyncDisplay
from pillion.backends.linux.x11.input_server.devices import (
    RAW_BUTTON_PRESS,
    RAW_KEY_PRESS,
    RAW_KEY_RELEASE,
    XTEST_DEVICES,
)
from pillion.backends.linux.x11.input_server.focus import FocusRestorer
from pillion.backends.linux.x11.input_server.keyboard import pressed_keysym, rows
from pillion.input.keys import Chord, Modifier, keysym

_LAST_BUTTON = 3
_COMMAND_KEYS = {0xFF0D, 0xFF8D, 0xFF61, *range(0xFFBE, 0xFFCA), *range(0x1008FF00, 0x10090000)}
"""Return, Enter, Print, the function keys, and those that keyboards have for starting apps."""
MODIFIERS: dict[int, Modifier] = {
    0xFFE1: "shift", 0xFFE2: "shift", 0xFFE3: "ctrl", 0xFFE4: "ctrl", 0xFFE9: "alt", 0xFFEA: "alt",
    0xFFEB: "super", 0xFFEC: "super",
}  # fmt: skip


class Presence:
    def __init__(self, display: AsyncDisplay, restorer: FocusRestorer, composition: Composition) -> None:
        self._display, self._restorer, self._composition = display, restorer, composition
        self._last: dict[int | None, float] = {}
        self._down: dict[int, Modifier] = {}
        self._rows = rows(display)
        self.stop_key: tuple[Chord, Callable[[], None]] | None = None
        display.listeners.append(self._on_event)
        # Of what came before this process, the server knows only when the last input was.
        if display.core.QueryExtension(16, "MIT-SCREEN-SAVER").reply().present:
            since = display.connection(xcffib.screensaver.key).QueryInfo(display.root).reply().ms_since_user_input
            self._record_activity(display.focus(), since / 1000)
            composition.unseen_input(time.monotonic() - since / 1000)

    def idle(self, window: int) -> float:
        self._display.sync()
        return time.monotonic() - self._last.get(self._display.pid(window), -math.inf)

    def is_chord(self, keycode: int, chord: Chord) -> bool:
        return keysym(chord.key) in self._rows.get(keycode, [])[:2] and set(self._down.values()) == chord.modifiers

    def _on_event(self, event: Any) -> None:
        if not isinstance(event, DeviceEvent) or (self._display.injected and event.source in XTEST_DEVICES):
            return
        # Each event comes once from its own device, and once more from the master when it is delivered.
        if (event.kind, event.device) == (RAW_KEY_PRESS, KEYBOARD) and set(self._down.values()) <= {"shift"}:
            self._composition.key(pressed_keysym(self._display, event.detail), time.monotonic())
        if event.device != event.source:
            return
        if event.kind == RAW_KEY_RELEASE:
            self._down.pop(event.detail, None)
        elif event.kind == RAW_KEY_PRESS:
            self._on_key_press(event.detail)
        elif event.kind == RAW_BUTTON_PRESS and not self._restorer.guarded:
            self._on_button_press(event.detail)

    def _on_key_press(self, keycode: int) -> None:
        if modifier := MODIFIERS.get(next(iter(self._rows.get(keycode, [])), 0)):
            self._down[keycode] = modifier
        elif self.stop_key and self.is_chord(keycode, self.stop_key[0]):
            self.stop_key[1]()
        if {"alt", "super"} & set(self._down.values()):
            self._restorer.person_may_switch()
            self._composition.end()
        if set(self._down.values()) - {"shift"} or next(iter(self._rows.get(keycode, [])), 0) in _COMMAND_KEYS:
            self._restorer.attribution.note_command()
        if not self._restorer.guarded:
            self._record_activity(self._restorer.person_focus())

    def _on_button_press(self, button: int) -> None:
        frame = self._display.core.QueryPointer(self._display.root).reply().child
        clicked = next((client for client, outer in self._display.stacking().items() if outer == frame), frame)
        self._record_activity(clicked)
        if button <= _LAST_BUTTON:
            self._composition.end()
            self._restorer.attribution.note_command()
        if clicked != self._display.managed(self._restorer.person_focus()):
            self._restorer.person_may_switch()

    def _record_activity(self, window: int, ago: float = 0) -> None:
        with suppress(XError):
            if window > 1 and window != self._display.root:
                self._last[self._display.pid(window)] = time.monotonic() - ago
