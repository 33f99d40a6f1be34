"""Finds the objects of a window one level at a time, with each level's calls pipelined."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.accessible import MOST_NODES, Accessible, new_accessible
from pillion.backends.linux.atspi.frame import Frame
from pillion.backends.linux.atspi.profiles import profile_of
from pillion.backends.linux.atspi.sheets import is_sheet, read_sheet
from pillion.backends.linux.atspi.tables import visible_children
from pillion.input.geometry import Rect
from pillion.tree.node import Role

_MOST_LISTED = 150
"""A list with more children than this is searched for its visible part, rather than read."""
_MOST_LISTED_IF_RECYCLED = 1000
"""The same limit for lists that recycle their rows. They keep only a few hundred, and can't be searched."""
_RECYCLED_ROWS = 200
"""Such a list that has this many rows may have any number more."""
_LEAVES: frozenset[Role] = frozenset({"separator", "scroll_bar", "image", "slider", "progress_bar"})


class _Visibility(Enum):
    SHOWN = auto()
    SCROLLED_AWAY = auto()
    HIDDEN = auto()


class _Place(NamedTuple):
    """The context of a child: its parent, the area in which it can be visible, and the ancestor that scrolls it."""

    parent: Accessible
    clip: Rect | None = None
    scroller: Accessible | None = None

    @property
    def is_in_list(self) -> bool:
        return self.parent.node.role in v.LISTS

    def inside(self, seen: Accessible) -> "_Place":
        """The context of the children of `seen`, which is in this one."""
        node = seen.node
        if node.role == "menu":
            return _Place(seen)
        if node.role == "scroll_area" or node.role in v.LISTS:
            clip = node.bounds and self.clip and node.bounds.overlap(self.clip)
            return _Place(seen, clip or self.clip, seen)
        return _Place(seen, self.clip, self.scroller)


class _Child(NamedTuple):
    path: str
    place: _Place


class _Kept(NamedTuple):
    child: _Child
    state: int
    bounds: Rect | None
    is_shown: bool


