"""Swing, which makes new objects for a list's rows and a table's cells at every read. Their places identify them."""

from dataclasses import replace
from functools import partial

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi.accessible import Accessible, CallQueue
from pillion.backends.linux.atspi.frame import Frame, Ref
from pillion.backends.linux.atspi.profiles.default import Profile
from pillion.tree.node import Node, Role

_ITEM_ROLES: dict[Role, Role] = {"list": "list_item", "table": "cell"}


class Swing(Profile):
    def queue_details(self, queue: CallQueue, frame: Frame, seen: Accessible) -> None:
        # A cell's open editor takes the cell's place.
        if seen.parent and "editable" not in seen.node.states and (role := _ITEM_ROLES.get(seen.parent.node.role)):
            queue.add(seen.path, m.INDEX, partial(_identify, seen.node, role, frame.ref(seen.parent.path)))

    async def finish(self, frame: Frame, everything: list[Accessible], *, whole: bool) -> None:
        """A table's headers are labels in a second viewport of its scroll pane."""
        for table in [seen for seen in everything if seen.columns and seen.parent and seen.parent.parent]:
            pane = list(table.ancestry())[2].node
            beside = [node for port in pane.children for node in port.children if node is not table.node]
            for header in beside:
                if [label.role for label in header.children] == ["text"] * table.columns:
                    cells = [replace(label, role="column_header") for label in header.children]
                    table.node.children.insert(0, Node(None, "row", children=cells))
                    header.children = []

    async def indexed_role(self, frame: Frame, parent: str) -> Role | None:
        return _ITEM_ROLES.get((await frame.roles([parent]))[0])


def _identify(item: Node, role: Role, holder: Ref, index: int) -> None:
    item.role = role
    item.ref = holder._replace(child=index)
