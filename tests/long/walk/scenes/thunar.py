"""A file manager that shows a few folders. The witness is the disk, and the window's title."""

import contextlib
import shutil

from tests.long.walk.scenes.scene import Scene, wait_or_lose
from tests.long.walk.sight import Control, Event, Sight

FOLDERS = ("apricots", "cherries", "damsons", "quinces")
NEW_FOLDER = Control("Create Folder", "command", "Create Folder", path=["File", "Create Folder"])


class ThunarScene(Scene):
    def __init__(self, desktop, driver, window, folder):
        super().__init__(desktop, driver, window)
        self._folder = folder
        self._known = set()

    def _title(self):
        return self.desktop.display.title(self.window)

    def _is_home(self):
        return self._title().startswith(self._folder.name)

    def reset(self):
        self.close_other_windows()
        # Thunar goes up from a folder that is deleted.
        for path in self._folder.iterdir():
            if path.name not in FOLDERS or self._title().startswith(path.name):
                shutil.rmtree(path)
        wait_or_lose(self._is_home, 3, "Thunar to show its folder")
        if missing := [name for name in FOLDERS if not (self._folder / name).exists()]:
            for name in missing:
                (self._folder / name).mkdir()
            # Thunar never shows a folder that was made while it was still listing the parent.
            self.driver.invoke_menu(window_id=self.window, path=["View", "Reload"])
        for name in FOLDERS:
            self.wait_for_tree(name=name)
        self._known = set()

    def look(self):
        names = sorted(path.name for path in self._folder.iterdir())
        controls = [Control(name, "row", name, name, group="folders") for name in FOLDERS if name in names]
        controls.append(Control("other files", "fact", "", str([name for name in names if name not in FOLDERS])))
        controls.append(NEW_FOLDER)
        happened = self._happened(names)
        events = sorted(happened - self._known, key=str)
        self._known = happened
        return Sight({control.id: control for control in controls}, events, hears_input=False)

    def _happened(self, names):
        gone = [name for name in FOLDERS if name not in names]
        moved = {name for name in gone if any(self._folder.glob(f"*/**/{name}"))}
        happened = {Event("moved" if name in moved else "deleted", name) for name in gone}
        happened |= {Event("activated", name) for name in FOLDERS if self._title().startswith(name)}
        if any("New Folder" in self.desktop.display.title(window) for window in self.other_windows()):
            happened.add(Event("click", NEW_FOLDER.id))
        return happened

    def phrases(self):
        return [name for name in FOLDERS if (self._folder / name).exists()]

    def has_strayed(self):
        return not self._is_home() or super().has_strayed()


@contextlib.contextmanager
def open_thunar(desktop, driver):
    folder = desktop.home / "orchard"
    folder.mkdir()
    _, window = desktop.open("thunar", folder, title=folder.name)
    driver.invoke_menu(window_id=window, path=["View", "List View"])
    yield ThunarScene(desktop, driver, window, folder)
