"""Reduces a backend's tree to what is worth a model's attention.

Each node is kept, dropped, or replaced by its children.
"""

import re
from dataclasses import replace
from itertools import islice

from pillion.input.geometry import Rect
from pillion.tree.node import CELLS, CHECKABLE, CONTROLS, FIELDS, ROWS, Node, Role
from pillion.tree.sentences import joined

_WRAPPERS: frozenset[Role] = frozenset({"group", "scroll_area", "toolbar", "status", "window"})
_POINTLESS_WHEN_EMPTY: frozenset[Role] = frozenset(
    {"text", "image", "heading", "row", "cell", "menu_bar", "tab_list", "alert"}
)
_NAMED_BY_CONTENT: frozenset[Role] = (
    CHECKABLE
    | CELLS
    | frozenset[Role](
        {"button", "link", "menu", "menu_item", "tab", "option", "heading", "text", "list_item", "tree_item"}
    )
)
_NAMED_BY_LABEL: frozenset[Role] = FIELDS | {"slider", "switch"}
_LABEL_REACH = 250
_LEAST_IN_TOOLBAR = 5
"""An unnamed toolbar of this size is kept, so that later reads can fold it."""
_MOST_IN_CLICKABLE = 12
_LEAST_CANVAS = 48
"""An unnamed canvas that is narrower than this is a swatch, a ruler or an ornament."""
_MARKS = re.compile("[\ufffc\ufeff\u200b\u200e\u200f]")


def clean(name: str) -> str:
    """A name on one line, without the marks that stand for embedded objects."""
    return " ".join((name if name.isascii() else _MARKS.sub("", name)).split())


def prune(root: Node) -> Node:
    return replace(root, name=clean(root.name), children=_children(root))


def _children(parent: Node) -> list[Node]:
    kept = [node for child in joined(parent.children) for node in _pruned(child)]
    return _labelled(kept, clean(parent.name) if parent.role == "group" else "") if len(kept) > 1 else kept


def _pruned(node: Node) -> list[Node]:
    if node.role in ("separator", "scroll_bar"):
        return []
    name = clean(node.name)
    if node.role == "canvas" and not (name or node.children) and node.bounds and min(node.bounds[2:]) < _LEAST_CANVAS:
        return []
    if name and name == node.name and not node.children and node.value is None and node.role != "toolbar":
        return [node]
    children = [below for child in node.children for below in _pruned(child)] if node.pieces else _children(node)
    if node.role in ("button", "toggle_button"):
        children = [child for child in children if not _is_part_of_button(child)]
    value = None if "secure" in node.states or (node.value == name and node.role not in FIELDS) else node.value
    if "\n" in node.name and node.inline and not node.pieces:
        node = replace(node, pieces=(node,))
    node = _named(replace(node, name=name, value=value and value.replace("\ufffc", ""), children=children))
    name, children = node.name, node.children
    if "clickable" in node.states:
        if _is_clickable_itself(node):
            return [node]
        node.states -= {"clickable"}
    if node.role == "toolbar" and not children:
        return []
    if node.role in _WRAPPERS | {"text"} and len(children) == 1 and name in ("", children[0].name):
        only = children[0]
        if only.children or only.role not in ("text", "image", "button") or not node.actions:
            actions, partial = tuple(dict.fromkeys(only.actions + node.actions)), only.partial or node.partial
            return [replace(only, actions=actions, unread=only.unread + node.unread, partial=partial)]
    if (
        node.role in _WRAPPERS
        and name
        and len(children) == 1
        and (children[0].role in CHECKABLE or children[0].role in FIELDS)
        and not children[0].name
    ):
        return [replace(children[0], name=name, label=node.ref, is_name_made_up=node.is_name_made_up)]
    if name or value or node.unread or node.partial or (node.role == "toolbar" and len(children) >= _LEAST_IN_TOOLBAR):
        return [node]
    if node.role in _WRAPPERS | {"text"} and not node.actions:
        return children
    if node.ref is None and len(children) == 1:
        return children
    if node.role in ROWS | CELLS and len(children) == 1 and not node.states - {"offscreen"} and node.role != "row":
        return children
    empty = node.role in _POINTLESS_WHEN_EMPTY and not children and not node.states & {"focused", "checked"}
    return [] if empty else [node]


