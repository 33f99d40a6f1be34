"""Waits for a condition by polling. An app's change events, if it sends any, cut each wait short."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")

READ_BACK_SECONDS = 1.5
"""How long an intended state may take to show."""
REACTION_SECONDS = 0.6
"""How long an app may take to move its focus or to react to a step, before another way is tried."""
OPENING_SECONDS = 3.0
"""How long a window or a page's part may take to appear."""
_FIRST_GAP = 0.004
_LONGEST_GAP = 0.1


async def poll(seconds: float, wake: asyncio.Event | None = None) -> AsyncIterator[float]:
    """Yields the seconds elapsed: at once, then at growing intervals, and a last time when `seconds` are over."""
    now = asyncio.get_running_loop().time
    start, gap = now(), _FIRST_GAP
    wake = wake or asyncio.Event()
    while True:
        wake.clear()
        elapsed = now() - start
        yield elapsed
        if elapsed >= seconds:
            return
        # Some apps send events constantly, so a part of the interval is always waited out.
        await asyncio.sleep(gap / 4)
        with suppress(TimeoutError):
            async with asyncio.timeout(min(gap, max(0, start + seconds - now()))):
                await wake.wait()
        gap = min(gap * 2, _LONGEST_GAP)


async def until(condition: Callable[[], Awaitable[bool]], seconds: float, wake: asyncio.Event | None = None) -> bool:
    async for _ in poll(seconds, wake):
        if await condition():
            return True
    return False


async def found(
    search: Callable[[], Awaitable[T | None]], seconds: float, wake: asyncio.Event | None = None
) -> T | None:
    """The first thing that the search gives in time."""
    async for _ in poll(seconds, wake):
        if thing := await search():
            return thing
    return None
