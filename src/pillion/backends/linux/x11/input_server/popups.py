"""Keeps an app's menus from taking the person's keyboard and mouse, and from showing over their work.

An open menu grabs both devices. A grab ends when its window leaves the screen, however briefly, and most
toolkits don't notice. A menu that can't live without its grab stays open only until the person needs the devices.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, nullcontext, suppress
from typing import Any

from xcffib import xproto

from pillion.backends.linux.x11.display import KEYBOARD, POINTER, XError
from pillion.backends.linux.x11.input_server.connection import AsyncDisplay
from pillion.backends.linux.x11.input_server.devices import Devices
from pillion.backends.linux.x11.input_server.hold import Hold
from pillion.backends.linux.x11.input_server.keyboard import Keyboard, send_focus_event
from pillion.backends.linux.x11.input_server.messages import TargetWindow

_OPEN_SECONDS = 0.35
"""The most seconds for which the person's input waits while a menu may be opening."""
_READ_SECONDS = 0.35
"""The most seconds for which a key of theirs waits while the action that opened a grabbing menu reads it."""
_CLOSE_SECONDS, _MAX_SECONDS = 2.0, 30.0
_BY_KEYBOARD, _CANCEL = 9, 11
"""Directions of `_NET_WM_MOVERESIZE`. Those below the first are the pointer's."""


class Popups:
    def __init__(
        self, display: AsyncDisplay, devices: Devices, hold: Hold, keyboard: Keyboard, closed: Callable[[int], None]
    ) -> None:
        """`closed` is told of each window whose menu had to close because the person used their devices."""
        self._closed = closed
        self._display, self._devices, self._keyboard = display, devices, keyboard
        self._hold = hold
        self.targets: dict[int, TargetWindow] = {}
        """The windows whose menus are looked after."""
        self.acting_on: list[int] = []
        """Those of them on which an action is under way."""
        self._dragging = False
        self._remapped: list[int] = []
        """The popups whose next MapNotify is our own doing."""
        self._grabbing_menu: tuple[int, asyncio.Task[None], asyncio.Event] | None = None
        display.listeners.append(self._on_event)

    @asynccontextmanager
    async def expecting_menu(self, target: TargetWindow) -> AsyncIterator[None]:
        """Holds the person's input back while the block may make the app open a menu."""
        devices, was_free = self._devices, not self._grabbed()
        with self._hold.intercepted(), devices.frozen() if target.toolkit.menu_grab == "deny" else nullcontext():
            try:
                yield
                # Twice, as many apps open a menu only once they are idle.
                for _ in range(2):
                    await self._display.wait_until_read(target.id, _OPEN_SECONDS / 2)
            finally:
                self.restack_and_ungrab(target, grabbed=was_free and self._grabbed())

    @contextmanager
    def dragging(self) -> Iterator[None]:
        """An app grabs the devices for a drag as it does for a menu, and the Escape that closes one would cancel it."""
        self._dragging = True
        try:
            yield
        finally:
            self._dragging = False

    def foreign_grab(self, target: TargetWindow) -> bool:
        """Whether a menu of the person's, or a screen locker, has the keyboard or the mouse."""
        return any(self._devices.is_grabbed_elsewhere(device, target.id) for device in (POINTER, KEYBOARD))

    async def close_grabbing_menu(self, target: TargetWindow | None = None) -> None:
        """Closes a menu that has the devices, unless it is this window's."""
        if self._grabbing_menu and (target is None or self._grabbing_menu[0] != target.id):
            self._grabbing_menu[2].set()
            await asyncio.wait([self._grabbing_menu[1]])

    def restack_and_ungrab(self, target: TargetWindow, *, grabbed: bool = False) -> None:
        """Puts the app's menus just above its window, and sees to their grab, or to one that it is known to have."""
        display = self._display
        popups, frame, focus = display.popups(target.id), display.ancestry(target.id)[-1:], display.focus()
        if not (popups or grabbed) or not frame or (focus > 1 and display.same_client(focus, target.id)):
            return
        with display.watchdog.armed(), display.server_grabbed():
            for popup, below in zip(popups, [*frame, *popups], strict=False):
                mask = xproto.ConfigWindow.Sibling | xproto.ConfigWindow.StackMode
                display.core.ConfigureWindow(popup, mask, [below, xproto.StackMode.Above])
                if target.toolkit.menu_grab != "yield" and self._grabbed():
                    self._remapped.append(popup)
                    display.core.UnmapWindow(popup)
                    display.core.MapWindow(popup)
                    send_focus_event(display, target, gained=True)
            if self._grabbing_menu is None and self._grabbed() and not display.has_popup_in_focus():
                holding, close_now = ExitStack(), asyncio.Event()
                holding.enter_context(self._hold.intercepted())
                task = asyncio.create_task(self._close_when_needed(target, holding, close_now))
                self._grabbing_menu = target.id, task, close_now

    async def _close_when_needed(self, target: TargetWindow, holding: ExitStack, close_now: asyncio.Event) -> None:
        display, deadline = self._display, time.monotonic() + _MAX_SECONDS
        with holding, suppress(XError):
            try:
                is_needed = False
                while self._grabbed() and not (is_needed or close_now.is_set() or time.monotonic() > deadline):
                    await display.sleep(0.02)
                    patience = _READ_SECONDS if target.id in self.acting_on else 0
                    is_needed = self._hold.seconds_waiting() > patience and not self._dragging
                # A busy app may be closing the menu itself, and Escape would cancel the dialog that comes next.
                await display.wait_until_read(target.id, _CLOSE_SECONDS)
                if is_needed and self._grabbed():
                    self._closed(target.id)
                # Each Escape closes one level.
                for _ in display.popups(target.id) or [target.id]:
                    if self._grabbed():
                        self._keyboard.send_escape(target)
                        await display.wait_until_read(target.id, _CLOSE_SECONDS)
                await display.until(lambda: not self._grabbed(), _OPEN_SECONDS)
            finally:
                self._grabbing_menu = None

    def _grabbed(self) -> bool:
        return self._devices.is_grabbed(POINTER) or self._devices.is_grabbed(KEYBOARD)

    def _cancel_move(self, window: int) -> None:
        """A click on a frame that the app draws makes the window manager hold both devices until a button comes up."""
        if window in self.targets and not self._devices.button_is_down():
            self._display.message(window, "_NET_WM_MOVERESIZE", [0, 0, _CANCEL])

    def _on_event(self, event: Any) -> None:
        if isinstance(event, xproto.ClientMessageEvent) and event.type == self._display.atom("_NET_WM_MOVERESIZE"):
            if event.data.data32[2] < _BY_KEYBOARD:
                self._cancel_move(event.window)
            return
        if isinstance(event, xproto.FocusInEvent) and event.mode == xproto.NotifyMode.Grab:
            # The passive grabs that keep the person's focus come this way too, but are our own.
            window, grabbed = event.event, self._grabbed()
        elif isinstance(event, xproto.MapNotifyEvent) and event.override_redirect:
            window, grabbed = event.window, False
            if window in self._remapped:
                self._remapped.remove(window)
                return
        else:
            return
        for target in self.targets.values():
            if self._display.same_client(window, target.id):
                self.restack_and_ungrab(target, grabbed=grabbed)
