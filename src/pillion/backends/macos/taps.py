"""Event taps: seeing the person's input, or holding it back."""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pillion.backends.macos import grants
from pillion.backends.macos.events import TAG
from pillion.backends.macos.frameworks import CF, Quartz
from pillion.backends.macos.mainloop import LoopThread

_SWITCHED_OFF = (Quartz.kCGEventTapDisabledByTimeout, Quartz.kCGEventTapDisabledByUserInput)


class Tap:
    """Shows each of the person's events to `passes`, on the loop thread."""

    def __init__(
        self,
        thread: LoopThread,
        place: int,
        option: int,
        kinds: Iterable[int],
        passes: Callable[[int, Any], bool],
        order: int = Quartz.kCGHeadInsertEventTap,
    ) -> None:
        self._thread, self._passes, self._open = thread, passes, True
        mask = sum(1 << kind for kind in kinds)
        self._port = Quartz.CGEventTapCreate(place, order, option, mask, self._received, None)
        if self._port is None:
            raise grants.ACCESSIBILITY.refusal()
        self._source = CF.CFMachPortCreateRunLoopSource(None, self._port, 0)
        thread.add(self._source)

    def _received(self, proxy: Any, kind: int, event: Any, context: Any) -> Any:
        if not self._open:
            return event
        if kind in _SWITCHED_OFF:
            Quartz.CGEventTapEnable(self._port, True)
            return event
        ours = Quartz.CGEventGetIntegerValueField(event, Quartz.kCGEventSourceUserData) == TAG
        return event if ours or self._passes(kind, event) else None

    def close(self) -> None:
        if self._open:
            self._open = False
            Quartz.CGEventTapEnable(self._port, False)
            self._thread.remove(self._source)
            CF.CFMachPortInvalidate(self._port)


@contextlib.contextmanager
def keys_deferred(thread: LoopThread, seconds: float = math.inf) -> Iterator[None]:
    """Keeps what the person types during the block, and delivers it afterwards. After `seconds`, their keys pass."""
    kept: list[Any] = []
    lock, keeping = threading.Lock(), True
    deadline = time.monotonic() + seconds

    def passes(kind: int, event: Any) -> bool:
        with lock:
            if is_kept := keeping and time.monotonic() < deadline:
                kept.append(Quartz.CGEventCreateCopy(event))
            return not is_kept

    # At the tail, so that a guard still sees Esc at once.
    place, kinds = Quartz.kCGSessionEventTap, (Quartz.kCGEventKeyDown, Quartz.kCGEventKeyUp)
    tap = Tap(thread, place, Quartz.kCGEventTapOptionDefault, kinds, passes, Quartz.kCGTailAppendEventTap)
    try:
        yield
    finally:
        with lock:
            keeping = False
        tap.close()
        for event in kept:
            Quartz.CGEventPost(place, event)
