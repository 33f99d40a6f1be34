"""Drop-downs that a page draws itself, with or without the roles that would say so."""

from dataclasses import replace

from pillion.contract.errors import PillionError, Refused
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.actions.aiming import reveal_with_room_below
from pillion.runtime.actions.expectations import Expectation, Finding, Follower, amended, state_of
from pillion.runtime.actions.keys import escape, steer
from pillion.runtime.actions.pressing import click_or_press
from pillion.runtime.actions.scrolling import wait_until_still
from pillion.runtime.actions.verdict import Done, comes_true
from pillion.runtime.controls.calendar import CalendarField
from pillion.runtime.controls.control import Control
from pillion.runtime.controls.drawn_list import DrawnList
from pillion.runtime.controls.page_field import PageField
from pillion.runtime.controls.popup import ENTRY_ROLES, names_of, pick
from pillion.runtime.controls.shown_option import after_choice, lists, or_marked, showing
from pillion.runtime.controls.text import fill
from pillion.runtime.targets.commands import titled
from pillion.runtime.waiting import REACTION_SECONDS, READ_BACK_SECONDS
from pillion.tree.dates import is_date_or_time, iso_day
from pillion.tree.node import Node
from pillion.tree.values import takes_text


class DrawnDropDown(Control):
    """One that is opened with a click."""

    async def write(self, value: str) -> Done:
        action = self.action
        await reveal_with_room_below(action, self.target)
        await self.refresh()
        await action.observer.new_baseline()
        if await comes_true(action, showing(action, self.target, value), 0):
            return Done(f"set {self.label}", showing(action, self.target, value))
        if iso_day(value):
            if picked := await CalendarField(action, self.target).pick(value):
                return picked
            await self.refresh()
        drawn = DrawnList(action, self.target, value)
        expected = showing(action, self.target, value)
        try:
            await self._open(drawn)
            option = pick(await self._search(drawn, value), value, f"{self.label} has no option")
            if lists(self.node, value) and option.states & {"selected", "checked"}:
                # It is one of several that are chosen, and a click would take it out again.
                await drawn.close()
                return Done(f"set {self.label}", state_of(action, self.target, lambda now: lists(now, value)))
            if "checked" in option.states:
                await drawn.close()
                return Done(f"set {self.label}", or_marked(expected))
            await drawn.choose(option)
        except PillionError:
            await drawn.close()
            raise
        return Done(f"set {self.label}", await after_choice(drawn, option, expected))

    async def _open(self, drawn: DrawnList) -> None:
        action = self.action
        if "expanded" in self.node.states and not self.node.controls:
            # Its list can be told from the rest of the page only by seeing it appear.
            await steer(action, self.target, may_click=False)
            await escape(action)
            await action.reads_back(self.node, lambda now: "expanded" not in now.states, REACTION_SECONDS)
            await wait_until_still(action.call, action.window)
            await self.refresh()
        await drawn.popups.expect(self.target)
        if "expanded" not in self.node.states:
            await click_or_press(action, self.target)
        if await drawn.await_options(READ_BACK_SECONDS):
            return
        if self.node.role == "combo_box" and "expanded" not in (await action.inspect(self.node)).states:
            await (await steer(action, self.target, may_click=False)).press("Down", "alt")
        if not await drawn.await_options(REACTION_SECONDS):
            raise Refused("not_found", f"{self.label} showed no options")

    async def _search(self, drawn: DrawnList, value: str) -> list[Node]:
        """A long list may have a search field of its own, or else must be scrolled."""
        if drawn.has_title:
            return drawn.seen
        for item in await drawn.popups.news():
            if takes_text(item.node) and "focused" in item.node.states and "editable" in item.node.states:
                await fill(self.action, await self.action.inspected(item), value)
                return await drawn.await_options(READ_BACK_SECONDS, is_searched=True)
        return await drawn.scroll_to()


class SuggestingField(PageField):
    """One that is typed in. It may keep its text, or only an option that is then chosen."""

    def __init__(self, action: Action, target: Target) -> None:
        super().__init__(action, target)
        self._drawn = DrawnList(action, target, "")
        self._has_calendar = False

    async def write(self, value: str) -> Done:
        action = self.action
        await reveal_with_room_below(action, self.target)
        await self.refresh()
        await action.observer.new_baseline()
        self._drawn = DrawnList(action, self.target, value)
        expected = showing(action, self.target, value)
        await self._drawn.popups.expect()
        typed = await super().write(value)
        if self.is_picked:
            return typed
        options = await self._suggestions() if value else []
        found, is_whole = titled([option for option in options if option.role in ENTRY_ROLES or self._is_bare], value)
        if not (is_whole and len(found) == 1) or "disabled" in found[0].states:
            if options and (chosen := await self._bare_suggestions.choose(value)):
                self.is_picked = True
                return chosen
            self._has_calendar = is_date_or_time(value) and bool(await self.calendar())
            if self._has_calendar:
                return typed
            return replace(typed, expected=typed.expected and _unchosen(typed.expected, options))
        await self._drawn.choose(found[0])
        self.is_picked = True
        return Done(f"set {self.label}", await after_choice(self._drawn, found[0], expected))

    async def commit(self, written: Done) -> Done:
        if self._has_calendar:
            return await super().commit(written)
        # Search text that no option has replaced goes when the field is left.
        await self.leave()
        await wait_until_still(self.action.call, self.action.window)
        now = await Follower(self.action, self.target).now()
        if self.is_picked and now and {"focused", "expanded"} <= now.states:
            # It opens whenever its window gets the focus back.
            await escape(self.action)
        return written if self.is_picked else await self.or_by_calendar(written)

    async def _suggestions(self) -> list[Node]:
        """Typing opens the list of most fields. Others must be asked."""
        drawn = self._drawn
        if await drawn.await_options(READ_BACK_SECONDS, is_searched=True) or self.editor is None:
            return drawn.seen
        # What a date's field opens is a calendar.
        if iso_day(self.typed) or "collapsed" not in (await self.action.inspect(self.node)).states:
            return []
        await self.editor.press("Down", "alt")
        return await drawn.scroll_to() if await drawn.await_options(REACTION_SECONDS) else []

    @property
    def _is_bare(self) -> bool:
        """Whether plain text may be its options."""
        return self.node.role == "combo_box"


def _unchosen(typed: Expectation, options: list[Node]) -> Expectation:
    """Nothing tells a field that keeps any text from one that will drop it, so the text alone is never confirmed."""
    listed = f"; its options for that text are {names_of(options)}" if options else ""

    def amend(finding: Finding) -> Finding:
        if finding.state == "unmet":
            return Finding("unmet", finding.clause + listed)
        return Finding("flawed", f", which has the text, but no option was chosen{listed}")

    return amended(typed, amend)
