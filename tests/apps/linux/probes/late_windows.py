"""A Qt window whose buttons lead, much later, to another window. Its field completes what is typed."""

import os
import sys

from common import TITLE, say
from PyQt6 import QtCore, QtWidgets

DELAY = 6500


def show(window):
    window.show()
    window.activateWindow()


def start_again(title, delay):
    QtCore.QProcess.startDetached(sys.executable, [__file__, title, str(delay)])


def restart():
    start_again("Restarted", 0)
    os._exit(0)


def button(name, action):
    layout.addWidget(QtWidgets.QPushButton(name, clicked=lambda: action()))


def choose():
    options = QtWidgets.QFileDialog.Option.DontUseNativeDialog
    say("chosen", QtWidgets.QFileDialog.getOpenFileName(window, "Choose", os.environ["HOME"], options=options)[0])


app = QtWidgets.QApplication(["late-windows"])
window, other = QtWidgets.QWidget(windowTitle=TITLE), QtWidgets.QWidget(windowTitle="Report")
layout = QtWidgets.QVBoxLayout(window)
field = QtWidgets.QLineEdit(accessibleName="Code", textChanged=lambda text: say("code", text))
field.setCompleter(QtWidgets.QCompleter([str(number) for number in range(100, 1000)]))
layout.addWidget(field)
button("Report", lambda: QtCore.QTimer.singleShot(DELAY, lambda: show(other)))
button("Restart", lambda: QtCore.QTimer.singleShot(DELAY, restart))
button("Helper", lambda: start_again("Helper", DELAY))
button("Open…", choose)
QtCore.QTimer.singleShot(int(sys.argv[2]) if sys.argv[2:] else 0, lambda: show(window))
app.exec()
