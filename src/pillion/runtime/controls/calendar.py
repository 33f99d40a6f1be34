"""A date that is picked in the calendar that a page's control opens."""

from collections.abc import Collection
from contextlib import suppress
from datetime import date

from pillion.contract.errors import PillionError, Refused
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.actions.expectations import MET, Expectation, Finding, Follower, unmet
from pillion.runtime.actions.keys import steer
from pillion.runtime.actions.pressing import click_or_press, press
from pillion.runtime.actions.scrolling import wait_until_placed, wait_until_still
from pillion.runtime.actions.verdict import Done
from pillion.runtime.controls.choice import DropDown, options_of
from pillion.runtime.controls.control import Control
from pillion.runtime.controls.number import Number
from pillion.runtime.controls.popup import ENTRY_ROLES, Popups, entry_target
from pillion.runtime.controls.text import TextField
from pillion.runtime.waiting import REACTION_SECONDS, READ_BACK_SECONDS, found, poll
from pillion.tree.calendars import Sheet, day_in, next_turner, sheet_of
from pillion.tree.dates import MONTHS_IN_YEAR, days_meant, iso_day
from pillion.tree.node import Node
from pillion.tree.outline import Item, below
from pillion.tree.render import quote

_LOCAL_FORMS = ("%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y")
_TURNING_SECONDS = 25
_MOST_PRESSES = 60
"""How often a button is pressed before the calendar is read again."""


