import calendar
from datetime import date

from tests.unit.runtime.memory import Field, Memory, Opener, Widget, page


class Picker(Widget):
    """A read-only field whose calendar goes no further than `last_year`."""

    def __init__(self, last_year=2100):
        super().__init__("text_field", "Due", states=["readonly"])
        self.value, self.months, self.last_year = "", 2027 * 12, last_year
        self.heading = Widget("text")
        self.days = [Widget("cell", str(n), on_click=lambda n=n: self._pick(n)) for n in range(1, 32)]
        steps = {"«": -12, "‹": -1, "›": 1, "»": 12}
        arrows = [Widget("button", name, on_click=lambda step=step: self._turn(step)) for name, step in steps.items()]
        self.popup = Widget("dialog", "", *arrows, Widget("button", "Today"), self.heading, *self.days)
        self.popup.is_shown = False
        for part in self.popup.children:
            part.is_focusable = False
        self._turn(0)

    def click(self):
        self.popup.is_shown = True

    def key(self, chord):
        self.popup.is_shown &= chord != "Escape"

    def _turn(self, step):
        self.months = min(self.months + step, self.last_year * 12 + 11)
        self.month = date(self.months // 12, self.months % 12 + 1, 1)
        self.heading.name = f"{self.month:%B %Y}"
        for number, day in enumerate(self.days, 1):
            day.is_shown = number <= calendar.monthrange(self.month.year, self.month.month)[1]

    def _pick(self, number):
        self.value = f"{self.month.replace(day=number):%m/%d/%Y}"
        self.popup.is_shown = False


def test_a_read_only_fields_day_is_picked_in_its_calendar():
    picker = Picker()
    app = Memory(page(picker, picker.popup))
    assert app.call("set_value", name="Due", value="2031-02-04").outcome == "confirmed"
    assert picker.value == "02/04/2031"
    assert "Today" not in app.did("click")


def test_a_day_out_of_the_calendars_reach_fails_and_picks_no_other():
    picker = Picker(last_year=2028)
    result = Memory(page(picker, picker.popup)).call("set_value", name="Due", value="2031-02-04")
    assert (result.outcome, picker.value, picker.popup.is_shown) == ("failed", "", False)


def test_a_drop_down_of_dates_is_no_calendar():
    box = Opener("combo_box", "Due", ["2031-02-03", "2031-02-04"], "option")
    assert Memory(page(box, box.popup)).call("set_value", name="Due", value="2031-02-04").outcome == "confirmed"
    assert box.chosen == ["2031-02-04"]


def test_a_day_is_typed_as_the_placeholder_asks():
    field = Field("Due", placeholder="dd/mm/yyyy")
    assert Memory(page(field)).call("set_value", name="Due", value="2031-02-04").outcome == "confirmed"
    assert field.stored == "04/02/2031"
