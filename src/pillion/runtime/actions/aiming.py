"""Holds the pointer's half of the invariant Aimed: finds an action's target, and a place at which it is on top."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from pillion.backends.model import Focus, Reveal
from pillion.backends.protocols import Cover
from pillion.contract.arguments import NeedsElement, OnElement, Paste, PressKey, SelectText, SetValue, TypeText
from pillion.contract.errors import Refused
from pillion.input.geometry import Point, Rect
from pillion.input.gestures import Hover
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.actions.paging import scroll_to_row_with
from pillion.runtime.actions.scrolling import is_shown, scroll_into_view, wait_until_placed, wait_until_still
from pillion.runtime.targets.describing import note_element, note_point
from pillion.runtime.targets.hit_test import clear_point, text_area, words_of_cell
from pillion.runtime.waiting import REACTION_SECONDS, found, until
from pillion.tree.node import CELLS, CHECKABLE, FIELDS, ROWS, Node
from pillion.tree.outline import Item, above, position
from pillion.tree.query import bare
from pillion.tree.render import quote, title
from pillion.tree.tracking import Edit
from pillion.tree.values import shows_text

_PROSE = ("text", "heading", "list_item")
_MISTAKABLE = CHECKABLE | {"tab", "menu_item", "option", "list_item"}
_LINE_HEIGHT = 24
_FRAME = 12
_ENABLING_SECONDS = 0.5
"""How long a disabled target may take to become enabled, since the previous action may be about to enable it."""

Suits = Callable[[Node], bool]


def invites_click(node: Node) -> bool:
    return node.is_control or node.role not in ("text", "heading", "group")


async def find_target(action: Action, args: OnElement, suits: Suits | None = None) -> Target | None:
    """What the arguments name, if a person could reach it. None if they leave it to the window's focus."""
    try:
        return await _reachable_target(action, args, suits)
    except Refused as refusal:
        if refusal.code != "stale_element" or args.element_index is not None or not args.names_element:
            raise
    # A list may draw its rows anew as one is scrolled into view.
    await wait_until_still(action.call, action.window)
    action.finder.snapshot = None
    return await _reachable_target(action, args, suits)


async def _reachable_target(action: Action, args: OnElement, suits: Suits | None) -> Target | None:
    target = await find_even_if_covered(action, args, suits)
    if target and target.node and target.node.is_of_document and not isinstance(args, SetValue | SelectText):
        target = await _brought_on_screen(action, target)
    if target and target.item:
        await require_uncovered(action, target)
    return target


async def _brought_on_screen(action: Action, target: Target) -> Target:
    """Keys and the pointer need the element on screen that shows a document's text."""
    line = (target.element.value or "").partition("\n")[0]

    async def showing_it() -> Item | None:
        action.finder.snapshot = None
        items = (await action.finder.visible()).items
        texts = [item for item in items if "editable" in item.node.states and item.node.role != "document"]
        same = [item for item in texts if (item.node.value or "") == line]
        focused = [item for item in texts if "focused" in item.node.states and shows_text(item.node, line)]
        return (focused or same)[0] if len(focused or same) == 1 else None

    await action.ladder.operate(Focus(target.element))
    item = await found(showing_it, REACTION_SECONDS)
    if item is None:
        raise Refused("not_found", f"{target.label} can't be told on screen; read the window, and aim at it there")
    return await action.inspected(item)


async def required_target(action: Action, args: NeedsElement, suits: Suits | None = None) -> Target:
    target = await find_target(action, args, suits)
    assert target is not None
    return target


async def find_even_if_covered(action: Action, args: OnElement, suits: Suits | None = None) -> Target | None:
    if args.x is not None and args.y is not None:
        await note_point(action.call, action.window, action.finder, action.finder.point(args.x, args.y))
        return action.at_pixel(args.x, args.y)
    if not args.names_element:
        return None
    item = await _element(action, args, suits)
    target = action.at_element(item)
    if isinstance(args, SetValue | TypeText | Paste) or (isinstance(args, PressKey) and item.node.role in FIELDS):
        note_edit(action, item.node)
    if args.name and item.node.role in _PROSE and bare(args.name) != bare(item.node.name):
        target.phrase = args.name
        target.label = f"{quote(args.name, 80)} in {target.label}"
    if "disabled" in item.node.states:
        if not await action.reads_back(item.node, lambda now: "disabled" not in now.states, _ENABLING_SECONDS):
            raise Refused("disabled", f"{target.label} is disabled; do what enables it first")
        target.item = await action.finder.refreshed(item)
    await note_element(action.call, action.window, item)
    return target


def note_edit(action: Action, node: Node) -> None:
    """The agent is about to change this element's text, so it keeps its index through that change."""
    texts = frozenset(text for known in action.finder.known for text in (known.node.name, known.node.value or ""))
    action.call.edit = Edit(node.name if node.value is None else node.value, texts)


