"""Dragging, within a window or into another."""

from pillion.backends.model import Window
from pillion.contract import arguments as a
from pillion.contract.errors import Refused
from pillion.contract.results import Result
from pillion.input.geometry import Point
from pillion.input.gestures import Drag
from pillion.input.keys import parse_modifier
from pillion.runtime.actions.action import Action, Target, acting
from pillion.runtime.actions.aiming import locate
from pillion.runtime.actions.scrolling import is_shown
from pillion.runtime.actions.user_activity import UserActivity
from pillion.runtime.actions.verdict import Done, conclude
from pillion.runtime.call import Call
from pillion.runtime.targets.describing import note_element, note_point
from pillion.runtime.targets.windows import blocking_dialog, find_window


async def drag(call: Call, args: a.Drag) -> Result:
    known = args.from_element_index if args.from_element_index is not None else args.to_element_index
    async with acting(call, args, known) as action:
        start = await _end(action, "from", args.from_element_index, args.from_x, args.from_y)
        if other := await _other_window(action, args):
            return await _drag_into(action, args, start, other)
        goal = await _end(action, "to", args.to_element_index, args.to_x, args.to_y)
        at, to = await _both_on_screen(action, start, goal)
        await action.observer.baseline()
        via = tuple(map(action.finder.point, args.path[::2], args.path[1::2]))
        await action.ladder.point(Drag(at, to, via, args.mouse_button, frozenset(map(parse_modifier, args.modifiers))))
        return await conclude(action, Done(f"dragged {start.label} to {goal.label}"))


async def _other_window(action: Action, args: a.Drag) -> Window | None:
    if args.to_element_index is None:
        return None
    window, _ = await find_window(action.call, None, None, args.to_element_index)
    return None if window.id == action.window.id else window


async def _drag_into(action: Action, args: a.Drag, start: Target, window: Window) -> Result:
    """The result is about the window that takes the drop."""
    call = action.call
    if args.path:
        raise Refused("invalid_argument", "a drag into another window takes no path")
    call.checks.admit(window, "input")
    if window.hidden or blocking_dialog(window, action.observer.windows):
        raise Refused("obscured", f"the other window is {window.hidden or 'blocked by a dialog'}")
    await UserActivity(call.backend.presence, window).wait_until_idle()
    receiving = await action.on(window)
    goal = await _end(receiving, "to", args.to_element_index, None, None)
    to = await locate(receiving, goal, accept_inner=True)
    await receiving.observer.baseline()
    giving = await receiving.on(action.window)
    at = await locate(giving, start)
    if not call.backend.drops_under_cover:
        await _require_in_sight(giving, window, to)
    modifiers = frozenset(map(parse_modifier, args.modifiers))
    await giving.ladder.point(Drag(at, to, (), args.mouse_button, modifiers, into=window.id))
    receiving.ladder.route = giving.ladder.route
    summary = f"dragged {start.label} of window_id={action.window.id} to {goal.label}"
    return await conclude(receiving, Done(summary))


async def _require_in_sight(action: Action, window: Window, at: Point) -> None:
    """Only the real pointer leaves a window, and it drops onto whatever is on top."""
    if not action.ladder.foreground and not action.call.backend.unattended:
        why = "a drag into another window needs the real pointer"
        raise Refused("background_unavailable", f"{why}. Try foreground=true if the user agrees")
    action.ladder.foreground = True
    shown = [own for own in await action.call.windows() if not own.hidden and own.bounds.contains(at)]
    is_withheld_there = any(own.bounds.contains(at) for own in action.call.checks.withheld)
    if not shown or shown[0].id != window.id or action.window.bounds.contains(at) or is_withheld_there:
        raise Refused("obscured", "another window lies over the place of the drop; move it with set_window_frame")


async def _end(action: Action, argument: str, index: int | None, x: int | None, y: int | None) -> Target:
    if index is None:
        await note_point(action.call, action.window, action.finder, action.finder.point(x or 0, y or 0), argument)
        return action.at_pixel(x or 0, y or 0)
    item = await action.finder.by_index(index)
    await note_element(action.call, action.window, item, argument)
    return action.at_element(item)


async def _both_on_screen(action: Action, start: Target, goal: Target) -> tuple[Point, Point]:
    """Scrolling to one end may move the other."""
    to = await locate(action, goal, accept_inner=True)
    at = await locate(action, start)
    if goal.node is None:
        return at, to
    now = await action.inspect(goal.node)
    if now.bounds and is_shown(now) and now.bounds.contains(to):
        return at, to
    to = await locate(action, goal, accept_inner=True)
    if await locate(action, start) != at:
        raise Refused("not_found", "the two ends are not on screen together; enlarge the window, or drag in steps")
    return at, to
