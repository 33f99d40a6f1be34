"""With DevTools, with the platform's tree and with none, pages behave as they do without it, and the policy holds."""

import re
import shlex
from functools import partial
from pathlib import Path

import psutil
import pytest

import pillion
from pillion.runtime.sources.devtools.connection import Connection
from tests.apps.linux.apps import browser_command
from tests.apps.web import test_pages
from tests.apps.web.site import WITH_DEVTOOLS, Page, serving
from tests.support.desktop import eventually

_BY_DEFAULT = ("no_key_is_sent",)
_ELSEWHERE = ("browsers_suggestions", "fetches_late", "entry_with_no_role")
"""The first two are about Firefox, and the last has parameters."""
_KEYS = "<script>keys = []; onkeydown = (event) => keys.push([event.key, event.isTrusted])</script>"


@pytest.fixture(scope="module", params=WITH_DEVTOOLS)
def column(request):
    return request.param


@pytest.mark.parametrize(
    "test",
    [
        pytest.param(test, id=name, marks=() if any(part in name for part in _BY_DEFAULT) else pytest.mark.slow)
        for name, test in vars(test_pages).items()
        if name.startswith("test_") and not any(part in name for part in _ELSEWHERE)
    ],
)
def test_what_holds_without_devtools(browser, column, test):
    if column == "DevTools-only":
        # These tests also look at the browser's own controls, which only the platform's tree has.
        own = {"a_prompt": _answers_a_prompt, "an_article": _reads_an_article, "files_are": _answers_a_file_input}
        own["hides_or_draws"] = partial(test, date='spin_button = "2029"')
        test = next((instead for part, instead in own.items() if part in test.__name__), test)
    test(browser)


@pytest.mark.slow
@pytest.mark.parametrize(("position", "clicks", "outcome"), [("absolute", 1, "confirmed"), ("static", 0, "changed")])
def test_an_entry_with_no_role_is_chosen_only_if_it_lies_over_the_page(browser, position, clicks, outcome):
    test_pages.test_an_entry_with_no_role_is_chosen_only_if_it_lies_over_the_page(browser, position, clicks, outcome)


def _reads_an_article(browser):
    browser.show("Before")
    with browser.page.loading():
        assert "Logging HOWTO" in test_pages.names(
            browser.navigate(url=f"{browser.page.address}/docs/howto/logging.html")
        )
    read = " ".join(browser.read_text(max_bytes=100_000).value.split())
    paragraphs = browser.page.evaluate("[...document.querySelectorAll('section > p')].map((own) => own.innerText)")
    assert len(paragraphs) > 100 and [text for text in paragraphs if " ".join(text.split()) not in read] == []
    assert "Before" in test_pages.names(browser.navigate(url="back"))
    assert "could not load" in browser.navigate(url="http://127.0.0.1:9/").text
    with browser.page.loading():
        browser.navigate(url=f"{browser.page.address}/start.html")


def _answers_a_file_input(browser):
    paths = [browser.desktop.home / name for name in ("one.txt", "two.txt")]
    for path in paths:
        path.write_text(path.stem)
    browser.show("<input id=up type=file multiple aria-label=Upload>")
    browser.choose_file(name="Upload", paths=list(map(str, paths)))
    assert browser.page.evaluate("Promise.all([...up.files].map((file) => file.text()))") == ["one", "two"]


def _answers_a_prompt(browser):
    browser.show("""<button onclick="answer = confirm('Delete all 214 messages?')">Tidy</button>""")
    for name in ("Cancel", "OK"):
        assert "Delete all 214 messages?" in browser.click(name="Tidy").text
        browser.click(name=name)
        assert browser.page.evaluate("answer") is (name == "OK")


