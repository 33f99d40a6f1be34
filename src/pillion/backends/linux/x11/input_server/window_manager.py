"""Requests to the window manager."""

from itertools import pairwise

from xcffib import xproto

from pillion.backends.linux.x11.input_server.connection import AsyncDisplay

PAGER = 2
"""The source, in a request to the window manager, that stands for the person's own wish."""
ICONIC = 3
OWN_REQUEST = 0x50494C4C
"""Marks a request as one that only puts things back."""


def activate(display: AsyncDisplay, window: int, *, own: bool = True) -> None:
    display.message(window, "_NET_ACTIVE_WINDOW", [PAGER, 0, 0, 0, OWN_REQUEST if own else 0])


def restack(display: AsyncDisplay, window: int, sibling: int, mode: int) -> None:
    """Does nothing if the sibling has closed: Openbox crashes on one that it no longer manages."""
    # The window manager's own list lags behind the server. The grab keeps the answer true until the request is queued.
    with display.watchdog.armed(), display.server_grabbed():
        if display.viewable(sibling) or display.numbers(sibling, "WM_STATE")[:1] == [ICONIC]:
            display.message(window, "_NET_RESTACK_WINDOW", [PAGER, sibling, mode])


def restack_all(display: AsyncDisplay, order: list[int]) -> None:
    """Lowest first. Each must be asked for, as Openbox sends a window to the bottom whichever it is to be below."""
    for window, above in reversed(list(pairwise(order))):
        restack(display, window, above, xproto.StackMode.Below)
