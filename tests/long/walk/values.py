"""The walk's own rule for when a stored value is the one that was given."""

import re
from decimal import Decimal

_PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?")


def is_taken(given, old, new):
    """Whether a control that went from `old` to `new` has stored `given`, as it is or only reformatted."""
    if new.value is None:
        return False
    if new.value == given:
        return True
    if new.kind in ("number", "slider"):
        return _is_same_number(given, new.value)
    if new.kind == "choice":
        return new.value in _options_meant(given, new.good)
    return new.value != old.value and is_reformatted(given, new.value)


def is_reformatted(given, stored):
    """Whether only the letter case differs, or the spaces at the ends, or spaces and hyphens were put inside."""
    pattern = "[ -]?".join(map(re.escape, given.strip().casefold()))
    return re.fullmatch(pattern, stored.strip().casefold()) is not None


def _is_same_number(given, stored):
    are_numbers = _PLAIN_NUMBER.fullmatch(given) and _PLAIN_NUMBER.fullmatch(stored)
    return bool(are_numbers) and Decimal(given) == Decimal(stored)


def _options_meant(given, options):
    """The option of that name, or else the only one that has those words."""
    if whole := [option for option in options if option.casefold() == given.casefold()]:
        return whole
    words = re.compile(rf"\b{re.escape(given)}\b", re.IGNORECASE)
    partial = [option for option in options if words.search(option)]
    return partial if len(partial) == 1 else []
