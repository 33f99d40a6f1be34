"""Translates AT-SPI's role and state numbers to Pillion's roles and states. No I/O."""

from functools import lru_cache

from pillion.tree.node import CHECKABLE, FIELDS, Role, State

(
    ACTIVE, ARMED, BUSY, CHECKED, COLLAPSED, DEFUNCT, EDITABLE, ENABLED, EXPANDABLE, EXPANDED, FOCUSABLE, FOCUSED,
) = (1 << bit for bit in range(1, 13))  # fmt: skip
MULTI_LINE, PRESSED, SELECTABLE, SELECTED, SENSITIVE, SHOWING = (1 << bit for bit in (17, 20, 22, 23, 24, 25))
VERTICAL, VISIBLE, MANAGES_DESCENDANTS, INDETERMINATE, REQUIRED = (1 << bit for bit in (29, 30, 31, 32, 33))
INVALID_ENTRY, IS_DEFAULT, HAS_POPUP, READ_ONLY = 1 << 36, 1 << 39, 1 << 42, 1 << 43

LABEL, PASSWORD, TEXT, PARAGRAPH, SPREADSHEET, STATIC = 29, 40, 61, 73, 92, 116
MENU_ITEM, ROOT_PANE, COMBO_BOX, DATE_EDITOR, PANEL, PAGE, SECTION, TEXT_DOCUMENT = 35, 46, 11, 12, 39, 84, 85, 94
ENTRY, DOCUMENT_FRAME, HEADING, PRESENTATION, LIST_BOX = 79, 82, 83, 93, 98
LABELLED_BY, CONTROLLER_FOR, FLOWS_TO, FLOWS_FROM = 2, 3, 10, 11
LISTS: frozenset[Role] = frozenset({"table", "tree", "list"})
Relations = list[tuple[int, list[tuple[str, str]]]]

_NUMBERS: dict[Role, tuple[int, ...]] = {
    "window": (23, 28, 69), "dialog": (9, 16, 22), "alert": (2, 101, 102), "scroll_area": (49,),
    "toolbar": (63,), "status": (54,), "tooltip": (64,), "separator": (50, 59, 74), "menu_bar": (34,),
    "menu": (33, 41), "menu_item": (8, 35, 45), "tab_list": (38,), "tab": (37,), "button": (43, 129),
    "toggle_button": (62,), "checkbox": (7,), "switch": (130,), "radio": (44,), "link": (88,), "combo_box": (11,),
    "text_field": (12, PASSWORD, TEXT, 77, 79), "spin_button": (52,), "slider": (15, 51), "scroll_bar": (48,),
    "progress_bar": (42, 103), "terminal": (60,), "list": (31, 98, 121), "list_item": (32,), "tree": (65, 66),
    "tree_item": (91,), "table": (55,), "row": (90,), "cell": (56,), "column_header": (10, 57),
    "row_header": (47, 58), "document": (82, SPREADSHEET, 93, 94, 95, 96), "heading": (83,),
    "text": (1, LABEL, 81, STATIC, 122, 123), "image": (3, 4, 26, 27, 100), "canvas": (6, 18, 80),
}  # fmt: skip
_ROLES = {number: role for role, numbers in _NUMBERS.items() for number in numbers}
_PLAIN: dict[int, State] = {
    FOCUSED: "focused", SELECTED: "selected", BUSY: "busy", REQUIRED: "required", INVALID_ENTRY: "invalid",
}  # fmt: skip
_CONTROLS = CHECKABLE | FIELDS | {"button", "menu", "menu_item", "slider", "tab", "option"}


def bits(words: list[int] | None) -> int:
    return DEFUNCT if not words else words[0] | words[1] << 32


def role_of(number: int | None) -> Role:
    """The role that a number stands for, where the states don't matter."""
    return _ROLES.get(number or 0, "group")


def related(relations: Relations | None, kind: int) -> list[str]:
    """The paths at which an object's relations of one kind point."""
    return [path for its_kind, targets in relations or [] if its_kind == kind for _, path in targets]


@lru_cache(maxsize=4096)
def translate(number: int, state: int) -> tuple[Role, frozenset[State]]:
    role = _ROLES.get(number, "group")
    # An element that a page has only made editable has no role that says so.
    is_editor = number == SECTION and state & EDITABLE and state & FOCUSABLE
    if is_editor or (role == "text_field" and state & MULTI_LINE):
        role = "text_area"
    elif role == "menu_item" and state & HAS_POPUP:
        role = "menu"
    states = {name for bit, name in _PLAIN.items() if state & bit}
    if state & CHECKED or (role == "toggle_button" and state & PRESSED):
        states.add("checked")
    elif state & INDETERMINATE and role in CHECKABLE:
        states.add("mixed")
    if state & EXPANDABLE or state & EXPANDED:
        states.add("expanded" if state & EXPANDED else "collapsed")
    # Chromium reports a read-only field as not enabled. A disabled one can't be focused.
    if role in _CONTROLS and not state & (ENABLED | SENSITIVE) and not (state & READ_ONLY and state & FOCUSABLE):
        states.add("disabled")
    if state & EDITABLE and not state & READ_ONLY:
        states.add("editable")
    elif role in ("text_field", "text_area") and "disabled" not in states:
        states.add("readonly")
    if number == PASSWORD:
        states.add("secure")
    return role, frozenset(states)
