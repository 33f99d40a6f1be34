"""Tells the clients of the HTTP server apart, so that none gets another's indices, REPL, approvals or step count.

Older versions of MCP give each client a session id. Newer ones have none, and such a client is known by the name that
it gives in the URL, or by the cookie that it was given. Otherwise each of its requests is a client of its own.
"""

import secrets
from collections import OrderedDict
from typing import Literal, NamedTuple

from starlette.requests import HTTPConnection

from pillion.runtime.connection import Connection
from pillion.runtime.runtime import Runtime

MAX_CLIENTS = 64
_COOKIE = "pillion_client"


class Identity(NamedTuple):
    kind: Literal["name", "session", "cookie"]
    value: str
    is_new: bool = False
    """Whether its cookie is made for this very request."""

    def headers(self) -> list[tuple[bytes, bytes]]:
        """For the response."""
        return [(b"set-cookie", f"{_COOKIE}={self.value}; HttpOnly; SameSite=Strict".encode())] if self.is_new else []


def identify(request: HTTPConnection) -> Identity:
    if name := request.query_params.get("client"):
        return Identity("name", name)
    if session := request.headers.get("mcp-session-id"):
        return Identity("session", session)
    if cookie := request.cookies.get(_COOKIE):
        return Identity("cookie", cookie)
    return Identity("cookie", secrets.token_hex(16), is_new=True)


class Clients:
    """Owns each client's connection to the runtime."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._connections = OrderedDict[tuple[str, str], Connection]()
        """In the order in which they make way for others: those that came only once, then the least recently used."""

    async def connection_of(self, identity: Identity) -> Connection:
        key = identity.kind, identity.value
        connection = self._connections.pop(key, None) or self._runtime.connect()
        surplus = self._connections.popitem(last=False)[1] if len(self._connections) >= MAX_CLIENTS else None
        self._connections[key] = connection
        self._connections.move_to_end(key, last=not identity.is_new)
        if surplus:
            await surplus.close()
        return connection

    async def end(self, identity: Identity) -> None:
        if identity.kind == "session" and (connection := self._connections.pop((identity.kind, identity.value), None)):
            await connection.close()
