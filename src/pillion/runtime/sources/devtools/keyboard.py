"""Sends keys and text to a page. The page sees trusted events."""

import asyncio
import re
from contextlib import suppress

from pillion.backends.model import Unavailable, after_sending, after_typing
from pillion.input.keys import Chord
from pillion.runtime.sources.devtools import keys
from pillion.runtime.sources.devtools.page import Page

MOST_KEYS = 40
"""A longer line is inserted at once. A shorter one is typed, since code and search fields act on each key."""
_COMPOSING = 229
"""The key code with which input methods and on-screen keyboards enter text."""


async def press(page: Page, chord: Chord) -> None:
    down, up = keys.events(chord)
    if await page.send("Input.dispatchKeyEvent", **down) is not None and not page.dialog:
        with after_sending():
            await page.send("Input.dispatchKeyEvent", **up)


async def type_text(page: Page, text: str) -> None:
    done = 0
    for piece in re.findall(r"[^\n\t]+|.", text, re.DOTALL):
        with after_typing(done):
            is_inserted = len(piece) > MOST_KEYS and await page.run("focusTakesText")
            if is_inserted:
                await _insert(page, piece)
                done += len(piece)
        for character in "" if is_inserted else piece:
            with after_typing(done):
                await press(page, keys.typed(character))
            done += 1


async def fill(page: Page, element: object, text: str) -> str:
    """Gives the field's id."""
    field, has_focus = await page.run("selectAllIn", element, False)
    try:
        if not has_focus:
            # An inactive page holds its focus events back, so a handler that moves the focus would run too late.
            await page.ask_browser("Emulation.setFocusEmulationEnabled", enabled=True)
            await page.run("selectAllIn", field, True)
        if not await page.run("isFocused", field):
            raise Unavailable("the field did not keep the focus")
        await _insert(page, text)
    finally:
        if not has_focus:
            with suppress(Unavailable):
                await page.ask_browser("Emulation.setFocusEmulationEnabled", enabled=False)
    return str(field)


async def _insert(page: Page, text: str) -> None:
    """A key that does nothing follows the text, for a page that looks at its field only when a key comes."""
    key = {"key": "Unidentified", "windowsVirtualKeyCode": _COMPOSING}

    async def press_key() -> None:
        with suppress(Unavailable):
            await asyncio.gather(
                *(page.send("Input.dispatchKeyEvent", type=kind, **key) for kind in ("rawKeyDown", "keyUp"))
            )

    # Requests reach the page in their order, so the key need not wait for the text's answer.
    await asyncio.gather(page.send("Input.insertText", text=text), press_key())
