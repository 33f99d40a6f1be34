"""A paste of the agent's never gets what the person has copied, and what they have copied or selected stays theirs."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

import pillion
from tests.apps.linux.apps import browsing, open_probe, probing
from tests.support.desktop import eventually
from tests.support.marks import slow
from tests.support.person import CLIPBOARD, Person

BUSY_PAGE = """<!doctype html><meta charset="utf-8"><title>Busy</title><script src="probe.js"></script>
<textarea aria-label="Notes" oninput="say('notes', value)" onkeydown="if (event.key == 'v') stall()"></textarea>
<script>
function stall() {
  const request = new XMLHttpRequest();
  request.open("POST", "/", false);
  request.send('["stalled", null]');
  for (const end = Date.now() + SECONDS * 1000; Date.now() < end;);
}
say("ready");
</script>"""
SECRET = "hunter2"


def copy_secret(desktop):
    """Gives the password manager."""
    vault = open_probe(desktop, "a secret", "Vault")
    desktop.display.activate(vault.window)
    eventually(lambda: desktop.run("xdotool", "key", "c") or vault.said("copied"))
    eventually(lambda: selection(desktop, "clipboard") == SECRET)
    return vault


def kill(app):
    """Waits until the X server knows. A request that reaches an owner as it ends is never answered."""
    app.process.kill()
    eventually(lambda: app.window not in app.desktop.display.stacking())


def selection(desktop, name, *options):
    return desktop.run("xclip", "-o", "-selection", name, *options, check=False, stderr=subprocess.DEVNULL)


def select(desktop, text):
    with desktop.start("xclip", "-quiet", "-selection", "primary", stdin=subprocess.PIPE).stdin as stdin:
        stdin.write(text.encode())
    eventually(lambda: selection(desktop, "primary") == text)


# Chromium itself gives a page nothing later than 5 s after the key.
@pytest.mark.parametrize(("browser", "seconds"), [("Chromium", 3), pytest.param("Firefox", 12, marks=pytest.mark.slow)])
def test_a_late_paste_gets_ours_though_the_person_copies_meanwhile(desktop, driver, browser, seconds):
    pages = {"/busy": BUSY_PAGE.replace("SECONDS", str(seconds))}
    with browsing(desktop, browser, "/busy", "Busy", pages) as probe, Person(desktop) as person:
        with ThreadPoolExecutor() as agent:
            pasting = agent.submit(driver.paste, window_id=probe.window, name="Notes", text="ours")
            eventually(lambda: probe.said("stalled"))
            person.copy("copied meanwhile")
            assert not probe.said("notes"), "the page was not late"
        assert eventually(lambda: probe.said("notes"), 20) == ["ours"]
        told = str(pasting.exception() or pasting.result().text)
        assert CLIPBOARD not in told and "meanwhile" not in told
        person.assert_undisturbed()


def test_a_paste_into_one_app_does_not_void_a_paste_into_another(desktop, driver):
    pages = {"/busy": BUSY_PAGE.replace("SECONDS", "1").replace("onkeydown=\"if (event.key == 'v')", 'onpaste="')}
    other = open_probe(desktop, "GTK 3")
    with browsing(desktop, "Chromium", "/busy", "Busy", pages) as probe, Person(desktop), ThreadPoolExecutor() as agent:
        pasting = agent.submit(driver.paste, window_id=probe.window, name="Notes", text="first", format="md")
        eventually(lambda: probe.said("stalled"))
        driver.paste(window_id=other.window, name="Notes", text="second", format="md")
        pasting.result()
        probe.reaches("notes", "first")
        other.reaches("notes", "second")


def test_a_secret_that_is_copied_during_a_loan_ends_with_its_owner(desktop, driver):
    _, window = desktop.open("xterm", "-T", "Deaf", "-xrm", "*VT100.translations: #override Shift<Key>Insert: ignore()")
    with Person(desktop):
        driver.paste(window_id=window, text="never fetched")
        vault = copy_secret(desktop)
        assert selection(desktop, "clipboard", "-t", "x-kde-passwordManagerHint") == "secret"
        kill(vault)
        eventually(lambda: selection(desktop, "clipboard") == "")


def test_a_secret_stays_with_its_owner_and_the_agent_cannot_paste_it(desktop, driver):
    with probing(desktop, "GTK 3") as probe:
        vault = copy_secret(desktop)
        driver.paste(window_id=probe.window, name="Notes", text="one\n")
        for key in ("ctrl+v", "shift+Insert"):
            with pytest.raises(pillion.Refused, match=r"policy_denied.*secret"):
                driver.press_key(window_id=probe.window, key=key)
        with pytest.raises(pillion.Refused, match=r"user_active.*secret"):
            driver.paste(window_id=probe.window, name="Notes", text="*rich*", format="md")
        with pytest.raises(pillion.Refused, match=r"user_active.*secret"):
            driver.press_key(window_id=probe.window, key="ctrl+c")
        assert (probe.last("notes"), selection(desktop, "clipboard")) == ("one\n", SECRET)
        kill(vault)
        eventually(lambda: selection(desktop, "clipboard") == "")


def test_the_persons_own_paste_works_in_an_app_that_ignored_ours(desktop, driver):
    keys = "*VT100.translations: #override Shift<Key>Insert: ignore() \\n <Key>F2: insert-selection(CLIPBOARD)"
    file = desktop.home / "typed.txt"
    _, window = desktop.open("xterm", "-T", "Deaf", "-xrm", keys, "-e", f"stty raw; cat > {file}")
    with Person(desktop):
        driver.paste(window_id=window, text="never fetched")
        desktop.display.activate(window)
        eventually(lambda: desktop.run("xdotool", "sleep", "0.5", "key", "F2") or file.read_text())
    assert file.read_text().startswith(CLIPBOARD[:10])


@pytest.mark.parametrize("toolkit", ["GTK 3", "Qt 6", *slow("GTK 4", "Chromium", "Firefox")])
def test_the_primary_selection_comes_back_and_the_agent_keeps_its_own(desktop, driver, toolkit):
    with probing(desktop, toolkit) as probe, Person(desktop) as person:
        select(desktop, "theirs")
        for value in ("first", "one two"):
            driver.set_value(window_id=probe.window, name="Name", value=value)
        driver.select_text(window_id=probe.window, name="Name", text="two")
        driver.type_text(window_id=probe.window, text="2")
        probe.reaches("name", "one 2")
        eventually(lambda: selection(desktop, "primary") == "theirs")
        driver.select_text(window_id=probe.window, name="Name", text="one")
        person.click(2)
        eventually(lambda: person.clicks)
        assert selection(desktop, "primary") == "theirs"
        person.assert_undisturbed(blurs=True)
