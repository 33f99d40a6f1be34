"""A D-Bus connection that pipelines calls: it sends thousands without waiting for their replies.

dbus-fast does the encoding, but its own client costs a future and a message object a call, and can't talk to
an app's private socket. This is the only file that uses its private modules.
"""

import asyncio
import os
import socket
import struct
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, Self

from dbus_fast import MessageType, Variant
from dbus_fast._private.address import parse_address
from dbus_fast._private.marshaller import Marshaller
from dbus_fast._private.unmarshaller import Unmarshaller

from pillion.backends.model import APP_PATIENCE

_IN_FLIGHT = 1024
_WORTH_GATHERING = 64
_GATHERING_SECONDS = 0.001
"""While so many replies are due, they gather for this long. Being woken for each costs both sides more than a reply."""
_PEER_GONE = tuple(f"org.freedesktop.DBus.Error.{name}" for name in ("ServiceUnknown", "NoReply", "Disconnected"))
_PROPERTIES = "org.freedesktop.DBus.Properties"


class Disconnected(Exception):
    """The connection has ended, or the app has left the bus."""


class Method(NamedTuple):
    """A method with its arguments, encoded once for any number of objects."""

    interface: str
    member: str
    signature: str = ""
    body: bytes = b""

    @classmethod
    def of(cls, interface: str, member: str, signature: str = "", *arguments: object) -> Self:
        return cls(interface, member, signature, bytes(Marshaller(signature, list(arguments)).marshall()))

    @classmethod
    def get(cls, interface: str, name: str) -> Self:
        return cls.of(_PROPERTIES, "Get", "ss", interface, name)

    @classmethod
    def get_all(cls, interface: str) -> Self:
        return cls.of(_PROPERTIES, "GetAll", "s", interface)

    @classmethod
    def set(cls, interface: str, name: str, signature: str, value: object) -> Self:
        return cls.of(_PROPERTIES, "Set", "ssv", interface, name, Variant(signature, value))


Call = tuple[str, Method]
"""An object's path, and the method to call on it."""


def _field(code: int, kind: bytes, text: str) -> bytes:
    data = text.encode()
    return bytes([code, 1]) + kind + b"\0" + struct.pack("<B" if kind == b"g" else "<I", len(data)) + data + b"\0"


@lru_cache(maxsize=512)
def _fields(interface: str, member: str, signature: str, destination: str) -> bytes:
    parts = [(2, b"s", interface), (3, b"s", member), (6, b"s", destination), (8, b"g", signature)]
    return b"".join((field := _field(*part)) + bytes(-len(field) % 8) for part in parts if part[2])


_DAEMON = ("org.freedesktop.DBus", "/org/freedesktop/DBus")
_HEADER = struct.Struct("<4sIII")
_PATH = struct.Struct("<4sI")


@dataclass(slots=True)
class _Batch:
    first: int
    answers: list[Any]
    missing: int
    done: asyncio.Future[None]


