"""The backend refuses only if nothing reached the app. After the first step, it fails."""

import time

import pytest

from pillion.backends.model import App, Choose, ScrollPages, SetValue
from pillion.contract.errors import Failed, Refused
from pillion.input.geometry import Rect
from pillion.tree.node import Node
from tests.simulated.macos.running import backend, on_mac
from tests.simulated.macos.sim import appkit
from tests.simulated.macos.sim.apps import Editor, Element, Fixture
from tests.simulated.macos.sim.strict import Opaque

PLACE = (400, 30, 80, 24)


async def find(desktop, wanted):
    [window] = await desktop.windows.all()
    return window, next(node for node in (await desktop.accessibility.read(window)).walk() if wanted(node))


@on_mac
async def test_a_slider_that_goes_after_its_first_step(mac):
    slider = Element(Editor().field.window, "AXSlider", "Zoom", PLACE, AXValue=50)
    slider.actions["AXIncrement"] = slider.remove
    async with backend() as desktop:
        window, node = await find(desktop, lambda node: node.name == "Zoom")
        for error in (Failed, Refused):
            with pytest.raises(error, match="stale_element"):
                await desktop.accessibility.apply(window, SetValue(node, 80))


@on_mac
async def test_a_combo_box_that_takes_the_text_but_cannot_confirm_it(mac):
    box, written = Element(Editor().field.window, "AXComboBox", "Size", PLACE), []
    box.setters["AXValue"] = written.append
    async with backend() as desktop:
        window, node = await find(desktop, lambda node: node.name == "Size")
        with pytest.raises(Failed, match="AXConfirm"):
            await desktop.accessibility.apply(window, Choose(node, Node("entry", "option", "Large")))
    assert written == ["Large"]


@on_mac
async def test_a_pop_up_button_whose_items_changed_once_it_was_open(mac):
    def open_menu():
        menu = Element(button, "AXMenu")
        menu.actions["AXCancel"] = menu.remove
        Element(menu, "AXMenuItem", sizes.pop(), press=print)

    button, sizes = Element(Editor().field.window, "AXPopUpButton", "Size", PLACE, open_menu), ["Small", "Large"]
    async with backend() as desktop:
        window, node = await find(desktop, lambda node: node.name == "Size")
        [option] = await desktop.accessibility.entries(window, node)
        with pytest.raises(Failed, match="options have changed"):
            await desktop.accessibility.apply(window, Choose(node, option))
    assert button.children == []


@on_mac
async def test_a_scroll_area_that_goes_between_its_two_bars(mac):
    area = Element(Editor().field.window, "AXScrollArea", None, PLACE)
    area.attributes["AXContents"] = [Element(area, "AXGroup", None, (400, 30, 800, 800))]
    for name in ("AXHorizontalScrollBar", "AXVerticalScrollBar"):
        area.attributes[name] = bar = Element(area, "AXScrollBar", None, PLACE, AXValue=0)
        bar.setters["AXValue"] = lambda _: area.remove()
    async with backend() as desktop:
        window, node = await find(desktop, lambda node: node.role == "scroll_area")
        with pytest.raises(Failed, match="stale_element"):
            await desktop.accessibility.apply(window, ScrollPages(node, 1, 1))


@on_mac
async def test_a_window_that_moves_but_then_takes_no_size(mac):
    main = Fixture().main
    move = main.setters["AXPosition"]
    main.setters["AXPosition"] = lambda box: (move(box), main.setters.pop("AXSize"))
    async with backend() as desktop:
        [window] = await desktop.windows.all()
        with pytest.raises(Failed, match="AXSize"):
            await desktop.windows.set_frame(window, Rect(10, 40, 300, 300))
    assert main.frame[:2] == (10, 40)


@on_mac
async def test_a_pasteboard_write_that_ends_after_its_timeout(mac, monkeypatch):
    clear = appkit.NSPasteboard.clearContents
    monkeypatch.setattr("pillion.backends.macos.mainloop.APP_PATIENCE", 0.5)
    monkeypatch.setattr(appkit.NSPasteboard, "clearContents", lambda board: (time.sleep(0.6), clear(board)))
    async with backend() as desktop:
        with pytest.raises(Failed, match="no_desktop"):
            await desktop.clipboard.write("late")
        assert await desktop.clipboard.read() == "late"


@pytest.mark.parametrize(("starts", "kind"), [(True, Failed), (False, Refused)])
@on_mac
async def test_a_launch_that_macos_calls_an_error(mac, monkeypatch, starts, kind):
    def open_documents(workspace, documents, url, settings, handler):
        if starts:
            Editor("Sums")
        handler(None, Opaque(code=lambda: 256, localizedDescription=lambda: "the document is damaged"))

    selector = "openURLs_withApplicationAtURL_configuration_completionHandler_"
    monkeypatch.setattr(appkit.NSWorkspace, selector, open_documents)
    async with backend() as desktop:
        with pytest.raises(kind, match="damaged"):
            await desktop.launcher.launch(App("Sums", "test.sums", "/Sums.app/Contents/MacOS/Sums"), ["/a.txt"])
