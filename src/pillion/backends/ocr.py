"""Finds text in pictures, with the models that come in rapidocr's wheel."""

import importlib.util
import itertools
import math
import os
import re
import threading
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

from PIL import Image, ImageChops

from pillion.input.geometry import Rect

_MARGIN = 24
_WIDE_GAP = 1.6
"""The gap, in characters, that separates two labels. A space is narrower, even in a monospaced font."""
_INK = 60
_LEAST_SCORE = 0.7
_numbers = itertools.count(1)
_one_at_a_time = threading.Lock()


@cache
def installed() -> bool:
    return all(importlib.util.find_spec(name) for name in ("rapidocr", "onnxruntime"))


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    """Identifies the line for as long as the same text stays in the same place."""
    text: str
    box: Rect
    words: tuple[tuple[str, Rect], ...] = ()

    def place_of(self, phrase: str) -> Rect | None:
        """The box around the shortest run of words that holds the phrase."""
        wanted, words = "".join(phrase.casefold().split()), self.words
        for length in range(1, len(words) + 1):
            for run in (words[start : start + length] for start in range(len(words) - length + 1)):
                if wanted in "".join(word for word, _ in run).casefold():
                    return run[0][1].union(run[-1][1])
        return None


class Page:
    """The text of a picture that changes. Only what has changed is read again."""

    def __init__(self) -> None:
        self._image: Image.Image | None = None
        self._lines: list[Line] = []

    def read(self, image: Image.Image) -> list[Line]:
        """Blocks, for seconds if all of a large picture is new."""
        with _one_at_a_time:
            if area := self._stale(image):
                stale = [line for line in self._lines if line.box.overlap(area) or not self._is_like(image)]
                found = [_known(line, stale) for line in _recognised(image, area)]
                self._lines = _in_reading_order([line for line in self._lines if line not in stale] + found)
                self._image = image
            return self._lines

    def _is_like(self, image: Image.Image) -> bool:
        return self._image is not None and self._image.size == image.size

    def _stale(self, image: Image.Image) -> Rect | None:
        if self._image is None or not self._is_like(image):
            return Rect(0, 0, *image.size)
        if (box := ImageChops.difference(self._image, image).getbbox()) is None:
            return None
        # The whole width, and whole lines, so that no text is cut through.
        area = Rect(0, box[1] - _MARGIN, image.width, box[3] - box[1] + 2 * _MARGIN)
        while cut := [line.box for line in self._lines if line.box.overlap(area) and area.union(line.box) != area]:
            area = area.union(cut[0])
        return area.overlap(Rect(0, 0, *image.size))


def _known(line: Line, earlier: list[Line]) -> Line:
    same = (old for old in earlier if old.text == line.text and old.box.contains(line.box.center))
    return replace(line, number=next(same, line).number)


def _in_reading_order(lines: list[Line]) -> list[Line]:
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.box.center.y):
        if not rows or line.box.center.y >= rows[-1][0].box.bottom:
            rows.append([])
        rows[-1].append(line)
    return [line for row in rows for line in sorted(row, key=lambda line: line.box.x)]


@cache
def _engine() -> Any:
    # ONNX Runtime would otherwise report its use to its maker.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    from rapidocr import RapidOCR

    onnxruntime.disable_telemetry_events()
    # Screen text is upright, and needs no enlarging.
    settings = {"Global.use_cls": False, "Global.use_vertical_padding": False, "Det.limit_type": "max"}
    return RapidOCR(params=settings | {"Global.log_level": "critical", "Global.text_score": _LEAST_SCORE})


def _recognised(image: Image.Image, area: Rect) -> list[Line]:
    part = image.crop((area.x, area.y, area.right, area.bottom))
    if min(part.size) < 8:
        return []
    found = _engine()(part, use_det=True, return_word_box=True)
    lines = []
    for text, corners, words in zip(found.txts, found.boxes, found.word_results, strict=False) if found.txts else ():
        if box := _around(corners).overlap(Rect(0, 0, *part.size)):
            places = [(word, _around(own)) for word, _, own in words if own]
            for label, own in _labels(part, text, box, [(word, place.center.x) for word, place in places]):
                inside = [(word, place.moved(area.x, area.y)) for word, place in places if place.overlap(own)]
                lines.append(Line(next(_numbers), label, own.moved(area.x, area.y), tuple(inside)))
    return lines


@lru_cache(maxsize=256)
def read_line(size: tuple[int, int], pixels: bytes) -> str:
    """The text of a small RGB picture that holds one line."""
    with _one_at_a_time:
        found = _engine()(Image.frombytes("RGB", size, pixels), use_det=False, return_word_box=False)
    return found.txts[0].strip() if found.txts and found.scores[0] > _LEAST_SCORE else ""


@lru_cache(maxsize=256)
def read_labels(size: tuple[int, int], pixels: bytes) -> tuple[str, ...]:
    """The separate texts of a small RGB picture, in reading order."""
    with _one_at_a_time:
        lines = _recognised(Image.frombytes("RGB", size, pixels), Rect(0, 0, *size))
    return tuple(line.text for line in _in_reading_order(lines))


def _around(corners: Any) -> Rect:
    xs, ys = ([round(float(corner[axis])) for corner in corners] for axis in (0, 1))
    return Rect(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))


def _labels(image: Image.Image, text: str, box: Rect, words: list[tuple[str, int]]) -> list[tuple[str, Rect]]:
    """Splits a line at its wide gaps. A menu bar is recognised as one line, but each title must be clickable."""
    trim = box.height // 4
    band = image.crop((box.x, box.y + trim, box.right, box.bottom - trim)).convert("L")
    levels = band.histogram()
    paper = levels.index(max(levels))
    inked = bytes(band.point([abs(level - paper) > _INK for level in range(256)]).getprojection()[0])
    gap = math.ceil(_WIDE_GAP * box.width / max(1, len(text)))
    runs = [(box.x + run.start(), box.x + run.end()) for run in re.finditer(b"\1(?:\0{0,%d}\1)*" % (gap - 1), inked)]
    spans: dict[tuple[int, int], list[int]] = {}
    at = 0
    for word, middle in words if len(runs) > 1 else ():
        start = max(at, text.find(word, at))
        at = start + len(word)
        spans.setdefault(min(runs, key=lambda run: max(run[0] - middle, middle - run[1])), []).extend((start, at))
    cut = [(text[ends[0] : ends[-1]], Rect(x, box.y, right - x, box.height)) for (x, right), ends in spans.items()]
    return [(label.strip(), own) for label, own in cut or [(text, box)] if label.strip()]
