"""Asks a running LibreOffice to listen on a pipe, and connects to it.

Whoever connects can do all that the user can, and LibreOffice makes the socket with its own umask. So the socket is
made in a folder that only the user can enter, and both are removed as soon as the one connection stands.
"""

import os
import shutil
import socket
import struct
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from .bridge import NotListening, Uno, connect, disconnect
from .errors import NotServed

_READY = b"InternalIPC::SendArguments\0"
_DONE = b"InternalIPC::ProcessingDone\0"
_CREDENTIALS = struct.Struct("3i")
_RETRY_SECONDS = 0.01
_ENDING_SECONDS = 0.1
_READER = "binaryurpReader"
_WORKER = "cppu_threadpool"


class Attachment:
    """`instance_socket` is where a second start of LibreOffice hands its command line to the first.

    Unlike the `soffice` command, it reaches exactly this process, and never starts another.
    """

    def __init__(self, pid: int, instance_socket: str) -> None:
        self._pid = pid
        self._instance_socket = instance_socket
        self._pipe = ""
        self._readers: set[Path] = set()

    def open(self) -> Uno:
        """Waits for as long as LibreOffice lives. If the folder went first, another user could put theirs there."""
        prefix = f"OSL_PIPE_{os.getuid()}_"
        folder = Path(tempfile.mkdtemp(prefix=f"{prefix}pillion-", dir=Path(self._instance_socket).parent))
        pipe = f"{folder.name.removeprefix(prefix)}/uno"
        try:
            self._hand_over("accept", pipe)
            self._pipe = pipe
            earlier = self._threads(_READER)
            while self.is_running():
                try:
                    context = connect(pipe)
                except NotListening:
                    time.sleep(_RETRY_SECONDS)
                else:
                    self._readers = self._threads(_READER) - earlier
                    return context
            raise NotServed("LibreOffice has ended")
        finally:
            shutil.rmtree(folder)

    def close(self) -> None:
        """Ends the thread that still listens on the removed socket.

        LibreOffice deadlocks if it is told so while its threads are still releasing what the connection held.
        """
        if not self._pipe:
            return
        disconnect()
        self._await_end(self._readers)
        self._await_end(self._threads(_WORKER))
        self._hand_over("unaccept", self._pipe)

    def _threads(self, name: str) -> set[Path]:
        found = set()
        for thread in Path(f"/proc/{self._pid}/task").glob("*"):
            with suppress(OSError):
                found |= {thread} if (thread / "comm").read_text().strip() == name else set()
        return found

    def _await_end(self, threads: set[Path]) -> None:
        while any(thread.exists() for thread in threads):
            time.sleep(_ENDING_SECONDS)

    def is_running(self) -> bool:
        try:
            return Path(f"/proc/{self._pid}/stat").read_bytes().rpartition(b") ")[2][:1] != b"Z"
        except OSError:
            return False

    def _hand_over(self, option: str, pipe: str) -> None:
        # The 0 stands for no working directory. Commas separate the arguments, so the one within is escaped.
        arguments = rf"InternalIPC::Arguments0,--{option}=pipe\,name={pipe};urp;,--nodefault"
        try:
            with socket.socket(socket.AF_UNIX) as instance:
                instance.connect(self._instance_socket)
                peer = instance.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
                if _CREDENTIALS.unpack(peer)[:2] != (self._pid, os.getuid()):
                    raise NotServed("another process answers for this LibreOffice")
                _expect(instance, _READY)
                instance.sendall(arguments.encode() + b"\0")
                _expect(instance, _DONE)
        except OSError as error:
            raise NotServed(f"LibreOffice can't be reached ({error.strerror}), as in a sandbox") from None


def _expect(instance: socket.socket, words: bytes) -> None:
    if instance.recv(len(words), socket.MSG_WAITALL) != words:
        raise NotServed("this LibreOffice takes no command line from outside")
