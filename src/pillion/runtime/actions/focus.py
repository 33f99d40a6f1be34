"""Moves a window's focus to an element, and finds out whether it has arrived."""

from dataclasses import replace

from pillion.backends.model import Focus, SelectText
from pillion.contract.errors import Refused
from pillion.input.geometry import Point
from pillion.input.gestures import Click
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.actions.aiming import locate, require_no_open_menu
from pillion.runtime.waiting import REACTION_SECONDS, until
from pillion.tree.node import CELLS, CONTROLS, FIELDS, ROWS, Node
from pillion.tree.outline import Item, above, ancestors, below, position, subtree

_MAY_NOT_TELL = ROWS | CELLS | {"canvas", "terminal"}
"""Some toolkits never report these as focused. A click that reached one counts, unless a control claims the focus."""
_SAFE_TO_CLICK = FIELDS - {"combo_box"} | _MAY_NOT_TELL
_CHOICES = ("option", "list_item", "menu_item", "cell")
_VIEWS = ("list", "table", "tree")
_TEXT_FIELDS = ("text_field", "text_area")
_FOCUS_REQUESTS = 3
_FOCUS_LOOKS = 2
"""The element may have been drawn anew since the tree was read. In some apps it is gone every time."""
_STAYING_SECONDS = 0.2
"""A window that is losing or getting the real focus may hand its own back to the element before."""
_LEAST_FIELD_SIZE = 10
TALLEST_BUTTON = 64
"""A larger area that takes clicks may be an editor that draws itself."""


async def focused(action: Action) -> Target | None:
    """The element that has the window's focus, if the app reports one that can be asked about."""
    for _ in range(_FOCUS_LOOKS):
        try:
            return await _focused_in_tree(action)
        except Refused as refusal:
            if refusal.code != "stale_element":
                raise
        action.finder.snapshot = None
    return None


async def _focused_in_tree(action: Action) -> Target | None:
    visible = (await action.finder.visible()).items
    items = [item for item in visible if "focused" in item.node.states and not _only_claims(action, visible, item.node)]
    fields = [item for item in items if item.node.role in FIELDS]
    return await action.inspected((fields or items)[-1]) if items else None


async def focus(action: Action, target: Target, *, may_click: bool = True) -> None:
    """Makes the window's keys go to the target, leaving a field's caret where it was, or raises."""
    node = target.node
    if node is None:
        await _focus_point(action, await locate(action, target))
        return
    await require_no_open_menu(action, target)
    if node.shares_selection and "editable" in node.states:
        node = await _confine_selection(action, target, node)
    if may_click and await _is_beside_open_editor(action, node):
        await _focus_by_click(action, target, node)
        return
    # A cell may have the focus while a range is selected, which keys would then act on.
    is_plain_cell = node.role == "cell" and "editable" not in node.states
    if not is_plain_cell and await _has_focus_already(action, node):
        return
    if action.traits.only_announces_focus and not node.reports_focus and node.role in _TEXT_FIELDS:
        await _focus_as_announced(action, target, node)
    else:
        await _ask_or_click(action, target, node, may_click=may_click)
    await _restore_caret(action, node)


async def _focus_as_announced(action: Action, target: Target, node: Node) -> None:
    """The element that was last said to have got or lost the focus is the one that keys will reach."""
    async with action.call.need(action.call.backend.hear_focus, "events of the focus")(action.window) as heard:

        async def has_come() -> bool:
            return heard()[:1] == [node.ref]

        async def has_left() -> bool:
            return not await has_come()

        for _ in range(_FOCUS_REQUESTS):
            was_asked = await action.ladder.operate(Focus(node))
            if was_asked and await until(has_come, REACTION_SECONDS) and not await until(has_left, _STAYING_SECONDS):
                return
            await action.ladder.attend_again()
    why = f"{target.label} did not take the focus in the background, so no key was sent"
    raise Refused("background_unavailable", f"{why}. Try set_value, or foreground=true if the user agrees")


async def _ask_or_click(action: Action, target: Target, node: Node, *, may_click: bool) -> None:
    was_asked = await action.ladder.operate(Focus(node))
    if not (was_asked and await _arrives(action, node, was_clicked=False)):
        is_safe = node.role in _SAFE_TO_CLICK or bool(node.states & {"editable", "ocr"})
        if not (is_safe or node.reports_focus or action.ladder.foreground):
            why = f"in the background, this app doesn't say whether {target.label} has the focus"
            raise Refused("background_unavailable", f"{why}. Click it, or try foreground=true if the user agrees")
        if not (may_click and is_safe):
            raise Refused("unsupported", f"{target.label} doesn't take the focus; click it, or name no element")
        if was_asked:
            await action.ladder.attend_again()
        await _focus_by_click(action, target, node)


