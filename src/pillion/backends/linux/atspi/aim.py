"""What the hit tests share: the element that is aimed at, and the description of what is found in its place."""

from typing import NamedTuple

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.accessible import new_accessible
from pillion.backends.linux.atspi.frame import Frame
from pillion.backends.linux.atspi.text import EMBEDDED
from pillion.tree.node import CONTROLS, Node, Role


class Aim(NamedTuple):
    node: Node
    ancestry: list[str]
    """The paths of the element and of all above it."""
    roles: list[Role]
    """The role of each of those."""


async def described(frame: Frame, paths: list[str]) -> list[Node]:
    facts = await frame.call_for(paths, m.ROLE, m.STATE, m.NAME, m.WHOLE_TEXT, m.FIRST_ACTION, frame.extents)
    nodes = []
    for path, (number, state, name, text, action, extents) in zip(paths, facts, strict=True):
        node = new_accessible(frame, path, number, v.bits(state), name).node
        node.bounds = frame.on_screen(extents)
        if not node.name and node.role not in CONTROLS:
            node.name = (text or "").replace(EMBEDDED, " ").strip()
        if frame.toolkit.web and action == "click" and number != v.LABEL:
            node.states |= {"clickable"}
        nodes.append(node)
    return nodes
