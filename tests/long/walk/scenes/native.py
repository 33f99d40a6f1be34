"""The walk's own Qt and GTK apps. Each is its own witness, and answers on its standard output."""

import contextlib
import json
import select
import subprocess
from pathlib import Path

from tests.apps.linux.apps import PYTHON
from tests.long.walk.scenes.scene import Scene, wait_or_lose
from tests.long.walk.sight import Lost, Sight

APPS = Path(__file__).parents[1] / "native"
ANSWER_SECONDS = 10


class NativeScene(Scene):
    def __init__(self, desktop, driver, script):
        super().__init__(desktop, driver, None)
        self._script = APPS / script
        self._process = None
        self._last = None

    def reset(self):
        """Starts the app anew. A toolkit's idea of the focus would outlive new widgets, and spoil a replay."""
        if self._process:
            self._process.kill()
            self._process.wait()
        wait_or_lose(lambda: set(self.desktop.display.stacking()) <= {self.person_window}, 5, "its windows to go")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        command = [PYTHON, "-B", self._script, *self.files()]
        self._process, self.window = self.desktop.open(*command, title="Workshop", **pipes)
        wait_or_lose(lambda: self.look() and self.phrases(), 5, "its controls to be laid out")
        self.wait_for_tree(text=self.phrases()[-1])

    def look(self):
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.write(b"\n")
        if not select.select([self._process.stdout], [], [], ANSWER_SECONDS)[0]:
            raise Lost("the app does not answer")
        if not (answer := self._process.stdout.readline()):
            raise Lost("the app has ended: " + (self.desktop.home / "apps.log").read_text()[-500:])
        self._last = Sight.of(json.loads(answer))
        return self._last

    def phrases(self):
        controls = self._last.controls.values()
        return [control.name for control in controls if control.point and not control.window]

    def has_strayed(self):
        known = {control.window for control in self._last.controls.values()}
        return not known.issuperset(self.other_windows())


def open_native(script, desktop, driver):
    return contextlib.nullcontext(NativeScene(desktop, driver, script))
