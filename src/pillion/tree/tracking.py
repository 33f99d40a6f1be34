"""Follows a window's elements from read to read: through a redrawing, but not into another meaning.

When in doubt, an element is a new one. That costs a line in a result, where a mistake would cost the wrong row.
"""

import itertools
import re
from collections import Counter
from collections.abc import Collection, Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from pillion.tree.contexts import Contexts, look_of
from pillion.tree.node import Node
from pillion.tree.outline import Context, Item

_serials = itertools.count()
_CAPACITY = 50_000
_MOST_MEANINGS = 4
_IN_TOOLBAR = ("button", "toggle_button", "group", "toolbar", "image")
_LOWEST_RANK = 6
_PAGE_COUNT = re.compile(r"[\d,.]+ ?[-–] ?[\d,.]+ \D{1,6} [\d,.]+")
"""Such as "1-25 of 36", which is about no one row."""
_NO_CONTEXT = Context((), (), is_own=False)


@dataclass(slots=True)
class _Meaning:
    identity: Hashable
    context: Context | None
    """None while it has had no twin and no row."""
    is_as_seen: bool = False
    """Whether the context is from a read of what is visible. A whole read has more of a row that the edge cuts off."""


class Edit(NamedTuple):
    """A text that the agent is changing. Its row stays the same row, unless it comes to show another one's text."""

    old: str
    others: frozenset[str]
    """All texts of the window before the edit."""


class Redrawn(NamedTuple):
    identity: Hashable
    old: Node
    """The element that last had the identity."""
    new: Item


@dataclass(slots=True)
class Reading:
    """One outline, of whose items the `new` ones have no identity yet."""

    items: list[Item]
    contexts: Contexts
    is_visible: bool
    """Whether it is of what is visible, rather than of the whole window."""
    new: list[int] = field(default_factory=list)


class Tracker:
    """Owns the meanings that each element of one window has had, and the outlines that later ones are compared with.

    A read may catch a page half drawn. So what has come since the last result stays open to being recognised.
    """

    def __init__(self) -> None:
        self._meanings: dict[Hashable, list[_Meaning]] = {}
        self._last: Reading | None = None
        self._told: Reading | None = None
        self._untold: set[Hashable] = set()
        """The identities that were made since the last result."""
        self._heirs: dict[Hashable, Node] = {}
        """By identity, the elements that have taken one over since then."""
        self._latest: Reading | None = None
        """The latest read, even one that was not settled. None if that was of the whole window."""

    def note_result(self) -> None:
        self._told = self._last
        self._untold.clear()
        self._heirs.clear()

    def recognise(self, items: list[Item], root: Node, edit: Edit | None = None, *, is_visible: bool = True) -> Reading:
        """Gives their identity to the elements that are as they were."""
        reading = Reading(items, Contexts(items, root), is_visible)
        self._latest = reading if is_visible else None
        for at, item in enumerate(items):
            if item.node.ref is None:
                continue
            meanings = self._meanings.get(_own(item.node), [])
            if reading.contexts.is_bound(at) or any(meaning.context for meaning in meanings):
                item.context = reading.contexts.of(at)
            fitting = [one for one in meanings if _still_means(one, item, edit)]
            # A whole read and one of what is visible may each have given it a meaning of their own.
            same = [one for one in fitting if one.context == item.context]
            if meaning := next(iter(same or fitting), None):
                item.identity = meaning.identity
                if is_visible or not (meaning.is_as_seen and meaning.context):
                    meaning.context, meaning.is_as_seen = item.context, is_visible
            else:
                reading.new.append(at)
        return reading

    def redrawn(self, reading: Reading, edit: Edit | None = None) -> list[Redrawn]:
        """The new elements of a page that look like ones that are missing. Those may only have scrolled away."""
        items = reading.items
        came = [at for at in reading.new if self._is_unknown(items[at])]
        untold = [at for at, item in enumerate(items) if item.identity in self._untold and self._is_unknown(item)]
        found = self._successors(self._told, reading, sorted(came + untold), edit)
        if self._last is not self._told:
            rest = [at for at in came if at not in found]
            found = self._successors(self._last, reading, rest, edit, {own.identity for own in found.values()}) | found
        return [found[at] for at in sorted(found)]

    def settle(self, reading: Reading, redrawn: list[Redrawn]) -> None:
        for identity, old, new in redrawn:
            self._meanings.pop(_own(old), None)
            self._meanings[_own(new.node)] = [_Meaning(identity, new.context, reading.is_visible)]
            new.identity, self._heirs[identity] = identity, new.node
        for item in (reading.items[at] for at in reading.new if reading.items[at].identity is None):
            earlier = self._meanings.pop(_own(item.node), [])[: _MOST_MEANINGS - 1]
            item.identity = (_own(item.node), next(_serials))
            self._meanings[_own(item.node)] = [_Meaning(item.identity, item.context, reading.is_visible), *earlier]
            self._untold.add(item.identity)
        if len(self._meanings) > _CAPACITY + len(reading.items):
            kept = {_own(item.node) for item in reading.items}
            self._meanings = {own: meanings for own, meanings in self._meanings.items() if own in kept}
        if reading.is_visible:
            self._last = reading

    def identity_of(self, node: Node) -> Hashable:
        """For an element that was not found in an outline, such as an entry of a closed menu."""
        meanings = self._meanings.setdefault(_own(node), [_Meaning((_own(node), next(_serials)), None)])
        return meanings[0].identity

    def _is_unknown(self, item: Item) -> bool:
        """Whether no result has had the element, in any meaning."""
        return all(meaning.identity in self._untold for meaning in self._meanings.get(_own(item.node), []))

    def _successors(
        self, last: Reading | None, now: Reading, came: list[int], edit: Edit | None, taken: Collection[Hashable] = ()
    ) -> dict[int, Redrawn]:
        if last is None or not came or not _pages(last.items) or _pages(last.items) != _pages(now.items):
            return {}
        present = {item.identity for item in now.items} | {_own(item.node) for item in now.items} | {*taken}
        olds = {at: self._heirs.get(item.identity, item.node) for at, item in enumerate(last.items) if item.identity}
        gone = [at for at, old in olds.items() if present.isdisjoint((last.items[at].identity, _own(old)))]
        pairs = _pairs(last, gone, now, came, edit)
        if unpaired := set(came).difference(pairs.values()):
            pairs |= _pairs_in_place(last, [at for at in gone if at not in pairs], now, unpaired)
        doubted = _under_new_titles(last, now, pairs) if pairs else set()
        return {
            new: Redrawn(last.items[old].identity, olds[old], now.items[new])
            for old, new in pairs.items()
            if new not in doubted
        }


