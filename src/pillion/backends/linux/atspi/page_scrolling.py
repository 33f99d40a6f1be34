"""The boxes of a page that scroll, and the lists in them that draw only some of their rows."""

from functools import partial
from itertools import pairwise

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.accessible import Accessible, CallQueue, path_in
from pillion.backends.linux.atspi.frame import Frame
from pillion.backends.linux.atspi.profiles import profile_of
from pillion.backends.linux.atspi.scroller import Scroller
from pillion.tree.node import ROWS, Node
from pillion.tree.virtual_rows import note_declared_rows

_LEAST_BOX = 40


async def scroller_of(frame: Frame, path: str) -> Scroller | None:
    """The element, or the nearest one around it, that scrolls. None if that is the page."""
    for inner, holder in pairwise([path, *await frame.ancestry(path)]):
        number, words, extents, count = await frame.call_each(holder, m.ROLE, m.STATE, frame.extents, m.CHILD_COUNT)
        if v.role_of(number) == "document":
            return None
        box = frame.on_screen(extents)
        if box is None or box.height < _LEAST_BOX or not count:
            continue
        scroller = Scroller(holder, number or 0, v.bits(words), count, box, inner)
        if await profile_of(frame).scrolls(frame, scroller):
            return scroller
    return None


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
