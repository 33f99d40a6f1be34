"""Fetches what only some elements have, once the tree's shape is known: values, links and labels."""

import re
from functools import partial
from typing import Any

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.accessible import Accessible, CallQueue, set_level
from pillion.backends.linux.atspi.chromium_names import without_memory_use
from pillion.backends.linux.atspi.frame import Frame
from pillion.backends.linux.atspi.labels import name_menu_items
from pillion.backends.linux.atspi.text import unpadded
from pillion.backends.model import VALUE_LIMIT
from pillion.tree.layout import as_laid_out
from pillion.tree.node import CELLS, CHECKABLE, FIELDS, ROWS, Node, Role

_TEXTUAL: frozenset[Role] = frozenset({"text_field", "text_area", "spin_button", "terminal"})
_NUMERIC: frozenset[Role] = frozenset({"slider", "progress_bar", "spin_button"})
_LABELLED: frozenset[Role] = FIELDS | {"slider", "switch"}
_DESCRIBED: frozenset[Role] = _LABELLED | CHECKABLE | {"button"}
_PALETTE = 20
"""With this many siblings, the first one's size tells whether they are a palette."""
_PROSE = ("heading", "text")
_BULLETS = " \n\t•◦▪"


def number_text(number: float) -> str:
    return f"{number:.7g}" if abs(number) < 1e7 else f"{number:.0f}"


def queue_value(queue: CallQueue, frame: Frame, seen: Accessible, *, whole: bool) -> None:
    node, path = seen.node, seen.path

    def text(found: str) -> None:
        # A page's empty number field has the number 0.
        if found or node.role not in _NUMERIC or (frame.toolkit.web and seen.state & v.EDITABLE):
            spare = frame.toolkit.extra_newline and found.endswith("\n\n")
            node.value = unpadded(found[:-1] if spare else found)

    def length(count: int) -> None:
        node.partial = count > VALUE_LIMIT and not whole
        queue.add(path, m.text_up_to(count if whole or node.role == "terminal" else min(count, VALUE_LIMIT)), text)

    if node.role in _NUMERIC:
        queue.add(path, m.NUMBER, lambda number: setattr(node, "value", number_text(number)))
    if "secure" in node.states:
        return
    if node.role in _TEXTUAL or (node.role == "combo_box" and "editable" in node.states):
        if frame.toolkit.accepts_open_range and (whole or node.role not in ("text_area", "terminal")):
            queue.add(path, m.WHOLE_TEXT, text)
        else:
            queue.add(path, m.LENGTH, length)
    elif node.role == "combo_box":
        _queue_choice(queue, frame, seen)


def _queue_choice(queue: CallQueue, frame: Frame, seen: Accessible) -> None:
    node, kind = seen.node, frame.toolkit.combo_value_from

    def named(name: str) -> None:
        node.value = node.value or name
        # Many drop-downs report their value as their name.
        node.name = "" if node.name == name else node.name

    def chosen(child: tuple[str, str]) -> None:
        if child[1] != m.NULL:
            queue.add(child[1], m.NAME, named)

    def search(children: list[tuple[str, str]]) -> None:
        for _, path in children[:4]:
            queue.add(path, m.ROLE, partial(look_into, path))

    def look_into(path: str, number: int) -> None:
        if number == v.LABEL:
            queue.add(path, frame.extents, lambda extents: chosen(("", path if extents[2] > 0 else m.NULL)))
        elif v.translate(number, 0)[0] in ("group", "button", "toggle_button"):
            queue.add(path, m.CHILDREN, search)

    def in_page(children: list[tuple[str, str]]) -> None:
        """A drop-down that a page draws itself has no menu, and shows its value as text."""

        def by_role(number: int) -> None:
            if v.translate(number, 0)[0] in ("menu", "list"):
                queue.add(children[0][1], m.CHOSEN, chosen)
            else:
                queue.add(seen.path, m.WHOLE_TEXT, lambda text: named(text.strip()))

        queue.add(children[0][1] if children else seen.path, m.ROLE, by_role)

    if kind == "name":
        named(node.name)
    elif kind == "selection":
        queue.add(seen.path, m.CHOSEN, chosen)
    elif kind == "menu":
        queue.add(seen.path, m.CHILDREN, in_page)
    else:
        queue.add(seen.path, m.CHILDREN, search)


