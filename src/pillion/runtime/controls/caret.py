"""Text that goes in at the caret, and the selection within a text."""

from dataclasses import replace

from pillion.backends.model import InsertText, SelectText
from pillion.contract.arguments import OnElement
from pillion.contract.errors import Refused
from pillion.input.geometry import Point
from pillion.input.gestures import Keys, Text
from pillion.input.keys import Chord
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.actions.aiming import Suits, find_target, note_edit
from pillion.runtime.actions.expectations import Expectation, state_of, value_of
from pillion.runtime.actions.focus import TALLEST_BUTTON, focus, focused
from pillion.runtime.actions.keys import edit, steer_focused
from pillion.runtime.actions.scrolling import is_shown
from pillion.tree.node import CHECKABLE, Node
from pillion.tree.values import takes_text

_MOST_ARROW_KEYS = 200
_PRESSED_BY_KEYS = CHECKABLE | {"button", "link", "menu_item", "tab"}


async def destination(action: Action, target: Target | None, *, needs_baseline: bool = True) -> Target | None:
    """Focuses the target, and gives the element that keys will reach, as it is now."""
    target = target or await action.last_written()
    if target is None:
        await action.observer.baseline()
        return await focused(action)
    await focus(action, target)
    if target.item is None:
        await action.observer.new_baseline()
        return target
    if needs_baseline:
        await action.observer.baseline()
    return replace(target, item=await action.finder.refreshed(target.item))


def note_edit_at_focus(action: Action, field: Target | None) -> None:
    """A target that was named has been noted already. Text that reaches no field, as in a list, edits nothing."""
    if action.call.edit is None and field and field.node and takes_text(field.node):
        note_edit(action, field.node)


async def target_for_keys(action: Action, args: OnElement, suits: Suits | None = None) -> Target | None:
    """A point is focused by a click, which would press a button there. So that button becomes the target."""
    target = await find_target(action, args, suits)
    if target is None or target.at is None:
        return target
    for item in reversed((await action.finder.visible()).items):
        if _is_button_like(item.node) and (not item.node.bounds or item.node.bounds.contains(target.at)):
            button = await action.inspected(item)
            if await _is_on_top_at(action, button.element, target.at):
                return button
    return target


def _is_button_like(node: Node) -> bool:
    is_small = node.bounds is not None and node.bounds.height <= TALLEST_BUTTON
    is_drawn_button = "clickable" in node.states and is_small and not any(map(takes_text, node.walk()))
    is_plain_item = node.role == "list_item" and not node.children
    return node.role in _PRESSED_BY_KEYS or is_drawn_button or is_plain_item


async def _is_on_top_at(action: Action, node: Node, at: Point) -> bool:
    if not (node.bounds and node.bounds.contains(at) and is_shown(node)):
        return False
    return await action.call.accessibility.cover(action.window, node, at, exact=False) is None


def require_text_taker(target: Target | None) -> None:
    node = target.node if target else None
    if target is None or node is None:
        return
    if "readonly" in node.states:
        raise Refused("disabled", f"{target.label} is read-only")
    if node.role in _PRESSED_BY_KEYS and "editable" not in node.states:
        raise Refused(
            "unsupported", f"{target.label} takes no text, and a space would press it; use click or press_key"
        )


def tells_its_text(field: Target | None) -> bool:
    node = field.node if field else None
    if node is None or node.value is None:
        return False
    return takes_text(node) and node.role != "terminal" and not node.segments


async def insert_directly(action: Action, field: Target | None, text: str) -> bool:
    node = field.node if field else None
    if node is None or not takes_text(node) or action.ladder.foreground:
        return False
    return await action.ladder.operate(InsertText(node, text))


def inserted(action: Action, field: Target, text: str) -> Expectation:
    """The text has gone into the field in place of its selection. The field must tell its text."""
    old = field.element.value or ""
    span = field.element.selection
    if span is None:

        def has_one_more(now: Node) -> bool:
            return (now.value or "").count(text) == old.count(text) + 1

        return value_of(action, field, has_one_more, None if old else text)
    head = old[: span[0]] + text
    whole = head + old[span[1] :]

    def holds(now: Node) -> bool:
        value = now.value or ""
        # A field that completes what was typed leaves the completion selected.
        is_completed = value.startswith(head) and now.selection == (len(head), len(value))
        return value == whole or is_completed

    return value_of(action, field, holds, whole)


async def select(action: Action, target: Target, span: tuple[int, int]) -> Expectation:
    node = target.element
    has_keys = takes_text(node) and bool(await action.ladder.routes(Text(" ")))
    if has_keys:
        # The keys that usually follow should reach this selection, and taking the focus later would spoil it.
        try:
            await focus(action, target)
        except Refused as refusal:
            if refusal.code != "background_unavailable":
                raise
            has_keys = False
    if not await action.ladder.operate(SelectText(node, *span)):
        await _select_by_keys(action, target, span)
    elif has_keys and await action.is_in_page(node) and await _has_targeted_keys(action):
        # An older editor in a page learns of the selection only at the next key.
        await steer_focused(action).press("Shift_L")
    return state_of(action, target, lambda now: now.selection == span)


async def _has_targeted_keys(action: Action) -> bool:
    return "targeted" in await action.ladder.routes(Keys(Chord("Shift_L")))


async def _select_by_keys(action: Action, target: Target, span: tuple[int, int]) -> None:
    if span[1] > _MOST_ARROW_KEYS or not takes_text(target.element):
        raise action.ladder.no_route()
    assert target.item is not None
    editor = await edit(action, await action.inspected(target.item))
    await editor.select_all()
    await editor.press("Left")
    await editor.press("Right", times=span[0])
    await editor.press("Right", "shift", times=span[1] - span[0])
