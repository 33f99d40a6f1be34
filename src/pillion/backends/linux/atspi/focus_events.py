"""Hears which elements an app focuses. The editor of a table's cell is in no tree, and is known only so."""

from collections.abc import AsyncIterator, Callable, Hashable
from contextlib import asynccontextmanager, closing

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi.bus import Bus
from pillion.backends.linux.atspi.dbus import Connection, Disconnected, Method
from pillion.backends.linux.atspi.frame import Ref
from pillion.backends.model import Unavailable, Window

_REGISTRY = "org.a11y.atspi.Registry"


@asynccontextmanager
async def hearing_focus(bus: Bus, window: Window) -> AsyncIterator[Callable[[], list[Hashable]]]:
    """Apps send these events only while someone asks for them, so the connection that asks is closed afterwards."""
    try:
        peers = await bus.peers(window.app.pid, refresh=False)
        connection = await Connection.open(bus.address, _REGISTRY)
    except (OSError, TimeoutError, Disconnected):
        raise Unavailable("the accessibility bus can't be reached") from None
    with closing(connection):
        for peer in peers:
            await connection.call_daemon("AddMatch", "s", f"type=signal,sender={peer.name},arg0=focused")
        wish = Method.of(_REGISTRY, "RegisterEvent", "s", "object:state-changed:focused")
        await connection.call("/org/a11y/atspi/registry", wish)
        for peer in peers:
            # The app has heard of the wish once it has answered something that came after it.
            await peer.connection.call(m.ROOT, m.ROLE)

        def heard() -> list[Hashable]:
            paths = dict.fromkeys(reversed(connection.announced))
            return [Ref(bus.generation, peer.name, path) for path in paths for peer in peers]

        yield heard
