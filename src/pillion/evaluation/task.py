"""What every kind of task gives the environment."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from pydantic import BaseModel, ConfigDict, Field

from pillion.desktop.private import DEFAULT_SIZE

FIXED_HOME = "/home/user"


class BrokenTask(Exception):
    """The task, its apps or its desktop failed, so nothing can be said of the agent."""


class Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Limits(Strict):
    seconds: float = Field(300, gt=0, le=86_400)
    calls: int = Field(100, gt=0)


@dataclass(frozen=True, slots=True)
class Machine:
    """What a task needs of the machine that runs it."""

    app: str = ""
    """A sample is spread over these."""
    programs: Mapping[str, str] = field(default_factory=dict)
    """Each with its Debian package."""
    screen: tuple[int, int] = DEFAULT_SIZE
    is_sandboxed: bool = False
    needs_fixed_home: bool = False
    """Whether it names `FIXED_HOME`, and so can run only in a sandbox."""

    def lack(self) -> str:
        """Says what to install, if anything is missing."""
        missing = {program: package for program, package in self.programs.items() if not shutil.which(program)}
        advice = f"on Debian or Ubuntu: sudo apt install {' '.join(missing.values())}"
        return f"{', '.join(missing)} is not installed; {advice}" if missing else ""


@dataclass(frozen=True, slots=True)
class Score:
    """`value` is the share of the checks that hold. A MiniWoB++ page gives its raw reward, from -1 to 1."""

    value: float
    reason: str = ""

    @property
    def passed(self) -> bool:
        return self.value >= 1


@dataclass(frozen=True, slots=True)
class Episode:
    """A task that is set up, and waits for the agent."""

    instruction: str
    check: Callable[[], Score]


class Stage(Protocol):
    """The new desktop on which a task sets itself up."""

    @property
    def home(self) -> Path: ...

    @property
    def environ(self) -> Mapping[str, str]: ...

    def start_app(self, command: Sequence[str], title: str, ready: Mapping[str, object] | None) -> None:
        """Returns once a window's title contains `title`, and its tree has what `ready` asks of `verify_state`.

        With None, it needs no tree.
        """

    def wait_until_still(self) -> None:
        """Returns once no window has come, gone or changed its title for a while, as after a splash screen."""


class Task(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def limits(self) -> Limits: ...
    @property
    def reference(self) -> str | None:
        """JavaScript that solves the task, if someone has written it."""

    @property
    def template(self) -> Path | None:
        """The folder of which the home is a copy."""

    @property
    def machine(self) -> Machine: ...
    @property
    def flaw(self) -> str:
        """Why it can't be scored, if its check is known to be wrong."""

    def parts(self) -> list[Path]:
        """The files and folders that a cluster's node needs for it."""

    def set_up(self, stage: Stage) -> AbstractContextManager[Episode]: ...
