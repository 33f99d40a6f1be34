"""Sharing a Wayland desktop: giving way, the clipboard, the stop key, the agent's cursor, and who else gets in."""

import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

import pillion
from pillion.runtime import pause
from tests.apps.linux.apps import open_probe
from tests.apps.linux.test_launching import button, sandboxed
from tests.apps.wayland.person import CTRL, SHIFT, Person, V
from tests.support.desktop import eventually
from tests.support.marks import slow

ALT, ESCAPE = 56, 1
NOT_SWAY = pytest.mark.parametrize("session", slow("GNOME", "KWin"), indirect=True)
GNOME = pytest.mark.parametrize("session", slow("GNOME"), indirect=True)


@NOT_SWAY
def test_the_stop_key_pauses_and_reaches_no_app(session):
    probe = open_probe(session, "GTK 3")
    with Person(session) as person:
        person.tap(CTRL, ALT, SHIFT, ESCAPE)
        eventually(pause.paused)
        with pytest.raises(pillion.Refused, match="user_stopped"):
            session.driver.click(window_id=probe.window, name="Count")
        assert not probe.said("count")
        assert "Escape" not in person.app.said("key")


def test_an_action_gives_way_while_the_person_types_in_its_app(session):
    with Person(session) as person:
        probe = open_probe(session, "GTK 3")
        eventually(lambda: not person.is_in_front())
        with person.typing():
            eventually(lambda: len(person.typed) > 10)
            with pytest.raises(pillion.Refused, match="user_active"):
                session.driver.click(window_id=probe.window, name="Count")
        assert not probe.said("count")
        session.driver.click(window_id=probe.window, name="Count")
        assert len(probe.said("count")) == 1


@pytest.mark.slow
def test_the_foreground_waits_for_a_pause_and_ends_with_it(session):
    probe = open_probe(session, "GTK 3")
    call = {"window_id": probe.window, "name": "Notes", "text": "abc " * 1000, "foreground": True}
    with Person(session) as person, ThreadPoolExecutor() as agent:
        with person.typing(), pytest.raises(pillion.Refused, match="user_active"):
            session.driver.type_text(**call)
        assert not probe.said("notes")
        person.assert_undisturbed()
        typing = agent.submit(session.driver.type_text, **call)
        eventually(lambda: len(probe.last("notes") or "") > 30 or (typing.done() and typing.result()))
        with person.typing():
            assert "user_active" in str(typing.exception())
            eventually(person.is_in_front)
        assert sum(map(str.isdigit, probe.last("notes"))) <= 6


@pytest.mark.slow
def test_the_agents_copy_goes_to_its_session(session):
    probe, driver = open_probe(session, "GTK 3"), session.driver
    aim = {"window_id": probe.window, "foreground": True}
    with Person(session) as person:
        driver.clipboard_write(text="théirs")
        driver.set_value(**aim, name="Name", value="ours")
        driver.press_key(**aim, name="Name", key="ctrl+a")
        assert "the user's was put back" in driver.press_key(**aim, key="ctrl+c").text
        assert driver.clipboard_read().value == "ours"
        driver.press_key(**aim, name="Notes", key="ctrl+v")
        probe.reaches("notes", "ours")
        person.assert_undisturbed()
        person.tap(CTRL, V)
        person.app.reaches("clipboard", "théirs")


@GNOME
def test_the_extension_answers_no_other_program(session):
    shell = ["dbus-send", "--print-reply", "--dest=io.github.pillion.Shell", "/io/github/pillion/Shell"]
    for method, argument in (("Ask", 'string:[1, "scene"]'), ("Picture", "uint32:0")):
        told = session.run(*shell, f"io.github.pillion.Shell.{method}", argument, check=False, stderr=subprocess.STDOUT)
        assert "only this user's Pillion" in told
    assert session.driver.get_screenshot().screenshot


@pytest.mark.parametrize("session", slow("KWin"), indirect=True)
def test_kwin_gives_no_picture_to_another_script_of_the_same_python(session):
    probe = open_probe(session, "GTK 3")
    session.driver.press_key(window_id=probe.window, key="ctrl+j", foreground=True)
    eventually(lambda: probe.said("shortcut"))
    script = """import asyncio; from pillion.backends.linux.wayland.kwin_helper import Granted
asyncio.run(Granted().shot("CaptureArea", "iiuu", 0, 0, 9, 9))"""
    told = session.run(sys.executable, "-c", script, check=False, stderr=subprocess.STDOUT)
    if "UnknownObject" in told:
        pytest.skip("without a GPU, KWin 6 takes no pictures for anyone")
    assert "only to a program that a desktop file names" in told


@GNOME
def test_the_cursor_is_drawn_over_its_window_and_under_the_persons(session):
    def is_shown():
        """In a picture that the shell takes for itself. Pillion's own pictures leave the cursor out."""
        shell = ["--dest=org.gnome.Shell", "/org/gnome/Shell/Screenshot", "org.gnome.Shell.Screenshot.Screenshot"]
        session.run("dbus-send", "--print-reply", *shell, "boolean:false", "boolean:false", f"string:{picture}")
        return has_cursor(picture.read_bytes())

    def has_cursor(data):
        return (124, 92, 255) in {
            colour for _, colour in Image.open(io.BytesIO(data)).convert("RGB").getcolors(1 << 24)
        }

    picture, probe = session.home / "screen.png", open_probe(session, "GTK 3")
    session.driver.click(window_id=probe.window, name="Count")
    eventually(is_shown, 2)
    assert not has_cursor(session.driver.get_screenshot().screenshot.data)
    with Person(session):
        session.driver.click(window_id=probe.window, name="Count")
        assert not is_shown()


@pytest.mark.slow
def test_a_sandboxed_app_has_its_tree(session):
    sandboxed(session, "Notes", button(session, "Book"))
    eventually(lambda: session.driver.list_windows().windows, 30)
    session.driver.click(app="org.example.Notes", name="Book", role="button")
    eventually((session.home / "Book").exists)
