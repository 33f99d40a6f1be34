"""What is particular to reading one app or toolkit. Each has a module here, whose profile overrides a few hooks."""

from pillion.backends.linux.atspi.frame import Frame
from pillion.backends.linux.atspi.profiles.chromium import Chromium
from pillion.backends.linux.atspi.profiles.default import Profile
from pillion.backends.linux.atspi.profiles.firefox import Firefox
from pillion.backends.linux.atspi.profiles.gtk3 import Gtk3
from pillion.backends.linux.atspi.profiles.gtk4 import Gtk4
from pillion.backends.linux.atspi.profiles.libreoffice import LibreOffice
from pillion.backends.linux.atspi.profiles.qt import Qt
from pillion.backends.linux.atspi.profiles.swing import Swing
from pillion.backends.linux.atspi.profiles.thunar import Thunar
from pillion.backends.linux.toolkits import Toolkit
from pillion.backends.model import App

_BY_APP: dict[str, Profile] = {"thunar": Thunar()}
"""By the last part of the app's id, in lower case."""
_BY_TOOLKIT: dict[str, Profile] = {
    "Chromium": Chromium(),
    "Firefox": Firefox(),
    "GTK 3": Gtk3(),
    "GTK 4": Gtk4(),
    "LibreOffice": LibreOffice(),
    "Qt 5": Qt(),
    "Qt 6": Qt(),
    "Swing": Swing(),
}
_DEFAULT = Profile()


def profile_for(app: App, toolkit: Toolkit) -> Profile:
    """The app's, else its toolkit's, else the default."""
    return _BY_APP.get(app.id.casefold().rpartition(".")[2]) or _BY_TOOLKIT.get(toolkit.name, _DEFAULT)


def profile_of(frame: Frame) -> Profile:
    return profile_for(frame.window.app, frame.toolkit)
