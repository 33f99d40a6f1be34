"""Java's Swing."""

from pillion.backends.model import Perform
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.apps.profile import Profile
from pillion.runtime.controls.cell import GridCell
from pillion.runtime.controls.control import Control
from pillion.runtime.controls.text import fill
from pillion.tree.node import Node


class Swing(Profile):
    only_announces_focus = True

    async def better_kind(self, action: Action, node: Node, kind: type[Control]) -> type[Control]:
        return _TableCell if kind is GridCell else await super().better_kind(action, node, kind)


class _TableCell(GridCell):
    async def enter(self, editor: Target, value: str) -> None:
        """In the background the editor never says that it has the focus, so it gets no keys."""
        await fill(self.action, editor, value)
        if not await self.action.ladder.operate(Perform(editor.element, "notify_field_accept")):
            raise self.action.ladder.no_route()
