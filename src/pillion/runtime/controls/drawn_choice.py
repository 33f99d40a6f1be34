"""Drop-downs that a page draws itself, with or without the roles that would say so."""

from contextlib import suppress
from dataclasses import replace

from pillion.contract.errors import PillionError, Refused
from pillion.input.geometry import Rect
from pillion.input.gestures import Wheel
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.actions.aiming import reveal
from pillion.runtime.actions.expectations import MET, Expectation, Finding, Follower, amended, state_of, unmet
from pillion.runtime.actions.keys import escape, steer
from pillion.runtime.actions.pressing import click_on, has_pointer, press
from pillion.runtime.actions.scrolling import is_shown, wait_until_still
from pillion.runtime.actions.settling import SUGGESTION_SECONDS
from pillion.runtime.actions.verdict import Done, comes_true
from pillion.runtime.controls.choice import options_of
from pillion.runtime.controls.control import Control
from pillion.runtime.controls.page_field import PageField
from pillion.runtime.controls.popup import ENTRY_ROLES, Popups, entry_target, names_of, pick
from pillion.runtime.controls.text import fill
from pillion.runtime.targets.commands import titled
from pillion.runtime.waiting import REACTION_SECONDS, READ_BACK_SECONDS, poll
from pillion.tree.dates import is_date_or_time
from pillion.tree.node import Node
from pillion.tree.outline import below
from pillion.tree.query import bare, has_words
from pillion.tree.values import takes_text

_LEAST_SIZE = 4
"""A list that is smaller than this is there only for screen readers, and the options that show are plain text."""
_LEAST_TO_SCROLL = 2
_MOST_SCROLLS = 60
_SCROLLED_SHARE = 0.7
_TAGS = ("text", "group", "button", "list_item")
_TAG_REACH = 400
"""How far from its field a chosen option's tag may be."""


class DrawnList:
    """Owns the list of one drop-down. Only what that control points to, or has made appear, counts as its options."""

    def __init__(self, action: Action, target: Target) -> None:
        self._action = action
        self._target = target
        self._area = target.element.bounds
        self.popups = Popups(action)
        self.seen: list[Node] = []
        self._list_area: Rect | None = None
        self._undrawn: set[object] = set()

    async def await_options(self, title: str, seconds: float, *, is_searched: bool = False) -> list[Node]:
        """The options, once they include this one or have stopped changing.

        A list that `is_searched` for the title may yet be drawn anew, as long as it has options without those words.
        """
        still_since = 0.0
        async for elapsed in poll(seconds, self._action.observer.wake):
            earlier = [option.name for option in self.seen]
            self.seen = await self._options()
            is_final = not is_searched or all(bare(title) in bare(option.name) for option in self.seen)
            if [option.name for option in self.seen] != earlier:
                still_since = elapsed
            elif (is_final and titled(self.seen, title)[1]) or (
                self.seen and elapsed > still_since + SUGGESTION_SECONDS
            ):
                break
        return self.seen

    async def scroll_to(self, title: str) -> list[Node]:
        """A long list may draw only the options in view. Gives all that were seen, unless it finds this one."""
        passed = {option.name: option for option in self.seen}
        for direction in (1, -1):
            for _ in range(_MOST_SCROLLS):
                if titled(self.seen, title)[1]:
                    return self.seen
                if not await self._scroll(direction):
                    break
                passed |= {option.name: option for option in self.seen}
        return self.seen if titled(self.seen, title)[1] else list(passed.values())

    async def choose(self, option: Node) -> None:
        await wait_until_still(self._action.call, self._action.window)
        self._action.finder.snapshot = None
        target = entry_target(option)
        await (click_on if await has_pointer(self._action) else press)(self._action, target)

    async def close(self) -> None:
        if not await self.popups.close():
            await self._action.ladder.blur()

    async def _scroll(self, direction: int) -> bool:
        view = await self._view()
        if view is None:
            return False
        before = await self._position()
        await self._action.ladder.point(Wheel(view.center, 0, direction * round(view.height * _SCROLLED_SHARE)))
        async for _ in poll(REACTION_SECONDS, self._action.observer.wake):
            self.seen = await self._options()
            if await self._position() != before:
                await wait_until_still(self._action.call, self._action.window)
                self.seen = await self._options()
                return True
        return False

    async def _position(self) -> tuple[list[str], Rect | None]:
        """A list may draw more options than it shows, and then moves for a while with the same ones."""
        return [option.name for option in self.seen], await self._bounds(self.seen[0]) if self.seen else None

    async def _view(self) -> Rect | None:
        """Where options show: the list that the control names, or else from the first option to the last."""
        view = self._list_area
        if view is None and len(self.seen) >= _LEAST_TO_SCROLL:
            first = await self._bounds(self.seen[0])
            last = await self._bounds(self.seen[-1])
            view = first and last and first._replace(height=last.bottom - first.y)
        return view.overlap(self._action.window.bounds) if view and _is_drawn(view) else None

    async def _options(self) -> list[Node]:
        options = await self._controlled()
        if options is None:
            news = [item.node for item in await self.popups.news() if item.node.name]
            news = [node for node in news if node.ref not in self._undrawn]
            entries = [node for node in news if node.role in ENTRY_ROLES and node.role != "cell"]
            texts = [node for node in news if node.role in ("text", "group", "link", "button") and not node.children]
            options = await self._with_rest(entries) or [node for node in texts if await self._hangs_from_control(node)]
        self.popups.note(options)
        return options

    async def _with_rest(self, entries: list[Node]) -> list[Node]:
        """All the options of the list that these are in, if it has more of them out of view."""
        holders = await self._action.holders(entries[-1]) if entries else []
        if not holders or holders[0].role != "list" or not holders[0].unread:
            return entries
        options = await options_of(self._action, holders[0])
        if not options or not all(option.name for option in options):
            return entries
        self._list_area = await self._bounds(holders[0])
        return options

    async def _controlled(self) -> list[Node] | None:
        """None if the control names no list that shows."""
        with suppress(Refused):
            for ref in (await self._action.inspect(self._target.element)).controls:
                holder = await self._action.inspect(Node(ref, "list"))
                options = await options_of(self._action, holder)
                if not _is_drawn(holder.bounds):
                    self._undrawn = {option.ref for option in options}
                elif options and all(option.name for option in options):
                    self._list_area = holder.bounds
                    return options
        return None

    async def _hangs_from_control(self, node: Node) -> bool:
        """Whether it is above or below the control, rather than in it or elsewhere on the page."""
        bounds = await self._bounds(node)
        if not (bounds and self._area and _is_drawn(bounds)):
            return False
        is_in_column = bounds.x < self._area.right + _TAG_REACH and bounds.right > self._area.x - _TAG_REACH
        return is_in_column and not self._area.y <= bounds.center.y < self._area.bottom

    async def _bounds(self, node: Node) -> Rect | None:
        with suppress(Refused):
            return node.bounds or (await self._action.inspect(node)).bounds
        return None


