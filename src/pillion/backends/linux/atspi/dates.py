"""Reads a page's date or time field, which is a row of spin buttons in the order of the person's locale.

A page may also draw a date field itself, as a group of three spin buttons.
"""

import re
from itertools import islice
from typing import NamedTuple

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.frame import Frame
from pillion.tree.node import Node, Segment, Unit
from pillion.tree.values import iso_form

_DATE_SEGMENTS = {"date": 3, "datetime-local": 3, "month": 2, "week": 2, "time": 0}
_AFTERNOON = re.compile(r"(?i)^(p|n|ch|ö?s|μ\.?μ|下午|午後|오후|م)")
"""Firefox gives the half of the day only as the locale's word for it."""
_MONTH = re.compile(r"(?i)m[oeêaå]|mie|mě|мес|міс|月|월|ay\b|bu[lw]|kuu|hón|lun|thá")
_MOST_IN_DRAWN = 24
"""A date field that a page draws has no more elements than this."""


class _Part(NamedTuple):
    name: str
    text: str
    most: float
    """Its largest value, which only Chromium gives."""
    number: int
    is_word: bool


async def read_date(frame: Frame, path: str, node: Node) -> None:
    """Makes the node one text field with a value in ISO form, if it is a date or time field."""
    kind = (await frame.call(path, m.ATTRIBUTES) or {}).get("text-input-type", "")
    if kind not in _DATE_SEGMENTS:
        await _read_drawn_date(frame, path, node)
        return
    if not (paths := await _segments_below(frame, path)):
        return
    facts = await frame.call_for(paths, m.ROLE, m.NAME, m.MAXIMUM, m.NUMBER, m.WHOLE_TEXT, m.ATTRIBUTES, m.STATE)
    parts = [
        _Part(name or "", text or (attributes or {}).get("valuetext", ""), most or 0, int(number or 0), role == v.ENTRY)
        for role, name, most, number, text, attributes, _ in facts
    ]
    count = _DATE_SEGMENTS[kind]
    units = [*_date_units(kind, parts[:count]), *_time_units(parts[count:])]
    segments = [
        Segment(unit, frame.ref(segment), _number(unit, part))
        for segment, part, unit in zip(paths, parts, units, strict=True)
        if unit
    ]
    _make_field(node, segments)
    _take_states(node, [v.bits(words) for *_, words in facts])


def has_three_spin_buttons(group: Node) -> bool:
    parts = list(islice(group.walk(), _MOST_IN_DRAWN + 1))
    return len(parts) <= _MOST_IN_DRAWN and sum(part.role == "spin_button" for part in parts) == 3


async def _read_drawn_date(frame: Frame, path: str, node: Node) -> None:
    paths = await _few_spin_buttons(frame, path)
    facts = await frame.call_for(paths, m.MAXIMUM, m.WHOLE_TEXT, m.STATE) if len(paths) == 3 else []
    segments = []
    for part, (most, text, _) in zip(paths, facts, strict=False):
        digits = re.sub(r"\D", "", text or "")
        if unit := _unit_up_to(most or 0):
            segments.append(Segment(unit, frame.ref(part), int(digits) if digits else None))
    if len({segment.unit for segment in segments}) == 3:
        _make_field(node, segments)
        _take_states(node, [v.bits(words) for *_, words in facts])


def _unit_up_to(most: float) -> Unit | None:
    if most == 12:
        return "month"
    if 28 <= most <= 31:
        return "day"
    return "year" if most >= 9999 else None


async def _few_spin_buttons(frame: Frame, group: str) -> list[str]:
    """None at all in a large group."""
    found: list[str] = []
    level = [group]
    passed = 0
    while level:
        passed += sum(count or 0 for (count,) in await frame.call_for(level, m.CHILD_COUNT))
        if passed > _MOST_IN_DRAWN:
            return []
        paths = [path for children in await frame.children_of(level) for path in children]
        roles = dict(zip(paths, await frame.roles(paths), strict=True))
        found += [path for path in paths if roles[path] == "spin_button"]
        level = [path for path in paths if roles[path] == "group"]
    return found


def _make_field(node: Node, segments: list[Segment]) -> None:
    node.role = "text_field"
    node.segments = tuple(segments)
    node.value = iso_form(segments)
    node.children = []


def _take_states(field: Node, of_segments: list[int]) -> None:
    field.states = field.states - {"readonly"} | {"editable"}
    if "disabled" in v.translate(v.DATE_EDITOR, of_segments[0])[1]:
        field.states |= {"disabled"}
    if any(state & v.FOCUSED for state in of_segments):
        field.states |= {"focused"}


def _place_of_year(parts: list[_Part]) -> int:
    """Its limit tells best, since a month's name may have four letters too."""
    by_limit = [at for at, part in enumerate(parts) if part.most > 999]
    by_length = [at for at, part in enumerate(parts) if len(part.text) == 4]
    return next(iter(by_limit or by_length), len(parts) - 1)


def _date_units(kind: str, parts: list[_Part]) -> list[Unit | None]:
    """After a leading year comes the month. Otherwise the day comes first, unless the first is named as the month."""
    year = _place_of_year(parts)
    others: list[Unit] = ["week"] if kind == "week" else ["month", "day"]
    if len(parts) == 3 and year and not _MONTH.match(parts[0].name):
        others.reverse()
    return ["year" if at == year else others.pop(0) for at in range(len(parts))]


def _time_units(parts: list[_Part]) -> list[Unit | None]:
    halves = [part.is_word or part.most == 2 for part in parts]
    others: list[Unit | None] = ["hour12" if any(halves) else "hour", "minute", "second", *[None] * len(parts)]
    return ["half" if is_half else others.pop(0) for is_half in halves]


def _number(unit: Unit, part: _Part) -> int | None:
    if part.text.isdigit() and part.text != "0":
        return int(part.text)
    if part.number:
        return part.number
    if unit == "half" and part.text[:1].isalpha():
        return 2 if _AFTERNOON.match(part.text) else 1
    return None


async def _segments_below(frame: Frame, path: str) -> list[str]:
    children = [child for _, child in await frame.call(path, m.CHILDREN) or []]
    found: list[str] = []
    for child, role in zip(children, await frame.roles(children), strict=True):
        if role in ("spin_button", "text_field"):
            found.append(child)
        elif role == "group":
            found += await _segments_below(frame, child)
    return found
