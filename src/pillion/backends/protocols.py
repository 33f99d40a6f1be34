"""The capabilities that a backend offers, and the values that cross them.

Coordinates are the platform's screen units, from the top left. No method may block the event loop, and each
ends within `APP_PATIENCE` unless it says otherwise. A method reports trouble in one of three ways:

- `Unavailable`: this route is known not to work here, and it is certain that nothing was done. The runtime
  tries the next route.
- `Refused`: nothing was done and no other route would help (`app_not_responding`, `app_gone`,
  `stale_element`, `permission_missing`, `no_desktop`, `user_active`).
- `Failed`: something may have been done. The runtime never tries again. `Interrupted` adds a count of characters.

Once an event or a request may have reached the app, only `Failed` may follow; `model.after_sending` sees to that.
Giving an element the focus is the one exception, as it changes no content.
"""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from socket import socket
from typing import Literal, Protocol

from PIL.Image import Image

from pillion.backends.model import ANYTHING, App, Operation, Seeking, Unavailable, Window
from pillion.input.geometry import Point, Rect
from pillion.input.gestures import Gesture, Route
from pillion.input.heard import Heard, Pressed
from pillion.input.keys import Chord
from pillion.tree.node import Node
from pillion.tree.ranges import CellRange, Place, Sheet, Written

GuardEnd = Literal["escape", "watchdog", "input"]
DocumentKind = Literal["sheets", "text", "slides"]
TOOLBAR_VALUE = "toolbar value"
"""The `kind` of a toolbar's field that only `Documents` can read and set."""


@dataclass(frozen=True, slots=True)
class Picture:
    """An RGB image, at the display's full resolution, of `area` of the screen."""

    image: Image
    area: Rect
    parts: tuple[Rect, ...] = ()
    """If it was put together, the areas of its parts, such as a window and its menus."""


@dataclass(frozen=True, slots=True)
class Copy:
    """What an app put on the clipboard. Only the backend that took it understands its `formats`."""

    formats: object
    text: str | None
    secret: bool = False


class Windows(Protocol):
    async def all(self) -> list[Window]:
        """Top-level windows and dialogs, topmost first. A hung app must not hold this up."""

    async def screen(self) -> Rect: ...

    async def pointer(self) -> Point:
        """Where the person's pointer is."""

    async def set_frame(self, window: Window, frame: Rect) -> None:
        """Asks for `frame` to become the window's `bounds`, without activating it."""

    async def close(self, window: Window) -> None:
        """Asks the window to close, as its close button does."""

    async def activate(self, window: Window) -> None:
        """Raises the window and gives it the focus, to keep; stops handing the focus back after a launch."""


@dataclass(frozen=True, slots=True)
class Cover:
    """What a pointer would reach in place of the element that it is meant for."""

    node: Node
    inside: bool = False
    """Whether it is a control within that element, such as a button in a row."""


class Accessibility(Protocol):
    """A class that inherits from this may leave out the methods that have a body. Those say that it can't tell."""

    async def read(self, window: Window, *, whole: bool = False, seeking: Seeking = ANYTHING) -> Node:
        """The window's unpruned tree, read afresh: what is on screen, and its open menus and popups.

        With `whole`, also what is scrolled away, marked `offscreen`; then a backend may leave out parts that don't
        hold the text that the caller is `seeking`. A long value may be cut after `VALUE_LIMIT` characters.
        Raises `Unavailable`, saying how to get a tree, if the window has none.
        """

    async def inspect(self, window: Window, ref: Hashable) -> Node:
        """One element as it is now, without children: its whole value, `bounds`, `actions` and `selection`.

        Refuses with `stale_element` if it has gone.
        """

    async def entries(self, window: Window, parent: Node | None) -> list[Node]:
        """The entries of a menu, a drop-down or a list, shown or not. With no parent, those of the menu bar."""

    async def cell(self, window: Window, row: int, column: int) -> Node | None:
        """A cell of the window's spreadsheet, counted from 0, on screen or not. None if there is no sheet."""

    async def apply(self, window: Window, operation: Operation) -> None:
        """Performs a semantic operation, without waiting for a dialog that it opens to close.

        Raises `Unavailable` where the element lacks it, and where the toolkit is known to claim it falsely.
        """

    async def cover(self, window: Window, node: Node, at: Point, *, exact: bool) -> Cover | None:
        """The hit test: what is on top of the inspected `node` at a point within it. None if nothing is known to be.

        Without `exact`, a backend whose hit test takes time may miss a cover.
        """
        return None

    async def text_bounds(self, window: Window, ref: Hashable, phrase: str) -> Rect | None:
        """Where a phrase of the element's text is on the screen, whatever its letter case; the first line of it."""
        return None

    async def cells(self, window: Window, area: CellRange | None) -> Sheet | None:
        """The displayed text of a range of the window's spreadsheet, or of its used part. None if there is none."""
        return None

    async def text_format(self, window: Window, ref: Hashable) -> list[tuple[str, str]]:
        """The element's text in runs, each with its formatting in words, such as `DejaVu Serif 12pt bold`."""
        return []

    async def commands(self, window: Window) -> list[Node]:
        """The commands that the window publishes besides its menus, as menu items that `Press` runs."""
        return []


