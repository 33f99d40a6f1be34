"""Tells the requests that a step set off in a page from those that the page makes anyway."""

import time
from typing import Any

_CAUSED_SECONDS = 0.5
"""A request that starts this soon after a step, or after the answer to one of its requests, comes of it."""
_AWAITED = ("XHR", "Fetch")
_MOST_OPEN = 1000


class Requests:
    """Owns the open requests of one page."""

    def __init__(self) -> None:
        self._open: dict[str, str] = {}
        """The address of each, without its query."""
        self._caused: set[str] = set()
        self._polled: set[str] = set()
        self._cause_until = 0.0

    def note_step(self) -> None:
        """A page may keep a request open until there is news, and then make the same one again."""
        self._polled = {address for number, address in self._open.items() if number not in self._caused}
        self._cause_until = time.monotonic() + _CAUSED_SECONDS

    def forget_steps(self) -> None:
        self._caused.clear()
        self._cause_until = 0

    def are_pending(self) -> bool:
        return bool(self._caused)

    def on_event(self, name: str, facts: dict[str, Any]) -> None:
        if name == "Network.requestWillBeSent" and facts.get("type") in _AWAITED and len(self._open) < _MOST_OPEN:
            address = self._open[facts["requestId"]] = facts["request"]["url"].partition("?")[0]
            if time.monotonic() < self._cause_until and address not in self._polled:
                self._caused.add(facts["requestId"])
        elif name in ("Network.loadingFinished", "Network.loadingFailed"):
            self._open.pop(facts["requestId"], None)
            if facts["requestId"] in self._caused:
                self._caused.remove(facts["requestId"])
                self._cause_until = time.monotonic() + _CAUSED_SECONDS
        elif name == "Page.frameNavigated" and "parentId" not in facts["frame"]:
            self._open.clear()
            self._caused.clear()
