"""Finds elements by name, role and text."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeVar, cast, get_args

from pillion.tree.node import FIELDS, Node, Role
from pillion.tree.outline import Item
from pillion.tree.prune import clean

T = TypeVar("T")

_CHORD = r"(?:Ctrl|Control|Strg|Alt|Shift|Umschalt|Maj|Cmd|Meta)\+\S+|[⌃⌥⇧⌘]+\S+"
_ICONS = re.compile("[\ue000-\uf8ff]|^[a-z]+(?:_[a-z]+)+ (?=[A-Z])")
"""Icon fonts draw these characters, or a word such as `local_offer` before a label, as pictures."""
_SHORTCUT = re.compile(rf"(?<=[^\s+(]) ?(?:{_CHORD}|\((?:{_CHORD}|F\d\d?)\))$")
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
"""The scripts that put no spaces between words."""

_SPELLINGS: dict[str, tuple[Role, ...]] = {
    **dict.fromkeys(("textbox", "textfield", "entry", "edit", "input", "field"), ("text_field", "text_area")),
    "pushbutton": ("button",), "button": ("button", "toggle_button"), "radiobutton": ("radio",),
    "label": ("text",), "statictext": ("text",), "dropdown": ("combo_box",), "select": ("combo_box",),
    "listbox": ("list",), "pagetab": ("tab",), "tablecell": ("cell",), "searchbox": ("text_field",),
}  # fmt: skip
ROLES = cast(tuple[Role, ...], get_args(Role))
_EXCERPT = 80


def roles_named(word: str) -> tuple[Role, ...]:
    """The roles that a word may mean; none if it is unknown."""
    word = word.replace("_", "")
    return _SPELLINGS.get(word) or tuple(role for role in ROLES if role.replace("_", "") == word)


def folded(text: str) -> str:
    return unicodedata.normalize("NFC", clean(text)).casefold()


def bare(title: str) -> str:
    """A title without letter case, mnemonics, icons, a shortcut at its end, or a star, or a final ellipsis or colon."""
    title = _ICONS.sub("", title)
    title = re.sub(r"\([_&]?[A-Z]\)|[_&](?=\w)", "", _SHORTCUT.sub("", title.partition("\t")[0]))
    plain = folded(title).rstrip(".…: ")
    # A form marks a required field's label with a star.
    return plain.strip("* ").rstrip(": ") or plain


def best_named(candidates: Iterable[T], name: str, name_of: Callable[[T], str]) -> tuple[list[T], bool]:
    """The candidates whose names fit best, and whether they fit whole rather than in part."""
    named = [(candidate, own) for candidate in candidates if (own := name_of(candidate))]
    for form in (clean, folded, bare):
        wanted = form(name)
        if wanted and (found := [candidate for candidate, own in named if form(own) == wanted]):
            return found, True
    wanted = folded(name)
    return [candidate for candidate, own in named if wanted and wanted in folded(own)], False


def matching(items: list[Item], name: str | None, roles: tuple[Role, ...]) -> tuple[list[Item], bool]:
    """The elements with this name and one of these roles, and whether the name fits whole."""
    items = [item for item in items if item.node.ref is not None and (not roles or item.node.role in roles)]
    return (items, True) if name is None else best_named(items, name, lambda item: item.node.name)


def is_pressable(node: Node) -> bool:
    """Whether a click on it runs or toggles something, so that only its whole name may name it."""
    return node.is_control and node.role not in FIELDS and node.role != "slider"


def has_words(name: str, words: str) -> bool:
    """Whether these are whole words of the name."""
    name, words = folded(name), folded(words)
    starts = occurrences(name, words) if words else []
    return any(_is_boundary(name, start) and _is_boundary(name, start + len(words)) for start in starts)


def _is_boundary(text: str, at: int) -> bool:
    pair = text[max(at - 1, 0) : at + 1]
    return at in (0, len(text)) or not pair.isalnum() or bool(_UNSPACED.search(pair))


def holds_text(node: Node, text: str) -> bool:
    wanted = folded(text)
    if node.is_name_made_up and node.name[:1] in ".#" and wanted[:1] not in ".#":
        # It is named after its markup, which is no text of the page.
        return False
    if wanted in folded(node.name if wanted == ":" else _as_label(node)) or wanted in folded(node.shown_value or ""):
        return True
    # A document's own text has no marks in the middle of a sentence, and nothing that was deleted.
    return node.is_of_document and wanted in folded(node.value or "")


def _as_label(node: Node) -> str:
    """A control is named after its label, without the colon that may end it."""
    return f"{node.name}:" if node.is_control and node.name and (node.label or node.value is not None) else node.name


def spanning(items: list[Item], text: str) -> list[Item]:
    """The first run of elements over which the text is spread, such as a label and a figure in the next cell."""
    return _spanning(items, text, lambda node: node.name) or _spanning(items, text, _as_label)


def _spanning(items: list[Item], text: str, name_of: Callable[[Node], str]) -> list[Item]:
    wanted, starts, whole = folded(text), list[int](), list[str]()
    length, sentence_depth = 0, None
    for item in items:
        # The links of a sentence repeat its words.
        repeated = sentence_depth is not None and item.depth > sentence_depth
        sentence_depth = sentence_depth if repeated else item.depth if item.node.pieces else None
        is_address = item.node.role == "cell" and item.node.value is not None
        name = "" if is_address or item.node.is_name_made_up else name_of(item.node)
        own = "" if repeated else folded(f"{name} {item.node.shown_value or ''}")
        starts.append(length)
        whole.append(own and own + " ")
        length += len(whole[-1])
    at = "".join(whole).find(wanted) if wanted else -1
    if at < 0:
        return []
    run = items[bisect_right(starts, at) - 1 : bisect_right(starts, at + len(wanted) - 1)]
    return [item for item in run if item.node.ref is not None]


def search(items: list[Item], query: str) -> list[Item]:
    """The elements whose text, link or role fits, each with its line, and with the controls of its card."""
    roles = roles_named(query.lower())

    def fits(node: Node) -> bool:
        return holds_text(node, query) or node.role in roles or query.lower() in node.url.lower()

    hits = {id(item): item for item in items if fits(item.node)}
    lines = {item.line for item in hits.values()} - {None}
    names = {item.node.name for item in hits.values()}

    def belongs(item: Item) -> bool:
        if id(item) in hits or item.line in lines:
            return True
        context = item.context
        return item.node.is_control and context is not None and context.is_own and not names.isdisjoint(context.marks)

    return [replace(item, node=_excerpted(item.node, query), depth=0) for item in items if belongs(item)]


def _excerpted(node: Node, query: str) -> Node:
    value = node.shown_value or ""
    match = re.search(re.escape(query), value, re.IGNORECASE)
    if not match or match.start() <= _EXCERPT:
        return node
    return replace(node, value="…" + value[match.start() - _EXCERPT :], marked="")


def occurrences(value: str, text: str, prefix: str = "", suffix: str = "") -> list[int]:
    """Where `text` starts in `value`, between `prefix` and `suffix`."""
    return [match.start() + len(prefix) for match in re.finditer(f"(?={re.escape(prefix + text + suffix)})", value)]
