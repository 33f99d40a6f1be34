"""The person's window. It prints every key and button that reaches it, and at a V the clipboard."""

import json
import sys

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, Gtk  # noqa: E402


def say(what, value):
    print(json.dumps([what, value]), flush=True)


def paste():
    say("clipboard", Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD).wait_for_text())


window = Gtk.Window(title=sys.argv[1])
window.add_events(Gdk.EventMask.ALL_EVENTS_MASK)
window.connect("key-press-event", lambda _, event: say("key", Gdk.keyval_name(event.keyval)))
window.connect("button-press-event", lambda _, event: say("press", event.button))
window.connect("scroll-event", lambda *_: say("press", "wheel"))
window.connect("key-release-event", lambda _, event: event.keyval == Gdk.KEY_v and paste())
window.maximize()
window.show()
Gtk.main()
