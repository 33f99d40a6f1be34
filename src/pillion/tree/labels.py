"""Matches inputs to the texts that label them, where the app has not."""

import itertools
import re
from dataclasses import replace

from pillion.input.geometry import Rect
from pillion.tree.lines import is_just_above, lines_of
from pillion.tree.node import CHECKABLE, FIELDS, Node, Role

_NAMED_BY_LABEL: frozenset[Role] = FIELDS | {"slider", "switch"}
_INPUTS = _NAMED_BY_LABEL | CHECKABLE
_LABEL_REACH = 250
_REACH_BELOW = 12
_REACH_BESIDE = 16
_LONGEST_LABEL = 59
_LONGEST_TITLE = 120
_STATE_OR_FIGURE = re.compile(r"(?i)^(on|off|yes|no|(en|dis)abled|(in)?active|paused)$|\d")
NEARBY = 2
"""How many places from its control a label may be, to be dropped for having that control's name."""


def is_caption(node: Node) -> bool:
    return node.role in ("text", "image") and not (node.children or node.value or "clickable" in node.states)


def labelled(siblings: list[Node], parent: Node, group: str) -> list[Node]:
    """Names each unnamed input after its label, and drops the labels that the name of their input repeats.

    A field that has the name of its `group` counts as unnamed.
    """
    if not any(node.role in _INPUTS for node in siblings):
        return siblings
    texts = [node for node in siblings if _is_text(node)]
    if not texts:
        return siblings
    if any(text.inline or text.pieces for text in texts):
        labels = _labels_in_page(siblings, group, is_in_widget="clickable" in parent.states)
    else:
        labels = _labels_in_window(siblings, texts, group)
    named = [_named_after(labels[id(node)], node) if id(node) in labels else node for node in siblings]
    repeated = {id(_repeated_label(named, at)) for at, node in enumerate(named) if node.role in _INPUTS}
    return [node for node in named if id(node) not in repeated]


def _is_text(node: Node) -> bool:
    return node.role == "text" and is_caption(node)


def _named_after(label: Node, node: Node) -> Node:
    return replace(node, name=_without_colon(label), label=label.ref, is_name_made_up=False)


def _without_colon(node: Node) -> str:
    return node.name.rstrip(": ")


def _repeated_label(siblings: list[Node], at: int) -> Node | None:
    """An equal text that is further away says something else."""
    control = siblings[at]
    name = _without_colon(control)
    places = sorted(range(max(at - NEARBY, 0), min(at + NEARBY + 1, len(siblings))), key=lambda place: abs(place - at))
    own = [node for node in siblings if node.ref == control.label] if control.label is not None else []
    for node in own or [siblings[place] for place in places]:
        if _is_text(node) and _without_colon(node) == name:
            return node
    return None


def _labels_in_window(siblings: list[Node], texts: list[Node], group: str) -> dict[int, Node]:
    """By the `id` of the input."""
    labels = {}
    for at, node in enumerate(siblings):
        is_unnamed_field = node.role in _NAMED_BY_LABEL and node.name in ("", group)
        if is_unnamed_field and (label := _label_of(node, siblings[at - 1] if at else None, texts)):
            labels[id(node)] = label
    return labels


def _label_of(field: Node, previous: Node | None, texts: list[Node]) -> Node | None:
    """The nearest text. Without positions, the one just before the field if that ends in a colon."""
    if field.bounds and any(text.bounds for text in texts):
        return _nearest(field.bounds, texts)
    if previous and previous.role == "text" and previous.name.endswith(":"):
        return previous
    return None


def _nearest(field: Rect, texts: list[Node]) -> Node | None:
    short = [text for text in texts if len(text.name) <= _LONGEST_LABEL]
    gaps = [(_gap(text.bounds, field), text) for text in short if text.bounds]
    gap, nearest = min(gaps, key=lambda pair: pair[0], default=(_LABEL_REACH, None))
    return nearest if gap < _LABEL_REACH else None


def _gap(label: Rect, field: Rect) -> int:
    """How far a label is from a field that is beside it, or just below it."""
    if field.y <= label.center.y < field.bottom and label.right <= field.x + 2:
        return field.x - label.right
    if abs(label.x - field.x) <= 8 and -2 <= field.y - label.bottom <= _REACH_BELOW and label.width <= field.width:
        return _LABEL_REACH - 1
    return _LABEL_REACH


