"""X selections: fetching another client's formats, and serving ours. Large ones travel in pieces (INCR)."""

import select
import struct
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import xcffib.xfixes
from xcffib import xproto

from pillion.backends.linux.clipboard_client import NOT_CONTENT
from pillion.backends.linux.x11.display import Display, XError, numbers

_CHUNK_BYTES = 200_000
_TIMEOUT = 2.0
_SELECTION_NOTIFY = 31
_TEXT_FORMATS = ("UTF8_STRING", "text/plain;charset=utf-8", "text/plain")
_EVERY_CHANGE = 7
COMMON_FORMATS = (*_TEXT_FORMATS, "text/html", "text/uri-list", "image/png")


class Format(NamedTuple):
    kind: int
    bits: int
    data: bytes


Content = dict[int, Format]


def text_content(display: Display, text: str, html: str | None = None) -> Content:
    formats = dict.fromkeys(_TEXT_FORMATS, text.encode()) | {"STRING": text.encode("latin-1", "replace")}
    if html is not None:
        formats["text/html"] = f'<meta http-equiv="content-type" content="text/html; charset=utf-8">{html}'.encode()
    return {display.atom(name): Format(display.atom(name), 8, data) for name, data in formats.items()}


class Receiver:
    """Owns a window to which others send their formats. It blocks, and discards its connection's other events."""

    def __init__(self, display: Display, patience: float = _TIMEOUT) -> None:
        self.display, self.window = display, display.create_window()
        self._patience = patience
        display.focus()

    def targets(self, selection: str) -> list[int]:
        return self.listed(self.fetch(selection, self.display.atom("TARGETS")))

    def listed(self, offered: Format | None) -> list[int]:
        """The formats in an answer to TARGETS."""
        skipped = {0, *map(self.display.atom, NOT_CONTENT)}
        return [target for target in dict.fromkeys(numbers(offered.data) if offered else []) if target not in skipped]

    def fetch_within(self, selection: str, targets: list[int], seconds: float) -> tuple[Content, bool]:
        """The formats that there is time to begin, the commonest first, and whether that was all of them."""
        deadline, common = time.monotonic() + seconds, list(map(self.display.atom, COMMON_FORMATS))
        content: Content = {}
        for target in sorted(targets, key=lambda target: target not in common):
            if content and time.monotonic() > deadline:
                return content, False
            if found := self.fetch(selection, target):
                content[target] = found
        return content, True

    def fetch(self, selection: str, target: int) -> Format | None:
        """Raises TimeoutError if the owner does not answer."""
        self.ask(self.display, self.display.atom(selection), [target])
        return dict(self.answers([target])).get(target)

    def ask(self, through: Display, selection: int, targets: list[int]) -> None:
        """Asks by any connection, without waiting. Each format comes in the property of its own name."""
        for target in targets:
            through.core.ConvertSelection(self.window, selection, target, target, 0)

    def answers(self, targets: list[int]) -> Iterator[tuple[int, Format]]:
        """The formats that were asked for and exist, as they come. Raises TimeoutError if the owner falls silent."""
        due = set(targets)
        pieces: dict[int, list[Format]] = {}
        while due or pieces:
            event = self._next_event(lambda event: _is_answer(event, due) or _is_piece(event, pieces))
            if isinstance(event, xproto.SelectionNotifyEvent):
                due.remove(event.target)
                found = self._take(event.property) if event.property else None
                if found and found.kind == self.display.atom("INCR"):
                    pieces[event.target] = []
                elif found:
                    yield event.target, found
            elif (piece := self._take(event.atom)).data:
                pieces[event.atom].append(piece)
            else:
                yield event.atom, piece._replace(data=b"".join(part.data for part in pieces.pop(event.atom)))

    def _take(self, slot: int) -> Format:
        reply = self.display.core.GetProperty(True, self.window, slot, 0, 0, 1 << 28).reply()
        return Format(reply.type, reply.format, bytes(reply.value.buf()))

    def _next_event(self, wanted: Callable[[Any], bool]) -> Any:
        connection, deadline = self.display.connection, time.monotonic() + self._patience
        connection.flush()
        while (left := deadline - time.monotonic()) > 0:
            with suppress(XError):
                if (event := connection.poll_for_event()) is None:
                    select.select([connection.get_file_descriptor()], [], [], left)
                elif wanted(event):
                    return event
        raise TimeoutError


def _is_answer(event: object, due: Collection[int]) -> bool:
    return isinstance(event, xproto.SelectionNotifyEvent) and event.target in due


def _is_piece(event: object, slots: Collection[int]) -> bool:
    if not isinstance(event, xproto.PropertyNotifyEvent):
        return False
    return bool(event.atom in slots and event.state == xproto.Property.NewValue)


class Sender:
    """Answers other clients' requests, and owns the large transfers that are under way."""

    def __init__(self, display: Display) -> None:
        self._display = display
        self._transfers: dict[tuple[int, int], Format] = {}

    def answer(self, request: Any, content: Content) -> bool:
        """Whether the request was for content that we have."""
        display, slot = self._display, request.property or request.target
        found = content.get(request.target)
        if request.target == display.atom("TARGETS"):
            targets = [request.target, *content]
            self._put(request.requestor, slot, Format(xproto.Atom.ATOM, 32, struct.pack(f"={len(targets)}I", *targets)))
        elif found is None:
            slot = 0
        elif len(found.data) > _CHUNK_BYTES:
            self._transfers[request.requestor, slot] = found
            mask = [xproto.EventMask.PropertyChange | xproto.EventMask.StructureNotify]
            display.core.ChangeWindowAttributes(request.requestor, xproto.CW.EventMask, mask)
            self._put(request.requestor, slot, Format(display.atom("INCR"), 32, struct.pack("=I", len(found.data))))
        else:
            self._put(request.requestor, slot, found)
        fields = (_SELECTION_NOTIFY, request.time, request.requestor, request.selection, request.target, slot)
        display.core.SendEvent(False, request.requestor, 0, struct.pack("=B3x5I8x", *fields))
        display.connection.flush()
        return found is not None

    def continue_transfer(self, event: Any) -> None:
        """Sends the next piece when a receiver has taken the last."""
        if event.state == xproto.Property.Delete and (rest := self._transfers.pop((event.window, event.atom), None)):
            self._put(event.window, event.atom, rest._replace(data=rest.data[:_CHUNK_BYTES]))
            if rest.data:
                self._transfers[event.window, event.atom] = rest._replace(data=rest.data[_CHUNK_BYTES:])

    def _put(self, window: int, slot: int, value: Format) -> None:
        count = len(value.data) * 8 // (value.bits or 8)
        self._display.core.ChangeProperty(0, window, slot, value.kind, value.bits or 8, count, value.data)


def hear_changes(display: Display, selection: str) -> None:
    """From now on the connection gets an event, with an `owner`, whenever the selection is set or loses its owner."""
    fixes = display.connection(xcffib.xfixes.key)
    fixes.QueryVersion(1, 0).reply()
    fixes.SelectSelectionInput(display.root, display.atom(selection), _EVERY_CHANGE)
