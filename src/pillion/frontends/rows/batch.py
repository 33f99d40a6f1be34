"""Runs the rows that are still to do, and stops at the first that doesn't hold."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from pillion.contract.results import Result
from pillion.frontends.replaying import Replayer
from pillion.frontends.rows.journal import Journal
from pillion.frontends.rows.table import Row
from pillion.runtime.repl.transcript import NO_ACTION
from pillion.tree.render import counted

Choice = Literal["retry", "skip"] | None
_ADVICE = "Look at the app; then add --retry to run it again (with --from N, from that step), or --skip to leave it out"


@dataclass(frozen=True, slots=True)
class Batch:
    replayer: Replayer
    journal: Journal
    rows: list[Row]
    given: Mapping[str, str]
    """The arguments that all rows share."""

    async def run(self, choice: Choice, start: int) -> Result | None:
        """Gives the result of the row that stopped it, if one did. Raises `ValueError` before it runs any."""
        pending = self._pending(choice, start)
        finished = len(self.rows) - len(pending)
        if finished:
            print(f"{counted(finished, 'row')} finished earlier, and left out; --again runs all")
        for place, row in enumerate(pending, finished + 1):
            print(f"row {row.number} ({place} of {len(self.rows)})", end=": ", flush=True)
            if failure := await self._run_row(row, start):
                return failure
            start = 1
        print(f"ok: {counted(len(pending), 'row')} held")
        return None

    def _pending(self, choice: Choice, start: int) -> list[Row]:
        pending, number = self.journal.pending(self.rows), self.journal.half_done
        if number is None:
            if start != 1:
                raise ValueError("--from is for a row that was left half done, and there is none")
            return pending
        if choice is None or (choice == "skip" and start != 1):
            raise ValueError(f"row {number} was left half done. {_ADVICE}")
        same = next((row for row in pending if self.journal.is_half_done(row)), None)
        if same is None and choice == "skip":
            raise ValueError(f"row {number} has changed or gone since it stopped; --retry runs what the file has now")
        if same is None:
            if start != 1 and [row.number for row in pending[:1]] != [number]:
                raise ValueError(f"row {number} has moved or gone since it stopped, so --from can't be used")
            return pending
        others = [row for row in pending if row is not same]
        if choice == "retry":
            return [same, *others]
        self.journal.note("skipped", same)
        return others

    async def _run_row(self, row: Row, start: int) -> Result | None:
        was_half_done = self.journal.half_done is not None
        self.journal.note("began", row)
        result = await self.replayer.run({**self.given, **row.values}, start, lambda step: None)
        if not result.code:
            self.journal.note("done", row)
            print("ok")
            return None
        print("stopped")
        has_acted = result.outcome != "refused" and NO_ACTION not in result.text.partition("\noutput:\n")[0].split("\n")
        if not (has_acted or was_half_done):
            self.journal.note("undone", row)
        print(result.text, file=sys.stderr)
        advice = (
            f"is half done. {_ADVICE}" if self.journal.half_done else "was not begun. The same command goes on there"
        )
        print(f"pillion: row {row.number} {advice}", file=sys.stderr)
        return result
