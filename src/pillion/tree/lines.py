"""Finds the elements of a page that a person sees as one row. A page's tree often leaves the row's own box out."""

import math

from pillion.input.geometry import Rect
from pillion.tree.node import CONTROLS, Node, Role

_IN_LINES: frozenset[Role] = CONTROLS - {"text_area", "menu", "menu_item", "option"} | {
    "text", "heading", "image", "progress_bar", "group",
}  # fmt: skip
_TALLEST = 100
_MOST_WITHIN = 4
"""An element that holds more than this has lines of its own."""
_TIGHT = 8
"""The widest gap between a title and the text or the control below it that belongs to it."""
_MOST_STACKED = 3
_SLACK = 3


def lines_of(siblings: list[Node]) -> list[list[Node]]:
    """All of them, in their order. One whose place is not known is a line by itself."""
    lines: list[list[Node]] = []
    for line in _side_by_side(siblings):
        count = _texts_belonging_to(line, lines[-_MOST_STACKED:])
        above = [node for earlier in lines[len(lines) - count :] for node in earlier]
        lines[len(lines) - count :] = [above + line]
    return lines


def area_of(nodes: list[Node]) -> Rect | None:
    """The box around those whose place is known."""
    boxes = [node.place for node in nodes if node.place]
    if not boxes:
        return None
    left, top = min(box.x for box in boxes), min(box.y for box in boxes)
    return Rect(left, top, max(box.right for box in boxes) - left, max(box.bottom for box in boxes) - top)


def are_level(one: Rect, other: Rect) -> bool:
    shared = min(one.bottom, other.bottom) - max(one.y, other.y)
    return shared > min(one.height, other.height) / 3


def is_just_above(text: Rect, box: Rect, reach: int = _TIGHT) -> bool:
    return -3 <= box.y - text.bottom <= reach and text.x < box.right and box.x < text.right


def _place(node: Node) -> Rect | None:
    """None for what can't share a line."""
    if node.role not in _IN_LINES or node.place is None or node.place.height > _TALLEST:
        return None
    if node.children and (node.role == "group" or len(node.children) > _MOST_WITHIN):
        return None
    return None if any(child.children for child in node.children) else node.place


def _place_after(line: list[Node], node: Node) -> Rect | None:
    """A drawn control of one line, such as a drop-down, may follow its row's text. A card stays by itself."""
    if node.role != "group" or not node.is_control or not 0 < len(node.children) <= _MOST_WITHIN:
        return None
    parts = [None if child.children else child.place for child in node.children]
    is_one_line = all(part and parts[0] and are_level(parts[0], part) for part in parts)
    follows_text = any(other.role == "text" and not other.is_control for other in line)
    return node.place if is_one_line and follows_text and node.place and node.place.height <= _TALLEST else None


def _side_by_side(siblings: list[Node]) -> list[list[Node]]:
    lines: list[list[Node]] = []
    band: Rect | None = None
    control: Rect | None = None
    for node in siblings:
        place = _place(node)
        if band and not place and (beside := _place_after(lines[-1], node)) and are_level(band, beside):
            place = beside
        # What lies above the row's control is the top of the next column.
        if place and band and are_level(band, place) and not (control and place.bottom <= control.y):
            lines[-1].append(node)
            top = min(band.y, place.y)
            band = band._replace(y=top, height=max(band.bottom, place.bottom) - top)
        else:
            lines.append([node])
            band, control = place, None
        if node.is_control:
            control = place
    return lines


def _texts_belonging_to(line: list[Node], earlier: list[list[Node]]) -> int:
    """How many of the lines before it are the title and the description of its control."""
    at = next((at for at, node in enumerate(line) if node.is_control), None)
    control = None if at is None else _place(line[at])
    if control is None or not earlier:
        return 0
    stack = line[:at]
    misfits = {0: _misfit(area_of(stack), control)}
    for count, above in enumerate(reversed(earlier), 1):
        area, below = _area_of_text(above), area_of(stack)
        if area is None or area.right > control.x + 2 or (below and below.y - area.bottom > _TIGHT):
            break
        stack = above + stack
        misfits[count] = _misfit(area_of(stack), control)
    least = min(misfits.values())
    if least < math.inf and (best := max(count for count, misfit in misfits.items() if misfit <= least + _SLACK)):
        return best
    title = _area_of_text(earlier[-1])
    has_text = any(not node.is_control for node in line)
    is_titled = title and earlier[-1][0].role != "heading" and is_just_above(title, control)
    return int(bool(is_titled) and not has_text)


def _area_of_text(line: list[Node]) -> Rect | None:
    is_text = all(_place(node) and not node.is_control for node in line)
    return area_of(line) if is_text else None


def _misfit(texts: Rect | None, control: Rect) -> float:
    """A control is set beside the middle of its texts, or beside their top."""
    if texts is None or not are_level(texts, control):
        return math.inf
    return min(abs(texts.center.y - control.center.y), abs(texts.y - control.y) + _TIGHT)
