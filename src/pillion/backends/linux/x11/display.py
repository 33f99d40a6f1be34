"""A blocking connection to the X server, with the questions that every part of the backend asks of it."""

import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import xcffib
import xcffib.res
from xcffib import xproto

from pillion.backends.model import window_closed
from pillion.contract.errors import Refused
from pillion.input.geometry import Point, Rect

OVERLAY = "_PILLION_OVERLAY"
"""The property that marks our own windows, in every Pillion process."""
XError = xcffib.Error
VIEWABLE = 2
POINTER, KEYBOARD = 2, 3
"""The ids of the core master devices."""
CORE_KEYBOARD = 0x100
"""XKB's name for the master keyboard together with those attached to it."""
RAW_MOTION = 17
_GENERIC_EVENT, _CLIENT_MESSAGE = 35, 33
_TO_WINDOW_MANAGER = xproto.EventMask.SubstructureRedirect | xproto.EventMask.SubstructureNotify


class DeviceEvent(NamedTuple):
    """An XInput 2 event. `kind` has the core protocol's numbers, but for raw events."""

    kind: int
    device: int
    source: int
    detail: int
    at: Point = Point(0, 0)
    repeat: bool = False


class _Connection(xcffib.Connection):  # type: ignore[misc]
    after_reply: Callable[[], None] | None = None

    def wait_for_reply(self, sequence: int) -> object:
        reply = super().wait_for_reply(sequence)
        if self.after_reply:
            self.after_reply()
        return reply

    def hoist_event(self, event: Any) -> object:
        if event.response_type == 0:
            # The error of an unchecked request: its window has gone meanwhile.
            return event.response_type
        if event.response_type != _GENERIC_EVENT:
            return super().hoist_event(event)
        # xcffib miscounts the valuators of these, and reads past their end.
        kind, device, detail, source = struct.unpack_from("=8xHH4xIH", xcffib.ffi.buffer(event, 32))
        if kind == RAW_MOTION:
            return DeviceEvent(kind, device, source, detail, _raw_position(event))
        if not 2 <= kind <= 6:
            return DeviceEvent(kind, device, source, detail)
        x, y, source, flags = struct.unpack_from("=36xii12xH2xI", xcffib.ffi.buffer(event, 64))
        return DeviceEvent(kind, device, source, detail, Point(x >> 16, y >> 16), bool(flags & 1 << 16))


def _raw_position(event: Any) -> Point:
    """The first two valuators of a raw event. One that has not changed is left out, and counts as 0."""
    length, words = struct.unpack_from("=4xI14xH", xcffib.ffi.buffer(event, 32))
    data = bytes(xcffib.ffi.buffer(event, 36 + 4 * length))[36:]
    values = iter(struct.iter_unpack("=i4x", data[4 * words :]))
    return Point(*(next(values)[0] if words and data[0] >> axis & 1 else 0 for axis in (0, 1)))


def _cookies(environ: Mapping[str, str]) -> Iterator[bytes]:
    """libxcb would look in this process's own environment, which may be of another desktop."""
    number = environ["DISPLAY"].rpartition(":")[2].partition(".")[0].encode()
    with suppress(OSError):
        data = Path(environ.get("XAUTHORITY") or f"{environ.get('HOME')}/.Xauthority").read_bytes()
        while data:
            data, fields = data[2:], []
            for _ in range(4):
                end = 2 + int.from_bytes(data[:2])
                fields.append(data[2:end])
                data = data[end:]
            if fields[1] in (number, b""):
                yield fields[2] + b":" + fields[3]


def _connect(environ: Mapping[str, str]) -> Any:
    for cookie in (*_cookies(environ), None):
        with suppress(xcffib.ConnectionException):
            return _Connection(environ["DISPLAY"], auth=cookie)
    raise Refused(
        "no_desktop",
        f"the X server at DISPLAY={environ['DISPLAY']} is not there, or refuses us; check DISPLAY and XAUTHORITY",
    )


