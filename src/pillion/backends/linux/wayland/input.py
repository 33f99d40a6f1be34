"""Raw input on Wayland: which way a gesture goes."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Literal

from pillion.backends.linux.input_methods import InputMethods
from pillion.backends.linux.toolkits import Toolkit, Toolkits
from pillion.backends.linux.wayland.accessibility import WaylandAccessibility
from pillion.backends.linux.wayland.compositor import DESKTOP_HINT, Compositor, ListWindows, Surface
from pillion.backends.linux.wayland.focus import FocusManager
from pillion.backends.linux.wayland.gestures import send_keys, send_pointer
from pillion.backends.linux.wayland.windows import Windows, id_of
from pillion.backends.linux.x11.input import Input as X11Input
from pillion.backends.model import Unavailable, Window
from pillion.backends.pacing import Pacing
from pillion.contract.errors import Refused
from pillion.input.gestures import Gesture, Keys, Route, Text
from pillion.input.keys import Chord


class Input:
    def __init__(
        self,
        compositor: Compositor,
        windows: Windows,
        focus: FocusManager,
        accessibility: WaylandAccessibility,
        toolkits: Toolkits,
        x11: X11Input,
        x11_windows: ListWindows,
        methods: InputMethods,
    ) -> None:
        self._compositor, self._windows, self._focus, self._toolkits = compositor, windows, focus, toolkits
        self._accessibility, self._x11, self._x11_windows = accessibility, x11, x11_windows
        self._pacing, self._methods = Pacing(), methods

    async def routes(self, window: Window, gesture: Gesture) -> Sequence[Route]:
        await self._refuse_if_converted(gesture)
        if await self._by_x11(window, gesture):
            return await self._x11.routes(window, gesture)
        await self._compositor.require_background(self._windows.surface(window), self._toolkit(window), gesture)
        return ["targeted"]

    async def send(self, window: Window, gesture: Gesture, route: Route) -> None:
        await self._refuse_if_converted(gesture)
        if await self._by_x11(window, gesture):
            await self._x11.send(window, gesture, "targeted")
            return
        surface, toolkit, keys = self._windows.surface(window), self._toolkit(window), isinstance(gesture, Keys | Text)
        await self._refuse_if_menu_keeps_input(surface)
        await self._pacing.before(gesture)
        seating = self._compositor.seat(surface, toolkit, foreground=route == "foreground", keys=keys)
        async with self._focus.lock(), seating as seat:
            if isinstance(gesture, Keys | Text):
                await send_keys(self._compositor, seat, gesture)
            else:
                await send_pointer(seat, gesture, toolkit)
        self._pacing.after(gesture)

    @asynccontextmanager
    async def attend(self, window: Window, *, foreground: bool) -> AsyncIterator[None]:
        attending = self._focus.in_foreground if foreground else self._focus.in_background
        async with attending(self._windows.surface(window), self._toolkit(window)):
            if foreground:
                await self._accessibility.wait_until_active(window)
            yield

    def borrow(self, window: Window) -> AbstractAsyncContextManager[None]:
        raise Unavailable("on Wayland, no operation needs an active app")

    async def shortcut(self, window: Window, purpose: Literal["paste", "select_all"]) -> Chord:
        if purpose == "paste" and not self._focus.in_front:
            why = "on Wayland, only the window in front is offered the clipboard"
            raise Refused("background_unavailable", f"{why}. Try type_text, or foreground=true if the user agrees")
        return await self._x11.shortcut(window, purpose)

    async def _refuse_if_converted(self, gesture: Gesture) -> None:
        engine = await self._methods.engine() if isinstance(gesture, Keys | Text) else None
        if engine and (not isinstance(gesture, Keys) or engine.would_take(gesture.chord)):
            raise Unavailable(f"the user's input method ({engine.name}) would convert the keys; use set_value or paste")

    async def _refuse_if_menu_keeps_input(self, surface: Surface) -> None:
        other = await self._compositor.may_keep_input(surface)
        if other is None or other.pid == surface.pid:
            return
        for window in await self._windows.all():
            if window.id == id_of(other) and await self._accessibility.has_menu(window):
                raise Unavailable(f"the open menu of window_id={window.id} would get it; close that; {DESKTOP_HINT}")

    def _toolkit(self, window: Window) -> Toolkit:
        return self._toolkits.of(window.id, window.app.pid)

    async def _by_x11(self, window: Window, gesture: Gesture) -> bool:
        """Events addressed to an X window can't go astray. XWayland's real devices could, so they are never used."""
        accepted = isinstance(gesture, self._toolkit(window).accepts_sent)
        if window.hidden or not (self._windows.surface(window).x11 and accepted):
            return False
        own = next((own for own in await self._x11_windows() if own.id == window.id), None)
        # Where the compositor scales X windows, its places are not X's.
        return own is not None and (isinstance(gesture, Keys | Text) or window.bounds.overlap(own.bounds) == own.bounds)
