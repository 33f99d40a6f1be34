"""Holds the keyboard's half of the invariant Aimed: keys go to an element only once it is known to have the focus."""

from dataclasses import replace

from pillion.backends.model import Focus, SelectText
from pillion.contract.errors import Refused
from pillion.input.geometry import Point
from pillion.input.gestures import Click
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.waiting import until
from pillion.tree.node import CELLS, FIELDS, ROWS, Node
from pillion.tree.outline import Item, ancestors, position, subtree

FOCUS_SECONDS = 0.6
_SAFE_TO_CLICK = FIELDS - {"combo_box"} | ROWS | CELLS | {"canvas", "terminal"}
_MAY_NOT_TELL = ROWS | CELLS | {"canvas", "terminal"}
"""Some toolkits never report these as focused. A click that reached one counts, unless a control claims the focus."""
_CHOICES = ("option", "list_item", "menu_item", "cell")


async def focused(action: Action) -> Target | None:
    """The element that has the window's focus, if the app reports one."""
    items = [item for item in (await action.finder.visible()).items if "focused" in item.node.states]
    fields = [item for item in items if item.node.role in FIELDS]
    return action.at_element(await action.finder.refreshed((fields or items)[-1])) if items else None


async def focus(action: Action, target: Target) -> None:
    """Makes the window's keys go to the target, leaving a field's caret where it was, or refuses."""
    node = target.node
    if node is None:
        await _focus_point(action, await action.locate(target))
        return
    if node.shares_selection and "editable" in node.states:
        node = await _confine_selection(action, target, node)
    is_sheet_cell = node.role == "cell" and "editable" not in node.states
    if "focused" in node.states and not is_sheet_cell and _has_focus((await action.finder.visible()).items, node):
        return

    async def arrives(*, clicked: bool = False) -> bool:
        async def holds() -> bool:
            now = replace(await action.inspect(node), role=node.role)
            assumed = clicked and (node.role in _MAY_NOT_TELL or "ocr" in node.states or not now.reports_focus)
            now.states |= {"focused"} if assumed else set()
            action.finder.snapshot = None
            return _has_focus((await action.finder.visible()).items, now)

        return await until(holds, FOCUS_SECONDS * (3 if clicked else 1), action.observer.wake)

    was_asked = await action.ladder.operate(Focus(node), preparing=True)
    if not (was_asked and await arrives()):
        if node.role not in _SAFE_TO_CLICK and not node.states & {"editable", "ocr"}:
            raise Refused("unsupported", f"{target.label} doesn't take the focus; click it, or name no element")
        if was_asked:
            await action.ladder.attend_again()
        await action.ladder.send(Click(await action.locate(target)), preparing=True)
        if not await arrives(clicked=True):
            other = await focused(action)
            where = f"it is on {other.label}" if other else "the app doesn't say where it is"
            raise Refused("unsupported", f"{target.label} did not take the focus, and {where}; no key was sent")
    selection = (await action.inspect(node)).selection if node.value else node.selection
    # An address bar or a name box selects its text when it gets the focus, for typing to replace it.
    is_fresh = action.written_field is None or action.written_field.ref != node.ref
    invites_replacing = is_fresh and node.role != "text_area" and selection == (0, len(node.value or ""))
    moved = selection != node.selection and not invites_replacing
    if moved and node.selection and await action.ladder.operate(SelectText(node, *node.selection), preparing=True):
        await action.reads_back(node, lambda now: now.selection == node.selection, FOCUS_SECONDS)


async def _confine_selection(action: Action, target: Target, block: Node) -> Node:
    """Leaves only this block's part of the text's selection, or else puts the caret at the block's end."""
    end = len(block.value or "")
    span = block.selection or (end, end)
    was_asked = await action.ladder.operate(SelectText(block, *span), preparing=True)
    if not (was_asked and await action.reads_back(block, lambda now: now.selection == span, FOCUS_SECONDS)):
        raise Refused("unsupported", f"the caret did not move to {target.label}; no key was sent")
    action.finder.snapshot = None
    return replace(await action.inspect(block), role=block.role)


def _has_focus(items: list[Item], node: Node) -> bool:
    """An element's own state may be stale, so the window's tree decides. `node` was inspected just now."""
    at = position(items, node)
    if at is not None and any("focused" in item.node.states for item in subtree(items, at)):
        return True
    above = [] if at is None else ancestors(items, at)
    others = [item.node for own, item in enumerate(items) if "focused" in item.node.states and own not in above]
    if "expanded" in node.states and node.role in FIELDS and others and all(own.role in _CHOICES for own in others):
        # A field with an open list of suggestions keeps the keys, and reports the current suggestion as focused.
        return True
    return "focused" in node.states and not any(other.is_control for other in others)


async def _focus_point(action: Action, at: Point) -> None:
    """A click on something that takes no focus would leave the keys to the field that had it before."""
    before = await focused(action)
    await action.ladder.send(Click(at), preparing=True)
    field = before and before.node
    if not (before and field and field.bounds and field.role in FIELDS - {"text_area"}):
        return
    if field.bounds.contains(at) or min(field.bounds[2:]) < 10:
        return

    async def moved_on() -> bool:
        action.finder.snapshot = None
        now = await focused(action)
        return not (now and now.node and now.node.ref == field.ref)

    if not await until(moved_on, FOCUS_SECONDS, action.observer.wake):
        raise Refused("unsupported", f"a click there leaves the focus on {before.label}; no key was sent")
