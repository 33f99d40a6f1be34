"""Six chores in apps that others wrote. Each is judged by what its app stored.

A chore opens its app, shows how a person does it, and gives for replay number N its arguments and whether it was done.
It can also give arguments that the app rejects, and rename the button that the chore needs.
"""

import contextlib
import re
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pillion
from tests.apps.linux.apps import browser_command
from tests.apps.office.witness import Office
from tests.apps.web.site import browsing
from tests.support.desktop import eventually
from tests.support.keyring import start_keyring, store_secret

PASSWORD = "Tr0ub4dor&3 horse"


class Chore:
    renamed_button = rejection = ""

    def __init__(self, desktop, stack):
        self.desktop, self.stack = desktop, stack
        self.window = self.open()

    def reset(self):
        """Puts the app back as it was when the person began."""

    def reopen_renamed(self, program, old, new):
        """Starts a copy of the program in which one label differs."""
        self.desktop.stop_apps()
        original = Path(shutil.which(program)).read_bytes()
        assert old in original and len(old) == len(new)
        (copy := self.desktop.home / program).write_bytes(original.replace(old, new))
        copy.chmod(0o700)
        self.window = self.open(copy)


class DjangoForm(Chore):
    browser, renamed_button = "Chromium", "Save"
    rejection = "click button .Save.*(correct the error|already exists|invalid)"

    def open(self):
        desktop, shop = self.desktop, Path(__file__).with_name("shop.py")
        server = desktop.start(sys.executable, "-B", shop, desktop.home, PASSWORD, stdout=subprocess.PIPE)
        self.origin = f"http://127.0.0.1:{int(server.stdout.readline())}"
        start_keyring(desktop)
        store_secret(desktop, "shop", self.origin, PASSWORD)
        return desktop.open(*browser_command(desktop, self.browser, f"{self.origin}/admin/"), title="Log in")[1]

    def sql(self, statement, *values):
        with contextlib.closing(sqlite3.connect(self.desktop.home / "shop.sqlite3")) as database, database:
            return database.execute(statement, values).fetchall()

    def demonstrate(self, hand):
        hand.press("ctrl+l")
        hand.type(f"{self.origin}/admin/__main__/product/add/\n")
        hand.pause()
        hand.click("Username:", "text_field")
        hand.type(f"clerk\t{PASSWORD}\n")
        hand.click("Never", "button")
        hand.click("Name:", "text_field")
        hand.type("Anvel\b\bil\t12.5")
        hand.click("Aisle:", "combo_box")
        hand.click("Tools")
        hand.click("In stock", "checkbox")
        hand.click("Save", "button")
        hand.sees("Anvil")
        assert self.sql("SELECT name, price, aisle, in_stock FROM product") == [("Anvil", 12.5, "Tools", 1)]

    def reset(self):
        self.sql("DELETE FROM django_session")

    def arguments(self, number):
        return {"name": f"Râteau {number}", "price": f"{number}.25", "aisle": ("Garden", "Kitchen")[number % 2]}

    def rejected(self):
        return self.arguments(90) | {"name": "Anvil"}

    def is_done(self, given):
        stored = self.sql("SELECT price, aisle, in_stock FROM product WHERE name = ?", given["name"])
        return stored == [(float(given["price"]), given["aisle"], 1)]

    def rename(self):
        (self.desktop.home / "renamed").touch()


class WebGrid(Chore):
    browser, renamed_button = "Chromium", "Save"
    rejection = "stopped at step 2: set_value cell"

    def open(self):
        self.page = self.stack.enter_context(browsing(self.desktop, self.browser))
        self.page.go("/prices.html")
        return self.page.window

    def demonstrate(self, hand):
        hand.click("Search", "text_field")
        hand.type("bolt, medium")
        hand.click("6", "cell", count=2)
        hand.type("17.5\n")
        hand.click("Save", "button")
        assert self.is_done({"search": "bolt, medium", "price": "17.5"})

    def arguments(self, number):
        part = ("Anvil", "Chisel", "Drill", "File", "Gimlet")[number % 5]
        return {"search": f"{part}, {('small', 'medium', 'large', 'huge')[number % 4]}", "price": f"{number}00"}

    def rejected(self):
        return {"search": "Bolt, huge", "price": "-3"}

    def is_done(self, given):
        return self.page.evaluate("window.saved").get(given["search"].capitalize()) == given["price"]

    def rename(self):
        self.page.evaluate("document.getElementById('save').textContent = 'Keep'")


