"""wlroots' virtual keyboard and pointer. They end with their connection, which lets go of all that they hold."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext

from pillion.backends.linux.wayland.compositor import InputEvent, Reaches
from pillion.backends.linux.wayland.keymap import Rows, tap, text_of
from pillion.backends.linux.wayland.wire import Wire, shared_memory
from pillion.input.geometry import Rect
from pillion.input.keys import Modifier, keysym
from pillion.input.keystrokes import Layout

_MASKS: dict[Modifier, int] = {"shift": 0x01, "ctrl": 0x04, "alt": 0x08, "super": 0x40}
_MOD3 = 0x20
"""Mod3. Apps ignore it, while sway's bindings match modifiers exactly: with it held, no key is taken for one."""
_NOTCH = 15 * 256
_MODIFIERS, _KEYMAP = -1, -2
"""In a step, in place of a keycode."""

Around = Callable[[], AbstractAsyncContextManager[None]]


class Devices:
    def __init__(
        self, wire: Wire, seat: int, table: Rows, screen: Rect, reaches: Reaches, around: Around = nullcontext
    ) -> None:
        """`around` surrounds each batch of events."""
        self._around = around
        self._wire, self._table, self._screen, self.reaches = wire, table, screen, reaches
        self._lent: list[dict[int, int]] = []
        self._seat, self._keyboard, self._pointer = seat, 0, 0

    def plug_in(self) -> None:
        """Otherwise each is made at its first use, as every app has to compile a new keyboard's layout."""
        self._set_keymap({})
        self._pointer = self._new("zwlr_virtual_pointer_manager_v1")

    def _new(self, interface: str) -> int:
        manager = self._wire.bind(interface)
        self._wire.send(manager, 0, self._seat, device := self._wire.new())
        return device

    def strokes(self, keys: Sequence[str], modifiers: frozenset[Modifier]) -> list[list[InputEvent]]:
        # Keys stay where the person's layout has them: GTK looks shortcuts up in that, whichever seat they come by.
        # Multimedia keys make room for what it lacks.
        table = {code: row if code < 140 else [0, 0] for code, row in self._table.items()}
        self._table, planned = table, []
        for batch in Layout.of(table).plan(map(keysym, keys)):
            lead = [InputEvent("key", _KEYMAP, len(self._lent))]
            self._lent.append(batch.lent)
            for code, shift in batch.strokes:
                down, up = self.holding(modifiers | {"shift"} if shift else modifiers)
                planned.append([*lead, *down, *tap(code), *up])
                lead = []
        return planned

    def holding(self, modifiers: frozenset[Modifier]) -> tuple[list[InputEvent], list[InputEvent]]:
        held = _MOD3 | sum(_MASKS[modifier] for modifier in modifiers)
        return [InputEvent("key", _MODIFIERS, held)], [InputEvent("key", _MODIFIERS, 0)]

    async def emit(self, events: Sequence[InputEvent]) -> None:
        async with self._around():
            await self._send(events)

    async def _send(self, events: Sequence[InputEvent]) -> None:
        send, screen = self._wire.send, self._screen
        for kind, a, b in events:
            now = round(time.monotonic() * 1000)
            if kind == "key":
                self._key(now, a, b)
                continue
            self._pointer = self._pointer or self._new("zwlr_virtual_pointer_manager_v1")
            if kind == "move":
                send(self._pointer, 1, now, a - screen.x, b - screen.y, screen.width, screen.height)
            elif kind == "button":
                send(self._pointer, 2, now, a, b)
            else:
                send(self._pointer, 7, now, int(bool(a)), (a or b) * _NOTCH, a or b)
            send(self._pointer, 4)
        await self._wire.sync()

    def _key(self, now: int, code: int, value: int) -> None:
        if code == _KEYMAP:
            self._set_keymap(self._lent[value])
            return
        if not self._keyboard:
            self._set_keymap({})
        if code == _MODIFIERS:
            self._wire.send(self._keyboard, 2, value, 0, 0, 0)
        else:
            self._wire.send(self._keyboard, 1, now, code, value)

    def _set_keymap(self, lent: dict[int, int]) -> None:
        text = text_of(self._table | {code: [symbol, symbol] for code, symbol in lent.items()})
        self._keyboard = self._keyboard or self._new("zwp_virtual_keyboard_manager_v1")
        with shared_memory(text) as file:
            self._wire.send(self._keyboard, 0, 1, len(text), file=file)
