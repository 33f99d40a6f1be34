"""Selecting and writing a range of a spreadsheet's cells."""

from dataclasses import replace

from pillion.backends.model import Focus
from pillion.contract.arguments import Named
from pillion.contract.errors import PillionError, Refused
from pillion.contract.results import Result
from pillion.input.gestures import Keys, Text
from pillion.input.keys import Chord
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.actions.focus import focus
from pillion.runtime.actions.settling import READ_BACK_SECONDS
from pillion.runtime.tools.clipboard import paste_content
from pillion.runtime.waiting import poll, until
from pillion.tree.node import FIELDS, Node
from pillion.tree.outline import Item
from pillion.tree.ranges import CellRange, address, is_error, parse_range, pasteable, table_of
from pillion.tree.render import quote
from pillion.tree.values import holds_entry

_MOST_WRITTEN = 10_000
_MOST_SINGLE_ROWS = 200
_MOST_INSPECTED = 300
_MOST_ARROW_KEYS = 200
_LISTED = 6


async def named_range(action: Action, args: Named) -> CellRange | None:
    """The range of several cells that the arguments name, if the window has a spreadsheet."""
    area = parse_range(args.name) if args.name and args.element_index is None else None
    return area if area and area.size > 1 and await _cell(action, area.rows[0], area.columns[0]) else None


async def _cell(action: Action, row: int, column: int) -> Node | None:
    if action.call.backend.accessibility is None or (await action.finder.visible()).no_tree:
        return None
    return await action.call.accessibility.cell(action.window, row, column)


async def _go_to(action: Action, row: int, column: int) -> None:
    if (cell := await _cell(action, row, column)) is None:
        raise Refused("not_found", "the window's spreadsheet has gone")
    await focus(action, Target(f"cell {address(row, column)}", Item(cell, 0)))


async def select_range(action: Action, area: CellRange) -> None:
    """By the field that shows the current cell's address, or else by Shift and the arrow keys."""
    first, last = (area.rows[0], area.columns[0]), (area.rows[-1], area.columns[-1])
    await action.ladder.require(Text("A"))
    await _go_to(action, *first)
    box = None
    async for _ in poll(READ_BACK_SECONDS / 2):
        items = (await action.call.snapshot(action.window)).items
        if box := next((own for own in items if own.node.role in FIELDS and own.node.value == address(*first)), None):
            break
    if box:
        await focus(action, action.at_element(await action.finder.refreshed(box)))
        await action.ladder.send(
            Keys(await action.call.backend.input.shortcut(action.window, "select_all")), preparing=True
        )
        await action.ladder.type(f"{area}\n", preparing=True)
    elif len(area.rows) + len(area.columns) <= _MOST_ARROW_KEYS:
        for key in ["Right"] * (len(area.columns) - 1) + ["Down"] * (len(area.rows) - 1):
            await action.ladder.send(Keys(Chord(key, frozenset({"shift"}))), preparing=True)
    else:
        raise Refused("unsupported", f"the window has no box for a cell's address, and {area} is too large for keys")

    async def is_selected() -> bool:
        corners = [await _cell(action, *place) for place in (first, last, (last[0] + 1, last[1] + 1))]
        return [bool(cell and "selected" in cell.states) for cell in corners] == [True, True, False]

    if not await until(is_selected, READ_BACK_SECONDS):
        raise PillionError("mismatch", f"{area} did not become the selection")


