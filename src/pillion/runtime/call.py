"""One call in progress: everything that a tool may use."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol, TypeVar
from weakref import WeakValueDictionary

from pillion.backends import ocr
from pillion.backends.model import ANYTHING, Seeking, Unavailable, Window
from pillion.backends.protocols import Accessibility, Backend, DocumentKind, Documents
from pillion.contract.approvals import Ask
from pillion.contract.errors import Refused
from pillion.contract.results import Outcome, Progress, Result
from pillion.contract.tools import Tool
from pillion.runtime.delivery import Delivery
from pillion.runtime.enforcement.checks import Checks
from pillion.runtime.enforcement.risky_input import RiskyInputRules
from pillion.runtime.records.trace import Notes
from pillion.runtime.session import Session
from pillion.runtime.traits import Traits
from pillion.runtime.vault.vault import Vault
from pillion.runtime.views import Views
from pillion.settings import Settings
from pillion.tree.descriptions import Description
from pillion.tree.node import Node
from pillion.tree.outline import Item, flatten
from pillion.tree.prune import prune
from pillion.tree.query import has_words
from pillion.tree.render import counted, title
from pillion.tree.tracking import Edit, Redrawn

T = TypeVar("T")

_SILENT = "the app does not answer for it"
_MOST_STILL_THERE = 4


class SessionOwner(Protocol):
    """The part of a `Connection` that the session tools use."""

    def switch_session(self, name: str) -> bool: ...

    async def end_session(self, session: Session) -> None: ...


@dataclass(frozen=True, slots=True)
class Caller:
    """Who makes a call, and how to reach them while it runs."""

    connection: SessionOwner
    session: Session
    views: Views
    """The session's own, unless a script reads: its diffs start from its own last read."""
    progress: Progress | None = None
    ask: Ask | None = None
    scripted: bool = False
    target: Description | None = None
    """For a step of a recorded script: what an element has to fit, in place of the call's name and role."""
    reader: Callable[["Call"], Awaitable[None]] | None = None
    """For a replay or a recording: it reads in place of the tool, under the policy for that tool."""


@dataclass(frozen=True, slots=True)
class Snapshot:
    """A window's pruned tree at one moment, as a flat list."""

    items: list[Item]
    no_tree: str = ""
    """Why there is no tree, if there is none. Any items are then text that was read from the screenshot."""
    unread: int = 0
    """How many children of the window itself were off screen, and were not read."""
    partial: bool = False
    obstacle: str = ""
    """Why the rows that are not drawn could not all be read."""

    @property
    def has_page(self) -> bool:
        return any(item.node.is_page for item in self.items)

    @property
    def gap(self) -> str:
        """Holds the invariant Complete: says what was not read. Only without a gap can something be known as absent."""
        nodes = [item.node for item in self.items]
        if told := next((node.gap for node in nodes if node.partial and node.gap), ""):
            return told
        if unread := self.unread + sum(node.unread for node in nodes):
            return f"{counted(unread, 'element')} off screen could not be read" + (
                self.obstacle and f"; {self.obstacle}"
            )
        if part := next((node for node in nodes if node.partial), None):
            return f"{title(part)} may hold more than could be read"
        if any("ocr" in node.states and node.role == "text" for node in nodes):
            return "its text was read from the picture, and may be wrong"
        if any(node.role == "document" and "busy" in node.states for node in nodes):
            return "the page is still loading"
        return "the window holds more than could be read" if self.partial else ""


