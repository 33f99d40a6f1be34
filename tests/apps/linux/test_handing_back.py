"""The instant in which the person's keyboard is handed back, staged step by step on a real X server."""

from contextlib import ExitStack, closing

import pytest
from xcffib import xproto

from pillion.backends.linux.x11.display import Display
from pillion.backends.linux.x11.input_server.connection import AsyncDisplay
from pillion.backends.linux.x11.input_server.devices import KEY_RELEASE, Devices, KeyGrab
from pillion.backends.linux.x11.input_server.focus import FocusRestorer
from pillion.backends.linux.x11.input_server.hold import Hold
from pillion.desktop.person import KEYCODES
from tests.apps.linux.apps import open_probe
from tests.support.person import Person

CYRILLIC_EF = 0x6C6


@pytest.fixture
async def held(desktop):
    """A hold, its devices, and a way to have the person act just before and after their keyboard is next let go."""
    display = AsyncDisplay(desktop.environ)
    devices = Devices(display)
    keyboard, ungrab = int(desktop.run("xinput", "list", "--id-only", "Xvfb keyboard")), devices.ungrab

    def at_the_ungrab(before=lambda: None, after=lambda: None):
        def ungrab_once(device):
            if device != keyboard:
                return ungrab(device)
            devices.ungrab = ungrab
            before()
            ungrab(device)
            display.focus()
            return after()

        devices.ungrab = ungrab_once

    yield Hold(display, devices), devices, at_the_ungrab
    display.close()


def grab_as_a_menu(desktop, person, *, keyboard):
    menu = Display(desktop.environ)
    assert menu.core.GrabPointer(True, person.window, 0, 1, 1, 0, 0, 0).reply().status == 0
    if keyboard:
        assert person._window_display.core.GrabKeyboard(True, person.window, 0, 1, 1).reply().status == 0
    return closing(menu)


async def test_a_key_caught_at_the_last_instant_stays_ahead_of_the_next(desktop, monkeypatch):
    display = AsyncDisplay(desktop.environ)
    devices, keys = Devices(display), ["2", "3"]
    hold = Hold(display, devices)
    ungrab = devices.ungrab

    def ungrab_just_after_a_key(device):
        if len(keys) == 2:
            person.press(keys.pop(0))
            display.set_property(display.root, "AN_EVENT_TO_HANDLE", b"1")
        ungrab(device)

    def listen_while_they_type(event):
        if len(keys) == 1:
            person.press(keys.pop(0))

    display.listeners.append(listen_while_they_type)
    try:
        with Person(desktop) as person:
            with hold.intercepted():
                person.press("1")
                monkeypatch.setattr(devices, "ungrab", ungrab_just_after_a_key)
            assert not keys
            person.assert_undisturbed()
    finally:
        display.close()


async def test_a_key_at_the_last_instant_does_not_blur_their_window(desktop, held):
    hold, _, at_the_ungrab = held
    with Person(desktop) as person:
        with hold.intercepted():
            at_the_ungrab(before=lambda: person.press("1"), after=lambda: person.press("2"))
        person.assert_undisturbed()
        assert (len(person.received), person.grab_blurs) == (2, 0)


async def test_a_held_key_keeps_its_own_keyboards_layout_after_one_of_ours(desktop):
    display = AsyncDisplay(desktop.environ)
    devices = Devices(display)
    hold = Hold(display, devices)
    desktop.run("setxkbmap", "-device", desktop.run("xinput", "list", "--id-only", "Xvfb keyboard").strip(), "ru")
    try:
        with Person(desktop) as person, hold.intercepted():
            with hold.injecting():
                devices.fake(KEY_RELEASE, 8)
            person.press("a")
            assert await display.until(lambda: person.received, 5), "a key waited for the end of the hold"
            assert display.core.GetKeyboardMapping(38, 1).reply().keysyms[0] == CYRILLIC_EF
    finally:
        display.close()


async def test_shift_is_not_lost_when_it_is_held_back_twice_and_released_after_each_hold(desktop, held):
    hold, _, _ = held
    with Person(desktop) as person:
        for _ in range(2):
            with ExitStack() as shift:
                with hold.intercepted():
                    shift.enter_context(person.holding("Shift_L"))
                person.press("a")
        person.assert_undisturbed()


