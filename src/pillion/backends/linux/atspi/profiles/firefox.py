"""Firefox, in which an element in view is not SHOWING unless it is hit-tested itself, as SVG text is not."""

from collections.abc import Callable
from functools import partial

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.accessible import Accessible, CallQueue, new_accessible, path_in
from pillion.backends.linux.atspi.dbus import Method
from pillion.backends.linux.atspi.frame import CLIPPING_DEPTH, Frame
from pillion.backends.linux.atspi.profiles.default import Profile
from pillion.backends.linux.atspi.scroller import Scroller
from pillion.backends.model import Unavailable
from pillion.input.geometry import Rect
from pillion.tree.node import Node, Role

_MOST_CHILDREN = 40
_LANDMARK = 110
_OVERHANG = 24
"""What sticks out of its parent by no more than this is an ornament."""
_PAGE_OF_ROWS = 0.8


class Firefox(Profile):
    async def add_unlisted(self, frame: Frame, found: dict[str, Accessible]) -> None:
        level = [seen for seen in found.values() if seen.document and seen.state & v.SHOWING]
        while parents := [seen for seen in level if len(seen.node.children) < seen.child_count <= _MOST_CHILDREN]:
            level = await _add_children_in_view(frame, parents, found)

    def queue_details(self, queue: CallQueue, frame: Frame, seen: Accessible) -> None:
        if seen.parent and seen.number == _LANDMARK and not seen.child_count:
            queue.add(seen.parent.path, m.ATTRIBUTES, partial(_note_if_page_of_pdf, seen.node))

    async def finish(self, frame: Frame, everything: list[Accessible], *, whole: bool) -> None:
        """The list of a page's `select` is a drop-down of the window's own, which outlasts its closing by a moment.

        By then it may have lost its attributes, or have gone.
        """
        closed = [seen for seen in everything if not seen.document and _is_closed_drop_down(seen.node)]
        answers = await frame.call_for([seen.path for seen in closed], m.ATTRIBUTES)
        for seen, (attributes,) in zip(closed, answers, strict=True):
            if seen.parent and ("tag" not in (attributes or {}) or attributes.get("id") == "ContentSelectDropdown"):
                seen.parent.node.children = [child for child in seen.parent.node.children if child is not seen.node]

    def queue_chosen_option(self, queue: CallQueue, drop_down: str, menu: str, take: Callable[[str], None]) -> None:
        """Asking a list for its selected child can crash Firefox while the choice changes, so each option is asked."""

        def take_state(option: str, words: list[int]) -> None:
            if v.bits(words) & v.SELECTED:
                take(option)

        def take_options(options: list[tuple[str, str]]) -> None:
            for _, option in options:
                queue.add(option, m.STATE, partial(take_state, option))
                queue.add(option, m.ROLE, partial(take_role, option))

        def take_role(option: str, number: int) -> None:
            if v.role_of(number) == "group":
                queue.add(option, m.CHILDREN, take_options)

        queue.add(menu, m.CHILDREN, take_options)

    async def offered(self, frame: Frame, options: list[Accessible]) -> list[Accessible]:
        """A hidden option or group has the same states as the others."""
        answers = await frame.call_for([option.path for option in options], m.ATTRIBUTES)
        displays = [(attributes or {}).get("display") for (attributes,) in answers]
        return [option for option, display in zip(options, displays, strict=True) if display != "none"]

    async def is_in_view(self, frame: Frame, path: str, bounds: Rect) -> bool:
        ancestors = (await frame.ancestry(path, CLIPPING_DEPTH))[1:]
        facts = await frame.call_for(ancestors, m.STATE, frame.extents)
        areas = [frame.on_screen(extents) for state, extents in facts if v.bits(state) & v.SHOWING]
        return bool(areas) and all(area and area.contains(bounds.center) for area in [*areas, frame.window.bounds])

    async def content_bounds(self, frame: Frame, path: str, role: Role) -> Rect | None:
        """A list that is laid out as its content alone has no box."""
        first = await frame.call(path, m.child_at(0)) if role == "list" else None
        if not first or first[1] == m.NULL:
            return None
        number, words, extents = await frame.call_each(first[1], m.ROLE, m.STATE, frame.extents)
        return frame.on_screen(extents) if v.role_of(number) == "group" and v.bits(words) & v.SHOWING else None

    async def scrolls(self, frame: Frame, candidate: Scroller) -> bool:
        """It has no action for scrolling, but lets a box that scrolls take the focus."""
        is_list = v.role_of(candidate.number) in v.LISTS and bool(candidate.state & v.FOCUSABLE)
        return is_list or await _overflows(frame, candidate)

    async def calls_to_scroll(
        self, frame: Frame, scroller: Scroller, pages: int, pixels: int
    ) -> list[tuple[str, Method]]:
        """It ignores the transform by which a grid places its rows, so what holds them is moved."""
        inner = await frame.call(scroller.inner, m.EXTENTS[m.SCREEN])
        outer = await frame.call(scroller.path, m.EXTENTS[m.SCREEN])
        if not (inner and outer):
            raise Unavailable("the list has no place")
        distance = pixels or pages * int(_PAGE_OF_ROWS * scroller.box.height)
        move_rows = scroller.inner, m.scroll_to(inner[0], inner[1] - distance)
        # What the box can't take of the distance scrolls the page.
        put_page_back = scroller.path, m.scroll_to(outer[0], outer[1])
        return [move_rows, put_page_back]


