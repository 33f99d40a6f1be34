"""Reads tables and long lists, at a cost that depends on how much is visible rather than on their length."""

from itertools import pairwise

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi.accessible import Accessible
from pillion.backends.linux.atspi.frame import Frame
from pillion.input.geometry import Rect
from pillion.tree.node import CELLS, Node

_STEP = _SAMPLES = 24
_MOST_VISIBLE = 4000


async def span_in_view(frame: Frame, path: str, among: range, view: Rect | None = None) -> range | None:
    """Narrows down, by sampling, which children are level with `view` or the window. None if they are out of order."""
    view = view or frame.window.bounds
    first = among[0]
    last = among[-1]
    while (step := (last - first) // _SAMPLES) > 1:
        indices = [*range(first, last, step), last]
        sampled = zip(indices, await frame.places(await _children_at(frame, path, indices)), strict=True)
        places = [(index, place) for index, place in sampled if place]
        if len(places) < _SAMPLES // 2 or any(one.y > other.y for (_, one), (_, other) in pairwise(places)):
            return None
        above = max((index for index, place in places if place.bottom < view.y), default=first)
        beyond = min((index for index, place in places if place.y > view.bottom), default=last)
        if (above, beyond) == (first, last):
            break
        first, last = above, beyond
    return range(first, last + 1)


async def still_spans_view(frame: Frame, path: str, span: range, among: range) -> bool:
    """Whether what `span_in_view` gave earlier still reaches from above the window to below it."""
    first, last = await frame.places(await _children_at(frame, path, [span[0], span[-1]]))
    if not (first and last):
        return False
    view = frame.window.bounds
    return (span[0] == among[0] or first.bottom < view.y) and (span[-1] == among[-1] or last.y > view.bottom)


async def _children_at(frame: Frame, path: str, indices: list[int]) -> list[str]:
    children = await frame.call_each(path, *map(m.child_at, indices))
    return [child[1] if child else m.NULL for child in children]


async def visible_children(frame: Frame, path: str, count: int, columns: int) -> list[str]:
    """The visible children: those around one that a hit test finds, and the first few, which may be headers."""
    extents = Rect(*await frame.call(path, frame.extents) or (0, 0, 0, 0))
    middle = await _index_in_view(frame, path, extents, count)
    area = frame.on_screen(extents)
    view = area and area.overlap(frame.window.bounds)
    asked: set[int] = set()
    visible: dict[int, str] = {}
    # Some of a row's columns may be scrolled away to the side.
    edge = max(8, columns + 1)

    async def goes_on_beyond(start: int, end: int) -> bool:
        """Reads these children, and tells whether those farthest from the middle are visible."""
        indices = [index for index in range(max(0, start), min(count, end)) if index not in asked]
        asked.update(indices)
        children = await _children_at(frame, path, indices)
        for index, child, place in zip(indices, children, await frame.places(children), strict=True):
            if place and view and place.overlap(view):
                visible[index] = child
        farthest = indices[:edge] if start < middle else indices[-edge:]
        return any(index in visible for index in farthest)

    step = min(max(_STEP, 2 * columns + 2), _MOST_VISIBLE)
    for start, stride in ((middle, step), (middle - step, -step)):
        while await goes_on_beyond(start, start + step) and len(asked) < _MOST_VISIBLE:
            start += stride
    await goes_on_beyond(0, min(columns + 1, step))
    return [visible[index] for index in sorted(visible)]


async def _index_in_view(frame: Frame, path: str, extents: Rect, count: int) -> int:
    """The index of some visible child, or else 0."""
    window = frame.top.extents
    x = max(extents.x, window.x) + min(extents.width // 2, 30)
    top = max(extents.y, window.y)
    height = min(extents.bottom, window.bottom) - top
    probes = [frame.at_point(x, top + height * eighth // 8) for eighth in (4, 2, 1, 6)]
    hits = [hit[1] for hit in await frame.call_each(path, *probes) if hit and hit[1] not in (m.NULL, path)]
    if hits:
        return max(0, await frame.call(hits[0], m.INDEX) or 0)
    if count > 0 and (span := await span_in_view(frame, path, range(count))):
        return span[len(span) // 2]
    return 0


def rows_of(table: Accessible, *, whole: bool) -> None:
    """Groups a flat run of cells into rows, and counts what was left out in rows too."""
    node = table.node
    children = node.children
    node.children = []
    rows: list[Node] = []
    for child in children:
        if _is_outside(child, node):
            child.states |= {"offscreen"}
            if not whole:
                node.unread += 1
                continue
        if not _belongs_in_row(child):
            node.children.append(child)
            continue
        if not rows or _starts_a_row(child, rows[-1], table.columns):
            rows.append(Node(None, "row"))
            node.children.append(rows[-1])
        rows[-1].children.append(child)
    if len(rows) > 1 and rows[0].children[0].role == "column_header" and rows[1].children[0].role == "row_header":
        rows[0].children.insert(0, Node(None, "column_header"))
    if node.unread and (rows or not table.rows):
        shown = sum(row.children[-1].role != "column_header" for row in rows)
        node.unread = max(0, table.rows - shown)


def _is_outside(child: Node, table: Node) -> bool:
    """GTK reports every cell object that it has just created as showing."""
    if child.role != "cell" or not table.bounds:
        return False
    return not (child.bounds and child.bounds.overlap(table.bounds))


def _belongs_in_row(child: Node) -> bool:
    return child.role in CELLS or child.role == "tree_item" or "selected" in child.states


def _starts_a_row(cell: Node, row: Node, columns: int) -> bool:
    last = row.children[-1]
    if cell.role == "row_header" or (last.role == "column_header") != (cell.role == "column_header"):
        return True
    if cell.bounds and last.bounds:
        return cell.bounds.y >= last.bounds.bottom - 2
    return cell.role != "column_header" and sum(other.role != "row_header" for other in row.children) >= columns
