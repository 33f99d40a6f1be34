"""The person's focus: kept through a background action or a launch, and given back after one in the foreground."""

import asyncio
import contextvars
import math
import time
from collections.abc import AsyncIterator, Coroutine, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from pillion.backends import desktop_lock
from pillion.backends.linux.toolkits import Toolkit
from pillion.backends.linux.wayland.clipboard import Clipboard
from pillion.backends.linux.wayland.compositor import DESKTOP_HINT, LAUNCHING, Compositor, InputEvent, Snapshot, Surface
from pillion.backends.linux.wayland.gestures import ACTIVATION_SECONDS, POLL, send_keys
from pillion.backends.model import GUARD_SECONDS, Unavailable
from pillion.backends.pacing import poll
from pillion.contract.errors import Failed, Refused
from pillion.folders import process_lock
from pillion.input.gestures import Keys
from pillion.input.keys import Chord

_ACTION_SECONDS, _LAUNCH_SECONDS = 3.0, 15.0
"""How long after an action, or a launch, new windows are kept from taking the focus."""
MENU_SECONDS = 20.0
"""How long a window stays in front because its menu is open."""
_MAX_MENU_DEPTH = 4


class _Raised(NamedTuple):
    before: Snapshot
    surface: Surface
    toolkit: Toolkit


