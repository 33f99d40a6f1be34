"""GTK 3's item views. In each, Delete removes the current row and Return opens it."""

from gtk_witness import Gdk, Gtk, place, run

STOCK = [["Hinge", "north aisle"], ["Latch", "south aisle"], ["Handle", "cellar"]]
ORDERS = [["Mallet", "shipped"], ["Chisel", "packed"], ["Rasp", "returned"]]
REGIONS = {"Highlands": ["Inverness", "Oban"], "Lowlands": ["Dumfries", "Kelso"], "Islands": ["Lerwick"]}


class View:
    """Fills a view, and reports its cells. A row of the store has its texts, and then their ids."""

    def __init__(self, ledger, name, width, *, editable=False):
        self._ledger = ledger
        self._name = name
        self._width = width
        self._editable = editable
        self._editors = {}
        self._store = Gtk.TreeStore(*[str] * 2 * width)
        self._view = Gtk.TreeView(model=self._store, enable_search=False)
        for column in range(width):
            cell = Gtk.CellRendererText(editable=editable)
            cell.connect("editing-started", self._start_editing, column)
            cell.connect("edited", self._commit, column)
            self._view.append_column(Gtk.TreeViewColumn(f"{name} {column + 1}", cell, text=column))
        self._view.connect("row-activated", lambda _, path, column: ledger.log("activated", self._id(path, column)))
        self._view.connect("key-press-event", self._on_key)
        self.widget = Gtk.ScrolledWindow(child=self._view, expand=True)
        ledger.own(self._view, self._reached)
        ledger.report(lambda: list(self._describe(self._store)))

    def add(self, texts, parent=None):
        return self._store.append(parent, texts * 2)

    def _id(self, path, column):
        number = self._view.get_columns().index(column) if column else 0
        return self._store[path][self._width + number]

    def _start_editing(self, _, editor, path, column):
        cell = self._store[path][self._width + column]
        self._editors[cell] = editor
        self._ledger.own(editor, lambda _: cell)
        editor.connect("changed", lambda _: self._ledger.log("input", cell))
        editor.connect("remove-widget", lambda _: self._editors.pop(cell, None))

    def _commit(self, _, path, text, column):
        self._store[path][column] = text

    def _on_key(self, view, event):
        path, column = view.get_cursor()
        if event.keyval == Gdk.KEY_Delete and path is not None:
            self._ledger.log("deleted", self._id(path, column))
            del self._store[path]

    def _reached(self, point):
        if point is None:
            path, column = self._view.get_cursor()
            return self._name if path is None else self._id(path, column)
        _, left, top = self._view.get_bin_window().get_origin()
        found = self._view.get_path_at_pos(int(point[0] - left), int(point[1] - top))
        return self._id(*found[:2]) if found else self._name

    def _describe(self, rows):
        for row in rows:
            for column in range(self._width):
                yield self._describe_cell(row, column)
            if self._view.row_expanded(row.path):
                yield from self._describe(row.iterchildren())

    def _describe_cell(self, row, column):
        control = {
            "id": row[self._width + column],
            "kind": "cell" if self._editable else "row",
            "name": row[column],
            "value": row[column],
            "selected": self._view.get_selection().path_is_selected(row.path),
            "group": self._name,
            "row": row[self._width],
        }
        if self._store.iter_has_child(row.iter):
            control |= {"kind": "branch", "expanded": self._view.row_expanded(row.path)}
        if editor := self._editors.get(control["id"]):
            control["shown"] = editor.get_text()
        area = self._view.get_cell_area(row.path, self._view.get_column(column))
        middle = area.y + area.height // 2
        x, y = self._view.convert_bin_window_to_widget_coords(area.x + 15, middle)
        is_under_header = middle < 0
        return control | place(self._view, x, -1 if is_under_header else y)


def table(ledger, name, rows, *, editable=False):
    view = View(ledger, name, len(rows[0]), editable=editable)
    for row in rows:
        view.add(row)
    return view.widget


def tree(ledger):
    view = View(ledger, "Regions", 1)
    for region, towns in REGIONS.items():
        branch = view.add([region])
        for town in towns:
            view.add([town], branch)
    return view.widget


def build(window, ledger):
    grid = Gtk.Grid(column_spacing=8, row_spacing=8)
    grid.attach(table(ledger, "Stock", STOCK, editable=True), 0, 0, 1, 1)
    grid.attach(table(ledger, "Orders", ORDERS), 1, 0, 1, 1)
    grid.attach(tree(ledger), 0, 1, 1, 1)
    grid.attach(table(ledger, "Lots", [[f"Batch {number}"] for number in range(10, 40)]), 1, 1, 1, 1)
    return grid


run(build)
