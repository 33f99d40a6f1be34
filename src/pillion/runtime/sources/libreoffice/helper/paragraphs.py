"""Reads a paragraph's pieces, and edits its text without touching anything else."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from .bridge import Uno
from .errors import Refusal
from .pieces import Edit, Kind, Piece, edits, spans, text_of, whole_fields
from .views import View, each

CHANGES: dict[str, Kind] = {"Insert": "inserted", "Delete": "deleted"}
_PARAGRAPH_BREAK = 0
_LONGEST_MOVE = 30_000
_KEPT: tuple[Kind, ...] = ("footnote", "comment", "picture")


def pieces_of(paragraph: Uno, within: Kind = "text") -> list[Piece]:
    """`within` is the tracked change that an earlier paragraph has begun, if there is one."""
    pieces = []
    for portion in each(paragraph):
        kind = portion.TextPortionType
        if kind == "Redline" and portion.RedlineType in CHANGES:
            within = CHANGES[portion.RedlineType] if portion.IsStart else "text"
        elif piece := _piece(kind, portion, within):
            pieces.append(piece)
    return pieces


def _piece(kind: str, portion: Uno, within: Kind) -> Piece | None:
    if kind == "Annotation":
        comment = portion.TextField
        return Piece("comment", f"{comment.Author}: {comment.Content}".removeprefix(": "))
    if kind == "Frame":
        return Piece("picture", "")
    text = portion.getString()
    if not text:
        return None
    if within == "deleted":
        return Piece("deleted", text)
    if kind == "Footnote":
        return Piece("footnote", text)
    return Piece(within if kind in ("Text", "LineBreak") else "field", text, portion)


class Run(NamedTuple):
    """Paragraphs that follow each other in one text, as one list of pieces."""

    view: View
    text: Uno
    last: Uno
    pieces: list[Piece]

    @classmethod
    def of(cls, view: View, text: Uno, paragraphs: list[tuple[Uno, Kind]]) -> "Run":
        pieces: list[Piece] = []
        for paragraph, within in paragraphs:
            pieces += [*pieces_of(paragraph, within), Piece("break", "\n", paragraph)]
        return cls(view, text, paragraphs[-1][0], pieces[:-1])

    def cursor_at(self, offset: int) -> Uno:
        """After any notes that stand there."""
        for start, end, piece in spans(self.pieces):
            if start <= offset < end:
                return self._cursor_in(piece, offset - start)
        return self.text.createTextCursorByRange(self.last.getEnd())

    def cursor_after(self, offset: int) -> Uno:
        """Before any notes that stand there."""
        for start, end, piece in spans(self.pieces):
            if start < offset <= end:
                return self._cursor_in(piece, offset - start)
        return self.cursor_at(offset)

    def rewrite(self, new: str) -> list[str]:
        """Changes only the words that differ, and gives what there is to tell."""
        planned = whole_fields(edits(text_of(self.pieces), new), self.pieces)
        for edit in planned:
            self._check(edit)
        notes = self._notes(planned)
        self.view.as_one_step(partial(self._apply, edit) for edit in planned)
        return notes

    def _parts(self, edit: Edit) -> Iterator[tuple[Piece, int, int]]:
        """What the edit deletes of each piece, the last first."""
        for start, end, piece in reversed(spans(self.pieces)):
            if max(start, edit.start) < min(end, edit.end):
                yield piece, max(start, edit.start) - start, min(end, edit.end) - start

    def _check(self, edit: Edit) -> None:
        for piece, start, end in self._parts(edit):
            if (
                piece.kind in ("text", "inserted")
                and self._select(piece, start, end).getString() != piece.text[start:end]
            ):
                raise Refusal("unsupported", "this text can't be addressed exactly; use select_text and type_text")

    def _apply(self, edit: Edit) -> None:
        """New text takes the format of what is before it, so it goes in after the old, which is deleted then."""
        parts = list(self._parts(edit))
        if not parts:
            self._insert(self.cursor_at(edit.start), edit.text)
            return
        for piece, start, end in parts[:-1]:
            self._select(piece, start, end).setString("")
        piece, start, end = parts[-1]
        self._insert(self._cursor_in(piece, end), edit.text)
        self._select(piece, start, end).setString("")

    def _insert(self, cursor: Uno, text: str) -> None:
        for number, line in enumerate(text.split("\n")):
            if number:
                self.text.insertControlCharacter(cursor, _PARAGRAPH_BREAK, False)
            if line:
                self.text.insertString(cursor, line, False)

    def _cursor_in(self, piece: Piece, offset: int) -> Uno:
        start = piece.portion.getEnd() if piece.kind == "break" else piece.portion.getStart()
        cursor = self.text.createTextCursorByRange(start)
        self._move(cursor, piece, 0, offset, selects=False)
        return cursor

    def _select(self, piece: Piece, start: int, end: int) -> Uno:
        cursor = self._cursor_in(piece, start)
        self._move(cursor, piece, start, end, selects=True)
        return cursor

    def _move(self, cursor: Uno, piece: Piece, start: int, end: int, *, selects: bool) -> None:
        """A field is one step. Writer steps over characters, and the editor of a shape over UTF-16 units."""
        passed = piece.text[start:end]
        steps = len(passed) if self.view.kind == "text" else len(passed.encode("utf-16-le")) // 2
        if piece.kind == "field":
            steps = min(steps, 1)
        for done in range(0, steps, _LONGEST_MOVE):
            cursor.goRight(min(steps - done, _LONGEST_MOVE), selects)

    def _notes(self, planned: list[Edit]) -> list[str]:
        fields = [piece.text for edit in planned for piece, _, _ in self._parts(edit) if piece.kind == "field"]
        notes = [f"the field that showed {text[:40]!r} has been replaced" for text in fields]
        kinds = [piece.kind for piece in self.pieces]
        kept = [f"{count} {kind}{'s' * (count > 1)}" for kind in _KEPT if (count := kinds.count(kind))]
        return notes + ([f"it still has its {' and '.join(kept)}"] if kept and planned else [])
