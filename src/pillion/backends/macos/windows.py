"""Windows: the window server's surfaces, matched to what each app's accessibility calls a window."""

import asyncio
import functools
import itertools
import os
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pillion.backends.macos import ax, grants, kinds, mainloop, private, quirks, surfaces
from pillion.backends.macos.frameworks import AX, AppKit
from pillion.backends.macos.surfaces import Surface
from pillion.backends.model import App, Unavailable, Window, after_sending
from pillion.contract.errors import Refused
from pillion.input.geometry import Point, Rect

# The values of `Window.hidden`.
MINIMIZED, APP_HIDDEN = "minimized", "hidden with its app"
OTHER_SPACE, OFF_STAGE = "on another Space", "a thumbnail in Stage Manager"
_SEARCH_SECONDS = 1.0
_MAX_ELEMENT_NUMBER = 1 << 15
_LIST_TIMEOUT = 0.5
_MIN_SIZE = 40
_ATTRIBUTES = (
    "AXRole",
    "AXTitle",
    "AXModal",
    "AXMinimized",
    "AXPosition",
    "AXSize",
    "AXIdentifier",
    "AXParent",
    *kinds.ATTRIBUTES,
)


@dataclass(frozen=True, slots=True)
class WindowInfo:
    """A window as its app describes it."""

    element: ax.Element
    attributes: dict[str, Any]
    focused: bool
    owner: int | None = None


@dataclass(frozen=True, slots=True)
class _Running:
    app: App
    hidden: bool
    regular: bool
    """Whether it has an icon in the Dock."""


def pid_of(window: Window) -> int:
    assert window.app.pid is not None
    return window.app.pid


def takes_keys(window: Window) -> bool:
    """A window that is only out of sight can still be its app's key window. One that was put away can't."""
    return window.hidden not in (MINIMIZED, APP_HIDDEN) or any(window.id == own.id for own in surfaces.on_screen())


async def front_pid() -> int | None:
    def ask() -> int | None:
        app = AppKit.NSWorkspace.sharedWorkspace().frontmostApplication()
        return None if app is None else int(app.processIdentifier())

    return await mainloop.call(ask)


