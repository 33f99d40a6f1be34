"""The value of a drop-down that a page draws of several elements: the texts in it, without its label and its list."""

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.corrections import BULLETS
from pillion.backends.linux.atspi.frame import Frame
from pillion.backends.linux.atspi.text import EMBEDDED, unpadded
from pillion.tree.node import Node, Role
from pillion.tree.prune import clean

_DEEPEST = 8
_MOST_CHILDREN = 200
_HOLD_TEXT: frozenset[Role] = frozenset({"group", "text", "list", "list_item", "link", "alert", "status"})


def is_drawn_drop_down(node: Node) -> bool:
    return node.role == "combo_box" and "editable" not in node.states and EMBEDDED in (node.value or "")


async def read_drawn_value(frame: Frame, path: str, drop_down: Node) -> None:
    texts = await _texts(frame, path, _DEEPEST, is_open="expanded" in drop_down.states)
    if not any(map(clean, texts)):
        texts = await _text_of_only_button(frame, path)
    texts = [text for text in dict.fromkeys(clean(text).lstrip(BULLETS) for text in texts) if text]
    # Its label may float within it.
    drop_down.value = ", ".join([text for text in texts if text != clean(drop_down.name)] or texts)


async def _texts(frame: Frame, path: str, depth: int, *, is_open: bool) -> list[str]:
    own, listed = await frame.call_each(path, m.WHOLE_TEXT, m.CHILDREN)
    texts = unpadded(own or "").split(EMBEDDED)
    if len(texts) == 1 or not depth:
        return texts
    children = [child for _, child in listed or []][:_MOST_CHILDREN]
    facts = await frame.call_for(children, m.ROLE, m.STATE, m.CHILD_COUNT)
    for child, (number, words, count) in zip(children, facts, strict=True):
        is_in_own_text = frame.toolkit.has_text_nodes and number == v.STATIC and not count
        if number == v.LIST_BOX:
            # In an open list, the highlighted option may be called selected.
            texts += [] if is_open else await _selected(frame, child)
        elif _may_show_value(number, v.bits(words)) and not is_in_own_text:
            texts += await _texts(frame, child, depth - 1, is_open=is_open)
    return texts


async def _text_of_only_button(frame: Frame, path: str) -> list[str]:
    """One of several buttons would be a command, such as Clear."""
    [children] = await frame.children_of([path])
    if await frame.roles(children[:2]) != ["button"]:
        return []
    return [await frame.call(children[0], m.NAME) or ""]


def _may_show_value(number: int, state: int) -> bool:
    """A field that can be typed in holds only what is searched for."""
    if v.role_of(number) == "text_field":
        return number != v.PASSWORD and not state & v.EDITABLE
    return v.role_of(number) in _HOLD_TEXT and number != v.LABEL


async def _selected(frame: Frame, list_box: str) -> list[str]:
    options = (await frame.children_of([list_box]))[0][:_MOST_CHILDREN]
    facts = await frame.call_for(options, m.STATE, m.NAME)
    return [name or "" for words, name in facts if v.bits(words) & v.SELECTED]
