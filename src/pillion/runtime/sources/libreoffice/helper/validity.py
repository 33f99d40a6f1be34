"""Checks entries against a range's validity rule. LibreOffice does that only for what is typed."""

import operator
import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from .bridge import Uno, UnoError
from .entries import Entry
from .views import View

_COMPARISONS: dict[str, tuple[str, Callable[[float, float], bool]]] = {
    "EQUAL": ("equal to", operator.eq),
    "NOT_EQUAL": ("other than", operator.ne),
    "GREATER": ("above", operator.gt),
    "GREATER_EQUAL": ("of at least", operator.ge),
    "LESS": ("below", operator.lt),
    "LESS_EQUAL": ("of at most", operator.le),
}
_MEASURES = {
    "WHOLE": "a whole number",
    "DECIMAL": "a number",
    "DATE": "a date",
    "TIME": "a time",
    "TEXT_LEN": "a length",
}
_LITERAL = r'"(?:[^"]|"")*"|[-+\d.eE]+'
_FIXED_RANGE = re.compile(r"(?:\$?(?P<sheet>'.*'|\w+)\.)?(?P<cells>\$[A-Z]+\$\d+(?::\$[A-Z]+\$\d+)?)")
_LISTED = 12


class Rule(NamedTuple):
    takes: str
    """What it takes, in words."""
    allows: Callable[[Entry], bool] | None
    """None if that can't be told without entering the value."""
    stops: bool
    """Whether typing could not get a wrong value in."""


def rule_of(view: View, sheet: Uno, validation: Uno) -> Rule | None:
    kind = validation.Type.value
    if kind == "ANY":
        return None
    stops = validation.ShowErrorMessage and validation.ErrorAlertStyle.value == "STOP"
    first = _values(view, sheet, validation.getFormula1())
    if kind == "LIST" and first is not None:
        return _list_rule(first, stops)
    limits = [*(first or [""]), *(_values(view, sheet, validation.getFormula2()) or [])]
    numbers = [limit for limit in limits if isinstance(limit, float)]
    comparison = _comparison(validation.getOperator().value, numbers) if len(numbers) == len(limits) else None
    if kind not in _MEASURES or comparison is None:
        return Rule("what a formula allows", None, stops)
    words, holds = comparison

    def allows(entry: Entry) -> bool:
        if kind == "TEXT_LEN":
            return holds(len(_as_text(entry.value)))
        return isinstance(entry.value, float) and holds(entry.value) and (kind != "WHOLE" or entry.value.is_integer())

    return Rule(f"{_MEASURES[kind]} {words}", allows, stops)


def _list_rule(options: list[str | float], stops: bool) -> Rule:
    texts = [_as_text(option) for option in options if option != ""]
    known = {text.casefold() for text in texts}
    listed = ", ".join(map(repr, texts[:_LISTED])) + (", …" if len(texts) > _LISTED else "")
    return Rule(f"one of {listed}", lambda entry: _as_text(entry.value).casefold() in known, stops)


def _as_text(value: str | float) -> str:
    return f"{value:.15g}" if isinstance(value, float) else value


def _comparison(name: str, limits: list[float]) -> tuple[str, Callable[[float], bool]] | None:
    if name in _COMPARISONS:
        words, compare = _COMPARISONS[name]
        return f"{words} {limits[0]:g}", lambda number: compare(number, limits[0])
    if len(limits) != 2 or name not in ("BETWEEN", "NOT_BETWEEN"):
        return None
    least, most = sorted(limits)
    is_inside = name == "BETWEEN"
    words = f"{'from' if is_inside else 'outside'} {least:g} to {most:g}"
    return words, lambda number: (least <= number <= most) == is_inside


def _values(view: View, sheet: Uno, formula: str) -> list[str | float] | None:
    """What a formula gives, if it is only constants, a fixed range or a range's name."""
    with suppress(UnoError, ValueError):
        if re.fullmatch(rf"(?:{_LITERAL})(?:;(?:{_LITERAL}))*", formula):
            literals = re.findall(_LITERAL, formula)
            return [text[1:-1].replace('""', '"') if text[0] == '"' else float(text) for text in literals]
        if cells := _range_named(view, sheet, formula):
            return [value for row in cells.getDataArray() for value in row if value is not None]
    return None


def _range_named(view: View, sheet: Uno, formula: str) -> Uno:
    if fixed := _FIXED_RANGE.fullmatch(formula):
        if fixed["sheet"]:
            sheet = view.document.getSheets().getByName(fixed["sheet"].strip("'").replace("''", "'"))
        return sheet.getCellRangeByName(fixed["cells"])
    names = view.document.NamedRanges
    return names.getByName(formula).getReferredCells() if names.hasByName(formula) else None