class Display:
    def __init__(self, environ: Mapping[str, str]) -> None:
        self.connection = _connect(environ)
        self.core = self.connection.core
        self.setup = self.connection.setup
        self.screen = self.setup.roots[self.connection.pref_screen]
        self.root: int = self.screen.root
        self._resources = self.connection(xcffib.res.key)
        self._atoms: dict[str, int] = {}
        self._grabs = 0

    def close(self) -> None:
        self.connection.disconnect()

    def atom(self, name: str) -> int:
        if name not in self._atoms:
            self._atoms[name] = self.core.InternAtom(False, len(name), name).reply().atom
        return self._atoms[name]

    def request_property(self, window: int, name: str) -> Any:
        """Requests a property, for `property_value`. Many can be under way at once."""
        return self.core.GetProperty(False, window, self.atom(name), 0, 0, 1 << 14)

    @staticmethod
    def property_value(request: Any) -> bytes:
        try:
            return bytes(request.reply().value.buf())
        except XError:
            return b""

    def property(self, window: int, name: str) -> bytes:
        return self.property_value(self.request_property(window, name))

    def numbers(self, window: int, name: str) -> list[int]:
        return numbers(self.property(window, name))

    def set_property(self, window: int, name: str, value: bytes) -> None:
        self.core.ChangeProperty(0, window, self.atom(name), xproto.Atom.STRING, 8, len(value), value)

    def create_window(self, parent: int = 0) -> int:
        """A window that can't be seen, to own selections, properties and grabs."""
        window: int = self.connection.generate_id()
        mask, values = xproto.CW.OverrideRedirect | xproto.CW.EventMask, [1, xproto.EventMask.PropertyChange]
        parent = parent or self.root
        self.core.CreateWindow(0, window, parent, -1, -1, 1, 1, 0, xproto.WindowClass.InputOnly, 0, mask, values)
        return window

    def message(self, window: int, kind: str, data: Sequence[int], *, to_manager: bool = True) -> None:
        words = [word & 0xFFFFFFFF for word in (*data, 0, 0, 0, 0, 0)[:5]]
        event = struct.pack("=BBHII5I", _CLIENT_MESSAGE, 32, 0, window, self.atom(kind), *words)
        self.core.SendEvent(False, *((self.root, _TO_WINDOW_MANAGER) if to_manager else (window, 0)), event)
        self.connection.flush()

    def focus(self) -> int:
        """The window with the keyboard's focus. Asking also waits until the server has done all before."""
        return int(self.core.GetInputFocus().reply().focus)

    def pointer(self) -> Point:
        reply = self.core.QueryPointer(self.root).reply()
        return Point(reply.root_x, reply.root_y)

    def bounds(self, window: int) -> Rect:
        size, origin = self.core.GetGeometry(window), self.core.TranslateCoordinates(window, self.root, 0, 0)
        size, origin = size.reply(), origin.reply()
        return Rect(origin.dst_x, origin.dst_y, size.width, size.height)

    def children(self, window: int) -> list[int]:
        """Lowest first."""
        return list(self.core.QueryTree(window).reply().children)

    def ancestry(self, window: int) -> list[int]:
        """The window and its ancestors, up to its frame: the child of the root. Empty if it has gone."""
        line = []
        try:
            while window > 1 and window != self.root:
                line.append(window)
                window = self.core.QueryTree(window).reply().parent
        except XError:
            return []
        return line

    def stacking(self) -> dict[int, int]:
        """The frame of each managed window, lowest first. Some window managers leave their own list out of date."""
        frames = {line[-1]: line[0] for line in map(self.ancestry, self.numbers(self.root, "_NET_CLIENT_LIST")) if line}
        return {frames[frame]: frame for frame in self.children(self.root) if frame in frames}

    def managed(self, window: int) -> int | None:
        """The managed window that this one is, or lies in."""
        clients = self.numbers(self.root, "_NET_CLIENT_LIST")
        return next((above for above in self.ancestry(window) if above in clients), None)

    def require_open(self, window: int) -> None:
        """Refuses if the window was destroyed, or withdrawn, as many apps do with a dialog that they close."""
        if self.managed(window) is None:
            raise window_closed()

    def viewable(self, window: int) -> bool:
        try:
            return bool(self.core.GetWindowAttributes(window).reply().map_state == VIEWABLE)
        except XError:
            return False

    def is_covered(self, frame: int, area: Rect, frames: list[int]) -> bool:
        """Whether any of `frames`, which are listed lowest first, lies over this part of `frame`."""
        for above in frames[frames.index(frame) + 1 :] if frame in frames else []:
            with suppress(XError):
                if self.viewable(above) and self.bounds(above).overlap(area):
                    return True
        return False

    def same_client(self, one: int, other: int) -> bool:
        return bool((one ^ other) & ~self.setup.resource_id_mask == 0)

    def pid(self, window: int) -> int | None:
        """From the server, which can't be lied to and sees through pid namespaces; else from the window."""
        with suppress(XError):
            spec = xcffib.res.ClientIdSpec.synthetic(window, xcffib.res.ClientIdMask.LocalClientPID)
            for known in self._resources.QueryClientIds(1, [spec]).reply().ids:
                if len(known.value) and known.value[0]:
                    return int(known.value[0])
        return next(iter(self.numbers(window, "_NET_WM_PID")), None)

    def has_popup_in_focus(self, besides: int = 0) -> bool:
        """Whether the app that has the focus shows a pop-up, unless it is the app of the window `besides`."""
        focus = self.focus()
        return focus > 1 and not self.same_client(focus, besides) and bool(self.popups(focus))

    def popups(self, window: int) -> dict[int, Rect]:
        """The open menus and other unmanaged windows of this window's app, lowest first."""
        own = [child for child in self.children(self.root) if self.same_client(child, window)]
        found = {}
        for child, request in [(child, self.core.GetWindowAttributes(child)) for child in own]:
            with suppress(XError):
                state = request.reply()
                drawn = state._class == xproto.WindowClass.InputOutput
                if state.override_redirect and state.map_state == VIEWABLE and drawn:
                    found[child] = self.bounds(child)
        return {child: area for child, area in found.items() if area.width > 4 and area.right > 0 and area.bottom > 0}

    @contextmanager
    def server_grabbed(self) -> Iterator[None]:
        """No other client is served meanwhile, so the block must never wait."""
        if not self._grabs:
            self.core.GrabServer()
        self._grabs += 1
        try:
            yield
        finally:
            self._grabs -= 1
            if not self._grabs:
                self.core.UngrabServer()
                self.connection.flush()

    def selection_owner(self, selection: str) -> int:
        return int(self.core.GetSelectionOwner(self.atom(selection)).reply().owner)

    def acquire_selection(self, selection: str, window: int) -> bool:
        """Takes a selection that has no owner. That serves as a lock, which the server frees if its process dies."""
        if self.selection_owner(selection):
            return False
        with self.server_grabbed():
            if free := not self.selection_owner(selection):
                self.core.SetSelectionOwner(window, self.atom(selection), 0)
        return free

    def release_selection(self, selection: str) -> None:
        self.core.SetSelectionOwner(0, self.atom(selection), 0)
        self.connection.flush()


def numbers(data: bytes) -> list[int]:
    return list(struct.unpack_from(f"={len(data) // 4}I", data))
