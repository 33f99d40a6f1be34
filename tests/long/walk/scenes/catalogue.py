"""Every scene by its name, with its share of a walk's calls."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tests.long.walk.scenes.featherpad import open_featherpad
from tests.long.walk.scenes.native import open_native
from tests.long.walk.scenes.office import open_office
from tests.long.walk.scenes.thunar import open_thunar
from tests.long.walk.scenes.web import open_page


class Entry(NamedTuple):
    open: Callable
    """Takes a desktop and a driver, and gives a context manager of the scene."""
    share: float


PAGES = {
    "traps": ("/traps.html", 2),
    "lists": ("/lists.html", 2),
    "antd": ("/antd.html", 1),
    "aggrid": ("/aggrid.html", 0.7),
    "shoelace": ("/shoelace.html", 1),
    "mui": ("/mui.html", 0.7),
    "bootstrap": ("/bootstrap.html", 0.7),
    "jqueryui": ("/jquery-ui.html", 0.7),
    "article": ("/docs/tutorial/controlflow.html", 0.15),
}

SCENES = {
    "qt-views": Entry(partial(open_native, "qt_views.py"), 3),
    "qt-controls": Entry(partial(open_native, "qt_controls.py"), 3),
    "gtk-views": Entry(partial(open_native, "gtk_views.py"), 2),
    "gtk-controls": Entry(partial(open_native, "gtk_controls.py"), 2),
    "calc": Entry(partial(open_office, "calc"), 0.7),
    "writer": Entry(partial(open_office, "writer"), 0.7),
    "impress": Entry(partial(open_office, "impress"), 0.4),
    "thunar": Entry(open_thunar, 0.4),
    "featherpad": Entry(open_featherpad, 0.1),
}
for browser in ("Chromium", "Firefox", "DevTools"):
    for page, (path, share) in PAGES.items():
        SCENES[f"{browser.lower()}-{page}"] = Entry(partial(open_page, browser, page, path), share)
