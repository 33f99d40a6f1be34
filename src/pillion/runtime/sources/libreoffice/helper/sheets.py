"""Reads and selects cells. A read moves neither the selection nor the view."""

import math
import re
from collections.abc import Generator, Iterator
from functools import lru_cache
from itertools import compress

from .blocks import Block, address, block_in
from .bridge import Uno, UnoError, struct
from .errors import Refusal
from .views import View, in_order

_ADD_IN = re.compile(r"COM\.SUN\.STAR\.SHEET\.ADDIN\.\w+\.GET")
_NUMBER_LIKE = re.compile(r"\W{0,3}\d[\d\s.,:/-]*\W{0,3}")
_STYLE = ("CellBackColor", "CharColor", "CharFontName", "CharHeight", "CharPosture", "CharUnderline", "CharWeight")
_BOLD = 150
_MOST_FORMATS = 500
_GROUPS_AT_ONCE = 20


def sheet_named(view: View, name: str) -> Uno:
    """With no name, the sheet that the window shows."""
    view.require("sheets")
    if not name:
        return view.controller.getActiveSheet()
    sheets = view.document.getSheets()
    names = sheets.getElementNames()
    for own in names:
        if own.casefold() == name.casefold():
            return sheets.getByName(own)
    raise Refusal("not_found", f"there is no sheet {name!r}; there are {', '.join(map(repr, names))}")


def range_of(sheet: Uno, block: Block) -> Uno:
    try:
        return sheet.getCellRangeByPosition(block.left, block.top, block.right, block.bottom)
    except UnoError:
        whole = block_of(sheet.getRangeAddress())
        raise Refusal("invalid_argument", f"{block} is beyond the sheet, which is {whole}") from None


def block_of(place: Uno) -> Block:
    return Block(place.StartRow, place.StartColumn, place.EndRow, place.EndColumn)


def place_of(sheet_index: int, block: Block) -> Uno:
    corners = {"StartRow": block.top, "StartColumn": block.left, "EndRow": block.bottom, "EndColumn": block.right}
    return struct("table.CellRangeAddress", Sheet=sheet_index, **corners)


def format_groups(cells: Uno) -> Iterator[tuple[Uno, list[Block]]]:
    """The parts of a range in which all formats are the same, protection, validity and merging included."""
    for group in in_order(cells.getUniqueCellFormatRanges()):
        yield group, [block_of(place) for place in group.getRangeAddresses()]


class Display:
    """Cells as they are displayed. A chart's data sequence is the one thing that gives many of those at once."""

    def __init__(self, view: View, sheet_name: str, block: Block) -> None:
        provider = _chart_data(view)
        quoted = "'" + sheet_name.replace("'", "''") + "'"
        reference = f"{quoted}.{address((block.top, block.left))}:{quoted}.{address((block.bottom, block.right))}"
        self._block = block
        self._sequence = provider.createDataSequenceByRangeRepresentation(provider.convertRangeFromXML(reference))
        # It leaves out empty rows and columns at the edges, and goes down each column in turn.
        self._filled = block_in(provider.convertRangeToXML(self._sequence.getSourceRangeRepresentation()))
        self._texts: tuple[str, ...] = self._sequence.getTextualData()
        if len(self._texts) != self._filled.size:
            raise Refusal("unsupported", f"LibreOffice gave {len(self._texts)} texts for {self._filled}")

    def rows(self) -> list[list[str]]:
        block, filled = self._block, self._filled
        rows = [[""] * block.width for _ in range(block.height)]
        start = filled.left - block.left
        for row in range(filled.height):
            rows[filled.top - block.top + row][start : start + filled.width] = self._texts[row :: filled.height]
        return rows

    def false_numbers(self) -> list[str]:
        """The addresses of the cells that hold text, although they look like numbers, dates or times."""
        filled = self._filled
        numbers = self._sequence.getNumericalData()
        texts = compress(range(filled.size), map(math.isnan, numbers))
        places = [divmod(at, filled.height) for at in texts if _NUMBER_LIKE.fullmatch(self._texts[at])]
        return [address(cell) for cell in sorted((filled.top + row, filled.left + column) for column, row in places)]


@lru_cache(maxsize=8)
def _chart_data(view: View) -> Uno:
    return view.document.createInstance("com.sun.star.chart2.data.DataProvider")


def used_block(sheet: Uno) -> Block:
    cursor = sheet.createCursor()
    cursor.gotoEndOfUsedArea(False)
    return block_of(cursor.getRangeAddress())._replace(top=0, left=0)


