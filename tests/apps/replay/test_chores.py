"""A simulated person does each chore once. Its script then runs in the background, while they type elsewhere.

The default run has one replay of each. With --slow there are PILLION_TEST_REPLAYS, 20 by default.
"""

import contextlib
import os
import re

import pytest

import pillion
from tests.apps.replay.chores import CHORES, PASSWORD, WebGrid
from tests.support.desktop import eventually
from tests.support.hand import recording
from tests.support.mcp import run
from tests.support.person import Person

REPLAYS = int(os.environ.get("PILLION_TEST_REPLAYS", "20"))


def resize(chore, number):
    with pillion.Driver(environ=chore.desktop.environ, ocr=False) as driver:
        size = {"width": 1000 + 13 * (number % 20), "height": 580 + 7 * (number % 20)}
        assert driver.set_window_frame(window_id=chore.window, x=0, y=30, **size).outcome == "confirmed"


def replay(chore, script, given):
    chore.reset()
    flags = [f"--arg={name}={value}" for name, value in given.items()]
    with Person(chore.desktop) as person:
        with person.typing(0.1):
            done = run(chore.desktop.environ, "run", script, "--no-ocr", *flags)
        person.assert_undisturbed(blurs=True)
    assert PASSWORD not in done.stdout + done.stderr
    return done


def close_dialogs(chore):
    with pillion.Driver(environ=chore.desktop.environ, ocr=False) as driver:
        while dialogs := [window for window in driver.list_windows().windows if window.window_id != chore.window]:
            driver.close_window(window_id=dialogs[0].window_id)


LONG = [pytest.mark.slow, pytest.mark.timeout(1800)]
RUNS = [(WebGrid, 1), *(pytest.param(kind, REPLAYS, marks=LONG) for kind in CHORES)]


@pytest.mark.parametrize(("kind", "replays"), RUNS)
def test_a_chore_that_is_shown_once_is_replayed_for_certain(desktop, kind, replays):
    with contextlib.ExitStack() as stack:
        chore, script = kind(desktop, stack), desktop.home / "chore.js"
        with recording(desktop, script, "--window-id", chore.window) as hand:
            chore.demonstrate(hand)
        source = script.read_text()
        assert "undescribed" not in source and PASSWORD not in source and not re.search(r"\bx: \d", source)

        for number in range(1, replays + 1):
            resize(chore, number)
            given = chore.arguments(number)
            assert not chore.is_done(given)
            done = replay(chore, script, given)
            assert done.returncode == 0, f"replay {number}\n{done.stdout}{done.stderr}"
            eventually(lambda given=given: chore.is_done(given), 3, f"the app's own record of replay {number}")

        script.write_text(source.replace("version: 2,", "version: 2, wait_ms: 3000,"))
        rejected = replay(chore, script, chore.rejected())
        print(rejected.stderr.partition("\n")[0])
        assert (rejected.returncode, chore.is_done(chore.rejected())) == (1, False), rejected.stdout + rejected.stderr
        assert re.search(chore.rejection, rejected.stderr.partition("\n")[0]), rejected.stderr

        close_dialogs(chore)
        chore.rename()
        renamed = replay(chore, script, chore.arguments(99))
        assert (renamed.returncode, chore.is_done(chore.arguments(99))) == (1, False), renamed.stdout + renamed.stderr
        assert re.search(rf'has no \w+ "{re.escape(chore.renamed_button)}"', renamed.stderr), renamed.stderr
