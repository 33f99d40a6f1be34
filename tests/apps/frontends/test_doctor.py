"""Each prerequisite is taken away in turn."""

import json
import sys
from pathlib import Path

import psutil
import pytest

import pillion
from tests.apps.wayland.compositors import SEAT, new_session
from tests.support.desktop import eventually, new_desktop, scratch_environ
from tests.support.mcp import mcp_agent, run


def doctor(environ, *flags):
    done = run(environ, "doctor", "--json", *flags, input="")
    report = json.loads(done.stdout)
    assert (done.returncode, "Traceback" in done.stderr) == (int(not report["ok"]), False)
    assert all(bool(check["fix"]) == (check["status"] != "ok") for check in report["checks"])
    assert (report["version"], report["path"]) == (pillion.__version__, str(Path(sys.executable).with_name("pillion")))
    return {check["name"]: f"{check['status']}: {check['detail']} -> {check['fix']}" for check in report["checks"]}


def having(status, checks):
    return [name for name, line in checks.items() if line.startswith(status)]


def nowhere(home):
    """A display is named, since with none Pillion would look for the developer's own."""
    return scratch_environ(home) | {"DISPLAY": "invalid"}


def end(desktop, *names):
    own = []
    for process in psutil.process_iter(["name", "environ"]):
        environ = process.info["environ"] or {}
        if process.info["name"].startswith(names) and environ.get("HOME") == str(desktop.home):
            own.append(process)
            process.kill()
    assert own
    eventually(lambda: not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in own))


def test_on_a_sound_desktop_all_is_proven_and_nothing_is_left_changed(desktop):
    desktop.run("xclip", "-selection", "clipboard", input="theirs", stdout=None)
    run(desktop.environ, "setup", "codex", "--write")
    checks = doctor(desktop.environ, "--approve", "apps,risky")
    assert having("ok", checks) == list(checks)
    assert {"accessibility", "screenshots", "keyboard", "pointer", "clipboard", "js", "codex"} <= checks.keys()
    assert desktop.run("xclip", "-selection", "clipboard", "-o") == "theirs"
    eventually(lambda: not desktop.display.stacking())


async def test_with_no_desktop_a_server_still_starts_and_says_the_same(tmp_path):
    checks = doctor(nowhere(tmp_path))
    assert having("failed", checks) == ["desktop"]
    assert checks["desktop"].endswith("DISPLAY=invalid is not there, or refuses us -> check DISPLAY and XAUTHORITY")
    assert checks["keyboard"] == "waiting: not tried -> see desktop"
    async with mcp_agent(nowhere(tmp_path)) as agent:
        assert (await agent("list_apps")).text.startswith("refused no_desktop: the X server at DISPLAY=invalid")


def test_a_mistake_in_the_settings_and_a_client_that_runs_nothing(tmp_path):
    (tmp_path / ".config/pillion").mkdir(parents=True)
    (tmp_path / ".config/pillion/config.toml").write_text("curser = false")
    (tmp_path / ".cursor").mkdir()
    (tmp_path / ".cursor/mcp.json").write_text('{"mcpServers": {"pillion": {"command": "/gone/pillion"}}}')
    checks = doctor(nowhere(tmp_path))
    assert "config.toml: there is no setting 'curser'; did you mean cursor?" in checks["settings"]
    assert checks["cursor"].endswith("does not run: No such file or directory -> pillion setup cursor --write")
    assert "         fix: pillion setup cursor --write\n" in run(nowhere(tmp_path), "doctor").stdout


def test_no_state_folder_no_daemon_and_no_x_server(tmp_path):
    (tmp_path / "file").touch()
    environ = nowhere(tmp_path) | {"XDG_STATE_HOME": str(tmp_path / "file"), "PILLION_SOCKET": str(tmp_path / "d.sock")}
    checks = doctor(environ | {"PATH": str(tmp_path)}, "--desktop", "private")
    assert having("failed", checks) == ["state folder", "daemon", "desktop"]
    assert checks["daemon"].endswith("-> `pillion serve` starts one")
    assert checks["desktop"].endswith("sudo apt install xvfb")


