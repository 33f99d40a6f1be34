import asyncio

import pytest

from tests.unit.runtime.memory import Field, Memory, Stepper, page


@pytest.mark.parametrize("role", ["slider", "spin_button"])
@pytest.mark.parametrize("goal", ["35", "0"])
def test_a_number_that_takes_only_arrow_keys_is_stepped_to(role, goal):
    stepper = Stepper("Volume", 10, step=5, role=role)
    assert Memory(stepper).call("set_value", name="Volume", value=goal).outcome == "confirmed"
    assert stepper.value == goal


def test_a_number_between_two_steps_fails():
    assert Memory(Stepper("Volume", 10, step=5)).call("set_value", name="Volume", value="12").code == "mismatch"


def test_a_pages_number_is_typed_so_that_the_page_hears_of_it():
    field = Field("Amount", "10", role="spin_button")
    app = Memory(page(field))
    assert app.call("set_value", name="Amount", value="55").outcome == "confirmed"
    assert (app.did("text"), field.stored) == (["55"], "55")


@pytest.mark.parametrize("value", ["7", "many"])
def test_what_a_number_field_cannot_hold_is_refused(value):
    app = Memory(Field("Page", "1", role="spin_button", limits=(1, 6), kind="input:number"))
    assert app.call("set_value", name="Page", value=value).outcome == "refused"
    assert not app.events


def test_a_caption_in_the_field_is_no_mismatch():
    field = Field("Brush", "Opacity: 0%", role="spin_button", formats="Opacity: {}%".format)
    assert Memory(field).call("set_value", name="Brush", value="75").outcome == "confirmed"


@pytest.mark.parametrize(("shown", "stored"), [("01.01.2000", "04.02.2031"), ("1/31/2000", "02/04/2031")])
def test_a_date_is_typed_in_the_fields_own_order(shown, stored):
    field = Field("Due", shown, role="spin_button")
    assert Memory(field).call("set_value", name="Due", value="2031-02-04").outcome == "confirmed"
    assert field.stored == stored


def test_a_slow_app_gets_no_more_keys_while_it_works_through_the_last():
    class Slow(Stepper):
        waiting = 0

        def key(self, chord):
            self.waiting += 1
            asyncio.get_running_loop().call_later(self.waiting / 10, super().key, chord)

    app = Memory(Slow("Volume", 30, role="slider"))
    assert app.call("set_value", name="Volume", value="85").outcome == "confirmed"
    assert len(app.did("key")) == 55


def test_a_spin_box_of_qt_that_cannot_be_left_is_not_confirmed():
    field = Field("Copies", "3", role="spin_button")
    assert Memory(field, toolkit="Qt 6", routes=()).call("set_value", name="Copies", value="85").outcome == "changed"
    assert field.stored == "3"


@pytest.mark.parametrize("raising", ["Right", "Left"])
def test_a_slider_may_take_only_the_sideways_keys(raising):
    class Sideways(Stepper):
        def key(self, chord):
            if chord in ("Left", "Right"):
                super().key("Up" if chord == raising else "Down")

    slider = Sideways("Volume", 10, role="slider")
    assert Memory(slider).call("set_value", name="Volume", value="20").outcome == "confirmed"
    assert slider.value == "20"


@pytest.mark.parametrize(("number", "outcome"), [(5, "confirmed"), (6, "refused")])
def test_a_slider_and_its_field_are_one_control_if_they_agree(number, outcome):
    app = Memory(page(Stepper("Volume", number, role="slider"), Field("Volume", "5", role="spin_button")))
    assert app.call("set_value", name="Volume", value="20").outcome == outcome


def test_a_field_that_ignores_select_all_does_not_keep_its_old_digits():
    field = Field("Count", "1", role="spin_button")
    field.key = lambda chord: None
    assert Memory(page(field)).call("set_value", name="Count", value="7").outcome == "confirmed"
    assert field.stored == "7"
