"""What the agent sets off takes neither the person's focus nor their keys, however late it comes."""

import os
import signal
import subprocess
import sys

import pytest

from pillion.backends.linux.x11.display import Display
from tests.apps.linux.apps import open_probe
from tests.support.desktop import eventually
from tests.support.marks import slow
from tests.support.person import Person

TOLD = "took the user's focus, which was given back"


@pytest.mark.parametrize("button", ["Restart", *slow("Report", "Helper")])
def test_a_late_window_gives_the_focus_back_and_the_next_result_says_so(desktop, driver, button):
    probe = open_probe(desktop, "late windows")
    with Person(desktop) as person:
        with person.typing():
            driver.click(window_id=probe.window, name=button)
            window = desktop.window(button)
            typed = len(person.sent)
            eventually(lambda: len(person.sent) > typed + 25)
            assert TOLD in driver.press_key(window_id=window, key="Shift_L").text
        person.assert_undisturbed(blurs=True)


@pytest.mark.slow
def test_an_app_that_the_person_has_turned_to_may_show_its_windows(desktop, driver):
    probe = open_probe(desktop, "late windows")
    with Person(desktop):
        driver.click(window_id=probe.window, name="Report")
        desktop.display.activate(probe.window)
        report = desktop.window("Report")
        eventually(lambda: desktop.display.focus() == report)
        assert TOLD not in driver.press_key(window_id=report, key="Shift_L").text
        assert desktop.display.focus() == report


def test_a_list_of_completions_takes_no_key(desktop, driver):
    probe = open_probe(desktop, "late windows")
    (desktop.home / "pictures").mkdir(exist_ok=True)
    (photo := desktop.home / "pictures/photo.kra").touch()
    with Person(desktop) as person:
        with person.typing(0.003):
            for code in ("123", "45", "678"):
                driver.set_value(window_id=probe.window, name="Code", value=code)
                probe.reaches("code", code)
            driver.choose_file(window_id=probe.window, name="Open…", paths=[str(photo)])
            probe.reaches("chosen", str(photo))
        person.assert_undisturbed(blurs=True)


STARVED_INPUT_SERVER = """
import asyncio, os, sys
from pillion.backends.linux.x11.input_server.server import InputServer

async def main():
    server = InputServer(os.environ, lambda *_: None)
    for windows in [[int(window)] for window in sys.argv[1:]] or [[]]:
        await server.launching(windows)
    print("tracking", flush=True)
    sys.stdin.readline()
    await server.launching([])
    await server.display.sleep(0.3)

asyncio.run(main())
"""
"""Reads no event until it is told to go on, and then looks at the focus and the order first."""


def test_a_window_that_the_person_has_just_asked_for_is_left_in_front(desktop):
    open_probe(desktop, "late windows")
    server = desktop.start(sys.executable, "-c", STARVED_INPUT_SERVER, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert server.stdout.readline() == b"tracking\n"
    with Person(desktop) as person:
        server.communicate(b"\n")
        assert server.returncode == 0
        person.assert_undisturbed()


def test_two_windows_that_rise_at_once_go_back_in_their_order_under_a_slow_window_manager(desktop):
    lower, upper = (open_probe(desktop, "late windows", title).window for title in ("Lower", "Upper"))
    with Person(desktop) as person:
        command = sys.executable, "-c", STARVED_INPUT_SERVER, lower, upper
        server = desktop.start(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert server.stdout.readline() == b"tracking\n"
        display = Display(desktop.environ)
        for window in (upper, lower):
            display.message(window, "_NET_RESTACK_WINDOW", [2, 0, 0])
            eventually(lambda window=window: list(display.stacking())[-1] == window)
        manager = display.pid(display.numbers(display.root, "_NET_SUPPORTING_WM_CHECK")[0])
        display.connection.disconnect()
        os.kill(manager, signal.SIGSTOP)
        try:
            server.communicate(b"\n")
        finally:
            os.kill(manager, signal.SIGCONT)
        eventually(lambda: desktop.display.stacking()[-1] == person.window)
        eventually(lambda: desktop.display.stacking()[0] == lower, 3, "the order")
        person.assert_undisturbed()
