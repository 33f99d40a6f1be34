"""However Pillion ends or hangs, the person can type and click afterwards."""

import contextlib
import random
import signal
import subprocess
import sys
import time

import psutil
import pytest
import xcffib.shape

import pillion
from tests.apps.linux.apps import PROBES, open_probe
from tests.support.desktop import eventually
from tests.support.marks import slow
from tests.support.person import Person


def start_agent(desktop, probe, step):
    process = desktop.start(sys.executable, PROBES / "busy_agent.py", probe.window, step, stdout=subprocess.PIPE)
    assert process.stdout.readline()
    host = psutil.Process(process.pid)
    [hand] = host.children()
    return host, hand


def keymap(desktop):
    reply = desktop.display.core.GetKeyboardMapping(8, 248).reply()
    return list(reply.keysyms)[:: reply.keysyms_per_keycode]


def damage(desktop, keys):
    display = desktop.display
    shapes = display.connection(xcffib.shape.key)
    frames = display.core.QueryTree(display.root).reply().children
    with contextlib.suppress(xcffib.Error):
        found = {
            "a held key": any(display.core.QueryKeymap().reply().keys),
            "a held button or modifier": display.core.QueryPointer(display.root).reply().mask,
            "a changed keymap": keymap(desktop) != keys,
            "a hole": any(shapes.GetRectangles(frame, 2).reply().rectangles_len > 1 for frame in frames),
        }
        return [name for name, present in found.items() if present]
    return ["a window that is going"]


def can_work(person):
    person.take_baseline()
    person.move(900, 700)
    person.type(5)
    person.click()
    person.assert_undisturbed(blurs=True)


@pytest.mark.parametrize("victim", ["both", *slow("host", "hand")])
def test_kill_9_at_random_moments_leaves_no_damage(desktop, victim):
    probe, chance = open_probe(desktop, "GTK 3"), random.Random(victim)
    with Person(desktop) as person:
        person.type(1)
        keys = keymap(desktop)
        for step in range(4):
            host, hand = start_agent(desktop, probe, step)
            time.sleep(chance.uniform(0.05, 0.4))
            if victim == "hand":
                hand.kill()
                eventually(lambda host=host, hand=hand: set(host.children()) - {hand}, what="a new hand")
                [hand] = set(host.children()) - {hand}
            elif victim == "both":
                host.suspend()
                hand.kill()
            host.kill()
            eventually(lambda hand=hand: not hand.is_running() or hand.status() == psutil.STATUS_ZOMBIE)
            if victim == "both":
                # With nothing of Pillion left, it falls to the next one to start.
                with pillion.Driver(environ=desktop.environ) as driver:
                    driver.list_windows()
            eventually(lambda: not damage(desktop, keys), 3, f"no damage, but {damage(desktop, keys)}")
            can_work(person)


@pytest.mark.parametrize("victim", ["host", "hand"])
def test_a_stopped_driver_does_not_freeze_the_desktop(desktop, victim):
    probe = open_probe(desktop, "GTK 3")
    with Person(desktop) as person:
        for step in (0, 2):
            host, hand = start_agent(desktop, probe, step)
            eventually(lambda: desktop.display.core.QueryPointer(desktop.display.root).reply().mask & 0x100)
            (host if victim == "host" else hand).send_signal(signal.SIGSTOP)
            if victim == "hand":
                host.suspend()
            eventually(
                lambda: desktop.display.focus() == person.window and desktop.display.pointer() == person.pointer, 3
            )
            person.type(5)
            person.assert_undisturbed(blurs=True)
            host.kill()
            with contextlib.suppress(psutil.NoSuchProcess):
                hand.resume()
            eventually(lambda hand=hand: not hand.is_running() or hand.status() == psutil.STATUS_ZOMBIE)
            can_work(person)
