"""Puts what a document really holds into its window's tree, which only describes the screen."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace

from pillion.backends.linux.atspi.sheets import SHEET, fill_sheet, place_of_cell
from pillion.backends.model import ANYTHING, Focus, Operation, Reveal, Seeking, Unavailable, Window
from pillion.backends.protocols import TOOLBAR_VALUE, Backend, Cover
from pillion.input.geometry import Point, Rect
from pillion.runtime.sources.libreoffice.documents import LibreOfficeDocuments
from pillion.runtime.sources.libreoffice.helper_process import Helpers
from pillion.runtime.sources.libreoffice.nodes import Builder, TextRef, text_node
from pillion.runtime.sources.source import Source
from pillion.tree.node import Node
from pillion.tree.prune import clean
from pillion.tree.ranges import CellRange, Sheet


class LibreOfficeSource(Source):
    def __init__(self, below: Backend, helpers: Helpers) -> None:
        super().__init__(below)
        self._documents = LibreOfficeDocuments(helpers)

    def backend(self) -> Backend:
        return replace(super().backend(), documents=self._documents)

    async def read(self, window: Window, *, whole: bool = False, seeking: Seeking = ANYTHING) -> Node:
        root = await super().read(window, whole=whole, seeking=seeking)
        with suppress(Unavailable):
            kind = await self._documents.kind(window)
            document = next((node for node in root.walk() if node.role == "document"), None)
            if kind is None or document is None:
                return root
            await self._add_toolbar_values(window, root)
            if kind == "sheets":
                await self._fill_sheet(window, document, whole=whole)
            elif whole:
                await self._fill_document(window, document, "prose" if kind == "text" else "slides")
                _demote_panes(root, document)
        return root

    async def inspect(self, window: Window, ref: Hashable) -> Node:
        if isinstance(ref, TextRef):
            part = await self._documents.ask(window, "text", number=await self._documents.number(window, ref))
            return text_node(ref.helper, part)
        node = await super().inspect(window, ref)
        with suppress(Unavailable):
            if node.role in ("button", "group") and node.name:
                _show_value(node, await self._documents.ask(window, "toolbar_values"))
            await self._correct_cell(window, node)
        return node

    async def cell(self, window: Window, row: int, column: int) -> Node | None:
        node = await super().cell(window, row, column)
        with suppress(Unavailable):
            if node:
                await self._correct_cell(window, node)
        return node

    async def cells(self, window: Window, area: CellRange | None) -> Sheet | None:
        if await self._documents.kind(window) == "sheets":
            return await self._documents.cells(window, "", area, in_full=False)
        return await super().cells(window, area)

    async def apply(self, window: Window, operation: Operation) -> None:
        ref = operation.node.ref
        if not isinstance(ref, TextRef):
            await super().apply(window, operation)
        elif isinstance(operation, Focus | Reveal):
            await self._documents.act(window, "go_to", number=await self._documents.number(window, ref))
        else:
            raise Unavailable("it is not on screen")

    async def cover(self, window: Window, node: Node, at: Point, *, exact: bool) -> Cover | None:
        return None if isinstance(node.ref, TextRef) else await super().cover(window, node, at, exact=exact)

    async def text_bounds(self, window: Window, ref: Hashable, phrase: str) -> Rect | None:
        return None if isinstance(ref, TextRef) else await super().text_bounds(window, ref, phrase)

    async def text_format(self, window: Window, ref: Hashable) -> list[tuple[str, str]]:
        return [] if isinstance(ref, TextRef) else await super().text_format(window, ref)

    async def _add_toolbar_values(self, window: Window, root: Node) -> None:
        values = await self._documents.ask(window, "toolbar_values")
        for toolbar in (node for node in root.walk() if node.role == "toolbar"):
            for node in toolbar.walk():
                if all(part.role == "group" for part in list(node.walk())[1:]):
                    _show_value(node, values)

    async def _fill_sheet(self, window: Window, document: Node, *, whole: bool) -> None:
        table = next((node for node in document.walk() if node.kind == SHEET), None)
        if table is None:
            return
        in_view = {(row, column): text for row, column, text in await self._documents.ask(window, "cells_in_view")}
        beyond = {}
        table.gap = ""
        if whole:
            used = await self._documents.cells(window, "", None, in_full=False)
            beyond = used.filled_cells()
            table.gap = used.gap
        table.partial = bool(table.gap)
        fill_sheet(table, in_view, beyond)

    async def _fill_document(self, window: Window, document: Node, request: str) -> None:
        parts = await self._documents.ask(window, request)
        on_screen = {text.replace("\ufffc", "") for node in document.walk() for text in _texts_of(node)}
        document.children = Builder(await self._documents.helper_pid(window), on_screen).nodes(parts)
        document.partial = False
        document.unread = 0

    async def _correct_cell(self, window: Window, node: Node) -> None:
        if (place := place_of_cell(node)) is None:
            return
        row, column = place
        area = CellRange(range(row, row + 1), range(column, column + 1))
        sheet = await self._documents.cells(window, "", area, in_full=True)
        stored = sheet.values[0][0]
        node.value = sheet.rows[0][0]
        node.formula = sheet.formulas[0][0]
        node.number = stored if isinstance(stored, float) else None


def _demote_panes(root: Node, document: Node) -> None:
    """The pane that lists the slides calls itself a document too, but holds none of their content."""
    for node in root.walk():
        if node.role == "document" and node is not document:
            node.role = "list"
            node.partial = False


def _texts_of(node: Node) -> list[str]:
    return [text for text in (node.name, node.value, node.marked) if text]


def _show_value(node: Node, values: dict[str, tuple[str, bool]]) -> None:
    """A button tells no colour, and LibreOffice 25.2 gives only an empty group for a toolbar's field."""
    value, is_colour = values.get(clean(node.name), (None, False))
    if is_colour and node.role == "button":
        node.is_colour = True
        node.value = value or None
    elif value is not None and not is_colour and node.role == "group":
        node.role = "combo_box"
        node.kind = TOOLBAR_VALUE
        node.value = value
        node.children = []
