"""Chooses, for each request, between the platform's tree and DevTools."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Hashable
from contextlib import suppress
from functools import partial

from pillion.backends.model import ANYTHING, Operation, Press, ScrollRows, Seeking, Unavailable, Window
from pillion.backends.protocols import Backend, Cover
from pillion.contract.errors import Refused
from pillion.input.geometry import Point, Rect
from pillion.input.gestures import Click
from pillion.runtime.sources.devtools import dom
from pillion.runtime.sources.devtools.browsers import Browsers
from pillion.runtime.sources.devtools.dom import DomRef
from pillion.runtime.sources.devtools.endpoints import is_chromium
from pillion.runtime.sources.devtools.page import Page, Viewport
from pillion.runtime.sources.devtools.surveyed import Surveyed
from pillion.runtime.sources.source import Source
from pillion.runtime.waiting import poll
from pillion.tree.lines import area_of
from pillion.tree.node import Node
from pillion.tree.outline import flatten
from pillion.tree.prune import prune
from pillion.tree.query import search

_FRESH_SECONDS = 0.5
"""How long a tree that no action has followed still tells which page shows, and where the focus is."""
_CACHED_WINDOWS = 8


class DevToolsSource(Source):
    """Owns the platform's latest tree of each Chromium window, against which a binding is checked."""

    def __init__(self, below: Backend, browsers: Browsers) -> None:
        super().__init__(below)
        self.browsers = browsers
        self._trees = OrderedDict[int, tuple[float, Node | None]]()
        self._bindings: dict[int, Surveyed] = {}

    async def platform_tree(self, window: Window) -> Node | None:
        if window.id not in self._trees or time.monotonic() > self._trees[window.id][0] + _FRESH_SECONDS:
            with suppress(Unavailable):
                await self._read_below(window)
        return self._trees[window.id][1]

    def note_action(self, window: Window, *, stays_in_page: bool = False) -> None:
        """One that `stays_in_page` can open nothing of the browser's own."""
        self.browsers.refuse_while_asking(window)
        self._trees.pop(window.id, None)
        for page in self.browsers.pages_of(window):
            page.requests.note_step()
        if not stays_in_page and (binding := self._bindings.get(window.id)):
            binding.forget_tree()

    def note_filled(self, window: Window, node: Node, field: str) -> None:
        if binding := self._bindings.get(window.id):
            binding.note_filled(node, field, window.bounds)

    async def page(self, window: Window) -> Page:
        """The page that the window shows now. Raises `Unavailable` unless that is certain."""
        await self.browsers.of(window)
        return await self._page_in(window, await self.platform_tree(window))

    def bound_page(self, window: Window) -> Page:
        """The page that the window's last tree showed."""
        if not self.browsers.connected(window):
            raise Unavailable("the browser is not connected")
        return self._binding(window).page

    def _binding(self, window: Window) -> Surveyed:
        """Another session's read may drop it at any await."""
        if window.id not in self._bindings:
            raise Unavailable("the window is bound to no page")
        return self._bindings[window.id]

    async def has_platform_tree(self, window: Window) -> bool:
        """A window that has had one keeps it."""
        return window.id in self._bindings or await self.platform_tree(window) is not None

    async def _page_in(self, window: Window, root: Node | None) -> Page:
        url = _document(root).url if root else ""
        binding = self._bindings.get(window.id)
        if (
            root
            and binding
            and binding.document == _document(root).ref
            and binding.page in self.browsers.pages_of(window)
        ):
            binding.page.window = window
            return binding.page
        # An action may have changed the title since the window was listed.
        now = next((own for own in await self.below.windows.all() if own.id == window.id), window)
        page = await (await self.browsers.of(window)).page(now, url)
        if root:
            self._bindings[window.id] = Surveyed(_document(root).ref, page)
        return page

    async def element(self, window: Window, node: Node) -> tuple[Page, object]:
        """The element's page, and what `page.js` finds it by: its id, or else its box and its name."""
        if isinstance(node.ref, DomRef):
            return await self._page_of(window, node.ref), node.ref.id
        await self.browsers.of(window)
        page, viewport = await self._placed(window, root := await self.platform_tree(window))
        if not (node.bounds and root and any(own.ref == node.ref for own in _document(root).walk())):
            raise Unavailable("the element is not in the visible part of the page")
        return page, {"box": viewport.to_page(node.bounds), "name": node.name}

    async def read(self, window: Window, *, whole: bool = False, seeking: Seeking = ANYTHING) -> Node:
        if not is_chromium(window.app.executable):
            return await super().read(window, whole=whole, seeking=seeking)
        if whole and seeking.text:
            with suppress(Unavailable):
                return await self._search(window, seeking.text)
        try:
            return await self._read_with_survey(window, whole=whole, seeking=seeking)
        except Unavailable as no_tree:
            self._remember(window, None)
            self._bindings.pop(window.id, None)
            # A page may be replaced in the middle of a read, and a window's title follows a moment after its page's.
            with suppress(Unavailable):
                await self.browsers.of(window)
                async for _ in poll(_FRESH_SECONDS):
                    with suppress(Unavailable):
                        return await dom.read(await self.page(window), whole=whole)
            raise no_tree

    async def inspect(self, window: Window, ref: Hashable) -> Node:
        if isinstance(ref, DomRef):
            try:
                return await dom.inspect(await self._page_of(window, ref), ref)
            except Unavailable as reason:
                raise Refused("stale_element", f"{reason}; read the window again") from None
        in_tree, binding = partial(super().inspect, window, ref), self._bindings.get(window.id)
        node = await (binding.inspect(ref, window.bounds, in_tree) if binding else in_tree())
        if node.is_colour:
            with suppress(Unavailable):
                page, element = await self.element(window, node)
                node.value = await page.run("colour", element)
        return node

    async def entries(self, window: Window, parent: Node | None) -> list[Node]:
        if parent and isinstance(parent.ref, DomRef):
            return await dom.entries(await self._page_of(window, parent.ref), parent.ref)
        return await super().entries(window, parent)

    async def apply(self, window: Window, operation: Operation) -> None:
        node = operation.node
        if not isinstance(node.ref, DomRef):
            if isinstance(operation, ScrollRows):
                with suppress(Unavailable):
                    return await self._scroll_rows(window, operation)
            self.note_action(window)
            return await super().apply(window, operation)
        self.note_action(window)
        if isinstance(operation, Press) and node.bounds:
            at = node.bounds.center
            has_pointer = "targeted" in await self.below.input.routes(window, Click(at))
            if has_pointer and not await self.cover(window, node, at, exact=True):
                raise Unavailable("a page can tell a script's click from the pointer's")
        return await dom.apply(await self._page_of(window, node.ref), node.ref, operation)

    async def _scroll_rows(self, window: Window, step: ScrollRows) -> None:
        """The platform's tree scrolls only by pages."""
        await self.browsers.of(window)
        place = area_of(list(step.node.walk()))
        if not step.pixels or place is None or "offscreen" in step.node.states:
            raise Unavailable("the row is not in view")
        page, viewport = await self._placed(window, await self.platform_tree(window))
        await page.act("scrollRows", viewport.to_page(place.center), 0, step.pixels)

    async def cover(self, window: Window, node: Node, at: Point, *, exact: bool) -> Cover | None:
        if isinstance(node.ref, DomRef):
            return await dom.cover(await self._page_of(window, node.ref), node.ref, at, exact=exact)
        binding = self._bindings.get(window.id)
        if binding and not exact and (node.ref, at) in binding.on_top:
            return None
        is_tree_at_hand = window.id in self._trees
        may_ask_page = (exact or is_tree_at_hand) and self.browsers.connected(window)
        root = await self.platform_tree(window) if may_ask_page else None
        # Only the platform knows of the browser's own prompts, and only it can name a cover in its tree.
        if root and not has_prompt(root):
            with suppress(Unavailable):
                (page, element), (_, viewport) = await self.element(window, node), await self._placed(window, root)
                if await page.run("isOnTop", element, *viewport.to_page(at)):
                    self._binding(window).on_top.add((node.ref, at))
                    return None
        return await super().cover(window, node, at, exact=exact)

    async def text_bounds(self, window: Window, ref: Hashable, phrase: str) -> Rect | None:
        if isinstance(ref, DomRef):
            return await dom.text_bounds(await self._page_of(window, ref), ref, phrase)
        return await super().text_bounds(window, ref, phrase)

    async def text_format(self, window: Window, ref: Hashable) -> list[tuple[str, str]]:
        if isinstance(ref, DomRef):
            return await dom.text_format(await self._page_of(window, ref), ref)
        return await super().text_format(window, ref)

    async def _read_with_survey(self, window: Window, *, whole: bool, seeking: Seeking) -> Node:
        """The page is asked while its tree is read."""
        earlier = self._bindings.get(window.id)
        if earlier and seeking.may_reuse and (root := await earlier.kept_tree()):
            self._remember(window, root)
            return root
        surveying = asyncio.ensure_future(earlier.survey() if earlier else asyncio.sleep(0))
        try:
            root = await (super().read(window, whole=True, seeking=seeking) if whole else self._read_below(window))
            await surveying
        finally:
            surveying.cancel()
        with suppress(Unavailable):
            await self.browsers.of(window)
            await self._page_in(window, root)
            if (binding := self._binding(window)) is not earlier:
                await binding.survey()
            binding.mark(_document(root))
            if not whole and not has_prompt(root):
                binding.keep(root)
        return root

    async def _read_below(self, window: Window) -> Node:
        root = None
        try:
            root = await super().read(window)
        finally:
            self._remember(window, root)
        return root

    def _remember(self, window: Window, root: Node | None) -> None:
        self._trees[window.id] = time.monotonic(), root
        self._trees.move_to_end(window.id)
        if len(self._trees) > _CACHED_WINDOWS:
            self._bindings.pop(self._trees.popitem(last=False)[0], None)

    async def _search(self, window: Window, text: str) -> Node:
        """The platform's tree, read only where the DOM has the text. That the text is absent is never decided here."""
        await self.browsers.of(window)
        # An old tree will do, since the new one is checked to show the same page.
        earlier = self._trees[window.id][1] if window.id in self._trees else await self.platform_tree(window)
        page, viewport = await self._placed(window, earlier)
        if boxes := await page.run("areasOf", text):
            root = await super().read(window, whole=True, seeking=Seeking(text, tuple(map(viewport.to_screen, boxes))))
            if earlier and _document(root).ref == _document(earlier).ref and search(flatten(prune(root)), text):
                self._binding(window).mark(_document(root))
                return root
        raise Unavailable("the DOM doesn't tell where the text is")

    async def _placed(self, window: Window, root: Node | None) -> tuple[Page, Viewport]:
        page = await self._page_in(window, root)
        area = root and _document(root).bounds
        if not area or (viewport := self._binding(window).viewport(area) or await page.viewport(area)) is None:
            raise Unavailable("the page's place on the screen is not known")
        return page, viewport

    async def _page_of(self, window: Window, ref: DomRef) -> Page:
        async for _ in poll(_FRESH_SECONDS):
            with suppress(Unavailable):
                if (page := await self.page(window)).target == ref.target:
                    return page
                break
        raise Refused("stale_element", "the window shows another page; read it again")


def has_prompt(node: Node) -> bool:
    """Whether the browser shows a dialog, a bubble or a menu of its own."""
    is_open_menu = node.role == "menu" and bool(node.children)
    return node.role != "document" and (
        node.role in ("dialog", "alert") or is_open_menu or any(map(has_prompt, node.children))
    )


def _document(root: Node) -> Node:
    """The one page in a platform's tree. A side panel or a split view makes two."""

    def outermost(node: Node) -> list[Node]:
        return [node] if node.role == "document" else [page for child in node.children for page in outermost(child)]

    pages = [page for page in outermost(root) if ".top-chrome/" not in page.url]
    if len(pages) != 1 or not pages[0].url:
        raise Unavailable("the window doesn't show exactly one page")
    return pages[0]
