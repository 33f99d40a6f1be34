"""Writes an ISO date or time in the form in which a field shows its present value."""

import re
from contextlib import suppress
from datetime import date, datetime, time
from typing import Literal, get_args

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_DATE = re.compile(r"(\d{1,4})([-./ ] ?)(\d\d?|[A-Z][a-z]{2})([-./ ] ?)(\d{1,4})")
_TIME = re.compile(r"(\d\d?):\d\d(:\d\d)?(\s?[AP]M|\s?[ap]m)?")
_PATTERN = re.compile(r"([^\W\d]{1,4})([-./] ?)([^\W\d]{1,2})([-./] ?)([^\W\d]{1,4})")
_PATTERN_PARTS = {
    "y": re.compile(r"([yjaг])\1{3}|yy"),
    "m": re.compile(r"mm?|мм"),
    "d": re.compile(r"dd?|tt|jj|gg|дд"),
}
"""The letters of English, German, French, Spanish, Italian, Dutch and Russian placeholders."""
_WORDED_FORMS = ("%b %d, %Y", "%B %d, %Y", "%d %B %Y")
MONTHS_IN_YEAR = 12
_CENTURY = 20
"""The only one that a year of two digits is taken for."""

Order = Literal["ymd", "dmy", "mdy"]


def is_date_or_time(shown: str) -> bool:
    return bool(_DATE.search(shown) or _TIME.search(shown))


def iso_day(text: str) -> date | None:
    with suppress(ValueError):
        return datetime.strptime(text.strip(), "%Y-%m-%d").date()
    return None


def order_of(shown: str) -> Order | None:
    """None if its first two numbers could each be the month."""
    if not (match := _DATE.search(shown)):
        return "ymd"
    first, separator, second = match[1], match[2], match[3]
    if len(first) == 4:
        return "ymd"
    if second.isalpha() or separator.startswith(".") or int(first) > MONTHS_IN_YEAR:
        return "dmy"
    return "mdy" if int(second) > MONTHS_IN_YEAR else None


def days_meant(shown: str) -> set[str]:
    """The days, in ISO form, that a date with its whole year may stand for."""
    match = _DATE.fullmatch(shown.strip())
    order = order_of(shown)
    days = set()
    for units in [order] if order else ["dmy", "mdy"]:
        parts = dict(zip(units, match.group(1, 3, 5), strict=True)) if match else {}
        with suppress(ValueError):
            if len(parts.get("y", "")) == 4:
                month = _MONTHS.index(parts["m"]) + 1 if parts["m"].isalpha() else int(parts["m"])
                days.add(date(int(parts["y"]), month, int(parts["d"])).isoformat())
    for form in _WORDED_FORMS:
        with suppress(ValueError):
            days.add(datetime.strptime(shown.strip(), form).date().isoformat())
    return days


def lacks_only_century(shown: str, iso: str) -> bool:
    """Whether it may be that day, with a year of two digits."""
    match = _DATE.fullmatch(shown.strip())
    if match is None or len(match[5]) != 2:
        return False
    return iso in days_meant(f"{''.join(match.group(1, 2, 3, 4))}{iso[:2]}{match[5]}")


def by_pattern(pattern: str, iso: str) -> str | None:
    """The day as a placeholder such as `mm/dd/yyyy` asks for it. None unless they are a pattern and a real day."""
    match = _PATTERN.fullmatch(pattern.strip().lower())
    if match is None:
        return None
    parts = match.group(1, 3, 5)
    units = "".join(unit for part in parts for unit, letters in _PATTERN_PARTS.items() if letters.fullmatch(part))
    order = next((order for order in get_args(Order) if order == units), None)
    if order is None:
        return None
    first, second, third = ("1" * len(part) for part in parts)
    return in_form_of(f"{first}{match[2]}{second}{match[4]}{third}", iso, order)


def in_form_of(shown: str, iso: str, order: Order) -> str | None:
    """None unless the ISO value is real, and has just the date, the time or both that the field has."""
    day_text, _, time_text = iso.strip().replace("T", " ").partition(" ")
    if ":" in day_text:
        day_text, time_text = "", day_text
    if (bool(day_text), bool(time_text)) != (bool(_DATE.search(shown)), bool(_TIME.search(shown))):
        return None
    with suppress(ValueError):
        if day_text:
            day = date.fromisoformat(day_text)
            if not re.search(r"\d{4}", shown) and day.year // 100 != _CENTURY:
                return None
            shown = _DATE.sub(lambda match: _date_like(match, day, order), shown, count=1)
        if time_text:
            moment = time.fromisoformat(time_text if time_text[1] != ":" else f"0{time_text}")
            shown = _TIME.sub(lambda match: _time_like(match, moment), shown, count=1)
        return shown
    return None


def is_same_but_for_zeros(one: str, other: str) -> bool:
    return re.sub(r"(?<!\d)0(?=\d)", "", one) == re.sub(r"(?<!\d)0(?=\d)", "", other)


def _date_like(match: re.Match[str], day: date, order: Order) -> str:
    parts = dict(zip(order, (match[1], match[3], match[5]), strict=True))
    written = {
        "y": str(day.year)[-len(parts["y"]) :],
        "m": _MONTHS[day.month - 1] if parts["m"].isalpha() else f"{day.month:02}",
        "d": f"{day.day:02}",
    }
    first, second, third = (written[unit] for unit in order)
    return f"{first}{match[2]}{second}{match[4]}{third}"


def _time_like(match: re.Match[str], moment: time) -> str:
    seconds = f":{moment.second:02}" if match[2] else ""
    if not (half := match[3]):
        return f"{moment.hour:02}:{moment.minute:02}{seconds}"
    letters = "AM" if moment.hour < 12 else "PM"
    suffix = half[:-2] + (letters if half.isupper() else letters.lower())
    return f"{moment.hour % 12 or 12:02}:{moment.minute:02}{seconds}{suffix}"
