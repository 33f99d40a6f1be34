"""Finds a suite's tasks."""

import itertools
import os
import random
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from pathlib import Path

from pillion.contract.validate import suggestion
from pillion.evaluation import miniwob
from pillion.evaluation.browsers import Browser
from pillion.evaluation.checkouts import opencomputer, webarena_infinity
from pillion.evaluation.task import Task
from pillion.evaluation.task_file import FileTask

SHIPPED = ("office", "miniwob")


def load_suite(suite: str | os.PathLike[str], *, seed: int = 0, browser: Browser = "chromium") -> dict[str, Task]:
    """The tasks of `office`, `miniwob`, a benchmark's checkout, a folder of task files or one such file, by name.

    `seed` applies to `miniwob`, and `browser` to pages. Raises `ValueError`.
    """
    if suite == "miniwob":
        return {task.name: task for task in miniwob.tasks(seed, browser)}
    path = Path(__file__).with_name("suites") / "office" if suite == "office" else Path(suite).expanduser().absolute()
    if opencomputer.is_checkout(path):
        return {task.name: task for task in opencomputer.tasks(path)}
    if webarena_infinity.is_checkout(path):
        return {task.name: task for task in webarena_infinity.tasks(path, browser)}
    if not (files := [path] if path.is_file() else sorted(path.glob("[!.]*.toml"))):
        kinds = "a task's .toml file, a folder of them, or a checkout of OpenComputer or WebArena-Infinity"
        raise ValueError(f"{path} holds no task; give {', '.join(SHIPPED)}, {kinds}")
    return {file.stem: FileTask.read(file) for file in files}


def select(tasks: Mapping[str, Task], patterns: Iterable[str]) -> list[str]:
    """The names that fit any of the patterns, which may hold commas and wildcards. All of them if there is none."""
    wanted = [part.strip().lower() for pattern in patterns for part in pattern.split(",") if part.strip()]
    for pattern in wanted:
        if not any(fnmatchcase(name.lower(), pattern) for name in tasks):
            raise ValueError(f"there is no task {pattern!r}; {suggestion(pattern, tasks)}")
    return [name for name in tasks if not wanted or any(fnmatchcase(name.lower(), pattern) for pattern in wanted)]


def sample(tasks: Mapping[str, Task], count: int, seed: int) -> list[str]:
    """Draws from each app in turn. A larger sample with the same seed begins with the smaller one."""
    if not 0 < count <= len(tasks):
        raise ValueError(f"--sample is from 1 to the {len(tasks):,} tasks that there are")
    names = sorted(tasks)
    random.Random(seed).shuffle(names)
    by_app: dict[str, list[str]] = {}
    for name in names:
        by_app.setdefault(tasks[name].machine.app, []).append(name)
    return [name for turn in itertools.zip_longest(*by_app.values()) for name in turn if name][:count]
