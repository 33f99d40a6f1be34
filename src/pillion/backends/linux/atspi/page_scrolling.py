"""The boxes of a page that scroll, and the lists in them that draw only some of their rows."""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.accessible import Accessible, CallQueue, path_in
from pillion.backends.linux.atspi.action_names import action_names
from pillion.backends.linux.atspi.frame import Frame
from pillion.input.geometry import Rect
from pillion.tree.node import ROWS, Node
from pillion.tree.virtual_rows import note_declared_rows

_OVERHANG = 24
"""What sticks out of its parent by no more than this is an ornament."""
_LEAST_BOX = 40


class Scroller(NamedTuple):
    path: str
    box: Rect
    actions: list[str]
    inner: str
    """Its child on the way to the element."""


async def scroller_of(frame: Frame, path: str) -> Scroller | None:
    """The element, or the nearest one around it, that scrolls. None if that is the page."""
    for inner, holder in pairwise([path, *await frame.ancestry(path)]):
        number, words, extents, count = await frame.call_each(holder, m.ROLE, m.STATE, frame.extents, m.CHILD_COUNT)
        if v.role_of(number) == "document":
            return None
        box = frame.on_screen(extents)
        if box is None or box.height < _LEAST_BOX or not count:
            continue
        actions = await action_names(frame, holder)
        if frame.toolkit.has_text_nodes:
            scrolls = "scroll_down" in actions
        else:
            # Firefox has no such action, but lets a box that scrolls take the focus.
            is_list = v.role_of(number) in v.LISTS and bool(v.bits(words) & v.FOCUSABLE)
            scrolls = is_list or await _overflows(frame, holder, box, count)
        if scrolls:
            return Scroller(holder, box, actions, inner)
    return None


async def _overflows(frame: Frame, path: str, box: Rect, count: int) -> bool:
    ends = await frame.call_each(path, m.child_at(0), m.child_at(count - 1))
    places = [place for place in await frame.places([end[1] for end in ends if end]) if place]
    return any(place.y < box.y - _OVERHANG or place.bottom > box.bottom + _OVERHANG for place in places)


def queue_size(queue: CallQueue, seen: Accessible) -> None:
    """Asks how many rows a list or a grid says that it has."""
    node = seen.node
    if node.role == "table":
        queue.add(seen.path, m.ATTRIBUTES, partial(_take_size, node, "rowcount"))
    elif node.role in ("list", "tree") and (row := next((part for part in node.walk() if part.role in ROWS), None)):
        queue.add(path_in(row), m.ATTRIBUTES, partial(_take_size, node, "setsize"))


def _take_size(node: Node, attribute: str, attributes: dict[str, str]) -> None:
    if (size := attributes.get(attribute, "")).removeprefix("-").isdecimal():
        note_declared_rows(node, int(size))
