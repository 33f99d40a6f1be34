"""Fetches what only some elements have, once the tree's shape is known: values, links, labels and positions."""

from functools import partial

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.accessible import (
    Accessible,
    CallQueue,
    name_in,
    path_in,
    queue_bounds,
    set_bounds,
    set_level,
)
from pillion.backends.linux.atspi.corrections import BULLETS, close_stale_lists, normalize
from pillion.backends.linux.atspi.frame import Frame
from pillion.backends.linux.atspi.profiles import profile_of
from pillion.backends.linux.atspi.values import queue_value
from pillion.tree.node import CHECKABLE, FIELDS, Node, Role

_LABELLED: frozenset[Role] = FIELDS | {"slider", "switch", "toggle_button"}
_DESCRIBED: frozenset[Role] = _LABELLED | CHECKABLE | {"button"}
_PALETTE = 20
"""With this many siblings, the first one's size tells whether they are a palette."""
_MOST_NEAR_LABELS = 40


async def add_details(frame: Frame, everything: list[Accessible], *, whole: bool) -> None:
    profile = profile_of(frame)
    await profile.correct_names(frame, everything)
    queue = CallQueue(frame)
    by_path = {seen.path: seen for seen in everything}
    unlabelled = [seen for seen in everything if _needs_label(frame, seen)]
    for seen in everything:
        queue_value(queue, frame, seen, whole=whole)
        _queue_facts_of_role(queue, frame, seen)
        _queue_name(queue, frame, seen, by_path)
        if whole and seen.node.role == "terminal":
            _queue_scrollback(queue, seen)
        if _needs_bounds(seen):
            queue_bounds(queue, frame, seen)
        profile.queue_details(queue, frame, seen)
    await queue.run()
    for seen in unlabelled:
        _queue_label_bounds(queue, frame, seen)
    await queue.run()
    await close_stale_lists(frame, profile_of(frame), everything)
    control_has_focus = any("focused" in seen.node.states and seen.node.role in _DESCRIBED for seen in everything)
    for seen in everything:
        _name_by_tooltip(seen)
        if frame.toolkit.web and seen.node.role == "button" and not seen.document:
            seen.node.tip = seen.description or seen.node.name
        normalize(seen, control_has_focus=control_has_focus, whole=whole)
        profile.normalize(frame, seen)


def _queue_facts_of_role(queue: CallQueue, frame: Frame, seen: Accessible) -> None:
    node = seen.node
    if node.role == "heading" and not frame.toolkit.web:
        queue.add(seen.path, m.ATTRIBUTES, partial(set_level, node))
    elif node.role == "link":
        queue.add(seen.path, m.LINK, partial(_fill_url, node))
    elif node.role == "document" and frame.toolkit.web:
        for method in m.ADDRESSES:
            queue.add(seen.path, method, partial(_fill_url, node))


def _queue_scrollback(queue: CallQueue, terminal: Accessible) -> None:
    """A terminal publishes only the lines in view. Its scroll bar tells whether there are earlier ones."""

    def note(position: float) -> None:
        if position > 0:
            terminal.node.partial, terminal.node.gap = True, "a terminal gives only the lines in view; scroll up"

    for beside in terminal.parent.node.children if terminal.parent else []:
        if beside.role == "scroll_bar":
            queue.add(path_in(beside), m.NUMBER, note)


def _fill_url(node: Node, url: str) -> None:
    node.url = node.url or url


def _may_lack_name(node: Node) -> bool:
    """A drop-down's name may turn out to be its value."""
    return node.role == "combo_box" or (node.role in _DESCRIBED and not node.name)


def _needs_label(frame: Frame, seen: Accessible) -> bool:
    return seen.node.role in _LABELLED and _may_lack_name(seen.node) and not frame.toolkit.web


def _queue_name(queue: CallQueue, frame: Frame, seen: Accessible, by_path: dict[str, Accessible]) -> None:
    """Asks for what can stand in for a missing name: a control's tooltip and label, or the text of a block."""
    node = seen.node
    is_block = seen.number in (v.PARAGRAPH, v.PAGE) or node.role in ("heading", "text")
    if _may_lack_name(node) and seen.description is None:
        queue.add(seen.path, m.DESCRIPTION, partial(setattr, seen, "description"))
    if _needs_label(frame, seen):
        queue.add(seen.path, m.RELATIONS, partial(_name_by_label, frame, seen, by_path))
    if is_block and not node.name and not frame.toolkit.web:
        queue.add(seen.path, m.WHOLE_TEXT, partial(_set_prose, seen))


def _name_by_label(frame: Frame, seen: Accessible, by_path: dict[str, Accessible], relations: v.Relations) -> None:
    labels = v.related(relations, v.LABELLED_BY)
    names = [by_path[path].node.name for path in labels if path in by_path and path != seen.path]
    if names and seen.node.name in ("", seen.node.value):
        seen.node.name = " ".join(names).rstrip(": ")
        seen.node.label = frame.ref(labels[0])


def _name_by_tooltip(seen: Accessible) -> None:
    if seen.description and not seen.node.name and seen.node.role in _DESCRIBED:
        seen.node.name = name_in(seen.description)


def _set_prose(seen: Accessible, text: str) -> None:
    node = seen.node
    if "editable" in node.states and seen.number == v.PARAGRAPH:
        node.role = "text_area"
        node.value = text
    elif text.strip(BULLETS):
        node.role = "text" if node.role == "group" else node.role
        node.name = text


def _needs_bounds(seen: Accessible) -> bool:
    """Positions put a table's cells into rows, and sizes tell a canvas from a swatch."""
    if seen.columns or seen.node.role == "canvas":
        return True
    if not seen.parent:
        return False
    siblings = seen.parent.node.children
    return bool(seen.parent.columns) or (len(siblings) >= _PALETTE and siblings[0] is seen.node)


def _queue_label_bounds(queue: CallQueue, frame: Frame, field: Accessible) -> None:
    """Fetches the bounds of an unlabelled field and of the labels near it, so that pruning can match them."""
    if field.node.name or frame.toolkit.scrolled_is_showing:
        return
    parent = field.parent or field
    holder = parent.parent or parent
    near = [below for child in holder.node.children for below in (child, *child.children)]
    labels = [node for node in near if node.role == "text" and node.name]
    if not labels:
        return
    for node in [field.node, *labels[:_MOST_NEAR_LABELS]]:
        if node.bounds is None:
            # Stands in until the answer comes, so that a label is not asked again for the next field.
            node.bounds = frame.window.bounds
            queue.add(path_in(node), frame.extents, partial(set_bounds, frame, node))
