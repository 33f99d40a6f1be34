"""Times ranges and long documents, beside a bare client of LibreOffice's API: `python -m benchmarks.documents`."""

import itertools
import re
import time
from pathlib import Path

import psutil

from benchmarks.servers import Pillion
from benchmarks.works import medians
from tests.apps.office.witness import Office
from tests.support.desktop import new_desktop

RUNS = 9
NUMBERS = """
import time
cells = document.Sheets[0].getCellRangeByName("A1:J1000")
cells.DataArray = [[row * 1.5 + column for column in range(10)] for row in range(1000)]
cells.NumberFormat = 2  # Two decimals
"""
BARE_READ = """
start = time.perf_counter()
view = document.CurrentController
view.select(cells)
copy = view.getTransferable()
text = copy.getTransferData(next(flavour for flavour in copy.TransferDataFlavors if "utf-16" in flavour.MimeType))
spent = time.perf_counter() - start
view.select(cells.getCellByPosition(0, 0))
"""
PAGES = r"document.Text.String = '\r'.join(f'Paragraph {n} ' + 'word ' * 80 for n in range(%d))"
PARAGRAPHS_ON_A_PAGE = 7.4
_rounds = itertools.count()


def peak_memory(server):
    """Of the server and its helper for LibreOffice, in MB."""
    own = server.processes()[0]
    helpers = [other for other in psutil.process_iter(["cmdline"]) if "runpy.run_module" in str(other.info["cmdline"])]
    ours = [own, *(helper for helper in helpers if helper.create_time() >= own.create_time())]
    peaks = [re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{own.pid}/status").read_text()) for own in ours]
    return sum(int(peak[1]) for peak in peaks if peak) / 1024


def reading(office, server):
    office.new("calc", NUMBERS)

    def bare():
        spent, last = office.ask("spent, text.split()[-1]", after=BARE_READ)
        assert last == "1507.50"
        return spent * 1000

    def ours():
        reply = server.call("read_text", window_id=office.window, name="A1:J1000", max_bytes=100_000)
        assert reply.text.endswith("\t1507.50"), reply.text[-200:]
        return reply.ms

    our_ms, bare_ms = medians(RUNS, [ours, bare])
    print(f"| Read 10,000 cells as displayed | {our_ms:,.0f} ms | {bare_ms:,.0f} ms for the bare client |")


def writing(office, server, count, runs):
    office.new("calc")

    def step():
        turn = next(_rounds)
        rows = [f"Item {n}\t{n + turn}\t{n}.25\t=B{n}*2\t2025-01-{n % 28 + 1:02}" for n in range(1, count + 1)]
        reply = server.call("set_value", window_id=office.window, name="A1", value="\n".join(rows))
        assert reply.text.startswith("confirmed"), reply.text
        assert office.ask(f"document.Sheets[0].getCellRangeByName('D{count}').Value") == 2 * (count + turn)
        return reply.ms

    [ms] = medians(runs, [step])
    print(f"| Write {count:,} rows of 5 cells | {ms:,.0f} ms | {peak_memory(server):.0f} MB |")


def paging(office, server, pages):
    count = round(pages * PARAGRAPHS_ON_A_PAGE)
    office.new("writer", PAGES % count)

    def step():
        start, offset, found = time.perf_counter(), 0, 0
        while offset is not None:
            text = server.call("read_text", window_id=office.window, offset=offset, max_bytes=100_000).text
            found += text.count("> Paragraph ")
            more = re.search(r"go on with offset=(\d+)$", text)
            offset = more and int(more[1])
        assert found == count
        return (time.perf_counter() - start) * 1000

    [ms] = medians(3, [step])
    print(f"| Read {pages} pages whole | {ms:,.0f} ms | {peak_memory(server):.0f} MB |")


with new_desktop() as desktop:
    office = Office(desktop, "calc")
    for work, *arguments in [
        (reading,),
        (writing, 200, RUNS),
        (writing, 1000, 3),
        (writing, 10_000, 3),
        (paging, 40),
        (paging, 400),
    ]:
        server = Pillion(desktop)
        work(office, server, *arguments)
        server.close()
