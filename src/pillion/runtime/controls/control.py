"""What all controls share. By itself it is a button: something to press, with no value."""

from dataclasses import replace

from pillion.contract.errors import Refused
from pillion.input.gestures import Keys
from pillion.input.keys import Chord
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.actions.focus import focus
from pillion.runtime.actions.keys import AgentKeys
from pillion.runtime.actions.pressing import press
from pillion.runtime.actions.settling import Aftermath
from pillion.runtime.actions.verdict import Done, secured
from pillion.runtime.controls.row import no_other_row
from pillion.tree.node import CELLS, FIELDS, ROWS, Node

_FOCUSED_BY_CLICK = FIELDS | ROWS | CELLS | {"canvas", "terminal", "document", "table", "slider"}


class Control:
    """Owns one target during one action. It acts, and says what must hold; it never judges."""

    def __init__(self, action: Action, target: Target) -> None:
        self.action = action
        self.target = target

    @property
    def node(self) -> Node:
        return self.target.element

    @property
    def label(self) -> str:
        return self.target.label

    async def click(self) -> Done:
        await self.prepare_for_pointer()
        await self.action.observer.baseline()
        expected = await no_other_row(self.action, self.target)
        await press(self.action, self.target)
        node = self.target.node
        opens_window = node is not None and self.action.traits.leads_to_dialog(node)
        return Done(f"clicked {self.label}", expected, replace(self.after_click(), opens_window=opens_window))

    def after_click(self) -> Aftermath:
        node = self.target.node
        return Aftermath(opens_menu=True, clicked=node if node and node.role not in _FOCUSED_BY_CLICK else None)

    async def prepare_for_pointer(self) -> None:
        """For a control that doesn't come into view when it is merely asked to."""

    async def write(self, value: str) -> Done:
        """Puts the value in. `commit` or `submit` follows."""
        raise Refused("unsupported", f"{self.label} has no value to set; use click, or type_text")

    async def commit(self, written: Done) -> Done:
        """Ends the edit, as a person does by going on to something else."""
        return written

    async def admit_submit(self) -> None:
        """Refuses, or asks for approval, before anything is written."""
        await self.action.ladder.require(Keys(Chord("Return")))
        if self.target.node:
            await self.action.call.risky_input.admit_return_in(self.action.window, self.node)

    async def submit(self, written: Done) -> Done:
        """Ends the edit with the Return that the agent asked for."""
        expected = written.expected and await secured(self.action, written.expected)
        if self.target.item:
            await self.refresh()
            await focus(self.action, self.target)
        await self.action.observer.new_baseline()
        await AgentKeys(self.action).submit()
        return Done(f"{written.summary}, and pressed Return", expected, Aftermath(has_more_effects=True))

    async def refresh(self) -> None:
        assert self.target.item is not None
        self.target.item = await self.action.finder.refreshed(self.target.item)

    def refuse_if_read_only(self) -> None:
        if self.target.node and "readonly" in self.node.states:
            raise Refused("disabled", f"{self.label} is read-only")
