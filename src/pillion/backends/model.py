"""Apps, windows and semantic operations: the plain values that the runtime and a backend exchange."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from pillion.contract.errors import Code, Failed, Refused
from pillion.input.geometry import Rect
from pillion.tree.node import Node

APP_PATIENCE = 4.0
"""Seconds that an app may stay silent before it is `app_not_responding`."""
GUARD_SECONDS = 30.0
"""The longest that the input guard may hold the person off."""
MOST_SINGLE_CELLS = 2000
NO_DOCUMENT_API = "for more, the user installs python3-uno, and leaves Pillion's setting `libreoffice` on"
VALUE_LIMIT = 2000
"""The characters of a value that a tree has to carry."""


class Unavailable(Exception):
    """This route can't do it, and nothing was done. The message is a clause that says why."""


class ByWheel(Unavailable):
    """Only the wheel scrolls there. `area` is the box that it would scroll."""

    def __init__(self, area: Rect) -> None:
        super().__init__("it scrolls by the wheel")
        self.area = area


class Inactive(Unavailable):
    """The operation works only while its app is active, so it may work inside `Input.borrow`."""


class Interrupted(Failed):
    """Typing stopped part of the way. Exactly the first `typed` characters of the gesture's text were sent."""

    def __init__(self, code: Code, message: str, typed: int) -> None:
        super().__init__(code, message)
        self.args, self.typed = (code, message, typed), typed


@contextmanager
def after_sending(sent: bool = True) -> Iterator[None]:
    """Surrounds steps that may reach the app, or follow one that did. A refusal in them becomes `Failed`."""
    try:
        yield
    except (Refused, Unavailable) as error:
        if not sent:
            raise
        code, reason = (error.code, error.message) if isinstance(error, Refused) else ("unsupported", str(error))
        raise Failed(code, f"it may have had an effect, but then {reason}") from None


@contextmanager
def after_typing(typed: int) -> Iterator[None]:
    """Surrounds steps that follow exactly `typed` characters. If there were any, a refusal becomes `Interrupted`."""
    try:
        yield
    except Interrupted as stop:
        raise Interrupted(stop.code, stop.message, typed + stop.typed) from None
    except (Refused, Unavailable) as error:
        if not typed:
            raise
        code, reason = (error.code, error.message) if isinstance(error, Refused) else ("user_active", str(error))
        raise Interrupted(code, reason, typed) from None


def window_closed() -> Refused:
    return Refused("app_gone", "the window has closed; list_apps shows the others")


def secret_in_the_way() -> Refused:
    why = "the user has copied a secret, and until it has gone the clipboard is not used"
    return Refused("user_active", f"{why}; use type_text or set_value, or try again later")


def concealed_clipboard() -> Refused:
    return Refused("policy_denied", "the app that copied marked the clipboard as secret, as password managers do")


@dataclass(frozen=True, slots=True)
class App:
    name: str
    id: str
    """The bundle id, desktop file id or application user model id; else the executable's name."""
    executable: str = ""
    """The canonical path, if known."""
    pid: int | None = None
    """None for an app that is only installed."""


@dataclass(frozen=True, slots=True)
class Window:
    id: int
    app: App
    title: str
    bounds: Rect
    """The part of the screen that its screenshot shows."""
    scale: float = 1
    """Screenshot pixels to a screen unit."""
    active: bool = False
    modal: bool = False
    hidden: str = ""
    """Why it is not on screen, such as `minimized` or `on another workspace`. Being covered doesn't count."""
    owner: int | None = None
    """The window that this dialog belongs to."""
    popup: bool = False
    """A find bar, a palette or the like, which is not an app's default window while the app has another."""


@dataclass(frozen=True, slots=True)
class Seeking:
    """What a read is for, so that a source may do less, or more."""

    text: str = ""
    areas: tuple[Rect, ...] = ()
    """The only places that may hold the text, if they are known. They may lie beyond the screen."""
    in_picture: bool = False
    """Whether to look in the window's picture, if the tree lacks the text."""
    may_reuse: bool = False
    """Whether an earlier tree will do, if its page is known not to have changed beyond its fields."""


ANYTHING = Seeking()


@dataclass(frozen=True)
class _OnNode:
    node: Node


class Press(_OnNode):
    """Does what a plain left click on the element does: presses, toggles, selects, follows."""


class Focus(_OnNode):
    """Makes the element the one that its window's keys go to, without activating the window."""


@dataclass(frozen=True)
class Reveal(_OnNode):
    """Scrolls the element into view. `to_middle` asks for it to be clear of the edges, and of a page's fixed bars."""

    to_middle: bool = False


@dataclass(frozen=True)
class ScrollRows(_OnNode):
    """Scrolls the list that the row is in, and nothing else: by `pages` of less than its height, or by `pixels`."""

    pages: int = 0
    pixels: int = 0


@dataclass(frozen=True)
class Perform(_OnNode):
    """Runs one of the node's `actions`."""

    action: str


@dataclass(frozen=True)
class SetValue(_OnNode):
    """Replaces the whole text, or sets a slider's or spin button's number."""

    value: str | float
    may_be_silent: bool = False
    """Whether the app is known to take the text even if it is not told of an edit."""


@dataclass(frozen=True)
class InsertText(_OnNode):
    """Replaces the selection, or inserts at the caret, and leaves the caret after the text."""

    text: str


@dataclass(frozen=True)
class SelectText(_OnNode):
    """Selects a range, in code points. An empty range places the caret."""

    start: int
    end: int


@dataclass(frozen=True)
class Choose(_OnNode):
    """Picks one of the `entries` of a drop-down or list."""

    entry: Node


@dataclass(frozen=True)
class ChooseByTitle(_OnNode):
    """Picks an option of a drop-down that has `entries` only while it is open.

    The runtime asks for it only if the element, when it is inspected, is a mere button.
    """

    title: str


@dataclass(frozen=True)
class ScrollPages(_OnNode):
    """Scrolls the element, or the scroll area around it. Positive reveals what is to the right, or below."""

    dx: float
    dy: float
    at_point: bool = False
    """Whether the element only stands for a point, where a source may prefer the wheel."""


Operation = (
    Press
    | Perform
    | SetValue
    | InsertText
    | SelectText
    | Choose
    | ChooseByTitle
    | Focus
    | Reveal
    | ScrollPages
    | ScrollRows
)


def require_few_cells(count: int) -> None:
    """For a platform on which each cell takes several requests to the app."""
    if count > MOST_SINGLE_CELLS:
        raise Refused("too_large", f"one call reads {MOST_SINGLE_CELLS:,} cells of this app; take the range in parts")
