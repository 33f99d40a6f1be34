"""Puts a virtual list together from the rows that it draws at each place."""

from collections.abc import Hashable
from dataclasses import replace
from itertools import pairwise
from statistics import median

from pillion.tree.lines import area_of
from pillion.tree.node import ROWS, Node

_ROWS = ROWS | {"option"}
_STRAY = 1.5


def note_declared_rows(holder: Node, size: int) -> None:
    """For an unpruned list that says how many rows it has. -1 says that it doesn't know."""
    missing = size - sum(node.role in _ROWS for node in holder.walk())
    if size == -1:
        holder.partial = holder.is_virtual = True
    elif missing > holder.unread:
        holder.unread, holder.is_virtual = missing, True


def rows_of(holder: Node) -> list[Node]:
    """Its drawn rows without the headers, from the top down. A grid may keep them in another order."""
    rows = [node for node in holder.walk() if node.role in _ROWS and not _is_header(node)]
    if None in map(top_of, rows):
        return rows
    return _without_strays(sorted(rows, key=lambda row: top_of(row) or 0))


def _without_strays(rows: list[Node]) -> list[Node]:
    """A grid keeps the row that has the focus, however far from the others."""
    gaps = [(top_of(below) or 0) - (top_of(above) or 0) for above, below in pairwise(rows)]
    if len(gaps) < 3:
        return rows
    widest = _STRAY * median(gaps)
    start = int(gaps[0] > widest and "offscreen" in rows[0].states)
    end = len(rows) - int(gaps[-1] > widest and "offscreen" in rows[-1].states)
    return rows[start:end]


def size_of(holder: Node) -> int:
    """How many rows it has, drawn or not, without the headers."""
    return holder.unread + sum(node.role in _ROWS and not _is_header(node) for node in holder.walk())


def top_of(row: Node) -> int | None:
    area = area_of(list(row.walk()))
    return area.y if area else None


def content_of(row: Node) -> Hashable:
    return tuple((node.name, node.value) for node in row.walk())


def joined(rows: list[Node], later: list[Node]) -> list[Node] | None:
    """The rows, and those of `later` that come after them. None if the two have no row in common."""
    old, new = list(map(content_of, rows[-2 * len(later) :])), list(map(content_of, later))
    for start in range(len(old)):
        shared = min(len(old) - start, len(new))
        if old[start : start + shared] == new[:shared]:
            return rows + later[shared:]
    return None


def joined_before(rows: list[Node], earlier: list[Node]) -> list[Node] | None:
    longer = joined(rows[::-1], earlier[::-1])
    return longer and longer[::-1]


def completed(holder: Node, rows: list[Node], *, has_ended: bool) -> Node:
    """The list with these rows. Those that are not drawn now have no ref, and so get no index."""
    drawn = rows_of(holder)
    by_content = {content_of(row): row for row in drawn}
    headers = [node for node in holder.walk() if node.role in _ROWS and _is_header(node)]
    children = headers + [by_content.pop(content_of(row), _undrawn(row)) for row in rows]
    missing = size_of(holder) - len(rows)
    return replace(holder, children=children, unread=max(0, missing), partial=holder.partial and not has_ended)


def _is_header(row: Node) -> bool:
    return any(child.role == "column_header" for child in row.children)


def _undrawn(node: Node) -> Node:
    children = list(map(_undrawn, node.children))
    return replace(node, ref=None, bounds=None, states=node.states - {"focused"} | {"offscreen"}, children=children)
