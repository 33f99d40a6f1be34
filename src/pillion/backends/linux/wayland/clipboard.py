"""The clipboard: through data-control where the compositor has it, and on GNOME through XWayland."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, closing, suppress
from functools import partial

from pillion.backends.linux.clipboard_client import SECRET_MARK, WaitForPaste, fetches, owner_not_responding
from pillion.backends.linux.ipc import encode, receive, spawn
from pillion.backends.linux.wayland.clipboard_server import Selection
from pillion.backends.linux.wayland.wire import Wire
from pillion.backends.linux.x11.clipboard import Clipboard as X11Clipboard
from pillion.backends.linux.x11.clipboard_keeper.messages import Text
from pillion.backends.linux.x11.selection import Content
from pillion.backends.model import Window, concealed_clipboard
from pillion.contract.errors import Failed

_SERVER = "pillion.backends.linux.wayland.clipboard_server"
_TEXT = ("text/plain;charset=utf-8", "UTF8_STRING", "text/plain")
_MIRROR_SECONDS = 0.3


class Clipboard:
    def __init__(self, environ: Mapping[str, str]) -> None:
        self._environ = environ

    async def read(self) -> str | None:
        with await Wire.open(self._environ) as wire:
            selection = Selection(wire, (await wire.seat())[0])
            kinds = await selection.kinds()
            if SECRET_MARK in kinds:
                raise concealed_clipboard()
            try:
                for kind in filter(kinds.__contains__, _TEXT):
                    return (await selection.fetch(kind)).decode(errors="replace")
            except TimeoutError:
                raise owner_not_responding("read") from None
        return None

    async def is_secret(self) -> bool:
        with await Wire.open(self._environ) as wire:
            return SECRET_MARK in await Selection(wire, (await wire.seat())[0]).kinds()

    async def write(self, text: str) -> None:
        async with self._serving(dict.fromkeys(_TEXT, text.encode()), is_lent=False):
            pass

    def lend(self, window: Window, text: str, html: str | None) -> AbstractAsyncContextManager[WaitForPaste]:
        content = dict.fromkeys(_TEXT, text.encode()) | ({"text/html": html.encode()} if html else {})
        return self._serving(content, is_lent=True)

    @asynccontextmanager
    async def _serving(self, content: dict[str, bytes], *, is_lent: bool) -> AsyncIterator[WaitForPaste]:
        """At the end of the block, the server restores a clipboard that was lent."""
        reader, writer = await spawn(_SERVER, self._environ, quiet=True)
        with closing(writer):
            writer.write(encode(content, is_lent))
            if (answer := await receive(reader)) is None:
                raise Failed("no_desktop", "Pillion's clipboard process ended, and may have changed the clipboard")
            if answer != ("ready",):
                raise owner_not_responding("saved; use type_text or set_value")
            try:
                yield partial(fetches, reader)
            finally:
                # It may have ended already, as something else was copied.
                with suppress(OSError):
                    writer.write_eof()
                    await reader.read()


class BridgedClipboard(X11Clipboard):
    """Mutter mirrors X's clipboard. It fetches on every app's behalf, and for itself, so a fetch proves no paste."""

    @asynccontextmanager
    async def lend_content(self, window: Window, content: Text | Content | None) -> AsyncIterator[WaitForPaste]:
        async with super().lend_content(window, content) as requested:

            async def fetched() -> None:
                await requested()
                await asyncio.sleep(_MIRROR_SECONDS)

            await requested()
            yield fetched
