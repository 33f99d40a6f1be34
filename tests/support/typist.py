"""A person who types as people do: fast, with keys that overlap, and with auto-repeat on.

with Typist(desktop) as person:
    with person.working():      # words, capitals, dead keys, Compose, held keys, menus, and the mouse
        ...
    person.assert_undisturbed()
"""

import math
import random
import time
from collections import deque
from contextlib import contextmanager

import xcffib.xkb
from xcffib import xproto

from tests.support.desktop import eventually
from tests.support.person import Person

LETTERS = [*range(24, 34), *range(38, 47), *range(52, 59)]
SHIFT, SPACE, DEAD_ACUTE, COMPOSE, BACKSPACE, RETURN = 50, 65, 48, 135, 22, 36
MENU_KEY = 76
"""F10 opens their window's menu, which grabs the keyboard and the mouse until Return. Escape is the guard's."""
_CORE_KEYBOARD, _SLACK = 0x100, 0.25


def use_accents(desktop):
    """A layout with dead keys, and a Compose key. Set it before the apps start."""
    desktop.run("setxkbmap", "-rules", "evdev", "us", "-variant", "intl", "-option", "compose:menu")


class Typist(Person):
    def __init__(self, desktop, *arguments, **options):
        super().__init__(desktop, *arguments, **options)
        self._random, self._menu = random.Random(1), None
        self._sent_at, self._down, self._releases = deque(), {}, []
        self._holds, self._accent_keys_left = {}, 0
        self.delays = []
        """For each key, when it was pressed, and the seconds until the X server delivered it."""
        self.broken_accents = self.menus = 0

    def __enter__(self):
        super().__enter__()
        xkb = self.display.connection(xcffib.xkb.key)
        xkb.UseExtension(1, 0).reply()
        self.repeat_delay = xkb.GetControls(_CORE_KEYBOARD).reply().repeatDelay / 1000
        return self

    @contextmanager
    def working(self, *, menus=True):
        def move():
            for step in (*[-2] * 10, *[2] * 10):
                if hasattr(self.devices, "nudge"):
                    with self._lock:
                        self.devices.nudge(step, step)
                else:
                    self.move(self.pointer.x + step, self.pointer.y + step)
                time.sleep(0.008)

        try:
            with self.repeating(lambda: self._type_word(menus), 0), self.repeating(move, 0.4):
                yield
        finally:
            self._wait(0.15)
            # A relative motion is lost if it falls into the instant in which the mouse is grabbed.
            assert self.display.frame(self.window).contains(at := self.display.pointer()), f"the pointer is at {at}"
            self.move(*self.pointer)

    def hold(self, keycode, seconds):
        """Holds a key down, and returns once it is up again."""
        self._strike(keycode, seconds)
        self._wait(seconds + 0.01)

    def _type_word(self, menus):
        chance = self._random.random()
        if chance < 0.15:
            self._strike(SHIFT, 0.16)
            self._wait(0.05)
        elif chance < 0.25:
            self._tap(DEAD_ACUTE)
        elif chance < 0.28:
            self._tap(COMPOSE)
        elif chance < 0.30:
            self.hold(BACKSPACE, self.repeat_delay + 0.2)
        elif chance < 0.32 and menus:
            self.hold(MENU_KEY, 0.08)
            self._wait(0.5)
            self.hold(RETURN, 0.08)
        for keycode in [*self._random.sample(LETTERS, self._random.randint(2, 8)), SPACE]:
            self._tap(keycode)

    def _tap(self, keycode):
        self._strike(keycode, self._random.uniform(0.06, 0.12))
        self._wait(self._random.uniform(0.05, 0.13))

    def _strike(self, keycode, seconds):
        while keycode in self._down:
            self._wait(0.01)
        with self._lock:
            self.sent.append((keycode, int(SHIFT in self._down)))
            self._sent_at.append(now := time.monotonic())
            self._down[keycode] = now + seconds
            self._holds[keycode] = [*self._holds.get(keycode, [])[-5:], [now, math.inf]]
            self.devices.key(keycode, down=True)
            self.devices.sync()

    def _wait(self, seconds):
        """Lets go of each key whose time comes meanwhile."""
        end = time.monotonic() + seconds
        for keycode, due in sorted(self._down.items(), key=lambda item: item[1]):
            if due <= end:
                time.sleep(max(0, due - time.monotonic()))
                with self._lock:
                    self.devices.key(keycode, down=False)
                    self.devices.sync()
                    self._holds[keycode][-1][1] = time.monotonic()
                    del self._down[keycode]
        time.sleep(max(0, end - time.monotonic()))

    def on_event(self, event):
        if isinstance(event, xproto.KeyPressEvent):
            # The server's clock is the monotonic one, in milliseconds and 32 bits.
            now = time.monotonic()
            when = now - ((int(now * 1000) - event.time) % 2**32) / 1000
            if self._last_release == (event.detail, event.time) and self._was_held_long(event.detail, when):
                return
            if self._sent_at:
                pressed = self._sent_at.popleft()
                self.delays.append((pressed, when - pressed))
            self._accent_keys_left = {DEAD_ACUTE: 1, COMPOSE: 2}.get(event.detail, max(0, self._accent_keys_left - 1))
            self._work_menu(event.detail)
        blurs = self.blurs
        super().on_event(event)
        # Browsers forget a dead key when their window loses the focus.
        if self.blurs > blurs and self._accent_keys_left:
            self.broken_accents, self._accent_keys_left = self.broken_accents + 1, 0

    def _was_held_long(self, keycode, when):
        """Whether they really held the key until it repeated, on purpose or because their own thread was starved."""
        return any(
            min(released, when) - pressed > self.repeat_delay - 0.01 and when < released + _SLACK
            for pressed, released in self._holds.get(keycode, [])
        )

    def _work_menu(self, keycode):
        display, core = self._window_display, self._window_display.core
        if keycode == MENU_KEY:
            self._menu, self.menus = display.create_window(10, 10, 120, 160), self.menus + 1
            core.ChangeWindowAttributes(self._menu, xproto.CW.OverrideRedirect, [1])
            core.MapWindow(self._menu)
            core.GrabKeyboard(True, self.window, 0, 1, 1).reply()
            core.GrabPointer(True, self.window, 0, 1, 1, 0, 0, 0).reply()
        elif keycode == RETURN and self._menu:
            core.UngrabKeyboard(0)
            core.UngrabPointer(0)
            core.DestroyWindow(self._menu)
            self._menu = None

    def disturbances(self, *, blurs=False):
        eventually(lambda: not any(self.display.core.QueryKeymap().reply().keys), 3, "every key to be up")
        found = super().disturbances(blurs=blurs)
        return [*found, f"{self.broken_accents} dead keys were forgotten"] if self.broken_accents else found
