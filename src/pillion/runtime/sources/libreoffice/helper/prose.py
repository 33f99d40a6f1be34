"""Reads a text document whole, and moves its caret and its selection."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import groupby

from .bridge import Uno, UnoError
from .errors import Refusal
from .paragraphs import CHANGES, Run, pieces_of
from .pieces import Kind, marked, text_of
from .views import View, each, gone, in_order

Part = dict[str, object]
Reading = Generator[None, None, list[Part]]

_FACTS = ("ListId", "ListLabelString", "OutlineLevel")
_PARAGRAPHS_AT_ONCE = 100
_MARGINS = ("Header", "Footer")


class Changes:
    """Owns where a document's tracked changes are."""

    def __init__(self, view: View) -> None:
        self.touched: set[Uno] = set()
        self._begun: dict[Uno, Kind] = {}
        for change in each(view.document.getRedlines()):
            # A change may also start at a table or a section, which is no range.
            with suppress(UnoError, AttributeError):
                self._add(CHANGES.get(change.RedlineType), change.RedlineStart, change.RedlineEnd)

    def _add(self, kind: Kind | None, start: Uno, end: Uno) -> None:
        paragraph, last = start.TextParagraph, end.TextParagraph
        self.touched |= {paragraph, last}
        if kind is None or paragraph == last:
            return
        text = start.getText()
        if text.compareRegionStarts(start, end) < 0:
            # Its ends are given in the direction in which it was selected.
            start, last = end, paragraph
        cursor = text.createTextCursorByRange(start)
        following: list[Uno] = []
        while last not in following[-1:] and cursor.gotoNextParagraph(False):
            following.append(cursor.TextParagraph)
        if last in following[-1:]:
            self.touched.update(following)
            self._begun |= dict.fromkeys(following, kind)

    def within(self, paragraph: Uno) -> Kind:
        return self._begun.get(paragraph, "text")


def label_of(paragraph: Uno) -> str:
    """Its number or bullet."""
    list_id, label, level = paragraph.getPropertyValues(_FACTS)
    return _label(list_id, label, level)


def _label(list_id: str, label: str, level: int) -> str:
    return label or ("-" if list_id and not level else "")


def describe(view: View, paragraph: Uno, changes: Changes, *, is_plain: bool = False) -> Part:
    """Asking for a paragraph's pieces takes several times as long as asking for its text."""
    list_id, label, level = paragraph.getPropertyValues(_FACTS)
    if is_plain:
        text = shown = paragraph.getString()
    else:
        pieces = pieces_of(paragraph, changes.within(paragraph))
        text, shown = text_of(pieces), marked(pieces)
    label = _label(list_id, label, level)
    shown = f"{label} {shown}" if label else shown
    return {"id": view.number_of(paragraph), "text": text, "marked": shown if shown != text else "", "level": level}


