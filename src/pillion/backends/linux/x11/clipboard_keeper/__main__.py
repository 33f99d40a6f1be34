"""Serves the request on standard input, a socket, and then those that come to a socket of its own.

If the display has a keeper already, it hangs up at once. It ends when it holds nothing.
"""

import asyncio
import os
import tempfile

from pillion.backends.linux.ipc import connect_to_parent, encode, receive
from pillion.backends.linux.x11.clipboard_keeper.keeper import Keeper
from pillion.backends.linux.x11.clipboard_keeper.messages import ADDRESS, Lend, Put
from pillion.backends.linux.x11.display import Display


class _Requests:
    """Owns the connections that are open."""

    def __init__(self, keeper: Keeper) -> None:
        self._keeper = keeper
        self.count = 0

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.count += 1
        try:
            [request] = await receive(reader) or [None]
            if isinstance(request, Lend):
                await self._lend(request, reader, writer)
            elif isinstance(request, Put):
                self._keeper.put(request)
                self._keeper.dispatch_all()
                writer.write(encode("ready"))
        finally:
            self.count -= 1
            self._keeper.dispatch()
            writer.close()

    async def _lend(self, request: Lend, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        keeper = self._keeper
        answer = await keeper.lend(request)
        keeper.dispatch_all()
        writer.write(encode(answer))
        if answer == "ready":
            keeper.on_fetch[request.pid] = lambda: writer.write(encode("fetched"))
            was_used = await receive(reader) != ("unused",)
            keeper.on_fetch.pop(request.pid, None)
            keeper.release(request.pid, was_used=was_used)


async def _main() -> None:
    display = Display(os.environ)
    window = display.create_window()
    keeper = Keeper(display, window)
    requests = _Requests(keeper)
    with tempfile.TemporaryDirectory(
        prefix="pillion-clipboard-", dir=os.environ.get("XDG_RUNTIME_DIR") or "/tmp"
    ) as at:
        await asyncio.start_unix_server(requests.serve, path := f"{at}/socket")
        display.set_property(window, ADDRESS, os.fsencode(path))
        if not display.acquire_selection(ADDRESS, window):
            return
        asyncio.get_running_loop().add_reader(display.connection.get_file_descriptor(), keeper.dispatch)
        await requests.serve(*await connect_to_parent())
        while not (keeper.has_ended or (keeper.is_idle and not requests.count)):
            keeper.stirred.clear()
            await keeper.stirred.wait()


if __name__ == "__main__":
    asyncio.run(_main())
