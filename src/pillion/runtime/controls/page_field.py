"""A page's text field, which may bring up a calendar or suggestions without a role that says so."""

from dataclasses import replace

from pillion.contract.errors import Refused
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.actions.expectations import Expectation, Finding, Follower, flawed, saying
from pillion.runtime.actions.keys import edit, escape
from pillion.runtime.actions.pressing import click_on, has_pointer
from pillion.runtime.actions.verdict import Done, comes_true
from pillion.runtime.controls.bare_suggestions import BareSuggestions
from pillion.runtime.controls.calendar import CalendarField
from pillion.runtime.controls.text import TextField
from pillion.runtime.waiting import REACTION_SECONDS, until
from pillion.tree.calendars import LEAST_DAYS, sheet_of
from pillion.tree.dates import by_pattern, is_date_or_time, iso_day
from pillion.tree.outline import Item
from pillion.tree.render import quote

_SUGGESTED = Finding("flawed", ", which now offers that text in a list; click it there to choose it")


class PageField(TextField):
    def __init__(self, action: Action, target: Target) -> None:
        super().__init__(action, target)
        self._known = {item.key for item in action.finder.known}
        self._bare_suggestions = BareSuggestions(action, target)
        self.is_picked = False
        """Whether a day or an option was clicked in place of the text."""
        self._day = ""
        self._has_had_calendar = False

    async def write(self, value: str) -> Done:
        if not is_date_or_time(value):
            return await self._write_text(value)
        self.refuse_if_read_only()
        self._day = value if iso_day(value) else ""
        text = by_pattern(self.node.placeholder, value) or value
        await self._open_picker()
        try:
            written = await super().write(text)
        except Refused as refusal:
            # Its calendar may open at the focus, take the keys, and lie over it.
            if refusal.code == "obscured" and (picked := await self._pick_in_open_calendar()):
                return picked
            raise
        if self.editor and written.expected and self.may_paste() and await self._is_garbled(written.expected):
            await self.editor.select_all()
            await self.editor.paste(text)
        if text == value or written.expected is None:
            return written
        return replace(written, expected=saying(written.expected, f", which shows {quote(value)} as {quote(text)}"))

    async def _write_text(self, value: str) -> Done:
        """A page may replace its field at each key, and not focus the new one. A paste is a single edit."""
        follower = Follower(self.action, self.target)
        first = self.node.ref
        written = await super().write(value)
        if self.editor is None or not self.may_paste():
            return written
        now = await follower.now()
        if now and now.ref != first and "focused" not in now.states and now.value == value[:1] != value:
            self.editor = await edit(self.action, self.target)
            await self.editor.select_all()
            await self.editor.paste(value)
            return replace(written, expected=self.expectation(value))
        return written

    async def commit(self, written: Done) -> Done:
        if self.is_picked:
            return written
        if not is_date_or_time(self.typed) and (chosen := await self._bare_suggestions.choose(self.typed)):
            return chosen
        committed = await super().commit(written)
        expected = committed.expected
        if expected is None:
            return committed
        if self.editor and is_date_or_time(self.typed) and not await self._close_calendar():
            return replace(committed, expected=flawed(expected, ", but its calendar is still open"))
        if self.typed and not await comes_true(self.action, expected, REACTION_SECONDS):
            await self._pick_by_return()
        return await self.or_by_calendar(replace(committed, expected=self._unless_suggested(expected)))

    async def or_by_calendar(self, typed: Done) -> Done:
        """A picker may not understand a day in ISO form."""
        if not (self._day and typed.expected and (self._has_had_calendar or self.node.has_popup)):
            return typed
        now = await Follower(self.action, self.target).now()
        is_taken = await comes_true(self.action, typed.expected, REACTION_SECONDS)
        if now is None or (is_taken and "invalid" not in now.states):
            return typed
        return await CalendarField(self.action, self.target).pick(self._day) or typed

    async def calendar(self) -> set[object]:
        """The keys of the elements that have appeared, if they may be a calendar."""
        news = self._news((await self.action.snapshot()).items)
        is_calendar = len(news) >= LEAST_DAYS or any(item.node.role == "table" for item in news)
        self._has_had_calendar |= is_calendar
        return {item.key for item in news} if is_calendar else set()

    def _news(self, items: list[Item]) -> list[Item]:
        return [item for item in items if item.key not in self._known and item.node.ref is not None]

    async def _pick_in_open_calendar(self) -> Done | None:
        opened = [item.node.ref for item in self._news((await self.action.snapshot()).items)]
        picked = await CalendarField(self.action, self.target).pick(self._day, opened) if opened else None
        self.is_picked = picked is not None
        return picked

    async def _open_picker(self) -> None:
        """A picker whose frame takes the click may heed its text only while it is open."""
        holders = await self.action.holders(self.node)
        is_framed = any(holder.role == "group" and "clickable" in holder.states for holder in holders[:1])
        if is_framed and "focused" not in self.node.states and await has_pointer(self.action):
            await click_on(self.action, self.target)
            await self.refresh()

    async def _is_garbled(self, expected: Expectation) -> bool:
        """A picker may reformat a date as soon as its first digits make one, and a mask may put them elsewhere."""
        if await comes_true(self.action, expected, REACTION_SECONDS):
            return False
        return bool(by_pattern(self.node.placeholder, self._day) or await self.calendar())

    async def _close_calendar(self) -> bool:
        """It stays open while the field has the page's focus. One that outlasts that has not taken the date yet.

        Tab is pressed even if none shows: it may be about to, and a picker takes its text only when it closes.
        """
        calendar = await self.calendar()

        async def is_closed() -> bool:
            return calendar.isdisjoint(await self.calendar())

        if self.editor is None or (not calendar and self.node.role == "text_area"):
            return True
        if not self._has_left_in_page:
            await self.editor.press("Tab")
            self.action.call.session.written_fields[self.action.window.id] = self.node
        if not calendar or await until(is_closed, REACTION_SECONDS * 2, self.action.observer.wake):
            return True
        await self.refresh()
        editor = await edit(self.action, self.target)
        await (editor.enter() if await self._has_understood() else escape(self.action))
        return await until(is_closed, REACTION_SECONDS * 2, self.action.observer.wake)

    async def _pick_by_return(self) -> None:
        """A picker may drop what was typed, unless Return picks it."""
        if (await self.action.inspect(self.node)).value != self.node.value:
            return
        await self.refresh()
        await self.retype(self.typed)
        if self.editor and (self.node.has_popup or await self.calendar()) and await self._has_understood():
            await self.editor.enter()
        await self.leave()

    async def _has_understood(self) -> bool:
        """False if its calendar is at another month than the typed day's, so that Return would pick another day."""
        day = iso_day(self._day)
        sheet = sheet_of([item.node for item in self._news((await self.action.snapshot()).items)])
        return day is None or sheet is None or day in sheet.days

    def _unless_suggested(self, expected: Expectation) -> Expectation:
        """A search field keeps its text while its list is open, and the page has nothing yet."""

        async def look() -> Finding:
            finding = await expected.look()
            is_suggested = finding.state == "met" and await self._bare_suggestions.find(
                self.typed, self.action.observer.items
            )
            return _SUGGESTED if is_suggested else finding

        return replace(expected, look=look)
