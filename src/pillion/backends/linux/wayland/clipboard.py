"""The clipboard: through data-control where the compositor has it, and on GNOME through XWayland."""

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, closing, suppress
from functools import partial
from typing import cast

from pillion.backends.linux.clipboard_client import SECRET_MARK, WaitForPaste, fetches, owner_not_responding
from pillion.backends.linux.ipc import encode, receive, spawn
from pillion.backends.linux.processes import is_stalled
from pillion.backends.linux.toolkits import Toolkits
from pillion.backends.linux.wayland.clipboard_server import Selection
from pillion.backends.linux.wayland.wire import Wire
from pillion.backends.linux.x11.clipboard import Clipboard as X11Clipboard
from pillion.backends.linux.x11.clipboard import Streams
from pillion.backends.linux.x11.clipboard_keeper.messages import Put, Text
from pillion.backends.linux.x11.selection import Content
from pillion.backends.linux.x11.selection_reader import SelectionReader
from pillion.backends.model import APP_PATIENCE, Window, concealed_clipboard, secret_in_the_way
from pillion.backends.pacing import poll
from pillion.backends.protocols import Copy
from pillion.contract.errors import Failed, Refused

_SERVER = "pillion.backends.linux.wayland.clipboard_server"
_TEXT = ("text/plain;charset=utf-8", "UTF8_STRING", "text/plain")
_MIRROR_SECONDS = 0.3
_RESTORE_SECONDS = 0.6

Formats = dict[str, bytes]
MayBeFrom = Callable[[Window], Awaitable[bool]]
"""Neither protocol tells who has copied."""


class Clipboard:
    """Owns a connection that counts the clipboard's changes, and the loans that a stalled app has not taken yet."""

    def __init__(self, environ: Mapping[str, str], may_be_from: MayBeFrom) -> None:
        self._environ, self.may_be_from = environ, may_be_from
        self._watch: tuple[Wire, Selection] | None = None
        self._open_loans: list[Streams] = []
        self._owing: set[int] = set()

    def close(self) -> None:
        if self._watch:
            self._watch[0].close()
        for _, writer in self._open_loans:
            writer.close()

    async def read(self) -> str | None:
        if (copy := await self._saved(_TEXT)).secret:
            raise concealed_clipboard()
        return copy.text

    async def is_secret(self) -> bool:
        return (await self._saved(())).secret

    async def write(self, text: str) -> None:
        await self.restore(Copy(dict.fromkeys(_TEXT, text.encode()), text))

    def lend(self, window: Window, text: str, html: str | None) -> AbstractAsyncContextManager[WaitForPaste]:
        content = dict.fromkeys(_TEXT, text.encode()) | ({"text/html": html.encode()} if html else {})
        return self.lend_copy(window, Copy(content, text))

    async def change_count(self) -> int:
        if self._watch is None:
            wire = await Wire.open(self._environ)
            self._watch = wire, Selection(wire, (await wire.seat())[0])
        await self._watch[0].sync()
        return self._watch[1].changes

    async def save(self) -> Copy:
        return await self._saved(None)

    async def restore(self, copy: Copy) -> None:
        _, writer = await self._serve(cast(Formats, copy.formats), None)
        writer.close()

    @asynccontextmanager
    async def lend_copy(self, window: Window, copy: Copy) -> AsyncIterator[WaitForPaste]:
        pid = window.app.pid or -1
        reader, writer = await self._serve(cast(Formats, copy.formats), pid)
        self._open_loans.append((reader, writer))
        try:
            yield partial(fetches, reader)
        finally:
            writer.write(encode("sent"))
            try:
                await asyncio.wait_for(reader.read(), _RESTORE_SECONDS)
            except TimeoutError:
                self._owing.add(pid)
            else:
                await self.end_loans()

    async def end_loans(self) -> None:
        """Once the app has lost the focus, it isn't offered what the person has copied."""
        while self._open_loans:
            reader, writer = self._open_loans.pop()
            # Its server may have ended already, as something else was copied.
            with closing(writer), suppress(OSError):
                writer.write(encode("left"))
                await reader.read()

    async def require_settled(self, pid: int) -> None:
        """Before the app gets the focus again, and with it the person's clipboard."""

        async def has_caught_up() -> bool:
            return not is_stalled(pid)

        if pid in self._owing and not await poll(has_caught_up, APP_PATIENCE):
            raise Refused("app_not_responding", "the app has not yet taken an earlier paste; try again later")
        self._owing.discard(pid)

    async def _saved(self, wanted: tuple[str, ...] | None) -> Copy:
        """Those formats, or all. A secret is never read."""
        with await Wire.open(self._environ) as wire:
            selection = Selection(wire, (await wire.seat())[0])
            if SECRET_MARK in (kinds := await selection.kinds()):
                return Copy({}, None, secret=True)
            changes = selection.changes
            try:
                content = {kind: await selection.fetch(kind) for kind in kinds if wanted is None or kind in wanted}
            except TimeoutError:
                raise owner_not_responding("read") from None
            if await selection.kinds() != kinds or selection.changes != changes:
                raise Refused("user_active", "the user is copying; try again")
        text = next((content[kind].decode(errors="replace") for kind in _TEXT if kind in content), None)
        return Copy(content, text)

    async def _serve(self, content: Formats, borrower: int | None) -> Streams:
        await self.end_loans()
        reader, writer = await spawn(_SERVER, self._environ, quiet=True)
        writer.write(encode(content, borrower))
        try:
            if (answer := await receive(reader)) is None:
                raise Failed("no_desktop", "Pillion's clipboard process ended, and may have changed the clipboard")
            if answer == ("secret",):
                raise secret_in_the_way()
            if answer != ("ready",):
                raise owner_not_responding("saved; use type_text or set_value")
        except BaseException:
            writer.close()
            raise
        return reader, writer


