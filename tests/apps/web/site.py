"""Serves pages that others wrote, each with the witness script, and lets a test evaluate JavaScript in them.

/miniwob/ is MiniWoB++, /docs/ is Python's documentation, /npm/ has the libraries of package.json, and / has pages/.
"""

import contextlib
import json
import mimetypes
import queue
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import unquote, urlsplit

from filelock import FileLock

from tests.apps.linux.apps import browser_command
from tests.support.desktop import eventually

HERE = Path(__file__).parent
MINIWOB = Path(distribution("miniwob").locate_file("miniwob/html"))
FOLDERS = {
    "/miniwob/": MINIWOB,
    "/docs/": Path("/usr/share/doc/python3/html"),
    "/npm/": HERE / "node_modules",
    "/": HERE / "pages",
}
WITH_DEVTOOLS = {"DevTools": {}, "DevTools-only": {"ACCESSIBILITY_ENABLED": "0"}}
"""The variables of a Chromium that offers a DevTools port: with the platform's tree, and with none."""
_NO_ANSWER = "new Promise(() => {})"
MINIWOB_TASKS = sorted(page.stem for page in MINIWOB.glob("miniwob/*.html"))


def install_libraries():
    """Installs and bundles the npm packages, unless that was done since their sources last changed."""
    (HERE / "node_modules").mkdir(exist_ok=True)
    with FileLock(HERE / "node_modules/.installing"):
        built = HERE / "node_modules/built/mui.js"
        newest = max(source.stat().st_mtime for source in [HERE / "package.json", *HERE.glob("pages/*.jsx")])
        if not built.exists() or built.stat().st_mtime < newest:
            subprocess.run(["npm", "install", "--no-audit", "--no-fund", "--no-package-lock"], cwd=HERE, check=True)
            subprocess.run(["npm", "run", "--silent", "build"], cwd=HERE, check=True)


class Page:
    """The page that a browser shows. `written` holds further pages, by their paths."""

    def __init__(self):
        self.written, self.address, self.window, self.browser = {}, "", None, ""
        self._current, self._channels = None, {}

    def evaluate(self, code, seconds=20):
        questions, answers = self._channels[self._current]
        questions.put(code)
        answer = answers.get(timeout=seconds)
        assert "error" not in answer, answer["error"]
        return answer["value"]

    @contextlib.contextmanager
    def loading(self):
        """Waits, after the block, until a new page has loaded."""
        earlier = self._current
        yield
        eventually(lambda: self._current != earlier, 60, "the page to load")

    def go(self, path):
        with self.loading():
            self._channels[self._current][0].put(f"location.assign({json.dumps(path)}); {_NO_ANSWER}")

    def show(self, html):
        self.written[path := f"/written/{len(self.written)}.html"] = "<!doctype html><meta charset=utf-8>" + html
        self.go(path)

    def start_task(self, task, seed):
        """Starts an episode of a MiniWoB++ task, with time enough for a busy machine."""
        self.go(f"/miniwob/miniwob/{task}.html")
        self.evaluate(f"Math.seedrandom('{seed}'); core.EPISODE_MAX_TIME = 600000; core.startEpisodeReal()")

    def exchange(self, answer):
        """Takes a page's answer, and gives its next question."""
        questions, answers = self._channels.setdefault(answer["page"], (queue.Queue(), queue.Queue()))
        if len(answer) > 1:
            answers.put(answer)
        else:
            if self._current:
                # Frees the connection of the page before, since a browser opens only six.
                self._channels[self._current][0].put(_NO_ANSWER)
            self._current = answer["page"]
        return questions.get()

    def content(self, path):
        if path in self.written:
            return self.written[path].encode()
        prefix = next(prefix for prefix in FOLDERS if path.startswith(prefix))
        return (FOLDERS[prefix] / path.removeprefix(prefix).replace("..", "")).read_bytes()


@contextlib.contextmanager
def serving(page):
    script = b"<script>" + (HERE / "witness.js").read_bytes() + b"</script>"

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            # A browser's own requests come here too, as to a proxy, and are turned away.
            try:
                body = page.content(path := unquote(urlsplit(self.path).path if self.path[0] == "/" else "/-"))
            except OSError:
                return self.send_error(404)
            if path.endswith(".html"):
                body = re.sub(rb"(?i)^(\s*<!doctype html>)?(\s*<meta[^>]*>)?", lambda start: start[0] + script, body)
            return self.answer(body, mimetypes.guess_type(path)[0] or "application/octet-stream")

        def do_POST(self):
            if self.path != "/witness":
                return self.send_error(404)
            question = page.exchange(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            return self.answer(question.encode(), "text/plain")

        def answer(self, body, kind):
            self.send_response(200)
            self.send_header("Content-Type", f"{kind}; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def handle(self):
            with contextlib.suppress(ConnectionError):
                super().handle()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.block_on_close, page.address = False, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield page
        finally:
            server.shutdown()


@contextlib.contextmanager
def browsing(desktop, browser, *flags):
    """Opens a browser on an empty page, and gives its `Page`."""
    install_libraries()
    if (env := WITH_DEVTOOLS.get(browser)) is not None:
        browser, flags = "Chromium", ("--remote-debugging-port=0", *flags)
    with serving(Page()) as page:
        page.browser, page.written["/start.html"] = browser, "<!doctype html><title>Start</title><p>Start"
        program, *arguments = browser_command(desktop, browser, page.address + "/start.html")
        with page.loading():
            page.process, page.window = desktop.open(program, *flags, *arguments, title="Start", env=env)
        yield page
