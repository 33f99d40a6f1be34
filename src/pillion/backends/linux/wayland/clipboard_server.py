"""The process that owns the clipboard for us, through data-control. It ends when something else is copied.

The host sends (content, borrower) on standard input, a socket. Content that is lent to a process gives way to what was
there before, in every format, once that process can't be about to ask for it.
"""

import asyncio
import os
import threading
from contextlib import suppress

from pillion.backends.linux.clipboard_client import NOT_CONTENT, SECRET_MARK
from pillion.backends.linux.ipc import connect_to_parent, encode, receive
from pillion.backends.linux.processes import is_stalled
from pillion.backends.linux.wayland.wire import Event, Wire, read_pipe
from pillion.backends.model import Unavailable
from pillion.contract.errors import Refused

MANAGERS = ("ext_data_control_manager_v1", "zwlr_data_control_manager_v1")
_MAX_LEND_SECONDS = 10.0
_QUIET_LOOKS, _LOOK_SECONDS = 4, 0.03


class Selection:
    def __init__(self, wire: Wire, seat: int) -> None:
        if not (managers := wire.offered(*MANAGERS)):
            raise Unavailable("this compositor keeps the clipboard from programs that have no focus")
        self._wire, self._manager = wire, wire.bind(managers[0])
        self._offers: dict[int, list[str]] = {}
        self._offer = self.source = self.changes = 0
        self._device = wire.new(self._on_device)
        wire.send(self._manager, 1, self._device, seat)

    async def kinds(self) -> list[str]:
        await self._wire.sync()
        return [kind for kind in self._offers.get(self._offer, []) if kind not in NOT_CONTENT]

    async def fetch(self, kind: str) -> bytes:
        source, sink = os.pipe()
        self._wire.send(self._offer, 0, kind, file=sink)
        os.close(sink)
        return await read_pipe(source)

    def own(self, content: dict[str, bytes], fetched: asyncio.Event) -> None:
        def on_event(event: Event) -> None:
            if event.opcode == 0:
                threading.Thread(target=_write_pipe, args=(content.get(event.text(), b""), event.file())).start()
                fetched.set()
            elif self.source == source:
                self.source = 0

        self.source = source = self._wire.new(on_event) if content else 0
        if source:
            self._wire.send(self._manager, 0, source)
        for kind in content:
            self._wire.send(source, 0, kind)
        self._wire.send(self._device, 0, source)

    def _on_device(self, event: Event) -> None:
        if event.opcode == 0:
            offer = event.number() & 0xFFFFFFFF
            kinds = self._offers[offer] = []
            self._wire.handlers[offer] = lambda data: kinds.append(data.text())
        elif event.opcode == 1:
            self._offer = event.number() & 0xFFFFFFFF
            self._offers = {self._offer: self._offers.get(self._offer, [])}
            self.changes += 1


def _write_pipe(data: bytes, sink: int) -> None:
    os.set_blocking(sink, True)
    with suppress(OSError), os.fdopen(sink, "wb") as file:
        file.write(data)


async def _wait_out_stall(pid: int, host: asyncio.StreamReader) -> None:
    """Unless the host tells that the app has lost the focus, after which it is offered nothing new."""
    word, quiet = asyncio.ensure_future(receive(host)), 0
    while quiet < _QUIET_LOOKS and not (word.done() and word.result()):
        quiet = 0 if is_stalled(pid) else quiet + 1
        await asyncio.sleep(_LOOK_SECONDS)
    word.cancel()


async def _main() -> None:
    reader, writer = await connect_to_parent()
    content, lent = await receive(reader)
    wire, fetched = await Wire.open(os.environ), asyncio.Event()
    selection = Selection(wire, (await wire.seat())[0])
    if lent and SECRET_MARK in await selection.kinds():
        writer.write(encode("secret"))
        return
    try:
        kept = {kind: await selection.fetch(kind) for kind in await selection.kinds()} if lent else {}
    except TimeoutError:
        writer.write(encode("silent"))
        return

    async def report() -> None:
        while await fetched.wait():
            fetched.clear()
            writer.write(encode("fetched"))

    selection.own(content, fetched)
    await wire.sync()
    if lent:
        # A clipboard manager fetches at once, which is not the paste.
        await asyncio.sleep(0.08)
        fetched.clear()
    writer.write(encode("ready"))
    reporting = asyncio.create_task(report())
    with suppress(TimeoutError):
        await asyncio.wait_for(receive(reader), _MAX_LEND_SECONDS)
    if lent:
        await _wait_out_stall(lent, reader)
    reporting.cancel()
    await wire.sync()
    if lent and selection.source:
        selection.own(kept, fetched)
        await wire.sync()
    writer.close()
    await wire.until(lambda: not selection.source, None)


if __name__ == "__main__":
    with suppress(Refused, Unavailable):
        asyncio.run(_main())
