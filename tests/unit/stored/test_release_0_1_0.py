"""What users stored with release 0.1.0 opens, whole. Never edit or regenerate the files in 0.1.0/.

Release 0.1.0 ran with that config.toml, policy.yaml and manifest, and wrote `state` and `trace` while it drove
Mousepad. The values expected here are the ones that it reported.
"""

import base64
import html
import json
import shutil
from pathlib import Path

import pytest

from pillion.contract.tools import TOOLS
from pillion.frontends.config import load_config
from pillion.policy.rules import Program, Request
from tests.support.desktop import scratch_environ
from tests.support.mcp import run

STORED = Path(__file__).with_name("0.1.0")
POLICY_HASH = "6f5021c867f29c75"
SETTINGS = """\
permission_mode = bounded
capability_manifest = ~/manifest.yaml
foreground = never
approve = apps, risky
allow_urls = 192.168.1.0/24, nas, wiki.internal
deny_urls = loopback, xn--bcher-kva.example
desktop = own
screenshots = auto
borrow = false
guard = always
stop_key = ctrl+alt+F12
cursor = false
ocr = false
max_steps = 500
session_idle = 600
tools = all
"""


def lines_of(path):
    return path.read_text().splitlines()


@pytest.fixture
def home(tmp_path):
    places = {"config": ".config/pillion", "state": ".local/state/pillion", "trace": "trace"}
    for folder, place in places.items():
        shutil.copytree(STORED / folder, tmp_path / place)
    shutil.copy(STORED / "manifest.yaml", tmp_path)
    # Git doesn't keep modes, and an approval that others could write counts for nothing.
    for path in tmp_path.rglob("*"):
        path.chmod(0o700 if path.is_dir() else 0o600)
    return tmp_path


@pytest.fixture
def environ(home):
    return scratch_environ(home) | {"PILLION_APPROVE_CAPABILITY_MANIFEST": "1", "DISPLAY": "invalid"}


def test_the_settings_the_pause_and_the_event_log(home, environ):
    done = run(environ, "status")
    shown = [line.strip() for line in done.stdout.splitlines()]
    expected = [*SETTINGS.splitlines(), f"trace = {home}/trace", f"policy = {POLICY_HASH}"]
    expected += lines_of(STORED / "state/events.log")
    assert (done.stderr, [line for line in expected if line not in shown]) == ("", [])
    assert shown[0].endswith(": paused (`pillion pause`)")
    assert "no daemon is running at ~/pillion.sock" in done.stdout
    assert run(environ, "resume").stdout == "Resumed.\n"
    assert lines_of(home / ".local/state/pillion/events.log")[:-1] == lines_of(STORED / "state/events.log")


def test_every_rule_of_the_policy_and_the_manifest(home, monkeypatch):
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / ".config"))
    config = load_config({"approve_capability_manifest": True}, {})
    policy, mousepad, editor = config.policy, Program("M", "org.xfce.mousepad"), Program("E", "e", "/opt/editor")

    def denied_by(tool, **about):
        denial = policy.denial(Request(tool, TOOLS[tool].effects, {}, **about))
        return denial and denial.layer

    assert config.http_port == 8931
    assert policy.offers()["default"] == ["launch_app", "get_app_state", "click", "set_value", "fill_form"]
    assert [bool(policy.lapse(*times)) for times in ((5400, 600), (5401, 0), (0, 601))] == [False, True, True]
    assert {
        denied_by("launch_app", app=mousepad),
        denied_by("click", app=mousepad),
        denied_by("click", app=editor),
        denied_by("click", file=Path("/srv/notes.txt")),
        denied_by("click", file=Path("/srv/reports/a/b.txt")),
    } == {None}
    assert {
        denied_by("press_key"),
        denied_by("clipboard_read"),
        denied_by("click", app=Program("Thunderbird", "mail")),
        denied_by("click", url="https://www.bank.example"),
        denied_by("click", url="http://[fe80::1]"),
        denied_by("click", display=True),
    } == {"the user's policy"}
    assert {
        denied_by("scroll"),
        denied_by("launch_app", app=editor),
        denied_by("click", app=Program("Other", "other")),
        denied_by("click", file=Path("/srv/other.txt")),
        denied_by("click", url="http://10.1.2.3"),
    } == {"the manifest"}


def test_the_approvals(environ):
    once = "press:org.xfce.mousepad:l%c3%b6schen"
    assert run(environ, "approvals").stdout == f"always app:org.xfce.mousepad\nonce   {once}\n"
    assert run(environ, "approvals", "revoke", once).stdout == "Revoked.\n"


def test_the_audit_log_and_the_trace_are_continued_in_the_same_form(home, environ):
    (config := home / ".config/pillion/config.toml").write_text(config.read_text().replace("socket =", "# socket ="))
    assert run(environ, "call", "click", '{"app": "mousepad", "name": "OK"}').stdout.startswith("refused ")
    for stored, continued in (
        ("state/audit.jsonl", ".local/state/pillion/audit.jsonl"),
        ("trace/calls.jsonl", "trace/calls.jsonl"),
    ):
        *old, new = lines_of(home / continued)
        assert old == lines_of(STORED / stored)
        assert json.loads(new).keys() >= json.loads(old[0]).keys()
        assert (json.loads(new)["version"], json.loads(new)["tool"]) == (1, "click")


def test_the_trace_becomes_a_page_with_every_call_and_picture(home, environ):
    done = run(environ, "trace", home / "trace")
    page = html.unescape(Path(done.stdout.strip()).read_text())
    calls = [json.loads(line) for line in lines_of(STORED / "trace/calls.jsonl")]
    pictures = [base64.b64encode(file.read_bytes()).decode() for file in STORED.glob("trace/*.png")]
    expected = [*pictures, *(line for call in calls for line in call["text"].splitlines())]
    expected += [json.dumps(call["arguments"], ensure_ascii=False) for call in calls]
    assert (done.stderr, page.count("<article"), len(pictures)) == ("", 3, 2)
    assert [text[:80] for text in expected if text not in page] == []