def test_a_pause_is_waited_for(desktop):
    run(desktop.environ, "pause")
    checks = doctor(desktop.environ)
    assert checks["pause"].endswith("-> pillion resume")
    assert not having("failed", checks)
    assert checks["desktop"] == "waiting: not tried -> see pause"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("variable", "value", "check", "said"),
    [
        ("XAUTHORITY", "/nonexistent", "desktop", "check DISPLAY and XAUTHORITY"),
        ("DBUS_SESSION_BUS_ADDRESS", "unix:path=/nonexistent", "accessibility", "there is no session bus at"),
        ("NO_AT_BRIDGE", "1", "accessibility", "-> unset it"),
    ],
)
def test_a_wrong_variable(desktop, variable, value, check, said):
    checks = doctor(desktop.environ | {variable: value})
    assert having("failed", checks) == [check]
    assert said in checks[check]


@pytest.mark.slow
def test_no_window_manager():
    with new_desktop("openbox, which may die") as desktop:
        end(desktop, "openbox")
        checks = doctor(desktop.environ)
    assert having("failed", checks) == ["windows"]
    assert checks["windows"].endswith("no window manager runs on this display -> start one, such as: openbox &")


@pytest.mark.slow
def test_no_accessibility_bus(desktop):
    (config := desktop.home / "bus.conf").write_text(
        f"<busconfig><type>session</type><listen>unix:path={desktop.home}/bus</listen><policy context='default'>"
        "<allow send_destination='*'/><allow receive_sender='*'/><allow own='*'/></policy></busconfig>"
    )
    desktop.start("dbus-daemon", "--nofork", f"--config-file={config}")
    eventually((desktop.home / "bus").exists)
    checks = doctor(desktop.environ | {"DBUS_SESSION_BUS_ADDRESS": f"unix:path={desktop.home}/bus"})
    assert having("failed", checks) == ["accessibility"]
    assert "sudo apt install at-spi2-core" in checks["accessibility"]


def test_no_libxcb(tmp_path):
    (tmp_path / "libxcb.so.1").touch()
    assert doctor(nowhere(tmp_path) | {"LD_LIBRARY_PATH": str(tmp_path)})["desktop"].endswith("apt install libxcb1")


@pytest.mark.slow
def test_no_gtk(desktop):
    (desktop.home / "libgtk-3.so.0").touch()
    checks = doctor(desktop.environ | {"LD_LIBRARY_PATH": str(desktop.home)})
    assert having("failed", checks) == ["windows"]
    assert checks["windows"].endswith("it needs GTK 3 -> on Debian or Ubuntu: sudo apt install libgtk-3-0")


@pytest.mark.slow
def test_on_kwin_it_waits_for_the_companion_and_is_ready_after_setup():
    with new_session("KWin", set_up=False) as session:
        checks = doctor(session.environ)
        assert checks["companion"].endswith("-> pillion setup --write")
        assert (having("failed", checks), checks["screenshots"].startswith("waiting")) == ([], True)
        run(session.environ, "setup", "--write")
        done = run(session.environ, "doctor")
        assert (done.returncode, "ok       screenshots:" in done.stdout) == (0, True), done.stdout
        assert "waiting  keyboard:" in done.stdout


@pytest.mark.slow
def test_on_sway_the_first_run_after_the_seat_was_added_finds_it():
    with new_session("sway", seat=False) as sway:
        with (sway.home / "sway/config").open("a") as config:
            config.write(SEAT)
        sway.sway("reload")
        eventually(lambda: len(sway.sway("-t", "get_seats")) == 2)
        assert {"keyboard", "pointer"} <= set(having("ok", doctor(sway.environ)))


@pytest.mark.slow
def test_what_a_setting_or_a_policy_forbids_is_no_failure(desktop):
    (desktop.home / ".config/pillion").mkdir()
    (desktop.home / ".config/pillion/policy.yaml").write_text("deny: {effects: [clipboard]}")
    checks = doctor(desktop.environ, "--no-borrow")
    assert (having("failed", checks), having("waiting", checks)) == ([], ["pointer", "clipboard"])
    assert "--no-borrow forbids" in checks["pointer"]
    assert "the user's policy" in checks["clipboard"]
