"""What the clipboards of X11 and Wayland share. In both, a process of ours serves the content, and may outlive us."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from pillion.backends.linux.ipc import receive
from pillion.contract.errors import Refused

_FETCH_SECONDS = 2.0
"""Seconds that an app has to ask for what it was told to paste."""
_NEXT_FORMAT_SECONDS = 0.08
NOT_CONTENT = ("TARGETS", "MULTIPLE", "TIMESTAMP", "SAVE_TARGETS", "DELETE", "INSERT_PROPERTY", "INSERT_SELECTION")
"""These are listed among an owner's formats, but are requests. GTK lists them on Wayland too."""
SECRET_MARK = "x-kde-passwordManagerHint"
"""The format that password managers offer beside a secret, on every desktop."""

WaitForPaste = Callable[[], Awaitable[None]]


def owner_not_responding(doing: str) -> Refused:
    why = f"the app that owns the clipboard does not answer, so its content can't be {doing}"
    return Refused("app_not_responding", why)


async def fetches(server: asyncio.StreamReader) -> None:
    """Waits until the server has told of a fetch and no other follows, or the app has taken too long."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_FETCH_SECONDS) as timeout:
            while await receive(server):
                timeout.reschedule(asyncio.get_running_loop().time() + _NEXT_FORMAT_SECONDS)
