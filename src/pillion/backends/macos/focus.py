"""The focus: lending it to a window, raising a window for a while, and handing it back when an app takes it."""

import asyncio
import contextlib
import math
import os
import time
from collections.abc import AsyncIterator

from pillion.backends.macos import ax, grants, keyboard, mainloop, private, surfaces, taps
from pillion.backends.macos.frameworks import AppKit, Quartz
from pillion.backends.macos.lock import desktop_lock
from pillion.backends.macos.windows import (
    APP_HIDDEN,
    MINIMIZED,
    MacWindows,
    front_pid,
    pid_of,
    query_windows,
    takes_keys,
)
from pillion.backends.model import App, Unavailable, Window, after_sending
from pillion.backends.pacing import poll
from pillion.contract.errors import PillionError, Refused

_POLL = 0.015
# An app handles its events in order, but changes its key window a little after it is told to.
_BORROW_SECONDS = 0.05
_ACTIVATION_SECONDS = 1.5
# A change of app this soon after a click or Command-Tab is the person's own.
_OWN_SWITCH_SECONDS = 0.5


class FocusManager:
    """Owns the task that hands the focus back to the person, and every deliberate change of the focus."""

    def __init__(self, windows: MacWindows, thread: mainloop.LoopThread) -> None:
        self._windows, self._thread = windows, thread
        self._restorer: asyncio.Task[None] | None = None
        self._tracked: dict[object, tuple[App, float]] = {}
        self._saved_pid: int | None = None
        self._switching = False
        self.raised_window: int | None = None
        """The window that is in front for a `foreground` action."""

    async def has(self, window: Window) -> bool:
        """Whether this is the window to which its app gives keys."""
        number = await ax.in_thread(lambda: _focused_window(pid_of(window)))
        if number is None:
            return not self._windows.siblings(window)
        return number in (window.id, window.owner)

    @contextlib.asynccontextmanager
    async def restoring(self, app: App, linger: float) -> AsyncIterator[None]:
        """Hands the focus back if the app takes it during the block, or within `linger` seconds of its end."""
        saved, token = await front_pid(), object()
        self._tracked[token] = app, math.inf
        if self._restorer is None or self._restorer.done():
            self._saved_pid, self._restorer = saved, asyncio.create_task(self._restore_focus())
        try:
            yield
        finally:
            self._tracked[token] = app, time.monotonic() + linger

    def _tracked_apps(self) -> list[App]:
        self._tracked = {token: held for token, held in self._tracked.items() if time.monotonic() < held[1]}
        return [app for app, _ in self._tracked.values()]

    async def _restore_focus(self) -> None:
        switching = -math.inf
        while self._tracked_apps():
            await asyncio.sleep(_POLL)
            state = Quartz.kCGEventSourceStateCombinedSessionState
            if Quartz.CGEventSourceFlagsState(state) & Quartz.kCGEventFlagMaskCommand:
                switching = time.monotonic()
            front, saved = await front_pid(), self._saved_pid
            if front == saved or self._switching:
                continue
            clicked = Quartz.CGEventSourceSecondsSinceLastEventType(state, Quartz.kCGEventLeftMouseDown)
            deliberate = min(clicked, time.monotonic() - switching) < _OWN_SWITCH_SECONDS
            # An app that is not tracked keeps the focus: the person switched to it, or it is a prompt for them.
            if saved is None or deliberate or not _is_among(front, self._tracked_apps()) or not await _activate(saved):
                self._saved_pid = front

    async def close(self) -> None:
        if self._restorer is not None:
            self._restorer.cancel()
            await asyncio.wait([self._restorer])

    @contextlib.asynccontextmanager
    async def borrow(self, window: Window) -> AsyncIterator[None]:
        """Makes the window's app believe that it is active, with nothing raised."""
        private.require("SLPSPostEventRecordTo")
        if not takes_keys(window):
            raise Unavailable(f"the window is {window.hidden}")
        pid = pid_of(window)
        async with desktop_lock():
            front = await front_pid()
            if front == pid:
                raise Unavailable("the person's focus is in another window of this app")
            await _require_holdable_keys()
            theirs = await ax.in_thread(lambda: _focused_window(front)) if front else None
            # An app that believes it is inactive has no key window, and drops the keys that it gets.
            with taps.keys_deferred(self._thread):
                self._switching = True
                try:
                    if front:
                        private.post_activation(front, theirs or 0, False)
                    if not private.post_activation(pid, window.id, True):
                        raise Unavailable("the app can't be given the focus in the background")
                    await asyncio.sleep(_BORROW_SECONDS)
                    yield
                    await asyncio.sleep(_BORROW_SECONDS)
                finally:
                    private.post_activation(pid, window.id, False)
                    if front:
                        private.post_activation(front, theirs or 0, True)
                    self._switching = False
                    await asyncio.sleep(_BORROW_SECONDS)

    async def activate(self, window: Window) -> None:
        grants.require_control()
        async with desktop_lock():
            element = await ax.in_thread(lambda: self._element(window))
            self._tracked.clear()
            if self._restorer is not None:
                # It may be in the middle of handing the focus back.
                await asyncio.wait([self._restorer], timeout=_ACTIVATION_SECONDS)
            self._saved_pid = pid_of(window)
            with after_sending():
                await _bring_to_front(window, element)

    @contextlib.asynccontextmanager
    async def raised(self, window: Window) -> AsyncIterator[None]:
        """Brings the window to the front, and afterwards puts back the pointer, the order and the focus."""
        async with desktop_lock():
            front, pointer = await front_pid(), surfaces.pointer()
            if front != pid_of(window):
                await _require_holdable_keys()
            order = [s for s in surfaces.on_screen() if s.layer == 0 and s.pid != os.getpid()]
            element = await ax.in_thread(lambda: self._element(window))
            self._switching = True
            try:
                await _bring_to_front(window, element)
                self.raised_window = window.id
                yield
            finally:
                self.raised_window = None
                if surfaces.pointer() != pointer:
                    Quartz.CGWarpMouseCursorPosition(tuple(pointer))
                    # A warp freezes the mouse for a quarter of a second, unless this follows.
                    Quartz.CGAssociateMouseAndMouseCursorPosition(True)
                try:
                    await asyncio.shield(_restore(window, element, order, front))
                finally:
                    self._saved_pid, self._switching = front, False

    def _element(self, window: Window) -> ax.Element | None:
        try:
            return self._windows.element(window)
        except Unavailable:
            # Activating an app goes to its Space, but only its element can bring back a window that was put away.
            if window.hidden in (MINIMIZED, APP_HIDDEN):
                raise
            return None


