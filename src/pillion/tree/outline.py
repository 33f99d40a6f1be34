"""A pruned tree as a flat list, in reading order."""

import itertools
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace

from pillion.tree.lines import lines_of
from pillion.tree.node import CELLS, ROWS, Node

_MOST_IN_ROW = 40
"""A row that holds more than this is written on several lines."""
_NEVER_IN_LINE = ROWS | {"list", "table", "tree", "document", "dialog", "text_area", "menu"}


@dataclass(frozen=True, slots=True)
class Context:
    """The texts that tell what an element is about: those of its row or card, or else those around it."""

    texts: tuple[str, ...]
    marks: tuple[str, ...]
    """Those of the texts that are nowhere else in the outline."""
    is_own: bool


@dataclass(slots=True)
class Item:
    node: Node
    depth: int
    row: str | None = None
    """The first text of its row, if the app has rows."""
    line: int | None = None
    """A number that the items on one line of a listing share."""
    summary: str = ""
    """What to write after it, in place of the items below it that are `folded`."""
    folded: bool = False
    context: Context | None = None
    """Only an element whose meaning hangs on its row has one."""
    identity: Hashable = None
    """Given by a `Tracker`. It outlasts a redrawing, and not a change of meaning."""

    @property
    def key(self) -> Hashable:
        return self.identity or (self.node.ref, self.node.role, self.row)


def flatten(root: Node) -> list[Item]:
    """Everything below the root."""
    items: list[Item] = []
    lines = itertools.count()
    stack = [(Item(child, 0, _row_text(child, None)), False) for child in reversed(root.children)]
    while stack:
        item, is_in_page = stack.pop()
        items.append(item)
        if item.node.children:
            is_in_page = is_in_page or item.node.is_page
            stack += [(child, is_in_page) for child in reversed(_below(item, lines, is_in_page=is_in_page))]
    return items


def _below(item: Item, lines: Iterator[int], *, is_in_page: bool) -> list[Item]:
    node = item.node
    if item.line is None and _is_one_line(node, is_in_page=is_in_page):
        item.line = next(lines)
    if item.line is not None or not is_in_page:
        return [Item(child, item.depth + 1, _row_text(child, item.row), item.line) for child in node.children]
    below = []
    for line in lines_of(node.children):
        number = next(lines) if len(line) > 1 else None
        below += [Item(child, item.depth + 1, _row_text(child, item.row), number) for child in line]
    return below


def _is_one_line(node: Node, *, is_in_page: bool) -> bool:
    if node.role == "row" and all(child.role in CELLS and not child.children for child in node.children):
        return True
    is_card = is_in_page and node.role == "group" and "clickable" in node.states
    if node.role not in ("row", "list_item") and not is_card:
        return False
    inside = list(itertools.islice(node.walk(), 1, _MOST_IN_ROW + 2))
    return len(inside) <= _MOST_IN_ROW and not any(part.role in _NEVER_IN_LINE for part in inside)


def subtree(items: list[Item], at: int) -> list[Item]:
    """The item at a position, and all below it."""
    end = next((end for end in range(at + 1, len(items)) if items[end].depth <= items[at].depth), len(items))
    return items[at:end]


def ancestors(items: list[Item], at: int) -> list[int]:
    """The positions of the items above the one at a position, the nearest first."""
    found, depth = list[int](), items[at].depth
    for above in range(at - 1, -1, -1):
        if depth == 0:
            break
        if items[above].depth < depth:
            found.append(above)
            depth = items[above].depth
    return found


def position(items: list[Item], node: Node) -> int | None:
    return next((at for at, item in enumerate(items) if (item.node.ref, item.node.role) == (node.ref, node.role)), None)


def above(items: list[Item], node: Node) -> list[Node]:
    """The nodes that hold this one, the nearest first. None if it is not among the items."""
    at = position(items, node)
    return [] if at is None else [items[place].node for place in ancestors(items, at)]


def below(items: list[Item], node: Node) -> list[Item]:
    """All that this node holds."""
    at = position(items, node)
    return [] if at is None else subtree(items, at)[1:]


def _row_text(node: Node, inherited: str | None) -> str | None:
    # A spreadsheet's cell has its address for a name and its content for a value, and is never recycled.
    if node.role in CELLS and node.value is not None:
        return None
    if node.role in ROWS or (node.role == "cell" and inherited is None):
        return next((below.name for below in node.walk() if below.name), "")
    return inherited


def unfocused(item: Item) -> Item:
    return replace(item, node=replace(item.node, states=item.node.states - {"focused"}))
