"""Runs tasks on a Ray cluster. Ray places them, and runs again those whose worker or node dies."""

import io
import logging
import os
import tempfile
import zipfile
from collections.abc import Generator, Iterable, Mapping
from pathlib import Path

from pillion.contract.errors import Refused
from pillion.evaluation.jobs import run_task
from pillion.evaluation.records import Files, Plan, Record
from pillion.evaluation.suite import SHIPPED, load_suite
from pillion.evaluation.task_file import FileTask


def run_on_ray(plan: Plan, limits: Mapping[str, float], address: str) -> Generator[tuple[Record, Files], None, None]:
    """Like `run_here`. Each task has one result, however often Ray had to start it."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    # Under `uv run`, Ray would upload the current folder.
    os.environ["RAY_ENABLE_UV_RUN_RUNTIME_ENV"] = "0"
    try:
        import ray
    except ImportError:
        raise Refused("unsupported", "--ray needs Pillion's `ray` extra") from None
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise Refused("no_desktop", f"can't reach a Ray cluster at {address}: {error}") from None
    try:
        archive = None if plan.suite in SHIPPED else ray.put(packed(Path(plan.suite), limits))
        remote = ray.remote(num_cpus=1, max_retries=3)(_run_on_node)
        pending = {remote.remote(plan, name, seconds, archive): name for name, seconds in limits.items()}
        while pending:
            [done], _ = ray.wait(list(pending))
            name = pending.pop(done)
            try:
                yield ray.get(done)
            except ray.exceptions.RayError as error:
                yield Record.unscored(plan, name, "error", f"Ray could not run it: {str(error)[-600:]}"), {}
    finally:
        ray.shutdown()


def packed(suite: Path, names: Iterable[str] = ()) -> bytes:
    """The suite, for nodes that don't share this machine's files.

    A single task, and those that are named of a checkout, bring only their own parts.
    """
    tasks = load_suite(suite)
    folder = suite.parent if suite.is_file() else suite
    if suite.is_dir() and all(isinstance(task, FileTask) for task in tasks.values()):
        parts = set(suite.glob("[!.]*"))
    else:
        parts = {part for name in names or tasks for part in tasks[name].parts() if part.exists()}
    paths = {*parts, *(path for part in parts for path in part.rglob("*"))}
    runs = [path.parent for path in paths if path.name == "run.json" and path.with_name("results.jsonl").exists()]
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in sorted(paths):
            if not any(map(path.is_relative_to, runs)):
                archive.write(path, path.relative_to(folder))
    return data.getvalue()


def _run_on_node(plan: Plan, name: str, seconds: float, archive: bytes | None) -> tuple[Record, Files]:
    if archive is None:
        return run_task(plan, name, seconds)
    with tempfile.TemporaryDirectory(prefix="pillion-suite-") as folder, zipfile.ZipFile(io.BytesIO(archive)) as files:
        files.extractall(folder)
        suite = file if (file := Path(folder, f"{name}.toml")).is_file() else folder
        return run_task(plan.model_copy(update={"suite": str(suite)}), name, seconds)
