"""Starts a helper for each LibreOffice, and passes requests to it."""

import asyncio
import itertools
import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from pillion.backends.model import NO_DOCUMENT_API, Unavailable, Window
from pillion.contract.errors import Failed, Refused

_PROGRAM = "soffice.bin"
_SYSTEM_PYTHON = Path("/usr/bin/python3")
_NO_UNO = 3
_START = f"""
import os, runpy, sys
try:
    import uno
except ImportError:
    sys.exit({_NO_UNO})
if sys.version_info < (3, 10):
    sys.exit({_NO_UNO})
sys.path.append(sys.argv.pop(1))
if sys.argv[1:] and os.fork() == 0:
    runpy.run_module("helper", run_name="__main__")
"""
_LONGEST_ANSWER = 1 << 30
_READ_SECONDS = 40.0
"""The helper itself refuses when LibreOffice doesn't begin. This is for one that hangs in the middle."""
_RETRY_SECONDS = 30.0
_ENDING_SECONDS = 1.0


async def _start_python(program: Path, *arguments: str) -> asyncio.subprocess.Process:
    """Runs the helper in the Python that comes with this LibreOffice, or else the system's.

    With no arguments, it only tries whether it could run. It forks, in a session of its own, so that however
    Pillion ends, the helper finishes its write and detaches.
    """
    bundled = program.with_name("python")
    python = bundled if bundled.is_file() else _SYSTEM_PYTHON
    command = [str(python), "-s", "-B", "-c", _START, str(Path(__file__).parent), *arguments]
    pipe = asyncio.subprocess.PIPE
    try:
        return await asyncio.create_subprocess_exec(
            *command,
            stdin=pipe,
            stdout=pipe,
            cwd="/",
            env={"PATH": os.defpath, "LC_ALL": "C.UTF-8"},
            start_new_session=True,
            limit=_LONGEST_ANSWER,
        )
    except OSError:
        raise Unavailable(NO_DOCUMENT_API) from None


async def can_run(program: Path) -> bool:
    """Whether the LibreOffice of this program has a Python that can import its API."""
    with suppress(Unavailable):
        process = await _start_python(program)
        await process.communicate()
        return process.returncode == 0
    return False


class Helper:
    """Owns one helper process, which serves one LibreOffice and takes one request at a time."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self._process = process
        self._turn = asyncio.Lock()
        self._ids = itertools.count()
        self._has_answered = False

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def has_ended(self) -> bool:
        return self._process.stdout is None or self._process.stdout.at_eof()

    async def ask(self, window: Window, name: str, arguments: dict[str, object], *, acts: bool) -> Any:
        request = {"id": next(self._ids), "window_id": window.id, "title": window.title, "name": name}
        try:
            async with asyncio.timeout(None if acts else _READ_SECONDS), self._turn:
                answer = await self._exchange(request | {"arguments": arguments})
        except TimeoutError:
            raise Refused("app_not_responding", "LibreOffice stopped answering; try again later") from None
        if "unavailable" in answer:
            raise Unavailable(answer["unavailable"])
        if "refused" in answer:
            raise Refused(answer["code"], answer["refused"])
        if "failed" in answer:
            raise (Failed if acts else Refused)("unsupported", f"LibreOffice's API failed: {answer['failed']:.300}")
        return answer["value"]

    async def _exchange(self, request: dict[str, object]) -> dict[str, Any]:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests is not None and answers is not None
        requests.write(json.dumps(request).encode() + b"\n")
        # The answers to requests that were cancelled come first.
        while (line := await answers.readline()).endswith(b"\n"):
            self._has_answered = True
            answer: dict[str, Any] = json.loads(line)
            if answer["id"] == request["id"]:
                return answer
        if await self._process.wait() == _NO_UNO:
            return {"unavailable": NO_DOCUMENT_API}
        return {"failed" if self._has_answered else "unavailable": "the helper process has ended"}

    async def close(self) -> None:
        """It ends once its input has. If LibreOffice is busy, that may be after Pillion has."""
        assert self._process.stdin is not None
        self._process.stdin.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._process.communicate(), _ENDING_SECONDS)


class Helpers:
    """Owns a helper for each LibreOffice whose window was asked about, so that one that hangs holds up no other."""

    def __init__(self) -> None:
        self._running: dict[int, tuple[psutil.Process, Helper, float]] = {}
        self._starting = asyncio.Lock()

    async def of(self, window: Window) -> Helper:
        """Raises `Unavailable` unless it is a document's window."""
        pid = window.app.pid
        if not pid or Path(window.app.executable).name != _PROGRAM or window.owner or window.modal:
            raise Unavailable("the window shows no document of LibreOffice")
        async with self._starting:
            await self._drop_ended()
            if pid not in self._running:
                office, instance_socket = await asyncio.to_thread(_find_instance, pid)
                process = await _start_python(Path(window.app.executable), str(pid), instance_socket)
                self._running[pid] = office, Helper(process), time.monotonic()
            _, helper, _ = self._running[pid]
        if helper.has_ended:
            raise Unavailable(NO_DOCUMENT_API)
        return helper

    async def close(self) -> None:
        await asyncio.gather(*(helper.close() for _, helper, _ in self._running.values()))

    async def _drop_ended(self) -> None:
        for pid, (office, helper, started_at) in list(self._running.items()):
            if not office.is_running() or (helper.has_ended and time.monotonic() > started_at + _RETRY_SECONDS):
                del self._running[pid]
                await helper.close()


def _find_instance(pid: int) -> tuple[psutil.Process, str]:
    """The process, and the socket on which it takes command lines."""
    with suppress(psutil.Error):
        office = psutil.Process(pid)
        # A program beside another user's LibreOffice must never be run.
        if office.uids().real == os.getuid():
            for connection in office.net_connections("unix"):
                if "_SingleOfficeIPC_" in str(connection.laddr):
                    return office, str(connection.laddr)
    raise Unavailable("this LibreOffice can't be reached from outside, as in a sandbox")
