"""Semantic operations on accessibility elements. Everything here blocks."""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass

from pillion.backends import model
from pillion.backends.macos import ax, reading, vocabulary
from pillion.backends.macos.quirks import Quirks
from pillion.backends.macos.reading import Handle
from pillion.backends.model import Operation, Unavailable, after_sending
from pillion.contract.errors import Refused
from pillion.input.geometry import Rect
from pillion.tree.node import ROWS, Node

_MENU_SECONDS = 1.0
_STEPPING_SECONDS = 3.0
_LABELS = ("text_field", "text", "image", "cell")
_ITEM_DEPTH = 4


@dataclass(frozen=True, slots=True)
class Option:
    """The `ref` of a pop-up button's item, whose element exists only while the menu is open."""

    button: Handle
    position: int
    name: str


def handle_of(ref: object) -> Handle:
    if not isinstance(ref, Handle):
        raise Unavailable("it is not an accessibility element")
    return ref


def apply(operation: Operation, quirks: Quirks) -> None:
    handle = handle_of(operation.node.ref)
    element = handle.element
    match operation:
        case model.Press(node):
            _press(handle, node)
        case model.Perform(_, action):
            _perform(element, action)
        case model.SetValue() | model.InsertText():
            _write(handle, operation, quirks)
        case model.SelectText(_, start, end):
            focus(element)
            _select(element, start, end)
        case model.Choose(_, entry):
            _choose(handle, entry)
        case model.Focus():
            focus(element)
        case model.Reveal():
            _reveal(handle)
        case model.ScrollPages(_, dx, dy):
            area = _scroll_area(handle)
            view, _ = _extents(area)
            _scroll(area, dx * view.width, dy * view.height)
        case _:
            raise Unavailable("macOS has no such operation")


def _write(handle: Handle, operation: model.SetValue | model.InsertText, quirks: Quirks) -> None:
    element = handle.element
    match operation:
        case model.SetValue(node, value) if node.role in ("slider", "spin_button", "scroll_bar"):
            _set_number(element, value)
        case model.SetValue(_, value):
            _check_text_writes(handle, quirks)
            # A field that isn't being edited takes the text without telling its app.
            with contextlib.suppress(Unavailable):
                focus(element)
            ax.put(element, "AXValue", vocabulary.text(value))
        case model.InsertText(_, text):
            _check_text_writes(handle, quirks)
            if is_bound(handle, quirks):
                raise Unavailable("text written to this field reads back, but the app takes only what is typed")
            focus(element)
            ax.put(element, "AXSelectedText", text)


def options(button: Handle) -> list[Node]:
    ax.perform(button.element, "AXPress")
    with _open_menu(button) as items:
        for position, item in enumerate(items):
            item.ref, item.role, item.bounds = Option(button, position, item.name), "option", None
        return items


def is_bound(handle: Handle, quirks: Quirks) -> bool:
    """Whether it is a field that only `fields.retype` can set."""
    native = quirks.bound_fields and quirks.text_writes and not handle.web
    return native and ax.get(handle.element, "AXRole") in reading.ONE_LINE


def _press(handle: Handle, node: Node) -> None:
    element = handle.element
    if node.role in ROWS and ax.settable(element, "AXSelected"):
        _select_item(element)
    elif not handle.web and node.role in _LABELS and (item := _item_around(element)) is not None:
        _select_item(item)
    elif node.role in ("text_field", "text_area"):
        focus(element)
    else:
        ax.perform(element, "AXPress")


def _item_around(label: ax.Element) -> ax.Element | None:
    """The row or icon that a click on this name or picture selects. In Finder, a file's name is a text field."""
    if "AXPress" in ax.actions(label) or ax.get(label, "AXFocused"):
        return None
    element = label
    for _ in range(_ITEM_DEPTH):
        found = ax.get_many(element, ("AXRole", "AXParent"))
        if found.get("AXRole") in ("AXRow", "AXGroup", "AXImage") and ax.settable(element, "AXSelected"):
            return element
        if (element := found.get("AXParent")) is None:
            break
    return None


def _select_item(item: ax.Element) -> None:
    """Replaces the selection where the container allows it, since selecting an item by itself may add to it."""
    container = ax.get(item, "AXParent")
    for name in ("AXSelectedRows", "AXSelectedChildren"):
        if container is not None and ax.settable(container, name):
            ax.put(container, name, [item])
            return
    ax.put(item, "AXSelected", True)


def _perform(element: ax.Element, action: str) -> None:
    if native := [native for native in ax.actions(element) if vocabulary.action_name(native) == action]:
        ax.perform(element, native[0])
    elif action in ("expand", "collapse"):
        ax.put(element, "AXDisclosing", action == "expand")
    else:
        raise Unavailable(f"it has no {action} action")


def _check_text_writes(handle: Handle, quirks: Quirks) -> None:
    if handle.web or not quirks.text_writes:
        raise Unavailable("text written here reads back, but the app never receives it")