async def test_keys_that_come_just_before_and_just_after_the_ungrab_keep_their_order_and_case(desktop, held):
    hold, _, at_the_ungrab = held

    def type_a_capital():
        shift.enter_context(person.holding("Shift_L"))
        person.press("a")

    with Person(desktop) as person:
        with ExitStack() as shift, hold.intercepted():
            at_the_ungrab(before=lambda: person.press("1"), after=type_a_capital)
        person.press("2")
        assert len(person.sent) == 4
        person.assert_undisturbed(blurs=True)


async def test_a_held_key_that_comes_up_while_its_keyboard_is_let_go_does_not_stay_down(desktop, held):
    hold, devices, at_the_ungrab = held
    with Person(desktop) as person, ExitStack() as key:
        with hold.intercepted():
            key.enter_context(person.holding("a"))
            at_the_ungrab(after=key.close)
        assert devices.keys_down() == set()
        person.press("a")
        person.assert_undisturbed(blurs=True)


async def test_a_letter_that_follows_the_release_of_a_held_shift_is_small(desktop, held):
    hold, devices, at_the_ungrab = held
    with Person(desktop) as person, ExitStack() as shift:
        with hold.intercepted():
            with hold.injecting():
                devices.fake(KEY_RELEASE, 8)
            shift.enter_context(person.holding("Shift_L"))
            person.press("1")
            at_the_ungrab(after=lambda: (shift.close(), person.press("a")))
        assert person.sent[-1] == (KEYCODES["a"], 0)
        person.assert_undisturbed(blurs=True)


async def test_a_letter_does_not_overtake_the_release_of_shift_while_an_app_has_the_mouse(desktop, held):
    hold, _, at_the_ungrab = held
    with Person(desktop) as person, ExitStack() as shift:
        shift.enter_context(person.holding("Shift_L"))
        with grab_as_a_menu(desktop, person, keyboard=False), hold.intercepted():
            at_the_ungrab(before=shift.close, after=lambda: person.press("a"))
        assert person.sent[-1] == (KEYCODES["a"], 0)
        person.assert_undisturbed(blurs=True)


async def test_caps_lock_at_the_last_instant_locks_once(desktop, held):
    hold, _, at_the_ungrab = held

    def tap_caps_lock():
        for down in (True, False):
            person.devices.key(KEYCODES["Caps_Lock"], down=down)
        person.devices.sync()

    with Person(desktop) as person:
        with hold.intercepted():
            at_the_ungrab(before=lambda: person.press("1"), after=tap_caps_lock)
        is_locked = person.display.core.QueryPointer(person.window).reply().mask & xproto.ModMask.Lock
        tap_caps_lock()
        assert is_locked


async def test_a_dead_key_caught_as_their_menu_gets_the_keyboard_back_does_not_freeze_it(desktop, held):
    hold, devices, at_the_ungrab = held
    with Person(desktop) as person, grab_as_a_menu(desktop, person, keyboard=True):
        for keyboard in devices.keyboards():
            devices.grab_keys_in(person.display.root, KeyGrab(keyboard, KEYCODES["1"], [0]))
        with hold.intercepted():
            at_the_ungrab(after=lambda: person.press("1"))
        person.press("a")
        assert len(person.sent) == 2
        assert person.key_mismatch() is None


async def test_a_focus_that_an_app_takes_on_its_way_goes_on_to_where_it_was_bound(desktop):
    thief, wanted = open_probe(desktop, "xterm"), open_probe(desktop, "Tk")
    with Person(desktop), closing(AsyncDisplay(desktop.environ)) as display:
        devices = Devices(display)
        restorer = FocusRestorer(display, devices, Hold(display, devices), taken=lambda _: None)
        app = restorer.track([thief.window])
        with restorer.moving_to(wanted.window):
            # The focus is still the person's here, which must not be taken for a choice of theirs.
            devices.return_focus()
            display.core.SetInputFocus(xproto.InputFocus.Parent, thief.window, 0)
            devices.return_focus()
            assert display.managed(display.focus()) == wanted.window
        restorer.expire_after(app, -1)
