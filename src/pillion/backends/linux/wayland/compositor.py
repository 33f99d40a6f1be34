"""What Pillion needs of a compositor. Each offers it in a way of its own, or not at all."""

import math
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol, Self

from pillion.backends.linux.toolkits import Toolkit
from pillion.backends.linux.wayland.activity import Activity
from pillion.backends.model import Unavailable, Window
from pillion.backends.protocols import Picture
from pillion.input.geometry import Point, Rect
from pillion.input.gestures import Gesture
from pillion.input.keys import Chord, Modifier

DESKTOP_HINT = "`pillion desktop` gives the agent a desktop of its own, where all input works"
_NO_INPUT = "can't aim keys or clicks at a window, even in the foreground, so only elements' own actions work"

LAUNCHING, TYPING = 0, -1
"""In place of a pid, two reasons to keep the focus from every app."""

ListWindows = Callable[[], Awaitable[list[Window]]]
SurfaceKey = int | str
"""The compositor's own name for a window."""


class Popup(NamedTuple):
    key: SurfaceKey
    frame: Rect
    buffer: Rect


@dataclass(frozen=True, slots=True)
class Surface:
    key: SurfaceKey
    pid: int | None
    names: tuple[str, ...]
    title: str
    frame: Rect
    x11: int = 0
    """Its X id, if it is shown through XWayland."""
    buffer: Rect | None = None
    """All that the app draws, with its shadow, if the compositor tells."""
    active: bool = False
    modal: bool = False
    hidden: str = ""
    owner: SurfaceKey | None = None
    popups: tuple[Popup, ...] = ()

    @classmethod
    def of(cls, data: Mapping[str, Any]) -> Self:
        """From what our script inside the compositor reports."""
        popups = tuple(Popup(popup["key"], rect(popup["frame"]), rect(popup["buffer"])) for popup in data["popups"])
        places = {"frame": rect(data["frame"]), "buffer": rect(data["buffer"]), "popups": popups}
        return cls(**{**data, **places, "names": tuple(data["names"]), "pid": max(0, data["pid"]) or None})


@dataclass(frozen=True, slots=True)
class Snapshot:
    surfaces: list[Surface]
    """Topmost first."""
    screen: Rect
    pointer: Point | None = None

    @classmethod
    def of(cls, data: Mapping[str, Any]) -> Self:
        return cls(list(map(Surface.of, data["windows"])), rect(data["screen"]), Point(*map(round, data["pointer"])))

    @property
    def active(self) -> Surface | None:
        return next((surface for surface in self.surfaces if surface.active), None)

    def is_active(self, pid: int | None) -> bool:
        return self.active is not None and self.active.pid == pid

    def has_menu(self, surface: Surface) -> bool:
        return bool((now := self.find(surface.key)) and now.popups)

    def find(self, key: SurfaceKey) -> Surface | None:
        return next((surface for surface in self.surfaces if surface.key == key), None)

    def covering(self, key: SurfaceKey) -> list[Surface]:
        """The windows that lie over this one, topmost first."""
        if (own := self.find(key)) is None:
            return []
        above = self.surfaces[: self.surfaces.index(own)]
        return [other for other in above if not other.hidden and other.frame.overlap(own.frame)]


class InputEvent(NamedTuple):
    """A `move` to a,b; evdev's `key` or `button` a, down if b; or the `wheel` by a notches right and b down."""

    kind: Literal["move", "button", "key", "wheel"]
    a: int
    b: int


Reaches = Callable[[Point | None], Awaitable[bool]]
"""Tells whether keys would now go to the target window; or with a point, whether a click there would."""


class Seat(Protocol):
    """A keyboard and a pointer, for one gesture."""

    reaches: Reaches

    def strokes(self, keys: Sequence[str], modifiers: frozenset[Modifier]) -> list[list[InputEvent]]:
        """The events of each key. Raises `Unavailable` if one can't be typed."""

    def holding(self, modifiers: frozenset[Modifier]) -> tuple[list[InputEvent], list[InputEvent]]:
        """The events that press these modifiers, and those that release them."""

    async def emit(self, events: Sequence[InputEvent]) -> None: ...


class Compositor:
    """One compositor's windows, pictures and input. A subclass overrides what its compositor allows."""

    name = "Wayland"
    menus_take_keys = False
    """Whether an open menu gets the person's keys, even if its window is not in front."""
    advice = DESKTOP_HINT
    """What a refusal suggests instead."""
    activity: Activity | None = None

    async def seconds_since_input(self) -> float:
        """Since the person's last input anywhere; infinity if the compositor doesn't tell."""
        return self.activity.seconds() if self.activity else math.inf

    async def idle(self, pid: int | None) -> float:
        """Seconds since the person used this process's window; infinity if not known to have."""
        return await self.seconds_since_input() if (await self.snapshot()).is_active(pid) else math.inf

    def own_input(self) -> AbstractAsyncContextManager[None]:
        """Surrounds each batch of our events on the person's seat."""
        return self.activity.ours() if self.activity else nullcontext()

    async def on_stop_key(self, chord: Chord, pressed: Callable[[], None]) -> None:
        raise self._lacks("lets no other program bind a key")

    async def snapshot(self) -> Snapshot:
        raise NotImplementedError

    async def screen(self) -> Picture:
        raise NotImplementedError

    async def picture(self, surface: Surface) -> Picture:
        raise self._lacks("does not tell where a window is (get_screenshot with no app shows the display)")

    async def keep_drawing(self, surface: Surface) -> None:
        """Makes a covered window go on drawing for some seconds, where the compositor would stop it."""

    async def set_frame(self, surface: Surface, frame: Rect) -> None:
        raise self._lacks("lets no other program move a window")

    async def close(self, surface: Surface) -> None:
        raise self._lacks("lets no other program close a window")

    async def activate(self, surface: Surface) -> None:
        """Raises the window, and gives it the person's keyboard."""
        raise self._lacks("lets no other program bring a window forward")

    async def minimize(self, surface: Surface) -> None:
        raise self._lacks("lets no other program minimize a window")

    async def before_launch(self) -> None:
        """Sets up what an app must find when it starts."""

    async def keep_focus(self, pid: int, seconds: float, *, old_windows: bool = False) -> None:
        """Keeps the process's new windows from taking the person's keyboard. Replaces an earlier call for that pid."""

    async def require_background(self, surface: Surface, toolkit: Toolkit, gesture: Gesture) -> None:
        """Raises `Unavailable` unless the gesture can reach the window without the person's devices."""
        raise self._lacks(_NO_INPUT)

    async def may_keep_input(self, surface: Surface) -> Surface | None:
        """A window that would get this one's input if it had a menu open, where the compositor doesn't tell that."""
        return None

    def seat(
        self, surface: Surface, toolkit: Toolkit, *, foreground: bool, keys: bool
    ) -> AbstractAsyncContextManager[Seat]:
        """The devices for a gesture in this window. `keys` tells whether the gesture is for the keyboard."""
        raise self._lacks(_NO_INPUT)

    async def release(self) -> None:
        """Removes what was set up in the compositor."""

    def _lacks(self, what: str) -> Unavailable:
        return Unavailable(f"this compositor {what}; {self.advice}")


def rect(parts: Sequence[float]) -> Rect:
    return Rect(*map(round, parts))
