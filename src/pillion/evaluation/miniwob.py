"""The MiniWoB++ suite: the pages of the `miniwob` package, each scored by its own reward."""

import importlib.util
import json
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pillion.evaluation.browsers import Browser, browser_command
from pillion.evaluation.page_server import PageHandler, PageServer
from pillion.evaluation.task import BrokenTask, Episode, Limits, Machine, Score, Stage

_FILES = Path(__file__).with_name("suites") / "miniwob"
_LOAD_SECONDS = 60.0
_SETUP_SECONDS = 120
"""Added to the page's own time limit, whose clock starts before the agent's."""


def tasks(seed: int, browser: Browser) -> list["PageTask"]:
    # Not imported, since it would load Selenium and Gymnasium.
    package = importlib.util.find_spec("miniwob")
    if package is None or package.origin is None:
        raise ValueError("the miniwob suite needs Pillion's `miniwob` extra")
    pages = sorted(Path(package.origin).parent.glob("html/miniwob/*.html"))
    scripts = references((_FILES / "references.js").read_text(encoding="utf-8"))
    if unknown := scripts.keys() - {page.stem for page in pages}:
        raise ValueError(f"references.js names {', '.join(sorted(unknown))}, which MiniWoB++ has no page for")
    return [PageTask(page.stem, page, seed, browser, scripts.get(page.stem)) for page in pages]


def references(text: str) -> dict[str, str]:
    """Each script follows a line `//# NAME NAME…`. What precedes the first such line is put before every script."""
    prelude, *parts = re.split(r"(?m)^//# (.*)\n", text)
    sections = zip(parts[::2], parts[1::2], strict=True)
    return {name: prelude + script for names, script in sections for name in names.split()}


@dataclass(frozen=True, slots=True)
class PageTask:
    name: str
    page: Path
    seed: int
    browser: Browser
    reference: str | None
    limits: Limits = Limits()  # noqa: RUF009 (it is frozen)
    template: None = None
    machine: Machine = Machine()  # noqa: RUF009
    flaw: str = ""

    def parts(self) -> list[Path]:
        return []

    @contextmanager
    def set_up(self, stage: Stage) -> Iterator[Episode]:
        server = _EpisodeServer(self)
        with server.running() as address:
            command = browser_command(self.browser, stage.home / ".browser", address + server.page_path)
            stage.start_app(command, "", {"text": "Episodes done"})
            if not server.started.wait(_LOAD_SECONDS):
                raise BrokenTask(f"the page {self.name} did not start its episode")
            yield Episode(server.instruction, lambda: server.score or Score(0, "the episode was not finished"))


class _EpisodeServer(PageServer):
    """Serves the package's files, with `episode.js` added to the task's page, and keeps what that script reports."""

    def __init__(self, task: PageTask) -> None:
        super().__init__(task.page.parent.parent, _Handler)
        self.page_path = f"/miniwob/{task.page.name}"
        arguments = f"{task.seed}, {(task.limits.seconds + _SETUP_SECONDS) * 1000}"
        script = f"<script>({(_FILES / 'episode.js').read_text(encoding='utf-8')})({arguments})</script>"
        self.page = task.page.read_bytes() + script.encode()
        self.started, self.instruction = threading.Event(), ""
        self.score: Score | None = None

    def take(self, report: dict[str, Any]) -> None:
        """Only the first episode counts, so neither START nor a reload gives a second try."""
        if "instruction" in report and not self.started.is_set():
            self.instruction = report["instruction"]
            self.started.set()
        elif "reward" in report and self.score is None:
            reward = float(report["reward"] or 0)
            self.score = Score(reward, "" if reward >= 1 else f"the page gave a reward of {reward:g}")


class _Handler(PageHandler):
    server: _EpisodeServer

    def do_GET(self) -> None:
        if self.path == self.server.page_path:
            self.answer(self.server.page)
        else:
            super().do_GET()

    def do_POST(self) -> None:
        if self.path != "/report":
            self.send_error(404)
            return
        self.server.take(json.loads(self.body()))
        self.answer(b"")
