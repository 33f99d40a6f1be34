"""Keys reach the target as they were meant, and no other window."""

import contextlib
import threading

import pytest

import pillion
from pillion.backends.linux.wayland.keymap import is_desktop_shortcut
from pillion.input.keys import parse_chord
from tests.apps.linux.apps import PYTHON, open_probe
from tests.apps.wayland.compositors import SEAT, new_session
from tests.apps.wayland.person import CAPS_LOCK, Person, open_listener
from tests.support.desktop import eventually

LONG = "some more words " * 100 + "\n"
MENU_BUTTON = """
import gi, sys
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
window, menu = Gtk.Window(title="Menus"), Gtk.Menu()
menu.append(Gtk.MenuItem(label="Mark", visible=True))
window.add(Gtk.MenuButton(label="More", popup=menu))
menu.connect("unmap", lambda _: open(sys.argv[1], "w"))
window.show_all()
Gtk.main()
"""
PORTAL_BUTTON = """
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
window, button = Gtk.Window(title="Files"), Gtk.Button(label="Choose")
chooser = Gtk.FileChooserNative.new("Portal", window, Gtk.FileChooserAction.SAVE, None, None)
button.connect("clicked", lambda _: chooser.show())
window.add(button)
window.show_all()
Gtk.main()
"""


@contextlib.contextmanager
def typing_at_length(session, probe):
    """Gives the list that will hold the call's outcome."""

    def type_on():
        with pillion.Driver(environ=session.environ) as driver:
            try:
                aim = {"window_id": probe.window, "name": "Notes", "foreground": session.name != "sway"}
                outcome.append(driver.call("type_text", **aim, text=LONG).outcome)
            except pillion.Failed:
                outcome.append("failed")

    outcome = []
    (typist := threading.Thread(target=type_on)).start()
    try:
        eventually(lambda: probe.last("notes"))
        yield outcome
    finally:
        typist.join()


def test_a_window_that_opens_meanwhile_gets_none(session):
    probe = open_probe(session, "Qt 6")
    with Person(session) as person:
        with typing_at_length(session, probe) as outcome:
            newcomer = open_listener(session, "Newcomer")
            assert not outcome, "it came too late to tell"
        assert LONG.startswith(probe.last("notes"))
        assert not newcomer.said("key")
        assert not person.app.said("key")


@pytest.mark.slow
@pytest.mark.parametrize("session", ["GNOME", "KWin"], indirect=True)
def test_when_the_target_dies_the_next_window_gets_none(session):
    for _ in range(4):
        probe = open_probe(session, "Qt 6")
        with Person(session) as person:
            with typing_at_length(session, probe) as outcome:
                probe.process.kill()
            assert outcome == ["failed"]
            person.assert_undisturbed()


def test_what_follows_a_return_that_closes_the_window_goes_nowhere(session):
    probe = open_probe(session, "Qt 6")
    with Person(session) as person:
        [dialog] = session.driver.call("click", window_id=probe.window, name="Ask…").windows
        with pytest.raises(pillion.Failed, match="lost the focus"):
            session.driver.call(
                "type_text", window_id=dialog.window_id, text="ab\ncd", foreground=session.name != "sway"
            )
        probe.reaches("answer", 1)
        person.assert_undisturbed()


@pytest.mark.parametrize("foreground", [False, True])
def test_another_apps_open_menu_gets_none(session, foreground):
    target, other = open_probe(session, "GTK 3"), open_probe(session, "GTK 3", "Other")
    with pillion.Driver(environ=session.environ) as driver:
        driver.call(
            "click", window_id=other.window, name="Pad", mouse_button="right", foreground=session.name != "sway"
        )
        other.forget()
        try:
            # Together they would choose the menu's item.
            for key in ("Down", "Return", "ctrl+j"):
                session.driver.call("press_key", window_id=target.window, key=key, foreground=foreground)
        except pillion.Refused as refusal:
            assert session.name != "sway" and "pillion desktop" in str(refusal)
        else:
            assert target.said("shortcut")
        assert not other.said("context")


def test_a_click_and_keys_reach_their_window_after_another_apps_menu(sway):
    target, other = open_probe(sway, "GTK 3"), open_probe(sway, "GTK 3", "Other")
    sway.driver.call("click", window_id=other.window, name="Pad", mouse_button="right")
    sway.driver.call("click", window_id=target.window, name="Pad")
    sway.driver.call("press_key", window_id=target.window, key="ctrl+j")
    eventually(lambda: target.said("shortcut"))
    assert not other.said("shortcut")


def test_keys_are_refused_while_a_window_out_of_sight_has_a_menu_open(sway):
    target, other = open_probe(sway, "GTK 3"), open_probe(sway, "GTK 3", "Other")
    sway.sway(f"[con_id={target.window}] focus")
    sway.driver.call("click", window_id=other.window, name="Pad", mouse_button="right")
    sway.sway(f"[con_id={other.window}] move container to workspace 9")
    with pytest.raises(pillion.Refused, match="open menu"):
        sway.driver.call("press_key", window_id=target.window, key="ctrl+j")
    assert not other.said("shortcut")


@pytest.mark.slow
@pytest.mark.parametrize("session", ["GNOME", "KWin"], indirect=True)
def test_a_menu_that_is_left_open_gives_the_keyboard_back(session, monkeypatch):
    monkeypatch.setattr("pillion.backends.linux.wayland.focus.MENU_SECONDS", 1.0)
    probe = open_probe(session, "GTK 3")
    with Person(session) as person:
        session.driver.call("click", window_id=probe.window, name="Pad", mouse_button="right", foreground=True)
        assert not person.is_in_front()
        person.assert_undisturbed()


