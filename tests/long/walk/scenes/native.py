"""The walk's own Qt and GTK apps. Each is its own witness, and answers on its standard output."""

import contextlib
import json
import select
import subprocess
from pathlib import Path

from tests.apps.linux.apps import PYTHON
from tests.long.walk.scenes.scene import Scene
from tests.long.walk.sight import Lost, Sight

APPS = Path(__file__).parents[1] / "native"
ANSWER_SECONDS = 10


class NativeScene(Scene):
    def __init__(self, desktop, driver, window, process):
        super().__init__(desktop, driver, window)
        self._process = process
        self._last = None

    def _ask(self, question):
        try:
            self._process.stdin.write(json.dumps(question).encode() + b"\n")
        except BrokenPipeError:
            raise Lost("the app has ended") from None
        if not select.select([self._process.stdout], [], [], ANSWER_SECONDS)[0]:
            raise Lost("the app does not answer")
        if not (answer := self._process.stdout.readline()):
            raise Lost("the app has ended: " + (self.desktop.home / "apps.log").read_text()[-500:])
        return json.loads(answer)

    def reset(self):
        self._ask({"reset": self.files()})
        self.close_other_windows()

    def look(self):
        self._last = Sight.of(self._ask({}))
        return self._last

    def phrases(self):
        controls = self._last.controls.values()
        return [control.name for control in controls if control.point and not control.window]

    def has_strayed(self):
        known = {control.window for control in self._last.controls.values()}
        return not known.issuperset(self.other_windows())


@contextlib.contextmanager
def open_native(script, desktop, driver):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    process, window = desktop.open(PYTHON, "-B", APPS / script, title="Workshop", **pipes)
    yield NativeScene(desktop, driver, window, process)
