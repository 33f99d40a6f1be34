"""Follows a window's elements from read to read: through a redrawing, but not into another meaning.

When in doubt, an element is a new one. That costs a line in a result, where a mistake would cost the wrong row.
"""

import itertools
import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from pillion.tree.contexts import Contexts, look_of
from pillion.tree.node import Node
from pillion.tree.outline import Context, Item

_serials = itertools.count()
_CAPACITY = 50_000
_MOST_MEANINGS = 4
_NO_CONTEXT = Context((), (), is_own=False)


@dataclass(slots=True)
class _Meaning:
    identity: Hashable
    context: Context | None
    """None while it has had no twin and no row."""


class Edit(NamedTuple):
    """A text that the agent is changing. Its row stays the same row, unless it comes to show another one's text."""

    old: str
    others: frozenset[str]
    """All texts of the window before the edit."""


class Redrawn(NamedTuple):
    old: Item
    new: Item


@dataclass(slots=True)
class Reading:
    """One outline, of whose items the `new` ones have no identity yet."""

    items: list[Item]
    contexts: Contexts
    new: list[int] = field(default_factory=list)


class Tracker:
    """Owns the meanings that each element of one window has had, and the last outline of what was visible."""

    def __init__(self) -> None:
        self._meanings: dict[Hashable, list[_Meaning]] = {}
        self._last: Reading | None = None

    def recognise(self, items: list[Item], root: Node, edit: Edit | None = None) -> Reading:
        """Gives their identity to the elements that are as they were."""
        reading = Reading(items, Contexts(items, root))
        for at, item in enumerate(items):
            if item.node.ref is None:
                continue
            meanings = self._meanings.get(_own(item), [])
            if reading.contexts.is_bound(at) or any(meaning.context for meaning in meanings):
                item.context = reading.contexts.of(at)
            if meaning := next((one for one in meanings if _still_means(one, item, edit)), None):
                item.identity, meaning.context = meaning.identity, item.context
            else:
                reading.new.append(at)
        return reading

    def redrawn(self, reading: Reading, edit: Edit | None = None) -> list[Redrawn]:
        """The new elements of a page that look like ones that are missing. Those may only have scrolled away."""
        last = self._last
        came = [at for at in reading.new if _own(reading.items[at]) not in self._meanings]
        if last is None or not came or _pages(last.items) != _pages(reading.items) or not _pages(last.items):
            return []
        present = {item.identity for item in reading.items} | {_own(item) for item in reading.items}
        gone = [at for at, item in enumerate(last.items) if item.identity and present.isdisjoint(_names(item))]
        pairs = _pairs(last, gone, reading, came, edit)
        doubted = _after_new_title(last, set(gone) - pairs.keys(), reading, set(came) - set(pairs.values()), pairs)
        return [Redrawn(last.items[old], reading.items[new]) for old, new in pairs.items() if new not in doubted]

    def settle(self, reading: Reading, redrawn: list[Redrawn], *, is_visible: bool) -> None:
        for old, new in redrawn:
            new.identity = old.identity
            self._meanings.pop(_own(old), None)
        for item in (reading.items[at] for at in reading.new):
            is_first = item.context is None and _own(item) not in self._meanings
            item.identity = item.identity or (item.key if is_first else (_own(item), next(_serials)))
            earlier = self._meanings.pop(_own(item), [])[: _MOST_MEANINGS - 1]
            self._meanings[_own(item)] = [_Meaning(item.identity, item.context), *earlier]
        if len(self._meanings) > _CAPACITY + len(reading.items):
            self._meanings = {_own(item): self._meanings[_own(item)] for item in reading.items if item.identity}
        if is_visible:
            self._last = reading


def _still_means(meaning: _Meaning, item: Item, edit: Edit | None) -> bool:
    return meaning.context is None or is_same_row(meaning.context, item.context or _NO_CONTEXT, edit)


def is_same_row(old: Context, new: Context, edit: Edit | None = None) -> bool:
    """What told the row from the others is still there. Numbers may change in all but the first such text."""
    is_edited = edit is not None and edit.others.isdisjoint(set(new.marks) - set(old.texts))
    edited = edit.old if edit and is_edited else None
    marks = [mark for mark in old.marks if mark != edited]
    worded = [mark for mark in marks if any(map(str.isalpha, mark))]
    if not marks:
        return all(text in new.texts for text in old.texts if text != edited)
    if not worded:
        return all(mark in new.texts for mark in marks)
    if worded[0] not in new.texts:
        return False
    missing = [mark for mark in worded[1:] if mark not in new.texts]
    return not missing or {*map(_without_digits, missing)} <= {*map(_without_digits, new.texts)}


def _without_digits(text: str) -> str:
    return re.sub(r"\d+", "0", text)


def _own(item: Item) -> Hashable:
    return item.node.ref, item.node.role


def _names(item: Item) -> tuple[Hashable, Hashable]:
    return item.identity, _own(item)


def _pages(items: list[Item]) -> list[Hashable]:
    return [(item.node.ref, item.node.url) for item in items if item.node.is_page]


def _pairs(last: Reading, gone: list[int], now: Reading, came: list[int], edit: Edit | None) -> dict[int, int]:
    """The position of each gone element's successor. Twins are paired only within a row that is like no other."""
    candidates: dict[Hashable, list[int]] = {}
    for at in came:
        candidates.setdefault(look_of(now.items[at].node), []).append(at)
    contexts = {at: now.contexts.of(at) for at in came}
    claims: dict[tuple[int, ...], list[int]] = {}
    for at in gone:
        alike = candidates.get(look_of(last.items[at].node), [])
        context = last.contexts.of(at) if alike else _NO_CONTEXT
        fitting = tuple(other for other in alike if is_same_row(context, contexts[other], edit))
        if len(fitting) == 1 or (fitting and context.marks):
            claims.setdefault(fitting, []).append(at)
    claimed = Counter(new for news in claims for new in news)
    pairs: dict[int, int] = {}
    for news, olds in claims.items():
        if len(news) == len(olds) and all(claimed[new] == 1 for new in news):
            pairs |= dict(zip(olds, news, strict=True))
    return pairs


def _after_new_title(last: Reading, gone: set[int], now: Reading, came: set[int], pairs: dict[int, int]) -> set[int]:
    """The positions of what was drawn under a title that replaced another, and so may be about something else."""
    old_titles = [at for at in gone if _is_title(last.items[at])]
    new_titles = [at for at in came if _is_title(now.items[at])]
    if not (old_titles and new_titles):
        return set()
    had_heading = any(last.items[at].node.role == "heading" for at in old_titles)
    if had_heading and any(now.items[at].node.role == "heading" for at in new_titles):
        return set(pairs.values())
    first_old, first_new = min(old_titles), min(new_titles)
    return {new for old, new in pairs.items() if old > first_old and new > first_new}


def _is_title(item: Item) -> bool:
    """A text that starts with a digit is taken for a count."""
    node = item.node
    is_alone = node.role == "text" and item.line is None and item.row is None and not node.name[:1].isdigit()
    return node.role == "heading" or is_alone
