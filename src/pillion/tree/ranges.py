"""Addresses and ranges of spreadsheet cells. Rows and columns count from 0."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from pillion.tree.node import Node
from pillion.tree.render import quote

MOST_CELLS = 50_000
"""How many cells one call reads or writes."""
_ADDRESS = r"\$?([A-Z]{1,3})\$?([1-9]\d{0,6})"
_PLACE = re.compile(r"\s*+(?:\$?('(?:[^']|'')++'|[^',;!]+?)[.!])?([$\w\s:]++)(?:[,;]|$)")
_LOSSY = re.compile(r"-?0[0-9]+|\+[0-9]+|-?[0-9]{16,}")


def address(row: int, column: int) -> str:
    letters = ""
    while column >= 0:
        letters, column = chr(65 + column % 26) + letters, column // 26 - 1
    return f"{letters}{row + 1}"


class CellRange(NamedTuple):
    rows: range
    columns: range

    def __str__(self) -> str:
        first, last = address(self.rows[0], self.columns[0]), address(self.rows[-1], self.columns[-1])
        return first if self.size == 1 else f"{first}:{last}"

    @property
    def size(self) -> int:
        return len(self.rows) * len(self.columns)

    def overlap(self, other: "CellRange") -> "CellRange":
        rows = range(max(self.rows.start, other.rows.start), min(self.rows.stop, other.rows.stop))
        columns = range(max(self.columns.start, other.columns.start), min(self.columns.stop, other.columns.stop))
        return CellRange(rows, columns)

    def addresses(self) -> list[str]:
        """By rows."""
        return [address(row, column) for row in self.rows for column in self.columns]


class Place(NamedTuple):
    sheet: str
    """Empty for the sheet that is shown."""
    area: CellRange

    def __str__(self) -> str:
        return f"{quote(self.sheet, 40)}.{self.area}" if self.sheet else str(self.area)


class Sheet(NamedTuple):
    """The displayed text of each cell of `area`, by rows. Only a document gives the fields from `name` on."""

    area: CellRange
    rows: list[list[str]]
    gap: str = ""
    """What could not be read."""
    name: str = ""
    all_names: Sequence[str] = ()
    false_numbers: Sequence[str] = ()
    """The addresses of the cells that hold text, although they look like numbers."""
    values: Sequence[Sequence[str | float | None]] = ()
    """What each cell holds, or its formula gives. None for an error. This and the next need a read in full."""
    formulas: Sequence[Sequence[str]] = ()

    def filled_cells(self) -> dict[tuple[int, int], str]:
        return {
            (row, column): text
            for row, texts in zip(self.area.rows, self.rows, strict=True)
            for column, text in zip(self.area.columns, texts, strict=True)
            if text
        }


class Written(NamedTuple):
    """What a document has taken a block for. The first three lists have an entry for each cell, by rows."""

    values: list[str | float | None]
    """None for a formula."""
    formulas: list[str]
    remarks: list[Literal["", "kept_as_text", "ambiguous"]]
    notes: list[str]


def parse_range(name: str) -> CellRange | None:
    """Reads `B2` or `A1:F20`, whatever its letter case and the order of its corners."""
    if not (match := re.fullmatch(rf"{_ADDRESS}(?:\s*:\s*{_ADDRESS})?", name.strip().upper())):
        return None
    rows = sorted(int(digits) - 1 for digits in (match[2], match[4] or match[2]))
    columns = sorted(_column(letters) for letters in (match[1], match[3] or match[1]))
    return CellRange(range(rows[0], rows[1] + 1), range(columns[0], columns[1] + 1))


def parse_places(name: str) -> list[Place]:
    """Reads `A1:A9,D1:D9`, `Sales.B2` or `'Q1 sales'!A1:C9`. Gives none unless all of the name is such places."""
    places = []
    position = 0
    while position < len(name):
        match = _PLACE.match(name, position)
        area = match and parse_range(match[2])
        if not (match and area):
            return []
        sheet = match[1] or ""
        places.append(Place(sheet[1:-1].replace("''", "'") if sheet.startswith("'") else sheet, area))
        position = match.end()
    return places


def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * int(26**place) for place, letter in enumerate(reversed(letters))) - 1


def table_of(text: str, area: CellRange) -> list[list[str]]:
    """Splits tab-separated rows. A newline at the end adds no row, unless the area has one more."""
    lines = text.split("\n")
    if len(lines) > 1 and not lines[-1] and len(lines) != len(area.rows):
        lines.pop()
    return [line.split("\t") for line in lines]


def loses_as_number(text: str) -> bool:
    """Whether it has leading zeros, a plus sign, or more digits than a spreadsheet's number keeps."""
    return bool(_LOSSY.fullmatch(text.strip()))


def pasteable(rows: list[list[str]]) -> str:
    """Spreadsheets read a field that starts with a quotation mark as quoted, so it is quoted once more."""
    quoted = [['"' + cell.replace('"', '""') + '"' if cell.startswith('"') else cell for cell in row] for row in rows]
    return "\n".join("\t".join(row) for row in quoted)


def is_error(shown: str) -> bool:
    return bool(re.fullmatch(r"#[A-ZÀ-Я/0 _]+[!?]|#N/?[AV]|\w{3,6}:\s?5\d\d", shown))


def text_of_cell(cell: Node | None) -> str:
    """A cell has its text as its value, or in its children. Its name may be its address."""
    if cell is None:
        return ""
    return cell.value if cell.value is not None else "".join(own.value or own.name for own in cell.children)
