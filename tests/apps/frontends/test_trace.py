import json
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pillion
from pillion.contract.results import Result
from pillion.runtime.records.redaction import WITHHELD, redacted
from pillion.tree.render import quote
from tests.support.desktop import eventually, scratch_environ
from tests.support.mcp import mcp_agent, run

MARKUP = "</pre><script>alert(1)</script><img src=x onerror=alert(2)>"
SECRET = "Ж9swordfish"


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(Path(file).read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


async def test_a_session_becomes_one_page_with_no_password_in_it(desktop):
    desktop.open("/usr/bin/python3", Path(__file__).with_name("form_app.py"), title="Form")
    prompt = "stty -echo; printf Password:; read word; echo $word > got; read word"
    desktop.open("xterm", "-T", "prompt", "-e", "sh", "-c", prompt, title="prompt")
    folder, password = desktop.home / "new/trace", {"app": "form", "name": "Password"}
    script = f"var word = '{SECRET}'; await sky.set_value({{...{json.dumps(password)}, value: word}}); word"
    async with mcp_agent(desktop.environ, "--tools", "all", "--no-ocr", "--trace", str(folder)) as agent:
        await agent("get_app_state", app="form")
        await agent("set_value", app="form", name="Find", value=MARKUP)
        await agent("click", app="form", name="Delete")
        for tool, arguments in [
            ("set_value", password | {"value": SECRET}),
            ("type_text", password | {"text": SECRET}),
            ("type_text", {"app": "form", "text": SECRET + "\n"}),
            ("paste", password | {"text": SECRET}),
            ("press_key", password | {"key": "Ж"}),
            ("hotkey", password | {"keys": ["shift", "Ж"]}),
            ("clipboard_write", {"text": SECRET}),
            ("clipboard_read", {}),
            ("js", {"code": script}),
            ("type_text", {"app": "xterm", "text": SECRET + "\n"}),
        ]:
            assert not (reply := await agent(tool, **arguments)).is_error, reply.text
        await agent("verify_state", **password, value=SECRET, timeout_ms=0)
        await agent("verify_state", app="form", text=SECRET, absent=True)
        await agent("select_text", app="form", text=SECRET)
        await agent("type_text", app="form", name="Pasword", text=SECRET)
        await agent("type_text", **password, txt=SECRET)
        await agent("press_key", **password, key=SECRET)
    eventually(lambda: (desktop.home / "got").read_text() == SECRET + "\n")
    run(desktop.environ, "call", "press_key", '{"app": "form", "key": "ctrl+a"}', "--trace", folder)
    with (folder / "calls.jsonl").open("a") as calls:
        calls.write('{"version": 1, "time": "2')

    done = run(desktop.environ, "trace", folder)
    assert "1 lines of calls.jsonl could not be read" in done.stderr
    page = Page(done.stdout.strip())
    articles = [attributes for tag, attributes in page.tags if tag == "article"]
    assert (len(articles), sum(article["class"] == "scripted" for article in articles)) == (21, 1)
    for shown in (f'"value": "{MARKUP}"', f'text_field "Find" = "{MARKUP}"', "refused ambiguous", "pressed ctrl+a"):
        assert shown in page.text
    images = [attributes["src"] for tag, attributes in page.tags if tag == "img"]
    assert len(images) >= 10
    assert all(source.startswith("data:image/png;base64,iVBOR") for source in images)
    assert "script" not in {tag for tag, _ in page.tags}
    recorded = (folder / "calls.jsonl").read_text().lower() + page.text.lower()
    assert not re.findall(".{,80}(?:swordfish|ж|u0416)", recorded)
    assert {file.stat().st_mode & 0o077 for file in (folder, *folder.iterdir())} == {0}


def test_a_folder_that_cannot_hold_a_trace_or_holds_none(tmp_path):
    environ = scratch_environ(tmp_path)
    (tmp_path / "file").touch()
    done = run(environ, "mcp", "--trace", tmp_path / "file/trace")
    assert (done.returncode, done.stderr) == (
        2,
        f"pillion: trace: {tmp_path}/file is not a folder that you can write in\n",
    )
    with pytest.raises(ValueError, match="not a folder"):
        pillion.Driver(trace=tmp_path / "file")
    assert "holds no trace" in run(environ, "trace", tmp_path).stderr


def test_a_trace_from_elsewhere_cannot_pull_a_file_into_the_page(tmp_path):
    step = {"time": "2030-01-01T00:00:00Z", "ms": 1, "pid": 1, "scripted": False, "arguments": {MARKUP: 1}}
    step |= dict.fromkeys(("session", "tool", "outcome", "text"), MARKUP + "\ud800")
    lines = [step | {"picture": "../private.png"}, step | {"version": 2}, step, step | {"pid": 2}]
    (tmp_path / "calls.jsonl").write_text("\r\n".join(map(json.dumps, lines)))
    page = Page(run(scratch_environ(tmp_path), "trace", tmp_path).stdout.strip())
    assert "2 lines of the trace could not be read" in page.text
    assert not {"img", "script"} & {tag for tag, _ in page.tags}


@given(st.text(), st.text(), st.sampled_from([quote, repr, ascii]), st.sampled_from(["changed", "refused", "unknown"]))
def test_text_that_was_not_read_back_is_withheld_however_it_is_quoted(before, after, spelling, outcome):
    secret = f"{before}swordfish{after}"
    text = f"""{outcome}: [3] text_field "Name" doesn't hold {spelling(secret)}\n+ [4] text "Wrong" """
    arguments, kept = redacted("type_text", {"app": "a", "text": secret}, Result(outcome=outcome, text=text))
    assert arguments == {"app": "a", "text": WITHHELD}
    assert kept == text.replace(spelling(secret), WITHHELD)
