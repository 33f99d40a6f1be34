"""Runs a script on the user's desktop, in this process or in the daemon."""

import json
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from pillion.contract.results import Result
from pillion.frontends.config import Config
from pillion.rpc.daemon_client import DaemonConnection
from pillion.sdk.caller import Connection

_TIMEOUT_MS = 600_000


@dataclass(frozen=True, slots=True)
class Replayer:
    connection: Connection
    source: str
    variables: Mapping[str, str]
    """Arguments from the environment, which are kept out of all output."""

    async def run(self, given: Mapping[str, str], start: int, on_step: Callable[[str], None]) -> Result:
        async def progress(done: float, total: float, message: str) -> None:
            if message.startswith("step "):
                on_step(message)

        prepared = await self._prepare(given, {"from": start, "variables": dict(self.variables), "timed": False})
        if prepared.code:
            return prepared
        return await self.connection.call("js", {"code": self.source, "timeout_ms": _TIMEOUT_MS}, progress, None)

    async def arguments(self) -> list[str]:
        """The script runs only as far as its call of `replay`. Raises `ValueError` if it doesn't get there."""
        if "replay(" not in self.source:
            raise ValueError("the script has no arguments, as it doesn't call replay()")
        await self._prepare({}, {"asks": True})
        stopped = await self.connection.call("js", {"code": self.source}, None, None)
        names = await self.connection.call("js", {"code": "Object.keys(replay.declared)"}, None, None)
        if names.value is None:
            raise ValueError(stopped.text)
        return list(json.loads(names.value))

    async def _prepare(self, given: Mapping[str, str], options: Mapping[str, object]) -> Result:
        code = f"replay.prepare({json.dumps(given)}, {json.dumps(options)})"
        return await self.connection.call("js", {"code": code}, None, None)


@asynccontextmanager
async def connected(config: Config) -> AsyncIterator[Connection]:
    async with AsyncExitStack() as stack:
        if config.socket:
            yield await stack.enter_async_context(DaemonConnection(config.socket, config.given))
        else:
            from pillion.runtime.runtime import Runtime

            runtime = Runtime(config.settings, policy=config.policy, is_brief=True)
            yield (await stack.enter_async_context(runtime)).connect()
