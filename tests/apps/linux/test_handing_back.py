"""The instant in which the person's keyboard is handed back, staged step by step on a real X server."""

from contextlib import ExitStack

from pillion.backends.linux.x11.input_server.connection import AsyncDisplay
from pillion.backends.linux.x11.input_server.devices import KEY_RELEASE, Devices
from pillion.backends.linux.x11.input_server.hold import Hold
from tests.support.person import Person

CYRILLIC_EF = 0x6C6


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


async def test_shift_is_not_lost_when_it_is_held_back_twice_and_released_after_each_hold(desktop):
    display = AsyncDisplay(desktop.environ)
    devices = Devices(display)
    hold = Hold(display, devices)
    try:
        with Person(desktop) as person:
            for _ in range(2):
                with ExitStack() as shift:
                    with hold.intercepted():
                        shift.enter_context(person.holding("Shift_L"))
                    person.press("a")
            person.assert_undisturbed()
    finally:
        display.close()


async def test_keys_that_come_just_before_and_just_after_the_ungrab_keep_their_order_and_case(desktop, monkeypatch):
    display = AsyncDisplay(desktop.environ)
    devices, shift = Devices(display), ExitStack()
    hold = Hold(display, devices)
    keyboard, ungrab = int(desktop.run("xinput", "list", "--id-only", "Xvfb keyboard")), devices.ungrab

    def ungrab_between_two_keys(device):
        if device != keyboard or person.sent:
            return ungrab(device)
        person.press("1")
        ungrab(device)
        display.focus()
        shift.enter_context(person.holding("Shift_L"))
        return person.press("a")

    try:
        with Person(desktop) as person:
            with shift, hold.intercepted():
                monkeypatch.setattr(devices, "ungrab", ungrab_between_two_keys)
            person.press("2")
            assert len(person.sent) == 4
            person.assert_undisturbed(blurs=True)
    finally:
        display.close()


async def test_a_held_key_that_comes_up_while_its_keyboard_is_let_go_does_not_stay_down(desktop, monkeypatch):
    display = AsyncDisplay(desktop.environ)
    devices, key = Devices(display), ExitStack()
    hold = Hold(display, devices)
    keyboard, ungrab = int(desktop.run("xinput", "list", "--id-only", "Xvfb keyboard")), devices.ungrab

    def ungrab_just_before_the_release(device):
        ungrab(device)
        if device == keyboard:
            display.focus()
            key.close()

    try:
        with Person(desktop) as person:
            with hold.intercepted():
                key.enter_context(person.holding("a"))
                monkeypatch.setattr(devices, "ungrab", ungrab_just_before_the_release)
            assert devices.keys_down() == set()
            person.press("a")
            person.assert_undisturbed(blurs=True)
    finally:
        display.close()
