"""Rows, twins, lists that are drawn anew or only in part, and what happens after a result."""

import time

import pytest

import pillion
from pillion.folders import config_folder
from pillion.runtime.records.script import script_of
from pillion.runtime.records.trace import CALLS, TraceEntry
from tests.support.desktop import eventually
from tests.support.marks import slow

SWITCHES = """<style>label { position: relative; display: inline-block; width: 36px; height: 20px }
input { opacity: 0; width: 0; height: 0 } label span { position: absolute; inset: 0; background: #ccc }</style>
<div style="height:300px;overflow:auto">
<div>Newsletter</div><label><input id=newsletter type=checkbox checked><span></span></label>
<div style="height:1500px"></div>
<div>Backups</div><label><input id=backups type=checkbox checked><span></span></label>"""
LABELS = """<div>Minimum due</div><div>$35</div><h4>AutoPay</h4><label><input type=radio>Minimum due</label>
<div style="display:flex;gap:12px"><div><label>Maker</label><div style="padding:8px"><span>Acme</span> ▾</div></div>
<div><label style="display:block">Lot</label><input id=lot style="padding:8px"></div></div>"""
DRAWN = """<style>div { cursor: pointer; margin: 8px }
#pill { width: 40px; height: 20px; border-radius: 10px; background: #ccc }
#pill div { margin: 0; width: 18px; height: 18px; border-radius: 50%; background: #fff }
#pill.on div { margin-left: 21px }
</style><div><span>Inbox</span> <b style="float:right">19</b></div>
<div title=Trash style="width:20px;height:20px"></div>
<section style="display:flex;align-items:center">Dark mode<div id=pill><div></div></div></section>
<form><input name=labels aria-label=Labels><input name=childNodes></form><p style="content-visibility:hidden">Unseen
<script>addEventListener("click", ({ target }) => target.closest("#pill")?.classList.toggle("on"))</script>"""
LATE = """<p id=out></p><input id=field aria-label=Code>
<button onclick="setTimeout(() => out.innerText = 'Saved', 1200);
  setTimeout(() => out.innerText = field.value = '', 3200)">Save</button>
<button onclick="fetch('/slow.html').then(() => out.innerText = 'Answered')">Ask</button>
<form action=/slow.html><button>Send</button></form>"""


@pytest.fixture(scope="module", params=["Chromium", *slow("DevTools", "Firefox", "DevTools-only")])
def column(request):
    return request.param


@pytest.fixture
def with_devtools(column):
    if "DevTools" not in column:
        pytest.skip("only DevTools tells that")


def after(result, text, name):
    """The index of the control with this name that follows the text."""
    start = next(at for at, element in enumerate(result.elements) if element.name == text)
    return next(element.index for element in result.elements[start:] if element.name == name)


def pins(browser):
    return browser.page.evaluate("Object.values(model).flat().filter((own) => own.pins).map((own) => own.name)")


def test_a_hidden_switch_is_named_by_its_own_row(browser):
    boxes = [element.name for element in browser.show(SWITCHES).elements if element.role == "checkbox"]
    assert boxes == ["Newsletter"]
    browser.set_value(name="Newsletter", value="false")
    assert browser.page.evaluate("[newsletter.checked, backups.checked]") == [False, True]


def test_a_switch_that_leads_a_row_is_named_by_it_and_a_box_that_selects_one_is_not(browser, with_devtools):
    read = browser.show("""<style>p { display: flex; gap: 8px; align-items: center }
        label { position: relative; width: 40px; height: 22px } label input { opacity: 0; width: 0; height: 0 }
        span { position: absolute; inset: 0; background: #ccc; border-radius: 22px }
        span::before { content: ""; position: absolute; left: 3px; top: 3px; width: 16px; height: 16px;
        border-radius: 50%; background: #fff }</style>
        <p><label><input type=checkbox id=remind><span></span></label><b>Remind me</b><button>Edit</button>
        <p><input type=checkbox><b>Ada</b><button>Edit</button>""")
    assert [own.name for own in read.elements if own.role == "checkbox"] == ["Remind me", ""]
    browser.set_value(name="Remind me", value="true")
    assert browser.page.evaluate("remind.checked")


@pytest.mark.parametrize(
    ("beside", "name"), [("Billable", "Billable"), ("Enabled", "Office visit"), ("2 days ago", "Office visit")]
)
def test_a_switch_with_a_label_of_its_own_is_not_named_by_its_row(browser, beside, name):
    read = browser.show(f"""<style>div {{ display: flex; gap: 8px; align-items: center }}</style>
        <div><b style="margin-right: auto">Office visit</b>
        <span>{beside}</span><input type=checkbox role=switch id=bill><button>Edit</button></div>""")
    assert [own.name for own in read.elements if own.role in ("switch", "toggle_button")][-1:] == [name]
    browser.set_value(name=name, near="Office visit", value="true")
    assert browser.page.evaluate("bill.checked")


