"""A page's own drop-downs and list boxes, judged by the page's values."""

import pytest

GROUPED = """<select id=food aria-label=Food><option>None
<optgroup label=Fruit><option>Apple<option selected>Pear</optgroup>
<optgroup label=Greens><option>Kale<option>Leek</optgroup></select>"""
BOXES = """<select id=one aria-label=One size=3><option>A<option selected>B<option>C<option>D<option>E</select>
<select id=many aria-label=Many multiple><optgroup label=Group><option selected>F<option>G</optgroup>
<option selected>H</select>"""


def options(count, prefix="Item"):
    return "".join(f"<option>{prefix} {number}" for number in range(count))


def shown_by(state, name):
    [value] = (element.value for element in state.elements if (element.role, element.name) == ("combo_box", name))
    return value


def test_an_option_in_a_group_is_read_and_chosen(browser):
    assert shown_by(browser.show(GROUPED), "Food") == "Pear"
    for option in ("Leek", "None", "Apple", "Kale", "None", "Pear"):
        result = browser.set_value(name="Food", value=option)
        assert (result.outcome, browser.value("#food")) == ("confirmed", option)
        # The browser's own list, as it closes, is no second drop-down.
        assert [element.name for element in result.elements if element.role == "combo_box"] == ["Food"]
        assert shown_by(browser.read(), "Food") == option


@pytest.mark.parametrize(
    "html",
    [
        "<option hidden disabled>Choose<option>A<option hidden>B<option>C<option disabled>D<option>E",
        "<optgroup label=One><option>A</optgroup><optgroup label=Two><option>B</optgroup>",
        "<optgroup label=None></optgroup><optgroup label=Two><option>A<option>B</optgroup>",
        "<option>A<hr><optgroup label=Old hidden><option>B</optgroup><optgroup label=New><option>C</optgroup><option>D",
    ],
    ids=["hidden options", "groups of one", "an empty group", "a hidden group"],
)
def test_each_option_that_a_script_chooses_is_read(browser, html):
    browser.show(f"<select id=pick aria-label=Pick>{html}</select>")
    names = browser.page.evaluate("[...pick.options].map((option) => option.text)")
    for name in [*reversed(names), *names]:
        browser.page.evaluate(f"pick.value = {name!r}")
        read = browser.verify_state(name="Pick", value=name, timeout_ms=2000)
        assert read.outcome == "satisfied", read.text


def test_list_boxes_show_what_is_selected(browser):
    state = browser.show(BOXES)
    selected = [element.name for element in state.elements if element.role != "tab" and "selected" in element.states]
    assert selected == ["B", "F", "H"]
    assert browser.set_value(name="One", value="E").outcome == "confirmed"
    assert browser.value("#one") == "E"


def test_one_of_a_thousand_options_is_read_and_chosen(browser):
    state = browser.show(f"<select id=big aria-label=Big>{options(999)}<option selected>Last</select>")
    assert shown_by(state, "Big") == "Last"
    assert browser.set_value(name="Big", value="Item 120").outcome == "confirmed"
    assert (browser.value("#big"), shown_by(browser.read(), "Big")) == ("Item 120", "Item 120")


@pytest.mark.parametrize(
    "before",
    [
        "<option hidden selected>Choose" + options(80),
        f"<option>First<optgroup label=Old hidden>{options(5, 'Old')}</optgroup>{options(80)}",
        f"<option>First<optgroup label=Items>{options(80)}</optgroup>",
    ],
    ids=["a hidden option", "a hidden group", "a group"],
)
def test_the_last_option_of_a_long_list_is_chosen_after(browser, before):
    browser.show(f"<select id=long aria-label=Long>{before}<option>Other</select>")
    assert browser.set_value(name="Long", value="Other").outcome == "confirmed"
    assert browser.value("#long") == "Other"


def test_an_option_that_a_script_has_added_is_chosen(browser):
    browser.show("<select id=tree aria-label=Tree><option>Beech</select>")
    browser.page.evaluate("tree.add(new Option('Elm')), witness.still().then(() => 1)")
    assert browser.set_value(name="Tree", value="Elm").outcome == "confirmed"
    assert browser.value("#tree") == "Elm"
