"""Reads a window's tree one level at a time, with each level's calls pipelined.

Every read is fresh. A cache kept up by events would go stale: toolkits send few, and none when an element moves.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import office
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.accessible import Accessible, new_accessible
from pillion.backends.linux.atspi.chromium_names import drop_image_advice
from pillion.backends.linux.atspi.details import add_details, correct_focus
from pillion.backends.linux.atspi.frame import Frame
from pillion.backends.linux.atspi.page_content import add_page_content
from pillion.backends.linux.atspi.pages import LONG_RUN, Lister, PageLayout
from pillion.backends.linux.atspi.sheets import is_sheet, read_sheet
from pillion.backends.linux.atspi.tables import drop_stale_rows, rows_of, visible_children
from pillion.input.geometry import Rect
from pillion.tree.node import Node, Role

MOST_NODES = 100_000
_MOST_LISTED = 150
"""A list with more children than this is searched for its visible part, rather than read."""
_MOST_LISTED_IF_RECYCLED = 1000
"""The same limit for lists that recycle their rows. They keep only a few hundred, and can't be searched."""
_MOST_UNPAINTED = 40
_RECYCLED_ROWS = 200
"""Such a list that has this many rows may have any number more."""
_LISTS: frozenset[Role] = frozenset({"table", "tree", "list"})
_LEAVES: frozenset[Role] = frozenset({"separator", "scroll_bar", "image", "slider", "progress_bar"})


@dataclass(slots=True)
class _Parent:
    """The context of a child: its parent, the area in which it can be visible, and the ancestor that scrolls it."""

    parent: Accessible
    clip: Rect | None
    scroller: Accessible | None


_Kept = tuple[str, _Parent, int, Rect | None, bool]
"""An object's path, parent, state and bounds, and whether it is visible."""


