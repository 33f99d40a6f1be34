"""Reduces a backend's tree to what is worth a model's attention.

Each node is kept, dropped, or replaced by its children.
"""

import re
from dataclasses import replace
from itertools import islice

from pillion.tree.labels import is_caption, labelled
from pillion.tree.lines import area_of
from pillion.tree.node import CELLS, CHECKABLE, CONTROLS, FIELDS, ROWS, Node, Role
from pillion.tree.sentences import joined

_WRAPPERS: frozenset[Role] = frozenset({"group", "scroll_area", "toolbar", "status", "window"})
_WRAPPERS_AND_TEXT: frozenset[Role] = _WRAPPERS | {"text"}
_ITEMS: frozenset[Role] = (ROWS | CELLS) - {"row", "column_header"}
_POINTLESS_WHEN_EMPTY: frozenset[Role] = frozenset(
    {"text", "image", "heading", "row", "cell", "menu_bar", "tab_list", "alert"}
)
_NAMED_BY_CONTENT: frozenset[Role] = (
    CHECKABLE
    | CELLS
    | frozenset[Role](
        {"button", "link", "menu", "menu_item", "tab", "option", "heading", "text", "list_item", "tree_item"}
    )
)
_LEAST_IN_TOOLBAR = 5
"""An unnamed toolbar of this size is kept, so that later reads can fold it."""
_MOST_IN_CLICKABLE = 12
_LEAST_CANVAS = 48
"""An unnamed canvas that is narrower than this is a swatch, a ruler or an ornament."""
_MARKS = re.compile("[\ufffc\ufeff\u200b\u200e\u200f]")


def clean(name: str) -> str:
    """A name on one line, without the marks that stand for embedded objects."""
    return " ".join((name if name.isascii() else _MARKS.sub("", name)).split())


def prune(root: Node) -> Node:
    return replace(root, name=clean(root.name), children=_children(root))


def _children(parent: Node) -> list[Node]:
    if parent.role == "row":
        return _cells(parent)
    kept = _each_pruned(joined(parent.children))
    if len(kept) < 2:
        return kept
    return labelled(kept, parent, clean(parent.name) if parent.role == "group" else "")


def _cells(row: Node) -> list[Node]:
    """Each cell stays, so that the others stay in their columns, unless all are empty."""
    parts = [(part, _pruned(part)) for part in joined(row.children)]
    if not any(kept for _, kept in parts):
        return []
    cells: list[Node] = []
    for part, kept in parts:
        is_dissolved = part.role in CELLS and len(parts) > 1 and not kept
        cells += [replace(part, name="", children=[])] if is_dissolved else kept
    return labelled(cells, row, "")


def _each_pruned(nodes: list[Node]) -> list[Node]:
    return [kept for node in nodes for kept in _pruned(node)]


def _pruned(node: Node) -> list[Node]:
    name = clean(node.name)
    if _is_ornament(node, name):
        return []
    if _is_plain_leaf(node, name):
        return [node]
    node = _named(_tidied(node, name))
    if "clickable" in node.states:
        if _is_clickable_itself(node):
            return [node]
        node.states -= {"clickable"}
        node.children = _with_opener_marked(node.children)
    if heir := _heir(node):
        return [heir]
    return [node] if _is_worth_keeping(node) else node.children


def _is_ornament(node: Node, name: str) -> bool:
    if node.role == "canvas" and node.bounds and not (name or node.children or node.is_control):
        return min(node.bounds.width, node.bounds.height) < _LEAST_CANVAS
    return node.role == "scroll_bar" or (node.role == "separator" and not name and not node.children)


def _is_plain_leaf(node: Node, name: str) -> bool:
    """Most nodes are, and need no copy."""
    return bool(name) and name == node.name and not node.children and node.value is None and node.role != "toolbar"


def _tidied(node: Node, name: str) -> Node:
    """A copy with its clean name, the value that may be shown, and its pruned children."""
    # The children of a sentence are its controls, and are not to be joined again.
    children = _each_pruned(node.children) if node.pieces else _children(node)
    if node.role in ("button", "toggle_button"):
        children = [child for child in children if not _is_part_of_button(child)]
    tidy = node.copy()
    tidy.name = name
    tidy.value = _shown_value(node, name)
    tidy.children = children
    if node.inline and not node.pieces and "\n" in node.name:
        # The piece keeps the line breaks that the name has lost.
        tidy.pieces = (node,)
    return tidy


def _shown_value(node: Node, name: str) -> str | None:
    if node.value is None or "secure" in node.states:
        return None
    if node.value == name and node.role not in FIELDS:
        return None
    return node.value.replace("\ufffc", "")


def _is_part_of_button(node: Node) -> bool:
    """The icon and the padding of a custom button take its clicks too. They have no name, or that of their markup."""
    is_nameless = node.is_name_made_up or not node.name
    return node.role == "group" and "clickable" in node.states and not node.children and is_nameless


