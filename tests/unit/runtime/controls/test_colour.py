import pytest

from pillion.runtime.controls.colour import colour_of
from tests.unit.runtime.memory import Field, Memory, Widget, page


@pytest.mark.parametrize(
    ("value", "colour"),
    [("#AA00ff", "#aa00ff"), ("Teal", "#008080"), ("light green", "#90ee90"), ("#f00", "#ff0000"), ("mauvish", None)],
)
def test_a_colour_is_read_from_its_name_or_its_digits(value, colour):
    assert colour_of(value) == colour


def test_a_picker_gets_a_level_in_each_of_its_fields():
    levels = [Field(name, "0") for name in "RGB"]
    picker = Widget("dialog", "Picker", *levels)
    picker.is_shown = False
    button = Widget("button", "Ink", is_colour=True, on_click=lambda: setattr(picker, "is_shown", True))
    assert Memory(page(button, picker)).call("set_value", name="Ink", value="teal").outcome == "confirmed"
    assert [field.stored for field in levels] == ["0", "128", "128"]
