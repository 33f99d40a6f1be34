"""The entries that a page offers below a field, where no role says that they belong to it."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from pillion.contract.errors import Refused
from pillion.input.geometry import Rect
from pillion.policy.controls import sounds_risky
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.actions.settling import SUGGESTION_SECONDS
from pillion.runtime.actions.verdict import Done
from pillion.runtime.controls.drawn_list import DrawnList
from pillion.runtime.controls.shown_option import after_choice, showing
from pillion.runtime.waiting import found, until
from pillion.tree.node import Node
from pillion.tree.outline import Item, above, below, position

_MOST_NAMESAKES = 3
_MOST_FOLLOWERS = 6
_GAP = 40


class BareSuggestions:
    """Owns the knowledge of what was there before the field was typed in."""

    def __init__(self, action: Action, field: Target) -> None:
        self._action = action
        self._field = field
        self._known = {item.key for item in action.finder.known}

    async def find(self, text: str, items: list[Item]) -> Node | None:
        """The entry with this text that has appeared just below the field."""
        news = [item.node for item in items if item.key not in self._known and item.node.ref is not None]
        namesakes = [node for node in news if text and node.name == text and _box_of(items, node)]
        for node in namesakes[:_MOST_NAMESAKES]:
            bounds = await self._bounds(node)
            if bounds and self._field.element.bounds and _hangs_below(bounds, self._field.element.bounds):
                return replace(node, bounds=bounds)
        return None

    async def choose(self, text: str) -> Done | None:
        """Only an entry that lies over the page is clicked. Any other may be a row of a list that the field filters."""
        if not text or sounds_risky(text):
            return None
        action = self._action
        items: list[Item] = []

        async def search() -> Node | None:
            nonlocal items
            items = (await action.snapshot()).items
            return await self.find(text, items)

        # A widget may wait for a pause in the typing. A plain field is not held up for that.
        is_in_widget = any("clickable" in holder.states for holder in (await action.holders(self._field.element))[:1])
        patience = SUGGESTION_SECONDS if is_in_widget else 0
        entry = await found(search, patience, action.observer.wake)
        # Its list may still be sliding open.
        if entry is None or entry.url or not await until(partial(self._lies_over_page, items, entry), patience):
            return None
        expected = showing(self._action, self._field, text)
        drawn = DrawnList(self._action, self._field, text)
        drawn.popups.note([entry])
        await drawn.choose(entry)
        return Done(f"set {self._field.label}", await after_choice(drawn, entry, expected))

    async def _lies_over_page(self, items: list[Item], entry: Node) -> bool:
        box = _box_of(items, entry)
        area = await self._bounds(box) if box else None
        start = position(items, self._field.element)
        if box is None or area is None or start is None:
            return False
        own = {box.ref, *(item.node.ref for item in below(items, box))}
        leaves = [item for item in items[start + 1 :] if item.key in self._known and not item.node.children]
        for item in [item for item in leaves if item.node.ref not in own][:_MOST_FOLLOWERS]:
            bounds = await self._bounds(item.node)
            if bounds and bounds.overlap(area):
                return True
        return False

    async def _bounds(self, node: Node) -> Rect | None:
        with suppress(Refused):
            return (await self._action.inspect(node)).bounds
        return None


def _box_of(items: list[Item], node: Node) -> Node | None:
    """What takes the clicks on an entry: itself, or the list that it is in."""
    if node.role == "list_item" or node.is_control:
        return node
    return next((holder for holder in above(items, node)[:1] if "clickable" in holder.states), None)


def _hangs_below(entry: Rect, field: Rect) -> bool:
    return field.x <= entry.center.x < field.right and 0 <= entry.y - field.bottom <= _GAP