def _still_means(meaning: _Meaning, item: Item, edit: Edit | None) -> bool:
    return meaning.context is None or is_same_row(meaning.context, item.context or _NO_CONTEXT, edit)


def is_same_row(old: Context, new: Context, edit: Edit | None = None) -> bool:
    """Its first words, and all that told it from the others, are still there. Numbers may change in later texts."""
    is_edited = edit is not None and edit.others.isdisjoint(set(new.marks) - set(old.texts))
    edited = edit.old if edit and is_edited else None
    marks = [mark for mark in old.marks if mark != edited]
    worded = [mark for mark in marks if any(map(str.isalpha, mark))]
    first = next((text for text in old.texts if text != edited and any(map(str.isalpha, text))), None)
    if first is not None and first not in new.texts:
        return False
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


def _own(node: Node) -> Hashable:
    return node.ref, node.role


def _pages(items: list[Item]) -> list[Hashable]:
    return [item.node.ref for item in items if item.node.is_page]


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
        fitting = tuple(other for other in alike if _succeeds(last.items[at], context, contexts[other], edit))
        if context.marks:
            fitting = tuple(other for other in fitting if contexts[other] == context) or fitting
        if len(fitting) == 1 or (fitting and context.marks):
            claims.setdefault(fitting, []).append(at)
    claimed = Counter(new for news in claims for new in news)
    pairs: dict[int, int] = {}
    for news, olds in claims.items():
        if len(news) == len(olds) and all(claimed[new] == 1 for new in news):
            pairs |= dict(zip(olds, news, strict=True))
    return pairs


def _pairs_in_place(last: Reading, gone: Collection[int], now: Reading, came: Collection[int]) -> dict[int, int]:
    """For those whose cards can't be made out, as when a card has two bare icons. A table's row may be wider."""

    def by_place(reading: Reading, positions: Collection[int]) -> dict[Hashable, int]:
        places = {at: reading.contexts.place_of(at) for at in positions if reading.items[at].row is None}
        counts = Counter(places.values())
        return {place: at for at, place in places.items() if place and counts[place] == 1}

    olds, news = by_place(last, gone), by_place(now, came)
    return {old: news[place] for place, old in olds.items() if place in news}