@dataclass(slots=True)
class Call:
    tool: Tool
    caller: Caller
    settings: Settings
    checks: Checks
    delivery: Delivery
    app_locks: WeakValueDictionary[int | str, asyncio.Lock]
    """One for each app that is being acted on, shared by all sessions."""
    run_nested: Callable[[str, Mapping[str, object], Caller], Awaitable[Result]]
    """Sends a script's call through the whole pipeline."""
    traits_of: Callable[["Call", Window], Traits]
    vault: Vault
    backend: Backend = field(init=False)
    """Checked by the policy at every step. A tool that needs no desktop doesn't get one."""
    risky_input: RiskyInputRules = field(init=False)
    """For asking ahead about a later step. Once a call has acted, it can no longer wait for an approval."""
    verdict: Outcome | None = None
    """Set by `actions/verdict.py`. The pipeline rejects an action's result that claims another outcome."""
    silent_windows: set[int] | None = None
    """For a call that can do without a tree: the windows whose tree has not answered, and is not asked again."""
    may_reuse_trees: bool = False
    """Whether the call can do without what has changed in a browser's own controls."""
    is_lending: bool = False
    """Whether the call has put content of its own on the clipboard, to paste it."""
    edit: Edit | None = None
    """The text that the call is changing, if any."""
    notes: list[str] = field(default_factory=list)
    """Lines for the end of the result, whatever its outcome."""
    news: list[str] = field(default_factory=list)
    """Lines for the start of the result: what its window did since the last one."""
    acted_on: Window | None = None
    """For the trace: the window as it was before the action."""
    noted: Notes = field(default_factory=Notes)
    """For the trace."""
    read_back: set[str] = field(default_factory=set)
    """For the trace: the values that a form's fields have shown, and that so are no passwords."""

    @property
    def session(self) -> Session:
        return self.caller.session

    @property
    def views(self) -> Views:
        return self.caller.views

    @property
    def accessibility(self) -> Accessibility:
        if self.backend.accessibility is None:
            raise Unavailable(f"the {self.backend.name} desktop gives pictures only")
        return self.backend.accessibility

    async def windows(self) -> list[Window]:
        """Lists the windows, and forgets those that have closed."""
        windows = await self.backend.windows.all()
        ids = {window.id for window in windows}
        self.views.keep_only(ids)
        for closed in self.session.trackers.keys() - ids:
            del self.session.trackers[closed]
        self.session.reported_windows &= ids
        return windows

    async def snapshot(self, window: Window, *, whole: bool = False, seeking: Seeking = ANYTHING) -> Snapshot:
        if window.id in (self.silent_windows or ()):
            return Snapshot([], _SILENT)
        if self.may_reuse_trees and not whole:
            seeking = Seeking(may_reuse=True)
        try:
            root = await self.accessibility.read(window, whole=whole, seeking=seeking)
        except Refused as refusal:
            if refusal.code != "app_not_responding" or self.silent_windows is None:
                raise
            self.silent_windows.add(window.id)
            return Snapshot([], _SILENT)
        except Unavailable as reason:
            return Snapshot([], f"{reason} ({self.ocr_advice})" if self.ocr_advice else str(reason))
        tracker = self.session.trackers[window.id]
        items = flatten(prune(root))
        reading = tracker.recognise(items, root, self.edit, is_visible=not whole)
        redrawn = await self._of_those_gone(window, tracker.redrawn(reading, self.edit))
        tracker.settle(reading, redrawn)
        return Snapshot(items, root.name if "ocr" in root.states else "", root.unread, root.partial)

    async def pictured(self, window: Window, text: str) -> list[Item]:
        """The lines of the window's picture that have these words, if its tree has them nowhere."""
        if not (self.settings.ocr and ocr.installed()):
            return []
        items = (await self.snapshot(window, whole=True, seeking=Seeking(text, in_picture=True))).items
        return [item for item in items if "ocr" in item.node.states and has_words(item.node.name, text)]

    @property
    def ocr_advice(self) -> str:
        is_lacking = self.settings.ocr and not ocr.installed()
        return "the ocr extra, pillion[ocr], would read its text from the picture" if is_lacking else ""

    async def _of_those_gone(self, window: Window, redrawn: list[Redrawn]) -> list[Redrawn]:
        """Cuts off, at each end, those whose old element is still there. It may only have scrolled away."""
        gone = list(redrawn)
        for end in (0, -1):
            while gone and await self._is_there(window, gone[end].old):
                del gone[end]
                if len(redrawn) - len(gone) == _MOST_STILL_THERE:
                    return []
        return gone

    async def _is_there(self, window: Window, node: Node) -> bool:
        with suppress(Refused, Unavailable):
            await self.accessibility.inspect(window, node.ref)
            return True
        return False

    async def documents(self, window: Window, *kinds: DocumentKind) -> Documents | None:
        """The way to the window's document, if it is of one of these kinds and its app's API can be reached."""
        documents = self.backend.documents
        return documents if documents and await documents.kind(window) in kinds else None

    def need(self, capability: T | None, what: str) -> T:
        if capability is None:
            raise Refused("unsupported", f"the {self.backend.name} desktop offers no {what}")
        return capability

    async def report_progress(self, done: float, total: float, message: str) -> None:
        if self.caller.progress:
            await self.caller.progress(done, total, message)
