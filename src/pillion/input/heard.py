"""What a person does in an app that is being recorded. Times are those of `time.monotonic`."""

from dataclasses import dataclass
from typing import Literal

from pillion.input.geometry import Point
from pillion.input.keys import Chord, Modifier

HeardButton = Literal["left", "middle", "right", "wheel", "other"]
HOLD_SECONDS = 3.0
"""The longest that a press waits."""


@dataclass(frozen=True, slots=True)
class Pressed:
    time: float
    window: int
    at: Point | None
    """None if the pointer had moved on before its place was known."""
    button: HeardButton
    modifiers: frozenset[Modifier] = frozenset()
    count: int = 1
    is_held: bool = False
    """Whether the app has yet to get it. All input then waits until it is let through."""
    is_on_frame: bool = False
    is_in_popup: bool = False


@dataclass(frozen=True, slots=True)
class Dragged:
    """The button of the last press was released somewhere else."""

    time: float
    window: int
    at: Point | None


@dataclass(frozen=True, slots=True)
class Character:
    time: float
    window: int
    text: str
    """Empty if it is not known, as for a dead key."""


@dataclass(frozen=True, slots=True)
class Command:
    """A shortcut, or a named key."""

    time: float
    window: int
    chord: Chord


@dataclass(frozen=True, slots=True)
class Repeated:
    """The last key was held down, and came an unknown number of times."""

    time: float
    window: int


Heard = Pressed | Dragged | Character | Command | Repeated
