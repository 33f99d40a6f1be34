"""Watches the window of an agent's last action between its calls, for what would be gone by the next one."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from pillion.backends.model import Unavailable
from pillion.contract.errors import PillionError
from pillion.runtime import pause
from pillion.tree.news import News
from pillion.tree.outline import Item

WATCH_SECONDS = 30.0
_LEAST_GAP = 0.4
_REST = 15
"""It rests this many times as long as a read takes. One slow read doesn't count."""


class Lookout:
    """Owns one session's watch, and the news of each window until a result for that window tells it."""

    def __init__(self) -> None:
        self._news: dict[int, News] = {}
        self._watched: tuple[News, Callable[[], Awaitable[list[Item]]]] | None = None
        self._until = 0.0
        self._task: asyncio.Task[None] | None = None

    def watch(self, window_id: int, items: list[Item], read: Callable[[], Awaitable[list[Item]]]) -> None:
        self._news = {other: news for other, news in self._news.items() if news}
        self._news[window_id] = News(items)
        self._watched = self._news[window_id], read
        self._until = asyncio.get_running_loop().time() + WATCH_SECONDS

    def take(self, window_id: int) -> list[str]:
        news = self._news.get(window_id)
        return news.take() if news else []

    def rest(self) -> None:
        """While a call runs, and at the session's end."""
        if self._task:
            self._task.cancel()
            self._task = None

    def resume(self) -> None:
        if self._watched and not self._task:
            self._task = asyncio.create_task(self._run(*self._watched))

    async def _run(self, news: News, read: Callable[[], Awaitable[list[Item]]]) -> None:
        now = asyncio.get_running_loop().time
        gap, took = _LEAST_GAP, 0.0
        with suppress(PillionError, Unavailable):
            while now() + gap < self._until:
                await asyncio.sleep(gap)
                pause.refuse_if_paused()
                start = now()
                news.note(await read())
                earlier, took = took, now() - start
                gap = max(_LEAST_GAP, _REST * min(earlier, took))
        self._watched = None
