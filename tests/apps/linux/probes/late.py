"""A button that changes a label at once, and opens its dialog much later."""

import gi
from common import TITLE

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402


def export(_):
    status.set_text("Preparing")
    GLib.timeout_add(1600, Gtk.MessageDialog(title="Export", text="Done", transient_for=window).show_all)


window, row, status, button = Gtk.Window(title=TITLE), Gtk.Box(), Gtk.Label(label="Ready"), Gtk.Button(label="Export…")
button.connect("clicked", export)
row.add(button)
row.add(status)
window.add(row)
window.show_all()
Gtk.main()
