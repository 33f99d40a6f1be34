"""Swing, which makes new objects for a list's rows at every read. Their places identify them."""

from functools import partial

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi.accessible import Accessible, CallQueue
from pillion.backends.linux.atspi.frame import Frame, Ref
from pillion.backends.linux.atspi.profiles.default import Profile
from pillion.tree.node import Node


class Swing(Profile):
    indexed_role = "list_item"

    def queue_details(self, queue: CallQueue, frame: Frame, seen: Accessible) -> None:
        if seen.parent and seen.parent.node.role == "list":
            queue.add(seen.path, m.INDEX, partial(_identify_row, seen.node, frame.ref(seen.parent.path)))


def _identify_row(row: Node, holder: Ref, index: int) -> None:
    row.role = "list_item"
    row.ref = holder._replace(child=index)