async def _element(action: Action, args: OnElement, suits: Suits | None) -> Item:
    try:
        return await action.finder.to_operate(args, suits)
    except Refused as refusal:
        sought = args.near or args.name
        may_be_undrawn = refusal.code == "not_found" and action.finder.gap and not action.call.caller.target
        if not (may_be_undrawn and sought and await scroll_to_row_with(action, sought)):
            raise
    return await action.finder.to_operate(args, suits)


async def require_uncovered(action: Action, target: Target) -> None:
    """An element's own action would reach it under a modal or an overlay, where a person can't."""
    node = target.element
    if node.is_of_document:
        return
    if not is_shown(node) and await action.is_in_page(node) and await action.ladder.operate(Reveal(node)):
        await action.reads_back(node, is_shown, _ENABLING_SECONDS)
        await wait_until_still(action.call, action.window)
        assert target.item is not None
        target.item = await action.finder.refreshed(target.item)
        action.finder.snapshot = None
        node = target.element
    area = node.bounds and node.bounds.overlap(action.window.bounds)
    if not area or not is_shown(node):
        return
    cover = await action.call.accessibility.cover(action.window, node, area.center, exact=False)
    if (cover and not cover.inside) or await _open_list_over(action, node, area.center):
        await locate(action, target, accept_inner=True)


async def require_no_open_menu(action: Action, target: Target) -> None:
    """A toolkit's open menu or list takes all keys and the next click, wherever they are aimed."""
    if _open_menu((await action.finder.visible()).items, target.element) is None:
        return
    menu = _open_menu((await action.snapshot()).items, target.element)
    if menu and not await _only_suggests(action, menu):
        raise Refused("obscured", f"an open menu would take what is meant for {target.label}; press Escape first")


async def _only_suggests(action: Action, menu: Node) -> bool:
    with suppress(Refused):
        return menu.ref is not None and action.traits.is_suggestion_list(await action.inspect(menu))
    return False


def _open_menu(items: list[Item], target: Node) -> Node | None:
    if target.role in ("menu", "menu_item", "option") or position(items, target) is None:
        return None
    around = {node.ref for node in (target, *above(items, target))}
    for item in items:
        node = item.node
        is_menu = node.role == "menu" and any(child.role in ("menu_item", "menu") for child in node.children)
        is_list = node.role == "combo_box" and "expanded" in node.states and "editable" not in node.states
        if (is_menu or is_list) and not any(holder.role == "document" for holder in above(items, node)):
            if node.ref in around:
                return None
            return node if target.role not in ROWS | CELLS or is_menu else None
    return None


async def reveal(action: Action, target: Target) -> tuple[Node, Rect]:
    """Scrolls the element into view if need be. Gives it as it is then, and its visible area."""
    assert target.item is not None
    known = target.item.node
    node = await scroll_into_view(action, target.item)
    if node.bounds is None or not is_shown(node):
        raise Refused("not_found", f"{target.label} is not on screen; scroll to it, or open what holds it")
    words = await text_area(action.call, action.window, target.item, target.phrase)
    if words is None and target.phrase and "ocr" in node.states:
        raise Refused("not_found", f"the place of {target.label} is not known; aim by the screenshot's x,y")
    if words is None and known.role == "cell" and await action.is_in_page(known):
        words = await words_of_cell(action.call, action.window, known)
    area = words or node.bounds
    if words is None and known.role == "tree_item" and "expanded" in node.states:
        # Its box may hold its children too, below its own line.
        area = area._replace(height=min(area.height, _LINE_HEIGHT))
    node = replace(node, role=known.role, states=node.states | (known.states & {"clickable"}))
    return node, area.overlap(action.window.bounds) or area


async def reveal_with_room_below(action: Action, target: Target) -> None:
    """For a page's control whose list opens downwards, and would otherwise be out of view."""
    node, area = await reveal(action, target)
    window = action.window.bounds
    if window.bottom - area.bottom < window.height // 4:
        await _scrolled_to_middle(action, node)


async def locate(action: Action, target: Target, *, accept_inner: bool = False) -> Point:
    """A point at which a pointer reaches the target. With `accept_inner`, a control within it will do too."""
    if target.at is not None or target.item is None:
        return target.at or action.window.bounds.center
    if not accept_inner:
        await require_no_open_menu(action, target)
    node, area, reached = await _hit_test(action, target, accept_inner)
    if isinstance(reached, Cover) and await _scrolled_clear(action, node, area, reached):
        node, area, reached = await _hit_test(action, target, accept_inner)
    if isinstance(reached, Cover) and await _fades(action, node, area, reached):
        node, area, reached = await _hit_test(action, target, accept_inner)
    if isinstance(reached, Cover) and await _was_moving(action, node, reached):
        node, area, reached = await _hit_test(action, target, accept_inner)
    is_for_press = isinstance(reached, Point) and not accept_inner
    if is_for_press and await _has_moved_in_coming_forward(action, target, node):
        node, area, reached = await _hit_test(action, target, accept_inner)
    if isinstance(reached, Point):
        return reached
    if reached.inside:
        raise Refused("obscured", f"{target.label} is filled with controls; aim at one of them")
    raise Refused("obscured", f"{target.label} lies under {await _name(action, reached)}; close or answer that first")


