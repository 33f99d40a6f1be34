"""Many tests rely on `Person` to detect disturbances, so each kind is caused here once, and must be reported."""

import pytest

from pillion.input.geometry import Point
from tests.support.desktop import eventually
from tests.support.person import Person, XTestDevices


@pytest.mark.parametrize("hardware", [True, False])
def test_left_alone_they_notice_nothing(module_desktop, hardware):
    with Person(module_desktop, hardware=hardware) as person:
        with person.typing(0.002), person.moving():
            eventually(lambda: len(person.received) > 30)
            with person.holding("Shift_L"):
                person.type(3)
            person.click()
        person.press("Escape")
        person.assert_undisturbed()


def test_their_hardware_passes_a_server_grab(module_desktop):
    with Person(module_desktop) as person:
        module_desktop.display.core.GrabServer()
        module_desktop.display.focus()
        person.move(33, 44)
        pointer = module_desktop.display.pointer()
        module_desktop.display.core.UngrabServer()
        module_desktop.display.focus()
        assert pointer == (33, 44)


def test_they_notice_each_kind_of_disturbance(desktop):
    _, other = desktop.open("xterm", "-e", "sleep", "600")
    intruder = XTestDevices(desktop.display)
    with Person(desktop, over=other) as person:
        assert desktop.display.frame(person.window).overlap(frame := desktop.display.frame(other)) == frame
        for down in (True, False):
            intruder.key(38, down=down)
            intruder.button(1, down=down)
        intruder.move(Point(5, 5))
        intruder.sync()
        eventually(lambda: person.clicks)
        mine = person.clipboard
        person.copy("another's")
        person.clipboard = mine
        desktop.display.activate(other)
        eventually(lambda: desktop.display.stacking()[-1] == other != person.window != desktop.display.focus())
        found = "; ".join(person.disturbances())
        for sign in ("0 keys were typed and 1 arrived", "clicked 0 times", "focus", "order", "pointer", "another's"):
            assert sign in found
        person.type(2)
        person.take_focus()
        found = "; ".join(person.disturbances())
        assert "2 keys were typed and 1 arrived" in found
        assert "lost the focus 1 times" in found