def _labels_in_page(siblings: list[Node], group: str, *, is_in_widget: bool) -> dict[int, Node]:
    """By the `id` of the input."""
    if not any(_is_unnamed(node, group) for node in siblings):
        return {}
    if len(siblings) == 2 and siblings[0].role in CHECKABLE and siblings[1].is_label:
        return {id(siblings[0]): siblings[1]}
    labels = {}
    previous: list[Node] = []
    following = {id(node): after for node, after in itertools.pairwise(siblings)}
    for line in lines_of(siblings):
        for at, node in enumerate(line):
            if not _is_unnamed(node, group):
                continue
            if node.role in CHECKABLE:
                label = _title_of_toggle(line, at)
            else:
                label = _label_in_line(line, at, is_in_widget=is_in_widget) or _label_before(node, previous, at)
            if label and not _names_neighbour(label, following.get(id(node))):
                labels[id(node)] = label
        previous = line
    return labels


def _names_neighbour(label: Node, neighbour: Node | None) -> bool:
    """A widget that is drawn in an input's place may have taken its label, and left the input unseen beside it."""
    parts = [neighbour, *neighbour.children] if neighbour else []
    return any(part.role in _INPUTS and part.name == _without_colon(label) and not part.label for part in parts)


def _is_unnamed(node: Node, group: str) -> bool:
    if node.role in _NAMED_BY_LABEL:
        return node.name in ("", group)
    is_button = node.role == "toggle_button" and not node.looks_like_switch
    return node.role in CHECKABLE and not is_button and not node.name


def _has_words(node: Node) -> bool:
    """Initials in an avatar, and icons, name nothing."""
    is_initials = len(node.name) <= 2 and node.name.isupper()
    is_title = node.role in ("text", "heading") and not node.is_name_made_up and len(node.name) <= _LONGEST_TITLE
    return is_title and any(map(str.isalpha, node.name)) and not is_initials


def _title_of_toggle(line: list[Node], at: int) -> Node | None:
    """A check box that leads a row of other things selects the row, and is not what the row's first text names."""
    toggles = [node for node in line if node.role in CHECKABLE]
    if toggles == [line[0]] and (line[0].role == "switch" or line[0].looks_like_switch):
        return next(filter(_has_words, _until_control(line[1:])), None)
    if line[0].role in CHECKABLE:
        own = _until_control(line[at + 1 :])
        is_list_of_choices = all(node.role in CHECKABLE or not node.is_control for node in line)
        return own[0] if is_list_of_choices and 1 <= len(own) <= 2 and _has_words(own[0]) else None
    before = line[:at] if len(toggles) == 1 else _until_control(line[:at][::-1])[::-1]
    if len(before) > 1 and _is_own_label(before[-1], before[-2], line[at]):
        return before[-1]
    return next(filter(_has_words, before), None)


def _is_own_label(text: Node, previous: Node, toggle: Node) -> bool:
    """Whether the text stands close to the toggle, and well apart from the rest of the row."""
    if not (text.place and previous.place and toggle.place and _has_words(text)):
        return False
    is_close = 0 <= toggle.place.x - text.place.right <= _REACH_BESIDE
    is_apart = text.place.x - previous.place.right > 2 * _REACH_BESIDE
    return is_close and is_apart and not _STATE_OR_FIGURE.search(text.name)


def _until_control(nodes: list[Node]) -> list[Node]:
    end = next((at for at, node in enumerate(nodes) if node.is_control), len(nodes))
    return nodes[:end]


def _label_in_line(line: list[Node], at: int, *, is_in_widget: bool) -> Node | None:
    """The nearest text before the field, or the title above that. In a drop-down, a plain text is the value."""
    field = line[at]
    texts = [node for node in _until_control(line[:at][::-1]) if _has_words(node)]
    if marked := next((text for text in texts if text.is_label or text.name.endswith(":")), None):
        return marked
    if is_in_widget or field.has_popup or field.role == "combo_box" or not texts:
        return None
    label = texts[0]
    for above in texts[1:]:
        if not (above.place and label.place and is_just_above(above.place, label.place)):
            break
        label = above
    lies_in_field = label.place and field.place and field.place.contains(label.place.center)
    is_last_letter_of_word = [len(node.name) for node in line[:at][-2:]] == [1, 1]
    return None if lies_in_field or is_last_letter_of_word or len(label.name) > _LONGEST_LABEL else label


def _label_before(field: Node, previous: list[Node], at: int) -> Node | None:
    if at or len(previous) != 1 or not _is_text(text := previous[0]):
        return None
    if field.place and text.place:
        is_above = is_just_above(text.place, field.place, _REACH_BELOW) and len(text.name) <= _LONGEST_LABEL
        return text if is_above and (text.is_label or field.role != "combo_box") else None
    return text if text.name.endswith(":") else None
