"""Puts elements in the order in which a person reads them."""

from pillion.input.geometry import Rect
from pillion.tree.node import Node


def as_laid_out(nodes: list[Node]) -> list[Node]:
    """By rows, and in each from left to right. They stay as they are unless all have bounds."""
    placed = [(node.bounds, node) for node in nodes if node.bounds]
    if len(placed) < len(nodes):
        return nodes
    rows: list[list[tuple[Rect, Node]]] = []
    for bounds, node in sorted(placed, key=lambda pair: pair[0].y):
        if not rows or bounds.y >= min(other.center.y for other, _ in rows[-1]):
            rows.append([])
        rows[-1].append((bounds, node))
    return [node for row in rows for _, node in sorted(row, key=lambda pair: pair[0].x)]
