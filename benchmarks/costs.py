"""What a server costs beside time: a model's context, memory, idle CPU and start-up."""

import subprocess
import sys
import time

from benchmarks import scenes
from benchmarks.servers import Peer, Pillion, size
from benchmarks.works import Row
from pillion.runtime.lookout import WATCH_SECONDS
from tests.support.desktop import eventually

# The tool, the element as each server shows it, the arguments, and what the app then says.
_TASK = (
    ("set_value", 'text_field "Name"', 'text "Name:"', {"value": "Order 17"}, ("name", "Order 17")),
    ("click", 'checkbox "Subscribe"', 'check box "Subscribe"', {}, ("subscribed", True)),
    ("set_value", "combo_box", "combo box", {"value": "Blue"}, ("colour", "Blue")),
    ("set_value", "slider", "slider", {"value": "30"}, ("volume", 30)),
    ("type_text", 'text_area "Notes"', 'text "Notes"', {"text": "Leave it"}, ("notes", "Leave it")),
    ("click", 'button "Count"', 'push button "Count"', {}, ("count", None)),
    ("type_text", 'text_area "Notes"', 'text "Notes"', {"text": " outside"}, ("notes", "Leave it outside")),
    ("set_value", "combo_box", "combo box", {"value": "Green"}, ("colour", "Green")),
    ("click", 'checkbox "Subscribe"', 'check box "Subscribe"', {}, ("subscribed", False)),
    ("set_value", 'text_field "Name"', 'text "Name:"', {"value": "Order 18"}, ("name", "Order 18")),
)
_CALLS = 5000


def task(bench):
    """One read, then ten steps. The peer asks for its own diff after a click, whose result tells nothing."""
    lists, spent, seconds = [], [], []
    for column, server in enumerate((bench.ours, bench.peer)):
        tools = server.request("tools/list", {}).result["tools"]
        seen = [{key: tool[key] for key in ("name", "description", "inputSchema")} for tool in tools]
        lists.append(size(seen) + size(server.instructions))
        with scenes.probe(bench.desktop, "GTK 3", 8) as scene:
            eventually(lambda scene=scene: "Row 8" in bench.ours.read(scene).text)
            server.spent = 0
            state = server.read(scene)
            ms = state.ms
            for tool, *patterns, arguments, (event, value) in _TASK:
                scene.probe.forget()
                ms += server.act(scene, tool, server.element(state, patterns[column]), **arguments).ms
                eventually(lambda probe=scene.probe, event=event, value=value: probe.said(event)[-1:] == [value])
                if server is bench.peer and tool == "click":
                    ms += (fresh := server.read(scene, since="latest")).ms
                    state.result["structuredContent"] = fresh.result["structuredContent"]
            spent.append(server.spent)
            seconds.append(ms)
    bench.rows += [
        Row("A ten-step task", *seconds),
        Row("  its text, with the tool list", *map(sum, zip(lists, spent, strict=True)), "bytes"),
        Row("  its text, without", *spent, "bytes"),
    ]


def batch(bench):
    """The same ten steps in one call: a script of Pillion's, and the peer's `run_steps` after its read."""
    times, spent = [], []
    for server in (bench.ours, bench.peer):
        with scenes.probe(bench.desktop, "GTK 3", 8) as scene:
            eventually(lambda scene=scene: "Row 8" in bench.ours.read(scene).text)
            server.spent = 0
            state = server.read(scene)
            column = int(server is bench.peer)
            steps = [(tool, server.element(state, patterns[column]) | given) for tool, *patterns, given, _ in _TASK]
            times.append(state.ms + server.run(scene, steps).ms)
            spent.append(server.spent)
            for event, value in dict(step[-1] for step in _TASK).items():
                eventually(lambda probe=scene.probe, event=event, value=value: probe.said(event)[-1:] == [value])
    bench.rows += [Row("The ten steps in one call", *times), Row("  its text", *spent, "bytes")]


def _megabytes(server):
    """A child is the same Python, whose shared libraries are counted once."""
    own, *children = server.processes()
    return (own.memory_info().rss + sum(child.memory_full_info().uss for child in children)) / 1e6


def _cpu_ms(server):
    return sum(sum(process.cpu_times()[:2]) for process in server.processes()) * 1000


def _cpu_ms_in_ten_seconds(servers):
    before = [_cpu_ms(server) for server in servers]
    time.sleep(10)
    return [_cpu_ms(server) - was for server, was in zip(servers, before, strict=True)]


def memory(bench):
    """Resident memory of a new server and its children. A call is a read, a read with a picture, or a click."""
    servers = Pillion(bench.desktop), Peer(bench.desktop, bench.peer.binary)
    with scenes.probe(bench.desktop, "GTK 3", 8) as scene:

        def work(server, calls):
            for _ in range(calls // 4):
                server.read(scene, screenshot=True)
                box = server.element(server.read(scene), 'check ?box "Subscribe"')
                for _ in range(2):
                    server.act(scene, "click", box)
            return _megabytes(server)

        eventually(lambda: "Row 8" in bench.ours.read(scene).text)
        bench.rows.append(Row("Memory after 100 calls", *(work(server, 100) for server in servers), "MB"))
        bench.rows.append(Row("  after 1,000", work(servers[0], 900), None, "MB"))
        bench.rows.append(Row(f"  after {_CALLS:,}", work(servers[0], _CALLS - 1000), None, "MB"))
        summed = sum(process.memory_info().rss for process in servers[0].processes()) / 1e6
        bench.rows.append(Row("  counting shared pages twice", summed, None, "MB"))
        assert len(scene.probe.said("subscribed")) == (_CALLS + 100) // 2
        # For a while after an action, Pillion watches its window for messages that would be gone by the next call.
        bench.rows.append(Row("CPU in the ten seconds after an action", *_cpu_ms_in_ten_seconds(servers)))
        time.sleep(WATCH_SECONDS)
        bench.rows.append(Row("CPU in ten idle seconds", *_cpu_ms_in_ten_seconds(servers)))
    for server in servers:
        server.close()


def start_up(bench):
    def spawn(server):
        server.close()
        return server.start_ms

    def python(*arguments):
        start = time.perf_counter()
        subprocess.run([sys.executable, *arguments], capture_output=True, check=True)
        return (time.perf_counter() - start) * 1000

    def first_read(server, scene):
        ms = server.read(scene).ms
        server.close()
        return ms

    starts = (lambda: Pillion(bench.desktop), lambda: Peer(bench.desktop, bench.peer.binary))
    *times, floor = bench.medians(
        *(lambda new=new: spawn(new()) for new in starts), lambda: python("-c", "import mcp.server, os; os._exit(0)")
    )
    bench.rows.append(Row("Spawn to `initialize`", *times, floor=floor))
    with scenes.probe(bench.desktop, "GTK 3", 8) as scene:
        times = bench.medians(*(lambda new=new: first_read(new(), scene) for new in starts))
        bench.rows.append(Row("  then the first read", *times))
    bench.rows.append(Row("`pillion --help`", *bench.medians(lambda: python("-m", "pillion", "--help"))))
