"""The cells of a spreadsheet whose document can be reached."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Literal, NamedTuple

from pillion.backends.protocols import Documents
from pillion.contract.errors import Refused
from pillion.runtime.actions.action import Action
from pillion.runtime.actions.expectations import MET, Expectation, Finding, fact
from pillion.runtime.actions.verdict import Done
from pillion.tree.ranges import MOST_CELLS, Place, Sheet, Written
from pillion.tree.render import quote

_LISTED = 6


@dataclass(frozen=True, slots=True)
class DocumentCells:
    action: Action
    documents: Documents

    async def select(self, places: list[Place], *, adds: bool) -> Done:
        window = self.action.window
        sheet = places[0].sheet
        if any(place.sheet.casefold() not in ("", sheet.casefold()) for place in places):
            raise Refused("invalid_argument", "ranges that are selected together must be on one sheet")
        areas = [place.area for place in places]
        summary = f"selected {', '.join(map(str, places))}" + (" too" if adds else "")
        await self.action.ladder.in_document(
            summary, lambda: self.documents.select_cells(window, sheet, areas, adds=adds)
        )

        async def look() -> Finding:
            selected = await self.documents.selected_cells(window)
            now = [place.area for place in selected if sheet.casefold() in ("", place.sheet.casefold())]
            told = f"the selection is {listed([str(area) for area in now]) or 'elsewhere'}"
            if any(sum(area.overlap(own).size for own in now) < area.size for area in areas):
                return Finding("unmet", told)
            is_exact = sum(area.size for area in now) <= sum(area.size for area in areas)
            return MET if is_exact else Finding("met" if adds else "flawed", f"; {told}")

        return Done(summary, Expectation(look))

    async def empty(self, place: Place, label: str) -> Done:
        window = self.action.window
        await self.action.ladder.in_document(f"emptied {label}", lambda: self.documents.empty_cells(window, place))

        async def is_empty() -> bool:
            return not await self.documents.has_content(window, place)

        return Done(f"emptied {label}", fact(is_empty, f"{label} still has content"))

    async def write(self, place: Place, rows: list[list[str]], label: str) -> Done:
        window = self.action.window
        if place.area.size > MOST_CELLS:
            raise Refused("too_large", f"one call writes {MOST_CELLS:,} cells; write {place.area} in parts")
        summary = f"set {label}"
        written = await self.action.ladder.in_document(summary, lambda: self.documents.write_cells(window, place, rows))
        if written.notes:
            self.action.notes.append(listed(written.notes))

        async def look() -> Finding:
            sheet = await self.documents.cells(window, place.sheet, place.area, in_full=True)
            return judged(list(chain(*rows)), written, sheet)

        return Done(summary, Expectation(look))


class _Remark(NamedTuple):
    weight: Literal["wrong", "flaw", "note"]
    words: str


def judged(given: list[str], written: Written, sheet: Sheet) -> Finding:
    """Compares what a block holds with what it was meant to, and tells of each cell that shows something else."""
    remarks = list(_remarks(given, written, sheet))
    wrong, flaws, notes = ([own.words for own in remarks if own.weight == kind] for kind in ("wrong", "flaw", "note"))
    if wrong:
        return Finding("unmet", listed(wrong))
    kept = [
        name for name, remark in zip(sheet.area.addresses(), written.remarks, strict=True) if remark == "kept_as_text"
    ]
    clauses = [f", but {listed(flaws)}"] if flaws else []
    clauses += [f"; kept as text, since a number would lose a part: {listed(kept)}"] if kept else []
    clauses += [f"; {listed(notes)}"] if notes else []
    return Finding("flawed" if flaws else "met", "".join(clauses))


def _remarks(given: list[str], written: Written, sheet: Sheet) -> Iterator[_Remark]:
    formulas = list(chain(*sheet.formulas))
    cells = zip(sheet.area.addresses(), given, chain(*sheet.rows), chain(*sheet.values), strict=True)
    for at, (name, text, shown, value) in enumerate(cells):
        meant = written.values[at]
        is_formula = meant is None
        if not (formulas[at] == written.formulas[at] != "" if is_formula else _is_same(meant, value)):
            yield _Remark("wrong", f"{name} holds {quote(shown, 40)}")
        elif is_formula and (value is None or len(given) == 1):
            yield _Remark("flaw" if value is None else "note", f"{name} gives {quote(shown, 40)}")
        elif isinstance(meant, float) and shown != text:
            words = f"{name} shows {quote(text, 40)} as {quote(shown, 40)}"
            is_doubtful = written.remarks[at] == "ambiguous" or _is_reordered(text, shown)
            yield _Remark("flaw", f"{words}, perhaps another value") if is_doubtful else _Remark("note", words)


def _is_same(meant: str | float | None, value: str | float | None) -> bool:
    if isinstance(meant, float) and isinstance(value, float):
        return math.isclose(meant, value, rel_tol=1e-14)
    return meant == value


def _is_reordered(text: str, shown: str) -> bool:
    """A date is typed in the locale's order, whatever order its cell shows."""
    typed, displayed = (re.match(r"(\d\d?)[./-](\d\d?)[./-]", date) for date in (text, shown))
    if not (typed and displayed) or int(typed[1]) == int(typed[2]):
        return False
    return (int(typed[1]), int(typed[2])) == (int(displayed[2]), int(displayed[1]))


def listed(parts: Sequence[str]) -> str:
    return ", ".join(parts[:_LISTED]) + (f", and {len(parts) - _LISTED:,} more" if len(parts) > _LISTED else "")
