"""What every walk shares: steps that can be replayed, the tally, and shrinking a failure to a few steps."""

import random
from collections import Counter
from dataclasses import dataclass, field

import pillion


class Violation(AssertionError):
    """A result that the witness contradicts. `kind` names the rule."""

    def __init__(self, kind, detail):
        super().__init__(f"{kind}: {detail}")
        self.kind = kind


def require(holds, kind, detail):
    if not holds:
        raise Violation(kind, detail)


@dataclass(frozen=True)
class Step:
    """A tool call. Its `target` is a role, a name and a place among twins, so that it means the same in a replay."""

    tool: str
    target: tuple[str, str, int] | None = None
    arguments: dict = field(default_factory=dict)


@dataclass
class Answer:
    outcome: str
    text: str
    elements: list = field(default_factory=list)
    windows: list = field(default_factory=list)


def call(driver, tool, **arguments):
    try:
        result = driver.call(tool, **arguments)
    except pillion.PillionError as error:
        require(error.code != "internal_error", "internal error", error)
        return Answer("refused" if isinstance(error, pillion.Refused) else "failed", str(error))
    return Answer(result.outcome, result.text, result.elements, result.windows)


def read_all(driver, window):
    """Every page of a window's read."""
    elements, offset = [], 0
    while offset is not None:
        result = driver.call("get_app_state", window_id=window, screenshot=False, offset=offset)
        elements, offset = elements + result.elements, result.next_offset
    return elements


def twins(elements, role, name):
    return [element for element in elements if (element.role, element.name) == (role, name)]


def target_of(elements, element):
    return element.role, element.name, twins(elements, element.role, element.name).index(element)


def find(elements, target):
    return next(iter(twins(elements, *target[:2])[target[2] :]), None)


class Walk:
    """Runs episodes in a scene, which can `reset` itself, `choose` a step, and `take` one, checking its result."""

    def __init__(self, *, shrinks=True):
        self.outcomes, self.violations, self._shrinks = Counter(), [], shrinks

    def episode(self, scene, seed, length):
        chance, steps = random.Random(seed), []
        scene.reset(seed)
        try:
            for _ in range(length):
                steps.append(scene.choose(chance))
                self.outcomes[scene.take(steps[-1])] += 1
        except Violation as violation:
            self.outcomes["violation"] += 1
            steps = shrunk(scene, seed, steps, violation.kind) if self._shrinks else steps
            self.violations.append("\n    ".join([f"{scene}, seed {seed!r}: {violation!s:.900}", *map(str, steps)]))

    def summary(self):
        total = self.outcomes.total()
        return f"{total:,} calls: " + ", ".join(f"{count:,} {name}" for name, count in self.outcomes.most_common())


def shrunk(scene, seed, steps, kind):
    """Leaves out runs of steps, halving their length, for as long as the same rule is broken."""

    def fails(trial):
        scene.reset(seed)
        try:
            for step in trial:
                scene.take(step)
        except Violation as violation:
            return violation.kind == kind
        return False

    size, tries = len(steps) - 1, 20
    while size and tries:
        start = 0
        while start + size < len(steps) and (tries := tries - 1):
            trial = steps[:start] + steps[start + size :]
            steps, start = (trial, start) if fails(trial) else (steps, start + size)
        size //= 2
    return steps
