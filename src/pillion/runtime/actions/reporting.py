"""Writes an action's result: what changed in its window, and what opened or closed."""

from pillion.backends.model import Window
from pillion.contract.errors import Refused
from pillion.contract.results import Outcome, Result
from pillion.runtime.actions.action import Action
from pillion.runtime.actions.app_state import GONE, AppState, read_state, related
from pillion.runtime.actions.settling import PANEL_SECONDS, QUIET_SECONDS, TREE_FIRST_SECONDS, Aftermath, Observation
from pillion.runtime.call import Call, Snapshot
from pillion.runtime.output.reply import Reply, take_screenshot, wants_screenshot, window_info, window_line
from pillion.runtime.views import View
from pillion.runtime.waiting import READ_BACK_SECONDS, found, poll
from pillion.tree.diff import diff
from pillion.tree.outline import Item
from pillion.tree.render import quote

_DIMMED = 5
"""With this many elements newly disabled, a dialog has disabled all that is behind it."""
_MOST_OPENED = 5


async def report(action: Action, outcome: Outcome, summary: str, observed: Observation, aftermath: Aftermath) -> Result:
    state = observed.state
    window = state.window or action.window
    route = action.ladder.route
    reply = Reply(action.call, outcome, summary + (f" ({route})" if route else "") + f" window_id={window.id}")
    for note in action.notes:
        reply.say(note)
    if observed.downloaded:
        reply.say(f"downloaded {quote(observed.downloaded, 200)}")
    opened = _opened(action, state)
    if state.window is None:
        reply.say("the window has closed")
        await _describe_owner(action, reply, opened)
    elif window.title != action.window.title:
        reply.say(f"the title is now {quote(window.title, 120)}")
    changes = diff(observed.seen or [], state.items).changed
    is_dimmed = bool(opened) and sum("disabled" in item.node.states for _, item in changes) >= _DIMMED
    lists_own = state.window is not None and not is_dimmed
    new_tree = await _describe_opened(action, reply, opened, announce_own=lists_own and bool(changes))
    has_listed = lists_own and _describe_changes(reply, window, observed, aftermath.cell)
    is_loading = state.is_loading or observed.is_waiting
    if not (observed.has_changed or is_loading) and outcome not in ("confirmed", "changed"):
        unseen = "that shows no effect of the action" if has_listed else "nothing was seen to change"
        reply.say(f"{unseen}; look before you repeat it")
    _keep_watch(action.call, state)
    await _attach_picture(action, reply, opened, state, has_tree=bool((new_tree or state.snapshot).items))
    return reply.result(window, route=route, windows=[window_info(other) for other in opened])


def _keep_watch(call: Call, state: AppState) -> None:
    window = state.window
    if window is None or state.snapshot.no_tree or not state.items:
        return

    async def read() -> list[Item]:
        return (await call.snapshot(window)).items

    call.may_reuse_trees = False
    call.news += call.session.lookout.take(window.id)
    call.session.lookout.watch(window.id, state.items, read)


def _describe_changes(reply: Reply, window: Window, observed: Observation, cell: Item | None) -> bool:
    items = observed.state.items
    has_listed = reply.changes(window, items if observed.seen is None else observed.seen, items)
    if observed.has_menu_closed:
        reply.say("the menu has closed again; its items may still take a click by index")
    if cell and not has_listed and cell.node.formula:
        reply.listing(window, [cell])
    if observed.is_only_repainted:
        reply.say("only the picture changed")
    if observed.state.is_loading or observed.is_waiting:
        reply.say("the page is still loading; wait with verify_state, and don't repeat the action")
    return has_listed


def _opened(action: Action, state: AppState) -> list[Window]:
    """The windows that the action opened, and dialogs that came since the agent last looked."""
    before = {window.id for window in action.observer.windows}
    reported = action.call.session.reported_windows

    def is_news(other: Window) -> bool:
        return other.id not in before or (other.owner == action.window.id and other.id not in reported)

    return list(filter(is_news, state.others))[:_MOST_OPENED]


async def _describe_opened(
    action: Action, reply: Reply, opened: list[Window], *, announce_own: bool
) -> Snapshot | None:
    """Names each new window, and lists the first. Gives that one's tree."""
    tree = await _tree_of_new(action, opened[0]) if opened else None
    for window in opened:
        reply.say(f"new: {window_line(window, with_app=window.app != action.window.app)}")
        action.call.session.reported_windows.add(window.id)
        if tree and window is opened[0]:
            reply.state(window, tree)
    if tree and announce_own:
        reply.say(f"in window_id={action.window.id}:")
    return tree


async def _tree_of_new(action: Action, window: Window) -> Snapshot | None:
    """A new window's tree, which can lag behind the window."""
    before = action.finder.snapshot
    may_have_tree = before is None or bool(before.items)
    snapshot = None
    try:
        async for _ in poll(READ_BACK_SECONDS if may_have_tree else 0):
            earlier, snapshot = snapshot, await action.call.snapshot(window)
            if snapshot.items and earlier and not diff(earlier.items, snapshot.items):
                break
    except Refused as refusal:
        if refusal.code not in (*GONE, "policy_denied"):
            raise
    return snapshot


async def _describe_owner(action: Action, reply: Reply, opened: list[Window]) -> None:
    """What a dialog that has closed did to the window that it belonged to."""
    owner = next((window for window in action.observer.windows if window.id == action.window.owner), None)
    view = action.call.views.get(owner.id) if owner else None
    if owner is None or view is None or view.items is None:
        await _describe_main(action, reply, opened)
        return
    seen = view.items
    try:
        state = await _once_still(action.call, owner, seen)
    except Refused as refusal:
        if refusal.code not in ("policy_denied", "app_not_responding"):
            raise
        return
    if state.window and (state.window.title != owner.title or diff(seen, state.items)):
        reply.say(f"in {window_line(state.window, with_app=False)}:")
        reply.changes(state.window, seen, state.items)


async def _describe_main(action: Action, reply: Reply, opened: list[Window]) -> None:
    """An app may start with a dialog, behind which or after which comes a window that the agent has not read."""
    call, dialog = action.call, action.window
    if opened or not (dialog.modal or dialog.owner):
        return

    async def main() -> Window | None:
        others = [other for other in related(dialog, await call.windows()) if not other.popup]
        return next((other for other in others if other.id == dialog.owner), next(iter(others), None))

    window = await found(main, PANEL_SECONDS if dialog.owner is None else 0)
    if window and call.views.get(window.id, View()).items is None and (tree := await _tree_of_new(action, window)):
        reply.say(f"now: {window_line(window, with_app=False)}")
        reply.state(window, tree)


async def _once_still(call: Call, window: Window, seen: list[Item]) -> AppState:
    state = await read_state(call, window)
    async for elapsed in poll(PANEL_SECONDS):
        earlier, state = state, await read_state(call, window)
        least = QUIET_SECONDS if diff(seen, state.items) else TREE_FIRST_SECONDS
        if elapsed >= least and not diff(earlier.items, state.items):
            break
    return state


async def _attach_picture(
    action: Action, reply: Reply, opened: list[Window], state: AppState, *, has_tree: bool
) -> None:
    pictured = opened[0] if opened else state.window
    by_default = action.is_by_pixels or not has_tree
    if pictured and wants_screenshot(action.call, action.args.screenshot, by_default=by_default):
        if opened:
            reply.say(f"the screenshot shows window_id={pictured.id}")
        reply.attach(await take_screenshot(action.call, pictured))
