"""The windows that are measured, each with what a right answer must hold."""

import contextlib
import os
import signal
from dataclasses import dataclass

from tests.apps.linux.apps import Probe, browsing, open_probe
from tests.apps.linux.calc import start_office
from tests.support.desktop import eventually

NODES_IN_A_LINE = 6


@dataclass
class Scene:
    window: int
    pid: int
    visible: list[str]
    """Texts that the app shows."""
    probe: Probe | None = None
    last: str = ""
    """The name of the last element of the document."""


@contextlib.contextmanager
def _scene(desktop, process, window, visible, probe=None, last=""):
    try:
        yield Scene(window, desktop.display.numbers(window, "_NET_WM_PID")[0], visible, probe, last)
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        eventually(lambda: window not in desktop.display.stacking())


def factory(desktop, version):
    process, window = desktop.open(f"gtk{version}-widget-factory")
    return _scene(
        desktop, process, window, ["Page 1", "Page 3", "checkbutton", "radiobutton", "togglebutton", "page 3"]
    )


def probe(desktop, toolkit, rows=200):
    app = open_probe(desktop, toolkit, env={"PROBE_ROWS": str(rows)})
    return _scene(desktop, app.process, app.window, ["Count", "Subscribe", "Volume", "Row 1", "Row 6"], app)


def long_body(nodes):
    """Lines of text, each with a link and a button; and the name of the last button."""
    lines = range(nodes // NODES_IN_A_LINE)
    body = "".join(f"<p>Item {n} <a href=#{n}>Link {n}</a> <button>Button {n}</button> <i>note</i>" for n in lines)
    return body, f"Button {lines[-1]}"


@contextlib.contextmanager
def page(desktop, nodes):
    """A field, many lines of text, a link and a button, and a fixed banner. The page tells what is in view."""
    body, last = long_body(nodes)
    html = f"""<title>Long</title><script src=probe.js></script>
        <input aria-label=Message
            oninput="clearTimeout(window.told); told = setTimeout(() => say('message', this.value), 100)">
        <main>{body}</main>
        <footer><div style="position: fixed; top: 0; right: 30px"><button>Accept all</button></div></footer>
        <script>onload = () => {{
            const inView = [...document.querySelectorAll("a, button")].filter(
                element => element.getBoundingClientRect().bottom < innerHeight);
            say("ready", inView.map(element => element.textContent));
        }}</script>"""
    with (
        browsing(desktop, "Chromium", "/long", "Long", {"/long": html}) as app,
        _scene(desktop, app.process, app.window, app.last("ready"), app, last) as scene,
    ):
        yield scene


def sheet(desktop, rows):
    def cell(text):
        return f'<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>'

    table = "".join(
        f"<table:table-row>{''.join(cell(f'r{row}c{column}') for column in range(5))}</table:table-row>"
        for row in range(rows)
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    (path := desktop.home / f"rows-{rows}.fods").write_text(
        f'<?xml version="1.0"?><office:document {spaces} '
        'office:mimetype="application/vnd.oasis.opendocument.spreadsheet"><office:body><office:spreadsheet>'
        f"<table:table>{table}</table:table></office:spreadsheet></office:body></office:document>"
    )
    visible = [f"r{row}c{column}" for row in range(20) for column in range(5)]
    return _scene(desktop, *start_office(desktop, path), visible)
