"""The examples and the TypeScript client, run as a user would. pytest itself collects examples/test_editor.py."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support.desktop import scratch_environ
from tests.support.mcp import PILLION

ROOT = Path(__file__).parent.parent


def run(command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_task_across_three_apps(tmp_path):
    run([sys.executable, ROOT / "examples/three_apps.py", "answer.txt"], cwd=tmp_path, env=scratch_environ(tmp_path))
    assert (tmp_path / "answer.txt").read_text() == "Twice 1738 is 3476\n"


def test_a_backend_of_ones_own(tmp_path):
    printed = run([sys.executable, ROOT / "examples/lamp_backend.py"], env=scratch_environ(tmp_path))
    assert printed == "changed\nbackground_unavailable\n"


def test_a_task_in_one_script(tmp_path):
    arguments = json.dumps({"code": (ROOT / "examples/sum.js").read_text()})
    command = [*PILLION, "call", "js", "-", "--desktop", "private"]
    assert run(command, input=arguments, env=scratch_environ(tmp_path)) == "ok: 42\n"


def test_the_typescript_client_builds_and_drives_a_real_app(tmp_path):
    client = ROOT / "clients/typescript"
    run(["npm", "ci", "--no-audit", "--no-fund"], cwd=client)
    environ = scratch_environ(tmp_path) | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    run(["node", "test/driver.test.mjs"], cwd=client, env=environ)
    [snippet] = re.findall(r"```ts\n(.*?)```", (ROOT / "docs/sdk.md").read_text(), re.DOTALL)
    assert run(["node", "--input-type=module", "-e", snippet], cwd=client, env=environ) == "confirmed\n"
