"""Opens an app to walk in, covered by the window of a person who keeps typing."""

import contextlib
import random

import pillion
from tests.apps.linux.apps import BROWSERS, open_probe
from tests.apps.office.witness import Office
from tests.apps.web.site import MINIWOB_TASKS, WITH_DEVTOOLS, browsing
from tests.long.walk import pages
from tests.long.walk.documents import DocumentScene
from tests.long.walk.forms import FolderScene, QtScene
from tests.long.walk.steps import require
from tests.support.desktop import new_desktop
from tests.support.person import Person

APPS = (*BROWSERS, *WITH_DEVTOOLS, "LibreOffice", "Qt", "Thunar")


class Watched:
    """A scene in which the person types during every step, and must be undisturbed after it."""

    def __init__(self, scene, person):
        self._scene, self._person, self.choose = scene, person, scene.choose

    def __str__(self):
        return str(self._scene)

    def reset(self, seed):
        self._scene.reset(seed)
        self._person.desktop.run("xdotool", "windowactivate", "--sync", self._person.window)
        self._person.take_baseline()

    def take(self, step):
        with self._person.typing():
            outcome = self._scene.take(step)
        found = self._person.disturbances(blurs=True)
        require(not found, "the person was disturbed", found)
        return outcome


@contextlib.contextmanager
def scenes_of(app, seed):
    with (
        new_desktop() as desktop,
        pillion.Driver(environ=desktop.environ, ocr=False) as driver,
        contextlib.ExitStack() as stack,
    ):
        if app in (*BROWSERS, *WITH_DEVTOOLS):
            page = stack.enter_context(browsing(desktop, app))
            paths = [*MINIWOB_TASKS, *pages.FORMS * 8, *pages.ARTICLES * 2]
            random.Random(seed).shuffle(paths)
            scenes = [pages.PageScene(driver, page, path) for path in paths]
        elif app == "LibreOffice":
            office = Office(desktop, "calc")
            scenes = [DocumentScene(driver, office, kind) for kind in ("calc", "writer", "impress")]
        elif app == "Qt":
            scenes = [QtScene(driver, open_probe(desktop, "a Qt form"))]
        else:
            (folder := desktop.home / "fruit").mkdir()
            _, window = desktop.open("thunar", folder, title="fruit")
            driver.invoke_menu(window_id=window, path=["View", "List View"])
            scenes = [FolderScene(driver, window, folder)]
        person = stack.enter_context(Person(desktop))
        yield [Watched(scene, person) for scene in scenes]
