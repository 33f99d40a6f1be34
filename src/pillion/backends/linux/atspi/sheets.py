"""Reads a spreadsheet's cells by their row and column. Listing its children would hang the app."""

import re

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.accessible import Accessible
from pillion.backends.linux.atspi.frame import Frame
from pillion.tree.node import Node, State
from pillion.tree.ranges import ERROR_OR_EMPTY, MOST_CELLS, CellRange, Sheet, address, parse_range

_BATCH = 2000
_MORE_ROWS = 100
_FEW = 200
_MOST_SEARCHED = 20_000
_NEAR_THE_START = CellRange(range(41), range(16))
_CELL_STATES: dict[int, State] = {v.FOCUSED: "focused", v.SELECTED: "selected"}


def is_sheet(rows: int, columns: int) -> bool:
    return rows >= 65_536 and columns >= 256


def cell_node(frame: Frame, table: str, row: int, column: int, text: str, state: int = 0) -> Node:
    states = frozenset[State](name for bit, name in _CELL_STATES.items() if state & bit)
    return Node(frame.ref(table, (row, column)), "cell", address(row, column), text, states)


def text_of_silent(formula: str) -> str:
    """Calc gives no text for a formula's error, just as for an empty result. That one mostly comes from a `""`."""
    return ERROR_OR_EMPTY if formula and '""' not in formula else ""


async def inspect_cell(frame: Frame, table: str, place: tuple[int, int], seen: Accessible) -> Node:
    text, attributes, amount = await frame.call_each(seen.path, m.WHOLE_TEXT, m.ATTRIBUTES, m.NUMBER)
    # Calc cuts the attribute off at the formula's first colon or semicolon, leaving a lone backslash.
    formula = re.sub(r"\\(.?)", lambda escape: escape[1] or "…", (attributes or {}).get("Formula", ""))
    cell = cell_node(frame, table, *place, text or text_of_silent(formula), seen.state)
    cell.formula = formula and "=" + formula.removeprefix("=")
    cell.number = amount or None
    cell.bounds = None if "offscreen" in seen.node.states else seen.node.bounds
    return cell


async def read_sheet(frame: Frame, path: str, table: Node, *, whole: bool) -> None:
    """Gives the table its cells that are not empty, in rows."""
    view = await _in_view(frame, path)
    texts = _filled_cells(await read_cells(frame, path, view))
    if whole:
        used = await read_used_range(frame, path, _MOST_SEARCHED)
        texts |= _filled_cells(used)
        table.partial = used.partial
    rows: dict[int, Node] = {}
    for (row, column), text in sorted(texts.items()):
        cell = cell_node(frame, path, row, column, text)
        if row not in view.rows or column not in view.columns:
            cell.states |= {"offscreen"}
        rows.setdefault(row, Node(None, "row")).children.append(cell)
    table.children = list(rows.values())


def _filled_cells(sheet: Sheet) -> dict[tuple[int, int], str]:
    return {
        (row, column): text
        for row, texts in zip(sheet.area.rows, sheet.rows, strict=True)
        for column, text in zip(sheet.area.columns, texts, strict=True)
        if text
    }


async def read_cells(frame: Frame, path: str, area: CellRange) -> Sheet:
    places = [(row, column) for row in area.rows for column in area.columns]
    width = len(area.columns)
    texts: list[str] = []
    for start in range(0, len(places), _BATCH):
        cells = await frame.call_each(path, *(m.cell_at(*place) for place in places[start : start + _BATCH]))
        paths = [cell[1] if cell else m.NULL for cell in cells]
        texts += [text or "" for (text,) in await frame.call_for(paths, m.WHOLE_TEXT)]
        empty = [at for at in range(start, len(texts)) if not texts[at]]
        # Asking every empty cell for a formula would double the time, so only those next to content are asked.
        asked = [at for at in empty if area.size < _FEW or _is_next_to_content(texts, at, width)]
        answers = await frame.call_for([paths[at - start] for at in asked], m.ATTRIBUTES)
        for at, (attributes,) in zip(asked, answers, strict=True):
            texts[at] = text_of_silent((attributes or {}).get("Formula", ""))
    rows = [texts[start : start + width] for start in range(0, len(texts), width)]
    return Sheet(area, rows, unformatted=True, pastes_rows_singly=True)


