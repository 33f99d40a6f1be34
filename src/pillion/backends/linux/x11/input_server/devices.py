"""The real input devices: which there are, grabbing them, and making events of our own.

No master device is ever added: while one exists Chromium ignores the person's keyboard, and removing it
crashes Qt apps.
"""

import io
import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import xcffib.xinput
import xcffib.xtest
from xcffib import xproto

from pillion.backends.linux.x11.display import KEYBOARD, POINTER, DeviceEvent, XError
from pillion.backends.linux.x11.input_server.connection import AsyncDisplay
from pillion.input.geometry import Point

KEY_PRESS, KEY_RELEASE, BUTTON_PRESS, BUTTON_RELEASE, MOTION = range(2, 7)
RAW_KEY_PRESS, RAW_KEY_RELEASE, RAW_BUTTON_PRESS, RAW_BUTTON_RELEASE = range(13, 17)
"""Each comes from a device that is not ours just then, and once more from its master."""
XTEST_DEVICES = (4, 5)
SYNC, ASYNC = 0, 1
_BUTTON_GRAB, _KEYCODE_GRAB = 0, 1
_MAIN_BUTTONS = 1, 2, 3
_ANY_MODIFIER = 1 << 31
_SYNC_DEVICE, _REPLAY_DEVICE = 1, 2
_EVERY_EVENT = sum(1 << kind for kind in range(KEY_PRESS, MOTION + 1))
_HIERARCHY_CHANGED, _ALREADY_GRABBED = 11, 1
_BUTTON_MASKS, _MODIFIER_MASKS = 0x1F00, 0x4D


class KeyGrab(NamedTuple):
    keyboard: int
    keycode: int
    modifiers: list[int]


_ALL_KEYS = KeyGrab(KEYBOARD, 0, [_ANY_MODIFIER])


def is_key(event: DeviceEvent) -> bool:
    return event.kind in (KEY_PRESS, KEY_RELEASE)


def _keycodes(bits: Iterable[int]) -> set[int]:
    return {8 * place + bit for place, byte in enumerate(bits) if byte for bit in range(8) if byte >> bit & 1}


