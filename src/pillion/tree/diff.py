"""What differs between two outlines of one window."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Literal

from pillion.tree.node import Node
from pillion.tree.outline import Item

Change = Literal["added", "updated", "removed"]


@dataclass(frozen=True, slots=True)
class Diff:
    changed: list[tuple[Change, Item]]
    """The added and the updated, in reading order."""
    removed: list[Item]
    reordered: bool = False
    """Whether elements have changed places. All from the first to the last of those then count as updated."""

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


def worth_telling(before: list[Item], difference: Diff) -> list[tuple[Change, Item]]:
    """A page that has only got the focus, or more of which is off screen, is no news."""
    pages = {item.key: item.node for item in before if item.node.is_page}

    def is_news(item: Item) -> bool:
        was, now = pages.get(item.key), item.node
        return was is None or _differs(was, replace(now, states=now.states - {"focused"}, unread=was.unread))

    return [(change, item) for change, item in difference.changed if is_news(item)]


def _moved(old: dict[Hashable, Item], after: list[Item]) -> range:
    """The positions in `after` between which the elements that both outlines have are in another order."""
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
    return range(min(wrong), max(wrong) + 1) if wrong else range(0)


def _looks(item: Item) -> Hashable:
    return item.node.role, item.node.name, item.node.value


def _differs(was: Node, now: Node) -> bool:
    # A background window reports its focus only at times, so an element's losing it is not a change. Only a full read
    # looks for what is covered.
    ignored = {"covered"} if "focused" in now.states else {"covered", "focused"}
    if was.states != now.states and was.states - ignored != now.states - ignored:
        return True
    return (was.name, was.shown_value, was.url, was.unread) != (now.name, now.shown_value, now.url, now.unread)
