"""One element of an accessibility tree, in the vocabulary that every platform is mapped to."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Literal, NamedTuple

from pillion.input.geometry import Rect

Role = Literal[
    "window", "dialog", "alert", "group", "scroll_area", "toolbar", "status", "tooltip", "separator",
    "menu_bar", "menu", "menu_item", "tab_list", "tab",
    "button", "toggle_button", "checkbox", "switch", "radio", "link", "combo_box", "option",
    "text_field", "text_area", "spin_button", "slider", "scroll_bar", "progress_bar", "terminal",
    "list", "list_item", "tree", "tree_item", "table", "row", "cell", "column_header", "row_header",
    "document", "heading", "text", "image", "canvas",
]  # fmt: skip

# `editable` is for the runtime, and is not shown. `ocr` marks text that was read from the screenshot. `clickable` marks
# what takes clicks although its role doesn't say so, and `covered` a control that lies under another element.
State = Literal[
    "focused", "checked", "mixed", "selected", "expanded", "collapsed", "disabled", "readonly", "required",
    "invalid", "secure", "busy", "editable", "offscreen", "ocr", "covered", "clickable",
]  # fmt: skip
Unit = Literal["year", "month", "week", "day", "hour", "hour12", "minute", "second", "half"]

CHECKABLE: frozenset[Role] = frozenset({"checkbox", "switch", "toggle_button", "radio"})
FIELDS: frozenset[Role] = frozenset({"text_field", "text_area", "spin_button", "combo_box"})
ROWS: frozenset[Role] = frozenset({"row", "list_item", "tree_item"})
CELLS: frozenset[Role] = frozenset({"cell", "column_header", "row_header"})
CONTROLS: frozenset[Role] = (
    CHECKABLE | FIELDS | frozenset[Role]({"button", "link", "menu", "menu_item", "option", "slider", "tab"})
)


class Segment(NamedTuple):
    """One part of a date or time field. `number` is None while it is empty. The `half` of the day is 1 or 2."""

    unit: Unit
    ref: Hashable
    number: int | None


@dataclass(slots=True)
class Node:
    ref: Hashable
    """The backend's handle: equal from read to read for one element, and never reused for another.

    None for a row that the backend made up to group the cells of a table.
    """
    role: Role
    name: str = ""
    """The label. Static text has its content here."""
    value: str | None = None
    """A field's text, a number, or the chosen option. Always None when `secure`."""
    states: frozenset[State] = frozenset()
    children: list["Node"] = field(default_factory=list)
    unread: int = 0
    """How many rows or children are off screen, and so missing from `children`."""
    url: str = ""
    """Where a link leads, or what a document shows."""
    frame_urls: tuple[str, ...] = ()
    """What a document's frames show, if they are not in the tree as documents themselves."""
    actions: tuple[str, ...] = ()
    """Actions beyond a plain press, in snake_case: `expand`, `collapse`, `increment`, `show_menu`, `scroll`…"""
    bounds: Rect | None = None
    """Screen coordinates. A tree may leave them out; an inspected node has them if it is on screen, and may if not."""
    selection: tuple[int, int] | None = None
    """The selected range of `value` in code points, empty for a caret. Only an inspected node has it."""
    label: Hashable = None
    """The ref of the label from which it takes its name, if it has no name of its own."""
    formula: str = ""
    """What a spreadsheet cell computes its value from. Only an inspected node has it."""
    number: float | None = None
    """The number behind a cell's displayed text. Only an inspected node has it."""
    is_colour: bool = False
    """Whether it is a button that shows a colour, and opens a picker. Only an inspected node has it."""
    reports_focus: bool = True
    """False where the toolkit doesn't tell of the focus while the window is inactive. Only an inspected node has it."""
    shares_selection: bool = False
    """Whether it is one block of a text, whose selection may reach into the others. Only an inspected node has it."""
    partial: bool = False
    """Whether it may hold more than was read, beyond what `unread` counts: a value that was cut, or unknown rows.

    For a menu among `entries`: whether its items may be out of date until it is opened.
    """
    inline: bool = False
    """Whether it flows in a line with its inline siblings. Its text keeps the spaces at its ends."""
    pieces: tuple["Node", ...] = ()
    """The inline nodes from which pruning put a sentence together."""
    level: int = 0
    """A heading's level, if known."""
    segments: tuple[Segment, ...] = ()
    """The parts of a date or time field. Its `value` is then in ISO form."""
    shortcut: str = ""
    """The keys that run a menu item, such as `ctrl+s`."""
    id: str = ""
    """The app's own identifier for it, which is the same in every language. Only an inspected node has it."""
    kind: str = ""
    """Its class in the toolkit. In a page, its tag, as in `div` or `input:file`. A tree may leave it out."""
    classes: str = ""
    """In a page, its `class` attribute. Only an inspected node has it."""
    controls: tuple[Hashable, ...] = ()
    """The refs of what it controls, such as a drop-down's list. Only an inspected node has them."""
    limits: tuple[float, float] | None = None
    """The least and the greatest number that it takes. Only an inspected node has them."""
    has_popup: bool = False
    """Whether it says that it opens a menu, a list or a dialog."""
    is_default: bool = False
    """Whether it is the button that Return presses."""
    is_name_made_up: bool = False
    """Whether the app gave it no name, so that one was made of its placeholder, its id or its class."""
    is_label: bool = False
    """Whether it is text that a page has marked as the label of a control."""
    is_unlabelled: bool = False
    """Whether it is a page's field, slider or drop-down, whose name is from no label. Only an inspected node has it."""
    placeholder: str = ""
    """What a field shows while it is empty. Only an inspected node has it."""
    caption: str = ""
    """The text that a pruned option or menu item shows. Its name may add words for an icon or a state."""
    is_hidden_input: bool = False
    """Whether a page may draw a widget in its place. Its bounds are then where that one takes a click."""
    looks_like_switch: bool = False
    """Whether it is a page's check box or toggle button that is drawn or marked as a switch."""
    gap: str = ""
    """If it is `partial`: what was not read, and what would help."""
    marked: str = ""
    """Its value with tracked changes, notes and a list's label marked, if it has any."""
    is_rich: bool = False
    """Whether it is a paragraph that has several formats, a note or a change."""
    text_bounds: Rect | None = None
    """Where its text is, if pruning has made that its name."""
    tip: str = ""
    """The tooltip of one of a browser's own buttons."""
    is_virtual: bool = False
    """Whether it is a list that has more rows than it has drawn. Scrolling brings the others."""
    has_pointer_cursor: bool = False
    """Whether a page shows the pointing hand over it."""
    is_revealed: bool = False
    """Whether it is `secure` only because it took a secret, while the app shows its text."""
    is_of_document: bool = False
    """Whether it comes from a document rather than from the screen, and so has no place."""

    @property
    def shown_value(self) -> str | None:
        return self.marked if self.marked and self.value is not None else self.value

    @property
    def place(self) -> Rect | None:
        """Where it is seen, which is all that counts for what is beside it."""
        return self.text_bounds if self.role == "text" and self.text_bounds else self.bounds or self.text_bounds

    @property
    def is_control(self) -> bool:
        return self.role in CONTROLS or "clickable" in self.states

    @property
    def is_page(self) -> bool:
        return self.role == "document" and bool(self.url)

    @property
    def is_foldable(self) -> bool:
        return bool(self.states & {"expanded", "collapsed"})

    def copy(self) -> "Node":
        """Several times as fast as `dataclasses.replace`, for what is done to every node of a tree."""
        return Node(*_ALL_FIELDS(self))

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, in reading order."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack.extend(reversed(node.children))


_ALL_FIELDS = attrgetter(*(one.name for one in fields(Node)))
