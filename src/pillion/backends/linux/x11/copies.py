"""Notices when an app copies during an action, takes the copy for the agent, and puts the person's clipboard back.

An X clipboard's content is gone once another app copies, so it is saved beforehand: once for each time that it changes.
"""

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from typing import cast

from pillion.backends.linux.clipboard_client import WaitForPaste, owner_not_responding
from pillion.backends.linux.toolkits import Toolkits
from pillion.backends.linux.x11.clipboard import Clipboard
from pillion.backends.linux.x11.clipboard_keeper.messages import Put
from pillion.backends.linux.x11.primary import Primary
from pillion.backends.linux.x11.selection import Content
from pillion.backends.linux.x11.selection_reader import Saved, SelectionReader
from pillion.backends.model import Window, secret_in_the_way
from pillion.backends.pacing import poll
from pillion.backends.protocols import Copy

_POLL_SECONDS = 0.03
_SAVE_SECONDS = 0.15
"""How long an action that is not meant to copy spends on saving the clipboard. A large image takes longer."""
_LATE_SECONDS = 0.4
"""How long a copy that was asked for may come after the end of its action."""
_ANSWER_SECONDS = 2.0


def _taken(reader: SelectionReader) -> tuple[int, Copy | None]:
    """The window that owns the clipboard, and its content. It blocks."""
    owner, saved = reader.owner(), reader.save(math.inf)
    return owner, saved and Copy(saved.content, reader.text_of(saved.content), saved.is_secret)


class Copies:
    """Owns the saved content of the person's clipboard, and the watches of the actions that are under way."""

    def __init__(self, environ: Mapping[str, str], clipboard: Clipboard, toolkits: Toolkits) -> None:
        self._environ, self._clipboard = environ, clipboard
        self._reader: SelectionReader | None = None
        self._primary = Primary(environ, clipboard, toolkits)
        self._lock = asyncio.Lock()
        self._watches: dict[int | None, tuple[Callable[[Copy | None, str], None], bool]] = {}
        self._saved: Saved | None = None
        self._is_current = False

    def close(self) -> None:
        if self._reader:
            self._reader.close()
        self._primary.close()

    def lend(self, window: Window, copy: Copy | None) -> AbstractAsyncContextManager[WaitForPaste]:
        return self._clipboard.lend_content(window, cast(Content, copy.formats) if copy else None)

    @asynccontextmanager
    async def watch(
        self, window: Window, copied: Callable[[Copy | None, str], None], *, divert: bool
    ) -> AsyncIterator[Callable[[], Awaitable[None]]]:
        ready, done = asyncio.Event(), asyncio.Event()
        is_awaited = False

        def on_copy(copy: Copy | None, loss: str) -> None:
            nonlocal is_awaited
            is_awaited = False
            copied(copy, loss)

        async def expect() -> None:
            nonlocal is_awaited
            await self._check(math.inf if divert else 0)
            if divert and self._saved is None:
                raise owner_not_responding("saved before a copy")
            if divert and self._saved and self._saved.is_secret:
                raise secret_in_the_way()
            is_awaited = True

        async def has_come() -> bool:
            await self._check(0)
            return not is_awaited

        async def follow() -> None:
            while not done.is_set():
                await self._check(_SAVE_SECONDS if divert else 0)
                ready.set()
                with suppress(TimeoutError):
                    await asyncio.wait_for(done.wait(), _POLL_SECONDS)

        # What was copied before now is the person's, even in this app.
        await self._check(0)
        self._watches[window.app.pid] = on_copy, divert
        following = asyncio.create_task(follow())
        try:
            if not self._is_current:
                with suppress(TimeoutError):
                    await asyncio.wait_for(ready.wait(), 2 * _SAVE_SECONDS)
            async with self._primary.kept(window):
                yield expect
        finally:
            done.set()
            try:
                await asyncio.shield(following)
                await poll(has_come, _LATE_SECONDS, _POLL_SECONDS)
            finally:
                self._watches.pop(window.app.pid, None)

    async def _check(self, save_seconds: float) -> None:
        """Handles what has been copied since the last check. Then saves the clipboard, if given time for that."""
        async with self._lock:
            if (reader := self._reader) is None:
                reader = await asyncio.to_thread(SelectionReader, self._environ, "CLIPBOARD", _ANSWER_SECONDS)
                self._reader = reader
            await self._handle(reader, await asyncio.to_thread(reader.new_owners))
            wants_more = save_seconds == math.inf and not (self._saved and self._saved.is_whole)
            if save_seconds and (wants_more or not self._is_current):
                saved = await asyncio.to_thread(reader.save, save_seconds)
                if owners := await asyncio.to_thread(reader.new_owners):
                    await self._handle(reader, owners)
                else:
                    self._saved, self._is_current = saved, True

    async def _handle(self, reader: SelectionReader, owners: list[int | None]) -> None:
        if not owners:
            return
        saved, self._saved, self._is_current = self._saved if self._is_current else None, None, False
        pid = next((pid for pid in owners if pid and pid in self._watches), None)
        if pid is None:
            return
        copied, divert = self._watches[pid]
        if not divert:
            copied(None, "")
            return
        owner, copy = await asyncio.to_thread(_taken, reader)
        if saved is None or not (saved.is_whole or saved.content):
            copied(copy, "the user's could not be saved first, and is lost")
            return
        await self._clipboard.put(Put(saved.content, replacing=owner))
        copied(copy, "" if saved.is_whole else "the user's was put back, but not in every format")
