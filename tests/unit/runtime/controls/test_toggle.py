import asyncio

import pytest

from pillion.input.geometry import Rect
from tests.unit.runtime.memory import Check, Memory, Widget, page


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


@pytest.mark.parametrize("torn_at", [0.3, 0.5, 0.6, 0.7])
def test_a_read_that_catches_a_clock_half_written_is_no_effect(torn_at):
    class Clock(Widget):
        clicked_at = None

        def start(self):
            self.clicked_at = asyncio.get_running_loop().time()

        def node(self):
            elapsed = 0 if self.clicked_at is None else asyncio.get_running_loop().time() - self.clicked_at
            self.name = "Time" if torn_at <= elapsed < torn_at + 0.13 else f"Time {int(elapsed + 1 - torn_at)}"
            return super().node()

    clock = Clock("text")
    app = Memory(Widget("button", "Nothing", on_click=clock.start), clock)
    assert app.call("click", name="Nothing").outcome == "unconfirmed"


@pytest.mark.parametrize(("toolkit", "actions"), [("GTK 3", ["Record"]), ("Qt 6", [])])
def test_qts_toggle_action_is_not_taken_for_a_click(toolkit, actions):
    app = Memory(Check("Record"), toolkit=toolkit)
    assert app.call("click", name="Record").outcome == "confirmed"
    assert (app.did("click"), app.did("action")) == (["Record"], actions)


def test_a_radio_button_is_not_turned_off():
    app = Memory(Check("Small", role="radio", states=["checked"]))
    assert app.call("set_value", name="Small", value="false").outcome == "refused"
    assert not app.events


def test_a_hidden_input_is_clicked_by_the_pointer():
    app = Memory(page(Check("Night", is_hidden_input=True)))
    assert app.call("click", name="Night").outcome == "confirmed"
    assert (app.did("click"), app.did("action")) == (["Night"], [])


@pytest.mark.parametrize(("is_label", "outcome"), [(True, "confirmed"), (False, "refused")])
def test_only_a_true_label_stands_for_the_unnamed_toggle_after_it(is_label, outcome):
    app = Memory(page(Widget("text", "Night", is_label=is_label), Check("")))
    assert app.call("set_value", name="Night", value="true").outcome == outcome


def test_a_label_between_two_toggles_on_one_line_stands_for_neither():
    before, label, after = Check(""), Widget("text", "Night", is_label=True), Check("")
    app = Memory(page(before, label, after))
    for place, widget in enumerate((before, label, after)):
        widget.bounds = Rect(50 * place, 100, 50, 20)
    assert app.call("set_value", name="Night", value="true").outcome == "refused"
