import asyncio
import json
import re
import signal
from pathlib import Path

import psutil
import pytest

import pillion
from pillion.rpc import daemon_client
from tests.support.desktop import eventually, scratch_environ
from tests.support.mcp import daemon, mcp_agent, run


async def test_clients_share_it_and_a_named_session_keeps_its_indices(desktop):
    file = desktop.home / "notes.txt"
    file.write_text("old")
    desktop.open("mousepad", file, title="notes.txt")

    def call(session, tool, **arguments):
        return run(desktop.environ, "call", tool, json.dumps(arguments), "--session", session).stdout

    with daemon(desktop.environ) as (process, socket):
        assert Path(socket).stat().st_mode & 0o777 == 0o600
        index = re.search(r"\[(\d+)\] text_area", call("a", "get_app_state", app="mousepad"))[1]
        assert call("b", "set_value", element_index=index, value="b").startswith("refused not_found")
        assert call("a", "set_value", element_index=index, value="new").startswith("confirmed")
        async with (
            mcp_agent(desktop.environ, "--socket", socket) as agent,
            pillion.AsyncDriver(socket=socket) as driver,
        ):
            assert not (await agent("js", code="var mine = 1")).is_error
            assert (await driver.js("typeof mine")).value == "undefined"
            await driver.invoke_menu(["File", "Save"], app="mousepad")
            eventually(lambda: file.read_text() == "new")
            status = run(desktop.environ, "status").stdout
            assert f"pid {process.pid}, with 2 other clients" in status
            assert "sessions = a, b" in status
            engines = [child for child in psutil.Process(process.pid).children() if "engine" in child.cmdline()[-1]]
        assert len(engines) == 2
        assert psutil.wait_procs(engines, timeout=10)[1] == []
        call("a", "end_session")
        assert call("a", "set_value", element_index=index, value="a").startswith("refused not_found")
        assert run(desktop.environ, "stop").stdout == "Stopped.\n"
        assert (process.poll(), Path(socket).exists()) == (0, False)


async def test_a_client_cannot_change_its_settings_and_is_asked_its_questions(desktop):
    desktop.open("mousepad")
    with daemon(desktop.environ, "--approve", "apps") as (_, socket):
        done = run(desktop.environ, "call", "list_apps", "--socket", socket, "--dangerously-bypass-approvals")
        assert done.returncode == 1
        assert done.stdout.startswith("refused policy_denied: a client can't change the daemon's settings")
        with pytest.raises(pillion.Refused, match='foreground = "allow", not "never"'):
            await pillion.AsyncDriver(socket=socket, foreground="never").__aenter__()

        async def approve(request):
            return "session"

        async with pillion.AsyncDriver(socket=socket, on_approval=approve, permission_mode="standard") as asked:
            assert (await asked.get_app_state(app="mousepad")).elements
            async with pillion.AsyncDriver(socket=socket) as other:
                with pytest.raises(pillion.Refused, match=r"pillion approvals grant app:org\.xfce\.mousepad$"):
                    await other.get_app_state(app="mousepad")


async def test_a_dead_daemon_is_named_and_its_socket_does_not_block_the_next(tmp_path):
    environ, socket = scratch_environ(tmp_path), str(tmp_path / "d.sock")
    async with mcp_agent(environ, "--socket", socket) as agent:
        assert "no daemon is running" in (await agent("js", code="1")).text
        with daemon(environ, "--socket", socket) as (process, _):
            assert "running at" in run(environ, "serve", "--socket", socket).stderr
            assert (await agent("js", code="1")).text == "ok: 1"
            waiting = asyncio.create_task(agent("js", code="await new Promise(done => setTimeout(done, 20000))"))
            assert not (await asyncio.wait([waiting], timeout=0.5))[0]
            process.kill()
            assert (await waiting).text == f"failed internal_error: the daemon at {socket} ended during the call"
        assert Path(socket).is_socket()
        assert (
            f"failed   daemon:         no daemon is running at {socket}"
            in run(environ, "doctor", "--socket", socket).stdout
        )
        for command in (["call", "list_apps"], ["status"], ["stop"]):
            done = run(environ, *command, "--socket", socket)
            assert done.returncode == 1
            assert f"no daemon is running at {socket}; `pillion serve` starts one" in done.stdout + done.stderr
        with daemon(environ, "--socket", socket) as (process, _):
            assert (await agent("js", code="2")).text == "ok: 2"
            process.terminate()
            assert (process.wait(10), Path(socket).exists()) == (0, False)


async def test_a_stopped_daemon_ends_the_call(tmp_path, monkeypatch):
    monkeypatch.setattr(daemon_client, "HEARTBEAT", 0.1)
    with daemon(scratch_environ(tmp_path)) as (process, socket):
        async with pillion.AsyncDriver(socket=socket) as driver:
            monkeypatch.setattr(daemon_client, "CONTROL_TIMEOUT", 0.2)
            process.send_signal(signal.SIGSTOP)
            with pytest.raises(pillion.Failed, match="stopped answering"):
                await driver.js("1")
