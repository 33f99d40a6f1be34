"""LibreOffice."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from pillion.backends.model import Reveal
from pillion.input.gestures import Text
from pillion.runtime.actions.action import Action
from pillion.runtime.actions.focus import focus
from pillion.runtime.actions.keys import edit, steer_focused
from pillion.runtime.actions.scrolling import is_shown
from pillion.runtime.actions.settling import Aftermath
from pillion.runtime.actions.verdict import Done, secured
from pillion.runtime.apps.gtk import Gtk
from pillion.runtime.controls.cell import GridCell, SheetCell
from pillion.runtime.controls.control import Control
from pillion.runtime.controls.text import TextField
from pillion.tree.node import Node


class LibreOffice(Gtk):
    opens_editor_on_typing = True

    async def better_kind(self, action: Action, node: Node, kind: type[Control]) -> type[Control]:
        if kind is SheetCell:
            return _CalcCell
        if kind is GridCell:
            return _DocumentCell
        if kind is TextField and any(holder.role == "toolbar" for holder in await action.holders(node)):
            return _ToolbarField
        return await super().better_kind(action, node, kind)


class _CalcCell(SheetCell):
    async def prepare_for_pointer(self) -> None:
        """Calc may move its cursor to a cell without scrolling there, until a key moves the cursor."""
        action = self.action
        if is_shown(self.node) or not await action.ladder.operate(Reveal(self.node)):
            return
        if not is_shown(await action.inspect(self.node)):
            keys = steer_focused(action)
            await keys.press("Down")
            await keys.press("Up")


class _DocumentCell(GridCell):
    async def openers(self) -> list[Callable[[], Awaitable[None]]]:
        """Keys for it would act on the whole table, or on the slide."""
        return []


class _ToolbarField(TextField):
    """It applies its text on Return. Without the focus, it goes back to what the selection has."""

    async def write(self, value: str) -> Done:
        self.refuse_if_read_only()
        await self.action.ladder.require(Text(" "))
        await focus(self.action, self.target)
        return await super().write(value)

    async def submit(self, written: Done) -> Done:
        return await self.commit(written)

    async def commit(self, written: Done) -> Done:
        expected = written.expected and await secured(self.action, written.expected)
        await self.refresh()
        await (self.editor or await edit(self.action, self.target)).enter()
        return replace(written, expected=expected, aftermath=Aftermath(has_more_effects=True))
