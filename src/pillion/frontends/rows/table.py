"""Reads a table as spreadsheets save it, and fits its columns to a script's arguments. Pure."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from pillion.runtime.records.literals import identifier

_SEPARATORS = ",;\t|"
_MOST_ABOVE_HEADER = 20
_UNIT = re.compile(r"[$€£¥%]?|\(.{1,12}\)|\[.{1,12}\]")
_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt|totaal|totale):?")
_Line = tuple[int, list[str]]


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    """As a spreadsheet numbers it."""
    values: dict[str, str]


def rows_of(text: str, arguments: Collection[str], supplied: Collection[str]) -> list[Row]:
    """`supplied` are the arguments that have a value from elsewhere. Raises `ValueError`."""
    if declared := re.match(rf'"?sep=([{_SEPARATORS}])"?\r?\n', text, re.IGNORECASE):
        text = text[declared.end() :]
    candidates = [
        (sum(_argument(cell, arguments) is not None for cell in cells), -number, separator)
        for separator in (declared[1] if declared else _SEPARATORS)
        for number, cells in _head(text, separator)
    ]
    fitting, above, separator = max(candidates, key=lambda candidate: candidate[:2], default=(0, 0, ","))
    if not fitting:
        raise ValueError(f"no row has the script's arguments as its headings: {', '.join(arguments) or 'it has none'}")
    header, *body = [line for line in _lines(text, separator) if line[0] >= -above]
    columns = _columns(header[1], arguments, supplied)
    body = [line for line in body if not _is_header(line, header)]
    _refuse_units_and_totals(body)
    return [_row(line, header[1], columns) for line in body]


def _head(text: str, separator: str) -> Iterator[_Line]:
    """The first rows, as far as they can be read with this separator."""
    try:
        for count, line in enumerate(_lines(text, separator)):
            if count == _MOST_ABOVE_HEADER:
                return
            yield line
    except ValueError:
        return


def _lines(text: str, separator: str) -> Iterator[_Line]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True, skipinitialspace=True)
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            if any(cell.strip() for cell in cells):
                yield number, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise ValueError(f"row {number + 1}: {error}; look for a quote that is not closed") from None


def _argument(heading: str, arguments: Collection[str]) -> str | None:
    """`First Name` is the argument `first_name`."""
    forms = heading.lower(), re.sub(r"[\W_]+", "_", heading.lower()).strip("_"), identifier(heading)
    return next((name for form in forms for name in arguments if form and name.lower() == form), None)


def _columns(headings: list[str], arguments: Collection[str], supplied: Collection[str]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for place, heading in enumerate(headings):
        if name := _argument(heading, arguments):
            if name in columns or name in supplied:
                raise ValueError(f"{name} is given twice; the column {heading!r} is one of them")
            columns[name] = place
    unknown = [heading for heading in headings if heading and _argument(heading, arguments) is None]
    left = [name for name in arguments if name not in columns and name not in supplied]
    if unknown and left:
        # With a misspelt heading, every row would get the recorded value.
        advice = "rename or remove the column, or give the argument with --arg"
        raise ValueError(f"the column {unknown[0]!r} is no argument, and {', '.join(left)} has no column; {advice}")
    return columns


def _is_header(line: _Line, header: _Line) -> bool:
    """Two exports may have been joined."""
    return len(header[1]) > 1 and line[1] == header[1]


def _refuse_units_and_totals(body: list[_Line]) -> None:
    """A script would enter them as data."""
    if len(body) < 2:
        return
    (first, top), (last, bottom) = body[0], body[-1]
    if all(_UNIT.fullmatch(cell) for cell in top):
        raise ValueError(f"row {first} seems to hold units; remove it")
    if _TOTAL.fullmatch(next(filter(None, bottom))):
        raise ValueError(f"row {last} seems to hold totals; remove it, or if it is data, move it up")


def _row(line: _Line, headings: list[str], columns: dict[str, int]) -> Row:
    number, cells = line
    if any(cells[len(headings) :]):
        raise ValueError(f"row {number} has more cells than there are headings; put a value with a separator in quotes")
    if len(cells) <= max(columns.values()):
        raise ValueError(f"row {number} has fewer cells than there are headings")
    return Row(number, {name: cells[place] for name, place in columns.items()})
