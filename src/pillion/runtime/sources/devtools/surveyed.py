"""What a page's own survey adds to the platform's tree, and when it spares a read of that tree."""

import asyncio
from collections.abc import Hashable
from contextlib import suppress
from typing import Any

from pillion.backends.model import Unavailable
from pillion.input.geometry import Point, Rect
from pillion.runtime.sources.devtools import dom
from pillion.runtime.sources.devtools.page import Page, Viewport
from pillion.runtime.sources.devtools.pointed import are_alike, mark_pointed
from pillion.tree.node import FIELDS, Node

_SURVEY_SECONDS = 0.5
_LAG_SECONDS = 0.7
"""How long a browser's tree may be behind its page."""


class Surveyed:
    """Owns the page that one document of the platform's tree was found to be, its last survey, and its last tree."""

    def __init__(self, document: Hashable, page: Page) -> None:
        self.document, self.page = document, page
        self._survey: dict[str, Any] | None = None
        self._is_current = False
        self._kept: tuple[str, Node] | None = None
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
        self._kept = None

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
            same[0].value = dom.whole_characters(field["value"])
            same[0].states = same[0].states | {"focused"} if field["isFocused"] else same[0].states - {"focused"}
        if any(field["isFocused"] for field in fields):
            document.states -= {"focused"}
        return True


def _copied(node: Node) -> Node:
    copy = node.copy()
    copy.children = list(map(_copied, node.children))
    return copy
