"""Runs a GTK 3 app for the walk: logs its input, describes its widgets, and answers each line of standard input."""

import sys

import gi
from ledger import Ledger

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
gi.require_version("GdkX11", "3.0")
from gi.repository import Gdk, GdkX11, GLib, Gtk  # noqa: E402, F401 (GdkX11 gives a window its X id)

SIZE = (1000, 620)
KEY_NAMES = {"KP_Enter": "Return", "Page_Up": "PageUp", "Page_Down": "PageDown"}


def ancestors(widget):
    while widget is not None:
        yield widget
        widget = widget.get_attach_widget() if isinstance(widget, Gtk.Menu) else widget.get_parent()


def open_menus():
    popups = [window.get_child() for window in Gtk.Window.list_toplevels() if window.get_mapped()]
    return [child for child in popups if isinstance(child, Gtk.Menu)]


def modal_dialog():
    windows = Gtk.Window.list_toplevels()
    return next((window for window in windows if window.get_modal() and window.get_mapped()), None)


def place(widget, x, y):
    """What the walk needs to know of where a widget is. `x` and `y` are in the widget."""
    window = widget.get_toplevel()
    covered = modal_dialog() not in (None, window)
    inside = widget.translate_coordinates(window, x, y)
    is_free = inside and 0 <= y < widget.get_allocated_height() and not covered and not open_menus()
    _, left, top = window.get_window().get_origin()
    return {
        "point": [left + inside[0], top + inside[1]] if is_free else None,
        "covered": covered,
        "enabled": widget.is_sensitive(),
        "window": window.get_window().get_xid() if isinstance(window, Gtk.Dialog) else None,
    }


def key_name(event):
    name = Gdk.keyval_name(event.keyval) or ""
    return KEY_NAMES.get(name, name.removesuffix("_L").removesuffix("_R"))


class Witness:
    def __init__(self, build):
        self._ledger = Ledger()
        self._ledger.report(self._describe_window)
        self._window = Gtk.Window(title="Workshop")
        self._window.connect("delete-event", self._stay_open)
        self._window.add(build(self._window, self._ledger))
        self._window.resize(*SIZE)
        self._window.show_all()

    def _stay_open(self, *_):
        self._ledger.log("click", "the window")
        return True

    def on_event(self, event, *_):
        widget = Gtk.get_event_widget(event)
        if event.type == Gdk.EventType.KEY_PRESS and widget:
            self._log("key", self._key_receiver(widget), None, key_name(event.key))
        elif event.type == Gdk.EventType.BUTTON_PRESS and not isinstance(widget, Gtk.Scrollbar):
            self._log("press", widget, (event.button.x_root, event.button.y_root))
        Gtk.main_do_event(event)

    def _key_receiver(self, widget):
        receiver = Gtk.grab_get_current() or widget.get_toplevel()
        return (receiver.get_focus() or receiver) if isinstance(receiver, Gtk.Window) else receiver

    def _log(self, kind, widget, point, detail=""):
        if not isinstance(modal_dialog(), Gtk.FileChooser):
            self._ledger.log(kind, self._ledger.owner(ancestors(widget), point), detail)

    def _describe_window(self):
        width = str(self._window.get_allocated_width())
        return [{"id": "the window", "kind": "window", "name": "", "value": width, "covered": bool(modal_dialog())}]

    def on_question(self, *_):
        if not sys.stdin.readline():
            Gtk.main_quit()
        # Input that has already come is handled first.
        GLib.timeout_add(5, self._answer, priority=GLib.PRIORITY_LOW)
        return True

    def _answer(self):
        self._ledger.answer([self._ledger.owner(ancestors(menu), None) or "a menu" for menu in open_menus()])


def run(build):
    """`build` takes the window and a ledger, and gives the window's content."""
    witness = Witness(build)
    Gdk.event_handler_set(witness.on_event)
    GLib.io_add_watch(0, GLib.PRIORITY_DEFAULT, GLib.IO_IN | GLib.IO_HUP, witness.on_question)
    Gtk.main()
