"""Selecting and writing a range of a spreadsheet's cells."""

from dataclasses import dataclass, field, replace

from pillion.backends.model import Focus
from pillion.contract.arguments import Named
from pillion.contract.errors import PillionError, Refused
from pillion.input.gestures import Text
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.actions.expectations import MET, Expectation, Finding, fact
from pillion.runtime.actions.keys import Editor, edit, edit_selected_cells, require_paste
from pillion.runtime.actions.verdict import Done, secured
from pillion.runtime.waiting import OPENING_SECONDS, READ_BACK_SECONDS, found, until
from pillion.tree.node import FIELDS, Node
from pillion.tree.outline import Item
from pillion.tree.ranges import CellRange, Sheet, address, is_error, parse_range, pasteable, table_of
from pillion.tree.render import quote
from pillion.tree.values import holds_entry

_MOST_WRITTEN = 10_000
_MOST_SINGLE_ROWS = 200
_MOST_INSPECTED = 300
_MOST_ARROW_KEYS = 200
_LISTED = 6

Rows = list[list[str]]


async def named_range(action: Action, args: Named) -> CellRange | None:
    """The range of several cells that the arguments name, if the window has a spreadsheet."""
    area = parse_range(args.name) if args.name and args.element_index is None else None
    return area if area and area.size > 1 and await _cell(action, area.rows[0], area.columns[0]) else None


async def select_range(action: Action, area: CellRange) -> Done:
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


async def write_range(action: Action, area: CellRange, value: str) -> Done:
    """Pastes the rows, since typing them would be slow, and would be auto-corrected."""
    rows = table_of(value, area)
    area = _fitted(area, rows)
    before = await action.call.accessibility.cells(action.window, area)
    if before is None:
        raise Refused("unsupported", "this spreadsheet can't be read by ranges; set its cells one by one")
    if before.pastes_rows_singly and len(rows) > _MOST_SINGLE_ROWS:
        raise Refused("too_large", f"this app takes {_MOST_SINGLE_ROWS} rows in one call; write {area} in parts")
    pairs = [pair for old, new in zip(before.rows, rows, strict=True) for pair in zip(old, new, strict=True)]
    empties = any(old and not new for old, new in pairs)
    fills = any(new for _, new in pairs)
    if empties and fills:
        # An empty field of pasted text may leave its cell as it is, and erasing first would lose data on any stop.
        raise Refused("unsupported", f"one call can't both empty and fill cells of {area}; empty those cells first")
    if empties:
        await _empty(action, area)
    elif fills:
        await _paste(action, before, rows)
    return Done(f"set {area}", _holding(action, area, rows))


def _fitted(area: CellRange, rows: Rows) -> CellRange:
    """A single cell stands for the range that starts there."""
    top, left = area.rows[0], area.columns[0]
    filled = CellRange(range(top, top + len(rows)), range(left, left + len(rows[0])))
    if area.size > 1 and filled != area:
        needed = f"{len(area.rows)} rows of {len(area.columns)} cells"
        given = f"{len(rows)} rows of {len(rows[0])}"
        raise Refused("invalid_argument", f"{area} has {needed}, and the value has {given}; tabs separate cells")
    if filled.size > _MOST_WRITTEN:
        raise Refused("too_large", f"one call writes {_MOST_WRITTEN:,} cells; write {filled} in parts")
    return filled


async def _empty(action: Action, area: CellRange) -> None:
    selected = await select_range(action, area)
    assert selected.expected is not None
    await secured(action, selected.expected)
    corner = await _required_cell(action, area.rows[0], area.columns[0])
    await (await edit_selected_cells(action, corner)).delete("Delete")


async def _paste(action: Action, before: Sheet, rows: Rows) -> None:
    area = before.area
    await require_paste(action)
    editor = await _go_to(action, area.rows[0], area.columns[0])
    if not before.pastes_rows_singly:
        await editor.paste(pasteable(rows))
        return
    for done, row in enumerate(rows):
        if any(row):
            await _paste_row(action, editor, CellRange(area.rows[done : done + 1], area.columns), row)
        await action.call.report_progress(done + 1, len(rows), "writing rows")


async def _paste_row(action: Action, editor: Editor, area: CellRange, row: list[str]) -> None:
    """The sheet has the focus already. The next row must wait until this one has landed."""
    sheets = action.call.accessibility
    cell = await _required_cell(action, area.rows[0], area.columns[0])
    old = await sheets.cells(action.window, area)
    was_asked = await action.ladder.operate(Focus(cell))
    if not (was_asked and await action.reads_back(cell, lambda now: "focused" in now.states)):
        raise Refused("unsupported", f"the cursor did not move to {cell.name}")
    await editor.paste(pasteable([row]))

    async def has_landed() -> bool:
        return await sheets.cells(action.window, area) != old or not (await _compare(action, area, [row])).wrong

    if not await until(has_landed, READ_BACK_SECONDS):
        raise PillionError("mismatch", f"{area} did not change; it may be protected")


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
            return Finding("unmet", _listed(comparison.wrong))
        if comparison.errors:
            return Finding(
                "flawed", f", but not every formula works: {_listed(comparison.errors + comparison.reformed)}"
            )
        return Finding("met", f"; {_listed(comparison.reformed)}") if comparison.reformed else MET

    return Expectation(look, seconds=OPENING_SECONDS)


async def _compare(action: Action, area: CellRange, rows: Rows) -> _Comparison:
    sheet = await action.call.accessibility.cells(action.window, area)
    if sheet is None:
        return _Comparison(wrong=["the spreadsheet has gone"])
    differing = [
        (row, column, shown, written)
        for row, shown_row, written_row in zip(area.rows, sheet.rows, rows, strict=False)
        for column, shown, written in zip(area.columns, shown_row, written_row, strict=True)
        if shown != written or written.startswith("=")
    ]
    comparison = _Comparison()
    for count, (row, column, shown, written) in enumerate(differing):
        name = address(row, column)
        # Inspecting is slow. Beyond its limit, a cell only has to show something else than what was written.
        cell = await _cell(action, row, column) if count < _MOST_INSPECTED else None
        has_taken = holds_entry(replace(cell, value=shown), written) if cell else written and shown not in ("", written)
        if not has_taken:
            comparison.wrong.append(f"{name} holds {quote(shown, 40)}")
        elif not written.startswith("="):
            comparison.reformed.append(f"{name} shows {quote(written, 40)} as {quote(shown, 40)}")
        elif is_error(shown):
            comparison.errors.append(f"{name} gives {quote(shown, 40)}")
        if len(comparison.wrong) > _LISTED:
            break
    return comparison


def _listed(parts: list[str]) -> str:
    return ", ".join(parts[:_LISTED]) + (", and more" if len(parts) > _LISTED else "")
