"""Whether a process comes of what the agent did, or of what the person did."""

import os
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import psutil

_STARTING_SECONDS = 5.0
"""How long after an action a process that starts is taken to come of it."""
_RESTART_SECONDS = 60.0
"""The same for one that runs the app's own program, as the app may take long to end first."""
COMMAND_SECONDS = 2.0
"""How long after the person's click, Return or shortcut a new process or window is taken to come of that."""
_OPENING_SECONDS = 60.0
"""How long an app that the person has started may take to show its window."""


class Process(NamedTuple):
    pid: int
    program: str
    started: float


def now() -> float:
    """Seconds since the boot, the clock of every time here."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)


def lineage_of(pid: int | None) -> list[Process]:
    """The process and its ancestors."""
    line = []
    with suppress(psutil.Error, OSError):
        while pid and pid > 1:
            process = psutil.Process(pid)
            # psutil counts a start from the time of the boot, which it knows only to a second.
            ticks = int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b") ")[2].split()[19])
            line.append(Process(pid, process.exe(), ticks / os.sysconf("SC_CLK_TCK")))
            pid = process.ppid()
    return line


@dataclass(slots=True)
class Cause:
    """The agent's actions on one app, or its launch of one."""

    pids: set[int | None]
    programs: set[str]
    began: float = field(default_factory=now)
    ended: float = float("inf")
    starter: int | None = None
    """For a launch, Pillion's own process, which may itself descend from the person's terminal."""

    def led_to(self, line: list[Process], commands: Collection[float], persons_app: int | None) -> bool:
        """`commands` are the times of the person's, and `persons_app` is the process that they work in."""
        if is_persons(line, commands, persons_app, besides={*self.pids, self.starter}):
            return False
        return any(process.pid in self.pids or self._started(process) for process in line)

    def _started(self, process: Process) -> bool:
        seconds = _RESTART_SECONDS if process.program in self.programs else _STARTING_SECONDS
        return self.began <= process.started <= self.ended + seconds


def is_persons(
    line: list[Process], commands: Collection[float], persons_app: int | None, besides: Collection[int | None] = ()
) -> bool:
    """Whether the process comes of the person's app or of a recent command of theirs, rather than of `besides`."""
    for process in line:
        if process.pid in besides:
            return False
        if process.pid == persons_app:
            return True
    recent = [process.started for process in line if now() < process.started + _OPENING_SECONDS]
    # A start is known only to the hundredth of a second.
    return any(-0.02 <= started - command <= COMMAND_SECONDS for started in recent for command in commands)
