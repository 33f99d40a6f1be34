"""Copies marked text again and again, as a restless person would. One copy in ten is also marked as a secret."""

import itertools
import random

from common import TITLE, say
from PyQt6 import QtCore, QtWidgets


def copy():
    content, number = QtCore.QMimeData(), next(numbers)
    content.setText(f"THEIRS-{number}")
    content.setHtml(f"<b>THEIRS-{number}</b>")
    if number % 10 == 0:
        content.setData("x-kde-passwordManagerHint", b"secret")
    app.clipboard().setMimeData(content)
    say("copied", number)
    QtCore.QTimer.singleShot(random.randint(100, 900), copy)


app, numbers = QtWidgets.QApplication(["copier"]), itertools.count(1)
window = QtWidgets.QWidget(windowTitle=TITLE)
window.show()
QtCore.QTimer.singleShot(0, copy)
app.exec()
