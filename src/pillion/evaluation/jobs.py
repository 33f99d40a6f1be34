"""Runs tasks side by side on this machine, each in a process of its own."""

import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Generator, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path

from pillion.desktop.supervisor import describe_exit
from pillion.evaluation.episode import run_episode
from pillion.evaluation.records import Files, Plan, Record

SPARE_SECONDS = 240.0
"""For setting a task up and checking it. A task that takes this much longer than its limit has hung."""


def run_task(plan: Plan, name: str, seconds: float, stopping: threading.Event | None = None) -> tuple[Record, Files]:
    """Gives the record and the trace's files, whatever becomes of the process. `seconds` is the task's limit."""
    deadline = time.monotonic() + seconds + SPARE_SECONDS
    with tempfile.TemporaryDirectory(prefix="pillion-task-", ignore_cleanup_errors=True) as folder:
        command = [sys.executable, "-P", "-m", "pillion.evaluation.episode", plan.model_dump_json(), name, folder]
        with (
            (log := Path(folder, "log")).open("wb") as output,
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=output, stderr=output, process_group=0) as process,
        ):
            while process.poll() is None and time.monotonic() < deadline and not (stopping and stopping.is_set()):
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.2)
            status = process.poll()
            process.kill()
        try:
            record = Record.model_validate_json(Path(folder, "record.json").read_bytes())
        except (OSError, ValueError):
            what = "hung, and was killed" if status is None else describe_exit(status)
            last_words = log.read_text(errors="replace").strip().splitlines()[-1:]
            record = Record.unscored(plan, name, "error", ": ".join([f"the task's process {what}", *last_words]))
        return record, _files_in(Path(folder, "trace"))


def _files_in(trace: Path) -> Files:
    return {file.name: file.read_bytes() for file in trace.glob("[!.]*")}


def run_attached(plan: Plan, names: Iterable[str]) -> Generator[tuple[Record, Files], None, None]:
    """One at a time, and in this process, which has the user's terminal."""
    for name in names:
        print(f"\nTask {name}", flush=True)
        with tempfile.TemporaryDirectory(prefix="pillion-task-", ignore_cleanup_errors=True) as trace:
            yield run_episode(plan, name, Path(trace)), _files_in(Path(trace))


def run_here(plan: Plan, limits: Mapping[str, float], jobs: int) -> Generator[tuple[Record, Files], None, None]:
    """Gives each result as its task ends. `limits` has the seconds of each task to run."""
    pool, stopping = ThreadPoolExecutor(jobs), threading.Event()
    try:
        # No list of the futures is kept, so that each trace is freed once it is stored.
        for done in as_completed(pool.submit(run_task, plan, *task, stopping) for task in limits.items()):
            yield done.result()
    finally:
        stopping.set()
        pool.shutdown(cancel_futures=True)
