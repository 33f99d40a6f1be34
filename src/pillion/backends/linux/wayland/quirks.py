"""How each toolkit behaves as a Wayland client. Its quirks on X11 and AT-SPI are in `linux/toolkits.py`."""

from typing import Literal, NamedTuple

from pillion.backends.linux.toolkits import Toolkit

DESKTOP_APPS = ("gnome-shell",)
"""AT-SPI applications that are part of the desktop, and whose windows are not listed."""


class Quirks(NamedTuple):
    second_seat: Literal["never", "if_older", "always"] = "never"
    """Whether it takes input from a second seat. `if_older`: only from one that existed when the app started."""
    selects_only_active: bool = False
    """Whether it drops a text selection in a window that does not have the keyboard."""
    activates_late: bool = False
    """Whether it goes on doing so until its tree reports the window as active."""
    menu_titles_are_items: bool = False
    """Whether the titles in a menu bar have the role of menu items."""
    marks_menu_buttons: bool = False
    """Whether a toggle button with the HAS_POPUP state opens a menu that needs the keyboard."""
    lays_out_when_drawing: bool = False
    """Whether new elements have no size, and so seem hidden, until the window next draws."""
    hides_open_lists: bool = False
    """Whether only the state of its list, which may be in no window's tree, tells that a drop-down is open."""
    popover_name: str = ""
    """The name of its popovers' container, inside which elements report wrong positions."""


_QUIRKS = {
    "GTK 3": Quirks("if_older", selects_only_active=True, activates_late=True),
    "GTK 4": Quirks(
        "if_older",
        selects_only_active=True,
        menu_titles_are_items=True,
        marks_menu_buttons=True,
        lays_out_when_drawing=True,
        popover_name="GtkPopoverContent",
    ),
    "Qt 5": Quirks("always", hides_open_lists=True),
    "Qt 6": Quirks("always"),
}


def of(toolkit: Toolkit) -> Quirks:
    return _QUIRKS.get(toolkit.name, Quirks())
