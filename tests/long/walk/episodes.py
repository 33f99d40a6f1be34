"""Makes calls in one open scene while a person types, and has each one judged."""

import random
import time
from dataclasses import dataclass, field, replace

from tests.long.walk import reads, rules
from tests.long.walk.calls import Step, arguments_of, send
from tests.long.walk.choosing import choose
from tests.long.walk.tasks import is_done, is_obvious
from tests.support.person import CLIPBOARD

LENGTH = 25
"""The most calls between two resets."""
GRACE_SECONDS = 0.6
"""How long an app may take to finish a task, and a tree to follow its app, before that counts against Pillion."""
KEY_INTERVAL = 0.04


@dataclass
class Episode:
    """The steps since a reset. It ends at the first violation, so `violations` are those of the last step."""

    steps: list[Step] = field(default_factory=list)
    violations: dict[str, list[str]] = field(default_factory=dict)


class Walker:
    """Owns a scene's state between resets, and the person's baseline."""

    def __init__(self, scene, person):
        self._scene = scene
        self._person = person

    def explore(self, episode, seed, length):
        """Adds random steps to an episode."""
        chance = random.Random(seed)
        self._reset()
        for _ in range(length):
            sight = self._scene.look()
            self._take(choose(sight, self._scene, chance), sight, episode)
            if episode.violations or self._scene.has_strayed():
                break

    def replay(self, calls):
        episode = Episode()
        self._reset()
        for call in calls:
            self._take(call, self._scene.look(), episode)
            if episode.violations:
                break
        return episode

    def _reset(self):
        self._scene.reset()
        person = self._person
        person.take_baseline()
        person.sent.clear()
        person.received.clear()
        person.clicks.clear()
        person.move(*person.pointer)
        if person.pasted() != CLIPBOARD:
            person.copy(CLIPBOARD)

    def _take(self, call, before, episode):
        sent = arguments_of(call, before, self._scene)
        if sent is None:
            return
        with self._person.typing(KEY_INTERVAL):
            outcome, code, result = send(self._scene.driver, call.tool, sent)
        step = self._awaited(Step(call, sent, outcome, code, before, self._scene.look_when_still()))
        found = rules.judge(step)
        found["person"] = self._against_person(step)
        if call.tool in reads.CHECKED:
            found["read"] = self._against_read(step, result)
        episode.steps.append(step)
        episode.violations = {kind: evidence for kind, evidence in found.items() if evidence}

    def _awaited(self, step):
        """Looks again for a moment if a task that ought to be done is not."""
        is_expected = step.outcome == "confirmed" or (step.outcome not in ("refused", "failed") and is_obvious(step))
        deadline = time.monotonic() + GRACE_SECONDS
        while is_expected and is_done(step) is False and time.monotonic() < deadline:
            time.sleep(0.05)
            later = self._scene.look()
            step = replace(step, after=replace(later, events=step.after.events + later.events))
        return step

    def _against_person(self, step):
        evidence = self._person.disturbances(blurs=True)
        for control in step.after.controls.values():
            if CLIPBOARD in f"{control.value} {control.shown}":
                evidence.append(f"their clipboard is in {control.id!r}")
        return evidence

    def _against_read(self, step, result):
        evidence = reads.against_read(self._scene, step.call.tool, step.sent, step.outcome, result)
        deadline = time.monotonic() + GRACE_SECONDS
        while evidence and time.monotonic() < deadline:
            time.sleep(0.1)
            evidence = reads.against_read_again(self._scene, step.call.tool, step.sent)
        return evidence


def shrink(episode, replay):
    """The shortest episode found that ends in a violation of the same kinds."""

    def attempt(calls):
        shorter = replay(calls)
        return shorter if shorter.violations.keys() & episode.violations.keys() else None

    calls = [step.call for step in episode.steps]
    if len(calls) > 1 and (alone := attempt(calls[-1:])):
        return alone
    shortest = episode
    for place in reversed(range(len(calls) - 1)):
        fewer = calls[:place] + calls[place + 1 :]
        if shorter := attempt(fewer):
            calls = fewer
            shortest = shorter
    return shortest
