"""At each key, copies a password and marks it as a password manager does. It says when it has."""

from common import TITLE, say
from PyQt6 import QtCore, QtWidgets


class Window(QtWidgets.QWidget):
    def keyReleaseEvent(self, _):
        content = QtCore.QMimeData()
        content.setText("hunter2")
        content.setData("x-kde-passwordManagerHint", b"secret")
        app.clipboard().setMimeData(content)
        say("copied")


app = QtWidgets.QApplication(["secret"])
window = Window(windowTitle=TITLE)
window.show()
app.exec()
