"""`fill_form`, judged by what the page has got."""

import pytest

import pillion
from tests.support.marks import slow

FORM = """<form onsubmit="event.preventDefault(); sent = Object.fromEntries(new FormData(this)); this.remove()">
<p><label>Name <input name=name></label><p><label>Code <input name=code maxlength=3></label>
<p><label>Size <select name=size onchange="form.elements.name.value = ''"><option>S<option>M</select></label>
<p><label><input type=checkbox name=gift> Gift</label><p><label>Password <input type=password name=password></label>
<p><button>Send</button></form><script>sent = null</script>"""


@pytest.fixture(scope="module", params=["Chromium", *slow("Firefox", "DevTools")])
def column(request):
    return request.param


@pytest.mark.slow
def test_a_modal_form_takes_a_read_a_click_and_one_more_call(browser):
    browser.go("/antd-modal.html")
    browser.click(name="New task")
    fields = ["Title=Mend roof", "Hours=12", "Due=2031-12-24", "Crew=Roofers", "Site=Wick", "Priority=High"]
    assert browser.fill_form(fields=[*fields, "Night shift=true"], press="OK").outcome == "changed"
    assert browser.page.evaluate("saved") == {
        "title": "Mend roof", "hours": 12, "due": "2031-12-24", "crew": "Roofers", "site": "Wick", "priority": "High",
        "night": True,
    }  # fmt: skip


def test_a_form_is_sent_with_all_its_fields(browser):
    browser.show(FORM)
    browser.fill_form(fields={"Size": "M", "Name": "a=b", "Gift": True, "Password": "hunter2"}, press="Send")
    assert browser.page.evaluate("sent") == {
        "name": "a=b",
        "code": "",
        "size": "M",
        "gift": "on",
        "password": "hunter2",
    }


def test_nothing_is_written_unless_every_field_is_found(browser):
    browser.show(FORM)
    with pytest.raises(pillion.Refused, match="Colour"):
        browser.fill_form(fields=["Name=Ada", "Colour=red"], press="Send")
    assert browser.value("[name=name]") == ""


@pytest.mark.parametrize(
    ("fields", "progress"),
    [
        (["Name=Ada", "Code=12345", "Gift=true"], r'set: \S+ text_field "Name"; not set: .*"Code", .*"Gift"'),
        (["Name=Ada", "Size=M"], r'set: \S+ combo_box "Size"; not set: \S+ text_field "Name"'),
    ],
)
def test_the_button_is_not_pressed_if_a_value_is_cut_or_reset(browser, fields, progress):
    browser.show(FORM)
    with pytest.raises(pillion.Failed, match=progress):
        browser.fill_form(fields=fields, press="Send")
    assert browser.page.evaluate("sent") is None


REDRAWN = """<div id=app></div><script>state = [false, false]; saved = null
function draw() {
  app.innerHTML = `<h2>${state.filter(Boolean).length} chosen</h2>`
    + ['Email', 'Phone'].map((name, at) => `<p><label><input type=checkbox ${state[at] ? 'checked' : ''}
        onchange="state[${at}] = this.checked; draw()"> ${name}</label>`).join('')
    + '<p><button onclick="saved = [...state]">Apply</button>'
}
draw()</script>"""


def test_a_form_that_each_field_draws_anew_is_followed_by_its_names(browser):
    browser.show(REDRAWN)
    browser.fill_form(fields=["Email=true", "Phone=true"], press="Apply")
    assert browser.page.evaluate("saved") == [True, True]


def test_a_field_that_was_given_by_its_index_is_read_back_after_the_form_is_drawn_anew(browser):
    index = next(element.index for element in browser.show(REDRAWN).elements if element.name == "Phone")
    browser.fill_form(fields=[f"[{index}]=true"], press="Apply")
    assert browser.page.evaluate("saved") == [False, True]


def test_a_forms_button_is_pressed_though_only_its_heading_of_that_name_is_in_view(browser):
    browser.show("""<h2>Create Filter</h2><label>Subject <input id=subject></label><script>saved = null</script>
        <p style="margin-top: 2000px"><button onclick="saved = subject.value">Create Filter</button>""")
    browser.fill_form(fields=["Subject=Leeks"], press="Create filter")
    assert browser.page.evaluate("saved") == "Leeks"
