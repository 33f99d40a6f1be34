"""Tables keep their columns, and a read has no more than the window shows."""

from tests.apps.linux.apps import JAVA, PROBES, PYTHON

QT = """
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import *
app, window, table = QApplication(["stock"]), QMainWindow(windowTitle="Stock"), QTableWidget(1, 2)
table.setHorizontalHeaderLabels(["Part", "Count"])
table.setItem(0, 0, QTableWidgetItem("Bolt")), table.setItem(0, 1, QTableWidgetItem("4"))
window.setCentralWidget(table)
docks = [QDockWidget(name) for name in ("Back", "Front")]
for dock in docks:
    dock.setWidget(QPushButton(f"In {dock.windowTitle()}"))
    window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, dock)
window.tabifyDockWidget(*docks)
window.resize(600, 400)
if "WELCOME":
    QMessageBox.information(None, "Welcome", "Hello")
window.show()
app.exec()
"""
GTK = """
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
store = Gtk.ListStore(bool, str)
store.append([True, "Bolt"]), store.append([False, "Nut"])
view = Gtk.TreeView(model=store)
view.append_column(Gtk.TreeViewColumn("Done", Gtk.CellRendererToggle(), active=0))
view.append_column(Gtk.TreeViewColumn("Part", Gtk.CellRendererText(), text=1))
meter = Gtk.DrawingArea(width_request=200, height_request=50)
meter.add_events(256)
meter.connect("draw", lambda _, pen: (pen.move_to(60, 30), pen.set_font_size(18), pen.show_text("Mute")) and False)
meter.connect("button-press-event", lambda _, press: print(60 <= press.x <= 110, flush=True))
box = Gtk.Box(orientation="vertical")
box.add(view), box.add(meter)
Gtk.Window(title="Stock", child=box, default_height=400).show_all()
Gtk.main()
"""


def test_qts_headers_stand_over_their_columns_and_a_hidden_dock_is_left_out(desktop, driver):
    _, window = desktop.open(PYTHON, "-c", QT.replace("WELCOME", ""), title="Stock")
    text = driver.read_text(window_id=window).value
    assert "|  | Part | Count |\n| 1 | Bolt | 4 |" in text
    assert "In Front" in text and "In Back" not in text


def test_the_window_that_follows_a_first_dialog_is_read(desktop, driver):
    _, dialog = desktop.open(PYTHON, "-c", QT, title="Welcome")
    assert '"Bolt"' in driver.click(window_id=dialog, name="OK").text


def test_gtks_unchecked_cell_keeps_its_column(desktop, driver):
    _, window = desktop.open(PYTHON, "-c", GTK, title="Stock")
    assert "| [x] | Bolt |\n|  | Nut |" in driver.read_text(window_id=window).value


def test_swings_headers_are_the_first_row(desktop, driver):
    _, window = desktop.open(*JAVA, str(PROBES / "Table.java"), title="Parts")
    assert driver.read_text(window_id=window).value.split() == ["Part", "Bolt", "Nut"]
