"""One client of a runtime."""

from collections.abc import Awaitable, Callable, Mapping

from pillion.contract.approvals import Ask
from pillion.contract.errors import Refused
from pillion.contract.results import Progress, Result
from pillion.runtime.call import Call, Caller
from pillion.runtime.pipeline import Pipeline
from pillion.runtime.session import DEFAULT, Session, Sessions

MAX_CALLS = 128
"""How many calls one client may have running at once."""


class Connection:
    """Owns one client's sessions, and sends its calls to the current one."""

    def __init__(
        self, pipeline: Pipeline, sessions: Sessions, kept: Sessions, on_close: Callable[["Connection"], object]
    ) -> None:
        self._pipeline, self._sessions, self._kept, self._on_close = pipeline, sessions, kept, on_close
        self._current = sessions.named(DEFAULT)
        self._running = 0

    async def call(
        self,
        name: str,
        given: Mapping[str, object],
        progress: Progress | None = None,
        ask: Ask | None = None,
        kept: str | None = None,
    ) -> Result:
        """Runs one tool. `kept` names one of the runtime's sessions to run it in. A refusal is a result too."""
        try:
            if self._running >= MAX_CALLS:
                raise Refused("too_large", f"{MAX_CALLS} calls of this client are running; wait for their answers")
            session = self._current if kept is None else self._kept.named(kept)
        except Refused as refusal:
            return Result.of(refusal)
        self._running += 1
        try:
            with session.in_use():
                return await self._pipeline.run(name, given, Caller(self, session, session.views, progress, ask))
        finally:
            self._running -= 1

    async def read(self, given: Mapping[str, object], reader: Callable[[Call], Awaitable[None]]) -> None:
        """Runs a reader under the policy for `get_app_state`, and raises its error. No agent can reach this."""
        session = self._current
        with session.in_use():
            result = await self._pipeline.run(
                "get_app_state", given, Caller(self, session, session.views, reader=reader)
            )
        if error := result.error():
            raise error

    def switch_session(self, name: str) -> bool:
        """Whether that session existed already."""
        existed = name in self._sessions
        self._current = self._sessions.named(name)
        return existed

    async def end_session(self, session: Session) -> None:
        await session.close()
        self._current = self._sessions[DEFAULT]
        for sessions in (self._sessions, self._kept):
            if sessions.get(session.name) is session and session is not self._current:
                del sessions[session.name]

    async def close(self) -> None:
        self._on_close(self)
        await self._sessions.close()
