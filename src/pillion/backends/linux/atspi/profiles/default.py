"""The hooks that a profile may override, in the order in which a read calls them."""

from collections.abc import Callable

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi.accessible import Accessible, CallQueue
from pillion.backends.linux.atspi.dbus import Method
from pillion.backends.linux.atspi.frame import Frame
from pillion.backends.linux.atspi.scroller import Scroller
from pillion.backends.model import Unavailable
from pillion.input.geometry import Rect
from pillion.tree.node import Role


class Profile:
    """An app that does what AT-SPI promises. A profile has no state: one serves all windows."""

    has_sheets = False
    """Whether it may show a spreadsheet."""
    has_paragraphs = False
    """Whether each paragraph of a document is an element that takes the focus and shares the selection."""
    has_split_combo_boxes = False
    """Whether a drop-down's ref is that of its text field or its button, and its list a window of its own."""
    reads_popups_first = False
    """Whether open menus are read before the window, which is so slow to read that they could close meanwhile."""
    has_stale_menus = False
    """Whether a menu's items keep their old names and states until it is opened."""
    indexed_depth = 0
    """How many first children lie between the place that a ref names in a parent and the element."""

    async def indexed_role(self, frame: Frame, parent: str) -> Role | None:
        """The role of an element whose ref is its place in this parent, if that is not the role which it reports."""
        return None

    async def ignores_edits(self, frame: Frame, path: str) -> bool:
        """Whether the element would show a text that is set, while the document keeps the old one."""
        return False

    # Reading a tree

    def is_alive(self, defunct_state: int) -> bool:
        """Whether an object that says it is DEFUNCT may still hold live elements."""
        return False

    def is_never_drawn(self, seen: Accessible) -> bool:
        """Whether an object that says it is showing is left out."""
        return False

    async def add_unlisted(self, frame: Frame, found: dict[str, Accessible]) -> None:
        """Adds the visible elements of a page that are missing from the list of those that are showing."""

    async def correct_names(self, frame: Frame, objects: list[Accessible]) -> None:
        """Also called for a single element, and for a menu's entries."""

    def queue_true_value(self, queue: CallQueue, seen: Accessible) -> None:
        """Replaces a value that the usual calls give wrongly. Also called for a single element."""

    def queue_chosen_option(self, queue: CallQueue, drop_down: str, menu: str, take: Callable[[str], None]) -> None:
        """Gives `take` the path of the option that a drop-down shows, if there is one."""

        def take_chosen(option: tuple[str, str]) -> None:
            if option[1] != m.NULL:
                take(option[1])

        queue.add(menu, m.CHOSEN, take_chosen)

    def queue_details(self, queue: CallQueue, frame: Frame, seen: Accessible) -> None:
        """Adds to the calls that fetch an element's value and label."""

    def normalize(self, frame: Frame, seen: Accessible) -> None:
        """Corrects an element that has its details. Its parent has been corrected, and its children have not."""

    async def may_fill_popup(self, frame: Frame, entries: Accessible, popups: list[Rect]) -> bool:
        """Whether a drop-down's list may be what one of the app's popups shows."""
        return True

    async def finish(self, frame: Frame, everything: list[Accessible], *, whole: bool) -> None:
        """Corrects the complete tree."""

    # Listing a drop-down's options

    async def offered(self, frame: Frame, options: list[Accessible]) -> list[Accessible]:
        """Those of the options and groups of a page's drop-down that its open list shows."""
        return options

    # Inspecting an element

    async def complete_element(self, frame: Frame, seen: Accessible) -> None:
        """Adds to an element that has its value."""

    async def is_in_view(self, frame: Frame, path: str, bounds: Rect) -> bool:
        """Whether a VISIBLE element that is not SHOWING can be seen all the same."""
        return False

    async def content_bounds(self, frame: Frame, path: str, role: Role) -> Rect | None:
        """Where an element that reports no bounds shows all the same."""
        return None

    async def true_bounds(self, frame: Frame, path: str, role: Role, bounds: Rect) -> Rect | None:
        """Where an element that reports these bounds can be clicked. None if nowhere."""
        return bounds

    # Scrolling a box of a page

    async def scrolls(self, frame: Frame, candidate: Scroller) -> bool:
        return False

    async def calls_to_scroll(
        self, frame: Frame, scroller: Scroller, pages: int, pixels: int
    ) -> list[tuple[str, Method]]:
        """The calls, in order, that move its rows by some pages, or else by some pixels."""
        raise Unavailable(f"{frame.toolkit.name} scrolls by the wheel")
