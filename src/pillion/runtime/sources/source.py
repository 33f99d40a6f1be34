"""The base of every source."""

from collections.abc import Hashable
from dataclasses import replace

from pillion.backends.model import ANYTHING, Operation, Seeking, Unavailable, Window
from pillion.backends.protocols import Accessibility, Backend, Cover
from pillion.input.geometry import Point, Rect
from pillion.tree.node import Node
from pillion.tree.ranges import CellRange, Sheet


class Source:
    """Offers a tree or operations for some windows, or for parts of them, on top of the backend `below` it.

    Every method passes its request down. A subclass overrides those that it can answer, and decides for each window and
    each element whether to do so. A source that also delivers input replaces `input` in `backend()`.
    """

    def __init__(self, below: Backend) -> None:
        self.below = below

    def backend(self) -> Backend:
        """The backend below, with this source on top."""
        return replace(self.below, accessibility=self)

    async def read(self, window: Window, *, whole: bool = False, seeking: Seeking = ANYTHING) -> Node:
        return await self._tree.read(window, whole=whole, seeking=seeking)

    async def inspect(self, window: Window, ref: Hashable) -> Node:
        return await self._tree.inspect(window, ref)

    async def entries(self, window: Window, parent: Node | None) -> list[Node]:
        return await self._tree.entries(window, parent)

    async def cell(self, window: Window, row: int, column: int) -> Node | None:
        return await self._tree.cell(window, row, column)

    async def apply(self, window: Window, operation: Operation) -> None:
        await self._tree.apply(window, operation)

    async def cover(self, window: Window, node: Node, at: Point, *, exact: bool) -> Cover | None:
        return await self._tree.cover(window, node, at, exact=exact)

    async def text_bounds(self, window: Window, ref: Hashable, phrase: str) -> Rect | None:
        return await self._tree.text_bounds(window, ref, phrase)

    async def cells(self, window: Window, area: CellRange | None) -> Sheet | None:
        return await self._tree.cells(window, area)

    async def text_format(self, window: Window, ref: Hashable) -> list[tuple[str, str]]:
        return await self._tree.text_format(window, ref)

    async def commands(self, window: Window) -> list[Node]:
        return await self._tree.commands(window)

    @property
    def _tree(self) -> Accessibility:
        if self.below.accessibility is None:
            raise Unavailable("this desktop gives pictures only")
        return self.below.accessibility
