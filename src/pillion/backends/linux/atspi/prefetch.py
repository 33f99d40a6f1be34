"""Saves round trips, each of which can wait for a frame of the app's animation.

A read makes mostly the same calls as the read before it. So those calls are sent again in one batch at the start, and
the tree walk takes its answers from that batch. Every answer is fresh, but for the roles that never change.
"""

import asyncio
from collections.abc import Sequence
from typing import Any

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.dbus import Call, Connection

_LASTING_ROLES = ("group", "scroll_area", "scroll_bar", "separator", "image", "slider", "progress_bar", "tab", "cell")
"""A field may become a secure one, a menu item a menu, and a button a toggle."""
_PART = 100
"""The batch is answered in parts of this size, so that the walk can take one while the app works on the next."""


class Prefetch:
    def __init__(self, connection: Connection, expected: Sequence[Call], lasting: dict[Call, Any]) -> None:
        self._connection = connection
        self._answers = dict(lasting)
        self._parts: dict[Call, asyncio.Task[None]] = {}
        self.calls: list[Call] = []
        expected = [call for call in dict.fromkeys(expected) if call not in lasting]
        for start in range(0, len(expected), _PART):
            part = expected[start : start + _PART]
            self._parts |= dict.fromkeys(part, asyncio.create_task(self._fetch(part)))

    async def call_all(self, calls: Sequence[Call]) -> list[Any]:
        self.calls += calls
        if unexpected := [call for call in calls if call not in self._parts and call not in self._answers]:
            await self._fetch(unexpected)
        for call in calls:
            if call not in self._answers:
                await self._parts[call]
        return [self._answers[call] for call in calls]

    def lasting(self) -> dict[Call, Any]:
        """Those answers of this read that will hold for the next."""
        roles = [call for call in self.calls if call[1] == m.ROLE]
        return {call: self._answers[call] for call in roles if _lasts(self._answers.get(call))}

    async def close(self) -> None:
        parts = set(self._parts.values())
        for part in parts:
            part.cancel()
        await asyncio.gather(*parts, return_exceptions=True)

    async def _fetch(self, calls: Sequence[Call]) -> None:
        self._answers.update(zip(calls, await self._connection.call_all(calls), strict=True))


def _lasts(role: int | None) -> bool:
    return bool(role) and v.role_of(role) in _LASTING_ROLES
