"""Pages in a browser. The witness is `web/witness.js`, with a script for each page that says where its model is."""

import contextlib
import itertools
import json
import queue
import time
from pathlib import Path

from tests.apps.web.site import browsing
from tests.long.walk.scenes.scene import Scene, wait_or_lose
from tests.long.walk.sight import Lost, Sight

SCRIPTS = Path(__file__).parents[1] / "web"
LONGEST_MOTION_SECONDS = 0.6


class PageScene(Scene):
    is_browser = True

    def __init__(self, desktop, driver, page, name, path):
        super().__init__(desktop, driver, page.window)
        self._page = page
        self._path = path
        self._numbers = itertools.count()
        self._address = None
        self._last = None
        scripts = [(SCRIPTS / f"{script}.js").read_text() for script in ("witness", name)]
        self._witness = f"{{ const FILES = {json.dumps(self.files())};\n{''.join(scripts)} }}"

    def _ask(self, expression):
        """A question that a page took with it as it left is put again to the next."""
        number = next(self._numbers)
        code = f"Promise.resolve({expression}).then((value) => [{number}, value])"
        for seconds in (3, 10):
            with contextlib.suppress(queue.Empty):
                answered, value = self._page.evaluate(code, seconds)
                if answered == number:
                    return value
        raise Lost("the page does not answer")

    def link(self, number):
        return f"{self._page.address}{self._path}?visit={number}"

    def reset(self):
        self.close_other_windows()
        self.indices.clear()
        self._ask("true")
        title = f"Visit {next(self._numbers)}"
        self._address = self.link(title.replace(" ", "-"))
        self._page.go(self._address)
        self._ask(f"document.title = {title!r}")
        self.wait_for_tree(name=title, role="document")
        self._ask(f"void (0, eval)({json.dumps(self._witness)})")

    def look(self):
        report = self._ask("window.walk ? walk.look() : null")
        if report is None:
            # Another page has come, which ends the episode.
            report = {"controls": [], "events": [], "lists": [], "address": self._ask("location.href")}
        self._last = Sight.of(report)
        return self._last

    def look_when_still(self):
        wait_or_lose(lambda: not self._ask("window.walk?.hasDelayed()"), 5, "the page's delayed answer")
        # The page's own timers won't do, since a covered page gets one a second.
        deadline = time.monotonic() + LONGEST_MOTION_SECONDS
        while self._ask("window.walk?.hasMoved()") and time.monotonic() < deadline:
            time.sleep(0.04)
        return self.look()

    def phrases(self):
        return self._ask("witness.phrases()")

    def held(self):
        return self._ask("window.walk?.held() ?? []")

    def has_strayed(self):
        return self._last.address != self._address or super().has_strayed()


@contextlib.contextmanager
def open_page(browser, name, path, desktop, driver):
    with browsing(desktop, browser) as page:
        yield PageScene(desktop, driver, page, name, path)
