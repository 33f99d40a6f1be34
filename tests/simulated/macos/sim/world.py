"""The desktop: the window server, the event stream and the person."""

import itertools
import math
import time
from collections import defaultdict

from tests.simulated.macos.sim.strict import Opaque, constant, demand

SHIFT, CONTROL, OPTION, COMMAND = (1 << bit for bit in range(17, 21))
MOUSE_DOWN, MOUSE_UP, MOVED, DRAGGED, KEY_DOWN, KEY_UP, WHEEL = 1, 2, 5, 6, 10, 11, 22
KEY_CODE, TARGET_PID = 9, 40
RETURN, TAB, BACKSPACE, ESCAPE = 36, 48, 51, 53
# The characters of key codes 0 to 50. A dot stands for a key that gives none.
_US = "asdfhgzxcv.bqweryt123465=97-80]ou[ip.lj'k;\\,/nm.. `"
LAYOUTS = {
    "us": _US,
    "french": _US.translate(str.maketrans("aqzw", "qawz")),
    "russian": _US.translate(str.maketrans("qwertyuiopasdfghjklzxcvbnm", "йцукенгшщзфывапролдячсмить")),
}


class Event(Opaque):
    kind = "CGEvent"

    def __init__(self, type, at=(0, 0), code=0, flags=0):
        self.type, self.at, self.flags, self.text = type, at, flags, None
        self.fields = defaultdict(int, {KEY_CODE: code})
        self.in_window, self.wheel = None, 0


class Mac:
    def reset(self):
        vars(self).clear()
        self.version, self.scale, self.screen = 15, 2, (1440, 900)
        self.trusted = self.may_record = self.logged_in = True
        self.locked = self.asleep = self.secure_input = self.connected = self.capture_hangs = False
        self.missing, self.layout = set(), "us"
        self.apps, self.stack, self.panes, self.taps, self.observers = {}, [], [], [], []
        self.front, self.pointer, self.activations = None, (1400, 880), []
        self.numbers = itertools.count(5_000_001)
        self.last_input, self.posted, self.prompts, self.opened = defaultdict(lambda: -math.inf), [], [], []
        self.board, self.board_count, self.board_owner = [], 0, None
        self.installed, self.applications = {}, []
        self.ax_timeout = self.responsible = None
        self.capture_declines = 0

    def activate(self, app):
        if self.front:
            self.front.active = False
        self.front, app.active = app, True
        self.activations.append(app.name)
        app.has_key_window = True
        if app.key_window:
            app.key_window.elsewhere = False
            self.lift(app.key_window)

    def lift(self, window):
        self.stack.remove(window)
        self.stack.insert(0, window)

    def stream(self, event, *, hardware):
        """Passes an event through the taps, to the app that it is for."""
        if hardware:
            self.last_input[event.type] = time.monotonic()
        keyed = event.type in (KEY_DOWN, KEY_UP)
        window = next((window for window in self.stack if window.shown and window.covers(event.at)), None)
        app = self.front if keyed else window and window.app
        for tap in sorted(self.taps, key=lambda tap: tap.place):
            if tap.place == constant("kCGAnnotatedSessionEventTap"):
                event.fields[TARGET_PID] = app.pid if app else 0
            if tap.enabled and tap.mask >> event.type & 1 and not (keyed and self.secure_input):
                passed = self.tell(tap, event.type, event)
                if passed is None and tap.filters:
                    return
        if not keyed:
            self.pointer = event.at
        if app and event.type == MOUSE_DOWN and app is not self.front:
            self.activate(app)
        # The front app drops keys while it believes that it is inactive.
        if app and (app.active or not keyed):
            app.receive(event, window, through_server=True)

    def tell(self, tap, type, event):
        demand(tap.source.loop, "a tap that is on no run loop freezes the person's input")
        return tap.source.loop.signal(lambda: tap.callback(None, type, event, None)).result(5)

    def time_out_taps(self):
        for tap in self.taps:
            tap.enabled = False
            self.tell(tap, constant("kCGEventTapDisabledByTimeout"), None)

    def person_presses(self, code, flags=0, halves=(KEY_DOWN, KEY_UP)):
        for half in halves:
            self.stream(Event(half, code=code, flags=flags), hardware=True)

    def person_types(self, text):
        for character in text:
            self.person_presses(LAYOUTS[self.layout].index(character))

    def person_clicks(self, at):
        for half in (MOUSE_DOWN, MOUSE_UP):
            self.stream(Event(half, at), hardware=True)

    def character(self, event, layout=None):
        if event.text is not None:
            return event.text
        character = LAYOUTS[layout or self.layout][event.fields[KEY_CODE] :][:1].replace(".", "")
        return character.upper() if event.flags & SHIFT else character


mac = Mac()
mac.reset()
