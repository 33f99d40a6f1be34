"""The checks of outside tasks that are known to be wrong."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

from pillion.evaluation.task import Strict


class WrongCheck(Strict):
    task: str
    check: str = ""
    """A part of its command or its expression. Empty for all of the task's."""
    reason: str


class _File(Strict):
    version: Literal[1]
    wrong: list[WrongCheck]


@cache
def _known() -> list[WrongCheck]:
    text = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    return _File.model_validate(tomllib.loads(text)).wrong


def wrong_checks_of(task: str) -> list[WrongCheck]:
    return [wrong for wrong in _known() if wrong.task == task]


def flaw_of(task: str) -> str:
    """Why the task can't be scored at all, if it can't."""
    return next((wrong.reason for wrong in wrong_checks_of(task) if not wrong.check), "")
