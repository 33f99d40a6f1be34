"""Walks one scene on a desktop of its own, and starts its app again whenever that is lost."""

import contextlib
import time
from dataclasses import dataclass

import pillion
from tests.long.walk.episodes import LENGTH, Episode, Walker, shrink
from tests.long.walk.report import Tally, describe
from tests.long.walk.scenes.catalogue import SCENES
from tests.long.walk.sight import Lost
from tests.support.desktop import new_desktop
from tests.support.person import Person

MOST_IDLE_STARTS = 3
"""A scene is given up after so many starts in a row without a call."""


@dataclass(frozen=True)
class Plan:
    scene: str
    seed: str
    calls: int
    episode: int | None = None
    """The only episode to run. Its violation is shrunk, and all its calls are shown."""


@contextlib.contextmanager
def walker_in(name):
    with (
        new_desktop() as desktop,
        pillion.Driver(environ=desktop.environ, ocr=False) as driver,
        SCENES[name].open(desktop, driver) as scene,
        Person(desktop) as person,
    ):
        scene.person_window = person.window
        yield Walker(scene, person)


def walk(plan):
    """Prints each violation as it is found, and gives the tally."""
    tally = Tally(plan.scene)
    started = time.monotonic()
    if plan.episode is None:
        _walk_on(plan, tally)
    else:
        _repeat(plan, tally)
    tally.seconds = time.monotonic() - started
    return tally


def _seed(plan, number):
    return f"{plan.seed} {plan.scene} {number}"


def _walk_on(plan, tally):
    idle_starts = 0
    while tally.calls < plan.calls and idle_starts < MOST_IDLE_STARTS:
        calls_before = tally.calls
        try:
            with walker_in(plan.scene) as walker:
                while tally.calls < plan.calls:
                    _run_episode(walker, plan, tally)
        except Lost as error:
            tally.restarts += 1
            print(f"{plan.scene} starts again after {tally.episodes} episodes: {error}", flush=True)
        idle_starts = idle_starts + 1 if tally.calls == calls_before else 0
    tally.gave_up = tally.calls < plan.calls


def _run_episode(walker, plan, tally):
    number = tally.episodes
    episode = Episode()
    try:
        walker.explore(episode, _seed(plan, number), min(LENGTH, plan.calls - tally.calls))
    finally:
        tally.add(episode)
    if episode.violations:
        tally.findings.append(describe(episode, plan, number, shown=1))
        print(tally.findings[-1], flush=True)


def _repeat(plan, tally):
    episode = Episode()
    with walker_in(plan.scene) as walker, contextlib.suppress(Lost):
        walker.explore(episode, _seed(plan, plan.episode), LENGTH)
        print(*episode.steps, sep="\n", flush=True)
        if episode.violations:
            episode = shrink(episode, walker.replay)
    tally.add(episode)
    if episode.violations:
        tally.findings.append(describe(episode, plan, plan.episode, shown=LENGTH))
        print(tally.findings[-1], flush=True)
