"""A fast typist with auto-repeat on, on Xvfb and on Xorg with slave devices."""

import itertools
from contextlib import closing

import pytest
from xcffib import xproto

import pillion
from pillion.backends.linux.x11.input_server.connection import AsyncDisplay
from pillion.backends.linux.x11.input_server.devices import Devices
from pillion.backends.linux.x11.input_server.focus import FocusRestorer
from pillion.backends.linux.x11.input_server.hold import Hold
from pillion.input.geometry import Point
from tests.apps.linux.apps import open_probe, probing
from tests.support.desktop import eventually, new_desktop
from tests.support.person import Hardware, Person
from tests.support.typist import BACKSPACE, COMPOSE, DEAD_ACUTE, LETTERS, SHIFT, Typist, use_accents
from tests.support.xorg import xorg_desktop

E = 26


@pytest.fixture(params=["Xorg", pytest.param("Xvfb", marks=pytest.mark.slow)])
def desktop(request):
    with xorg_desktop() if request.param == "Xorg" else new_desktop() as desktop:
        use_accents(desktop)
        yield desktop


def test_real_keys_and_clicks_go_between_a_fast_typists(desktop, driver):
    probe = open_probe(desktop, "GTK 4")
    with Typist(desktop) as person:
        with person.working():
            for _ in range(3):
                driver.press_key(window_id=probe.window, key="ctrl+j")
                driver.paste(window_id=probe.window, name="Name", text="é")
                driver.click(window_id=probe.window, name="Pad")
        person.assert_undisturbed(blurs=True)
    assert (len(probe.said("shortcut")), probe.last("name").count("é")) == (3, 3)
    assert [(press["button"], press["ctrl"]) for press in probe.said("press")] == [(1, False)] * 3


def test_a_key_that_is_down_when_a_menu_opens_does_not_repeat_and_the_closing_is_told(desktop, driver):
    probe = open_probe(desktop, "GTK 3")
    with Typist(desktop) as person:
        driver.get_app_state(window_id=probe.window)
        with person.repeating(lambda: [person.hold(keycode, 0.3) for keycode in LETTERS[:2]], 0):
            opened = driver.click(window_id=probe.window, name="Pad", mouse_button="right")
            typed = len(person.received)
            eventually(lambda: len(person.received) > typed + 1)
            following = driver.click(window_id=probe.window, name="Count")
        person.assert_undisturbed()
    assert (opened.text + following.text).count("a menu of this window was closed") == 1


def test_a_dead_key_outlives_a_window_that_takes_the_focus_before_its_letter(desktop, driver):
    agents = open_probe(desktop, "GTK 3", "Other")
    with probing(desktop, "Chromium") as theirs:
        driver.click(window_id=theirs.window, name="Notes")
        desktop.display.activate(theirs.window)
        keyboard = desktop.devices or Hardware(desktop.display)

        def tap(keycode):
            for down in (True, False):
                keyboard.key(keycode, down=down)
                keyboard.sync()

        tap(E)
        theirs.reaches("notes", "e")
        driver.click(window_id=agents.window, name="Count")
        tap(DEAD_ACUTE)
        desktop.run("xdotool", "windowfocus", agents.window, "sleep", 0.15)
        tap(E)
        theirs.reaches("notes", "eé")
        # With no letter after it, it is delivered all the same.
        tap(DEAD_ACUTE)
        tap(SHIFT)
        desktop.run("xdotool", "sleep", 0.8)
        tap(E)
        theirs.reaches("notes", "eéé")


@pytest.mark.parametrize("keycode", [DEAD_ACUTE, COMPOSE])
def test_the_keyboard_goes_on_after_a_dead_key_that_was_held_until_it_repeated(desktop, driver, keycode):
    probe = open_probe(desktop, "GTK 3")
    with Typist(desktop) as person:
        driver.click(window_id=probe.window, name="Count")
        person.hold(keycode, person.repeat_delay + 0.5)
        person.hold(E, 0.05)
        person.assert_undisturbed()


