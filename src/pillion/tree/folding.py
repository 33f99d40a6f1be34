"""Shortens a listing by folding what says little. A folded element keeps its index, and a query still finds it."""

from collections.abc import Callable
from dataclasses import replace

from pillion.tree.node import FIELDS, Node
from pillion.tree.outline import Item, subtree

_LEAST_FOLDED = 4
_LEAST_SUMMARISED = 20
_LARGEST_SWATCH = 56


def folded_away(items: list[Item], was_shown: Callable[[Item], bool]) -> list[Item]:
    """Folds the unchanged controls of toolbars, empty tables, and palettes."""
    result, at, page_depth = list(items), 0, None
    while at < len(items):
        node, depth = items[at].node, items[at].depth
        page_depth = page_depth if page_depth is not None and depth > page_depth else depth if node.url else None
        is_bar = node.role in ("toolbar", "menu_bar") and page_depth is None
        inside = subtree(items, at)[1:] if is_bar or node.role in ("table", "list", "group") else []
        if is_bar:
            # A field's value is worth its line, and an item stays if anything below it has changed.
            hidden = [
                place
                for place in range(len(inside))
                if all(was_shown(own) and own.node.role not in (*FIELDS, "tab") for own in subtree(inside, place))
            ]
            summary = f"{len(hidden)} controls as before" if len(hidden) >= _LEAST_FOLDED else ""
        else:
            summary = _summary(node, [item.node for item in inside]) if len(inside) >= _LEAST_SUMMARISED else ""
            hidden = [
                place
                for place, item in enumerate(inside)
                if not item.node.states & {"focused", "selected", "checked"} or item.line is not None
            ]
        if summary:
            result[at] = replace(items[at], summary=summary)
            for place in hidden:
                result[at + 1 + place] = replace(inside[place], folded=True)
        at += 1 + (len(inside) if summary else 0)
    return result


def mostly_disabled(items: list[Item]) -> set[int]:
    """The positions of the disabled buttons, if there are many and few others, as behind a dialog."""
    buttons = [at for at, item in enumerate(items) if item.node.role in ("button", "toggle_button") and not item.folded]
    disabled = {at for at in buttons if "disabled" in items[at].node.states and not items[at].node.children}
    return disabled if len(disabled) >= max(_LEAST_SUMMARISED, 0.75 * len(buttons)) else set()


def _summary(holder: Node, below: list[Node]) -> str:
    if holder.role == "table":
        cells = [node for node in below if node.role != "row"]
        is_empty = all(node.role == "cell" and not (node.name if node.value is None else node.value) for node in cells)
        return f"{len(cells)} empty cells" if is_empty else ""
    first = below[0]
    is_swatch = first.bounds and max(first.bounds[2:]) <= _LARGEST_SWATCH and first.role in ("list_item", "radio")
    alike = sum(node.role == first.role and not node.children for node in below)
    return f"a palette of {alike}; click one by its name" if is_swatch and alike == len(below) else ""
