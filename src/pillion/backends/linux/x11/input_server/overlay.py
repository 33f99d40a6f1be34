"""Click-through windows of our own: the agent's cursor, and the guard's tint and pill."""

import asyncio

from xcffib import xproto
from xcffib.shape import SK, SO

from pillion.backends.linux.x11.display import OVERLAY
from pillion.backends.linux.x11.input_server.connection import AsyncDisplay
from pillion.backends.linux.x11.input_server.messages import Sprite
from pillion.backends.linux.x11.input_server.undo_log import set_shape
from pillion.input.geometry import Point, Rect

_EDGE = 8
_RUNS_IN_A_REQUEST = 20_000


class OverlayWindow:
    """A window that shows a sprite, or a color. It is see-through only where a compositor runs."""

    def __init__(self, display: AsyncDisplay, area: Rect, color: int = 0) -> None:
        self._display = display
        compositor = display.selection_owner(f"_NET_WM_CM_S{display.connection.pref_screen}")
        deep = [own.visuals[0].visual_id for own in display.screen.allowed_depths if own.depth == 32 and own.visuals]
        self.blends = bool(compositor and deep)
        self._depth: int
        self._depth, visual = (32, deep[0]) if self.blends else (display.screen.root_depth, display.screen.root_visual)
        self.window, self._colors = display.connection.generate_id(), display.connection.generate_id()
        display.core.CreateColormap(xproto.ColormapAlloc._None, self._colors, display.root, visual)
        mask = xproto.CW.BackPixel | xproto.CW.BorderPixel | xproto.CW.OverrideRedirect | xproto.CW.Colormap
        kind, values = xproto.WindowClass.InputOutput, [color, 0, 1, self._colors]
        display.core.CreateWindow(self._depth, self.window, display.root, *area, 0, kind, visual, mask, values)
        display.set_property(self.window, OVERLAY, b"1")
        set_shape(display, SO.Set, self.window, [])

    def set_shape(self, runs: list[tuple[int, int, int, int]]) -> None:
        for start in range(0, len(runs), _RUNS_IN_A_REQUEST):
            part = runs[start : start + _RUNS_IN_A_REQUEST]
            set_shape(self._display, SO.Union if start else SO.Set, self.window, part, SK.Bounding)

    def paint(self, sprite: Sprite) -> None:
        core, new_id = self._display.core, self._display.connection.generate_id
        pixmap, pen = new_id(), new_id()
        core.CreatePixmap(self._depth, pixmap, self.window, sprite.width, sprite.height)
        core.CreateGC(pen, pixmap, 0, [])
        place = (sprite.width, sprite.height, 0, 0, 0, self._depth)
        core.PutImage(xproto.ImageFormat.ZPixmap, pixmap, pen, *place, len(sprite.pixels), sprite.pixels)
        # As the background, the server repaints it without us.
        core.ChangeWindowAttributes(self.window, xproto.CW.BackPixmap, [pixmap])
        core.ClearArea(False, self.window, 0, 0, 0, 0)
        core.FreeGC(pen)
        core.FreePixmap(pixmap)

    def show(self, above: int | None = None) -> None:
        mask = xproto.ConfigWindow.StackMode | (xproto.ConfigWindow.Sibling if above else 0)
        self._display.core.ConfigureWindow(self.window, mask, [*filter(None, [above]), xproto.StackMode.Above])
        self._display.core.MapWindow(self.window)
        self._display.connection.flush()

    def close(self) -> None:
        self._display.core.DestroyWindow(self.window)
        self._display.core.FreeColormap(self._colors)
        self._display.connection.flush()


def sprite_window(display: AsyncDisplay, sprite: Sprite, at: Point) -> OverlayWindow:
    overlay = OverlayWindow(display, Rect(*at, sprite.width, sprite.height))
    overlay.paint(sprite)
    if not overlay.blends:
        overlay.set_shape(sprite.runs)
    return overlay


def tint(display: AsyncDisplay, color: tuple[int, int, int, int]) -> OverlayWindow:
    """A wash of color over the screen; without a compositor, a bright edge.

    A pattern of dots would keep the server busy for long enough that a key of the person's repeats.
    """
    area, (*rgb, alpha) = display.bounds(display.root), color
    overlay = OverlayWindow(display, area, int.from_bytes([alpha, *(part * alpha // 255 for part in rgb)]))
    if not overlay.blends:
        display.core.ChangeWindowAttributes(overlay.window, xproto.CW.BackPixel, [int.from_bytes(rgb)])
        width, height = area[2:]
        edges = [(0, y, width, _EDGE) for y in (0, height - _EDGE)]
        edges += [(x, 0, _EDGE, height) for x in (0, width - _EDGE)]
        overlay.set_shape(edges)
    return overlay


class Cursor:
    def __init__(self, display: AsyncDisplay) -> None:
        self._display = display
        self._overlay: OverlayWindow | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._under: tuple[int, Rect] | None = None
        display.listeners.append(self._on_event)

    def point(self, window: int, at: Point, sprite: Sprite, seconds: float) -> None:
        self.hide()
        frames, area = self._display.ancestry(window)[-1:], Rect(*at, sprite.width, sprite.height)
        if frames and not self._covered(frames[0], area):
            self._overlay, self._under = sprite_window(self._display, sprite, at), (frames[0], area)
            self._overlay.show(above=frames[0])
            self._timer = asyncio.get_running_loop().call_later(seconds, self.hide)

    def hide(self) -> None:
        if self._overlay:
            self._overlay.close()
        if self._timer:
            self._timer.cancel()
        self._overlay = self._timer = self._under = None

    def _covered(self, frame: int, area: Rect) -> bool:
        """Stacking is not enough: some compositors draw unmanaged windows over all others."""
        display = self._display
        return display.is_covered(frame, area, list(display.stacking().values())) or not display.viewable(frame)

    def _on_event(self, event: object) -> None:
        moves = xproto.ConfigureNotifyEvent | xproto.MapNotifyEvent | xproto.UnmapNotifyEvent
        if self._under and isinstance(event, moves) and self._covered(*self._under):
            self.hide()
