"""Finds the control that a label stands for, where a name matches only the label."""

from pillion.input.geometry import Rect
from pillion.runtime.actions.action import Action, Target
from pillion.tree.node import CHECKABLE, FIELDS, Node
from pillion.tree.outline import Item, position, subtree
from pillion.tree.query import bare

_BESIDE = 250
_BELOW = 30
"""How far a field may be from its label."""


async def labelled_by(action: Action, label: Target) -> Target | None:
    if label.element.role != "text" or label.phrase:
        return None
    item = await _hidden_namesake(action, label.element) or await _field_after(action, label.element)
    return await action.inspected(item) if item else None


async def _field_after(action: Action, label: Node) -> Item | None:
    """The next element, if it is a field with no name of its own, just beside or below the label.

    A toggle never counts, since its label may as well come after it.
    """
    items = (await action.finder.visible()).items
    at = position(items, label)
    following = [] if at is None else items[at + len(subtree(items, at)) :]
    if not following or following[0].node.role not in FIELDS:
        return None
    field = (await action.finder.refreshed(following[0])).node
    # The text in a drop-down of plain elements is its value, and no label.
    if "clickable" in label.states and label.kind != "label":
        return None
    is_unnamed = field.is_name_made_up or field.name in ("", field.value)
    return (
        following[0] if is_unnamed and label.bounds and field.bounds and _adjoins(label.bounds, field.bounds) else None
    )


def _adjoins(label: Rect, field: Rect) -> bool:
    is_beside = field.y <= label.center.y < field.bottom and -2 <= field.x - label.right <= _BESIDE
    is_below = -2 <= field.y - label.bottom <= _BELOW and abs(field.x - label.x) <= _BELOW
    return is_beside or is_below


async def _hidden_namesake(action: Action, label: Node) -> Item | None:
    """A page may draw a check box itself, and hide the real one, which still has the label's name."""
    items = (await action.snapshot(whole=True)).items
    at = position(items, label)
    neighbours = [] if at is None else items[max(at - 2, 0) : at + 3]
    toggles = [item for item in neighbours if item.node.role in CHECKABLE and bare(item.node.name) == bare(label.name)]
    return toggles[0] if len(toggles) == 1 else None
