"""Brings an element into view: by asking the app, or else by turning the wheel over its container."""

from contextlib import suppress

from pillion.backends.model import Reveal, Window
from pillion.contract.errors import Refused
from pillion.input.geometry import Point, Rect
from pillion.input.gestures import Wheel
from pillion.runtime.actions.action import Action
from pillion.runtime.call import Call
from pillion.runtime.sources.devtools.dom import DomRef
from pillion.runtime.waiting import READ_BACK_SECONDS, poll, until
from pillion.tree.diff import diff
from pillion.tree.node import Node
from pillion.tree.outline import Item, ancestors, subtree

_TRIES = 8
SCROLL_QUIET_SECONDS = 0.1
"""Scrolling may be animated. It counts as finished after this long without a change."""


def is_shown(node: Node) -> bool:
    return node.bounds is not None and "offscreen" not in node.states


async def scroll_into_view(action: Action, item: Item) -> Node:
    """The element, inspected once it is in view or can't be brought there."""
    node = await action.inspect(item.node)
    if is_shown(node):
        return node
    if await action.ladder.operate(Reveal(node)):
        await wait_until_still(action.call, action.window)
        node = await action.inspect(node)
        if item.row is None and is_shown(node):
            return node
    return await _wheel_to(action, item) or Node(node.ref, node.role, states=frozenset({"offscreen"}))


async def wheel_point(action: Action, area: Rect, preferred: Point) -> Point:
    """A point of the area under which no control will pass that the wheel would change."""
    columns = []
    snapshot = await action.finder.visible()
    for item in snapshot.items:
        if _is_turned_by_wheel(item.node, is_in_page=snapshot.has_page):
            with suppress(Refused):
                bounds = item.node.bounds or (await action.inspect(item.node)).bounds
                if bounds and bounds.overlap(area):
                    columns.append(range(bounds.x, bounds.right))
    places = sorted([preferred.x, *range(area.x + 2, area.right - 2, 4)], key=lambda x: abs(x - preferred.x))
    for x in places:
        if not any(x in column for column in columns):
            return Point(x, preferred.y)
    raise Refused("obscured", "the wheel would change a control there; scroll by a key, or name an element")


def _is_turned_by_wheel(node: Node, *, is_in_page: bool) -> bool:
    if is_in_page:
        return node.role == "spin_button" and "focused" in node.states
    return node.role in ("combo_box", "spin_button", "slider")


async def _wheel_to(action: Action, item: Item) -> Node | None:
    gain = 1.0
    last = 0
    for _ in range(_TRIES):
        # Lists recycle their rows, so the element is looked up afresh after each move.
        for whole in (False, True):
            items = (await action.snapshot(whole=whole)).items
            if (at := _position(items, item, by_appearance=whole)) is not None:
                break
        if at is None:
            return None
        if is_shown(node := await action.inspect(items[at].node)):
            return node
        area, distance = await _distance(action, items, at, node)
        if area is None or distance in (0, last):
            return None
        if last:
            # How far the wheel really scrolls is estimated from the last try.
            gain *= abs(last / (last - distance))
        last = distance
        # An open list lies over its own drop-down.
        is_in_popup = any(items[place].node.role in ("combo_box", "menu") for place in ancestors(items, at))
        point = area.center if is_in_popup else await wheel_point(action, area, area.center)
        await action.ladder.point(Wheel(point, 0, round(distance * gain)))
        await wait_until_still(action.call, action.window)
    return None


def _position(items: list[Item], wanted: Item, *, by_appearance: bool) -> int | None:
    if same := [at for at, item in enumerate(items) if item.key == wanted.key]:
        return same[0]
    if not (by_appearance and wanted.row):
        return None
    alike = [at for at, item in enumerate(items) if _appearance(item) == _appearance(wanted)]
    return alike[0] if len(alike) == 1 else None


def _appearance(item: Item) -> object:
    return item.node.role, item.node.name, item.row


async def _distance(action: Action, items: list[Item], at: int, node: Node) -> tuple[Rect | None, int]:
    """The area that scrolls the item, and how far below its middle the item is."""
    container = next((place for place in ancestors(items, at) if _is_on_screen(items[place])), None)
    bounds = None if container is None else (await action.inspect(items[container].node)).bounds
    area = bounds and bounds.overlap(action.window.bounds)
    if area is None or container is None:
        return None, 0
    if node.bounds:
        return area, node.bounds.center.y - area.center.y
    inside = enumerate(subtree(items, container)[1:], container + 1)
    shown = [place for place, item in inside if _is_on_screen(item)]
    if not shown:
        return area, 0
    return area, (at - shown[len(shown) // 2]) * area.height // len(shown)


def _is_on_screen(item: Item) -> bool:
    return item.node.ref is not None and "offscreen" not in item.node.states


async def wait_until_still(call: Call, window: Window) -> None:
    items = (await call.snapshot(window)).items
    since = 0.0
    async for elapsed in poll(READ_BACK_SECONDS):
        earlier, items = items, (await call.snapshot(window)).items
        since = elapsed if diff(earlier, items) else since
        if elapsed > since + SCROLL_QUIET_SECONDS:
            return


async def wait_until_placed(action: Action, node: Node) -> None:
    """For what is in a pop-up, which may grow or slide into its place."""

    async def place() -> Rect | None:
        with suppress(Refused):
            return (await action.inspect(node)).bounds
        return None

    async def has_stayed() -> bool:
        before = await place()

        async def has_moved() -> bool:
            return await place() != before

        if lag and await until(has_moved, lag):
            return False
        await wait_until_still(action.call, action.window)
        return not await has_moved()

    lag = 0 if isinstance(node.ref, DomRef) else action.traits.place_lag
    await until(has_stayed, READ_BACK_SECONDS)
