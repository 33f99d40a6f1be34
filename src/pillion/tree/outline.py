"""A pruned tree as a flat list, in reading order."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

from pillion.tree.node import CELLS, ROWS, Node


@dataclass(frozen=True, slots=True)
class Item:
    node: Node
    depth: int
    row: str | None = None
    """The first text of its row, if any. Lists reuse row objects for other data, so this is part of its key."""
    inline: bool = False
    """Whether it is a cell that is written on its row's line."""
    summary: str = ""
    """What to write after it, in place of the items below it that are `folded`."""
    folded: bool = False

    @property
    def key(self) -> Hashable:
        return self.node.ref, self.node.role, self.row


def flatten(root: Node) -> list[Item]:
    """Everything below the root."""
    items: list[Item] = []
    stack = [Item(child, 0, _row_text(child, None)) for child in reversed(root.children)]
    while stack:
        item = stack.pop()
        items.append(item)
        children = item.node.children
        inline = item.node.role == "row" and all(child.role in CELLS and not child.children for child in children)
        stack += [Item(child, item.depth + 1, _row_text(child, item.row), inline) for child in reversed(children)]
    return items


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
