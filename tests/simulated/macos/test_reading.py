"""Trees, windows and screenshots, and what is said when one can't be had."""

import io
import math

import pytest
from PIL import Image

from pillion import Refused
from pillion.selftest.fixture import SWATCH
from tests.simulated.macos.running import driver, on_mac, person
from tests.simulated.macos.sim.apps import Browser, Editor, Element, Fixture, Window
from tests.simulated.macos.sim.hiservices import CANNOT_COMPLETE


@pytest.mark.parametrize("system", [{"scale": 1}, {"scale": 2}, {"version": 13}, {"capture_hangs": True}], ids=str)
@on_mac
async def test_a_covered_window_gives_its_own_pixels(mac, system, stills):
    vars(mac).update(system)
    Fixture(), person()
    if "scale" not in system:
        stills()
    async with driver() as pillion:
        shot = (await pillion.get_app_state(app="Fixture")).screenshot
    image = Image.open(io.BytesIO(shot.data))
    assert image.size == (480 * mac.scale, 480 * mac.scale)
    corner = 16 * mac.scale, 350 * mac.scale
    assert image.getpixel(corner) == SWATCH != image.getpixel((corner[0] - 1, corner[1]))


@pytest.mark.parametrize(
    ("system", "note"),
    [({"locked": True}, "is locked"), ({"asleep": True}, "is asleep"), ({"may_record": False}, "Screen Recording")],
)
@on_mac
async def test_the_tree_comes_without_a_screenshot_and_a_note_says_why(mac, system, note):
    Fixture()
    vars(mac).update(system)
    async with driver() as pillion:
        state = await pillion.get_app_state(app="Fixture")
    assert state.screenshot is None
    assert note in state.screenshot_note
    assert "Subscribe" in state.text


@pytest.mark.parametrize(
    ("system", "refusal"),
    [
        ({"trusted": False}, "permission_missing.*Privacy & Security > Accessibility"),
        ({"locked": True}, "no_desktop.*locked"),
        ({"logged_in": False}, "no_desktop.*SSH"),
        ({"version": 12}, "unsupported.*13 or later"),
    ],
)
@on_mac
async def test_an_action_is_refused_with_its_cause(mac, system, refusal):
    fixture = Fixture()
    vars(mac).update(system)
    async with driver() as pillion:
        with pytest.raises(Refused, match=refusal):
            await pillion.click(app="Fixture", name="Count")
    assert (fixture.state().count, mac.prompts) == (0, [])


@on_mac
async def test_a_hung_app_costs_only_its_own_calls(mac, monkeypatch):
    monkeypatch.setattr("pillion.backends.macos.ax.TIMEOUT", 0.3)
    fixture, Editor().hung = Fixture(), True
    async with driver() as pillion:
        with pytest.raises(Refused, match="app_not_responding"):
            await pillion.click(app="Editor", name="Body")
        await pillion.click(app="Fixture", name="Count")
        assert len((await pillion.list_windows()).windows) == 2
    assert fixture.state().count == 1


@on_mac
async def test_a_press_that_opens_a_sheet_and_never_answers_happens_once(mac):
    editor, sheets = Editor(), []

    def save():
        sheets.append(sheet := Window(editor.field.window, "Save as", (200, 90, 300, 120), "AXSheet"))
        Element(sheet, "AXButton", "Cancel", (10, 80, 80, 24), sheet.close)
        return CANNOT_COMPLETE

    Element(editor.field.window, "AXButton", "Save…", (400, 30, 80, 24), save)
    async with driver() as pillion:
        assert "Save as" in (await pillion.click(app="Editor", name="Save…")).text
        state = await pillion.get_app_state(app="Editor")
        assert (state.window.window_id, state.window.modal, len(sheets)) == (sheets[0].number, True, 1)
        await pillion.click(app="Editor", name="Cancel")
    assert sheets[0] not in mac.stack


@on_mac
async def test_a_minimized_window_is_operated_but_takes_no_raw_input(mac):
    fixture = Fixture()
    fixture.main.minimized = True
    async with driver() as pillion:
        assert (await pillion.click(app="Fixture", name="Count")).window.hidden == "minimized"
        with pytest.raises(Refused, match="background_unavailable"):
            await pillion.press_key(app="Fixture", key="Return")
    assert (fixture.state().count, fixture.events, fixture.main.minimized) == (1, [], True)


@on_mac
async def test_a_long_table_gives_its_visible_rows_and_a_query_finds_the_last(mac, monkeypatch):
    table = Element(Editor().field.window, "AXTable", "Files", (400, 30, 300, 100))
    for number in range(500):
        row = Element(table, "AXRow", None, (400, 30 + 20 * number, 300, 20))
        Element(row, "AXStaticText", None, row.frame, AXValue=f"file {number}")
    table.attributes |= {"AXRows": table.children, "AXVisibleRows": table.children[:5]}
    async with driver() as pillion:
        text = (await pillion.get_app_state(app="Editor", screenshot=False)).text
        assert "file 4" in text and "file 5" not in text and "495 more" in text
        for seconds, cut_short in ((math.inf, False), (-1, True)):
            monkeypatch.setattr("pillion.backends.macos.reading._SECONDS", seconds)
            text = (await pillion.get_app_state(app="Editor", query="file 499", screenshot=False)).text
            assert ('file 499"' not in text, "not all was searched" in text) == (cut_short, cut_short)


@on_mac
async def test_a_pages_distant_link_is_left_out_until_asked_for(mac):
    Browser()
    async with driver() as pillion:
        assert "Imprint" not in (await pillion.get_app_state(app="Browser")).text
        assert 'link "Imprint"' in (await pillion.get_app_state(app="Browser", query="imprint")).text


@on_mac
async def test_a_pop_up_buttons_items_exist_only_while_it_is_open(mac):
    def choose(size):
        button.attributes["AXValue"] = size
        button.children.clear()

    def open_menu():
        menu = Element(button, "AXMenu")
        menu.actions["AXCancel"] = menu.remove
        for size in ("Small", "Large"):
            Element(menu, "AXMenuItem", size, press=lambda size=size: choose(size))

    button = Element(Editor().field.window, "AXPopUpButton", "Size", (400, 30, 80, 24), open_menu, AXValue="Small")
    async with driver() as pillion:
        assert (await pillion.set_value(app="Editor", name="Size", value="large")).outcome == "confirmed"
        with pytest.raises(Refused, match=r'not_found.*"Small", "Large"'):
            await pillion.set_value(app="Editor", name="Size", value="Huge")
    assert (button.get("AXValue"), button.children) == ("Large", [])


@on_mac
async def test_a_slider_that_takes_no_value_is_stepped(mac):
    slider = Element(Editor().field.window, "AXSlider", "Zoom", (400, 30, 80, 24), AXValue=50)
    for action, step in {"AXIncrement": 10, "AXDecrement": -10}.items():
        slider.actions[action] = lambda step=step: slider.attributes.update(AXValue=slider.get("AXValue") + step)
    async with driver() as pillion:
        await pillion.set_value(app="Editor", name="Zoom", value=20)
    assert slider.get("AXValue") == 20


@on_mac
async def test_an_element_that_nobody_answers_for_does_not_cost_the_tree(mac):
    fixture = Fixture()
    Element(fixture.main, "AXGroup", "Preview", (300, 350, 100, 70)).orphaned = True
    closing = Window(fixture, "Closing", (0, 0, 200, 200))
    closing.alive = lambda: False
    async with driver() as pillion:
        assert "Subscribe" in (await pillion.get_app_state(window_id=fixture.main.number, screenshot=False)).text
