"""LibreOffice."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from pillion.backends.model import NO_DOCUMENT_API, Reveal
from pillion.backends.protocols import TOOLBAR_VALUE
from pillion.contract.errors import Refused
from pillion.input.gestures import Text
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.actions.expectations import value_of
from pillion.runtime.actions.focus import focus
from pillion.runtime.actions.keys import edit, in_sheet, steer_focused
from pillion.runtime.actions.scrolling import is_shown
from pillion.runtime.actions.settling import Aftermath
from pillion.runtime.actions.verdict import Done, secured
from pillion.runtime.apps.gtk import Gtk
from pillion.runtime.controls.cell import GridCell, SheetCell
from pillion.runtime.controls.choice import DropDown
from pillion.runtime.controls.control import Control
from pillion.runtime.controls.document_text import DocumentText, ParagraphOnScreen, ShapeOnScreen
from pillion.runtime.controls.saving import SaveButton
from pillion.runtime.controls.text import TextField
from pillion.tree.node import Node
from pillion.tree.values import number_in


class LibreOffice(Gtk):
    opens_editor_on_typing = True
    has_document_api = True
    pastes_rows = False

    def holds_number_as_text(self, cell: Node, written: str) -> bool:
        return bool(number_in(written)) and cell.number is None and cell.value == written

    async def to_set(self, action: Action, target: Target, value: str) -> Control:
        node = target.element
        if not await _is_text_of_document(action, node):
            return await super().to_set(action, target, value)
        if documents := await action.call.documents(action.window, "slides"):
            if node.role == "document":
                raise Refused("unsupported", "a slide has no one text; set that of a shape")
            return (DocumentText if node.is_of_document else ShapeOnScreen)(action, target, documents)
        if documents := await action.call.documents(action.window, "text"):
            if node.is_of_document or node.role == "document":
                return DocumentText(action, target, documents)
            if node.shares_selection:
                return ParagraphOnScreen(action, target, documents)
        elif node.is_rich or node.role == "document":
            raise Refused("unsupported", f"setting {target.label} could lose its formats or notes; {NO_DOCUMENT_API}")
        return await super().to_set(action, target, value)

    async def better_kind(self, action: Action, node: Node, kind: type[Control]) -> type[Control]:
        if kind is DropDown and node.kind == TOOLBAR_VALUE:
            return _ToolbarValue
        if kind is SheetCell:
            return _CalcCell
        if kind is GridCell:
            return _DocumentCell
        if kind is TextField and await _is_in_toolbar(action, node):
            return _ToolbarField
        if kind is Control and self.is_called(node, "save") and await _is_in_toolbar(action, node):
            return SaveButton
        return await super().better_kind(action, node, kind)


async def _is_in_toolbar(action: Action, node: Node) -> bool:
    return any(holder.role == "toolbar" for holder in await action.holders(node))


async def _is_text_of_document(action: Action, node: Node) -> bool:
    if node.is_of_document:
        return True
    if "editable" not in node.states or await in_sheet(action, node):
        return False
    return any(holder.role == "document" for holder in (node, *await action.holders(node)))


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


class _ToolbarValue(Control):
    async def admit_submit(self) -> None:
        pass

    async def submit(self, written: Done) -> Done:
        return written

    async def write(self, value: str) -> Done:
        action, node = self.action, self.node
        documents = action.call.need(action.call.backend.documents, "documents")
        summary = f"set {self.label}"
        await action.ladder.in_document(summary, lambda: documents.set_toolbar_value(action.window, node, value))
        expected = value_of(action, self.target, lambda now: now.value in (value, f"{value} pt"), value)
        return Done(summary, expected)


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
