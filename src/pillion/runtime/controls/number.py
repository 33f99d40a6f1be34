"""Sliders and spin buttons."""

import math

from pillion.backends.model import SetValue
from pillion.contract.errors import Refused
from pillion.runtime.actions.expectations import Expectation, value_of
from pillion.runtime.actions.keys import HarmlessKey, Steering, steer
from pillion.runtime.actions.verdict import Done
from pillion.runtime.controls.text import TextField, Way
from pillion.tree.node import Node
from pillion.tree.render import quote
from pillion.tree.values import number_in, quantity_in, same_value

_MOST_STEPS = 500
_ROUNDS = 4
_STEPS_AT_ONCE = 8
"""A browser handles waiting keys before a page's own work. React tears a page down once 50 updates are held up so."""


class Number(TextField):
    _arrows: tuple[HarmlessKey, HarmlessKey] = ("Down", "Up")
    """The keys that lower it and raise it."""

    @property
    def is_typed_in(self) -> bool:
        """One that takes only the arrow keys has no caret."""
        return "editable" in self.node.states or (self.node.role == "spin_button" and self.node.selection is not None)

    def ways(self) -> list[Way]:
        return [self.set_number, self._retype_if_editable, self.step]

    def expectation(self, value: str) -> Expectation:
        return value_of(self.action, self.target, lambda now: same_value(now, value), value)

    async def write(self, value: str) -> Done:
        number = number_in(value)
        if self.node.role == "progress_bar":
            raise Refused("disabled", f"{self.label} is read-only")
        # A browser may show any text in a number field, while the page gets none.
        takes_only_numbers = not self.is_typed_in or (self.node.kind == "input:number" and value != "")
        if number is None and takes_only_numbers:
            raise Refused("invalid_argument", f"{self.label} takes a number, not {quote(value, 80)}")
        limits = self.node.limits
        if number is not None and limits and self._shows_own_number() and not limits[0] <= number <= limits[1]:
            raise Refused("invalid_argument", f"the value must be from {limits[0]:g} to {limits[1]:g}")
        return await super().write(value)

    async def commit(self, written: Done) -> Done:
        if self.editor:
            return await super().commit(written)
        if self.is_typed_in:
            # The app has been told of the number already. Some also want to hear that the editing is over.
            await self.leave(may_click=False)
        return written

    async def set_number(self, value: str) -> bool:
        number = number_in(value)
        if number is None or not self._shows_own_number():
            return False
        # A page hears nothing of a number that is put into its field, or hears it without the field's being left.
        if self.is_typed_in and await self.action.is_in_page(self.node):
            return False
        return await self.action.ladder.operate(SetValue(self.node, number))

    async def step(self, value: str) -> bool:
        """By the arrow keys. The first key tells how large a step is."""
        goal = number_in(value)
        # The app may yet take what was typed, and steps would then be added to that.
        if goal is None or (self.editor and "editable" in self.node.states) or await self._number() is None:
            return False
        keys = await steer(self.action, self.target)
        size = await self._move(keys, goal, 0)
        if not size and self.node.role == "slider":
            self._arrows = ("Left", "Right")
            size = await self._move(keys, goal, 0)
        for _ in range(_ROUNDS if size else 0):
            if not await self._move(keys, goal, size):
                break
        return True

    async def _move(self, keys: Steering, goal: float, size: float) -> float:
        """Takes as many steps of this size as lead to the goal, or one if it is unknown. Gives how far that went."""
        start = await self._number()
        if start is None or math.isclose(start, goal) or abs(goal - start) < size / 2:
            return 0
        times = min(round(abs(goal - start) / size), _MOST_STEPS) if size else 1
        lowering, raising = self._arrows
        at_once = _STEPS_AT_ONCE if await self.action.is_in_page(self.node) else _MOST_STEPS
        reached = start
        for done in range(0, times, at_once):
            count = min(at_once, times - done)
            await keys.press(raising if goal > start else lowering, times=count)
            now = await self._await_move(reached, math.copysign(count * size, goal - start))
            if now is None:
                return 0
            if now == reached:
                break
            reached = now
        if (reached - start) * (goal - start) < 0:
            # It runs the other way, as in a language that is written from the right.
            self._arrows = raising, lowering
        return abs(reached - start)

    async def _await_move(self, start: float, distance: float) -> float | None:
        """Gives the number once it has gone that far, or has stopped. With a distance of 0, any move will do."""

        def has_moved(now: Node) -> bool:
            number = quantity_in(now.value)
            return number is not None and (math.isclose(number, start + distance) if distance else number != start)

        reached: float | None = start
        # A busy app may still be working through the keys, and more of them would overshoot.
        while not await self.action.reads_back(self.node, has_moved):
            earlier, reached = reached, await self._number()
            if reached == earlier:
                break
        return await self._number()

    async def _retype_if_editable(self, value: str) -> bool:
        return self.is_typed_in and await self.retype(value)

    async def _number(self) -> float | None:
        return quantity_in((await self.action.inspect(self.node)).value)

    def _shows_own_number(self) -> bool:
        """The number behind a field that shows a unit may be in another unit, or lack its decimal point."""
        return not self.is_typed_in or not self.node.value or number_in(self.node.value) is not None
