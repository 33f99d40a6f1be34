"""The trees by which the policy judges a call."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from pillion.backends.model import ANYTHING, Seeking, Unavailable, Window
from pillion.backends.protocols import Accessibility
from pillion.runtime.enforcement.checks import Checks
from pillion.runtime.enforcement.urls import admit_pages, admit_without_tree
from pillion.tree.node import Node


class CheckedTrees:
    """Applies the URL rules to every tree that a call reads, and keeps the last tree of each window.

    The other checks reuse that tree, so they seldom need a read of their own. For that they have the `exact` sources.
    """

    def __init__(
        self, checks: Checks, exact: Accessibility | None, translations: Callable[[Window, str], frozenset[str]]
    ) -> None:
        self._checks, self.exact = checks, exact
        self._translations = translations
        self._last: dict[int, Node | None] = {}
        self._acted_on: set[int] = set()
        self._reading = defaultdict[int, asyncio.Lock](asyncio.Lock)

    async def read(self, source: Accessibility, window: Window, whole: bool, seeking: Seeking) -> Node:
        async with self._reading[window.id]:
            return await self._read(source, window, whole, seeking)

    async def last(self, window: Window, *, fresh: bool = False) -> Node | None:
        """None if the window has no tree. A `fresh` one was read after the call's last step, so its focus is right."""
        async with self._reading[window.id]:
            if window.id not in self._last or (fresh and window.id in self._acted_on):
                with suppress(Unavailable):
                    await self._read(self.exact, window, False, ANYTHING)
            return self._last[window.id]

    def note_action(self, window: Window) -> None:
        self._acted_on.add(window.id)

    async def _read(self, source: Accessibility | None, window: Window, whole: bool, seeking: Seeking) -> Node:
        self._last.pop(window.id, None)
        self._acted_on.discard(window.id)
        try:
            if source is None:
                raise Unavailable("this desktop gives pictures only")
            root = await source.read(window, whole=whole, seeking=seeking)
        except Unavailable as reason:
            self._note_no_tree(window, str(reason))
            raise
        if "ocr" in root.states:
            self._note_no_tree(window, root.name)
        else:
            admit_pages(self._checks, window, root, partial(self._translations, window))
            # A search may leave parts of the tree out.
            self._last |= {} if seeking.text else {window.id: root}
        return root

    def _note_no_tree(self, window: Window, reason: str) -> None:
        admit_without_tree(self._checks, window, reason)
        self._last[window.id] = None
