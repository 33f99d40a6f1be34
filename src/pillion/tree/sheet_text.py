"""Writes a spreadsheet's cells as tab-separated rows."""

import re
from itertools import chain

from pillion.tree.ranges import Sheet, address

_NUMBER_LIKE = re.compile(r"\W{0,3}\d[\d\s.,:/-]*\W{0,3}")


def rows_text(sheet: Sheet) -> str:
    """If the sheet has its formulas, those take the place of their results."""
    rows = sheet.rows
    if sheet.formulas:
        pairs = zip(sheet.formulas, rows, strict=True)
        rows = [[formula or shown for formula, shown in zip(*pair, strict=True)] for pair in pairs]
    return "\n".join(map(_row, rows))


def _row(cells: list[str]) -> str:
    line = "\t".join(cells)
    if line.count("\t") < len(cells) and "\n" not in line and "\r" not in line:
        return line
    return "\t".join(re.sub(r"[\t\r\n]", " ", cell) for cell in cells)


def texts_like_numbers(sheet: Sheet) -> list[str]:
    """The addresses of the cells that hold text, although they look like numbers, dates or times."""
    width = len(sheet.area.columns)
    return [
        address(sheet.area.rows[at // width], sheet.area.columns[at % width])
        for at, value in enumerate(chain(*sheet.values))
        if isinstance(value, str) and _NUMBER_LIKE.fullmatch(value)
    ]