async def has_lost_focus(action: Action, node: Node) -> bool:
    """Whether the app says that something else has the focus. An inactive window may say that nothing has."""
    now = await action.inspect(node)
    if "focused" in now.states or not now.reports_focus:
        return False
    items = (await action.snapshot()).items
    if all("focused" not in item.node.states for item in items):
        return False
    return not await _arrives(action, node, was_clicked=False)


async def _has_focus_already(action: Action, node: Node) -> bool:
    """Since the element was inspected, an earlier step may have moved the focus, or the window become active."""
    now = replace(await action.inspect(node), role=node.role)
    if "focused" not in now.states:
        return False
    items = (await action.finder.visible()).items
    return not _only_claims(action, items, node) and _is_focus(items, now)


def _only_claims(action: Action, items: list[Item], node: Node) -> bool:
    """A view's current row may say so while the focus is on something in no tree, such as another cell's editor."""
    if not (action.traits.current_rows_claim_focus and node.role in ROWS | CELLS):
        return False
    return all("focused" not in holder.states for holder in above(items, node))


async def _is_beside_open_editor(action: Action, node: Node) -> bool:
    """A page's grid may hand every key to the editor of another cell, until a click has ended that edit."""
    if node.role not in ROWS | CELLS or not await action.is_in_page(node):
        return False
    items = (await action.finder.visible()).items
    view = next((holder for holder in above(items, node) if holder.role in _VIEWS), None)
    if view is None:
        return False
    editors = [item.node for item in below(items, view) if "editable" in item.node.states and _is_in_cell(items, item)]
    return len(editors) == 1 and all(holder.ref != node.ref for holder in above(items, editors[0]))


def _is_in_cell(items: list[Item], item: Item) -> bool:
    return any(holder.role == "cell" for holder in above(items, item.node))


async def _focus_by_click(action: Action, target: Target, node: Node) -> None:
    await action.ladder.point(Click(await locate(action, target)))
    if not await _arrives(action, node, was_clicked=True):
        other = await focused(action)
        where = f"it is on {other.label}" if other else "the app doesn't say where it is"
        raise Refused("unsupported", f"{target.label} did not take the focus, and {where}; no key was sent")
    if node.value and node.selection:
        # The app may answer before it has seen the click, which would then move the caret after it is put back.
        await action.reads_back(node, lambda now: now.selection != node.selection, REACTION_SECONDS)


async def _arrives(action: Action, node: Node, *, was_clicked: bool) -> bool:
    async def has_arrived() -> bool:
        now = replace(await action.inspect(node), role=node.role)
        action.finder.snapshot = None
        items = (await action.finder.visible()).items
        if was_clicked and _cannot_tell(items, node, now):
            now.states |= {"focused"}
        return _is_focus(items, now)

    return await until(has_arrived, REACTION_SECONDS * (3 if was_clicked else 1), action.observer.wake)


def _cannot_tell(items: list[Item], node: Node, now: Node) -> bool:
    """Whether the element may have the focus without saying so."""
    if "ocr" in node.states or not now.reports_focus:
        return True
    holders = above(items, node)
    if node.role != "canvas" and any(holder.is_page for holder in holders):
        return _has_keys_through(holders, now)
    return node.role in _MAY_NOT_TELL


def _has_keys_through(holders: list[Node], now: Node) -> bool:
    """In a page, the focus may be on the row or control that it is in, or on the view in which that is selected."""
    is_selected = "selected" in now.states
    for holder in holders:
        if "focused" in holder.states:
            return is_selected if holder.role in _VIEWS else holder.role in ROWS | CELLS | CONTROLS
        is_selected |= "selected" in holder.states
    return False


async def _restore_caret(action: Action, before: Node) -> None:
    if not before.value or before.selection is None:
        return
    selection = (await action.inspect(before)).selection
    # An address bar or a name box selects its text when it gets the focus, for typing to replace it.
    is_fresh = action.written_field is None or action.written_field.ref != before.ref
    invites_replacing = is_fresh and before.role != "text_area" and selection == (0, len(before.value))
    if selection == before.selection or invites_replacing:
        return
    if await action.ladder.operate(SelectText(before, *before.selection)):
        await action.reads_back(before, lambda now: now.selection == before.selection, REACTION_SECONDS)