class CalendarField(Control):
    """A read-only field, or any other control, whose date may be picked."""

    def __init__(self, action: Action, target: Target) -> None:
        super().__init__(action, target)
        self._popups = Popups(action)
        self._before: set[object] = set()

    async def write(self, value: str) -> Done:
        if picked := await self.pick(value):
            return picked
        raise Refused("disabled", f"{self.label} is read-only, and showed no calendar whose month can be read")

    async def pick(self, value: str, opened: Collection[object] = ()) -> Done | None:
        """None if the value is no day in ISO form, or if no calendar opens. Whatever else opened is closed again.

        `opened` has the refs of a calendar that is open already.
        """
        day = iso_day(value)
        if day is None:
            return None
        await self.refresh()
        expected = self._showing(day)
        self._before = {item.node.ref for item in (await self.action.snapshot(whole=True)).items}.difference(opened)
        try:
            sheet = await (self._next_sheet(None, 0) if opened else self._open())
            if sheet:
                await self._click_day(day, await self._go_to(day, sheet))
        except PillionError:
            await self._popups.close()
            raise
        if sheet is None or not await self._popups.closes_by_itself():
            await self._popups.close()
        return Done(f"set {self.label}", expected) if sheet else None

    async def _open(self) -> Sheet | None:
        action = self.action
        await self._popups.expect(self.target)
        await click_or_press(action, self.target)
        sheet = await self._next_sheet(None, READ_BACK_SECONDS)
        if sheet is None and self.node.has_popup and not await self._entries():
            with suppress(Refused):
                await (await steer(action, self.target, may_click=False)).press("Down", "alt")
                sheet = await self._next_sheet(None, READ_BACK_SECONDS)
        if sheet is None:
            self._popups.note(await self._entries())
        return sheet

    async def _entries(self) -> list[Node]:
        return [item.node for item in await self._popups.news() if item.node.role in ENTRY_ROLES]

    async def _go_to(self, day: date, sheet: Sheet) -> Sheet:
        if "editable" in self.node.states and _is_far(day, sheet):
            sheet = await self._type_towards(day, sheet)
        await wait_until_placed(self.action, sheet.days[sheet.month])
        if sheet.year_field and sheet.month.year != day.year:
            await Number(self.action, await self._target_of(sheet.year_field)).write(str(day.year))
            sheet = await self._after_turning(sheet)
        if sheet.month_choice and not sheet.turners and sheet.month.month != day.month:
            months = await options_of(self.action, sheet.month_choice)
            if len(months) == MONTHS_IN_YEAR:
                await DropDown(self.action, await self._target_of(sheet.month_choice)).write(months[day.month - 1].name)
                sheet = await self._after_turning(sheet)
        sheet = await self._turn_to(day, sheet)
        if day not in sheet.days:
            raise Refused("not_found", f"the calendar of {self.label} went only as far as {sheet.month:%Y-%m}")
        return sheet

    async def _type_towards(self, day: date, sheet: Sheet) -> Sheet:
        """A calendar opens at its field's month, and so tells whether the field has understood a form."""
        for form in _LOCAL_FORMS:
            await self._popups.close()
            await self.refresh()
            field = TextField(self.action, self.target)
            await field.retype(day.strftime(form))
            await field.leave()
            await wait_until_still(self.action.call, self.action.window)
            await self.refresh()
            reopened = await self._next_sheet(None, 0) or await self._open()
            if reopened is None:
                raise Refused("not_found", f"the calendar of {self.label} did not open again")
            sheet = reopened
            if day in sheet.days:
                break
        return sheet

    async def _turn_to(self, day: date, sheet: Sheet) -> Sheet:
        """A button's first press shows how far it turns the calendar."""
        moves: dict[int, int] = {}
        most_presses = _MOST_PRESSES
        async for _ in poll(_TURNING_SECONDS):
            months = sheet.months_to(day)
            place = next_turner(moves, len(sheet.turners), months) if months else None
            if place is None or place >= len(sheet.turners):
                break
            times = min(round(months / moves[place]), most_presses) if place in moves else 1
            turned = await self._turn(sheet, sheet.turners[place], times, moves.get(place, 0))
            if place not in moves or turned.month == sheet.month:
                moves[place] = sheet.months_to(turned.month)
            elif (heeded := sheet.months_to(turned.month) // moves[place]) < times:
                most_presses = max(heeded, 1)
            sheet = turned
        return sheet

    async def _turn(self, sheet: Sheet, turner: Node, times: int, step: int) -> Sheet:
        """`step` is how many months a press turns, or 0 if that is unknown."""
        if "disabled" in turner.states:
            return sheet
        presses = 0
        try:
            while presses < times:
                await press(self.action, entry_target(turner))
                presses += 1
        except Refused as refusal:
            # A calendar may draw its buttons anew for each month.
            if refusal.code != "stale_element":
                raise
        return await self._after_turning(sheet, presses * step)

    async def _after_turning(self, sheet: Sheet, months: int = 0) -> Sheet:
        """`months` is how far it should go, if that is known. More presses, while it is on its way, would overshoot."""
        reached = await self._next_sheet(sheet.month, READ_BACK_SECONDS)
        while months and reached and sheet.months_to(reached.month) != months:
            reached = await self._next_sheet(reached.month, READ_BACK_SECONDS)
        await wait_until_still(self.action.call, self.action.window)
        turned = await self._next_sheet(None, REACTION_SECONDS)
        if turned is None:
            raise Refused("not_found", f"the month of the calendar of {self.label} can't be read any more")
        return turned

    async def _target_of(self, node: Node) -> Target:
        return await self.action.inspected(Item(node, 0))

    async def _click_day(self, day: date, sheet: Sheet) -> None:
        await wait_until_placed(self.action, sheet.days[day])
        # While its pages slide, a calendar has the days of two months.
        still = await self._next_sheet(None, REACTION_SECONDS)
        node = still.days.get(day) if still else None
        if node is None:
            raise Refused("not_found", f"the calendar of {self.label} does not show {day}")
        if "disabled" in node.states:
            raise Refused("disabled", f"{day} is disabled in the calendar of {self.label}")
        await click_or_press(self.action, entry_target(node))

    async def _next_sheet(self, old_month: date | None, seconds: float) -> Sheet | None:
        async def search() -> Sheet | None:
            # A part of it may lie beyond the page's edge.
            for whole in (False, True):
                items = (await self.action.snapshot(whole=whole)).items
                news = [item.node for item in items if item.node.ref is not None and item.node.ref not in self._before]
                if sheet := sheet_of(news):
                    self._popups.note(list(sheet.days.values()))
                    self.action.finder.snapshot = None
                    return sheet if sheet.month != old_month else None
            return None

        return await found(search, seconds, self.action.observer.wake)

    async def _text_of(self, button: Node) -> str:
        """Its name may be only that of its label."""
        if day_in(button.name) or days_meant(button.name):
            return button.name
        inside = below((await self.action.snapshot()).items, button)
        return " ".join(item.node.name for item in inside if item.node.role == "text") or button.name

    def _showing(self, day: date) -> Expectation:
        """The control shows the day in a form of its own, as its value or in its name."""
        follower = Follower(self.action, self.target)
        before = self.node

        async def look() -> Finding:
            now = await follower.now()
            if now is None:
                return unmet(self.target, now)
            shown = await self._text_of(now) if now.value is None else now.value
            if shown == day.isoformat():
                return MET
            clause = f", which shows {quote(day.isoformat())} as {quote(shown, 80)}"
            days = days_meant(shown) | {named.isoformat() for named in [day_in(shown)] if named}
            has_changed = (now.name, now.value) != (before.name, before.value)
            if day.isoformat() in days:
                if has_changed or len(days) == 1:
                    return Finding("reformed", clause)
                return Finding("doubtful", f", but it still shows {quote(shown, 80)}")
            if not days and (has_changed or now.value is None):
                return Finding("flawed", f" in its calendar, but no date can be read in {quote(shown, 80)}")
            return unmet(self.target, now)

        return Expectation(look)


def _is_far(day: date, sheet: Sheet) -> bool:
    if sheet.year_field or day in sheet.days:
        return False
    return not sheet.turners or abs(sheet.months_to(day)) > MONTHS_IN_YEAR
