"""Compares what a field shows with what was written to it, and converts dates and times to and from ISO form."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from pillion.tree.node import CHECKABLE, Node, Segment, Unit
from pillion.tree.prune import clean
from pillion.tree.query import folded

TRUTHS = dict.fromkeys(("true", "1", "on", "yes", "checked"), True)
TRUTHS |= dict.fromkeys(("false", "0", "off", "no", "unchecked"), False)
NUMERIC = ("slider", "spin_button", "progress_bar")
_QUANTITY = re.compile(
    r"(?P<prefix>[^\d.,()+−-]*)(?P<sign>[+−-]?)[^\d\w.,]*(?P<digits>\d[\d.,' ]*|[.,]\d+)(?P<suffix>[^\d()]*)"
)
_LONGEST_UNIT = 8
_IN_BRACKETS = re.compile(r"\W*\([^()]*\d[^()]*\)\W*")
_DOT_IN_WORD = re.compile(r"[^\W\d][._@][^\W\d]")
_TYPOGRAPHY = str.maketrans("‘’“”–—−", "''\"\"---")
_ISO = re.compile(
    r"(?:(?P<year>\d{4})-(?:W(?P<week>\d\d)|(?P<month>\d\d?)(?:-(?P<day>\d\d?))?))?[T ]?"
    r"(?:(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?)?"
)
_LONGEST_LABEL = 24


def takes_text(node: Node) -> bool:
    return "editable" in node.states or node.role in ("text_field", "text_area", "spin_button", "terminal")


def number_in(text: str | None) -> float | None:
    try:
        number = float(text or "")
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def plain_formula(text: str) -> str:
    return folded(text).replace(" ", "").replace(";", ",")


def same_value(node: Node, wanted: str) -> bool:
    if node.role in CHECKABLE:
        return TRUTHS.get(folded(wanted)) == ("checked" in node.states)
    if node.formula and plain_formula(node.formula) == plain_formula(wanted):
        return True
    own, other = number_in(node.value), number_in(wanted)
    if node.role in (*NUMERIC, "cell") and own is not None and other is not None:
        return math.isclose(own, other, rel_tol=1e-6, abs_tol=1e-9)
    return wanted == (node.value if node.value is not None else "" if takes_text(node) else clean(node.name))


def shows_text(node: Node, text: str) -> bool:
    """Whether a paragraph on screen can be the one with this text. It may add a label, notes and deleted words."""
    shown = node.name if node.value is None else node.value
    rest = iter(shown)
    is_plain = not node.is_rich and not node.marked
    return all(character in rest for character in text) and not (is_plain and len(shown) > len(text) + _LONGEST_LABEL)


def holds_entry(cell: Node, written: str) -> bool:
    """Whether an inspected cell took this entry, however it displays it. Its formula may be cut short."""
    if written.startswith("="):
        own, wanted = plain_formula(cell.formula), plain_formula(written)
        return own == wanted or (own.endswith("…") and wanted.startswith(own[:-1]))
    if cell.number is not None and (number := _as_cell_number(written)) is not None:
        return math.isclose(cell.number, number, rel_tol=1e-9)
    return not cell.formula and (same_value(cell, written) or is_reformatted(cell.value or "", written))


def _as_cell_number(text: str) -> float | None:
    """Spreadsheets count dates and times in days."""
    with suppress(ValueError, TypeError):
        if re.fullmatch(r"\d\d?:\d\d(:\d\d)?", text):
            return sum(int(part) / units for part, units in zip(text.split(":"), (24, 1440, 86400), strict=False))
        if "-" in text[1:]:
            return (datetime.fromisoformat(text) - datetime(1899, 12, 30)) / timedelta(days=1)
    number = number_in(re.sub(r"[$€£,%]", "", text))
    return number / 100 if number is not None and text.endswith("%") else number


def is_reformatted(shown: str, written: str) -> bool:
    """Whether an app shows what was written in a form of its own, with nothing lost and no number changed.

    It may change letter case, spacing, quotes and dashes; add separators, as a mask does; or add a number's unit and
    zeros.
    """
    shown, written = (folded(text).translate(_TYPOGRAPHY) for text in (shown, written))
    if not written or not shown:
        return shown == written
    same_quantity = _is_same_quantity(shown, written)
    return _is_masked(shown, written) if same_quantity is None else same_quantity


def _is_same_quantity(shown: str, written: str) -> bool | None:
    """None if the two can't be compared as quantities."""
    if _IN_BRACKETS.fullmatch(shown) and not _IN_BRACKETS.fullmatch(written):
        # Accountants write a negative amount so.
        return False
    ours, theirs = _QUANTITY.fullmatch(written), _QUANTITY.fullmatch(shown)
    if not (ours and theirs):
        return None
    if any(ours[unit].strip() not in ("", theirs[unit].strip()) for unit in ("prefix", "suffix")):
        return None
    if (ours["sign"] == "-") != (theirs["sign"] == "-"):
        return False
    has_short_units = max(len(theirs["prefix"]), len(theirs["suffix"])) <= _LONGEST_UNIT
    meant = _readings(ours["digits"])[:1]
    if has_short_units and meant and meant[0] in _readings(theirs["digits"]):
        return True
    # 1234 and 12.34 have the same digits, and are no mask of each other.
    return False if re.fullmatch(r"\d*[.,]\d+", theirs["digits"].strip()) else None