def test_a_menu_that_opens_in_the_background_does_not_keep_the_keyboard(session):
    _, window = session.open(PYTHON, "-c", MENU_BUTTON, closed := session.home / "closed", title="Menus")
    with Person(session) as person:
        try:
            session.driver.call("click", window_id=window, name="More")
        except pillion.Failed as failure:
            assert "opened a menu" in str(failure)
        if session.name != "sway":
            eventually(closed.exists)
        person.assert_undisturbed()


@pytest.mark.slow
def test_a_portals_dialog_does_not_take_the_keyboard(session):
    settings = session.home / ".config/xdg-desktop-portal/portals.conf"
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text("[preferred]\ndefault=gtk\n")
    for program, name in (("portal-gtk", "impl.portal.desktop.gtk"), ("portal", "portal.Desktop")):
        session.start(f"/usr/libexec/xdg-desktop-{program}", env={"XDG_CURRENT_DESKTOP": "gnome"})
        session.await_name(f"org.freedesktop.{name}")
    app, window = session.open(PYTHON, "-c", PORTAL_BUTTON, title="Files", env={"GTK_USE_PORTAL": "1"})

    def dialog():
        return next((own for own in session.driver.call("list_windows").windows if own.title == "Portal"), None)

    with Person(session) as person:
        with person.typing():
            session.driver.call("click", window_id=window, name="Choose")
            assert eventually(dialog).pid != app.pid
        person.assert_undisturbed()


def test_caps_lock_changes_nothing(session):
    probe = open_probe(session, "GTK 3")
    with Person(session) as person:
        person.tap(CAPS_LOCK)
        session.driver.call("type_text", window_id=probe.window, name="Notes", text="aB1!\n", foreground=True)
        probe.reaches("notes", "aB1!\n")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["sway", "GNOME", "KWin"])
def test_a_german_layout_gives_the_same_text(name):
    with new_session(name, layout="de") as session:
        probe = open_probe(session, "GTK 3")
        session.driver.call("type_text", window_id=probe.window, name="Notes", text="zyÖß@{€|\n", foreground=True)
        probe.reaches("notes", "zyÖß@{€|\n")


def test_sways_own_bindings_do_not_fire(sway):
    probe = open_probe(sway, "GTK 3")
    with Person(sway) as person:
        for foreground in (False, True):
            sway.driver.call("press_key", window_id=probe.window, key="ctrl+j", foreground=foreground)
        assert len(probe.said("shortcut")) == 2
        assert not (sway.home / "sway/binding").exists()
        person.tap(29, 36)
        eventually((sway.home / "sway/binding").exists)


def test_reloading_sway_does_not_hand_them_to_the_person(sway):
    probe = open_probe(sway, "GTK 3")
    with Person(sway) as person:
        for _ in range(3):
            sway.driver.call("type_text", window_id=probe.window, name="Notes", text="one\n")
            sway.sway("reload")
            eventually(lambda: not all(seat["devices"] for seat in sway.sway("-t", "get_seats")))
        probe.reaches("notes", "one\n" * 3)
        person.assert_undisturbed()


def test_the_second_seat_is_the_persons_choice_and_older_gtk_apps_miss_it():
    with new_session("sway", seat=False) as sway, Person(sway) as person:
        old, qt = open_probe(sway, "GTK 3"), open_probe(sway, "Qt 6", "Other")
        with pytest.raises(pillion.Refused, match=r"background_unavailable.*seat pillion fallback false"):
            sway.driver.call("press_key", window_id=qt.window, key="ctrl+j")
        sway.driver.call("click", window_id=old.window, name="Count", foreground=True)
        assert (len(old.said("count")), len(sway.sway("-t", "get_seats"))) == (1, 1)
        with (sway.home / "sway/config").open("a") as config:
            config.write(SEAT)
        sway.sway("[title=Person] focus")
        sway.sway("reload")
        eventually(lambda: len(sway.sway("-t", "get_seats")) == 2)
        with person.typing():
            sway.driver.call("press_key", window_id=qt.window, key="ctrl+j")
            with pytest.raises(pillion.Refused, match=r"background_unavailable.*launch_app"):
                sway.driver.call("press_key", window_id=old.window, key="ctrl+j")
        assert (len(qt.said("shortcut")), old.said("shortcut")) == (1, [])
        person.assert_undisturbed()


@pytest.mark.parametrize("foreground", [False, True])
def test_a_locked_sway_gets_none(sway, foreground):
    probe = open_probe(sway, "Qt 6")
    with Person(sway):
        sway.driver.call("press_key", window_id=probe.window, name="Name", key="a")
        probe.reaches("name", "a")
        sway.start("swaylock")
        eventually(lambda: not any(seat["focus"] for seat in sway.sway("-t", "get_seats")))
        probe.forget()
        for tool, arguments in (("press_key", {"key": "b"}), ("click", {"name": "Pad"})):
            with pytest.raises(pillion.Refused, match=r"locked.*pillion desktop"):
                sway.driver.call(tool, window_id=probe.window, foreground=foreground, **arguments)
        assert not probe.said_anything()


@pytest.mark.parametrize(
    ("chords", "taken"),
    [
        ("super super+l alt+F4 alt+Tab alt+space ctrl+alt+t ctrl+F2 ctrl+Escape Print Caps_Lock", True),
        ("a Return F5 shift+Tab ctrl+s ctrl+shift+z ctrl+End alt+f alt+Left", False),
    ],
)
def test_the_desktops_shortcuts_are_told_from_an_apps(chords, taken):
    assert {is_desktop_shortcut(parse_chord(chord)) for chord in chords.split()} == {taken}