class Connection:
    def __init__(self, connection: socket.socket, destination: str) -> None:
        self._socket, self.destination = connection, destination
        self._loop = asyncio.get_running_loop()
        self._unmarshaller = Unmarshaller(None, connection, False)
        self._serial = 1
        self._batches: list[_Batch] = []
        self._outbox = bytearray()
        self._heard = 0.0
        self.closed = False
        self.announced: deque[str] = deque(maxlen=32)
        """The object paths of the latest `StateChanged` signals."""
        self._loop.add_reader(connection, self._receive)

    @classmethod
    async def open(cls, address: str, destination: str | None) -> Self:
        """Connects to a name on a bus; or with no name, straight to an app. Raises OSError or TimeoutError."""
        options = next((options for kind, options in parse_address(address) if kind == "unix"), {})
        loop, connection = asyncio.get_running_loop(), socket.socket(socket.AF_UNIX)
        try:
            connection.setblocking(False)
            async with asyncio.timeout(APP_PATIENCE):
                await loop.sock_connect(connection, options.get("path") or "\0" + options.get("abstract", ""))
                await loop.sock_sendall(
                    connection, b"\0AUTH EXTERNAL %s\r\n" % str(os.getuid()).encode().hex().encode()
                )
                if not (await loop.sock_recv(connection, 256)).startswith(b"OK"):
                    raise ConnectionRefusedError("the bus refused this user")
                await loop.sock_sendall(connection, b"BEGIN\r\n")
        except BaseException:
            connection.close()
            raise
        opened = cls(connection, destination or "")
        if destination:
            await opened.call_daemon("Hello")
        return opened

    def close(self) -> None:
        if not self.closed:
            self.closed = True
            self._loop.remove_reader(self._socket)
            self._loop.remove_writer(self._socket)
            self._socket.close()
        self._fail()

    async def call(self, path: str, method: Method) -> Any:
        return (await self.call_all([(path, method)]))[0]

    async def call_daemon(self, member: str, signature: str = "", *arguments: object) -> Any:
        method = Method.of(_DAEMON[0], member, signature, *arguments)
        return (await self.call_all([(_DAEMON[1], method)], _DAEMON[0]))[0]

    async def call_all(self, calls: Sequence[Call], destination: str | None = None) -> list[Any]:
        """The answers, in order: None for an error, True for an empty reply, and a list for several values.

        Raises TimeoutError when the peer has been silent for `APP_PATIENCE`, and `Disconnected` when it has gone.
        """
        batches = []
        try:
            for start in range(0, len(calls), _IN_FLIGHT):
                batches.append(self._send(calls[start : start + _IN_FLIGHT], destination or self.destination))
                # The app works on one batch while the one before is decoded.
                if len(batches) > 1:
                    await self._wait(batches[-2])
            if batches:
                await self._wait(batches[-1])
        finally:
            self._batches = [batch for batch in self._batches if all(batch is not sent for sent in batches)]
        return [answer for batch in batches for answer in batch.answers]

    def _send(self, calls: Sequence[Call], destination: str) -> _Batch:
        if self.closed:
            raise Disconnected
        batch = _Batch(self._serial, [None] * len(calls), len(calls), self._loop.create_future())
        self._batches.append(batch)
        parts: list[bytes] = []
        for serial, (path, method) in enumerate(calls, self._serial):
            fields, name = _fields(method.interface, method.member, method.signature, destination), path.encode()
            length = len(fields) + 9 + len(name)
            header = _HEADER.pack(b"l\1\0\1", len(method.body), serial, length)
            parts += (header, fields, _PATH.pack(b"\1\1o\0", len(name)), name, bytes(1 + -length % 8), method.body)
        self._serial = self._serial % 0xFFF00000 + len(calls)
        self._outbox += b"".join(parts)
        self._flush()
        return batch

    async def _wait(self, batch: _Batch) -> None:
        timer: asyncio.TimerHandle

        def give_up_if_silent() -> None:
            nonlocal timer
            left = self._heard + APP_PATIENCE - time.monotonic()
            if left > 0:
                timer = self._loop.call_later(left, give_up_if_silent)
            elif not batch.done.done():
                batch.done.set_exception(TimeoutError())

        timer = self._loop.call_later(APP_PATIENCE, give_up_if_silent)
        try:
            await batch.done
        finally:
            timer.cancel()
        if batch.missing:
            raise Disconnected

    def _flush(self) -> None:
        try:
            del self._outbox[: self._socket.send(self._outbox)]
        except BlockingIOError:
            pass
        except OSError:
            self.close()
            return
        if self._outbox:
            self._loop.add_writer(self._socket, self._flush)
        else:
            self._loop.remove_writer(self._socket)

    def _receive(self) -> None:
        try:
            while message := self._unmarshaller.unmarshall():
                if message.message_type is MessageType.SIGNAL and message.member == "StateChanged":
                    self.announced.append(message.path or "")
                for batch in self._batches:
                    if 0 <= (place := message.reply_serial - batch.first) < len(batch.answers):
                        self._answered(batch, place, message)
        except (EOFError, OSError):
            self.close()
        if not self.closed and sum(batch.missing for batch in self._batches) >= _WORTH_GATHERING:
            self._loop.remove_reader(self._socket)
            self._loop.call_later(_GATHERING_SECONDS, self._resume)

    def _resume(self) -> None:
        if not self.closed:
            self._loop.add_reader(self._socket, self._receive)

    def _answered(self, batch: _Batch, place: int, message: Any) -> None:
        if message.message_type is MessageType.METHOD_RETURN:
            body = message.body
            answer = body[0] if len(body) == 1 else body or True
            batch.answers[place] = answer.value if type(answer) is Variant else answer
        elif message.error_name in _PEER_GONE:
            self._fail()
            return
        batch.missing -= 1
        if not batch.missing and not batch.done.done():
            self._heard = time.monotonic()
            batch.done.set_result(None)
        elif not batch.missing % 16:
            self._heard = time.monotonic()

    def _fail(self) -> None:
        for batch in self._batches:
            if not batch.done.done():
                batch.done.set_result(None)