class MacWindows:
    """Lists windows, and owns the accessibility element of each."""

    def __init__(self, activate: Callable[[Window], Awaitable[None]]) -> None:
        self._activate = activate
        self._known: dict[int, dict[int, WindowInfo]] = {}
        self._elements: dict[int, ax.Element] = {}
        """By window. An element stays valid when its window goes to another Space, where the app no longer lists it."""
        self._queries: dict[int, asyncio.Task[dict[int, WindowInfo] | None]] = {}

    async def all(self) -> list[Window]:
        listed = await ax.in_thread(surfaces.everywhere)
        listed = [surface for surface in listed if surface.layer >= 0]
        apps, visible = await mainloop.call(lambda: (_running({surface.pid for surface in listed}), _on_any_space()))
        apps = {pid: running for pid, running in apps.items() if running.app.id != quirks.PANEL_SERVICE}
        listed = [surface for surface in listed if surface.pid in apps]
        described = await self._query_apps(
            {
                surface.pid
                for surface in filter(_in_window_layer, listed)
                if apps[surface.pid].regular or (surface.shown and _large_enough(surface.bounds))
            }
        )
        front, displays = await front_pid(), surfaces.displays()
        windows: list[Window] = []
        elements = {}
        for surface in listed:
            known = self._known.get(surface.pid, {}).get(surface.id)
            if (element := known.element if known else self._elements.get(surface.id)) is not None:
                elements[surface.id] = element
            if window := _window(surface, known, apps[surface.pid], surface.pid in described, surface.id in visible):
                topmost = not any(other.app.pid == surface.pid for other in windows)
                active = surface.pid == front and (known.focused if known else topmost)
                windows.append(replace(window, active=active, scale=surfaces.scale_at(window.bounds, displays)))
        self._elements = elements
        return windows

    async def _query_apps(self, pids: set[int]) -> set[int]:
        """Asks each app for its windows, and gives those that named some. A silent app's last answer stands."""
        self._known = {pid: known for pid, known in self._known.items() if pid in pids}
        if not grants.ACCESSIBILITY.held() or grants.why_no_desktop():
            return set()
        # An app that has yet to answer an earlier query is neither asked again nor waited for.
        self._queries = {pid: query for pid, query in self._queries.items() if not query.done()}
        asked = {
            pid: asyncio.create_task(ax.in_thread(functools.partial(_try_query, pid)))
            for pid in pids - self._queries.keys()
        }
        try:
            if asked:
                await asyncio.wait(asked.values(), timeout=_LIST_TIMEOUT)
        finally:
            self._queries |= {pid: query for pid, query in asked.items() if not query.done()}
        answers = {pid: known for pid, task in asked.items() if task.done() and (known := task.result()) is not None}
        self._known |= answers
        return {pid for pid, known in answers.items() if known}

    def siblings(self, window: Window) -> set[int]:
        """The app's other windows as last listed, but for the sheets of this one."""
        known = self._known.get(pid_of(window), {})
        return {number for number, other in known.items() if window.id not in (number, other.owner)}

    def is_panel(self, window: Window) -> bool:
        """Whether it is an Open or Save panel, which another process draws."""
        known = self._known.get(pid_of(window), {}).get(window.id)
        return known is not None and known.attributes.get("AXIdentifier") in quirks.PANEL_IDENTIFIERS

    def element(self, window: Window) -> ax.Element:
        """This very window's accessibility element, never a sibling's. Blocks."""
        if not grants.ACCESSIBILITY.held():
            raise grants.ACCESSIBILITY.refusal()
        pid = pid_of(window)
        if known := self._known.get(pid, {}).get(window.id) or query_windows(pid).get(window.id):
            return known.element
        if cause := grants.why_no_desktop():
            raise Unavailable(cause)
        if window.hidden == OTHER_SPACE:
            if (element := self._elements.get(window.id) or _search(pid, window.id)) is None:
                raise Unavailable("macOS gives no tree for this window on another Space; move it to this one")
            self._elements[window.id] = element
            return element
        raise Unavailable("the app doesn't describe this window; use the screenshot")

    async def screen(self) -> Rect:
        return functools.reduce(Rect.union, (display.bounds for display in surfaces.displays()))

    async def pointer(self) -> Point:
        return surfaces.pointer()

    async def set_frame(self, window: Window, frame: Rect) -> None:
        def move() -> None:
            element, app = self.element(window), ax.application(pid_of(window))
            corner = AX.AXValueCreate(AX.kAXValueTypeCGPoint, frame[:2])
            resized = frame[2:] != window.bounds[2:]
            if resized and not ax.settable(element, "AXSize"):
                raise Unavailable("the window has a fixed size")
            # With this on, apps animate each change, and the next one cuts it short.
            enhanced = ax.get(app, "AXEnhancedUserInterface") and ax.try_put(app, "AXEnhancedUserInterface", False)
            try:
                ax.put(element, "AXPosition", corner)
                if resized:
                    with after_sending():
                        # The old size may have kept the window from going all the way.
                        ax.put(element, "AXSize", AX.AXValueCreate(AX.kAXValueTypeCGSize, frame[2:]))
                        ax.put(element, "AXPosition", corner)
            finally:
                if enhanced:
                    ax.try_put(app, "AXEnhancedUserInterface", True)

        await ax.in_thread(move)

    async def close(self, window: Window) -> None:
        def press() -> None:
            element = self.element(window)
            button = ax.get(element, "AXCloseButton") or ax.get(element, "AXCancelButton")
            if button is None:
                raise Unavailable("the window has no close button")
            ax.perform(button, "AXPress")

        await ax.in_thread(press)

    async def activate(self, window: Window) -> None:
        await self._activate(window)


def query_windows(pid: int) -> dict[int, WindowInfo]:
    """An app's windows and sheets by CGWindowID: those on this Space, and its main and focused ones. Blocks."""
    app = ax.get_many(ax.application(pid), ("AXRole", "AXWindows", "AXChildren", "AXFocusedWindow", "AXMainWindow"))
    shown = [s for s in surfaces.on_screen() if s.pid == pid and _in_window_layer(s) and _large_enough(s.bounds)]
    found: dict[int, WindowInfo] = {}

    def add(element: ax.Element, owner: int | None, *, listed: bool = True) -> None:
        attributes = _attributes_if_open(element)
        role = attributes.get("AXRole")
        if role in ("AXWindow", "AXSheet") and (number := _number(element, attributes, pid)) and number not in found:
            if role == "AXSheet" and not listed:
                parent = attributes.get("AXParent")
                owner = next((other for other, known in found.items() if known.element == parent), None)
            found[number] = WindowInfo(element, attributes, element == app.get("AXFocusedWindow"), owner)

    # Either list alone can leave windows out.
    for element in dict.fromkeys([*app.get("AXWindows", ()), *app.get("AXChildren", ())]):
        add(element, None)
    for name in ("AXMainWindow", "AXFocusedWindow"):
        if name in app and all(app[name] != known.element for known in found.values()):
            add(app[name], None, listed=False)
    unsearched = list(found)
    while unsearched and any(surface.id not in found for surface in shown):
        before, owner = set(found), unsearched.pop()
        for child in ax.elements(found[owner].element):
            add(child, owner)
        unsearched += found.keys() - before
    return found


