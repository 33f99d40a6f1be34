"""A plain left click: by the element's own action where that does the same, and otherwise by the pointer."""

from pillion.backends.model import Press
from pillion.contract.errors import Refused
from pillion.input.gestures import Click
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.actions.aiming import locate
from pillion.runtime.actions.keys import steer
from pillion.tree.node import CHECKABLE, Node

_ENTRIES = ("menu", "menu_item", "list_item", "option")


async def press(action: Action, target: Target) -> None:
    """Presses exactly once. Another way is tried only when it is certain that the one before did nothing."""
    node = target.node
    if node is None or action.ladder.foreground or target.phrase:
        await click_on(action, target)
        return
    has_true_press = action.traits.has_true_press(node)
    if has_true_press and not await _needs_pointer(action, node) and await action.ladder.operate(Press(node)):
        return
    if node.role in CHECKABLE and not has_true_press and not await has_pointer(action):
        await (await steer(action, target)).press(" ")
        return
    await click_on(action, target)


async def click_on(action: Action, target: Target, count: int = 1) -> None:
    at = await locate(action, target)
    try:
        await action.ladder.point(Click(at, count=count))
    except Refused as refusal:
        if refusal.code != "invalid_argument" or target.node is None:
            raise
        raise Refused(
            "not_found", f"{target.label} lies outside the window; scroll to it, or fold what is above it"
        ) from None


async def click_or_press(action: Action, target: Target) -> None:
    """For what a page draws itself, which may listen only for the pointer."""
    await (click_on if await has_pointer(action) else press)(action, target)


async def has_pointer(action: Action) -> bool:
    return bool(await action.ladder.routes(Click(action.window.bounds.center)))


async def _needs_pointer(action: Action, node: Node) -> bool:
    """A page's own menu may run the item that the pointer was last on, whichever item gets the click.

    And a widget that hides its input may not expect a click on that input.
    """
    if node.is_hidden_input:
        return await has_pointer(action)
    if node.role not in _ENTRIES or node.bounds is None:
        return False
    holders = await action.holders(node)
    is_drawn_by_page = any(holder.is_page for holder in holders)
    is_native_option = any(holder.role == "combo_box" for holder in holders)
    return is_drawn_by_page and not is_native_option and await has_pointer(action)
