"""Date and time fields that are made of parts. They take ISO values, whatever order the locale shows."""

from pillion.backends.model import Focus
from pillion.contract.errors import Refused
from pillion.input.gestures import Text
from pillion.runtime.actions.expectations import value_of
from pillion.runtime.actions.keys import edit
from pillion.runtime.actions.verdict import Done
from pillion.runtime.controls.text import TextField
from pillion.runtime.waiting import REACTION_SECONDS
from pillion.tree.node import Node, Segment
from pillion.tree.values import iso_example, iso_form, with_iso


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
