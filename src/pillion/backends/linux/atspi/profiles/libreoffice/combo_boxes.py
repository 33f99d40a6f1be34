"""A drop-down is a bare toggle button, perhaps after a text field, beside a hidden combo box."""

from collections.abc import Hashable

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.accessible import Accessible, path_in
from pillion.backends.linux.atspi.drop_downs import value_of
from pillion.backends.linux.atspi.frame import Frame

_SHAPES = (["toggle_button"], ["text_field", "toggle_button"])
_MOST_WRAPPERS = 7


async def restore_buttons(frame: Frame, objects: list[Accessible]) -> None:
    """In LibreOffice 25.2 the button calls itself a combo box. A real one has no `click`."""
    boxes = [seen for seen in objects if seen.number == v.COMBO_BOX]
    for seen, (action,) in zip(boxes, await frame.call_for([box.path for box in boxes], m.FIRST_ACTION), strict=True):
        if action == "click":
            seen.node.role = "toggle_button"


async def join_combo_boxes(frame: Frame, everything: list[Accessible]) -> None:
    """The text field stands for a drop-down that has one, and otherwise the button."""
    restored = {seen.node.ref for seen in everything if seen.number == v.COMBO_BOX}
    holders = [seen for seen in everything if _may_hold_one(seen, restored)]
    all_parts = await frame.children_of([holder.path for holder in holders])
    for holder, parts in zip(holders, all_parts, strict=True):
        facts = await frame.call_for(parts, m.ROLE, m.NAME, m.DESCRIPTION)
        hidden_names = [name or "" for number, name, _ in facts if number == v.COMBO_BOX]
        if not hidden_names:
            continue
        await _join(frame, holder, hidden_names[0])
        [combo_box] = holder.node.children
        if not combo_box.name and any(above.node.role == "toolbar" for above in holder.ancestry()):
            # A toolbar has no labels, but the items around a drop-down may have a name or a tooltip.
            tooltips = [description for _, _, description in facts]
            combo_box.name = next(filter(None, [*await _names_around(frame, holder), *tooltips]), "")


async def opener_of(frame: Frame, path: str) -> str:
    """The button of the drop-down that this text field or button stands for."""
    parent = await frame.call(path, m.PARENT)
    children = parent and await frame.call(parent[1], m.CHILDREN)
    return str(children[-1][1]) if children else path


def _may_hold_one(seen: Accessible, restored: set[Hashable]) -> bool:
    """Only a `restored` button has its label's name."""
    children = seen.node.children
    if [child.role for child in children] not in _SHAPES:
        return False
    return not children[-1].name or children[-1].ref in restored


async def _join(frame: Frame, holder: Accessible, hidden_name: str) -> None:
    node = holder.node.children[0]
    is_open = "checked" in holder.node.children[-1].states
    holder.node.children = [node]
    node.role = "combo_box"
    node.name = node.name or hidden_name
    node.states = node.states - {"checked"} | {"expanded" if is_open else "collapsed"}
    if "editable" not in node.states:
        node.value = await value_of(frame, path_in(node))
    if not node.bounds:
        node.bounds = frame.on_screen(await frame.call(path_in(node), frame.extents))


async def _names_around(frame: Frame, holder: Accessible) -> list[str | None]:
    wrappers = [above.path for above in holder.ancestry() if above.node.role == "group"]
    facts = await frame.call_for(wrappers[:_MOST_WRAPPERS], m.NAME, m.DESCRIPTION)
    return [text for name_and_tooltip in facts for text in name_and_tooltip]
