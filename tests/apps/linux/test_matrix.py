"""Every action in every toolkit, wholly covered, while the person types.

Only a cross-section is not `slow`. With PILLION_TEST_RECORD=1, the results are written to support.json.
"""

import contextlib
import fcntl
import json
import os
from pathlib import Path

import pytest

import pillion
from tests.apps.linux import calc, cases
from tests.apps.linux.apps import probing
from tests.support.desktop import new_desktop
from tests.support.person import Person

RESULTS = Path(__file__).with_name("support.json")
TOOLKITS = ("GTK 3", "GTK 4", "Qt 5", "Qt 6", "Chromium", "Firefox", "LibreOffice", "Tk", "xterm", "Swing")
ROUTES = ("accessibility", "document", "targeted", "borrowed", "foreground")
CROSS_SECTION = (
    "`click` a button, by element", "`click` with the right button, and use the menu, by pixel", "`drag`, by pixel",
    "`type_text`, by pixel", "`set_value` of a drop-down, by element", "A button that raises its own window, by pixel",
)  # fmt: skip
BLURRING = ("GTK 4", "xterm", "Swing")
"""These take keys only with the real focus, or take the focus themselves."""


def rows(toolkit):
    table = calc.CASES if toolkit == "LibreOffice" else cases.CASES
    treeless = toolkit in ("Tk", "xterm")
    return {
        row: case for row, case in table.items() if toolkit not in case[2] and not (treeless and case[1] == "element")
    }


def cells():
    for toolkit in TOOLKITS:
        for row in rows(toolkit):
            quick = row in CROSS_SECTION and toolkit != "Swing" and (toolkit != "LibreOffice" or "element" in row)
            yield pytest.param(
                ("openbox", toolkit), row, marks=() if quick else pytest.mark.slow, id=f"{toolkit}: {row}"
            )
    for manager in ("xfwm4", "mutter", "kwin", "i3"):
        for toolkit in ("GTK 3", "GTK 4", "Qt 6", "Chromium"):
            for row in filter(CROSS_SECTION.__contains__, rows(toolkit)):
                yield pytest.param((manager, toolkit), row, marks=pytest.mark.slow, id=f"{manager}, {toolkit}: {row}")


@pytest.fixture(scope="module")
def stage():
    """Gives the driver and the probe of a column, and keeps them for as long as the column is the same."""
    current = {}
    with contextlib.ExitStack() as stack:

        def set_up(column):
            if column not in current:
                stack.close()
                current.clear()
                desktop = stack.enter_context(new_desktop(column[0]))
                driver = stack.enter_context(pillion.Driver(environ=desktop.environ))
                opening = calc.probing_calc(desktop) if column[1] == "LibreOffice" else probing(desktop, column[1])
                current[column] = driver, stack.enter_context(opening)
            return current[column]

        yield set_up


def record_cell(path, column, row, cell):
    """Gives the cell as it stands in the results, after writing it there if that is asked for."""
    with path.open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        results = json.loads(path.read_text())
        if os.environ.get("PILLION_TEST_RECORD"):
            results["columns"].setdefault(column, {})[row] = cell
            path.write_text(json.dumps(results, indent=1, ensure_ascii=False) + "\n")
    return results["columns"].get(column, {}).get(row)


@pytest.mark.parametrize(("column", "row"), list(cells()))
def test_an_action_lands_exactly_once_or_is_refused(stage, column, row):
    (manager, toolkit), (driver, probe) = column, stage(column)
    case, by, _ = rows(toolkit)[row]
    trial = cases.Trial(driver, probe, by)
    with Person(probe.desktop) as person:
        with person.typing():
            try:
                case(trial)
                cell = max((result.route for result in trial.results), key=ROUTES.index)
            except pillion.Refused as refusal:
                assert refusal.code == "background_unavailable", refusal
                assert not probe.said_anything()
                cell = "refused"
        person.assert_undisturbed(blurs=toolkit in BLURRING or row.startswith("A button"))
    name = toolkit if manager == "openbox" else f"{manager}, {toolkit}"
    path = RESULTS if manager == "openbox" else RESULTS.with_name("support-managers.json")
    recorded = record_cell(path, name, row, cell)
    assert recorded is not None, "record it"
    assert (cell == "refused") == (recorded == "refused")


@pytest.mark.slow
def test_firefox_outlives_the_reads_that_follow_a_choice(stage):
    """Asked for a list's selected child at that moment, it crashes about once in thirty choices."""
    driver, probe = stage(("openbox", "Firefox"))
    for _ in range(15):
        cases.set_option(cases.Trial(driver, probe, "element"))
