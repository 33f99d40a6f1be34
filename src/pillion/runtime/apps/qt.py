"""Qt 5 and 6."""

from pathlib import Path

from pillion.backends.model import SetValue
from pillion.contract.errors import Refused
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.actions.expectations import state_of
from pillion.runtime.actions.keys import edit
from pillion.runtime.actions.verdict import Done, comes_true, secured
from pillion.runtime.apps.profile import Profile
from pillion.runtime.controls.control import Control
from pillion.runtime.controls.file_dialog import FileDialog
from pillion.runtime.controls.number import Number
from pillion.runtime.controls.text import TextField
from pillion.runtime.waiting import REACTION_SECONDS
from pillion.tree.node import CELLS, CHECKABLE, ROWS, Node


class Qt(Profile):
    current_rows_claim_focus = True

    def has_true_press(self, node: Node) -> bool:
        """Toggle changes a button's mark without emitting `clicked`, and on a row it only selects."""
        return node.role not in CHECKABLE | CELLS | ROWS

    async def better_kind(self, action: Action, node: Node, kind: type[Control]) -> type[Control]:
        return _SpinBox if kind is Number and node.role == "spin_button" else kind

    async def file_dialog(self, action: Action) -> FileDialog:
        return QtDialog(action)


class _SpinBox(Number):
    async def commit(self, written: Done) -> Done:
        """Many apps take its number only at `editingFinished`, so it counts as committed only once it was left."""
        return await TextField.commit(self, written)


class QtDialog(FileDialog):
    async def write_name(self, target: Target, text: str) -> None:
        """Keys would open its list of completions, which then covers the buttons.

        Unless the field has the focus, the dialog keeps the file that is selected in its list.
        """
        if text.startswith('"'):
            # Several names have no completions, and the dialog reads them only if they are typed.
            await super().write_name(target, text)
            return
        await edit(self.action, target)
        await self.write_silently(target, text)

    async def write_silently(self, target: Target, text: str, *other_forms: str) -> None:
        """A dialog that has just lost the focus selects the file, and shows only its name. It keeps a second write."""
        expected = state_of(self.action, target, lambda now: now.value in (text, *other_forms))
        for _ in range(2):
            if not await self.action.ladder.operate(SetValue(target.element, text, may_be_silent=True)):
                raise self.action.ladder.no_route()
            if await comes_true(self.action, expected, REACTION_SECONDS):
                break
        await secured(self.action, expected)

    def check(self, paths: list[Path]) -> None:
        if any('"' in str(path) for path in paths):
            raise Refused("invalid_argument", "this dialog takes what is between quotation marks for a name of its own")