def _is_masked(shown: str, written: str) -> bool:
    if len(_DOT_IN_WORD.findall(shown)) > len(_DOT_IN_WORD.findall(written)):
        # That makes another address, or another file name.
        return False
    rest = iter(shown)
    keeps_all = all(character in rest for character in written if character != " ")
    return keeps_all and _letters(shown) == _letters(written)


def may_be_other_number(shown: str, written: str) -> bool:
    """1.234 is 1234 only where a point separates thousands."""
    return "." not in written and bool(re.fullmatch(r"\D*\d{1,3}\.\d{3}\D*", shown))


def without_caption(shown: str) -> str:
    """A spin button may show its label before its number, as in `Opacity: 75%`."""
    return re.sub(r"^\D+: *", "", shown)


def quantity_in(text: str | None) -> float | None:
    """The number in a text such as `12,5 cm`."""
    match = _QUANTITY.fullmatch(without_caption(folded(text or "")).translate(_TYPOGRAPHY))
    if not match or not (readings := _readings(match["digits"])):
        return None
    return -readings[0] if match["sign"] == "-" else readings[0]


def _readings(digits: str) -> list[float]:
    """What a number may mean: with a decimal point, or with a decimal comma. Groups must have three digits."""
    digits, found = digits.strip(), []
    is_thousands = re.fullmatch(r"\d{1,3},\d{3}", digits)
    for point, separators in ((".", ",' "), (",", ".' "))[: 1 if is_thousands else 2]:
        if re.fullmatch(rf"(\d*|\d{{1,3}}([{separators}]\d{{3}})+)([{point}]\d*)?", digits):
            found.append(float(re.sub(f"[{separators}]", "", digits).replace(",", ".")))
    return found


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def iso_form(segments: Sequence[Segment]) -> str:
    """Empty unless every segment is filled."""
    parts = {unit: number for unit, _, number in segments if number is not None}
    if len(parts) < len(segments):
        return ""
    if "hour12" in parts:
        parts["hour"] = parts["hour12"] % 12 + (12 if parts.get("half") == 2 else 0)
    marks: dict[Unit, str] = {"month": "-", "week": "-W", "day": "-", "hour": "T", "minute": ":", "second": ":"}
    rest = "".join(f"{mark}{parts[unit]:02}" for unit, mark in marks.items() if unit in parts)
    return f"{parts['year']:04}{rest}" if "year" in parts else rest.removeprefix("T")


def with_iso(segments: Sequence[Segment], text: str) -> list[Segment] | None:
    """The segments as they are once they hold this value. None if it is not of their form, or is no real date."""
    match = _ISO.fullmatch(text.strip().upper())
    parts = {unit: int(digits) for unit, digits in match.groupdict().items() if digits} if match else {}
    units = {"hour" if unit == "hour12" else unit for unit, _, _ in segments} - {"half"}
    if parts.get("second", 0) == 0:
        parts = {unit: number for unit, number in (parts | {"second": 0}).items() if unit != "second" or unit in units}
    with suppress(ValueError):
        if parts.keys() == units:
            date(parts.get("year", 2000), parts.get("month", 1), parts.get("day", 1))
            date.fromisocalendar(parts.get("year", 2000), parts.get("week", 1), 1)
            time(hour := parts.get("hour", 0), parts.get("minute", 0), parts.get("second", 0))
            parts |= {"hour12": hour % 12 or 12, "half": 1 + hour // 12}
            return [segment._replace(number=parts[segment.unit]) for segment in segments]
    return None


def iso_example(segments: Sequence[Segment]) -> str:
    example = {"year": 2031, "month": 12, "week": 52, "day": 24, "hour": 18, "hour12": 6, "half": 2}
    return iso_form([segment._replace(number=example.get(segment.unit, 30)) for segment in segments])
