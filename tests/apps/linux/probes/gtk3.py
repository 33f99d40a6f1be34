import gi
from common import COLOURS, PLACES, ROWS, SIZE, TITLE, Pad, say

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, Gtk  # noqa: E402

window, fixed, pad = Gtk.Window(title=TITLE), Gtk.Fixed(), Pad()
window.set_default_size(*SIZE)
window.connect("destroy", Gtk.main_quit)


def put(name, widget, named=None):
    x, y, width, height = PLACES[name]
    widget.set_size_request(width, height)
    fixed.put(widget, x, y)
    if named:
        named.get_accessible().set_name(name)
    return widget


def scrolled(widget):
    holder = Gtk.ScrolledWindow()
    holder.add(widget)
    return holder


def menu(event):
    holder, item = Gtk.Menu(), Gtk.MenuItem(label="Mark")
    item.connect("activate", lambda _: say(event))
    holder.append(item)
    holder.show_all()
    return holder


def pressed(_, event):
    if event.type == Gdk.EventType._2BUTTON_PRESS:
        say("double")
    elif event.type == Gdk.EventType.BUTTON_PRESS:
        pad.press(event.button, event.x, event.y, event.state & Gdk.ModifierType.CONTROL_MASK)
        if event.button == 3:
            context.popup_at_pointer(event)


def count(_):
    say("count")
    status.set_text(status.get_text() + ".")


def ask(_):
    dialog = Gtk.Dialog(title="Question", transient_for=window, modal=True)
    dialog.add_button("Agree", 1)
    dialog.get_content_area().add(Gtk.Entry())
    dialog.show_all()
    say("answer", dialog.run())
    dialog.destroy()


def key(_, event):
    if event.keyval == Gdk.KEY_j and event.state & Gdk.ModifierType.CONTROL_MASK:
        say("shortcut")


unwanted = Gdk.EventMask.SMOOTH_SCROLL_MASK | Gdk.EventMask.POINTER_MOTION_HINT_MASK
area, context = Gtk.DrawingArea(), menu("context")
put("Pad", area, area).add_events(Gdk.EventMask.ALL_EVENTS_MASK & ~unwanted)
context.attach_to_widget(area)
area.connect("draw", lambda _, cairo: (cairo.set_source_rgb(1, 0, 1), cairo.paint()))
area.connect("button-press-event", pressed)
area.connect("button-release-event", lambda _, event: pad.release(event.x, event.y))
area.connect("motion-notify-event", lambda _, event: say("hover", [round(event.x), round(event.y)]))
put("Count", Gtk.Button(label="Count")).connect("clicked", count)
put("Present", Gtk.Button(label="Present")).connect("clicked", lambda _: (say("present"), window.present()))
put("Ask…", Gtk.Button(label="Ask…")).connect("clicked", ask)
put("Subscribe", Gtk.CheckButton(label="Subscribe")).connect("toggled", lambda own: say("subscribed", own.get_active()))
status = put("Status", Gtk.Label(label="Ready"))
put("Name:", Gtk.Label(label="Name:"))
put("Name", Gtk.Entry()).connect("changed", lambda own: say("name", own.get_text()))
password = Gtk.Entry(visibility=False, text="hunter2")
put("Password", password, password)
put("Colour:", Gtk.Label(label="Colour:"))
colour = put("Colour", Gtk.ComboBoxText())
for option in COLOURS:
    colour.append_text(option)
colour.set_active(0)
colour.connect("changed", lambda own: say("colour", own.get_active_text()))
volume = Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1)
put("Volume", volume, volume).connect("value-changed", lambda own: say("volume", own.get_value()))
notes = Gtk.TextView()
put("Notes", scrolled(notes), notes)
notes.get_buffer().connect("changed", lambda own: say("notes", own.props.text))
store = Gtk.ListStore(str, str)
for row in ROWS:
    store.append([row, "item"])
rows = Gtk.TreeView(model=store)
for number, heading in enumerate(("Title", "Kind")):
    rows.append_column(Gtk.TreeViewColumn(heading, Gtk.CellRendererText(), text=number))
rows.get_selection().connect("changed", lambda own: say("row", (row := own.get_selected()[1]) and store[row][0]))
put("Rows", scrolled(rows), rows).get_vadjustment().connect(
    "value-changed", lambda own: say("scrolled", own.props.value)
)
bar, actions = Gtk.MenuBar(), Gtk.MenuItem(label="Actions")
actions.set_submenu(menu("menu"))
bar.append(actions)
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
column.add(bar)
column.add(fixed)
window.add(column)
window.connect("key-press-event", key)
window.show_all()
Gtk.main()
