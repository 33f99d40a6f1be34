"""Keeps the person's dead key or Compose together with the keys that finish its character.

Browsers forget a dead key when their window loses the focus, however briefly, and nothing tells when an app will show a
window. So while one may, the dead key waits for its letter, and both are delivered at once.
"""

import asyncio
import itertools
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from xcffib.xproto import ModMask

from pillion.backends.linux.x11.display import DeviceEvent
from pillion.backends.linux.x11.input_server.composition import keys_due, starts_sequence
from pillion.backends.linux.x11.input_server.connection import AsyncDisplay
from pillion.backends.linux.x11.input_server.devices import KEY_PRESS, Devices, KeyGrab
from pillion.backends.linux.x11.input_server.hold import Hold
from pillion.backends.linux.x11.input_server.keyboard import ALT_GR, pressed_keysym, rows

_WAIT_SECONDS = 0.5
"""How long a dead key waits for the rest of its character."""
_COLUMN_MODIFIERS = (0, ModMask.Shift, 0, ModMask.Shift, ALT_GR, ALT_GR | ModMask.Shift)
_LOCKS = (0, ModMask.Lock, ModMask._2, ModMask.Lock | ModMask._2)


def _starting_keys(display: AsyncDisplay) -> Iterator[tuple[int, list[int]]]:
    """Each key that can begin a character, and the modifiers with which it does."""
    for keycode, row in rows(display).items():
        levels = {held for keysym, held in zip(row, _COLUMN_MODIFIERS, strict=False) if starts_sequence(keysym)}
        if levels:
            yield keycode, [level | locks for level in levels for locks in _LOCKS]


class Accents:
    """Owns a passive grab of each such key on the person's keyboards, and the hold that one of them begins."""

    def __init__(self, display: AsyncDisplay, devices: Devices, hold: Hold) -> None:
        self._display, self._devices = display, devices
        self._hold = hold
        self._keyboards: set[int] = set()
        self._keycodes: set[int] = set()
        self._holding = ExitStack()
        self._due = 0
        self._end: asyncio.TimerHandle | None = None
        display.listeners.append(self._on_event)

    @contextmanager
    def kept_whole(self) -> Iterator[None]:
        """Only while the watchdog is armed, since a key freezes its keyboard until this process has answered."""
        keys = dict(_starting_keys(self._display))
        keyboards = self._devices.keyboards()
        grabs = [KeyGrab(keyboard, *key) for keyboard, key in itertools.product(keyboards, keys.items())]
        self._keyboards.update(keyboards)
        self._keycodes.update(keys)
        for grab in grabs:
            self._devices.grab_keys_in(self._display.root, grab)
        try:
            yield
        finally:
            for grab in grabs:
                self._devices.ungrab_keys_in(self._display.root, grab)

    def _on_event(self, event: Any) -> None:
        if not (isinstance(event, DeviceEvent) and event.kind == KEY_PRESS and event.device in self._keyboards):
            return
        if not (self._end or event.detail in self._keycodes):
            return
        if event.repeat:
            # The grab catches each repeat too, and the keyboard stays frozen until that is answered.
            if event.device not in self._devices.held:
                self._let_through(event)
            return
        self._due = keys_due(self._due, pressed_keysym(self._display, event.detail))
        if self._end and not self._due:
            self._deliver_after(0)
        elif self._end:
            return
        elif self._due and self._display.try_lock():
            self._holding.callback(self._display.unlock)
            self._holding.enter_context(self._hold.intercepted_from(event))
            self._deliver_after(_WAIT_SECONDS)
        else:
            # It is a plain key in this layout, or another Pillion needs the devices.
            self._due = 0
            self._let_through(event)

    def _let_through(self, caught: DeviceEvent) -> None:
        with self._display.server_grabbed(), self._hold.intercepted_from(caught):
            pass

    def _deliver_after(self, seconds: float) -> None:
        if self._end:
            self._end.cancel()
        self._end = asyncio.get_running_loop().call_later(seconds, self.deliver)

    def deliver(self) -> None:
        self._end, self._due = None, 0
        # Ending the hold reads events, and one of them may begin the next.
        holding, self._holding = self._holding, ExitStack()
        holding.close()
        self._display.dispatch()
