"""The cells of spreadsheets, and those of other tables, which open an editor."""

from collections.abc import Awaitable, Callable, Hashable
from contextlib import AsyncExitStack, suppress
from functools import partial

from pillion.backends.model import SetValue, Unavailable
from pillion.contract.errors import PillionError, Refused
from pillion.input.gestures import Text
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.actions.expectations import Expectation, Finding, Follower, compare, saying, value_of
from pillion.runtime.actions.keys import edit, escape, steer
from pillion.runtime.actions.pressing import click_on, has_pointer
from pillion.runtime.actions.scrolling import is_shown
from pillion.runtime.actions.settling import Aftermath
from pillion.runtime.actions.verdict import Done, secured
from pillion.runtime.controls.cell_range import sole_writer, write_range
from pillion.runtime.controls.control import Control
from pillion.runtime.controls.popup import Popups
from pillion.runtime.controls.text import TextField
from pillion.runtime.waiting import REACTION_SECONDS, found
from pillion.tree.node import Node
from pillion.tree.outline import Item
from pillion.tree.prune import clean
from pillion.tree.ranges import Place, is_error, loses_as_number, parse_range
from pillion.tree.render import quote
from pillion.tree.values import holds_entry, same_value, takes_text


class Cell(Control):
    """Its edit ends with Return by itself."""

    async def submit(self, written: Done) -> Done:
        return written


class SheetCell(Cell):
    async def write(self, value: str) -> Done:
        action = self.action
        area = parse_range(self.node.name)
        if area and ("\t" in value or "\n" in value or await action.call.documents(action.window, "sheets")):
            return await write_range(action, Place("", area), value, self.label)
        self.refuse_if_read_only()
        is_lossy = loses_as_number(value)
        await self._enter(f"'{value}" if is_lossy else value)
        if is_lossy:
            kept = value_of(action, self.target, lambda now: now.value == value and now.number is None, None)
            return Done(f"set {self.label}", saying(kept, " as text, since a number would lose a part of it"))
        entered = value_of(action, self.target, lambda now: _holds(now, value), None if value[:1] == "=" else value)
        await secured(action, entered)
        await self.refresh()
        aftermath = Aftermath(cell=self.target.item)
        return Done(f"set {self.label}", self._unless_flawed(entered, value), aftermath)

    async def _enter(self, text: str) -> None:
        action = self.action
        if await action.ladder.operate(SetValue(self.node, text)):
            return
        await action.ladder.require(Text(text))
        async with sole_writer():
            editor = await edit(action, self.target)
            await editor.type(text)
            # Delete empties the cell, or drops the completion that a spreadsheet has offered.
            await editor.delete("Delete")
            await editor.enter()
            await action.reads_back(self.node, lambda now: "focused" not in now.states, REACTION_SECONDS)

    def _flaw(self, now: Node, value: str) -> str:
        """What keeps an entry that the cell has taken from being confirmed, if anything."""
        if value.startswith("=") and (not now.value or is_error(now.value)):
            return f", but its formula gives {quote(now.value, 40) if now.value else 'nothing, or an error'}"
        if self.action.traits.holds_number_as_text(now, value):
            return ", which holds it as text; write the number as the app's locale does"
        return ", of whose formula only the start can be read back" if now.formula.endswith("…") else ""

    def _unless_flawed(self, entered: Expectation, value: str) -> Expectation:
        async def look() -> Finding:
            finding = await entered.look()
            flaw = finding.state != "unmet" and self._flaw(await self.action.inspect(self.node), value)
            return Finding("flawed", flaw) if flaw else finding

        return Expectation(look)