def test_a_text_stays_although_a_far_control_has_its_name(browser):
    elements = [(element.role, element.name) for element in browser.show(LABELS).elements]
    assert {("text", "Minimum due"), ("radio", "Minimum due"), ("text_field", "Lot")} <= set(elements)


def test_twins_are_told_apart_by_their_rows(browser):
    assert '"Birch" [' in next(line for line in browser.go("/lists.html").text.split("\n") if "Birch" in line)
    with pytest.raises(pillion.Refused, match='button "Pin" in the row "Alder"'):
        browser.click(name="Pin")
    found = browser.get_app_state(query="Gorse", screenshot=False)
    assert [element.name for element in found.elements] == ["Gorse", "Keep", "Pin"]
    with pytest.raises(pillion.Refused, match="near"):
        browser.click(name="Pin", near="Quokka")
    browser.click(name="Pin", near="Gorse")
    assert pins(browser) == ["Gorse"]


def test_a_row_that_is_drawn_again_keeps_its_indices_and_is_not_listed_again(browser, column):
    browser.go("/lists.html")
    if column == "Firefox":
        # It enables its own Reload button a while after a page has loaded.
        assert browser.verify_state(name="Reload", role="button", state="enabled").outcome == "satisfied"
    listing = browser.read()
    result = browser.click(element_index=after(listing, "Birch", "Keep"))
    assert result.outcome == "confirmed"
    assert [(element.change, element.name) for element in result.elements] == [("updated", "Keep")]
    browser.click(element_index=after(listing, "Cedar", "Pin"))
    browser.click(element_index=after(listing, "Damson", "Pin"))
    assert sorted(pins(browser)) == ["Cedar", "Damson"]


def test_a_row_that_shows_other_data_is_stale(browser):
    listing = browser.go("/lists.html")
    browser.click(element_index=after(listing, "Fern", "Pin"))
    with pytest.raises(pillion.Refused) as refusal:
        browser.click(element_index=after(listing, "Heath", "Pin"))
    assert refusal.value.code == "stale_element"
    assert pins(browser) == ["Fern"]


@pytest.mark.parametrize("start", [0, 500])
def test_a_virtual_list_is_read_whole_and_put_back(browser, column, start):
    browser.go("/lists.html")
    browser.page.evaluate(f"virtual.scrollTop = {start}")
    eventually(lambda: f"Plot {103 + start // 34}" in browser.get_app_state(screenshot=False).text)
    assert browser.verify_state(text="Plot 140", absent=True, timeout_ms=0).outcome == "unknown"
    read = browser.read_text()
    assert [word for word in read.value.split() if word.isdigit()] == [str(number) for number in range(101, 141)]
    assert "not all was read" not in read.text
    # Without DevTools, Chromium scrolls a box only by pages.
    assert abs(browser.page.evaluate("virtual.scrollTop") - start) <= (204 if start and column == "Chromium" else 1)


def test_a_name_reaches_a_row_that_is_not_drawn(browser):
    browser.go("/lists.html")
    browser.click(name="Pin", near="Plot 133")
    assert pins(browser) == ["Plot 133"]


def test_a_grid_is_searched_to_its_end(browser):
    browser.go("/aggrid.html")
    # The grid keeps the row with the focus drawn, wherever it is scrolled to.
    browser.click(name="Forge 303")
    assert '"aisle 258"' in browser.get_app_state(query="Hinge 158", screenshot=False).text
    browser.page.evaluate("document.querySelector('[role=grid]').scrollTop = 900")
    listing = eventually(lambda: "Hinge 123" in (text := browser.get_app_state(screenshot=False).text) and text)
    assert '"Shelf"' in listing


def test_a_page_of_a_small_box_skips_no_row(browser):
    browser.go("/lists.html")
    browser.scroll(name="Long", role="list", direction="down")
    assert 0 < browser.page.evaluate("virtual.scrollTop") <= 204


def test_what_has_only_a_pointer_cursor_is_offered(with_devtools, browser):
    listing = browser.show(DRAWN)
    assert "group (clickable) [" in next(line for line in listing.text.split("\n") if "Inbox" in line)
    assert [own.states for own in listing.elements if own.name == "Trash"] == [["clickable"]]
    assert "Unseen" not in listing.text and 'text_field "Labels"' in listing.text
    assert browser.set_value(name="Dark mode", value="true").outcome == "confirmed"
    assert browser.page.evaluate("pill.className") == "on"


def test_a_namesake_that_scrolls_into_view_is_new_and_what_is_redrawn_with_it_is_not(browser):
    read = browser.show("""<h1>Note</h1><h1 style="margin:3000px 0">Note</h1>
        <div id=bar style="position:fixed;top:90px"></div><script>const draw = () => bar.innerHTML =
        'Tools <button onclick="window.scrollTo(0, 3000); draw()">Next</button> <button>Help</button>';
        draw()</script>""")
    changes = {own.name: own.change for own in browser.click(name="Next").elements if own.change != "removed"}
    assert (changes.get("Note"), changes.get("Help")) == ("added", None)
    [help_index] = (own.index for own in read.elements if own.name == "Help")
    assert 'button "Help"' in browser.get_app_state(element_index=help_index, screenshot=False).text


