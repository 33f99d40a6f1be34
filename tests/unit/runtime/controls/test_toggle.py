import asyncio

import pytest

from tests.unit.runtime.memory import Check, Memory, Widget


@pytest.mark.parametrize(
    ("states", "value", "clicks"), [((), "true", 1), (["checked"], "on", 0), (["checked"], "0", 1)]
)
def test_a_toggle_is_pressed_only_if_it_must_change(states, value, clicks):
    app = Memory(Check("Agree", states=states))
    assert app.call("set_value", name="Agree", value=value).outcome == "confirmed"
    assert len(app.did("click")) == clicks


def test_a_press_is_never_repeated():
    app = Memory(Check("Agree", is_stuck=True))
    assert app.call("set_value", name="Agree", value="true").code == "mismatch"
    assert app.did("click") == ["Agree"]


def test_a_clock_is_not_the_effect_of_a_click_that_did_nothing():
    class Clock(Widget):
        def node(self):
            self.name = f"Up for {int(asyncio.get_running_loop().time())} s"
            return super().node()

    app = Memory(Check("Agree", is_stuck=True), Clock("text"))
    *_, result = app.calls(("verify_state", {"text": "never", "timeout_ms": 3000}), ("click", {"name": "Agree"}))
    assert result.outcome == "unconfirmed"


@pytest.mark.parametrize(("toolkit", "actions"), [("GTK 3", ["Record"]), ("Qt 6", [])])
def test_qts_toggle_action_is_not_taken_for_a_click(toolkit, actions):
    app = Memory(Check("Record"), toolkit=toolkit)
    assert app.call("click", name="Record").outcome == "confirmed"
    assert (app.did("click"), app.did("action")) == (["Record"], actions)


def test_a_radio_button_is_not_turned_off():
    app = Memory(Check("Small", role="radio", states=["checked"]))
    assert app.call("set_value", name="Small", value="false").outcome == "refused"
    assert not app.events
