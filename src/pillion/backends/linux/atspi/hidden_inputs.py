"""A page may hide a check box, a slider or a drop-down's input. That then has the box of the widget drawn for it."""

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.accessible import Accessible, new_accessible
from pillion.backends.linux.atspi.frame import Frame
from pillion.backends.linux.atspi.page_scrolling import scroller_of
from pillion.input.geometry import Rect
from pillion.tree.node import CHECKABLE, FIELDS, Node

_INVISIBLE = 3
_TINY = 12
_TALLEST_WIDGET = 64
_DEPTH = 3
_MOST_IN_WIDGET = 40
_MOST_PARTS = 4
"""A widget has no more children than this."""


async def note_hidden_input(frame: Frame, path: str, node: Node, state: int) -> bool:
    """Whether the node, which has its own bounds, is such an input. If so, it takes the widget's place."""
    own = node.bounds
    if not _may_be_hidden(node, state, own):
        return False
    ancestors = (await frame.ancestry(path, _DEPTH + 1))[1:]
    facts = await frame.call_for(ancestors, m.ROLE, m.STATE, frame.extents)
    for ancestor, (number, words, extents) in zip(ancestors, facts, strict=True):
        box = frame.on_screen(extents)
        if box is None or _is_tiny(box):
            continue
        is_its_own = number == v.LABEL or _lies_in(box, node)
        if not (v.bits(words) & v.SHOWING and box.height <= _TALLEST_WIDGET and is_its_own):
            return False
        if await _holds_other_input(frame, ancestor, path) or await _is_scrolled_away(frame, ancestor, box, own):
            return False
        if node.role in CHECKABLE and number != v.LABEL:
            box = await _label_within(frame, path, box) or _part_near(box, own)
        node.bounds = box
        node.states -= {"offscreen", "editable"}
        node.is_hidden_input = True
        return True
    return False


async def _is_scrolled_away(frame: Frame, holder: str, box: Rect, own: Rect | None) -> bool:
    """An ordinary input is not showing either, in a row of which only an edge is in view."""
    if own is None or _is_tiny(own):
        return False
    scroller = await scroller_of(frame, holder)
    return not (scroller.box if scroller else frame.window.bounds).contains(box.center)


def _lies_in(box: Rect, hidden: Node) -> bool:
    """A drop-down may push its input aside, so that no caret shows."""
    own = hidden.bounds
    if _is_of_drop_down(hidden):
        return own is None or box.y <= own.y < box.bottom
    return own is not None and box.overlap(own) is not None


async def add_hidden_inputs(frame: Frame, found: dict[str, Accessible]) -> None:
    """Adds those that are missing from a read of what is showing."""
    parents = [seen for seen in found.values() if _may_hold_one(seen)]
    listed = await frame.children_of([parent.path for parent in parents])
    for parent, children in zip(parents, listed, strict=True):
        for place, child in enumerate(children):
            if child not in found and (seen := await _hidden_input_at(frame, child)) and seen.path not in found:
                seen.parent = parent
                seen.document = parent.document
                found[seen.path] = seen
                parent.node.children.insert(place, seen.node)


async def _hidden_input_at(frame: Frame, path: str) -> Accessible | None:
    """The element if it is one, or else the only child of a box that hides it."""
    asking = (m.ROLE, m.STATE, m.NAME, frame.extents, m.CHILD_COUNT)
    number, words, name, extents, count = await frame.call_each(path, *asking)
    seen = new_accessible(frame, path, number, v.bits(words), name, shown=False)
    bounds = seen.node.bounds = frame.on_screen(extents)
    if seen.node.role == "group" and count == 1 and bounds and _is_tiny(bounds):
        only = await frame.call(path, m.child_at(0))
        return await _hidden_input_at(frame, only[1]) if only else None
    return seen if await note_hidden_input(frame, path, seen.node, seen.state) else None


async def note_drawn_in_label(frame: Frame, path: str, node: Node) -> None:
    """A widget that is drawn in a label may listen there, and keep a click on its input from reaching the label."""
    ancestors = (await frame.ancestry(path, _DEPTH))[1:]
    facts = await frame.call_for(ancestors, m.ROLE, m.CHILD_COUNT, frame.extents)
    for depth, (number, count, extents) in enumerate(facts):
        box = frame.on_screen(extents)
        is_drawn = depth > 0 or (count or 0) > 1
        if number == v.LABEL and is_drawn and box and not _is_tiny(box) and box.height <= _TALLEST_WIDGET:
            node.bounds = box
            node.is_hidden_input = True
            return


async def _label_within(frame: Frame, path: str, box: Rect) -> Rect | None:
    labels = v.related(await frame.call(path, m.RELATIONS), v.LABELLED_BY)
    for number, extents in await frame.call_for(labels, m.ROLE, frame.extents):
        area = frame.on_screen(extents)
        if number == v.LABEL and area and not _is_tiny(area) and box.contains(area.center):
            return area
    return None


def _part_near(box: Rect, hidden: Rect | None) -> Rect:
    """The box may be as wide as the page, and take a click only at the input's end."""
    if hidden is None:
        return box
    reach = 2 * box.height
    return box.overlap(Rect(hidden.x - reach, box.y, hidden.width + 2 * reach, box.height)) or box


async def _holds_other_input(frame: Frame, box: str, path: str) -> bool:
    level = [box]
    for _ in range(_DEPTH):
        level = [child for children in await frame.children_of(level) for child in children if child != path]
        if len(level) > _MOST_IN_WIDGET or any(role in CHECKABLE | FIELDS for role in await frame.roles(level)):
            return True
    return False


def _may_hold_one(seen: Accessible) -> bool:
    is_plain = seen.number in (v.LABEL, v.SECTION)
    return bool(seen.document and is_plain and len(seen.node.children) < seen.child_count <= _MOST_PARTS)


def _may_be_hidden(node: Node, state: int, bounds: Rect | None) -> bool:
    if not state & v.VISIBLE:
        return False
    if bounds is None:
        return node.role in CHECKABLE or node.role == "combo_box"
    if _is_of_drop_down(node):
        # A field for searching may be narrow while it is empty, but it is as tall as its text.
        is_small = bounds.height <= _INVISIBLE if state & v.EDITABLE else _is_tiny(bounds)
        return is_small or not state & v.SHOWING
    is_unseen = not state & v.SHOWING or min(bounds.width, bounds.height) <= _INVISIBLE
    return is_unseen and (node.role in CHECKABLE or node.role == "slider")


def _is_of_drop_down(node: Node) -> bool:
    return node.role == "combo_box" or (node.role == "text_field" and node.has_popup and "readonly" in node.states)


def _is_tiny(box: Rect) -> bool:
    return min(box.width, box.height) <= _TINY