_RENAME_BOLD = """
for bar in ('formatobjectbar', 'textobjectbar'):
    element = document.CurrentController.Frame.LayoutManager.getElement('private:resource/toolbar/' + bar)
    if element is None:
        continue
    items = element.getSettings(True)
    for place in range(items.Count):
        item = list(items.getByIndex(place))
        if any(part.Value == '.uno:Bold' for part in item):
            item = [part for part in item if part.Name != 'Label']
            item.append(uno.createUnoStruct('com.sun.star.beans.PropertyValue', 'Label', 0, 'Heavy', 0))
            uno.invoke(items, 'replaceByIndex', (place, uno.Any('[]com.sun.star.beans.PropertyValue', tuple(item))))
    element.setSettings(items)
"""


class OfficeChore(Chore):
    renamed_button = "Bold"

    def open(self):
        self.office = Office(self.desktop, self.kind)
        self.file = self.office.saved(self.extension)
        name = f"'OpenDocument {'Text' if self.kind == 'writer' else 'Spreadsheet'} Flat XML'"
        option = f"uno.createUnoStruct('com.sun.star.beans.PropertyValue', 'FilterName', 0, {name}, 0)"
        self.office.ask(after=f"document.storeAsURL({self.file.as_uri()!r}, [{option}])")
        self.office.title = self.file.name
        self.reset()
        return self.office.window

    def reset(self):
        self.office.ask(after=self.preparation)

    def rename(self):
        self.office.ask(after=_RENAME_BOLD)


class Calc(OfficeChore):
    kind, extension = "calc", "fods"
    rejection = 'stopped at step 2: set_value "B2"'
    preparation = """
sheet = document.Sheets[0]
sheet.Name = 'Sheet1'
sheet.getCellRangeByName('A2:B2').clearContents(255)
sheet.getCellRangeByName('A1:B1').DataArray = [['Item', 'Amount']]
amounts = sheet.getCellRangeByName('B2:B9')
rule = amounts.Validation
rule.Type = uno.Enum('com.sun.star.sheet.ValidationType', 'DECIMAL')
rule.Operator = uno.Enum('com.sun.star.sheet.ConditionOperator', 'GREATER')
rule.Formula1, rule.ShowErrorMessage = '0', True
amounts.Validation = rule
document.CurrentController.select(sheet.getCellRangeByName('A1'))
"""

    def demonstrate(self, hand):
        hand.click("A1", "cell")
        hand.press("Down")
        hand.type("Paper\t42\n")
        hand.click("A2", "cell")
        hand.click("Bold")
        hand.click("Sheet", "menu")
        hand.click("Rename Sheet...")
        hand.sees("OK")
        hand.pause()
        hand.type("March")
        hand.click("OK")
        hand.press("ctrl+s")
        eventually(lambda: self.is_done({"a2": "Paper", "b2": "42", "name": "March"}))

    def arguments(self, number):
        return {"a2": f"Thé {number}", "b2": f"{number}.5", "name": f"Week {number}"}

    def rejected(self):
        return self.arguments(90) | {"b2": "-4"}

    def is_done(self, given):
        parts = [f">{given['a2']}<", f'office:value="{given["b2"]}"', f'table:name="{given["name"]}"']
        is_bold = self.office.ask("document.Sheets[0].getCellRangeByName('A2').CharWeight") == 150
        return is_bold and all(part in self.file.read_text() for part in parts)


