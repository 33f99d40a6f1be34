"""The part of the checked backend that wraps `Documents`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pillion.backends.model import Window
from pillion.backends.protocols import DocumentKind, Documents, Rewritten
from pillion.tree.node import Node
from pillion.tree.ranges import CellRange, Place, Sheet, Written


@dataclass(frozen=True, slots=True)
class CheckedDocuments:
    _inner: Documents
    _admit_reading: Callable[[Window], None]
    _admit_edit: Callable[[Window], None]

    def _to_read(self, window: Window) -> Documents:
        self._admit_reading(window)
        return self._inner

    def _to_edit(self, window: Window) -> Documents:
        self._admit_edit(window)
        return self._inner

    async def kind(self, window: Window) -> DocumentKind | None:
        return await self._to_read(window).kind(window)

    async def saved_at(self, window: Window) -> int | None:
        return await self._to_read(window).saved_at(window)

    async def cells(self, window: Window, sheet: str, area: CellRange | None, *, in_full: bool) -> Sheet:
        return await self._to_read(window).cells(window, sheet, area, in_full=in_full)

    async def cell_formats(self, window: Window, sheet: str, area: CellRange | None) -> list[tuple[str, str]]:
        return await self._to_read(window).cell_formats(window, sheet, area)

    async def has_content(self, window: Window, place: Place) -> bool:
        return await self._to_read(window).has_content(window, place)

    async def selected_cells(self, window: Window) -> list[Place]:
        return await self._to_read(window).selected_cells(window)

    async def select_cells(self, window: Window, sheet: str, areas: Sequence[CellRange], *, adds: bool) -> None:
        await self._to_edit(window).select_cells(window, sheet, areas, adds=adds)

    async def write_cells(self, window: Window, place: Place, rows: list[list[str]]) -> Written:
        return await self._to_edit(window).write_cells(window, place, rows)

    async def empty_cells(self, window: Window, place: Place) -> None:
        await self._to_edit(window).empty_cells(window, place)

    async def edition(self, window: Window) -> int:
        return await self._to_read(window).edition(window)

    async def paragraph_at_caret(self, window: Window) -> Node:
        return await self._to_read(window).paragraph_at_caret(window)

    async def shape_showing(self, window: Window, text: str, across: float, down: float) -> Node:
        return await self._to_read(window).shape_showing(window, text, across, down)

    async def rewrite(self, window: Window, node: Node | None, text: str) -> Rewritten:
        return await self._to_edit(window).rewrite(window, node, text)

    async def select_text(self, window: Window, start: tuple[Node, int], end: tuple[Node, int]) -> str:
        return await self._to_edit(window).select_text(window, start, end)

    async def selected_text(self, window: Window) -> str:
        return await self._to_read(window).selected_text(window)

    async def set_toolbar_value(self, window: Window, item: Node, value: str) -> None:
        await self._to_edit(window).set_toolbar_value(window, item, value)
