"""A page's own drop-downs and list boxes, judged by the page's values."""

import pytest

from tests.support.marks import slow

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


@pytest.fixture(params=["Chromium", *slow("Firefox")])
def column(request):
    return request.param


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


DELEGATED = """<div style="height: {gap}px"></div><div id=tags></div><label style="display: block">Town</label>
<div id=town style="position: relative"><div class=dropdown-value>Pick one</div>
<div id=list hidden style="position: absolute; background: white"><div class=dropdown-item>Wick</div>
<div class=dropdown-item>Leeds</div></div></div><div style="height: 900px"></div><script>chosen = []
document.onclick = ({{target}}) => {{
  if (target.className == "dropdown-value") list.hidden = false
  if (target.className != "dropdown-item") return
  chosen.push(target.innerText); {shows}.innerText = target.innerText; list.hidden = true
}}</script>"""


@pytest.mark.parametrize(
    ("name", "shows", "outcome"),
    [
        ("Town", "town.firstChild", "confirmed"),
        ("Pick one", "town.firstChild", "confirmed"),
        ("Pick one", "tags", "changed"),
    ],
)
def test_a_drop_down_that_only_its_classes_tell_of_is_set_at_the_windows_lower_edge(browser, name, shows, outcome):
    browser.show("<p>Top")
    browser.show(DELEGATED.format(gap=browser.page.evaluate("innerHeight") - 50, shows=shows))
    assert browser.set_value(name=name, value="Leeds").outcome == outcome
    assert browser.page.evaluate("chosen") == ["Leeds"]


FACED = """<label style="display: block">Town <span>*</span></label><div class=custom-dropdown>
<div class=dropdown-trigger style="{style}; width: 300px; justify-content: space-between">
<span id=face class=dropdown-trigger-text>Pick one</span><span class=dropdown-arrow>&#9662;</span></div>
<div id=list hidden><div class=dropdown-item><span>Wick</span></div><div class=dropdown-item><span>Leeds</span></div>
</div></div><script>document.onclick = ({{target}}) => {{
  if (target.closest(".dropdown-trigger")) list.hidden = false
  if (target.closest(".dropdown-item")) face.innerText = target.innerText, list.hidden = true
}}</script>"""


@pytest.mark.parametrize(
    ("name", "style"),
    [("Town", "display: block"), ("Town", "display: flex; cursor: pointer"), ("Pick one", "display: flex")],
)
def test_a_drop_down_whose_face_is_a_text_and_an_arrow_is_set(browser, name, style):
    browser.show(FACED.format(style=style))
    browser.set_value(name=name, value="Leeds")
    assert browser.page.evaluate("face.innerText") == "Leeds"


REDRAWN = """<div id=app></div><script>text = ""
function draw() { app.innerHTML = `<label>Find <input value="${text}" oninput="text = this.value; draw()"></label>` }
draw()</script>"""


def test_a_field_that_each_key_draws_anew_gets_all_of_its_text(browser):
    browser.show(REDRAWN)
    assert browser.set_value(name="Find", value="leeks").outcome == "confirmed"
    assert browser.page.evaluate("text") == "leeks"


@pytest.mark.parametrize("option", ["Tree 2", "Tree 57"])
def test_an_added_option_is_chosen_though_its_open_list_is_scrolled_elsewhere(browser, option):
    browser.show("<label>Tree <select id=tree><option>Oak</select></label>")
    add = "for (let at = 0; at < 60; at++) tree.add(new Option('Tree ' + at)); tree.value = 'Tree 30'"
    browser.page.evaluate(f"(() => {{ {add} }})(), witness.still().then(() => 1)")
    assert browser.set_value(name="Tree", value=option).outcome == "confirmed"
    assert browser.value("#tree") == option