class _Reader:
    def __init__(self, view: View) -> None:
        self._view = view
        self._changes = Changes(view)
        self._count = 0
        document = view.document
        self._notes = [*in_order(document.getFootnotes()), *in_order(document.getEndnotes())]
        self._marked = set(self._changes.touched)

    def all(self) -> Reading:
        document = self._view.document
        comments = (field for field in each(document.getTextFields()) if hasattr(field, "Initials"))
        for notes in (self._notes, comments):
            for note in notes:
                self._marked.add(note.getAnchor().TextParagraph)
                yield from self._pause()
        parts = yield from self._blocks(document.getText())
        for name, text in self._other_texts():
            blocks = yield from self._blocks(text)
            parts.append({"name": name, "parts": blocks})
        return parts

    def _pause(self) -> Iterator[None]:
        self._count += 1
        if self._count % _PARAGRAPHS_AT_ONCE == 0:
            yield

    def _blocks(self, text: Uno) -> Reading:
        parts = []
        for block in each(text):
            if hasattr(block, "getCellNames"):
                parts.append((yield from self._table(block)))
            elif hasattr(block, "ListId"):
                parts.append(describe(self._view, block, self._changes, is_plain=block not in self._marked))
            else:
                # A paragraph of a drawn shape.
                parts.append({"words": block.getString()})
            yield from self._pause()
        return parts

    def _table(self, table: Uno) -> Generator[None, None, Part]:
        rows = []
        for _, names in groupby(table.getCellNames(), lambda name: name.lstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ")):
            row = []
            for name in names:
                blocks = yield from self._blocks(table.getCellByName(name))
                row.append({"name": name, "parts": blocks})
            rows.append(row)
        return {"name": table.getName(), "rows": rows}

    def _other_texts(self) -> Iterator[tuple[str, Uno]]:
        document = self._view.document
        for note in self._notes:
            yield f"[^{note.getAnchor().getString()}]", note
        for shape in _shapes(document.getDrawPage()):
            if hasattr(shape, "getString") and shape.getString():
                yield shape.getName() or "Frame", shape.getText()
        for style in in_order(document.getStyleFamilies().getByName("PageStyles")):
            for margin in _MARGINS:
                if style.isInUse() and getattr(style, f"{margin}IsOn"):
                    yield from _margins(style, margin)


def _shapes(holder: Uno) -> Iterator[Uno]:
    for shape in in_order(holder):
        yield from _shapes(shape) if shape.getShapeType().endswith("GroupShape") else [shape]


def _margins(style: Uno, margin: str) -> Iterator[tuple[str, Uno]]:
    yield margin, getattr(style, f"{margin}Text")
    if not getattr(style, f"{margin}IsShared"):
        yield f"{margin} of left pages", getattr(style, f"{margin}TextLeft")
    if not style.FirstIsShared:
        yield f"{margin} of the first page", getattr(style, f"{margin}TextFirst")


def read(view: View) -> Reading:
    view.require("text")
    return (yield from _Reader(view).all())


def edition(view: View) -> int:
    """Changes with the words of the body, and with what can be undone."""
    view.require("text")
    history = view.document.getUndoManager()
    return hash((view.document.getText().getString(), history.getAllUndoActionTitles(), view.number_of(view.document)))


def paragraph_of(view: View, number: int) -> Uno:
    paragraph = view.part(number)
    try:
        paragraph.getStart()
    except UnoError:
        raise gone() from None
    return paragraph


def run_of(view: View, paragraphs: list[Uno]) -> Run:
    changes = Changes(view)
    text = paragraphs[0].getStart().getText()
    return Run.of(view, text, [(paragraph, changes.within(paragraph)) for paragraph in paragraphs])


def at_caret(view: View) -> Part:
    view.require("text")
    try:
        cursor = view.controller.getViewCursor()
        paragraph = cursor.getStart().TextParagraph
        is_in_one = paragraph == cursor.getEnd().TextParagraph
    except UnoError:
        is_in_one = False
    if not is_in_one:
        raise Refusal("unsupported", "the caret is not in one paragraph of the document's text")
    return describe(view, paragraph, Changes(view))


def selected_text(view: View) -> str:
    view.require("text")
    selection = view.controller.getSelection()
    if not (selection and selection.supportsService("com.sun.star.text.TextRanges")):
        return ""
    return "".join(part.getString() for part in in_order(selection))


def select(view: View, first: int, start: int, last: int, end: int) -> str:
    """From an offset in one paragraph to an offset in another. Gives what is then meant to be selected."""
    view.require("text")
    beginning = run_of(view, [paragraph_of(view, first)])
    cursor = beginning.cursor_at(start)
    if (first, start) != (last, end):
        try:
            cursor.gotoRange(run_of(view, [paragraph_of(view, last)]).cursor_after(end), True)
        except UnoError:
            raise Refusal("unsupported", "a selection can't leave the cell, note or frame that it starts in") from None
    view.controller.select(cursor)
    return str(cursor.getString())