async def _require_holdable_keys() -> None:
    """Secure input hides keys from every tap, so they would follow the focus, and they may be a password."""
    if await mainloop.call(keyboard.secure_input):
        cause = "the user is in a password field, or in a terminal with Secure Keyboard Entry"
        raise Refused("user_active", f"{cause}, so the focus can't be taken; elements' own actions still work")


def _focused_window(pid: int) -> int | None:
    try:
        app = ax.application(pid)
        element = ax.get(app, "AXFocusedWindow") or ax.get(app, "AXMainWindow")
        return None if element is None else private.window_id(element)
    except (Refused, Unavailable):
        return None


def _is_among(pid: int | None, apps: list[App]) -> bool:
    """An app that is being launched has no pid yet."""
    running = AppKit.NSRunningApplication.runningApplicationWithProcessIdentifier_(pid) if pid else None
    return running is not None and any(
        app.pid == pid if app.pid else app.id == running.bundleIdentifier() for app in apps
    )


async def _activate(pid: int) -> bool:
    def ask() -> bool:
        app = AppKit.NSRunningApplication.runningApplicationWithProcessIdentifier_(pid)
        return app is not None and bool(app.activateWithOptions_(AppKit.NSApplicationActivateIgnoringOtherApps))

    async def active() -> bool:
        return await front_pid() == pid

    # From macOS 14 on, AppKit may turn a background process down; accessibility doesn't, but needs the app's answer.
    asked = await mainloop.call(ask)
    offered = await ax.in_thread(lambda: ax.try_put(ax.application(pid), "AXFrontmost", True))
    return (asked or offered) and await poll(active, _ACTIVATION_SECONDS, _POLL)


async def _bring_to_front(window: Window, element: ax.Element | None) -> None:
    async def arrived() -> bool:
        return any(surface.id == window.id for surface in surfaces.on_screen()) and await front_pid() == pid_of(window)

    await ax.in_thread(lambda: _unhide(window, element))
    await _activate(pid_of(window))
    if not await poll(arrived, _ACTIVATION_SECONDS, _POLL):
        raise Refused("app_not_responding", f"{window.app.name} didn't come to the front; try again")


def _unhide(window: Window, element: ax.Element | None) -> None:
    if window.hidden in (MINIMIZED, APP_HIDDEN):
        ax.try_put(ax.application(pid_of(window)), "AXHidden", False)
        ax.try_put(element, "AXMinimized", False)
    if element is not None:
        _raise(element)


def _raise(element: ax.Element) -> None:
    ax.try_put(element, "AXMain", True)
    with contextlib.suppress(Unavailable):
        ax.perform(element, "AXRaise")


async def _restore(
    window: Window, element: ax.Element | None, order: list[surfaces.Surface], front: int | None
) -> None:
    def restack() -> None:
        if window.hidden == MINIMIZED:
            ax.try_put(element, "AXMinimized", True)
        elif window.hidden == APP_HIDDEN:
            ax.try_put(ax.application(pid_of(window)), "AXHidden", True)
        numbers = [surface.id for surface in order]
        above = order[: numbers.index(window.id)] if window.id in numbers else []
        silent: set[int] = set()
        for surface in reversed(above):
            try:
                if surface.pid not in silent and (known := query_windows(surface.pid).get(surface.id)):
                    _raise(known.element)
            except (PillionError, Unavailable):
                silent.add(surface.pid)

    if front is not None and front != pid_of(window):
        await _activate(front)
    await ax.in_thread(restack)
