"""Serves the selections: a loan to the app that it is for, and the person's content to every other client."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psutil
import xcffib
from xcffib import xproto

from pillion.backends.linux.clipboard_client import SECRET_MARK
from pillion.backends.linux.processes import is_stalled
from pillion.backends.linux.x11.clipboard_keeper.loan import Loan
from pillion.backends.linux.x11.clipboard_keeper.messages import Answer, Lend, Put, Text
from pillion.backends.linux.x11.clipboard_keeper.middle_click import MiddleClick
from pillion.backends.linux.x11.clipboard_keeper.takeover import Secret, Takeover, saved
from pillion.backends.linux.x11.display import DeviceEvent, Display, XError
from pillion.backends.linux.x11.selection import Content, Sender, hear_changes, text_content

_POLL_SECONDS = 0.05
_PASTE_SECONDS = 3.0
"""How long a loan waits for a paste into another app."""
_SECRET_SECONDS = 30.0
"""How long a secret is kept. A password manager may clear the clipboard only while it is the owner."""


@dataclass(eq=False, slots=True)
class _Theirs:
    """What the person has on a selection that we own."""

    content: "asyncio.Future[Content]"
    source: int = 0
    """The window that we took it from, if that was done before its formats were known."""


class Keeper:
    """Owns the selections, the loans, and the person's content while it is in our hands."""

    def __init__(self, display: Display, window: int) -> None:
        self._display, self._window = display, window
        self._sender, self._takeover = Sender(display), Takeover(display, window)
        self._middle_click = MiddleClick(display)
        self._theirs: dict[int, _Theirs] = {}
        self._loans: dict[int, Loan] = {}
        """By the pid of the app."""
        self._waiting: Put | None = None
        self._changes = Counter[int]()
        self._lending = asyncio.Lock()
        self._review: asyncio.Task[None] | None = None
        self._tasks: set[asyncio.Task[Any]] = set()
        self.on_fetch: dict[int, Callable[[], None]] = {}
        self.stirred = asyncio.Event()
        """Set whenever it may have become idle, and when the display has gone."""
        self.has_ended = False
        for selection in ("CLIPBOARD", "PRIMARY"):
            hear_changes(display, selection)
        display.core.ChangeWindowAttributes(display.root, xproto.CW.EventMask, [xproto.EventMask.PropertyChange])

    @property
    def is_idle(self) -> bool:
        return not (self._theirs or self._loans or self._waiting)

    async def lend(self, request: Lend) -> Answer:
        display, pid = self._display, request.pid
        async with self._lending:
            earlier = self._loans.get(pid)
            if earlier and earlier.fetched_at is None and await _stays_stalled(pid):
                return "busy"
            if request.content is None and self._is_owned_by(display.atom("CLIPBOARD"), pid):
                # It pastes its own copy, which would be poorer for having passed through us.
                return "ready"
            await self._let_other_pastes_finish(pid)
            try:
                theirs = {name: await self._take_over(name) for name in request.selections}
            except Secret:
                return "secret"
            except TimeoutError:
                return "silent"
            content = theirs["CLIPBOARD"] if request.content is None else self._formats(request.content)
            if content is None:
                return "changing"
            loan = self._loans[pid] = Loan(content, set(map(display.atom, theirs)), request.proxy)
            if earlier:
                loan.selections |= earlier.selections
                loan.has_earlier_paste = True
            for selection in loan.selections:
                self._reclaim(selection)
            return "ready"

    async def _let_other_pastes_finish(self, pid: int) -> None:
        """Chromium pastes nothing if the selection is owned afresh between its fetches, as any other loan does it."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_PASTE_SECONDS):
                while self._has_other_paste(pid):
                    await asyncio.sleep(_POLL_SECONDS / 5)

    def _has_other_paste(self, pid: int) -> bool:
        return any(loan.is_under_way(time.monotonic()) for other, loan in self._loans.items() if other != pid)

    def release(self, pid: int, *, was_used: bool) -> None:
        if loan := self._loans.get(pid):
            loan.is_held, loan.stalled_at = False, time.monotonic()
            if not (was_used or loan.has_earlier_paste):
                self._end(pid)
        self._review_loans()

    def put(self, request: Put) -> None:
        display = self._display
        selection = display.atom(request.selection)
        with display.server_grabbed():
            self.dispatch_all()
            owner = display.selection_owner(request.selection)
            source = self._theirs[selection].source if selection in self._theirs else 0
            if request.replacing and owner and request.replacing not in (owner, source):
                return
            if request.when_needed and owner not in (self._window, 0):
                self._waiting = request
                self._middle_click.wait(self._put_waiting)
            else:
                self._hold(selection, self._formats(request.content))

    def dispatch_all(self) -> None:
        """Handles all that has happened up to now."""
        self._display.focus()
        self.dispatch()

    def dispatch(self) -> None:
        connection = self._display.connection
        try:
            while connection.flush() and (event := connection.poll_for_event()) is not None:
                with suppress(XError):
                    self._on_event(event)
        except xcffib.ConnectionException:
            self.has_ended = True
        self.stirred.set()

    def _on_event(self, event: Any) -> None:
        if isinstance(event, xproto.SelectionClearEvent):
            self._on_loss(event.selection)
        elif isinstance(event, xproto.SelectionRequestEvent):
            self._on_request(event)
        elif isinstance(event, xproto.PropertyNotifyEvent):
            self._sender.continue_transfer(event)
            if event.atom == self._display.atom("_NET_ACTIVE_WINDOW"):
                self._review_loans()
        elif isinstance(event, xproto.DestroyNotifyEvent):
            for selection, theirs in self._theirs.items():
                if theirs.source == event.window:
                    self._spawn(self._forget_if_secret(selection, theirs, 0))
        elif isinstance(event, DeviceEvent):
            self._middle_click.let_pass(event)
        elif hasattr(event, "owner"):
            self._on_change(event.selection, event.owner)

    def _on_change(self, selection: int, owner: int) -> None:
        self._changes[selection] += owner != self._window
        if self._waiting and selection == self._display.atom(self._waiting.selection):
            if owner:
                self._stop_waiting()
            else:
                self._put_waiting()

    def _on_request(self, request: Any) -> None:
        asker = self._display.pid(request.requestor)
        for pid, loan in reversed(self._loans.items()):
            if asker and asker in (pid, loan.proxy) and request.selection in loan.selections:
                if self._sender.answer(request, loan.content):
                    loan.fetched_at = time.monotonic()
                    self.on_fetch.get(pid, lambda: None)()
                    self._review_loans()
                return
        self._spawn(self._answer_with(request, self._theirs.get(request.selection)))

    async def _answer_with(self, request: Any, theirs: _Theirs | None) -> None:
        self._sender.answer(request, await theirs.content if theirs else {})

    def _on_loss(self, selection: int) -> None:
        if self._is_lent(selection):
            self._reclaim(selection)
        elif self._owner_of(selection) != self._window:
            self._theirs.pop(selection, None)

    def _reclaim(self, selection: int) -> None:
        """Owns a selection that is lent, even if the person has just copied."""
        display = self._display
        with display.server_grabbed():
            owner = self._owner_of(selection)
            if owner == self._window:
                # Owned afresh, so that apps forget which formats it had.
                display.core.SetSelectionOwner(owner, selection, 0)
                return
            self._theirs.pop(selection, None)
            # An app that copies has gone on to later input.
            for pid in [pid for pid in self._loans if not psutil.pid_exists(pid) or self._is_owned_by(selection, pid)]:
                del self._loans[pid]
            if not self._is_lent(selection):
                return
            if not owner:
                self._hold(selection, {})
                return
            display.core.ChangeWindowAttributes(owner, xproto.CW.EventMask, [xproto.EventMask.StructureNotify])
            theirs = self._theirs[selection] = _Theirs(self._spawn(self._takeover.take(selection)), owner)
        self._spawn(self._forget_if_secret(selection, theirs, _SECRET_SECONDS))

    async def _take_over(self, name: str) -> Content | None:
        """Saves what the person has copied, and takes the selection. None if they have copied again meanwhile."""
        display = self._display
        selection = display.atom(name)
        self.dispatch_all()
        if theirs := self._theirs.get(selection):
            if display.atom(SECRET_MARK) in (content := await theirs.content):
                raise Secret
            return content
        changes = self._changes[selection]
        content = await asyncio.to_thread(saved, name)
        with display.server_grabbed():
            self.dispatch_all()
            if changes != self._changes[selection]:
                return None
            self._hold(selection, content)
        return content

    async def _forget_if_secret(self, selection: int, theirs: _Theirs, seconds: float) -> None:
        if self._display.atom(SECRET_MARK) in (content := await theirs.content):
            await asyncio.sleep(seconds)
            content.clear()
            if self._theirs.get(selection) is theirs:
                self._announce(selection)

    def _hold(self, selection: int, content: Content) -> None:
        ready = asyncio.get_running_loop().create_future()
        ready.set_result(content)
        self._theirs[selection] = _Theirs(ready)
        self._display.core.SetSelectionOwner(self._window, selection, 0)

    def _announce(self, selection: int) -> None:
        """Owns the selection afresh, so that apps forget which formats it had; or gives it up if it is empty."""
        with self._display.server_grabbed():
            if (theirs := self._theirs.get(selection)) is None or self._owner_of(selection) != self._window:
                return
            is_empty = theirs.content.done() and not theirs.content.result() and not self._is_lent(selection)
            self._display.core.SetSelectionOwner(0 if is_empty else self._window, selection, 0)

    def _review_loans(self) -> None:
        if self._loans and (self._review is None or self._review.done()):
            self._review = self._spawn(self._end_loans_when_over())

    async def _end_loans_when_over(self) -> None:
        while due := [pid for pid, loan in self._loans.items() if loan.may_end(has_focus=self._has_focus(pid))]:
            self.dispatch()
            await asyncio.sleep(_POLL_SECONDS)
            # In a thread, as a copy by the person must be met at once.
            stalled = {pid for pid in due if await asyncio.to_thread(is_stalled, pid)}
            for pid in self._loans.keys() & due:
                if pid in stalled:
                    self._loans[pid].stalled_at = time.monotonic()
                has_focus = self._has_focus(pid)
                if self._has_other_paste(pid) and not has_focus:
                    continue
                if self._loans[pid].is_over(time.monotonic(), has_focus=has_focus):
                    self._end(pid)

    def _has_focus(self, pid: int) -> bool:
        return self._display.pid(self._display.focus()) == pid

    def _end(self, pid: int) -> None:
        for selection in self._loans.pop(pid).selections:
            self._announce(selection)

    def _put_waiting(self) -> None:
        if request := self._waiting:
            self._stop_waiting()
            self._hold(self._display.atom(request.selection), self._formats(request.content))

    def _stop_waiting(self) -> None:
        self._waiting = None
        self._middle_click.stop_waiting()

    def _is_lent(self, selection: int) -> bool:
        return any(selection in loan.selections for loan in self._loans.values())

    def _owner_of(self, selection: int) -> int:
        return int(self._display.core.GetSelectionOwner(selection).reply().owner)

    def _is_owned_by(self, selection: int, pid: int) -> bool:
        return bool(owner := self._owner_of(selection)) and self._display.pid(owner) == pid

    def _formats(self, content: Text | Content) -> Content:
        return text_content(self._display, *content) if isinstance(content, Text) else content

    def _spawn(self, work: Coroutine[None, None, Any]) -> "asyncio.Task[Any]":
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: self.dispatch())
        return task


async def _stays_stalled(pid: int) -> bool:
    for _ in range(10):
        if not await asyncio.to_thread(is_stalled, pid):
            return False
        await asyncio.sleep(_POLL_SECONDS)
    return True
