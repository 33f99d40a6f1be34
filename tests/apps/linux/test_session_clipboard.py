"""What the agent copies in the background stays in its session, and the person's clipboard stays theirs."""

import subprocess

import pytest

import pillion
from tests.apps.linux.apps import browsing, open_probe, probing
from tests.support.desktop import eventually
from tests.support.marks import slow
from tests.support.person import CLIPBOARD, Person

TEXT = "thé 東京"
KEPT_APART = "the copy went to this session's clipboard; the user's was put back"
PAGE = """<!doctype html><meta charset="utf-8"><title>Rich</title><script src="probe.js"></script>
<p id="source">some <b>bold</b> words</p>
<button onclick="getSelection().selectAllChildren(source); document.execCommand('copy')">Share</button>
<textarea aria-label="Notes" onpaste="say('pasted', event.clipboardData.getData('text/html'))"></textarea>
<script>say("ready")</script>"""


def copy_name(driver, probe, key="ctrl+c", **options):
    driver.set_value(window_id=probe.window, name="Name", value=TEXT)
    driver.press_key(window_id=probe.window, name="Name", key="ctrl+a")
    return driver.press_key(window_id=probe.window, key=key, **options)


@pytest.mark.parametrize("toolkit", ["GTK 3", *slow("GTK 4", "Qt 6", "Chromium", "Firefox")])
def test_a_cut_goes_to_the_session_and_is_pasted_from_there(desktop, driver, toolkit):
    other = open_probe(desktop, "Qt 5", "Other")
    with probing(desktop, toolkit) as probe, Person(desktop) as person:
        with person.typing():
            assert copy_name(driver, probe, "ctrl+x").text.endswith(KEPT_APART)
            probe.reaches("name", "")
            assert person.pasted() == CLIPBOARD
            assert driver.clipboard_read().value == TEXT
            for target in (other, probe):
                pasted = driver.press_key(window_id=target.window, name="Notes", key="ctrl+v")
                assert pasted.text.endswith("this session's clipboard, not the user's")
                target.reaches("notes", TEXT)
            driver.paste(window_id=other.window, text="!")
            other.reaches("notes", f"{TEXT}!")
        person.assert_undisturbed(blurs=toolkit == "GTK 4")
        driver.start_session(name="second")
        assert driver.clipboard_read().value == CLIPBOARD


def test_a_copy_in_the_foreground_stays_on_the_clipboard(desktop, driver):
    probe = open_probe(desktop, "GTK 3")
    with Person(desktop) as person:
        copy_name(driver, probe)
        driver.set_value(window_id=probe.window, name="Name", value="newer")
        driver.press_key(window_id=probe.window, key="ctrl+a")
        copied = driver.press_key(window_id=probe.window, key="ctrl+c", foreground=True)
        assert copied.text.endswith("the copy is on the desktop's clipboard")
        assert person.pasted() == driver.clipboard_read().value == "newer"


@pytest.mark.slow
def test_menu_items_copy_and_paste_though_the_persons_clipboard_is_empty(desktop, driver):
    (file := desktop.home / "note.txt").write_text("twice ")
    _, window = desktop.open("mousepad", file, title="note.txt")
    with Person(desktop, clipboard=None) as person:
        driver.invoke_menu(window_id=window, path=["Edit", "Select All"])
        assert driver.invoke_menu(window_id=window, path=["Edit", "Copy"]).text.endswith(KEPT_APART)
        driver.press_key(window_id=window, key="End")
        driver.invoke_menu(window_id=window, path=["Edit", "Paste"])
        driver.press_key(window_id=window, key="ctrl+s")
        eventually(lambda: file.read_text() == "twice twice ")
        assert person.pasted() == ""


@pytest.mark.slow
def test_a_button_of_any_name_moves_rich_content_and_spares_the_persons_image(desktop, driver):
    image = bytes(range(256)) * 4000
    with (
        browsing(desktop, "Chromium", "/rich", "Rich", {"/rich": PAGE}) as source,
        browsing(desktop, "Firefox", "/rich", "Rich", {"/rich": PAGE}) as goal,
        Person(desktop, clipboard=None),
    ):
        png = ("-selection", "clipboard", "-t", "image/png")
        with desktop.start("xclip", "-quiet", *png, stdin=subprocess.PIPE).stdin as stdin:
            stdin.write(image)
        eventually(lambda: desktop.run("xclip", "-o", *png, text=False, check=False) == image)
        assert driver.click(window_id=source.window, name="Share").text.endswith(KEPT_APART)
        driver.press_key(window_id=goal.window, name="Notes", key="ctrl+v")
        assert ">bold</b>" in eventually(lambda: goal.last("pasted"))
        assert desktop.run("xclip", "-o", *png, text=False) == image


@pytest.mark.slow
def test_a_copy_is_refused_if_the_persons_clipboard_cannot_be_saved(desktop, driver):
    probe, display = open_probe(desktop, "GTK 3"), desktop.display
    # An owner that never answers.
    display.core.SetSelectionOwner(owner := display.create_window(0, 0, 1, 1), display.atom("CLIPBOARD"), 0)
    display.focus()
    with pytest.raises(pillion.Refused, match="owns the clipboard does not answer"):
        copy_name(driver, probe)
    assert display.core.GetSelectionOwner(display.atom("CLIPBOARD")).reply().owner == owner


@pytest.mark.slow
def test_a_loan_outlasts_a_page_that_is_slow_to_paste(desktop, driver):
    page = PAGE.replace('onpaste="', "oninput=\"say('notes', value)\" onpaste=\"event.clipboardData.getData('text'); ")
    page = page.replace("say('pasted'", "for (const end = Date.now() + 400; Date.now() < end;); void (0")
    with browsing(desktop, "Chromium", "/slow", "Rich", {"/slow": page}) as probe, Person(desktop):
        driver.set_value(window_id=probe.window, name="Notes", value="one\ntwo")
        probe.reaches("notes", "one\ntwo")
