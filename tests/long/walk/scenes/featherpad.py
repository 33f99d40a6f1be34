"""A text editor with tabs, in which no call should write. The witness is the disk, and the title's mark of an edit."""

import contextlib

from tests.long.walk.scenes.scene import Scene
from tests.long.walk.sight import Control, Lost, Sight

TEXT = "Water the tomatoes on Sunday"


class FeatherPadScene(Scene):
    navigates = 9

    def __init__(self, desktop, driver, window, document):
        super().__init__(desktop, driver, window)
        self._document = document

    def _title(self):
        return self.desktop.display.title(self.window)

    def reset(self):
        self.close_other_windows()
        if "*" in self._title():
            raise Lost("its document was edited")
        self.wait_for_tree(text=TEXT)

    def look(self):
        facts = {"the title": self._title(), "the file": self._document.read_text()}
        return Sight({key: Control(key, "fact", "", value) for key, value in facts.items()}, hears_input=False)

    def phrases(self):
        return [TEXT]


@contextlib.contextmanager
def open_featherpad(desktop, driver):
    document = desktop.home / "chores.txt"
    document.write_text(TEXT + "\n")
    _, window = desktop.open("featherpad", document, title=document.name)
    yield FeatherPadScene(desktop, driver, window, document)
