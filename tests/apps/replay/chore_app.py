"""A GTK 3 form that logs what happens to it. Its arguments are the label of its last button, and its rows."""

import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402

GLib.set_prgname("chore")
box, status = Gtk.Box(orientation=Gtk.Orientation.VERTICAL), Gtk.Label(label="Ready")
note, password, urgent = Gtk.Entry(), Gtk.Entry(visibility=False), Gtk.CheckButton(label="Urgent")
note.get_accessible().set_name("Note")
password.get_accessible().set_name("Password")
rows = Gtk.ListBox()


def button(label, report):
    def clicked(_):
        print(report(), flush=True)
        status.set_text(f"Did {label}")

    (made := Gtk.Button(label=label)).connect("clicked", clicked)
    return made


for name in sys.argv[2:]:
    rows.add(row := Gtk.Box())
    row.add(Gtk.Label(label=name))
    row.add(button("Pay", lambda name=name: f"paid {name}"))
send = button(sys.argv[1], lambda: f"sent {note.get_text()} {password.get_text()} {urgent.get_active()}")
for widget in (note, password, urgent, rows, send, status):
    box.add(widget)
Gtk.Window(title="Chore", default_width=200 + 60 * len(sys.argv), child=box).show_all()
Gtk.main()
