"""Runs a Qt app for the walk: logs its input, describes its widgets, and answers each line of standard input."""

import sys

from ledger import Ledger
from PyQt6.QtCore import QEvent, QObject, QSocketNotifier, Qt, QTimer
from PyQt6.QtGui import QWindow
from PyQt6.QtWidgets import QApplication, QDialog, QMainWindow, QMdiSubWindow, QScrollBar, QWidget

SIZE = (1000, 620)
KEY_NAMES = {"Enter": "Return", "Backspace": "BackSpace"}
PRESSES = (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick)
HARMLESS_TO_PRESS = (QScrollBar, QMdiSubWindow)


def ancestors(widget):
    while widget is not None:
        yield widget
        widget = widget.parentWidget()


def place(widget, point):
    """What the walk needs to know of where a widget is. `point` is in the widget."""
    window = widget.window()
    modal = QApplication.activeModalWidget()
    covered = modal is not None and modal is not window
    on_top = widget in ancestors(window.childAt(widget.mapTo(window, point))) and widget.rect().contains(point)
    is_free = on_top and not covered and QApplication.activePopupWidget() is None
    on_screen = widget.mapToGlobal(point)
    return {
        "point": [on_screen.x(), on_screen.y()] if is_free else None,
        "covered": covered,
        "enabled": widget.isEnabled(),
        "window": int(window.winId()) if isinstance(window, QDialog) else None,
    }


def key_name(event):
    try:
        name = Qt.Key(event.key()).name.removeprefix("Key_")
    except ValueError:
        return event.text()
    return KEY_NAMES.get(name, name)


class Window(QMainWindow):
    """Stays open when it is asked to close."""

    ledger = None

    def closeEvent(self, event):
        self.ledger.log("click", "the window")
        event.ignore()


class Witness(QObject):
    def __init__(self, build):
        super().__init__()
        self._is_new_input = False
        self._window = Window(windowTitle="Workshop")
        self._window.ledger = Ledger()
        self._window.ledger.report(self._describe_window)
        self._window.setCentralWidget(build(self._window, self._window.ledger))
        self._window.resize(*SIZE)
        self._window.show()

    def eventFilter(self, receiver, event):
        """Logs only the first widget that gets an event, and not the parents to which it is passed on."""
        if event.type() not in (*PRESSES, QEvent.Type.KeyPress):
            return False
        if isinstance(receiver, QWindow):
            self._is_new_input = True
        elif isinstance(receiver, QWidget) and self._is_new_input:
            self._is_new_input = False
            self._log(receiver, event)
        return False

    def _log(self, widget, event):
        ledger = self._window.ledger
        if any(parent.inherits("QFileDialog") for parent in ancestors(widget)):
            return
        if event.type() == QEvent.Type.KeyPress:
            ledger.log("key", ledger.owner(ancestors(widget), None), key_name(event))
        elif not isinstance(widget, HARMLESS_TO_PRESS):
            ledger.log("press", ledger.owner(ancestors(widget), event.globalPosition().toPoint()))

    def _describe_window(self):
        covered = QApplication.activeModalWidget() is not None
        width = str(self._window.width())
        return [{"id": "the window", "kind": "window", "name": "", "value": width, "covered": covered}]

    def on_question(self):
        if not sys.stdin.readline():
            QApplication.exit()
        # Input that has already come is handled first.
        QTimer.singleShot(5, self._answer)

    def _answer(self):
        ledger = self._window.ledger
        popup = QApplication.activePopupWidget()
        ledger.answer([ledger.owner(ancestors(popup), None) or "a menu"] if popup else [])


def run(build):
    """`build` takes the window and a ledger, and gives the window's content."""
    app = QApplication(["workshop"])
    witness = Witness(build)
    app.installEventFilter(witness)
    questions = QSocketNotifier(0, QSocketNotifier.Type.Read)
    questions.activated.connect(witness.on_question)
    app.exec()
