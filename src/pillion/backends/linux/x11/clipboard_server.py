"""The process that owns the clipboard for us. It outlives its host, and ends when something else is copied.

The host sends (content, html, selections, borrowers, replacing) on standard input, a socket. The content is text, or
ready formats. With no borrowers it is simply the clipboard, unless `replacing` names a window that no longer owns it.
Otherwise only those processes are given it, while all others go on getting what was there; and when the host hangs up
or takes too long, what was there is all that is left. Only a paste that was sent and has not been fetched is still
owed: a busy app gets the loan whenever it asks, and never the person's content in its place.
"""

import asyncio
import os
from contextlib import suppress

import xcffib
from xcffib import xproto

from pillion.backends.linux.ipc import connect_to_parent, encode, receive
from pillion.backends.linux.x11.display import Display, XError
from pillion.backends.linux.x11.selection import Content, Selections, text_content

_LOCK = "_PILLION_CLIPBOARD_LOCK"
_MAX_LEND_SECONDS = 10.0
_LATE_FORMATS_SECONDS = 1.0
"""How long an app that has fetched a late paste may take to ask for its other formats."""


class ClipboardServer:
    def __init__(self, writer: asyncio.StreamWriter) -> None:
        self._display, self._writer = Display(os.environ), writer
        self._selections = Selections(self._display)
        self._content: dict[int, Content] = {}
        self._lent: Content = {}
        self._pasting_pids: list[int] = []
        self._is_pasting = self._was_fetched = False
        self._replaced = asyncio.Event()

    async def serve(self, reader: asyncio.StreamReader) -> None:
        display, selections = self._display, self._selections
        content, html, names, self._pasting_pids, replacing = await receive(reader)
        while not display.acquire_selection(_LOCK, selections.window):
            await asyncio.sleep(0.01)
        if isinstance(content, str):
            content = text_content(display, content, html)
        if replacing and display.selection_owner("CLIPBOARD") not in (replacing, 0):
            self._writer.write(encode("ready"))
            return
        try:
            self._content = {
                display.atom(name): selections.snapshot(name) if self._pasting_pids else content for name in names
            }
        except TimeoutError:
            self._writer.write(encode("silent"))
            return
        self._lent = content if self._pasting_pids else {}
        for selection in self._content:
            display.core.SetSelectionOwner(selections.window, selection, 0)
        display.focus()
        self._writer.write(encode("ready"))
        asyncio.get_running_loop().add_reader(display.connection.get_file_descriptor(), self._dispatch)
        self._dispatch()
        # A loan that an app has copied over ends at once, as the lock is needed to put the person's content back.
        endings = [asyncio.ensure_future(self._hear_host(reader)), asyncio.ensure_future(self._replaced.wait())]
        await asyncio.wait(endings, timeout=_MAX_LEND_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        if self._was_fetched or not self._is_pasting:
            self._lent = {}
        display.focus()
        self._dispatch()
        for selection, saved in list(self._content.items()):
            # Owned afresh, so that apps forget which formats the loan had.
            display.core.SetSelectionOwner(selections.window if saved or self._lent else 0, selection, 0)
        display.release_selection(_LOCK)
        display.focus()
        self._writer.close()
        self._dispatch()
        await self._replaced.wait()

    async def _hear_host(self, reader: asyncio.StreamReader) -> None:
        """Until it hangs up. Its only message says that it has sent a paste."""
        while await receive(reader):
            self._is_pasting = True

    def _note_fetch(self) -> None:
        self._was_fetched = True
        if self._writer.is_closing():
            asyncio.get_running_loop().call_later(_LATE_FORMATS_SECONDS, self._lent.clear)
        else:
            self._writer.write(encode("fetched"))

    def _dispatch(self) -> None:
        try:
            while self._display.connection.flush() and (event := self._display.connection.poll_for_event()) is not None:
                with suppress(XError):
                    self._on_event(event)
        except xcffib.ConnectionException:
            os._exit(0)

    def _on_event(self, event: object) -> None:
        if isinstance(event, xproto.SelectionRequestEvent):
            is_pasting = bool(self._lent) and self._display.pid(event.requestor) in self._pasting_pids
            content = self._lent if is_pasting else self._content.get(event.selection, {})
            if self._selections.answer(event, content) and is_pasting:
                self._note_fetch()
        elif isinstance(event, xproto.PropertyNotifyEvent):
            self._selections.continue_transfer(event)
        elif isinstance(event, xproto.SelectionClearEvent):
            self._content.pop(event.selection, None)
            if not self._content:
                self._replaced.set()


async def _main() -> None:
    reader, writer = await connect_to_parent()
    await ClipboardServer(writer).serve(reader)


if __name__ == "__main__":
    asyncio.run(_main())
