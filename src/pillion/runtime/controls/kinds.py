"""Tells which kind of control an element is, from its role, its states and what it is in."""

import re

from pillion.policy.controls import sounds_risky
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.actions.aiming import require_uncovered
from pillion.runtime.actions.keys import in_sheet
from pillion.runtime.controls.calendar import CalendarField
from pillion.runtime.controls.cell import GridCell, SheetCell
from pillion.runtime.controls.choice import DropDown, FieldOfOpenDropDown, ListBox, RadioGroup, options_of
from pillion.runtime.controls.colour import ColourButton, colour_of
from pillion.runtime.controls.control import Control
from pillion.runtime.controls.date import SegmentedDate, SpinDate
from pillion.runtime.controls.drawn_choice import DrawnDropDown, SuggestingField
from pillion.runtime.controls.labels import labelled_by, radios_after
from pillion.runtime.controls.number import Number
from pillion.runtime.controls.page_field import PageField
from pillion.runtime.controls.popup import ENTRY_ROLES
from pillion.runtime.controls.text import TextField
from pillion.runtime.controls.toggle import Radio, Tab, Toggle
from pillion.tree.dates import is_date_or_time, iso_day
from pillion.tree.markup import is_marked_as_drop_down
from pillion.tree.node import CHECKABLE, Node
from pillion.tree.outline import Item
from pillion.tree.query import best_named, folded
from pillion.tree.values import NUMERIC, TRUTHS, takes_text

_LISTS = ("list", "tab_list")
_LEAST_DROP_DOWN_HEIGHT = 16
_SLIDER_PARTS = re.compile(r"(?i)slider|track|thumb|rail|handle")


def has_value(node: Node) -> bool:
    return takes_text(node) or node.role in (*CHECKABLE, *NUMERIC, *_LISTS, "combo_box", "cell") or node.has_popup


def may_have_value(node: Node) -> bool:
    """Also the frame of a widget, or a button that unfolds, which may have the name of its label."""
    if node.role == "button" and node.is_foldable:
        return True
    return has_value(node) or (node.role == "group" and any(map(has_value, node.walk())))


async def kind_to_click(action: Action, node: Node) -> type[Control]:
    if node.role == "radio":
        return Radio
    if node.role == "tab":
        return Tab
    if node.role in CHECKABLE and not node.is_foldable:
        return Toggle
    return SheetCell if await in_sheet(action, node) else Control


async def kind_to_set(action: Action, node: Node, value: str) -> type[Control]:
    if node.role in CHECKABLE:
        return Radio if node.role == "radio" else Toggle
    if node.segments:
        return SegmentedDate
    if node.role in NUMERIC:
        return SpinDate if node.role == "spin_button" and is_date_or_time(node.value or "") else Number
    if node.role in _LISTS:
        return DrawnDropDown if await _is_closed_list(action, node) else ListBox
    if node.role == "cell":
        return await _kind_of_cell(action, node, value)
    if await _stands_for_radios(action, node):
        return RadioGroup
    if node.is_colour or (node.role == "button" and _is_for_colour(action, node, value)):
        return ColourButton
    if await action.is_in_page(node):
        return await _kind_in_page(action, node, value)
    if takes_text(node):
        return FieldOfOpenDropDown if await _is_in_open_drop_down(action, node) else TextField
    return DropDown if node.role == "combo_box" else Control


async def holder_of_value(action: Action, target: Target, value: str) -> Target:
    """The target, or the control that it labels, or the one control within it that has the value."""
    if labelled := await labelled_by(action, target):
        await require_uncovered(action, labelled)
        target = labelled
    inner = await _inner_holder(action, target.element, value)
    if inner is None:
        return target
    inner_target = await action.inspected(inner)
    await require_uncovered(action, inner_target)
    return inner_target


async def _inner_holder(action: Action, node: Node, value: str) -> Item | None:
    if takes_text(node) or node.role not in ("combo_box", "cell", "group") or await in_sheet(action, node):
        return None
    inside = await action.contents(node)
    if node.role == "combo_box":
        return await _inner_of_drop_down(action, node, inside, value)
    return _only_control(inside) if node.role == "cell" else _inner_of_frame(node, inside, value)


