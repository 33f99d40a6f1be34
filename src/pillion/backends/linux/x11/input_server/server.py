"""What the host can ask of the input server. A method is either a call, or a block that the host enters and leaves."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, closing, nullcontext

from xcffib import xproto

from pillion.backends.linux.engines import Engine
from pillion.backends.linux.x11.display import KEYBOARD
from pillion.backends.linux.x11.input_server.composition import Composition
from pillion.backends.linux.x11.input_server.connection import AsyncDisplay
from pillion.backends.linux.x11.input_server.devices import MOTION, Devices
from pillion.backends.linux.x11.input_server.fake_focus import FakeFocus
from pillion.backends.linux.x11.input_server.focus import FocusRestorer
from pillion.backends.linux.x11.input_server.guard import Guard
from pillion.backends.linux.x11.input_server.hold import RELEASE_SECONDS, Hold
from pillion.backends.linux.x11.input_server.keyboard import Keyboard
from pillion.backends.linux.x11.input_server.listening import Listening
from pillion.backends.linux.x11.input_server.messages import Sprite, TargetWindow
from pillion.backends.linux.x11.input_server.overlay import Cursor
from pillion.backends.linux.x11.input_server.pointer import Pointer
from pillion.backends.linux.x11.input_server.popups import Popups
from pillion.backends.linux.x11.input_server.presence import Presence
from pillion.backends.linux.x11.input_server.watchdog import parent_is_stopped
from pillion.backends.linux.x11.input_server.window_manager import ICONIC, PAGER, activate, restack_all
from pillion.backends.model import after_sending
from pillion.contract.errors import Refused
from pillion.input.geometry import Point
from pillion.input.gestures import Click, Drag, Gesture, Keys, Route, Text
from pillion.input.keys import Chord

_ACTION_SECONDS, _LAUNCH_SECONDS = 5.0, 20.0
"""Seconds after an action, or a launch, in which any window that takes the focus is taken to come of it."""
_ACTIVATION_SECONDS = 2.0
_RETURN_SECONDS = 2.5
_ORDER_SECONDS = 0.5
_COMPLETION_SECONDS = 1.0


def _needs_interception(target: TargetWindow, gesture: Gesture, route: Route) -> bool:
    """Whether it may open a menu or a list of completions, or else moves the real pointer."""
    if isinstance(gesture, Text) and route != "foreground" and target.toolkit.grabs_for_completions:
        return True
    if route != "targeted":
        return not isinstance(gesture, Text)
    return isinstance(gesture, Click | Keys)


class InputServer:
    def __init__(self, environ: Mapping[str, str], notify: Callable[..., None]) -> None:
        display = self.display = AsyncDisplay(environ)
        self._notify = notify
        self._devices, self._composition = Devices(display), Composition()
        self._hold = Hold(display, self._devices)
        self._keyboard = Keyboard(display, self._devices, self._hold, self._composition, self._obstacle_to_real_input)
        self._pointer = Pointer(display, self._devices, self._hold, self._keyboard)
        self._restorer = FocusRestorer(display, self._devices, self._hold, lambda pids: notify("focus_taken", pids))
        self._presence = Presence(display, self._restorer, self._composition)
        self._popups = Popups(
            display, self._devices, self._hold, self._keyboard, lambda window: notify("menu_closed", window)
        )
        self._guard = Guard(display, self._devices, self._hold, self._presence, self._restorer, self._obstacle_to_guard)
        self._cursor = Cursor(display)
        self._fake_focus = FakeFocus(
            display, self._hold, self._composition, self._popups.targets, self._unfinished_text
        )
        self._listening: Listening | None = None
        self._in_foreground: set[int] = set()
        self._left_focus: int | None = None
        """The person's window, while another is in front for an action."""
        if display.try_lock():
            display.unlock()

    async def close(self) -> None:
        self._restorer.accents.deliver()
        await self._popups.close_grabbing_menu()
        for target in list(self._popups.targets.values()):
            self._fake_focus.end(target)
        self.display.focus()

    async def idle(self, window: int) -> float:
        return self._presence.idle(window)

    async def stop_key(self, chord: Chord) -> None:
        self._presence.stop_key = chord, lambda: self._notify("stop_key")

    async def input_method(self, engine: Engine | None) -> None:
        self._composition.engine = engine

    async def point(self, window: int, at: Point, sprite: Sprite, seconds: float) -> None:
        self._cursor.point(window, at, sprite, seconds)

    async def pill(self, frames: list[Sprite]) -> None:
        self._guard.frames = frames

    @asynccontextmanager
    async def listening(self, window: int, pill: Sprite) -> AsyncIterator[None]:
        self._listening = Listening(
            self.display, self._devices, window, pill, lambda heard: self._notify("heard", heard)
        )
        with closing(self._listening):
            yield

    async def let_through(self, press_time: float) -> None:
        if self._listening:
            self._listening.let_through(press_time)

    async def launching(self, windows: list[int]) -> None:
        self._restorer.expire_after(self._restorer.track(windows, launch=True), _LAUNCH_SECONDS)

    async def activate(self, window: int) -> None:
        await self._popups.close_grabbing_menu()
        async with self.display.locked():
            self.display.require_open(window)
            with after_sending():
                await self._bring_to_front(window)

    async def send(self, target: TargetWindow, gesture: Gesture, route: Route, focused: bool) -> None:
        """Unless `focused`, sent keys go to a window that knows that it lacks the focus, past any input method."""
        display = self.display
        display.require_open(target.id)
        # Events sent to a stopped app would land whenever it is continued, long after the call was refused.
        if not await display.wait_until_read(target.id):
            raise Refused("app_not_responding", "the app does not read its events; try again later")
        if route != "targeted":
            await self._popups.close_grabbing_menu(target)
        async with display.locked(), display.gesture_lock:
            display.require_open(target.id)
            if route == "foreground" and target.id not in self._in_foreground:
                raise Refused("user_stopped", "the focus went back to the user while Pillion was stopped; try again")
            self._restorer.before_step()
            async with AsyncExitStack() as stack:
                if route != "targeted" and not isinstance(gesture, Keys | Text):
                    await self._pointer.wait_out_double_click(gesture)
                if not focused:
                    await stack.enter_async_context(self._fake_focus.withdrawn(target))
                if _needs_interception(target, gesture, route) or (self._composition.engine and focused):
                    await stack.enter_async_context(
                        self._holding(target, real=route != "targeted", menu=route != "foreground")
                    )
                if isinstance(gesture, Drag):
                    stack.enter_context(self._popups.dragging())
                if isinstance(gesture, Keys | Text):
                    await self._type(target, gesture, route, focused)
                elif route == "targeted":
                    await self._pointer.send_events(target, gesture)
                else:
                    await self._pointer.inject(target, gesture, stay=route == "foreground")
        await display.wait_until_read(target.id)

    async def _type(self, target: TargetWindow, gesture: Keys | Text, route: Route, focused: bool) -> None:
        await self._keyboard.send(target, gesture, route, focused=focused)
        if target.toolkit.grabs_for_completions and route != "foreground":
            # The completions may be found on another thread, as a folder's files are.
            await self.display.wait_until_idle([self.display.pid(target.id)], _COMPLETION_SECONDS)

    async def blur(self, target: TargetWindow) -> None:
        self.display.require_open(target.id)
        async with self.display.locked(), self.display.gesture_lock:
            await self._fake_focus.blink(target)

    @asynccontextmanager
    async def shield(self, target: TargetWindow) -> AsyncIterator[None]:
        async with self.display.locked(), self.display.gesture_lock, self._holding(target, real=False, menu=True):
            yield

    @asynccontextmanager
    async def between_words(self, target: TargetWindow) -> AsyncIterator[None]:
        async with self.display.locked(), self._fake_focus.between_words(target, deferred=True):
            yield

    @asynccontextmanager
    async def lend_focus(self, target: TargetWindow) -> AsyncIterator[None]:
        async with (
            self.display.locked(),
            self.display.gesture_lock,
            self._fake_focus.real_one_lent(target, self._devices.keys_down),
        ):
            yield

    @asynccontextmanager
    async def guard(self, color: tuple[int, int, int, int], seconds: float) -> AsyncIterator[None]:
        block = asyncio.current_task()

        def broken(cause: str) -> None:
            self._notify("guard_broken", cause)
            if block and not block.cancelling():
                block.cancel()

        await self._popups.close_grabbing_menu()
        async with self._guard.up(color, seconds, broken):
            try:
                yield
            finally:
                # The keys that the guard has held are for their own window.
                if not await self.display.until(lambda: self._left_focus is None, _RETURN_SECONDS):
                    self._force_focus_back()

    @asynccontextmanager
    async def background(self, target: TargetWindow) -> AsyncIterator[None]:
        tracked = self._restorer.track([target.id])
        self._popups.acting_on.append(target.id)
        try:
            async with self._fake_focus.given(target):
                yield
        finally:
            self._popups.acting_on.remove(target.id)
            self._restorer.expire_after(tracked, _ACTION_SECONDS)

    @asynccontextmanager
    async def foreground(self, target: TargetWindow) -> AsyncIterator[None]:
        display, window = self.display, target.id
        async with display.locked():
            if not await display.until(lambda: not self._unfinished_text(), RELEASE_SECONDS):
                raise Refused("user_active", self._unfinished_text())
            display.require_open(window)
            await display.until(self._restorer.has_order_back, _ORDER_SECONDS)
            focus = self._restorer.person_focus()
            order, focused, pointer = display.window_order(), display.managed(focus), display.pointer()
            place, workspace = display.bounds(window), display.numbers(display.root, "_NET_CURRENT_DESKTOP")
            minimized = display.atom("_NET_WM_STATE_HIDDEN") in display.numbers(window, "_NET_WM_STATE")
            self._left_focus = focus if focused and focused != window else None
            self._restorer.order_to_restore = order
            try:
                await self._bring_to_front(window)
                # It may be on its way out of the task bar.
                await display.until(lambda: display.bounds(window) == place, 0.5)
                await display.wait_until_read(window, 0.3)
                async with self._in_front(window):
                    yield
            finally:
                with self._hold.injecting():
                    self._devices.fake(MOTION, 0, pointer)
                if minimized:
                    display.message(window, "WM_CHANGE_STATE", [ICONIC])
                if workspace != display.numbers(display.root, "_NET_CURRENT_DESKTOP"):
                    display.message(display.root, "_NET_CURRENT_DESKTOP", [*workspace, PAGER][:1])
                try:
                    if focused and focused != window:
                        with self._restorer.moving_to(focus):
                            await self._restore_order(target, focused, order)
                finally:
                    self._force_focus_back()
                    self._restorer.order_to_restore = None

    def _force_focus_back(self) -> None:
        """A busy window manager may not have acted on the request yet."""
        display, focus, self._left_focus = self.display, self._left_focus, None
        if focus and display.viewable(focus) and display.managed(display.focus()) != display.managed(focus):
            display.core.SetInputFocus(xproto.InputFocus.Parent, focus, 0)

    @asynccontextmanager
    async def _holding(self, target: TargetWindow, *, real: bool, menu: bool) -> AsyncIterator[None]:
        """Holds the person's input during a step that uses the `real` devices, or may open a `menu` or a dialog."""

        def obstacle() -> str:
            return self._obstacle_to_real_input(target) if real else self._unfinished_text()

        async with (
            self._hold.intercepted_when(obstacle),
            self._fake_focus.between_words(target),
            self._popups.expecting_menu(target) if menu else nullcontext(),
        ):
            yield

    def _unfinished_text(self) -> str:
        return self._composition.obstacle(time.monotonic())

    def _obstacle_to_guard(self) -> str:
        if self._devices.is_grabbed(KEYBOARD) and self.display.has_popup_in_focus():
            return "the user has a menu open; try again"
        return self._unfinished_text()

    def _obstacle_to_real_input(self, target: TargetWindow) -> str:
        if self._devices.modifier_is_down() or self._devices.button_is_down():
            return "the user is holding a mouse button or a modifier key; try again"
        if self._popups.foreign_grab(target):
            why = "another app has grabbed the keyboard or the mouse (a menu, or a locked screen)"
            return f"{why}; `pillion desktop` gives the agent a desktop of its own"
        return self._unfinished_text()

    async def _bring_to_front(self, window: int) -> None:
        display = self.display
        self._restorer.give_way_to(window)
        workspace = display.numbers(window, "_NET_WM_DESKTOP")
        if not display.viewable(window) and workspace != display.numbers(display.root, "_NET_CURRENT_DESKTOP"):
            display.message(display.root, "_NET_CURRENT_DESKTOP", workspace)
        # A step in another app could borrow the focus meanwhile, and put it back where it was before.
        async with display.gesture_lock:
            with self._restorer.moving_to(window):
                activate(display, window, own=False)
                if await display.until(lambda: display.managed(display.focus()) == window, _ACTIVATION_SECONDS):
                    return
        raise Refused("unsupported", "the window manager did not give the window the focus")

    @asynccontextmanager
    async def _in_front(self, window: int) -> AsyncIterator[None]:
        """Real input may go to the window within this block, which ends early if the host is stopped."""
        block = asyncio.current_task()

        async def supervise() -> None:
            while not parent_is_stopped():
                await asyncio.sleep(0.1)
            async with self.display.gesture_lock:
                self._in_foreground.discard(window)
            if block and not block.cancelling():
                block.cancel()

        self._in_foreground.add(window)
        supervisor = asyncio.create_task(supervise())
        try:
            yield
        finally:
            supervisor.cancel()
            self._in_foreground.discard(window)

    async def _restore_order(self, target: TargetWindow, focused: int, order: list[int]) -> None:
        display = self.display

        async def bring(window: int) -> None:
            activate(display, window)
            await display.until(lambda: display.managed(display.focus()) == window, 1)

        def in_order() -> bool:
            now = list(display.stacking())
            return [window for window in now if window in order] == [window for window in order if window in now]

        if display.managed(focused):
            await bring(focused)
        restack_all(display, list(filter(display.managed, order)))
        if not await display.until(in_order, 0.3) and target.id in order:
            # xfwm4 and i3 raise a window only by activating it.
            for window in filter(display.viewable, [*order[order.index(target.id) + 1 :], focused]):
                await bring(window)
        self._popups.restack_and_ungrab(target)
        self._restorer.expire_after(self._restorer.track([target.id]), _ACTION_SECONDS)
