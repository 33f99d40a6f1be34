import importlib
import os
import sys

from common import COLOURS, PAD_COLOR, PLACES, ROWS, SIZE, TITLE, Pad, say

Core, Gui, W = (
    importlib.import_module(f"PyQt{os.environ['PROBE_QT']}.Qt{part}") for part in ("Core", "Gui", "Widgets")
)
Qt = Core.Qt
BUTTONS = {Qt.MouseButton.LeftButton: 1, Qt.MouseButton.MiddleButton: 2, Qt.MouseButton.RightButton: 3}
app, pad = W.QApplication(["probe", *sys.argv[2:]]), Pad()
window, fixed = W.QMainWindow(windowTitle=TITLE), W.QWidget()
window.setCentralWidget(fixed)
window.resize(*SIZE)


class Area(W.QWidget):
    def paintEvent(self, _):
        Gui.QPainter(self).fillRect(self.rect(), Gui.QColor(PAD_COLOR))

    def mousePressEvent(self, event):
        ctrl = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        pad.press(BUTTONS[event.button()], event.pos().x(), event.pos().y(), ctrl)

    def mouseDoubleClickEvent(self, event):
        self.mousePressEvent(event)
        say("double")

    def mouseReleaseEvent(self, event):
        pad.release(event.pos().x(), event.pos().y())

    def mouseMoveEvent(self, event):
        say("hover", [event.pos().x(), event.pos().y()])

    def contextMenuEvent(self, event):
        menu = W.QMenu(self)
        menu.addAction("Mark", lambda: say("context"))
        menu.exec(event.globalPos())


def put(name, widget, *, named=False):
    widget.setParent(fixed)
    widget.setGeometry(*PLACES[name])
    if named:
        widget.setAccessibleName(name)
    return widget


def count():
    say("count")
    status.setText(status.text() + ".")


def present():
    say("present")
    window.raise_()
    window.activateWindow()


def ask():
    dialog = W.QDialog(window, windowTitle="Question")
    column, agree = W.QVBoxLayout(dialog), W.QPushButton("Agree", clicked=dialog.accept)
    column.addWidget(W.QLineEdit())
    column.addWidget(agree)
    say("answer", dialog.exec())


put("Pad", Area(mouseTracking=True), named=True)
put("Count", W.QPushButton("Count", clicked=count))
put("Present", W.QPushButton("Present", clicked=present))
put("Ask…", W.QPushButton("Ask…", clicked=ask))
put("Subscribe", W.QCheckBox("Subscribe", toggled=lambda on: say("subscribed", on)))
status = put("Status", W.QLabel("Ready"))
put("Name:", W.QLabel("Name:"))
put("Name", W.QLineEdit(textChanged=lambda text: say("name", text)))
put("Password", W.QLineEdit("hunter2", echoMode=W.QLineEdit.EchoMode.Password), named=True)
colour = put("Colour", W.QComboBox())
put("Colour:", W.QLabel("Colour:")).setBuddy(colour)
colour.addItems(COLOURS)
colour.currentTextChanged.connect(lambda text: say("colour", text))
put("Volume", W.QSlider(Qt.Orientation.Horizontal, maximum=100, valueChanged=lambda at: say("volume", at)), named=True)
notes = put("Notes", W.QPlainTextEdit(), named=True)
notes.textChanged.connect(lambda: say("notes", notes.toPlainText()))
rows = put("Rows", W.QListWidget(), named=True)
rows.addItems(ROWS)
rows.itemSelectionChanged.connect(lambda: say("row", rows.selectedItems()[0].text()))
rows.verticalScrollBar().valueChanged.connect(lambda at: say("scrolled", at))
actions = window.menuBar().addMenu("Actions")
actions.addAction("Mark", lambda: say("menu"))
recent = actions.addMenu("Recent")
recent.aboutToShow.connect(lambda: (recent.clear(), recent.addAction("Notes", lambda: say("recent"))))
shortcut = (getattr(Gui, "QShortcut", None) or W.QShortcut)(Gui.QKeySequence("Ctrl+J"), window)
shortcut.activated.connect(lambda: say("shortcut"))
window.show()
app.exec()
