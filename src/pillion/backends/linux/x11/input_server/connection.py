"""The input server's connection on its event loop: events, the display's lock, and waiting for an app."""

import asyncio
import itertools
import os
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

from xcffib import xproto

from pillion.backends.linux.processes import is_running, with_descendants
from pillion.backends.linux.x11.display import Display, XError
from pillion.backends.linux.x11.input_server.undo_log import INJECTING, LOCK, UndoLog, recover
from pillion.backends.linux.x11.input_server.watchdog import Watchdog
from pillion.backends.model import APP_PATIENCE, GUARD_SECONDS
from pillion.contract.errors import Refused

_NO_PING_SECONDS = 0.06
"""Seconds allowed to an app that can't say when it has read its events."""
_ORDER_READS = 5
_IDLE_TIMEOUT, _QUIET_SECONDS = 1.5, 0.025


class AsyncDisplay(Display):
    def __init__(self, environ: Mapping[str, str]) -> None:
        super().__init__(environ)
        self.undo_log, self.watchdog = UndoLog(self), Watchdog()
        self.listeners: list[Callable[[Any], None]] = []
        self.on_creation: Callable[[int], None] = lambda _: None
        """Is told of each new top-level window at once, in the midst of other work. It must wait for no reply."""
        self.injected = False
        """Whether the XTEST events now being read were made by a Pillion."""
        self.focus_is_borrowed = False
        """Whether this process has itself moved the real focus, and will put it back."""
        self.focus_returned_at = 0.0
        """When the real focus was last taken back from an app."""
        self.believing: set[int] = set()
        """The windows that were last told that they have the focus."""
        self.server_time = 0
        """The server's clock, as of the last change of a property."""
        self.gesture_lock = asyncio.Lock()
        """Held for each gesture of this process."""
        self.window = self.create_window()
        self._lock_depth = 0
        self._pings: dict[int, asyncio.Future[None]] = {}
        self._serials = itertools.count((os.getpid() & 0x7FFF) << 16)
        self._dispatching = False
        self._deferred: deque[Any] = deque()
        self.connection.after_reply = lambda: self._deferred.extend(iter(self._read_event, None))
        masks = xproto.EventMask
        # Qt's answer to a ping arrives only with StructureNotify.
        mask = masks.SubstructureNotify | masks.StructureNotify | masks.PropertyChange
        self.core.ChangeWindowAttributes(self.root, xproto.CW.EventMask, [mask])

    def dispatch(self) -> None:
        """Hands out the events that have come. Waiting for any reply may queue some without waking the loop."""
        if self._dispatching:
            return
        self._dispatching = True
        try:
            self.watchdog.feed()
            while self.connection.flush() and (event := self._next_event()) is not None:
                self._on_event(event)
                for listener in list(self.listeners):
                    with suppress(XError):
                        listener(event)
        finally:
            self._dispatching = False

    def sync(self) -> None:
        self.focus()
        self.dispatch()

    def has_queued(self, wanted: Callable[[Any], bool]) -> bool:
        """Whether such an event came before the last reply, and is still to be handed out."""
        return any(map(wanted, self._deferred))

    def take_events(self, wanted: Callable[[Any], bool]) -> list[Any]:
        """Takes these events out of all that have happened, without waiting for listeners. `dispatch` gets the rest."""
        self.focus()
        events = list(iter(self._next_event, None))
        self._deferred.extend(itertools.filterfalse(wanted, events))
        return list(filter(wanted, events))

    def has_event(self, wanted: Callable[[Any], bool]) -> bool:
        """Whether `take_events` would find one."""
        self.focus()
        return any(map(wanted, self._deferred))

    @contextmanager
    def keeping_only(self, wanted: Callable[[Any], bool]) -> Iterator[None]:
        """Of the events so far, the block sees only these. `dispatch` gets the rest afterwards, in their order."""
        earlier = self.take_events(lambda event: not wanted(event))
        try:
            yield
        finally:
            self._deferred.extendleft(reversed(earlier))

    async def sleep(self, seconds: float) -> None:
        self.dispatch()
        await asyncio.sleep(seconds)

    async def until(self, condition: Callable[[], object], seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not condition():
            if time.monotonic() > deadline:
                return False
            await self.sleep(0.003)
        return True

    async def wait_until_read(self, window: int, seconds: float = APP_PATIENCE) -> bool:
        """Waits until the window's app has read its events up to now, or the window has gone."""
        ping = self.atom("_NET_WM_PING")
        if ping not in self.numbers(window, "WM_PROTOCOLS"):
            await self.sleep(min(seconds, _NO_PING_SECONDS))
            return True
        serial, deadline = next(self._serials) & 0xFFFFFFFF, time.monotonic() + seconds
        answer = self._pings[serial] = asyncio.get_running_loop().create_future()
        self.message(window, "WM_PROTOCOLS", [ping, serial, window], to_manager=False)
        try:
            while not answer.done() and (left := deadline - time.monotonic()) > 0:
                self.dispatch()
                await asyncio.wait([answer], timeout=min(left, 0.05))
                if not answer.done() and not self.ancestry(window):
                    return True
            return answer.done()
        finally:
            del self._pings[serial]

    async def wait_until_handled(self, window: int) -> None:
        """Like `wait_until_read`, where too short a wait loses text. An app without pings must also have gone idle."""
        if self.atom("_NET_WM_PING") in self.numbers(window, "WM_PROTOCOLS"):
            await self.wait_until_read(window)
            return
        await self._wait_until_asleep([self.pid(window)], _NO_PING_SECONDS, _IDLE_TIMEOUT)

    async def wait_until_idle(self, pids: list[int | None], seconds: float) -> None:
        """Waits until none of these processes and their descendants has wanted a processor for a moment."""
        await self._wait_until_asleep([own for pid in pids for own in with_descendants(pid)], _QUIET_SECONDS, seconds)

    def window_order(self) -> list[int]:
        """Lowest first. A window manager restacks one window at a time, so an order counts once it is seen twice."""
        order = list(self.stacking())
        for _ in range(_ORDER_READS):
            earlier, order = order, list(self.stacking())
            if order == earlier:
                break
        return order

    def manager_pid(self) -> int | None:
        return next(map(self.pid, self.numbers(self.root, "_NET_SUPPORTING_WM_CHECK")), None)

    async def _wait_until_asleep(self, pids: list[int | None], quiet: float, seconds: float) -> None:
        busy = time.monotonic()

        def is_idle() -> bool:
            nonlocal busy
            busy = time.monotonic() if any(map(is_running, pids)) else busy
            return time.monotonic() > busy + quiet

        await self.until(is_idle, seconds)

    @asynccontextmanager
    async def locked(self) -> AsyncIterator[None]:
        """The display's one lock, among all Pillion processes."""
        if not await self.until(self.try_lock, GUARD_SECONDS + 2):
            raise Refused("timeout", "another Pillion process holds this desktop's input; try again")
        try:
            yield
        finally:
            self.unlock()

    def try_lock(self) -> bool:
        if not self._lock_depth:
            with self.watchdog.armed():
                if not self.acquire_selection(LOCK, self.window):
                    return False
            recover(self)
        self._lock_depth += 1
        return True

    def unlock(self) -> None:
        self._lock_depth -= 1
        if not self._lock_depth:
            self.release_selection(LOCK)

    def _next_event(self) -> Any:
        return self._deferred.popleft() if self._deferred else self._read_event()

    def _read_event(self) -> Any:
        event = self.connection.poll_for_event()
        if isinstance(event, xproto.CreateNotifyEvent) and not event.override_redirect:
            self.on_creation(event.window)
        return event

    def _on_event(self, event: Any) -> None:
        if isinstance(event, xproto.PropertyNotifyEvent):
            self.server_time = event.time
            if event.atom == self.atom(INJECTING):
                self.injected = event.state == xproto.Property.NewValue
        elif isinstance(event, xproto.ClientMessageEvent) and event.data.data32[0] == self.atom("_NET_WM_PING"):
            answer = self._pings.get(event.data.data32[1])
            if answer and not answer.done():
                answer.set_result(None)
