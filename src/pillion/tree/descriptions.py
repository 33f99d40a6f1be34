"""Describes an element or a window in terms that outlast its process and its window's size, and finds it again."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from pillion.tree.node import CELLS, ROWS, Role
from pillion.tree.outline import Item, ancestors, subtree
from pillion.tree.query import folded
from pillion.tree.render import quote

_LONGEST_ANCHOR = 60
"""Longer text is content rather than a label, and is likely to differ in the next run."""
_MOST_TEXTS = 20
_UNSAVED = re.compile(r"^[*•●]\s*|\s?[*•●](?= [-–—] |$)| [-–—] Edited$")


@dataclass(frozen=True, slots=True)
class Description:
    """An element. Every part that is given must fit exactly."""

    role: Role | None = None
    name: str | None = ""
    """None where it is data, which differs from row to row."""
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
    column: str | None = None
    """The heading of its column."""
    has: str | None = None
    """Its own name, or any text of its row, in any letter case."""
    mentions: str | None = None
    """A part of such a text."""

    def __str__(self) -> str:
        row = self.row or self.has or self.mentions
        parts = {"": self.name, "in the row ": row, "in the column ": self.column}
        parts |= {"within ": self.within, "after ": self.after}
        words = [self.role or "element", *(label + quote(text, 80) for label, text in parts.items() if text)]
        return " ".join(words) + (f" ({self.nth} of {self.of})" if self.nth else "")


@dataclass(frozen=True, slots=True)
class Row:
    """What else would find an element, once it is known which of its row's texts an argument gave."""

    texts: tuple[str, ...]
    """Those that no other row has."""
    column: str | None = None
    is_only_of_role: bool = False
    """Whether its role and its column are enough within the row."""


def describe(items: list[Item], at: int) -> Description:
    """The shortest description that fits only the item at this position."""
    item = items[at]
    row = _row_of(item)
    if item.node.role == "cell" and row not in (None, item.node.name) and (column := _column(items, at)):
        # Its name is its value, which the chore may well change.
        by_column = Description("cell", None, row, column=column)
        if _positions(items, by_column) == [at]:
            return by_column
    plain = Description(item.node.role, item.node.name, row if row != item.node.name else None)
    if len(twins := _positions(items, plain)) == 1:
        return plain
    fitting = (own for own in _anchored(items, at, plain) if _positions(items, own) == [at])
    return next(fitting, None) or replace(plain, nth=twins.index(at) + 1, of=len(twins))


def row_of(items: list[Item], at: int) -> Row | None:
    """None for an element that is in no row or card."""
    item = items[at]
    if _row_of(item) is None:
        return None
    role, column = item.node.role, _column(items, at)
    texts = [text for text in _texts(items, at) if len(text) <= _LONGEST_ANCHOR][:_MOST_TEXTS]
    fitting = {text: _positions(items, Description(role, None, column=column, has=text)) for text in texts}
    own = tuple(text for text in texts if all(_row_of(items[other]) == _row_of(item) for other in fitting[text]))
    return Row(own, column, is_only_of_role=bool(own) and fitting[own[0]] == [at])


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
    within, after = (
        name if len(name) <= _LONGEST_ANCHOR else "" for name in (_within(items, at), name_before(items, at))
    )
    if column := _column(items, at):
        yield replace(plain, column=column)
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
        and wanted.name in (None, item.node.name)
        and wanted.role in (None, item.node.role)
        and wanted.row in (None, _row_of(item))
        and (wanted.has is None or folded(wanted.has) in map(folded, _texts(items, at)))
        and (wanted.mentions is None or any(_mentions(text, wanted.mentions) for text in _texts(items, at)))
        and (wanted.column is None or wanted.column == _column(items, at))
        and (wanted.within is None or wanted.within == _within(items, at))
        and (wanted.after is None or wanted.after == name_before(items, at))
    ]


def _mentions(text: str, part: str) -> bool:
    return bool(folded(part)) and folded(part) in folded(text)


def _row_of(item: Item) -> str | None:
    """Where the app has no rows, a twin's row is known by the words that only it has."""
    if item.row is not None or item.context is None or not item.context.is_own:
        return item.row
    words = (mark for mark in item.context.marks if any(map(str.isalpha, mark)))
    return next((mark for mark in words if folded(mark) != folded(item.node.name)), None)


def _texts(items: list[Item], at: int) -> list[str]:
    """Its own name, and the texts of its row."""
    item = items[at]
    around = item.context.texts if item.context and item.context.is_own else ()
    return [text for text in dict.fromkeys((*around, item.row, item.node.name)) if text]


def _column(items: list[Item], at: int) -> str | None:
    line = [at, *ancestors(items, at)] if items[at].row is not None else []
    cell = next((place for place in line if items[place].node.role in CELLS), None)
    row = next((place for place in line if items[place].node.role in ROWS), None)
    table = next((place for place in line if items[place].node.role in ("table", "tree")), None)
    if cell is None or row is None or table is None:
        return None
    headers = [item.node for item in _heads(items, table) if item.node.role == "column_header"]
    cells = [item.node for item in subtree(items, row) if item.node.role in CELLS]
    if len(cells) == len(headers):
        return next(header.name for header, own in zip(headers, cells, strict=True) if own is items[cell].node) or None
    # Empty cells may have been pruned.
    box = items[cell].node.bounds
    over = [
        header
        for header in headers
        if box and header.bounds and 0 <= box.center.x - header.bounds.x < header.bounds.width
    ]
    return (over[0].name or None) if len(over) == 1 else None


def _heads(items: list[Item], table: int) -> Iterator[Item]:
    """What a table has before its first cell of data."""
    has_header = False
    for at in range(table + 1, len(items)):
        role = items[at].node.role
        if items[at].depth <= items[table].depth or (has_header and role == "cell" and items[at].node.name):
            return
        has_header = has_header or role == "column_header"
        yield items[at]


def _within(items: list[Item], at: int) -> str:
    return next((name for above in ancestors(items, at) if (name := items[above].node.name)), "")


def name_before(items: list[Item], at: int) -> str:
    own, above = items[at].node, set(ancestors(items, at))
    earlier = (items[before].node for before in range(at - 1, -1, -1) if before not in above)
    return next((node.name for node in earlier if node.name and (node.role, node.name) != (own.role, own.name)), "")
