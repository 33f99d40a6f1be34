"""Implements `Accessibility`: matches a window to its AT-SPI tree, and turns D-Bus errors into refusals."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field, replace

from pillion.backends import protocols
from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.bus import Bus
from pillion.backends.linux.atspi.cell_identity import CellIdentity
from pillion.backends.linux.atspi.dbus import Call, Disconnected
from pillion.backends.linux.atspi.element import inspect_element, path_of
from pillion.backends.linux.atspi.entries import entries_of, window_commands
from pillion.backends.linux.atspi.frame import (
    Frame,
    Ref,
    TopLevel,
    best_match,
    describe_top_levels,
    is_near,
    is_titled,
    top_levels,
    without_title_bar,
)
from pillion.backends.linux.atspi.hit_test import cover_at
from pillion.backends.linux.atspi.operations import Operator
from pillion.backends.linux.atspi.pages import PageLayout
from pillion.backends.linux.atspi.prefetch import Prefetch
from pillion.backends.linux.atspi.profiles import profile_for
from pillion.backends.linux.atspi.reader import Reader
from pillion.backends.linux.atspi.sheets import read_cells
from pillion.backends.linux.atspi.text import Text
from pillion.backends.linux.no_tree import no_tree_reason
from pillion.backends.linux.toolkits import Toolkit, Toolkits
from pillion.backends.model import ANYTHING, APP_PATIENCE, Operation, Seeking, Unavailable, Window
from pillion.contract.errors import Refused
from pillion.input.geometry import Point, Rect
from pillion.tree.node import Node, Role
from pillion.tree.ranges import CellRange, Sheet

_TREE_WAIT_SECONDS = 2.0
"""Seconds that the first read of a window waits for its tree. A browser gets three times as long."""
_SAME_CALL_SECONDS = 0.5
_CACHED_WINDOWS = 50


@dataclass(slots=True)
class _WindowCache:
    """What earlier reads of a window found out, to make the next one faster."""

    was_read: bool = False
    top: str = ""
    sheet: str | None = None
    known_lists: dict[str, str] = field(default_factory=dict)
    prompt: Hashable = None
    """The ref of a browser's latest dialog."""
    prompt_read_at: float = 0
    no_menu_bar_at: float = -math.inf
    """When a read of a browser last showed no menu bar. Looking for one again would mean reading its page."""
    calls: list[Call] = field(default_factory=list)
    lasting: dict[Call, object] = field(default_factory=dict)
    layout: PageLayout = field(default_factory=PageLayout)
    cell_identity: CellIdentity = field(default_factory=CellIdentity)

    def note_prompt(self, root: Node) -> None:
        prompt = next((node.ref for node in root.children if node.role == "dialog"), None)
        if prompt not in (None, self.prompt):
            self.prompt = prompt
            self.prompt_read_at = time.monotonic()