class Changes(Protocol):
    def watch(self, window: Window) -> AbstractAsyncContextManager[asyncio.Event]:
        """An event that is set whenever the app announces a change. The runtime clears it, and polls as well."""


class Capture(Protocol):
    async def window(self, window: Window) -> Picture:
        """The window's true pixels, even when covered, with its open menus. `area` includes `window.bounds`.

        Raises `Unavailable` with the cause: minimized, a locked screen, a missing grant.
        """

    async def screen(self) -> Picture:
        """What the person sees, without the overlay."""


class Input(Protocol):
    async def routes(self, window: Window, gesture: Gesture) -> Sequence[Route]:
        """The background routes that are known to land this gesture in this window, best first."""

    async def send(self, window: Window, gesture: Gesture, route: Route) -> None:
        """Delivers the gesture exactly once, by one of `routes` or by `foreground`.

        Whatever it borrows or holds down is put back before it returns, and if it is cancelled. Delivery is
        serialised across Pillion processes. The runtime hands long text over in pieces.
        """

    def attend(self, window: Window, *, foreground: bool) -> AbstractAsyncContextManager[None]:
        """Surrounds each action, from before its first step until its effect has been read back.

        In the background, it hands focus back to the person if the app takes it. With `foreground`, it
        activates the window, and afterwards restores focus, window order and pointer.
        """

    def borrow(self, window: Window) -> AbstractAsyncContextManager[None]:
        """Makes the window's app active for an instant, raising nothing. Used only after `Inactive`."""

    async def shortcut(self, window: Window, purpose: Literal["paste", "select_all"]) -> Chord: ...


class Clipboard(Protocol):
    async def read(self) -> str | None:
        """The clipboard's text; None if it holds none. Raises `concealed_clipboard()` if it is marked as secret."""

    async def is_secret(self) -> bool:
        """Whether the app that copied has marked the content as secret."""

    async def write(self, text: str) -> None:
        """Puts text on the clipboard, to stay there after this process ends."""

    def lend(
        self, window: Window, text: str, html: str | None
    ) -> AbstractAsyncContextManager[Callable[[], Awaitable[None]]]:
        """Has content on the clipboard for one paste into the window. The person's is kept, in every format.

        It gives a function that waits until the content has been fetched, where the platform can tell.
        """


class Copies(Protocol):
    """Keeps what the agent copies apart from the person's clipboard."""

    def watch(
        self, window: Window, copied: Callable[[Copy | None, str], None], *, divert: bool
    ) -> AbstractAsyncContextManager[Callable[[], Awaitable[None]]]:
        """Calls `copied` whenever the window's app copies during the block.

        With `divert`, it first puts the person's clipboard back, and passes the copy and a clause about what of theirs
        was lost, if anything. It gives a function to await before a step that is meant to copy, which refuses if their
        clipboard can't be saved.
        """

    def lend(self, window: Window, copy: Copy | None) -> AbstractAsyncContextManager[Callable[[], Awaitable[None]]]:
        """Like `Clipboard.lend`, with every format of the copy. None stands for the clipboard as it is now."""


