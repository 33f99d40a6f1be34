"""Counts what happened in each scene, and writes it out."""

import shlex
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from tests.long.walk.tasks import is_done, is_obvious

INVARIANTS = ("refused", "aimed", "confirmed")
OTHER_KINDS = ("false failure", "person", "read", "internal")
MOST_EVIDENCE = 5


@dataclass
class Tally:
    scene: str
    episodes: int = 0
    restarts: int = 0
    gave_up: bool = False
    seconds: float = 0
    outcomes: Counter = field(default_factory=Counter)
    tools: Counter = field(default_factory=Counter)
    violations: Counter = field(default_factory=Counter)
    findings: list[str] = field(default_factory=list)
    obvious: int = 0
    undone: Counter = field(default_factory=Counter)
    """The obvious calls that did not get their task done, by control, and by tool and answer."""

    @property
    def calls(self):
        return self.outcomes.total()

    def add(self, episode):
        self.episodes += 1
        self.violations.update(episode.violations.keys())
        for step in episode.steps:
            self.outcomes[step.outcome] += 1
            self.tools[step.call.tool] += 1
            if is_obvious(step):
                self._add_obvious(step)

    def _add_obvious(self, step):
        self.obvious += 1
        if not is_done(step):
            answer = " ".join(filter(None, [step.call.tool, step.outcome, step.code]))
            control = f"{step.old.kind} {step.old.id!r}" if step.old else "the window"
            self.undone[control, answer] += 1


def describe(episode, plan, number, shown):
    """A violation, with the last `shown` calls that led to it."""
    kinds = ", ".join(episode.violations).upper()
    lines = [f"{kinds} in {plan.scene}, seed {plan.seed}, episode {number}, call {len(episode.steps)}"]
    lines += [f"  call: {step}" for step in episode.steps[-shown:]]
    for kind, evidence in episode.violations.items():
        distinct = list(dict.fromkeys(evidence))
        lines.append(f"  {kind}: {'; '.join(distinct[:MOST_EVIDENCE])}")
    lines.append(f"  again: python -m tests.long.walk --seed {shlex.quote(plan.seed)} --episode {number} {plan.scene}")
    return "\n".join(lines)


def summary(tallies):
    tools = sum((tally.tools for tally in tallies), Counter())
    lines = ["", "Obvious calls that did not get their task done:"]
    for tally in tallies:
        lines += _undone(tally)
    lines += ["", "Calls: " + ", ".join(f"{tool} {count}" for tool, count in tools.most_common()), ""]
    lines += _table(tallies)
    lines += [f"{tally.scene} was given up: its app would not start or reset" for tally in tallies if tally.gave_up]
    return "\n".join(lines)


def _undone(tally):
    by_control = defaultdict(list)
    for (control, answer), count in sorted(tally.undone.items()):
        by_control[control].append(f"{answer} ({count})")
    return [f"  {tally.scene}, {control}: {', '.join(answers)}" for control, answers in by_control.items()]


def _table(tallies):
    kinds = [kind.upper() for kind in INVARIANTS] + list(OTHER_KINDS)
    rows = [["scene", "calls", "refused", "failed", *kinds, "obvious done", "restarts", "seconds"]]
    rows += [_row(tally.scene, [tally]) for tally in tallies]
    rows.append(_row("all", tallies))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]


def _row(name, tallies):
    outcomes = sum((tally.outcomes for tally in tallies), Counter())
    violations = sum((tally.violations for tally in tallies), Counter())
    obvious = sum(tally.obvious for tally in tallies)
    done = obvious - sum(tally.undone.total() for tally in tallies)
    cells = [name, outcomes.total(), outcomes["refused"], outcomes["failed"]]
    cells += [violations[kind] for kind in INVARIANTS + OTHER_KINDS]
    cells.append(f"{done}/{obvious} {done / obvious:4.0%}" if obvious else "-")
    cells.append(sum(tally.restarts for tally in tallies))
    cells.append(round(sum(tally.seconds for tally in tallies)))
    return [str(cell) for cell in cells]
