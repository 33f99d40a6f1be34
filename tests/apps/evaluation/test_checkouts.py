"""`pillion eval` on tiny checkouts of our own, in the formats of OpenComputer and WebArena-Infinity."""

import io
import json
import os
import re
import shlex
import socket
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import pillion
from pillion.evaluation.cluster import packed
from pillion.evaluation.suite import sample
from tests.support.mcp import PILLION, run

HOOKS = """
from types import SimpleNamespace

def get_app_spec(app):
    def profile(context):
        context.sandbox.commands.run("test $(id -u) = 1000 && test ! -e /tmp/mark && touch /tmp/mark")
        context.sandbox.files.write("/home/user/prepared", "yes")

    return SimpleNamespace(
        prepare_task_hooks=(), prepare_profile_hooks=(profile,), post_launch_hooks=(), ready_check=lambda sandbox: True,
        build_launch_command=lambda context: "mousepad " + context.task["env"]["files"][0]["sandbox_path"],
    )
"""
VERIFIER = """
import json, os, socket, sys
alone = socket.socket().connect_ex(("127.0.0.1", int(sys.argv[2]))) != 0 and os.getpid() < 5000
print(json.dumps({"text": open(sys.argv[1]).read().strip(), "alone": alone and os.path.exists("/home/user/prepared")}))
"""
PAGE = """<!doctype html><title>Lamp</title><button onclick="report(true)">Light</button><p id=seen></p><script>
const report = (lit) => fetch("/api/state", {method: "PUT", body: JSON.stringify({lit})});
report(false).then(() => Promise.all(["/api/state", "/real-tasks.json", "/checks/lit.py"].map((url) => fetch(url))))
  .then((answers) => seen.textContent = "Got " + answers.map((answer) => answer.status).join(" "));
</script>"""
CHECKER = """
import requests
def verify(url):
    return requests.get(f"{url}/api/state").json()["lit"] == WANTED, "the lamp is wrong"
"""


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return folder


