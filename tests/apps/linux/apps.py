"""Starts the probe apps, and reads what they say has happened to them."""

import contextlib
import io
import itertools
import json
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from PIL import Image, ImageChops

from pillion.evaluation import browsers
from tests.apps.linux.probes.common import PLACES
from tests.support.desktop import eventually

PROBES = Path(__file__).with_name("probes")
PYTHON = "/usr/bin/python3"
JAVA = (
    "java",
    "-Djavax.accessibility.assistive_technologies=org.GNOME.Accessibility.AtkWrapper",
    "-Xbootclasspath/a:/usr/share/java/java-atk-wrapper.jar",
)
BROWSERS = ("Chromium", "Firefox")
_SCRIPTS = {"GTK 3": "gtk3.py", "GTK 4": "gtk4.py", "Qt 5": "qt.py", "Qt 6": "qt.py", "Tk": "tk.py"}
_SCRIPTS |= {"a secret": "secret.py", "a late dialog": "late.py", "a busy app": "busy.py", "a Qt tree": "qt_tree.py"}
_SCRIPTS |= {"a Qt form": "qt_form.py", "late windows": "late_windows.py", "a copier": "copier.py"}
_numbers = itertools.count(1)


class Probe:
    def __init__(self, desktop, toolkit, log, process, window):
        self.desktop, self.toolkit, self.log, self.process, self.window = desktop, toolkit, log, process, window
        self._start = 0

    def forget(self):
        self._start = self.log.stat().st_size

    def said(self, what):
        """The values of the events of this kind since `forget`."""
        lines = self.log.read_bytes()[self._start :].split(b"\n")[:-1]
        return [value for kind, value in map(json.loads, lines) if kind == what]

    def said_anything(self):
        return self.log.stat().st_size > self._start

    def last(self, what):
        return next(reversed(self.said(what)), None)

    def reaches(self, what, value):
        with contextlib.suppress(AssertionError):
            eventually(lambda: self.last(what) == value, 4)
        assert self.last(what) == value, f"{what} went through {self.said(what)[-5:]}, and never came to {value!r}"


def _pad_box(screenshot):
    image = Image.open(io.BytesIO(screenshot.data)).convert("RGB")
    distance = ImageChops.difference(image, Image.new("RGB", image.size, "magenta")).convert("L")
    return distance.point(lambda level: level < 3).getbbox()


def pad_corner(screenshot):
    """Where the pad is in a screenshot, which shows that its pixels are true."""
    box = _pad_box(screenshot)
    assert box, "the screenshot does not show the pad"
    return box[:2]


def painted(driver, tool="get_app_state", **arguments):
    """The first screenshot that shows the pad. A window is listed once it is mapped, and its app paints it later."""

    def showing():
        screenshot = driver.call(tool, **arguments).screenshot
        return screenshot and _pad_box(screenshot) and screenshot

    return eventually(showing, what="a screenshot that shows the pad")


def pixel(corner, name, dx=None, dy=None):
    """The arguments that aim at a control's middle, or at a place counted from its corner."""
    x, y, width, height = PLACES[name]
    return {
        "x": corner[0] - PLACES["Pad"][0] + x + (width // 2 if dx is None else dx),
        "y": corner[1] - PLACES["Pad"][1] + y + (height // 2 if dy is None else dy),
    }


@contextlib.contextmanager
def site(log, pages=None):
    """Serves the probes' folder, and `pages` by their paths, on loopback. What a page says is added to `log`."""
    rows = [f"Row {number}" for number in range(1, 201)]
    script = f"""
        const PLACES = {json.dumps(PLACES)}, ROWS = {json.dumps(rows)};
        let sending = Promise.resolve();
        const say = (what, value = null) =>
            sending = sending.then(() => fetch("/", {{method: "POST", body: JSON.stringify([what, value])}}));
    """
    pages = {"/probe.js": script} | (pages or {})
    log.touch()

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            if self.path in pages:
                self.answer(pages[self.path].encode())
            else:
                super().do_GET()

        def do_POST(self):
            if self.path != "/":
                return self.send_error(404)
            with log.open("ab") as file:
                file.write(self.rfile.read(int(self.headers["Content-Length"])) + b"\n")
            return self.answer(b"")

        def answer(self, body):
            self.send_response(200)
            self.send_header("Content-Type", f"text/{'javascript' if '.js' in self.path else 'html'}; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    def serve(*request):
        # A browser may hang up at any time.
        with contextlib.suppress(ConnectionError):
            Handler(*request, directory=PROBES)

    with ThreadingHTTPServer(("127.0.0.1", 0), serve) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def browser_command(desktop, browser, url):
    """Whatever the browser would fetch of its own accord goes to the page's server, which turns it away."""
    return browsers.browser_command(browser.lower(), desktop.home / f"profile-{next(_numbers)}", url)


@contextlib.contextmanager
def browsing(desktop, browser, path, title, pages=None, env=None):
    log = desktop.home / f"probe-{next(_numbers)}.log"
    with site(log, pages) as address:
        process, window = desktop.open(*browser_command(desktop, browser, address + path), title=title, env=env)
        probe = Probe(desktop, browser, log, process, window)
        eventually(lambda: probe.said("ready"), 60, "the page to load")
        yield probe


def open_probe(desktop, toolkit, title="Probe", env=None):
    log = desktop.home / f"probe-{next(_numbers)}.log"
    env = {"PROBE_QT": toolkit[-1], "PROBE_LOG": str(log), "PYTHONDONTWRITEBYTECODE": "1"} | (env or {})
    if toolkit == "xterm":
        command = ["xterm", "-T", title, "-geometry", "100x36", "-b", "0", "-e", PYTHON, PROBES / "terminal.py"]
    elif toolkit == "Swing":
        command = [*JAVA, PROBES / "Probe.java", title]
    else:
        command = [PYTHON, PROBES / _SCRIPTS[toolkit], title]
    with log.open("ab") as output:
        return Probe(desktop, toolkit, log, *desktop.open(*command, title=title, env=env, stdout=output))


@contextlib.contextmanager
def probing(desktop, toolkit):
    if toolkit in BROWSERS:
        with browsing(desktop, toolkit, "/page.html", "Probe") as probe:
            yield probe
    else:
        yield open_probe(desktop, toolkit)
