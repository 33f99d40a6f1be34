"""An environment: it resets to a task's start on a new private desktop, takes tool calls, and gives the score."""

import json
import os
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import ExitStack, asynccontextmanager
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

from anyio.from_thread import start_blocking_portal

from pillion.backends import native
from pillion.backends.protocols import Backend
from pillion.contract.results import Result
from pillion.desktop.cleanup import MARKER
from pillion.desktop.home import FRESH, OWN
from pillion.desktop.private import PrivateDesktop
from pillion.evaluation.agents import write_program
from pillion.evaluation.stage import DesktopStage
from pillion.evaluation.task import FIXED_HOME, BrokenTask, Score, Task
from pillion.rpc.server import serve_peer, status_of
from pillion.rpc.transport import listen
from pillion.runtime.records.recorder import CallRecord
from pillion.runtime.records.trace import CALLS
from pillion.runtime.runtime import Runtime
from pillion.sdk.executable import ServerEntry
from pillion.settings import Settings

SANDBOX_MARK = "IN_PILLION_SANDBOX"
_SAVE_SECONDS = 2.0
"""How long a failing check is repeated, since an app may still be writing its file."""
_TYPING_INTERVAL = 0.1


@dataclass(slots=True)
class Usage:
    """What an episode has cost so far."""

    calls: int = 0
    """The calls that reached the desktop. A script counts as the calls that it makes."""
    text_bytes: int = 0
    """The text of their results, in UTF-8."""
    requests: int = 0
    """The calls that the agent made itself. A script counts as one."""
    shown_bytes: int = 0
    """The text of those results, which is what a model reads."""

    def add(self, record: CallRecord) -> None:
        size = len(record.result.text.encode(errors="replace")) if record.result else 0
        if record.tool is None or record.tool.effects:
            self.calls, self.text_bytes = self.calls + 1, self.text_bytes + size
        if not record.scripted:
            self.requests, self.shown_bytes = self.requests + 1, self.shown_bytes + size


def _desktop_for(task: Task) -> PrivateDesktop:
    # Nothing else of this process's environment, so that a task is the same everywhere and its apps get no secrets.
    base = {"PATH": os.environ.get("PATH", os.defpath), "LANG": "C.UTF-8", "SAL_USE_VCLPLUGIN": "gtk3"}
    if lack := task.machine.lack():
        raise BrokenTask(lack)
    if not task.machine.needs_fixed_home:
        return PrivateDesktop(environ=base, home=task.template or FRESH, size=task.machine.screen)
    if SANDBOX_MARK not in os.environ:
        raise BrokenTask(f"this task writes to {FIXED_HOME}, so it runs only in the sandbox of `pillion eval`")
    return PrivateDesktop(environ=base | {"HOME": FIXED_HOME, "USER": "user"}, home=OWN, size=task.machine.screen)


