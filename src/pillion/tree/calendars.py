"""Reads a calendar that a page draws: the month that it shows, its days, and the buttons that turn its pages."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime

from pillion.tree.dates import MONTHS_IN_YEAR
from pillion.tree.node import Node

LEAST_DAYS = 28
_MONTH_NAMES = (
    "jan january januar", "feb february februar", "mar march mär märz", "apr april", "may mai", "jun june juni",
    "jul july juli", "aug august", "sep sept september", "oct october okt oktober", "nov november",
    "dec december dez dezember",
)  # fmt: skip
_MONTH_NUMBERS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_NUMBERED_MONTH = re.compile(r"(?<=\d{4}[-/])\d\d?|\d\d?(?= ?[月월])")
_TURNING = re.compile(r"(?i)next|prev|last|back|forward|left|right|nächst|vorherig|zurück|weiter|[前次翌上下]")
_CROSSES = ("×", "✕")


@dataclass(frozen=True, slots=True)
class Sheet:
    month: date
    """The first day of the month that it shows, or of the first one if it shows several."""
    days: dict[date, Node]
    turners: list[Node]
    """The buttons above the days that may lead to another month."""
    year_field: Node | None
    month_choice: Node | None

    def months_to(self, day: date) -> int:
        return (day.year - self.month.year) * MONTHS_IN_YEAR + day.month - self.month.month


def day_in(text: str) -> date | None:
    """The day that a text such as `Choose Friday, January 1st, 2027` names."""
    month = _month_in(text)
    days = re.findall(r"(?<!\d)\d\d?(?!\d)", _NUMBERED_MONTH.sub(" ", text))
    with suppress(ValueError):
        if month and len(set(map(int, days))) == 1:
            return month.replace(day=int(days[0]))
    return None


def _month_in(text: str) -> date | None:
    years = set(re.findall(r"(?<!\d)\d{4}(?!\d)", text))
    words = re.findall(r"[^\W\d]+", text.lower())
    months = {_MONTH_NUMBERS[word] for word in words if word in _MONTH_NUMBERS}
    months |= set(map(int, _NUMBERED_MONTH.findall(text)))
    with suppress(ValueError):
        if len(years) == len(months) == 1:
            return date(int(years.pop()), months.pop(), 1)
    return None


def sheet_of(nodes: list[Node]) -> Sheet | None:
    """None unless these nodes, which are in reading order, have a whole month that can be told."""
    days = _named_days(nodes) or _days_in_figures(nodes) or _numbered_days(nodes)
    counts = Counter(day.replace(day=1) for day in days)
    whole_months = [month for month, count in counts.items() if count >= LEAST_DAYS and month in days]
    if not whole_months:
        return None
    month = min(whole_months)
    frame = nodes[: nodes.index(days[max(whole_months)])]
    year_fields = (node for node in frame if node.role == "spin_button" and node.value == str(month.year))
    choices = (node for node in frame if node.role == "combo_box" and _month_in(f"{node.value} {month.year}"))
    turners = [node for node in frame if _may_turn(node)]
    # What has no words may be anything, and is tried only for lack of better.
    turners = [node for node in turners if _TURNING.search(node.name)] or turners
    return Sheet(month, days, turners, next(year_fields, None), next(choices, None))


def _named_days(nodes: list[Node]) -> dict[date, Node]:
    days = {day: node for node in nodes if (day := day_in(node.name))}
    return days if len(days) >= LEAST_DAYS else {}


def _days_in_figures(nodes: list[Node]) -> dict[date, Node]:
    """Only the right order of day and month fits all the days of a month."""
    dated = [node for node in nodes if re.fullmatch(r"\d\d?[./]\d\d?[./]\d{4}", node.name)]
    if len(dated) < LEAST_DAYS:
        return {}
    for form in ("%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y"):
        with suppress(ValueError):
            return {datetime.strptime(node.name, form).date(): node for node in dated}
    return {}


def _numbered_days(nodes: list[Node]) -> dict[date, Node]:
    """Their month is in the heading. The numbers before the first 1, and from the next on, are of other months."""
    first = next((at for at, node in enumerate(nodes) if _number_of(node) == 1), 0)
    heading = [f"{node.name} {node.value or ''}" for node in nodes[:first] if not _may_turn(node)]
    month = _month_in(" ".join(heading))
    if month is None:
        return {}
    days: dict[date, Node] = {}
    for node in nodes[first:]:
        # A cell and the button in it may have the same number.
        if (number := _number_of(node)) and number in (len(days), len(days) + 1):
            with suppress(ValueError):
                days[month.replace(day=number)] = node
        elif number == 1:
            break
    return days


def _number_of(node: Node) -> int | None:
    match = re.fullmatch(r"\D{0,4}(\d\d?)[.日일]?", node.name)
    return int(match[1]) if match else None


def _may_turn(node: Node) -> bool:
    if node.role == "image":
        return bool(_TURNING.search(node.name))
    if not (node.role in ("button", "link") or "clickable" in node.states) or node.name in _CROSSES:
        return False
    if any(part.is_control for part in node.walk() if part is not node and node.role == "group"):
        return False
    is_icon = not any(map(str.isalnum, "".join(part.name for part in node.walk() if not part.is_name_made_up)))
    return is_icon or bool(_TURNING.search(node.name))


def next_turner(moves: dict[int, int], count: int, months: int) -> int | None:
    """Which of `count` buttons to press, to go this many months. `moves` has how far those went that were tried."""
    best = min(moves, key=lambda place: abs(months - moves[place]), default=None)
    if best is not None and abs(months - moves[best]) >= abs(months):
        best = None
    untried = [place for place in range(count) if place not in moves]
    could_be_faster = best is None or abs(moves[best]) < MONTHS_IN_YEAR <= abs(months)
    if untried and could_be_faster:
        return untried[-1] if months > 0 else untried[0]
    return best
