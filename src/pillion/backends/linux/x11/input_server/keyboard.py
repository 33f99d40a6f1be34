"""Keys and text, as events addressed to a window or through the real keyboard."""

import struct
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, nullcontext, suppress

import xcffib.xkb
from xcffib import xproto

from pillion.backends.linux.x11.display import CORE_KEYBOARD, KEYBOARD, XError
from pillion.backends.linux.x11.input_server.composition import Composition, starts_sequence
from pillion.backends.linux.x11.input_server.connection import AsyncDisplay
from pillion.backends.linux.x11.input_server.devices import KEY_PRESS, KEY_RELEASE, Devices
from pillion.backends.linux.x11.input_server.hold import RELEASE_SECONDS, Hold
from pillion.backends.linux.x11.input_server.messages import TargetWindow
from pillion.backends.linux.x11.input_server.remap import remap, unused
from pillion.backends.linux.x11.input_server.undo_log import set_locks
from pillion.backends.model import Unavailable, after_typing
from pillion.contract.errors import Refused
from pillion.input.gestures import Keys, Route, Text
from pillion.input.keys import MODIFIER_KEYS, Modifier, keysym
from pillion.input.keystrokes import Batch, Layout, Stroke

MASKS: dict[Modifier, int] = {"shift": 0x01, "ctrl": 0x04, "alt": 0x08, "super": 0x40}
ALT_GR = 0x80
LATER_GROUP = 0x6000
KEYSTROKE_SECONDS = 0.15
"""Seconds to wait for the keys that a typist has down to come up."""
_ENGINE_SECONDS = 0.25
_KEY_HELD = "the user is holding a key, and this app takes only real keys; try again"
_MOD3 = 0x20
"""Apps ignore this modifier. With it, IBus's Hangul engine declines a key, where it would otherwise take the key and
send it again: to whichever app has its focus by then, and in GTK 4 to no avail."""
_FOCUS_IN, _FOCUS_OUT, _NONLINEAR = 9, 10, 3
_SHIFT = frozenset[Modifier]({"shift"})
_LOCKS = {"Caps_Lock", "Num_Lock", "Scroll_Lock"}


def rows(display: AsyncDisplay) -> dict[int, list[int]]:
    first, last = display.setup.min_keycode, display.setup.max_keycode
    reply = display.core.GetKeyboardMapping(first, last - first + 1).reply()
    keysyms, width = list(reply.keysyms), reply.keysyms_per_keycode
    return {first + row: keysyms[row * width : (row + 1) * width] for row in range(last - first + 1)}


def pressed_keysym(display: AsyncDisplay, keycode: int) -> int:
    """The key's first keysym, unless the present level and layout make it a dead key."""
    row = list(display.core.GetKeyboardMapping(keycode, 1).reply().keysyms)
    if not any(map(starts_sequence, row)):
        return int(row[0])
    state = display.core.QueryPointer(display.root).reply().mask
    column = (4 if state & ALT_GR else 2 if state & LATER_GROUP else 0) + (state & xproto.ModMask.Shift)
    return int(row[column] if column < len(row) and row[column] else row[0])


def key_window(display: AsyncDisplay, target: TargetWindow) -> int:
    windows = [target.id] if target.toolkit.key_window_title else []
    with suppress(XError):
        for window in windows:
            if display.property(window, "WM_NAME") == target.toolkit.key_window_title.encode():
                return window
            windows += display.children(window)
    return target.id


def send_focus_event(display: AsyncDisplay, target: TargetWindow, *, gained: bool) -> None:
    """Tells the window that it has the focus, or has lost it. The real focus would make the manager raise it."""
    window = key_window(display, target)
    event = struct.pack("=BBHIB23x", _FOCUS_IN if gained else _FOCUS_OUT, _NONLINEAR, 0, window, 0)
    display.core.SendEvent(False, window, 0, event)
    (display.believing.add if gained else display.believing.discard)(target.id)


