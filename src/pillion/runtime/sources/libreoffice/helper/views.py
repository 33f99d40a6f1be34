"""Binds a window to the document that it shows."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Literal

from .bridge import StatusListener, Uno, UnoError, no_bytes, struct
from .errors import NotServed, Refusal

Kind = Literal["sheets", "text", "slides"]

_KINDS: dict[str, Kind] = {
    "com.sun.star.sheet.SpreadsheetView": "sheets",
    "com.sun.star.text.TextDocumentView": "text",
    "com.sun.star.drawing.DrawingDocumentDrawView": "slides",
}
_X11 = 6
_UNDO_TITLE = "Pillion"
_serials = itertools.count(1)


def each(collection: Uno) -> Iterator[Uno]:
    enumeration = collection.createEnumeration()
    while enumeration.hasMoreElements():
        yield enumeration.nextElement()


def in_order(collection: Uno) -> Iterator[Uno]:
    return map(collection.getByIndex, range(collection.getCount()))


class Office:
    """Owns the connection's services, and the view of each window that was asked about."""

    def __init__(self, context: Uno) -> None:
        self.context = context
        self._services: dict[str, Uno] = {}
        self._views: dict[int, View] = {}

    def service(self, name: str) -> Uno:
        if name not in self._services:
            self._services[name] = self.create(name)
        return self._services[name]

    def create(self, name: str) -> Uno:
        return self.context.ServiceManager.createInstanceWithContext(f"com.sun.star.{name}", self.context)

    def view_of(self, window_id: int, title: str) -> "View":
        view = self._views.get(window_id)
        if view is None or not view.is_shown() or view.bound_title not in (None, title):
            self._views = {key: other for key, other in self._views.items() if other.is_shown()}
            view = self._views[window_id] = self._bind(window_id, title)
        return view

    def _bind(self, window_id: int, title: str) -> "View":
        """By the X11 id. Wayland has no such id, so there only one window may have the title."""
        frames = list(in_order(self.service("frame.Desktop").getFrames()))
        if exact := [frame for frame in frames if _x11_id(frame) == window_id]:
            return View(self, exact[0], None)
        titled = [frame for frame in frames if frame.getTitle() == title]
        if len(titled) != 1:
            raise NotServed("the window doesn't show exactly one document")
        return View(self, titled[0], title)


def _x11_id(frame: Uno) -> int | None:
    with suppress(UnoError, AttributeError):
        return int(frame.getContainerWindow().getWindowHandle(no_bytes(), _X11).WindowHandle)
    return None


class View:
    """Owns one window's way to its document, and the numbers by which Pillion knows that document's texts."""

    def __init__(self, office: Office, frame: Uno, bound_title: str | None) -> None:
        self.office = office
        self.bound_title = bound_title
        self._frame = frame
        self.controller = frame.getController()
        services = self.controller.getSupportedServiceNames() if hasattr(self.controller, "supportsService") else ()
        kind = next((kind for service, kind in _KINDS.items() if service in services), None)
        if kind is None:
            raise NotServed("the window shows no document that can be edited")
        self.kind: Kind = kind
        self.document = self.controller.getModel()
        self._numbers: dict[Uno, int] = {}
        self._parts: dict[int, Uno] = {}

    def is_shown(self) -> bool:
        """False once the window has closed, or shows a preview or another document."""
        with suppress(UnoError):
            return bool(self._frame.getController() == self.controller)
        return False

    def editing(self, command: str) -> list[Uno]:
        """The controllers of the document's windows in which a command is enabled that only an open editor has."""
        found = []
        controllers = self.document.getControllers()
        while controllers.hasMoreElements():
            controller = controllers.nextElement()
            status = self.status(command, controller)
            found += [controller] if status and status.IsEnabled else []
        return found

    def require(self, kind: Kind) -> None:
        if self.kind != kind:
            raise NotServed(f"the window shows no {kind}")

    def require_editable(self) -> None:
        if self.document.isReadonly():
            raise Refusal("disabled", "the document is read-only")

    def number_of(self, part: Uno) -> int:
        """LibreOffice gives the same object for a paragraph or a shape for as long as someone holds it."""
        if part not in self._numbers:
            number = self._numbers[part] = next(_serials)
            self._parts[number] = part
        return self._numbers[part]

    def part(self, number: int) -> Uno:
        if number not in self._parts:
            raise gone()
        return self._parts[number]

    def status(self, command: str, controller: Uno = None) -> Uno:
        """Whether the command `IsEnabled`, and its `State`. None if this kind of document lacks it."""
        url = self._url(command)
        dispatch = (controller or self.controller).queryDispatch(url, "", 0)
        if dispatch is None:
            return None
        listener = StatusListener()
        dispatch.addStatusListener(listener, url)
        dispatch.removeStatusListener(listener, url)
        return listener.event

    def run(self, command: str, **arguments: object) -> None:
        url = self._url(command)
        values = tuple(struct("beans.PropertyValue", Name=name, Value=value) for name, value in arguments.items())
        self.controller.queryDispatch(url, "", 0).dispatch(url, values)

    def _url(self, command: str) -> Uno:
        return struct("util.URL", Complete=f".uno:{command}", Main=f".uno:{command}", Protocol=".uno:", Path=command)

    def as_one_step(self, steps: Iterable[Callable[[], object]]) -> None:
        """Takes all the steps, for one Undo to take back, or else undoes those that were taken."""
        history = self.document.getUndoManager()
        before = history.getAllUndoActionTitles()
        history.enterUndoContext(_UNDO_TITLE)
        try:
            for step in steps:
                step()
        except Exception:
            history.leaveUndoContext()
            if history.getAllUndoActionTitles() != before:
                history.undo()
            raise
        history.leaveUndoContext()

    @contextmanager
    def unrecorded(self) -> Iterator[None]:
        """What is done in the block is not recorded for Undo."""
        history = self.document.getUndoManager()
        history.lock()
        try:
            yield
        finally:
            history.unlock()


def gone() -> Refusal:
    return Refusal("stale_element", "the text has gone; read the window again")
