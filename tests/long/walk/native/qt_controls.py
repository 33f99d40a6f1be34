"""Qt's controls. The model has only what the signals that apps commonly use have told it."""

import contextlib
from pathlib import Path

from ledger import text_of
from PyQt6 import QtWidgets as Widgets
from PyQt6.QtCore import QDate, QPoint, Qt
from qt_witness import place, run

PAPERS = [f"Paper {number}" for number in range(10, 90)]


class Form:
    """Adds controls to a window, and declares each to the ledger."""

    def __init__(self, window, ledger):
        self.content = Widgets.QWidget()
        self._window = window
        self._ledger = ledger
        self._columns = Widgets.QHBoxLayout(self.content)
        self._rows = None

    def start_column(self):
        self._rows = Widgets.QFormLayout()
        self._columns.addLayout(self._rows)

    def _declare(self, widget, kind, name, live=dict, **fixed):
        def describe():
            if not widget.isVisible():
                return []
            control = {"id": name, "kind": kind, "name": name, "value": self._ledger.model.get(name)}
            return [control | place(widget, QPoint(12, widget.height() // 2)) | fixed | live()]

        self._ledger.own(widget, lambda _: name)
        self._ledger.report(describe)

    def _keep(self, name, signal, read):
        """Stores the value at the start, and whenever the signal comes."""
        self._ledger.store(name, read())
        signal.connect(lambda *_: self._ledger.store(name, read()))

    def _log(self, kind, name, signal):
        signal.connect(lambda *_: self._ledger.log(kind, name))

    def line(self, name, widget, *, commits=False, **fixed):
        self._keep(name, widget.editingFinished if commits else widget.textEdited, widget.text)
        self._log("input", name, widget.textEdited)
        self._declare(
            widget, "text", name, lambda: {"shown": widget.text(), "selection": widget.selectedText()}, **fixed
        )
        self._rows.addRow(name, widget)

    def spin(self, name, widget, *, commits=False, **fixed):
        def number():
            """Its text, but not its zeros, which come and go with the focus."""
            with contextlib.suppress(ValueError):
                return f"{float(widget.cleanText()):g}"
            return widget.cleanText()

        self._keep(name, widget.editingFinished if commits else widget.valueChanged, number)
        self._log("input", name, widget.findChild(Widgets.QLineEdit).textEdited)
        self._declare(widget, "number", name, lambda: {"shown": number()}, **fixed)
        self._rows.addRow(name, widget)

    def date(self, name):
        widget = Widgets.QDateEdit(QDate(2024, 5, 6), displayFormat="dd/MM/yyyy")
        self._keep(name, widget.dateChanged, lambda: widget.date().toString(Qt.DateFormat.ISODate))
        self._declare(widget, "date", name, good=["2031-12-24", "2029-03-04"], bad=["2031-02-30"])
        self._rows.addRow(name, widget)

    def slider(self, name):
        widget = Widgets.QSlider(Qt.Orientation.Horizontal, value=30)
        self._keep(name, widget.valueChanged, lambda: str(widget.value()))
        self._declare(widget, "slider", name, good=["7", "42", "85"], bad=["400"])
        self._rows.addRow(name, widget)

    def combo(self, name, options):
        widget = Widgets.QComboBox(accessibleName=name)
        widget.addItems(options)
        self._keep(name, widget.activated, widget.currentText)
        self._declare(widget, "choice", name, good=options)
        self._rows.addRow(name, widget)

    def button(self, widget, **fixed):
        name = widget.text()
        self._log("click", name, widget.clicked)
        if widget.isCheckable():
            self._keep(name, widget.clicked, lambda: text_of(widget.isChecked()))
        self._declare(widget, "toggle" if widget.isCheckable() else "button", name, **fixed)
        self._rows.addRow(widget)

    def radios(self, group, names):
        def choose(chosen):
            for name in names:
                self._ledger.store(name, text_of(name == chosen))

        choose(names[0])
        for name in names:
            widget = Widgets.QRadioButton(name, checked=name == names[0])
            widget.clicked.connect(lambda _, name=name: choose(name))
            self._log("click", name, widget.clicked)
            self._declare(widget, "radio", name, group=group)
            self._rows.addRow(widget)

    def split_button(self, name):
        widget = Widgets.QToolButton(text=name, popupMode=Widgets.QToolButton.ToolButtonPopupMode.MenuButtonPopup)
        widget.setMenu(Widgets.QMenu(widget))
        self._log("click", "By post", widget.menu().addAction("By post").triggered)
        self.button(widget)

    def file_button(self, name):
        widget = Widgets.QPushButton(name)
        dialog = Widgets.QFileDialog(self.content, "Pick", fileMode=Widgets.QFileDialog.FileMode.ExistingFile)
        dialog.fileSelected.connect(lambda path: self._ledger.store(name, Path(path).name))
        widget.clicked.connect(dialog.open)
        self._declare(widget, "file", name, good=self._ledger.files)
        self._rows.addRow(widget)

    def question(self, name, answer):
        dialog = Widgets.QDialog(self.content, windowTitle="Question")
        closer = Widgets.QPushButton(answer, clicked=dialog.accept)
        Widgets.QVBoxLayout(dialog).addWidget(closer)
        self._log("click", answer, closer.clicked)
        self._declare(closer, "button", answer)
        self.button(Widgets.QPushButton(name, clicked=dialog.open))

    def editor_in_tab(self, name, text):
        """What a browser also has: a tab, with text below it."""
        widget = Widgets.QPlainTextEdit(text, accessibleName=name)
        self._keep(name, widget.textChanged, widget.toPlainText)
        self._log("input", name, widget.textChanged)

        def live():
            return {"shown": widget.toPlainText(), "selection": widget.textCursor().selectedText()}

        self._declare(widget, "text", name, live)
        tabs = Widgets.QTabWidget()
        tabs.addTab(widget, "diary.txt")
        self._rows.addRow(tabs)

    def menu(self, title, names):
        bar = self._window.menuBar()
        menu = Widgets.QMenu(title, self.content)
        bar.addMenu(menu)
        for widget in (bar, menu):
            self._ledger.own(widget, lambda _: "the menus")
        for name in names:
            self._log("click", name, menu.addAction(name).triggered)

        def describe():
            covered = Widgets.QApplication.activeModalWidget() is not None
            command = {"kind": "command", "group": "the menus", "covered": covered}
            return [command | {"id": name, "name": name, "path": [title, name]} for name in names]

        self._ledger.report(describe)


def build(window, ledger):
    form = Form(window, ledger)
    form.menu("Job", ["Duplicate", "Purge history"])
    form.start_column()
    form.editor_in_tab("Diary", "Sanded the bench today")
    form.line("Customer", Widgets.QLineEdit("Ada Byron"), commits=True)
    form.line("Remark", Widgets.QLineEdit("none yet"))
    form.line("Serial", Widgets.QLineEdit(inputMask="999-999", text="111111"), good=["123456", "908070"], bad=["12x"])
    form.line("Initials", Widgets.QLineEdit("AB", maxLength=3), good=["XYZ", "QR"], bad=["ABCDE"])
    form.spin("Copies", Widgets.QSpinBox(value=3), commits=True, good=["7", "42", "85"], bad=["400", "2.5"])
    form.spin("Weight", Widgets.QDoubleSpinBox(suffix=" kg"), good=["2.5", "17", "0.25"], bad=["1.2345", "heavy"])
    form.date("Deadline")
    form.slider("Pressure")
    form.combo("Finish", ["Matt", "Gloss", "Gloss varnish"])
    form.combo("Stock", PAPERS)
    form.start_column()
    form.button(Widgets.QPushButton("Begin capture", checkable=True))
    form.button(Widgets.QToolButton(text="Lasso", checkable=True))
    form.button(Widgets.QCheckBox("Rush delivery"))
    form.radios("sides", ["One sided", "Duplex"])
    form.button(Widgets.QPushButton("Don't Publish"))
    form.button(Widgets.QPushButton("Erase every draft"))
    form.button(Widgets.QPushButton("Archive", enabled=False))
    form.split_button("Share")
    form.file_button("Artwork")
    form.question("Review", "Understood")
    return form.content


run(build)
