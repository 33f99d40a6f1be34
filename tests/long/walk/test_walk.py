"""A slice of the random walk. `python -m tests.long.walk` runs it for as long as one likes."""

import itertools

import pytest

from tests.long.walk.apps import APPS, scenes_of
from tests.long.walk.steps import Step, Walk, require

QUICK = {"Chromium": 2, "Qt": 1}
"""How many episodes run without `--slow`."""


def walk_in(app, episodes):
    walk = Walk()
    with scenes_of(app, "slice") as scenes:
        for number, scene in zip(range(episodes), itertools.cycle(scenes)):
            walk.episode(scene, f"slice-{number}", 10)
    assert not walk.violations, "\n".join(walk.violations)
    assert walk.outcomes["refused"] <= walk.outcomes.total() / 4, walk.summary()


@pytest.mark.parametrize("app", QUICK)
def test_a_short_walk_breaks_no_rule(app):
    walk_in(app, QUICK[app])


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("app", APPS)
def test_a_longer_walk_breaks_no_rule(app):
    walk_in(app, 12)


def test_a_failure_is_shrunk_to_the_steps_that_cause_it():
    class Scene:
        def reset(self, seed):
            self.taken = []

        def choose(self, chance):
            return Step(str(len(self.taken)))

        def take(self, step):
            self.taken.append(step.tool)
            require(not {"2", "7"} <= set(self.taken), "both", self.taken)

    (walk := Walk()).episode(Scene(), 1, 10)
    assert [line.split("'")[1] for line in walk.violations[0].splitlines()[1:]] == ["2", "7"]
