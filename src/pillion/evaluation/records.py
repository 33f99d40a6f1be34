"""What a run stores in its folder: `run.json`, a line of `results.jsonl` for each task, and the traces."""

import shutil
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Literal

from pydantic import BaseModel, ValidationError

from pillion.contract.tools import ToolSet
from pillion.evaluation.browsers import Browser
from pillion.runtime.records.audit import append

Status = Literal["passed", "failed", "error", "no_reference", "wrong_check"]
Files = Mapping[str, bytes]


class Plan(BaseModel):
    """All that decides a run's scores. A run is resumed only with the same plan."""

    version: Literal[1] = 1
    suite: str
    agent: str | None = None
    """The agent's command. Without one, the reference scripts run."""
    attach: bool = False
    """Whether an agent that the user has started connects to each task."""
    seed: int = 0
    browser: Browser = "chromium"
    person: bool = False
    tools: ToolSet | None = None

    @property
    def has_agent(self) -> bool:
        return self.attach or self.agent is not None


class Record(BaseModel):
    """One line of `results.jsonl`. `failed` is the agent's failure, and `error` the environment's."""

    version: Literal[1] = 1
    task: str
    solver: Literal["agent", "reference"]
    status: Status
    score: float | None = None
    reason: str = ""
    instruction: str = ""
    calls: int = 0
    text_bytes: int = 0
    requests: int = 0
    shown_bytes: int = 0
    seconds: float = 0
    setup_seconds: float = 0

    @classmethod
    def unscored(cls, plan: Plan, task: str, status: Status, reason: str) -> "Record":
        return cls(task=task, solver="agent" if plan.has_agent else "reference", status=status, reason=reason)


class RunFolder:
    """Owns the files of one run. Raises `ValueError` if the folder holds another run, or something else."""

    def __init__(self, path: Path, plan: Plan) -> None:
        self.path, self.plan, self._results = path, plan, path / "results.jsonl"
        self.records: dict[str, Record] = {}
        if (stored := path / "run.json").exists():
            try:
                earlier = Plan.model_validate_json(stored.read_bytes())
            except ValidationError:
                raise ValueError(f"{stored} is damaged, or from a later version of Pillion") from None
            if changed := [f"{name} = {value!r}" for name, value in earlier if getattr(plan, name) != value]:
                raise ValueError(f"{path} holds a run with {', '.join(changed)}; give the same, or another --out")
        elif any(file.name != "lock" for file in path.iterdir()):
            raise ValueError(f"{path} holds other files; give a new or empty folder")
        else:
            stored.write_text(plan.model_dump_json(indent=2) + "\n", encoding="utf-8")
        for line in self._results.read_bytes().splitlines() if self._results.exists() else []:
            # A run that was killed may have left half a line.
            with suppress(ValidationError):
                record = Record.model_validate_json(line)
                self.records[record.task] = record

    def resume(self, names: Collection[str]) -> list[str]:
        """Gives those of the tasks that have no score yet, and drops their lines."""
        scored = {name for name, record in self.records.items() if record.score is not None}
        self.records = {name: record for name, record in self.records.items() if name in scored or name not in names}
        (draft := self.path / "results.draft").write_bytes(b"".join(map(_line, self.records.values())))
        draft.replace(self._results)
        return [name for name in names if name not in scored]

    def add(self, record: Record, trace: Files) -> None:
        shutil.rmtree(folder := self.trace_of(record.task), ignore_errors=True)
        for name, data in trace.items():
            append(folder / name, data)
        append(self._results, _line(record))
        self.records[record.task] = record

    def trace_of(self, task: str) -> Path:
        return self.path / "traces" / task


def _line(record: Record) -> bytes:
    return record.model_dump_json().encode() + b"\n"


def summary(plan: Plan, records: Collection[Record]) -> str:
    """The score line. It always says who solved the tasks."""
    scored = [record for record in records if record.score is not None]
    passed = sum(record.status == "passed" for record in scored)
    who = "The agent" if plan.has_agent else "The reference scripts (no model)"
    parts = [f"{who} passed {passed} of {len(scored)} scored tasks"]
    counts = {
        "with a partial score, counted as failed": sum(0 < (record.score or 0) < 1 for record in scored),
        "not scored, as the environment failed": sum(record.status == "error" for record in records),
        "not scored, as their checks are wrong": sum(record.status == "wrong_check" for record in records),
        "with no reference script": sum(record.status == "no_reference" for record in records),
    }
    parts += [f"{count} {what}" for what, count in counts.items() if count]
    calls, text = sum(record.calls for record in scored), sum(record.text_bytes for record in scored)
    seconds = sum(record.seconds for record in scored)
    line = f"{'; '.join(parts)}. {calls:,} calls, {text:,} bytes of text, {seconds:,.1f} s."
    if not (scored and plan.has_agent):
        return line
    requests, shown = (median(getattr(record, name) for record in scored) for name in ("requests", "shown_bytes"))
    return f"{line} The agent's median task: {requests:g} requests, {shown:,.0f} bytes."
