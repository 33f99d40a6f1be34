"""Follows what a person enters in a spreadsheet. Pure.

They move from cell to cell faster than a sheet can be looked at, so the cells that have changed tell what they did.
"""

from dataclasses import dataclass, field

from pillion.runtime.recording.edits import Run, holds
from pillion.runtime.recording.glance import LAG_SECONDS, Glance
from pillion.tree.values import is_reformatted, plain_formula

Entry = tuple[str, str]
"""A cell's address, and its formula or its text."""


@dataclass(slots=True)
class Batch:
    """What was typed with no command in between."""

    runs: list[Run] = field(default_factory=list)
    changed: dict[str, str] = field(default_factory=dict)
    is_mixed: bool = False
    """Whether a command may have changed cells too."""

    def result(self) -> tuple[list[Entry], bool]:
        """The entries in the order in which they were typed, and whether something was typed that no cell took."""
        left, entries, unplaced = dict(self.changed), list[Entry](), 0
        for run in self.runs:
            first = run.start.cells.partition(":")[0] if run.start else ""
            if cell := _taker(run, left):
                entry = left.pop(cell)
                entries.append((cell, run.text if _is_as_typed(run, entry) else entry))
            elif run.start and _is_as_typed(run, run.start.entries.get(first, "")):
                # The cell had that value already.
                entries.append((first, run.text))
            else:
                # A formula that is put together by pointing takes several runs.
                unplaced += not any(run.text in entry for _, entry in entries)
        rest = [] if self.is_mixed else list(left.items())
        return entries + rest, unplaced > len(rest)


class Entries:
    """Owns the sheet as it was last seen, and the batch that is being typed."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, str], str] = {}
        self.batch = Batch()
        self.run: Run | None = None

    def key(self, time: float, text: str, start: Glance | None) -> None:
        if self.run is None:
            self.run = Run(start, time)
            self.batch.runs.append(self.run)
        self.run.take(time, text)

    def cancel_run(self) -> None:
        if self.run:
            self.batch.runs.pop()
        self.run = None

    def changes_in(self, glance: Glance) -> dict[str, str]:
        seen = {(glance.sheet, cell): entry for cell, entry in glance.entries.items()}
        changed = {place[1]: entry for place, entry in seen.items() if self._known.get(place, entry) != entry}
        self._known |= seen
        return changed

    def take(self) -> Batch:
        batch, self.batch, self.run = self.batch, Batch(), None
        return batch


def is_seen(batch: Batch, glance: Glance) -> bool:
    """Whether the glance came after all of it, and every cell has taken its entry."""
    return glance.began > batch.runs[-1].last_key + LAG_SECONDS and not batch.result()[1]


def _taker(run: Run, changed: dict[str, str]) -> str | None:
    exact = (cell for cell, entry in changed.items() if _is_as_typed(run, entry))
    partial = (cell for cell, entry in changed.items() if run.text and holds(entry, run.text))
    return next(exact, None) or next(partial, None)


def _is_as_typed(run: Run, entry: str) -> bool:
    is_same = plain_formula(entry) == plain_formula(run.text) or is_reformatted(entry, run.text)
    return run.is_plain and bool(run.text) and is_same
