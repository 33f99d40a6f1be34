"""Selecting and writing ranges of a spreadsheet's cells: in its document if that can be reached, or else by keys."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace

from filelock import FileLock, Timeout

from pillion.backends.model import GUARD_SECONDS, NO_DOCUMENT_API
from pillion.contract.arguments import Named
from pillion.contract.errors import Code, Refused
from pillion.folders import state_folder
from pillion.input.gestures import Text
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.actions.expectations import MET, Expectation, Finding, fact
from pillion.runtime.actions.keys import Editor, edit, edit_selected_cells, require_paste
from pillion.runtime.actions.verdict import Done, secured
from pillion.runtime.controls.document_cells import DocumentCells, listed
from pillion.runtime.waiting import OPENING_SECONDS, READ_BACK_SECONDS, found, until
from pillion.tree.node import FIELDS, Node
from pillion.tree.outline import Item
from pillion.tree.ranges import (
    CellRange,
    Place,
    address,
    is_error,
    loses_as_number,
    parse_places,
    pasteable,
    table_of,
)
from pillion.tree.render import counted, quote
from pillion.tree.values import holds_entry, number_in

_MOST_PASTED = 10_000
_MOST_INSPECTED = 300
_MOST_ARROW_KEYS = 200
_MOST_WRONG = 6

Rows = list[list[str]]


async def named_places(action: Action, args: Named) -> list[Place]:
    """The ranges that the arguments name, if the window has a spreadsheet. One cell of it is an element instead."""
    places = parse_places(args.name) if args.name and args.element_index is None else []
    if not places or (len(places) == 1 and not places[0].sheet and places[0].area.size == 1):
        return []
    has_sheet = await action.call.documents(action.window, "sheets") or await _cell(action, 0, 0)
    return places if has_sheet else []


async def select_ranges(action: Action, places: list[Place], *, adds: bool) -> Done:
    if documents := await action.call.documents(action.window, "sheets"):
        return await DocumentCells(action, documents).select(places, adds=adds)
    if adds or len(places) > 1:
        raise _beyond_keys(action, "only one range can be selected at a time")
    return await _select_by_keys(action, _of_this_sheet(action, places[0]))


async def write_range(action: Action, place: Place, value: str, label: str = "") -> Done:
    """No text at all empties the range. A single cell stands for the range that starts there."""
    rows = table_of(value, place.area)
    if value:
        place = place._replace(area=_fitted(place.area, rows))
    label = label if label and place.area.size == 1 else str(place)
    if documents := await action.call.documents(action.window, "sheets"):
        cells = DocumentCells(action, documents)
        return await (cells.write(place, rows, label) if value else cells.empty(place, label))
    area = _of_this_sheet(action, place)
    if area.size > _MOST_PASTED:
        raise _beyond_keys(action, f"one call writes {_MOST_PASTED:,} cells", "too_large")
    return await _write_by_keys(action, area, rows if value else [[""] * len(area.columns) for _ in area.rows])


@asynccontextmanager
async def sole_writer() -> AsyncIterator[None]:
    """Keys land at the sheet's cursor, which another Pillion must not move until they have."""
    state_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = FileLock(state_folder() / "cells.lock", thread_local=False)

    async def is_ours() -> bool:
        with suppress(Timeout):
            lock.acquire(blocking=False)
        return lock.is_locked

    if not await until(is_ours, GUARD_SECONDS):
        raise Refused("timeout", "another Pillion is writing cells; try again")
    try:
        yield
    finally:
        lock.release()


def _fitted(area: CellRange, rows: Rows) -> CellRange:
    width = len(rows[0]) if area.size == 1 else len(area.columns)
    odd = next((number for number, row in enumerate(rows) if len(row) != width), None)
    if odd is not None:
        given = f"row {odd + 1} of the value has {counted(len(rows[odd]), 'cell')}, and not {width}"
        raise Refused("invalid_argument", f"{given}; tabs separate cells, and an empty cell needs its tab too")
    if area.size > 1 and len(rows) != len(area.rows):
        given = f"{area} has {counted(len(area.rows), 'row')}, and the value has {len(rows):,}"
        raise Refused("invalid_argument", f"{given}; name the range that it fills, or only its first cell")
    top, left = area.rows[0], area.columns[0]
    return CellRange(range(top, top + len(rows)), range(left, left + width))


def _of_this_sheet(action: Action, place: Place) -> CellRange:
    if place.sheet:
        raise _beyond_keys(action, "only the sheet that is shown can be reached, so click its tab first")
    return place.area


def _beyond_keys(action: Action, limit: str, code: Code = "unsupported") -> Refused:
    return Refused(code, f"{limit}; {NO_DOCUMENT_API}" if action.traits.has_document_api else limit)


