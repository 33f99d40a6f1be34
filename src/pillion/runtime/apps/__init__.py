"""One profile for each app or toolkit that needs one. An oddity lives in its file, where it can't fire on another."""

from functools import cache, partial

from pillion.backends.model import Window
from pillion.runtime.apps.appkit import AppKit
from pillion.runtime.apps.blender import Blender
from pillion.runtime.apps.browser import Browser
from pillion.runtime.apps.chromium import Chromium, ChromiumToolkit
from pillion.runtime.apps.darktable import Darktable
from pillion.runtime.apps.firefox import Firefox, FirefoxToolkit
from pillion.runtime.apps.gtk import Gtk
from pillion.runtime.apps.kde import Kde
from pillion.runtime.apps.libreoffice import LibreOffice
from pillion.runtime.apps.nautilus import Nautilus
from pillion.runtime.apps.notepad import Notepad
from pillion.runtime.apps.profile import Profile
from pillion.runtime.apps.safari import Safari
from pillion.runtime.apps.swing import Swing
from pillion.runtime.apps.win32 import Win32
from pillion.runtime.call import Call

_APPS: tuple[type[Profile], ...] = (Chromium, Firefox, Safari, Browser, Nautilus, Blender, Darktable, Notepad)
"""The first that fits wins."""
_TOOLKITS: dict[str, type[Profile]] = {
    "GTK 3": Gtk,
    "GTK 4": Gtk,
    # KDE's dialogs come with the desktop, and so appear in any Qt app.
    "Qt 5": Kde,
    "Qt 6": Kde,
    "Chromium": ChromiumToolkit,
    "Firefox": FirefoxToolkit,
    "LibreOffice": LibreOffice,
    "Swing": Swing,
    "AppKit": AppKit,
    "Win32": Win32,
}


def profile_of(call: Call, window: Window) -> Profile:
    """Answers as the app's profile does, or else as the toolkit's, or else by default."""
    app: type | None = next((profile for profile in _APPS if profile.fits(window.app)), None)
    toolkit: type = _TOOLKITS.get(call.backend.toolkit(window), Profile)
    return _chained(app, toolkit)(partial(call.backend.translations, window))


@cache
def _chained(app: type | None, toolkit: type) -> type[Profile]:
    if app is None:
        return toolkit
    return type(app.__name__, (app, toolkit), {})
