"""Wraps a backend so that the policy checks every call and result.

It is closed by default: a capability or method that is not wrapped here does not reach the tools at all.
"""

from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Literal, TypeVar

from PIL import Image

from pillion.backends.model import (
    ANYTHING,
    App,
    Choose,
    ChooseByTitle,
    InsertText,
    Operation,
    Perform,
    Press,
    Seeking,
    SetValue,
    Unavailable,
    Window,
    secret_in_the_way,
)
from pillion.backends.protocols import (
    Accessibility,
    Backend,
    Capture,
    Clipboard,
    Cover,
    Input,
    Launcher,
    Pages,
    Picture,
    Windows,
)
from pillion.contract.arguments import InvokeMenu, TypeText
from pillion.contract.errors import Refused
from pillion.input.geometry import Point, Rect
from pillion.input.gestures import Gesture, Keys, Route, Text
from pillion.input.keys import Chord
from pillion.policy import controls
from pillion.policy.engine import Denial
from pillion.runtime.delivery import Delivery
from pillion.runtime.enforcement.address_bar import AddressBarRules
from pillion.runtime.enforcement.checked_documents import CheckedDocuments
from pillion.runtime.enforcement.checks import Checks
from pillion.runtime.enforcement.risky_input import RiskyInputRules
from pillion.runtime.enforcement.trees import CheckedTrees
from pillion.runtime.enforcement.urls import in_browser, url_denial
from pillion.runtime.sources.chain import Sources
from pillion.tree.node import FIELDS, Node
from pillion.tree.ranges import CellRange, Sheet

T = TypeVar("T")

_BLANK = (40, 40, 48)


def checked(sources: Sources, checks: Checks, delivery: Delivery) -> tuple[Backend, RiskyInputRules]:
    backend = sources.all
    rules = _Rules(checks, delivery, sources.exact)
    windows = _Windows(backend.windows, rules)

    async def blur(window: Window) -> None:
        assert backend.blur is not None
        rules.admit_edit(window)
        await backend.blur(window)

    wrapped = Backend(
        backend.name,
        windows,
        _Capture(backend.capture, rules, windows),
        _Input(backend.input, rules),
        accessibility=backend.accessibility and _Accessibility(backend.accessibility, rules),
        clipboard=backend.clipboard and _Clipboard(backend.clipboard, rules),
        launcher=backend.launcher and _Launcher(backend.launcher, rules),
        pages=backend.pages and _Pages(backend.pages, rules),
        documents=backend.documents and CheckedDocuments(backend.documents, rules.admit_reading, rules.admit_edit),
        blur=backend.blur and blur,
        # These neither reveal an app's content nor change it.
        changes=backend.changes,
        presence=backend.presence,
        overlay=backend.overlay,
        # No tool uses it, and a recording reads its window first.
        listener=backend.listener,
        notices=backend.notices,
        hear_focus=backend.hear_focus,
        toolkit=backend.toolkit,
        translations=backend.translations,
        unattended=backend.unattended,
        # The keys and items that copy and paste are checked, and so is `clipboard_read`.
        copies=backend.copies,
        copies_need_foreground=backend.copies_need_foreground,
        drops_under_cover=backend.drops_under_cover,
        scrolls_with_keys=backend.scrolls_with_keys,
        remote_clipboard=backend.remote_clipboard,
    )
    return wrapped, rules.risky_input


class _Rules:
    """The checks of one attempt at a call."""

    def __init__(self, checks: Checks, delivery: Delivery, exact: Backend) -> None:
        self.checks, self._delivery = checks, delivery
        self.trees = CheckedTrees(checks, exact.accessibility, exact.translations)
        self.address_bar = AddressBarRules(checks, self.trees)
        self.risky_input = RiskyInputRules(checks, self.trees, exact.translations, exact.clipboard)
        self.lent_text: str | None = None
        """The text that the call itself has put on the clipboard, to paste it."""

    def require_recording(self) -> None:
        if not self._delivery.is_recording:
            raise RuntimeError("a tool acted outside the route ladder, so its result could be a false refusal")

    def admit_input(self, window: Window) -> None:
        self.require_recording()
        self.checks.admit(window, "input")

    def admit_reading(self, window: Window) -> None:
        self.checks.admit(window, "observe")

    def admit_edit(self, window: Window) -> None:
        self.admit_input(window)
        self.trees.note_action(window)

    async def admit_page(self, window: Window) -> None:
        """Reading a browser's tree applies the URL rules to its page."""
        if in_browser(window):
            await self.trees.last(window)

    async def admit_gesture(self, window: Window, gesture: Gesture) -> None:
        await self.admit_page(window)
        if self.lent_text is not None:
            await self.address_bar.admit_text(window, self.lent_text)
            return
        if isinstance(gesture, Text) and isinstance(self.checks.arguments, TypeText):
            # Text is sent in pieces, and must be refused before the first.
            gesture = Text(self.checks.arguments.text)
        if isinstance(gesture, Keys | Text):
            await self.address_bar.admit_keys(window, gesture)
        await self.risky_input.admit_gesture(window, gesture)

    async def admit_operation(self, window: Window, operation: Operation) -> None:
        match operation:
            case InsertText(node, text) | SetValue(node, text):
                await self.address_bar.admit_text(window, str(text), node)
            case Press(node) | Choose(_, node):
                await self.risky_input.admit_press(window, node)
            case ChooseByTitle(_, title):
                await self.risky_input.admit_press(window, Node(None, "option", title))
            case Perform(node, action):
                await self.risky_input.admit_press(window, node)
                await self.risky_input.admit_press(window, Node(None, "button", action.replace("_", " ")))
                if action in ("activate", "confirm") and node.role in FIELDS:
                    await self.admit_gesture(window, Text("\n"))


