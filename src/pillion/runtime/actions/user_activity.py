"""Makes an action give way to the person, by the rules of `arbitration`, and raises the input guard around it."""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pillion.backends.model import GUARD_SECONDS, Window
from pillion.backends.protocols import GuardEnd, Presence
from pillion.contract.errors import Code, Refused
from pillion.runtime import pause
from pillion.runtime.actions.arbitration import Observation, State, advance

_GUARD_ENDINGS: dict[GuardEnd, tuple[Code, str]] = {
    "escape": ("user_stopped", "the user pressed Esc; ask them before you go on"),
    "watchdog": ("timeout", f"the input guard ran out after {GUARD_SECONDS:.0f} s; do less in one call"),
    "input": ("user_active", "the user began to work, and their first keys may have reached this window"),
}


class UserActivity:
    def __init__(self, presence: Presence | None, window: Window) -> None:
        self._presence, self._window = presence, window
        self._state = State("waiting", time.monotonic())

    async def wait_until_idle(self) -> None:
        """Returns when the action may take its next step, or refuses."""
        while True:
            idle = await self._presence.idle(self._window) if self._presence else math.inf
            self._state = advance(self._state, Observation(time.monotonic(), idle, pause.explanation()))
            if self._state.phase == "acting":
                return
            if self._state.phase == "stopped":
                raise Refused(self._state.code, self._state.reason)
            await asyncio.sleep(self._state.retry_in)


@asynccontextmanager
async def input_guard(presence: Presence, caption: str) -> AsyncIterator[None]:
    """Blocks the person's keyboard and mouse during the block, and cancels the block if they press Esc."""
    cause: GuardEnd | None = None
    scope = asyncio.timeout(None)
    running = True

    def broken(why: GuardEnd) -> None:
        nonlocal cause
        if running and cause is None:
            cause = why
            scope.reschedule(0)

    try:
        async with scope, presence.guard(caption, broken):
            pause.record(f"guard engaged: {caption!a}")
            try:
                yield
            finally:
                running = False
                pause.record(f"guard released: {cause or 'the action ended'}")
    except TimeoutError:
        if cause is None:
            raise
    if cause is not None:
        raise Refused(*_GUARD_ENDINGS[cause])
