"""A hit test from a tree's positions alone, for platforms whose own test would answer with the person's window."""

from collections.abc import Iterator

from pillion.input.geometry import Point
from pillion.tree.node import Node

_FLOATING = ("dialog", "alert")


def drawn_over(root: Node, target: Node, at: Point) -> tuple[Node, bool] | None:
    """What lies on top of the target at a point, and whether that is a control within the target.

    Dialogs and open menus are taken to float above the rest. Otherwise, what comes later in the tree is on top.
    """
    path = _path_to(root, target)
    if not path:
        return None
    around = {id(node) for node in path}
    inside = {id(node) for node in path[-1].walk()}
    target_floats = any(_floats(node) for node in path[1:])
    found = None
    is_later = False
    for node in _unclipped(root, at, around):
        is_later = is_later or node is path[-1]
        if id(node) in around or "offscreen" in node.states or not (node.bounds and node.bounds.contains(at)):
            continue
        if id(node) in inside:
            found = found or ((node, True) if node.is_control else None)
        # The box of a link that wraps includes its neighbours in both lines.
        elif (_floats(node) and (is_later or not target_floats)) or (is_later and node.is_control and not node.inline):
            return node, False
    return found


def _unclipped(node: Node, at: Point, kept: set[int]) -> Iterator[Node]:
    """All nodes in reading order, but for what scrolls elsewhere. That has its full size, wherever it is cut off."""
    yield node
    is_elsewhere = node.role == "scroll_area" and node.bounds is not None and not node.bounds.contains(at)
    if id(node) in kept or not is_elsewhere:
        for child in node.children:
            yield from _unclipped(child, at, kept)


def _floats(node: Node) -> bool:
    return node.role in _FLOATING or (node.role == "menu" and bool(node.children))


def _path_to(node: Node, target: Node) -> list[Node]:
    if node.ref == target.ref:
        return [node]
    return next(([node, *path] for child in node.children if (path := _path_to(child, target))), [])
