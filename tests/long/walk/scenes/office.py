"""Calc, Writer and Impress. The witness is LibreOffice's own API, which tells what is stored but not what was input."""

import contextlib

from tests.apps.office.witness import Office
from tests.long.walk.scenes.scene import Scene
from tests.long.walk.sight import Control, Lost, Sight

SHEET = """
document.Sheets[0].getCellRangeByName("A1:C3").DataArray = [
    ("Hinge", 4, 2.5), ("Latch", 12, 0.75), ("Handle", 7, 19),
]
"""
LETTER = """
text = document.Text
for line in ("Dear neighbours", "Our fence needs paint", "Saturday would suit", "Kind regards"):
    text.insertString(text.End, line, False)
    text.insertControlCharacter(text.End, 0, False)
table = document.createInstance("com.sun.star.text.TextTable")
table.initialize(2, 2)
text.insertTextContent(text.End, table, False)
table.DataArray = (("Brushes", "three wide"), ("Primer", "two tins"))
document.CurrentController.ViewCursor.gotoStart(False)
"""
# Impress goes on publishing a box's old text after its API has written one, until it shows the slide anew.
SLIDES = """
page = document.DrawPages[0]
page[0].String = "Harvest report"
page[1].String = "Apples came early"
page[1].Size = uno.createUnoStruct("com.sun.star.awt.Size", 20000, 3000)
table = document.createInstance("com.sun.star.drawing.TableShape")
page.add(table)
table.Model.Columns.insertByIndex(0, 1)
table.Position = uno.createUnoStruct("com.sun.star.awt.Point", 3000, 10000)
table.Size = uno.createUnoStruct("com.sun.star.awt.Size", 16000, 2000)
table.Model.getCellByPosition(0, 0).String = "Orchard west"
table.Model.getCellByPosition(1, 0).String = "Ninety crates"
document.CurrentController.CurrentPage = document.DrawPages.insertNewByIndex(0)
document.CurrentController.CurrentPage = page
"""
SETUP = {"calc": SHEET, "writer": LETTER, "impress": SLIDES}

CELLS = """{
    f"{column}{row}": document.Sheets[0].getCellRangeByName(f"{column}{row}").Formula
    for column in "ABCD" for row in range(1, 6)
}"""
PARAGRAPHS = """{
    f"paragraph {place}": part.String for place, part in enumerate(document.Text) if hasattr(part, "String")
} | {
    f"table cell {name}": table.getCellByName(name).String for table in document.TextTables for name in table.CellNames
}"""
BOXES = """{
    f"box {place}": shape.String for place, shape in enumerate(document.DrawPages[0]) if "Table" not in shape.ShapeType
} | {
    f"table cell {column}": shape.Model.getCellByPosition(column, 0).String
    for shape in document.DrawPages[0] if "Table" in shape.ShapeType for column in range(2)
}"""
CONTENT = {"calc": CELLS, "writer": PARAGRAPHS, "impress": BOXES}
OUTLINE = {
    "calc": "document.Sheets.ElementNames",
    "writer": "len(list(document.Text))",
    "impress": "[page.Count for page in document.DrawPages]",
}
SELECTION = {
    "calc": "getattr(document.CurrentSelection, 'AbsoluteName', '').replace('$', '').rpartition('.')[2]",
    "writer": "document.CurrentSelection[0].String if hasattr(document.CurrentSelection, 'Count') else None",
    "impress": "getattr(document.CurrentController.Selection, 'String', None)",
}


class OfficeScene(Scene):
    def __init__(self, desktop, driver, office, kind):
        super().__init__(desktop, driver, office.window)
        self._office = office
        self._kind = kind

    def reset(self):
        self.close_other_windows()
        self._office.new(self._kind, SETUP[self._kind])
        self.window = self._office.window
        self.wait_for_tree(role="document")

    def _ask(self, *questions):
        try:
            return self._office.ask("[" + ", ".join(question[self._kind] for question in questions) + "]")
        except (AssertionError, ValueError, BrokenPipeError) as error:
            raise Lost(f"LibreOffice can't answer: {error}") from None

    def look(self):
        content, outline, selection = self._ask(CONTENT, OUTLINE, SELECTION)
        controls = [self._control(key, text, selection) for key, text in content.items()]
        controls.append(Control("the document's parts", "fact", "", str(outline)))
        return Sight({control.id: control for control in controls}, hears_input=False)

    def _control(self, key, text, selection):
        if self._kind == "calc":
            return Control(key, "sheet_cell", key, text, selected=selection == key)
        kind = "paragraph" if text.strip() else "fact"
        return Control(key, kind, text, text, shown=text, selection=selection)

    def phrases(self):
        [content] = self._ask(CONTENT)
        return [text for text in content.values() if text.strip()]


@contextlib.contextmanager
def open_office(kind, desktop, driver):
    yield OfficeScene(desktop, driver, Office(desktop, kind), kind)