class Walk:
    """Owns the objects that a read has found, each of which is added to its parent's node."""

    def __init__(self, frame: Frame, *, whole: bool, cells: bool) -> None:
        self._frame = frame
        self._toolkit = frame.toolkit
        self._profile = profile_of(frame)
        self._whole = whole
        self._cells = cells
        self.found: dict[str, Accessible] = {}
        """By path, with parents before their children."""
        self.sheet: str | None = None

    async def add_content(self, root: Accessible) -> None:
        inside = _Place(root, self._frame.window.bounds)
        await self._add([_Child(path, inside) for _, path in await self._frame.call(root.path, m.CHILDREN) or []])

    async def add_popups(self, root: Accessible, popups: list[str]) -> None:
        await self._add([_Child(path, _Place(root)) for path in popups])

    async def _add(self, level: list[_Child]) -> None:
        while level := [child for child in level if child.path not in self.found and child.path != m.NULL]:
            parents = await self._describe(await self._keep_visible(level))
            level = await self._children(parents)

    async def _describe(self, level: list[_Kept]) -> list[_Place]:
        """Makes the nodes of a level. Gives the contexts of those that may have children."""
        facts = await self._frame.call_for([kept.child.path for kept in level], m.ROLE, m.NAME)
        parents = []
        for kept, (number, name) in zip(level, facts, strict=True):
            path, place = kept.child
            seen = new_accessible(self._frame, path, number, kept.state, name, shown=kept.is_shown)
            if path in self.found or self._profile.is_never_drawn(seen):
                continue
            seen.node.bounds = kept.bounds
            seen.parent = place.parent
            self.found[path] = seen
            place.parent.node.children.append(seen.node)
            if seen.node.role not in _LEAVES:
                parents.append(place.inside(seen))
        return parents

    async def _keep_visible(self, level: list[_Child]) -> list[_Kept]:
        """Drops what is hidden. What is scrolled out of view is only counted, unless the whole tree is wanted."""
        kept: list[_Kept] = []
        for child, (state, bounds) in zip(level, await self._states_and_bounds(level), strict=True):
            place = child.place
            visibility = self._visibility(state, bounds, place)
            if visibility is _Visibility.HIDDEN:
                continue
            is_shown = visibility is _Visibility.SHOWN
            if is_shown or (self._whole and len(self.found) + len(kept) < MOST_NODES):
                kept.append(_Kept(child, state, bounds, is_shown))
            elif place.scroller and (self._toolkit.scrolled_is_showing or place.parent.node.role != "scroll_area"):
                place.scroller.node.unread += 1
        return kept

    async def _states_and_bounds(self, level: list[_Child]) -> Sequence[tuple[int, Rect | None]]:
        """Bounds are fetched only where the state doesn't tell what is in view."""
        frame = self._frame
        paths = [child.path for child in level]
        if not self._toolkit.scrolled_is_showing:
            return [(v.bits(words), None) for (words,) in await frame.call_for(paths, m.STATE)]
        facts = await frame.call_for(paths, m.STATE, frame.extents)
        stale = await self._stale_rows(level, [extents for _, extents in facts])
        return [
            (v.bits(words), None if path in stale else frame.on_screen(extents))
            for path, (words, extents) in zip(paths, facts, strict=True)
        ]

    async def _stale_rows(self, level: list[_Child], all_extents: list[Any]) -> set[str]:
        """The rows that are no longer where their extents say."""
        if not self._toolkit.stale_row_extents or self._frame.window.hidden:
            return set()
        asking = [
            (child.path, m.holds_middle_of(extents))
            for child, extents in zip(level, all_extents, strict=True)
            if child.place.is_in_list and self._frame.on_screen(extents)
        ]
        answers = await self._frame.call_all(asking)
        return {path for (path, _), is_there in zip(asking, answers, strict=True) if is_there is False}

    def _visibility(self, state: int, bounds: Rect | None, place: _Place) -> _Visibility:
        if state & v.DEFUNCT:
            return _Visibility.SHOWN if self._profile.is_alive(state) else _Visibility.HIDDEN
        if self._is_in_view(state, bounds, place):
            return _Visibility.SHOWN
        may_be_scrolled_to = place.scroller and (state & v.VISIBLE or place.is_in_list)
        if may_be_scrolled_to and not self._has_no_place(state, bounds, place):
            return _Visibility.SCROLLED_AWAY
        return _Visibility.HIDDEN

    def _is_in_view(self, state: int, bounds: Rect | None, place: _Place) -> bool:
        toolkit = self._toolkit
        if toolkit.reports_showing and not state & v.SHOWING:
            return False
        if not toolkit.scrolled_is_showing:
            return True
        if toolkit.stale_row_extents and "offscreen" in place.parent.node.states:
            return False
        if bounds and place.clip and not place.scroller and _is_parked(bounds, place.clip):
            return False
        if bounds is None:
            return toolkit.reports_showing and not place.scroller and self._has_no_place(state, bounds, place)
        return place.clip is None or not place.scroller or bounds.overlap(place.clip) is not None

    def _has_no_place(self, state: int, bounds: Rect | None, place: _Place) -> bool:
        """Whether it lacks bounds although it is not said to be out of view. A row loses its bounds by scrolling."""
        if bounds or not self._toolkit.scrolled_is_showing:
            return False
        if self._toolkit.reports_showing and not state & v.SHOWING:
            return False
        return not place.is_in_list and "offscreen" not in place.parent.node.states

    async def _children(self, parents: list[_Place]) -> list[_Child]:
        plain = [place for place in parents if not _may_be_huge(place)]
        answers = await self._frame.children_of([place.parent.path for place in plain])
        level: list[_Child] = []
        for place, children in zip(plain, answers, strict=True):
            place.parent.child_count = len(children)
            level += [_Child(path, place) for path in children]
        for place in filter(_may_be_huge, parents):
            level += [_Child(path, place) for path in await self._rows(place.parent)]
        return level

    async def _rows(self, seen: Accessible) -> list[str]:
        """The children of a list or a table: all of them, or only the visible ones of a long one."""
        count, rows, columns = await self._size(seen)
        if is_sheet(rows, columns):
            await self._add_sheet(seen)
            return []
        seen.rows = rows
        seen.columns = columns
        seen.node.partial = self._toolkit.stale_row_extents and count >= _RECYCLED_ROWS
        if 0 <= count <= self._most_listed():
            return [path for _, path in await self._frame.call(seen.path, m.CHILDREN) or []]
        paths = await visible_children(self._frame, seen.path, count, columns)
        seen.node.unread += count - len(paths)
        return paths

    async def _size(self, seen: Accessible) -> tuple[int, int, int]:
        """How many children, rows and columns it has."""
        if seen.node.role not in ("table", "tree"):
            [count] = await self._frame.call_each(seen.path, m.CHILD_COUNT)
            return count or 0, 0, 0
        count, rows, columns = await self._frame.call_each(seen.path, m.CHILD_COUNT, m.ROWS, m.COLUMNS)
        return count or 0, rows or 0, columns or 0

    def _most_listed(self) -> int:
        if self._whole:
            return MOST_NODES
        recycles_rows = self._toolkit.stale_row_extents or self._toolkit.omits_hidden_rows
        return _MOST_LISTED_IF_RECYCLED if recycles_rows else _MOST_LISTED

    async def _add_sheet(self, seen: Accessible) -> None:
        self.sheet = seen.path
        seen.node.actions = ("scroll",)
        if self._cells:
            await read_sheet(self._frame, seen.path, seen.node, whole=self._whole)


def _may_be_huge(place: _Place) -> bool:
    return place.is_in_list or bool(place.parent.state & v.MANAGES_DESCENDANTS)


def _is_parked(bounds: Rect, window: Rect) -> bool:
    """A dock whose tab is not the current one is moved beyond the top left corner, and stays SHOWING."""
    return bounds.right <= window.x and bounds.bottom <= window.y