class Environment:
    """Owns one episode at a time: its desktop, its apps and the runtime that drives them. Use it in a `with` block.

    With `person`, a simulated person types in a window that covers the screen, only background routes are allowed, and
    disturbing the person fails the task. `trace` is a folder in which to record the agent's calls.
    """

    def __init__(self, task: Task, *, person: bool = False, trace: str | os.PathLike[str] | None = None) -> None:
        self.task, self._with_person = task, person
        self._trace = Path(trace).absolute() if trace else None
        self._scope: ExitStack | None = None
        self.usage = Usage()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        scope, self._scope = self._scope, None
        if scope:
            scope.close()

    def reset(self, task: Task | None = None) -> str:
        """Starts the task, or another one, on a new desktop. Gives the instruction, or raises `BrokenTask`."""
        self.close()
        self.task = task or self.task
        self._desktop = _desktop_for(self.task)
        with ExitStack() as stack:
            after_desktop = stack.enter_context(ExitStack())
            self.environ = stack.enter_context(self._desktop)
            self.home = Path(self.environ["HOME"])
            self._portal = stack.enter_context(start_blocking_portal())
            self._runtime = stack.enter_context(self._portal.wrap_async_context_manager(self._serving()))
            self._set_up(stack, after_desktop)
            if self._with_person:
                from pillion.desktop.person import TypingPerson

                self._person = stack.enter_context(TypingPerson(self.environ))
                stack.enter_context(self._person.typing(_TYPING_INTERVAL))
            self._connection, self.usage = self._runtime.connect(), Usage()
            self._runtime.on_call(self.usage.add)
            self._scope = stack.pop_all()
        self._began = time.monotonic()
        return self._episode.instruction

    def call(self, tool: str, /, **arguments: object) -> Result:
        """Calls a tool. A refusal or a failure is a result, as it is for a model."""
        self._require_episode()
        return self._portal.call(self._connection.call, tool, arguments)

    def run_reference(self) -> Result:
        """Runs the task's reference script."""
        self._require_episode()
        if self.task.reference is None:
            raise ValueError(f"{self.task.name} has no reference script")
        windows = self._stage.window_ids
        given = {"instruction": self._episode.instruction, "home": str(self.home), "window_ids": windows}
        code = f"const task = {json.dumps(given | {'window_id': next(iter(windows), None)})}; {self.task.reference}"
        return self.call("js", code=code, timeout_ms=max(1, round(min(self.task.limits.seconds, 600) * 1000)))

    def mcp_entry(self, *flags: str) -> ServerEntry:
        """An MCP server for this episode, as a command that needs no argument or variable. `flags` go to it."""
        self._require_episode()
        program = write_program(Path(self.environ[MARKER], "mcp-server"), "mcp", "--socket", self.socket, *flags)
        return {"command": program, "args": [], "env": {}}

    def score(self, *, wait: float = _SAVE_SECONDS) -> Score:
        """Checks the end state, for up to `wait` seconds while it is wrong. Raises `BrokenTask`."""
        self._require_episode()
        limits, began = self.task.limits, time.monotonic()
        while not (score := self._episode.check()).passed and time.monotonic() < began + wait:
            time.sleep(0.1)
        if failure := self._desktop.failure():
            raise BrokenTask(f"the desktop ended, as {failure}")
        if not score.passed and (crash := self._stage.crash()):
            raise BrokenTask(crash)
        if self.usage.calls > limits.calls:
            return Score(0, f"the agent went past the limit of {limits.calls} calls")
        if began - self._began > limits.seconds:
            return Score(0, f"the agent went past the limit of {limits.seconds:g} s")
        if self._with_person and (disturbance := self._disturbance()):
            return Score(0, "; ".join(filter(None, [f"the person was disturbed: {disturbance}", score.reason])))
        return score

    @property
    def socket(self) -> str:
        """Where the episode's runtime listens."""
        return f"{self.environ[MARKER]}/runtime.sock"

    def _require_episode(self) -> None:
        if self._scope is None:
            raise RuntimeError("no episode is running; call reset() first")

    def _set_up(self, stack: ExitStack, after_desktop: ExitStack) -> None:
        calls = self._trace / CALLS if self._trace else None
        traced = calls.stat().st_size if calls and calls.exists() else 0
        self._stage = DesktopStage(self.environ, lambda *call: self._portal.call(self._setup_call, *call))
        after_desktop.callback(self._stage.reap)
        try:
            self._episode = stack.enter_context(self.task.set_up(self._stage))
        finally:
            # The calls that waited for the apps are not the agent's.
            if calls and calls.exists():
                os.truncate(calls, traced)

    async def _setup_call(self, tool: str, arguments: Mapping[str, object]) -> Result:
        """Each has a session of its own, so that none counts towards the limit of calls."""
        connection = self._runtime.connect()
        try:
            return await connection.call(tool, arguments)
        finally:
            await connection.close()

    @asynccontextmanager
    async def _serving(self) -> AsyncIterator[Runtime]:
        settings = Settings(
            foreground="never" if self._with_person else None,
            max_steps=self.task.limits.calls,
            trace=str(self._trace or ""),
            stop_key="",
        )
        async with Runtime(settings, self._open_backend, self.environ) as runtime:
            serve = partial(serve_peer, runtime, lambda _: status_of(runtime, asdict(settings), {}))
            async with listen(self.socket, serve):
                yield runtime

    @asynccontextmanager
    async def _open_backend(self) -> AsyncIterator[Backend]:
        async with native.open_backend(self.environ) as backend:
            yield replace(backend, unattended=not self._with_person)

    def _disturbance(self) -> str | None:
        from pillion.desktop.person import wait_for

        person, display = self._person, self._person.display
        if not wait_for(lambda: display.focus() == person.window == display.stacking()[-1], _SAVE_SECONDS):
            return "their window is no longer in front with the focus"
        return person.key_mismatch()
