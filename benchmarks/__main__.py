import argparse

from benchmarks import costs, report, scenes, works
from benchmarks.floor import Floor
from benchmarks.servers import Peer, Pillion
from tests.support.desktop import new_desktop

PARTS = {
    part.__name__: part
    for part in (
        works.widget_factory,
        works.pages,
        works.sheets,
        works.toolkits,
        costs.task,
        costs.batch,
        costs.memory,
        costs.start_up,
    )
}

parser = argparse.ArgumentParser("scripts/benchmark")
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
parser.add_argument("--runs", type=int, default=15, help="how many runs a median is of")
parser.add_argument("--peer", required=True, help="cua-driver's native binary")
options = parser.parse_args()
if unknown := set(options.parts) - PARTS.keys():
    parser.error(f"there is no part {unknown.pop()}")

with new_desktop() as desktop:
    bench = works.Bench(desktop, Pillion(desktop), Peer(desktop, options.peer), Floor(desktop), options.runs)
    # This turns the desktop's accessibility on, before any app starts.
    with scenes.probe(desktop, "GTK 3") as scene:
        bench.ours.read(scene)
    try:
        for name in options.parts or PARTS:
            print(f"Measuring {name}…", flush=True)
            PARTS[name](bench)
    finally:
        print(f"\n{report.table(bench.rows)}")
