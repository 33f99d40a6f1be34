"""The list of a drop-down that a page draws itself: finding its options, scrolling through them, and closing it."""

from contextlib import suppress
from dataclasses import replace

from pillion.contract.errors import Refused
from pillion.input.geometry import Rect
from pillion.input.gestures import Wheel
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.actions.pressing import click_or_press
from pillion.runtime.actions.scrolling import is_shown, wait_until_placed, wait_until_still
from pillion.runtime.actions.settling import SUGGESTION_SECONDS
from pillion.runtime.controls.choice import options_of
from pillion.runtime.controls.popup import ENTRY_ROLES, Popups, entry_target
from pillion.runtime.targets.commands import titled
from pillion.runtime.waiting import REACTION_SECONDS, poll
from pillion.tree.node import Node
from pillion.tree.query import bare, has_words

_LEAST_SIZE = 4
"""A list that is smaller than this is there only for screen readers, and the options that show are plain text."""
_LEAST_TO_SCROLL = 2
_MOST_SCROLLS = 60
_SCROLLED_SHARE = 0.7
_REACH = 400
"""How far to the side of its control an option may be."""


class DrawnList:
    """Owns the list of one drop-down. Only what that control points to, or has made appear, counts as its options."""

    def __init__(self, action: Action, target: Target, title: str) -> None:
        self._action = action
        self._target = target
        self._title = title
        self._area = target.element.bounds
        self.popups = Popups(action)
        self.seen: list[Node] = []
        self._list_area: Rect | None = None
        self._undrawn: set[object] = set()

    @property
    def has_title(self) -> bool:
        return titled(self.seen, self._title)[1]

    async def await_options(self, seconds: float, *, is_searched: bool = False) -> list[Node]:
        """The options, once they include the title or have stopped changing.

        A list that `is_searched` for the title may yet be drawn anew, as long as it has options without those words.
        """
        still_since = 0.0
        async for elapsed in poll(seconds, self._action.observer.wake):
            earlier = [option.name for option in self.seen]
            self.seen = await self._options()
            is_final = not is_searched or all(bare(self._title) in bare(option.name) for option in self.seen)
            if [option.name for option in self.seen] != earlier:
                still_since = elapsed
            elif (is_final and self.has_title) or (self.seen and elapsed > still_since + SUGGESTION_SECONDS):
                break
        return self.seen

    async def scroll_to(self) -> list[Node]:
        """A long list may draw only the options in view. Gives all that were seen, unless it finds the title."""
        passed = {option.name: option for option in self.seen}
        for direction in (1, -1):
            for _ in range(_MOST_SCROLLS):
                if self.has_title:
                    return self.seen
                if not await self._scroll(direction):
                    break
                passed |= {option.name: option for option in self.seen}
        return self.seen if self.has_title else list(passed.values())

    async def choose(self, option: Node) -> None:
        await wait_until_placed(self._action, option)
        self._action.finder.snapshot = None
        target = entry_target(option)
        await click_or_press(self._action, target)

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
        return await self._with_captions(options)

    async def _with_captions(self, options: list[Node]) -> list[Node]:
        """Only a read of the window tells them, so they are sought only where a name has more words than the title."""
        if titled(options, self._title)[1] or not any(has_words(option.name, self._title) for option in options):
            return options
        captions = {item.node.ref: item.node.caption for item in (await self._action.snapshot()).items}
        return [replace(option, caption=captions.get(option.ref, "")) for option in options]

    async def is_marked(self, option: Node) -> bool:
        """Whether the list stays open, and has the option as one of those that are chosen."""
        with suppress(Refused):
            mark = next((part for part in option.walk() if part.role == "checkbox"), option)
            now = await self._action.inspect(mark)
            return is_shown(now) and bool(now.states & {"checked", "selected"})
        return False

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
        is_in_column = bounds.x < self._area.right + _REACH and bounds.right > self._area.x - _REACH
        return is_in_column and not self._area.y <= bounds.center.y < self._area.bottom

    async def _bounds(self, node: Node) -> Rect | None:
        with suppress(Refused):
            return node.bounds or (await self._action.inspect(node)).bounds
        return None


def _is_drawn(bounds: Rect | None) -> bool:
    return bounds is not None and min(bounds.width, bounds.height) >= _LEAST_SIZE
