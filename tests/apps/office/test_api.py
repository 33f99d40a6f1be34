"""Pillion's connection to LibreOffice: who can reach it, when it ends, and what a hung LibreOffice costs."""

import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import pillion
from tests.apps.office.test_sheets import stored
from tests.apps.office.test_text import LONG
from tests.apps.office.witness import Office
from tests.support.desktop import eventually, new_desktop

OBSERVING = """
version: 3
expires_after: 1h
idle_timeout: 10m
allow: {tools: [get_app_state, read_text, set_value], effects: [observe]}
resources: {apps: [{executable: %s, windows: all}]}
"""


def process_of(office):
    [process] = (own for own in psutil.Process(office.process.pid).children(True) if own.name() == "soffice.bin")
    return process


def our_sockets(office):
    paths = [connection.laddr for connection in process_of(office).net_connections("unix")]
    return [Path(path) for path in paths if path and path.endswith("/uno")]


def test_nobody_can_reach_the_pipe_and_it_closes_when_pillion_is_killed(office):
    office.new("writer", LONG % 150)
    reading = f"print(len(own.read_text(window_id={office.window}).value))"
    script = f"import pillion\nwith pillion.Driver() as own:\n {reading}\n input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-uc", script], env=office.desktop.environ, **pipes) as client:
        assert int(client.stdout.readline()) > 7000
        assert [path.parent.exists() for path in set(our_sockets(office))] == [False]
        client.kill()
    eventually(lambda: not our_sockets(office), 30, "the pipe to close")
    assert office.ask("document.Text.String[:9]") == "Paragraph"


@pytest.mark.slow
def test_a_hung_libreoffice_costs_only_its_calls_and_never_writes_late(office, document):
    call = document("calc")
    call("set_value", name="A1:A2", value="1\n2")
    process = process_of(office)
    process.send_signal(signal.SIGSTOP)
    try:
        with pytest.raises(pillion.Refused, match="app_not_responding"):
            call("set_value", name="A1:A2", value="3\n4")
        assert call("list_apps", window_id=None).apps
    finally:
        process.send_signal(signal.SIGCONT)
    assert call("read_text", name="A1:A2").value == "1\n2"
    assert stored(office, "A1", "A2") == [1, 2]


@pytest.mark.slow
def test_each_window_is_bound_to_its_own_document(office):
    office.new("calc")
    before = set(office.desktop.display.stacking())
    opening = "other = desktop.loadComponentFromURL('private:factory/scalc', '_blank', 0, ())"
    office.ask(after=f"{opening}\nother.CurrentController.Frame.Title = document.CurrentController.Frame.Title")
    other = office.desktop.window(office.title, besides=before)
    with pillion.Driver(environ=office.desktop.environ) as driver:
        office.ask("other.Sheets[0].getCellRangeByName('A1').setString('other')")
        assert [driver.read_text(window_id=own, name="A1:B1").value for own in (other, office.window)] == [
            "other\t",
            "\t",
        ]
    office.ask("other.close(True)")


@pytest.mark.slow
def test_libreoffice_outlives_many_pillions_and_quits_while_one_is_attached():
    with new_desktop() as desktop:
        office = Office(desktop, "writer")
        office.new("writer", LONG % 150)
        for _ in range(20):
            with pillion.Driver(environ=desktop.environ) as driver:
                assert "not all was read" not in driver.read_text(window_id=office.window).text
        eventually(lambda: not our_sockets(office), 30, "the pipes to close")
        process = process_of(office)
        office.ask("document.setModified(False)")
        with pillion.Driver(environ=desktop.environ) as driver:
            driver.read_text(window_id=office.window)
            driver.invoke_menu(window_id=office.window, path=["File", "Exit LibreOffice"])
            eventually(lambda: not process.is_running(), 30, "LibreOffice to end")


def test_a_policy_that_allows_only_observing_holds(office, document, tmp_path):
    manifest = tmp_path / "manifest.yaml"
    manifest.write_text(OBSERVING % process_of(office).exe())
    bounded = {"permission_mode": "bounded", "capability_manifest": str(manifest), "approve_capability_manifest": True}
    call = document("calc", "document.Sheets[0].getCellRangeByName('A1').String = 'kept'", **bounded)
    assert call("read_text", name="A1:B1").value == "kept\t"
    with pytest.raises(pillion.Refused, match="policy_denied"):
        call("set_value", name="A1:B1", value="1\t2")
    assert stored(office, "A1") == ["kept"]
