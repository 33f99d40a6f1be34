"""The person's presence, the stop key and the input guard, on event taps.

The listener only listens, so it can't delay a key. The guard's tap lasts only as long as its guard. The system
removes a tap whose process dies, and switches off one that stops answering, so neither can lock anyone out.
"""

import asyncio
import contextlib
import math
import time
from collections.abc import AsyncIterator, Callable
from typing import Any

from pillion.backends.macos import grants, keyboard, mainloop, plans
from pillion.backends.macos.events import FLAGS
from pillion.backends.macos.frameworks import Quartz
from pillion.backends.macos.mainloop import LoopThread
from pillion.backends.macos.overlay import MacOverlay
from pillion.backends.macos.taps import Tap, keys_deferred
from pillion.backends.macos.windows import front_pid, pid_of
from pillion.backends.model import GUARD_SECONDS, Window
from pillion.backends.protocols import GuardEnd
from pillion.contract.errors import Refused
from pillion.input.keys import Chord

_KEY_DOWN = Quartz.kCGEventKeyDown
# Each release, and the press that it ends.
_PRESSES = {
    Quartz.kCGEventKeyUp: _KEY_DOWN,
    Quartz.kCGEventLeftMouseUp: Quartz.kCGEventLeftMouseDown,
    Quartz.kCGEventRightMouseUp: Quartz.kCGEventRightMouseDown,
    Quartz.kCGEventOtherMouseUp: Quartz.kCGEventOtherMouseDown,
}
_MOTION = (
    Quartz.kCGEventMouseMoved, Quartz.kCGEventLeftMouseDragged, Quartz.kCGEventRightMouseDragged,
    Quartz.kCGEventOtherMouseDragged, Quartz.kCGEventScrollWheel,
)  # fmt: skip
_ESCAPE = (plans.KEY_CODES["Escape"], 0)
_ESCAPE_DOWN = (_KEY_DOWN, _ESCAPE[0])
# How long the repeats and the release of the Esc that ended a guard are still kept from apps.
_RELEASE_SECONDS = 2.0


def _stroke(event: Any) -> tuple[int, int]:
    code = Quartz.CGEventGetIntegerValueField(event, Quartz.kCGKeyboardEventKeycode)
    return code, Quartz.CGEventGetFlags(event) & sum(FLAGS.values())


class _Hold:
    """Decides, on the tap's thread, which of the person's events pass during one guard.

    `escaped` is called when the person breaks it, and `finished` when they let go of Esc after it is over.
    """

    def __init__(
        self, *, is_stop_key: Callable[[int, Any], bool], escaped: Callable[[], object], finished: Callable[[], object]
    ) -> None:
        self._is_stop_key = is_stop_key
        self._escaped = escaped
        self._finished = finished
        self._deadline = time.monotonic() + GUARD_SECONDS
        self.held: set[tuple[int, int]] = set()
        """The kind and the key code of each event that was swallowed."""
        self.is_holding = True
        self.is_over = False

    def passes(self, kind: int, event: Any) -> bool:
        code = _stroke(event)[0] if kind in (_KEY_DOWN, Quartz.kCGEventKeyUp) else 0
        if kind in _PRESSES:
            return self._release_passes((_PRESSES[kind], code))
        if (kind, code) == _ESCAPE_DOWN and _ESCAPE_DOWN in self.held and not self.is_holding:
            return False
        # The deadline is checked here as well, in case the event loop is stuck.
        if not self.is_holding or time.monotonic() > self._deadline:
            return True
        is_repeat = kind == _KEY_DOWN and Quartz.CGEventGetIntegerValueField(event, Quartz.kCGKeyboardEventAutorepeat)
        is_ending = self._is_stop_key(kind, event) or (kind == _KEY_DOWN and _stroke(event) == _ESCAPE)
        if kind == _KEY_DOWN and not (is_repeat or is_ending):
            # A later tap keeps it until the guard is over.
            return True
        if not is_repeat:
            self.held.add((kind, code))
        if is_ending:
            self.is_holding = False
            self._escaped()
        return False

    def _release_passes(self, press: tuple[int, int]) -> bool:
        """What was pressed before the guard began must be released, or it would stick."""
        was_swallowed = press in self.held
        self.held.discard(press)
        if press == _ESCAPE_DOWN and self.is_over:
            self._finished()
        return not was_swallowed


