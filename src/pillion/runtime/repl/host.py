"""Runs scripts in a child process that can be killed, and does what they ask for."""

import asyncio
import base64
import importlib.util
import json
import sys
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any, get_args

from pillion.contract.arguments import Js
from pillion.contract.errors import Code, PillionError, Refused
from pillion.contract.results import Progress, Result
from pillion.contract.tools import Tool
from pillion.contract.validate import find_tool
from pillion.runtime.repl import library
from pillion.runtime.repl.sky import Invoke, Sky, image_from
from pillion.runtime.repl.step import Step
from pillion.runtime.repl.steps import Sight, StepRun
from pillion.runtime.repl.transcript import Transcript
from pillion.runtime.secrets import without_secrets
from pillion.runtime.views import Views
from pillion.tree.descriptions import Description

Event = dict[str, Any]

_GRACE = 2.0
"""Seconds past its time limit after which an engine that has not answered is killed."""
_START_SECONDS = 15.0
_MAX_ANSWER = 64 << 20
_CONCURRENT_CALLS = 8
_RESTARTED = "the REPL was restarted, so its variables are gone"


class Repl:
    """Owns one session's JavaScript engine, which it starts on demand. It runs one script at a time."""

    def __init__(self, session_views: Views) -> None:
        self.sky = Sky(session_views)
        self.secrets: set[str] = set()
        """The values of scripts' secret arguments, which no result or trace may hold."""
        self._engine: asyncio.subprocess.Process | None = None
        self._running = asyncio.Lock()
        self._closed = False
        self._variables_expected = False
        """Whether the agent has run a script, and not been told since that its variables are gone."""

    async def run(self, args: Js, invoke: Invoke, sight: Sight, progress: Progress | None) -> Result:
        seconds = args.timeout_ms / 1000
        try:
            # Not `wait_for`, which in Python 3.11 swallows a cancellation that comes as the wait ends.
            async with asyncio.timeout(seconds):
                await self._running.acquire()
        except TimeoutError:
            raise Refused("timeout", "this session's previous script is still running; js_reset stops it") from None
        try:
            lost = await self._start() and self._variables_expected
            self._variables_expected = True
            transcript = Transcript(notes=[f"before this script, {_RESTARTED}"] if lost else [])
            result = await _Run(self, invoke, sight, transcript, seconds, progress).result(args.code)
            self._variables_expected = self._engine is not None
            shown = {"text": result.text, "value": result.value}
            return result.model_copy(update=without_secrets(shown, self.secrets))
        finally:
            self._running.release()

    async def close(self) -> None:
        self._closed = True
        await self.kill()

    async def kill(self) -> None:
        engine, self._engine = self._engine, None
        if engine:
            with suppress(ProcessLookupError):
                engine.kill()
            await engine.wait()

    async def step(self, seconds: float, patience: float = _GRACE, **step: object) -> list[Event]:
        """Lets JavaScript run until it waits, and gives what it asked for."""
        if (engine := self._engine) is None:
            return [{"kind": "ended"}]
        assert engine.stdin and engine.stdout
        events: list[Event] = [{"kind": "ended"}]
        answered = False
        try:
            engine.stdin.write(json.dumps(step | {"seconds": seconds}).encode() + b"\n")
            async with asyncio.timeout(max(seconds, 0) + patience):
                line = await engine.stdout.readline()
            if line:
                events, answered = json.loads(line), True
        except TimeoutError:
            events = [{"kind": "timeout", "restart": True}]
        except ValueError:
            events = [{"kind": "memory"}]
        finally:
            if not answered or any(event["kind"] == "memory" or event.get("restart") for event in events):
                await self.kill()
        return events

    async def gone(self) -> None:
        """Returns once the engine has ended."""
        if self._engine:
            await self._engine.wait()

    async def _start(self) -> bool:
        """Whether an engine had to be started."""
        if self._engine and self._engine.returncode is None:
            return False
        if self._closed:
            raise Refused("script_error", "the REPL was reset before this script began")
        if importlib.util.find_spec("_quickjs") is None:
            raise Refused(
                "unsupported",
                "js needs quickjs-ng, which has no wheel for this machine; Pillion's `js` extra compiles it",
            )
        command = [sys.executable, "-P", "-m", "pillion.runtime.repl.engine"]
        pipe = asyncio.subprocess.PIPE
        self._engine = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, limit=_MAX_ANSWER)
        # Starting isn't counted in a script's time.
        await self.step(1, _START_SECONDS, code="")
        return True


