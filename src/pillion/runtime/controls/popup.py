"""A menu or a list that an action opens: what is in it, and closing it again."""

from collections.abc import Collection
from contextlib import suppress

from pillion.backends.model import Focus
from pillion.contract.errors import Refused
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.actions.keys import escape
from pillion.runtime.actions.pressing import press
from pillion.runtime.targets.commands import titled
from pillion.runtime.waiting import REACTION_SECONDS, READ_BACK_SECONDS, poll, until
from pillion.tree.node import Node, Role
from pillion.tree.outline import Item
from pillion.tree.prune import clean
from pillion.tree.render import quote

ENTRY_ROLES: tuple[Role, ...] = ("menu", "menu_item", "option", "list_item", "cell", "checkbox", "radio", "tree_item")
_MOST_LISTED = 40
_DEEPEST = 5


class Popups:
    """Owns the knowledge of what one action has opened, so that it closes that and nothing else."""

    def __init__(self, action: Action) -> None:
        self._action = action
        self._before: set[object] = set()
        self._opened: set[object] = set()
        self._opener: Target | None = None

    async def expect(self, opener: Target | None = None) -> None:
        """Called before each step that may open one."""
        self._opener = self._opener or opener
        self._before = {(item.node.ref, item.node.role) for item in (await self._action.snapshot()).items}

    async def news(self) -> list[Item]:
        items = (await self._action.snapshot()).items
        return [item for item in items if (item.node.ref, item.node.role) not in self._before]

    async def entries(self, roles: Collection[Role] = ENTRY_ROLES) -> list[Node]:
        """The entries that have appeared since `expect`, once no more of them come."""
        entries: list[Node] = []
        news: list[Node] = []
        async for _ in poll(READ_BACK_SECONDS, self._action.observer.wake):
            earlier = len(entries)
            news = [item.node for item in await self.news()]
            entries = [node for node in news if node.role in roles and node.name]
            if entries and len(entries) == earlier:
                break
        self.note(entries)
        if entries and (long := next((node for node in news if node.unread), None)):
            return await self._action.call.accessibility.entries(self._action.window, long) or entries
        return entries

    def note(self, entries: list[Node]) -> None:
        self._opened |= {entry.ref for entry in entries if entry.ref is not None}

    async def close(self) -> bool:
        """Whether all is closed. Escape goes only to what is still open, since otherwise it could cancel a dialog."""
        for _ in range(_DEEPEST):
            shown = await self.still_open()
            if not shown:
                return True
            with suppress(Refused):
                await escape(self._action)
            if not (await self._closes(shown) or await self._escape_in_opener(shown)):
                return await self._close_by_opener() and await self._closes(shown)
        return False

    async def closes_by_itself(self) -> bool:
        async def is_closed() -> bool:
            return not await self.still_open()

        return await until(is_closed, REACTION_SECONDS, self._action.observer.wake)

    async def still_open(self) -> set[object]:
        if not self._opened:
            return set()
        return {item.node.ref for item in (await self._action.snapshot()).items} & self._opened

    async def _escape_in_opener(self, shown: set[object]) -> bool:
        """A click on an entry may have taken the focus from a page's control, which then hears no Escape."""
        action = self._action
        opener = self._opener.element if self._opener else None
        if opener is None or not await action.is_in_page(opener):
            return False
        with suppress(Refused):
            if "focused" not in (await action.inspect(opener)).states and await action.ladder.operate(Focus(opener)):
                await action.reads_back(opener, lambda now: "focused" in now.states, REACTION_SECONDS)
                await escape(action)
                return await self._closes(shown)
        return False

    async def _close_by_opener(self) -> bool:
        """A control that says that it is open closes at a click."""
        with suppress(Refused):
            if self._opener and "expanded" in (await self._action.inspect(self._opener.element)).states:
                await press(self._action, self._opener)
                return True
        return False

    async def _closes(self, shown: set[object]) -> bool:
        async def is_less() -> bool:
            return await self.still_open() < shown

        return await until(is_less, REACTION_SECONDS, self._action.observer.wake)


def pick(entries: list[Node], title: str, lack: str) -> Node:
    """The one entry with this whole title."""
    found, is_whole = titled(entries, title)
    if not (found and is_whole):
        raise Refused("not_found", f"{lack} {quote(title, 80)}; there are {names_of(found or entries)}")
    # An entry may hold a check box of the same name.
    inner = {id(part) for entry in found for child in entry.children for part in child.walk()}
    found = [entry for entry in found if id(entry) not in inner]
    if len(found) > 1:
        raise Refused("ambiguous", f"{len(found)} entries are called {quote(title, 80)}; open it, and click one")
    if "disabled" in found[0].states:
        raise Refused("disabled", f"{quote(title, 80)} is disabled; do what enables it first")
    return found[0]


def entry_target(entry: Node) -> Target:
    return Target(quote(entry.name, 60), Item(entry, 0))


def names_of(entries: list[Node]) -> str:
    names = [quote(name, 40) for entry in entries if (name := clean(entry.name))]
    rest = len(names) - _MOST_LISTED
    return (", ".join(names[:_MOST_LISTED]) or "none") + (f" and {rest:,} more" if rest > 0 else "")
