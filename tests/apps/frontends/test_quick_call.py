import json
import subprocess
import sys
from pathlib import Path

from tests.support.desktop import scratch_environ
from tests.support.mcp import run


def test_a_session_starts_the_daemon_and_later_calls_import_little(tmp_path):
    environ = scratch_environ(tmp_path) | {"PILLION_MAX_STEPS": "7"}

    def call(code, *more, environ=environ):
        command = [sys.executable, "-X", "importtime", "-m", "pillion", "call", "js", json.dumps({"code": code})]
        return subprocess.run([*command, "--session", "a", *more], env=environ, capture_output=True, text=True)

    try:
        assert "started the daemon" in call("var kept = 'é'").stderr
        assert (done := call("kept", "--json")).returncode == 0
        assert json.loads(done.stdout)["text"] == "ok: é"
        assert [heavy for heavy in ("pydantic", "asyncio", "cyclopts") if heavy in done.stderr] == []
        assert call("throw 1").returncode == 1
        assert "can't change the daemon's settings" in call("1", environ=environ | {"PILLION_MAX_STEPS": "3"}).stdout
    finally:
        assert run(environ, "stop").returncode == 0


def test_the_skill_is_valid():
    from skills_ref import validate

    assert validate(Path(__file__).parents[3] / "clients/plugin/skills/pillion") == []