class _Run:
    """One script, from its start until it and the calls that it began have ended."""

    def __init__(
        self,
        repl: Repl,
        invoke: Invoke,
        sight: Sight,
        transcript: Transcript,
        seconds: float,
        progress: Progress | None,
    ) -> None:
        self._repl, self._sky, self._invoke = repl, repl.sky, invoke
        self._seconds, self._progress = seconds, progress
        self._deadline = time.monotonic() + seconds
        self._transcript = transcript
        self._waiting: dict[asyncio.Task[Event], Event] = {}
        self._calls = asyncio.Semaphore(_CONCURRENT_CALLS)
        self._done: Event | None = None
        self._sight = sight
        self._last_step: StepRun | None = None
        """While it has held, and the script has made no other call since."""

    @property
    def _left(self) -> float:
        return self._deadline - time.monotonic()

    async def result(self, code: str) -> Result:
        gone = asyncio.create_task(self._repl.gone())
        try:
            ending = self._take(await self._repl.step(self._left, code=code))
            while ending is None:
                ending = await self._advance(gone)
            timers = sum(request["kind"] == "timer" for request in self._waiting.values())
        finally:
            for task in (gone, *self._waiting):
                task.cancel()
            await asyncio.gather(gone, *self._waiting, return_exceptions=True)
        if ending["kind"] == "done" and self._last_step:
            try:
                await self._last_step.linger()
            except PillionError as error:
                ending = {"kind": "threw", "code": error.code, "message": error.message}
        if ending["kind"] == "done":
            if timers:
                self._transcript.notes.append(
                    f"{timers} timers had not fired, and were dropped; await what must happen"
                )
            return self._transcript.finished(ending["value"])
        return self._transcript.stopped(*self._explain(ending), ran=ending["kind"] != "syntax")

    async def _advance(self, gone: asyncio.Task[None]) -> Event | None:
        if self._done and all(request["kind"] == "timer" for request in self._waiting.values()):
            return self._done
        if not self._waiting:
            return {"kind": "threw", "message": "the script awaits a promise that nothing can settle"}
        tasks: list[asyncio.Task[Any]] = [gone, *self._waiting]
        ready, _ = await asyncio.wait(tasks, timeout=max(self._left, 0), return_when=asyncio.FIRST_COMPLETED)
        if gone in ready:
            await self._repl.kill()
            return {"kind": "ended"}
        if not ready or self._left <= 0:
            return {"kind": "timeout"}
        task = next(task for task in self._waiting if task in ready)
        request, answer = self._waiting.pop(task), task.result()
        if self._done and "error" in answer:
            self._transcript.output.append(f"a call that was not awaited threw: {answer['error']['message']}")
        return self._take(await self._repl.step(self._left, id=request["id"], **answer))

    def _take(self, events: list[Event]) -> Event | None:
        """Acts on what the script asked for. Gives the event that stopped it, if any."""
        for event in events:
            match event["kind"]:
                case "write":
                    self._transcript.output.append(event["text"])
                case "secret":
                    self._repl.secrets.add(event["text"])
                case "call" | "step" | "scripts" | "source" | "read" | "image" | "timer":
                    self._waiting[asyncio.create_task(self._answer(event))] = event
                case "clear":
                    for task, request in list(self._waiting.items()):
                        if request["id"] == event["id"] and request["kind"] == "timer":
                            task.cancel()
                            del self._waiting[task]
                case "done":
                    self._done = event
                case _:
                    return event
        return None

    async def _answer(self, request: Event) -> Event:
        try:
            match request["kind"]:
                case "call":
                    return {"value": await self._call(request["tool"], request["arguments"])}
                case "step":
                    return {"value": await self._step(Step.read(request["step"]))}
                case "scripts":
                    return {"value": library.listing()}
                case "source":
                    return {"value": library.source_of(request["name"])}
                case "read":
                    return {"value": base64.b64encode(self._sky.screenshot_at(request["path"]).data).decode()}
                case "image":
                    self._transcript.image = (
                        self._sky.screenshot_at(request["path"]) if "path" in request else image_from(request["data"])
                    )
                    self._transcript.images += 1
                case _:
                    await asyncio.sleep(request["ms"] / 1000)
        except PillionError as error:
            return {"error": {"code": error.code, "message": str(error), "outcome": Result.of(error).outcome}}
        return {}

    async def _call(self, name: str, given: object) -> object:
        tool, self._last_step = find_tool(name), None
        if not isinstance(given, dict):
            raise Refused("invalid_argument", f"sky.{tool.name} takes one plain object")
        result = await self._noted(tool, lambda: self._sky.call(tool, given, self._invoke))
        await self._report(tool.name)
        if error := result.error():
            raise error
        return self._sky.value_of(tool, result)

    async def _step(self, step: Step) -> object:
        async def run_tool(name: str, given: Mapping[str, object], target: Description | None) -> Result:
            tool = find_tool(name)
            return await self._noted(tool, lambda: self._sky.call_for_step(tool, given, self._invoke, target))

        await self._report(without_secrets(str(step), self._repl.secrets))
        last, self._last_step = self._last_step, None
        run = StepRun(step, run_tool, self._sight, last.aftermath if last and step.number > 1 else None)
        try:
            done = await run.run()
        except PillionError:
            self._transcript.output.append(await run.scene())
            raise
        self._last_step = run
        if not step.is_timed:
            self._deadline = time.monotonic() + self._seconds
        return done

    async def _report(self, message: str) -> None:
        if self._progress:
            await self._progress(self._seconds - self._left, self._seconds, message)

    async def _noted(self, tool: Tool, call: Callable[[], Awaitable[Result]]) -> Result:
        """Makes a call, and adds it to the transcript if it acted."""
        actions = self._transcript.actions
        acts = not tool.read_only and tool.name != "clipboard_read"
        async with self._calls:
            try:
                result = await call()
            except asyncio.CancelledError:
                actions += [f"{tool.name} was interrupted, and may be partly done"] if acts else []
                raise
        if acts and result.outcome != "refused":
            actions.append(without_secrets(result.text.partition("\n")[0], self._repl.secrets))
        return result

    def _explain(self, ending: Event) -> tuple[Code, str]:
        if ending["kind"] == "timeout":
            after = _RESTARTED if ending.get("restart") else "its variables remain"
            return "timeout", f"the script ran for more than {self._seconds * 1000:.0f} ms (timeout_ms); {after}"
        if ending["kind"] == "memory":
            return "too_large", f"the script ran out of memory (256 MB), or threw null; {_RESTARTED}"
        if ending["kind"] == "ended":
            return "script_error", f"the script's engine was stopped, or crashed; {_RESTARTED}"
        code: Code = ending["code"] if ending.get("code") in get_args(Code) else "script_error"
        where = f"line {ending['line']}: " if ending.get("line") else ""
        return code, where + ending["message"].removeprefix(f"{code}: ")
