"""Describes an element or a window in terms that outlast its process and its window's size, and finds it again."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from pillion.tree.node import Role
from pillion.tree.outline import Item, ancestors
from pillion.tree.render import quote

_LONGEST_ANCHOR = 60
"""Longer text is content rather than a label, and is likely to differ in the next run."""
_UNSAVED = re.compile(r"^[*•●]\s*|\s?[*•●](?= [-–—] |$)| [-–—] Edited$")


@dataclass(frozen=True, slots=True)
class Description:
    """An element. Every part that is given must fit exactly."""

    role: Role | None = None
    name: str = ""
    row: str | None = None
    """The first text of its row."""
    within: str | None = None
    """The name of the nearest named element above it."""
    after: str | None = None
    """The name of the nearest named element before it, other than those above it and its twins."""
    nth: int | None = None
    """Its place among twins that nothing else tells apart, from 1. It counts only while there are `of` of them."""
    of: int | None = None
    state: Literal["checked", "unchecked"] | None = None
    """What it must be beforehand, where a click would otherwise do the opposite of what was recorded."""

    def __str__(self) -> str:
        parts = (("", self.name), ("in the row ", self.row), ("within ", self.within), ("after ", self.after))
        words = [self.role or "element", *(label + quote(text, 80) for label, text in parts if text)]
        return " ".join(words) + (f" ({self.nth} of {self.of})" if self.nth else "")


def describe(items: list[Item], at: int) -> Description:
    """The shortest description that fits only the item at this position."""
    item = items[at]
    row = _row_of(item)
    plain = Description(item.node.role, item.node.name, row if row != item.node.name else None)
    if len(twins := _positions(items, plain)) == 1:
        return plain
    fitting = (own for own in _anchored(items, at, plain) if _positions(items, own) == [at])
    return next(fitting, None) or replace(plain, nth=twins.index(at) + 1, of=len(twins))


def described(items: list[Item], description: Description) -> list[Item]:
    """All the items that fit."""
    found = [items[at] for at in _positions(items, description)]
    if description.nth is None:
        return found
    return found[description.nth - 1 : description.nth] if len(found) == description.of else []


def saved_title(title: str) -> str:
    """A window's title without the mark of unsaved changes."""
    return _UNSAVED.sub("", title)


def _anchored(items: list[Item], at: int, plain: Description) -> Iterator[Description]:
    within, after = (name if len(name) <= _LONGEST_ANCHOR else "" for name in (_within(items, at), _after(items, at)))
    if within:
        yield replace(plain, within=within)
    if after:
        yield replace(plain, after=after)
    if within and after:
        yield replace(plain, within=within, after=after)


def _positions(items: list[Item], wanted: Description) -> list[int]:
    return [
        at
        for at, item in enumerate(items)
        if item.node.ref is not None
        and item.node.name == wanted.name
        and wanted.role in (None, item.node.role)
        and wanted.row in (None, _row_of(item))
        and (wanted.within is None or wanted.within == _within(items, at))
        and (wanted.after is None or wanted.after == _after(items, at))
    ]


def _row_of(item: Item) -> str | None:
    """Where the app has no rows, a twin's row is known by the words that only it has."""
    if item.row is not None or item.context is None or not item.context.is_own:
        return item.row
    return next((mark for mark in item.context.marks if any(map(str.isalpha, mark))), None)


def _within(items: list[Item], at: int) -> str:
    return next((name for above in ancestors(items, at) if (name := items[above].node.name)), "")


def _after(items: list[Item], at: int) -> str:
    own, above = items[at].node, set(ancestors(items, at))
    earlier = (items[before].node for before in range(at - 1, -1, -1) if before not in above)
    return next((node.name for node in earlier if node.name and (node.role, node.name) != (own.role, own.name)), "")
