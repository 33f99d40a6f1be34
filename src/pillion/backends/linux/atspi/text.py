"""An element's text as one string. In a rich editor it is spread over objects, each embedded in its parent's text."""

import re
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi.frame import Frame
from pillion.input.geometry import Rect

EMBEDDED = "\ufffc"
_MOST_OBJECTS = 20_000
_MOST_RUNS = 40


def unpadded(text: str) -> str:
    """Removes the U+FEFF that Firefox puts after each character beyond U+FFFF to keep its offsets in UTF-16."""
    return re.sub("(?<=[\U00010000-\U0010ffff])\ufeff", "", text) if "\ufeff" in text else text


def is_inline(attributes: dict[str, str] | None) -> bool:
    return (attributes or {}).get("display", "inline").startswith(("inline", "contents"))


def from_units(frame: Frame, text: str, offset: int) -> int:
    """Converts one of the toolkit's text offsets to code points."""
    if not frame.toolkit.utf16_offsets:
        return offset
    return len(text.encode("utf-16-le")[: 2 * offset].decode("utf-16-le", "ignore"))


def to_units(frame: Frame, text: str, offset: int) -> int:
    return len(text[:offset].encode("utf-16-le")) // 2 if frame.toolkit.utf16_offsets else offset


@dataclass(slots=True)
class _Object:
    path: str
    text: str
    inline: bool = True
    embedded: list["_Object"] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class _Span:
    """`length` characters that begin at `start` in the whole text, and at `offset` in their `owner`'s."""

    owner: _Object
    start: int
    offset: int
    length: int

    @property
    def end_offset(self) -> int:
        return self.offset + self.length

    def in_owner(self, at: int) -> int:
        return self.offset + at - self.start

    def in_whole(self, offset: int) -> int:
        return self.start + offset - self.offset

    def part_between(self, low: int, high: int) -> list[int]:
        """The ends, in the whole text, of its part between two offsets of its owner. Empty if it has no such part."""
        first = max(low, self.offset)
        last = min(high, self.end_offset)
        return [self.in_whole(first), self.in_whole(last)] if first < last else []


