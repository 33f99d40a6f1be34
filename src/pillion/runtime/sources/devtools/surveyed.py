"""What a page's own survey adds to the platform's tree, and when it spares a read of that tree."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from typing import Any, NamedTuple

from pillion.backends.model import Unavailable
from pillion.contract.errors import Refused
from pillion.input.geometry import Point, Rect
from pillion.runtime.sources.devtools import dom
from pillion.runtime.sources.devtools.page import Page, Viewport
from pillion.runtime.sources.devtools.pointed import are_alike, mark_pointed
from pillion.tree.node import FIELDS, Node

_SURVEY_SECONDS = 0.5
_LAG_SECONDS = 0.7
"""How long a browser's tree may be behind its page."""


class _Filled(NamedTuple):
    node: Node
    """As it was inspected before."""
    field: str
    window: Rect
    until: float


class Surveyed:
    """Owns the page that one document of the platform's tree was found to be, its last survey, and its last tree."""

    def __init__(self, document: Hashable, page: Page) -> None:
        self.document, self.page = document, page
        self._survey: dict[str, Any] | None = None
        self._is_current = False
        self._kept: tuple[str, Node] | None = None
        self._filled: _Filled | None = None
        self.on_top: set[tuple[Hashable, Point]] = set()
        """Elements found uncovered at these points since the page last changed. A long page is slow to hit-test."""

    async def survey(self) -> None:
        """A page that is busy or blocked keeps its last answer."""
        self._is_current = False
        edition = self._survey and self._survey["edition"]
        with suppress(Unavailable, TimeoutError):
            async with asyncio.timeout(_SURVEY_SECONDS):
                self._survey = await self.page.run("survey")
                self._is_current = True
        if not (self._survey and self._is_current and self._survey["edition"] == edition):
            self.on_top.clear()

    def viewport(self, area: Rect | None) -> Viewport | None:
        return self.page.viewport_of(self._survey["size"], area) if self._survey and area else None

    def mark(self, document: Node) -> None:
        if self._survey and (viewport := self.viewport(document.bounds)):
            mark_pointed(document, [dom.pointed(self.page, viewport, facts) for facts in self._survey["pointed"]])

    def keep(self, root: Node) -> None:
        """The tree was read during the last survey."""
        survey = self._survey if self._is_current else None
        self._kept = (survey["edition"], root) if survey and survey["quietSeconds"] > _LAG_SECONDS else None

    def forget_tree(self) -> None:
        self._kept = self._filled = None

    def note_filled(self, node: Node, field: str, window: Rect) -> None:
        self._filled = _Filled(node, field, window, time.monotonic() + _LAG_SECONDS)

    async def inspect(self, ref: Hashable, window: Rect, in_tree: Callable[[], Awaitable[Node]]) -> Node:
        """A field that was just filled has its state from the page, which is ahead of the platform's tree."""
        filled, facts = self._filled, None
        if filled and filled.node.ref == ref and time.monotonic() < filled.until:
            with suppress(Unavailable, Refused):
                facts = await self.page.run("filled", filled.field)
        if not (filled and facts):
            return await in_tree()
        node = filled.node.copy() if facts["isAlone"] and filled.window == window else await in_tree()
        _take_text(node, facts)
        node.states = node.states | {"invalid"} if facts["isInvalid"] else node.states - {"invalid"}
        node.selection = tuple(facts["selection"])
        return node

    async def kept_tree(self) -> Node | None:
        """With the present text and focus of its fields. None unless the page is otherwise as it was."""
        if self._kept is None:
            return None
        await self.survey()
        if not (self._kept and self._survey and self._is_current) or self._survey["edition"] != self._kept[0]:
            return None
        root = _copied(self._kept[1])
        document = next(node for node in root.walk() if node.ref == self.document)
        return root if self._update_fields(document, self._survey["fields"]) else None

    def _update_fields(self, document: Node, fields: list[dict[str, Any]]) -> bool:
        viewport = self.viewport(document.bounds)
        nodes = [node for node in document.walk() if node.role in FIELDS]
        for field in fields:
            same = [node for node in nodes if viewport and are_alike(node.bounds, viewport.to_screen(field["box"]))]
            if len(same) != 1:
                return False
            _take_text(same[0], field)
        if any(field["isFocused"] for field in fields):
            document.states -= {"focused"}
        return True


def _take_text(node: Node, field: dict[str, Any]) -> None:
    node.value = dom.whole_characters(field["value"])
    node.states = node.states | {"focused"} if field["isFocused"] else node.states - {"focused"}


def _copied(node: Node) -> Node:
    copy = node.copy()
    copy.children = list(map(_copied, node.children))
    return copy
