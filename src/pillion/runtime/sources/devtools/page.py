"""One tab: calls the functions of `page.js` in it, and sends it requests that act."""

import asyncio
import time
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from pillion.backends.model import Unavailable, Window, after_sending
from pillion.contract.errors import Refused
from pillion.input.geometry import Point, Rect
from pillion.runtime.sources.devtools.binding import Tab
from pillion.runtime.sources.devtools.connection import Connection, Rejected
from pillion.runtime.sources.devtools.requests import Requests

_WIDEST_BORDER = 16
_JUST_NOW_SECONDS = 0.005
_CALL = "Runtime.callFunctionOn"
_CALLER = "function (name, given) { return this[name](...given); }"


class Viewport(NamedTuple):
    """Where the page's top left corner is on the screen, and how many screen units a CSS pixel takes."""

    x: float
    y: float
    scale: float

    def to_screen(self, box: list[float]) -> Rect:
        x, y, width, height = (length * self.scale for length in box)
        return Rect(round(self.x + x), round(self.y + y), round(width), round(height))

    def to_page(self, area: Rect | Point) -> list[float]:
        return [length / self.scale for length in (area.x - self.x, area.y - self.y, *area[2:])]


@cache
def _functions() -> str:
    """An expression for the object that holds the functions of `page.js`."""
    script = "".join(files(__package__).joinpath(name).read_text("utf-8") for name in ("survey.js", "page.js"))
    # A symbol, since a page can make a global of any name by giving an element that id.
    return f"globalThis[Symbol.for('pillion')] ??= (() => {{{script}}})()"


