"""The boxes of a page that scroll, and the lists in them that draw only some of their rows."""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.accessible import Accessible, CallQueue, path_in
from pillion.backends.linux.atspi.element import action_names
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
    content: Rect | None
    """The box around its first and its last child."""
    actions: list[str]
    inner: str
    """Its child on the way to the element."""


async def scroller_of(frame: Frame, path: str) -> Scroller | None:
    """The element, or the nearest one around it, that scrolls. None if that is the page."""
    for inner, holder in pairwise([path, *await frame.ancestry(path)]):
        number, extents, count = await frame.call_each(holder, m.ROLE, frame.extents, m.CHILD_COUNT)
        if v.role_of(number) == "document":
            return None
        box = frame.on_screen(extents)
        if box is None or box.height < _LEAST_BOX or not count:
            continue
        actions = await action_names(frame, holder)
        content = await _content_of(frame, holder, count)
        sticks_out = content and (content.y < box.y - _OVERHANG or content.bottom > box.bottom + _OVERHANG)
        if "scroll_down" in actions or (sticks_out and not frame.toolkit.has_text_nodes):
            return Scroller(holder, box, content, actions, inner)
    return None


async def _content_of(frame: Frame, path: str, count: int) -> Rect | None:
    ends = await frame.call_each(path, m.child_at(0), m.child_at(count - 1))
    places = [place for place in await frame.places([end[1] for end in ends if end]) if place]
    return places[0].union(places[-1]) if places else None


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
