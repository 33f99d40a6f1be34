"""A slice of the random walk. `python -m tests.long.walk` runs it for as long as one likes."""

import pytest

from tests.long.walk.scenes.catalogue import SCENES
from tests.long.walk.walking import Plan, walk

QUICK = {"qt-views": 15, "chromium-traps": 15, "chromium-lists": 15}
"""How many calls are made without `--slow`."""


def walk_in(scene, calls):
    tally = walk(Plan(scene, "slice", calls))
    assert not tally.findings, "\n".join(tally.findings)
    assert not tally.gave_up


@pytest.mark.parametrize("scene", QUICK)
def test_a_short_walk_breaks_no_rule(scene):
    walk_in(scene, QUICK[scene])


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("scene", SCENES)
def test_a_longer_walk_breaks_no_rule(scene):
    walk_in(scene, 60)