class Writer(OfficeChore):
    kind, extension = "writer", "fodt"
    rejection = 'text_field "Name"|button "Insert"'
    preparation = """
for mark in list(document.Bookmarks):
    mark.dispose()
document.Text.String = 'Someone is invited.\\nYours,'
cursor = document.Text.createTextCursor()
cursor.gotoEnd(True)
cursor.CharWeight = 100
"""

    def demonstrate(self, hand):
        hand.click(self.office.ask("document.Text.String"), "text_area", left=20, count=2)
        hand.type("Grace")
        hand.press("ctrl+End")
        hand.click("Bold")
        hand.type(" the board")
        hand.click("Insert", "menu")
        hand.click("Bookmark...")
        hand.sees("Insert", "button")
        hand.pause()
        hand.press("ctrl+a")
        hand.type("Closing")
        hand.click("Insert", "button")
        hand.press("ctrl+s")
        eventually(lambda: self.is_done({"text": "Grace", "text_2": " the board", "name": "Closing"}))

    def arguments(self, number):
        return {"text": f"Guest {number}", "text_2": f" Zoë {number}", "name": f"Mark {number}"}

    def rejected(self):
        return self.arguments(90) | {"name": "a/b"}

    def is_done(self, given):
        saved = self.file.read_text()
        words = re.sub(r"<[^>]*>", "", saved.partition("<office:body>")[2]).strip()
        is_bold = self.office.ask("document.Text.createTextCursorByRange(document.Text.End).CharWeight") == 150
        has_mark = f'text:name="{given["name"]}"' in saved
        return is_bold and has_mark and words == f"{given['text']} is invited.Yours,{given['text_2']}"


class FileManager(Chore):
    renamed_button, rejection = "Create", "Failed to create directory"

    def open(self, program="thunar"):
        self.folder = self.desktop.home / "projects"
        (self.folder / "Archive").mkdir(parents=True, exist_ok=True)
        window = self.desktop.open(program, self.folder, title="projects")[1]
        # The icon view has no tree. Its status bar names a new folder only if Thunar wins a race of its own.
        with pillion.Driver(environ=self.desktop.environ, ocr=False) as driver:
            driver.invoke_menu(window_id=window, path=["View", "List View"])
        return window

    def demonstrate(self, hand):
        hand.click("File", "menu")
        hand.click("Create Folder...")
        hand.sees("Create", "button")
        hand.pause()
        hand.type("Autumn")
        hand.click("Create", "button")
        eventually(lambda: self.is_done({"enter_the_name": "Autumn"}))

    def arguments(self, number):
        return {"enter_the_name": f"Été {number}"}

    def rejected(self):
        return {"enter_the_name": "n" * 300}

    def is_done(self, given):
        return given["enter_the_name"] in [path.name for path in self.folder.iterdir()]

    def rename(self):
        self.reopen_renamed("thunar", b"C_reate\0", b"_Finish\0")


class QtEditor(Chore):
    renamed_button, rejection = "Replace all (F10)", 'click button "Replace all.*does not show'

    def open(self, program="featherpad"):
        self.file = self.desktop.home / "stock.txt"
        self.file.write_text("".join(f"item{number}. and item{number}.\n" for number in range(100)))
        self.process, window = self.desktop.open(program, self.file, title="stock.txt")
        return window

    def demonstrate(self, hand):
        hand.click("Search", "menu")
        hand.click("Replace", "menu_item")
        hand.click("To be replaced", "text_field")
        hand.type("item0.\tapple")
        hand.click("Replace all (F10)")
        hand.press("ctrl+r", "ctrl+s")
        eventually(lambda: self.is_done({"to_be_replaced": "item0.", "replacing_text": "apple"}))

    def arguments(self, number):
        return {"to_be_replaced": f"item{number}.", "replacing_text": f"pêche {number}"}

    def rejected(self):
        return {"to_be_replaced": "nowhere", "replacing_text": "plum"}

    def is_done(self, given):
        return "{0} and {0}\n".format(given["replacing_text"]) in self.file.read_text()

    def rename(self):
        self.reopen_renamed("featherpad", b"Replace all\0", b"Change each\0")


CHORES = [DjangoForm, WebGrid, Calc, Writer, FileManager, QtEditor]