async def _confine_selection(action: Action, target: Target, block: Node) -> Node:
    """Leaves only this block's part of the text's selection, or else puts the caret at the block's end."""
    end = len(block.value or "")
    span = block.selection or (end, end)
    was_asked = await action.ladder.operate(SelectText(block, *span))
    if not (was_asked and await action.reads_back(block, lambda now: now.selection == span, REACTION_SECONDS)):
        raise Refused("unsupported", f"the caret did not move to {target.label}; no key was sent")
    action.finder.snapshot = None
    return replace(await action.inspect(block), role=block.role)


def _is_focus(items: list[Item], node: Node) -> bool:
    """An element's own state may be stale, so the window's tree decides. `node` was inspected just now."""
    at = position(items, node)
    own = [] if at is None else [*ancestors(items, at), *range(at, at + len(subtree(items, at)))]
    others = [item.node for place, item in enumerate(items) if "focused" in item.node.states and place not in own]
    if node.role in ROWS | CELLS and at is not None and any(other.role in _VIEWS for other in others):
        # A view may report its current row as focused wherever the focus is.
        return False
    if at is not None and any("focused" in item.node.states for item in subtree(items, at)):
        return True
    if "expanded" in node.states and node.role in FIELDS and others and all(other.role in _CHOICES for other in others):
        # A field with an open list of suggestions keeps the keys, and reports the current suggestion as focused.
        return True
    return "focused" in node.states and not any(other.is_control for other in others)


async def _focus_point(action: Action, at: Point) -> None:
    """A click on something that takes no focus would leave the keys to the field that had it before."""
    if action.traits.keys_follow_pointer and not action.ladder.foreground:
        why = "this app's keys go to what is under the user's pointer"
        raise Refused("background_unavailable", f"{why}. Try foreground=true if the user agrees")
    before = await focused(action)
    item = await _item_of_page_at(action, at)
    was_list_open = await _is_list_open(action)
    await action.ladder.point(Click(at))
    if action.traits.only_announces_focus:
        await _wait_for_field_at(action, at)
    # A click beside an open list may only close it, and leave the focus on its drop-down.
    if was_list_open and not await _field_takes_focus_at(action, at):
        raise Refused("obscured", "a list was open, and no field there took the focus; no key was sent")
    if item and not await _arrives(action, item.node, was_clicked=True) and not await _has_focused_field(action):
        raise Refused("unsupported", f"{action.at_element(item).label} did not take the focus; no key was sent")
    if before is None or not _is_field_elsewhere(before.element, at):
        return

    async def has_moved_on() -> bool:
        action.finder.snapshot = None
        now = await focused(action)
        return now is None or now.element.ref != before.element.ref

    if not await until(has_moved_on, REACTION_SECONDS, action.observer.wake):
        raise Refused("unsupported", f"the focus stays on {before.label}; no key was sent")


async def _wait_for_field_at(action: Action, at: Point) -> None:
    """An app that takes the real focus at a click drops the keys that come while it gives that back."""
    item = await action.finder.at(at, lambda node: node.role in _TEXT_FIELDS)
    if item is None:
        return
    field = await action.inspected(item)
    if not field.element.reports_focus and "disabled" not in field.element.states:
        await _focus_as_announced(action, field, field.element)


async def _is_list_open(action: Action) -> bool:
    nodes = [item.node for item in (await action.finder.visible()).items]
    return any(
        node.role == "combo_box" and "expanded" in node.states and "editable" not in node.states for node in nodes
    )


async def _field_takes_focus_at(action: Action, at: Point) -> bool:
    async def is_there() -> bool:
        action.finder.snapshot = None
        now = await focused(action)
        return now is not None and now.element.role in FIELDS and not _is_field_elsewhere(now.element, at)

    return await until(is_there, REACTION_SECONDS, action.observer.wake)


async def _item_of_page_at(action: Action, at: Point) -> Item | None:
    """A row, a cell or a drawn button. Keys that it doesn't take would go to the page's own shortcuts."""
    snapshot = await action.finder.visible()
    if not snapshot.has_page:
        return None
    item = await action.finder.at(at, lambda node: node.role in ROWS | CELLS or "clickable" in node.states)
    is_small = item and item.node.bounds and item.node.bounds.height <= TALLEST_BUTTON
    return item if item and is_small and await action.is_in_page(item.node) else None


async def _has_focused_field(action: Action) -> bool:
    now = await focused(action)
    return now is not None and now.element.role in FIELDS


def _is_field_elsewhere(node: Node, at: Point) -> bool:
    """An editor that draws itself may take its keys through a tiny field, wherever it was clicked."""
    if node.bounds is None or node.role not in FIELDS - {"text_area"}:
        return False
    return not node.bounds.contains(at) and min(node.bounds.width, node.bounds.height) >= _LEAST_FIELD_SIZE
