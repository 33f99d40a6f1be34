"""Each semantic operation, by the control pattern that does it."""

import contextlib
from collections.abc import Callable
from functools import partial
from typing import Any

from pillion.backends import model
from pillion.backends.windows.accessibility import text_ranges
from pillion.backends.windows.accessibility.element import MAX_DEPTH, unsupported
from pillion.backends.windows.accessibility.uia import Client
from pillion.backends.windows.win32 import com, encoding
from pillion.contract.errors import Refused
from pillion.tree.node import CELLS, ROWS, Node

_NO_SCROLL = -1.0


def apply(client: Client, element: Any, operation: model.Operation) -> None:
    need = partial(_pattern, client, element)
    match operation:
        case model.Press(node) | model.Choose(_, node):
            _press(client, element, node)
        case model.Perform(_, action):
            _perform(need, action)
        case model.SetValue(_, str(text)):
            need("Value").SetValue(text)
        case model.SetValue(_, number):
            _set_number(need("RangeValue"), float(number))
        case model.InsertText(node, text):
            _insert(client, element, need("Value"), node, text)
        case model.SelectText(_, start, end):
            text_ranges.select(client.names, need("Text"), start, end)
        case model.Reveal():
            need("ScrollItem").ScrollIntoView()
        case model.ScrollPages(_, dx, dy):
            _scroll(client, element, dx, dy)
        case _:
            raise unsupported()


def _pattern(client: Client, element: Any, name: str) -> Any:
    if (pattern := client.pattern(element, name)) is None:
        raise unsupported()
    return pattern


def _perform(need: Callable[[str], Any], action: str) -> None:
    match action:
        case "expand":
            need("ExpandCollapse").Expand()
        case "collapse":
            need("ExpandCollapse").Collapse()
        case "open":
            need("Invoke").Invoke()
        case "increment" | "decrement":
            ranged = need("RangeValue")
            step = (ranged.CurrentSmallChange or 1) * (1 if action == "increment" else -1)
            ranged.SetValue(min(max(ranged.CurrentValue + step, ranged.CurrentMinimum), ranged.CurrentMaximum))
        case _:
            raise unsupported()


def _set_number(ranged: Any, number: float) -> None:
    if not ranged.CurrentMinimum <= number <= ranged.CurrentMaximum:
        raise Refused("invalid_argument", f"it goes from {ranged.CurrentMinimum:g} to {ranged.CurrentMaximum:g}")
    ranged.SetValue(number)


def _press(client: Client, element: Any, node: Node) -> None:
    order = ["Toggle", "Invoke", "SelectionItem", "ExpandCollapse"]
    if node.role in ROWS | CELLS | {"option", "tab", "radio"}:
        # Invoking a row is a double click.
        order = ["SelectionItem", "Invoke", "Toggle"]
    elif node.role in ("menu", "combo_box"):
        order = ["ExpandCollapse", "Invoke"]
    elif node.role == "menu_item":
        # Toggling changes the mark without running the command.
        order = ["Invoke", "Toggle", "SelectionItem"]
    for name in order:
        if (pattern := client.pattern(element, name)) is not None:
            expansion = "Collapse" if "expanded" in node.states else "Expand"
            try:
                getattr(pattern, {"SelectionItem": "Select", "ExpandCollapse": expansion}.get(name, name))()
            except com.Error as error:
                # The element answered a moment ago. If it has gone now, the press is what did that.
                if com.code(error) not in com.GONE:
                    raise
            return
    raise unsupported()


def _insert(client: Client, element: Any, value: Any, node: Node, text: str) -> None:
    """UI Automation can only replace the whole value, which would strip a document of its formatting."""
    if "secure" in node.states or (node.role == "text_area" and node.value):
        raise model.Unavailable("UI Automation can't add to this text, only replace it with set_value")
    old, spans = encoding.with_lf(value.CurrentValue or ""), client.pattern(element, "Text")
    start, end = (spans and text_ranges.selection(client.names, spans)) or (len(old), len(old))
    value.SetValue(old[:start] + text + old[end:])
    if spans:
        # The text is in, so a caret that can't be placed must not make the runtime type it again.
        with contextlib.suppress(model.Unavailable, com.Error):
            text_ranges.select(client.names, spans, start + len(text), start + len(text))


def _scroll(client: Client, element: Any, dx: float, dy: float) -> None:
    for _ in range(MAX_DEPTH):
        area = client.pattern(element, "Scroll")
        if area and (area.CurrentVerticallyScrollable if dy else area.CurrentHorizontallyScrollable):
            view = area.CurrentVerticalViewSize if dy else area.CurrentHorizontalViewSize
            now = area.CurrentVerticalScrollPercent if dy else area.CurrentHorizontalScrollPercent
            # The position is a percentage of what is hidden, and the view one of the whole.
            goal = min(max(now + (dy or dx) * 90 * view / max(100 - view, 0.01), 0.0), 100.0)
            area.SetScrollPercent(*((_NO_SCROLL, goal) if dy else (goal, _NO_SCROLL)))
            return
        if not (element := client.parent(element)):
            break
    raise model.Unavailable("nothing around the element scrolls that way")