class GridCell(Cell):
    """Text goes only into an editor that has opened over the cell. Without one, Delete or Return could do anything."""

    def __init__(self, action: Action, target: Target) -> None:
        super().__init__(action, target)
        self._popups = Popups(action)
        self._heard: Callable[[], list[Hashable]] = list

    async def write(self, value: str) -> Done:
        if "\n" in value or "\t" in value:
            raise Refused("invalid_argument", "this cell takes one line")
        self.refuse_if_read_only()
        action = self.action
        expected = self._showing(value)
        if "editable" in self.node.states and await action.ladder.operate(SetValue(self.node, value)):
            return Done(f"set {self.label}", expected)
        await action.ladder.require(Text(value))
        editor = await self._open_editor()
        try:
            await self.enter(editor, value)
        except PillionError:
            await self._cancel(editor)
            raise
        return Done(f"set {self.label}", expected)

    async def enter(self, editor: Target, value: str) -> None:
        field = TextField(self.action, editor)
        await field.retype(value)
        if typed := field.expectation(value):
            await secured(self.action, typed)
        assert field.editor is not None
        await field.editor.enter()

    async def openers(self) -> list[Callable[[], Awaitable[None]]]:
        """What may open its editor, in order. Outside a page, a double click would run the row's command."""
        if await self.action.is_in_page(self.node) and await has_pointer(self.action):
            return [self._press_f2_in_page, partial(click_on, self.action, self.target, 2)]
        return [self._press_f2]

    async def _press_f2(self) -> None:
        await (await steer(self.action, self.target)).press("F2")

    async def _press_f2_in_page(self) -> None:
        """A cell that takes no focus may still take a double click."""
        try:
            await self._press_f2()
        except Refused as refusal:
            if refusal.code != "unsupported":
                raise

    async def _open_editor(self) -> Target:
        action = self.action
        async with AsyncExitStack() as scope:
            if action.call.backend.hear_focus and not await action.is_in_page(self.node):
                with suppress(Unavailable):
                    self._heard = await scope.enter_async_context(action.call.backend.hear_focus(action.window))
            await self._popups.expect()
            for opener in await self.openers():
                await opener()
                if editor := await found(self._editor, REACTION_SECONDS, action.observer.wake):
                    return Target(f"the editor of {self.label}", editor)
        raise Refused("unsupported", f"{self.label} opens no editor for its text")

    async def _editor(self) -> Item | None:
        refs = [*self._heard(), *(item.node.ref for item in await self._popups.news() if takes_text(item.node))]
        for ref in refs:
            with suppress(Refused):
                item = Item(await self.action.inspect(Node(ref, "text_field")), 0)
                if takes_text(item.node) and item.node.role != "cell" and await self._is_over_cell(item):
                    return item
        return None

    async def _is_over_cell(self, item: Item) -> bool:
        with suppress(Refused):
            editor = (await self.action.inspect(item.node)).bounds
            cell = (await self.action.inspect(self.node)).bounds or self.node.bounds
            return bool(editor and cell and editor.overlap(cell) and editor.y <= cell.center.y < editor.bottom)
        return False

    async def _cancel(self, editor: Target) -> None:
        with suppress(Refused):
            if is_shown(await self.action.inspect(editor.element)):
                await escape(self.action)

    def _showing(self, value: str) -> Expectation:
        """The cell shows the text, and its editor has gone."""
        follower = Follower(self.action, self.target)
        old = _text_of(self.node)
        known = {item.node.ref for item in self.action.finder.known}

        async def look() -> Finding:
            live = await follower.now()
            items = (await self.action.snapshot()).items
            news = [item for item in items if item.node.ref not in known and takes_text(item.node)]
            if any([await self._is_over_cell(item) for item in news]):
                return Finding("unmet", f"the editor of {self.label} is still open")
            if live is None:
                return Finding("unmet", f"{self.label} has gone")
            shown = _text_of(next((item.node for item in items if item.node.ref == live.ref), live))
            return compare(value, old, shown) or Finding("unmet", f"{self.label} shows {quote(shown, 80)}")

        return Expectation(look)


def _holds(cell: Node, value: str) -> bool:
    is_entry = value.startswith("=") or (cell.number is not None and not cell.formula)
    return same_value(cell, value) or (is_entry and holds_entry(cell, value))


def _text_of(cell: Node) -> str:
    return clean(cell.name if cell.value is None else cell.value)