def _succeeds(old: Item, context: Context, new: Context, edit: Edit | None) -> bool:
    """Without a twin, a text means what it says, and a control's card may lose a text that is not its first."""
    if old.context is None and not old.node.is_control:
        return True
    has_only_lost = set(context.texts[:1]) <= set(new.texts) <= set(context.texts)
    is_in_pager = context.is_own and new.is_own and all(map(_PAGE_COUNT.fullmatch, context.texts + new.texts))
    return is_same_row(context, new, edit) or is_in_pager or (old.context is None and has_only_lost)


def _under_new_titles(last: Reading, now: Reading, pairs: dict[int, int]) -> set[int]:
    """The positions of what was drawn under a title that took another's place, and so may be about something else."""
    places = {item.identity: at for at, item in enumerate(last.items) if item.identity}
    earlier = {at: places[item.identity] for at, item in enumerate(now.items) if item.identity in places}
    earlier |= {new: old for old, new in pairs.items()}
    doubted: set[int] = set()
    for at, item in enumerate(now.items):
        if at in earlier or not _is_title(item) or _is_closing_message(at, now):
            continue
        if _replaces_title(at, last, now, earlier):
            doubted.update(_scope_of(at, now.items))
    return doubted


def _is_closing_message(at: int, now: Reading) -> bool:
    """A text that ends its page, as a toast does, after something that its own card identifies."""
    item, following = now.items[at], now.items[at + 1 : at + 2]
    if not at or item.node.role != "text" or any(other.depth for other in following):
        return False
    before = now.contexts.of(at - 1)
    return before.is_own and bool(before.marks) and item.node.name not in before.texts


def _replaces_title(at: int, last: Reading, now: Reading, earlier: dict[int, int]) -> bool:
    """`earlier` has the old position of each element that has stayed."""
    start = next((earlier[above] for above in range(at - 1, -1, -1) if above in earlier), -1)
    end = next((earlier[below] for below in range(at + 1, len(now.items)) if below in earlier), len(last.items))
    titles = [item.node.name for item in last.items[start + 1 : end] if _is_title(item)]
    if not titles or now.items[at].node.name in titles:
        return False
    # A row that has moved under it may have come from above it.
    return not any(
        _counts_rows(old, last.items, at, now.items) for old, item in enumerate(last.items) if _is_title(item)
    )


def _counts_rows(old: int, before: list[Item], new: int, after: list[Item]) -> bool:
    """Whether two titles differ only in how many rows they have, as "Done (2)" and "Done (3)" may.

    "Untitled (3)" is a name. So some control must be under one just that often. The other may have rows off screen.
    """
    names = before[old].node.name, after[new].node.name
    numbers = [int(digits) for name in names for digits in re.findall(r"\d{1,6}", name)]
    if len(numbers) != 2 or _without_digits(names[0]) != _without_digits(names[1]):
        return False
    olds, news = _controls_under(old, before), _controls_under(new, after)
    unseen = [(numbers[0] - olds[look], numbers[1] - news[look]) for look in olds & news if olds[look] != news[look]]
    return any(min(pair) == 0 for pair in unseen)


def _controls_under(title: int, items: list[Item]) -> Counter[Hashable]:
    under = items[title + 1 : _scope_of(title, items).stop]
    return Counter(look_of(item.node) for item in under if item.node.is_control)


def _scope_of(at: int, items: list[Item]) -> range:
    """From the row of buttons above a title, if there is one, to the next heading of its rank."""
    title = items[at].node
    start = at
    while start and items[start - 1].node.role in _IN_TOOLBAR:
        start -= 1
    rank = title.level if title.role == "heading" else _LOWEST_RANK
    ends = (
        end for end in range(at + 1, len(items)) if items[end].node.role == "heading" and items[end].node.level <= rank
    )
    return range(start, next(ends, len(items)))


def _is_title(item: Item) -> bool:
    """A text that starts with a digit is taken for a count."""
    node = item.node
    is_alone = (
        node.role == "text"
        and not node.is_control
        and item.line is None
        and item.row is None
        and not node.name[:1].isdigit()
    )
    return node.role == "heading" or is_alone
