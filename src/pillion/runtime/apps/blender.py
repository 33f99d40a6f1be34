"""Blender."""

from pathlib import PureWindowsPath

from pillion.backends.model import App
from pillion.runtime.apps.profile import Profile


class Blender(Profile):
    keys_follow_pointer = True

    @staticmethod
    def fits(app: App) -> bool:
        # A Windows path splits at both kinds of slash.
        return "blender" in (app.id.casefold().rpartition(".")[2], PureWindowsPath(app.executable).stem.casefold())