class Page:
    """Owns the session on a tab. `page.js` runs in an isolated world, and gets its arguments only as data."""

    def __init__(self, connection: Connection, session: str, tab: Tab, window: Window) -> None:
        self._connection, self.session, self.target = connection, session, tab.target
        self.tab, self.window = tab, window
        """The tab and its window, as they were when last bound."""
        self.is_inspected = False
        """Whether the browser has a DevTools panel open, which may take up a part of the window."""
        self.downloads: list[str] = []
        self.dialog: dict[str, Any] | None = None
        """The open `alert`, `confirm` or `prompt`, during which the page answers nothing."""
        self.dialogs_seen = 0
        self.last_frame_urls: tuple[str, ...] = ()
        self._blocked = asyncio.Event()
        self.requests = Requests()
        self._enabling: asyncio.Future[tuple[None, None]] | None = None
        self._answered_at = 0.0
        self._world: str | None = None
        """The id of the object with the functions. Unlike that of its context, it never comes to mean another."""

    def on_event(self, name: str, facts: dict[str, Any]) -> None:
        if name in ("Page.javascriptDialogOpening", "Page.javascriptDialogClosed"):
            self._note_dialog(facts if name.endswith("Opening") else None)
        self.requests.on_event(name, facts)

    def _note_dialog(self, dialog: dict[str, Any] | None) -> None:
        self.dialog = dialog
        if dialog:
            self.dialogs_seen += 1
            self._blocked.set()
        else:
            self._blocked.clear()

    async def ask_browser(self, method: str, **parameters: object) -> dict[str, Any]:
        """Makes a request that the browser answers by itself, even while the page is blocked."""
        return await self._connection.call(method, self.session, **parameters)

    async def run(self, function: str, *arguments: object, by_value: bool = True) -> Any:
        """Calls a function that changes no content."""
        call = _call(function, arguments, by_value)
        if self._world:
            with suppress(Rejected):
                result = _result(await self._unless_blocked(_CALL, call | {"objectId": self._world}))
                self._answered_at = time.monotonic()
                return result
        return _result(await self._unless_blocked(_CALL, call | {"objectId": await self._new_world()}))

    async def act(self, function: str, *arguments: object) -> None:
        """Calls a function that acts, unless it answers with a refusal."""
        call = _call(function, arguments, by_value=True)
        # Only a call that changes nothing may be repeated, so such a one finds out whether the world is still there.
        if time.monotonic() > self._answered_at + _JUST_NOW_SECONDS:
            await self.run("isVisible")
        _result(await self.send(_CALL, **call, objectId=self._world, userGesture=True) or {})

    async def send(self, method: str, **parameters: object) -> dict[str, Any] | None:
        """Makes a request that acts. None if it opened a dialog, which holds the answer back."""
        self._listen()
        if self.dialog:
            raise Unavailable("a dialog blocks the page")
        with after_sending():
            return await self._unless_blocked(method, parameters)

    async def viewport(self, area: Rect | None = None) -> Viewport | None:
        """`area` is the page's place in the platform's tree. Without it, the page must fill the window's bottom."""
        return self.viewport_of(await self.run("size"), area)

    def viewport_of(self, size: list[float], area: Rect | None) -> Viewport | None:
        width, height, ratio = size
        scale, bounds = ratio / self.window.scale, self.window.bounds
        if area:
            return Viewport(area.x, area.y, scale) if abs(area.width - width * scale) <= 2 * _WIDEST_BORDER else None
        border = (bounds.width - width * scale) / 2
        if self.is_inspected or not -2 <= border <= _WIDEST_BORDER:
            return None
        return Viewport(bounds.x + border, bounds.bottom - border - height * scale, scale)

    async def frame_urls(self) -> tuple[str, ...]:
        """The addresses that its frames show now, at any depth."""
        targets = (await self._connection.call("Target.getTargets"))["targetInfos"]
        # A frame of another site is a target of its own, and missing from its parent's tree.
        remote = {own["targetId"]: own.get("parentFrameId") for own in targets if own["type"] == "iframe"}
        frames = _frames_in((await self._unless_blocked("Page.getFrameTree", {}) or {}).get("frameTree"))
        # Where the browser doesn't tell whose a frame is, it may be this page's.
        while inner := [target for target, parent in remote.items() if parent is None or parent in frames]:
            for target in inner:
                del remote[target]
                frames |= await self._frames_of(target)
        self.last_frame_urls = tuple(url for frame, url in frames.items() if url and frame != self.target)
        return self.last_frame_urls

    async def _frames_of(self, target: str) -> dict[str, str]:
        session = (await self._connection.call("Target.attachToTarget", targetId=target, flatten=True))["sessionId"]
        try:
            return _frames_in((await self._connection.call("Page.getFrameTree", session))["frameTree"])
        finally:
            await self._connection.call("Target.detachFromTarget", sessionId=session)

    def _listen(self) -> None:
        """Doesn't wait for the answers, since a busy page gives none. Requests reach it in their order."""

        async def enable(method: str, **parameters: object) -> None:
            with suppress(Unavailable):
                await self.ask_browser(method, **parameters)

        if not self._enabling:
            no_bodies = {"maxTotalBufferSize": 1, "maxResourceBufferSize": 1, "maxPostDataSize": 1}
            self._enabling = asyncio.gather(enable("Page.enable"), enable("Network.enable", **no_bodies))

    async def _new_world(self) -> str:
        self._listen()
        world = await self._unless_blocked("Page.createIsolatedWorld", {"frameId": self.target, "worldName": "pillion"})
        if world is None:
            raise Unavailable("a dialog blocks the page")
        asking = {"expression": _functions(), "contextId": world["executionContextId"]}
        self._world = str(_result(await self._unless_blocked("Runtime.evaluate", asking)))
        return self._world

    async def _unless_blocked(self, method: str, parameters: dict[str, object]) -> dict[str, Any] | None:
        if self.dialog:
            return None
        answer = asyncio.ensure_future(self.ask_browser(method, **parameters))
        blocked = asyncio.ensure_future(self._blocked.wait())
        try:
            await asyncio.wait([answer, blocked], return_when=asyncio.FIRST_COMPLETED)
            return answer.result() if answer.done() else None
        finally:
            answer.cancel()
            blocked.cancel()


def _call(function: str, arguments: object, by_value: bool) -> dict[str, object]:
    given = [{"value": function}, {"value": arguments}]
    return {"functionDeclaration": _CALLER, "arguments": given, "returnByValue": by_value}


def _frames_in(tree: dict[str, Any] | None) -> dict[str, str]:
    """The address of each frame, by its id."""
    frames = {tree["frame"]["id"]: tree["frame"]["url"]} if tree else {}
    for child in (tree or {}).get("childFrames", ()):
        frames |= _frames_in(child)
    return frames


def _result(answer: dict[str, Any] | None) -> Any:
    if answer is None:
        raise Unavailable("a dialog blocks the page")
    if details := answer.get("exceptionDetails"):
        code, _, reason = str(details.get("exception", {}).get("value", "")).partition(": ")
        if code == "stale_element":
            raise Refused("stale_element", "the element has gone; read the window again")
        if code == "invalid_argument":
            raise Refused("invalid_argument", reason)
        raise Unavailable(reason or "DevTools could not read the page")
    result = answer.get("result", {})
    return result.get("objectId", result.get("value"))
