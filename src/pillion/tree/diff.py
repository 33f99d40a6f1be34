"""What differs between two outlines of one window."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Literal

from pillion.tree.node import FIELDS, Node
from pillion.tree.outline import Item

Change = Literal["added", "updated", "removed"]

_LEAST_SUMMED = 12
"""When this many elements are disabled at once, a dialog has come before them."""


@dataclass(frozen=True, slots=True)
class Diff:
    changed: list[tuple[Change, Item]]
    """The added and the updated, in reading order."""
    removed: list[Item]
    runs: list[list[Item]] = field(default_factory=list)
    """Where elements have changed places, the stretches that have stayed together. All in them count as updated."""

    @property
    def reordered(self) -> bool:
        return bool(self.runs)

    def __bool__(self) -> bool:
        return bool(self.changed or self.removed)


def diff(before: list[Item], after: list[Item]) -> Diff:
    if before is after:
        return Diff([], [])
    old = {item.key: item for item in before if item.node.ref is not None}
    changed: list[tuple[Change, Item]] = []
    runs = _runs(old, after)
    moved = {at for run in runs for at in run}
    for at, item in enumerate(after):
        if item.node.ref is None:
            # A row that only groups cells has no ref, so it counts as new when its first cell is.
            if at + 1 < len(after) and after[at + 1].key not in old:
                changed.append(("added", item))
        elif (was := old.get(item.key)) is None:
            changed.append(("added", item))
        elif at in moved or _differs(was.node, item.node):
            changed.append(("updated", item))
    kept = {item.key for item in after}
    removed = [item for key, item in old.items() if key not in kept]
    return Diff(changed, removed, [[after[at] for at in run] for run in runs])


def worth_telling(before: list[Item], difference: Diff) -> tuple[list[tuple[Change, Item]], list[str]]:
    """The changes to list, and lines that sum others up.

    A page that has only got the focus, or more of which is off screen, is no news. Nor is an address bar that repeats
    the page's new address.
    """
    old = {item.key: item.node for item in before}
    pages = [item for _, item in difference.changed if item.node.is_page]
    addresses = {
        _without_scheme(page.node.url) for page in pages if page.key not in old or old[page.key].url != page.node.url
    }
    listed: list[tuple[Change, Item]] = []
    switched: dict[str, list[tuple[Change, Item]]] = {"disabled": [], "enabled": []}
    for change, item in _with_runs_summed(old, difference):
        was, now = old.get(item.key), item.node
        if was and now.is_page and not _differs(was, replace(now, states=now.states - {"focused"}, unread=was.unread)):
            continue
        if was and now.role in FIELDS and now.value and _without_scheme(now.value) in addresses:
            continue
        listed.append((change, item))
        if was and not _differs(was, replace(now, states=now.states ^ {"disabled"})):
            switched["disabled" if "disabled" in now.states else "enabled"].append(listed[-1])
    many = {state: changes for state, changes in switched.items() if len(changes) >= _LEAST_SUMMED}
    summed = {id(change) for changes in many.values() for change in changes}
    lines = [f"{len(changes)} elements are {state} now" for state, changes in many.items()]
    return [change for change in listed if id(change) not in summed], lines


def _without_scheme(url: str) -> str:
    return url.split("://", 1)[-1].rstrip("/")


def _with_runs_summed(old: dict[Hashable, Node], difference: Diff) -> list[tuple[Change, Item]]:
    """Of elements that have only moved, and together, the first text stands for all, and the others are folded."""
    told = {item.key: (change, item) for change, item in difference.changed if item.node.ref is not None}
    for run in difference.runs:
        same = [item for item in run if item.key in old and not _differs(old[item.key], item.node)]
        if len(same) > 1:
            first = next(filter(_is_text, same), same[0])
            told |= {item.key: ("updated", replace(item, folded=True)) for item in same}
            told[first.key] = "updated", replace(first, summary=f"with {len(same) - 1} more")
    return [(change, item) if item.node.ref is None else told[item.key] for change, item in difference.changed]


def _is_text(item: Item) -> bool:
    return item.node.role != "row" and not item.node.is_control and any(map(str.isalpha, item.node.name))


def _runs(old: dict[Hashable, Item], after: list[Item]) -> list[list[int]]:
    """The positions in `after` that show the new order of the elements that both outlines have, by stretches."""
    places = {item.key: at for at, item in enumerate(after) if item.key in old}
    # Some apps replace an element in order to move it.
    gone = [item for key, item in old.items() if key not in places]
    come = [(at, item) for at, item in enumerate(after) if item.key not in old and item.node.ref is not None]
    if 0 < len(gone) == len(come) and all(
        _looks(one) == _looks(other) for one, (_, other) in zip(gone, come, strict=True)
    ):
        places |= {item.key: at for item, (at, _) in zip(gone, come, strict=True)}
        places = dict(sorted(places.items(), key=lambda pair: pair[1]))
    ranks = {key: rank for rank, key in enumerate(key for key in old if key in places)}
    shifts = [(at, ranks[key] - rank) for rank, (key, at) in enumerate(places.items())]
    wrong = [at for at, shift in shifts if shift]
    span = [(at, shift) for at, shift in shifts if wrong and wrong[0] <= at <= wrong[-1]]
    return [[at for at, _ in run] for _, run in groupby(span, lambda pair: pair[1])]


def _looks(item: Item) -> Hashable:
    return item.node.role, item.node.name, item.node.value


def _differs(was: Node, now: Node) -> bool:
    # A background window reports its focus only at times, so an element's losing it is not a change. Only a full read
    # looks for what is covered.
    ignored = {"covered"} if "focused" in now.states else {"covered", "focused"}
    if was.states != now.states and was.states - ignored != now.states - ignored:
        return True
    return (was.name, was.shown_value, was.url, was.unread) != (now.name, now.shown_value, now.url, now.unread)
