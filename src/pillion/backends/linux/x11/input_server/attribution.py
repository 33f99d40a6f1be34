"""Whether a window comes of one of the agent's actions, or of something that the person did."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from pillion.backends.linux.x11.input_server.connection import AsyncDisplay
from pillion.backends.linux.x11.input_server.lineage import COMMAND_SECONDS, Cause, is_persons, lineage_of, now

_KEPT_COMMANDS = 100


@dataclass(eq=False, slots=True)
class TrackedApp:
    """The windows of one app, or of whatever is being launched."""

    cause: Cause
    launch: bool
    known: set[int] = field(default_factory=set)
    """The managed windows that there were at the start."""
    above: list[int] = field(default_factory=list)
    """Those of them that must stay above, lowest first."""
    until: float = float("inf")
    corrections: int = 0
    grabbed: set[int] = field(default_factory=set)
    adopted: set[int] = field(default_factory=set)
    """Other apps' windows that have come forward after the action, as a browser's does for a link."""

    @property
    def pids(self) -> set[int | None]:
        return self.cause.pids


class Attribution:
    """Owns the times of the person's latest commands."""

    def __init__(self, display: AsyncDisplay, persons_pid: Callable[[], int | None]) -> None:
        """`persons_pid` gives the process that the person is at work in."""
        self._display = display
        self._persons_pid = persons_pid
        self._commands = deque[float](maxlen=_KEPT_COMMANDS)

    def note_command(self) -> None:
        """They have clicked, or pressed Return or a shortcut, any of which may open a window."""
        self._commands.append(now())

    def belongs_to(self, window: int, app: TrackedApp) -> bool:
        if window in app.adopted or self._display.pid(window) in app.pids:
            return True
        if window in app.known or self._display.pid(window) == self._persons_pid():
            return False
        if app.launch or self.comes_of(window, app) or self.is_unasked(window):
            app.adopted.add(window)
        return window in app.adopted

    def comes_of(self, window: int, app: TrackedApp) -> bool:
        """If it does, its process counts as the app's from now on."""
        display = self._display
        if (pid := display.pid(window)) == display.manager_pid():
            return False
        if any(display.pid(owner) in app.pids for owner in display.numbers(window, "WM_TRANSIENT_FOR")[:1]):
            return True
        if app.cause.led_to(lineage_of(pid), self._commands, self._persons_pid()):
            app.pids.add(pid)
        return pid in app.pids

    def is_unasked(self, window: int) -> bool:
        """Whether nothing that the person has done explains why the window comes forward."""
        display = self._display
        if self._commands and now() < self._commands[-1] + COMMAND_SECONDS:
            return False
        if display.numbers(window, "WM_TRANSIENT_FOR") or display.managed(window) is None:
            return False
        line = lineage_of(display.pid(window))
        return not is_persons(line, self._commands, self._persons_pid())
