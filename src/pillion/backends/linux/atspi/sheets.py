"""Reads a spreadsheet's cells by their row and column. Listing its children would hang the app.

This is only what the screen's tree tells, which is less than the cells show.
"""

import re
from collections.abc import Mapping
from datetime import date, timedelta
from typing import cast

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.accessible import Accessible
from pillion.backends.linux.atspi.frame import Frame, Ref
from pillion.backends.model import MOST_SINGLE_CELLS, NO_DOCUMENT_API
from pillion.contract.errors import Refused
from pillion.tree.node import Node, State
from pillion.tree.ranges import CellRange, Sheet, address, parse_range

SHEET = "spreadsheet"
"""The `kind` of its table."""
_UNKNOWN = "number formats and errors are left out"
_NEAR_THE_START = CellRange(range(41), range(16))
_CELL_STATES: dict[int, State] = {v.FOCUSED: "focused", v.SELECTED: "selected"}
_DATE = re.compile(r"\d{1,4}([./-])\d{1,2}\1\d{1,4}")
_MERGE_REACH = 16
_DAY_ZERO = date(1899, 12, 30)

Texts = Mapping[tuple[int, int], str]
"""By row and column."""


def is_sheet(rows: int, columns: int) -> bool:
    return rows >= 65_536 and columns >= 256


def place_of_cell(node: Node) -> tuple[int, int] | None:
    return node.ref.cell if isinstance(node.ref, Ref) else None


async def inspect_cell(frame: Frame, table: str, place: tuple[int, int], seen: Accessible) -> Node:
    text, attributes, amount = await frame.call_each(seen.path, m.WHOLE_TEXT, m.ATTRIBUTES, m.NUMBER)
    # Calc cuts the attribute off at the formula's first colon or semicolon, leaving a lone backslash.
    formula = re.sub(r"\\(.?)", lambda escape: escape[1] or "…", (attributes or {}).get("Formula", ""))
    states = frozenset[State](name for bit, name in _CELL_STATES.items() if seen.state & bit)
    cell = Node(frame.ref(table, place), "cell", address(*place), _unambiguous(text or "", amount), states)
    cell.formula = formula and "=" + formula.removeprefix("=")
    cell.number = amount or None
    cell.bounds = None if "offscreen" in seen.node.states else seen.node.bounds
    return cell


def _unambiguous(text: str, amount: float | None) -> str:
    """A date comes in the locale's order, which need not be the order in which its cell shows it."""
    day = _DATE.match(text)
    if not day or not amount or not 0 < amount < 2_000_000:
        return text
    return (_DAY_ZERO + timedelta(days=int(amount))).isoformat() + text[day.end() :]


async def merge_over(frame: Frame, table: str, place: tuple[int, int]) -> CellRange | None:
    """The merged cell that hides this one, if it starts nearby. Only its first cell tells of it."""
    row, column = place
    rows = range(max(0, row - _MERGE_REACH), row + 1)
    starts = [(top, left) for top in rows for left in range(max(0, column - _MERGE_REACH), column + 1)][:-1]
    spans = await frame.call_each(table, *(method for start in starts for method in m.spans_at(*start)))
    for (top, left), height, width in zip(starts, spans[::2], spans[1::2], strict=True):
        merge = CellRange(range(top, top + (height or 1)), range(left, left + (width or 1)))
        if row in merge.rows and column in merge.columns:
            return merge
    return None


async def read_sheet(frame: Frame, path: str, table: Node, *, whole: bool) -> None:
    """Gives the table its cells that are on screen."""
    table.kind = SHEET
    table.partial = whole
    table.gap = f"only the cells on screen were read, and their {_UNKNOWN}; {NO_DOCUMENT_API}"
    fill_sheet(table, (await _read(frame, path, await _in_view(frame, path))).filled_cells(), {})


def fill_sheet(table: Node, in_view: Texts, beyond: Texts) -> None:
    """Makes these the table's cells, in rows."""
    rows: dict[int, Node] = {}
    for place, text in sorted({**beyond, **in_view}.items()):
        cell = Node(cast(Ref, table.ref)._replace(cell=place), "cell", address(*place), text)
        if place not in in_view:
            cell.states = frozenset({"offscreen"})
        rows.setdefault(place[0], Node(None, "row")).children.append(cell)
    table.children = list(rows.values())


async def read_cells(frame: Frame, path: str, area: CellRange | None) -> Sheet:
    """With no `area`, those on screen."""
    if area and area.size > MOST_SINGLE_CELLS:
        raise Refused("too_large", f"one call reads {MOST_SINGLE_CELLS:,} cells of this app; {NO_DOCUMENT_API}")
    sheet = await _read(frame, path, area or await _in_view(frame, path))
    gaps = [_UNKNOWN if area else f"these are only the cells on screen, and their {_UNKNOWN}"]
    # Calc goes on giving the old text of its current cell once that has been emptied.
    filled = list(sheet.filled_cells())
    cells = await frame.call_each(path, *(m.cell_at(*place) for place in filled))
    states = await frame.call_for([cell[1] if cell else m.NULL for cell in cells], m.STATE)
    for place, (state,) in zip(filled, states, strict=True):
        if v.bits(state) & v.FOCUSED:
            gaps.append(f"{address(*place)} has the cursor, and so may have been emptied since")
    return sheet._replace(gap="; ".join([*gaps, NO_DOCUMENT_API]))


async def _read(frame: Frame, path: str, area: CellRange) -> Sheet:
    cells = await frame.call_each(path, *(m.cell_at(row, column) for row in area.rows for column in area.columns))
    paths = [cell[1] if cell else m.NULL for cell in cells]
    texts = [text or "" for (text,) in await frame.call_for(paths, m.WHOLE_TEXT)]
    dates = [at for at, text in enumerate(texts) if _DATE.match(text)]
    for at, (amount,) in zip(dates, await frame.call_for([paths[at] for at in dates], m.NUMBER), strict=True):
        texts[at] = _unambiguous(texts[at], amount)
    width = len(area.columns)
    return Sheet(area, [texts[start : start + width] for start in range(0, len(texts), width)])


async def _in_view(frame: Frame, path: str) -> CellRange:
    x, y, width, height = await frame.call(path, frame.extents) or (0, 0, 0, 0)
    corners = await frame.call_each(path, frame.at_point(x + 2, y + 2), frame.at_point(x + width - 2, y + height - 2))
    # A cell's name has its address. Its index overflows far down the sheet.
    names = await frame.call_all([(corner[1], m.NAME) for corner in corners if corner and corner[1] != m.NULL])
    addresses = [match[0] for name in names if (match := re.search(r"\b[A-Z]{1,3}\d+\b", name or ""))]
    if len(addresses) != 2:
        return _NEAR_THE_START
    return parse_range(":".join(addresses)) or _NEAR_THE_START
