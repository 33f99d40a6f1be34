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
from pathlib import Path

from .bridge import NotListening, Uno, connect
from .errors import NotServed

_READY = b"InternalIPC::SendArguments\0"
_DONE = b"InternalIPC::ProcessingDone\0"
_CREDENTIALS = struct.Struct("3i")
_RETRY_SECONDS = 0.01


class Attachment:
    """`instance_socket` is where a second start of LibreOffice hands its command line to the first.

    Unlike the `soffice` command, it reaches exactly this process, and never starts another.
    """

    def __init__(self, pid: int, instance_socket: str) -> None:
        self._pid = pid
        self._instance_socket = instance_socket
        self._pipe = ""

    def open(self) -> Uno:
        """Waits for as long as LibreOffice lives. If the folder went first, another user could put theirs there."""
        prefix = f"OSL_PIPE_{os.getuid()}_"
        folder = Path(tempfile.mkdtemp(prefix=f"{prefix}pillion-", dir=Path(self._instance_socket).parent))
        pipe = f"{folder.name.removeprefix(prefix)}/uno"
        try:
            self._hand_over("accept", pipe)
            self._pipe = pipe
            while self.is_running():
                try:
                    return connect(pipe)
                except NotListening:
                    time.sleep(_RETRY_SECONDS)
            raise NotServed("LibreOffice has ended")
        finally:
            shutil.rmtree(folder)

    def close(self) -> None:
        if self._pipe:
            self._hand_over("unaccept", self._pipe)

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
