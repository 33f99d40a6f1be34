"""One step of a replayed script: wait for its window and its targets, act once, and check the recorded effect."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from pillion.backends.model import Window
from pillion.contract.errors import Failed, PillionError, Refused
from pillion.contract.results import Result, WindowInfo
from pillion.runtime.patches import are_alike
from pillion.runtime.records.trace import UNDESCRIBED
from pillion.runtime.repl.proof import Proof, complaint_error, passing_in, window_error
from pillion.runtime.repl.step import ScriptWindow, Step
from pillion.runtime.scene import Scene
from pillion.runtime.waiting import READ_BACK_SECONDS, poll
from pillion.tree.changes import Shown
from pillion.tree.descriptions import Description, saved_title
from pillion.tree.ranges import parse_range
from pillion.tree.render import quote

RunTool = Callable[[str, Mapping[str, object], Description | None], Awaitable[Result]]
"""Runs a tool. With a description, the tool finds only the elements that fit it."""

_INDEX_ARGUMENTS = {"target": "element_index", "from": "from_element_index", "to": "to_element_index"}
_OPTIONAL_MS = 2000
_LINGER_SECONDS = 2.5
_SPEAKING = ("alert", "status", "text", "list_item")
_LISTING_GAP = 0.2
"""Each listing of the windows is a call, which is logged and counts towards the step limit."""


class Sight(Protocol):
    """What a replay sees that no tool gives."""

    async def scene(self, window: Window | int) -> Scene:
        """A window that is given as such may have closed."""

    async def patch(self, window_id: int, x: int, y: int) -> str: ...


@dataclass(slots=True)
class Aftermath:
    """What the previous step of a script left, for a complaint that comes after its checks."""

    proof: Proof
    scene: Scene


class StepRun:
    """Owns one step while it runs. Any error says which step it was, and whether the step acted."""

    def __init__(self, step: Step, run_tool: RunTool, sight: Sight, previous: Aftermath | None) -> None:
        self._step, self._run_tool, self._sight = step, run_tool, sight
        self._window: WindowInfo | None = None
        self.aftermath = previous

    async def run(self) -> dict[str, object]:
        """Gives the outcome, the id of the step's window, and those of the windows that it opened."""
        step, acted = self._step, False
        try:
            if step.tool == UNDESCRIBED:
                what = quote(str(step.arguments.get("what")), 200)
                raise Refused("unsupported", f"the recording could not describe {what}; edit the script")
            arguments = await self._aim()
            proof = await self._proof()
            before = {window.window_id for own in step.expected.opens for window in await self._windows_of(own)}
            absent = step.targets.get("target") if self._is_for_absence() else None
            result = await self._call(step.tool, self._arguments(arguments), absent)
            acted = step.tool != "verify_state"
            opened = await self._check(result, before, proof)
        except PillionError as error:
            if step.expected.optional and self._window and isinstance(error, Refused) and error.code == "not_found":
                return {"outcome": "skipped", "window_id": self._window.window_id, "opened": []}
            has_acted = acted or (isinstance(error, Failed) and step.tool != "verify_state")
            kind = Failed if has_acted else Refused
            done = "it may have acted" if has_acted else "it did nothing"
            raise kind(error.code, f"stopped at {step} ({done}): {error.message}") from None
        return {"outcome": result.outcome, "window_id": self._window and self._window.window_id, "opened": opened}

    async def linger(self) -> None:
        """After a script's last step. Unless the app has said that it went well, it may yet complain."""
        expected, aftermath = self._step.expected, self.aftermath
        has_said = any(sign.name and sign.role in _SPEAKING for sign in expected.shows)
        if has_said or self._step.tool == "verify_state" or aftermath is None or self._window is None:
            return
        opened = [window.id for window in aftermath.scene.windows.values()]
        try:
            async for _ in poll(min(_LINGER_SECONDS, self._step.wait_ms / 1000)):
                await self._prove(aftermath.proof, [], opened, seconds=0)
                await asyncio.sleep(_LISTING_GAP)
        except PillionError as error:
            raise Failed(error.code, f"stopped at {self._step} (it may have acted): {error.message}") from None

    async def scene(self) -> str:
        """After a stop: the tree of the step's window, or of the one behind it, or else the windows that there are."""
        behind = self.aftermath.scene.windows if self.aftermath else {}
        for window_id in (self._window.window_id, *behind) if self._window else ():
            read = await self._run_tool("get_app_state", {"window_id": window_id, "screenshot": False}, None)
            if not read.code:
                return read.text.removeprefix("ok: ")
        return (await self._run_tool("list_windows", {}, None)).text.removeprefix("ok: ")

    async def _aim(self) -> dict[str, object]:
        if self._step.window is None:
            if self._step.targets:
                raise Refused("invalid_argument", "a step with a target needs a window")
            return {}
        window = self._window = await self._find_window(self._step.window, set())
        if (size := self._step.expected.size) and size != window.frame[2:]:
            now = f"{window.frame.width}x{window.frame.height}"
            raise Refused("stale_element", f"its x,y are for a window of {size[0]}x{size[1]}, and this one is {now}")
        await self._require_same_pictures(window)
        arguments: dict[str, object] = {"window_id": window.window_id}
        for argument, description in self._step.targets.items():
            if not self._is_for_absence():
                arguments[_INDEX_ARGUMENTS[argument]] = await self._find_element(window, description)
        return arguments

    def _is_for_absence(self) -> bool:
        return self._step.tool == "verify_state" and bool(self._step.arguments.get("absent"))

    def _arguments(self, aim: dict[str, object]) -> dict[str, object]:
        step = self._step
        if step.tool != "verify_state":
            return step.arguments | aim
        waits = {"timeout_ms": max(step.wait_ms, int(step.arguments.get("timeout_ms", 0)))}
        target = step.targets.get("target") if self._is_for_absence() else None
        return step.arguments | aim | waits | ({"role": target.role} if target else {})

    async def _require_same_pictures(self, window: WindowInfo) -> None:
        for aim, recorded in self._step.expected.around.items():
            x, y = (int(self._step.arguments.get(axis if aim == "target" else f"{aim}_{axis}", 0)) for axis in "xy")
            async for _ in poll(self._step.wait_ms / 1000):
                if are_alike(recorded, await self._sight.patch(window.window_id, x, y)):
                    break
                await asyncio.sleep(_LISTING_GAP)
            else:
                raise Refused("stale_element", f"the picture around {x},{y} is not as it was when recorded")

    async def _proof(self) -> Proof | None:
        if self._window is None:
            return None
        step, scene = self._step, await self._sight.scene(self._window.window_id)
        earlier = self.aftermath
        if earlier and (late := earlier.proof.complaint(earlier.scene, scene, only_errors=True)):
            raise Refused("mismatch", f"after the step before it, {complaint_error(late).message}")
        target = step.targets.get("target")
        leads_somewhere = step.tool == "navigate" or (target is not None and target.role in ("link", "tab"))
        expected = step.expected
        return Proof(scene, expected.shows, expected.gone, expected.alerts, step.version > 1, leads_somewhere)

    async def _find_element(self, window: WindowInfo, wanted: Description) -> int:
        # The description decides. The name is for a spreadsheet's cell, which is found by its address.
        name = wanted.name if wanted.role is None or parse_range(wanted.name or "") else None
        state = wanted.state or (None if self._step.tool == "verify_state" else "enabled")
        check = {"window_id": window.window_id, "role": wanted.role, "name": name, "state": state}
        wait_ms = min(self._step.wait_ms, _OPTIONAL_MS) if self._step.expected.optional else self._step.wait_ms
        result = await self._call("verify_state", check | {"timeout_ms": wait_ms}, wanted)
        if result.outcome == "satisfied" and len(result.elements) == 1:
            return result.elements[0].index
        if len(result.elements) > 1:
            raise Refused("ambiguous", f"several elements fit {wanted}")
        if result.elements:
            raise Refused(
                "mismatch" if wanted.state else "disabled", f"{wanted} is not {state}, as it was when recorded"
            )
        doubt = f" ({result.text.splitlines()[0]})" if result.outcome == "unknown" else ""
        raise Refused("not_found", f"after {self._step.wait_ms} ms the window has no {wanted}{doubt}")

    async def _check(self, result: Result, before: set[int], proof: Proof | None) -> list[int]:
        expected = self._step.expected
        if result.outcome in ("unsatisfied", "unknown"):
            raise Failed("mismatch", result.text.partition("\n")[0])
        try:
            opened = [(await self._find_window(window, before)).window_id for window in expected.opens]
            if expected.closes and self._window:
                await self._wait_until_closed(self._window)
        except PillionError:
            # The app's own words say more.
            if proof:
                await self._prove(proof, [], [], seconds=0)
            raise
        if proof:
            await self._prove(proof, passing_in(result), opened, max(self._step.wait_ms, 1) / 1000)
        # An effect that came late is the effect, even if the call did not see it.
        has_other_sign = bool(opened or expected.closes or expected.shows or expected.gone)
        needs_change = expected.outcome == "changed" and not has_other_sign
        if (expected.outcome == "confirmed" != result.outcome) or (needs_change and result.outcome == "unconfirmed"):
            headline = result.text.partition("\n")[0]
            raise Failed("mismatch", f"it was {expected.outcome} when recorded, and now: {headline}")
        return opened

    async def _prove(self, proof: Proof, passing: list[Shown], opened: list[int], seconds: float) -> None:
        """With no `seconds`, it only looks for a complaint."""
        assert self._window is not None
        window = proof.before.windows.get(self._window.window_id, self._window.window_id)
        async for elapsed in poll(max(seconds, READ_BACK_SECONDS)):
            scene = await self._sight.scene(window)
            self.aftermath = Aftermath(proof, scene)
            if complaint := proof.complaint(proof.before, scene):
                raise complaint_error(complaint)
            stray = proof.stray_window(scene, opened)
            # A window that only shows progress soon closes again.
            if stray and elapsed >= READ_BACK_SECONDS:
                if error := window_error(stray, await self._sight.scene(stray), only_errors=not proof.knows_alerts):
                    raise error
                stray = None
            lack = proof.lack(scene, passing) if seconds else ""
            if not (lack or stray):
                return
            await asyncio.sleep(_LISTING_GAP)
        raise Failed("mismatch", lack)

    async def _find_window(self, wanted: ScriptWindow, besides: set[int]) -> WindowInfo:
        found: list[WindowInfo] = []
        async for _ in poll(self._step.wait_ms / 1000):
            windows = [window for window in await self._windows_of(wanted) if window.window_id not in besides]
            if wanted.id is not None:
                if found := [window for window in windows if window.window_id == wanted.id]:
                    return found[0]
                raise Refused("app_gone", f"the {wanted} has closed")
            title = None if wanted.title is None else saved_title(wanted.title)
            if len(found := [window for window in windows if title in (None, saved_title(window.title))]) == 1:
                return found[0]
            await asyncio.sleep(_LISTING_GAP)
        if found:
            raise Refused("ambiguous", f"more than one {wanted} is open")
        raise Refused("not_found", f"after {self._step.wait_ms} ms there is no {wanted}")

    async def _wait_until_closed(self, window: WindowInfo) -> None:
        async for _ in poll(self._step.wait_ms / 1000):
            if all(own.window_id != window.window_id for own in (await self._call("list_windows", {})).windows):
                return
            await asyncio.sleep(_LISTING_GAP)
        raise Failed("mismatch", "the window closed when this was recorded, and is still open")

    async def _windows_of(self, wanted: ScriptWindow) -> list[WindowInfo]:
        try:
            return (await self._call("list_windows", {"app": wanted.app})).windows
        except Refused as refusal:
            if refusal.code != "not_found":
                raise
            return []

    async def _call(self, tool: str, arguments: Mapping[str, object], target: Description | None = None) -> Result:
        result = await self._run_tool(tool, arguments, target)
        if error := result.error():
            raise error
        return result
