"""What a person does with the mouse."""

from pillion.backends.model import ScrollPages
from pillion.contract import arguments as a
from pillion.contract.errors import Refused
from pillion.contract.results import Result
from pillion.input.geometry import Point
from pillion.input.gestures import Click, Drag, Hover, Wheel
from pillion.input.keys import parse_modifier
from pillion.runtime.actions.action import Action, Target, acting
from pillion.runtime.actions.aiming import find_even_if_covered, locate, required_target
from pillion.runtime.actions.keys import command_key
from pillion.runtime.actions.scrolling import SCROLL_QUIET_SECONDS, is_shown, wheel_point
from pillion.runtime.actions.settling import Aftermath
from pillion.runtime.actions.verdict import Done, conclude
from pillion.runtime.apps import profile_of
from pillion.runtime.call import Call, Snapshot
from pillion.runtime.controls.cell_range import named_places, select_ranges
from pillion.runtime.targets.describing import note_element
from pillion.tree.node import Node

_DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_PAGE = 0.9
"""How much of what is visible one page scrolls."""
_COUNTS = {1: "", 2: "double-", 3: "triple-"}


async def click(call: Call, args: a.Click) -> Result:
    is_plain = (args.mouse_button, args.click_count, args.modifiers) == ("left", 1, [])
    modifiers = frozenset(map(parse_modifier, args.modifiers))
    async with acting(call, args) as action:
        if places := await named_places(action, args):
            if (args.mouse_button, args.click_count) != ("left", 1) or not modifiers <= await command_key(action):
                raise Refused("unsupported", "a range takes a plain click, or one that adds it; click one of its cells")
            return await conclude(action, await select_ranges(action, places, adds=bool(modifiers)))
        target = await required_target(action, args, _invites_click)
        control = await profile_of(call, action.window).to_click(action, target)
        if is_plain:
            return await conclude(action, await control.click())
        await control.prepare_for_pointer()
        await action.observer.baseline()
        await action.ladder.point(Click(await locate(action, target), args.mouse_button, args.click_count, modifiers))
        button = "" if args.mouse_button == "left" else f"{args.mouse_button}-"
        summary = f"{_COUNTS[args.click_count]}{button}clicked {target.label}"
        return await conclude(action, Done(summary, aftermath=control.after_click()))


def _invites_click(node: Node) -> bool:
    return node.is_control or node.role not in ("text", "heading", "group")


async def scroll(call: Call, args: a.Scroll) -> Result:
    async with acting(call, args) as action:
        target = await find_even_if_covered(action, args)
        snapshot = await action.observer.baseline()
        target = target or await _largest_scrolling(action, snapshot)
        dx, dy = (step * args.pages for step in _DIRECTIONS[args.direction])
        node = None if action.ladder.foreground else target.node
        if node is None or not await action.ladder.operate(ScrollPages(node, dx, dy)):
            await _turn_wheel(action, target, dx, dy)
        aftermath = Aftermath(quiet_seconds=SCROLL_QUIET_SECONDS)
        return await conclude(action, Done(f"scrolled {target.label} {args.direction}", aftermath=aftermath))


async def _largest_scrolling(action: Action, snapshot: Snapshot) -> Target:
    areas = [await action.finder.refreshed(item) for item in snapshot.items if "scroll" in item.node.actions]
    largest = max(areas, key=lambda item: _area(item.node), default=None)
    return action.at_element(largest) if largest else Target("the window")


def _area(node: Node) -> int:
    return node.bounds.width * node.bounds.height if node.bounds else 0


async def _turn_wheel(action: Action, target: Target, dx: float, dy: float) -> None:
    area = action.window.bounds
    if target.node and target.node.bounds and "scroll" in target.node.actions:
        area = target.node.bounds.overlap(area) or area
    at = await locate(action, target, accept_inner=True)
    is_container = target.at is None and not (target.node and target.node.is_control)
    if is_container:
        at = await wheel_point(action, (target.node and target.node.bounds) or area, at)
    await action.ladder.point(Wheel(at, round(dx * area.width * _PAGE), round(dy * area.height * _PAGE)))


async def drag(call: Call, args: a.Drag) -> Result:
    known = args.from_element_index if args.from_element_index is not None else args.to_element_index
    async with acting(call, args, known) as action:
        start = await _end(action, "from", args.from_element_index, args.from_x, args.from_y)
        goal = await _end(action, "to", args.to_element_index, args.to_x, args.to_y)
        at, to = await _both_on_screen(action, start, goal)
        await action.observer.baseline()
        via = tuple(map(action.finder.point, args.path[::2], args.path[1::2]))
        await action.ladder.point(Drag(at, to, via, args.mouse_button, frozenset(map(parse_modifier, args.modifiers))))
        return await conclude(action, Done(f"dragged {start.label} to {goal.label}"))


async def _end(action: Action, argument: str, index: int | None, x: int | None, y: int | None) -> Target:
    if index is None:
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


async def move_cursor(call: Call, args: a.NeedsElement) -> Result:
    async with acting(call, args) as action:
        target = await required_target(action, args)
        await action.observer.baseline()
        await action.ladder.point(Hover(await locate(action, target)))
        return await conclude(action, Done(f"hovered on {target.label}"))
