"""Thunar, whose rows keep their old texts when a change moves another row past them."""

from itertools import pairwise

from pillion.backends.linux.atspi.accessible import Accessible
from pillion.backends.linux.atspi.frame import Frame
from pillion.backends.linux.atspi.profiles.gtk3 import Gtk3
from pillion.tree.node import Node


class Thunar(Gtk3):
    async def finish(self, frame: Frame, everything: list[Accessible], *, whole: bool) -> None:
        for seen in everything:
            if seen.columns and _has_stale_rows(seen.node):
                seen.node.name = "Its rows are out of date; View > Reload renews them"
                seen.node.children = []
                seen.node.partial = True
        await super().finish(frame, everything, whole=whole)


def _has_stale_rows(table: Node) -> bool:
    """Two equal rows of files show that the texts belong to other rows, so that a click would reach the wrong file."""
    rows = [[node.name for node in row.walk()] for row in table.children if row.role == "row"]
    return any(one == other and any(one) for one, other in pairwise(rows))