async def test_a_window_that_opens_while_the_input_server_is_busy_takes_no_key(desktop):
    with closing(AsyncDisplay(desktop.environ)) as display, Person(desktop) as person:
        devices = Devices(display)
        restorer = FocusRestorer(display, devices, Hold(display, devices), lambda _: None)
        launch = restorer.track([], launch=True)
        try:
            with person.repeating(display.watchdog.feed, 0.5):
                _, window = desktop.open("xterm", "-title", "Launched", title="Launched")
                eventually(lambda: display.managed(display.focus()) == window)
            # Up to here it has only made requests, and has handled no event.
            person.press("a")
            await display.until(lambda: person.received, 2)
        finally:
            restorer.expire_after(launch, -1)
        assert not person.key_mismatch()


@pytest.mark.parametrize("reads", [1, 2, 3])
async def test_an_app_that_takes_the_focus_as_another_action_begins_does_not_keep_it(desktop, reads):
    _, thief = desktop.open("xterm", "-title", "Thief", title="Thief")
    _, other = desktop.open("xterm", "-title", "Other", title="Other")
    with closing(AsyncDisplay(desktop.environ)) as display, Person(desktop) as person:
        devices = Devices(display)
        restorer = FocusRestorer(display, devices, Hold(display, devices), lambda _: None)
        tracked = [restorer.track([thief])]
        read_focus, count = display.focus, itertools.count(1)

        def taken_after_read():
            focus = read_focus()
            if next(count) == reads:
                display.core.SetInputFocus(xproto.InputFocus.Parent, thief, 0)
            return focus

        display.focus = taken_after_read
        tracked.append(restorer.track([other]))
        try:
            assert await display.until(lambda: display.focus() == person.window and next(count) > 20, 2)
        finally:
            for app in tracked:
                restorer.expire_after(app, -1)


def test_a_key_that_is_held_down_does_not_repeat_into_a_foreground_action(desktop, driver):
    probe = open_probe(desktop, "GTK 3")
    driver.set_value(window_id=probe.window, name="Notes", value="kept ")
    with Typist(desktop) as person:
        with person.repeating(lambda: person.hold(BACKSPACE, 3), 0):
            eventually(lambda: person.received)
            driver.type_text(window_id=probe.window, name="Notes", text="and more", foreground=True)
        assert probe.last("notes") == "kept and more"
        person.assert_undisturbed(blurs=True)


async def test_a_mouses_first_motion_during_a_hold_goes_on_from_the_pointer():
    with xorg_desktop() as desktop:
        desktop.run("xdotool", "mousemove", 900, 600)
        display = AsyncDisplay(desktop.environ)
        try:
            with Hold(display, Devices(display)).intercepted():
                desktop.devices.nudge(3, 2)
                desktop.devices.sync()
        finally:
            display.close()
        assert desktop.display.pointer() == Point(903, 602)


@pytest.mark.parametrize(("tool", "arguments"), [("click", {"name": "Agree"}), ("press_key", {"key": "Escape"})])
def test_the_window_manager_outlives_a_foreground_action_that_closes_its_dialog(tool, arguments):
    with new_desktop() as desktop, pillion.Driver(environ=desktop.environ) as driver:
        probe = open_probe(desktop, "GTK 3")
        with Person(desktop) as person:
            [dialog] = driver.click(window_id=probe.window, name="Ask…").windows
            driver.call(tool, window_id=dialog.window_id, foreground=True, **arguments)
            eventually(lambda: probe.said("answer"))
            person.type(3)
            person.assert_undisturbed(blurs=True)


def test_keys_for_a_field_of_swing_never_reach_the_one_that_had_the_focus(desktop, driver):
    probe = open_probe(desktop, "Swing")
    with Typist(desktop) as person, person.working(menus=False):
        for number, name in enumerate(["Name", "Notes"] * 3):
            probe.forget()
            driver.type_text(window_id=probe.window, name=name, text=f"{number}\n")
            eventually(lambda name=name, number=number: str(number) in (probe.last(name.lower()) or ""))
            assert not probe.said("notes" if name == "Name" else "name")
