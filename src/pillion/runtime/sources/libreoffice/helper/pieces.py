"""A text as pieces, and the least edits that turn it into another. Pure."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import Any, Literal, NamedTuple

Kind = Literal["text", "inserted", "deleted", "field", "break", "footnote", "comment", "picture"]

_WORD = re.compile(r"[^\W\u3040-\u9fff]+|.", re.DOTALL)
_MOST_COMPARED = 4_000_000
"""Above this product of two counts of words, what differs is replaced whole."""
_MARKS: dict[Kind, str] = {
    "inserted": "{{++{}++}}",
    "deleted": "{{--{}--}}",
    "footnote": "[^{}]",
    "comment": "{{>>{}<<}}",
}


class Piece(NamedTuple):
    kind: Kind
    shown: str
    portion: Any = None
    """Where it is in the document."""

    @property
    def text(self) -> str:
        """What it adds to the text as that reads once all changes are accepted."""
        return self.shown if self.kind in ("text", "inserted", "field", "break") else ""

    @property
    def marked(self) -> str:
        return _MARKS[self.kind].format(self.shown) if self.kind in _MARKS else self.text


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def text_of(pieces: Sequence[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def marked(pieces: Sequence[Piece]) -> str:
    # Formatting may split one change into several pieces.
    return "".join(piece.marked for piece in pieces).replace("++}{++", "").replace("--}{--", "")


def unmarked(new: str, pieces: Sequence[Piece], label: str = "") -> str:
    """An agent may write back what it has read. Takes out what was never part of the text: its marks and its label."""
    if label and new.startswith(label) and not text_of(pieces).startswith(label):
        new = new.removeprefix(label).lstrip(" \t")
    kinds = {piece.kind for piece in pieces}
    if "deleted" in kinds:
        new = re.sub(r"\{--.*?--\}", "", new, flags=re.DOTALL)
    if "inserted" in kinds:
        new = re.sub(r"\{\+\+(.*?)\+\+\}", r"\1", new, flags=re.DOTALL)
    for at, piece in enumerate(pieces):
        if piece.kind == "comment" or (piece.kind == "footnote" and piece.marked in new):
            new = new.replace(piece.marked, "", 1)
        elif piece.kind == "footnote":
            new = _without_number(new, text_of(pieces[:at]), piece.shown, text_of(pieces))
    return new


def _without_number(new: str, before: str, number: str, old: str) -> str:
    """On screen, a footnote's number follows its word."""
    word = before.rpartition(" ")[2]
    if not word or word + number in old:
        return new
    return re.sub(re.escape(word + number) + r"(?!\d)", lambda _: word, new, count=1)


def edits(old: str, new: str) -> list[Edit]:
    """Whole words are replaced. The last edit comes first, so that none moves the place of the next."""
    before, after = _WORD.findall(old), _WORD.findall(new)
    head = _common(before, after)
    tail = _common(before[head:][::-1], after[head:][::-1])
    starts = [0, *accumulate(map(len, before))][head:]
    before = before[head : len(before) - tail]
    after = after[head : len(after) - tail]
    found = [Edit(starts[i], starts[j], "".join(after[k:m])) for i, j, k, m in _differences(before, after)]
    return found[::-1]


def _common(one: list[str], other: list[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (mine, theirs) in pairs if mine != theirs), min(len(one), len(other)))


def _differences(before: list[str], after: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """The runs of words that differ. A single space between two doesn't keep them apart."""
    if len(before) * len(after) > _MOST_COMPARED:
        yield 0, len(before), 0, len(after)
        return
    old = new = 0
    for i, k, size in SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks():
        if before[i : i + size] == [" "]:
            continue
        if i > old or k > new:
            yield old, i, new, k
        old, new = i + size, k + size


def spans(pieces: Sequence[Piece]) -> list[tuple[int, int, Piece]]:
    """Where each piece that has text starts and ends."""
    worded = [piece for piece in pieces if piece.text]
    ends = list(accumulate(len(piece.text) for piece in worded))
    return list(zip([0, *ends], ends, worded, strict=False))


def whole_fields(planned: list[Edit], pieces: Sequence[Piece]) -> list[Edit]:
    """A field can't be edited in part, so the edits that touch one become a single edit of all of it."""
    old = text_of(pieces)
    for start, end, piece in spans(pieces):
        touching = [edit for edit in planned if piece.kind == "field" and edit.start < end and edit.end > start]
        if touching:
            first = min(start, touching[-1].start)
            last = max(end, touching[0].end)
            text = applied(old[:last], touching)[first:]
            planned = [edit for edit in planned if edit not in touching] + [Edit(first, last, text)]
            planned.sort(reverse=True)
    return planned


def applied(text: str, planned: Sequence[Edit]) -> str:
    for start, end, new in planned:
        text = text[:start] + new + text[end:]
    return text