def _inner_of_frame(frame: Node, inside: list[Item], value: str) -> Item | None:
    drop_downs = [item for item in inside if item.node.role == "combo_box"]
    if len(drop_downs) == 1:
        return _date_field(inside, value) or drop_downs[0]
    only = _only_control(inside)
    if only is None or ("clickable" not in frame.states and only.node.name):
        return None
    # A text field in a frame that takes clicks is the search field of a drop-down, unless it is for a date.
    return only if only.node.role in ("spin_button", "slider") else _date_field(inside, value)


def _date_field(inside: list[Item], value: str) -> Item | None:
    fields = [item for item in inside if takes_text(item.node)]
    return fields[0] if len(fields) == 1 and is_date_or_time(value) else None


async def _inner_of_drop_down(action: Action, node: Node, inside: list[Item], value: str) -> Item | None:
    """A drop-down with a text field in it also takes text that is none of its options."""
    field = next((item for item in inside if item.node.role == "text_field" and "editable" in item.node.states), None)
    if field is None:
        return None
    if await action.is_in_page(node):
        return _date_field(inside, value)
    is_option = best_named(await options_of(action, node), value, lambda option: option.name)[1]
    return None if is_option else field


def _only_control(inside: list[Item]) -> Item | None:
    controls = [item for item in inside if has_value(item.node)]
    return controls[0] if len(controls) == 1 else None


async def _is_in_open_drop_down(action: Action, field: Node) -> bool:
    holders = await action.holders(field)
    return bool(holders) and holders[0].role == "combo_box" and "expanded" in holders[0].states


async def _is_closed_list(action: Action, node: Node) -> bool:
    """A page may call a drop-down a list, which has options only while it is open."""
    if node.role != "list" or not await action.is_in_page(node):
        return False
    return not any(option.role in ENTRY_ROLES for option in await options_of(action, node))


async def _stands_for_radios(action: Action, node: Node) -> bool:
    if node.role == "group":
        return {item.node.role for item in await action.contents(node) if has_value(item.node)} == {"radio"}
    return node.role == "text" and bool(radios_after((await action.finder.visible()).items, node))


async def _kind_of_cell(action: Action, node: Node, value: str) -> type[Control]:
    if await in_sheet(action, node):
        return SheetCell
    is_check_box = bool(node.states & {"checked", "mixed"}) or (not node.name and "toggle" in node.actions)
    return Toggle if is_check_box and folded(value) in TRUTHS else GridCell


async def _kind_in_page(action: Action, node: Node, value: str) -> type[Control]:
    opens_list = node.role == "combo_box" or node.has_popup
    if "editable" in node.states:
        is_in_combo_box = any(holder.role == "combo_box" for holder in (node, *await action.holders(node)))
        suggests = is_in_combo_box or (node.has_popup and not is_date_or_time(value))
        return SuggestingField if suggests else PageField
    if node.kind == "select" or (node.role == "combo_box" and not node.kind and await options_of(action, node)):
        return DropDown
    if opens_list or (node.role == "button" and node.is_foldable) or {"readonly", "clickable"} <= node.states:
        return DrawnDropDown
    if takes_text(node):
        return CalendarField if "readonly" in node.states and iso_day(value) else TextField
    return DrawnDropDown if await _may_be_bare_drop_down(action, node, value) else Control


async def _may_be_bare_drop_down(action: Action, node: Node, value: str) -> bool:
    """Plain elements that take clicks have no role to go by. One that sounds like a command is not tried."""
    if node.role not in ("text", "group") or node.is_label or sounds_risky(node.name):
        return False
    if not value or folded(value) in TRUTHS:
        return False
    if node.role == "group" and await _may_be_slider(action, node):
        return False
    # A page that listens for all clicks at its root has nothing that is known to take them.
    is_clickable = any("clickable" in element.states for element in (node, *(await action.holders(node))[:1]))
    return is_clickable or is_marked_as_drop_down(node)


async def _may_be_slider(action: Action, frame: Node) -> bool:
    """A click would set it. Its parts have no words, and so are named after their markup."""
    if frame.bounds and frame.bounds.height < _LEAST_DROP_DOWN_HEIGHT:
        return True
    parts = [frame, *(item.node for item in await action.contents(frame))]
    return any(part.is_name_made_up and _SLIDER_PARTS.search(part.name) for part in parts)


def _is_for_colour(action: Action, node: Node, value: str) -> bool:
    return colour_of(value) is not None and action.traits.mentions(node, "color", "colour")
