"""Runs and scores one task, in a process of its own so that a crash or a hang costs only that task.

`python -m pillion.evaluation.episode PLAN TASK FOLDER` writes `record.json` and `trace/` in that folder. It ends at
once when its stdin closes, and its desktop and the agent end with it.
"""

import os
import sys
import threading
import time
from dataclasses import asdict
from pathlib import Path

from pillion.contract.errors import PillionError
from pillion.evaluation.agents import Assignment
from pillion.evaluation.environment import Environment
from pillion.evaluation.records import Plan, Record
from pillion.evaluation.sandbox import SandboxedEnvironment
from pillion.evaluation.suite import load_suite
from pillion.evaluation.task import BrokenTask, Task


def run_episode(plan: Plan, name: str, trace: Path) -> Record:
    task = load_suite(plan.suite, seed=plan.seed, browser=plan.browser)[name]
    record, began = Record.unscored(plan, name, "error", ""), time.monotonic()
    with _environment(plan, task, trace) as environment:
        try:
            record.instruction = environment.reset()
            record.setup_seconds = round((ready := time.monotonic()) - began, 2)
            assignment = Assignment(record.instruction, environment.socket, plan.tools, task.limits.seconds)
            trouble = _solve(plan, environment, assignment, trace / "output.txt")
            record.seconds = round(time.monotonic() - ready, 2)
            score = environment.score()
            record.score, record.status = score.value, "passed" if score.passed else "failed"
            record.reason = "; ".join(filter(None, [score.reason, trouble]))
        except (BrokenTask, PillionError, OSError) as error:
            record.reason = str(error)
        return record.model_copy(update=asdict(environment.usage))


def _environment(plan: Plan, task: Task, trace: Path) -> Environment | SandboxedEnvironment:
    if task.machine.is_sandboxed:
        return SandboxedEnvironment(plan, task.name, trace)
    return Environment(task, person=plan.person, trace=trace)


def _solve(plan: Plan, environment: Environment | SandboxedEnvironment, assignment: Assignment, output: Path) -> str:
    """Says what was wrong with how the solver ended, if anything."""
    if plan.attach:
        return assignment.announce()
    if plan.agent:
        return assignment.run(plan.agent, output)
    assert isinstance(environment, Environment), "no sandboxed task has a reference script"
    result = environment.run_reference()
    output.write_text(result.text, encoding="utf-8", errors="replace")
    return f"the script {result.text}" if result.code else ""


def _exit_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


def main(plan: str, name: str, folder: str) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    (trace := Path(folder, "trace")).mkdir()
    record = run_episode(Plan.model_validate_json(plan), name, trace)
    Path(folder, "record.json").write_text(record.model_dump_json(), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