async def add_details(frame: Frame, everything: list[Accessible], *, whole: bool) -> None:
    queue, toolkit = CallQueue(frame), frame.toolkit
    await name_menu_items(frame, everything)
    by_path = {seen.path: seen for seen in everything}
    in_visual_order = toolkit.unordered_grids and frame.window.owner is not None
    unlabelled: list[Accessible] = []

    def labelled(seen: Accessible, relations: list[Any]) -> None:
        labels = [path for kind, targets in relations if kind == v.LABELLED_BY for _, path in targets]
        names = [by_path[path].node.name for path in labels if path in by_path and path != seen.path]
        if names and seen.node.name in ("", seen.node.value):
            seen.node.name, seen.node.label = " ".join(names).rstrip(": "), frame.ref(labels[0])

    for seen in everything:
        node, path = seen.node, seen.path
        if toolkit.recreates_rows and seen.parent and seen.parent.node.role == "list":
            queue.add(path, m.INDEX, partial(_identify_by_index, frame, seen))
        if node.role in _TEXTUAL or node.role in _NUMERIC or node.role == "combo_box":
            queue_value(queue, frame, seen, whole=whole)
        if node.role == "heading" and not toolkit.web:
            queue.add(path, m.ATTRIBUTES, partial(set_level, node))
        if node.role == "link":
            queue.add(path, m.LINK, partial(setattr, node, "url"))
        elif node.role == "document" and toolkit.web:
            for method in m.ADDRESSES:
                queue.add(path, method, partial(_fill, node, "url"))
            if toolkit.batches_updates:
                queue.add(path, frame.at_point(*frame.window.bounds.center), bool)
        if (not node.name and node.role in _DESCRIBED) or node.role == "combo_box":
            if seen.description is None:
                queue.add(path, m.DESCRIPTION, partial(setattr, seen, "description"))
            if node.role in _LABELLED and not toolkit.web:
                queue.add(path, m.RELATIONS, partial(labelled, seen))
                unlabelled.append(seen)
        elif not toolkit.web and not node.name and (seen.number in (v.PARAGRAPH, v.PAGE) or node.role in _PROSE):
            queue.add(path, m.WHOLE_TEXT, partial(set_prose, seen))
        placed = seen.columns or (seen.parent and seen.parent.columns) or node.role == "canvas" or in_visual_order
        is_first = seen.parent and seen.parent.node.children[0] is node and len(seen.parent.node.children) >= _PALETTE
        if (placed or is_first) and node.bounds is None and "offscreen" not in node.states:
            queue.add(path, frame.extents, partial(_set_bounds, frame, node))
    await queue.run()
    for seen in unlabelled:
        _queue_label_bounds(queue, frame, seen)
    await queue.run()
    # Qt 5 goes on showing a drop-down's list after it has closed.
    lists = [
        seen.node
        for seen in everything
        if seen.node.role == "list" and seen.parent and seen.parent.node.role == "combo_box"
    ]
    for node in lists if lists and not toolkit.web and not await frame.popups() else []:
        node.children = []
    focused = [seen.node for seen in everything if "focused" in seen.node.states]
    for node in focused if toolkit.proxies_focus and any(own.role == "text_area" for own in focused) else []:
        node.states -= {"focused"} if node.role == "button" else set()
    elsewhere = any("focused" in seen.node.states and seen.node.role in _DESCRIBED for seen in everything)
    for seen in everything:
        if seen.description and not seen.node.name and seen.node.role in _DESCRIBED:
            # A tooltip, which in Qt may be markup.
            seen.node.name = re.sub(r"<[^<>]*>", "", seen.description).partition(". ")[0]
        _normalize(seen, elsewhere=elsewhere, whole=whole)
        if in_visual_order and seen.node.role == "group":
            seen.node.children = as_laid_out(seen.node.children)
        if toolkit.names_default_to_class and seen.node.role == "button":
            _normalize_gtk4_button(seen.node)


def correct_focus(root: Node) -> None:
    """Takes the focus from a document's elements while a control outside it has the focus."""
    outside, documents = [root], list[Node]()
    for node in outside:
        documents += [child for child in node.children if child.role == "document"]
        outside += [child for child in node.children if child.role != "document"]
    focused = [node for node in outside if "focused" in node.states and node.role != "window"]
    inside = [node for document in documents for node in document.walk() if "focused" in node.states]
    # Calc's input line claims the focus at all times.
    lines = [node for node in focused if node.role == "text_area"]
    others = [node for node in focused if node.role not in ("text_area", "group")]
    for node in [*inside, *lines] if others else lines if inside else []:
        node.states -= {"focused"}


