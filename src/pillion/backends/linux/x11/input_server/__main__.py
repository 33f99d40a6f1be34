"""Serves the host's requests on standard input, a socket, until it closes.

A request is (id, verb, name, arguments). `call` runs a method; `enter` runs a block until `leave` or `cancel`.
Each is answered with (id, error, value), and a block once more when it has ended.
"""

import asyncio
import logging
import os
import signal
from typing import Any

import xcffib

from pillion.backends.linux.ipc import connect_to_parent, encode, receive
from pillion.backends.linux.x11.display import XError
from pillion.backends.linux.x11.input_server.server import InputServer
from pillion.backends.model import Unavailable
from pillion.contract.errors import Failed, PillionError


class _Requests:
    """Owns the requests that are running, and the server that they run on."""

    def __init__(self, writer: asyncio.StreamWriter) -> None:
        self._writer = writer
        self._tasks: dict[int, asyncio.Task[None]] = {}
        self._leaving: dict[int, asyncio.Event] = {}
        self.server = InputServer(os.environ, lambda *event: self._reply(None, None, event))

    def dispatch(self) -> None:
        try:
            self.server.display.dispatch()
        except xcffib.ConnectionException:
            os._exit(0)

    async def take(self, number: int, verb: str, name: str, arguments: list[Any]) -> None:
        if verb in ("call", "enter"):
            self._leaving[number] = asyncio.Event()
            self._tasks[number] = asyncio.create_task(self._run(number, verb, name, arguments))
            # Let it start, so that cancelling it runs its clean-up.
            await asyncio.sleep(0)
        elif number in self._tasks and verb == "leave":
            self._leaving[number].set()
        elif number in self._tasks:
            self._tasks[number].cancel()

    async def close(self) -> None:
        # The innermost first, as the host would have left them.
        for task in reversed(list(self._tasks.values())):
            task.cancel()
            await asyncio.wait([task])
        await self.server.close()

    def _reply(self, *message: object) -> None:
        if not self._writer.is_closing():
            self._writer.write(encode(*message))

    async def _run(self, number: int, verb: str, name: str, arguments: list[Any]) -> None:
        error: Exception | None = None
        value = None
        try:
            if verb == "call":
                value = await getattr(self.server, name)(*arguments)
            else:
                await self._stay_in_block(number, name, arguments)
        except (PillionError, Unavailable) as refusal:
            error = refusal
        except (asyncio.CancelledError, TimeoutError):
            pass
        except XError:
            error = Failed("app_gone", "the window closed while input was being sent to it")
        except Exception as fault:
            logging.exception("%s raised", name)
            error = Failed("internal_error", f"{fault!a:.300}; this is a fault in Pillion, please report it")
        del self._tasks[number], self._leaving[number]
        self._reply(number, error, value)
        self.dispatch()

    async def _stay_in_block(self, number: int, name: str, arguments: list[Any]) -> None:
        async with getattr(self.server, name)(*arguments):
            self._reply(number, None, None)
            self.dispatch()
            async with asyncio.timeout(0.5 if name in ("shield", "between_words", "lend_focus") else None):
                await self._leaving[number].wait()


async def serve() -> None:
    reader, writer = await connect_to_parent()
    requests = _Requests(writer)
    loop = asyncio.get_running_loop()
    loop.add_reader(requests.server.display.connection.get_file_descriptor(), requests.dispatch)
    loop.add_signal_handler(signal.SIGTERM, writer.close)
    requests.dispatch()
    while request := await receive(reader):
        await requests.take(*request)
    await requests.close()


if __name__ == "__main__":
    asyncio.run(serve())