class Devices:
    """Owns the list of devices, and the grab that freezes them."""

    def __init__(self, display: AsyncDisplay) -> None:
        self._display = display
        self.xinput = display.connection(xcffib.xinput.key)
        self.xinput.XIQueryVersion(2, 2).reply()
        self._xtest = display.connection(xcffib.xtest.key)
        self._first_event: int = display.core.QueryExtension(15, "XInputExtension").reply().first_event
        self._physical: dict[int, int] = {}
        self._is_list_stale = True
        self._frozen: int | None = None
        """The master whose grab keeps both frozen."""
        self.held: list[int] = []
        """The devices whose events come to us instead of the desktop."""
        self.last_keyboard = 0
        """The keyboard whose layout the master has, unless that is ours."""
        self.return_focus: Callable[[], None] = lambda: None
        """Gives the focus back to the person, if an app has taken it."""
        kinds = (_HIERARCHY_CHANGED, RAW_KEY_PRESS, RAW_KEY_RELEASE, RAW_BUTTON_PRESS, RAW_BUTTON_RELEASE)
        mask = xcffib.xinput.EventMask.synthetic(0, 1, [sum(1 << kind for kind in kinds)])
        self.xinput.XISelectEvents(display.root, 1, [mask])
        display.listeners.append(self._on_event)

    def take(self, device: int) -> bool:
        """Grabs it, so that all its events come to us."""
        return self.grab(device, self._display.root, ASYNC, _EVERY_EVENT)

    @contextmanager
    def keyboard_taken(self) -> Iterator[None]:
        """Grabs the master keyboard without blurring the focused window. Only while the server is grabbed.

        A grab counts as a move of the focus to the grab's window, at which an input method ends its word. Apps ignore
        a move to a window inside their own.
        """
        display, focus = self._display, self._display.focus()
        inner = display.create_window(focus if focus > xproto.InputFocus.PointerRoot else display.root)
        display.core.MapWindow(inner)
        self.grab(KEYBOARD, inner, ASYNC, _EVERY_EVENT)
        try:
            yield
        finally:
            self.ungrab(KEYBOARD)
            display.core.DestroyWindow(inner)

    def fake(self, kind: int, detail: int = 0, at: Point | None = None) -> None:
        if kind in (KEY_PRESS, KEY_RELEASE):
            self.last_keyboard = 0
        self._xtest.FakeInput(kind, detail, 0, self._display.root if at else 0, *(at or (0, 0)), 0)

    def grab(self, device: int, window: int, mode: int = ASYNC, mask: int = 0) -> bool:
        try:
            return not self.xinput.XIGrabDevice(window, 0, 0, device, mode, ASYNC, 0, 1, [mask]).reply().status
        except XError:
            return False

    def ungrab(self, device: int) -> None:
        self.xinput.XIUngrabDevice(0, device)

    def grab_keys_in(self, window: int, keys: KeyGrab = _ALL_KEYS) -> None:
        """A passive grab: a key that would go to the window comes to us, and freezes the keyboard until `replay`."""
        where = (0, window, 0, keys.keycode, keys.keyboard, len(keys.modifiers), 1)
        how = (_KEYCODE_GRAB, SYNC, ASYNC, False, [1 << KEY_PRESS], keys.modifiers)
        self.xinput.XIPassiveGrabDevice(*where, *how).discard_reply()

    def ungrab_keys_in(self, window: int, keys: KeyGrab = _ALL_KEYS) -> None:
        where = (window, keys.keycode, keys.keyboard, len(keys.modifiers))
        self.xinput.XIPassiveUngrabDevice(*where, _KEYCODE_GRAB, keys.modifiers)

    def grab_buttons_in(self, window: int) -> None:
        """A passive grab: a press in the window comes to us, and freezes both masters until `replay`."""
        for button in _MAIN_BUTTONS:
            how = (_BUTTON_GRAB, SYNC, SYNC, False, [1 << BUTTON_PRESS], [_ANY_MODIFIER])
            self.xinput.XIPassiveGrabDevice(0, window, 0, button, POINTER, 1, 1, *how).discard_reply()

    def ungrab_buttons_in(self, window: int) -> None:
        for button in _MAIN_BUTTONS:
            self.xinput.XIPassiveUngrabDevice(window, button, POINTER, 1, _BUTTON_GRAB, [_ANY_MODIFIER])

    def replay(self, device: int) -> None:
        self.xinput.XIAllowEvents(0, device, _REPLAY_DEVICE, 0, 0)

    def press_past_grabs(self, kind: int, detail: int, window: int) -> None:
        """A press that skips the passive grabs at and above the window: click-to-focus, and global shortcuts."""
        device = KEYBOARD if kind == KEY_PRESS else POINTER
        if grabbed := self.grab(device, window, SYNC, 1 << kind):
            self.xinput.XIAllowEvents(0, device, _SYNC_DEVICE, 0, 0)
        self.fake(kind, detail)
        if grabbed:
            self.replay(device)

    def is_grabbed(self, device: int) -> bool:
        """Whether another client has it. A grab on an unmapped window never succeeds, but says why not."""
        request = self.xinput.XIGrabDevice(self._display.window, 0, 0, device, ASYNC, ASYNC, 0, 1, [0])
        return bool(request.reply().status == _ALREADY_GRABBED)

    def is_grabbed_elsewhere(self, device: int, window: int) -> bool:
        """Whether a menu of the person's, or a screen locker, has it, rather than a menu of this window."""
        if not self.is_grabbed(device):
            return False
        # The window's own pop-up may be a tooltip, which grabs nothing.
        return self._display.has_popup_in_focus(besides=window) or not self._display.popups(window)

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """No app can grab the devices meanwhile. The person's input waits in the server."""
        if self._frozen is not None:
            yield
            return
        with self._display.server_grabbed():
            self._frozen = self.freeze()
        try:
            yield
        finally:
            if self._frozen is not None:
                self.ungrab(self._frozen)
            self._frozen = None
            self._display.connection.flush()

    def freeze(self) -> int | None:
        """Freezes both masters by grabbing one, and gives that. A grab of the keyboard would blur their window."""
        if self._grab_freezing(POINTER):
            return POINTER
        # A key that a passive grab has just caught would be swallowed by this one.
        with suppress(XError):
            self.return_focus()
        self.replay(KEYBOARD)
        return KEYBOARD if self._grab_freezing(KEYBOARD) else None

    def _grab_freezing(self, master: int) -> bool:
        return not self.xinput.XIGrabDevice(self._display.root, 0, 0, master, SYNC, SYNC, 0, 1, [0]).reply().status

    @contextmanager
    def thawed(self) -> Iterator[None]:
        """Only while the server is grabbed, or an app could take the devices."""
        if (master := self._frozen) is not None:
            self.ungrab(master)
        try:
            yield
        finally:
            if master is not None:
                self._frozen = self.freeze()

    def keys_down(self) -> set[int]:
        return _keycodes(self._display.core.QueryKeymap().reply().keys)

    def button_is_down(self) -> bool:
        return bool(self._display.core.QueryPointer(self._display.root).reply().mask & _BUTTON_MASKS)

    def modifier_is_down(self) -> bool:
        return bool(self._display.core.QueryPointer(self._display.root).reply().mask & _MODIFIER_MASKS)

    def is_modifier(self, keycode: int) -> bool:
        return keycode in list(self._display.core.GetModifierMapping().reply().keycodes)

    def fake_on(self, device: int, kind: int, detail: int) -> None:
        event = struct.pack("=4xBB29xB", self._first_event + kind - 1, detail, device)
        self._xtest.send_request(2, io.BytesIO(event))

    def keyboards(self) -> list[int]:
        return [device for device, master in self.physical().items() if master == KEYBOARD]

    def physical(self) -> dict[int, int]:
        """Each with its master."""
        self.list_again()
        return self._physical

    def list_again(self) -> None:
        """A grabbed device has no master, so the list stays as it is during a hold."""
        if self.held or not self._is_list_stale:
            return
        self._is_list_stale = False
        with suppress(XError):
            self._physical = {
                info.deviceid: info.attachment
                for info in self.xinput.XIQueryDevice(0).reply().infos
                if info.type in (3, 4) and info.attachment in (POINTER, KEYBOARD) and info.enabled
                if info.deviceid not in XTEST_DEVICES
            }

    def is_held(self, event: Any) -> bool:
        return (
            isinstance(event, DeviceEvent) and event.device in self.held and event.kind <= MOTION and not event.repeat
        )

    def _on_event(self, event: Any) -> None:
        if not isinstance(event, DeviceEvent):
            return
        if event.kind == _HIERARCHY_CHANGED:
            self._is_list_stale = True
            self.list_again()
        elif (event.kind, event.device) == (RAW_KEY_PRESS, KEYBOARD) and event.source != KEYBOARD:
            self.last_keyboard = event.source
