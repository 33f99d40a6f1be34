"""In Calc and Writer, covered, while the person types. LibreOffice's own API is the judge."""

import contextlib
import re

import pytest

import pillion
from tests.apps.office.witness import Office
from tests.support.desktop import eventually
from tests.support.person import Person

LETTER = """
text = document.Text
text.String = "Title"
table = document.createInstance("com.sun.star.text.TextTable")
table.initialize(3, 2)
text.insertTextContent(text.End, table, False)
table.getCellByName("B3").String = "$4.25"
for number in range(60):
    text.insertString(text.End, f"Paragraph {number} " + "word " * 30, False)
    text.insertControlCharacter(text.End, 0, False)
document.CurrentController.ViewCursor.gotoStart(False)
"""
SHAPE = """
from com.sun.star.awt import Size
shape = document.createInstance("com.sun.star.drawing.RectangleShape")
shape.Size = Size(8000, 4000)
document.DrawPages[0].add(shape)
document.CurrentController.select(shape)
"""


@pytest.fixture(scope="module")
def office(module_desktop):
    return Office(module_desktop, "calc")


@pytest.fixture
def document(office):
    """Opens a new document, and gives a function that calls a tool on its window."""
    with contextlib.ExitStack() as stack:

        def opened(kind, setup=""):
            office.new(kind, setup)
            driver = stack.enter_context(pillion.Driver(environ=office.desktop.environ))
            # A new window asks for the focus once more as it finishes opening.
            driver.get_app_state(window_id=office.window, screenshot=False)
            person = stack.enter_context(Person(office.desktop))
            stack.callback(person.assert_undisturbed, blurs=True)
            stack.enter_context(person.typing())
            return lambda tool, **arguments: driver.call(tool, **{"window_id": office.window} | arguments)

        yield opened


def cells(office, area):
    return office.ask(f"document.Sheets[0].getCellRangeByName({area!r}).FormulaArray")


def test_the_name_box_selects_and_overwrites_no_cell(office, document):
    call = document("calc", 'document.Sheets[0].getCellRangeByName("A1").String = "kept"')
    [box] = (own for own in call("get_app_state").elements if own.role == "combo_box" and own.value == "A1")
    call("type_text", element_index=box.index, text="A2:C29\n")
    assert office.ask("document.CurrentSelection.AbsoluteName") == "$Sheet1.$A$2:$C$29"
    assert cells(office, "A1") == [["kept"]]


def test_ranges_are_written_read_and_selected_and_commands_run_by_name(office, document):
    money = """
formats, locale = document.NumberFormats, uno.createUnoStruct("com.sun.star.lang.Locale")
document.Sheets[0].getCellRangeByName("B2").NumberFormat = formats.addNew("$#,##0.00", locale)
document.Sheets[0].getCellRangeByName("R70").String = "far"
"""
    call = document("calc", money)
    written = call("set_value", name="A1:C3", value='item\tprice\ttotal\n"tea" -- hot\t1234.5\t=B2*2\n\t3\t\n')
    assert written.outcome == "confirmed"
    assert office.ask("document.Sheets[0].getCellRangeByName('B2').String") == "$1,234.50"
    assert call("verify_state", text="$1,234.50", absent=True, timeout_ms=0).outcome == "unknown"
    assert cells(office, "A1:C3") == [["item", "price", "total"], ['"tea" -- hot', "1234.5", "=B2*2"], ["", "3", ""]]
    assert call("read_text", name="a2:b3").value == '"tea" -- hot\t1234.5\n\t3'
    assert re.match(r"ok: .* A1:R70,.*\tfar$", call("read_text").text, re.S)
    assert call("click", name="C2:C3").outcome == "confirmed"
    assert (
        'command: "Sheet" > "Fill Cells" > "Fill Down" keys "ctrl+d"' in call("get_app_state", query="fill down").text
    )
    call("invoke_menu", path=["Fill Down"])
    eventually(lambda: cells(office, "C3") == [["=B3*2"]])
    call("invoke_menu", path=["Edit", "Undo"])
    eventually(lambda: cells(office, "C3") == [[""]])
    for name, value in {"E1": "=1/0", "E2:F2": "1\t=nothing()"}.items():
        broken = call("set_value", name=name, value=value)
        assert (broken.outcome, "#ERROR" in broken.text) == ("changed", True)
    with pytest.raises(pillion.Refused, match="has 2 rows of 2 cells, and the value has 1 rows of 3"):
        call("set_value", name="A1:B2", value="1\t2\t3")


