"""One call from top to bottom: validate it, check the policy, run its tool, and record what happened."""

import asyncio
import logging
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from weakref import WeakValueDictionary

from pillion.backends.model import Unavailable
from pillion.contract.arguments import MAX_WAIT_MS
from pillion.contract.errors import Code, PillionError
from pillion.contract.results import Result, Screenshot
from pillion.contract.validate import find_tool, parse_arguments
from pillion.policy.engine import Denial, Policy
from pillion.runtime import pause, screenshots
from pillion.runtime.actions.verdict import ACTION_OUTCOMES
from pillion.runtime.apps import profile_of
from pillion.runtime.call import Call, Caller
from pillion.runtime.delivery import Delivery
from pillion.runtime.desktop import Desktop
from pillion.runtime.enforcement.approvals import ApprovalNeeded, ask_for_approval
from pillion.runtime.enforcement.checked_backend import checked
from pillion.runtime.enforcement.checks import Checks
from pillion.runtime.records.recorder import CallRecord, Recorder
from pillion.runtime.secrets import result_without
from pillion.runtime.tools import HANDLERS, WITHOUT_DESKTOP
from pillion.settings import Settings

DEADLINE = MAX_WAIT_MS / 1000 + 4
"""Seconds for one call. MCP clients give up after 60."""
_TRACE_PICTURE_SECONDS = 2.0

logger = logging.getLogger("pillion")


class Pipeline:
    """Owns what all calls of a runtime share: the policy's clock, the apps' locks, the audit log and the trace."""

    def __init__(
        self, settings: Settings, policy: Policy, desktop: Desktop, is_own_process: Callable[[int | None], bool]
    ) -> None:
        self._settings, self._policy, self._desktop, self._is_own_process = settings, policy, desktop, is_own_process
        self.recorder = Recorder(policy.hash, settings.trace)
        self._app_locks: WeakValueDictionary[int | str, asyncio.Lock] = WeakValueDictionary()
        # The wall clock, because time for which the machine sleeps counts too.
        self._started = self._last_allowed = time.time()

    async def run(self, name: str, given: Mapping[str, object], caller: Caller) -> Result:
        """Whatever happens becomes a result, except cancellation. Every call is recorded, a cancelled one too."""
        record, delivery, call = CallRecord(caller.session.name, caller.scripted), Delivery(), None
        try:
            tool = record.tool = find_tool(name)
            arguments = parse_arguments(tool, given)
            checks = record.checks = Checks(
                self._policy, tool, arguments, self._is_own_process, caller.session.approvals
            )
            vault = self._desktop.vault
            call = Call(tool, caller, self._settings, checks, delivery, self._app_locks, self.run, profile_of, vault)
            self._count_step(call)
            record.result = await self._run_with_approvals(call)
        except Exception as error:  # noqa: BLE001 (a fault of ours costs one call, not the server)
            cause = await self._desktop.ended() or error
            record.result = Result.of(delivery.error(*_explained(cause, name)))
        finally:
            for tracker in caller.session.trackers.values():
                tracker.note_result()
            if call and record.result:
                record.result = result_without(_with_notes(call, record.result), call.vault.values)
            if call:
                record.window, record.noted, record.read_back = call.acted_on, call.noted, call.read_back
            record.secrets = self._desktop.vault.values.union(
                caller.session.repl.secrets if caller.session.repl else ()
            )
            if call and not call.checks.denial and not self.expiry():
                self._last_allowed = time.time()
            await self.recorder.write(record, lambda result: _picture_after(call, result))
        return record.result

    def expiry(self) -> Denial | None:
        now = time.time()
        return self._policy.lapse(now - self._started, now - self._last_allowed)

    def _count_step(self, call: Call) -> None:
        call.session.steps += bool(call.tool.effects)
        if call.tool.effects and 0 < (limit := self._settings.max_steps) < call.session.steps:
            denial = Denial("the step limit", f"of {limit:,} calls for a session is reached")
            call.checks.refuse(denial, "Stop; tell the user")

    async def _run_with_approvals(self, call: Call) -> Result:
        """A step that needs approval ends the attempt, so that no lock or input guard is held while the person is
        asked. If they agree, the tool starts again, which is safe only while it has done nothing."""
        while True:
            try:
                return await self._attempt(call)
            except ApprovalNeeded as need:
                if call.delivery.acted:
                    answer = None
                else:
                    session = call.session
                    answer = await ask_for_approval(need.request, call.caller.ask, session.approvals, session.asking)
                call.checks.take_answer(need, answer)

    async def _attempt(self, call: Call) -> Result:
        if denial := self.expiry():
            call.checks.refuse(denial)
        call.checks.admit_call()
        self._last_allowed = time.time()
        handler, arguments = HANDLERS[call.tool.name], call.checks.arguments
        if not call.tool.effects:
            # Sessions and scripts. A script has its own time limit, and each of its calls comes through here.
            return await handler(call, arguments)
        pause.refuse_if_paused()
        async with asyncio.timeout(DEADLINE):
            if call.tool.name not in WITHOUT_DESKTOP:
                call.backend, call.risky_input = checked(await self._desktop.open(), call.checks, call.delivery)
                call.session.use_desktop(self._desktop.generation)
            if call.caller.reader:
                await call.caller.reader(call)
                return Result(outcome="ok", text="ok: read, for a script")
            result = await handler(call, arguments)
        if result.outcome in ACTION_OUTCOMES and result.outcome != call.verdict:
            raise RuntimeError("a tool gave an outcome by itself, so its result could be false")
        return result


def _with_notes(call: Call, result: Result) -> Result:
    window_id = result.window.window_id if result.window else call.acted_on and call.acted_on.id
    news = call.news + (call.session.lookout.take(window_id) if window_id and not call.checks.denial else [])
    if not (news or call.notes):
        return result
    headline, *rest = result.text.split("\n")
    return result.model_copy(update={"text": "\n".join([headline, *news, *rest, *call.notes])})


def _explained(error: Exception, tool: str) -> tuple[Code, str]:
    if isinstance(error, PillionError):
        return error.code, error.message
    if isinstance(error, Unavailable):
        return "unsupported", str(error)
    if isinstance(error, TimeoutError):
        return "timeout", f"the call took more than {DEADLINE:.0f} s; do less in one call"
    logger.error("%s raised", tool, exc_info=error)
    return "internal_error", f"{error!a:.300}; this is a fault in Pillion, please report it"


async def _picture_after(call: Call | None, result: Result) -> Screenshot | None:
    """For the trace: the window as an action left it. The policy applies, and nobody is asked for an approval."""
    if call and result.window and not call.tool.read_only and call.settings.screenshots != "never":
        with suppress(PillionError, Unavailable, TimeoutError):
            async with asyncio.timeout(_TRACE_PICTURE_SECONDS):
                windows = {window.id: window for window in await call.backend.windows.all()}
                if window := windows.get((result.windows or [result.window])[0].window_id):
                    return await asyncio.to_thread(screenshots.encode, await call.backend.capture.window(window))
    return None
