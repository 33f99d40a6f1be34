"""Which rows of a table a script has finished, so that no row is ever run twice unasked.

A row is known by a digest of its values. So rows can be added, sorted or corrected between runs.
"""

import hashlib
import json
import os
from collections import Counter
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from pillion.folders import state_folder
from pillion.frontends.rows.table import Row

Event = Literal["began", "done", "skipped", "undone"]
"""A row is `undone` if it stopped before any action."""


class _Entry(BaseModel, defer_build=True):
    version: Literal[1] = 1
    event: Event
    digest: str
    number: int


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def journal_file(script: str, table: Path) -> Path:
    return state_folder() / "rows" / f"{_digest([script, str(table)])}.jsonl"


class Journal:
    """Owns one file of the state folder. Its user holds that file's lock. Raises `ValueError` if it is damaged."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._finished = Counter[str]()
        self._open: _Entry | None = None
        lines = file.read_bytes().splitlines() if file.exists() else []
        try:
            for line in lines:
                self._take(_Entry.model_validate_json(line))
        except ValidationError:
            raise ValueError(f"{file} is damaged, or of a later version; --again starts with the first row") from None

    @property
    def half_done(self) -> int | None:
        """The number that the row had which was begun and not finished."""
        return self._open.number if self._open else None

    def pending(self, rows: list[Row]) -> list[Row]:
        left, pending = self._finished.copy(), []
        for row in rows:
            left[digest := _digest(row.values)] -= 1
            if left[digest] < 0:
                pending.append(row)
        return pending

    def is_half_done(self, row: Row) -> bool:
        return self._open is not None and self._open.digest == _digest(row.values)

    def note(self, event: Event, row: Row) -> None:
        """It is on the disk when this returns."""
        entry = _Entry(event=event, digest=_digest(row.values), number=row.number)
        self._file.touch(0o600)
        with self._file.open("a", encoding="utf-8") as file:
            file.write(entry.model_dump_json() + "\n")
            file.flush()
            os.fsync(file.fileno())
        self._take(entry)

    def _take(self, entry: _Entry) -> None:
        self._open = entry if entry.event == "began" else None
        self._finished[entry.digest] += entry.event in ("done", "skipped")