class Launcher(Protocol):
    async def installed(self) -> list[App]: ...

    async def launch(self, app: App, documents: Sequence[str]) -> int | None:
        """Starts an installed app with its tree on, opening absolute paths or URLs. Gives its pid, if known.

        It does not wait for a window, but goes on handing focus back to the person for some seconds.
        """

    async def launch_with_devtools(self, app: App, documents: Sequence[str]) -> tuple[int, socket]:
        """Like `launch`, for an app built on Chromium. It also gives our end of the app's DevTools pipe."""
        raise Unavailable("an app can't be given a pipe here")

    async def failure(self, pid: int) -> str | None:
        """If the process that `launch` started has ended with an error: its exit status, and its last words."""
        return None

    async def led_to(self, pid: int, app: App) -> bool:
        """Whether the process that `launch` started is a wrapper of this running app, or has handed over to it."""
        return False


class Pages(Protocol):
    """What a browser can do to its page without its own controls. Each raises `Unavailable` where it can't."""

    def may_serve(self, window: Window) -> bool:
        """False if none of these can ever work in the window."""

    def is_fetching(self, window: Window) -> bool:
        """Whether its page awaits the answer to a request that came of the last step. False if that is not known."""

    async def navigate(self, window: Window, url: str) -> None:
        """Starts to load a URL, or goes `back`, `forward` or does a `reload`."""

    async def set_files(self, window: Window, node: Node, paths: Sequence[str]) -> None:
        """Gives files to the inspected file input, without its dialog."""

    async def fill(self, window: Window, node: Node, text: str) -> None:
        """Replaces the text of the inspected field as one edit, which the page can't tell from a person's."""

    async def leave(self, window: Window) -> None:
        """Takes the focus from the plain text field that has it, so that the page commits its text."""

    async def set_colour(self, window: Window, node: Node, colour: str) -> None:
        """Sets the inspected colour input to `#rrggbb`, without its picker."""


@dataclass(frozen=True, slots=True)
class Rewritten:
    refs: list[Hashable]
    """The paragraphs, or the shape, that are meant to hold the text now."""
    text: str
    """The text as it was taken: without the marks that a read had added."""
    notes: list[str]


class Documents(Protocol):
    """What an app's own API can do to the document in a window. None of it uses the clipboard or the keyboard.

    A write is all or nothing, and one step for Undo. An empty `sheet` is the one that is shown. A node is one that
    `is_of_document`.
    """

    async def kind(self, window: Window) -> DocumentKind | None:
        """None if the window has no document that can be reached. The other methods are for one that has."""

    async def saved_at(self, window: Window) -> int | None:
        """When its file was last written. None if it has unsaved changes, or no file on this machine."""

    async def cells(self, window: Window, sheet: str, area: CellRange | None, *, in_full: bool) -> Sheet:
        """With no `area`, the used range."""

    async def cell_formats(self, window: Window, sheet: str, area: CellRange | None) -> list[tuple[str, str]]:
        """The ranges that share a format, each with that format in words."""

    async def has_content(self, window: Window, place: Place) -> bool: ...

    async def selected_cells(self, window: Window) -> list[Place]: ...

    async def select_cells(self, window: Window, sheet: str, areas: Sequence[CellRange], *, adds: bool) -> None: ...

    async def write_cells(self, window: Window, place: Place, rows: list[list[str]]) -> Written: ...

    async def empty_cells(self, window: Window, place: Place) -> None: ...

    async def edition(self, window: Window) -> int:
        """A number that stays the same until a text document is edited. It is far quicker than a read."""

    async def paragraph_at_caret(self, window: Window) -> Node: ...

    async def shape_showing(self, window: Window, text: str, across: float, down: float) -> Node:
        """The shape or cell of the present slide that has these lines, at a point given in fractions of the view."""

    async def rewrite(self, window: Window, node: Node | None, text: str) -> Rewritten:
        """Changes only the words that differ, in one text or else in the document's whole body."""

    async def select_text(self, window: Window, start: tuple[Node, int], end: tuple[Node, int]) -> str:
        """Selects between two offsets. Gives what `selected_text` is then meant to give."""

    async def selected_text(self, window: Window) -> str: ...

    async def set_toolbar_value(self, window: Window, item: Node, value: str) -> None:
        """Gives the selection the colour, as `#rrggbb`, or the font or style that a toolbar's item stands for."""


