"""Two inner windows in the same place, and a button that brings the first to the front."""

import sys

from PyQt6.QtWidgets import QApplication, QListWidget, QMdiArea, QPushButton, QVBoxLayout, QWidget

app = QApplication(["probe"])
area = QMdiArea()
for title in ("Order", "Delivery"):
    rows = QListWidget(windowTitle=title)
    rows.addItem(f"{title} row")
    area.addSubWindow(rows).setGeometry(10, 10, 300, 200)
button = QPushButton("Swap")
button.clicked.connect(lambda: area.subWindowList()[0].raise_())
window = QWidget(windowTitle=sys.argv[1])
layout = QVBoxLayout(window)
layout.addWidget(button)
layout.addWidget(area)
window.resize(500, 400)
window.show()
app.exec()
