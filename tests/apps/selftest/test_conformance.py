"""The conformance suite on the Linux backend, and proof that it can fail."""

import subprocess
import sys
from dataclasses import replace

import pytest

import pillion
from pillion.selftest.fixture import start_fixture
from pillion.selftest.suite import CHECKS, run_check
from tests.support.desktop import scratch_environ
from tests.support.marks import slow
from tests.support.person import Person


@pytest.fixture(params=["daemon", *slow("in process", "worker")])
def way_to_run(request, desktop):
    if request.param != "daemon":
        yield {"environ": desktop.environ, "worker": request.param == "worker"}
        return
    socket = desktop.home / "daemon.sock"
    daemon = desktop.start(sys.executable, "-m", "pillion", "serve", "--socket", socket, stderr=subprocess.PIPE)
    assert b"serving at" in daemon.stderr.readline()
    yield {"socket": socket}


async def test_linux_conforms_under_a_window_in_which_the_person_types(desktop, way_to_run):
    async with start_fixture(desktop.environ) as fixture, pillion.AsyncDriver(**way_to_run) as driver:
        desktop.window(fixture.title)
        with Person(desktop) as person:
            with person.typing():
                verdicts = [await run_check(name, driver, fixture) for name in CHECKS]
            assert [verdict for verdict in verdicts if verdict.status != "passed"] == []
            person.assert_undisturbed()


async def test_a_check_fails_when_the_app_saw_a_press_twice(desktop, monkeypatch):
    monkeypatch.setattr("pillion.selftest.suite.PATIENCE", 1)
    async with start_fixture(desktop.environ) as fixture, pillion.AsyncDriver(environ=desktop.environ) as driver:
        desktop.window(fixture.title)
        truth = fixture.state
        fixture.state = lambda: replace(truth(), count=2 * truth().count)
        verdict = await run_check("press_button_once", driver, fixture)
    assert (verdict.status, verdict.detail) == ("failed", "the app has {'count': 2}, not {'count': 1}")


def test_the_command_prints_a_table(tmp_path):
    command = [sys.executable, "-m", "pillion", "selftest", "--desktop", "private"]
    done = subprocess.run(command, env=scratch_environ(tmp_path), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert all(f"| {name} " in done.stdout for name in CHECKS)
    assert done.stdout.endswith(f"{len(CHECKS)} passed, 0 unavailable, 0 failed\n")
