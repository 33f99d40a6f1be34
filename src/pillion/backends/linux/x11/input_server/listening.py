"""Hears what the person does in one app, for a recording. Nothing that they do elsewhere leaves this module.

A press in one of the app's windows is caught by a passive grab, and waits until the host has seen what it is on. Keys
are only overheard, since a grab of the keyboard would make the app drop an open editor.
"""

import asyncio
import time
from collections.abc import Callable
from typing import Any

import xcffib.xinput
from xcffib import xproto

from pillion.backends.linux.x11.display import KEYBOARD, POINTER, RAW_MOTION, DeviceEvent
from pillion.backends.linux.x11.input_server.connection import AsyncDisplay
from pillion.backends.linux.x11.input_server.devices import (
    BUTTON_PRESS,
    RAW_BUTTON_PRESS,
    RAW_BUTTON_RELEASE,
    RAW_KEY_PRESS,
    RAW_KEY_RELEASE,
    XTEST_DEVICES,
    Devices,
)
from pillion.backends.linux.x11.input_server.keyboard import ALT_GR, LATER_GROUP
from pillion.backends.linux.x11.input_server.messages import Sprite
from pillion.backends.linux.x11.input_server.overlay import sprite_window
from pillion.backends.linux.x11.input_server.presence import MODIFIERS
from pillion.backends.linux.x11.input_server.watchdog import parent_is_stopped
from pillion.input.geometry import Point
from pillion.input.heard import HOLD_SECONDS, Character, Command, Dragged, Heard, HeardButton, Pressed, Repeated
from pillion.input.keys import NAMED_KEYS, Chord, Modifier

_DOUBLE_CLICK_SECONDS = 0.4
_REPEAT_SECONDS = 0.5
_MENU_SECONDS = 0.15
_JITTER = 6
_PILL_MARGIN = 4
_ALL_MASTERS = 1
_LISTS = "_NET_CLIENT_LIST", "_NET_ACTIVE_WINDOW"
_BUTTONS: dict[int, HeardButton] = {
    1: "left", 2: "middle", 3: "right", 4: "wheel", 5: "wheel", 6: "wheel", 7: "wheel",
}  # fmt: skip
_NAMES = {number: name for name, number in NAMED_KEYS.items()}
_SILENT_KEYS = {0xFFE5, 0xFF7F, 0xFF14, 0xFF7E, *range(0xFE01, 0xFE14)}
"""The locks, and the keys that choose a level or a layout."""
_KEYPAD = {0xFF80 + ord(character): character for character in "0123456789*+,-./"}


