"""Matches fields to the texts that label them, where the app has not."""

from dataclasses import replace

from pillion.input.geometry import Rect
from pillion.tree.node import CHECKABLE, FIELDS, Node, Role

_NAMED_BY_LABEL: frozenset[Role] = FIELDS | {"slider", "switch"}
_LABEL_REACH = 250
_LONGEST_LABEL = 59


def is_caption(node: Node) -> bool:
    return node.role in ("text", "image") and not (node.children or node.value or "clickable" in node.states)


def labelled(siblings: list[Node], group: str) -> list[Node]:
    """Names each unnamed field after its label, and drops the labels that a control's name repeats.

    A field that has the name of its `group` counts as unnamed.
    """
    if not any(map(_may_have_label, siblings)):
        return siblings
    labels = [node for node in siblings if node.role == "text" and is_caption(node)]
    if not labels:
        return siblings
    if _is_toggle_and_label(siblings):
        toggle, own = siblings
        return [replace(toggle, name=own.name, label=own.ref)]
    named: list[Node] = []
    for node in siblings:
        is_unnamed_field = node.role in _NAMED_BY_LABEL and node.name in ("", group)
        label = _label_of(node, named[-1] if named else None, labels) if is_unnamed_field else None
        named.append(replace(node, name=_without_colon(label), label=label.ref) if label else node)
    names = {_without_colon(node) for node in named if _may_have_label(node)}
    # Of several equal texts, only one can be a control's label.
    last_with_text = {_without_colon(label): label for label in labels}
    repeated = {id(label) for text, label in last_with_text.items() if text in names}
    return [node for node in named if id(node) not in repeated]


def _is_toggle_and_label(siblings: list[Node]) -> bool:
    """A page may put the two in one box, and not tie them together."""
    if len(siblings) != 2:
        return False
    toggle, text = siblings
    return toggle.role in CHECKABLE and not toggle.name and text.is_label


def _may_have_label(node: Node) -> bool:
    return node.role in _NAMED_BY_LABEL or node.role in CHECKABLE


def _without_colon(node: Node) -> str:
    return node.name.rstrip(": ")


def _label_of(field: Node, previous: Node | None, labels: list[Node]) -> Node | None:
    """The nearest label. Without positions, the text just before the field if that ends in a colon."""
    if field.bounds and any(label.bounds for label in labels):
        return _nearest(field.bounds, labels)
    if previous and previous.role == "text" and previous.name.endswith(":"):
        return previous
    return None


def _nearest(field: Rect, labels: list[Node]) -> Node | None:
    short = [label for label in labels if len(label.name) <= _LONGEST_LABEL]
    gaps = [(_gap(label.bounds, field), label) for label in short if label.bounds]
    gap, nearest = min(gaps, key=lambda pair: pair[0], default=(_LABEL_REACH, None))
    return nearest if gap < _LABEL_REACH else None


def _gap(label: Rect, field: Rect) -> int:
    """How far a label is from a field that is beside it, or just below it."""
    if field.y <= label.center.y < field.bottom and label.right <= field.x + 2:
        return field.x - label.right
    if abs(label.x - field.x) <= 8 and -2 <= field.y - label.bottom <= 12 and label.width <= field.width:
        return _LABEL_REACH - 1
    return _LABEL_REACH
