"""A Qt form of fields that reformat or complete their text, which says what the app itself hears."""

import sys

from common import say
from PyQt6.QtWidgets import (
    QApplication,
    QComboBox,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QPushButton,
    QWidget,
)

app, form = QApplication(["form"]), QWidget(windowTitle=sys.argv[1])
rows = QFormLayout(form)
weight, serial, note = QDoubleSpinBox(suffix=" kg"), QLineEdit(inputMask="999-999"), QLineEdit()
city, save, attach = QComboBox(editable=True), QPushButton("Export"), QPushButton("Attach")
city.addItems(["Bern", "Parisville", "Rome"])
weight.valueChanged.connect(lambda value: say("weight", value))
serial.textEdited.connect(lambda text: say("serial", text))
note.textEdited.connect(lambda text: say("note", text))
city.editTextChanged.connect(lambda text: say("city", text))
save.clicked.connect(lambda: say("export", QFileDialog.getSaveFileName(form, "Export", "old.txt")[0]))
attach.clicked.connect(lambda: say("attach", QFileDialog.getOpenFileNames(form, "Attach")[0]))
for name, field in {"Weight": weight, "Serial": serial, "Note": note, "City": city}.items():
    field.setAccessibleName(name)
    rows.addRow(field)
rows.addRow(save, attach)
hidden, cover = QPushButton("Details", form), QPushButton("Accept all", form)
for button, width in ((hidden, 80), (cover, 120)):
    button.setGeometry(0, 220, width, 30)
    button.clicked.connect(lambda _, button=button: say("pressed", button.text()))
form.resize(300, 260)
form.show()
app.exec()
