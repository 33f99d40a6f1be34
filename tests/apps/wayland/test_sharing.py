"""Giving way, the stop key and the agent's cursor on GNOME and KWin; and sandboxed apps there."""

import io

import pytest
from PIL import Image

import pillion
from pillion.runtime import pause
from tests.apps.linux.apps import open_probe
from tests.apps.linux.test_launching import button, sandboxed
from tests.apps.wayland.person import CTRL, SHIFT, Person
from tests.support.desktop import eventually

pytestmark = pytest.mark.slow
ALT, ESCAPE = 56, 1
NOT_SWAY = pytest.mark.parametrize("session", ["GNOME", "KWin"], indirect=True)
GNOME = pytest.mark.parametrize("session", ["GNOME"], indirect=True)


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


@GNOME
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


def test_a_sandboxed_app_has_its_tree(session):
    sandboxed(session, "Notes", button(session, "Book"))
    eventually(lambda: session.driver.list_windows().windows, 30)
    session.driver.click(app="org.example.Notes", name="Book", role="button")
    eventually((session.home / "Book").exists)
