import asyncio
import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest

import pillion
from pillion.contract.errors import Refused
from pillion.desktop.cleanup import MARKER
from pillion.desktop.private import private_desktop
from tests.support.desktop import eventually, scratch_environ

OWNER = """
import json, subprocess, sys
from pillion.desktop.private import PrivateDesktop
with PrivateDesktop() as environ:
    subprocess.Popen(["sleep", "600"], env=environ, start_new_session=True)
    print(json.dumps(environ), flush=True)
    sys.stdin.read()
"""


def traces(environ):
    processes = [
        process.info["name"]
        for process in psutil.process_iter(["name", "environ"])
        if (process.info["environ"] or {}).get(MARKER) == environ[MARKER]
    ]
    paths = [Path(environ[MARKER]), Path(f"/tmp/.X11-unix/X{environ['DISPLAY'][1:]}")]
    return processes + [path for path in paths if path.exists()]


def test_it_has_an_accessibility_bus_that_is_switched_on(desktop):
    assert desktop.display.property(desktop.display.root, "AT_SPI_BUS").startswith(b"unix:")
    ask = ["--print-reply", "--dest=org.a11y.Bus", "/org/a11y/bus", "org.freedesktop.DBus.Properties.Get"]
    assert "true" in desktop.run("dbus-send", *ask, "string:org.a11y.Status", "string:IsEnabled")
    assert "false" in desktop.run("dbus-send", *ask, "string:org.a11y.Status", "string:ScreenReaderEnabled")


async def test_two_run_side_by_side_and_each_admits_only_its_own_cookie(tmp_path):
    base = scratch_environ(tmp_path)
    async with private_desktop(environ=base) as one, private_desktop(environ=base, size=(640, 480)) as two:
        assert "640x480" in subprocess.check_output(["xdpyinfo"], env=two, text=True)
        assert "1280x800" in subprocess.check_output(["xdpyinfo"], env=one, text=True)
        assert subprocess.run(["xdpyinfo"], env=one | {"DISPLAY": two["DISPLAY"]}, capture_output=True).returncode
    assert traces(one) + traces(two) == []


