"""GTK 3's controls. The model has only what the signals that apps commonly use have told it."""

from pathlib import Path

from gtk_witness import Gtk, modal_dialog, place, run
from ledger import text_of

PAPERS = [f"Paper {number}" for number in range(10, 90)]


def editor_state(entry):
    start, end = entry.get_selection_bounds() or (0, 0)
    return {"shown": entry.get_text(), "selection": entry.get_text()[start:end]}


class Form:
    """Adds controls to a window, and declares each to the ledger."""

    def __init__(self, window, ledger):
        self._window = window
        self._ledger = ledger
        self._bar = Gtk.MenuBar()
        self._columns = Gtk.Box(spacing=20, margin=8)
        self._rows = None
        self.content = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
        self.content.add(self._bar)
        self.content.add(self._columns)

    def start_column(self):
        self._rows = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=6, hexpand=True)
        self._columns.add(self._rows)

    def _labelled(self, name, widget):
        row = Gtk.Box(spacing=8)
        row.add(Gtk.Label(label=name, mnemonic_widget=widget, width_chars=10))
        row.pack_start(widget, not isinstance(widget, Gtk.Switch), True, 0)
        self._rows.add(row)

    def _declare(self, widget, kind, name, live=dict, **fixed):
        def describe():
            if not widget.get_mapped():
                return []
            control = {"id": name, "kind": kind, "name": name, "value": self._ledger.model.get(name)}
            return [control | place(widget, 12, widget.get_allocated_height() // 2) | fixed | live()]

        self._ledger.own(widget, lambda _: name)
        self._ledger.report(describe)

    def _keep(self, name, widget, signals, read):
        """Stores the value at the start, and whenever one of the signals comes."""
        self._ledger.store(name, read())
        for signal in signals:
            widget.connect(signal, lambda *_: self._ledger.store(name, read()))

    def _log(self, kind, name, widget, signal):
        widget.connect(signal, lambda *_: self._ledger.log(kind, name))

    def entry(self, name, widget, *, commits=False, **fixed):
        self._keep(name, widget, ["activate", "focus-out-event"] if commits else ["changed"], widget.get_text)
        self._log("input", name, widget, "changed")
        self._declare(widget, "text", name, lambda: editor_state(widget), **fixed)
        self._labelled(name, widget)

    def spin(self, name, digits, **fixed):
        widget = Gtk.SpinButton(adjustment=Gtk.Adjustment(value=3, upper=99, step_increment=1), digits=digits)

        def number():
            return f"{widget.get_value():.{digits}f}"

        def on_change(_):
            # It also writes its own number as text, which is no edit.
            if widget.get_text() not in ("", number()):
                self._ledger.log("input", name)

        self._keep(name, widget, ["value-changed"], number)
        widget.connect("changed", on_change)
        self._declare(widget, "number", name, lambda: editor_state(widget), **fixed)
        self._labelled(name, widget)

    def scale(self, name):
        widget = Gtk.Scale(adjustment=Gtk.Adjustment(value=30, upper=100, step_increment=1), digits=0, round_digits=0)
        self._keep(name, widget, ["value-changed"], lambda: f"{widget.get_value():g}")
        self._declare(widget, "slider", name, good=["7", "42", "85"], bad=["400"])
        self._labelled(name, widget)

    def combo(self, name, options):
        widget = Gtk.ComboBoxText()
        for option in options:
            widget.append_text(option)
        widget.set_active(0)
        self._keep(name, widget, ["changed"], widget.get_active_text)
        self._declare(widget, "choice", name, good=options)
        self._labelled(name, widget)

    def switch(self, name):
        widget = Gtk.Switch()
        self._keep(name, widget, ["notify::active"], lambda: text_of(widget.get_active()))
        self._declare(widget, "toggle", name)
        self._labelled(name, widget)

    def button(self, widget):
        name = widget.get_label()
        toggles = isinstance(widget, Gtk.ToggleButton)
        self._log("click", name, widget, "clicked")
        if toggles:
            self._keep(name, widget, ["toggled"], lambda: text_of(widget.get_active()))
        self._declare(widget, "toggle" if toggles else "button", name)
        self._rows.add(widget)

    def radios(self, group, names):
        widget = None
        for name in names:
            widget = Gtk.RadioButton.new_with_label_from_widget(widget, name)
            self._keep(name, widget, ["toggled"], lambda widget=widget: text_of(widget.get_active()))
            self._declare(widget, "radio", name, group=group)
            self._rows.add(widget)

    def file_button(self, name):
        def answered(dialog, response):
            if response == Gtk.ResponseType.ACCEPT:
                self._ledger.store(name, Path(dialog.get_filename()).name)
            dialog.destroy()

        def ask(_):
            dialog = Gtk.FileChooserDialog(title="Pick", transient_for=self._window, modal=True)
            dialog.add_buttons("Cancel", Gtk.ResponseType.CANCEL, "Open", Gtk.ResponseType.ACCEPT)
            dialog.set_default_response(Gtk.ResponseType.ACCEPT)
            dialog.connect("response", answered)
            dialog.show()

        widget = Gtk.Button(label=name)
        widget.connect("clicked", ask)
        self._declare(widget, "file", name, good=self._ledger.files)
        self._rows.add(widget)

    def question(self, name, answer):
        dialog = Gtk.Dialog(title="Question", transient_for=self._window, modal=True)
        closer = dialog.add_button(answer, Gtk.ResponseType.OK)
        dialog.connect("response", lambda *_: dialog.hide())
        dialog.connect("delete-event", lambda *_: dialog.hide_on_delete())
        self._log("click", answer, closer, "clicked")
        self._declare(closer, "button", answer)
        opener = Gtk.Button(label=name)
        opener.connect("clicked", lambda _: dialog.show_all())
        self.button(opener)

    def menu(self, title, names):
        menu = Gtk.Menu()
        self._bar.add(Gtk.MenuItem(label=title, submenu=menu))
        self._ledger.own(self._bar, lambda _: "the menus")
        for name in names:
            item = Gtk.MenuItem(label=name)
            self._log("click", name, item, "activate")
            menu.add(item)

        def describe():
            command = {"kind": "command", "group": "the menus", "covered": bool(modal_dialog())}
            return [command | {"id": name, "name": name, "path": [title, name]} for name in names]

        self._ledger.report(describe)


def build(window, ledger):
    form = Form(window, ledger)
    form.menu("Job", ["Duplicate", "Purge history"])
    form.start_column()
    form.entry("Customer", Gtk.Entry(text="Ada Byron"), commits=True)
    form.entry("Remark", Gtk.Entry(text="none yet"))
    form.entry("Initials", Gtk.Entry(text="AB", max_length=3), good=["XYZ", "QR"], bad=["ABCDE"])
    form.spin("Copies", 0, good=["7", "42", "85"], bad=["400", "2.5"])
    form.spin("Weight", 2, good=["2.5", "17", "0.25"], bad=["1.2345", "heavy"])
    form.scale("Pressure")
    form.combo("Finish", ["Matt", "Gloss", "Gloss varnish"])
    form.combo("Stock", PAPERS)
    form.switch("Night shift")
    form.start_column()
    form.button(Gtk.ToggleButton(label="Begin capture"))
    form.button(Gtk.CheckButton(label="Rush delivery"))
    form.radios("sides", ["One sided", "Duplex"])
    form.button(Gtk.Button(label="Don't Publish"))
    form.button(Gtk.Button(label="Erase every draft"))
    form.button(Gtk.Button(label="Archive", sensitive=False))
    form.file_button("Artwork")
    form.question("Review", "Understood")
    return form.content


run(build)