def test_files_colours_and_addresses_need_no_dialog(browser):
    (path := browser.desktop.home / "note.txt").write_text("note")
    browser.page.written["/inputs.html"] = """<title>Inputs</title><label>Upload <input id=up type=file></label>
        <input id=tint type=color aria-label=Tint><a download=kept.txt href=/start.html>Get</a>"""
    browser.show("Before")
    with browser.page.loading():
        assert browser.navigate(url=f"{browser.page.address}/inputs.html").route == "devtools"
    with pytest.raises(pillion.Refused, match="takes one file"):
        browser.choose_file(name="Upload", role="button", paths=[str(path)] * 2)
    assert browser.choose_file(name="Upload", role="button", paths=[str(path)]).route == "devtools"
    assert browser.set_value(name="Tint", value="#A1B2C3").route == "devtools"
    assert browser.page.evaluate("Promise.all([up.files[0].text(), tint.value])") == ["note", "#a1b2c3"]
    clicked = browser.click(name="Get")
    assert (saved := re.search(r'saved to "(.+)"', clicked.text)), clicked.text
    assert "<title>Start" in Path(saved[1]).read_text()
    browser.press_key(key="Escape")
    for url in ("chrome://inspect/#remote-debugging", "javascript:document.title=1"):
        with pytest.raises(pillion.Refused, match="policy_denied"):
            browser.navigate(url=url)


@pytest.mark.slow
def test_text_far_down_a_long_page_is_found_wherever_it_is(browser):
    lines = [f"<p>Item {number} <button>Button {number}</button>" for number in range(700)]
    lines[200] = "<p>A rare <b>bi</b>rd"
    lines[500] = "<p><button id=labelled aria-label='Rare bird' onclick='hit = id'>x</button>"
    browser.show(f"<main>{''.join(lines)}</main>")
    found = browser.get_app_state(query="rare bird", screenshot=False)
    assert [own.name for own in found.elements] == ["A rare bird", "Rare bird"]
    browser.click(name="Rare bird")
    assert browser.page.evaluate("hit") == "labelled"


@pytest.mark.slow
def test_a_tab_in_the_background_with_the_same_title_and_address_gets_nothing(browser):
    browser.show("<input id=field aria-label=Field><a href='' target=_blank>Again</a>")
    text, page = "only the tab in front may get this line of text, and no other", browser.page
    page.evaluate("oninput = () => (localStorage.wrong = 1); 0")
    with page.loading():
        browser.click(name="Again")
    browser.read()
    browser.type_text(name="Field", text=text)
    eventually(lambda: browser.value("#field") == text)
    assert page.evaluate("localStorage.wrong ?? null") is None


def test_what_a_page_makes_of_a_long_text_is_read_back(browser):
    browser.show("""<input id=back aria-label=Back value=old onblur="value = 'old'">
        <input id=bad aria-label=Bad onblur="ariaInvalid = true"><input id=short aria-label=Short maxlength=9>
        <input id=rule aria-label=Rule onblur="setCustomValidity('No')">
        <input aria-label=Keyed onkeydown="window.seen = value">""")
    text = "Lorem ipsum " * 9
    browser.set_value(name="Keyed", value=text)
    assert browser.page.evaluate("seen") == text
    for name, kept in (("Back", "old"), ("Short", text[:9])):
        with pytest.raises(pillion.Failed, match=f'holds "{kept}"'):
            browser.set_value(name=name, value=text)
        assert browser.value(f"#{name.lower()}") == kept
    for name in ("Bad", "Rule"):
        result = browser.set_value(name=name, value=text)
        assert (result.outcome, "marks as invalid" in result.text) == ("changed", True), result.text


def test_text_goes_by_devtools_as_data_and_a_password_stays_hidden(browser):
    """This comes last, since the browser offers to save the password on the next page, and that swallows a click."""
    read = browser.show(f"""{_KEYS}<input id=long aria-label=Long><input id=short aria-label=Short>
        <input id=word type=password aria-label=Password value=hunter2><p id=pillion>
        <input aria-label=Slippery onfocus=short.focus()>""")
    text = "\"); document.title = `${'ran'}` // é 😀 " * 4
    typed = browser.type_text(name="Long", text=text)
    assert (typed.outcome, typed.route, browser.value("#long")) == ("confirmed", "devtools", text)
    filled = browser.set_value(name="Long", value=text[::-1])
    assert (filled.outcome, filled.route, browser.value("#long")) == ("confirmed", "devtools", text[::-1])
    with pytest.raises(pillion.Failed, match=r"clicked, but .* did not take the focus"):
        browser.set_value(name="Slippery", value=text)
    assert browser.value("#short") == ""
    browser.page.evaluate("keys = []")
    browser.set_value(name="Short", value="Ab!")
    assert browser.page.evaluate("keys.slice(-3)") == [["A", True], ["b", True], ["!", True]]
    written = browser.set_value(name="Password", value="swordfish")
    assert browser.value("#word") == "swordfish"
    assert not re.search("hunter2|swordfish", read.text + written.text + browser.read_text().text)


