"""AT-SPI on Wayland, where an app knows neither where its window is, nor where its menus are."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi.accessibility import Accessibility
from pillion.backends.linux.atspi.bus import Bus
from pillion.backends.linux.atspi.dbus import Disconnected
from pillion.backends.linux.atspi.frame import Frame, Ref, describe_top_levels, exact_scale, scaled
from pillion.backends.linux.atspi.vocabulary import ACTIVE, SHOWING, bits
from pillion.backends.linux.toolkits import Toolkits
from pillion.backends.linux.wayland import quirks
from pillion.backends.linux.wayland.compositor import Surface
from pillion.backends.linux.wayland.gestures import ACTIVATION_SECONDS, POLL
from pillion.backends.linux.wayland.windows import Windows
from pillion.backends.model import ANYTHING, Operation, Perform, Press, Reveal, Seeking, SelectText, Unavailable, Window
from pillion.contract.errors import Refused
from pillion.input.geometry import Point, Rect
from pillion.tree.node import Node

_MAX_SHADOW, _MAX_ASYMMETRY = 40, 12
_STEADY_POLLS = 4
_HAS_POPUP = 1 << 42
_POPUP_ROLES = (33, 41, 69)
"""AT-SPI's menu, popup menu and window; a top-level window proper is a frame or a dialog."""


