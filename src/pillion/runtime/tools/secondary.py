"""An element's actions beyond a click."""

from pillion.backends.model import Focus, Perform
from pillion.contract.arguments import PerformSecondaryAction
from pillion.contract.errors import Refused
from pillion.contract.results import Result
from pillion.contract.validate import suggestion
from pillion.input.gestures import Click
from pillion.runtime.actions.action import Action, Target, acting
from pillion.runtime.actions.aiming import locate, required_target, reveal
from pillion.runtime.actions.expectations import state_of
from pillion.runtime.actions.focus import focus
from pillion.runtime.actions.pressing import press
from pillion.runtime.actions.scrolling import is_shown
from pillion.runtime.actions.verdict import Done, conclude
from pillion.runtime.apps import profile_of
from pillion.runtime.call import Call
from pillion.runtime.controls.branch import Branch, branch_of
from pillion.tree.outline import Item

_ALWAYS_OFFERED = ("press", "show_menu", "focus", "scroll_into_view")


async def perform_secondary_action(call: Call, args: PerformSecondaryAction) -> Result:
    async with acting(call, args) as action:
        is_folding = args.action.removeprefix("ax") in ("expand", "collapse")
        target = await required_target(action, args, lambda node: node.is_foldable or not is_folding)
        if is_folding and target.node:
            target = await branch_of(action, target)
        name = _offered(target, args.action)
        await action.observer.baseline()
        if name in ("expand", "collapse"):
            return await conclude(
                action, await Branch(action, target).fold("expand" if name == "expand" else "collapse")
            )
        return await conclude(action, await _perform(action, target, name))


def _offered(target: Target, asked: str) -> str:
    node = target.node
    if node is None:
        raise Refused("invalid_argument", "an action belongs to an element: give element_index or name")
    folding = ("expand", "collapse") if node.is_foldable else ()
    offered = [name for name in dict.fromkeys([*node.actions, *folding, *_ALWAYS_OFFERED]) if name != "scroll"]
    for name in offered:
        if name.replace("_", "") == asked.removeprefix("ax").replace("_", ""):
            return name
    raise Refused("invalid_argument", f"{target.label} has no action {asked!a}; {suggestion(asked, offered)}")


async def _perform(action: Action, target: Target, name: str) -> Done:
    node = target.element
    summary = f"performed {name} on {target.label}"
    if name == "focus":
        if not await action.ladder.operate(Focus(node)):
            await focus(action, target)
        return Done(summary, state_of(action, target, lambda now: "focused" in now.states, is_required=False))
    if name == "scroll_into_view":
        await (await profile_of(action.call, action.window).to_click(action, target)).prepare_for_pointer()
        shown, _ = await reveal(action, target)
        # A list may show the row through another object now.
        return Done(summary, state_of(action, Target(target.label, Item(shown, 0)), is_shown))
    if name == "press":
        await press(action, target)
    elif not await action.ladder.operate(Perform(node, name)):
        if name != "show_menu":
            raise action.ladder.no_route()
        await action.ladder.point(Click(await locate(action, target), "right"))
    return Done(summary)
