"""Keeps the agent's copies apart on a system whose clipboard counts its changes, but doesn't announce them."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import Protocol

from pillion.backends.model import Window, secret_in_the_way
from pillion.backends.pacing import poll
from pillion.backends.protocols import Copy

_COPY_SECONDS = 0.5


class CountedClipboard(Protocol):
    async def change_count(self) -> int: ...

    async def save(self) -> Copy:
        """What the clipboard holds, in every format."""

    async def restore(self, copy: Copy) -> None: ...

    @property
    def may_be_from(self) -> Callable[[Window], Awaitable[bool]]:
        """Gives False if it is known that another app than the window's copied last."""

    def lend_copy(self, window: Window, copy: Copy) -> AbstractAsyncContextManager[Callable[[], Awaitable[None]]]: ...


class CountedCopies:
    """Notices a copy only after a step that is meant to make one, such as Ctrl+C or a Copy item."""

    def __init__(self, clipboard: CountedClipboard) -> None:
        self._clipboard = clipboard

    def lend(self, window: Window, copy: Copy | None) -> AbstractAsyncContextManager[Callable[[], Awaitable[None]]]:
        return self._clipboard.lend_copy(window, copy) if copy else contextlib.nullcontext(lambda: asyncio.sleep(0))

    @contextlib.asynccontextmanager
    async def watch(
        self, window: Window, copied: Callable[[Copy | None, str], None], *, divert: bool
    ) -> AsyncIterator[Callable[[], Awaitable[None]]]:
        clipboard = self._clipboard
        before: list[tuple[Copy | None, int]] = []

        async def expect() -> None:
            if not before:
                theirs = await clipboard.save() if divert else None
                if theirs and theirs.secret:
                    raise secret_in_the_way()
                before.append((theirs, await clipboard.change_count()))

        async def collect(theirs: Copy | None, count: int) -> None:
            async def has_changed() -> bool:
                return await clipboard.change_count() != count

            if await poll(has_changed, _COPY_SECONDS) and await clipboard.may_be_from(window):
                try:
                    ours = theirs and await clipboard.save()
                finally:
                    if theirs:
                        await clipboard.restore(theirs)
                copied(ours, "")

        try:
            yield expect
        finally:
            if before:
                await asyncio.shield(collect(*before[0]))
