"""Tells an action's effect on a tree from the changes that would have come anyway."""

import asyncio
from collections.abc import Hashable

from pillion.runtime.views import View
from pillion.tree.diff import diff
from pillion.tree.node import Node
from pillion.tree.outline import Item, unfocused
from pillion.tree.ticks import Changed, identities

TICK_SECONDS = 1.15
"""An element that has not changed for this long is no clock."""
_UPDATE_SECONDS = 0.3
"""An effect may come in several steps within this time."""


class Effects:
    """Owns what one action learns of a window's restless elements, and adds it to the window's `view`.

    If all that changed is digits, or elements that had changed before the action, it may be a clock. Such elements are
    suspects until they have stayed as they are for `TICK_SECONDS`, or have changed again.
    """

    def __init__(self, view: View, start: list[Item], started_at: float | None, clicked: Node | None) -> None:
        """`started_at` is None if the window was not read before the action, so that `start` may be old."""
        self._view, self._clicked = view, clicked
        self._unprompted = (
            {own for own, _, _ in identities(view.items, diff(view.items, start))} if view.items else set()
        )
        self._was_still = view.items is not None and started_at is not None and started_at - view.read_at > TICK_SECONDS
        if self._was_still:
            view.restless &= self._unprompted
        self._suspects: dict[Hashable, tuple[float, str]] = {}

    def between(self, earlier: list[Item], later: list[Item]) -> bool:
        """Whether something changed that is certainly an effect."""
        return any(not self._is_suspect(own, ticks) for own, ticks, _ in self._changes(earlier, later))

    def note(self, start: list[Item], items: list[Item]) -> None:
        """Takes each read after the action. A suspect that shows a second new text, late enough, is restless."""
        now = asyncio.get_running_loop().time()
        for own, ticks, text in self._changes(start, items):
            if self._is_suspect(own, ticks) and text is not None:
                since, first = self._suspects.setdefault(own, (now, text))
                if text != first and now > since + _UPDATE_SECONDS:
                    self._view.restless.add(own)
                    del self._suspects[own]

    @property
    def undecided(self) -> bool:
        return bool(self._suspects)

    def suspect_was_effect(self) -> bool:
        now = asyncio.get_running_loop().time()
        steady = {own for own, (since, _) in self._suspects.items() if now > since + TICK_SECONDS}
        self._view.steady |= steady
        return bool(steady)

    def _is_suspect(self, own: Hashable, ticks: bool) -> bool:
        return own not in self._view.steady and (own in self._unprompted or (ticks and not self._was_still))

    def _changes(self, earlier: list[Item], later: list[Item]) -> list[Changed]:
        if not diff(earlier, later):
            return []
        earlier, later = self._unfocused(earlier), self._unfocused(later)
        return [change for change in identities(earlier, diff(earlier, later)) if change[0] not in self._view.restless]

    def _unfocused(self, items: list[Item]) -> list[Item]:
        """Any click moves the focus, to its button or to the page. That shows nothing of what the button does."""
        clicked = self._clicked

        def follows_click(node: Node) -> bool:
            return bool(clicked and "focused" in node.states and (node.ref == clicked.ref or node.role == "document"))

        return [unfocused(item) if follows_click(item.node) else item for item in items]
