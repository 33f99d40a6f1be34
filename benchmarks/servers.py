"""The two MCP servers, behind one plain client, and how each is asked for the same work."""

import json
import re
import subprocess
import sys
import time
from dataclasses import dataclass

import psutil

QUIET_PEER = {
    "CUA_DRIVER_RS_TELEMETRY_ENABLED": "false",
    "CUA_TELEMETRY_ENABLED": "false",
    "CUA_DRIVER_RS_UPDATE_CHECK": "0",
}
_HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}


def size(value):
    text = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    return len(text.encode())


@dataclass
class Reply:
    result: dict
    ms: float
    wire: int

    @property
    def text(self):
        return "\n".join(block["text"] for block in self.result["content"] if block["type"] == "text")

    @property
    def image(self):
        return next((block["data"] for block in self.result["content"] if block["type"] == "image"), None)


class Server:
    """A call is timed from the first byte sent to the last byte received."""

    def __init__(self, desktop, command, env=None):
        start = time.perf_counter()
        self._process = desktop.start(*command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._number = 0
        self.instructions = self.request("initialize", _HELLO).result.get("instructions", "")
        self.start_ms = (time.perf_counter() - start) * 1000
        self._send({"method": "notifications/initialized"})
        self.spent = 0
        """The bytes of text that a model has written and read, in calls and their results."""

    def close(self):
        self._process.stdin.close()
        self._process.wait(20)

    def request(self, method, params):
        self._number += 1
        start = time.perf_counter()
        self._send({"id": self._number, "method": method, "params": params})
        while True:
            line = self._process.stdout.readline()
            ms = (time.perf_counter() - start) * 1000
            if (message := json.loads(line)).get("id") == self._number:
                return Reply(message["result"], ms, len(line))

    def call(self, tool, **arguments):
        reply = self.request("tools/call", {"name": tool, "arguments": arguments})
        self.spent += size(tool) + size(arguments) + size(reply.text)
        return reply

    def processes(self):
        own = psutil.Process(self._process.pid)
        return [own, *own.children(recursive=True)]

    def _send(self, message):
        self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._process.stdin.flush()


class Pillion(Server):
    name = "Pillion"

    def __init__(self, desktop):
        super().__init__(desktop, [sys.executable, "-m", "pillion", "mcp"])

    def read(self, scene, *, screenshot=False, **more):
        return self.call("get_app_state", window_id=scene.window, screenshot=screenshot, **more)

    def element(self, state, pattern):
        return {"element_index": int(re.search(rf"\[(\d+)\] {pattern}", state.text)[1])}

    def act(self, scene, tool, element, **arguments):
        return self.call(tool, **element, **arguments)

    def run(self, scene, steps):
        calls = "".join(f"await sky.{tool}({json.dumps(arguments)});" for tool, arguments in steps)
        read = json.dumps({"window_id": scene.window, "screenshot": False})
        return self.call("js", code=f"{calls} (await sky.get_app_state({read})).text")


class Peer(Server):
    name = "cua-driver"

    def __init__(self, desktop, binary):
        self.binary = binary
        super().__init__(desktop, [binary, "mcp"], QUIET_PEER)

    def read(self, scene, *, screenshot=False, **more):
        return self.call(
            "get_window_state", pid=scene.pid, window_id=scene.window, include_screenshot=screenshot, **more
        )

    def element(self, state, pattern):
        """None if the element is not in what was read."""
        row = re.search(rf"\[(\d+)\] {pattern}", state.text)
        return row and {"element_token": f"{state.result['structuredContent']['snapshot_id']}:{row[1]}"}

    def act(self, scene, tool, element, **arguments):
        return self.call(tool, pid=scene.pid, window_id=scene.window, **element, **arguments)

    def run(self, scene, steps):
        steps = [{"tool": tool, "args": arguments} for tool, arguments in steps]
        return self.call("run_steps", pid=scene.pid, window_id=scene.window, steps=steps, observe={})
