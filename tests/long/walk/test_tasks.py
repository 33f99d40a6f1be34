"""Each kind of control is set by the one obvious call, in the walk's apps and by their witnesses."""

import pytest

import pillion
from tests.long.walk.calls import send
from tests.long.walk.scenes.catalogue import SCENES
from tests.support.person import Person

VALUES = {
    "qt-controls": {
        "Customer": "Grace",
        "Copies": "42",
        "Deadline": "2031-12-24",
        "Stock": "Paper 70",
        "Begin capture": "true",
    },
    "qt-views": {"Hinge": "Washer"},
    "gtk-controls": {"Customer": "Grace", "Night shift": "true"},
    "gtk-views": {"Latch": "Washer"},
    "firefox-traps": {"Budget": "42", "Copies": "7", "Seats": "5", "Pressure": "42", "Crew": "Roofers"},
    "chromium-antd": {"Crew": "Glaziers", "Stock": "Paper 88", "Deadline": "2031-12-24"},
}
"""For each scene, the controls that are set, and the values that its app must then have stored."""
EVENTS = {
    "qt-controls": [("click", {"name": "Lasso"}, "Lasso"), ("click", {"name": "Share"}, "Share")],
    "firefox-traps": [("invoke_menu", {"path": ["Actions", "Duplicate"]}, "Duplicate")],
}
"""The calls that must run a control's own command."""
BRANCHES = ("qt-views", "gtk-views", "firefox-traps", "chromium-antd")


@pytest.mark.parametrize("name", VALUES)
def test_the_obvious_call_gets_each_task_done(desktop, name):
    with pillion.Driver(environ=desktop.environ) as driver, SCENES[name].open(desktop, driver) as scene:
        scene.reset()

        def call(tool, **arguments):
            return driver.call(tool, window_id=scene.window, **arguments)

        with Person(desktop) as person:
            with person.typing():
                for control, value in VALUES[name].items():
                    assert call("set_value", name=control, value=value).outcome == "confirmed", control
                    assert scene.look().controls[control].value == value
                for tool, arguments, control in EVENTS.get(name, ()):
                    call(tool, **arguments)
                    assert ("click", control) in [(event.type, event.control) for event in scene.look().events]
                if name in BRANCHES:
                    assert call("perform_secondary_action", name="Highlands", action="expand").outcome == "confirmed"
                    assert scene.look().controls["Highlands"].expanded
            person.assert_undisturbed(blurs=True)


@pytest.mark.slow
def test_a_long_run_of_keys_does_not_overwhelm_a_react_page(desktop):
    text = "the quick brown fox " * 10 + "rests"
    with pillion.Driver(environ=desktop.environ) as driver, SCENES["chromium-antd"].open(desktop, driver) as scene:
        scene.reset()
        aim = {"window_id": scene.window}
        for value in ("99", "1"):
            assert driver.call("set_value", **aim, name="Pressure", value=value).outcome == "confirmed"
            assert scene.look().controls["Pressure"].value == value
        assert driver.call("set_value", **aim, name="Customer", value=text).outcome == "confirmed"
        assert scene.look().controls["Customer"].value == text
        assert driver.call("type_text", **aim, name="Stock", text=text).outcome == "confirmed"


def test_no_key_goes_to_a_row_without_an_editor(desktop):
    with pillion.Driver(environ=desktop.environ) as driver, SCENES["qt-views"].open(desktop, driver) as scene:
        scene.reset()
        aim = {"window_id": scene.window, "value": "Washer"}
        assert send(driver, "set_value", aim | {"name": "Mallet"})[:2] == ("failed", "unsupported")
        sight = scene.look()
        assert sight.controls["Mallet"].value == "Mallet"
        assert [event.detail for event in sight.events if event.type == "key"] == ["F2"]


def test_no_key_goes_to_an_open_menu(desktop):
    with pillion.Driver(environ=desktop.environ) as driver, SCENES["qt-controls"].open(desktop, driver) as scene:
        scene.reset()
        driver.click(window_id=scene.window, name="Serial", mouse_button="right")
        aim = {"window_id": scene.window, "name": "Customer", "value": "Grace"}
        assert send(driver, "set_value", aim)[:2] == ("refused", "obscured")
        assert all(event.type != "key" for event in scene.look().events)


def test_a_key_for_a_lists_current_row_does_not_go_to_another_views_open_editor(desktop):
    with pillion.Driver(environ=desktop.environ) as driver, SCENES["qt-views"].open(desktop, driver) as scene:
        scene.reset()
        driver.click(window_id=scene.window, name="Batch 11")
        driver.click(window_id=scene.window, name="cellar", click_count=2)
        driver.press_key(window_id=scene.window, name="Batch 11", key="Left")
        assert [event.control for event in scene.look().events if event.type == "key"] == ["Batch 11"]


def test_no_key_follows_a_date_once_devtools_has_left_its_field(desktop):
    with pillion.Driver(environ=desktop.environ) as driver, SCENES["devtools-antd"].open(desktop, driver) as scene:
        scene.reset()
        assert driver.set_value(window_id=scene.window, name="Deadline", value="2031-12-24").outcome == "confirmed"
        sight = scene.look()
        assert sight.controls["Deadline"].value == "2031-12-24"
        assert {event.control for event in sight.events if event.type == "key"} == {"Deadline"}