class Presence(Protocol):
    async def idle(self, window: Window) -> float:
        """Seconds since the person typed or clicked in this window's app; infinity if not known to have.

        No Pillion's own events count; those of a remote-desktop server do.
        """

    def guard(self, caption: str, broken: Callable[[GuardEnd], None]) -> AbstractAsyncContextManager[None]:
        """Holds off the person's keyboard and mouse while our events pass, behind a tint and a pill.

        Plain Esc, which reaches no app, or `GUARD_SECONDS` end it at once, and `broken` is called on the
        event loop. It dies with the process. Where their input can't be held off, any of it ends the guard.
        """

    async def on_stop_key(self, chord: Chord, pressed: Callable[[], None]) -> None:
        """From now on, calls `pressed` on the event loop whenever the person presses the chord, in any app."""


class Listener(Protocol):
    def listen(self, window: Window, stop_key: str, hear: Callable[[Heard], None]) -> AbstractAsyncContextManager[None]:
        """Tells what the person does in the window's app and its dialogs, and shows on screen that it does."""

    async def places(self, window: Window, refs: Sequence[Hashable]) -> list[Rect | None]:
        """Roughly where many elements are, in far less time than it takes to inspect them."""

    def let_through(self, press: Pressed) -> None:
        """Gives a press that `is_held` to the app. That happens by itself after `HOLD_SECONDS`."""


class Overlay(Protocol):
    def point(self, window: Window, at: Point) -> None:
        """Shows the agent's cursor just above `window` for a few seconds. Returns at once."""


@dataclass(frozen=True, slots=True)
class Backend:
    """A desktop. A capability that it lacks is None, and the runtime turns that into a refusal."""

    name: str
    windows: Windows
    capture: Capture
    input: Input
    accessibility: Accessibility | None = None
    changes: Changes | None = None
    clipboard: Clipboard | None = None
    launcher: Launcher | None = None
    presence: Presence | None = None
    overlay: Overlay | None = None
    copies: Copies | None = None
    listener: Listener | None = None
    copies_need_foreground: bool = False
    """Whether an app can copy only while it is in front. Its copies there are then kept apart too."""
    drops_under_cover: bool = False
    """Whether a drag reaches another window although something lies over that."""
    scrolls_with_keys: bool = True
    """Whether keys can be held while the wheel turns."""
    notices: Callable[[Window], list[str]] | None = None
    """Gives, once each, what has passed between a window and the person, such as that it took the focus."""
    unattended: bool = False
    """Whether nobody sits at it, so that an action may use the foreground without being asked to."""
    remote_clipboard: bool = False
    """Whether its clipboard can only be sent to: what is written there can't be read back, or put back."""
    pages: Pages | None = None
    documents: Documents | None = None
    blur: Callable[[Window], Awaitable[None]] | None = None
    """Tells a background window that it has lost the focus and has it again, so that its focused field commits."""
    hear_focus: Callable[[Window], AbstractAsyncContextManager[Callable[[], list[Hashable]]]] | None = None
    """During a block, gives the refs of the elements that have got or lost the focus, the latest first."""
    raw_tree: Callable[[Window], Awaitable[object]] | None = None
    """Gives a window's tree in the platform's own terms, as plain data and with no password, for a recording."""
    toolkit: Callable[[Window], str] = lambda window: ""
    """The name of what draws a window, such as `GTK 3`, `Qt 6`, `Chromium`, `AppKit` or `Win32`. Empty if unknown."""
    translations: Callable[[Window, str], frozenset[str]] = lambda window, english: frozenset()
    """What the window's app calls an English label in its own language. Both are in the form of `tree.query.bare`.

    A label that starts with its mnemonic, such as `_Open`, gives its translations as they are, with theirs.
    """
