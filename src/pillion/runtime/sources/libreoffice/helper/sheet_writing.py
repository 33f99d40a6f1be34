"""Writes a block of cells: all or nothing, as one undo step, and without the clipboard or the selection.

The API heeds neither validity rules nor merges, so all that typing would refuse is checked first.
"""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterator
from functools import partial

from .blocks import Block, Cell, address, around, covering
from .bridge import Uno
from .entries import Entry, entry_of
from .errors import Refusal
from .formulas import translated
from .sheets import (
    being_edited,
    block_of,
    format_groups,
    formulas_in,
    merge_at,
    place_of,
    places_in_edit,
    range_of,
    several,
    sheet_named,
)
from .typing_rules import TypingRules
from .validity import Rule, rule_of
from .views import View

_CONTENTS = 1 | 2 | 4 | 16
"""Numbers, dates, texts and formulas. Comments and formats stay."""
_COMMENTS = 8
_CELLS_AT_ONCE = 2000
_BAND = 500

Step = Callable[[], object]


def empty(view: View, sheet: str, block: list[int]) -> None:
    own = sheet_named(view, sheet)
    _require_writable(view, own, Block(*block))
    view.as_one_step([partial(range_of(own, Block(*block)).clearContents, _CONTENTS)])


def has_content(view: View, sheet: str, block: list[int]) -> bool:
    return bool(range_of(sheet_named(view, sheet), Block(*block)).queryContentCells(_CONTENTS).getCount())


def write(view: View, sheet: str, block: list[int], rows: list[list[str]]) -> Generator[None, None, dict[str, object]]:
    """Gives what each cell is meant to hold, and what there is to tell of some."""
    own = sheet_named(view, sheet)
    area = Block(*block)
    _require_writable(view, own, area)
    plan = _Plan(view, own, area, dict(zip(area.cells(), (text for row in rows for text in row), strict=True)))
    for group, blocks in format_groups(range_of(own, area)):
        yield from plan.add(group, blocks)
    # The person may have begun an edit meanwhile.
    _require_writable(view, own, area)
    view.as_one_step(plan.steps())
    formulas = (formula for row in formulas_in(range_of(own, area)) for formula in row)
    entries = [plan.entries[cell] for cell in area.cells()]
    return {
        "values": [None if entry.kind == "formula" else entry.value for entry in entries],
        "formulas": [
            formula if entry.kind == "formula" else "" for entry, formula in zip(entries, formulas, strict=True)
        ],
        "remarks": [entry.remark for entry in entries],
        "notes": plan.notes,
    }


def _require_writable(view: View, sheet: Uno, area: Block) -> None:
    view.require_editable()
    cells = range_of(sheet, area)
    index = cells.getRangeAddress().Sheet
    editing = [place for place in places_in_edit(view) if place.Sheet == index and area.overlap(block_of(place))]
    if editing:
        raise being_edited(editing)
    if sheet.isProtected():
        for group, blocks in format_groups(cells):
            if group.CellProtection.IsLocked:
                raise Refusal("disabled", f"{blocks[0]} is protected")
    # Asking a range for the array that it is part of tells only of its first cell.
    for row, column in {(area.top, area.left), (area.top, area.right), (area.bottom, area.left), area[2:]}:
        cursor = sheet.createCursorByRange(sheet.getCellByPosition(column, row))
        cursor.collapseToCurrentArray()
        array = block_of(cursor.getRangeAddress())
        if area.overlap(array) != array:
            raise Refusal("disabled", f"{array} is an array formula, which changes only as a whole")


