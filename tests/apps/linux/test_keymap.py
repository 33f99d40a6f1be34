"""Characters that the layout lacks are typed on lent keys, at little cost to the person and with no trace."""

import pytest
from xcffib import xproto

from pillion.desktop.display import Display
from tests.apps.linux import cases
from tests.apps.linux.apps import open_probe, probing
from tests.support.person import Person

FOREIGN = "".join(map(chr, range(0x4E00, 0x4E00 + 40))) + "Ж\n"
"""More than twice as many characters as there are spare keys."""
MASTER, XTEST, HARDWARE = 3, 5, 7


def keymaps(desktop):
    return [
        desktop.run("xkbcomp", "-w0", "-i", id_, desktop.environ["DISPLAY"], "-") for id_ in (MASTER, XTEST, HARDWARE)
    ]


def test_the_keymap_changes_once_for_each_round_of_spare_keys_not_for_each_key(desktop, driver):
    probe = open_probe(desktop, "GTK 3")
    driver.type_text(window_id=probe.window, name="Notes", text="\n")
    with Display(desktop.environ) as bystander:
        driver.type_text(window_id=probe.window, name="Notes", text=FOREIGN)
        bystander.focus()
        events = list(iter(bystander.connection.poll_for_event, None))
    assert probe.last("notes") == "\n" + FOREIGN
    rounds, handing_back = 3, 1
    assert sum(isinstance(event, xproto.MappingNotifyEvent) for event in events) == rounds + handing_back


@pytest.mark.parametrize("layout", ["ru,us,fr", "de neo", f"-device {HARDWARE} jp"])
def test_every_keyboard_keeps_its_own_layout_whole(desktop, driver, layout):
    probe = open_probe(desktop, "GTK 3")
    desktop.run("setxkbmap", *layout.split())
    before = keymaps(desktop)
    driver.type_text(window_id=probe.window, name="Notes", text=FOREIGN)
    assert probe.last("notes") == FOREIGN
    assert keymaps(desktop) == before


@pytest.mark.slow
@pytest.mark.parametrize("toolkit", ["GTK 3", "GTK 4", "Qt 5", "Qt 6", "Chromium", "Firefox", "Tk", "xterm", "Swing"])
def test_an_app_follows_the_keymap_from_round_to_round(desktop, driver, toolkit):
    with probing(desktop, toolkit) as probe, Person(desktop) as person:
        with person.typing():
            cases.type_text(cases.Trial(driver, probe, "pixel"), FOREIGN.strip())
        person.assert_undisturbed(blurs=True)
