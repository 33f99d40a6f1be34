"""Puts a virtual list together from the rows that it draws at each place."""

from collections.abc import Hashable
from dataclasses import replace

from pillion.tree.lines import area_of
from pillion.tree.node import ROWS, Node

_ROWS = ROWS | {"option"}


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
    return sorted(rows, key=lambda row: top_of(row) or 0)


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
    unread = max(0, holder.unread + len(drawn) - len(rows))
    return replace(holder, children=children, unread=unread, partial=holder.partial and not has_ended)


def _is_header(row: Node) -> bool:
    return any(child.role == "column_header" for child in row.children)


def _undrawn(node: Node) -> Node:
    children = list(map(_undrawn, node.children))
    return replace(node, ref=None, bounds=None, states=node.states - {"focused"} | {"offscreen"}, children=children)
