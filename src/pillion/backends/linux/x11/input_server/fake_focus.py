"""Makes a background window believe that it has the focus, so that it takes keys and reports its focused element.

An app that believes so also claims the input method's one focus. While an engine is on, a window is therefore told so
only between two of the person's words, and only for one action.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from pillion.backends.linux.x11.input_server.composition import Composition
from pillion.backends.linux.x11.input_server.connection import AsyncDisplay
from pillion.backends.linux.x11.input_server.hold import RELEASE_SECONDS, Hold
from pillion.backends.linux.x11.input_server.keyboard import KEYSTROKE_SECONDS, send_focus_event
from pillion.backends.linux.x11.input_server.messages import TargetWindow
from pillion.backends.model import Unavailable
from pillion.contract.errors import Refused

_FAKE_FOCUS_SECONDS = 30.0
"""Seconds after an action for which its window goes on believing that it has the focus.

Losing it sooner would close its menus and cancel an edit that the next action is to finish.
"""
_WORD_SECONDS = 1.0
"""Seconds that an action waits for the end of a word, before it goes on without the focus."""
_SETTLE_SECONDS = 0.25


class FakeFocus:
    def __init__(
        self,
        display: AsyncDisplay,
        hold: Hold,
        composition: Composition,
        targets: dict[int, TargetWindow],
        unfinished_text: Callable[[], str],
    ) -> None:
        """`targets` is kept up to date with the windows that have been acted on, and not yet told that it is over."""
        self._display, self._composition, self._targets = display, composition, targets
        self._hold = hold
        self._unfinished_text = unfinished_text
        self._timers: dict[int, asyncio.TimerHandle] = {}

    @asynccontextmanager
    async def given(self, target: TargetWindow) -> AsyncIterator[None]:
        display, window = self._display, target.id
        for other in list(self._targets.values()):
            if other.id != window and display.same_client(other.id, window):
                # Qt answers the loss of the focus by activating its modal dialog.
                with suppress(Refused):
                    await self._take_between_words(other, _WORD_SECONDS)
                self.end(other)
        if timer := self._timers.pop(window, None):
            timer.cancel()
        self._targets[window] = target
        try:
            if self._composition.engine:
                await self._give_between_words(target, _WORD_SECONDS)
            else:
                # Swing answers by taking the real focus, which would cancel a dead key.
                await display.until(lambda: not self._unfinished_text(), _SETTLE_SECONDS)
                send_focus_event(display, target, gained=True)
                if timer is None:
                    await display.wait_until_read(window, 0.3)
            yield
        finally:
            self._timers[window] = asyncio.get_running_loop().call_later(_FAKE_FOCUS_SECONDS, self.end, target)
            if self._composition.engine and not display.popups(window):
                with suppress(Refused):
                    await self._take_between_words(target, _WORD_SECONDS)

    @asynccontextmanager
    async def withdrawn(self, target: TargetWindow) -> AsyncIterator[None]:
        """Within the block, the app keeps its keys from the input method."""
        display = self._display
        if target.id in display.ancestry(display.focus()):
            raise Unavailable("the window has just got the focus, so the input method would convert the keys")
        await self._take_between_words(target, RELEASE_SECONDS)
        await display.wait_until_read(target.id)
        yield
        await display.wait_until_read(target.id)
        await self._give_between_words(target, 0)

    @asynccontextmanager
    async def between_words(
        self, target: TargetWindow, seconds: float = RELEASE_SECONDS, *, deferred: bool = False
    ) -> AsyncIterator[None]:
        """Holds the person's keys from the end of a word until the app and the input method are done with the block.

        `deferred` says that the toolkit may act on the block only after a timer of its own.
        """
        display = self._display
        if (engine := self._composition.engine) is None:
            yield
            return
        async with self._hold.intercepted_when(self._unfinished_text, strict=True, seconds=seconds):
            # Keys pass between an app and the engine asynchronously, and go to whichever app has its focus by then.
            await display.wait_until_idle([engine.pid, display.pid(display.focus())], _SETTLE_SECONDS / 2)
            yield
            await display.wait_until_read(target.id, _SETTLE_SECONDS)
            await display.sleep(target.toolkit.deferred_seconds if deferred else 0)
            pids = [engine.pid, display.pid(target.id), display.manager_pid()]
            await display.wait_until_idle(pids, _SETTLE_SECONDS)
            # A dialog that had the real focus for an instant may go on believing so for as long again.
            if (left := display.focus_returned_at + target.toolkit.deferred_seconds - time.monotonic()) > 0:
                await display.sleep(left)
                await display.wait_until_idle(pids, _SETTLE_SECONDS / 2)

    async def blink(self, target: TargetWindow) -> None:
        """Takes the focus away until the app has acted on its loss, and gives it back."""
        display = self._display
        async with self.between_words(target):
            await display.wait_until_read(target.id)
            send_focus_event(display, target, gained=False)
            await display.wait_until_read(target.id)
            await display.sleep(target.toolkit.deferred_seconds)
            await display.wait_until_idle([display.pid(target.id)], _SETTLE_SECONDS)
            send_focus_event(display, target, gained=True)
            await display.wait_until_read(target.id)

    @asynccontextmanager
    async def real_one_lent(self, target: TargetWindow, keys_down: Callable[[], set[int]]) -> AsyncIterator[None]:
        """An app that takes the real focus at the block keeps it until it is idle. The person's keys wait meanwhile."""
        display = self._display
        async with self._hold.intercepted_when(self._unfinished_text, strict=True):
            # A key that stays down would repeat into the app, which must then give the focus back at once.
            if not await display.until(lambda: not keys_down(), KEYSTROKE_SECONDS):
                yield
                return
            display.focus_is_borrowed = True
            try:
                yield
                await display.until(lambda: target.id in display.ancestry(display.focus()), _SETTLE_SECONDS)
                await display.wait_until_idle([display.pid(target.id)], _SETTLE_SECONDS)
            finally:
                display.focus_is_borrowed = False

    def end(self, target: TargetWindow) -> None:
        self._targets.pop(target.id, None)
        if timer := self._timers.pop(target.id, None):
            timer.cancel()
        self._send_focus_out(target)

    async def _give_between_words(self, target: TargetWindow, seconds: float) -> None:
        with suppress(Refused):
            async with self._display.locked(), self.between_words(target, seconds):
                send_focus_event(self._display, target, gained=True)

    async def _take_between_words(self, target: TargetWindow, seconds: float) -> None:
        """Chromium claims the input method's focus once more as it loses its own."""
        if self._composition.engine and target.id in self._display.believing:
            async with (
                self._display.locked(),
                self.between_words(target, seconds, deferred=bool(target.toolkit.accepts_unfocused)),
            ):
                self._send_focus_out(target)

    def _send_focus_out(self, target: TargetWindow) -> None:
        if target.id in self._display.believing and target.id not in self._display.ancestry(self._display.focus()):
            send_focus_event(self._display, target, gained=False)
        self._display.dispatch()
