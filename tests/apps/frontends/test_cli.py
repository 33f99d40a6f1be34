import json
import os
import subprocess
import sys

import pytest
from PIL import Image

import pillion
from tests.support.desktop import scratch_environ
from tests.support.mcp import PILLION, run


def test_help_and_version_load_no_library(tmp_path):
    environ = scratch_environ(tmp_path)
    done = subprocess.run([sys.executable, "-X", "importtime", *PILLION[1:], "--help"], capture_output=True, text=True)
    assert "selftest" in done.stdout
    assert not any(library in done.stderr for library in ("pydantic", "cyclopts", "asyncio"))
    assert run(environ, "--version").stdout == f"pillion {pillion.__version__}\n"
    assert "--no-borrow" in run(environ, "mcp", "--help").stdout


def test_every_command_loads_without_what_only_linux_has():
    script = """
import asyncio, pkgutil, subprocess, sys, mcp, cyclopts, psutil, uvicorn
sys.modules.update(dict.fromkeys(["fcntl", "pwd", "resource", "xcffib", "dbus_fast"]))
import pillion.frontends, pillion.selftest.fixture
for module in pkgutil.walk_packages(pillion.frontends.__path__, "pillion.frontends."):
    if not module.name.endswith(".demo"):
        __import__(module.name)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["cal"], "call"),
        (["call"], "get_app_state(app, window_id"),
        (["call", "clik"], "did you mean click?"),
        (["call", "click", "{app: 1}"], "not JSON"),
        (["call", "click", "[]"], "JSON object"),
        (["mcp", "--tools", "some"], "--tools: tools can't be 'some'; it takes core, all, repl"),
        (["mcp", "--tool"], "--tool"),
    ],
)
def test_wrong_use_exits_with_2_and_names_the_cause(tmp_path, arguments, cause):
    done = run(scratch_environ(tmp_path), *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_policy_check_validates_a_file_and_explains_a_decision(tmp_path):
    environ, file = scratch_environ(tmp_path), tmp_path / "agent.yaml"
    file.write_text("allow: {tools: [click]}\nresources:\n  apps: [{bundle_id: editor, windows: all}]\n")

    def check(*arguments):
        done = run(environ, "policy", "check", *arguments)
        return done.returncode, (done.stdout or done.stderr).splitlines()[-1]

    assert check(file) == (0, "tools: click")
    assert check(file, "--tool", "click", "--app", "Editor") == (0, "allowed: no layer objects to click")
    assert check(file, "--tool", "click", "--app", "mail") == (
        1,
        "denied: the manifest does not allow that app's windows",
    )
    assert check("--url", "file:///a")[0] == 1
    file.write_text("allow: {tools: [click]}\nresources:\n  browser: {}\n")
    assert check(file)[0] == 2
    flags = ["--permission-mode", "bounded", "--capability-manifest", file, "--approve-capability-manifest"]
    done = run(environ, "mcp", *flags)
    assert (done.returncode, done.stdout) == (2, "")
    assert f"{file}:3: resources.browser can't be enforced" in done.stderr


def test_policy_check_knows_an_installed_app_by_any_of_its_names(tmp_path):
    (file := tmp_path / "agent.yaml").write_text(
        "allow: {tools: [click]}\nresources: {apps: [{executable: /usr/bin/mousepad, windows: all}]}"
    )
    done = run(scratch_environ(tmp_path), "policy", "check", file, "--tool", "click", "--app", "Mousepad")
    assert done.returncode == 0
    assert "id org.xfce.mousepad" in done.stdout


def test_trouble_with_a_file_or_a_pipe_gives_no_traceback(tmp_path):
    (tmp_path / "file").touch()
    done = run(scratch_environ(tmp_path) | {"XDG_STATE_HOME": str(tmp_path / "file")}, "approvals", "grant", "app:mail")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "Not a directory" in done.stderr
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as closed:
        assert subprocess.run([*PILLION, "help"], stdout=closed, stderr=subprocess.PIPE).stderr == b""


def test_call_acts_and_exits_by_outcome_and_pause_stops_it(desktop):
    file = desktop.home / "notes.txt"
    file.write_text("old")
    desktop.open("mousepad", file, title="notes.txt")
    environ = desktop.environ | {"LANG": "C"}

    def call(tool, *flags, **arguments):
        return run(environ, "call", tool, "-", *flags, input="\ufeff" + json.dumps({"app": "mousepad", **arguments}))

    done = call("set_value", role="text_area", value="né 東京")
    assert (done.returncode, done.stdout[:10]) == (0, "confirmed:"), done.stderr
    assert "東京" in done.stdout
    state = json.loads(call("get_app_state", "--json", "--image", str(desktop.home / "shot.png")).stdout)
    assert Image.open(desktop.home / "shot.png").width == state["window"]["frame"][2]
    done = call("verify_state", "--image", str(desktop.home / "none.png"), text="old", timeout_ms=0)
    assert done.returncode == 1
    assert "none.png was not written" in done.stderr
    assert "each `pillion call` is a new one" in call("click", element_index=1).stdout
    assert "add --session NAME" in call("start_session", name="work").stdout

    run(environ, "pause")
    assert "paused (" in run(environ, "status").stdout
    done = call("invoke_menu", path="File > Save")
    assert (done.returncode, done.stdout[:21], file.read_text()) == (1, "refused user_stopped:", "old")
    run(environ, "resume")
    assert call("invoke_menu", path="File > Save").returncode == 0
    assert file.read_text() == "né 東京"