def _note_if_page_of_pdf(region: Node, attributes_of_parent: dict[str, str]) -> None:
    """The PDF viewer has a region for each page, and fills only those that are near the view."""
    if "pdfViewer" in attributes_of_parent.get("class", "").split():
        region.partial = True
        region.gap = "a PDF's pages have text only while they are near the view"


def _is_closed_drop_down(node: Node) -> bool:
    """Its entries may go before its state changes."""
    return node.role == "combo_box" and ("collapsed" in node.states or not any(below.name for below in node.walk()))


async def _overflows(frame: Frame, holder: Scroller) -> bool:
    ends = await frame.call_each(holder.path, m.child_at(0), m.child_at(holder.child_count - 1))
    places = [place for place in await frame.places([end[1] for end in ends if end]) if place]
    return any(place.y < holder.box.y - _OVERHANG or place.bottom > holder.box.bottom + _OVERHANG for place in places)


async def _add_children_in_view(
    frame: Frame, parents: list[Accessible], found: dict[str, Accessible]
) -> list[Accessible]:
    """Adds the missing children that lie within their parent and the window, and gives them."""
    answers = await frame.call_for([parent.path for parent in parents], m.CHILDREN, frame.extents)
    children: dict[str, list[str]] = {}
    missing: dict[str, tuple[Accessible, Rect | None]] = {}
    for parent, (listed, extents) in zip(parents, answers, strict=True):
        children[parent.path] = [path for _, path in listed or []]
        area = frame.on_screen(extents)
        view = area and area.overlap(frame.window.bounds)
        if parent.node.role not in ("combo_box", "menu"):
            missing |= {path: (parent, view) for path in children[parent.path] if path not in found}
    places = await frame.places(list(missing))
    in_view = {
        path: parent
        for (path, (parent, view)), place in zip(missing.items(), places, strict=True)
        if view and place and _shows_in(place, view)
    }
    added = await _visible_ones(frame, in_view)
    found.update((seen.path, seen) for seen in added)
    for parent in parents:
        if any(seen.parent is parent for seen in added):
            own = [found[path].node for path in children[parent.path] if path in found and found[path].parent is parent]
            floating = [child for child in parent.node.children if path_in(child) not in children[parent.path]]
            parent.node.children = own + floating
    return added


def _shows_in(place: Rect, view: Rect) -> bool:
    """The content of a scrolling box is taller than the box."""
    return view.contains(place.center) or (place.height > view.height and view.overlap(place) is not None)


async def _visible_ones(frame: Frame, parents: dict[str, Accessible]) -> list[Accessible]:
    """`parents` has the parent of each object that is to be read."""
    facts = await frame.call_for(list(parents), m.ROLE, m.STATE, m.NAME, m.CHILD_COUNT)
    visible = []
    for (path, parent), (number, words, name, count) in zip(parents.items(), facts, strict=True):
        if v.bits(words) & v.VISIBLE:
            seen = new_accessible(frame, path, number, v.bits(words), name)
            seen.parent = parent
            seen.document = parent.document
            seen.child_count = count or 0
            visible.append(seen)
    return visible
