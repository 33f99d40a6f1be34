"""The AT-SPI methods that Pillion calls, each encoded once."""

from functools import cache, lru_cache

from pillion.backends.linux.atspi.dbus import Method

ROOT = "/org/a11y/atspi/accessible/root"
NULL = "/org/a11y/atspi/null"
SCREEN, WINDOW = 0, 1

ACCESSIBLE, ACTION, APPLICATION, COLLECTION, COMPONENT, DOCUMENT, EDITABLE, HYPERLINK, SELECTION, TABLE, TEXT, VALUE = (
    f"org.a11y.atspi.{name}"
    for name in (
        "Accessible", "Action", "Application", "Collection", "Component", "Document", "EditableText", "Hyperlink",
        "Selection", "Table", "Text", "Value",
    )
)  # fmt: skip

STATE = Method.of(ACCESSIBLE, "GetState")
ROLE = Method.of(ACCESSIBLE, "GetRole")
CHILDREN = Method.of(ACCESSIBLE, "GetChildren")
INTERFACES = Method.of(ACCESSIBLE, "GetInterfaces")
RELATIONS = Method.of(ACCESSIBLE, "GetRelationSet")
ATTRIBUTES = Method.of(ACCESSIBLE, "GetAttributes")
INDEX = Method.of(ACCESSIBLE, "GetIndexInParent")
NAME = Method.get(ACCESSIBLE, "Name")
DESCRIPTION = Method.get(ACCESSIBLE, "Description")
ID = Method.get(ACCESSIBLE, "AccessibleId")
PARENT = Method.get(ACCESSIBLE, "Parent")
CHILD_COUNT = Method.get(ACCESSIBLE, "ChildCount")
BASICS = Method.get_all(ACCESSIBLE)
"""Never call this on Qt: the app crashes."""
EXTENTS = {space: Method.of(COMPONENT, "GetExtents", "u", space) for space in (SCREEN, WINDOW)}
WHOLE_TEXT = Method.of(TEXT, "GetText", "ii", 0, -1)
LENGTH = Method.get(TEXT, "CharacterCount")
CARET = Method.get(TEXT, "CaretOffset")
SELECTIONS = Method.of(TEXT, "GetNSelections")
SELECTED_RANGE = Method.of(TEXT, "GetSelection", "i", 0)
NUMBER = Method.get(VALUE, "CurrentValue")
MINIMUM = Method.get(VALUE, "MinimumValue")
MAXIMUM = Method.get(VALUE, "MaximumValue")
ROWS = Method.get(TABLE, "NRows")
COLUMNS = Method.get(TABLE, "NColumns")
ACTION_COUNT = Method.get(ACTION, "NActions")
FIRST_ACTION = Method.of(ACTION, "GetName", "i", 0)
KEY_BINDING = Method.of(ACTION, "GetKeyBinding", "i", 0)
PLACE_IN_TEXT = Method.get(HYPERLINK, "StartIndex")
CHOSEN = Method.of(SELECTION, "GetSelectedChild", "i", 0)
LINK = Method.of(HYPERLINK, "GetURI", "i", 0)
ADDRESSES = (
    Method.of(DOCUMENT, "GetAttributeValue", "s", "URI"),
    Method.of(DOCUMENT, "GetAttributeValue", "s", "DocURL"),
)


def text_up_to(end: int) -> Method:
    return Method.of(TEXT, "GetText", "ii", 0, end)


@lru_cache(maxsize=4096)
def child_at(index: int) -> Method:
    return Method.of(ACCESSIBLE, "GetChildAtIndex", "i", index)


def scroll_to(x: int, y: int) -> Method:
    """Scrolls what holds the element until its corner is at this place on the screen."""
    return Method.of(COMPONENT, "ScrollToPoint", "uii", SCREEN, x, y)


def at_point(x: int, y: int, space: int) -> Method:
    return Method.of(COMPONENT, "GetAccessibleAtPoint", "iiu", x, y, space)


def range_extents(start: int, end: int, space: int) -> Method:
    return Method.of(TEXT, "GetRangeExtents", "iiu", start, end, space)


def attribute_run(offset: int, *, with_defaults: bool = True) -> Method:
    return Method.of(TEXT, "GetAttributeRun", "ib", offset, with_defaults)


def holds_middle_of(extents: tuple[int, int, int, int]) -> Method:
    x, y, width, height = extents
    return Method.of(COMPONENT, "Contains", "iiu", x + width // 2, y + height // 2, WINDOW)


@lru_cache(maxsize=4096)
def cell_at(row: int, column: int) -> Method:
    return Method.of(TABLE, "GetAccessibleAt", "ii", row, column)


def spans_at(row: int, column: int) -> list[Method]:
    return [Method.of(TABLE, name, "ii", row, column) for name in ("GetRowExtentAt", "GetColumnExtentAt")]


@cache
def descendants(states: int) -> Method:
    """Lists the descendants that have all these states, in document order."""
    every, canonical = 1, 1
    rule = [[states, 0], every, {}, every, [0, 0, 0, 0], every, [], every, False]
    return Method.of(COLLECTION, "GetMatches", "(aiia{ss}iaiiasib)uib", rule, canonical, 0, True)