class BridgedClipboard(X11Clipboard):
    """Mutter mirrors X's clipboard. It fetches on every app's behalf, and for itself, so a fetch proves no paste."""

    def __init__(self, environ: Mapping[str, str], toolkits: Toolkits, mutter: int, may_be_from: MayBeFrom) -> None:
        super().__init__(environ, toolkits, mutter)
        self.may_be_from = may_be_from
        self._copies: SelectionReader | None = None
        self._changes = 0

    def close(self) -> None:
        super().close()
        if self._copies:
            self._copies.close()

    @asynccontextmanager
    async def lend_content(self, window: Window, content: Text | Content | None) -> AsyncIterator[WaitForPaste]:
        async with super().lend_content(window, content) as requested:

            async def fetched() -> None:
                await requested()
                await asyncio.sleep(_MIRROR_SECONDS)

            await requested()
            yield fetched
        # By then the loan has ended, unless the app is stalled.
        await asyncio.sleep(_RESTORE_SECONDS)

    def lend_copy(self, window: Window, copy: Copy) -> AbstractAsyncContextManager[WaitForPaste]:
        return self.lend_content(window, cast(Content, copy.formats))

    async def change_count(self) -> int:
        self._changes += len(await asyncio.to_thread(lambda: self._reader_of_copies().new_owners()))
        return self._changes

    async def save(self) -> Copy:
        if (saved := await asyncio.to_thread(lambda: self._reader_of_copies().save(math.inf))) is None:
            raise owner_not_responding("saved before a copy")
        return Copy(saved.content, self._reader_of_copies().text_of(saved.content), saved.is_secret)

    async def restore(self, copy: Copy) -> None:
        await self.put(Put(cast(Content, copy.formats)))

    def _reader_of_copies(self) -> SelectionReader:
        self._copies = self._copies or SelectionReader(self._environ, "CLIPBOARD", APP_PATIENCE)
        return self._copies
