"""Each provider's real SDK drives Mousepad, with a local server in the model's place. The saved file is the judge."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import pillion
from tests.support.desktop import eventually

pytestmark = pytest.mark.slow


@contextmanager
def model(*answers):
    """Gives the server's address, and the requests that it got."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(answers[len(requests) - 1]).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


@pytest.fixture(params=["window", "desktop"])
def editor(request, desktop):
    """The driver, the adapter's keywords, a point on the file's first word, and the file."""
    (file := desktop.home / "notes.txt").write_text("wwwwwwwwwwww stays")
    desktop.open("mousepad", file, title="notes.txt")
    with pillion.Driver(environ=desktop.environ, ocr=False) as driver:
        area = driver.verify_state(app="mousepad", role="text_area", text="stays").elements[0]
        top = int(re.search(r"(?m)^at \d+,(\d+)", driver.get_app_state(element_index=area.index).text)[1]) + 8
        frame = driver.list_windows().windows[0].frame
        if request.param == "window":
            desktop.open("xterm", "-T", "cover", "-geometry", "200x60+0+0", title="cover")
            yield driver, {"app": "mousepad"}, [40, top], file
        else:
            yield driver, {}, [frame.x + 40, frame.y + top], file


def test_anthropic(editor):
    import anthropic

    from pillion.sdk.adapters.anthropic import Computer

    driver, where, word, file = editor
    actions = [
        ("screenshot", {}),
        ("zoom", {"region": [0, 0, 200, 100]}),
        ("left_click", {"coordinate": [9000, 9000]}),
        ("double_click", {"coordinate": word}),
        ("type", {"text": "Thé!!"}),
        ("key", {"text": "BackSpace", "repeat": 2}),
        ("scroll", {"coordinate": word, "scroll_direction": "down", "scroll_amount": 2}),
        ("left_mouse_down", {}),
        ("mouse_move", {"coordinate": [word[0] + 300, word[1]]}),
        ("left_mouse_up", {}),
        ("type", {"text": "?"}),
        ("key", {"text": "ctrl+s"}),
    ]
    message = {
        "id": "m",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }
    uses = [
        {"type": "tool_use", "id": f"t{at}", "toolset_name": "computer", "name": name, "input": given}
        for at, (name, given) in enumerate(actions)
    ]
    answers = [message | {"content": [use], "stop_reason": "tool_use"} for use in uses]
    with model(*answers, message | {"content": [], "stop_reason": "end_turn"}) as (address, requests):
        client = anthropic.Anthropic(base_url=address, api_key="none", max_retries=0)
        tools = [Computer(driver, **where, confirm=lambda _: True)]
        client.beta.messages.tool_runner(
            model="m", max_tokens=9, tools=tools, messages=[{"role": "user", "content": "Edit"}]
        ).until_done()
    results = [request["messages"][-1]["content"][0] for request in requests[1:]]
    assert [at for at, result in enumerate(results) if result.get("is_error")] == [2], results[2:]
    assert [result["content"][0]["type"] for result in results[:2]] == ["image", "image"]
    eventually(lambda: file.read_text().endswith("?"))
    assert file.read_text().startswith("Thé")
    assert "stays" not in file.read_text()


def test_openai(editor):
    import openai
    from openai.lib.computer import ComputerToolset

    from pillion.sdk.adapters.openai import Computer

    driver, where, (x, y), file = editor
    actions = [
        {"type": "screenshot"},
        {"type": "move", "x": x, "y": y},
        {"type": "double_click", "x": x, "y": y, "keys": None},
        {"type": "type", "text": "Thé"},
        {"type": "scroll", "x": x, "y": y, "scroll_x": 0, "scroll_y": 100},
        {"type": "click", "x": x + 300, "y": y, "button": "left"},
        {"type": "type", "text": "!"},
        {"type": "keypress", "keys": ["CTRL", "S"]},
    ]
    response = {"object": "response", "status": "completed", "model": "m", "created_at": 1}
    call = {
        "type": "computer_call",
        "id": "c",
        "call_id": "c",
        "status": "completed",
        "pending_safety_checks": [],
        "actions": actions,
    }
    end = {
        "type": "message",
        "id": "m",
        "role": "assistant",
        "status": "completed",
        "content": [{"type": "output_text", "text": "Done", "annotations": []}],
    }
    with model(response | {"id": "1", "output": [call]}, response | {"id": "2", "output": [end]}) as (
        address,
        requests,
    ):
        client = openai.OpenAI(base_url=address, api_key="none", max_retries=0)
        ComputerToolset(Computer(driver, **where)).run(client, {"model": "m", "input": "Edit"})
    assert requests[1]["input"][-1]["output"]["image_url"].startswith("data:image/")
    eventually(lambda: file.read_text() == "Thé stays!")
