"""Hands clipboard content to a holder: a process of ours that serves it, and may outlive us."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress

from pillion.backends.linux.ipc import encode, receive, spawn
from pillion.contract.errors import Failed, Refused

_FETCH_SECONDS = 2.0
"""Seconds that an app has to ask for what it was told to paste."""
_NEXT_FORMAT_SECONDS = 0.08
SECRET_MARK = "x-kde-passwordManagerHint"
"""The format that password managers offer beside a secret, on every desktop."""

WaitForPaste = Callable[[], Awaitable[None]]


def owner_not_responding(doing: str) -> Refused:
    why = f"the app that owns the clipboard does not answer, so its content can't be {doing}"
    return Refused("app_not_responding", why)


@asynccontextmanager
async def serving(module: str, environ: Mapping[str, str], *request: object) -> AsyncIterator[WaitForPaste]:
    """Starts a clipboard server with the request. At the end of the block, it restores a clipboard that was lent."""

    async def fetched() -> None:
        writer.write(encode("pasting"))
        with suppress(TimeoutError):
            async with asyncio.timeout(_FETCH_SECONDS) as timeout:
                while await receive(reader):
                    timeout.reschedule(asyncio.get_running_loop().time() + _NEXT_FORMAT_SECONDS)

    reader, writer = await spawn(module, environ, quiet=True)
    try:
        writer.write(encode(*request))
        if (answer := await receive(reader)) is None:
            raise Failed("no_desktop", "Pillion's clipboard process ended, and may have changed the clipboard")
        if answer != ("ready",):
            raise owner_not_responding("saved; use type_text or set_value")
        try:
            yield fetched
        finally:
            # It may have ended already, as something else was copied.
            with suppress(OSError):
                writer.write_eof()
                await reader.read()
    finally:
        writer.close()