@dataclass
class _Checked(Generic[T]):
    _inner: T
    _rules: _Rules

    @property
    def _checks(self) -> Checks:
        return self._rules.checks


class _Windows(_Checked[Windows]):
    async def all(self) -> list[Window]:
        return self._checks.allowed_windows(await self._inner.all())

    async def screen(self) -> Rect:
        return await self._inner.screen()

    async def pointer(self) -> Point:
        return await self._inner.pointer()

    async def set_frame(self, window: Window, frame: Rect) -> None:
        self._rules.admit_input(window)
        await self._inner.set_frame(window, frame)

    async def close(self, window: Window) -> None:
        self._rules.admit_input(window)
        await self._inner.close(window)

    async def activate(self, window: Window) -> None:
        self._rules.require_recording()
        self._checks.admit(window, "observe")
        self._checks.admit_foreground(window.app)
        await self._inner.activate(window)


class _Accessibility(_Checked[Accessibility]):
    async def read(self, window: Window, *, whole: bool = False, seeking: Seeking = ANYTHING) -> Node:
        self._checks.admit(window, "observe")
        return await self._rules.trees.read(self._inner, window, whole, seeking)

    async def inspect(self, window: Window, ref: Hashable) -> Node:
        # No URL check is needed: a ref comes from a tree that passed one, and goes stale with its page.
        self._checks.admit(window, "observe")
        return await self._inner.inspect(window, ref)

    async def entries(self, window: Window, parent: Node | None) -> list[Node]:
        self._checks.admit(window, "observe")
        return await self._inner.entries(window, parent)

    async def cell(self, window: Window, row: int, column: int) -> Node | None:
        self._checks.admit(window, "observe")
        await self._rules.admit_page(window)
        return await self._inner.cell(window, row, column)

    async def cells(self, window: Window, area: CellRange | None) -> Sheet | None:
        self._checks.admit(window, "observe")
        await self._rules.admit_page(window)
        return await self._inner.cells(window, area)

    async def cover(self, window: Window, node: Node, at: Point, *, exact: bool) -> Cover | None:
        self._checks.admit(window, "observe")
        return await self._inner.cover(window, node, at, exact=exact)

    async def text_bounds(self, window: Window, ref: Hashable, phrase: str) -> Rect | None:
        self._checks.admit(window, "observe")
        return await self._inner.text_bounds(window, ref, phrase)

    async def text_format(self, window: Window, ref: Hashable) -> list[tuple[str, str]]:
        self._checks.admit(window, "observe")
        return await self._inner.text_format(window, ref)

    async def commands(self, window: Window) -> list[Node]:
        self._checks.admit(window, "observe")
        return await self._inner.commands(window)

    async def apply(self, window: Window, operation: Operation) -> None:
        self._rules.admit_input(window)
        await self._rules.admit_operation(window, operation)
        self._rules.trees.note_action(window)
        await self._inner.apply(window, operation)


@dataclass
class _Capture(_Checked[Capture]):
    _windows: Windows

    async def window(self, window: Window) -> Picture:
        self._checks.admit(window, "observe")
        picture = await self._inner.window(window)
        await self._rules.admit_page(window)
        return picture

    async def screen(self) -> Picture:
        self._checks.admit_display()
        whole = None if self._checks.policy.limits_apps else await self._inner.screen()
        # Listed after the capture, so that a window that opened meanwhile is judged too.
        windows = [window for window in await self._windows.all() if not window.hidden]
        shown = [window for window in windows if await self._may_show(window)]
        if whole and shown == windows and all(window.hidden for window in self._checks.withheld):
            return whole
        return await self._composed(shown)

    async def _may_show(self, window: Window) -> bool:
        if not self._checks.needs_no_question(window.app):
            return False
        try:
            await self._rules.admit_page(window)
        except Refused:
            # The window is left out, and the call itself is allowed.
            self._checks.denial = None
            return False
        return True

    async def _composed(self, windows: list[Window]) -> Picture:
        """These windows alone. Painting over the others would leave their title bars, menus and task bar entries."""
        area, scale = await self._windows.screen(), max((window.scale for window in windows), default=1)

        def scaled(*lengths: int) -> tuple[int, int]:
            return round(lengths[0] * scale), round(lengths[1] * scale)

        sheet = Image.new("RGB", scaled(area.width, area.height), _BLANK)
        for window in reversed(windows):
            with suppress(Unavailable):
                part = await self._inner.window(window)
                image = part.image.resize(scaled(part.area.width, part.area.height))
                sheet.paste(image, scaled(part.area.x - area.x, part.area.y - area.y))
        return Picture(sheet, area)


