"""What differs between two outlines of one window."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from pillion.tree.node import Node
from pillion.tree.outline import Item

Change = Literal["added", "updated", "removed"]

_LEAST_SUMMED = 12
"""When this many elements are disabled at once, a dialog has come before them."""
_MOST_REORDERED = 40


@dataclass(frozen=True, slots=True)
class Diff:
    changed: list[tuple[Change, Item]]
    """The added and the updated, in reading order."""
    removed: list[Item]
    reordered: bool = False
    """Whether elements have changed places. Those, and the ones that show where they are, count as updated."""

    def __bool__(self) -> bool:
        return bool(self.changed or self.removed)


def diff(before: list[Item], after: list[Item]) -> Diff:
    if before is after:
        return Diff([], [])
    old = {item.key: item for item in before if item.node.ref is not None}
    changed: list[tuple[Change, Item]] = []
    moved = _moved(old, after)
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
    return Diff(changed, [item for key, item in old.items() if key not in kept], bool(moved))


def worth_telling(before: list[Item], difference: Diff) -> tuple[list[tuple[Change, Item]], list[str]]:
    """The changes to list, and lines that sum others up.

    A page that has only got the focus, or more of which is off screen, is no news.
    """
    old = {item.key: item.node for item in before}
    listed: list[tuple[Change, Item]] = []
    switched: dict[str, list[tuple[Change, Item]]] = {"disabled": [], "enabled": []}
    for change, item in difference.changed:
        was, now = old.get(item.key), item.node
        if was and now.is_page and not _differs(was, replace(now, states=now.states - {"focused"}, unread=was.unread)):
            continue
        listed.append((change, item))
        if was and not _differs(was, replace(now, states=now.states ^ {"disabled"})):
            switched["disabled" if "disabled" in now.states else "enabled"].append(listed[-1])
    many = {state: changes for state, changes in switched.items() if len(changes) >= _LEAST_SUMMED}
    summed = {id(change) for changes in many.values() for change in changes}
    lines = [f"{len(changes)} elements are {state} now" for state, changes in many.items()]
    return [change for change in listed if id(change) not in summed], lines


def _moved(old: dict[Hashable, Item], after: list[Item]) -> Collection[int]:
    """The positions in `after` that show the new order of the elements that both outlines have."""
    places = {item.key: at for at, item in enumerate(after) if item.key in old}
    # Some apps replace an element in order to move it.
    gone = [item for key, item in old.items() if key not in places]
    come = [(at, item) for at, item in enumerate(after) if item.key not in old and item.node.ref is not None]
    if 0 < len(gone) == len(come) and all(
        _looks(one) == _looks(other) for one, (_, other) in zip(gone, come, strict=True)
    ):
        places |= {item.key: at for item, (at, _) in zip(gone, come, strict=True)}
        places = dict(sorted(places.items(), key=lambda pair: pair[1]))
    earlier = (key for key in old if key in places)
    wrong = [places[key] for key, was in zip(places, earlier, strict=True) if key != was]
    span = range(min(wrong), max(wrong) + 1) if wrong else range(0)
    if len(span) <= _MOST_REORDERED:
        return span
    # Of a long run that has stayed together, its two ends tell where it is.
    order = [places[key] for key in old if key in places and places[key] in span]
    runs = [[at for _, at in run] for _, run in groupby(enumerate(order), lambda pair: pair[1] - pair[0])]
    return set(span).difference(*(run[1:-1] for run in runs if len(run) > _MOST_REORDERED))


def _looks(item: Item) -> Hashable:
    return item.node.role, item.node.name, item.node.value


def _differs(was: Node, now: Node) -> bool:
    # A background window reports its focus only at times, so an element's losing it is not a change. Only a full read
    # looks for what is covered.
    ignored = {"covered"} if "focused" in now.states else {"covered", "focused"}
    if was.states != now.states and was.states - ignored != now.states - ignored:
        return True
    return (was.name, was.shown_value, was.url, was.unread) != (now.name, now.shown_value, now.url, now.unread)
