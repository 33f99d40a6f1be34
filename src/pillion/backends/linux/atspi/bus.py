"""The accessibility bus, and a connection to each app on it."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

from pillion.backends.linux import sandbox
from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi.dbus import Connection, Disconnected, Method
from pillion.backends.model import Unavailable

_REGISTRY = "org.a11y.atspi.Registry"
_STATUS = "org.a11y.Status"
_LAUNCHER = ("org.a11y.Bus", "/org/a11y/bus")


@dataclass(frozen=True, slots=True)
class Peer:
    """One application on the accessibility bus. A process may register several."""

    name: str
    connection: Connection
    private: str
    """The address of the app's own socket, which is faster than the bus; empty if it has none."""
    spares: dict[Connection, asyncio.Task[None]] = field(default_factory=dict, compare=False)
    """Extra connections to that socket, for actions. Each has a task that ends when the app answers on it again."""
    top_paths: list[str] = field(default_factory=list, compare=False)
    """The paths of its top-level objects, when they were last listed."""
    parents: dict[str, str] = field(default_factory=dict, compare=False)
    """Each object's parent, when that was last asked."""

    @asynccontextmanager
    async def connection_for_action(self) -> AsyncIterator[Connection]:
        """A connection for one action. GTK answers nothing more on it until a dialog that the action opens has closed.

        Connections are reused, because an app never frees one and gets a little slower with each.
        """
        if not self.private:
            yield self.connection
            return
        for connection in [connection for connection in self.spares if connection.closed]:
            del self.spares[connection]
        free = (connection for connection, served in self.spares.items() if served.done())
        connection = next(free, None) or await Connection.open(self.private, None)
        self.spares.pop(connection, None)
        try:
            yield connection
        finally:
            self.spares[connection] = asyncio.create_task(_wait_until_served(connection))

    def close(self) -> None:
        for connection in (self.connection, *self.spares):
            connection.close()


class Bus:
    def __init__(self, environ: Mapping[str, str]) -> None:
        self._session = environ.get("DBUS_SESSION_BUS_ADDRESS") or f"unix:path={environ.get('XDG_RUNTIME_DIR')}/bus"
        self.address = ""
        self._registry: Connection | None = None
        self._connecting = asyncio.Lock()
        self._pids: dict[str, int | None] = {}
        self._proxies: dict[int, int] = {}
        self._peers: dict[str, Peer] = {}
        self._heard: list[Peer] = []
        self.generation = 0
        """Counts restarts of the bus. A new bus gives the old bus names to other apps, so refs include this."""

    def close(self) -> None:
        for connected in filter(None, [self._registry, *self._peers.values()]):
            connected.close()
        self._registry = None
        self._pids = {}
        self._peers = {}
        self._heard = []

    async def turn_on(self) -> None:
        with suppress(Unavailable, TimeoutError):
            await self._connected()

    async def peers(self, pid: int | None, *, refresh: bool) -> list[Peer]:
        """The process's applications; or if it is in a sandbox, those of the whole sandbox."""
        registry = await self._connected()
        if refresh or self._proxies.get(pid or 0, pid) not in self._pids.values():
            names = [name for name, _ in await registry.call(m.ROOT, m.CHILDREN) or []]
            pids = {name: self._pids.get(name) or await _pid(registry, name) for name in names}
            for name in self._peers.keys() - pids.keys():
                self._peers.pop(name).close()
            self._pids = pids
            known = set(filter(None, pids.values()))
            self._proxies = {app: proxy for app, proxy in self._proxies.items() if proxy in known and app != pid}
            if pid and pid not in known and (proxy := await asyncio.to_thread(sandbox.bus_proxy, pid, known)):
                self._proxies[pid] = proxy
        pid = self._proxies.get(pid or 0, pid)
        return [await self.peer(name) for name, owner in list(self._pids.items()) if pid and owner == pid]

    def is_proxied(self, pid: int | None) -> bool:
        return pid in self._proxies

    async def peer(self, name: str) -> Peer:
        if name not in self._peers or self._peers[name].connection.closed:
            peer = await self._connect_to(name)
            if name in self._peers and not self._peers[name].connection.closed:
                peer.connection.close()
            else:
                self._peers[name] = peer
        return self._peers[name]

    async def listen(self, peer: Peer) -> None:
        """Subscribes to the app's `showing` events. Their paths are collected in `peer.connection.announced`."""
        if peer not in self._heard:
            await peer.connection.call_daemon("AddMatch", "s", f"type=signal,sender={peer.name},arg0=showing")
            wish = Method.of(_REGISTRY, "RegisterEvent", "s", "object:state-changed:showing")
            if not self._heard:
                await (await self._connected()).call("/org/a11y/atspi/registry", wish)
            self._heard = [peer, *(other for other in self._heard if not other.connection.closed)]

    def forget(self, pid: int | None) -> None:
        pid = self._proxies.pop(pid or 0, pid)
        self._pids = {name: owner for name, owner in self._pids.items() if owner != pid}

    async def _connect_to(self, name: str) -> Peer:
        try:
            connection = await Connection.open(self.address, name)
        except OSError:
            raise Disconnected from None
        try:
            # Being asked for its attributes is what makes Chromium build its tree.
            asking = [(m.ROOT, Method.of(m.APPLICATION, "GetApplicationBusAddress")), (m.ROOT, m.ATTRIBUTES)]
            private = (await connection.call_all(asking))[0]
            with suppress(ConnectionError, FileNotFoundError, PermissionError):
                if isinstance(private, str) and private.startswith("unix:"):
                    direct = await Connection.open(private, None)
                    connection.close()
                    return Peer(name, direct, private)
        except BaseException:
            connection.close()
            raise
        return Peer(name, connection, "")

    async def _connected(self) -> Connection:
        async with self._connecting:
            if self._registry is None or self._registry.closed:
                self.close()
                self.generation += 1
                try:
                    self.address = await self._ask_launcher()
                    self._registry = await Connection.open(self.address, _REGISTRY)
                except (ConnectionError, FileNotFoundError, PermissionError, Disconnected, ValueError):
                    raise Unavailable(
                        "the accessibility bus can't be reached; check DBUS_SESSION_BUS_ADDRESS, and that "
                        "at-spi2-core is installed"
                    ) from None
            return self._registry

    async def _ask_launcher(self) -> str:
        session = await Connection.open(self._session, _LAUNCHER[0])
        try:
            # Apps publish their trees when this is on. `ScreenReaderEnabled` is never set: it starts one.
            if not await session.call(_LAUNCHER[1], Method.get(_STATUS, "IsEnabled")):
                await session.call(_LAUNCHER[1], Method.set(_STATUS, "IsEnabled", "b", True))
            if address := await session.call(_LAUNCHER[1], Method.of(_LAUNCHER[0], "GetAddress")):
                return str(address)
            raise Disconnected
        finally:
            session.close()


async def _wait_until_served(connection: Connection) -> None:
    try:
        await connection.call(m.ROOT, m.ROLE)
    except (TimeoutError, Disconnected):
        connection.close()


async def _pid(registry: Connection, name: str) -> int | None:
    pid: int | None = await registry.call_daemon("GetConnectionUnixProcessID", "s", name)
    return pid