def _attributes_if_open(element: ax.Element) -> dict[str, Any]:
    """Empty for a window that is closing, which says nothing of the others."""
    try:
        return ax.get_many(element, _ATTRIBUTES)
    except Unavailable:
        return {}
    except Refused as refusal:
        if refusal.code != "stale_element":
            raise
        return {}


def _search(pid: int, window: int) -> ax.Element | None:
    """Finds a window that its app doesn't list, by trying the serial numbers of the app's elements in turn."""
    deadline = time.monotonic() + _SEARCH_SECONDS
    for number in itertools.takewhile(lambda _: time.monotonic() < deadline, range(_MAX_ELEMENT_NUMBER)):
        element = private.element_by_number(pid, number)
        if element is None:
            continue
        error, role = AX.AXUIElementCopyAttributeValue(element, "AXRole", None)
        if not error and role == "AXWindow" and private.window_id(element) == window:
            return element
    return None


def _try_query(pid: int) -> dict[int, WindowInfo] | None:
    try:
        return query_windows(pid)
    except (Refused, Unavailable):
        return None


def _number(element: ax.Element, attributes: dict[str, object], pid: int) -> int | None:
    try:
        return private.window_id(element)
    except Unavailable:
        bounds = ax.frame(attributes)
        matches = [surface.id for surface in surfaces.everywhere() if (surface.pid, surface.bounds) == (pid, bounds)]
        return matches[0] if len(matches) == 1 else None


def _in_window_layer(surface: Surface) -> bool:
    return 0 <= surface.layer < surfaces.DOCK_LAYER


def _large_enough(bounds: Rect) -> bool:
    return min(bounds[2:]) >= _MIN_SIZE


def _window(surface: Surface, known: WindowInfo | None, app: _Running, described: bool, visible: bool) -> Window | None:
    """None for a surface that is no window. `described`: its app just named its windows. `visible`: on some Space."""
    attributes = known.attributes if known else {}
    # A few dialogs lie among the menus, above the Dock.
    if not _in_window_layer(surface) and not (known and (known.focused or "AXCloseButton" in attributes)):
        return None
    frame = ax.frame(attributes) if described else None
    # Stage Manager reports the bounds of a window's thumbnail, while accessibility keeps the true frame.
    shrunk = frame and all(1.5 * own < true for own, true in zip(surface.bounds[2:], frame[2:], strict=True))
    if attributes.get("AXMinimized") and not surface.shown:
        hidden = MINIMIZED
    elif known and app.hidden and not surface.shown:
        hidden = APP_HIDDEN
    elif shrunk:
        hidden = OFF_STAGE
    elif surface.shown and (known or (surface.layer == 0 and not described)):
        hidden = ""
    elif not surface.shown and visible and surface.layer == 0 and app.regular:
        hidden = OTHER_SPACE
    else:
        return None
    bounds = frame if frame and shrunk else surface.bounds
    kind = kinds.kind_of(attributes, surface.layer, quirks.of(app.app), in_dock=app.regular) if known else "window"
    if kind == "indicator" or not _large_enough(bounds):
        return None
    return Window(
        surface.id,
        app.app,
        str(attributes.get("AXTitle") or surface.title),
        bounds,
        modal=attributes.get("AXRole") == "AXSheet" or bool(attributes.get("AXModal")),
        hidden=hidden,
        owner=known.owner if known else None,
        popup=kind == "popup",
    )


def _on_any_space() -> set[int]:
    options = AppKit.NSWindowNumberListAllApplications | AppKit.NSWindowNumberListAllSpaces
    mainloop.application()
    return {int(number) for number in AppKit.NSWindow.windowNumbersWithOptions_(options) or ()}


def panel_surfaces(among: list[Surface]) -> list[Surface]:
    """Those that belong to the process that draws Open and Save panels."""
    service = AppKit.NSRunningApplication.runningApplicationWithProcessIdentifier_
    return [s for s in among if (app := service(s.pid)) is not None and app.bundleIdentifier() == quirks.PANEL_SERVICE]


def _running(pids: set[int]) -> dict[int, _Running]:
    found = {}
    for pid in pids - {os.getpid()}:
        native = AppKit.NSRunningApplication.runningApplicationWithProcessIdentifier_(pid)
        if native is None:
            continue
        location = native.executableURL()
        program = Path(location.path()).resolve() if location is not None else None
        fallback = program.name if program else str(pid)
        name, identifier = str(native.localizedName() or fallback), str(native.bundleIdentifier() or fallback)
        regular = native.activationPolicy() == AppKit.NSApplicationActivationPolicyRegular
        found[pid] = _Running(App(name, identifier, str(program or ""), pid), bool(native.isHidden()), regular)
    return found
