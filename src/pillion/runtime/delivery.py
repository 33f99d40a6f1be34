"""The record of what a call has done. It alone decides whether an error is `refused` or `failed`. Pure."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby

from pillion.backends.model import Interrupted, Unavailable
from pillion.contract.errors import Code, Failed, PillionError, Refused
from pillion.tree.render import counted

_RETRY_ADVICE = re.compile(r"[;,.] (?:and |look,? (?:before you|and) )?try (?:again|another).*|; look .*", re.I | re.S)


@dataclass(frozen=True, slots=True)
class Typing:
    """One piece of a text: its characters from `start` up to `end`, of `total`."""

    start: int
    end: int
    total: int


@dataclass(frozen=True, slots=True)
class Preparation:
    """A step that leaves the app's content as it was. It is recorded only if it goes wrong in an unknown way."""

    what: str


Step = str | Typing | Preparation
"""One request to an app. A string says what it did, in the past tense: `pressed ctrl+a`."""


class Delivery:
    """Only `actions/ladder.py` adds to it, and the checked backend acts only while it is recording."""

    def __init__(self) -> None:
        self._done: list[Step] = []
        self._doubtful: Step | None = None
        self.is_recording = False

    @property
    def acted(self) -> bool:
        """Whether the app's content may have changed."""
        return bool(self._done or self._doubtful)

    @contextmanager
    def recording(self, step: Step) -> Iterator[None]:
        """Surrounds one request to a backend. Only `Unavailable` and `Refused` prove that it had no effect."""
        self._doubtful, self.is_recording = step, True
        try:
            yield
        except (Unavailable, Refused):
            self._doubtful = None
            raise
        except Interrupted as stop:
            if isinstance(step, Typing):
                self._doubtful = None
                self._done += [Typing(step.start, step.start + stop.typed, step.total)] if stop.typed else []
            raise
        else:
            self._doubtful = None
            if not isinstance(step, Preparation):
                self._done.append(step)
        finally:
            self.is_recording = False

    @contextmanager
    def summed_up(self, step: str) -> Iterator[None]:
        """If the block succeeds, its steps are told as one."""
        start = len(self._done)
        yield
        if self._done[start:]:
            self._done[start:] = [step]

    def error(self, code: Code, message: str) -> PillionError:
        """A refusal if nothing was done, and otherwise a failure that says how much was."""
        if not self.acted:
            return Refused(code, message)
        cause = _RETRY_ADVICE.sub("", message)
        return Failed(code, f"{self._summary()}{'; ' if ', but ' in cause else ', but '}{cause}; look before you go on")

    def _summary(self) -> str:
        # The last piece of a text speaks for those before it, and a run of equal steps is counted.
        steps = [
            step
            for step, following in zip(self._done, [*self._done[1:], None], strict=False)
            if not (isinstance(step, Typing) and isinstance(following, Typing) and following.start == step.end)
        ]
        runs = [(_described(step), len(list(run))) for step, run in groupby(steps)]
        clauses = [text if times == 1 else f"{text} {times} times" for text, times in runs]
        if isinstance(self._doubtful, Typing):
            length = self._doubtful.end - self._doubtful.start
            more = f"{length:,} more" if self._doubtful.start else counted(length, "character")
            clauses.append(f"may have typed up to {more}")
        elif self._doubtful:
            clauses.append(f"may have {_described(self._doubtful)}")
        return ", ".join(clauses)


def _described(step: Step) -> str:
    if isinstance(step, str):
        return step
    if isinstance(step, Preparation):
        return step.what
    total = counted(step.total, "character")
    return f"typed {total}" if step.end == step.total else f"typed the first {step.end:,} of {total}"
