"""Each piece of work, done by both servers in turn. A wrong answer from Pillion ends the run; the peer's is noted."""

import base64
import io
import statistics
import string
import time
from collections import Counter
from dataclasses import dataclass, field

from PIL import Image

from benchmarks import scenes
from benchmarks.servers import Peer, size
from tests.support.desktop import eventually

CONTROLS = ("button", "toggle_button", "checkbox", "radio", "slider", "spin_button", "combo_box", "tab", "switch")
TEXT = (string.ascii_lowercase + " ") * 8


@dataclass
class Row:
    work: str
    ours: float
    peer: float | None = None
    unit: str = "ms"
    note: str = ""
    """What was wrong with the peer's answer."""
    floor: float | None = None


@dataclass
class Bench:
    desktop: object
    ours: object
    peer: object
    floor: object
    runs: int
    rows: list[Row] = field(default_factory=list)

    def medians(self, *steps):
        return medians(self.runs, steps)


def medians(runs, steps):
    """Each step gives its milliseconds. They take turns, after one round that is not counted."""
    rounds = [[step() for step in steps] for _ in range(runs + 1)][1:]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def _missing(reply, scene):
    return [text for text in scene.visible if f'"{text}"' not in reply.text]


def _ready(bench, scene):
    deadline = time.monotonic() + 90
    while _missing(reply := bench.ours.read(scene), scene):
        assert time.monotonic() < deadline, reply.text
        time.sleep(0.2)


def read(bench, work, scene, *, screenshot=False, peer=True, with_floor=False):
    _ready(bench, scene)
    last = {}

    def step(server):
        reply = last[server] = server.read(scene, screenshot=screenshot)
        if screenshot:
            picture = Image.open(io.BytesIO(base64.b64decode(reply.image)))
            assert len(picture.convert("L").getcolors()) > 100, f"{server.name} gave a blank picture"
        assert server is bench.peer or not _missing(reply, scene), reply.text
        return reply.ms

    steps = [lambda server=server: step(server) for server in (bench.ours, bench.peer)[: 1 + peer]]
    row = Row(work, *bench.medians(*steps))
    if peer and (missing := _missing(last[bench.peer], scene)):
        row.note = f"lacks {len(missing)} of {len(scene.visible)} visible texts"
    if with_floor:
        [row.floor] = bench.medians(lambda: bench.floor.read(scene)[0])
    bench.rows.append(row)
    return last


def widget_factory(bench):
    with scenes.factory(bench.desktop, 3) as scene:
        last = read(bench, "Read gtk3-widget-factory", scene, with_floor=True)
        ours, peer = last[bench.ours], last[bench.peer]
        showing = Counter(role for role, *_ in bench.floor.read(scene)[1] if role in CONTROLS)
        for role in ("checkbox", "radio", "slider", "spin_button", "combo_box", "tab"):
            assert ours.text.count(f"] {role}\n") + ours.text.count(f"] {role} ") == showing[role], (role, showing)
        bench.rows += [Row("  its text", size(ours.text), size(peer.text), "bytes")]
        bench.rows += [Row("  on the wire", ours.wire, peer.wire, "bytes")]
        read(bench, "The same, with a screenshot", scene, screenshot=True)
        _checkbox(bench, scene)


def _checkbox(bench, scene):
    def checked():
        return [("checked" in states) for role, states, _ in bench.floor.read(scene)[1] if role == "checkbox"]

    def step(server, pattern):
        element, before = server.element(server.read(scene), pattern), checked()
        reply = server.act(scene, "click", element)
        eventually(lambda: sum(was != now for was, now in zip(before, checked(), strict=True)) == 1)
        assert server is bench.peer or (reply.text.startswith("confirmed") and "\n~ [" in reply.text), reply.text
        return reply.ms

    times = bench.medians(
        lambda: step(bench.ours, r'checkbox "checkbutton".*\n(?!.*checkbutton)'),
        lambda: step(bench.peer, r'check box "checkbutton".*\n(?!.*checkbutton)'),
    )
    bench.rows.append(Row("Click a checkbox", *times, note="no diff"))


def pages(bench):
    for nodes in (2_000, 20_000, 60_000):
        with scenes.page(bench.desktop, nodes) as scene:
            read(bench, f"Read Chromium, {nodes:,} nodes", scene, peer=nodes <= 20_000, with_floor=nodes <= 20_000)
            if nodes == 2_000:
                _typing(bench, "Type 200 characters, web", scene, "message", 'text_field "Message"', 'entry "Message"')
                # While the peer is connected, the browser announces each change to it.
                bench.peer.close()
                _typing(bench, "  with the peer not running", scene, "message", 'text_field "Message"')
                bench.peer = Peer(bench.desktop, bench.peer.binary)
            elif nodes == 20_000:
                _query(bench, scene)


def _query(bench, scene):
    def step():
        reply = bench.ours.read(scene, query=scene.last)
        assert f'] button "{scene.last}"' in reply.text, reply.text
        return reply.ms

    bench.rows.append(Row("  query for its last button", *bench.medians(step)))


def _typing(bench, work, scene, event, ours, peers=None):
    text, landed = TEXT[:200], []

    def step(server, pattern):
        field = bench.ours.element(bench.ours.read(scene), ours)
        bench.ours.act(scene, "set_value", field, value="")
        eventually(lambda: not scene.probe.last(event))
        element = server.element(server.read(scene), pattern)
        reply = server.act(scene, "type_text", element or {}, text=text)
        if server is bench.ours:
            assert reply.text.startswith("confirmed"), reply.text
            scene.probe.reaches(event, text)
        else:
            time.sleep(0.3)
            landed.append(scene.probe.last(event) == text)
        return reply.ms

    steps = [lambda: step(bench.ours, ours), lambda: step(bench.peer, peers)]
    row = Row(work, *bench.medians(*steps[: 1 + bool(peers)]))
    if not all(landed):
        row.peer, row.note = None, f"the text arrived in {sum(landed)} of {len(landed)} runs"
    bench.rows.append(row)


def sheets(bench):
    for rows in (1_000, 10_000):
        with scenes.sheet(bench.desktop, rows) as scene:
            read(bench, f"Read Calc, {rows:,} rows", scene, peer=rows == 1_000)


def toolkits(bench):
    with scenes.probe(bench.desktop, "GTK 3") as scene:
        _ready(bench, scene)
        _typing(bench, "Type 200 characters, GTK 3", scene, "name", 'text_field "Name"', 'text "Name:"')
    with scenes.factory(bench.desktop, 4) as scene:
        read(bench, "Read gtk4-widget-factory", scene)
    for toolkit in ("GTK 3", "Qt 6"):
        for rows in (1_000, 10_000):
            with scenes.probe(bench.desktop, toolkit, rows) as scene:
                read(bench, f"Read a {toolkit} form, {rows:,} rows", scene, peer=rows == 1_000)