@pytest.fixture
def desktop_checkout(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as outside:
        place = "/home/user/Documents/note.txt"
        command = f"{place} {outside.getsockname()[1]}"
        checks = [{"command": command, "key": "alone", "expected": True}]
        checks += [{"command": command, "eval": "result['text'] == 'new'", "description": "the note is new"}]
        task = {"app": "galculator", "task": "Write new.", "verification": checks}
        task["env"] = {"files": [{"filename": "note.txt", "sandbox_path": place}]}
        tasks = {"write": task, "judged": task | {"verification": [{"judge": "llm"}]}, "other": task | {"app": "zoom"}}
        files = {f"task_generator/tasks/{name}/task.json": content for name, content in tasks.items()}
        files |= {f"task_generator/tasks/{name}/env/note.txt": "old" for name in tasks}
        files["task_generator/tasks/fileless/task.json"] = task
        files |= {"evaluation/apps/registry.py": HOOKS, "verifiers/galculator/galculator.py": VERIFIER}
        files["evaluation/apps/base.py"] = "from types import SimpleNamespace as AppContext"
        yield write(tmp_path / "desktop", files)


@pytest.fixture
def web_checkout(tmp_path):
    tasks = [{"id": name, "instruction": "Light it.", "verify": f"checks/{name}.py"} for name in ("lit", "dark")]
    checkers = {"checks/lit.py": f"WANTED = True\n{CHECKER}", "checks/dark.py": f"WANTED = False\n{CHECKER}"}
    for app in ("lamp", "torch"):
        write(tmp_path / "web/apps" / app, {"index.html": PAGE, "real-tasks.json": tasks} | checkers)
    return tmp_path / "web"


def results(out):
    return {line["task"]: line for line in map(json.loads, (out / "results.jsonl").read_text().splitlines())}


def test_a_desktop_task_runs_apart_and_is_scored_in_parts(desktop_checkout, tmp_path):
    assert list(pillion.load_suite(desktop_checkout)) == ["write"]
    idle = run(os.environ, "eval", desktop_checkout, "--agent", "true", "--out", tmp_path / "idle")
    record = results(tmp_path / "idle")["write"]
    assert (record["status"], record["score"]) == ("failed", 0.5), idle.stderr
    assert record["reason"] == "1 of 2 checks; not met: the note is new"

    command = [*PILLION, "eval", desktop_checkout, "--attach", "--person", "--out", tmp_path / "played"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as attached:
        told = "".join(iter(attached.stdout.readline, "Write new.\n")) + "".join(
            attached.stdout.readline() for _ in range(5)
        )
        call = re.search(r"One call: +(\S+)", told)[1]
        subprocess.run([call, "set_value", '{"app": "mousepad", "role": "text_area", "value": "new"}'], check=True)
        subprocess.run([call, "invoke_menu", '{"app": "mousepad", "path": ["File", "Save"]}'], check=True)
        assert "passed 1 of 1" in attached.communicate("\n", timeout=60)[0]
    assert results(tmp_path / "played")["write"]["requests"] == 2
    assert "set_value" in (tmp_path / "played/traces/write/calls.jsonl").read_text()


def test_a_web_task_is_judged_by_a_state_that_its_browser_cannot_read(web_checkout, tmp_path):
    agent = f"""
import json, subprocess, sys
socket = open(sys.argv[1]).read().split("--socket ")[1].split()[0]
for tool, given in (("verify_state", {{"text": "Got 404 404 404"}}), ("click", {{"name": "Light"}})):
    arguments = json.dumps(given | {{"app": "chromium"}})
    subprocess.run([*{PILLION}, "call", "--socket", socket, tool, arguments], check=True)
"""
    command = shlex.join([sys.executable, "-c", agent, "{mcp_command}"])
    done = run(
        os.environ,
        "eval",
        web_checkout,
        "--agent",
        command,
        "--task",
        "lamp/*",
        "--jobs",
        "2",
        "--out",
        tmp_path / "out",
    )
    records = results(tmp_path / "out")
    assert records["lamp/lit"]["status"] == "passed", done.stderr
    assert (records["lamp/dark"]["status"], records["lamp/dark"]["reason"]) == (
        "error",
        "its check passes with nothing done",
    )


def test_a_sample_is_seeded_and_spread_over_the_apps(web_checkout):
    tasks = pillion.load_suite(web_checkout)
    drawn = {tuple(sample(tasks, 2, seed)) for seed in range(20)}
    assert len(drawn) > 1 and all({name.partition("/")[0] for name in names} == {"lamp", "torch"} for names in drawn)
    assert sample(tasks, 4, 7)[:2] == sample(tasks, 2, 7)
    with pytest.raises(ValueError, match="from 1 to the 4 tasks"):
        sample(tasks, 5, 0)


def test_a_missing_app_is_named_with_its_package(desktop_checkout, tmp_path):
    (programs := tmp_path / "bin").mkdir()
    for name in ("true", "bwrap"):
        (programs / name).symlink_to(f"/usr/bin/{name}")
    done = run(
        os.environ | {"PATH": str(programs)}, "eval", desktop_checkout, "--agent", "true", "--out", tmp_path / "out"
    )
    assert done.returncode == 1 and "sudo apt install galculator" in results(tmp_path / "out")["write"]["reason"]


def test_a_task_with_a_fixed_home_never_runs_outside_its_sandbox(desktop_checkout):
    with pytest.raises(pillion.BrokenTask, match="only in the sandbox"):
        pillion.Environment(pillion.load_suite(desktop_checkout)["write"]).reset()


def test_a_node_gets_only_the_parts_of_its_tasks(desktop_checkout, web_checkout, tmp_path):
    for checkout, name, all_names in (
        (desktop_checkout, "write", ["write"]),
        (web_checkout, "lamp/lit", ["lamp/lit", "lamp/dark"]),
    ):
        zipfile.ZipFile(io.BytesIO(packed(checkout, [name]))).extractall(node := Path(tmp_path, "node", checkout.name))
        assert list(pillion.load_suite(node)) == all_names
