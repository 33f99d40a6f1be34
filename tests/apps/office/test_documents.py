"""In Calc and Writer, covered, while the person types. LibreOffice's own API is the judge."""

import re

import pytest

from tests.apps.office.witness import major_version
from tests.support.desktop import eventually

SHAPE = """
from com.sun.star.awt import Size
shape = document.createInstance("com.sun.star.drawing.RectangleShape")
shape.Size = Size(8000, 4000)
document.DrawPages[0].add(shape)
document.CurrentController.select(shape)
"""


def cells(office, area):
    return office.ask(f"document.Sheets[0].getCellRangeByName({area!r}).FormulaArray")


def test_the_name_box_selects_and_overwrites_no_cell(office, document):
    call = document("calc", 'document.Sheets[0].getCellRangeByName("A1").String = "kept"')
    if major_version() >= 25:
        pytest.skip("this LibreOffice doesn't publish its name box")
    [box] = (own for own in call("get_app_state").elements if own.role == "combo_box" and own.value == "A1")
    call("type_text", element_index=box.index, text="A2:C29\n")
    assert office.ask("document.CurrentSelection.AbsoluteName") == "$Sheet1.$A$2:$C$29"
    assert cells(office, "A1") == [["kept"]]


def test_commands_run_by_name_on_a_selected_range(office, document):
    call = document("calc", "document.Sheets[0].getCellRangeByName('C2').Formula = '=B2*2'")
    assert call("click", name="C2:C3").outcome == "confirmed"
    assert (
        'command: "Sheet" > "Fill Cells" > "Fill Down" keys "ctrl+d"' in call("get_app_state", query="fill down").text
    )
    call("invoke_menu", path=["Fill Down"])
    eventually(lambda: cells(office, "C3") == [["=B3*2"]])
    call("invoke_menu", path=["Edit", "Undo"])
    eventually(lambda: cells(office, "C3") == [[""]])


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


def test_an_option_that_opens_a_dialog_leaves_the_app_answering(office, document):
    call = document("calc")
    path = ["Format", "Conditional", "Condition", *(["More rules"] if major_version() >= 25 else [])]
    [conditions] = call("invoke_menu", path=path).windows
    [style] = call("set_value", window_id=conditions.window_id, name="Apply Style", value="New Style...").windows
    for dialog in (style, conditions):
        call("click", window_id=dialog.window_id, name="Cancel")
    eventually(lambda: conditions.window_id not in office.desktop.display.stacking())


def test_text_waits_for_a_shapes_editor_to_open(office, document):
    call = document("draw", SHAPE)
    call("type_text", text="Author\nauthor_id")
    call("press_key", key="Escape")
    eventually(lambda: office.ask("document.CurrentSelection[0].String") == "Author\nauthor_id")