def _fill(node: Node, field: str, value: str) -> None:
    setattr(node, field, getattr(node, field) or value)


def _identify_by_index(frame: Frame, row: Accessible, index: int) -> None:
    if row.parent:
        row.node.role, row.node.ref = "list_item", frame.ref(row.parent.path)._replace(child=index)


def _set_bounds(frame: Frame, node: Node, extents: Any) -> None:
    node.bounds = frame.on_screen(extents)


def _queue_label_bounds(queue: CallQueue, frame: Frame, field: Accessible) -> None:
    """Fetches the bounds of an unlabelled field and of the labels near it, so that pruning can match them."""
    if field.node.name or frame.toolkit.scrolled_is_showing:
        return
    holder = field.parent.parent or field.parent if field.parent else field
    near = [below for child in holder.node.children for below in (child, *child.children)]
    labels = [node for node in near if node.role == "text" and node.name][:40]
    for node in [field.node, *labels] if labels else []:
        if node.bounds is None:
            node.bounds = frame.window.bounds
            queue.add(node.ref.path, frame.extents, partial(_set_bounds, frame, node))  # type: ignore[attr-defined]


def set_prose(seen: Accessible, text: str) -> None:
    node = seen.node
    if "editable" in node.states and seen.number == v.PARAGRAPH:
        node.role, node.value = "text_area", text
    elif text.strip(_BULLETS):
        node.role, node.name = "text" if node.role == "group" else node.role, text


def _normalize_gtk4_button(node: Node) -> None:
    """GTK 4 doubles the name of a button whose label has a mnemonic, and wraps a menu button in a second button."""
    inner = next((child for child in node.children if child.role in ("button", "toggle_button")), None)
    if inner:
        inner.name, node.role, node.name = inner.name or node.name, "group", ""
    else:
        node.name = next((own.name for own in node.walk() if node.name == f"{own.name} {own.name}"), node.name)


def _normalize(seen: Accessible, *, elsewhere: bool, whole: bool) -> None:
    """Corrects what toolkits report oddly. `elsewhere` says that a control other than a list has the focus."""
    node = seen.node
    above = seen.parent.node if seen.parent else node
    if node.unread and node.role in ("list", "table", "tree"):
        node.actions = ("scroll",)
    if node.role == "document" and node.actions and not (node.name or node.url or node.children):
        # Chromium reports an empty document while it builds a long page's tree.
        node.states |= {"busy"}
    elif node.role == "group" and node.name and above.role == "window" and seen.parent and seen.parent.parent:
        # Firefox draws a page's alerts and prompts inside its window.
        node.role = "dialog"
    elif node.role == "menu_item" and above.role == "menu_bar":
        node.role = "menu"
    elif node.role == "cell" == above.role:
        node.role = "text"
    elif node.role in ROWS | CELLS | {"tab"}:
        node.name = node.name.lstrip(_BULLETS)
        if node.role == "tab" and not seen.document:
            node.name = without_memory_use(node.name)
        # Qt marks the current row or tab as focused wherever the focus is.
        if above.role in ("list", "table", "tree", "tab_list") and "focused" in node.states and elsewhere:
            node.states -= {"focused"}
    elif node.role == "scroll_bar" and seen.parent:
        holder = seen.parent.parent if seen.parent.node.role == "group" and seen.parent.parent else seen.parent
        holder.node.actions = ("scroll",)
    elif node.role in _TEXTUAL:
        # A field's children either repeat its text, or are small buttons inside it, which are kept.
        node.children = [child for child in node.children if child.role not in ("text", "group", "text_field")]
        if node.role == "terminal" and node.value:
            node.value = node.value.rstrip()[0 if whole else -VALUE_LIMIT :]
    elif node.role == "combo_box":
        # A drop-down's inner button is dropped. Its text field, and its list while that is open, are kept.
        node.children = [
            below
            for child in node.children
            for below in (child.walk() if child.role == "group" else [child])
            if below.role == "text_field" or (below.role in ("menu", "list") and "collapsed" not in node.states)
            if below.role == "text_field" or below.children
        ]
