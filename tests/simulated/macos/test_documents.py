"""Sentences, covers, ranges, commands and copies."""

import pytest

from pillion import Refused
from tests.simulated.macos.running import driver, on_mac, person
from tests.simulated.macos.sim.apps import TEXT, Browser, Editor, Element, Fixture


@on_mac
async def test_a_sentence_is_whole_and_blocks_stay_apart(mac):
    block = Element(Browser().page, "AXGroup", None, (10, 240, 500, 60))
    Element(block, "AXStaticText", None, (10, 240, 100, 20), AXValue="The invoice is ")
    strong = Element(block, "AXGroup", None, (110, 240, 30, 20), AXSubrole="AXStrongStyleGroup")
    Element(strong, "AXStaticText", None, strong.frame, AXValue="not")
    Element(block, "AXStaticText", None, (140, 240, 60, 20), AXValue=" overdue")
    Element(block, "AXStaticText", None, (10, 280, 60, 20), AXValue="Total")
    async with driver() as pillion:
        text = (await pillion.read_text(app="Browser")).value
    assert "The invoice is not overdue\n" in text and "Total" in text


@on_mac
async def test_no_pointer_goes_to_a_button_under_a_banner(mac):
    page, pressed = Browser().page, []
    Element(page, "AXButton", "Details", (10, 240, 80, 20), lambda: pressed.append("details"))
    accept = Element(page, "AXButton", "Accept everything", (0, 230, 300, 40), lambda: pressed.append("accept"))
    async with driver() as pillion:
        with pytest.raises(Refused, match=r"obscured.*Accept everything"):
            await pillion.click(app="Browser", name="Details", click_count=2, foreground=True)
        accept.remove()
        await pillion.click(app="Browser", name="Details", click_count=2, foreground=True)
    assert set(pressed) == {"details"}


@on_mac
async def test_a_range_of_numbers_is_read_by_position(mac, monkeypatch):
    monkeypatch.setattr("pillion.backends.macos.quirks.toolkit", lambda *_: "spreadsheet")
    table = Element(Editor().field.window, "AXTable", "Table 1", (400, 30, 300, 100))
    rows = [[Element(table, "AXCell", AXValue=text) for text in row] for row in (["Tea", "$3.50"], ["Jam", None])]
    Element(rows[1][1], "AXStaticText", AXValue="$1.00")
    table.attributes["AXCellForColumnAndRow"] = lambda column, row: rows[row][column] if row < 2 else None
    async with driver() as pillion:
        assert (await pillion.read_text(app="Editor", name="A1:B3")).value == "Tea\t$3.50\nJam\t$1.00\n\t"
        with pytest.raises(Refused, match="too_large"):
            await pillion.read_text(app="Editor", name="A1:B5000")


@on_mac
async def test_a_command_is_found_with_its_shortcut_and_run_by_name(mac):
    fixture = Fixture()
    mark = next(element for element in fixture.bar.walk() if element.get("AXTitle") == "Mark")
    mark.attributes |= {"AXMenuItemCmdChar": "M", "AXMenuItemCmdModifiers": 1}
    async with driver() as pillion:
        assert '"cmd+shift+m"' in (await pillion.get_app_state(app="Fixture", query="Mark", screenshot=False)).text
        await pillion.invoke_menu(app="Fixture", path=["Mark"])
    assert fixture.counts["marks"] == 1


@on_mac
async def test_a_copy_stays_in_the_session_and_is_pasted_from_there(mac):
    source, target, _ = Editor("Source"), Editor("Target"), person()
    source.field.insert("the agent's")
    mac.board = [{TEXT: b"mine"}]
    async with driver() as pillion:
        assert "this session's clipboard" in (await pillion.press_key(app="Source", key="cmd+c")).text
        assert mac.board == [{TEXT: b"mine"}]
        await pillion.press_key(app="Target", key="cmd+v")
    assert (target.field.text, mac.board) == ("the agent's", [{TEXT: b"mine"}])