async def _select_by_keys(action: Action, area: CellRange) -> Done:
    """By the field that shows the current cell's address, or else by Shift and the arrow keys."""
    first = area.rows[0], area.columns[0]
    last = area.rows[-1], area.columns[-1]
    beyond = last[0] + 1, last[1] + 1

    async def name_box() -> Item | None:
        fields = [item for item in (await action.snapshot()).items if item.node.role in FIELDS - {"text_area"}]
        return next((item for item in fields if item.node.value == address(*first)), None)

    async def is_selected() -> bool:
        corners = [await _cell(action, *place) for place in (first, last, beyond)]
        return [bool(cell and "selected" in cell.states) for cell in corners] == [True, True, False]

    await action.ladder.require(Text("A"))
    sheet = await _go_to(action, *first)
    if box := await found(name_box, READ_BACK_SECONDS / 2):
        editor = await edit(action, await action.inspected(box))
        await editor.select_all()
        await editor.type(str(area))
        await editor.enter()
    elif len(area.rows) + len(area.columns) <= _MOST_ARROW_KEYS:
        await sheet.press("Right", "shift", times=len(area.columns) - 1)
        await sheet.press("Down", "shift", times=len(area.rows) - 1)
    else:
        raise Refused("unsupported", f"the window has no box for a cell's address, and {area} is too large for keys")
    return Done(f"selected {area}", fact(is_selected, f"{area} did not become the selection"))


async def _write_by_keys(action: Action, area: CellRange, rows: Rows) -> Done:
    """In one paste, since typing would be slow, would be auto-corrected, and could stop half way."""
    before = await action.call.accessibility.cells(action.window, area)
    if before is None:
        raise Refused("unsupported", "this spreadsheet can't be read by ranges; set its cells one by one")
    texts = [text for row in rows for text in row]
    olds = [text for row in before.rows for text in row]
    expected = _holding(action, area, rows)
    if not any(texts):
        async with sole_writer():
            await _empty(action, area)
            await secured(action, expected)
        return Done(f"set {area}", expected)
    if len(rows) > 1 and not action.traits.pastes_rows:
        raise _beyond_keys(action, "one call writes one row of this app", "too_large")
    for name, old, new in zip(area.addresses(), olds, texts, strict=True):
        # An empty field may leave its cell as it is, and erasing first would lose data on any stop.
        if (old and not new) or loses_as_number(new):
            raise _beyond_keys(action, f"a paste can't give {name} the value {quote(new, 40)}, so set that by itself")
    await require_paste(action)
    async with sole_writer():
        await (await _go_to(action, area.rows[0], area.columns[0])).paste(pasteable(rows))
        await secured(action, expected)
    return Done(f"set {area}", expected)


async def _empty(action: Action, area: CellRange) -> None:
    selected = await _select_by_keys(action, area)
    assert selected.expected is not None
    await secured(action, selected.expected)
    corner = await _required_cell(action, area.rows[0], area.columns[0])
    await (await edit_selected_cells(action, corner)).delete("Delete")


async def _cell(action: Action, row: int, column: int) -> Node | None:
    if action.call.backend.accessibility is None or (await action.finder.visible()).no_tree:
        return None
    return await action.call.accessibility.cell(action.window, row, column)


async def _required_cell(action: Action, row: int, column: int) -> Node:
    if (cell := await _cell(action, row, column)) is None:
        raise Refused("not_found", "the window's spreadsheet has gone")
    return cell


async def _go_to(action: Action, row: int, column: int) -> Editor:
    cell = await _required_cell(action, row, column)
    return await edit(action, Target(f"cell {address(row, column)}", Item(cell, 0)))


@dataclass(slots=True)
class _Comparison:
    """A line for each cell that doesn't show exactly what was written."""

    wrong: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    reformed: list[str] = field(default_factory=list)


def _holding(action: Action, area: CellRange, rows: Rows) -> Expectation:
    async def look() -> Finding:
        comparison = await _compare(action, area, rows)
        if comparison.wrong:
            return Finding("unmet", listed(comparison.wrong))
        if comparison.errors:
            return Finding("flawed", f", but not every cell works: {listed(comparison.errors + comparison.reformed)}")
        return Finding("met", f"; {listed(comparison.reformed)}") if comparison.reformed else MET

    return Expectation(look, seconds=OPENING_SECONDS)


async def _compare(action: Action, area: CellRange, rows: Rows) -> _Comparison:
    sheet = await action.call.accessibility.cells(action.window, area)
    if sheet is None:
        return _Comparison(wrong=["the spreadsheet has gone"])
    differing = [
        (row, column, shown, written)
        for row, shown_row, written_row in zip(area.rows, sheet.rows, rows, strict=False)
        for column, shown, written in zip(area.columns, shown_row, written_row, strict=True)
        if shown != written or written.startswith("=") or number_in(written)
    ]
    comparison = _Comparison()
    for count, (row, column, shown, written) in enumerate(differing):
        name = address(row, column)
        # Inspecting is slow. Beyond its limit, a cell only has to show something else than what was written.
        cell = await _cell(action, row, column) if count < _MOST_INSPECTED else None
        has_taken = holds_entry(replace(cell, value=shown), written) if cell else written and shown not in ("", written)
        if cell and action.traits.holds_number_as_text(cell, written):
            comparison.errors.append(f"{name} holds {quote(written, 40)} as text")
        elif shown == written and not written.startswith("="):
            continue
        elif not has_taken:
            comparison.wrong.append(f"{name} holds {quote(shown, 40)}")
        elif not written.startswith("="):
            comparison.reformed.append(f"{name} shows {quote(written, 40)} as {quote(shown, 40)}")
        elif not shown or is_error(shown):
            comparison.errors.append(f"{name} gives {quote(shown, 40) if shown else 'nothing, or an error'}")
        if len(comparison.wrong) > _MOST_WRONG:
            break
    return comparison
