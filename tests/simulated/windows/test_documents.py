"""Sentences, covers, ranges, commands and copies."""

import pytest

from pillion.backends.protocols import Copy
from pillion.contract.errors import Refused
from pillion.input.geometry import Rect
from tests.simulated.windows.running import backend, driver, person
from tests.simulated.windows.sim.world import App, Widget

PLACE = Rect(110, 540, 99, 20)


async def test_a_sentence_is_whole_and_blocks_stay_apart(windows):
    pieces = [("Text", "The invoice is ", 110), ("Hyperlink", "not", 160), ("Text", " overdue", 210)]
    words = [Widget(kind, text, Rect(x, 540, 50, 10)) for kind, text, x in pieces]
    words += [Widget("Text", "Total", Rect(110, 555, 50, 10))]
    properties = {"ValueIsReadOnly": True}
    page = Widget("Document", "Bill", PLACE, text="https://example.com/", patterns={"Value"}, properties=properties)
    page.children = words
    App("Chromium").root.children.append(page)
    async with driver() as pillion:
        await pillion.get_app_state(app="Fixture", screenshot=False)
        assert (await pillion.verify_state(app="Fixture", text="invoice is not overdue")).outcome == "satisfied"
        assert "overdueTotal" not in (await pillion.read_text(app="Fixture")).value


async def test_no_pointer_goes_to_a_button_under_a_banner(windows):
    App("Qt").root.children += [Widget("Button", "Details", PLACE), Widget("Button", "Accept", Rect(100, 530, 200, 40))]
    async with driver() as pillion:
        with pytest.raises(Refused, match=r"obscured.*Accept"):
            await pillion.click(app="Fixture", name="Details", click_count=2)


async def test_a_range_of_excel_is_read_past_its_headers(windows):
    def cell(name, text=""):
        return Widget("DataItem", name, PLACE, text=text, patterns={"Value", "GridItem"})

    grid = [[cell(""), cell("A"), cell("B")], [cell("1"), cell("A1", "Tea"), cell("B1", "$3.50")]]
    rows = [Widget("Group", "", PLACE, children=row) for row in grid]
    App("WPF").root.children.append(Widget("DataGrid", "Grid", PLACE, patterns={"Grid"}, children=rows))
    async with driver() as pillion:
        assert (await pillion.read_text(app="Fixture", name="A1:B2")).value == "Tea\t$3.50\n\t"


async def test_a_command_is_found_with_its_shortcut_and_run_by_name(windows):
    app = App("Win32")
    async with driver() as pillion:
        assert '"ctrl+m"' in (await pillion.get_app_state(app="Fixture", query="Mark", screenshot=False)).text
        await pillion.invoke_menu(app="Fixture", path=["Mark"])
    assert app.state().marks == 1


@pytest.mark.parametrize(("by_person", "kept", "left"), [(False, ["new"], "mine"), (True, [], "new")])
async def test_only_the_apps_own_copy_is_taken_for_the_session(windows, by_person, kept, left):
    app, diary, copies = App("Win32"), person(), list[Copy]()
    async with backend() as desktop:
        window = next(window for window in await desktop.windows.all() if window.id == app.hwnd)
        async with desktop.copies.watch(window, lambda copy, _: copies.append(copy), divert=True) as expect:
            await expect()
            (diary if by_person else app).copy("new")
        assert ([copy.text for copy in copies], await desktop.clipboard.read()) == (kept, left)
