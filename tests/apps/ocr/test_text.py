import pytest
from PIL import Image, ImageDraw, ImageFont

import pillion
from pillion.backends.ocr import Page
from tests.apps.linux.apps import PYTHON, open_probe
from tests.apps.linux.test_tables import GTK
from tests.support.desktop import eventually

CANVAS = """
import gi
gi.require_version("Gtk", "3.0"), gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, Gtk
window, area, label = Gtk.Window(title="Game", default_width=400, default_height=200), Gtk.DrawingArea(), ["Start game"]
def draw(_, pen):
    pen.set_font_size(20), pen.move_to(250, 150), pen.show_text(label[0])
def press(_, event):
    if event.x > 250 and 130 < event.y < 155:
        label[0] = "Level one"
        area.queue_draw(), print("started", flush=True)
area.add_events(Gdk.EventMask.BUTTON_PRESS_MASK), area.connect("draw", draw), area.connect("button-press-event", press)
window.add(area), window.show_all(), Gtk.main()
"""


def picture(*texts):
    image = Image.new("RGB", (420, 200), "white")
    for x, y, text in texts:
        ImageDraw.Draw(image).text((x, y), text, "black", ImageFont.truetype("DejaVuSans.ttf", 14))
    return image


def test_a_menu_bar_is_cut_into_titles_and_unchanged_text_keeps_its_number():
    page, bar = Page(), [(10, 8, "File"), (50, 8, "Edit"), (92, 8, "Search")]
    first = page.read(picture(*bar, (10, 150, "The total is 12 euros")))
    assert [line.text for line in first] == ["File", "Edit", "Search", "The total is 12 euros"]
    assert 50 < first[1].box.center.x < 76
    second = page.read(picture(*bar, (10, 150, "The total is 13 euros")))
    assert second[:3] == first[:3]
    assert (second[3].text, second[3].number == first[3].number) == ("The total is 13 euros", False)
    assert page.read(picture()) == []


def test_an_app_with_no_tree_is_searched_and_clicked_by_its_text(desktop):
    probe = open_probe(desktop, "Tk")
    with pillion.Driver(environ=desktop.environ) as driver:
        [found] = driver.call("get_app_state", window_id=probe.window, query="count").elements
        assert found.states == ["ocr"]
        driver.call("click", window_id=probe.window, name="Count")
    assert eventually(lambda: probe.said("count")) == [None]


def test_text_on_a_canvas_is_clicked_verified_and_then_stale(desktop):
    with (log := desktop.home / "game.log").open("w") as output:
        _, window = desktop.open(PYTHON, "-c", CANVAS, title="Game", stdout=output)
    with pillion.Driver(environ=desktop.environ) as driver:
        assert driver.call("verify_state", window_id=window, text="Start game").outcome == "satisfied"
        [start] = driver.call("get_app_state", window_id=window, query="start").elements
        assert "Level one" in driver.call("click", element_index=start.index).text
        with pytest.raises(pillion.Refused, match="stale_element"):
            driver.call("click", element_index=start.index)
    assert log.read_text() == "started\n"


def test_text_from_a_picture_does_not_spare_a_click_its_approval(desktop):
    _, window = desktop.open(
        "xterm",
        "-T",
        "Shell",
        "-fa",
        "DejaVu Sans Mono",
        "-geometry",
        "30x4",
        "-hold",
        "-e",
        "echo",
        "Proceed",
        title="Shell",
    )
    with pillion.Driver(environ=desktop.environ, approve=["risky"]) as driver:
        assert driver.call("verify_state", window_id=window, text="Proceed").outcome == "satisfied"
        with pytest.raises(pillion.Refused, match="approval"):
            driver.call("click", window_id=window, name="Proceed")


ROW = """
import tkinter as tk
window = tk.Tk(className="Row")
bar, menu = tk.Menu(), tk.Menu(tearoff=False)
menu.add_command(label="Rotate left", accelerator="F5", command=lambda: print("Rotate", flush=True))
bar.add_cascade(label="Picture", menu=menu), window.config(menu=bar), window.geometry("400x200")
for name in ("Alert", "Confirm", "Prompt"):
    say = lambda name=name: print(name, flush=True)
    tk.Button(text=name, padx=2, bd=0, highlightthickness=0, command=say).pack(side="left")
window.mainloop()
"""


def test_one_of_a_row_of_buttons_and_a_menu_path_are_clicked_by_their_words(desktop):
    with (log := desktop.home / "row.log").open("w") as output:
        _, window = desktop.open(PYTHON, "-c", ROW, title="ow", stdout=output)
    with pillion.Driver(environ=desktop.environ) as driver:
        assert driver.verify_state(window_id=window, text="Prompt", timeout_ms=20_000).outcome == "satisfied"
        driver.click(window_id=window, name="Prompt")
        driver.invoke_menu(window_id=window, path=["Picture", "Rotate left"])
    eventually(lambda: log.read_text().split() == ["Prompt", "Rotate"])


def test_a_name_that_only_the_picture_has_is_clicked(desktop):
    with (log := desktop.home / "meter.log").open("w") as output:
        _, window = desktop.open(PYTHON, "-c", GTK, title="Stock", stdout=output)
    with pillion.Driver(environ=desktop.environ) as driver:
        assert "Mute" not in driver.get_app_state(window_id=window, screenshot=False).text
        driver.click(window_id=window, name="Mute")
    eventually(lambda: log.read_text() == "True\n")


DRAWN = """
import gi
gi.require_version("Gtk", "3.0"), gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, Gtk
window, box = Gtk.Window(title="Mixer"), Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
def draw(_, pen):
    pen.set_font_size(14)
    for x, text in ((4, "volume"), (220, "50%")):
        pen.move_to(x, 20), pen.show_text(text)
slider, icon, line = Gtk.DrawingArea(can_focus=True), Gtk.DrawingArea(halign=Gtk.Align.START), Gtk.DrawingArea()
slider.connect("draw", draw), icon.set_tooltip_text("Mute\\nctrl+click for all tracks")
icon.add_events(Gdk.EventMask.BUTTON_PRESS_MASK)
icon.connect("button-press-event", lambda *_: print("muted", flush=True))
for area, size in ((slider, (270, 32)), (icon, (24, 24)), (line, (270, 20))):
    area.set_size_request(*size), box.add(area)
window.add(box), window.show_all(), Gtk.main()
"""


def test_controls_that_draw_themselves_are_named_by_their_picture_or_their_tooltip(desktop):
    with (log := desktop.home / "mixer.log").open("w") as output:
        _, window = desktop.open(PYTHON, "-c", DRAWN, title="Mixer", stdout=output)
    with pillion.Driver(environ=desktop.environ) as driver:
        elements = driver.get_app_state(window_id=window).elements
        assert [(element.name, element.value) for element in elements] == [("volume", "50%"), ("Mute", None)]
        driver.click(window_id=window, name="Mute")
    assert eventually(log.read_text) == "muted\n"