class DrawnDropDown(Control):
    """One that is opened with a click."""

    async def write(self, value: str) -> Done:
        action = self.action
        await reveal(action, self.target)
        await self.refresh()
        await action.observer.new_baseline()
        if await comes_true(action, showing(action, self.target, value), 0):
            return Done(f"set {self.label}", showing(action, self.target, value))
        drawn = DrawnList(action, self.target)
        expected = showing(action, self.target, value)
        try:
            await self._open(drawn, value)
            option = pick(await self._search(drawn, value), value, f"{self.label} has no option")
            if _lists(self.node, value) and option.states & {"selected", "checked"}:
                # It is one of several that are chosen, and a click would take it out again.
                await drawn.close()
                return Done(f"set {self.label}", state_of(action, self.target, lambda now: _lists(now, value)))
            await drawn.choose(option)
        except PillionError:
            await drawn.close()
            raise
        await close_after_choice(action, drawn)
        return Done(f"set {self.label}", expected)

    async def _open(self, drawn: DrawnList, value: str) -> None:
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
            await (click_on if await has_pointer(action) else press)(action, self.target)
        if await drawn.await_options(value, READ_BACK_SECONDS):
            return
        if self.node.role == "combo_box" and "expanded" not in (await action.inspect(self.node)).states:
            await (await steer(action, self.target, may_click=False)).press("Down", "alt")
        if not await drawn.await_options(value, REACTION_SECONDS):
            raise Refused("not_found", f"{self.label} showed no options")

    async def _search(self, drawn: DrawnList, value: str) -> list[Node]:
        """A long list may have a search field of its own, or else must be scrolled."""
        if titled(drawn.seen, value)[1]:
            return drawn.seen
        for item in await drawn.popups.news():
            if takes_text(item.node) and "focused" in item.node.states and "editable" in item.node.states:
                await fill(self.action, await self.action.inspected(item), value)
                return await drawn.await_options(value, READ_BACK_SECONDS, is_searched=True)
        return await drawn.scroll_to(value)