def _named(node: Node) -> Node:
    """Gives an unnamed node the text that is all of its content, and drops the children that only repeat its name."""
    children = node.children
    if len(children) == 1 and (only := children[0]).inline and only.role == "text" and "clickable" not in only.states:
        # A block outlives the text in it, so its ref serves to follow a text that changes.
        if node.role == "group" and not node.name and not node.actions and node.ref is not None:
            return replace(node, role="text", name=only.name, children=only.children, pieces=only.pieces or (only,))
        if node.role in _NAMED_BY_CONTENT and node.name in ("", only.name) and not node.pieces:
            return replace(node, name=only.name, children=only.children, pieces=only.pieces or (only,))
    if not node.name and node.role in _NAMED_BY_CONTENT and all(map(_is_caption, children)):
        texts = [child.name for child in children if child.role == "text"]
        names = [child.name for child in children if child.role == "text" or child.name not in texts]
        return replace(node, name=" ".join(names), children=[])
    if node.role in _NAMED_BY_CONTENT or node.role in FIELDS:
        shown = node.name or (node.value if node.role in FIELDS else "") or ""
        return replace(node, children=[own for own in children if not (_is_caption(own) and own.name in shown)])
    if node.role != "document" and node.name:
        return replace(node, children=[own for own in children if not (_is_caption(own) and own.name == node.name)])
    return node


def _is_clickable_itself(node: Node) -> bool:
    """A large container, or the frame of a labelled control, only listens for clicks on behalf of what is in it."""
    below = list(islice(node.walk(), 1, _MOST_IN_CLICKABLE + 1))
    names = {own.name for own in below if own.role in CONTROLS}
    is_frame = names and node.name in ("", *names) and all(own.name in names or own.role in CONTROLS for own in below)
    return len(below) < _MOST_IN_CLICKABLE and not is_frame


def _is_part_of_button(node: Node) -> bool:
    """The icon and the padding of a custom button take its clicks too. They have no name, or that of their markup."""
    return (
        node.role == "group"
        and "clickable" in node.states
        and not node.children
        and (node.is_name_made_up or not node.name)
    )


def _is_caption(node: Node) -> bool:
    return node.role in ("text", "image") and not (node.children or node.value or "clickable" in node.states)


def _labelled(siblings: list[Node], group: str) -> list[Node]:
    """Names each unnamed field after its label, and drops the labels that a control's name repeats.

    Qt gives an unnamed field the name of its `group`.
    """
    controls = [at for at, node in enumerate(siblings) if node.role in _NAMED_BY_LABEL or node.role in CHECKABLE]
    labels = [node for node in siblings if node.role == "text" and _is_caption(node)] if controls else []
    if not labels:
        return siblings
    for at in controls:
        field = siblings[at]
        unnamed = field.name in ("", group) and field.role in _NAMED_BY_LABEL
        if unnamed and (label := _label_of(field, siblings[:at], labels)):
            siblings[at] = replace(field, name=label.name.rstrip(": "), label=label.ref)
    names = {siblings[at].name.rstrip(": ") for at in controls}
    # Of several equal texts, only one can be a control's label.
    repeated = {label.name.rstrip(": "): id(label) for label in labels if label.name.rstrip(": ") in names}.values()
    return [node for node in siblings if id(node) not in repeated]


def _label_of(field: Node, earlier: list[Node], labels: list[Node]) -> Node | None:
    if field.bounds is None or not any(label.bounds for label in labels):
        return earlier[-1] if earlier and earlier[-1].role == "text" and earlier[-1].name.endswith(":") else None
    gaps = [(_gap(label.bounds, field.bounds), label) for label in labels if label.bounds and len(label.name) < 60]
    gap, label = min(gaps, key=lambda pair: pair[0], default=(_LABEL_REACH, None))
    return label if gap < _LABEL_REACH else None


def _gap(label: Rect, field: Rect) -> int:
    """How far a label is from a field that is beside it, or just below it."""
    if field.y <= label.center.y < field.bottom and label.right <= field.x + 2:
        return field.x - label.right
    if abs(label.x - field.x) <= 8 and -2 <= field.y - label.bottom <= 12 and label.width <= field.width:
        return _LABEL_REACH - 1
    return _LABEL_REACH
