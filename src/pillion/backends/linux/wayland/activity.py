"""When the person last used their seat, by the protocol that tells screen savers. It never tells what they did."""

import math
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Self

from pillion.backends.linux.wayland.wire import Event, Wire
from pillion.contract.errors import Refused

_STANDARD, _KDE = "ext_idle_notifier_v1", "org_kde_kwin_idle"
_GET_IDLE, _GET_INPUT_IDLE, _GET_KDE_TIMEOUT = 1, 2, 0
_IDLED = 0
_MILLISECONDS = 1
"""So short a time without input counts as idle, so that each event is announced."""
_OWN_SECONDS = 0.1


class Activity:
    """Owns a connection to the compositor. What came before it was opened is taken to have been the person's."""

    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._last = time.monotonic()
        self._is_idle = self._is_ours = False

    @classmethod
    async def open(cls, environ: Mapping[str, str], seat_name: str | None) -> Self | None:
        """None if the compositor doesn't tell."""
        wire = await Wire.open(environ)
        if not (offered := wire.offered(_STANDARD) or wire.offered(_KDE)):
            wire.close()
            return None
        activity, (seat, _) = cls(wire), await wire.seat(seat_name)
        notifier = wire.bind(offered[0], 2)
        if offered[0].interface == _KDE:
            wire.send(notifier, _GET_KDE_TIMEOUT, wire.new(activity._on_event), seat, _MILLISECONDS)
        else:
            # In the first version, an app that plays a video keeps the seat from ever being idle.
            request = _GET_INPUT_IDLE if offered[0].version > 1 else _GET_IDLE
            wire.send(notifier, request, wire.new(activity._on_event), _MILLISECONDS, seat)
        return activity

    def close(self) -> None:
        self._wire.close()

    def seconds(self) -> float:
        """Since their last input."""
        if self._wire.ended:
            return math.inf
        return time.monotonic() - self._last if self._is_idle or self._is_ours else 0

    @asynccontextmanager
    async def ours(self) -> AsyncIterator[None]:
        """What the seat gets during the block is taken for our own input, so the block must be short."""
        self._is_ours = True
        try:
            yield
            with suppress(Refused):
                await self._wire.sync()
                await self._wire.until(lambda: self._is_idle, _OWN_SECONDS)
        finally:
            self._is_ours = False

    def _on_event(self, event: Event) -> None:
        self._is_idle = event.opcode == _IDLED
        if not (self._is_ours or self._is_idle):
            self._last = time.monotonic()