def read(view: View, sheet: str, block: list[int] | None, most: int, in_full: bool) -> dict[str, object]:
    """Without a `block`, the used range, or as many of its rows as have `most` cells. An error's value is None."""
    own = sheet_named(view, sheet)
    whole = Block(*block) if block else used_block(own)
    part = whole._replace(bottom=min(whole.bottom, whole.top + max(1, most // whole.width) - 1))
    cells = range_of(own, part)
    name = own.getName()
    display = Display(view, name, part)
    return {
        "sheet": name,
        "sheets": view.document.getSheets().getElementNames(),
        "block": part,
        "whole": whole,
        "shown": display.rows(),
        "false_numbers": display.false_numbers(),
        "values": cells.getDataArray() if in_full else (),
        "formulas": formulas_in(cells) if in_full else (),
    }


def formulas_in(cells: Uno) -> list[list[str]]:
    """With English names and semicolons. A cell with no formula has nothing."""
    rows = zip(cells.getFormulaArray(), cells.getDataArray(), strict=True)
    return [[_formula(text, value) for text, value in zip(*row, strict=True)] for row in rows]


def _formula(text: str, value: object) -> str:
    return _ADD_IN.sub("", text) if text.startswith(("=", "{=")) and text != value else ""


def read_in_view(view: View) -> list[tuple[int, int, str]]:
    """The row, column and text of each cell on screen that is not empty. A split or frozen window has several panes."""
    sheet = sheet_named(view, "")
    name = sheet.getName()
    found = set()
    for pane in in_order(view.controller):
        block = block_of(pane.getVisibleRange())
        for place in range_of(sheet, block).queryVisibleCells().getRangeAddresses():
            part = block_of(place)
            texts = (text for row in Display(view, name, part).rows() for text in row)
            found |= {(*cell, text) for cell, text in zip(part.cells(), texts, strict=True) if text}
    return sorted(found)


def read_formats(view: View, sheet: str, block: list[int] | None) -> Generator[None, None, list[tuple[str, str]]]:
    """The ranges that share a format, each with that format in words."""
    own = sheet_named(view, sheet)
    cells = range_of(own, Block(*block) if block else used_block(own))
    if cells.getUniqueCellFormatRanges().getCount() > _MOST_FORMATS:
        raise Refusal("too_large", f"one call reads {_MOST_FORMATS} different formats; take the range in parts")
    is_protected = own.isProtected()
    found = []
    for group, blocks in format_groups(cells):
        words = [*_number_format(view, group), *_style(group), *_rules(own, group, blocks[0], is_protected)]
        found.append((",".join(map(str, blocks)), ", ".join(words)))
        if len(found) % _GROUPS_AT_ONCE == 0:
            yield
    return found


def _number_format(view: View, group: Uno) -> Iterator[str]:
    yield f"number format {view.document.getNumberFormats().getByKey(group.NumberFormat).FormatString}"


def _style(group: Uno) -> Iterator[str]:
    fill, colour, font, height, posture, underline, weight = group.getPropertyValues(_STYLE)
    yield f"{font} {height:g}pt"
    marks = {"bold": weight >= _BOLD, "italic": posture.value != "NONE", "underlined": underline}
    yield from (word for word, is_set in marks.items() if is_set)
    if colour >= 0:
        yield f"text #{colour:06x}"
    if fill >= 0:
        yield f"fill #{fill:06x}"
    if (alignment := group.HoriJustify.value) != "STANDARD":
        yield f"aligned {alignment.lower()}"


def _rules(sheet: Uno, group: Uno, first: Block, is_protected: bool) -> Iterator[str]:
    if merge := merge_at(sheet, first):
        yield f"merged as {merge}"
    if is_protected and group.CellProtection.IsLocked:
        yield "protected"
    if group.Validation.Type.value != "ANY":
        yield "has a validity rule"
    if group.ConditionalFormat.getCount():
        yield "has conditional formats"


def merge_at(sheet: Uno, block: Block) -> Block | None:
    """The merged cells that the block's first cell is one of."""
    cursor = sheet.createCursorByRange(range_of(sheet, block._replace(bottom=block.top, right=block.left)))
    cursor.collapseToMergedArea()
    merge = block_of(cursor.getRangeAddress())
    return merge if merge.size > 1 else None


def selected_places(controller: Uno) -> list[Uno]:
    """Nothing while a chart or a shape is selected."""
    selected = controller.getSelection()
    if hasattr(selected, "getRangeAddresses"):
        return list(selected.getRangeAddresses())
    return [selected.getRangeAddress()] if hasattr(selected, "getRangeAddress") else []


def selection(view: View) -> list[tuple[str, Block]]:
    view.require("sheets")
    names = view.document.getSheets().getElementNames()
    return [(names[place.Sheet], block_of(place)) for place in selected_places(view.controller)]


def places_in_edit(view: View) -> list[Uno]:
    """The selections in which a cell's editor is open, in any of the document's windows."""
    return [place for controller in view.editing("InsertMode") for place in selected_places(controller)]


def being_edited(places: list[Uno]) -> Refusal:
    cell = block_of(places[0])
    return Refusal("user_active", f"a cell in {cell} is being edited; if that edit is yours, press Return or Escape")


def select(view: View, sheet: str, blocks: list[list[int]], adds: bool) -> None:
    own = sheet_named(view, sheet)
    if editing := places_in_edit(view):
        raise being_edited(editing)
    ranges = [range_of(own, Block(*block)) for block in blocks]
    places = [cells.getRangeAddress() for cells in ranges]
    if adds:
        places[:0] = [place for place in selected_places(view.controller) if place.Sheet == places[0].Sheet]
    view.controller.setActiveSheet(own)
    view.controller.select(ranges[0] if len(places) == 1 else several(view, places))


def several(view: View, places: list[Uno]) -> Uno:
    ranges = view.document.createInstance("com.sun.star.sheet.SheetCellRanges")
    ranges.addRangeAddresses(tuple(places), False)
    return ranges