class Reader:
    def __init__(self, frame: Frame, *, whole: bool, cells: bool = True, layout: PageLayout | None = None) -> None:
        self._layout = layout or PageLayout()
        self._frame, self._whole, self._cells = frame, whole, cells
        self.sheet: str | None = None
        """The path of the spreadsheet, if the read found one."""
        self._seen: dict[str, Accessible] = {}

    async def read(self, popups: list[str], seeking: str = "") -> Node:
        frame = self._frame
        root = new_accessible(
            frame, frame.top.path, await self._frame.call(frame.top.path, m.ROLE), frame.top.state, frame.top.name
        )
        self._seen[root.path] = root
        early: dict[str, Accessible] = {}
        if frame.toolkit.web:
            await self._match(root, seeking)
            await self._walk([(path, _Parent(root, None, None)) for path in popups])
        else:
            if popups and frame.toolkit.popups_first:
                early = await Reader(frame, whole=self._whole)._read_popups(popups, root)
            inside = _Parent(root, frame.window.bounds, None)
            await self._walk([(path, inside) for _, path in await self._frame.call(root.path, m.CHILDREN) or []])
            if early and early.keys().isdisjoint(self._seen):
                root.node.children += [early[path].node for path in popups if path in early]
            else:
                early = {}
                await self._walk([(path, _Parent(root, None, None)) for path in popups])
        everything = list(self._seen.values())[1:]
        await add_details(frame, everything, whole=self._whole)
        self._seen |= early
        for seen in self._seen.values():
            if seen.columns:
                rows_of(seen, whole=self._whole)
                if frame.toolkit.stale_sorted_rows:
                    drop_stale_rows(seen.node)
            if frame.toolkit.opaque_views and not frame.toolkit.web and _is_opaque_view(seen):
                seen.node.role, seen.node.partial = "canvas", True
            if frame.toolkit.omits_hidden_rows and seen.node.role in _LISTS and seen.parent:
                seen.node.partial |= any(sibling.role == "scroll_bar" for sibling in seen.parent.node.children)
        if frame.toolkit.web:
            if frame.toolkit.has_text_nodes:
                await drop_image_advice(frame, everything)
            await add_page_content(frame, everything)
        if frame.toolkit.split_combo_boxes:
            await office.join_combo_boxes(frame, everything)
            office.identify_sidebar_tabs(frame, everything)
        if frame.toolkit.flows_off_screen:
            await office.complete_documents(frame, everything, whole=self._whole)
        if frame.toolkit.keeps_document_focus:
            correct_focus(root.node)
        return root.node

    async def _read_popups(self, popups: list[str], root: Accessible) -> dict[str, Accessible]:
        """Reads popups without adding them to the window's tree, which may contain them already."""
        holder = replace(root, node=replace(root.node, children=[]))
        await self._walk([(path, _Parent(holder, None, None)) for path in popups])
        await add_details(self._frame, list(self._seen.values()), whole=self._whole)
        return self._seen

    async def _walk(self, level: list[tuple[str, _Parent]]) -> None:
        while level := [(path, place) for path, place in level if path not in self._seen and path != m.NULL]:
            kept, parents = await self._keep_visible(level), []
            facts = await self._frame.call_for([row[0] for row in kept], m.ROLE, m.NAME)
            for (path, place, state, bounds, shown), (role, name) in zip(kept, facts, strict=True):
                seen = new_accessible(self._frame, path, role, state, name, shown=shown)
                seen.node.bounds, seen.parent = bounds, place.parent
                if seen.node.role == "menu_bar" and self._frame.toolkit.hidden_menu_bar and state & v.FOCUSABLE:
                    continue
                if self._seen.setdefault(path, seen) is seen:
                    place.parent.node.children.append(seen.node)
                    if seen.node.role not in _LEAVES:
                        parents.append(self._as_parent(seen, place))
            level = await self._children(parents)

    async def _keep_visible(self, level: list[tuple[str, _Parent]]) -> list[_Kept]:
        """Drops what is hidden. What is scrolled out of view is only counted, unless the whole tree is wanted."""
        frame, by_extents, kept = self._frame, self._frame.toolkit.scrolled_is_showing, list[_Kept]()
        facts = await frame.call_for([path for path, _ in level], m.STATE, *[frame.extents] if by_extents else [])
        stale = await self._stale_rows(level, [fact[1] for fact in facts]) if frame.toolkit.stale_row_extents else ()
        for (path, place), fact in zip(level, facts, strict=True):
            state, bounds = v.bits(fact[0]), frame.on_screen(fact[1]) if by_extents and path not in stale else None
            if (shown := self._is_shown(state, bounds, place)) is None:
                continue
            if shown or (self._whole and len(self._seen) + len(kept) < MOST_NODES):
                kept.append((path, place, state, bounds, shown))
            elif place.scroller and (by_extents or place.parent.node.role != "scroll_area"):
                place.scroller.node.unread += 1
        return kept

    async def _stale_rows(self, level: list[tuple[str, _Parent]], extents: list[Any]) -> set[str]:
        asking = [
            (path, m.holds_middle_of(own))
            for (path, place), own in zip(level, extents, strict=True)
            if place.parent.node.role in _LISTS and self._frame.on_screen(own) and not self._frame.window.hidden
        ]
        return {
            path for (path, _), there in zip(asking, await self._frame.call_all(asking), strict=True) if there is False
        }

    def _is_shown(self, state: int, bounds: Rect | None, place: _Parent) -> bool | None:
        """True if it is visible, False if it is only scrolled out of view, and None if it is hidden."""
        toolkit = self._frame.toolkit
        scrolled = False if place.scroller and (state & v.VISIBLE or place.parent.node.role in _LISTS) else None
        if state & v.DEFUNCT:
            return True if toolkit.defunct_parents and state == v.DEFUNCT else None
        if toolkit.reports_showing and not state & v.SHOWING:
            return scrolled
        if not toolkit.scrolled_is_showing:
            return True
        if toolkit.stale_row_extents and "offscreen" in place.parent.node.states:
            return scrolled
        if bounds is None:
            if place.parent.node.role in _LISTS or "offscreen" in place.parent.node.states:
                return scrolled
            return True if toolkit.reports_showing and not place.scroller else None
        return True if place.clip is None or not place.scroller or bounds.overlap(place.clip) else scrolled

    @staticmethod
    def _as_parent(seen: Accessible, outer: _Parent) -> _Parent:
        node = seen.node
        if node.role == "menu":
            return _Parent(seen, None, None)
        if node.role == "scroll_area" or node.role in _LISTS:
            clip = node.bounds and outer.clip and node.bounds.overlap(outer.clip)
            return _Parent(seen, clip or outer.clip, seen)
        return _Parent(seen, outer.clip, outer.scroller)

    async def _children(self, parents: list[_Parent]) -> list[tuple[str, _Parent]]:
        def may_be_huge(place: _Parent) -> bool:
            return place.parent.node.role in _LISTS or bool(place.parent.state & v.MANAGES_DESCENDANTS)

        plain = [place for place in parents if not may_be_huge(place)]
        answers = await self._frame.call_all([(place.parent.path, m.CHILDREN) for place in plain])
        level: list[tuple[str, _Parent]] = []
        for place, children in zip(plain, answers, strict=True):
            place.parent.child_count = len(children or [])
            level += [(path, place) for _, path in children or []]
        for place in filter(may_be_huge, parents):
            level += [(path, place) for path in await self._list(place.parent)]
        return level

    async def _list(self, seen: Accessible) -> list[str]:
        asking = (m.CHILD_COUNT, m.ROWS, m.COLUMNS) if seen.node.role in ("table", "tree") else (m.CHILD_COUNT,)
        count, *size = (answer or 0 for answer in await self._frame.call_each(seen.path, *asking))
        if size and is_sheet(*size):
            self.sheet, seen.node.actions = seen.path, ("scroll",)
            if self._cells:
                await read_sheet(self._frame, seen.path, seen.node, whole=self._whole)
            return []
        seen.rows, seen.columns = size or (0, 0)
        recycles = self._frame.toolkit.stale_row_extents or self._frame.toolkit.omits_hidden_rows
        most = _MOST_LISTED_IF_RECYCLED if recycles else _MOST_LISTED
        seen.node.partial = self._frame.toolkit.stale_row_extents and count >= _RECYCLED_ROWS
        if 0 <= count <= (MOST_NODES if self._whole else most):
            return [path for _, path in await self._frame.call(seen.path, m.CHILDREN) or []]
        paths = await visible_children(self._frame, seen.path, count, seen.columns)
        seen.node.unread += count - len(paths)
        return paths

    async def _match(self, root: Accessible, seeking: str) -> None:
        """Builds a browser's tree from a list of its elements."""
        listed = await Lister(self._frame, self._layout, self._whole, seeking).listed(root.path)
        paths, root.node.partial = listed[:MOST_NODES], len(listed) > MOST_NODES
        answers = await self._frame.call_for(paths, m.ROLE, m.STATE, m.BASICS)
        counts, floating = dict[str, int](), list[str]()
        for path, (role, words, facts) in zip(paths, answers, strict=True):
            state = v.bits(words)
            if facts is None or path in self._seen:
                continue
            parent = self._seen.get(_value(facts, "Parent")[1])
            shown = bool(state & v.SHOWING)
            if not shown and not (parent and parent.document and state & v.VISIBLE):
                continue
            if parent is None and role == v.MENU_ITEM:
                # This is the selected option of a closed drop-down, which is read as that drop-down's value.
                continue
            if shown and not (parent and parent.state & v.SHOWING):
                floating.append(path)
                parent = (
                    parent or next((seen for seen in reversed(self._seen.values()) if seen.document), root).document
                )
            parent = parent or root
            seen = self._seen[path] = new_accessible(self._frame, path, role, state, _value(facts, "Name"), shown=shown)
            seen.parent, seen.description = parent, _value(facts, "Description")
            seen.document = seen if seen.node.role == "document" else parent.document
            counts[path] = seen.child_count = _value(facts, "ChildCount")
            parent.node.children.append(seen.node)
        if self._frame.toolkit.unpainted_is_not_showing and not self._whole:
            await self._add_unpainted(counts)
        for path, count in counts.items():
            seen = self._seen[path]
            if seen.document and seen.node.role in ("group", "document", *_LISTS) and not self._whole:
                (seen if seen.node.role in _LISTS else seen.document).node.unread += max(
                    0, count - len(seen.node.children)
                )
        runs = {path for path, count in counts.items() if count >= LONG_RUN}
        self._layout.long_paths = {path for run in runs for path in _ancestors(self._seen[run])}
        self._layout.floating = self._layout.floating if seeking else floating

    async def _add_unpainted(self, counts: dict[str, int]) -> None:
        """Adds the children that lie within a showing parent and the window, but are not marked as showing."""
        frame, level = self._frame, [seen for seen in self._seen.values() if seen.document and seen.state & v.SHOWING]
        while level := [seen for seen in level if len(seen.node.children) < seen.child_count <= _MOST_UNPAINTED]:
            lists = await frame.call_for([seen.path for seen in level], m.CHILDREN, frame.extents)
            missing = [
                (parent, path, area and area.overlap(frame.window.bounds))
                for parent, (children, extents) in zip(level, lists, strict=True)
                for area in [frame.on_screen(extents)]
                for _, path in children or []
                if path not in self._seen and parent.node.role not in ("combo_box", "menu")
            ]
            places = await frame.call_for([path for _, path, _ in missing], frame.extents)
            inside = [
                (parent, path)
                for (parent, path, area), (extents,) in zip(missing, places, strict=True)
                if area and (place := frame.on_screen(extents)) and area.contains(place.center)
            ]
            added: list[Accessible] = []
            facts = await frame.call_for([path for _, path in inside], m.ROLE, m.STATE, m.NAME, m.CHILD_COUNT)
            for (parent, path), (role, words, name, count) in zip(inside, facts, strict=True):
                if v.bits(words) & v.VISIBLE:
                    seen = self._seen[path] = new_accessible(frame, path, role, v.bits(words), name)
                    seen.parent, seen.document, seen.child_count, counts[path] = (
                        parent,
                        parent.document,
                        count or 0,
                        count or 0,
                    )
                    added.append(seen)
            for parent, (children, _) in zip(level, lists, strict=True):
                if any(seen.parent is parent for seen in added):
                    parent.node.children = [self._seen[path].node for _, path in children if path in self._seen]
            level = added


def _is_opaque_view(seen: Accessible) -> bool:
    """Whether it takes keys and has no children, and is all that its parent has besides two scroll bars."""
    is_empty = seen.node.role == "group" and not seen.child_count and bool(seen.state & v.FOCUSABLE)
    siblings = seen.parent.node.children if is_empty and seen.parent and seen.parent.child_count == 3 else None
    return siblings is not None and all(own is seen.node or own.role == "scroll_bar" for own in siblings)


def _ancestors(seen: Accessible | None) -> Iterator[str]:
    while seen:
        yield seen.path
        seen = seen.parent


def _value(facts: dict[str, Any], name: str) -> Any:
    return facts[name].value
