"""Finds what a pointer would reach in place of an element. A page's elements are left to `page_hit_test.py`."""

import asyncio

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.aim import Aim, described
from pillion.backends.linux.atspi.frame import Frame, is_near
from pillion.backends.linux.atspi.page_hit_test import PageHitTest
from pillion.backends.protocols import Cover
from pillion.input.geometry import Point, Rect
from pillion.tree.node import CONTROLS, Node, Role

_MOST_SIBLINGS = 60
_IN_POPUPS: frozenset[Role] = frozenset({"menu", "menu_item", "combo_box", "option", "alert", "tooltip"})
_STACKING: frozenset[Role] = frozenset({"group", "window", "dialog"})
_COVERING: frozenset[Role] = CONTROLS - {"menu"} | {"window"}
"""Labels and bare containers may let clicks through. A window among siblings is an inner one, as in Qt's MDI area."""


async def cover_at(frame: Frame, path: str, node: Node, at: Point, *, exact: bool) -> Cover | None:
    page_test = PageHitTest(frame, at, exact=exact)
    await page_test.start()
    ancestry, open_popups = await asyncio.gather(frame.ancestry(path), frame.popups())
    aim = Aim(node, ancestry, await frame.roles(ancestry))
    if popups := [popup for popup in open_popups if popup.contains(at)]:
        return None if await _is_in_popup(frame, aim, popups[-1]) else Cover(Node(None, "menu"))
    if frame.toolkit.hit_test == "geometry":
        return None if _is_entry(aim) else await _drawn_later(frame, aim, at)
    if frame.toolkit.hit_test == "none" or "document" not in aim.roles:
        return None
    return await page_test.cover(aim)


async def _is_in_popup(frame: Frame, aim: Aim, popup: Rect) -> bool:
    if frame.toolkit.window_coordinates or aim.ancestry[-1] != frame.top.path:
        # Its position can't be compared with the popup's.
        return True
    if not _IN_POPUPS.isdisjoint(aim.roles):
        return True
    return any(place and is_near(place, popup) for place in await frame.places(aim.ancestry[:-1]))


def _is_entry(aim: Aim) -> bool:
    """On Wayland, popups are not listed, and their entries are drawn above the window's controls."""
    role, *above = aim.roles
    return role in ("option", "menu_item") or "menu" in above or {"combo_box", "list"} <= set(aim.roles)


async def _drawn_later(frame: Frame, aim: Aim, at: Point) -> Cover | None:
    """A control or an inner window at the point that is drawn after the element."""
    level = await _later_siblings(frame, aim)
    while level := await _shown_at(frame, level, at):
        nodes = await described(frame, level)
        if covers := [node for node in nodes if node.role in _COVERING]:
            return Cover(covers[-1])
        groups = [path for path, node in zip(level, nodes, strict=True) if node.role in ("group", "alert", "dialog")]
        level = [path for children in await frame.children_of(groups) for path in children]
    return None


async def _later_siblings(frame: Frame, aim: Aim) -> list[str]:
    """Those of the element, and of each of its ancestors."""
    child_of = {
        parent: child
        for child, parent, role in zip(aim.ancestry, aim.ancestry[1:], aim.roles[1:], strict=False)
        if role in _STACKING
    }
    counts = await frame.call_for(list(child_of), m.CHILD_COUNT)
    parents = [parent for parent, (count,) in zip(child_of, counts, strict=True) if 1 < (count or 0) <= _MOST_SIBLINGS]
    later: list[str] = []
    for parent, children in zip(parents, await frame.children_of(parents), strict=True):
        if child_of[parent] in children:
            later += children[children.index(child_of[parent]) + 1 :]
    return later


async def _shown_at(frame: Frame, paths: list[str], at: Point) -> list[str]:
    places = await frame.places(paths)
    there = [path for path, place in zip(paths, places, strict=True) if place and place.contains(at)]
    if not frame.toolkit.reports_showing:
        return there
    states = await frame.call_for(there, m.STATE)
    return [path for path, (state,) in zip(there, states, strict=True) if v.bits(state) & v.SHOWING]
