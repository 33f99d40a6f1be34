"""Asks LibreOffice how it reads what is typed: numbers and dates by a cell's format, and formulas by the language."""

import re
from functools import lru_cache, partial

from .bridge import Uno, UnoError, struct
from .entries import Typing
from .formulas import Grammar
from .views import Office, View

_TEXT_TYPE = 256
_LOGICAL_TYPE = 1024
_ENGLISH, _NATIVE, _API = 2, 3, 6
_FUNCTIONS = 16


class TypingRules:
    """Owns what one write has asked, so that nothing is asked twice."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._formats = view.document.getNumberFormats()
        self._formatter = view.office.create("util.NumberFormatter")
        self._formatter.attachNumberFormatsSupplier(view.document)
        self._typings: dict[int, Typing] = {}
        self._parsed: dict[tuple[int, str], tuple[float, int] | None] = {}
        self._wordy: set[tuple[int, str]] = set()

    def of_format(self, key: int) -> Typing:
        if key not in self._typings:
            own = self._formats.getByKey(key)
            locale = own.Locale
            logical = self._formats.getStandardFormat(_LOGICAL_TYPE, locale)
            truths = frozenset(self._formatter.convertNumberToString(logical, truth).upper() for truth in (0, 1))
            mark = self._view.office.service("i18n.LocaleData").getLocaleItem(locale).decimalSeparator
            self._typings[key] = Typing(bool(own.Type & _TEXT_TYPE), mark, truths, partial(self._parse, key))
        return self._typings[key]

    def is_general(self, key: int) -> bool:
        return bool(self._formats.getStandardIndex(self._formats.getByKey(key).Locale) == key)

    def grammar(self) -> Grammar:
        standard = self._formats.getStandardIndex(struct("lang.Locale"))
        local, english = _function_names(self._view.office)
        has_decimal_comma = self.of_format(standard).decimal_mark == ","
        return Grammar(local, english, has_decimal_comma, self._view.document.getSheets().getElementNames())

    def _parse(self, key: int, text: str) -> tuple[float, int] | None:
        # If a text is no number even with all its digits made ones, neither is any other of that shape.
        shape = re.sub(r"[0-9]", "1", text)
        if (key, shape) in self._wordy:
            return None
        parsed = self._ask(key, text)
        if parsed is None and self._ask(key, shape) is None:
            self._wordy.add((key, shape))
        return parsed

    def _ask(self, key: int, text: str) -> tuple[float, int] | None:
        if (key, text) not in self._parsed:
            try:
                number = self._formatter.convertStringToNumber(key, text)
                self._parsed[key, text] = number, self._formatter.detectNumberFormat(key, text)
            except UnoError:
                self._parsed[key, text] = None
        return self._parsed[key, text]


@lru_cache(maxsize=1)
def _function_names(office: Office) -> tuple[dict[str, str], dict[str, str]]:
    mapper = office.create("sheet.FormulaOpCodeMapper")

    def codes(language: int) -> dict[str, tuple[int, Uno]]:
        entries = mapper.getAvailableMappings(language, _FUNCTIONS)
        return {entry.Name.upper(): (entry.Token.OpCode, entry.Token.Data) for entry in entries}

    common = codes(_API)
    names = {code: name for name, code in common.items()}
    local, english = (
        {name: names[code] for name, code in codes(own).items() if code in names} for own in (_NATIVE, _ENGLISH)
    )
    return local, {name: name for name in common} | english