def _named(node: Node) -> Node:
    """Gives an unnamed copy the text that is all of its content, and drops the children that only repeat its name."""
    if node.role in _NAMED_BY_CONTENT or len(node.children) == 1:
        node.text_bounds = area_of(node.children) or node.text_bounds
    if text := _only_text(node):
        # A block outlives the text in it, so its ref serves to follow a text that changes.
        if node.role == "group" and not node.name and not node.actions and node.ref is not None:
            node.role = "text"
            node.is_label |= text.is_label
            return _with_text(node, text)
        if node.role in _NAMED_BY_CONTENT and node.name in ("", text.name) and not node.pieces:
            return _with_text(node, text)
    if not node.name and node.role in _NAMED_BY_CONTENT and all(map(is_caption, node.children)):
        return replace(node, name=_joined_captions(node.children), children=[])
    node.caption = _caption_of(node)
    node.children = [child for child in node.children if not _repeats(child, node)]
    return node


def _with_text(node: Node, text: Node) -> Node:
    node.name = text.name
    node.children = text.children
    node.pieces = text.pieces or (text,)
    return node


def _caption_of(node: Node) -> str:
    if node.role not in ("option", "list_item", "menu_item"):
        return ""
    texts = [child for child in node.children if child.role == "text" and "offscreen" not in child.states]
    return " ".join(text.name for text in texts)


def _only_text(node: Node) -> Node | None:
    """The run of plain text that is all of its content."""
    if len(node.children) != 1:
        return None
    [only] = node.children
    return only if only.inline and only.role == "text" and "clickable" not in only.states else None


def _joined_captions(captions: list[Node]) -> str:
    """An image that is named as one of the texts adds nothing."""
    captions = [caption for caption in captions if not caption.is_name_made_up]
    texts = [caption.name for caption in captions if caption.role == "text"]
    return " ".join(caption.name for caption in captions if caption.role == "text" or caption.name not in texts)


def _repeats(child: Node, parent: Node) -> bool:
    if not is_caption(child):
        return False
    if parent.role in FIELDS:
        return _is_part(child.name, parent.name or parent.value or "")
    if parent.role in _NAMED_BY_CONTENT:
        return _is_part(child.name, parent.name) or _is_spaced_out(child.name, parent.name)
    return parent.role != "document" and bool(parent.name) and child.name == parent.name


def _is_part(text: str, whole: str) -> bool:
    """A browser may join texts with no space between them. But 9 is no part of 19."""
    starts = (match.start() for match in re.finditer(f"(?={re.escape(text)})", whole))
    return any(not _is_within_number(whole, at) and not _is_within_number(whole, at + len(text)) for at in starts)


def _is_spaced_out(text: str, whole: str) -> bool:
    """A browser's name for a control has a space between two pieces that touch. But 1 9 is not 19."""
    return text.replace(" ", "") == whole.replace(" ", "") and re.findall(r"\d+", text) == re.findall(r"\d+", whole)


def _is_within_number(text: str, at: int) -> bool:
    return 0 < at < len(text) and text[at - 1 : at + 1].isdigit()


def _is_clickable_itself(node: Node) -> bool:
    """A large container, or the frame of a labelled control, only listens for clicks on behalf of what is in it."""
    if node.has_pointer_cursor:
        return len(node.children) != 1 or not node.children[0].is_control
    content = list(islice(node.walk(), 1, _MOST_IN_CLICKABLE + 1))
    if len(content) >= _MOST_IN_CLICKABLE:
        return False
    control_names = {part.name for part in content if part.role in CONTROLS}
    if not control_names or node.name not in ("", *control_names):
        return True
    return any(part.name not in control_names for part in content)


def _with_opener_marked(framed: list[Node]) -> list[Node]:
    """A read-only field that is all there is in a frame that takes clicks may be a drop-down."""
    if len(framed) != 1 or framed[0].role != "text_field" or "readonly" not in framed[0].states:
        return framed
    return [replace(framed[0], states=framed[0].states | {"clickable"})]


def _heir(node: Node) -> Node | None:
    """The only child of a wrapper, if it can take the wrapper's place, with what it inherits."""
    if node.role not in _WRAPPERS_AND_TEXT or len(node.children) != 1:
        return None
    [only] = node.children
    can_take_actions = only.children or only.role not in ("text", "image", "button")
    if node.name in ("", only.name) and (can_take_actions or not node.actions):
        heir = only.copy()
        heir.actions = tuple(dict.fromkeys(only.actions + node.actions))
        heir.unread += node.unread
        heir.partial |= node.partial
        heir.is_virtual |= node.is_virtual
        heir.gap = only.gap or node.gap
        return heir
    is_unnamed_input = not only.name and (only.role in CHECKABLE or only.role in FIELDS)
    if node.role in _WRAPPERS and node.name and is_unnamed_input:
        return replace(only, name=node.name, label=node.ref, is_name_made_up=node.is_name_made_up)
    return None


def _is_worth_keeping(node: Node) -> bool:
    """A node that is not is replaced by its children."""
    if node.role == "toolbar" and not node.children:
        return False
    if node.name or node.value or node.unread or node.partial:
        return True
    if node.role == "toolbar" and len(node.children) >= _LEAST_IN_TOOLBAR:
        return True
    if node.role in _WRAPPERS_AND_TEXT and not node.actions:
        return False
    if len(node.children) == 1:
        is_plain_item = node.role in _ITEMS and node.states <= {"offscreen"}
        return node.ref is not None and not is_plain_item
    is_empty = not node.children and not node.states & {"focused", "checked"}
    return not (is_empty and node.role in _POINTLESS_WHEN_EMPTY)
