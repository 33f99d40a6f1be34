"""GTK 3, and GTK 2."""

from functools import partial

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.accessible import Accessible, CallQueue, name_in, queue_bounds
from pillion.backends.linux.atspi.frame import Frame
from pillion.backends.linux.atspi.profiles.default import Profile
from pillion.input.geometry import Rect
from pillion.tree.layout import as_laid_out
from pillion.tree.node import Role

_LEAST_CLICKABLE_HEIGHT = 6
_LEAST_WIDGET = 16
"""What is narrower is a grip or an ornament."""
_TALLEST_CONTROL = 64


class GtkDialogs(Profile):
    """A dialog's controls come in the order in which they were added, rather than as they are laid out."""

    def queue_details(self, queue: CallQueue, frame: Frame, seen: Accessible) -> None:
        if frame.window.owner is not None:
            queue_bounds(queue, frame, seen)

    def normalize(self, frame: Frame, seen: Accessible) -> None:
        if frame.window.owner is not None and seen.node.role == "group":
            seen.node.children = as_laid_out(seen.node.children)


class Gtk3(GtkDialogs):
    def queue_details(self, queue: CallQueue, frame: Frame, seen: Accessible) -> None:
        super().queue_details(queue, frame, seen)
        if _is_blank(seen):
            queue_bounds(queue, frame, seen)
            queue.add(seen.path, m.DESCRIPTION, partial(setattr, seen, "description"))

    async def finish(self, frame: Frame, everything: list[Accessible], *, whole: bool) -> None:
        for seen in filter(_draws_its_own_items, everything):
            seen.node.role = "canvas"
            seen.node.partial = True
        for seen in filter(_draws_itself, everything):
            node = seen.node
            node.role = "canvas"
            if node.bounds is None or node.bounds.height <= _TALLEST_CONTROL:
                node.name = name_in(seen.description or "")
                node.states |= {"clickable"}

    async def true_bounds(self, frame: Frame, path: str, role: Role, bounds: Rect) -> Rect | None:
        """A cell is SHOWING, with its full extents, while it is under the header or scrolled out of view."""
        if role != "cell" or (body := await _body_of_table(frame, path)) is None:
            return bounds
        part = bounds.overlap(body)
        return part if part and part.height >= min(bounds.height, _LEAST_CLICKABLE_HEIGHT) else None


def _is_blank(seen: Accessible) -> bool:
    return seen.node.role in ("group", "canvas") and not seen.node.name and not seen.child_count


def _draws_itself(seen: Accessible) -> bool:
    """A widget of the app's own has nothing to show for itself but a tooltip, or that it takes keys."""
    if not _is_blank(seen) or seen.node.partial:
        return False
    bounds = seen.node.bounds
    takes_keys = bool(seen.state & v.FOCUSABLE)
    if bounds is None:
        return takes_keys and bool(seen.description)
    return min(bounds.width, bounds.height) >= _LEAST_WIDGET and (takes_keys or bool(seen.description))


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
