"""Decides what a cell takes a written value for: a number, a formula or text. Pure."""

import math
import re
from collections.abc import Callable
from typing import Literal, NamedTuple

_WHOLE = re.compile(r"-?[0-9]+")
_PLAIN = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_LOSSY = re.compile(r"-?0[0-9]+|\+[0-9]+|-?[0-9]{16,}")
"""Leading zeros, a plus sign, or more digits than a number keeps."""


class Entry(NamedTuple):
    kind: Literal["empty", "number", "text", "formula"]
    value: str | float = ""
    remark: Literal["", "kept_as_text", "ambiguous"] = ""
    """`ambiguous`: as a plain number it would be another than the locale has made of it."""
    number_format: int | None = None
    """The format that typing it would give to a cell that has none."""


class Typing(NamedTuple):
    """How cells of one number format read what is typed."""

    is_text: bool
    decimal_mark: str
    truths: frozenset[str]
    """The words for true and false, in capitals."""
    parse: Callable[[str], tuple[float, int] | None]
    """Asks LibreOffice for the number and its format. That is slow, so plain cases don't get here."""


def entry_of(text: str, typing: Typing) -> Entry:
    if not text:
        return Entry("empty")
    if typing.is_text:
        return Entry("text", text)
    if text.startswith("'") and (rest := entry_of(text[1:].lstrip("'"), typing)).kind != "empty":
        # As in typing, an apostrophe is dropped only where it keeps a text from being something else.
        return Entry("text", text if rest.kind == "text" and not rest.remark else text[1:])
    if text.startswith("=") and len(text) > 1:
        return Entry("formula", text)
    if _LOSSY.fullmatch(text.strip()):
        return Entry("text", text, "kept_as_text")
    return _number(text.strip(), typing) or Entry("text", text)


def _number(text: str, typing: Typing) -> Entry | None:
    if _WHOLE.fullmatch(text.replace(typing.decimal_mark, "", 1)) and text[-1].isdigit():
        return _plain(text.replace(typing.decimal_mark, "."))
    may_be_number = any(map(str.isdigit, text)) or text.upper() in typing.truths
    typed = typing.parse(text) if may_be_number else None
    plain = _plain(text)
    if typed is None or not math.isfinite(typed[0]):
        return plain
    is_ambiguous = plain is not None and not math.isclose(float(plain.value), typed[0])
    return Entry("number", typed[0], "ambiguous" if is_ambiguous else "", typed[1])


def _plain(text: str) -> Entry | None:
    return Entry("number", float(text)) if _PLAIN.fullmatch(text) and math.isfinite(float(text)) else None
