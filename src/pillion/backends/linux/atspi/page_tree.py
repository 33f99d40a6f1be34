"""Builds a browser's tree from a flat list of its elements."""

from typing import Any

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.accessible import MOST_NODES, Accessible, new_accessible
from pillion.backends.linux.atspi.frame import Frame
from pillion.backends.linux.atspi.hidden_inputs import add_hidden_inputs
from pillion.backends.linux.atspi.pages import LONG_RUN, Lister, PageLayout
from pillion.backends.linux.atspi.profiles import profile_of
from pillion.backends.model import Seeking
from pillion.tree.node import CHECKABLE

_MOST_LISTINGS = 3
_INTERNAL_FRAME = 28
_DOCUMENT_FRAME = 82
"""Within a page, the role of an SVG drawing, and of a part that calls itself a document."""
_Facts = dict[str, tuple[Any, ...]]
"""By path, an element's role, state and basic properties."""


async def build_page_tree(
    frame: Frame, root: Accessible, found: dict[str, Accessible], layout: PageLayout, *, whole: bool, seeking: Seeking
) -> None:
    """Adds the elements to `found`, and notes in `layout` what will make the next read faster."""
    facts = await _facts_below(frame, root, Lister(frame, layout, whole, seeking))
    floating = _add_listed(frame, root, found, facts)
    if not whole:
        await add_hidden_inputs(frame, found)
        await profile_of(frame).add_unlisted(frame, found)
        for seen in found.values():
            _count_unread(seen)
    long_runs = [seen for seen in found.values() if seen.child_count >= LONG_RUN]
    layout.long_paths = {above.path for run in long_runs for above in run.ancestry()}
    if not seeking.text:
        layout.floating = floating


async def _facts_below(frame: Frame, root: Accessible, lister: Lister) -> _Facts:
    """A page changes a text by replacing its element. If a listed one has gone, another listing finds its successor."""
    known: _Facts = {}
    for _ in range(_MOST_LISTINGS):
        listed = await lister.listed(root.path)
        root.node.partial = len(listed) > MOST_NODES
        del listed[MOST_NODES:]
        new = [path for path in listed if path not in known]
        answers = await frame.call_for(new, m.ROLE, m.STATE, m.BASICS)
        known.update(zip(new, answers, strict=True))
        if not any(basics is None or v.bits(words) & v.DEFUNCT for _, words, basics in answers):
            break
    return {path: known[path] for path in listed}


def _add_listed(frame: Frame, root: Accessible, found: dict[str, Accessible], facts: _Facts) -> list[str]:
    """Gives the paths of the elements that are showing although their parent is not."""
    floating: list[str] = []
    for path, (number, words, basics) in facts.items():
        if basics is None or path in found:
            continue
        state = v.bits(words)
        parent = found.get(basics["Parent"].value[1])
        if v.role_of(number) in CHECKABLE and not (parent and parent.state & v.SHOWING):
            # An input with no size counts as showing, wherever its label is.
            state &= ~v.SHOWING
        if not _belongs_in_tree(number, state, parent):
            continue
        is_shown = bool(state & v.SHOWING)
        if is_shown and not (parent and parent.state & v.SHOWING):
            floating.append(path)
            parent = parent or _latest_document(found)
        found[path] = new_accessible(frame, path, number, state, basics["Name"].value, shown=is_shown)
        _attach(found[path], parent or root, basics)
    return floating


def _belongs_in_tree(number: int | None, state: int, parent: Accessible | None) -> bool:
    if state & v.SHOWING:
        # A menu item with no parent is the chosen option of a closed drop-down, which is read as its value.
        return parent is not None or number != v.MENU_ITEM
    return bool(parent and parent.document and state & v.VISIBLE)


def _latest_document(found: dict[str, Accessible]) -> Accessible | None:
    return next((seen.document for seen in reversed(found.values()) if seen.document), None)


def _attach(seen: Accessible, parent: Accessible, basics: dict[str, Any]) -> None:
    if parent.document and parent.number == _INTERNAL_FRAME:
        # A page can give its body any role, and is a document with an address of its own all the same.
        seen.node.role, seen.node.actions = "document", ("scroll",)
    elif parent.document and seen.number == _DOCUMENT_FRAME:
        seen.node.role, seen.node.actions = "group", ()
    seen.parent = parent
    seen.document = seen if seen.node.role == "document" else parent.document
    seen.description = basics["Description"].value
    seen.child_count = basics["ChildCount"].value
    parent.node.children.append(seen.node)


def _count_unread(seen: Accessible) -> None:
    """A list counts its own missing rows. What other containers lack is counted for their page."""
    if not seen.document:
        return
    missing = max(0, seen.child_count - len(seen.node.children))
    if seen.node.role in v.LISTS:
        seen.node.unread += missing
    elif seen.node.role in ("group", "document"):
        seen.document.node.unread += missing