@pytest.mark.slow
def test_a_launched_browser_has_a_pipe_and_no_port_and_outlives_pillion(desktop):
    with serving(Page()) as page:
        page.written["/start.html"] = "<!doctype html><title>Start</title><input id=field aria-label=Field>"
        *command, url = browser_command(desktop, "Chromium", f"{page.address}/start.html")
        (folder := desktop.home / "data/applications").mkdir(parents=True)
        entry = f"[Desktop Entry]\nName=Piped\nExec={shlex.join(map(str, command))} %U\n"
        (folder / "piped.desktop").write_text(entry)
        environ = desktop.environ | {"XDG_DATA_HOME": str(folder.parent)}
        with pillion.Driver(environ=environ, devtools="launch", ocr=False) as driver:
            with page.loading():
                window = driver.launch_app(app="Piped", open=[url]).window
            assert driver.type_text(window_id=window.window_id, name="Field", text="piped" * 10).route == "devtools"
        browser = psutil.Process(desktop.display.numbers(window.window_id, "_NET_WM_PID")[0])
        assert [own for own in browser.net_connections() if own.status == psutil.CONN_LISTEN] == []
        with pillion.Driver(environ=environ, ocr=False) as driver:
            assert driver.type_text(window_id=window.window_id, name="Field", text="!").route == "targeted"
        assert page.evaluate("[field.value, navigator.webdriver]") == ["piped" * 10 + "!", True]


@pytest.mark.slow
def test_masked_text_and_what_is_behind_a_modal_stay_out_of_reach(browser):
    state = browser.show("""<p>PIN <span style="-webkit-text-security: disc">4711</span></p>
        <button onclick="pressed = true" style="margin-top: 3000px">Far</button>
        <button onclick="pressed = true" style="position: fixed; top: 50px">Near</button>
        <dialog id=modal>Wait</dialog><script>pressed = false</script>""")
    assert "PIN" in state.text and "4711" not in state.text + browser.read_text().text
    buttons = [browser.get_app_state(query=name, screenshot=False).elements[-1].index for name in ("Near", "Far")]
    browser.page.evaluate("modal.showModal(), witness.still()")
    for index in buttons:
        with pytest.raises(pillion.PillionError, match=r"obscured|stale_element"):
            browser.click(element_index=index)
    assert browser.page.evaluate("pressed") is False


@pytest.mark.slow
@pytest.mark.parametrize("depth", [1, 2])
def test_a_page_with_a_frame_from_a_denied_host_is_out_of_reach(browser, depth):
    denied = browser.page.address.replace("127.0.0.1", "localhost")
    browser.show("<p>Framing")
    browser.page.written["/inner.html"] = "<p>classified"
    browser.page.written["/outer.html"] = f"<iframe src={denied}/inner.html></iframe>"
    browser.page.evaluate(
        f"""new Promise((loaded) => document.body.append(Object.assign(document.createElement("iframe"),
        {{src: "{denied + "/inner.html" if depth == 1 else "/outer.html"}", onload: () => loaded(1)}})))"""
    )
    browser.verify_state(text="classified", timeout_ms=2000)
    with pillion.Driver(environ=browser.desktop.environ, ocr=False, deny_urls="localhost") as driver:
        for tool, arguments in [("get_screenshot", {}), ("get_app_state", {}), ("press_key", {"key": "a"})]:
            with pytest.raises(pillion.Refused, match="policy_denied"):
                driver.call(tool, window_id=browser.page.window, **arguments)
        browser.show("<p>Harmless")
        assert "Harmless" in driver.get_app_state(window_id=browser.page.window).text


def test_a_page_is_bound_where_the_browser_cannot_name_its_window(browser, column, monkeypatch):
    """As in Electron, which has only a part of the protocol."""
    call = Connection.call

    def without_windows(self, method, *arguments, **parameters):
        return call(self, method.replace("getWindowForTarget", "noSuchMethod"), *arguments, **parameters)

    monkeypatch.setattr(Connection, "call", without_windows)
    browser.show("Before")
    browser.page.evaluate("screenX = outerWidth = 5000")
    with browser.page.loading():
        assert browser.navigate(url=f"{browser.page.address}/start.html").route == "devtools"