def _is_next_to_content(texts: list[str], at: int, width: int) -> bool:
    neighbours = (at - 1, at - 2, at + 1, at - width)
    return any(texts[neighbour] for neighbour in neighbours if 0 <= neighbour < len(texts))


async def read_used_range(frame: Frame, path: str, most: int = MOST_CELLS) -> Sheet:
    """From A1 to the last row and column that hold something."""
    known = await _scroll_range(frame, path)
    reach = known or CellRange(range(2000), range(26))
    columns = reach.columns[:_BATCH]
    most_rows = max(1, most // len(columns))
    read = await read_cells(frame, path, CellRange(reach.rows[:most_rows], columns))
    # The scroll bars may be out of date, so content at the edge means that there is more.
    while any(read.rows[-1]) and len(read.rows) < most_rows:
        more = range(len(read.rows), min(len(read.rows) + _MORE_ROWS, most_rows))
        read.rows.extend((await read_cells(frame, path, CellRange(more, columns))).rows)
    is_cut = read.area != known or any(read.rows[-1]) or any(row[-1] for row in read.rows)
    height = max((at + 1 for at, row in enumerate(read.rows) if any(row)), default=1)
    width = max((at + 1 for row in read.rows for at, text in enumerate(row) if text), default=1)
    used = CellRange(range(height), range(width))
    return read._replace(area=used, rows=[row[:width] for row in read.rows[:height]], partial=is_cut)


async def _scroll_range(frame: Frame, path: str) -> CellRange | None:
    """A range that includes all used cells: the scroll bars reach one screen beyond them, or beyond the view."""
    view = await _in_view(frame, path)
    height, width = await _scroll_lengths(frame, path)
    if height is None or width is None:
        return None
    # The count of visible cells may include two that are cut off. Frozen ones are left out of both figures.
    spare = 3
    rows = max(height - len(view.rows) + spare, view.rows.stop + 1)
    columns = max(width - len(view.columns) + spare, view.columns.stop + 1)
    return CellRange(range(rows), range(columns))


async def _scroll_lengths(frame: Frame, path: str) -> tuple[int | None, int | None]:
    """How far the sheet's vertical scroll bar reaches, and its horizontal one."""
    vertical: list[int] = []
    horizontal: list[int] = []
    for holder in (await frame.ancestry(path))[2:4]:
        children = [child for _, child in await frame.call(holder, m.CHILDREN) or []]
        for number, most, extents in await frame.call_for(children, m.ROLE, m.MAXIMUM, frame.extents):
            if v.role_of(number) == "scroll_bar" and most and (place := frame.on_screen(extents)):
                lengths = vertical if place.height > place.width else horizontal
                lengths.append(int(most))
    return max(vertical, default=None), max(horizontal, default=None)


async def _in_view(frame: Frame, path: str) -> CellRange:
    x, y, width, height = await frame.call(path, frame.extents) or (0, 0, 0, 0)
    corners = await frame.call_each(path, frame.at_point(x + 2, y + 2), frame.at_point(x + width - 2, y + height - 2))
    # A cell's name has its address. Its index overflows far down the sheet.
    names = await frame.call_all([(corner[1], m.NAME) for corner in corners if corner and corner[1] != m.NULL])
    addresses = [match[0] for name in names if (match := re.search(r"\b[A-Z]{1,3}\d+\b", name or ""))]
    if len(addresses) != 2:
        return _NEAR_THE_START
    return parse_range(":".join(addresses)) or _NEAR_THE_START
