"""Qt 5 and 6."""

from pathlib import Path

from pillion.contract.errors import Refused
from pillion.runtime.actions.action import Action
from pillion.runtime.apps.profile import Profile
from pillion.runtime.controls.file_dialog import FileDialog
from pillion.tree.node import CELLS, CHECKABLE, ROWS, Node


class Qt(Profile):
    def has_true_press(self, node: Node) -> bool:
        """Toggle changes a button's mark without emitting `clicked`, and on a row it only selects."""
        return node.role not in CHECKABLE | CELLS | ROWS

    async def file_dialog(self, action: Action) -> FileDialog:
        return QtDialog(action)


class QtDialog(FileDialog):
    def check(self, paths: list[Path]) -> None:
        if any('"' in str(path) for path in paths):
            raise Refused("invalid_argument", "this dialog takes what is between quotation marks for a name of its own")
