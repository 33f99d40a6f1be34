"""A simulated person who does a chore in an app with the real mouse and keyboard, at a brisk human pace.

with recording(desktop, script, "--app", "thunar") as hand:
    hand.click("File"), hand.type("Autumn"), hand.press("Return")
"""

import asyncio
import signal
import subprocess
import time
from contextlib import AsyncExitStack, contextmanager

from pillion.backends import native
from pillion.backends.model import Unavailable
from pillion.contract.errors import Refused
from pillion.desktop.display import Display
from pillion.input.geometry import Point
from pillion.input.keys import MODIFIER_KEYS, keysym, parse_chord
from pillion.tree.prune import prune
from tests.support.desktop import eventually
from tests.support.mcp import PILLION
from tests.support.person import Hardware

KEY_SECONDS, AIM_SECONDS = 0.06, 0.45
"""200 words a minute, and less than it takes most people to reach a target."""
LOOKS = 5
"""So many reads of a window fit in that time on an idle machine."""
BUTTON_MASKS = 0x700


class Hand:
    def __init__(self, desktop, runner, backend, devices):
        self.desktop, self._runner, self._backend, self._devices = desktop, runner, backend, devices
        core, setup = devices.display.core, devices.display.connection.setup
        mapping = core.GetKeyboardMapping(setup.min_keycode, setup.max_keycode - setup.min_keycode + 1).reply()
        keysyms, width = list(mapping.keysyms), mapping.keysyms_per_keycode
        places = [(place // width + setup.min_keycode, place % width) for place in range(len(keysyms))]
        self._keys = {sym: place for sym, place in reversed(list(zip(keysyms, places, strict=True))) if place[1] < 2}

    def sees(self, name, role=None, nth=0):
        """Waits until the active window shows the element, and gives its bounds."""

        async def look():
            window, nodes = await self._look()
            named = [
                node
                for node in nodes
                if name.rstrip(":") in (node.name.rstrip(":"), node.value) and role in (None, node.role)
            ]
            try:
                return len(named) > nth and (await self._backend.accessibility.inspect(window, named[nth].ref)).bounds
            except (Refused, Unavailable):
                return None

        return eventually(lambda: self._runner.run(look()), 10, f"{role or 'an element'} {name!r}")

    def click(self, name, role=None, *, nth=0, left=None, **how):
        """`left` is a distance from its left edge."""
        self.sees(name, role, nth)
        self.pause()
        bounds = self.sees(name, role, nth)
        self.click_at(bounds.center if left is None else Point(bounds.x + left, bounds.center.y), **how)

    def click_at(self, point, *, button=1, count=1, gaps=None):
        """`gaps` are the seconds after each press and release."""
        self._devices.move(point)
        self._devices.sync()
        time.sleep(KEY_SECONDS)
        for down, gap in zip((True, False) * count, gaps or [KEY_SECONDS] * 2 * count, strict=True):
            self._devices.button(button, down=down)
            self._devices.sync()
            time.sleep(gap)
        eventually(self._has_released, what="the click to reach the app")
        self.pause()

    def _has_released(self):
        """The release of a press that the recorder holds is still queued."""
        display = self._devices.display
        return not display.core.QueryPointer(display.root).reply().mask & BUTTON_MASKS

    def drag(self, start, end):
        self._devices.move(start)
        self._devices.button(1, down=True)
        for step in range(1, 11):
            self._devices.sync()
            time.sleep(KEY_SECONDS)
            self._devices.move(Point(*(a + (b - a) * step // 10 for a, b in zip(start, end, strict=True))))
        self._devices.button(1, down=False)
        self._devices.sync()
        self.pause()

    def type(self, text):
        for character in text:
            self._tap("BackSpace" if character == "\b" else character, [])

    def press(self, *chords):
        for chord in map(parse_chord, chords):
            self._tap(chord.key, [MODIFIER_KEYS[name] for name in chord.modifiers])
        self.pause()

    def pause(self):
        """A person goes on when they have seen the effect, which takes longer while the app is slow to answer."""
        end = time.monotonic() + AIM_SECONDS
        for _ in range(LOOKS):
            self._runner.run(self._look())
        time.sleep(max(0, end - time.monotonic()))

    async def _look(self):
        """The active window and its elements, if it can be read."""
        window = next((window for window in await self._backend.windows.all() if window.active), None)
        try:
            return window, list(prune(await self._backend.accessibility.read(window)).walk()) if window else []
        except (Refused, Unavailable):
            return window, []

    def _tap(self, key, held):
        keycode, level = self._keys[keysym(key)]
        codes = [self._keys[keysym(name)][0] for name in held + ["Shift_L"] * level] + [keycode]
        for code in codes:
            self._devices.key(code, down=True)
        for code in reversed(codes):
            self._devices.key(code, down=False)
        self._devices.sync()
        time.sleep(KEY_SECONDS)


@contextmanager
def hand_on(desktop, devices=Hardware):
    stack = AsyncExitStack()
    with asyncio.Runner() as runner, Display(desktop.environ) as display:
        backend = runner.run(stack.enter_async_context(native.open_backend(desktop.environ)))
        try:
            yield Hand(desktop, runner, backend, devices(display))
        finally:
            runner.run(stack.aclose())


@contextmanager
def recording(desktop, script, *flags, devices=Hardware, environ=None):
    """Runs `pillion record` during the block, and ends it as Ctrl+C does, unless it has ended."""
    command = [*PILLION, "record", str(script), *map(str, flags)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with (
        hand_on(desktop, devices) as hand,
        subprocess.Popen(command, env=environ or desktop.environ, **pipes) as process,
    ):
        try:
            assert process.stdout.readline().startswith("Recording"), process.stderr.read()
            hand.recorder = process
            yield hand
        finally:
            process.send_signal(signal.SIGINT)
            hand.output = "".join(process.communicate(timeout=30))
            print(hand.output, script.read_text() if script.exists() else "")
