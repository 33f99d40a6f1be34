"""Changes that would outlive a killed process, noted on the root window so that the next one undoes them.

Grabs die with their client. Holes in input shapes, held keys and buttons, and lent keycodes don't. Only the
holder of the display's lock writes here.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import xcffib.shape
import xcffib.xkb
import xcffib.xtest
from xcffib import xproto
from xcffib.shape import SK, SO

from pillion.backends.linux.x11.display import CORE_KEYBOARD, Display, XError
from pillion.backends.linux.x11.input_server.remap import remap

LOCK = "_PILLION_LOCK"
INJECTING = "_PILLION_INJECTING"
"""A root property that exists while a Pillion makes XTEST events, so that none takes them for the person's."""
_PROPERTY = "_PILLION_UNDO"


def undo(display: Display, entry: list[Any]) -> None:
    match entry:
        case ["shape", window, None]:
            display.connection(xcffib.shape.key).Mask(SO.Set, SK.Input, window, 0, 0, 0)
        case ["shape", window, rectangles]:
            set_shape(display, SO.Set, window, rectangles)
        case ["release", kind, detail]:
            display.connection(xcffib.xtest.key).FakeInput(kind, detail, 0, 0, 0, 0, 0)
        case ["locks", affected, locked, group]:
            set_locks(display, affected, locked, group)
        case ["keycodes", keycodes]:
            with suppress(XError):  # A server that rejects this has lent none.
                remap(display, dict.fromkeys(keycodes, 0))


def set_locks(display: Display, affected: int, locked: int, group: int) -> None:
    """Locks or unlocks modifiers and sets the layout, with no key event that a window would get."""
    display.connection(xcffib.xkb.key).LatchLockState(CORE_KEYBOARD, affected, locked, True, group, 0, False, 0)


def set_shape(display: Display, operation: int, window: int, areas: list[Any], kind: int = SK.Input) -> None:
    """Changes where the window takes the pointer, or with `SK.Bounding` where it is drawn."""
    shapes = [xproto.RECTANGLE.synthetic(*area) for area in areas]
    display.connection(xcffib.shape.key).Rectangles(operation, kind, 0, window, 0, 0, len(shapes), shapes)


def recover(display: Display) -> None:
    """Undoes what a dead process left. The caller holds the lock."""
    if record := display.property(display.root, _PROPERTY):
        with suppress(ValueError):
            for entry in reversed(json.loads(record)):
                undo(display, entry)
        display.core.DeleteProperty(display.root, display.atom(_PROPERTY))
    display.core.DeleteProperty(display.root, display.atom(INJECTING))


class UndoLog:
    def __init__(self, display: Display) -> None:
        self._display = display
        self._entries: list[list[Any]] = []

    @contextmanager
    def record(self, *entry: Any, undone: bool = True) -> Iterator[None]:
        """Notes how to undo what the block does. It is undone at the end, unless the block sees to that."""
        self._entries.append(list(entry))
        self._publish()
        try:
            yield
        finally:
            if undone:
                undo(self._display, list(entry))
            self._entries.remove(list(entry))
            self._publish()

    def _publish(self) -> None:
        if self._entries:
            self._display.set_property(self._display.root, _PROPERTY, json.dumps(self._entries).encode())
        else:
            self._display.core.DeleteProperty(self._display.root, self._display.atom(_PROPERTY))
