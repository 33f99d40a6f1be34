"""One text that Pillion knows by its number: a paragraph of a text document, or a shape or a cell on a slide."""

from contextlib import suppress

from . import prose, slides
from .bridge import Uno, UnoError
from .errors import Refusal
from .pieces import unmarked
from .views import View, each


def read(view: View, number: int) -> dict[str, object]:
    if view.kind == "slides":
        return slides.describe(view, slides.holder_of(view, number))
    return prose.describe(view, prose.paragraph_of(view, number), prose.Changes(view))


def go_to(view: View, number: int) -> None:
    """Shows the text, with the caret at its end or its shape selected."""
    if view.kind == "slides":
        slides.go_to(view, slides.holder_of(view, number))
    else:
        view.controller.select(prose.paragraph_of(view, number).getEnd())


def rewrite(view: View, number: int | None, new: str) -> dict[str, object]:
    """Without a `number`, the whole body of a text document. Gives the texts that are meant to hold `text` then."""
    view.require_editable()
    if view.kind == "slides" and number is not None:
        notes = slides.rewrite(view, slides.holder_of(view, number), new)
        return {"numbers": [number], "text": new, "notes": notes}
    view.require("text")
    paragraphs = _body(view) if number is None else [prose.paragraph_of(view, number)]
    for paragraph in paragraphs:
        _require_unprotected(paragraph)
    run = prose.run_of(view, paragraphs)
    new = unmarked(new, run.pieces, prose.label_of(paragraphs[0]))
    before = _before(run.text, paragraphs[0])
    after = run.text.createTextCursorByRange(paragraphs[-1].getEnd())
    notes = run.rewrite(new)
    if view.document.RecordChanges:
        notes.append("the change is tracked")
    numbers = [view.number_of(paragraph) for paragraph in _from(run.text, before, after.TextParagraph)]
    return {"numbers": numbers, "text": new, "notes": notes}


def _body(view: View) -> list[Uno]:
    blocks = list(each(view.document.getText()))
    if any(hasattr(block, "getCellNames") for block in blocks):
        raise Refusal("unsupported", "the document has tables, which one text can't stand for; set its paragraphs")
    return blocks


def _require_unprotected(paragraph: Uno) -> None:
    start = paragraph.getStart()
    holders = [start.Cell]
    section = start.TextSection
    while section is not None:
        holders.append(section)
        section = section.getParentSection()
    if any(holder is not None and holder.IsProtected for holder in holders):
        raise Refusal("disabled", "the text is protected")


def _before(text: Uno, paragraph: Uno) -> Uno:
    """The paragraph before this one in the same text, if there is one. Splitting makes this one the last part."""
    cursor = text.createTextCursorByRange(paragraph.getStart())
    with suppress(UnoError):
        if cursor.gotoPreviousParagraph(False):
            return cursor.TextParagraph
    return None


def _from(text: Uno, before: Uno, last: Uno) -> list[Uno]:
    """The paragraphs after one, up to the last."""
    found = [last]
    while (earlier := _before(text, found[-1])) not in (None, before, found[-1]):
        found.append(earlier)
    return found[::-1]
