"""Finds where an element is on top, and which controls are covered."""

from collections import defaultdict
from dataclasses import replace

from pillion.backends.model import Window
from pillion.backends.protocols import Cover
from pillion.contract.errors import Refused
from pillion.input.geometry import Point, Rect
from pillion.runtime.call import Call
from pillion.tree.node import Node
from pillion.tree.outline import Item, ancestors, subtree
from pillion.tree.query import folded
from pillion.tree.sentences import text_of

_FLOATING = ("dialog", "alert")
_MOST_CONFIRMED = 4
_MOST_COMPARED = 400


def points_in(area: Rect) -> list[Point]:
    """The middle, and then places near the edges and corners."""
    dx, dy = min(area.width // 4, 10), min(area.height // 4, 10)
    xs = area.center.x, area.x + dx, area.right - 1 - dx
    return list(dict.fromkeys(Point(x, y) for y in (area.center.y, area.y + dy, area.bottom - 1 - dy) for x in xs))


async def clear_point(call: Call, window: Window, node: Node, area: Rect, *, accept_inner: bool) -> Point | Cover:
    """A point of the area at which the element is on top, or else what covers its middle.

    A control within the element is avoided, unless it fills the element, as the link in a tab may.
    """
    covers: dict[Point, Cover] = {}
    for point in points_in(area):
        if any(cover.node.bounds and cover.node.bounds.contains(point) for cover in covers.values()):
            continue
        cover = await call.accessibility.cover(window, node, point, exact=True)
        if cover is None or (cover.inside and accept_inner):
            return point
        covers[point] = cover
    inner = {cover.node.ref: point for point, cover in reversed(covers.items()) if cover.inside}
    return next(iter(inner.values())) if len(inner) == 1 else next(iter(covers.values()))


async def text_area(call: Call, window: Window, item: Item, phrase: str) -> Rect | None:
    """Where the words are that a pointer is meant for: the `phrase` if there is one, else the start of the text."""
    node = item.node
    if phrase:
        holder = next((piece for piece in node.pieces if folded(phrase) in folded(text_of(piece))), node)
        return await call.accessibility.text_bounds(window, holder.ref, phrase)
    if node.role in ("text", "heading") and not node.is_control and (first := _first_words(node)):
        return await call.accessibility.text_bounds(window, first.ref, text_of(first))
    return None


async def words_of_cell(call: Call, window: Window, cell: Node) -> Rect | None:
    """A page's cell may be much wider than the words in it, and only those may take the click."""
    if first := _first_words(cell):
        return await call.accessibility.text_bounds(window, first.ref, text_of(first))
    return await call.accessibility.text_bounds(window, cell.ref, cell.name) if cell.name else None


def _first_words(node: Node) -> Node | None:
    return next((piece for piece in node.pieces if not piece.is_control and text_of(piece).strip()), None)


async def marked_covered(call: Call, window: Window, items: list[Item]) -> list[Item]:
    """Marks the controls that lie under another control, a dialog or a page's backdrop."""
    covered = {*await _under_elements(call, window, items), *await _under_backdrop(call, window, items)}
    return [_as_covered(item) if at in covered else item for at, item in enumerate(items)]


def _as_covered(item: Item) -> Item:
    return replace(item, node=replace(item.node, states=item.node.states | {"covered"}))


async def _under_elements(call: Call, window: Window, items: list[Item]) -> list[int]:
    """Their boxes tell which they may be, and a hit test confirms each cover once."""
    placed = {
        at: item.node.bounds
        for at, item in enumerate(items)
        if item.node.bounds and item.node.ref is not None and (item.node.is_control or item.node.role in _FLOATING)
    }
    boxes = list(placed.items())[:_MOST_COMPARED]
    under = defaultdict[int, list[int]](list)
    for at, area in boxes:
        for other, outer in boxes:
            # The first comparisons rule most pairs out cheaply.
            is_within = outer.y <= area.y < outer.y + outer.height and outer != area and outer.overlap(area) == area
            if is_within and items[at].node.is_control and other not in ancestors(items, at):
                under[other].append(at)
    covered = []
    for lower in sorted(under.values(), key=len, reverse=True)[:_MOST_CONFIRMED]:
        cover = await call.accessibility.cover(window, items[lower[0]].node, placed[lower[0]].center, exact=True)
        if cover and cover.node.ref is not None and not cover.inside:
            covered += lower
    return covered


async def _under_backdrop(call: Call, window: Window, items: list[Item]) -> list[int]:
    """A backdrop covers a run of the page's controls, so one sample finds it, and a few more find the run's ends."""
    page = next((at for at, item in enumerate(items) if item.node.is_page), None)
    inside = [] if page is None else range(page + 1, page + len(subtree(items, page)))
    controls = [at for at in inside if items[at].node.is_control and items[at].node.bounds]
    if not controls:
        return []
    nodes = [items[at].node for at in controls]
    run = await _covered_run(call, window, nodes, exact=False)
    # A busy browser repeats its last answer, so a run in which nothing was ever found on top is tested again.
    if len(run) == len(nodes) and await _cover_of(call, window, nodes[-1], exact=True) is None:
        run = await _covered_run(call, window, nodes, exact=True)
    return [controls[place] for place in run]


async def _covered_run(call: Call, window: Window, controls: list[Node], *, exact: bool) -> range:
    sample = len(controls) // 3
    backdrop = await _cover_of(call, window, controls[sample], exact=exact)
    if backdrop is None:
        return range(0)

    async def is_covered(place: int) -> bool:
        cover = await _cover_of(call, window, controls[place], exact=exact)
        # A control within the backdrop is not under it. A hit on what holds a control gives a cover with no element.
        return cover is not None and (cover.ref is not None or backdrop.ref is None)

    async def last_covered(covered: int, clear: int) -> int:
        while abs(clear - covered) > 1:
            middle = (covered + clear) // 2
            covered, clear = (middle, clear) if await is_covered(middle) else (covered, middle)
        return covered

    return range(await last_covered(sample, -1), await last_covered(sample, len(controls)) + 1)


async def _cover_of(call: Call, window: Window, control: Node, *, exact: bool) -> Node | None:
    assert control.bounds is not None
    try:
        cover = await call.accessibility.cover(window, control, control.bounds.center, exact=exact)
    except Refused:
        return None
    return None if cover is None or cover.inside else cover.node
