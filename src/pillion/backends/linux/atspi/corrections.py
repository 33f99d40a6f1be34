"""Corrects what several toolkits report oddly. What only one does is in its profile."""

from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.accessible import Accessible
from pillion.backends.linux.atspi.frame import Frame
from pillion.backends.linux.atspi.profiles.default import Profile
from pillion.backends.linux.atspi.values import TEXTUAL
from pillion.backends.model import VALUE_LIMIT
from pillion.tree.node import CELLS, FIELDS, ROWS, Node, Role

BULLETS = " \n\t•◦▪"
_ITEMS: frozenset[Role] = ROWS | CELLS | {"tab"}


def normalize(seen: Accessible, *, control_has_focus: bool, whole: bool) -> None:
    node = seen.node
    if node.unread and node.role in v.LISTS:
        node.actions = ("scroll",)
    if role := _true_role(seen):
        node.role = role
    elif node.role == "document" and node.actions and not (node.name or node.url or node.children):
        # A browser reports an empty document while it builds a long page's tree.
        node.states |= {"busy"}
    elif node.role in _ITEMS:
        _normalize_item(seen, control_has_focus=control_has_focus)
    elif node.role == "scroll_bar" and seen.parent:
        _scrolled_by(seen.parent).node.actions = ("scroll",)
    elif node.role in TEXTUAL:
        _normalize_field(node, whole=whole)
    elif node.role == "combo_box":
        node.name = node.name or (_inner_label(node) if seen.document else "")
        node.children = _parts_of_drop_down(node)


def _true_role(seen: Accessible) -> Role | None:
    """The role that its parent shows it to have, if that is another."""
    if not seen.parent:
        return None
    node = seen.node
    above = seen.parent.node
    if node.role == "group" and node.name and above.role == "window" and seen.parent.parent:
        # A browser draws a page's alerts and prompts inside its window.
        return "dialog"
    if node.role == "menu_item" and above.role == "menu_bar":
        return "menu"
    if node.role == "cell" and above.role == "cell":
        return "text"
    return None


def _normalize_item(seen: Accessible, *, control_has_focus: bool) -> None:
    seen.node.name = seen.node.name.lstrip(BULLETS)
    # The current row or tab may be marked as focused wherever the focus is.
    if control_has_focus and seen.parent and seen.parent.node.role in (*v.LISTS, "tab_list"):
        seen.node.states -= {"focused"}


def _scrolled_by(holder_of_bar: Accessible) -> Accessible:
    """A scroll bar may have a container of its own."""
    if holder_of_bar.node.role == "group" and holder_of_bar.parent:
        return holder_of_bar.parent
    return holder_of_bar


def _normalize_field(field: Node, *, whole: bool) -> None:
    # Its children either repeat its text, or are small buttons inside it, which are kept.
    field.children = [child for child in field.children if child.role not in ("text", "group", "text_field")]
    if field.role == "terminal" and field.value:
        text = field.value.rstrip()
        field.value = text if whole else text[-VALUE_LIMIT:]


def _inner_label(drop_down: Node) -> str:
    """A page's drop-down may be a frame around a field and that field's label."""
    texts = {part.name for part in drop_down.walk() if part.role == "text"}
    return next(
        (part.name for part in drop_down.walk() if part.role in FIELDS and part.name and part.name in texts), ""
    )


def _parts_of_drop_down(drop_down: Node) -> list[Node]:
    """Its text field, and its list while that is open. Its inner button is dropped."""

    def is_kept(part: Node) -> bool:
        is_list = part.role in ("menu", "list") and bool(part.children)
        return part.role == "text_field" or (is_list and "collapsed" not in drop_down.states)

    parts: list[Node] = []
    for child in drop_down.children:
        parts += child.walk() if child.role == "group" else [child]
    return list(filter(is_kept, parts))


async def close_stale_lists(frame: Frame, profile: Profile, everything: list[Accessible]) -> None:
    """A drop-down's list may go on showing after it has closed, as in Qt 5. An open one is a popup."""
    if frame.toolkit.web:
        return
    lists = [seen for seen in everything if seen.node.role == "list" and _is_in_drop_down(seen)]
    popups = await frame.popups() if lists else []
    for seen in lists:
        if not (popups and await profile.may_fill_popup(frame, seen, popups)):
            seen.node.children = []


def _is_in_drop_down(seen: Accessible) -> bool:
    return seen.parent is not None and seen.parent.node.role == "combo_box"


def correct_focus(root: Node) -> None:
    """Takes the focus from a document's elements while a control outside it has the focus."""
    outside, documents = _split_at_documents(root)
    in_documents = [node for document in documents for node in document.walk() if "focused" in node.states]
    focused = [node for node in outside if "focused" in node.states]
    # An input line, such as Calc's, claims the focus at all times.
    input_lines = [node for node in focused if node.role == "text_area"]
    if any(node.role not in ("window", "group", "text_area") for node in focused):
        mistaken = [*in_documents, *input_lines]
    elif in_documents:
        mistaken = input_lines
    else:
        return
    for node in mistaken:
        node.states -= {"focused"}


def _split_at_documents(root: Node) -> tuple[list[Node], list[Node]]:
    """All that is outside the documents, and the outermost documents."""
    outside = [root]
    documents: list[Node] = []
    for node in outside:
        documents += [child for child in node.children if child.role == "document"]
        outside += [child for child in node.children if child.role != "document"]
    return outside, documents
