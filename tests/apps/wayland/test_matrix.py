"""Every action on every compositor, in native GTK and Qt windows and through XWayland, while the person types.

What is refused in the background is tried again with `foreground`, for which the person takes their hands off. With
PILLION_TEST_RECORD=1, the results are written to support.json.
"""

import contextlib
from pathlib import Path

import pytest

import pillion
from tests.apps.linux import cases
from tests.apps.linux.apps import open_probe
from tests.apps.linux.test_matrix import CROSS_SECTION, ROUTES, record_cell
from tests.apps.wayland.compositors import XWAYLAND, new_session
from tests.apps.wayland.person import Person

RESULTS = Path(__file__).with_name("support.json")
COMPOSITORS = ("sway", "GNOME", "KWin")
WHOLE = ("GTK 3", "GTK 4", "Qt 6")
TOOLKITS = (*WHOLE, "Qt 5", "GTK 3 on XWayland")
ASCII = "".join(map(chr, range(32, 127)))
ROWS = {row: case for row, case in cases.CASES.items() if "set_window_frame" not in row}
"""test_windows.py moves windows."""
ROWS["`type_text`, all of ASCII, by pixel"] = (lambda trial: cases.type_text(trial, ASCII), "pixel", ())
REASONS = {"sway": "GTK 4 popover"} | dict.fromkeys(("GNOME", "KWin"), "the keyboard layout has no key")
"""Why even `foreground` may be refused."""


class Trial(cases.Trial):
    person: Person

    def call(self, tool, **arguments):
        presses = self.probe.said("press")
        try:
            result = super().call(tool, **arguments)
            # A field that could not be left has its text, but is confirmed only in front.
            if result.outcome != "changed" or "could not be left" not in result.text:
                return result
        except pillion.Refused as refusal:
            if refusal.code != "background_unavailable":
                raise
            assert self.probe.said("press") == presses
        self.person.hands_off()
        result = super().call(tool, **arguments, foreground=True)
        self.person.resting = not self.person.is_in_front()
        return result


def cells():
    for compositor in COMPOSITORS:
        for toolkit in TOOLKITS:
            for row in ROWS if toolkit in WHOLE else CROSS_SECTION:
                quick = compositor == "sway" and toolkit in ("GTK 3", "Qt 6") and row in CROSS_SECTION
                marks, name = () if quick else pytest.mark.slow, f"{compositor}, {toolkit}: {row}"
                yield pytest.param((compositor, toolkit), row, marks=marks, id=name)


@pytest.fixture(scope="module")
def stage():
    """Gives the probe and the person of a column, and keeps them for as long as the column is the same."""
    current = {}
    with contextlib.ExitStack() as stack:

        def set_up(column):
            if column not in current:
                stack.close()
                current.clear()
                session = stack.enter_context(new_session(column[0]))
                toolkit, _, x11 = column[1].partition(" on ")
                probe = open_probe(session, toolkit, env=XWAYLAND if x11 else None)
                current[column] = probe, stack.enter_context(Person(session))
            return current[column]

        yield set_up, current


@pytest.mark.parametrize(("column", "row"), list(cells()))
def test_an_action_lands_exactly_once_or_is_refused(stage, column, row):
    set_up, current = stage
    (probe, person), (case, by, _) = set_up(column), ROWS[row]
    trial = Trial(probe.desktop.driver, probe, by)
    trial.person = person
    # A cell that fails, or leaves a menu open, gives the next one a new desktop.
    kept = current.pop(column)
    with person.typing():
        try:
            case(trial)
            cell = max((result.route for result in trial.results), key=ROUTES.index)
        except pillion.PillionError as error:
            if error.code != "unsupported" or REASONS[column[0]] not in str(error):
                raise
            assert not any(value for kind in ("name", "notes", "colour") for value in probe.said(kind))
            cell = "refused"
    person.assert_undisturbed()
    if cell != "refused" or "type_text" in row:
        current[column] = kept
    recorded = record_cell(RESULTS, ", ".join(column), row, cell)
    assert cell == recorded or {cell, recorded} == {"accessibility", "targeted"}
