"""The clipboard. Whatever we put there is held by the keeper, a process that outlives us."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, closing, suppress

from pillion.backends.linux.clipboard_client import SECRET_MARK, WaitForPaste, fetches, owner_not_responding
from pillion.backends.linux.ipc import encode, receive, spawn
from pillion.backends.linux.toolkits import Toolkits
from pillion.backends.linux.x11.clipboard_keeper.messages import ADDRESS, Lend, Put, Text
from pillion.backends.linux.x11.display import Display
from pillion.backends.linux.x11.selection import Content, Receiver
from pillion.backends.linux.x11.selection_reader import SelectionReader
from pillion.backends.model import Unavailable, Window, concealed_clipboard, secret_in_the_way
from pillion.contract.errors import Failed, Refused

_KEEPER = "pillion.backends.linux.x11.clipboard_keeper"
_ATTEMPTS = 3
"""A keeper may end, or another Pillion start one, just as we turn to it."""
_MARK_SECONDS = 0.3

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class Clipboard:
    """Owns what is known of whether the clipboard holds a secret, until it next changes."""

    def __init__(self, environ: Mapping[str, str], toolkits: Toolkits, proxy: int | None = None) -> None:
        """`proxy` is the pid of a compositor that fetches on its apps' behalf."""
        self._environ, self._toolkits, self._proxy = environ, toolkits, proxy
        self._reader: SelectionReader | None = None
        self._is_secret: bool | None = None
        self._reading = asyncio.Lock()

    def close(self) -> None:
        if self._reader:
            self._reader.close()

    async def read(self) -> str | None:
        def fetch() -> str | None:
            with closing(Display(self._environ)) as display:
                text, receiver = display.atom("UTF8_STRING"), Receiver(display)
                if display.atom(SECRET_MARK) in receiver.targets("CLIPBOARD"):
                    raise concealed_clipboard()
                found = receiver.fetch("CLIPBOARD", text)
                # They may have copied a secret between the two requests.
                if display.atom(SECRET_MARK) in receiver.targets("CLIPBOARD"):
                    raise concealed_clipboard()
                return found.data.decode(errors="replace") if found and found.kind == text else None

        try:
            return await asyncio.to_thread(fetch)
        except TimeoutError:
            raise owner_not_responding("read") from None

    async def is_secret(self) -> bool:
        def look() -> bool:
            reader = self._reader = self._reader or SelectionReader(self._environ, "CLIPBOARD", _MARK_SECONDS)
            if reader.new_owners() or self._is_secret is None:
                self._is_secret = False
                with suppress(TimeoutError):
                    self._is_secret = reader.is_secret()
            return self._is_secret

        async with self._reading:
            return await asyncio.to_thread(look)

    async def write(self, text: str) -> None:
        await self.put(Put(Text(text)))

    async def put(self, request: Put) -> None:
        _, writer = await self._ask(request)
        writer.close()

    def lend(self, window: Window, text: str, html: str | None) -> AbstractAsyncContextManager[WaitForPaste]:
        return self.lend_content(window, Text(text, html))

    @asynccontextmanager
    async def lend_content(self, window: Window, content: Text | Content | None) -> AsyncIterator[WaitForPaste]:
        """The loan outlasts the block for as long as the app may still ask for it."""
        if (pid := window.app.pid) is None:
            raise Unavailable("the window's process is not known, so its paste can't be told from the user's")
        selections = self._toolkits.of(window.id, pid).paste_selections
        reader, writer = await self._ask(Lend(content, pid, selections, self._proxy))
        was_used = False

        async def fetched() -> None:
            nonlocal was_used
            was_used = True
            await fetches(reader)

        try:
            yield fetched
        except (Failed, asyncio.CancelledError):
            was_used = True
            raise
        finally:
            with closing(writer), suppress(OSError):
                writer.write(encode("used" if was_used else "unused"))
                await reader.read()

    async def _ask(self, request: Lend | Put) -> Streams:
        for _ in range(_ATTEMPTS):
            reader, writer = await self._connect()
            try:
                writer.write(encode(request))
                answer = await receive(reader)
            except asyncio.CancelledError:
                writer.write(encode("unused"))
                writer.close()
                raise
            if answer == ("ready",):
                return reader, writer
            writer.close()
            if answer:
                raise _refusal(answer[0])
        raise Failed("no_desktop", "Pillion's clipboard process ended, and may have changed the clipboard")

    async def _connect(self) -> Streams:
        def address() -> bytes:
            with closing(Display(self._environ)) as display:
                keeper = display.selection_owner(ADDRESS)
                return display.property(keeper, ADDRESS) if keeper else b""

        if path := await asyncio.to_thread(address):
            with suppress(OSError):
                return await asyncio.open_unix_connection(path.decode())
        return await spawn(_KEEPER, self._environ, quiet=True)


def _refusal(answer: str) -> Refused:
    if answer == "secret":
        return secret_in_the_way()
    if answer == "changing":
        return Refused("user_active", "the user is copying; try again")
    if answer == "busy":
        return Refused("app_not_responding", "the app has not yet taken an earlier paste; try again later")
    return owner_not_responding("saved; use type_text or set_value")