async def _has_moved_in_coming_forward(action: Action, target: Target, node: Node) -> bool:
    """Bringing the window to the front takes long enough for a list to change, or to give a row to another entry."""
    if not action.ladder.is_yet_to_come_forward:
        return False
    await action.ladder.come_forward()
    now = await action.inspect(node)
    if node.role in ROWS | CELLS and now.name != node.name:
        raise Refused("stale_element", f"{target.label} is now {title(now)}; read the window again")
    return now.bounds != node.bounds


async def _hit_test(action: Action, target: Target, accept_inner: bool) -> tuple[Node, Rect, Point | Cover]:
    node, area = await reveal(action, target)
    if await _is_sliver(action, node, area) and await _scrolled_to_middle(action, node):
        node, area = await reveal(action, target)
    if not accept_inner and await _hover_in_page(action, area.center):
        node, area = await reveal(action, target)
    reached = await clear_point(action.call, action.window, node, area, accept_inner=accept_inner)
    if isinstance(reached, Point) and (open_list := await _open_list_over(action, node, reached)):
        return node, area, Cover(open_list)
    return node, area, reached


async def _open_list_over(action: Action, node: Node, at: Point) -> Node | None:
    """A browser's hit test may not see one entry above another. But a drop-down's open list is above the page."""
    if node.role not in _MISTAKABLE or not (snapshot := await action.finder.visible()).has_page:
        return None
    items = snapshot.items
    openers = [item.node for item in items if "expanded" in item.node.states and _has_list(item.node)]
    if not openers or position(items, node) is None:
        return None
    with suppress(Refused):
        controlled = {ref for opener in openers for ref in (await action.inspect(opener)).controls}
        if controlled.isdisjoint(holder.ref for holder in (node, *above(items, node))):
            lists = [await action.inspect(item.node) for item in items if item.node.ref in controlled]
            return next((own for own in lists if own.bounds and own.bounds.contains(at) and is_shown(own)), None)
    return None


def _has_list(node: Node) -> bool:
    return node.role == "combo_box" or node.has_popup


async def _hover_in_page(action: Action, at: Point) -> bool:
    """A page may lay itself out again when the pointer arrives, so the pointer comes before the hit test."""
    if not (await action.finder.visible()).has_page or "targeted" not in await action.ladder.routes(Hover(at)):
        return False
    await action.ladder.point(Hover(at))
    return True


async def _scrolled_clear(action: Action, node: Node, area: Rect, cover: Cover) -> bool:
    """What is near an edge may only be under a bar that stays there."""
    window = action.window.bounds
    is_at_edge = abs(area.center.y - window.center.y) > window.height // 5
    return (is_at_edge or cover.node.ref is None) and await _scrolled_to_middle(action, node)


async def _fades(action: Action, node: Node, area: Rect, cover: Cover) -> bool:
    """The backdrop of a page's menu or dialog stays for a moment after that has closed."""
    if cover.inside or cover.node.name or cover.node.is_control or not await action.is_in_page(node):
        return False

    async def is_clear() -> bool:
        return await action.call.accessibility.cover(action.window, node, area.center, exact=True) is None

    return await until(is_clear, REACTION_SECONDS)


async def _was_moving(action: Action, node: Node, cover: Cover) -> bool:
    """While a page's dialog slides or zooms in, another part of it is where the element was said to be."""
    if cover.inside or not await action.is_in_page(node):
        return False
    if not await action.reads_back(node, lambda now: now.bounds != node.bounds, REACTION_SECONDS):
        return False
    await wait_until_placed(action, node)
    return True


async def _is_sliver(action: Action, node: Node, area: Rect) -> bool:
    """Whether so little of a page's element is in view that a click could reach the window's frame."""
    return action.window.bounds.bottom - area.center.y < _FRAME and await action.is_in_page(node)


async def _scrolled_to_middle(action: Action, node: Node) -> bool:
    if not await action.ladder.operate(Reveal(node, to_middle=True)):
        return False
    await wait_until_still(action.call, action.window)
    return True


async def _name(action: Action, cover: Cover) -> str:
    if cover.node.ref is None:
        return "an open menu" if cover.node.role == "menu" else "something that the tree doesn't show"
    for item in (await action.finder.visible()).items:
        if item.node.ref == cover.node.ref:
            return action.at_element(item).label
    return title(cover.node) if cover.node.name else "an overlay"