class _Input(_Checked[Input]):
    async def routes(self, window: Window, gesture: Gesture) -> Sequence[Route]:
        routes = await self._inner.routes(window, gesture)
        is_global = isinstance(gesture, Keys) and controls.may_be_global(gesture.chord)
        if "borrowed" not in routes or not (is_global and self._checks.policy.mode == "bounded"):
            return routes
        if len(routes) == 1:
            reason = "borrows no focus for a chord, which could be a shortcut of the desktop's"
            self._checks.refuse(Denial("bounded mode", reason), "Use invoke_menu, click or set_value")
        return [route for route in routes if route != "borrowed"]

    async def send(self, window: Window, gesture: Gesture, route: Route) -> None:
        self._rules.admit_input(window)
        await self._rules.admit_gesture(window, gesture)
        self._rules.trees.note_action(window)
        await self._inner.send(window, gesture, route)

    def attend(self, window: Window, *, foreground: bool) -> AbstractAsyncContextManager[None]:
        self._checks.admit(window, "input")
        if foreground:
            self._checks.admit_foreground(window.app)
        if isinstance(self._checks.arguments, InvokeMenu):
            self._rules.risky_input.admit_menu_path(window, self._checks.arguments.path)
        return self._inner.attend(window, foreground=foreground)

    def borrow(self, window: Window) -> AbstractAsyncContextManager[None]:
        self._rules.admit_input(window)
        return self._inner.borrow(window)

    async def shortcut(self, window: Window, purpose: Literal["paste", "select_all"]) -> Chord:
        return await self._inner.shortcut(window, purpose)


class _Clipboard(_Checked[Clipboard]):
    async def read(self) -> str | None:
        self._checks.admit_clipboard()
        return await self._inner.read()

    async def is_secret(self) -> bool:
        return await self._inner.is_secret()

    async def write(self, text: str) -> None:
        self._rules.require_recording()
        self._checks.admit_clipboard()
        await self._inner.write(text)

    @asynccontextmanager
    async def lend(self, window: Window, text: str, html: str | None) -> AsyncIterator[Callable[[], Awaitable[None]]]:
        self._checks.admit_clipboard()
        if await self._inner.is_secret():
            raise secret_in_the_way()
        async with self._inner.lend(window, text, html) as fetched:
            self._rules.lent_text = text
            try:
                yield fetched
            finally:
                self._rules.lent_text = None


class _Pages(_Checked[Pages]):
    def may_serve(self, window: Window) -> bool:
        return self._inner.may_serve(window)

    def is_fetching(self, window: Window) -> bool:
        return self._inner.is_fetching(window)

    async def navigate(self, window: Window, url: str) -> None:
        if not in_browser(window):
            raise Unavailable("it is no browser, so the URL rules would not see its page")
        await self._admit(window)
        if url not in ("back", "forward", "reload") and (denial := url_denial(self._checks, window, url, "input")):
            self._checks.refuse(denial)
        await self._inner.navigate(window, url)

    async def set_files(self, window: Window, node: Node, paths: Sequence[str]) -> None:
        for path in paths:
            self._checks.admit_file(Path(path), writes=False)
        await self._rules.risky_input.admit_press(window, node)
        await self._admit(window)
        await self._inner.set_files(window, node, paths)

    async def fill(self, window: Window, node: Node, text: str) -> None:
        await self._rules.admit_operation(window, SetValue(node, text))
        await self._admit(window)
        await self._inner.fill(window, node, text)

    async def leave(self, window: Window) -> None:
        await self._admit(window)
        await self._inner.leave(window)

    async def set_colour(self, window: Window, node: Node, colour: str) -> None:
        await self._admit(window)
        await self._inner.set_colour(window, node, colour)

    async def _admit(self, window: Window) -> None:
        self._rules.admit_input(window)
        await self._rules.admit_page(window)
        self._rules.trees.note_action(window)


class _Launcher(_Checked[Launcher], Launcher):
    async def installed(self) -> list[App]:
        return await self._inner.installed()

    async def launch(self, app: App, documents: Sequence[str]) -> int | None:
        self._rules.require_recording()
        self._checks.admit_launch(app, documents)
        return await self._inner.launch(app, documents)

    async def failure(self, pid: int) -> str | None:
        return await self._inner.failure(pid)

    async def led_to(self, pid: int, app: App) -> bool:
        return await self._inner.led_to(pid, app)
