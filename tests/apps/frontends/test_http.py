"""MCP over HTTP, against a server that the test starts on a free loopback port."""

import http.client
import json
import re
import subprocess
from contextlib import AsyncExitStack, asynccontextmanager
from http.cookiejar import CookieJar, DefaultCookiePolicy

import httpx2
import psutil
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support.desktop import scratch_environ
from tests.support.mcp import PILLION, Agent

TOKEN = "t" * 32
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
BODY = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO})


@pytest.fixture(scope="module", params=["mcp", "serve"])
def server(request, tmp_path_factory):
    environ = scratch_environ(tmp_path_factory.mktemp("home")) | {"PILLION_HTTP_TOKEN": TOKEN}
    command = [*PILLION, request.param, "--http-port", "0"]
    with subprocess.Popen(command, env=environ, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield psutil.Process(process.pid), int(re.search(r":(\d+)/mcp", process.stderr.readline())[1])
            process.terminate()
            assert process.wait(15) == 0
        finally:
            process.kill()


def status_of(port, body=BODY, **headers):
    usual = {
        "Authorization": f"Bearer {TOKEN}",
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
    }
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=20)
    try:
        connection.request("POST", "/mcp", body, usual | headers)
        return connection.getresponse().status
    finally:
        connection.close()


def test_only_a_local_request_with_the_token_is_served(server):
    process, port = server
    assert [link.laddr for link in process.net_connections() if link.status == "LISTEN"] == [("127.0.0.1", port)]
    assert status_of(port) == status_of(port, Origin=f"http://localhost:{port}") == 200
    for wrong in ("", TOKEN, f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}t", f"Basic {TOKEN}", "Bearer é"):
        assert status_of(port, Authorization=wrong) == 401
    for version in ({}, {"MCP-Protocol-Version": "2026-07-28"}):
        assert status_of(port, Host=f"example.test:{port}", **version) == 421
        assert status_of(port, Origin="http://example.test", **version) == 403
        assert status_of(port, Origin=f"http://localhost:{port + 1}", **version) == 403
        assert status_of(port, "", **version, **{"Content-Length": str(9 << 20)}) == 413


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_a_real_client_calls_tools_and_no_child_has_the_token(server, mode):
    process, port = server
    before = set(process.children())
    async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False) as web:
        async with Client(streamable_http_client(f"http://127.0.0.1:{port}/mcp", http_client=web), mode=mode) as client:
            await Agent(client)("js", code="var answer = (globalThis.answer ?? 0) + 42")
            assert (await Agent(client)("js", code="answer")).text == "ok: 42"
            [engine] = set(process.children()) - before
            assert "PILLION_HTTP_TOKEN" not in engine.environ()
        assert not engine.is_running()


@asynccontextmanager
async def connected(port, mode, query="", *, keeps_cookies=True):
    # Every request has a TCP connection of its own, as a model's slow calls have.
    headers = {"Authorization": f"Bearer {TOKEN}", "Connection": "close"}
    jar = CookieJar(DefaultCookiePolicy(allowed_domains=None if keeps_cookies else []))
    async with httpx2.AsyncClient(headers=headers, cookies=jar, trust_env=False) as web:
        transport = streamable_http_client(f"http://127.0.0.1:{port}/mcp{query}", http_client=web)
        async with Client(transport, mode=mode) as client:
            yield Agent(client)


async def count(agent):
    await agent("js", code="var count = (globalThis.count ?? 0) + 1")
    return (await agent("js", code="globalThis.count ?? 0")).text


@pytest.mark.parametrize(("mode", "keeps_cookies"), [("auto", False), ("2026-07-28", True)])
async def test_clients_share_nothing_unless_they_give_one_name(server, mode, keeps_cookies):
    async def counts(*queries):
        async with AsyncExitStack() as stack:
            clients = [connected(server[1], mode, query, keeps_cookies=keeps_cookies) for query in queries]
            return [await count(await stack.enter_async_context(client)) for client in clients]

    assert await counts("", "") == ["ok: 1", "ok: 1"]
    assert await counts(f"?client={mode}", f"?client={mode}") == ["ok: 1", "ok: 2"]


async def test_a_client_that_cannot_be_recognised_gets_nothing_of_anothers(server):
    async with connected(server[1], "2026-07-28", keeps_cookies=False) as agent:
        assert await count(agent) == "ok: 0"


@pytest.mark.parametrize("token", ["", "t" * 31, "t" * 4097, "with a space " * 4], ids=range(4))
def test_a_poor_token_stops_the_start(tmp_path, token):
    environ = scratch_environ(tmp_path) | {"PILLION_HTTP_TOKEN": token}
    done = subprocess.run(
        [*PILLION, "serve", "--http-port", "0"], env=environ, capture_output=True, text=True, timeout=30
    )
    assert (done.returncode, "32 to 4,096 characters" in done.stderr) == (2, True)
