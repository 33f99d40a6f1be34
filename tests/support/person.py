"""A simulated person who works at the desktop, and reports whatever disturbed them.

    with Person(desktop) as person:        # covers the screen and takes the focus; or Person(desktop, over=window_id)
        with person.typing():              # also: moving(), holding("Shift_L"), press("Escape"), move(), click()
            ...
        person.assert_undisturbed()

Their input comes from the X server's own devices, as hardware's does. With `hardware=False` it is plain XTEST, as a
remote-desktop server's is. Open the apps first: the desktop is compared with how it was when the block began.
"""

import itertools
import subprocess
from contextlib import contextmanager

import xcffib.xtest
from xcffib import xproto

from pillion.desktop.person import KEYCODES, MODIFIER_BITS, Devices, TypingPerson, wait_for
from pillion.input.geometry import Point, Rect

CLIPBOARD = "the person's own clipboard ✂"
BUTTON_PRESS, BUTTON_RELEASE, MOTION = 4, 5, 6


class Hardware(Devices):
    def button(self, button, *, down):
        self.send(BUTTON_PRESS if down else BUTTON_RELEASE, button, "Xvfb mouse")

    def move(self, position):
        self.send(MOTION, 0, "Xvfb mouse", position)


class XTestDevices(Hardware):
    """The same input, through the XTEST devices."""

    def __init__(self, display):
        self.display, self.xtest = display, display.connection(xcffib.xtest.key)

    def send(self, core_event, detail, device, position=None):
        self.xtest.FakeInput(core_event, detail, 0, self.display.root, *(position or (0, 0)), 0)


