"""What opens and closes: a tree's branch, a group of rows, a disclosure button."""

from contextlib import suppress
from typing import Literal

from pillion.backends.model import Perform
from pillion.contract.errors import Refused
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.actions.expectations import state_of
from pillion.runtime.actions.keys import steer
from pillion.runtime.actions.pressing import click_on, press
from pillion.runtime.actions.settling import Aftermath
from pillion.runtime.actions.verdict import Done, comes_true
from pillion.runtime.controls.control import Control
from pillion.runtime.waiting import REACTION_SECONDS
from pillion.tree.node import CELLS, ROWS, Node, State
from pillion.tree.outline import Item, below

Folding = Literal["expand", "collapse"]
_STATE_AFTER: dict[Folding, State] = {"expand": "expanded", "collapse": "collapsed"}
_WIDEST_ARROW = 40


class Branch(Control):
    async def fold(self, folding: Folding) -> Done:
        action = self.action
        state = _STATE_AFTER[folding]
        expected = state_of(action, self.target, lambda now: state in now.states)
        is_row = self.node.role in ROWS | CELLS
        # A click on a row selects it, or follows its link. It is the arrow beside it that opens it.
        ways = [self._by_own_action, self._by_arrow_key, self._by_arrow] if is_row else [self._by_one_press]
        if state not in self.node.states:
            for way in ways:
                if await way(folding) and await comes_true(action, expected, REACTION_SECONDS):
                    break
            if not action.call.delivery.acted:
                raise action.ladder.no_route()
        return Done(f"performed {folding} on {self.label}", expected, Aftermath(has_more_effects=is_row))

    async def _by_one_press(self, folding: Folding) -> bool:
        if not await self._by_own_action(folding):
            await press(self.action, self.target)
        return True

    async def _by_own_action(self, folding: Folding) -> bool:
        is_true = self.action.traits.has_true_press(self.node)
        return is_true and await self.action.ladder.operate(Perform(self.node, folding))

    async def _by_arrow_key(self, folding: Folding) -> bool:
        try:
            keys = await steer(self.action, self.target, may_click=not await self.action.is_in_page(self.node))
        except Refused as refusal:
            if refusal.code not in ("unsupported", "background_unavailable"):
                raise
            return False
        await keys.press("Right" if folding == "expand" else "Left")
        return True

    async def _by_arrow(self, folding: Folding) -> bool:
        arrow = await _arrow_of(self.action, self.node)
        if arrow:
            await click_on(self.action, arrow)
        return arrow is not None


async def branch_of(action: Action, target: Target) -> Target:
    """A branch's own text, link or cell stands for it. A leaf doesn't stand for its parent."""
    node = target.element
    if node.is_foldable or node.role in ROWS:
        return target
    for holder in await action.holders(node):
        if holder.is_foldable and holder.role in ROWS | CELLS:
            return await action.inspected(Item(holder, 0))
        if holder.role in ROWS:
            break
    return target


async def _arrow_of(action: Action, row: Node) -> Target | None:
    """The row's first element, if that is a small picture or button before its text."""
    inside: list[Item] = [item for item in below((await action.snapshot()).items, row) if not item.node.children]
    if not inside or inside[0].node.role not in ("image", "button", "group"):
        return None
    with suppress(Refused):
        arrow = await action.inspected(inside[0])
        bounds = arrow.element.bounds
        return arrow if bounds and bounds.width <= _WIDEST_ARROW else None
    return None