class FocusManager:
    """Owns the desktop lock, the tasks that follow an action or a launch, and a window left in front for its menu."""

    def __init__(self, environ: Mapping[str, str], compositor: Compositor) -> None:
        self._compositor = compositor
        display = Path(environ["WAYLAND_DISPLAY"]).name
        self._lock_file = Path(environ.get("XDG_RUNTIME_DIR", "/tmp"), f"pillion-{display}.lock")
        self._tasks: set[asyncio.Task[None]] = set()
        self._open_menu: tuple[_Raised, asyncio.Task[None]] | None = None
        self._launch: asyncio.Task[None] | None = None
        self.in_front = False
        self._left_front_at = -math.inf
        self.clipboard: Clipboard | None = None
        """If its loans depend on which window has the focus."""

    def was_in_front_within(self, seconds: float) -> bool:
        return self.in_front or time.monotonic() < self._left_front_at + seconds

    def lock(self) -> AbstractAsyncContextManager[None]:
        return desktop_lock.hold(lambda: process_lock(self._lock_file, timeout=0))

    async def release(self) -> None:
        """Ends the background tasks, and puts back a window that was left in front for its menu."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        if raised := self._take_open_menu():
            with suppress(Unavailable, Refused):
                async with self.lock():
                    await self._close_and_restore(raised)

    async def launching(self) -> None:
        """The next new window counts as the app's, since the launched process may hand over to another."""

        async def appeared() -> bool:
            new = [own for own in (await compositor.snapshot()).surfaces if not before.find(own.key)]
            if new and new[0].pid:
                await compositor.keep_focus(new[0].pid, _ACTION_SECONDS)
            return bool(new)

        async def wait_for_window() -> None:
            await poll(appeared, _LAUNCH_SECONDS, 5 * POLL)
            await compositor.keep_focus(LAUNCHING, 0)

        compositor = self._compositor
        if self._launch:
            # Otherwise the end of the earlier launch would end this one's protection too.
            self._launch.cancel()
        await compositor.before_launch()
        before = await compositor.snapshot()
        await compositor.keep_focus(LAUNCHING, _LAUNCH_SECONDS)
        self._launch = self._spawn(wait_for_window())

    async def activate(self, surface: Surface) -> None:
        async with self.lock():
            await self.release()
            await self._compositor.keep_focus(LAUNCHING, 0)
            await self._bring_to_front(surface)

    @asynccontextmanager
    async def in_background(self, surface: Surface, toolkit: Toolkit) -> AsyncIterator[None]:
        compositor = self._compositor
        before = await compositor.snapshot()
        if surface.pid is None or before.is_active(surface.pid):
            yield
            return
        await compositor.keep_focus(surface.pid, GUARD_SECONDS, old_windows=True)
        try:
            yield
        finally:
            # From now on only new windows are held back, as the person may click on an existing one.
            with suppress(Unavailable, Refused):
                await compositor.keep_focus(surface.pid, _ACTION_SECONDS)
        if compositor.menus_take_keys and not before.has_menu(surface):
            if await self._close_background_menu(surface, toolkit):
                why = f"it opened a menu, which was closed again, as {compositor.name} gives it the user's keyboard"
                raise Failed(
                    "background_unavailable",
                    f"{why}. Name an item in invoke_menu, or use foreground if the user agrees",
                )
            # A menu can open after the action has ended.
            self._spawn(poll(lambda: self._close_background_menu(surface, toolkit), _ACTION_SECONDS, 3 * POLL))

    @asynccontextmanager
    async def in_foreground(self, surface: Surface, toolkit: Toolkit) -> AsyncIterator[None]:
        async with self.lock():
            earlier = self._take_open_menu()
            if earlier and earlier.surface.pid != surface.pid:
                await self._close_and_restore(earlier)
                earlier = None
            before = await self._compositor.snapshot()
            raised = _Raised(earlier.before if earlier and before.is_active(surface.pid) else before, surface, toolkit)
            try:
                await self._bring_to_front(surface)
                self.in_front = True
                yield
            finally:
                self.in_front, self._left_front_at = False, time.monotonic()
                with suppress(Unavailable, Refused):
                    await self._finish(raised, before)
                    if self.clipboard and not (await self._compositor.snapshot()).is_active(surface.pid):
                        await self.clipboard.end_loans()

    def _spawn(self, work: Coroutine[None, None, object]) -> asyncio.Task[None]:
        async def quietly() -> None:
            with suppress(Unavailable, Refused):
                await work

        # In a new context, so that the task does not count as a holder of the desktop lock.
        self._tasks.add(task := asyncio.create_task(quietly(), context=contextvars.Context()))
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: work.close())
        return task

    async def _close_background_menu(self, surface: Surface, toolkit: Toolkit) -> bool:
        def is_open(now: Snapshot) -> bool:
            return now.has_menu(surface) and not now.is_active(surface.pid)

        if not is_open(await self._compositor.snapshot()):
            return False
        async with self.lock():
            if is_open(before := await self._compositor.snapshot()):
                await self._bring_to_front(surface)
                await self._close_and_restore(_Raised(before, surface, toolkit))
        return True

    async def _bring_to_front(self, surface: Surface) -> None:
        if surface.pid and self.clipboard:
            await self.clipboard.require_settled(surface.pid)
        if surface.pid:
            await self._compositor.keep_focus(surface.pid, 0)
        if not await self._is_active(surface):
            await self._compositor.activate(surface)
        if not await poll(lambda: self._is_active(surface), ACTIVATION_SECONDS):
            raise Refused("unsupported", f"the window did not come forward; is the screen locked? {DESKTOP_HINT}")

    async def _finish(self, raised: _Raised, before: Snapshot) -> None:
        now = await self._compositor.snapshot()
        if before.pointer and now.pointer != before.pointer:
            async with self._compositor.seat(raised.surface, raised.toolkit, foreground=True, keys=False) as seat:
                await seat.emit([InputEvent("move", *before.pointer)])
        if now.has_menu(raised.surface) and raised.before.active and not raised.before.is_active(raised.surface.pid):
            # Restoring the focus would close the menu or leave it the keyboard, and the next call may choose from it.
            self._open_menu = raised, self._spawn(self._restore_after_menu(raised))
        else:
            await self._restore(raised)

    async def _restore_after_menu(self, raised: _Raised) -> None:
        await poll(lambda: self._has_no_menu(raised.surface), MENU_SECONDS, 5 * POLL)
        async with self.lock():
            self._open_menu = None
            await self._close_and_restore(raised)

    def _take_open_menu(self) -> _Raised | None:
        if self._open_menu is None:
            return None
        (raised, task), self._open_menu = self._open_menu, None
        task.cancel()
        return raised

    async def _close_and_restore(self, raised: _Raised) -> None:
        """Closes the window's menus and restores the window order, unless the person has switched to another app."""
        if not (await self._compositor.snapshot()).is_active(raised.surface.pid):
            return
        for _ in range(_MAX_MENU_DEPTH):
            if await self._has_no_menu(raised.surface):
                break
            with suppress(Unavailable, Failed):
                async with self._compositor.seat(raised.surface, raised.toolkit, foreground=True, keys=True) as seat:
                    await send_keys(self._compositor, seat, Keys(Chord("Escape")))
            await asyncio.sleep(20 * POLL)
        await self._restore(raised)

    async def _restore(self, raised: _Raised) -> None:
        compositor, (before, surface, _) = self._compositor, raised
        if (earlier := before.find(surface.key)) and earlier.hidden == "minimized":
            await compositor.minimize(surface)
        if (active := before.active) and active.key != surface.key:
            now = await compositor.snapshot()
            for other in (*reversed(before.covering(surface.key)), active):
                if now.find(other.key):
                    await compositor.activate(other)
            await poll(lambda: self._is_active(active), ACTIVATION_SECONDS)
            if surface.pid and surface.pid != active.pid:
                await compositor.keep_focus(surface.pid, _ACTION_SECONDS)

    async def _is_active(self, surface: Surface) -> bool:
        return (active := (await self._compositor.snapshot()).active) is not None and active.key == surface.key

    async def _has_no_menu(self, surface: Surface) -> bool:
        return not (await self._compositor.snapshot()).has_menu(surface)
