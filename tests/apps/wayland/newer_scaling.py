"""Fractional scaling, where X apps get more pixels than the compositor counts. Run by `scripts/desktops`."""

import re

import pytest

from tests.apps.linux.apps import open_probe, painted
from tests.apps.wayland.compositors import XWAYLAND, new_session
from tests.support.desktop import eventually


@pytest.mark.parametrize("name", ["GNOME", "KWin"])
@pytest.mark.parametrize("toolkit", ["GTK 3", "Qt 6"])
def test_an_x_apps_element_is_clicked_in_its_middle_at_125_percent(name, toolkit):
    with new_session(name, scale=1.25) as session:
        probe = open_probe(session, toolkit, env=XWAYLAND)
        x_width = re.search(r"current (\d+)", session.run("xrandr"))[1]
        assert x_width not in session.driver.get_screen_size().text
        if name == "GNOME":
            # A new window takes no clicks until it has drawn. KWin gives no pictures without a GPU.
            painted(session.driver, window_id=probe.window)
        clicked = session.driver.click(window_id=probe.window, name="Pad", foreground=True)
        eventually(lambda: probe.said("press"), 4, f"a press after {clicked.text!r} in {clicked.window}")
        assert [press["at"] for press in probe.said("press")] == [pytest.approx([100, 60], abs=4)]
