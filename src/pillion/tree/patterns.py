"""A text as a replay expects it: with the arguments put in, and with other numbers, as counts and times have."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from pillion.tree.query import folded
from pillion.tree.values import is_reformatted, number_in

_NUMBER = r"\d+(?:[.,:/-]\d+)*"
_COUNT = re.compile(rf"({_NUMBER})( [^\W\d]+)?")
_AMOUNT = r"-?\d+(?:[.,' ]\d+)*"
_SHORTEST_PART = 3
"""A shorter argument is recognised only as a whole text. Within one, it is more likely a coincidence."""
_ENDING = 3


@dataclass(frozen=True, slots=True)
class Pattern:
    """`parts` are the fixed words before, between and after the `values`."""

    parts: tuple[str, ...]
    values: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "".join(part + value for part, value in zip(self.parts, (*self.values, ""), strict=False))

    def fits(self, text: str) -> bool:
        expression = ""
        checks: list[Callable[[str], bool]] = []
        for part, value in zip(self.parts, (*self.values, ""), strict=False):
            expression += _fixed(part, checks)
            if number_in(value) is None:
                expression += _spaced(value)
            else:
                expression += f"({_AMOUNT})"
                checks.append(partial(is_reformatted, written=value))
        match = re.fullmatch(expression, folded(text))
        return match is not None and all(check(found) for check, found in zip(checks, match.groups(), strict=True))


def pattern_of(text: str, values: Iterable[str]) -> Pattern:
    """Finds the values in the text, as whole words or as the same numbers. The earlier of two that overlap wins."""
    spans: list[tuple[int, int, str]] = []
    for value in sorted(values, key=len, reverse=True):
        for start, end in _places(text, value):
            if all(end <= other[0] or other[1] <= start for other in spans):
                spans.append((start, end, value))
    spans.sort()
    starts, ends = [0, *(end for _, end, _ in spans)], [*(start for start, _, _ in spans), len(text)]
    parts = (text[start:end] for start, end in zip(starts, ends, strict=True))
    return Pattern(tuple(parts), tuple(value for _, _, value in spans))


def _places(text: str, value: str) -> list[tuple[int, int]]:
    if not value.strip():
        return []
    if folded(text) == folded(value):
        return [(0, len(text))]
    if len(value) < _SHORTEST_PART:
        return []
    if number_in(value) is None:
        return [match.span() for match in re.finditer(rf"(?<!\w){re.escape(value.strip())}(?!\w)", text, re.IGNORECASE)]
    amounts = re.finditer(r"(?<![\w.,])-?\d+(?:[.,]\d+)*(?!\w)", text)
    return [match.span() for match in amounts if is_reformatted(match[0], value)]


def _fixed(part: str, checks: list[Callable[[str], bool]]) -> str:
    """The expression for fixed words. Adds a check for each group that it captures."""
    expression, at = "", 0
    for match in _COUNT.finditer(part):
        expression += _spaced(part[at : match.start()]) + f"({_NUMBER})"
        checks.append(partial(_is_like_number, match[1]))
        if match[2]:
            expression += r" ([^\W\d]+)"
            checks.append(partial(_is_like_noun, folded(match[2])))
        at = match.end()
    return expression + _spaced(part[at:])


def _spaced(text: str) -> str:
    return " ?" + re.escape(folded(text)) + " ?" if text else ""


def _is_like_number(recorded: str, shown: str) -> bool:
    """`0 saved` is no form of `3 saved`."""
    return (number_in(recorded) == 0) == (number_in(shown) == 0)


def _is_like_noun(recorded: str, shown: str) -> bool:
    """What is counted may be in the singular or the plural."""
    stem = common_start(recorded, shown)
    return stem >= max(len(recorded), len(shown)) - _ENDING and stem >= min(len(recorded), len(shown), _ENDING)


def common_start(one: str, other: str) -> int:
    """How many characters at their starts are the same."""
    differing = (at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(one), len(other)))
