"""A GTK 3 window of one colour, whose default button sends. It prints what happens. Arguments: its name, a colour."""

import sys

import gi

gi.require_versions({"Gtk": "3.0", "Gdk": "3.0"})
from gi.repository import GLib  # noqa: E402

name, colour = sys.argv[1:]
GLib.set_prgname(name)
from gi.repository import Gdk, Gtk  # noqa: E402

style = Gtk.CssProvider()
style.load_from_data(f"window {{background: {colour}}}".encode())
Gtk.StyleContext.add_provider_for_screen(Gdk.Screen.get_default(), style, 800)
box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=10, margin=40)
window = Gtk.Window(title=f"Private to {name}", child=box)
field = Gtk.Entry(activates_default=True)
field.get_accessible().set_name("To")
field.connect("changed", lambda entry: print(entry.get_text(), flush=True))
box.add(field)
for label in ("Preview", "Send"):
    button = Gtk.Button(label=label, can_default=True)
    button.connect("clicked", lambda button: print(button.get_label(), flush=True))
    box.add(button)
button.grab_default()
window.show_all()
Gtk.main()
