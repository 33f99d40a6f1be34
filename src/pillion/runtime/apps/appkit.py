"""macOS."""

from pillion.runtime.actions.action import Action
from pillion.runtime.actions.keys import press_shortcut
from pillion.runtime.apps.profile import Profile
from pillion.runtime.controls.file_dialog import FileDialog


class AppKit(Profile):
    setting_commits = True

    async def file_dialog(self, action: Action) -> FileDialog:
        return _Panel(action)


class _Panel(FileDialog):
    async def ask_for_path_field(self) -> None:
        await press_shortcut(self.action, "g", frozenset({"super", "shift"}))
