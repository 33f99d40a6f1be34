"""Types into a browser no faster than its page keeps up.

A browser handles waiting keys before a page's own work, and before it updates its tree. React throws an error once 50
updates are held up in that way, which loses a character or tears the page down.
"""

import time
from collections.abc import Awaitable, Callable

from pillion.backends.linux.processes import is_running, with_descendants
from pillion.backends.model import after_typing
from pillion.backends.pacing import poll
from pillion.input.gestures import Text

_BURST = 16
_QUIET_SECONDS = 0.008
_LOOK_SECONDS = 0.003
_BUSY_SECONDS = 1.0
"""A browser that is at work for longer is taken to be never idle, as with a video, and gets the rest at once."""


async def type_in_bursts(text: str, pid: int | None, send: Callable[[Text], Awaitable[None]]) -> None:
    typed, burst = 0, _BURST
    while typed < len(text):
        with after_typing(typed):
            await send(Text(text[typed : typed + burst]))
        typed += burst
        if typed < len(text) and not await _goes_idle(pid):
            burst = len(text)


async def _goes_idle(pid: int | None) -> bool:
    pids, busy_at = with_descendants(pid), time.monotonic()

    async def is_idle() -> bool:
        nonlocal busy_at
        if any(map(is_running, pids)):
            busy_at = time.monotonic()
        return time.monotonic() > busy_at + _QUIET_SECONDS

    return await poll(is_idle, _BUSY_SECONDS, _LOOK_SECONDS)
