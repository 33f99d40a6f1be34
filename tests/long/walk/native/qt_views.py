"""Qt's item views. In each, Delete removes the current row and Return opens it."""

from PyQt6.QtCore import QModelIndex, Qt
from PyQt6.QtGui import QKeySequence, QShortcut, QStandardItem, QStandardItemModel
from PyQt6.QtWidgets import (
    QGridLayout,
    QLineEdit,
    QListView,
    QMdiArea,
    QStyledItemDelegate,
    QTableView,
    QTreeView,
    QVBoxLayout,
    QWidget,
)
from qt_witness import place, run

ID = Qt.ItemDataRole.UserRole
STOCK = [["Hinge", "north aisle"], ["Latch", "south aisle"], ["Handle", "cellar"]]
ORDERS = [["Mallet", "shipped"], ["Chisel", "packed"], ["Rasp", "returned"]]
REGIONS = {"Highlands": ["Inverness", "Oban"], "Lowlands": ["Dumfries", "Kelso"], "Islands": ["Lerwick"]}


class Editing(QStyledItemDelegate):
    """Logs the edits in a cell's editor."""

    def __init__(self, ledger, view):
        super().__init__(view)
        self._ledger = ledger

    def createEditor(self, parent, option, index):
        editor = super().createEditor(parent, option, index)
        cell = index.data(ID)
        editor.textEdited.connect(lambda: self._ledger.log("input", cell))
        return editor


class View:
    """Fills a view, and reports its items."""

    def __init__(self, ledger, name, view, *, editable=False):
        self.view = view
        self._ledger = ledger
        self._name = name
        self._editable = editable
        self._model = QStandardItemModel(view)
        view.setModel(self._model)
        view.setAccessibleName(name)
        view.setItemDelegate(Editing(ledger, view))
        view.activated.connect(lambda index: ledger.log("activated", index.data(ID)))
        view.clicked.connect(lambda index: ledger.log("click", index.data(ID)))
        QShortcut(QKeySequence("Del"), view, self._delete, context=Qt.ShortcutContext.WidgetShortcut)
        ledger.own(view, self._reached)
        ledger.report(lambda: list(self._describe(QModelIndex())))

    def add(self, texts, parent=None):
        items = [QStandardItem(text) for text in texts]
        for item in items:
            item.setData(item.text(), ID)
            item.setEditable(self._editable)
        (parent or self._model).appendRow(items)
        return items[0]

    def _delete(self):
        index = self.view.currentIndex()
        if index.isValid():
            self._ledger.log("deleted", index.data(ID))
            self._model.removeRow(index.row(), index.parent())

    def _reached(self, point):
        if point is None:
            return self.view.currentIndex().data(ID) or self._name
        return self.view.indexAt(self.view.viewport().mapFromGlobal(point)).data(ID) or self._name

    def _describe(self, parent):
        for row in range(self._model.rowCount(parent)):
            for column in range(self._model.columnCount(parent)):
                index = self._model.index(row, column, parent)
                yield self._describe_item(index)
                if self._model.hasChildren(index) and self.view.isExpanded(index):
                    yield from self._describe(index)

    def _describe_item(self, index):
        control = {
            "id": index.data(ID),
            "kind": "cell" if self._editable else "row",
            "name": index.data(),
            "value": index.data(),
            "selected": self.view.selectionModel().isSelected(index),
            "group": self._name,
            "row": index.siblingAtColumn(0).data(ID),
        }
        if self._model.hasChildren(index):
            control |= {"kind": "branch", "expanded": self.view.isExpanded(index)}
        if isinstance(editor := self.view.indexWidget(index), QLineEdit):
            control["shown"] = editor.text()
        return control | place(self.view.viewport(), self.view.visualRect(index).center())


def table(ledger, name, rows, *, editable):
    view = View(ledger, name, QTableView(), editable=editable)
    for row in rows:
        view.add(row)
    return view.view


def tree(ledger):
    view = View(ledger, "Regions", QTreeView(headerHidden=True))
    for region, towns in REGIONS.items():
        branch = view.add([region])
        for town in towns:
            view.add([town], branch)
    return view.view


def listing(ledger, name, texts):
    view = View(ledger, name, QListView())
    for text in texts:
        view.add([text])
    return view.view


def inner_windows(ledger):
    """Two, of which one hides the other."""
    area = QMdiArea()
    for name in ("Quote", "Docket"):
        page = QWidget(windowTitle=name)
        QVBoxLayout(page).addWidget(listing(ledger, f"{name} lines", [f"{name} entry {n}" for n in range(3)]))
        area.addSubWindow(page).setGeometry(10, 10, 260, 200)
    return area


def build(window, ledger):
    content = QWidget()
    grid = QGridLayout(content)
    grid.addWidget(table(ledger, "Stock", STOCK, editable=True), 0, 0)
    grid.addWidget(table(ledger, "Orders", ORDERS, editable=False), 0, 1)
    grid.addWidget(tree(ledger), 0, 2)
    grid.addWidget(listing(ledger, "Batches", [f"Batch {number}" for number in range(10, 40)]), 1, 0)
    grid.addWidget(inner_windows(ledger), 1, 1, 1, 2)
    return content


run(build)
