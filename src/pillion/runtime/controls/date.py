"""Date and time fields. They take ISO values, whatever order the locale shows."""

import re

from pillion.backends.model import Focus, SelectText
from pillion.contract.errors import PillionError, Refused
from pillion.input.gestures import Text
from pillion.runtime.actions.expectations import Expectation, value_of
from pillion.runtime.actions.keys import edit
from pillion.runtime.actions.verdict import Done
from pillion.runtime.controls.text import TextField, Way
from pillion.runtime.waiting import REACTION_SECONDS
from pillion.tree.dates import Order, in_form_of, is_date_or_time, is_same_but_for_zeros, order_of
from pillion.tree.node import Node, Segment
from pillion.tree.render import quote
from pillion.tree.values import iso_example, iso_form, with_iso

_PART = re.compile(r"\d+|[^\W\d]+")


class SegmentedDate(TextField):
    """Each part is an element of its own, and is typed by itself."""

    async def write(self, value: str) -> Done:
        self.refuse_if_read_only()
        segments = self.node.segments
        wanted = with_iso(segments, value) if value else [segment._replace(number=None) for segment in segments]
        if wanted is None:
            raise Refused("invalid_argument", f"{self.label} takes a real value of the form {iso_example(segments)}")
        await self.action.ladder.require(Text("1"))
        expected = value_of(self.action, self.target, lambda now: now.value == iso_form(wanted), None)
        for place, segment in enumerate(wanted):
            await self._write_part(place, segment)
        return Done(f"set {self.label}", expected)

    async def _write_part(self, place: int, segment: Segment) -> None:
        action = self.action

        def holds(now: Node) -> bool:
            return bool(now.segments) and now.segments[place].number == segment.number

        if holds(await action.inspect(self.node)):
            return
        part = Node(segment.ref, "spin_button")
        was_asked = await action.ladder.operate(Focus(part))
        if not (was_asked and await action.reads_back(part, lambda now: "focused" in now.states, REACTION_SECONDS)):
            raise Refused("unsupported", f"the {segment.unit} of {self.label} did not take the focus")
        await self.refresh()
        self.editor = await edit(action, self.target)
        if segment.number is None:
            await self.editor.delete()
        elif segment.unit == "half":
            # From empty, the first key gives the morning.
            await self.editor.press("Up")
            if not await action.reads_back(self.node, holds, REACTION_SECONDS):
                await self.editor.press("Up")
        else:
            await self.editor.type(f"{segment.number:0{4 if segment.unit == 'year' else 2}}")
        # A request for the focus can overtake keys, which would then go to the next part.
        await action.reads_back(self.node, holds)


class SpinDate(TextField):
    """A spin button whose text is a date or a time. It takes an ISO value, or one in its own form."""

    def ways(self) -> list[Way]:
        return [self._type_parts]

    def expectation(self, value: str) -> Expectation:
        return value_of(self.action, self.target, lambda now: is_same_but_for_zeros(now.value or "", value), None)

    async def write(self, value: str) -> Done:
        self.refuse_if_read_only()
        shown = self.node.value or ""
        if in_form_of(shown, value, "ymd") is None:
            if not is_date_or_time(value):
                raise Refused("invalid_argument", f"{self.label} takes an ISO value, or one like {quote(shown, 40)}")
            return await super().write(value)
        order = order_of(shown) or await self._probe_order()
        return await super().write(in_form_of(shown, value, order) or value)

    async def _type_parts(self, value: str) -> bool:
        """Its select-all takes only one part, so each is selected and typed by itself."""
        wanted = _PART.findall(value)
        if len(wanted) != len(_PART.findall(self.node.value or "")):
            raise Refused("invalid_argument", f"{self.label} takes a value like {quote(self.node.value or '', 40)}")
        # A day that its old month doesn't have is taken only in the second round.
        for _ in range(2):
            for place, text in enumerate(wanted):
                await self._type_part(place, text)
        return True

    async def _type_part(self, place: int, text: str) -> bool:
        """Whether the part has the text then."""

        def holds(now: Node) -> bool:
            return is_same_but_for_zeros("".join(_PART.findall(now.value or "")[place : place + 1]), text)

        now = await self.action.inspect(self.node)
        if holds(now):
            return True
        self.editor = self.editor or await edit(self.action, self.target)
        span = list(_PART.finditer(now.value or ""))[place].span()
        if not await self.action.ladder.operate(SelectText(self.node, *span)):
            raise self.action.ladder.no_route()
        await self.editor.type(text)
        return await self.action.reads_back(self.node, holds, REACTION_SECONDS)

    async def _probe_order(self) -> Order:
        """Only a day can be 28."""
        if await self._type_part(0, "28"):
            return "dmy"
        first = _PART.findall((await self.action.inspect(self.node)).value or "")[0]
        if first.lstrip("0") not in ("2", "8"):
            raise PillionError("mismatch", f"{self.label} doesn't tell its day from its month")
        return "mdy"
