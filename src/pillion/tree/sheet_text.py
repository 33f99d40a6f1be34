"""Writes a spreadsheet's cells as tab-separated rows."""

import re

from pillion.tree.ranges import Sheet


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
