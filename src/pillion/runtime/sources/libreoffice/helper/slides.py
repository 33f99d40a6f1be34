"""Reads the slides of a presentation or the pages of a drawing, and finds the shape that shows a text."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import NamedTuple

from .blocks import address
from .bridge import Uno, UnoError
from .errors import Refusal
from .paragraphs import Run
from .views import View, each, gone, in_order

Part = dict[str, object]

_PLACEHOLDERS = {
    "TitleTextShape": "Title",
    "SubtitleShape": "Subtitle",
    "OutlinerShape": "Content",
    "NotesShape": "Notes",
}


class Box(NamedTuple):
    """In hundredths of a millimetre."""

    x: int
    y: int
    width: int
    height: int

    def holds(self, x: float, y: float) -> bool:
        return self.x <= x <= self.x + self.width and self.y <= y <= self.y + self.height


class Holder(NamedTuple):
    """A shape with its own text, or a cell of a table."""

    page: Uno
    shape: Uno
    cell: Uno = None

    @property
    def text(self) -> Uno:
        return self.shape if self.cell is None else self.cell

    @property
    def is_prompt(self) -> bool:
        """An empty placeholder shows a prompt, which is not its text."""
        return self.cell is None and bool(getattr(self.shape, "IsEmptyPresentationObject", False))

    def string(self) -> str:
        return "" if self.is_prompt else str(self.text.getString())


def describe(view: View, holder: Holder, name: str = "") -> Part:
    return {"id": view.number_of(holder), "name": name, "text": holder.string(), "marked": "", "level": 0}


def read(view: View) -> Generator[None, None, list[Part]]:
    view.require("slides")
    is_presentation = view.document.supportsService("com.sun.star.presentation.PresentationDocument")
    current = view.controller.getCurrentPage()
    pages: list[Part] = []
    for number, page in enumerate(in_order(view.document.getDrawPages()), 1):
        parts = [part for shape in _shapes(page) for part in _parts(view, page, shape)]
        title = f"{'Slide' if is_presentation else 'Page'} {number}"
        if (name := page.getName()) != f"page{number}":
            title += f": {name}"
        if is_presentation:
            notes = [shape for shape in in_order(page.getNotesPage()) if _kind(shape) == "NotesShape"]
            parts += [describe(view, Holder(page, shape), "Notes") for shape in notes]
            title += "" if page.Visible else " (hidden)"
        pages.append({"title": title, "is_shown": page == current, "parts": parts})
        yield
    return pages


def _kind(shape: Uno) -> str:
    return str(shape.getShapeType().rpartition(".")[2])


def _shapes(holder: Uno) -> Iterator[Uno]:
    for shape in in_order(holder):
        yield from _shapes(shape) if _kind(shape) == "GroupShape" else [shape]


def _parts(view: View, page: Uno, shape: Uno) -> Iterator[Part]:
    kind = _kind(shape)
    name = shape.getName() or _PLACEHOLDERS.get(kind, "")
    if kind == "TableShape":
        rows = [
            [{"name": address, "parts": [describe(view, holder)]} for address, holder, _ in row]
            for row in _cells(page, shape)
        ]
        yield {"name": name, "rows": rows}
    elif hasattr(shape, "getString") and (name or shape.getString()):
        yield describe(view, Holder(page, shape), name)
    if picture := shape.Title or shape.Description:
        yield {"picture": picture}


def _cells(page: Uno, shape: Uno) -> Iterator[list[tuple[str, Holder, Box]]]:
    """By rows, without those that a merge covers."""
    table = shape.Model
    widths = [column.Width for column in in_order(table.getColumns())]
    heights = [row.Height for row in in_order(table.getRows())]
    corner = shape.getPosition()
    for row in range(len(heights)):
        cells = []
        for column in range(len(widths)):
            cell = table.getCellByPosition(column, row)
            if not cell.isMerged():
                width = sum(widths[column : column + cell.getColumnSpan()])
                height = sum(heights[row : row + cell.getRowSpan()])
                box = Box(corner.X + sum(widths[:column]), corner.Y + sum(heights[:row]), width, height)
                cells.append((address((row, column)), Holder(page, shape, cell), box))
        yield cells


def _holders(page: Uno) -> Iterator[tuple[Holder, Box]]:
    for shape in _shapes(page):
        if _kind(shape) == "TableShape":
            yield from ((holder, box) for row in _cells(page, shape) for _, holder, box in row)
        elif hasattr(shape, "getString"):
            bounds = shape.BoundRect
            yield Holder(page, shape), Box(bounds.X, bounds.Y, bounds.Width, bounds.Height)


def showing(view: View, text: str, across: float, down: float) -> Part:
    """What has these whole lines, on the page that is shown. Between several, the point decides.

    It is given in fractions of the view.
    """
    view.require("slides")
    area = view.controller.VisibleArea
    point = area.X + across * area.Width, area.Y + down * area.Height
    holders = list(_holders(view.controller.getCurrentPage()))
    worded = [holder for holder, _ in holders if text and f"\n{text}\n" in f"\n{holder.string()}\n"]
    there = [holder for holder, box in holders if box.holds(*point)]
    empty = [holder for holder in there if holder.is_prompt or not (text or holder.string())]
    found = [holder for holder in worded if holder in there] or empty or worded
    if len(found) != 1:
        raise Refusal("ambiguous", "its shape can't be told from the others; find it with a query, and use that index")
    return describe(view, found[0])


def holder_of(view: View, number: int) -> Holder:
    """A deleted shape lives on, for Undo."""
    holder: Holder = view.part(number)
    with suppress(UnoError):
        if holder.page in in_order(view.document.getDrawPages()):
            pages = [holder.page, *([holder.page.getNotesPage()] if _kind(holder.shape) == "NotesShape" else [])]
            if holder.cell is None and any(holder.shape in _shapes(page) for page in pages):
                return holder
            if holder.cell is not None and any(own == holder for own, _ in _holders(holder.page)):
                return holder
    raise gone()


def rewrite(view: View, holder: Holder, new: str) -> list[str]:
    # While an editor is open, the API's ranges are of its text, and an edit would cut that up.
    if view.editing("InsertSymbol"):
        raise Refusal("user_active", "a text on a slide is being edited; if that edit is yours, press Escape")
    if holder.is_prompt or not holder.string():
        view.as_one_step([lambda: holder.text.setString(new)] if new else [])
        notes = []
    else:
        notes = Run.of(view, holder.text, [(paragraph, "text") for paragraph in each(holder.text)]).rewrite(new)
    # The screen's tree keeps a shape's old text until it hears of another change, and its old lines until a second.
    for _ in range(2):
        holder.shape.LayerID = holder.shape.LayerID
    return notes


def go_to(view: View, holder: Holder) -> None:
    if _kind(holder.shape) == "NotesShape":
        raise Refusal("unsupported", "a slide's notes are not on screen; use set_value or read_text")
    view.controller.setCurrentPage(holder.page)
    view.controller.select(holder.shape)