class MacPresence:
    def __init__(self, thread: LoopThread, overlay: MacOverlay) -> None:
        self._thread, self._overlay = thread, overlay
        self._loop = asyncio.get_running_loop()
        self._listener: Tap | None = None
        self._closing: set[Tap] = set()
        self._listening_since = math.inf
        self._last_input: dict[int, float] = {}
        self._stop_keys: dict[tuple[int, int], Callable[[], None]] = {}

    def _listen(self) -> None:
        # Creating a tap without the grant would raise a prompt for Input Monitoring.
        if self._listener is None and grants.ACCESSIBILITY.held():
            # At this place in the stream, an event says which process it is for.
            place, option = Quartz.kCGAnnotatedSessionEventTap, Quartz.kCGEventTapOptionListenOnly
            with contextlib.suppress(Refused):
                self._listener = Tap(self._thread, place, option, _PRESSES.values(), self._on_input)
                self._listening_since = time.monotonic()

    def _on_input(self, kind: int, event: Any) -> bool:
        # The press with which Pillion makes a window key can't be tagged, but it has no location.
        if kind == Quartz.kCGEventLeftMouseDown and not any(abs(at) > 0 for at in Quartz.CGEventGetLocation(event)):
            return True
        pid = Quartz.CGEventGetIntegerValueField(event, Quartz.kCGEventTargetUnixProcessID)
        self._last_input[pid] = time.monotonic()
        self._check_stop_key(kind, event)
        return True

    def _check_stop_key(self, kind: int, event: Any) -> bool:
        pressed = self._stop_keys.get(_stroke(event)) if kind == _KEY_DOWN else None
        if pressed:
            self._loop.call_soon_threadsafe(pressed)
        return pressed is not None

    def close(self) -> None:
        for tap in filter(None, [self._listener, *self._closing]):
            tap.close()

    def _close_tap(self, tap: Tap) -> None:
        self._closing.discard(tap)
        tap.close()

    async def idle(self, window: Window) -> float:
        self._listen()
        ages = [time.monotonic() - self._last_input.get(pid_of(window), -math.inf)]
        if await front_pid() == pid_of(window):
            # The system's counters stand in for what the tap can't have heard: early input, and secure input.
            secure = await mainloop.call(keyboard.secure_input)
            for kind in _PRESSES.values():
                age = Quartz.CGEventSourceSecondsSinceLastEventType(Quartz.kCGEventSourceStateHIDSystemState, kind)
                if time.monotonic() - age < self._listening_since or (secure and kind == _KEY_DOWN):
                    ages.append(age)
        return min(ages)

    async def on_stop_key(self, chord: Chord, pressed: Callable[[], None]) -> None:
        code, modifiers = plans.physical(chord, await mainloop.call(keyboard.current_layout))
        self._stop_keys[code, sum(FLAGS[modifier] for modifier in modifiers)] = pressed
        self._listen()

    @contextlib.asynccontextmanager
    async def guard(self, caption: str, broken: Callable[[GuardEnd], None]) -> AsyncIterator[None]:
        grants.require_control()
        ended: asyncio.Future[None] = self._loop.create_future()
        secure_input = await mainloop.call(keyboard.secure_input)

        def end(cause: GuardEnd) -> None:
            hold.is_holding = False
            if not ended.done():
                ended.set_result(None)
                broken(cause)

        hold = _Hold(
            is_stop_key=self._check_stop_key,
            escaped=lambda: self._loop.call_soon_threadsafe(end, "escape"),
            finished=lambda: self._loop.call_soon_threadsafe(self._close_tap, tap),
        )

        async def show() -> None:
            nonlocal secure_input
            async with self._overlay.tinted(caption):
                while not ended.done():
                    # Secure input hides Esc from the tap. With no way out, the person must not be held.
                    secure_input = await mainloop.call(keyboard.secure_input)
                    await asyncio.wait([ended], timeout=0.1)

        kinds = (*_PRESSES, *_PRESSES.values(), *_MOTION)
        tap: Tap = Tap(
            self._thread,
            Quartz.kCGSessionEventTap,
            Quartz.kCGEventTapOptionDefault,
            kinds,
            lambda kind, event: secure_input or hold.passes(kind, event),
        )
        watchdog, showing = self._loop.call_later(GUARD_SECONDS, end, "watchdog"), asyncio.create_task(show())
        deferring = contextlib.ExitStack()
        try:
            deferring.enter_context(keys_deferred(self._thread, GUARD_SECONDS))
            yield
        finally:
            hold.is_holding = False
            deferring.close()
            hold.is_over = True
            self._closing.add(tap)
            if _ESCAPE_DOWN in hold.held:
                self._loop.call_later(_RELEASE_SECONDS, self._close_tap, tap)
            else:
                self._close_tap(tap)
            watchdog.cancel()
            ended.cancel()
            await asyncio.shield(showing)