class Listening:
    """Owns the grabs on the app's windows, the pill that says so, and the state of the person's keys and buttons."""

    def __init__(
        self, display: AsyncDisplay, devices: Devices, window: int, pill: Sprite, tell: Callable[[Heard], None]
    ) -> None:
        self._display, self._devices, self._tell = display, devices, tell
        self._pid = display.pid(window)
        self._clients: dict[int, int] = {}
        """The app's windows, by their frames."""
        self._grabbed: set[int] = set()
        self._active: int | None = None
        """The one that had the focus as of the event being handled. The server's present one may come of that event."""
        self._has_menu = False
        """Whether the app has a popup, as of the same event."""
        self._were_keys_taken = False
        self._modifiers: dict[int, Modifier] = {}
        self._key: tuple[int, float, int] | None = None
        """The keycode, the time and the window of the last key that was told."""
        self._press: Pressed | None = None
        self._is_down = False
        self._released = 0.0
        self._travel = Point(0, 0)
        self._timer: asyncio.TimerHandle | None = None
        self._is_pressed_again = False
        """Whether a later press is down, while one is held. A thaw would then lose it, and the release before it."""
        self._is_seen = False
        """Whether the host is done with the press that is held."""
        self._pill = sprite_window(
            display, pill, Point((display.bounds(display.root).width - pill.width) // 2, _PILL_MARGIN)
        )
        self._pill.show()
        self._select(RAW_MOTION)
        self._follow_windows()
        display.listeners.append(self._on_event)
        display.focus()

    def close(self) -> None:
        self._end_hold()
        self._display.listeners.remove(self._on_event)
        self._select()
        self._grab(set())
        self._devices.replay(POINTER)
        self._pill.close()

    def let_through(self, press_time: float) -> None:
        """Only if that press is still the one that waits."""
        if self._timer and self._press and press_time == self._press.time:
            self._is_seen = True
            self._end_hold_between_presses()

    def _end_hold_between_presses(self) -> None:
        is_coming = self._display.has_queued(lambda event: _is_of_mouse(event, RAW_BUTTON_PRESS))
        if self._is_seen and not (self._is_pressed_again or is_coming):
            self._end_hold()

    def _end_hold(self) -> None:
        self._is_seen = self._is_pressed_again = False
        if self._timer:
            self._timer.cancel()
            self._timer = None
            self._replay()

    def _replay(self) -> None:
        self._devices.replay(POINTER)
        self._display.connection.flush()

    def _select(self, *kinds: int) -> None:
        mask = xcffib.xinput.EventMask.synthetic(_ALL_MASTERS, 1, [sum(1 << kind for kind in kinds)])
        self._devices.xinput.XISelectEvents(self._display.root, 1, [mask])

    def _follow_windows(self) -> None:
        display = self._display
        frames = display.stacking()
        own = {client for client in frames if display.pid(client) == self._pid}
        # A portal's dialog belongs to another process.
        dialogs = {client for client in frames if own.intersection(display.numbers(client, "WM_TRANSIENT_FOR"))}
        clients = {frames[client]: client for client in own | dialogs}
        self._clients = clients
        # A window manager may hold a click up too, but not the keys after it, which would so overtake it. A grab on the
        # client takes the click past the manager's, which only a window that lacks the focus needs.
        active = display.numbers(display.root, "_NET_ACTIVE_WINDOW")[:1]
        self._active = next((client for client in active if client in clients.values()), None)
        self._grab({client if client == self._active else frame for frame, client in clients.items()})

    def _grab(self, windows: set[int]) -> None:
        for window in windows - self._grabbed:
            self._devices.grab_buttons_in(window)
        for window in self._grabbed - windows:
            self._devices.ungrab_buttons_in(window)
        self._grabbed = windows

    def _on_event(self, event: Any) -> None:
        display = self._display
        is_listing = isinstance(event, xproto.PropertyNotifyEvent) and event.atom in map(display.atom, _LISTS)
        if is_listing or isinstance(event, xproto.MapNotifyEvent):
            self._follow_windows()
            self._pill.show()
        if isinstance(event, xproto.MapNotifyEvent | xproto.UnmapNotifyEvent):
            self._has_menu = bool(self._active and display.popups(self._active))
        if self._timer and _is_of_mouse(event, RAW_BUTTON_PRESS):
            self._is_pressed_again = True
        elif self._timer and _is_of_mouse(event, RAW_BUTTON_RELEASE):
            self._is_pressed_again = False
            self._end_hold_between_presses()
        if not isinstance(event, DeviceEvent) or event.device not in (POINTER, KEYBOARD):
            return
        is_pillions = display.injected and event.source in XTEST_DEVICES
        if event.kind == BUTTON_PRESS:
            self._on_caught_press(event, is_pillions=is_pillions)
        elif not is_pillions:
            self._on_raw_event(event)

    def _on_raw_event(self, event: DeviceEvent) -> None:
        if event.kind == RAW_KEY_PRESS:
            self._on_key_press(event.detail)
        elif event.kind == RAW_KEY_RELEASE:
            self._on_key_release(event.detail)
        elif event.kind == RAW_BUTTON_PRESS:
            self._on_raw_press(event.detail)
        elif event.kind == RAW_MOTION:
            self._on_motion(event.at)
        elif event.kind == RAW_BUTTON_RELEASE and _BUTTONS.get(event.detail) != "wheel":
            self._on_release()

    def _on_caught_press(self, event: DeviceEvent, *, is_pillions: bool) -> None:
        try:
            if not (is_pillions or parent_is_stopped()):
                self._note_press(event.detail, event.at, can_wait=True)
        finally:
            if self._timer is None:
                self._replay()

    def _on_raw_press(self, button: int) -> None:
        """While an app has the pointer grabbed, as for a menu, no passive grab catches a press."""
        at = self._pointer()
        if button > 3 or not self._display.has_queued(lambda event: _is(event, BUTTON_PRESS)):
            self._note_press(button, at, can_wait=False)

    def _note_press(self, button: int, at: Point | None, *, can_wait: bool) -> None:
        display = self._display
        top = display.core.QueryPointer(display.root).reply().child
        focused = self._active
        is_in_popup = top not in self._clients and focused is not None and top in display.popups(focused)
        window = focused if is_in_popup else self._clients.get(top)
        self._is_down = False
        if window is None:
            return
        name: HeardButton = _BUTTONS.get(button, "other")
        now, last = time.monotonic(), self._press
        is_again = last is not None and last.button == name and now < self._released + _DOUBLE_CLICK_SECONDS
        count = last.count % 3 + 1 if last and is_again and _is_near(last.at, at) and name != "wheel" else 1
        is_on_frame = not is_in_popup and at is not None and not display.bounds(window).contains(at)
        is_held = can_wait and count == 1
        modifiers = frozenset(self._modifiers.values())
        self._press = Pressed(now, window, at, name, modifiers, count, is_held, is_on_frame, is_in_popup)
        self._is_down, self._travel = name != "wheel", Point(0, 0)
        if is_held:
            self._timer = asyncio.get_running_loop().call_later(HOLD_SECONDS, self._end_hold)
        self._tell(self._press)

    def _on_motion(self, values: Point) -> None:
        """A mouse gives how far it has moved, and a tablet or a remote desktop where it is."""
        if self._is_down and self._press and not _is_near(self._press.at, values):
            self._travel = Point(self._travel.x + values.x, self._travel.y + values.y)

    def _on_release(self) -> None:
        press, was_down = self._press, self._is_down
        self._is_down, self._released = False, time.monotonic()
        if press and was_down and not _is_near(self._travel, Point(0, 0)):
            at = self._pointer()
            if not _is_near(press.at, at):
                self._tell(Dragged(self._released, press.window, at))

    def _pointer(self) -> Point | None:
        at = self._display.pointer()
        return None if self._display.has_queued(lambda event: _is(event, RAW_MOTION)) else at

    def _are_keys_taken(self, window: int) -> bool:
        """A screen locker or a prompt for a password grabs the keyboard, and leaves the focus where it is.

        So does a menu of the app's own, which may be opening because of this very key.
        """
        deadline = time.monotonic() + (0 if self._were_keys_taken else _MENU_SECONDS)
        is_first_look = True
        while not self._display.popups(window):
            if not self._devices.is_grabbed(KEYBOARD):
                # A shortcut of the desktop's is grabbed until its release.
                return not is_first_look
            if time.monotonic() >= deadline:
                return True
            is_first_look = False
            time.sleep(_MENU_SECONDS / 20)
        return False

    def _on_key_press(self, keycode: int) -> None:
        row = list(self._display.core.GetKeyboardMapping(keycode, 1).reply().keysyms)
        if row[0] in MODIFIERS:
            self._modifiers[keycode] = MODIFIERS[row[0]]
            return
        self._key = None
        window = self._active
        if window is None or row[0] in _SILENT_KEYS:
            return
        self._were_keys_taken = not self._has_menu and self._are_keys_taken(window)
        if self._were_keys_taken:
            return
        self._key = keycode, time.monotonic(), window
        mask = self._display.core.QueryPointer(self._display.root).reply().mask
        if heard := _key_of(self._key[1], window, row, frozenset(self._modifiers.values()), mask):
            self._tell(heard)

    def _on_key_release(self, keycode: int) -> None:
        self._modifiers.pop(keycode, None)
        if self._key and self._key[0] == keycode and time.monotonic() > self._key[1] + _REPEAT_SECONDS:
            self._tell(Repeated(time.monotonic(), self._key[2]))


def _is(event: Any, kind: int) -> bool:
    return isinstance(event, DeviceEvent) and event.kind == kind


def _is_of_mouse(event: Any, kind: int) -> bool:
    """A device's own events come at once, while those of the frozen pointer wait."""
    return _is(event, kind) and event.device != POINTER


def _is_near(one: Point | None, other: Point | None) -> bool:
    return one is not None and other is not None and max(abs(one.x - other.x), abs(one.y - other.y)) <= _JITTER


def _key_of(now: float, window: int, row: list[int], modifiers: frozenset[Modifier], mask: int) -> Heard | None:
    """`row` has the keysyms of the key. None for the desktop's own shortcuts."""
    if "super" in modifiers or (row[0] == NAMED_KEYS["Tab"] and "alt" in modifiers):
        return None
    if not modifiers - {"shift"}:
        if mask & xproto.ModMask._2 and row[1] in _KEYPAD:
            return Character(now, window, _KEYPAD[row[1]])
        if row[0] not in _NAMES:
            return Character(now, window, _typed(row, "shift" in modifiers, mask))
    key = _NAMES.get(row[0]) or _character(row[0])
    return Command(now, window, Chord(key, modifiers)) if key else Character(now, window, "")


def _typed(row: list[int], is_shifted: bool, mask: int) -> str:
    first = 4 if mask & ALT_GR else 2 if mask & LATER_GROUP else 0
    plain, shifted = (*row[first : first + 2], 0, 0)[:2]
    text = (_character(shifted) if shifted else _character(plain).upper()) if is_shifted else _character(plain)
    return text.swapcase() if mask & xproto.ModMask.Lock else text


def _character(keysym: int) -> str:
    """Empty for a dead key, and for the keysyms of older alphabets."""
    code = keysym if keysym < 0x100 else keysym - 0x1000000
    return chr(code) if 0 < code < 0x110000 and chr(code).isprintable() else ""
