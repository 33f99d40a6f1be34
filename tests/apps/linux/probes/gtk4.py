import gi
from common import COLOURS, PLACES, ROWS, SIZE, TITLE, Pad, say

gi.require_version("Gtk", "4.0")
gi.require_version("Gdk", "4.0")
from gi.repository import Gdk, Gio, GLib, Gtk  # noqa: E402

GLib.set_prgname("probe")
loop, window, fixed, pad = GLib.MainLoop(), Gtk.Window(title=TITLE), Gtk.Fixed(), Pad()
window.set_default_size(*SIZE)
window.connect("close-request", lambda _: loop.quit())


def put(name, widget, named=None):
    x, y, width, height = PLACES[name]
    widget.set_size_request(width, height)
    fixed.put(widget, x, y)
    if named:
        named.update_property([Gtk.AccessibleProperty.LABEL], [name])
    return widget


def menu(event):
    action, model = Gio.SimpleAction(name=event), Gio.Menu()
    action.connect("activate", lambda *_: say(event))
    group.add_action(action)
    model.append("Mark", f"probe.{event}")
    return model


def pressed(gesture, times, x, y):
    button = gesture.get_current_button()
    pad.press(button, x, y, gesture.get_current_event_state() & Gdk.ModifierType.CONTROL_MASK)
    if times == 2:
        say("double")
    if button == 3:
        context.popup()


def count(_):
    say("count")
    status.set_text(status.get_text() + ".")


def ask(_):
    dialog = Gtk.Dialog(title="Question", transient_for=window, modal=True)
    dialog.add_button("Agree", 1)
    dialog.get_content_area().append(Gtk.Entry())
    dialog.connect("response", lambda _, answer: (say("answer", answer), dialog.destroy()))
    dialog.present()


def key(_, keyval, __, state):
    if keyval == Gdk.KEY_j and state & Gdk.ModifierType.CONTROL_MASK:
        say("shortcut")


def listen(widget, controller, signal, handler):
    controller.connect(signal, handler)
    widget.add_controller(controller)


group, area = Gio.SimpleActionGroup(), Gtk.DrawingArea(accessible_role=Gtk.AccessibleRole.IMG)
window.insert_action_group("probe", group)
put("Pad", area, area).set_draw_func(lambda _, cairo, *__: (cairo.set_source_rgb(1, 0, 1), cairo.paint()))
context = Gtk.PopoverMenu.new_from_model(menu("context"))
context.set_parent(status := put("Status", Gtk.Label(label="Ready")))
listen(area, Gtk.GestureClick(button=0), "pressed", pressed)
listen(area, Gtk.GestureDrag(), "drag-end", lambda _, dx, dy: abs(dx) > 10 and say("drag", [dx, dy]))
listen(area, Gtk.EventControllerMotion(), "motion", lambda _, x, y: say("hover", [round(x), round(y)]))
listen(window, Gtk.EventControllerKey(), "key-pressed", key)
put("Count", Gtk.Button(label="Count")).connect("clicked", count)
put("Present", Gtk.Button(label="Present")).connect("clicked", lambda _: (say("present"), window.present()))
put("Ask…", Gtk.Button(label="Ask…")).connect("clicked", ask)
put("Subscribe", Gtk.CheckButton(label="Subscribe")).connect("toggled", lambda own: say("subscribed", own.get_active()))
put("Name:", Gtk.Label(label="Name:"))
put("Name", Gtk.Entry()).connect("changed", lambda own: say("name", own.get_text()))
password = Gtk.PasswordEntry(text="hunter2")
put("Password", password, password)
put("Colour:", Gtk.Label(label="Colour:"))
colour = Gtk.DropDown.new_from_strings(COLOURS)
put("Colour", colour, colour).connect("notify::selected", lambda own, _: say("colour", COLOURS[own.get_selected()]))
volume = Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1)
put("Volume", volume, volume).connect("value-changed", lambda own: say("volume", own.get_value()))
notes = Gtk.TextView()
put("Notes", Gtk.ScrolledWindow(child=notes), notes)
notes.get_buffer().connect("changed", lambda own: say("notes", own.props.text))
factory, selection = Gtk.SignalListItemFactory(), Gtk.SingleSelection(model=Gtk.StringList.new(ROWS))
factory.connect("setup", lambda _, item: item.set_child(Gtk.Label(xalign=0)))
factory.connect("bind", lambda _, item: item.get_child().set_text(item.get_item().get_string()))
selection.connect("notify::selected", lambda own, _: say("row", ROWS[own.get_selected()]))
rows = Gtk.ListView(model=selection, factory=factory)
holder = put("Rows", Gtk.ScrolledWindow(child=rows), rows)
holder.get_vadjustment().connect("value-changed", lambda own: say("scrolled", own.props.value))
bar = Gio.Menu()
bar.append_submenu("Actions", menu("menu"))
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
column.append(Gtk.PopoverMenuBar.new_from_model(bar))
column.append(fixed)
window.set_child(column)
window.present()
loop.run()