class Person(TypingPerson):
    """Adds held keys, a mouse and a clipboard, and records the focus, window order and layout that must be kept."""

    def __init__(self, desktop, over=None, *, area=None, hardware=True, clipboard=CLIPBOARD):
        if over is not None:
            x, y, width, height = desktop.display.frame(over)
            area = Rect(x - 40, y - 60, width + 80, height + 100).overlap(desktop.display.screen)
        super().__init__(desktop.environ, area)
        self.devices_class = Hardware if hardware else XTestDevices
        if hardware and desktop.devices:
            self.devices_class = lambda _: desktop.devices
        self._held, self._down_in_window, self._last_release = set(), set(), None
        self.desktop, self.clipboard = desktop, clipboard
        self.clicks_made = 0
        self.clicks = []
        """The button and screen position of each click that reached their window."""
        self.blurs = 0
        """How often their window lost the focus, however briefly. A grab doesn't count."""
        self.grab_blurs = 0
        """How often a grab took the focus out of their window, at which an input method ends its word."""

    def __enter__(self):
        super().__enter__()
        frame = self.display.frame(self.window).overlap(self.display.screen)
        self.move(frame.right - 60, frame.bottom - 60)
        if self.clipboard is not None:
            self.copy(self.clipboard)
        self.take_baseline()
        return self

    def __exit__(self, *error):
        super().__exit__(*error)
        # Wait until the window manager has handled the close. If it lags, as after a keymap change, it focuses the app
        # below and then the next test's window with the same timestamp, and the app's late SetInputFocus wins.
        display = self.desktop.display
        assert wait_for(lambda: self.window not in display.numbers(display.root, "_NET_CLIENT_LIST_STACKING"))

    def take_baseline(self):
        """Takes the present focus, window order and keyboard layout as the ones to keep."""
        self.take_focus()
        self.catch_up()
        self.order, self.layout, self.blurs = self.display.stacking(), self._layout(), 0

    @contextmanager
    def holding(self, key, *, arrives=True):
        keycode = KEYCODES[key]
        with self._lock:
            if arrives:
                self.sent.append((keycode, self.modifiers))
            self._held.add(keycode)
            self.modifiers |= MODIFIER_BITS.get(keycode, 0)
            self.devices.key(keycode, down=True)
            self.devices.sync()
        try:
            yield
        finally:
            with self._lock:
                self.devices.key(keycode, down=False)
                self._held.discard(keycode)
                self.modifiers &= ~MODIFIER_BITS.get(keycode, 0)
                self.devices.sync()

    def move(self, x, y):
        with self._lock:
            self.pointer = Point(x, y)
            self.devices.move(self.pointer)
            self.devices.sync()

    @contextmanager
    def moving(self, interval=0.004):
        """Keeps the mouse moving, up and left of where it is."""
        (x, y), steps = self.pointer, itertools.cycle([*range(1, 30), *range(30, 0, -1)])

        def nudge():
            step = next(steps)
            self.move(x - step, y - step)

        with self.repeating(nudge, interval):
            yield

    @contextmanager
    def holding_button(self, button=1, *, arrives=True):
        """`arrives` says whether the click ought to reach their own window."""
        with self._lock:
            self.clicks_made += arrives
            self.devices.button(button, down=True)
            self.devices.sync()
        try:
            yield
        finally:
            with self._lock:
                self.devices.button(button, down=False)
                self.devices.sync()

    def click(self, button=1, *, arrives=True):
        with self.holding_button(button, arrives=arrives):
            pass

    def copy(self, text):
        self.clipboard = text
        owner = self.desktop.start("xclip", "-quiet", "-selection", "clipboard", stdin=subprocess.PIPE)
        with owner.stdin:
            owner.stdin.write(text.encode())
        assert wait_for(lambda: self.pasted() == text), "xclip did not take the clipboard"

    def pasted(self):
        return self.desktop.run("xclip", "-o", "-selection", "clipboard", check=False, stderr=subprocess.DEVNULL)

    def on_event(self, event):
        if isinstance(event, xproto.KeyPressEvent):
            # A modifier never repeats, but may be pressed again within the millisecond of its release.
            follows_release = self._last_release == (event.detail, event.time) and event.detail not in MODIFIER_BITS
            repeated = event.detail in self._down_in_window or follows_release
            self._down_in_window.add(event.detail)
            if repeated and event.detail in self._held:
                # The X server's auto-repeat of a key that they hold is no extra key.
                return
        super().on_event(event)
        if isinstance(event, xproto.KeyReleaseEvent):
            self._down_in_window.discard(event.detail)
            self._last_release = (event.detail, event.time)
        elif isinstance(event, xproto.ButtonPressEvent):
            self.clicks.append((event.detail, event.root_x, event.root_y))
        elif isinstance(event, xproto.FocusOutEvent):
            self.blurs += event.mode in (xproto.NotifyMode.Normal, xproto.NotifyMode.WhileGrabbed)
            self.grab_blurs += event.mode == xproto.NotifyMode.Grab and event.detail != xproto.NotifyDetail.Inferior

    def disturbances(self, *, blurs=False):
        """Lists what went wrong. `blurs=True` allows a focus that was taken for a moment and given back."""
        found = [mismatch] if (mismatch := self.key_mismatch()) else []
        wait_for(lambda: len(self.clicks) >= self.clicks_made, 2)
        if len(self.clicks) != self.clicks_made:
            found.append(f"they clicked {self.clicks_made} times, and their window got {self.clicks}")
        if (focus := self.display.focus()) != self.window:
            found.append(f"the focus is on window {focus}, not on theirs")
        elif self.blurs and not blurs:
            found.append(f"their window lost the focus {self.blurs} times")
        stacking = self.display.stacking()
        kept = [window for window in stacking if window in self.order]
        if stacking[-1:] != [self.window] or kept != [window for window in self.order if window in kept]:
            found.append(f"the window order went from {self.order} to {stacking}")
        with self._lock:
            if (pointer := self.display.pointer()) != self.pointer:
                found.append(f"the pointer is at {pointer}, not at {self.pointer}")
        if self.clipboard is not None and (pasted := self.pasted()) != self.clipboard:
            found.append(f"the clipboard holds {pasted[:80]!r}")
        if not self.desktop.has_window_manager():
            found.append("the window manager has ended")
        if self._layout() != self.layout:
            found.append("their keys mean something else now")
        return found

    def assert_undisturbed(self, *, blurs=False):
        found = self.disturbances(blurs=blurs)
        assert not found, "the person was disturbed: " + "; ".join(found)

    def _layout(self):
        return [list(self.display.core.GetKeyboardMapping(code, 1).reply().keysyms)[:2] for code in KEYCODES.values()]
