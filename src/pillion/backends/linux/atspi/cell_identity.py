"""Keeps the refs of tree cells stable in Qt, which makes new objects for them at every read."""

from typing import NamedTuple

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi.frame import Frame, Ref
from pillion.tree.node import Node, Role


class _Cell(NamedTuple):
    ref: Ref
    tree: Ref
    role: Role
    """It matters because a collapsed cell reports a header's index."""


class CellIdentity:
    def __init__(self) -> None:
        self._known: list[_Cell] = []

    async def restore_refs(self, frame: Frame, root: Node) -> None:
        """Gives each visible cell the ref of the cell from the last read that now reports the same index."""
        visible = _visible_cells(root)
        cells = [cell for _, cell in visible]
        trees = {cell.tree for cell in cells}
        if known := [cell for cell in self._known if cell.tree in trees]:
            cells = await _as_known(frame, cells, known)
        for (node, _), cell in zip(visible, cells, strict=True):
            node.ref = cell.ref
        self._known = cells


def _visible_cells(root: Node) -> list[tuple[Node, _Cell]]:
    trees = [(node, node.ref) for node in root.walk() if node.role == "tree" and isinstance(node.ref, Ref)]
    return [
        (node, _Cell(node.ref, tree_ref, node.role))
        for tree, tree_ref in trees
        for node in tree.walk()
        if node is not tree and isinstance(node.ref, Ref) and "offscreen" not in node.states
    ]


async def _as_known(frame: Frame, cells: list[_Cell], known: list[_Cell]) -> list[_Cell]:
    indices = await frame.call_all([(cell.ref.path, m.INDEX) for cell in (*known, *cells)])
    by_place = {
        (cell.tree, cell.role, index): cell
        for cell, index in zip(known, indices[: len(known)], strict=True)
        if index is not None and index >= 0
    }
    now = zip(cells, indices[len(known) :], strict=True)
    return [by_place.get((cell.tree, cell.role, index), cell) for cell, index in now]
