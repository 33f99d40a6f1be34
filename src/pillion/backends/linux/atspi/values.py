"""Fetches an element's value: its text, its number, or its chosen option."""

from functools import partial
from typing import Any

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.accessible import Accessible, CallQueue
from pillion.backends.linux.atspi.frame import Frame
from pillion.backends.linux.atspi.profiles import profile_of
from pillion.backends.linux.atspi.text import unpadded
from pillion.backends.model import VALUE_LIMIT
from pillion.tree.node import Node, Role

TEXTUAL: frozenset[Role] = frozenset({"text_field", "text_area", "spin_button", "terminal"})
_NUMERIC: frozenset[Role] = frozenset({"slider", "progress_bar", "spin_button"})
_MOST_PARTS = 4
"""How many children of a drop-down, or of a part of one, are searched for its label."""

_Children = list[tuple[str, str]]


def queue_value(queue: CallQueue, frame: Frame, seen: Accessible, *, whole: bool) -> None:
    node = seen.node
    if node.role in _NUMERIC:
        queue.add(seen.path, m.NUMBER, partial(_set_number, node))
    if "secure" in node.states:
        return
    if node.role in TEXTUAL or (node.role == "combo_box" and "editable" in node.states):
        _queue_text(queue, frame, seen, whole=whole)
    elif node.role == "combo_box":
        _Choice(queue, frame, seen).ask()
    profile_of(frame).queue_true_value(queue, seen)


def _set_number(node: Node, number: float) -> None:
    node.value = f"{number:.7g}" if abs(number) < 1e7 else f"{number:.0f}"


def _queue_text(queue: CallQueue, frame: Frame, seen: Accessible, *, whole: bool) -> None:
    node = seen.node
    take_text = partial(_set_text, frame, seen)

    def take_length(length: int) -> None:
        node.partial = length > VALUE_LIMIT and not whole
        # It is the end of a terminal's text that is kept.
        wanted = length if whole or node.role == "terminal" else min(length, VALUE_LIMIT)
        queue.add(seen.path, m.text_up_to(wanted), take_text)

    may_be_cut = not whole and node.role in ("text_area", "terminal")
    if frame.toolkit.accepts_open_range and not may_be_cut:
        queue.add(seen.path, m.WHOLE_TEXT, take_text)
    else:
        queue.add(seen.path, m.LENGTH, take_length)


def _set_text(frame: Frame, seen: Accessible, text: str) -> None:
    # A page's empty number field has the number 0. Other controls may have a number and no text.
    is_field_of_page = frame.toolkit.web and seen.state & v.EDITABLE
    if not text and seen.node.role in _NUMERIC and not is_field_of_page:
        return
    if frame.toolkit.extra_newline and text.endswith("\n\n"):
        text = text[:-1]
    seen.node.value = unpadded(text)


class _Choice:
    """Finds the value of a drop-down that has no text field, where its toolkit keeps it."""

    def __init__(self, queue: CallQueue, frame: Frame, seen: Accessible) -> None:
        self._queue = queue
        self._frame = frame
        self._path = seen.path
        self._node = seen.node

    def ask(self) -> None:
        match self._frame.toolkit.combo_value_from:
            case "name":
                self._take(self._node.name)
            case "selection":
                self._ask_selection(self._path)
            case "menu":
                self._queue.add(self._path, m.CHILDREN, self._look_for_menu)
            case "label":
                self._queue.add(self._path, m.CHILDREN, self._look_for_label)

    def _take(self, value: str) -> None:
        self._node.value = self._node.value or value
        if self._node.name == value:
            # Many drop-downs report their value as their name.
            self._node.name = ""

    def _ask_selection(self, holder: str) -> None:
        def take_option(option: str) -> None:
            self._queue.add(option, m.NAME, self._take)

        profile_of(self._frame).queue_chosen_option(self._queue, self._path, holder, take_option)

    def _look_for_menu(self, children: _Children) -> None:
        first = children[0][1] if children else self._path

        def take_role(number: int) -> None:
            is_list_of_tags = self._frame.toolkit.web and v.role_of(number) == "list" and number != v.LIST_BOX
            if v.role_of(number) in ("menu", "list") and not is_list_of_tags:
                self._ask_selection(first)
            else:
                # A drop-down that a page draws itself has no menu, and shows its value as text.
                self._queue.add(self._path, m.WHOLE_TEXT, lambda text: self._take(text.strip()))

        self._queue.add(first, m.ROLE, take_role)

    def _look_for_label(self, children: _Children) -> None:
        for _, path in children[:_MOST_PARTS]:
            self._queue.add(path, m.ROLE, partial(self._look_into, path))

    def _look_into(self, path: str, number: int) -> None:
        if number == v.LABEL:
            self._queue.add(path, self._frame.extents, partial(self._take_if_drawn, path))
        elif v.role_of(number) in ("group", "button", "toggle_button"):
            self._queue.add(path, m.CHILDREN, self._look_for_label)

    def _take_if_drawn(self, label: str, extents: Any) -> None:
        if extents[2] > 0:
            self._queue.add(label, m.NAME, self._take)
