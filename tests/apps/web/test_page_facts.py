"""What the backend tells of a page's elements: their names and values, and what lies over them."""

import pytest
from PIL import Image

import pillion
from tests.apps.web.conftest import Browser
from tests.apps.web.site import FOLDERS, browsing
from tests.support.backend import ask_backend
from tests.support.marks import slow

WIDGETS = """<style>.box { position: relative; width: 200px; height: 32px }
.over { position: absolute; inset: 0 }</style>
<div class=box><input aria-label=Fruit role=combobox class=over><span class=over title=Apple>Apple</span></div>
<label style="position:relative"><input type=checkbox style="position:absolute;opacity:0;margin:0">
  <span style="position:relative;display:inline-block;width:16px;height:16px;background:#ccc"></span>Wrap</label>
<div class=box><button>Glass</button><div class=over style="pointer-events:none">x</div></div>
<div onclick=0><div role=tablist><span role=tab>First</span> <span role=tab>Second</span></div></div>
<iframe src="OTHER/framed.html" height=50></iframe>
<div style="position:fixed;right:0;top:0;bottom:0;width:70%"><div style="height:100%">Beneath</div></div>
<div role=menu style="position:fixed;right:0;top:0"><div role=menuitem style="padding:8px">Rename</div></div>"""
BACKDROP = """<main><p><button>Remove</button> <input aria-label=Note> <span role=tab>Drafts</span></p></main>
<div><div id=veil hidden style="position:fixed;inset:0;background:#0004"></div></div>"""
CODE_MIRROR = """<link rel=stylesheet href=/npm/codemirror5/lib/codemirror.css><div id=place></div>
<script src=/npm/codemirror5/lib/codemirror.js></script>
<script>editor = CodeMirror(place, {value: "one\\ntwo", screenReaderLabel: "Code"})</script>"""


@pytest.fixture(scope="module", params=["Chromium", "Firefox", *slow("DevTools-only")])
def column(request):
    return request.param


@pytest.fixture
def with_tree(column):
    if column == "DevTools-only":
        pytest.skip("the platform has no tree")


def covers(browser, *names):
    async def ask(tree):
        return {name: await tree.covers(name) for name in names}

    return ask_backend(browser.desktop, browser.page.window, ask)


def test_a_controls_own_parts_and_what_lets_clicks_through_are_no_covers(with_tree, browser):
    browser.page.written["/framed.html"] = "<button>Framed</button>"
    browser.show(WIDGETS.replace("OTHER", browser.page.address.replace("127.0.0.1", "localhost")))
    assert browser.verify_state(name="Framed").outcome == "satisfied"
    found = covers(browser, "Fruit", "Wrap", "Glass", "Second", "Framed", "Rename")
    assert found == {name: [None, None] for name in found}


def test_a_backdrop_of_plain_divs_is_found_by_the_quick_hit_test_too(with_tree, browser):
    browser.show(BACKDROP)

    async def before_and_after(tree):
        before = await tree.covers("Remove")
        browser.page.evaluate("veil.hidden = false, witness.still()")
        return before, [cover for name in ("Remove", "Note", "Drafts") for cover in await tree.covers(name)]

    assert covers(browser, "Note") == {"Note": [None, None]}
    before, after = ask_backend(browser.desktop, browser.page.window, before_and_after)
    assert before == [None, None]
    assert all(cover and not cover.inside for cover in after), after


def test_no_pointer_goes_through_a_backdrop_and_one_goes_to_a_decorated_input(browser):
    browser.show(BACKDROP + "<script>veil.hidden = false</script>")
    with pytest.raises(pillion.Refused, match="obscured"):
        browser.click(name="Remove", click_count=2)
    browser.show(WIDGETS + "<script>ondblclick = (event) => (hit = event.target.title)</script>")
    browser.click(name="Fruit", click_count=2)
    assert browser.page.evaluate("hit") == "Apple"


def test_values_and_names_are_the_pages_own(browser, column):
    read = browser.show("""<label>Tip <input type=number></label><input aria-label=Rest type=number value=0>
        <p>Fixed in <a href=#a>#4521</a>, needs <b onclick=0>.NET</b> 8.<a href=#b class=anchor></a></p>
        <label>Step 1: scan <input type=file></label><input type=file aria-label=Photo>
        <input type=submit aria-label="Go: now" value=Go>""")
    values = {element.name: element.value for element in read.elements}
    assert (values["Tip"], values["Rest"], values["Go: now"]) == ("", "0", None)
    assert "Fixed in #4521, needs .NET 8." in values
    status = {"Chromium": "No file chosen", "Firefox": "No file selected."}.get(column)
    buttons = {element.name: element.value for element in read.elements if element.role == "button"}
    assert (buttons["Step 1: scan"], buttons["Photo"]) == (status, status)


def test_the_hidden_field_of_code_mirror_5_has_no_value(browser):
    browser.show(CODE_MIRROR)
    browser.set_value(name="Code", value="alpha\nbeta")
    assert browser.page.evaluate("editor.getValue()") == "alpha\nbeta"
    found = browser.get_app_state(query="Code", screenshot=False).elements
    assert [element.value for element in found if element.role == "text_area"] == [None]


@pytest.mark.slow
def test_chromiums_own_words_are_taken_out_of_names_in_german(desktop):
    desktop.environ["LANGUAGE"] = "de"
    with pillion.Driver(environ=desktop.environ, ocr=False) as driver, browsing(desktop, "Chromium") as page:
        read = Browser(desktop, driver, page).show("""<label>Beleg <input type=file></label>
            <img src=/none.png width=90 height=90><img src=/none.png alt=Hund width=90 height=90>""")
    assert [element.value for element in read.elements if element.name == "Beleg"][-1] == "Keine ausgewählt"
    assert [element.name for element in read.elements if element.role == "image"] == ["Hund"]


@pytest.fixture
def in_firefox(column):
    if column != "Firefox":
        pytest.skip("it is about Firefox's viewer of PDFs")


def test_a_pdfs_far_pages_are_said_to_be_unread(in_firefox, browser, tmp_path, monkeypatch):
    page = Image.new("RGB", (600, 800), "white")
    page.save(tmp_path / "long.pdf", save_all=True, append_images=[page] * 29)
    monkeypatch.setitem(FOLDERS, "/", tmp_path)
    browser.show("<iframe src=/long.pdf width=800 height=500></iframe>")
    assert browser.verify_state(text="Page 30", timeout_ms=20_000).outcome == "satisfied"
    assert "not all was read: a PDF's pages" in browser.read_text().text
    assert browser.verify_state(text="Appendix", absent=True, timeout_ms=0).outcome == "unknown"


def test_an_empty_region_with_a_number_is_no_page_of_a_pdf(in_firefox, browser):
    browser.show("<p>Seats</p><section aria-label='Row 1' style='height: 40px'></section><p>Stage</p>")
    assert "not all was read" not in browser.read_text().text
    assert browser.verify_state(text="Appendix", absent=True, timeout_ms=0).outcome == "satisfied"