class Text:
    """Owns the map between offsets in the whole text and in each object. Blocks are joined by line breaks."""

    def __init__(self, frame: Frame, top: _Object) -> None:
        self._frame = frame
        self._spans: list[_Span] = []
        self.whole = ""
        self._add(top)

    @classmethod
    async def of(cls, frame: Frame, path: str, known: str | None = None, *, deep: bool = True) -> "Text | None":
        """`known` spares asking for the object's own text. Without `deep`, embedded objects are not followed."""
        text = await _whole_text(frame, path) if known is None else known
        if text is None:
            return None
        top = _Object(path, unpadded(text))
        if deep and frame.toolkit.web:
            await _add_embedded(frame, top)
        return cls(frame, top)

    def _add(self, owner: _Object) -> None:
        pieces = owner.text.split(EMBEDDED) if owner.embedded else [owner.text]
        offset = 0
        after_block = False
        for at, raw in enumerate(pieces):
            # A line break at the end of a block only keeps it from collapsing.
            ends_block = not owner.inline and at == len(pieces) - 1
            piece = raw.removesuffix("\n") if ends_block else raw
            if piece or not owner.embedded:
                if after_block:
                    self.whole += "\n"
                self._spans.append(_Span(owner, len(self.whole), offset, len(piece)))
                self.whole += piece
                after_block = False
            offset += len(raw) + 1
            if at < len(owner.embedded):
                child = owner.embedded[at]
                is_first = at == 0 and not piece
                if after_block or not (child.inline or is_first):
                    self.whole += "\n"
                self._add(child)
                after_block = not child.inline

    def range_in_object(self, start: int, end: int) -> tuple[str, int, int] | None:
        """A range as the toolkit counts it. None if it reaches over several objects."""
        firsts = [span for span in self._spans if span.start <= start <= span.start + span.length]
        lasts = [span for span in self._spans if span.start <= end <= span.start + span.length]
        for first, last in product(reversed(firsts), lasts):
            if first.owner is last.owner:
                text = first.owner.text
                low = to_units(self._frame, text, first.in_owner(start))
                high = to_units(self._frame, text, last.in_owner(end))
                return first.owner.path, low, high
        return None

    async def selection(self) -> tuple[int, int] | None:
        owners = {span.owner.path: span.owner for span in self._spans}
        facts = await self._frame.call_for(list(owners), m.CARET, m.SELECTIONS)
        selected: list[int] = []
        carets: list[int] = []
        for owner, (caret, count) in zip(owners.values(), facts, strict=True):
            spans = [span for span in self._spans if span.owner is owner]
            if count and (ends := await self._selected_in(owner, caret)):
                selected += [at for span in spans for at in span.part_between(*ends)]
            if caret is not None and caret >= 0:
                offset = from_units(self._frame, owner.text, caret)
                carets += [span.in_whole(offset) for span in spans if span.offset <= offset <= span.end_offset]
        if selected:
            return min(selected), max(selected)
        return (max(carets), max(carets)) if carets else None

    async def _selected_in(self, owner: _Object, caret: int | None) -> tuple[int, int] | None:
        frame = self._frame
        ends = await frame.call(owner.path, m.SELECTED_RANGE)
        if not ends:
            return None
        if caret not in ends and frame.toolkit.web and not frame.toolkit.utf16_offsets:
            # Chromium converts a selection's offsets from UTF-16 twice, so one conversion is undone here.
            ends = [len(owner.text[:offset].encode("utf-16-le")) // 2 for offset in ends]
        low, high = sorted(from_units(frame, owner.text, offset) for offset in ends)
        return low, high

    def find(self, phrase: str) -> re.Match[str] | None:
        if not (words := phrase.split()):
            return None
        return re.search(r"\s+".join(map(re.escape, words)), self.whole, re.IGNORECASE)

    async def bounds(self, phrase: str) -> Rect | None:
        """Where the phrase is: all of it if it is in one object and on one line, else its first word."""
        if (match := self.find(phrase)) is None:
            return None
        whole = await self._place(match.start(), match.end())
        first_word = await self._place(match.start(), match.start() + len(phrase.split()[0]))
        if whole and first_word and whole.height >= 1.5 * first_word.height:
            return first_word
        return whole or first_word

    async def _place(self, start: int, end: int) -> Rect | None:
        in_object = self.range_in_object(start, end)
        return await self._frame.text_extents(*in_object) if in_object else None

    async def runs(self) -> list[tuple[str, str]]:
        """The first runs of text that share a format, with that format in words."""
        found: list[tuple[str, str]] = []
        for span in self._spans:
            at = span.offset
            while at < span.end_offset and len(found) < _MOST_RUNS and (run := await self._run_at(span, at)):
                text, style = run
                at += len(text)
                if found and found[-1][1] == style:
                    text = found.pop()[0] + text
                found.append((text, style))
        return [(text, style) for text, style in found if style]

    async def _run_at(self, span: _Span, offset: int) -> tuple[str, str] | None:
        owner = span.owner
        run = await self._frame.call(owner.path, m.attribute_run(to_units(self._frame, owner.text, offset)))
        if not run:
            return None
        attributes, _, run_end = run
        end = min(from_units(self._frame, owner.text, run_end), span.end_offset)
        return (owner.text[offset:end], _in_words(attributes)) if end > offset else None


async def _whole_text(frame: Frame, path: str) -> str | None:
    method = m.WHOLE_TEXT if frame.toolkit.accepts_open_range else m.text_up_to(await frame.call(path, m.LENGTH) or 0)
    text: str | None = await frame.call(path, method)
    return text


async def _add_embedded(frame: Frame, top: _Object) -> None:
    level = [top]
    count = 0
    while count < _MOST_OBJECTS and (parents := [parent for parent in level if EMBEDDED in parent.text]):
        lists = await frame.children_of([parent.path for parent in parents])
        pairs = [(parent, child) for parent, children in zip(parents, lists, strict=True) for child in children]
        facts = await frame.call_for([child for _, child in pairs], m.PLACE_IN_TEXT, m.WHOLE_TEXT, m.ATTRIBUTES)
        for (parent, child), (place, text, attributes) in zip(pairs, facts, strict=True):
            if place is not None:
                parent.embedded.append(_Object(child, unpadded(text or ""), is_inline(attributes)))
        level = [child for parent in parents for child in parent.embedded]
        count += len(pairs)


def _in_words(attributes: dict[str, Any]) -> str:
    def get(*names: str) -> str:
        value = next((str(attributes[name]) for name in names if name in attributes), "")
        return "" if value in ("none", "normal", "false", "left", "start", "0,0,0", "100%", "0mm") else value

    weight = get("weight", "font-weight")
    size = get("size", "font-size")
    words = [
        get("paragraph-style"),
        get("family-name", "font-family"),
        size and size.removesuffix("pt") + "pt",
        "bold" if weight == "bold" or (weight.isdigit() and int(weight) >= 600) else "",
        get("style", "font-style"),
        get("underline", "text-underline-style") and "underlined",
        get("strikethrough", "text-line-through-style") and "struck out",
        (colour := get("fg-color", "color")) and f"colour {colour}",
        get("justification", "text-align"),
        (spacing := get("line-height")) and f"line height {spacing}",
    ]
    return ", ".join(filter(None, words))
