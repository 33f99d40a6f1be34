"""Turns a formula, in English or the user's language, into the grammar in which many can be written at once. Pure.

That grammar has English names, a point in numbers, a semicolon between arguments, and a point after a sheet's name.
"""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

_TOKEN = re.compile(
    r"""(?P<text>"(?:[^"]|"")*")
      | (?P<sheet>(?:'(?:[^']|'')*'|\w+)!)
      | (?P<quoted>'(?:[^']|'')*')
      | (?P<function>[^\W\d][\w.]*(?=\s*\())
      | (?P<word>[^\W\d][\w$.]*|\$[\w$.]*)
      | (?P<fraction>\d+,\d+(?![\d.]))
      | (?P<other>[\d.]+|.)""",
    re.VERBOSE | re.DOTALL,
)


class Grammar(NamedTuple):
    """Each name is in capitals, and leads to its name in the common grammar."""

    local: Mapping[str, str]
    english: Mapping[str, str]
    has_decimal_comma: bool
    sheets: Collection[str] = ()


def translated(formula: str, grammar: Grammar) -> str | None:
    """None for one that only LibreOffice itself can read: with an inline array, or a function that is not listed."""
    tokens = [(match.lastgroup or "", match[0]) for match in _TOKEN.finditer(formula)]
    names = {text.upper() for kind, text in tokens if kind == "function"}
    signs = {text for kind, text in tokens if kind == "other"}
    if "{" in signs or any(name not in grammar.local and name not in grammar.english for name in names):
        return None
    is_english = any(name not in grammar.local for name in names)
    has_point = any(re.fullmatch(r"\d*\.\d+", sign) for sign in signs)
    commas_separate = not grammar.has_decimal_comma or (";" not in signs and (is_english or has_point))
    return "".join(_translated(kind, text, grammar, commas_separate) for kind, text in tokens)


def _translated(kind: str, text: str, grammar: Grammar, commas_separate: bool) -> str:
    if kind == "function":
        return grammar.local.get(text.upper()) or grammar.english[text.upper()]
    if kind == "fraction":
        return text.replace(",", ";" if commas_separate else ".")
    if kind == "word" and grammar.local.get(text.upper()) in ("TRUE", "FALSE"):
        return grammar.local[text.upper()]
    # After anything else, the mark means the intersection of two ranges.
    if kind == "sheet" and text[:-1].strip("'").replace("''", "'").casefold() in map(str.casefold, grammar.sheets):
        return f"${text[:-1]}."
    return ";" if text == "," else text
