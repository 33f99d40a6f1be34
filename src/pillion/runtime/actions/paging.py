"""Goes through a list that draws only the rows in view, by scrolling it, and puts it back."""

import asyncio
from collections.abc import Callable, Hashable
from dataclasses import replace

from pillion.backends.model import ScrollRows, Window
from pillion.contract import arguments
from pillion.contract.errors import Refused
from pillion.runtime.actions.action import Action, acting
from pillion.runtime.call import Call, Snapshot
from pillion.runtime.waiting import REACTION_SECONDS, poll
from pillion.tree.node import Node
from pillion.tree.outline import flatten
from pillion.tree.query import best_named, has_words
from pillion.tree.render import quote, title
from pillion.tree.virtual_rows import completed, content_of, joined, joined_before, rows_of, size_of, top_of

PAGING_SECONDS = 20.0
_MOST_CORRECTIONS = 3


class Pager:
    """Owns the place of one list while it is being read. Places are counted in pages from where it was."""

    def __init__(self, action: Action, holder: Node, deadline: float) -> None:
        self._action, self._holder, self._deadline = action, holder, deadline
        self._drawn = self._first_drawn = rows_of(holder)
        self.rows = list(self._drawn)
        """Those that have been read, which follow each other with none left out."""
        self.has_ended = False
        self._can_scroll = True
        self._place = self._highest = self._lowest = 0

    async def read(self) -> None:
        """To its start and then to its end, or until the time is up."""
        has_start = await self._go(-1, joined_before)
        self._highest = self._place
        await self.go_to(self._first_drawn[0])
        self.has_ended = await self._go(1, joined) and has_start

    async def put_back(self) -> None:
        if not self._highest:
            await self._turn(-self._place)
            return
        await self.go_to(self._first_drawn[0])
        # A last page is shorter than the others, so pages alone don't lead back to the same place.
        tops = {content_of(row): top_of(row) for row in self._first_drawn}
        for _ in range(_MOST_CORRECTIONS):
            known = [row for row in self._drawn if content_of(row) in tops and "offscreen" not in row.states]
            row = known[len(known) // 2] if known else None
            distance = (top_of(row) or 0) - (tops[content_of(row)] or 0) if row else 0
            if not (row and distance and await self._scroll(ScrollRows(row, pixels=distance), _places)):
                return

    async def go_to(self, row: Node) -> None:
        """Scrolls until that one of `rows` is drawn."""
        contents = list(map(content_of, self.rows))
        wanted = contents.index(content_of(row))
        rows_in_page = max(1, (len(contents) - len(self._drawn)) / max(1, self._lowest - self._highest))
        for _ in range(self._lowest - self._highest + 1):
            drawn = list(map(content_of, self._drawn))
            if contents[wanted] in drawn or drawn[0] not in contents:
                return
            away = wanted - contents.index(drawn[0]) - len(drawn) // 2
            if not await self._turn(int(away / rows_in_page) or (1 if away > 0 else -1)):
                return

    async def _go(self, direction: int, join: Callable[[list[Node], list[Node]], list[Node] | None]) -> bool:
        """False unless it has read all the way."""
        size = size_of(self._holder)
        while asyncio.get_running_loop().time() < self._deadline:
            if (len(self.rows) >= size and not self._holder.partial) or not await self._turn(direction):
                return self._can_scroll
            self._lowest = max(self._lowest, self._place)
            if (longer := join(self.rows, self._drawn)) is None:
                return False
            self.rows = longer
        return False

    async def _turn(self, pages: int) -> bool:
        """False if the list has not moved."""
        has_moved = pages != 0 and await self._scroll(ScrollRows(self._middle_row(), pages), _shown)
        self._place += pages if has_moved else 0
        return has_moved

    async def _scroll(self, step: ScrollRows, state_of: Callable[[list[Node]], Hashable]) -> bool:
        """Waits until its rows are in another state, and then the same rows are there for one more read."""
        before = state_of(self._drawn)
        if not await self._ask(step):
            self._can_scroll = self._can_scroll and not step.pages
            return False
        async for _ in poll(REACTION_SECONDS, self._action.observer.wake):
            earlier = self._drawn
            await self._look()
            is_still = [row.ref for row in earlier] == [row.ref for row in self._drawn]
            if is_still and before != state_of(self._drawn) == state_of(earlier) and _covers_view(self._drawn):
                break
        return state_of(self._drawn) != before

    async def _ask(self, step: ScrollRows) -> bool:
        """A list may draw all its rows anew at each scroll event."""
        try:
            return await self._action.ladder.operate(step)
        except Refused as refusal:
            if refusal.code != "stale_element":
                raise
        await self._look()
        return await self._action.ladder.operate(replace(step, node=self._middle_row()))

    async def _look(self) -> None:
        items = (await self._action.snapshot(whole=True)).items
        holders = [item.node for item in items if item.node.ref == self._holder.ref]
        self._drawn = (holders and rows_of(holders[0])) or self._drawn

    def _middle_row(self) -> Node:
        return self._drawn[len(self._drawn) // 2]


def _shown(rows: list[Node]) -> Hashable:
    return tuple((content_of(row), "offscreen" in row.states) for row in rows)


def _places(rows: list[Node]) -> Hashable:
    return tuple(map(top_of, rows))


def _covers_view(rows: list[Node]) -> bool:
    """A list that has scrolled may not yet have drawn the rows that came into view."""
    return sum("offscreen" not in row.states for row in rows) * 4 > len(rows)


def _virtual_lists(snapshot: Snapshot) -> list[Node]:
    return [item.node for item in snapshot.items if item.node.is_virtual and rows_of(item.node)]


async def with_all_rows(call: Call, window: Window, snapshot: Snapshot, within: Node | None = None) -> Snapshot:
    """A whole snapshot, with the rows that its virtual lists had not drawn. What it could not read is its gap."""
    inside = {node.ref for node in within.walk()} if within else None
    lists = [holder for holder in _virtual_lists(snapshot) if inside is None or holder.ref in inside]
    if not lists:
        return snapshot
    if not call.checks.allows_scrolling(window.app):
        return replace(snapshot, obstacle="the policy allows no scrolling")
    deadline = asyncio.get_running_loop().time() + PAGING_SECONDS
    pagers: dict[Hashable, Pager] = {}
    obstacle = ""
    try:
        async with acting(call, arguments.Action(window_id=window.id)) as action:
            for holder in lists:
                pager = pagers[holder.ref] = Pager(action, holder, deadline)
                await pager.read()
                await pager.put_back()
    except Refused as refusal:
        if refusal.code not in ("user_active", "disabled", "stale_element"):
            raise
        obstacle = f"it could not be scrolled: {refusal.message}"
    if asyncio.get_running_loop().time() > deadline:
        obstacle = f"scrolling stops after {PAGING_SECONDS:.0f} s"
    return replace(_with_rows(await call.snapshot(window, whole=True), pagers), obstacle=obstacle)


def _with_rows(snapshot: Snapshot, pagers: dict[Hashable, Pager]) -> Snapshot:
    def rebuilt(node: Node) -> Node:
        if pager := pagers.get(node.ref):
            return completed(node, pager.rows, has_ended=pager.has_ended)
        return replace(node, children=list(map(rebuilt, node.children))) if node.children else node

    known = {(item.node.ref, item.node.role): item for item in snapshot.items if item.node.ref is not None}
    items = flatten(Node(None, "window", children=[rebuilt(item.node) for item in snapshot.items if not item.depth]))
    for item in items:
        if same := known.get((item.node.ref, item.node.role)):
            item.identity, item.context = same.identity, same.context
    return replace(snapshot, items=items)


async def scroll_to_row_with(action: Action, text: str) -> bool:
    """Brings the one row with this text into its virtual list's view. If none has it, the view is put back."""
    deadline = asyncio.get_running_loop().time() + PAGING_SECONDS
    for holder in _virtual_lists(await action.snapshot(whole=True)):
        pager = Pager(action, holder, deadline)
        await pager.read()
        named = [(row, node.name) for row in pager.rows for node in row.walk()]
        fitting, is_whole = best_named(named, text, lambda pair: pair[1])
        rows = list({id(row): row for row, name in fitting if is_whole or has_words(name, text)}.values())
        if len(rows) == 1:
            await pager.go_to(rows[0])
            action.finder.snapshot = None
            return True
        await pager.put_back()
        if rows:
            advice = "give near, with a text that only one of them has"
            raise Refused("ambiguous", f"{len(rows)} rows of {title(holder)} have {quote(text, 80)}; {advice}")
    return False
