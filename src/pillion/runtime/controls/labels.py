"""Finds the control that a label stands for, where a name matches only the label."""

from itertools import dropwhile, takewhile

from pillion.input.geometry import Rect
from pillion.runtime.actions.action import Action, Target
from pillion.tree.markup import is_marked_as_drop_down
from pillion.tree.node import CHECKABLE, FIELDS, Node
from pillion.tree.outline import Item, position, subtree
from pillion.tree.query import bare, has_words
from pillion.tree.values import quantity_in

_BESIDE = 250
_BELOW = 30
"""How far a field may be from its label."""
_NEAR = 4
"""The same in the tree, for one that is hidden."""
_MOST_STEPPERS = 2
_INPUTS = FIELDS | CHECKABLE | {"slider"}


async def labelled_by(action: Action, label: Target) -> Target | None:
    if label.element.role not in ("text", "group") or label.phrase or not label.element.name:
        return None
    item = await _control_around(action, label.element) or await _hidden_namesake(action, label.element)
    if item is None and label.element.role == "text":
        item = await _control_after(action, label.element)
    return await action.inspected(item) if item else None


def radios_after(items: list[Item], label: Node) -> list[Node]:
    """The run of radio buttons that a text is the label of, where no group ties them to it."""
    at = position(items, label)
    if at is None or label.role != "text" or not (label.is_label or label.name.endswith(":")):
        return []
    following = (item.node for item in items[at + 1 :] if item.node.role != "group")
    radios = list(takewhile(lambda node: node.role == "radio", following))
    return radios if len(radios) > 1 else []


async def _control_around(action: Action, label: Node) -> Item | None:
    """A label that floats in its field may come after it."""
    items = (await action.finder.visible()).items
    at = position(items, label)
    if not (at and label.is_label and label.bounds) or items[at - 1].node.role not in FIELDS:
        return None
    field = (await action.finder.refreshed(items[at - 1])).node
    is_around = field.bounds is not None and field.bounds.overlap(label.bounds) is not None
    return items[at - 1] if is_around and _may_be_labelled(field, label) else None


async def _control_after(action: Action, label: Node) -> Item | None:
    """The next element, if it lies just beside or below the label, and has no name but that."""
    items = (await action.finder.visible()).items
    at = position(items, label)
    following = [] if at is None else items[at + len(subtree(items, at)) :]
    first = following[:1]
    if label.is_label:
        following = _without_scale(_without_leading_buttons(following))
    if at is None or not following or not label.bounds:
        return None
    control = (await action.finder.refreshed(following[0])).node if following[0].node.ref else following[0].node
    if label.is_label and control.role == "text" and is_marked_as_drop_down(control):
        return following[0] if control.bounds and _adjoins(label.bounds, control.bounds) else None
    if not (control.is_control or control.role == "list"):
        return None
    starts = [control.bounds]
    if control.role == "spin_button":
        starts.append((await action.inspect(first[0].node)).bounds)
    if control.role == "slider" and control.bounds:
        # Its box may be that of its thumb, which is anywhere along the track.
        starts.append(control.bounds._replace(x=min(control.bounds.x, label.bounds.x)))
    if not any(start and _adjoins(label.bounds, start) for start in starts):
        return None
    if control.role in CHECKABLE and await _follows_toggle(action, items[at - 1], label.bounds):
        return None
    return following[0] if _may_be_labelled(control, label) else None


def _without_leading_buttons(items: list[Item]) -> list[Item]:
    """A number's field may come after the buttons that step it, which have no words."""
    for _ in range(_MOST_STEPPERS):
        if items and _is_wordless_button(items[0].node):
            items = items[len(subtree(items, 0)) :]
    return items


def _without_scale(items: list[Item]) -> list[Item]:
    """A slider's thumb may come after its track, and the numbers along that."""
    rest = list(dropwhile(lambda item: _may_be_of_track(item.node), items))
    return rest if rest and rest[0].node.role == "slider" else items


def _may_be_of_track(node: Node) -> bool:
    if node.role == "group":
        return node.is_name_made_up or not node.name
    return node.role == "text" and quantity_in(node.name) is not None


def _is_wordless_button(node: Node) -> bool:
    return node.role in ("button", "link") and (node.is_name_made_up or not any(map(str.isalnum, node.name)))


def _may_be_labelled(control: Node, label: Node) -> bool:
    if control.has_popup and has_words(control.name, bare(label.name)):
        # Its name is made of its label and its value.
        return True
    if label.is_label and control.is_unlabelled and (control.role in (*FIELDS, "slider") or control.has_popup):
        # Its name is one that a person doesn't see, such as "Type to filter".
        return True
    if not (control.is_name_made_up or control.name in ("", control.value)):
        return False
    if label.is_label:
        return control.role in (*_INPUTS, "group", "list")
    # The text in a drop-down of plain elements is its value, and no label.
    return control.role in (*FIELDS, "slider") and "clickable" not in label.states


async def _follows_toggle(action: Action, previous: Item, label: Rect) -> bool:
    """A toggle's label may as well come after it."""
    if previous.node.role not in CHECKABLE:
        return False
    bounds = (await action.inspect(previous.node)).bounds
    return bounds is None or bounds.y <= label.center.y < bounds.bottom


def _adjoins(label: Rect, field: Rect) -> bool:
    is_beside = field.y <= label.center.y < field.bottom and -2 <= field.x - label.right <= _BESIDE
    is_below = -2 <= field.y - label.bottom <= _BELOW and abs(field.x - label.x) <= _BELOW
    return is_beside or is_below


async def _hidden_namesake(action: Action, label: Node) -> Item | None:
    """The control with the label's name may be off screen. Or a page has hidden it, and draws another in its place."""
    items = (await action.snapshot(whole=True)).items
    at = position(items, label)
    # A label is dropped from a tree that has its control too.
    neighbours = items if at is None else items[max(at - _NEAR, 0) : at + _NEAR + 1]
    inputs = [item for item in neighbours if item.node.role in _INPUTS and _is_named_after(item.node, label)]
    return inputs[0] if len(inputs) == 1 else None


def _is_named_after(control: Node, label: Node) -> bool:
    """Its name may end with its value."""
    return bare(control.name) in (bare(label.name), bare(f"{label.name} {control.value or ''}"))