def focus(element: ax.Element) -> None:
    if ax.get(element, "AXFocused"):
        return
    ax.put(element, "AXFocused", True)
    # A field selects all of its text on gaining the focus, and typing would then replace it.
    found = ax.get_many(element, ("AXRole", "AXValue"))
    if found.get("AXRole") in reading.ONE_LINE and isinstance(value := found.get("AXValue"), str):
        ax.try_put(element, "AXSelectedTextRange", ax.span(vocabulary.to_utf16(value, len(value)), 0))


def _select(element: ax.Element, start: int, end: int) -> None:
    value = vocabulary.text(ax.get(element, "AXValue")) or ""
    start, end = vocabulary.to_utf16(value, start), vocabulary.to_utf16(value, end)
    ax.put(element, "AXSelectedTextRange", ax.span(start, end - start))


def _set_number(element: ax.Element, value: str | float) -> None:
    try:
        goal = float(value)
    except ValueError:
        raise Refused("invalid_argument", f"this element takes a number, not {value!r}") from None
    now = ax.get(element, "AXValue")
    if ax.settable(element, "AXValue") or not isinstance(now, int | float):
        ax.put(element, "AXValue", goal)
        return
    # SwiftUI's sliders and AppKit's steppers only move by steps.
    deadline, stepped = time.monotonic() + _STEPPING_SECONDS, False
    while now != goal and time.monotonic() < deadline:
        before, rising = now, now < goal
        with after_sending(stepped):
            ax.perform(element, "AXIncrement" if rising else "AXDecrement")
        with after_sending(stepped := True):
            now = ax.get(element, "AXValue")
            if abs(goal - now) > abs(goal - before):
                ax.perform(element, "AXDecrement" if rising else "AXIncrement")
        if abs(goal - now) >= abs(goal - before):
            return


def _choose(parent: Handle, entry: Node) -> None:
    if isinstance(option := entry.ref, Option):
        ax.perform(parent.element, "AXPress")
        with after_sending(), _open_menu(parent) as items:
            if option.position >= len(items) or items[option.position].name != option.name:
                raise Refused("stale_element", "the options have changed; read the window again")
            ax.perform(handle_of(items[option.position].ref).element, "AXPress")
            items.clear()
    elif ax.get(parent.element, "AXRole") == "AXComboBox" and not parent.web:
        ax.put(parent.element, "AXValue", entry.name)
        with after_sending():
            ax.perform(parent.element, "AXConfirm")
    else:
        _press(handle_of(entry.ref), entry)


@contextlib.contextmanager
def _open_menu(button: Handle) -> Iterator[list[Node]]:
    """The items of a pop-up button that was just pressed. Cancels its menu afterwards, unless the list was emptied."""
    deadline = time.monotonic() + _MENU_SECONDS
    while not (items := reading.entries(button)) and time.monotonic() < deadline:
        time.sleep(0.02)
    empty = not items
    try:
        yield items
    finally:
        if items or empty:
            for menu in ax.elements(button.element):
                with contextlib.suppress(Unavailable):
                    ax.perform(menu, "AXCancel")


def _scroll_area(handle: Handle) -> ax.Element:
    element = handle.element
    if handle.web and ax.get(element, "AXRole") != "AXWebArea":
        raise Unavailable("a page doesn't say which of its parts scroll")
    while element is not None:
        found = ax.get_many(element, ("AXRole", "AXParent"))
        if found.get("AXRole") == "AXScrollArea":
            return element
        element = found.get("AXParent")
    raise Unavailable("it is in no scroll area")


def _extents(area: ax.Element) -> tuple[Rect, Rect]:
    contents = ax.elements(area, "AXContents")
    view, content = ax.frame_of(area), ax.frame_of(contents[0]) if contents else None
    if view is None or content is None:
        raise Unavailable("the scroll area doesn't give its size")
    return view, content


def _scroll(area: ax.Element, dx: float, dy: float) -> None:
    view, content = _extents(area)
    axes = (
        ("AXHorizontalScrollBar", dx, content.width - view.width),
        ("AXVerticalScrollBar", dy, content.height - view.height),
    )
    moves = [(ax.get(area, name), distance / room) for name, distance, room in axes if distance and room > 0]
    if not moves or any(bar is None or not ax.settable(bar, "AXValue") for bar, _ in moves):
        raise Unavailable("it has no scroll bar for that direction")
    for moved, (bar, fraction) in enumerate(moves):
        with after_sending(moved > 0):
            ax.put(bar, "AXValue", min(1.0, max(0.0, (ax.get(bar, "AXValue") or 0) + fraction)))


def _reveal(handle: Handle) -> None:
    if "AXScrollToVisible" in ax.actions(handle.element):
        ax.perform(handle.element, "AXScrollToVisible")
        return
    area, bounds = _scroll_area(handle), ax.frame_of(handle.element)
    view, _ = _extents(area)
    if bounds is None:
        raise Unavailable("it doesn't say where it is")
    if not view.contains(bounds.center):
        beside = bounds.right <= view.x or bounds.x >= view.right
        _scroll(area, bounds.center.x - view.center.x if beside else 0, bounds.center.y - view.center.y)
