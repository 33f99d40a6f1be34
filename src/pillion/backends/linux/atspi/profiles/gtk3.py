"""GTK 3, and GTK 2."""

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.accessible import Accessible, CallQueue, queue_bounds
from pillion.backends.linux.atspi.frame import Frame
from pillion.backends.linux.atspi.profiles.default import Profile
from pillion.input.geometry import Rect
from pillion.tree.layout import as_laid_out
from pillion.tree.node import Role

_LEAST_CLICKABLE_HEIGHT = 6


class GtkDialogs(Profile):
    """A dialog's controls come in the order in which they were added, rather than as they are laid out."""

    def queue_details(self, queue: CallQueue, frame: Frame, seen: Accessible) -> None:
        if frame.window.owner is not None:
            queue_bounds(queue, frame, seen)

    def normalize(self, frame: Frame, seen: Accessible) -> None:
        if frame.window.owner is not None and seen.node.role == "group":
            seen.node.children = as_laid_out(seen.node.children)


class Gtk3(GtkDialogs):
    async def finish(self, frame: Frame, everything: list[Accessible], *, whole: bool) -> None:
        for seen in filter(_draws_its_own_items, everything):
            seen.node.role = "canvas"
            seen.node.partial = True

    async def true_bounds(self, frame: Frame, path: str, role: Role, bounds: Rect) -> Rect | None:
        """A cell is SHOWING, with its full extents, while it is under the header or scrolled out of view."""
        if role != "cell" or (body := await _body_of_table(frame, path)) is None:
            return bounds
        part = bounds.overlap(body)
        return part if part and part.height >= min(bounds.height, _LEAST_CLICKABLE_HEIGHT) else None


def _draws_its_own_items(seen: Accessible) -> bool:
    """Such a view takes keys and has no children, and is all that its parent has besides two scroll bars."""
    if seen.node.role != "group" or seen.child_count or not seen.state & v.FOCUSABLE:
        return False
    if not seen.parent or seen.parent.child_count != 3:
        return False
    return all(sibling is seen.node or sibling.role == "scroll_bar" for sibling in seen.parent.node.children)


async def _body_of_table(frame: Frame, cell: str) -> Rect | None:
    """The area of the table that holds the cell, without its header."""
    async for path in frame.ancestors(cell):
        number, extents, first = await frame.call_each(path, m.ROLE, frame.extents, m.child_at(0))
        table = frame.on_screen(extents)
        if v.role_of(number) == "cell" or not first or not table:
            continue
        number, extents = await frame.call_each(first[1], m.ROLE, frame.extents)
        if v.role_of(number) == "column_header" and (header := frame.on_screen(extents)):
            return Rect(table.x, header.bottom, table.width, table.bottom - header.bottom)
        return table
    return None
