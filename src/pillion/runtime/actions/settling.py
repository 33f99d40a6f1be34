"""Observes what an action did to its window and its app, and waits until that has settled."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from pillion.backends.model import Unavailable, Window
from pillion.backends.protocols import Picture
from pillion.contract.errors import Refused
from pillion.input.geometry import Rect
from pillion.runtime import screenshots
from pillion.runtime.actions.app_state import AppState, awaits_page, read_state, related
from pillion.runtime.actions.effects import TICK_SECONDS, Effects
from pillion.runtime.call import Call, Snapshot
from pillion.runtime.targets.elements import Finder
from pillion.runtime.views import View
from pillion.runtime.waiting import OPENING_SECONDS, poll
from pillion.tree.diff import diff
from pillion.tree.node import Node
from pillion.tree.outline import Item

_EFFECT_SECONDS = 0.7
"""After this long, an action has no visible effect."""
PANEL_SECONDS = 1.0
"""How long an expected window may take once new elements have appeared, which may be that dialog drawn inside."""
TREE_FIRST_SECONDS = 0.25
"""How long changed pixels are ignored. They often come before the change in the tree, which says more."""
QUIET_SECONDS = 0.04
"""After this long without a further change, the effect counts as complete."""
SUGGESTION_SECONDS = 0.45
"""Pages commonly wait 300 ms after the last key before they list suggestions."""
_LOAD_SECONDS = 15.0
ANSWER_SECONDS = 5.0
"""How long a result waits for what a page has asked its server."""
_DRAWING_SECONDS = 0.15
_MOST_INSPECTED = 20


@dataclass(frozen=True, slots=True)
class Aftermath:
    """What may follow an action, and so how to watch for it."""

    opens_window: bool = False
    opens_menu: bool = False
    """Whether to list a menu that opens even if it closes again. Some must close when the person types."""
    lists_suggestions: bool = False
    has_more_effects: bool = False
    """Whether to wait for the window to settle even though the intended state is there."""
    quiet_seconds: float = QUIET_SECONDS
    clicked: Node | None = None
    """A control that was clicked. Its getting the focus, or being redrawn, is no effect."""
    cell: Item | None = None
    """A cell whose formula is worth a line even if its value is as it was."""


@dataclass(slots=True)
class Observation:
    seen: list[Item] | None
    """The tree as the agent last saw it, or else as it was before the action."""
    state: AppState
    has_changed: bool = False
    has_menu_closed: bool = False
    is_only_repainted: bool = False
    is_waiting: bool = False
    """Whether a page still awaits the answer to a request."""
    downloaded: str = ""


@dataclass(slots=True)
class _Changes:
    """When a window first and last changed, in seconds since the action."""

    first: float
    last: float


class Observer:
    """Owns the state of a window before an action, and compares it with the state after."""

    def __init__(self, call: Call, window: Window, windows: list[Window], finder: Finder) -> None:
        self.windows = windows
        """All windows, as they were before the action."""
        self.wake: asyncio.Event | None = None
        self.items: list[Item] = []
        """The window's tree as it was last observed."""
        self._call = call
        self._window = window
        self._finder = finder
        self._picture: Picture | None = None
        self._latest: Picture | None = None
        self._started_at = asyncio.get_running_loop().time()

    async def baseline(self) -> Snapshot:
        """Records the window's present state. An action that can't read back its intent calls this before it acts."""
        snapshot = await self._finder.visible()
        self._picture = await self._capture(self._window)
        return snapshot

    async def new_baseline(self) -> None:
        """Records the state again, so that an earlier step is not mistaken for the action's effect."""
        self._finder.snapshot = None
        await self.baseline()

    async def observe(self, aftermath: Aftermath, *, is_known: bool) -> Observation:
        """If the effect `is_known` already, there is seldom anything to wait for."""
        before = self._finder.snapshot
        view = self._call.views.get(self._window.id) or View()
        seen = before.items if view.items is None and before else view.items
        was_loading = before is not None and awaits_page(self._call, self._window, before)
        start = AppState(self._window, related(self._window, self.windows), before or Snapshot(seen or []), was_loading)
        effects = Effects(view, start.items, self._started_at if before else None, aftermath.clicked)
        observed = Observation(seen, start)
        if is_known and not aftermath.has_more_effects:
            observed.state = await self._read()
            if aftermath.lists_suggestions and observed.state.has_address:
                observed.state = await self._with_suggestions(start, observed.state, effects)
        else:
            await self._settle(observed, effects, aftermath)
        settled = observed.state
        await self._await_answer(start, observed)
        observed.state = await self._loaded(start, observed.state)
        if observed.state is not settled and observed.state.differs(start, effects):
            observed.has_changed, observed.is_only_repainted = True, False
        await self._await_download(start, observed)
        self.items = observed.state.items
        return observed

    async def _read(self) -> AppState:
        return await read_state(self._call, self._window)

    async def _settle(self, observed: Observation, effects: Effects, aftermath: Aftermath) -> None:
        start = observed.state
        is_slow = aftermath.opens_window or _follows_link(aftermath.clicked, start)
        patience = OPENING_SECONDS if is_slow else _EFFECT_SECONDS
        changes: _Changes | None = None
        async for elapsed in poll(patience + TICK_SECONDS + QUIET_SECONDS, self.wake):
            earlier = observed.state
            state = observed.state = await self._read()
            if aftermath.opens_menu and await self._has_menu_closed(start, earlier, state):
                observed.state = earlier
                observed.has_changed = observed.has_menu_closed = True
                return
            if state.differs(earlier, effects):
                changes = _Changes(changes.first if changes else elapsed, elapsed)
            effects.note(start.items, state.items)
            has_waited = elapsed >= patience
            if aftermath.opens_window and not has_waited and _awaits_window(start, state, changes, elapsed):
                continue
            if changes is None:
                if await self._ends_without_change(start, observed, effects, aftermath, elapsed, patience):
                    return
            elif elapsed >= min(changes.last + aftermath.quiet_seconds, changes.first + _EFFECT_SECONDS):
                if state.differs(start, effects):
                    break
                # The change has passed: a read caught the app in the middle of an update.
                changes = None
        observed.has_changed = observed.state.differs(start, effects) or effects.undecided

    async def _ends_without_change(
        self,
        start: AppState,
        observed: Observation,
        effects: Effects,
        aftermath: Aftermath,
        elapsed: float,
        patience: float,
    ) -> bool:
        """Whether to stop waiting although the tree shows no certain effect. Notes any other sign of one."""
        state = observed.state
        if effects.undecided:
            observed.has_changed = effects.suspect_was_effect()
            return observed.has_changed
        may_trust_picture = elapsed >= TREE_FIRST_SECONDS or not state.items
        if may_trust_picture and await self._is_repainted(start, state, aftermath.clicked):
            # A page's tree may be well behind its picture.
            if aftermath.clicked and start.has_address and elapsed < patience:
                return False
            observed.has_changed = observed.is_only_repainted = True
            return True
        return elapsed >= patience

    async def _has_menu_closed(self, start: AppState, earlier: AppState, state: AppState) -> bool:
        if earlier.menu_items_since(start) <= state.menu_items_since(start):
            return False
        # A menu that closes in the middle of a read leaves some of its items in that read.
        return not (await self._read()).menu_items_since(start)

    async def _with_suggestions(self, start: AppState, typed: AppState, effects: Effects) -> AppState:
        state = typed
        last_change = 0.0
        async for elapsed in poll(SUGGESTION_SECONDS, self.wake):
            earlier, state = state, await self._read()
            if state.differs(earlier, effects):
                last_change = elapsed
            is_listed = len(state.added_since(start if start.items else typed)) > 1
            if is_listed and elapsed >= last_change + QUIET_SECONDS:
                break
        return state

    async def _await_answer(self, start: AppState, observed: Observation) -> None:
        """Waits for a request that the action set off within a page, and for the page to show its answer."""
        pages = self._call.backend.pages
        answered_at: float | None = None

        def is_waiting() -> bool:
            return bool(pages and pages.is_fetching(self._window)) or observed.state.has_spinner_since(start)

        if not is_waiting():
            return
        async for elapsed in poll(ANSWER_SECONDS, self.wake):
            earlier, observed.state = observed.state, await self._read()
            observed.is_waiting = is_waiting()
            if observed.is_waiting or answered_at is None or diff(earlier.items, observed.state.items):
                answered_at = None if observed.is_waiting else elapsed
            elif elapsed >= answered_at + _DRAWING_SECONDS:
                return

    async def _loaded(self, start: AppState, state: AppState) -> AppState:
        """Waits for a page that the action set loading. Between two pages, a browser may show none."""

        def is_between_pages(state: AppState) -> bool:
            return state.window is not None and start.has_address and not state.pages

        if not start.is_loading and (state.is_loading or is_between_pages(state)):
            async for elapsed in poll(_LOAD_SECONDS, self.wake):
                state = await self._read()
                if not state.is_loading and not (is_between_pages(state) and elapsed < PANEL_SECONDS):
                    break
        return state

    async def _await_download(self, start: AppState, observed: Observation) -> None:
        """Waits a little for a download that a browser's own controls announce."""
        traits = self._call.traits_of(self._call, self._window)
        if not start.has_address or not any(map(traits.tells_of_download, await self._news(start, observed.state))):
            return
        async for _ in poll(OPENING_SECONDS, self.wake):
            names = map(traits.downloaded_file, await self._news(start, observed.state))
            observed.downloaded = next(filter(None, names), "")
            if observed.downloaded:
                return
            observed.state = await self._read()

    async def _news(self, start: AppState, state: AppState) -> list[Node]:
        """The new elements outside the page, inspected."""
        in_pages = {id(node) for page in state.pages for node in page.walk()}
        news = []
        for item in [item for item in state.added_since(start) if id(item.node) not in in_pages][:_MOST_INSPECTED]:
            with suppress(Refused, Unavailable):
                news.append((await self._finder.refreshed(item)).node)
        return news

    async def _is_repainted(self, start: AppState, state: AppState, clicked: Node | None) -> bool:
        """Whether the picture has changed and come to rest. An animation never does, and is no effect."""
        now = self._picture and state.window and await self._capture(state.window)
        if not (now and self._picture and screenshots.differ(self._picture, now)):
            return False
        if not state.items:
            return True
        earlier, self._latest = self._latest, now
        if earlier is None or screenshots.differ(earlier, now):
            return False
        return screenshots.differ(self._picture, now, await self._explained_areas(start, state, clicked))

    async def _explained_areas(self, start: AppState, state: AppState, clicked: Node | None) -> list[Rect]:
        """Where the tree has told of a change already: of the focus, and of what changes by itself."""
        told = [item.node for _, item in diff(start.items, state.items).changed]
        if clicked:
            told += [item.node for item in start.items if "focused" in item.node.states]
        if view := self._call.views.get(self._window.id):
            told += [item.node for item in state.items if item.key in view.restless]
        areas = []
        for node in [*told[:_MOST_INSPECTED], clicked]:
            if node and node.ref is not None and node.role != "document":
                with suppress(Refused, Unavailable):
                    areas.append((await self._call.accessibility.inspect(self._window, node.ref)).bounds)
        return [area for area in areas if area]

    async def _capture(self, window: Window) -> Picture | None:
        try:
            return await self._call.backend.capture.window(window)
        except Unavailable:
            return None


def _follows_link(clicked: Node | None, start: AppState) -> bool:
    url = clicked.url.partition("#")[0] if clicked else ""
    return url.startswith(("http", "file")) and all(page.url.partition("#")[0] != url for page in start.pages)


def _awaits_window(start: AppState, state: AppState, changes: _Changes | None, elapsed: float) -> bool:
    if state.window is None or len(state.others) > len(start.others):
        return False
    return changes is None or elapsed < changes.first + PANEL_SECONDS or not state.added_since(start)
