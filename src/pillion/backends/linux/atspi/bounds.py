"""Finds where an element really is on the screen, and how much of it can be seen."""

from typing import NamedTuple

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.frame import CLIPPING_DEPTH, Frame
from pillion.backends.linux.atspi.profiles import profile_of
from pillion.input.geometry import Rect
from pillion.tree.node import CHECKABLE, Role

_POPOVER_ARROW = 16


class Placement(NamedTuple):
    bounds: Rect | None
    is_shown: bool


async def placement_of(frame: Frame, path: str, role: Role, state: int, reported: Rect | None) -> Placement:
    profile = profile_of(frame)
    if reported is None:
        content = await profile.content_bounds(frame, path, role)
        return Placement(content, is_shown=content is not None)
    is_shown = bool(state & v.SHOWING) or not frame.toolkit.reports_showing
    if not is_shown and state & v.VISIBLE:
        is_shown = await profile.is_in_view(frame, path, reported)
    if is_shown and frame.toolkit.scrolled_is_showing and not frame.window.hidden:
        return await _clipped_by_ancestors(frame, path, reported)
    if is_shown and frame.toolkit.web and role in CHECKABLE and await _is_outside_page(frame, path, reported):
        return Placement(reported, is_shown=False)
    if is_shown and frame.toolkit.web:
        return Placement(await _part_in_scrolling_boxes(frame, path, reported), is_shown=True)
    if bounds := await profile.true_bounds(frame, path, role, reported):
        return Placement(bounds, is_shown)
    return Placement(reported, is_shown=False)


async def _is_outside_page(frame: Frame, path: str, bounds: Rect) -> bool:
    """An input that its widget clips may be called showing while the widget is scrolled away."""
    ancestors = (await frame.ancestry(path))[1:]
    for number, extents in await frame.call_for(ancestors, m.ROLE, frame.extents):
        page = frame.on_screen(extents)
        if v.role_of(number) == "document" and page and not page.contains(bounds.center):
            return True
    return False


async def _part_in_scrolling_boxes(frame: Frame, path: str, bounds: Rect) -> Rect:
    """A page's element keeps its whole extents when a scrolling box cuts it off. One wholly outside is positioned."""
    for outer in await frame.places((await frame.ancestry(path, CLIPPING_DEPTH))[1:]):
        if outer and outer.height > bounds.height:
            part = bounds.overlap(outer)
            if part and min(part.width, part.height) > 1:
                bounds = part
    return bounds


async def _clipped_by_ancestors(frame: Frame, path: str, bounds: Rect) -> Placement:
    """It is shown if its middle lies within its ancestors. If it is larger than one, only the visible part counts."""
    area = bounds
    is_shown = True
    popups = await frame.popups() if frame.toolkit.window_coordinates else []
    async for ancestor in frame.ancestors(path):
        number, extents = await frame.call_each(ancestor, m.ROLE, frame.extents)
        role = v.role_of(number)
        outer = frame.on_screen(extents)
        if role in v.LISTS and await _has_stale_extents(frame, path):
            return Placement(None, is_shown=False)
        if outer and (popup := _popup_of_size(frame, popups, outer)):
            # GTK 4 reports a popover's position as if it were inside its window, so the real popup's is used.
            return Placement(bounds.moved(popup.x - outer.x, popup.bottom - outer.bottom), is_shown)
        if role in ("menu", "combo_box"):
            break
        if outer and not outer.contains(area.center):
            part = area.overlap(outer)
            is_larger = area.width > outer.width or area.height > outer.height
            is_shown = is_shown and part is not None and is_larger
            area = part or area
    return Placement(area if is_shown else bounds, is_shown)


async def _has_stale_extents(frame: Frame, path: str) -> bool:
    if not frame.toolkit.stale_row_extents:
        return False
    extents = await frame.call(path, frame.extents)
    return not (extents and await frame.call(path, m.holds_middle_of(extents)))


def _popup_of_size(frame: Frame, popups: list[Rect], area: Rect) -> Rect | None:
    tolerance = _POPOVER_ARROW * frame.scale
    fitting = (popup for popup in popups if popup.width == area.width and abs(popup.height - area.height) <= tolerance)
    return next(fitting, None)