def test_a_toast_and_a_value_that_was_taken_back_open_the_next_result(browser):
    browser.show(LATE)
    browser.set_value(name="Code", value="7")
    browser.click(name="Save")
    eventually(lambda: browser.value("#field") == "")
    # The window is looked at some times a second, and no call may come in between.
    time.sleep(1.5)
    news = browser.get_screenshot().text.split("\n")[1:3]
    assert news[0] == 'meanwhile: text "Saved", which has gone'
    assert news[1].startswith('meanwhile: the app changed text_field "Code"')
    assert "meanwhile" not in browser.get_screenshot().text


@pytest.fixture
def slow_server(browser, monkeypatch):
    content = browser.page.content
    monkeypatch.setattr(
        browser.page, "content", lambda path: time.sleep(2) or b"<p>Thanks" if path == "/slow.html" else content(path)
    )


def test_a_result_waits_for_the_page_that_a_form_leads_to(slow_server, browser):
    browser.show(LATE)
    with browser.page.loading():
        assert '"Thanks"' in browser.click(name="Send").text


def test_a_result_waits_for_the_answer_to_a_request(with_devtools, slow_server, browser):
    browser.show(LATE)
    assert '"Answered"' in browser.click(name="Ask").text


def test_a_read_scrolls_nothing_where_the_policy_allows_only_observing(browser):
    browser.go("/lists.html")
    browser.page.evaluate("virtual.addEventListener('scroll', () => (window.hasScrolled = true))")
    (policy := config_folder() / "policy.yaml").parent.mkdir(parents=True, exist_ok=True)
    policy.write_text("version: 1\nallow: {effects: [observe]}\n")
    with pillion.Driver(environ=browser.desktop.environ, ocr=False) as driver:
        assert "the policy allows no scrolling" in driver.read_text(window_id=browser.page.window).text
    assert browser.page.evaluate("window.hasScrolled ?? false") is False


def test_a_form_is_replayed_field_by_field(browser, tmp_path):
    browser.go("/lists.html")
    with pillion.Driver(environ=browser.desktop.environ, ocr=False, trace=str(tmp_path)) as driver:
        driver.fill_form(window_id=browser.page.window, fields=["Keep=true"], near="Ivy", press="Pin")
    entries = [TraceEntry.model_validate_json(line) for line in (tmp_path / CALLS).read_text().splitlines()]
    steps = [line for line in script_of(entries).splitlines() if line.startswith("await step")]
    assert [("Ivy" in step, step.split('"')[1]) for step in steps] == [(True, "set_value"), (True, "click")]
    assert pins(browser) == ["Ivy"]


def test_a_check_box_in_a_row_at_the_edge_of_its_list_is_scrolled_to(browser):
    browser.go("/lists.html")
    browser.page.evaluate("virtual.scrollTop = 163")
    eventually(lambda: "Plot 110" in browser.get_app_state(screenshot=False).text)
    browser.click(name="Keep", near="Plot 105")
    assert browser.page.evaluate("model.virtual.filter((own) => own.isKept).map((own) => own.name)") == ["Plot 105"]


def test_navigate_leaves_a_page_that_is_busy(browser, with_devtools):
    browser.show("<p>Busy")
    browser.page.written["/calm.html"] = "<!doctype html><title>Calm</title><p>Calm"
    browser.page.evaluate("setTimeout(() => { for (const end = Date.now() + 4000; Date.now() < end;); }, 20); 0")
    with browser.page.loading():
        browser.navigate(url=browser.page.address + "/calm.html")
    assert browser.page.evaluate("document.title") == "Calm"


def test_text_in_another_sites_frame_below_the_fold_is_not_called_absent(browser):
    browser.page.written["/framed.html"] = "<!doctype html><p>Small print"
    other_site = browser.page.address.replace("127.0.0.1", "localhost")
    browser.show(f'<div style="height:9000px"></div><iframe sandbox src="{other_site}/framed.html"></iframe>')
    assert browser.verify_state(text="Small print", absent=True, timeout_ms=0).outcome != "satisfied"


@pytest.mark.slow
def test_an_editors_far_lines_are_not_called_absent(browser):
    browser.page.go("/monaco.html")
    assert browser.verify_state(role="text_area", timeout_ms=30_000).outcome == "satisfied"
    browser.page.evaluate("monaco.editor.getModels()[0].setValue('line\\n'.repeat(400) + 'the end'); witness.still()")
    assert browser.verify_state(text="the end", absent=True, timeout_ms=0).outcome != "satisfied"
