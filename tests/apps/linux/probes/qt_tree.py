"""A tree view with rows that look alike, and buttons that leave it alone, add a row on top, or refill it."""

import importlib
import os

from common import TITLE, say

W = importlib.import_module(f"PyQt{os.environ['PROBE_QT']}.QtWidgets")
app, window = W.QApplication(["tree"]), W.QWidget(windowTitle=TITLE)
column, tree = W.QVBoxLayout(window), W.QTreeWidget()


def add(title):
    tree.insertTopLevelItem(0, W.QTreeWidgetItem([title, "file"]))


def fill():
    tree.clear()
    add("Beta")
    add("Alpha")


tree.setHeaderLabels(["Title", "Kind"])
tree.itemClicked.connect(lambda item: say("row", item.text(0)))
column.addWidget(tree)
for label, act in {"Nothing": lambda: say("nothing"), "Add": lambda: add("New"), "Refill": fill}.items():
    column.addWidget(button := W.QPushButton(label))
    button.clicked.connect(lambda _, act=act: act())
fill()
window.show()
app.exec()
