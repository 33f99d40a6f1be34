"""Follows who owns one selection, and reads it. Every call blocks."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from pillion.backends.linux.clipboard_client import SECRET_MARK
from pillion.backends.linux.x11.display import Display
from pillion.backends.linux.x11.selection import Content, Receiver, hear_changes


class Saved(NamedTuple):
    content: Content
    is_whole: bool
    is_secret: bool = False


class SelectionReader:
    """Changes have a connection of their own, as a transfer discards the events of others."""

    def __init__(self, environ: Mapping[str, str], selection: str, patience: float) -> None:
        self._selection = selection
        self._events = Display(environ)
        hear_changes(self._events, selection)
        self._receiver = Receiver(Display(environ), patience)

    def close(self) -> None:
        self._events.close()
        self._receiver.display.close()

    def owner(self) -> int:
        return self._events.selection_owner(self._selection)

    def new_owners(self) -> list[int | None]:
        """The pid of each owner since the last call; None where the selection was left with no owner."""
        display = self._events
        display.focus()
        events = [event for event in iter(display.connection.poll_for_event, None) if hasattr(event, "owner")]
        return [display.pid(event.owner) if event.owner else None for event in events]

    def is_secret(self) -> bool:
        """Raises `TimeoutError` if the owner does not answer."""
        return self._events.atom(SECRET_MARK) in self._receiver.targets(self._selection)

    def save(self, seconds: float) -> Saved | None:
        """The formats that there is time for. None if the owner does not answer. A secret is never read."""
        with suppress(TimeoutError):
            targets = self._receiver.targets(self._selection)
            if self._events.atom(SECRET_MARK) in targets:
                return Saved({}, is_whole=False, is_secret=True)
            return Saved(*self._receiver.fetch_within(self._selection, targets, seconds))
        return None

    def text_of(self, content: Content) -> str | None:
        text = content.get(self._events.atom("UTF8_STRING"))
        return text.data.decode(errors="replace") if text else None
