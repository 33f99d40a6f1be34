"""Notices when an app copies during an action, takes the copy for the agent, and puts the person's clipboard back.

An X clipboard's content is gone once another app copies, so it is saved beforehand: once for each time that it changes.
"""

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from typing import NamedTuple, cast

import xcffib.xfixes

from pillion.backends.linux.clipboard_client import SECRET_MARK, WaitForPaste, owner_not_responding
from pillion.backends.linux.x11.clipboard import Clipboard
from pillion.backends.linux.x11.display import Display
from pillion.backends.linux.x11.selection import Content, Selections
from pillion.backends.model import Window
from pillion.backends.pacing import poll
from pillion.backends.protocols import Copy

_POLL_SECONDS = 0.03
_SAVE_SECONDS = 0.15
"""How long an action that is not meant to copy spends on saving the clipboard. A large image takes longer."""
_LATE_SECONDS = 0.4
"""How long a copy that was asked for may come after the end of its action."""
_EVERY_CHANGE = 7


class _Saved(NamedTuple):
    content: Content
    whole: bool


class _Reader:
    """Blocking calls. Changes have a connection of their own, as a transfer discards the events of others."""

    def __init__(self, environ: Mapping[str, str]) -> None:
        self._events, self._transfers = Display(environ), Display(environ)
        fixes = self._events.connection(xcffib.xfixes.key)
        fixes.QueryVersion(1, 0).reply()
        fixes.SelectSelectionInput(self._events.root, self._events.atom("CLIPBOARD"), _EVERY_CHANGE)
        self._selections = Selections(self._transfers)

    def close(self) -> None:
        self._events.close()
        self._transfers.close()

    def new_owners(self) -> list[int | None]:
        """The pid of each owner since the last call; None where the clipboard was left with no owner."""
        display = self._events
        display.focus()
        events = [event for event in iter(display.connection.poll_for_event, None) if hasattr(event, "owner")]
        return [display.pid(event.owner) if event.owner else None for event in events]

    def save(self, seconds: float) -> _Saved | None:
        """None if the owner does not answer. A secret is read only if there is no limit, when a copy is meant."""
        with suppress(TimeoutError):
            targets = self._selections.targets("CLIPBOARD")
            if seconds < math.inf and self._transfers.atom(SECRET_MARK) in targets:
                return _Saved({}, whole=False)
            return _Saved(*self._selections.fetch_within("CLIPBOARD", targets, seconds))
        return None

    def take(self) -> tuple[int, Copy | None]:
        """The window that owns the clipboard, and its content."""
        display = self._transfers
        owner, saved = display.selection_owner("CLIPBOARD"), self.save(math.inf)
        if saved is None:
            return owner, None
        text = saved.content.get(display.atom("UTF8_STRING"))
        is_secret = display.atom(SECRET_MARK) in saved.content
        return owner, Copy(saved.content, text.data.decode(errors="replace") if text else None, is_secret)


class Copies:
    """Owns the saved content of the person's clipboard, and the watches of the actions that are under way."""

    def __init__(self, environ: Mapping[str, str], clipboard: Clipboard) -> None:
        self._environ, self._clipboard = environ, clipboard
        self._reader: _Reader | None = None
        self._lock = asyncio.Lock()
        self._watches: dict[int | None, tuple[Callable[[Copy | None, str], None], bool]] = {}
        self._saved: _Saved | None = None
        self._is_current = False

    def close(self) -> None:
        if self._reader:
            self._reader.close()

    def lend(self, copy: Copy) -> AbstractAsyncContextManager[WaitForPaste]:
        return self._clipboard.lend(cast(Content, copy.formats), None)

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
            reader = self._reader = self._reader or await asyncio.to_thread(_Reader, self._environ)
            await self._handle(reader, await asyncio.to_thread(reader.new_owners))
            wants_more = save_seconds == math.inf and not (self._saved and self._saved.whole)
            if save_seconds and (wants_more or not self._is_current):
                saved = await asyncio.to_thread(reader.save, save_seconds)
                if owners := await asyncio.to_thread(reader.new_owners):
                    await self._handle(reader, owners)
                else:
                    self._saved, self._is_current = saved, True

    async def _handle(self, reader: _Reader, owners: list[int | None]) -> None:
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
        owner, copy = await asyncio.to_thread(reader.take)
        if saved is None or not (saved.whole or saved.content):
            copied(copy, "the user's could not be saved first, and is lost")
            return
        await self._clipboard.restore(saved.content, replacing=owner)
        copied(copy, "" if saved.whole else "the user's was put back, but not in every format")