def test_a_toolbars_field_is_applied_and_leaves_the_text(office, document):
    call = document("writer", 'document.Text.String = "Hello there"')
    call("press_key", role="text_area", key="ctrl+a")
    # LibreOffice refreshes its toolbars a moment after the selection, and would put the size back.
    assert call("verify_state", name="Copy", role="button", state="enabled").outcome == "satisfied"
    assert call("set_value", name="Font Size", value="14").outcome == "confirmed"
    eventually(
        lambda: office.ask("document.Text.String, document.CurrentSelection[0].CharHeight") == ["Hello there", 14]
    )
    call("set_value", name="Paragraph Style", value="Heading 1", submit=True)
    assert office.ask("document.Text.Start.ParaStyleName") == "Heading 1"


def test_a_long_document_is_read_searched_and_edited_off_screen(office, document):
    call = document("writer", LETTER)
    assert call("set_value", name="B3", value="$9.99").outcome == "confirmed"
    assert office.ask("document.TextTables[0].getCellByName('B3').String") == "$9.99"
    text = call("read_text", max_bytes=20_000).value
    assert re.findall(r"Paragraph (\d+)", text) == list(map(str, range(60))) and "| $9.99 |" in text
    assert call("verify_state", text="Paragraph 45 ", absent=True, timeout_ms=0).outcome == "unsatisfied"
    assert call("verify_state", text="Paragraph 450", absent=True, timeout_ms=0).outcome == "unknown"
    assert call("select_text", text="Paragraph 45").outcome == "confirmed"
    assert office.ask("document.CurrentSelection[0].String") == "Paragraph 45"


def test_a_dialogs_drop_down_and_spin_button_are_set_and_its_owner_is_reported(office, document):
    call = document("writer", 'document.Text.String = "Hello"')
    call("get_app_state")
    dialog = {"window_id": call("invoke_menu", path=["Format", "Paragraph"]).windows[0].window_id}
    fields = [own.name for own in call("get_app_state", **dialog).elements if own.role == "spin_button"]
    assert fields[:3] == ["Before text", "After text", "First line"]
    assert call("set_value", **dialog, role="combo_box", value="Double").outcome == "confirmed"
    assert call("set_value", **dialog, name="Before text", value="0.5").outcome == "confirmed"
    call("click", **dialog, name="OK")
    assert office.ask("document.Text.End.ParaLineSpacing.Height, document.Text.End.ParaLeftMargin") == [200, 1270]
    dialog = {"window_id": call("invoke_menu", path=["Table", "Insert Table"]).windows[0].window_id}
    assert re.search(f"in window_id={office.window}.*table", call("click", **dialog, name="Insert").text, re.S)


def test_a_file_is_saved_and_never_replaced_unasked(office, document):
    call, path = document("writer", 'document.Text.String = "Hello"'), office.desktop.home / "taken.odt"
    path.write_text("theirs")
    call("invoke_menu", path=["Save As"])
    asked = call("choose_file", paths=[str(path)])
    assert (asked.outcome, "already exists" in asked.text, path.read_text()) == ("changed", True, "theirs")
    call("click", window_id=asked.windows[0].window_id, name="No")
    path = path.with_name("new.odt")
    assert call("choose_file", paths=[str(path)]).outcome == "confirmed"
    office.title = path.name
    assert office.ask("document.URL") == path.as_uri()


def test_a_range_is_never_erased_before_it_is_written(office, document):
    call = document("calc", "document.Sheets[0].getCellRangeByName('A1:B2').DataArray = (('a', 'b'), ('c', 'd'))")
    with pytest.raises(pillion.Refused, match="both empty and fill"):
        call("set_value", name="A1:B2", value="w\t\ny\tz")
    assert cells(office, "A1:B2") == [["a", "b"], ["c", "d"]]


def test_an_edit_leaves_what_was_selected_in_another_paragraph(office, document):
    call = document("writer", r"document.Text.String = 'First\rSecond\rThird\rFourth'")
    [fourth] = (own.index for own in call("get_app_state").elements if own.value == "Fourth")
    for tool, given in [("type_text", {"text": "a"}), ("paste", {"text": "b"}), ("press_key", {"key": "c"})]:
        call("select_text", text="First")
        call(tool, element_index=fourth, **given)
    assert office.ask("document.Text.String") == "First\nSecond\nThird\nFourthabc"


def test_an_option_that_opens_a_dialog_leaves_the_app_answering(office, document):
    call = document("calc")
    [conditions] = call("invoke_menu", path=["Format", "Conditional", "Condition"]).windows
    [style] = call("set_value", window_id=conditions.window_id, name="Apply Style", value="New Style...").windows
    for dialog in (style, conditions):
        call("click", window_id=dialog.window_id, name="Cancel")
    eventually(lambda: conditions.window_id not in office.desktop.display.stacking())


def test_text_waits_for_a_shapes_editor_to_open(office, document):
    call = document("draw", SHAPE)
    call("type_text", text="Author\nauthor_id")
    call("press_key", key="Escape")
    eventually(lambda: office.ask("document.CurrentSelection[0].String") == "Author\nauthor_id")