class SuggestingField(PageField):
    """One that is typed in. It may keep its text, or only an option that is then chosen."""

    def __init__(self, action: Action, target: Target) -> None:
        super().__init__(action, target)
        self._drawn = DrawnList(action, target)
        self._is_chosen = False
        self._has_calendar = False

    async def write(self, value: str) -> Done:
        action = self.action
        await reveal(action, self.target)
        await self.refresh()
        await action.observer.new_baseline()
        self._drawn = DrawnList(action, self.target)
        expected = showing(action, self.target, value)
        await self._drawn.popups.expect()
        typed = await super().write(value)
        options = await self._suggestions(value) if value else []
        found, is_whole = titled([option for option in options if option.role in ENTRY_ROLES or self._is_bare], value)
        if not (is_whole and len(found) == 1) or "disabled" in found[0].states:
            self._has_calendar = is_date_or_time(value) and bool(await self.calendar())
            if self._has_calendar:
                return typed
            return replace(typed, expected=typed.expected and _unchosen(typed.expected, options))
        await self._drawn.choose(found[0])
        await close_after_choice(action, self._drawn)
        self._is_chosen = True
        return Done(f"set {self.label}", expected)

    async def commit(self, written: Done) -> Done:
        if self._has_calendar:
            return await super().commit(written)
        # Search text that no option has replaced goes when the field is left.
        await self.leave()
        await wait_until_still(self.action.call, self.action.window)
        now = await Follower(self.action, self.target).now()
        if self._is_chosen and now and {"focused", "expanded"} <= now.states:
            # It opens whenever its window gets the focus back.
            await escape(self.action)
        return written

    async def _suggestions(self, value: str) -> list[Node]:
        """Typing opens the list of most fields. Others must be asked."""
        drawn = self._drawn
        if await drawn.await_options(value, READ_BACK_SECONDS, is_searched=True) or self.editor is None:
            return drawn.seen
        if "collapsed" not in (await self.action.inspect(self.node)).states:
            return []
        await self.editor.press("Down", "alt")
        return await drawn.scroll_to(value) if await drawn.await_options(value, REACTION_SECONDS) else []

    @property
    def _is_bare(self) -> bool:
        """Whether plain text may be its options."""
        return self.node.role == "combo_box"


def _lists(drop_down: Node, option: str) -> bool:
    """A value with commas may be several options, or one such as "Paris, Texas"."""
    return bare(option) in map(bare, (drop_down.value or "").split(", "))


def _is_drawn(bounds: Rect | None) -> bool:
    return bounds is not None and min(bounds.width, bounds.height) >= _LEAST_SIZE


async def close_after_choice(action: Action, drawn: DrawnList) -> None:
    """A list that takes several options stays open."""
    async for _ in poll(REACTION_SECONDS, action.observer.wake):
        if not await drawn.popups.still_open():
            return
    await drawn.close()


def showing(action: Action, target: Target, option: str) -> Expectation:
    """The control has the option as its value or its text, or a text with that name is drawn in its box."""
    follower = Follower(action, target)
    before = target.element
    old_texts = {(item.node.ref, item.node.name) for item in action.finder.known}
    # A frame of plain elements may show the option in a field of its own, which is never typed in.
    inside = below(action.finder.known, before) if before.role == "group" else []
    own_fields = {item.node.ref for item in inside if item.node.role == "text_field"}

    def has_as_own(now: Node) -> bool:
        if now.value:
            has_gained = _lists(now, option) and not _lists(before, option)
            return has_gained or bare(now.value) == bare(option)
        return bare(now.name) == bare(option) or (now.name != before.name and has_words(now.name, option))

    async def look() -> Finding:
        now = await follower.now()
        if now and has_as_own(now):
            return MET
        box = (now and now.bounds) or before.bounds
        for item in (await action.snapshot()).items:
            node = item.node
            if node.ref in own_fields and bare(node.value or node.name) == bare(option):
                return MET
            # A tag may start or end with the cross that removes it.
            if box and node.role in _TAGS and bare(node.name.strip("×✕ ")) == bare(option):
                reach = 0 if (node.ref, node.name) in old_texts else _TAG_REACH
                if await _is_drawn_at(action, node, box, reach):
                    return MET
        return unmet(target, now)

    return Expectation(look)


async def _is_drawn_at(action: Action, text: Node, box: Rect, reach: int) -> bool:
    try:
        now = await action.inspect(text)
    except Refused:
        return False
    if now.bounds is None or not is_shown(now):
        return False
    is_on_line = box.y <= now.bounds.center.y < box.bottom
    return is_on_line and now.bounds.right + reach > box.x and now.bounds.x < box.right


def _unchosen(typed: Expectation, options: list[Node]) -> Expectation:
    """Nothing tells a field that keeps any text from one that will drop it, so the text alone is never confirmed."""
    listed = f"; its options for that text are {names_of(options)}" if options else ""

    def amend(finding: Finding) -> Finding:
        if finding.state == "unmet":
            return Finding("unmet", finding.clause + listed)
        return Finding("flawed", f", which has the text, but no option was chosen{listed}")

    return amended(typed, amend)
