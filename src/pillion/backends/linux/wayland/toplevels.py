"""wlroots' list of windows, through which any seat's focus can be moved."""

from collections.abc import Sequence

from pillion.backends.linux.wayland.compositor import Surface
from pillion.backends.linux.wayland.wire import Event, Wire
from pillion.backends.model import Unavailable

_NEW_TOPLEVEL = 0
_TITLE, _APP_ID = 0, 1
_ACTIVATE = 4


def label(surface: Surface) -> dict[int, str]:
    """All that the list tells of a window."""
    return {_TITLE: surface.title, _APP_ID: surface.names[0]}


async def activate(wire: Wire, seat: int, surfaces: Sequence[Surface]) -> None:
    """Gives the seat's focus to each window in turn."""
    labels = await _labels(wire)
    for surface in surfaces:
        handles = [handle for handle, own in labels.items() if own == label(surface)]
        if len(handles) != 1:
            raise Unavailable("another window of the app has the same title; click in this one first")
        wire.send(handles[0], _ACTIVATE, seat)
    await wire.sync()


async def _labels(wire: Wire) -> dict[int, dict[int, str]]:
    events: dict[int, list[Event]] = {}

    def on_toplevel(event: Event) -> None:
        if event.opcode == _NEW_TOPLEVEL:
            handle = event.number() & 0xFFFFFFFF
            wire.handlers[handle] = events.setdefault(handle, []).append

    wire.bind("zwlr_foreign_toplevel_manager_v1", 1, on_toplevel)
    await wire.sync()
    empty = {_TITLE: "", _APP_ID: ""}
    return {
        handle: empty | {event.opcode: event.text() for event in own if event.opcode in empty}
        for handle, own in events.items()
    }
