"""Marks in a platform's tree what a page shows the pointing hand over. Pure.

The two are matched by place and by text. Where the tree has no element for one, one is added.
"""

import math
import re
from collections.abc import Hashable
from typing import NamedTuple

from pillion.input.geometry import Rect
from pillion.tree.lines import are_level
from pillion.tree.node import CELLS, ROWS, Node, State
from pillion.tree.query import folded

_STANDS_FOR_IT = ROWS | CELLS | {"heading"}


class Pointed(NamedTuple):
    ref: Hashable
    box: Rect
    name: str
    is_name_made_up: bool
    text: str
    is_on: bool | None = None
    """None unless it is drawn as a switch."""
    is_of_input: bool = False
    """Whether it only draws a check box as a switch."""


def mark_pointed(page: Node, areas: list[Pointed]) -> None:
    """`areas` has each one before those within it."""
    parents = {id(child): node for node in page.walk() for child in node.children}
    leaves = _leaves(page)
    for area in areas:
        if area.is_of_input:
            _mark_as_switch(area, leaves)
            continue
        text = _letters(area.text)
        inside = [leaf for leaf in leaves if leaf.bounds and area.box.contains(leaf.bounds.center)]
        # A dialog's text may lie over it.
        words = [leaf for leaf in inside if not leaf.is_control and (own := _letters(leaf.name)) and own in text]
        if words:
            _mark(area, _run_of(inside, words, area, parents), parents)
        elif not text:
            _add_icon(area, inside, leaves, parents, page)


def _mark_as_switch(area: Pointed, leaves: list[Node]) -> None:
    for leaf in leaves:
        if leaf.role == "checkbox" and leaf.bounds and leaf.bounds.overlap(area.box):
            leaf.looks_like_switch = True


def _letters(text: str) -> str:
    return re.sub(r"\s+", "", folded(text))


def _leaves(node: Node) -> list[Node]:
    if node.is_control and "clickable" not in node.states:
        return [node]
    if not node.children:
        return [node] if node.role == "text" and node.name.strip() else []
    return [leaf for child in node.children for leaf in _leaves(child)]


def _line_of(node: Node, parents: dict[int, Node]) -> list[Node]:
    """The node and those above it, the outermost first."""
    line = [node]
    while id(line[-1]) in parents:
        line.append(parents[id(line[-1])])
    return line[::-1]


def _run_of(inside: list[Node], words: list[Node], area: Pointed, parents: dict[int, Node]) -> list[Node]:
    """The outermost siblings that hold its words, with the controls beside them, and nothing else."""
    own = {id(leaf) for leaf in words} | {id(leaf) for leaf in inside if leaf.is_control}

    def is_inside(node: Node) -> bool:
        return node.role not in ("document", "dialog") and all(id(leaf) in own for leaf in _leaves(node))

    first, last = _line_of(words[0], parents), _line_of(words[-1], parents)
    depth = next(
        (at for at, pair in enumerate(zip(first, last, strict=False)) if pair[0] is not pair[1]), len(first) - 1
    )
    while is_inside(first[depth - 1]) and first[depth - 1].role in ("group", "text", *_STANDS_FOR_IT):
        depth -= 1
    siblings = first[depth - 1].children
    start, end = (_index(siblings, line[depth]) for line in (first, last))
    while start and _leaves(siblings[start - 1]) and is_inside(siblings[start - 1]):
        start -= 1
    while end + 1 < len(siblings) and _leaves(siblings[end + 1]) and is_inside(siblings[end + 1]):
        end += 1
    return siblings[start : end + 1]


def _index(nodes: list[Node], node: Node) -> int:
    return next(at for at, other in enumerate(nodes) if other is node)


def _mark(area: Pointed, run: list[Node], parents: dict[int, Node]) -> None:
    holder = run[0]
    is_text = len(run) == len(_leaves(holder)) == 1
    while is_text and holder.role == "group" and "clickable" not in holder.states and holder.children:
        holder = next(child for child in holder.children if _leaves(child))
    fits = is_text or holder.role in _STANDS_FOR_IT or ("clickable" in holder.states and not holder.has_pointer_cursor)
    if len(run) > 1 or not fits:
        parent = parents[id(run[0])]
        start = _index(parent.children, run[0])
        holder = Node(area.ref, "group", bounds=area.box, children=run)
        parent.children[start : start + len(run)] = [holder]
        parents.update({id(holder): parent} | {id(child): holder for child in run})
    holder.states |= {"clickable"}
    holder.has_pointer_cursor = True


def _add_icon(area: Pointed, inside: list[Node], leaves: list[Node], parents: dict[int, Node], page: Node) -> None:
    """It goes beside the nearest text on its line."""
    known = next((node for node in page.walk() if node.is_control and are_alike(node.bounds, area.box)), None)
    placed = [(leaf, leaf.bounds) for leaf in leaves if leaf.bounds]
    icon = _icon(area)
    if known and known.role == "group" and icon.role == "switch":
        siblings = parents[id(known)].children
        siblings[_index(siblings, known)] = icon
    if known or any(leaf.is_control for leaf in inside) or not placed:
        return
    beside, box = min(placed, key=lambda pair: (not are_level(pair[1], area.box), _distance(pair[1], area.box)))
    while len(_leaves(parents[id(beside)])) == 1 and parents[id(beside)].role in ("group", "text", "heading"):
        beside = parents[id(beside)]
    is_after = box.x < area.box.x if are_level(box, area.box) else box.y < area.box.y
    parent = parents[id(icon)] = parents[id(beside)]
    parent.children.insert(_index(parent.children, beside) + is_after, icon)
    leaves.append(icon)


def _icon(area: Pointed) -> Node:
    if area.is_on is not None:
        states = frozenset[State]({"checked"} if area.is_on else ())
        return Node(area.ref, "switch", area.name, states=states, bounds=area.box)
    icon = Node(area.ref, "group", area.name, states=frozenset({"clickable"}), bounds=area.box)
    icon.has_pointer_cursor, icon.is_name_made_up = True, area.is_name_made_up
    return icon


def are_alike(one: Rect | None, other: Rect) -> bool:
    return one is not None and all(abs(own - its) <= 3 for own, its in zip(one, other, strict=True))


def _distance(one: Rect, other: Rect) -> float:
    return math.hypot(max(one.x - other.right, other.x - one.right, 0), one.center.y - other.center.y)