async def write_range(action: Action, area: CellRange, value: str) -> Result:
    """Pastes the rows, since typing them would be slow, and would be auto-corrected."""
    rows = table_of(value, area)
    if area.size == 1:
        area = CellRange(
            range(area.rows[0], area.rows[0] + len(rows)), range(area.columns[0], area.columns[0] + len(rows[0]))
        )
    if (len(rows), len(rows[0])) != (len(area.rows), len(area.columns)):
        given, needed = f"{len(rows)} rows of {len(rows[0])}", f"{len(area.rows)} rows of {len(area.columns)}"
        raise Refused("invalid_argument", f"{area} has {needed} cells, and the value has {given}; tabs separate cells")
    if area.size > _MOST_WRITTEN:
        raise Refused("too_large", f"one call writes {_MOST_WRITTEN:,} cells; write {area} in parts")
    before = await action.call.accessibility.cells(action.window, area)
    if before is None:
        raise Refused("unsupported", "this spreadsheet can't be read by ranges; set its cells one by one")
    if before.pastes_rows_singly and len(rows) > _MOST_SINGLE_ROWS:
        raise Refused("too_large", f"this app takes {_MOST_SINGLE_ROWS} rows in one call; write {area} in parts")
    action.call.checks.admit_clipboard()
    pairs = [pair for old, new in zip(before.rows, rows, strict=True) for pair in zip(old, new, strict=True)]
    empties = any(old and not new for old, new in pairs)
    if empties and any(new for _, new in pairs):
        # An empty field of pasted text may leave its cell as it is, and erasing first would lose data on any stop.
        raise Refused("unsupported", f"one call can't both empty and fill cells of {area}; empty those cells first")
    if empties:
        await select_range(action, area)
        await action.ladder.send(Keys(Chord("Delete")))
    await _go_to(action, area.rows[0], area.columns[0])
    if before.pastes_rows_singly:
        for done, row in enumerate(rows):
            await _paste_row(action, CellRange(area.rows[done : done + 1], area.columns), row)
            await action.call.report_progress(done + 1, len(rows), "writing rows")
    elif any(new for _, new in pairs):
        await paste_content(action, pasteable(rows), None)
    wrong, notes = list[str](), list[str]()
    async for _ in poll(2 * READ_BACK_SECONDS):
        if not (wrong := await _compare(action, area, rows, notes)):
            break
    if wrong:
        raise PillionError("mismatch", _listed(wrong))
    errors = [note for note in notes if " gives " in note]
    action.observer.notes += [_listed(own) for own in (errors, [note for note in notes if note not in errors]) if own]
    result = await action.report(f"set {area}{', but not every formula works' if errors else ''}", confirmed=True)
    return unconfirm(result) if errors else result


async def _paste_row(action: Action, area: CellRange, row: list[str]) -> None:
    """The sheet has the focus already. The next row must wait until this one has landed."""
    cell, sheets = await _cell(action, area.rows[0], area.columns[0]), action.call.accessibility
    if cell is None or not any(row):
        return
    old = await sheets.cells(action.window, area)
    moved = await action.ladder.operate(Focus(cell), preparing=True)
    if not (moved and await action.reads_back(cell, lambda now: "focused" in now.states)):
        raise Refused("unsupported", f"the cursor did not move to {cell.name}")
    await paste_content(action, pasteable([row]), None)

    async def has_landed() -> bool:
        return await sheets.cells(action.window, area) != old or not await _compare(action, area, [row], [])

    if not await until(has_landed, READ_BACK_SECONDS):
        raise PillionError("mismatch", f"{area} did not change; it may be protected")


def unconfirm(result: Result) -> Result:
    """For a write that landed, but whose formula gives an error."""
    return result.model_copy(update={"outcome": "changed", "text": "changed" + result.text.removeprefix("confirmed")})


async def _compare(action: Action, area: CellRange, rows: list[list[str]], notes: list[str]) -> list[str]:
    """The cells that don't hold what was written. `notes` gets those that show an error, or another form."""
    sheet, wrong, inspected = await action.call.accessibility.cells(action.window, area), list[str](), 0
    notes.clear()
    for row, shown_row, written_row in zip(area.rows, sheet.rows if sheet else [], rows, strict=False):
        for column, shown, written in zip(area.columns, shown_row, written_row, strict=True):
            name, is_formula = address(row, column), written.startswith("=")
            if shown == written and not is_formula:
                continue
            # Inspecting is slow. Beyond its limit, a cell only has to show something else than its formula.
            cell = await _cell(action, row, column) if (inspected := inspected + 1) <= _MOST_INSPECTED else None
            if not (
                holds_entry(replace(cell, value=shown), written) if cell else written and shown not in ("", written)
            ):
                wrong.append(f"{name} holds {quote(shown, 40)}")
                if len(wrong) > _LISTED:
                    return wrong
            elif is_formula and is_error(shown):
                notes.append(f"{name} gives {quote(shown, 40)}")
            elif not is_formula:
                notes.append(f"{name} shows {quote(written, 40)} as {quote(shown, 40)}")
    return wrong if sheet else ["the spreadsheet has gone"]


def _listed(parts: list[str]) -> str:
    return ", ".join(parts[:_LISTED]) + (", and more" if len(parts) > _LISTED else "")
