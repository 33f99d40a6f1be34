"""During a drag, GTK 3 takes the space bar, Return and the arrow keys, whichever window has the focus."""

import pillion
from tests.apps.linux.apps import PYTHON
from tests.support.desktop import eventually
from tests.support.person import Person

SLOW_TO_FOLLOW = """
import time, gi
gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"})
from gi.repository import Gdk, Gtk
source, bin = Gtk.Button(label="Letter"), Gtk.Button(label="Bin")
source.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
source.drag_source_add_text_targets()
source.connect("drag-data-get", lambda _, context, data, *rest: data.set_text("letter", -1))
bin.drag_dest_set(Gtk.DestDefaults.ALL, [], Gdk.DragAction.COPY)
bin.drag_dest_add_text_targets()
bin.connect("drag-motion", lambda *_: time.sleep(0.2))
bin.connect("drag-data-received", lambda *_: print("dropped", flush=True))
box = Gtk.Box(homogeneous=True)
box.add(source), box.add(bin)
Gtk.Window(title="Desk", child=box, default_width=400).show_all()
Gtk.main()
"""


def test_the_persons_space_bar_does_not_go_to_an_app_that_is_slow_to_drop(desktop):
    with (log := desktop.home / "desk.log").open("w") as output:
        _, window = desktop.open(PYTHON, "-c", SLOW_TO_FOLLOW, title="Desk", stdout=output)
    with pillion.Driver(environ=desktop.environ, ocr=False) as driver, Person(desktop) as person:
        state = driver.get_app_state(window_id=window, screenshot=False)
        indices = {element.name: element.index for element in state.elements}
        with person.repeating(lambda: person.press(" "), 0.05):
            driver.drag(window_id=window, from_element_index=indices["Letter"], to_element_index=indices["Bin"])
        eventually(lambda: log.read_text() == "dropped\n")
        person.assert_undisturbed(blurs=True)


def test_a_drag_reaches_another_window_although_both_are_covered(desktop):
    log = desktop.home / "desk.log"
    halves = {"Tray": "box.add(source)", "Basket": "box.add(bin)"}
    windows = {}
    with log.open("w") as output:
        for title, half in halves.items():
            script = SLOW_TO_FOLLOW.replace("box.add(source), box.add(bin)", half).replace('"Desk"', repr(title))
            _, windows[title] = desktop.open(PYTHON, "-c", script, title=title, stdout=output)
    with pillion.Driver(environ=desktop.environ, ocr=False) as driver:
        for place, window in enumerate(windows.values()):
            driver.set_window_frame(window_id=window, x=40 + 500 * place, y=100)
        with Person(desktop) as person:
            states = [driver.get_app_state(window_id=window, screenshot=False) for window in windows.values()]
            indices = {element.name: element.index for state in states for element in state.elements}
            with person.typing():
                driver.drag(from_element_index=indices["Letter"], to_element_index=indices["Bin"])
            eventually(lambda: log.read_text() == "dropped\n")
            person.assert_undisturbed(blurs=True)
