"""What a page's own class names tell of an element that has no role."""

import re

from pillion.tree.node import Node

_DROP_DOWNS = frozenset({"dropdown", "select", "combo", "combobox", "picker"})
_OTHER_PARTS = frozenset({"item", "option", "menu", "list", "label", "header", "title", "all"})


def is_marked_as_drop_down(node: Node) -> bool:
    """Whether an inspected element is the closed face of a drop-down, as `select__value` or `dropdownToggle` is."""
    for name in node.classes.split():
        words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+", name)}
        # Utility classes such as select-none are about selecting text.
        if words & _DROP_DOWNS and not words & _OTHER_PARTS and name not in ("select-none", "select-text"):
            return True
    return False