class Accessibility(protocols.Accessibility):
    """Reads and operates the trees of all windows, and owns a small cache for each.

    The window system supplies four things: the bounds of a window's open `popups`; a `shield` that keeps a menu from
    grabbing the person's devices; a way to `wake` a covered browser; and whether a window's coordinates are `relative`.
    """

    def __init__(
        self,
        bus: Bus,
        toolkits: Toolkits,
        *,
        popups: Callable[[Window], Awaitable[list[Rect]]],
        shield: Callable[[Window], AbstractAsyncContextManager[None]],
        wake: Callable[[Window], Awaitable[None]],
        relative: Callable[[Window], bool] = lambda window: False,
    ) -> None:
        self._bus = bus
        self._toolkits = toolkits
        self._popups = popups
        self._shield = shield
        self._wake = wake
        self._relative = relative
        self._caches: dict[tuple[int, int | None], _WindowCache] = {}

    async def read(self, window: Window, *, whole: bool = False, seeking: Seeking = ANYTHING) -> Node:
        toolkit = self._toolkit(window)
        cache = self._cache(window)
        if toolkit.web:
            await self._wake(window)
        if toolkit.has_tree and not cache.was_read:
            root = await self._wait_for_tree(window, toolkit, whole)
            cache.was_read = True
            # Firefox may have sent the page's text in the middle of that read, so it is read once more.
            if root and toolkit.has_text_nodes:
                return root
        return await self._read(window, whole, seeking)

    async def _wait_for_tree(self, window: Window, toolkit: Toolkit, whole: bool) -> Node | None:
        """A new window's tree appears a moment after it, and a browser builds a page's tree only on request."""
        deadline = time.monotonic() + _TREE_WAIT_SECONDS * (3 if toolkit.web else 1)
        while time.monotonic() < deadline:
            with suppress(Unavailable):
                root = await self._read(window, whole, ANYTHING)
                if _is_ready(root, toolkit, window):
                    return root
            await asyncio.sleep(0.05)
        return None

    async def _read(self, window: Window, whole: bool, seeking: Seeking) -> Node:
        cache = self._cache(window)
        async with self._frame(window) as frame, AsyncExitStack() as scope:
            popups = await self._popup_paths(frame)
            if frame.toolkit.prefetch and not whole:
                frame.prefetch = Prefetch(frame.top.peer.connection, cache.calls, cache.lasting)
                scope.push_async_callback(frame.prefetch.close)
            reader = Reader(frame, whole=whole, layout=cache.layout)
            root = await reader.read(popups, seeking)
            if reader.is_torn and not whole:
                root = await Reader(frame, whole=whole, layout=cache.layout).read(popups, seeking)
            if frame.toolkit.recreates_cells:
                await cache.cell_identity.restore_refs(frame, root)
            cache.note_prompt(root)
            if frame.toolkit.web and all(node.role != "menu_bar" for node in root.walk()):
                cache.no_menu_bar_at = time.monotonic()
            if frame.prefetch:
                cache.calls = frame.prefetch.calls
                cache.lasting = frame.prefetch.lasting()
        if frame.toolkit.web and not root.children:
            raise Unavailable(no_tree_reason(frame.toolkit, window.app.pid))
        return root

    async def inspect(self, window: Window, ref: Hashable) -> Node:
        async with self._frame(window) as frame:
            return await inspect_element(frame, _checked_ref(frame, ref))

    async def places(self, window: Window, refs: Sequence[Hashable]) -> list[Rect | None]:
        async with self._frame(window) as frame:
            plain = [ref for ref in refs if isinstance(ref, Ref) and ref == frame.ref(ref.path)]
            known: dict[Hashable, Rect | None] = dict(
                zip(plain, await frame.places([ref.path for ref in plain]), strict=True)
            )
            return list(map(known.get, refs))

    async def entries(self, window: Window, parent: Node | None) -> list[Node]:
        if parent is None and time.monotonic() < self._cache(window).no_menu_bar_at + _SAME_CALL_SECONDS:
            return []
        async with self._frame(window) as frame:
            parent = parent or await _first(frame, "menu_bar")
            return await entries_of(frame, _checked_ref(frame, parent.ref)) if parent else []

    async def cell(self, window: Window, row: int, column: int) -> Node | None:
        if not self._has_sheets(window):
            return None
        async with self._frame(window) as frame:
            sheet = await self._sheet(frame)
            return await inspect_element(frame, frame.ref(sheet, (row, column))) if sheet else None

    async def cells(self, window: Window, area: CellRange | None) -> Sheet | None:
        if not self._has_sheets(window):
            return None
        async with self._frame(window) as frame:
            if (sheet := await self._sheet(frame)) is None:
                return None
            return await read_cells(frame, sheet, area)

    def _has_sheets(self, window: Window) -> bool:
        return profile_for(window.app, self._toolkit(window)).has_sheets

    async def _sheet(self, frame: Frame) -> str | None:
        cache = self._cache(frame.window)
        if not (cache.sheet and v.bits(await frame.call(cache.sheet, m.STATE)) & v.SHOWING):
            reader = Reader(frame, whole=False, cells=False)
            await reader.read([])
            cache.sheet = reader.sheet
        return cache.sheet

    async def cover(self, window: Window, node: Node, at: Point, *, exact: bool) -> protocols.Cover | None:
        await self._wait_for_prompt(window)
        async with self._frame(window) as frame:
            return await cover_at(frame, await path_of(frame, _checked_ref(frame, node.ref)), node, at, exact=exact)

    async def text_bounds(self, window: Window, ref: Hashable, phrase: str) -> Rect | None:
        async with self._frame(window) as frame:
            text = await Text.of(frame, await path_of(frame, _checked_ref(frame, ref)))
            if not (frame.toolkit.web and text and text.find(phrase)):
                return None
            # Chromium finds out where its characters are only once it has been asked.
            for _ in range(8):
                if bounds := await text.bounds(phrase):
                    return bounds
                await asyncio.sleep(0.04)
            return None

    async def text_format(self, window: Window, ref: Hashable) -> list[tuple[str, str]]:
        async with self._frame(window) as frame:
            text = await Text.of(frame, await path_of(frame, _checked_ref(frame, ref)))
            return await text.runs() if text else []

    async def commands(self, window: Window) -> list[Node]:
        async with self._frame(window) as frame:
            return await window_commands(frame)

    async def apply(self, window: Window, operation: Operation) -> None:
        await self._wait_for_prompt(window)
        async with self._frame(window) as frame:
            _checked_ref(frame, operation.node.ref)
            await Operator(frame, lambda: self._shield(window)).apply(operation)

    async def _wait_for_prompt(self, window: Window) -> None:
        """Nothing tells when a dialog starts to take clicks."""
        ready_at = self._cache(window).prompt_read_at + self._toolkit(window).dialog_delay
        await asyncio.sleep(ready_at - time.monotonic())

    def _cache(self, window: Window) -> _WindowCache:
        # The pid is part of the key because the X server reuses the window ids of an app that has ended.
        key = window.id, window.app.pid
        cache = self._caches[key] = self._caches.pop(key, _WindowCache())
        if len(self._caches) > _CACHED_WINDOWS:
            del self._caches[next(iter(self._caches))]
        return cache

    def _toolkit(self, window: Window) -> Toolkit:
        toolkit = self._toolkits.of(window.id, window.app.pid)
        return replace(toolkit, window_coordinates=True) if self._relative(window) else toolkit

    @asynccontextmanager
    async def _frame(self, window: Window) -> AsyncIterator[Frame]:
        try:
            frame = await self._find(window)
            frame.known_lists = self._cache(window).known_lists
            yield frame
        except TimeoutError:
            silence = f"the app, or the accessibility registry, did not answer for {APP_PATIENCE:.0f} s"
            raise Refused("app_not_responding", f"{silence}; try again later") from None
        except Disconnected:
            self._bus.forget(window.app.pid)
            raise Refused(
                "app_gone", "the app has ended, or left the accessibility bus; list_apps shows what runs"
            ) from None

    async def _find(self, window: Window) -> Frame:
        toolkit = self._toolkit(window)
        for refresh in (False, True):
            candidates = await self._candidates(window, toolkit, refresh=refresh)
            if best := best_match(candidates, window, toolkit, self._taken_by_others(window)):
                top = self._choose_among_equals(window, best)
                others = [other for other in candidates if other != top and other.peer == top.peer]
                if toolkit.detached_popups:
                    await self._bus.listen(top.peer)
                if toolkit.frame_has_title_bar:
                    top = await without_title_bar(top)
                return Frame(window, toolkit, self._bus.generation, top, others, lambda: self._popups(window))
        if window.modal and toolkit.no_dialog_tree_reason:
            raise Unavailable(toolkit.no_dialog_tree_reason)
        raise Unavailable(no_tree_reason(toolkit, window.app.pid))

    async def _candidates(self, window: Window, toolkit: Toolkit, *, refresh: bool) -> list[TopLevel]:
        peers = await self._bus.peers(window.app.pid, refresh=refresh)
        candidates = [top for peer in peers for top in await top_levels(peer, toolkit)]
        if not self._bus.is_proxied(window.app.pid):
            return candidates
        # Other processes may share the sandbox, so a fitting size alone proves nothing.
        return [top for top in candidates if _has_title(candidates, top, window)]

    def _taken_by_others(self, window: Window) -> set[str]:
        """The paths of the top-level objects that were matched to the app's other windows."""
        return {
            cache.top for (other, pid), cache in self._caches.items() if other != window.id and pid == window.app.pid
        }

    def _choose_among_equals(self, window: Window, twins: list[TopLevel]) -> TopLevel:
        if len(twins) > 1:
            twins = [top for top in twins if top.path == self._cache(window).top]
            if len(twins) != 1:
                raise Unavailable(
                    "another window of the app has the same title and size; resize one to tell them apart"
                )
        self._cache(window).top = twins[0].path
        return twins[0]

    async def _popup_paths(self, frame: Frame) -> list[str]:
        """The open menus and drop-down lists that are top-level objects, matched to the window system's popups."""
        announced = list(dict.fromkeys(reversed(frame.top.peer.connection.announced)))
        shown = [top for top in frame.others if top.state & v.SHOWING]
        if not (shown or announced) or not (popups := await frame.popups()):
            return []
        described = await describe_top_levels(frame.top.peer, frame.toolkit, announced)
        shown += [top for top in described if top.state & v.SHOWING]
        paths = []
        for popup in popups:
            fitting = [top.path for top in shown if (area := frame.on_screen(top.extents)) and is_near(area, popup)]
            paths += fitting[:1]
        return paths


