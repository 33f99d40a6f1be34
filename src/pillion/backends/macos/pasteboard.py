"""The general pasteboard, which is lent for a paste and then restored whole."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, cast

from pillion.backends.macos import mainloop
from pillion.backends.macos.frameworks import AppKit
from pillion.backends.macos.lock import desktop_lock
from pillion.backends.model import Window, after_sending, concealed_clipboard
from pillion.backends.pacing import poll
from pillion.backends.protocols import Copy

_FETCH_SECONDS = 2.0
# An app that has fetched one format may come back for another.
_GRACE_SECONDS = 0.15
# The pasteboard doesn't tell when data that is already there is read.
_PASTE_SECONDS = 0.3
# Clipboard managers leave alone what has this type.
_TRANSIENT = "org.nspasteboard.TransientType"
# Password managers mark their secrets with this type.
_CONCEALED = "org.nspasteboard.ConcealedType"

_Items = list[dict[str, Any]]


class PillionPasteboardOwner(AppKit.NSObject):  # type: ignore[misc]
    """Provides the content only when an app asks for it, which shows that the paste has been read."""

    content: dict[str, str]
    fetched = False

    def pasteboard_provideDataForType_(self, board: AppKit.NSPasteboard, kind: str) -> None:
        if kind in self.content:
            board.setString_forType_(self.content[kind], kind)
            self.fetched = True


class MacClipboard:
    async def read(self) -> str | None:
        def text() -> str | None:
            board = AppKit.NSPasteboard.generalPasteboard()
            if _CONCEALED in (board.types() or ()):
                raise concealed_clipboard()
            found = board.stringForType_(AppKit.NSPasteboardTypeString)
            return None if found is None else str(found)

        async with desktop_lock():
            return await mainloop.call(text)

    async def is_secret(self) -> bool:
        return await mainloop.call(lambda: _CONCEALED in (AppKit.NSPasteboard.generalPasteboard().types() or ()))

    async def write(self, text: str) -> None:
        def put() -> None:
            board = AppKit.NSPasteboard.generalPasteboard()
            board.clearContents()
            board.setString_forType_(text, AppKit.NSPasteboardTypeString)

        async with desktop_lock():
            # Refuses if the main thread is stuck. Once `put` has begun, a timeout can't stop it.
            await mainloop.call(lambda: None)
            with after_sending():
                await mainloop.call(put)

    @contextlib.asynccontextmanager
    async def lend(self, window: Window, text: str, html: str | None) -> AsyncIterator[Callable[[], Awaitable[None]]]:
        owner = PillionPasteboardOwner.alloc().init()
        owner.content = {str(AppKit.NSPasteboardTypeString): text}
        if html is not None:
            # Without this, AppKit reads the markup as Latin-1.
            owner.content[str(AppKit.NSPasteboardTypeHTML)] = f'<meta charset="utf-8">{html}'
        lent: list[tuple[_Items, int]] = []

        def promise() -> None:
            board = AppKit.NSPasteboard.generalPasteboard()
            saved = _save(board)
            board.declareTypes_owner_([*owner.content, _TRANSIENT], owner)
            board.setString_forType_("", _TRANSIENT)
            lent.append((saved, board.changeCount()))

        def restore() -> None:
            board = AppKit.NSPasteboard.generalPasteboard()
            for saved, count in lent:
                if board.changeCount() == count:
                    _restore(board, saved)

        async def fetched() -> None:
            await poll(lambda: mainloop.call(lambda: owner.fetched), _FETCH_SECONDS)
            await asyncio.sleep(_GRACE_SECONDS)

        async with desktop_lock():
            try:
                await mainloop.call(promise)
                yield fetched
            finally:
                await asyncio.shield(mainloop.call(restore))


class MacCountedClipboard:
    async def change_count(self) -> int:
        return await mainloop.call(lambda: int(AppKit.NSPasteboard.generalPasteboard().changeCount()))

    async def save(self) -> Copy:
        def saved() -> Copy:
            board = AppKit.NSPasteboard.generalPasteboard()
            text = board.stringForType_(AppKit.NSPasteboardTypeString)
            return Copy(_save(board), None if text is None else str(text), _CONCEALED in (board.types() or ()))

        async with desktop_lock():
            return await mainloop.call(saved)

    async def restore(self, copy: Copy) -> None:
        async with desktop_lock():
            await mainloop.call(lambda: _restore(AppKit.NSPasteboard.generalPasteboard(), cast(_Items, copy.formats)))

    async def may_be_from(self, window: Window) -> bool:
        """The pasteboard doesn't tell who wrote to it."""
        return True

    @contextlib.asynccontextmanager
    async def lend_copy(self, window: Window, copy: Copy) -> AsyncIterator[Callable[[], Awaitable[None]]]:
        async with desktop_lock():
            theirs = await self.save()
            await self.restore(copy)
            count = await self.change_count()
            try:
                yield lambda: asyncio.sleep(_PASTE_SECONDS)
            finally:
                await asyncio.shield(self._restore_unless_changed(theirs, count))

    async def _restore_unless_changed(self, theirs: Copy, count: int) -> None:
        if await self.change_count() == count:
            await self.restore(theirs)


def _save(board: AppKit.NSPasteboard) -> _Items:
    return [
        {kind: data for kind in item.types() if (data := item.dataForType_(kind)) is not None}
        for item in board.pasteboardItems() or ()
    ]


def _restore(board: AppKit.NSPasteboard, saved: _Items) -> None:
    items = []
    for formats in saved:
        item = AppKit.NSPasteboardItem.alloc().init()
        for kind, data in formats.items():
            item.setData_forType_(data, kind)
        items.append(item)
    board.clearContents()
    if items:
        board.writeObjects_(items)