def test_nothing_is_left_after_its_owner_is_killed(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", OWNER], env=scratch_environ(tmp_path), **pipes) as owner:
        environ = json.loads(owner.stdout.readline())
        assert {"Xvfb", "openbox", "dbus-daemon", "sleep"} <= set(traces(environ))
        owner.kill()
        eventually(lambda: not traces(environ))


async def test_cancelling_the_start_leaves_no_process(tmp_path):
    async def start():
        async with private_desktop(environ=scratch_environ(tmp_path), window_manager=["sleep", "600"]):
            pytest.fail("a desktop without a window manager was called ready")

    before = set(psutil.Process().children(recursive=True))
    task = asyncio.create_task(start())
    await asyncio.to_thread(eventually, lambda: "sleep" in [p.name() for p in psutil.Process().children(True)])
    task.cancel()
    await asyncio.wait([task])
    assert set(psutil.Process().children(recursive=True)) <= before


@pytest.mark.parametrize(
    ("command", "cause"),
    [(["no-such-manager"], "needs no-such-manager"), (["sh", "-c", "echo broken >&2; exit 3"], "status 3: broken")],
)
async def test_a_part_that_does_not_start_is_named(tmp_path, command, cause):
    with pytest.raises(Refused, match=f"no_desktop: .*{cause}"):
        async with private_desktop(environ=scratch_environ(tmp_path), window_manager=command):
            pass


def test_a_home_is_a_copy_of_its_template_and_is_removed(tmp_path):
    (template := tmp_path / "template").mkdir()
    (outside := tmp_path / "outside.txt").write_text("original")
    outside.chmod(0o444)
    (template / "linked.txt").symlink_to(outside)
    (template / "SingletonLock").symlink_to("nowhere")
    os.mkfifo(template / "pipe")
    with pillion.PrivateDesktop(environ=scratch_environ(tmp_path), home=template) as environ:
        home = Path(environ["HOME"])
        assert [path.name for path in home.glob("[!.]*")] == ["linked.txt"]
        assert (home / "linked.txt").stat().st_mode & 0o200
        (home / "linked.txt").write_text("changed")
        assert all(Path(environ[f"XDG_{kind}_HOME"]).is_relative_to(home) for kind in ("CONFIG", "DATA", "STATE"))
    assert (outside.read_text(), home.exists()) == ("original", False)


def test_a_wrong_home_is_named(tmp_path):
    with pytest.raises(ValueError, match="missing is no folder"):
        pillion.Driver(desktop="private", desktop_home=tmp_path / "missing")
    with pytest.raises(ValueError, match="set desktop to private"):
        pillion.Driver(desktop_home="Fresh")


@pytest.mark.parametrize(
    ("word", "part"), [("Xvfb", "X server"), ("openbox", "window manager"), ("python", "supervisor")]
)
def test_a_dead_part_is_named_nothing_is_left_and_the_driver_starts_again(tmp_path, word, part):
    with pillion.Driver(desktop="private", desktop_home="fresh", environ=scratch_environ(tmp_path)) as driver:
        state = driver.launch_app(app="mousepad")
        environ = psutil.Process(state.window.pid).environ()
        [supervisor] = (child for child in psutil.Process().children() if environ[MARKER] in str(child.cmdline()))
        next(process for process in (supervisor, *supervisor.children()) if word in process.name()).kill()
        eventually(lambda: not traces(environ))
        with pytest.raises(Refused, match=f"no_desktop: the private desktop ended, as its {part}"):
            driver.list_windows()
        assert driver.list_windows().windows == []
        driver.launch_app(app="mousepad")
        [text] = (element for element in state.elements if element.role == "text_area")
        with pytest.raises(Refused, match="stale_element"):
            driver.set_value(element_index=text.index, value="meant for the first desktop")


@pytest.mark.slow
def test_a_call_during_which_the_x_server_dies_says_so(tmp_path):
    with pillion.Driver(desktop="private", desktop_home="fresh", environ=scratch_environ(tmp_path)) as driver:
        driver.launch_app(app="mousepad")
        [server] = (child for child in psutil.Process().children(recursive=True) if child.name() == "Xvfb")
        threading.Timer(0.5, server.kill).start()
        with pytest.raises(Refused, match="the private desktop ended, as its X server"):
            driver.verify_state(app="mousepad", text="never there", timeout_ms=10_000)
        assert driver.list_windows().windows == []


def test_by_default_apps_get_the_users_folders_but_leave_their_settings_alone(tmp_path):
    environ = scratch_environ(tmp_path) | {"GSETTINGS_BACKEND": "keyfile"}
    (tmp_path / "Documents").mkdir()
    (tmp_path / "Documents/old.txt").write_text("unwanted")
    (tmp_path / "taken.txt").write_text("theirs")
    settings = set(tmp_path.glob(".*/**/*"))
    with pillion.Driver(desktop="private", environ=environ) as driver:
        window = driver.launch_app(app="mousepad").window
        home = Path(psutil.Process(window.pid).environ()["HOME"])
        driver.set_value(window_id=window.window_id, role="text_area", value="the agent's")
        driver.invoke_menu(window_id=window.window_id, path=["View", "Line Numbers"])
        eventually(lambda: list(home.glob(".config/glib-2.0/settings/keyfile")))
        driver.invoke_menu(window_id=window.window_id, path=["File", "Save As"])
        driver.choose_file(window_id=window.window_id, paths=[str(tmp_path / "Documents/new.txt")])
        assert (home / "Documents/new.txt").read_text() == "the agent's"
        (home / "taken.txt").write_text("saved in the app's own home")
    assert not home.exists()
    assert {str(path.relative_to(tmp_path)): path.read_text() for path in tmp_path.rglob("*.txt")} == {
        "Documents/old.txt": "unwanted",
        "Documents/new.txt": "the agent's",
        "taken.txt": "theirs",
        "taken (2).txt": "saved in the app's own home",
    }
    assert set(tmp_path.glob(".*/**/*")) - settings == {tmp_path / ".local/share/Trash"}
