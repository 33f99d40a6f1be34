"""Starts one of our own modules as a process in a session of its own, joined to us by a socket."""

import asyncio
import pickle
import socket
import struct
import subprocess
import sys
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any


async def spawn(
    module: str, environ: Mapping[str, str], *, quiet: bool = False, program: Path | None = None
) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    """A `quiet` child may outlive us, so it must not keep our standard error open. `program` is a copy of Python."""
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            executable=program,
            stdin=theirs.fileno(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL if quiet else None,
            env={**environ, "PYTHONPATH": str(Path(__file__).parents[3])},
            cwd="/",
            start_new_session=True,
        )
    threading.Thread(target=process.wait, daemon=True).start()
    return await asyncio.open_unix_connection(sock=ours)


async def connect_to_parent() -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    return await asyncio.open_unix_connection(sock=socket.socket(fileno=0))


def encode(*message: object) -> bytes:
    data = pickle.dumps(message)
    return struct.pack("=I", len(data)) + data


async def receive(reader: asyncio.StreamReader) -> Any:
    """The next message, or None when the other side has gone."""
    try:
        (length,) = struct.unpack("=I", await reader.readexactly(4))
        return pickle.loads(await reader.readexactly(length))
    except (asyncio.IncompleteReadError, ConnectionError):
        return None