def origin(surface: Surface, width: int, height: int) -> Point:
    """Where on the screen an app's own idea of its window, of this size, begins."""
    frame = surface.frame
    if surface.buffer and surface.buffer[2:] == (width, height):
        return Point(*surface.buffer[:2])
    side, rest = (frame.width - width) // 2, frame.height - height
    if side >= 0 and rest >= 0:
        # It lacks the frame's border and title bar.
        return Point(frame.x + side, frame.y + rest - side)
    if abs(2 * side - rest) <= _MAX_ASYMMETRY and -side <= _MAX_SHADOW:
        return Point(frame.x + side, frame.y + rest // 2)
    # A tile that is too small cuts off the right or the bottom. The other direction tells the shadow.
    shadow = min(-side, -rest // 2)
    shadow = shadow if 0 < shadow <= _MAX_SHADOW else 0
    return Point(frame.x - shadow, frame.y - shadow)


def _opens_menu(operation: Operation) -> bool:
    has_menu = operation.node.role in ("menu", "combo_box")
    if isinstance(operation, Perform):
        return operation.action == "show_menu" or (operation.action == "expand" and has_menu)
    return isinstance(operation, Press) and has_menu


@dataclass(slots=True)
class _Placed(Frame):
    """A native window, whose app counts from a corner of its own."""

    shift: Point = field(kw_only=True)

    @property
    def scale(self) -> float:
        return exact_scale(self.top.extents, self.window.bounds, self.toolkit) or 1

    def _placed(self, extents: Rect) -> Rect:
        return scaled(extents, self.scale).moved(*self.shift)


@dataclass(slots=True)
class _Zoomed(Frame):
    """An X window on a desktop where X has `zoom` pixels to each of the compositor's. `in_x` is the frame there."""

    in_x: Frame = field(kw_only=True)
    zoom: float = field(kw_only=True)

    @property
    def scale(self) -> float:
        return self.in_x.scale / self.zoom

    def _placed(self, extents: Rect) -> Rect:
        return scaled(self.in_x._placed(extents), 1 / self.zoom)


class WaylandAccessibility(Accessibility):
    """`is_restricted` tells whether the compositor would now deny the window a menu, or the selection.

    `x11_zoom` gives the pixels that X has for each of the compositor's.
    """

    def __init__(
        self,
        bus: Bus,
        toolkits: Toolkits,
        windows: Windows,
        x11_popups: Callable[[Window], Awaitable[list[Rect]]],
        x11_zoom: Callable[[], Awaitable[float]],
        is_restricted: Callable[[Window], bool],
    ) -> None:
        async def popups(window: Window) -> list[Rect]:
            if not windows.surface(window).x11:
                return await windows.popups(window)
            return [scaled(popup, 1 / await x11_zoom()) for popup in await x11_popups(window)]

        async def wake(window: Window) -> None:
            return None

        def native(window: Window) -> bool:
            return not windows.surface(window).x11

        super().__init__(bus, toolkits, popups=popups, shield=lambda _: nullcontext(), wake=wake, relative=native)
        self._windows, self._x11_zoom, self._is_restricted = windows, x11_zoom, is_restricted

    async def read(self, window: Window, *, whole: bool = False, seeking: Seeking = ANYTHING) -> Node:
        if self._quirks(window).lays_out_when_drawing and not window.hidden:
            await self._windows.keep_drawing(window)
        return await super().read(window, whole=whole, seeking=seeking)

    async def inspect(self, window: Window, ref: Hashable) -> Node:
        node = await super().inspect(window, ref)
        if node.reports_focus and "focused" not in node.states and not self._windows.surface(window).x11:
            # Once the person's seat has left a window, it is inactive, even if a second seat is still there.
            async with self._frame(window) as frame:
                node.reports_focus = bool(frame.top.state & ACTIVE)
        if node.role == "combo_box" and self._quirks(window).hides_open_lists and await self._shows_list(window, ref):
            node.states |= {"expanded"}
        return replace(node, bounds=None) if await self._is_misplaced(window, ref) else node

    async def apply(self, window: Window, operation: Operation) -> None:
        if self._is_restricted(window):
            if _opens_menu(operation) or await self._presses_menu_title(window, operation):
                raise Unavailable("only the window in front may open a menu")
            selects = isinstance(operation, SelectText) and operation.start < operation.end
            if selects and self._quirks(window).selects_only_active and not self._windows.surface(window).x11:
                raise Unavailable("GTK drops a selection in a window that is not in front")
        try:
            await super().apply(window, operation)
        except Unavailable:
            if isinstance(operation, Press | Reveal) and await self._is_misplaced(window, operation.node.ref):
                why = "it is in a GTK 4 popover, whose place this compositor does not tell"
                raise Refused("unsupported", f"{why}; click it by x and y, or use the arrow keys") from None
            raise

    async def wait_until_active(self, window: Window) -> None:
        """After activating the window, waits until a toolkit that `activates_late` has noticed."""
        steady = 0
        with suppress(Unavailable, TimeoutError, Disconnected):
            async with asyncio.timeout(ACTIVATION_SECONDS):
                # The app answers between its events, so a single answer may stem from an earlier activation.
                while self._quirks(window).activates_late and steady < _STEADY_POLLS and not await self._popups(window):
                    steady = steady + 1 if (await self._find(window)).top.state & ACTIVE else 0
                    await asyncio.sleep(POLL)

    async def has_menu(self, window: Window) -> bool:
        """Whether the window's app says that a menu is open."""
        with suppress(Unavailable, Refused):
            async with self._frame(window) as frame:
                return bool(await self._popup_paths(frame))
        return False

    def _quirks(self, window: Window) -> quirks.Quirks:
        return quirks.of(self._toolkit(window))

    async def _shows_list(self, window: Window, drop_down: Hashable) -> bool:
        if not isinstance(drop_down, Ref):
            return False
        async with self._frame(window) as frame:
            children = await frame.call(drop_down.path, m.CHILDREN)
            return bool(children and bits(await frame.call(children[0][1], m.STATE)) & SHOWING)

    async def _presses_menu_title(self, window: Window, operation: Operation) -> bool:
        """Whether it presses a title of the menu bar, or a menu button."""
        node = operation.node
        is_button = isinstance(operation, Press) and node.role == "toggle_button" and "checked" not in node.states
        if is_button and self._quirks(window).marks_menu_buttons and isinstance(node.ref, Ref):
            async with self._frame(window) as frame:
                return bool(bits(await frame.call(node.ref.path, m.STATE)) & _HAS_POPUP)
        if isinstance(operation, Press) and node.role == "menu_item" and self._quirks(window).menu_titles_are_items:
            return any(title.ref == node.ref for title in await self.entries(window, None))
        return False

    async def _is_misplaced(self, window: Window, ref: Hashable) -> bool:
        """Whether the element is in a popover that reports wrong positions, and the compositor can't correct them."""
        if not (isinstance(ref, Ref) and (popover := self._quirks(window).popover_name)):
            return False
        async with self._frame(window) as frame:
            path = m.ROOT if await frame.popups() else ref.path
            for _ in range(64):
                if path in (m.NULL, m.ROOT):
                    break
                name, parent = await frame.top.peer.connection.call_all([(path, m.NAME), (path, m.PARENT)])
                if name == popover:
                    return True
                path = parent[1] if parent else m.NULL
        return False

    async def _find(self, window: Window) -> Frame:
        surface = self._windows.surface(window)
        zoom = await self._x11_zoom() if surface.x11 else 1
        frame = await super()._find(replace(window, bounds=scaled(window.bounds, zoom)))
        if zoom != 1:
            parts = frame.toolkit, frame.generation, frame.top, frame.others, frame.popups
            return _Zoomed(window, *parts, in_x=frame, zoom=zoom)
        if surface.x11:
            return frame
        # Screen coordinates, where the toolkit has any, put a menu in the same space as its window.
        toolkit = self._toolkits.of(window.id, window.app.pid)
        top = next(iter(await describe_top_levels(frame.top.peer, toolkit, [frame.top.path])), frame.top)
        own = scaled(top.extents, exact_scale(top.extents, window.bounds, toolkit) or 1)
        corner = origin(replace(surface, frame=window.bounds), *own[2:])
        shift = Point(corner.x - own.x, corner.y - own.y)
        return _Placed(window, toolkit, frame.generation, top, frame.others, frame.popups, shift=shift)

    async def _popup_paths(self, frame: Frame) -> list[str]:
        if not isinstance(frame, _Placed):
            return await super()._popup_paths(frame)
        peer = frame.top.peer
        paths = dict.fromkeys([*(top.path for top in frame.others), *reversed(peer.connection.announced)])
        shown = [top.path for top in await describe_top_levels(peer, frame.toolkit, list(paths)) if top.state & SHOWING]
        roles = await peer.connection.call_all([(path, m.ROLE) for path in shown])
        return [path for path, role in zip(shown, roles, strict=True) if role in _POPUP_ROLES]