class _Plan:
    """Owns what is to be written to one block, which is worked out before anything changes."""

    def __init__(self, view: View, sheet: Uno, area: Block, texts: dict[Cell, str]) -> None:
        self._view = view
        self._sheet = sheet
        self._area = area
        self._texts = texts
        self._rules = TypingRules(view)
        self._formats: defaultdict[int, list[Cell]] = defaultdict(list)
        self.entries: dict[Cell, Entry] = {}
        self.notes: list[str] = []

    def add(self, group: Uno, blocks: list[Block]) -> Iterator[None]:
        """Plans the cells of one format."""
        key = group.NumberFormat
        typing = self._rules.of_format(key)
        is_general = self._rules.is_general(key)
        rule = rule_of(self._view, self._sheet, group.Validation)
        self._check_merges(blocks)
        for cell in (cell for block in blocks for cell in block.cells()):
            entry = self.entries[cell] = entry_of(self._texts[cell], typing)
            if is_general and entry.number_format not in (None, key):
                self._formats[entry.number_format or 0].append(cell)
            if rule and entry.kind != "empty":
                self._check(rule, cell, entry)
            if len(self.entries) % _CELLS_AT_ONCE == 0:
                yield

    def _check_merges(self, blocks: list[Block]) -> None:
        """Covered cells have a format of their own, so either all of these are covered, or none."""
        merge = merge_at(self._sheet, blocks[0])
        if merge is None or merge[:2] == blocks[0][:2]:
            return
        for row, column in (cell for block in blocks for cell in block.cells() if self._texts[cell]):
            merge = merge_at(self._sheet, Block(row, column, row, column)) or merge
            hidden = f"{address((row, column))} is hidden by the merged cell {merge}"
            raise Refusal("invalid_argument", f"{hidden}; give its value to {address(merge[:2])}")

    def _check(self, rule: Rule, cell: Cell, entry: Entry) -> None:
        is_known = rule.allows is not None and entry.kind != "formula"
        if is_known and rule.allows and rule.allows(entry):
            return
        takes = f"{address(cell)} takes only {rule.takes}"
        if not rule.stops:
            self.notes.append(f"by its validity rule, {takes}")
        elif is_known:
            raise Refusal("invalid_argument", f"{takes}, not {self._texts[cell][:80]!r}")
        else:
            raise Refusal("unsupported", f"{takes}, which is checked only as it is typed; use type_text")

    def steps(self) -> list[Step]:
        has_formulas = any(entry.kind == "formula" for entry in self.entries.values())
        grammar = self._rules.grammar() if has_formulas else None
        common: dict[Cell, str] = {}
        singly: dict[Cell, Step] = {}
        for cell, entry in self.entries.items():
            text = translated(str(entry.value), grammar) if grammar and entry.kind == "formula" else _constant(entry)
            if text is None:
                singly[cell] = partial(self._type_formula, cell)
            common[cell] = text or ""
        # Writing a block deletes its comments.
        commented = self._commented()
        alone = [partial(self._set, cell, common[cell]) for cell in commented if cell not in singly]
        blocks = [partial(self._set_block, block, common) for block in around(self._area, commented)]
        formats = [partial(self._set_format, key, cells) for key, cells in self._formats.items()]
        return [*blocks, *alone, *singly.values(), *formats]

    def _commented(self) -> set[Cell]:
        places = range_of(self._sheet, self._area).queryContentCells(_COMMENTS).getRangeAddresses()
        return {cell for place in places for cell in block_of(place).cells()}

    def _set_block(self, block: Block, texts: dict[Cell, str]) -> None:
        """Adding a formula below a run of like ones takes time in proportion to that run.

        So the block is written in bands from the bottom up, each with an empty row above it that the next one fills.
        """
        self._record_for_undo(block)
        columns = range(block.left, block.right + 1)
        with self._view.unrecorded():
            for top in reversed(range(block.top, block.bottom + 1, _BAND)):
                bottom = min(top + _BAND - 1, block.bottom)
                rows = [tuple(texts[row, column] for column in columns) for row in range(top, bottom + 1)]
                if top > block.top:
                    rows.insert(0, ("",) * block.width)
                band = block._replace(top=bottom + 1 - len(rows), bottom=bottom)
                range_of(self._sheet, band).setFormulaArray(tuple(rows))

    def _record_for_undo(self, block: Block) -> None:
        """Empties the block, by steps whose Undo and Redo together serve for whatever is written there next.

        Those of `setFormulaArray` lay one content over the other, which leaves cells behind and can crash Calc.
        """
        cells = range_of(self._sheet, block)
        # Undo brings the old cells back, and has the formulas that use them calculated again.
        cells.clearContents(_CONTENTS)
        # Undo deletes the new cells.
        cells.setArrayFormula('=""')
        with self._view.unrecorded():
            cells.clearContents(_CONTENTS)
        # Redo deletes that array formula.
        cells.clearContents(_CONTENTS)
        # Redo brings back what the block held at the time of the Undo.
        cells.setFormulaArray((("",) * block.width,) * block.height)

    def _set(self, cell: Cell, text: str) -> None:
        own = self._sheet.getCellByPosition(cell[1], cell[0])
        entry = self.entries[cell]
        if entry.kind == "text":
            own.setString(entry.value)
        elif entry.kind == "number":
            own.setValue(entry.value)
        else:
            own.setFormula(text)

    def _type_formula(self, cell: Cell) -> None:
        self._sheet.getCellByPosition(cell[1], cell[0]).FormulaLocal = self._texts[cell]

    def _set_format(self, key: int, cells: list[Cell]) -> None:
        index = self._sheet.getRangeAddress().Sheet
        several(self._view, [place_of(index, block) for block in covering(cells)]).NumberFormat = key


def _constant(entry: Entry) -> str:
    """A leading apostrophe makes the rest text, whatever it looks like."""
    if entry.kind == "number":
        return repr(entry.value)
    return f"'{entry.value}" if entry.kind == "text" else ""
