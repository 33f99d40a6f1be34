"""A session: what Pillion remembers of one agent between its calls."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from pillion.backends.model import App
from pillion.backends.protocols import Copy
from pillion.contract.errors import Refused
from pillion.input.geometry import Point
from pillion.runtime.lookout import Lookout
from pillion.runtime.repl.host import Repl
from pillion.runtime.views import Views
from pillion.tree.index import Index
from pillion.tree.node import Node
from pillion.tree.outline import Item
from pillion.tree.tracking import Tracker

DEFAULT = "default"
MAX_SESSIONS = 64


class Session:
    """Owns an agent's element indices, its views of windows, its clipboard, its approvals and its REPL.

    After `idle_seconds` without a call, it forgets all of them.
    """

    def __init__(self, name: str, indices: Iterator[int], idle_seconds: float) -> None:
        self.name = name
        self.index = Index(indices)
        self.asking = asyncio.Lock()
        """Held while the person is asked for an approval, so that they get one question at a time."""
        self._idle_seconds = idle_seconds
        self._calls = 0
        self._timer: asyncio.TimerHandle | None = None
        self._closing_repls: set[asyncio.Task[None]] = set()
        self._generation = 0
        self._reset()

    def use_desktop(self, generation: int) -> None:
        """Forgets the windows and elements of an earlier desktop, whose ids a later one gives out again."""
        if self._generation not in (0, generation):
            self.index.forget()
            self.lookout = Lookout()
            for remembered in (self.views, self.trackers, self.reported_windows, self.written_fields, self.launched):
                remembered.clear()
        self._generation = generation

    def _reset(self) -> None:
        self.index.forget()
        self.views = Views()
        self.lookout = Lookout()
        self.trackers = defaultdict[int, Tracker](Tracker)
        self.reported_windows: set[int] = set()
        """The windows that the agent has been told of."""
        self.hinted_apps: set[str] = set()
        self.launched: dict[App, App] = {}
        """For an installed app that `launch_app` started, the running app that it became, if that has another id."""
        self.written_fields: dict[int, Node] = {}
        """By window, the field that the last action wrote to without focusing it. Keys with no target go there."""
        self.copy: Copy | None = None
        """The session's clipboard: what the agent last copied in the background."""
        self.cursor: Point | None = None
        self.approvals: set[str] = set()
        """The keys of what the person has approved for this session."""
        self.repl: Repl | None = None
        self.steps = 0
        self.vacant = True
        """Whether it holds nothing, being new or cleared."""

    @contextmanager
    def in_use(self) -> Iterator[None]:
        self._stop_timer()
        self.lookout.rest()
        self._calls, self.vacant = self._calls + 1, False
        try:
            yield
        finally:
            self._calls -= 1
            if not self._calls:
                self.lookout.resume()
            if not self._calls and self._idle_seconds and not self.vacant:
                self._timer = asyncio.get_running_loop().call_later(self._idle_seconds, self._clear)

    def show(self, window_id: int, item: Item) -> int:
        """Records that the agent is shown the item, and gives its index."""
        if item.identity is None:
            item = replace(item, identity=self.trackers[window_id].identity_of(item.node))
        return self.index.show(window_id, item)

    async def close(self) -> None:
        self._clear()
        await asyncio.gather(*self._closing_repls)

    def _clear(self) -> None:
        self._stop_timer()
        self.lookout.rest()
        if self.repl:
            self._closing_repls.add(closing := asyncio.create_task(self.repl.close()))
            closing.add_done_callback(self._closing_repls.discard)
        self._reset()

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()


class Sessions(dict[str, Session]):
    """A limited number of sessions, by name."""

    def __init__(self, indices: Iterator[int], idle_seconds: float) -> None:
        super().__init__()
        self._indices, self._idle_seconds = indices, idle_seconds

    def named(self, name: str) -> Session:
        """Adds the session if it is new, dropping a vacant one if there are too many."""
        if name not in self:
            if len(self) >= MAX_SESSIONS:
                vacant = next((other for other, session in self.items() if session.vacant and other != DEFAULT), None)
                if vacant is None:
                    raise Refused("too_large", f"there are {MAX_SESSIONS} sessions already; end one with end_session")
                del self[vacant]
            self[name] = Session(name, self._indices, self._idle_seconds)
        return self[name]

    async def close(self) -> None:
        await asyncio.gather(*(session.close() for session in self.values()))
