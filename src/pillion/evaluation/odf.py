"""For tasks: makes flat OpenDocument files, and reads flat or zipped ones."""

import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape, quoteattr

_URN = "urn:oasis:names:tc:opendocument:xmlns"
NAMESPACES = {
    **{name: f"{_URN}:{name}:1.0" for name in ("office", "table", "text", "style", "chart")},
    "of": f"{_URN}:of:1.2",
    "draw": f"{_URN}:drawing:1.0",
    "number": f"{_URN}:datastyle:1.0",
    "fo": f"{_URN}:xsl-fo-compatible:1.0",
    "svg": f"{_URN}:svg-compatible:1.0",
}


@dataclass(frozen=True, slots=True)
class Cell:
    text: str
    formula: str | None
    style: str | None
    value: str | float
    """A number, a date in ISO form, or else the text."""


def write_document(path: Path, kind: str, body: str, styles: str = "") -> None:
    """`kind` is text, spreadsheet or presentation. `body` and the automatic `styles` are XML."""
    declarations = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())
    path.write_text(
        f'<?xml version="1.0" encoding="UTF-8"?><office:document {declarations} office:version="1.3" '
        f'office:mimetype="application/vnd.oasis.opendocument.{kind}">'
        f"<office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>",
        encoding="utf-8",
    )


def write_sheets(path: Path, sheets: Mapping[str, Iterable[Iterable[str | float]]]) -> None:
    def cell(value: str | float) -> str:
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        return f"<table:table-cell office:value-type={kind}><text:p>{escape(str(value))}</text:p></table:table-cell>"

    def table(name: str, rows: Iterable[Iterable[str | float]]) -> str:
        body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
        return f"<table:table table:name={quoteattr(name)}>{body}</table:table>"

    write_document(path, "spreadsheet", "".join(table(*sheet) for sheet in sheets.items()))


def read(path: Path, part: str = "content.xml") -> Element:
    """The root of a flat file, or of that part of a zipped one. Search it with `NAMESPACES`."""
    if not zipfile.is_zipfile(path):
        return ElementTree.parse(path).getroot()
    with zipfile.ZipFile(path) as archive:
        return ElementTree.fromstring(archive.read(part))


def attribute(element: Element, name: str) -> str | None:
    """`name` has a prefix, as in `table:formula`."""
    prefix, _, local = name.partition(":")
    return element.get(f"{{{NAMESPACES[prefix]}}}{local}")


def cells(path: Path, sheet: int = 0) -> dict[str, Cell]:
    """The cells that hold something, by address."""
    found: dict[str, Cell] = {}
    row_number = 1
    for row in read(path).findall(".//table:table", NAMESPACES)[sheet].iterfind(".//table:table-row", NAMESPACES):
        rows, column = int(attribute(row, "table:number-rows-repeated") or 1), 0
        for element in row:
            columns = int(attribute(element, "table:number-columns-repeated") or 1)
            if text := "\n".join("".join(line.itertext()) for line in element.iterfind("text:p", NAMESPACES)):
                number = attribute(element, "office:value")
                value = float(number) if number else attribute(element, "office:date-value") or text
                cell = Cell(text, attribute(element, "table:formula"), attribute(element, "table:style-name"), value)
                found |= {f"{_letters(column + x)}{row_number + y}": cell for y in range(rows) for x in range(columns)}
            column += columns
        row_number += rows
    return found


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)
