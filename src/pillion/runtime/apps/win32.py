"""Windows."""

from contextlib import suppress

from pillion.contract.errors import Refused
from pillion.runtime.actions.action import Action
from pillion.runtime.apps.profile import Profile
from pillion.runtime.controls.file_dialog import FileDialog
from pillion.tree.node import Node
from pillion.tree.outline import Item

_ACCEPT_ID = "1"
_SAVE_NAME_ID = "1001"
_OPEN_NAME_ID = "1148"


class Win32(Profile):
    def is_sheet_cell(self, node: Node) -> bool:
        return node.kind == "XLSpreadsheetCell"

    async def file_dialog(self, action: Action) -> FileDialog:
        return _CommonDialog(action)


class _CommonDialog(FileDialog):
    """Its controls have the same ids in every language."""

    async def is_file_dialog(self, items: list[Item]) -> bool:
        if await super().is_file_dialog(items):
            return True
        lists_files = any(item.node.role == "tree" for item in items) and self.action.window.modal
        return lists_files and await self._with_id(await self.fields(), _SAVE_NAME_ID, _OPEN_NAME_ID) is not None

    async def accept_button(self, buttons: list[Item]) -> Item | None:
        return await super().accept_button(buttons) or await self._with_id(buttons, _ACCEPT_ID)

    async def is_for_saving(self, accept: Node) -> bool:
        return (
            await super().is_for_saving(accept) or await self._with_id(await self.fields(), _SAVE_NAME_ID) is not None
        )

    async def name_field(self) -> Item:
        return await self._with_id(await self.fields(), _SAVE_NAME_ID, _OPEN_NAME_ID) or await super().name_field()

    async def _with_id(self, items: list[Item], *ids: str) -> Item | None:
        for item in reversed(items):
            with suppress(Refused):
                if (await self.action.inspect(item.node)).id in ids:
                    return item
        return None
