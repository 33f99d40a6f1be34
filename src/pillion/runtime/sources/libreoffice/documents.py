"""Implements `Documents`, by requests to the helper."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any

from pillion.backends.model import Unavailable, Window
from pillion.backends.protocols import DocumentKind, Rewritten
from pillion.contract.errors import Refused
from pillion.runtime.sources.libreoffice.helper_process import Helpers
from pillion.runtime.sources.libreoffice.nodes import TextRef, text_node
from pillion.tree.node import Node
from pillion.tree.ranges import MOST_CELLS, CellRange, Place, Sheet, Written


class LibreOfficeDocuments:
    def __init__(self, helpers: Helpers) -> None:
        self._helpers = helpers

    async def ask(self, window: Window, name: str, **arguments: object) -> Any:
        return await (await self._helpers.of(window)).ask(window, name, arguments, acts=False)

    async def act(self, window: Window, name: str, **arguments: object) -> Any:
        return await (await self._helpers.of(window)).ask(window, name, arguments, acts=True)

    async def helper_pid(self, window: Window) -> int:
        return (await self._helpers.of(window)).pid

    async def number(self, window: Window, ref: Hashable) -> int:
        with suppress(Unavailable):
            if isinstance(ref, TextRef) and ref.helper == await self.helper_pid(window):
                return ref.number
        raise Refused("stale_element", "the text has gone; read the window again")

    async def kind(self, window: Window) -> DocumentKind | None:
        with suppress(Unavailable):
            kind: DocumentKind = await self.ask(window, "kind")
            return kind
        return None

    async def saved_at(self, window: Window) -> int | None:
        written: int | None = await self.ask(window, "saved_at")
        return written

    async def cells(self, window: Window, sheet: str, area: CellRange | None, *, in_full: bool) -> Sheet:
        block = area and _block(area)
        read = await self.ask(window, "cells", sheet=sheet, block=block, most=MOST_CELLS, in_full=in_full)
        whole = _area(read["whole"])
        return Sheet(
            _area(read["block"]),
            read["shown"],
            gap="" if read["block"] == read["whole"] else f"the used range is {whole}; name a range to read further",
            name=read["sheet"],
            all_names=read["sheets"],
            false_numbers=read["false_numbers"],
            values=read["values"],
            formulas=read["formulas"],
        )

    async def cell_formats(self, window: Window, sheet: str, area: CellRange | None) -> list[tuple[str, str]]:
        groups = await self.ask(window, "cell_formats", sheet=sheet, block=area and _block(area))
        return [(ranges, words) for ranges, words in groups]

    async def selected_cells(self, window: Window) -> list[Place]:
        return [Place(sheet, _area(block)) for sheet, block in await self.ask(window, "selected_cells")]

    async def select_cells(self, window: Window, sheet: str, areas: Sequence[CellRange], *, adds: bool) -> None:
        await self.act(window, "select_cells", sheet=sheet, blocks=[*map(_block, areas)], adds=adds)

    async def write_cells(self, window: Window, place: Place, rows: list[list[str]]) -> Written:
        return Written(**await self.act(window, "write_cells", sheet=place.sheet, block=_block(place.area), rows=rows))

    async def empty_cells(self, window: Window, place: Place) -> None:
        await self.act(window, "empty_cells", sheet=place.sheet, block=_block(place.area))

    async def has_content(self, window: Window, place: Place) -> bool:
        return bool(await self.ask(window, "has_content", sheet=place.sheet, block=_block(place.area)))

    async def edition(self, window: Window) -> int:
        return int(await self.ask(window, "edition"))

    async def paragraph_at_caret(self, window: Window) -> Node:
        return text_node(await self.helper_pid(window), await self.ask(window, "paragraph_at_caret"))

    async def shape_showing(self, window: Window, text: str, across: float, down: float) -> Node:
        part = await self.ask(window, "shape_showing", text=text, across=across, down=down)
        return text_node(await self.helper_pid(window), part)

    async def rewrite(self, window: Window, node: Node | None, text: str) -> Rewritten:
        number = node and await self.number(window, node.ref)
        helper = await self.helper_pid(window)
        done = await self.act(window, "rewrite", number=number, new=text)
        return Rewritten([TextRef(helper, number) for number in done["numbers"]], done["text"], done["notes"])

    async def select_text(self, window: Window, start: tuple[Node, int], end: tuple[Node, int]) -> str:
        first = await self.number(window, start[0].ref)
        last = await self.number(window, end[0].ref)
        return str(await self.act(window, "select_text", first=first, start=start[1], last=last, end=end[1]))

    async def selected_text(self, window: Window) -> str:
        return str(await self.ask(window, "selected_text"))

    async def set_toolbar_value(self, window: Window, item: Node, value: str) -> None:
        await self.act(window, "set_toolbar_value", label=item.name, value=value)


def _block(area: CellRange) -> list[int]:
    return [area.rows[0], area.columns[0], area.rows[-1], area.columns[-1]]


def _area(block: list[int]) -> CellRange:
    top, left, bottom, right = block
    return CellRange(range(top, bottom + 1), range(left, right + 1))
