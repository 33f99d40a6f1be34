"""The clipboard. What is put there is the system's to keep, so it outlives this process."""

import asyncio
import contextlib
import ctypes
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AbstractAsyncContextManager
from typing import TypeVar, cast

from pillion.backends.model import APP_PATIENCE, Window, after_sending, concealed_clipboard
from pillion.backends.protocols import Copy
from pillion.backends.windows.win32 import constants as c
from pillion.backends.windows.win32 import encoding, handles, threads
from pillion.backends.windows.win32.api import api
from pillion.backends.windows.win32.lock import desktop_lock
from pillion.backends.windows.win32.pump import Pump
from pillion.contract.errors import Refused

T = TypeVar("T")
Content = dict[int, bytes]

_OPEN_SECONDS = 1.0
_PASTE_SECONDS = 0.3
"""Windows doesn't tell when data that is already rendered is fetched."""
_MAX_BYTES = 256 << 20
# These are handles to drawing objects. Windows makes the first three again from the formats that are kept.
_NOT_MEMORY = {c.CF_BITMAP, c.CF_PALETTE, c.CF_METAFILEPICT, *range(c.CF_OWNERDISPLAY, c.CF_GDIOBJLAST + 1)}
# These point into the process that copied, and are void once it no longer owns the clipboard.
_OLE = ("DataObject", "Ole Private Data")
_UNMONITORED = "ExcludeClipboardContentFromMonitorProcessing"
_OUR_MARK = b"Pillion"
"""That format may hold anything. With this, it only keeps a paste out of the history, and marks no secret."""


@contextlib.contextmanager
def _opened(hwnd: int) -> Iterator[None]:
    deadline = time.monotonic() + _OPEN_SECONDS
    while not api.OpenClipboard(hwnd):
        if time.monotonic() > deadline:
            raise Refused("timeout", "another app is holding the clipboard open; try again")
        time.sleep(0.01)
    try:
        yield
    finally:
        api.CloseClipboard()


def _get(kind: int) -> bytes | None:
    if not (handle := api.GetClipboardData(kind)):
        return None
    if kind == c.CF_ENHMETAFILE:
        buffer = ctypes.create_string_buffer(api.GetEnhMetaFileBits(handle, 0, None))
        api.GetEnhMetaFileBits(handle, len(buffer), buffer)
        return buffer.raw
    if (size := api.GlobalSize(handle)) > _MAX_BYTES:
        raise Refused("too_large", "the clipboard holds too much to put back afterwards; use type_text or set_value")
    if not (address := api.GlobalLock(handle)):
        return None
    data = ctypes.string_at(address, size)
    api.GlobalUnlock(handle)
    return data


def _all_formats() -> Content:
    content, kind, skipped = {}, 0, _NOT_MEMORY | set(map(api.RegisterClipboardFormatW, _OLE))
    while kind := api.EnumClipboardFormats(kind):
        if kind not in skipped and (data := _get(kind)) is not None:
            content[kind] = data
    return content


def _replace(content: Content) -> None:
    api.EmptyClipboard()
    for kind, data in content.items():
        if kind == c.CF_ENHMETAFILE:
            api.SetClipboardData(kind, api.SetEnhMetaFileBits(len(data), data))
        elif address := api.GlobalLock(handle := api.GlobalAlloc(c.GMEM_MOVEABLE, len(data))):
            ctypes.memmove(address, data, len(data))
            api.GlobalUnlock(handle)
            if not api.SetClipboardData(kind, handle):
                api.GlobalFree(handle)


def _text(text: str) -> Content:
    return {c.CF_UNICODETEXT: (encoding.with_lf(text).replace("\n", "\r\n") + "\0").encode("utf-16-le")}


def _unrecorded(content: Content) -> Content:
    """Marked so that it enters neither the clipboard's history nor the cloud."""
    mark = api.RegisterClipboardFormatW(_UNMONITORED)
    return content and content | {mark: content.get(mark, _OUR_MARK)}


def _is_secret() -> bool:
    names = (_UNMONITORED, "CanIncludeInClipboardHistory")
    mark, history = (_get(api.RegisterClipboardFormatW(name)) for name in names)
    return (mark is not None and not mark.startswith(_OUR_MARK)) or bool(history and not any(history[:4]))


def _public_text() -> str | None:
    if _is_secret():
        raise concealed_clipboard()
    return _decoded(_get(c.CF_UNICODETEXT))


def _decoded(data: bytes | None) -> str | None:
    return None if data is None else encoding.with_lf(data.decode("utf-16-le", "replace").partition("\0")[0])


class WinClipboard:
    def __init__(self, pump: Pump) -> None:
        self._owner = pump.hwnd

    async def _while_open(self, job: Callable[[], T], *, writes: bool = False) -> T:
        def work() -> T:
            with _opened(self._owner):
                return job()

        try:
            return await threads.run(work, APP_PATIENCE)
        except TimeoutError:
            # The worker goes on once that app answers.
            with after_sending(writes):
                raise threads.not_responding("the app that copied last") from None

    async def read(self) -> str | None:
        async with desktop_lock():
            return await self._while_open(_public_text)

    async def is_secret(self) -> bool:
        return await self._while_open(_is_secret)

    async def write(self, text: str) -> None:
        async with desktop_lock():
            await self._while_open(lambda: _replace(_text(text)), writes=True)

    async def change_count(self) -> int:
        return int(api.GetClipboardSequenceNumber())

    async def save(self) -> Copy:
        def saved() -> Copy:
            content = _all_formats()
            return Copy(content, _decoded(content.get(c.CF_UNICODETEXT)), _is_secret())

        async with desktop_lock():
            return await self._while_open(saved)

    async def restore(self, copy: Copy) -> None:
        async with desktop_lock():
            await self._while_open(lambda: _replace(_unrecorded(cast(Content, copy.formats))), writes=True)

    async def may_be_from(self, window: Window) -> bool:
        """The owner may be a hidden window of a helper process, so only the app in front is known to be another."""
        owner, front = (hwnd and handles.pid_of(hwnd) for hwnd in (api.GetClipboardOwner(), api.GetForegroundWindow()))
        return not owner or owner != front or owner == handles.pid_of(window.id)

    def lend(
        self, window: Window, text: str, html: str | None
    ) -> AbstractAsyncContextManager[Callable[[], Awaitable[None]]]:
        markup = {api.RegisterClipboardFormatW("HTML Format"): encoding.html_clipping(html)} if html else {}
        return self.lend_copy(window, Copy(_text(text) | markup, text))

    @contextlib.asynccontextmanager
    async def lend_copy(self, window: Window, copy: Copy) -> AsyncIterator[Callable[[], Awaitable[None]]]:
        ours = cast(Content, copy.formats)

        def restore() -> None:
            # Once the person copies, their app is the owner.
            if api.GetClipboardOwner() == self._owner:
                _replace(_unrecorded(saved))

        async def restore_after_write() -> None:
            # A worker can't be cancelled, and must not put our content there after the person's is back.
            await asyncio.wait([putting])
            await self._while_open(restore)

        async with desktop_lock():
            saved = await self._while_open(_all_formats)
            putting = asyncio.create_task(self._while_open(lambda: _replace(_unrecorded(ours))))
            try:
                await asyncio.shield(putting)
                yield lambda: asyncio.sleep(_PASTE_SECONDS)
            finally:
                await asyncio.shield(restore_after_write())
