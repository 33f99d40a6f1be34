"""A GTK window with a command, a field after whose change it is busy for 5 s, and a password field."""

import os
import sys
import time

import gi
from common import say

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402

window, box = Gtk.Window(title=sys.argv[1]), Gtk.Box(orientation="vertical")
bar, edit, delete = Gtk.MenuBar(), Gtk.MenuItem(label="Edit", submenu=Gtk.Menu()), Gtk.MenuItem(label="Delete")
delete.connect("activate", lambda _: say("deleted"))
edit.get_submenu().append(delete)
bar.append(edit)
search, secret = Gtk.Entry(), Gtk.Entry(visibility=False)
search.get_accessible().set_name("Search")
secret.get_accessible().set_name("Passphrase")


def searched(field):
    say("search", field.get_text())
    GLib.idle_add(lambda: time.sleep(5), priority=GLib.PRIORITY_HIGH)


def counted(field):
    say("length", field.get_text_length())
    if field.get_text_length() == 300:
        os._exit(1)


search.connect("changed", searched)
secret.connect("changed", counted)
for widget in (bar, search, secret):
    box.add(widget)
window.add(box)
window.show_all()
Gtk.main()
