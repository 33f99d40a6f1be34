"""WebArena-Infinity: tasks in web apps that report their whole state, each with a checker that reads it."""

import importlib.util
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from pillion.evaluation.browsers import Browser, browser_command, browser_needs
from pillion.evaluation.checkouts.asking import ask
from pillion.evaluation.checkouts.wrong_checks import flaw_of
from pillion.evaluation.page_server import PageHandler, PageServer
from pillion.evaluation.task import BrokenTask, Episode, Limits, Machine, Score, Stage

_TASKS = "apps/*/real-tasks.json"
_LOAD_SECONDS = 60.0
_HIDDEN_SUFFIXES = (".py", ".md", "-tasks.json")


class _Spec(BaseModel):
    id: str
    instruction: str
    verify: str


def is_checkout(folder: Path) -> bool:
    return any(folder.glob(_TASKS))


def tasks(checkout: Path, browser: Browser) -> list["WebTask"]:
    if importlib.util.find_spec("requests") is None:
        raise ValueError("WebArena-Infinity's checkers need Pillion's `webarena` extra")
    found = []
    for file in sorted(checkout.glob(_TASKS)):
        try:
            specs = TypeAdapter(list[_Spec]).validate_json(file.read_bytes())
        except ValidationError as error:
            raise ValueError(f"{file}: {error.errors()[0]['loc']}: {error.errors()[0]['msg']}") from None
        # Ids repeat from app to app.
        found += [WebTask(f"{file.parent.name}/{spec.id}", file.parent, spec, browser) for spec in specs]
    return found


@dataclass(frozen=True, slots=True)
class WebTask:
    name: str
    folder: Path
    spec: _Spec
    browser: Browser
    limits: Limits = Limits(seconds=1800, calls=500)  # noqa: RUF009 (it is frozen)
    reference: None = None
    template: None = None

    @property
    def machine(self) -> Machine:
        return Machine(self.folder.name, browser_needs(self.browser), is_sandboxed=True)

    @property
    def flaw(self) -> str:
        return flaw_of(self.name)

    def parts(self) -> list[Path]:
        return [self.folder]

    @contextmanager
    def set_up(self, stage: Stage) -> Iterator[Episode]:
        server = _AppServer(self.folder)
        with server.running() as address:

            def score() -> Score:
                checker = str(self.folder / self.spec.verify)
                passed, message = ask(stage.environ, "verify", checker, f"{address}/{server.key}")
                return Score(1) if passed else Score(0, str(message))

            command = browser_command(self.browser, stage.home / ".browser", f"{address}/", self.machine.screen)
            stage.start_app(command, "", {"role": "document"})
            if not server.has_state.wait(_LOAD_SECONDS):
                raise BrokenTask(f"{self.folder.name} did not report its state")
            if score().passed:
                raise BrokenTask("its check passes with nothing done")
            yield Episode(self.spec.instruction, score)


class _AppServer(PageServer):
    """Serves an app's pages, and keeps its state. Only who has the `key` can read that, so the browser can't."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, _Handler)
        self.key = secrets.token_hex(16)
        self.state = b""
        self.has_state = threading.Event()


class _Handler(PageHandler):
    server: _AppServer

    def do_GET(self) -> None:
        path = Path(self.translate_path(self.path))
        is_listing = path.is_dir() and path != self.server.root
        if self.path == f"/{self.server.key}/api/state":
            self.answer(self.server.state, "application/json")
        elif self.path == "/api/events":
            # The app would hear of a reset here. This status tells a browser not to ask again.
            self.send_response(204)
            self.end_headers()
        elif is_listing or path.name.endswith(_HIDDEN_SUFFIXES):
            self.send_error(404)
        else:
            super().do_GET()

    def do_PUT(self) -> None:
        if self.path != "/api/state":
            self.send_error(404)
            return
        self.server.state = self.body()
        self.server.has_state.set()
        self.answer(b"{}", "application/json")
