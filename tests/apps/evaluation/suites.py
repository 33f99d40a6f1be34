"""Writes small suites, and runs `pillion eval` on them."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

AGENT = shlex.join([sys.executable, str(Path(__file__).with_name("agent.py")), "{mcp_config}"])
EVAL = [sys.executable, "-m", "pillion", "eval"]
EDITOR = 'apps = [{ command = ["mousepad", "{home}/a.txt"], title = "a.txt" }]'


def write_task(suite, name, instruction="wait", more="", expected="new"):
    suite.mkdir(exist_ok=True)
    (file := suite / f"{name}.toml").write_text(
        f"version = 1\ninstruction = {json.dumps(instruction)}\n{more}\n"
        f'files = {{ "a.txt" = "old" }}\nexpect = {{ "a.txt" = {json.dumps(expected)} }}\n'
    )
    return file


def lines(out):
    file = out / "results.jsonl"
    return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []


def evaluate(suite, out, *flags):
    """The finished process, and the records by task."""
    done = subprocess.run([*EVAL, suite, "--out", out, *flags], capture_output=True, text=True)
    return done, {record["task"]: record for record in lines(out)}
