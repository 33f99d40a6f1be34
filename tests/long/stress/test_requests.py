"""Malformed and oversized requests, to servers that may use 1 GB of memory. After each, the next call works."""

import json
import resource
import socket
import subprocess
from contextlib import suppress

import psutil
import pytest

from pillion.rpc.protocol import MAX_MESSAGE
from pillion.runtime.connection import MAX_CALLS
from tests.support.desktop import scratch_environ
from tests.support.mcp import PILLION, daemon, run

CAP = 1 << 30
MALFORMED = [
    b"", b"{", b"null", b"[]", b"7", b'"x"', b"\xff\xfe\x00", b"[" * 200_000, b'{"a":' * 200_000, b"9" * 100_000,
    b'{"id": {}}', b'{"id": 1e999, "jsonrpc": "2.0", "method": 7}', b'{"cancel": "x"}', b'{"control": "erase"}',
    b'{"jsonrpc": "2.0", "id": 99, "result": {}}',
]  # fmt: skip
ARGUMENTS = [
    ("type_text", '{"text": "a\\u0000"}'),
    ("type_text", '{"text": "\\ud800"}'),
    ("type_text", '{"text": "%s"}' % ("x" * 5_000_000)),
    ("click", '{"x": NaN, "y": 1e999}'),
    ("click", '{"element_index": %s}' % ("9" * 4000)),
    ("click", '{"%s": 1}' % ("k" * 1_000_000)),
    ("invoke_menu", '{"path": "%s"}' % ("[" * 100_000)),
    ("invoke_menu", '{"path": [%s[]]}' % ("[]," * 2_000_000)),
    ("invoke_menu", '{"path": "%sx"}' % ("a" + " " * 1_000_000)),
    ("click", '{"modifiers": [%s"x"]}' % ('"x",' * 1_000_000)),
    ("x" * 1_000_000, "{}"),
    ("js", "[]"),
]


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))


def line(kind, number, tool, arguments):
    if kind == "mcp":
        params = f'{{"name": "{tool}", "arguments": {arguments}}}'
        return f'{{"jsonrpc": "2.0", "method": "tools/call", "params": {params}, "id": {number}}}\n'.encode()
    return f'{{"id": {number}, "tool": "{tool}", "arguments": {arguments}}}\n'.encode()


class Server:
    def __init__(self, kind, process):
        self.kind, self.process = kind, process

    def send(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def answer(self, *numbers):
        while (reply := json.loads(self.process.stdout.readline()))["id"] not in numbers:
            pass
        return json.dumps(reply)

    def assert_well(self):
        self.send(line(self.kind, 1, "js", '{"code": "6 * 7"}'))
        assert "ok: 42" in self.answer(1)


@pytest.fixture(params=["mcp", "worker"])
def server(request, tmp_path):
    environ = scratch_environ(tmp_path) | {"DISPLAY": "invalid"}
    with subprocess.Popen([*PILLION, request.param], env=environ, stdin=-1, stdout=-1, preexec_fn=capped) as process:
        server = Server(request.param, process)
        if request.param == "mcp":
            hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
            server.send(json.dumps({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}).encode())
            server.send(b'\r\n{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')
            server.answer(0)
        try:
            yield server
            server.assert_well()
            process.stdin.close()
            assert process.wait(20) == 0
        finally:
            process.kill()


def test_malformed_requests_are_refused_briefly(server):
    server.send(b"\n".join(MALFORMED) + b"\n")
    server.assert_well()
    for number, (tool, arguments) in enumerate(ARGUMENTS, 2):
        server.send(line(server.kind, number, tool, arguments))
        reply = server.answer(number, None)
        assert any(word in reply for word in ("refused invalid_argument", "refused too_large", '"error"')), reply[:300]
        assert len(reply) < 2000


@pytest.mark.slow
def test_a_line_larger_than_the_memory_is_skipped_and_answered(server):
    head, tail = line(server.kind, 2, "paste", '{"text": "@"}').split(b"@")
    server.send(head)
    for _ in range(CAP // MAX_MESSAGE + 8):
        server.send(b"x" * MAX_MESSAGE)
    server.send(tail)
    assert "may take at most 16,777,216 bytes" in server.answer(2)


@pytest.mark.slow
def test_calls_do_not_pile_up(server):
    waiting = '{"code": "await new Promise(done => setTimeout(done, 60000))", "timeout_ms": 1500}'
    numbers = range(2, MAX_CALLS + 3)
    server.send(b"".join(line(server.kind, number, "js", waiting) for number in numbers))
    replies = [server.answer(*numbers) for _ in numbers]
    assert sum("calls of this client are running" in reply for reply in replies) == 1


@pytest.mark.slow
def test_a_client_of_the_daemon_that_floods_or_never_reads_costs_only_itself(tmp_path):
    environ = scratch_environ(tmp_path) | {"DISPLAY": "invalid"}
    with daemon(environ, preexec_fn=capped) as (process, address):
        before = psutil.Process(process.pid).memory_info().rss
        for piece in (b"x" * 65536, b'{"control": "status"}\n' * 3000):
            with socket.socket(socket.AF_UNIX) as client:
                client.settimeout(2)
                client.connect(address)
                with suppress(OSError):
                    for _ in range(CAP // len(piece)):
                        client.sendall(piece)
                    pytest.fail("the daemon took it all")
                assert run(environ, "call", "js", '{"code": "6 * 7"}', "--socket", address).stdout == "ok: 42\n"
                assert psutil.Process(process.pid).memory_info().rss < before + (150 << 20)