def _is_ready(root: Node, toolkit: Toolkit, window: Window) -> bool:
    if not toolkit.web or window.owner:
        return bool(root.children)
    pages = [node for node in root.walk() if node.role == "document" and node.children and "busy" not in node.states]
    if not pages or toolkit.has_text_nodes:
        return bool(pages)
    # Firefox sends a page's text and positions only after a client has first asked for some.
    nodes = [node for page in pages for node in page.walk()]
    worded = [node for node in nodes if node.role in ("text", "button", "link", "heading")]
    controls = [node for node in nodes if node.is_control and "offscreen" not in node.states]
    has_text = not worded or any(node.name for node in worded)
    is_placed = not controls or any(node.bounds for node in controls)
    return has_text and is_placed


def _has_title(candidates: list[TopLevel], top: TopLevel, window: Window) -> bool:
    """Whether this object's application has a window of that title, or the window is a dialog that has none."""
    return not window.title or any(is_titled(other, window) for other in candidates if other.peer == top.peer)


def _checked_ref(frame: Frame, ref: Hashable) -> Ref:
    if not isinstance(ref, Ref) or ref[:2] != frame.ref(m.ROOT)[:2]:
        raise Refused("stale_element", "the element has gone; read the window again")
    return ref


async def _first(frame: Frame, role: Role) -> Node | None:
    root = await Reader(frame, whole=False, cells=False).read([])
    outside_pages = [root]
    for node in outside_pages:
        if node.role == role:
            return node
        if node.role != "document":
            outside_pages += node.children
    return None
