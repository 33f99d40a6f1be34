"""What lies over an element in an inner window, and why an app has no tree."""

import sys

import pytest

from pillion.backends.linux.accessibility_setting import ACCESSIBILITY_ON
from tests.apps.linux.apps import PROBES, PYTHON, open_probe
from tests.support.backend import ask_backend
from tests.support.desktop import eventually

BARE_WINDOW = """
import time, xcffib, xcffib.xproto as x, os, struct
c = xcffib.connect(); screen = c.get_setup().roots[0]; w = c.generate_id()
atom = c.core.InternAtom(False, 11, "_NET_WM_PID").reply().atom
c.core.CreateWindow(0, w, screen.root, 0, 0, 200, 200, 0, 1, 0, 0, [])
c.core.ChangeProperty(0, w, x.Atom.WM_NAME, x.Atom.STRING, 8, 4, "Bare")
c.core.ChangeProperty(0, w, atom, x.Atom.CARDINAL, 32, 1, struct.pack("I", os.getpid()))
c.core.MapWindow(w); c.flush(); time.sleep(60)
"""


def test_an_inner_window_covers_those_below_it_in_any_order(desktop, driver):
    _, window = desktop.open(PYTHON, PROBES / "qt_inner_windows.py", "Papers", title="Papers")

    async def covers(tree):
        found = [cover for row in ("Order row", "Delivery row") for cover in await tree.covers(row)]
        return [cover and cover.node.name for cover in found]

    assert ask_backend(desktop, window, covers) == ["Delivery", "Delivery", None, None]
    driver.click(window_id=window, name="Swap")
    eventually(lambda: ask_backend(desktop, window, covers) == [None, None, "Order", "Order"])


def test_an_app_that_was_started_with_accessibility_on_is_not_to_be_started_again(desktop, driver):
    _, window = desktop.open(sys.executable, "-c", BARE_WINDOW, title="Bare", env=ACCESSIBILITY_ON)
    text = driver.get_app_state(window_id=window, screenshot=False).text
    assert "libatk-adaptor" in text
    assert "launch_app" not in text


@pytest.mark.slow
def test_the_variable_that_keeps_a_tree_off_is_named(desktop, driver):
    probe = open_probe(desktop, "GTK 3", env={"NO_AT_BRIDGE": "1"})
    assert "NO_AT_BRIDGE=1" in driver.get_app_state(window_id=probe.window, screenshot=False).text


@pytest.mark.slow
def test_a_terminals_scrollback_is_not_called_absent(desktop, driver):
    script = "sh -c 'echo first words; seq 200; echo last words; sleep 60'"
    _, window = desktop.open("lxterminal", "--no-remote", "--title=Log", f"--command={script}", title="Log")
    assert driver.verify_state(window_id=window, text="last words", timeout_ms=10_000).outcome == "satisfied"
    result = driver.verify_state(window_id=window, text="first words", absent=True, timeout_ms=0)
    assert (result.outcome, "only the lines in view" in result.text) == ("unknown", True)


DOCKS = """
import sys
from importlib import import_module
widgets, core = (import_module(f"{sys.argv[1]}.{name}") for name in ("QtWidgets", "QtCore"))
app, window = widgets.QApplication([]), widgets.QMainWindow(windowTitle="Docks")
window.setCentralWidget(tabs := widgets.QTabWidget())
for name in ("Clips", "Effects"):
    tabs.addTab(widgets.QLabel(f"About {name}"), name)
for name, side in (("Right", 2), ("Left", 1)):
    dock = widgets.QDockWidget(name)
    dock.setWidget(button := widgets.QPushButton(f"Raise {name}"))
    button.clicked.connect(dock.raise_)
    window.addDockWidget(core.Qt.DockWidgetArea(side), dock)
window.show(), app.exec()
"""


@pytest.mark.parametrize("binding", ["PyQt5", "PyQt6"])
def test_qts_current_tab_is_selected_and_its_docks_keep_their_order(desktop, driver, binding):
    _, window = desktop.open(PYTHON, "-c", DOCKS, binding, title="Docks", env=ACCESSIBILITY_ON)
    elements = driver.get_app_state(window_id=window, screenshot=False).elements
    assert [element.name for element in elements if element.role == "window"] == ["Left", "Right"]
    assert {element.name: element.states for element in elements if element.role == "tab"} == {
        "Clips": ["selected"],
        "Effects": [],
    }
    assert driver.click(window_id=window, name="Effects").outcome == "confirmed"
    assert "in a new order" not in driver.click(window_id=window, name="Raise Right").text