class Keyboard:
    def __init__(
        self,
        display: AsyncDisplay,
        devices: Devices,
        hold: Hold,
        composition: Composition,
        obstacle: Callable[[TargetWindow], str],
    ) -> None:
        """`obstacle` tells why the real keyboard can't be used for a window just now, if it can't."""
        self._display, self._devices, self._obstacle = display, devices, obstacle
        self._hold = hold
        self._composition = composition
        self._xkb = display.connection(xcffib.xkb.key)
        self._xkb.UseExtension(1, 0).reply()

    async def send(self, target: TargetWindow, gesture: Keys | Text, route: Route, *, focused: bool = True) -> None:
        """Unless `focused`, sent keys go without telling the window that it has the focus."""
        display = self._display
        if isinstance(gesture, Keys):
            keys, modifiers = [gesture.chord.key], gesture.chord.modifiers
            if route != "targeted" and _is_server_shortcut(gesture):
                raise Unavailable(f"{gesture.chord} would act on the whole desktop, not on the app")
        else:
            keys, modifiers = list(gesture.text), frozenset()
        layout, keysyms = Layout.of(rows(display)), list(map(keysym, keys))
        if set(keysyms) - layout.strokes.keys():
            layout = Layout(layout.strokes, sorted(unused(display).intersection(layout.spare)))
        try:
            batches = layout.plan(keysyms)
        except LookupError as lack:
            raise Unavailable(str(lack)) from None
        # The first batch borrows every keycode that a later one does.
        with self._restoring_keycodes(list(batches[0].lent)):
            typed = 0
            for batch in batches:
                with after_typing(typed):
                    async with self._mapped(target, batch):
                        display.require_open(target.id)
                        if route == "targeted":
                            if focused:
                                send_focus_event(display, target, gained=True)
                            self._send_events(
                                target, batch.strokes, modifiers, _MOD3 if focused and self._composition.engine else 0
                            )
                        else:
                            await self._inject(target, batch.strokes, modifiers, layout, route)
                typed += len(batch.strokes)

    def send_escape(self, target: TargetWindow) -> None:
        """Closes a menu."""
        send_focus_event(self._display, target, gained=True)
        self._send_events(target, Layout.of(rows(self._display)).plan([keysym("Escape")])[0].strokes, frozenset())

    @contextmanager
    def locked_modifiers(self, modifiers: frozenset[Modifier] = frozenset(), also: int = 0) -> Iterator[None]:
        """Real events get these modifiers, no Caps Lock, and the first layout. Only while injecting."""
        state, wanted = self._xkb.GetState(CORE_KEYBOARD).reply(), sum(MASKS[modifier] for modifier in modifiers) | also
        affected = wanted | (state.lockedMods & xproto.ModMask.Lock)
        with ExitStack() as stack:
            if affected or state.lockedGroup:
                stack.enter_context(
                    self._display.undo_log.record("locks", affected, state.lockedMods & affected, state.lockedGroup)
                )
                set_locks(self._display, affected, wanted, 0)
            yield

    @contextmanager
    def _holding(self, modifiers: frozenset[Modifier], window: int, layout: Layout) -> Iterator[None]:
        """Holds real modifier keys down. Only while injecting."""
        with ExitStack() as stack:
            for modifier in modifiers:
                if stroke := layout.strokes.get(keysym(MODIFIER_KEYS[modifier])):
                    stack.enter_context(self._display.undo_log.record("release", KEY_RELEASE, stroke.keycode))
                    self._devices.press_past_grabs(KEY_PRESS, stroke.keycode, window)
            yield

    @contextmanager
    def _restoring_keycodes(self, keycodes: list[int]) -> Iterator[None]:
        """Clears the spare keycodes that the block gives keysyms to."""
        with ExitStack() as logged:
            if keycodes:
                logged.enter_context(self._display.undo_log.record("keycodes", keycodes))
            try:
                yield
            finally:
                with self._hold.injecting() if keycodes else nullcontext():
                    logged.close()

    @asynccontextmanager
    async def _mapped(self, target: TargetWindow, batch: Batch) -> AsyncIterator[None]:
        if not batch.lent:
            yield
            return
        # A keyboard that is held back misses changes of the keymap, and XTEST's must not.
        with self._hold.injecting():
            try:
                remap(self._display, batch.lent)
            except XError:
                raise Unavailable(
                    "the X server lends no key for a character that the layout lacks; use paste"
                ) from None
        # An app looks the keymap up when it gets to a key, so the map must stay until it has.
        await self._display.wait_until_read(target.id)
        yield
        await self._display.wait_until_handled(target.id)

    def _send_events(
        self, target: TargetWindow, strokes: list[Stroke], modifiers: frozenset[Modifier], also: int = 0
    ) -> None:
        """Sent events carry their own modifiers and layout, so what the person holds or has locked is no matter."""
        display, window = self._display, key_window(self._display, target)
        held = sum(MASKS[modifier] for modifier in modifiers) | also
        for keycode, shift in strokes:
            for kind in (KEY_PRESS, KEY_RELEASE):
                fields = (kind, keycode, 0, 0, display.root, window, 0, 1, 1, 1, 1, held | shift, 1)
                display.core.SendEvent(False, window, 0, struct.pack("=BBH4I4hHBx", *fields))
        display.connection.flush()

    async def _inject(
        self, target: TargetWindow, strokes: list[Stroke], modifiers: frozenset[Modifier], layout: Layout, route: Route
    ) -> None:
        display, devices, window = self._display, self._devices, target.id

        engine, focus = self._composition.engine, ExitStack()

        def attempt() -> bool:
            with self._hold.injecting():
                if devices.keys_down():
                    return False
                if not display.viewable(window):
                    raise Unavailable("the window is not on screen, and this app takes only real keys")
                focus.enter_context(self._focused(target, route))
                with self.locked_modifiers(also=_MOD3 if engine else 0), self._holding(modifiers, window, layout):
                    for keycode, shift in strokes:
                        with self._holding(_SHIFT - modifiers if shift else frozenset(), window, layout):
                            devices.press_past_grabs(KEY_PRESS, keycode, window)
                            devices.fake(KEY_RELEASE, keycode)
                if not engine:
                    focus.close()
            return True

        held: set[int] = set()

        def obstacle() -> str:
            return _KEY_HELD if held & devices.keys_down() else self._obstacle(target)

        deadline = time.monotonic() + RELEASE_SECONDS
        while time.monotonic() < deadline:
            # A fast typist always has a key down. While their new keys are held back, the earlier ones come up.
            async with self._hold.intercepted_when(obstacle, strict=True):
                with focus:
                    if await display.until(lambda: not devices.keys_down() and attempt(), KEYSTROKE_SECONDS):
                        if engine:
                            # The input method hands an unconverted key back later, and only to an app with the focus.
                            await display.wait_until_read(window, _ENGINE_SECONDS)
                            await display.wait_until_idle([engine.pid, display.pid(window)], _ENGINE_SECONDS)
                        return
                held = devices.keys_down()
        raise Refused("user_active", _KEY_HELD)

    @contextmanager
    def _focused(self, target: TargetWindow, route: Route) -> Iterator[None]:
        display = self._display
        saved = display.core.GetInputFocus().reply()
        if self._devices.is_grabbed_elsewhere(KEYBOARD, target.id):
            why = "another app has grabbed the keyboard (a menu, or a locked screen)"
            raise Refused("user_active", f"{why}; `pillion desktop` gives the agent a desktop of its own")
        if target.id in display.ancestry(saved.focus):
            yield
            return
        if route != "borrowed":
            raise Refused("user_active", "another window has taken the focus")
        display.core.SetInputFocus(xproto.InputFocus.Parent, key_window(display, target), 0)
        display.focus_is_borrowed = True
        try:
            yield
        finally:
            display.focus_is_borrowed = False
            display.core.SetInputFocus(saved.revert_to, saved.focus, 0)


def _is_server_shortcut(gesture: Keys) -> bool:
    """The server itself acts on these, whoever has the focus: locks, switching terminals, and ending it."""
    key, both = gesture.chord.key, {"ctrl", "alt"} <= gesture.chord.modifiers
    return key in _LOCKS or (both and (key == "BackSpace" or key.startswith("KP_") or key[1:].isdigit()))
