"""A person at the compositor's own seat, who types into a window of their own."""

import asyncio
import contextlib
import itertools
import threading
from pathlib import Path

from pillion.backends.linux.session_bus import SessionBus
from pillion.backends.linux.wayland import keymap
from pillion.backends.linux.wayland.compositor import InputEvent
from pillion.backends.linux.wayland.virtual import Devices
from pillion.backends.linux.wayland.wire import Wire
from pillion.input.geometry import Rect
from tests.apps.linux.apps import PYTHON, Probe
from tests.apps.wayland.compositors import SIZE
from tests.support.desktop import eventually

_DIGITS = {str(digit): digit + 1 for digit in range(1, 10)}
"""With their evdev codes. No test has the agent type one."""
CTRL, SHIFT, CAPS_LOCK, ZERO, V = 29, 42, 58, 11, 47
_REMOTE = "org.gnome.Mutter.RemoteDesktop"


@contextlib.asynccontextmanager
async def _keyboard(session):
    """Gives a function that presses or releases a key."""
    if session.name in ("GNOME", "mutter"):
        with contextlib.closing(SessionBus(session.environ)) as bus:
            [path] = await bus.call((_REMOTE, "/org/gnome/Mutter/RemoteDesktop", _REMOTE), "CreateSession")
            remote = (_REMOTE, path, f"{_REMOTE}.Session")
            await bus.call(remote, "Start")
            yield lambda code, down: bus.call(remote, "NotifyKeyboardKeycode", "ub", code, bool(down))
        return
    with await Wire.open(session.environ) as wire:
        if session.name == "sway":
            seat, table = (await wire.seat("seat0"))[0], await keymap.rows(session.environ)
            devices = Devices(wire, seat, table, Rect(0, 0, *SIZE), None)
            devices.plug_in()

            async def key(code, down):
                # A virtual keyboard tells its modifiers apart from its keys.
                held = [InputEvent("key", -1, 4 * down)] if code == CTRL else []
                await devices.emit([InputEvent("key", code, down), *held])

            yield key
        else:
            wire.send(device := wire.bind("org_kde_kwin_fake_input", 4), 0, "Person", "To type")
            yield lambda code, down: (wire.send(device, 10, code, down), wire.sync())[1]


def open_listener(session, title):
    log, script = session.home / f"{title}.log", Path(__file__).with_name("person_app.py")
    with log.open("wb") as output:
        return Probe(session, "GTK 3", log, *session.open(PYTHON, script, title, title=title, stdout=output))


class Person:
    """Their window is maximized, so it covers the others, except on sway, where it is tiled beside them."""

    def __init__(self, session):
        self._session, self.typed = session, ""
        self._loop, self._stack = asyncio.new_event_loop(), contextlib.AsyncExitStack()
        self._turn, self.resting = threading.Lock(), False

    def __enter__(self):
        self._key = self._loop.run_until_complete(self._stack.enter_async_context(_keyboard(self._session)))
        self.tap(SHIFT)
        self.app = open_listener(self._session, "Person")
        self.settle()
        return self

    def __exit__(self, *_):
        self._session.end([self.app.process])
        self._loop.run_until_complete(self._stack.aclose())
        self._loop.close()

    def tap(self, *codes):
        """Presses the keys together."""
        for code, down in [*((code, 1) for code in codes), *((code, 0) for code in reversed(codes))]:
            self._loop.run_until_complete(self._key(code, down))

    def settle(self):
        """Waits until their keys reach their window, and forgets what came before."""
        self.app.forget()
        eventually(lambda: self.tap(SHIFT) or self.app.said("key"), 5, "the person's window to have the keyboard")
        self.tap(ZERO)
        self.app.reaches("key", "0")
        self.app.forget()
        self.typed = ""

    @contextlib.contextmanager
    def typing(self):
        done = threading.Event()

        def type_on():
            for digit in itertools.cycle(_DIGITS):
                with self._turn:
                    if not self.resting:
                        self.tap(_DIGITS[digit])
                        self.typed += digit
                if done.wait(0.04):
                    return

        typist = threading.Thread(target=type_on)
        typist.start()
        try:
            yield
        finally:
            done.set()
            typist.join()

    def hands_off(self):
        with self._turn:
            self.resting = True

    def is_in_front(self):
        windows = self._session.driver.call("list_windows").windows
        return any(own.active and own.window_id == self.app.window for own in windows)

    def assert_undisturbed(self):
        """They got all their own keys and nothing else, and still have the keyboard."""
        eventually(self.is_in_front, 4)
        self.resting = False
        self.tap(ZERO)
        self.app.reaches("key", "0")
        assert "".join(self.app.said("key")) == self.typed + "0"
        assert not self.app.said("press")
        self.app.forget()
        self.typed = ""
