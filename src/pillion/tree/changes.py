"""What a step did to a window, in terms that hold in another run, and whether it has happened again."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Literal

from pillion.tree.news import content_of, words_of
from pillion.tree.node import FIELDS, Node, Role, State
from pillion.tree.outline import Item, subtree
from pillion.tree.patterns import Pattern
from pillion.tree.query import folded
from pillion.tree.render import quote

Kind = Literal["alert", "message", "control", "state", "emptied", "value", "content", "gone"]
"""An `alert` is announced, marks a field as invalid, or sounds like an error. A `message` is one of a few new texts."""

_TRACKED: frozenset[State] = frozenset({"checked", "selected", "expanded", "collapsed", "invalid"})
_MOST_LOOSE = 4
_LONGEST = 300
_MOST_CHANGES = 150
_ERROR = re.compile(
    r"(?i)\b(errors?|invalid|fail(s|ed|ure)?|rejected|denied|cannot|can[’']t|could(n[’']t| not)|unable|wrong|incorrect"
    r"|not (a )?(valid|allowed|saved|found|permitted)|must|is required|already exists)\b"
)


@dataclass(frozen=True, slots=True)
class Shown:
    """One element of a window, or its title."""

    role: Role
    name: str
    value: str | None = None
    states: frozenset[State] = frozenset()
    ref: Hashable = None
    is_in_row: bool = False
    is_announced: bool = False
    is_control: bool = False

    @property
    def look(self) -> Hashable:
        return self.role, self.name


@dataclass(frozen=True, slots=True)
class Change:
    kind: Kind
    role: Role
    name: str
    state: State | None = None


@dataclass(frozen=True, slots=True)
class Sign:
    """What a script expects a window to show. A part that is None may be anything."""

    role: Role
    name: Pattern | str | None = None
    value: str | None = None
    state: State | None = None

    def __str__(self) -> str:
        name = "" if self.name is None else f" {quote(str(self.name), 160)}"
        value = "" if self.value is None else f" = {quote(self.value, 80)}"
        return f"{self.role}{name}{value}" + (f" ({self.state})" if self.state else "")

    def fits(self, shown: Shown | Change) -> bool:
        if shown.role != self.role:
            return False
        if isinstance(shown, Shown) and not (self.value in (None, shown.value) and self.state in (None, *shown.states)):
            return False
        if isinstance(self.name, Pattern):
            return self.name.fits(shown.name)
        return self.name is None or folded(self.name) == folded(shown.name)


def shown_in(title: str, items: list[Item]) -> list[Shown]:
    """Of a browser, only its pages and its dialogs."""
    items = content_of(items)
    has_page = any(item.node.is_page for item in items)
    shown = [Shown("window", title)]
    skipped = 0
    for at, item in enumerate(items):
        node = item.node
        if at < skipped or node.role == "document" or "ocr" in node.states:
            continue
        is_announced = node.role == "alert" or (has_page and node.role == "status")
        if node.role in ("tooltip", "menu_bar"):
            skipped = at + len(subtree(items, at))
        elif is_announced:
            skipped = at + len(subtree(items, at))
            shown += [Shown(node.role, words, ref=node.ref, is_announced=True) for words in [words_of(node)] if words]
        elif node.name or node.value is not None:
            shown.append(_shown(node, is_in_row=item.row is not None))
    return shown


def _shown(node: Node, *, is_in_row: bool) -> Shown:
    name = "" if node.is_name_made_up else node.name
    return Shown(node.role, name, node.value, node.states & _TRACKED, node.ref, is_in_row, is_control=node.is_control)


def changes_between(before: list[Shown], after: list[Shown]) -> list[Change]:
    """Elements are compared by their looks, so a page that is only loaded again has not changed."""
    new = [shown for shown in _surplus(after, before) if shown.name]
    loose = [shown for shown in new if shown.role in ("text", "status") and not shown.is_announced]
    is_few = len(loose) <= _MOST_LOOSE
    changes = [Change(_kind_of_new(shown, is_few=is_few), shown.role, shown.name) for shown in new]
    changes += _updates(before, after)
    changes += [Change("gone", shown.role, shown.name) for shown in _surplus(before, after) if shown.name]
    # Words that end in an ellipsis tell of work that is under way.
    lasting = [change for change in changes if not (change.kind in ("alert", "message") and _is_passing(change))]
    kept = [replace(change, name=change.name[:_LONGEST]) for change in lasting if _is_usable(change)]
    return sorted(dict.fromkeys(kept), key=lambda change: change.kind in ("content", "gone"))[:_MOST_CHANGES]


def is_error(change: Change) -> bool:
    return change.state == "invalid" or (change.kind == "alert" and sounds_wrong(change.name))


def sounds_wrong(text: str) -> bool:
    """Only English words are known. In any language, a step also lacks the change that it expects."""
    return bool(_ERROR.search(text))


def holders(sign: Sign, elements: Iterable[Shown]) -> set[Shown]:
    return {shown for shown in elements if sign.fits(shown)}


def _is_usable(change: Change) -> bool:
    return len(change.name) <= _LONGEST or change.kind == "alert"


def _is_passing(change: Change) -> bool:
    return change.name.endswith(("…", "...")) and not sounds_wrong(change.name)


def _surplus(ones: list[Shown], others: list[Shown]) -> list[Shown]:
    left = Counter(shown.look for shown in others)
    surplus = []
    for shown in ones:
        left[shown.look] -= 1
        if left[shown.look] < 0:
            surplus.append(shown)
    return surplus


def _kind_of_new(shown: Shown, *, is_few: bool) -> Kind:
    if shown.is_announced or shown.role == "dialog":
        return "alert"
    if shown.role in ("text", "status") and is_few:
        if sounds_wrong(shown.name):
            return "alert"
        return "content" if shown.is_in_row else "message"
    is_fixture = shown.is_control or shown.role in ("heading", "window")
    return "control" if is_fixture and not shown.is_in_row else "content"


def _updates(before: list[Shown], after: list[Shown]) -> list[Change]:
    by_ref = {(shown.ref, shown.look): shown for shown in before}
    by_look = {shown.look: shown for shown in before}
    changes = []
    for now in after:
        was = by_ref.get((now.ref, now.look)) or by_look.get(now.look)
        if was is None:
            continue
        for state in sorted(now.states - was.states):
            changes.append(Change("alert" if state == "invalid" else "state", now.role, now.name, state))
        if now.value != was.value:
            changes.append(Change("emptied" if now.role in FIELDS and now.value == "" else "value", now.role, now.name))
    return changes
