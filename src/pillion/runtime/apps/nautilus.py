"""GNOME's Files, whose windows are also that desktop's file dialogs."""

from pathlib import Path

from pillion.backends.model import App, Perform, Press
from pillion.contract.errors import PillionError, Refused
from pillion.input.gestures import Keys
from pillion.input.keys import Chord
from pillion.runtime.actions.action import Action
from pillion.runtime.actions.keys import edit
from pillion.runtime.actions.pressing import press
from pillion.runtime.apps.gtk import GtkDialog
from pillion.runtime.apps.profile import Profile
from pillion.runtime.controls.file_dialog import FileDialog
from pillion.runtime.controls.text import fill
from pillion.runtime.output.reply import window_line
from pillion.runtime.waiting import OPENING_SECONDS, READ_BACK_SECONDS, found, until
from pillion.tree.outline import Item, position
from pillion.tree.render import quote
from pillion.tree.values import takes_text


class Nautilus(Profile):
    @staticmethod
    def fits(app: App) -> bool:
        return app.id == "org.gnome.Nautilus"

    async def file_dialog(self, action: Action) -> FileDialog:
        return _Dialog(action)


class _Dialog(GtkDialog):
    """Its field for a name takes no folder, so it is led to the folder first."""

    def __init__(self, action: Action) -> None:
        super().__init__(action)
        if action.window.modal:
            # It has no Cancel button but the one that closes it.
            self.cancels = ("cancel", "close")

    async def enter_path(self, path: Path) -> None:
        if not await self._go_to(path.parent if self.saves else path):
            await super().enter_path(path)
        elif self.saves:
            await fill(self.action, await self.action.inspected(await self._file_name_field()), path.name)

    async def _go_to(self, path: Path) -> bool:
        action = self.action
        items = (await action.snapshot()).items
        bar = next((item.node for item in items if item.node.role == "toolbar"), None)
        if bar is None or not await action.ladder.operate(Perform(bar, "toolbar.edit_location")):
            return False
        field = await found(lambda: self._field(is_named=False), READ_BACK_SECONDS)
        if field is None:
            raise Refused("unsupported", f"{window_line(action.window)} has no field for a path")
        if Path(field.node.value or "") == path:
            await self._close_location(field)
        elif await action.ladder.routes(Keys(Chord("Return"))):
            await fill(action, await action.inspected(field), str(path))
            await (await edit(action, await action.inspected(field))).enter()
        else:
            await self._close_location(field)
            raise action.ladder.no_route()

        async def has_arrived() -> bool:
            return position((await action.snapshot()).items, field.node) is None

        if not await until(has_arrived, OPENING_SECONDS):
            raise PillionError("not_found", f"the dialog did not go to {quote(str(path), 200)}")
        return True

    async def _close_location(self, field: Item) -> None:
        """The field is followed by the button that closes it."""
        items = (await self.action.snapshot()).items
        after = items[position(items, field.node) or 0 :]
        await press(self.action, self.action.at_element(next(item for item in after if item.node.role == "button")))

    async def _file_name_field(self) -> Item:
        """Once it has lost the focus, the field is a button with the file's name, the last one before `accept`."""
        action = self.action
        was_pressed = False

        async def search() -> Item | None:
            nonlocal was_pressed
            if (field := await self._field(is_named=True)) or was_pressed:
                return field
            items = (await action.snapshot()).items
            buttons = [item for item in items[: position(items, self.accept.node) or 0] if item.node.role == "button"]
            if buttons and buttons[-1].depth == self.accept.depth:
                was_pressed = await action.ladder.operate(Press(buttons[-1].node))
            return None

        if field := await found(search, OPENING_SECONDS):
            return field
        raise Refused("unsupported", f"{window_line(action.window)} has no field for the file's name")

    async def _field(self, *, is_named: bool) -> Item | None:
        items = (await self.action.snapshot()).items
        return next((item for item in items if takes_text(item.node) and bool(item.node.name) == is_named), None)
