import json
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import pillion
from pillion.desktop import shared
from pillion.desktop.display import Display
from tests.apps.linux.apps import open_probe, pad_corner, painted, pixel
from tests.support.desktop import Desktop, eventually


def run(*words, check=True):
    return subprocess.run([sys.executable, "-m", "pillion", *words], capture_output=True, text=True, check=check)


@pytest.fixture
def started():
    run("desktop", "--size", "800X600")
    try:
        yield shared.running()
    finally:
        run("desktop", "stop")


def test_it_outlives_clients_and_the_person_watches_or_takes_over(started, tmp_path):
    environ = started.environ(os.environ)
    with Display(environ) as display:
        probe = open_probe(Desktop(environ, tmp_path, display), "GTK 3")
    arguments = json.dumps({"window_id": probe.window, "name": "Count"})
    for _ in range(2):
        run("call", "click", arguments, "--desktop", "shared")
    assert len(probe.said("count")) == 2
    for flags, clicks in ([], 2), (["--control"], 3):
        secret = {"PILLION_VNC_PASSWORD": run("desktop", "password", *flags).stdout}
        with pillion.Driver(desktop=f"vnc://127.0.0.1:{started.port}", environ=secret) as viewer:
            viewer.call("click", app="desktop", **pixel(pad_corner(painted(viewer, "get_screenshot")), "Count"))
        assert len(probe.said("count")) == clicks
    family = psutil.Process(started.pid).children(recursive=True)
    listening = {own.laddr for process in family for own in process.net_connections() if own.status == "LISTEN"}
    assert listening == {("127.0.0.1", started.port)}
    assert not any(started.password in " ".join(process.cmdline()) for process in family)
    # Browsers and editors find their running instance through these.
    for name in ("HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS", "TMPDIR"):
        assert environ[name] != os.environ.get(name)
    assert "already" in run("desktop").stdout
    run("desktop", "stop")
    assert probe.process.wait(5) is not None
    assert not Path(environ["XDG_RUNTIME_DIR"]).exists()


def test_the_viewer_opens_without_asking(started, desktop):
    state = {"XDG_STATE_HOME": os.environ["XDG_STATE_HOME"]}
    _, window = desktop.open(sys.executable, "-m", "pillion", "desktop", "view", title="Pillion", env=state, seconds=20)
    eventually(lambda: desktop.display.frame(window)[2:] == (800, 600))


def test_a_client_follows_it_through_a_restart(started):
    with pillion.Driver(desktop="shared") as driver:
        assert driver.call("get_screen_size").screen.width == 800
        shared.stop(started)
        with pytest.raises(pillion.Refused, match=r"no_desktop.*pillion desktop"):
            driver.call("get_screen_size")
        shared.start((640, 480), 0)
        assert driver.call("get_screen_size").screen.width == 640


def test_a_person_who_has_taken_over_can_be_recorded(started, tmp_path):
    environ = started.environ(os.environ)
    secret = {"PILLION_VNC_PASSWORD": run("desktop", "password", "--control").stdout}
    command = [sys.executable, "-m", "pillion", "record", tmp_path / "own.js", "--desktop", "shared", "--window-id"]
    with Display(environ) as display:
        probe = open_probe(Desktop(environ, tmp_path, display), "GTK 3")
    with (
        subprocess.Popen([*command, str(probe.window)], stdout=subprocess.PIPE, text=True) as recorder,
        pillion.Driver(desktop=f"vnc://127.0.0.1:{started.port}", environ=secret) as viewer,
    ):
        try:
            assert recorder.stdout.readline().startswith("Recording")
            viewer.call("click", app="desktop", **pixel(pad_corner(painted(viewer, "get_screenshot")), "Count"))
            eventually(lambda: probe.said("count"))
        finally:
            recorder.terminate()
    assert 'name: "Count"' in (tmp_path / "own.js").read_text()
    probe.process.kill()
    with Display(environ) as display:
        eventually(lambda: not display.stacking())
        probe = open_probe(Desktop(environ, tmp_path, display), "GTK 3")
    run("run", tmp_path / "own.js", "--desktop", "shared")
    assert len(probe.said("count")) == 1
