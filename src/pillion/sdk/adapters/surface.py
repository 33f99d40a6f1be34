"""What a model that sees only pictures takes for its screen: one app's window, or a whole desktop."""

import time
from collections.abc import Sequence
from typing import Any

from pillion.contract.errors import Refused
from pillion.contract.results import Result, Screenshot, WindowInfo
from pillion.input.geometry import ImageSpace, Point
from pillion.sdk.driver import Driver

_LONGEST_WAIT = 60


class Surface:
    """Owns the last picture that the model got, and sends its x,y to the window that the picture showed there.

    With `app` or `window_id`, that is the one window, or a dialog of it while one is open. With neither, it is the
    driver's whole desktop. Each action gives the first line of its result, or raises `PillionError`.
    """

    def __init__(self, driver: Driver, app: str | int | None = None, window_id: int | None = None) -> None:
        self._driver, self._whole = driver, app is None and window_id is None
        self._where: dict[str, Any] = {"app": app, "window_id": window_id}
        self._opened: list[int] = []
        self._pictured: int | None = None
        self._space: ImageSpace | None = None
        self.cursor = Point(0, 0)

    def screenshot(self) -> Screenshot:
        result = self._driver.get_screenshot(**self._front())
        assert result.screenshot is not None
        if result.window:
            self._pictured = result.window.window_id
        elif screen := self._driver.get_screen_size().screen:
            self._space = ImageSpace(screen, result.screenshot.width, result.screenshot.height)
        return result.screenshot

    def zoom(self, left: int, top: int, right: int, bottom: int) -> Screenshot:
        where = {} if self._whole else {"window_id": self._key_window()}
        shot = self._driver.get_screenshot(**where, x=left, y=top, width=right - left, height=bottom - top).screenshot
        assert shot is not None
        return shot

    def click(self, at: Point, button: str = "left", count: int = 1, modifiers: Sequence[str] = ()) -> str:
        return self._at("click", at, mouse_button=button, click_count=count, modifiers=list(modifiers))

    def move(self, at: Point) -> str:
        return self._at("move_cursor", at)

    def scroll(self, at: Point, direction: str, pixels: float) -> str:
        pages = pixels / self._window_at(at).frame[3 if direction in ("up", "down") else 2]
        return self._at("scroll", at, direction=direction, pages=min(pages, 50))

    def drag(self, path: Sequence[Point], modifiers: Sequence[str] = ()) -> str:
        if len(path) < 2:
            raise Refused("invalid_argument", "a drag needs at least two points")
        window = self._window_at(path[0])
        start, *via, end = (self._within(window, point) for point in path)
        ends = {"from_x": start.x, "from_y": start.y, "to_x": end.x, "to_y": end.y}
        self.cursor = path[-1]
        return self._act("drag", window.window_id, **ends, path=[list(own) for own in via], modifiers=list(modifiers))

    def type(self, text: str) -> str:
        return self._act("type_text", self._key_window(), text=text)

    def press(self, chord: str) -> str:
        return self._act("press_key", self._key_window(), key=chord)

    def wait(self, seconds: float) -> None:
        if not 0 <= seconds <= _LONGEST_WAIT:
            raise Refused("invalid_argument", f"a wait takes 0 to {_LONGEST_WAIT} seconds")
        time.sleep(seconds)

    def _at(self, tool: str, at: Point, **arguments: object) -> str:
        window = self._window_at(at)
        x, y = self._within(window, at)
        self.cursor = at
        return self._act(tool, window.window_id, x=x, y=y, **arguments)

    def _act(self, tool: str, window_id: int, **arguments: object) -> str:
        result: Result = getattr(self._driver, tool)(window_id=window_id, screenshot=False, **arguments)
        opened = [window.window_id for window in result.windows if window.title]
        self._opened += opened
        if self._whole:
            self._pictured = opened[0] if opened else window_id
        return result.text.partition("\n")[0]

    def _shown(self) -> list[WindowInfo]:
        return [window for window in self._driver.list_windows().windows if not window.hidden]

    def _front(self) -> dict[str, Any]:
        if self._whole:
            return {}
        shown = {window.window_id for window in self._shown()} if self._opened else set()
        self._opened = [own for own in self._opened if own in shown]
        return {"window_id": self._opened[-1]} if self._opened else self._where

    def _key_window(self) -> int:
        if not self._whole:
            if self._pictured is None:
                self.screenshot()
            assert self._pictured is not None
            return self._pictured
        # As on any desktop, keys go to the window that was last used, or else to the one in front.
        ids = [window.window_id for window in self._shown() if window.title]
        if not ids:
            raise Refused("not_found", "no window is open")
        return self._pictured if self._pictured in ids else ids[0]

    def _window_at(self, at: Point) -> WindowInfo:
        if self._whole:
            place = self._on_screen(at)
            found = (window for window in self._shown() if window.frame.contains(place))
        else:
            pictured = self._key_window()
            found = (window for window in self._driver.list_windows().windows if window.window_id == pictured)
        if (window := next(found, None)) is None:
            raise Refused("not_found", f"no window's content is at {at.x},{at.y}; take another screenshot")
        return window

    def _on_screen(self, at: Point) -> Point:
        if self._space is None:
            self.screenshot()
        assert self._space is not None
        return self._space.to_area(at)

    def _within(self, window: WindowInfo, at: Point) -> Point:
        """The model's point as a pixel of that window's own screenshot, which is what the tools take."""
        if not self._whole:
            return at
        place, frame = self._on_screen(at), window.frame
        own = self._driver.get_screenshot(window_id=window.window_id).screenshot
        assert own is not None
        ratio = own.width / frame.width
        return Point(int((place.x - frame.x) * ratio), int((place.y - frame.y) * ratio))
