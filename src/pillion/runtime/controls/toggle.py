"""Controls that a click turns on or off: check boxes, switches, radio buttons and tabs."""

from dataclasses import replace

from pillion.contract.errors import Refused
from pillion.runtime.actions.expectations import state_of
from pillion.runtime.actions.pressing import press
from pillion.runtime.actions.verdict import Done
from pillion.runtime.controls.control import Control
from pillion.tree.node import Node
from pillion.tree.query import folded
from pillion.tree.render import quote
from pillion.tree.values import TRUTHS

_MARKS = frozenset({"checked", "mixed"})


class Toggle(Control):
    def is_clicked(self, before: Node, now: Node) -> bool:
        """Whether it has the state that a click is meant to bring about."""
        return now.states & _MARKS != before.states & _MARKS

    async def click(self) -> Done:
        before = self.node
        # A state that was there before proves nothing until the app has had time to react, perhaps by clearing it.
        held_before = self.is_clicked(before, before)
        if held_before:
            await self.action.observer.baseline()
        expected = state_of(self.action, self.target, lambda now: self.is_clicked(before, now), is_required=False)
        await press(self.action, self.target)
        return Done(f"clicked {self.label}", expected, replace(self.after_click(), has_more_effects=held_before))

    async def write(self, value: str) -> Done:
        wanted = self.truth_of(value)
        expected = state_of(self.action, self.target, lambda now: now.states & _MARKS == _marks(wanted))
        if "mixed" in self.node.states:
            # This press only leaves the third state, for whichever of the two the app chooses.
            await press(self.action, self.target)
            if not await self.action.reads_back(self.node, lambda now: "mixed" not in now.states):
                return Done(f"set {self.label}", expected)
            await self.refresh()
        if ("checked" in self.node.states) != wanted:
            await press(self.action, self.target)
        return Done(f"set {self.label}", expected)

    def truth_of(self, value: str) -> bool:
        wanted = TRUTHS.get(folded(value))
        if wanted is None:
            raise Refused("invalid_argument", f"{self.label} takes true or false, not {quote(value, 80)}")
        return wanted


class Radio(Toggle):
    def is_clicked(self, before: Node, now: Node) -> bool:
        return "checked" in now.states

    def truth_of(self, value: str) -> bool:
        wanted = super().truth_of(value)
        if not wanted and "checked" in self.node.states:
            raise Refused("invalid_argument", "a radio button is turned off by setting another of its group")
        return wanted


class Tab(Toggle):
    def is_clicked(self, before: Node, now: Node) -> bool:
        return "selected" in now.states

    async def write(self, value: str) -> Done:
        return await Control.write(self, value)


def _marks(is_on: bool) -> set[str]:
    return {"checked"} if is_on else set()
