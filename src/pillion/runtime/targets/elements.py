"""Decides which element or point a call means. A stale or ambiguous one is refused, never guessed."""

import difflib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from pillion.backends.model import Seeking, Unavailable, Window
from pillion.contract.arguments import Click, Named, NeedsElement, SetValue
from pillion.contract.errors import Refused
from pillion.contract.validate import suggestion
from pillion.input.geometry import ImageSpace, Point
from pillion.runtime.call import Call, Snapshot
from pillion.tree import query
from pillion.tree.descriptions import described
from pillion.tree.nearness import anchors, nearest
from pillion.tree.node import Node, Role
from pillion.tree.outline import Item, above
from pillion.tree.prune import clean
from pillion.tree.ranges import parse_range
from pillion.tree.render import describe, quote, title, whereabouts

_LISTED = 10
_MOST_PLACED = 30


class Finder:
    """Finds elements in one window. It keeps the last `snapshot`, so that one call seldom reads the window twice."""

    def __init__(self, call: Call, window: Window) -> None:
        self._call, self._window = call, window
        self.snapshot: Snapshot | None = None
        self.gap = ""
        """What the last search could not read."""

    async def visible(self) -> Snapshot:
        self.snapshot = self.snapshot or await self._call.snapshot(self._window)
        return self.snapshot

    @property
    def known(self) -> list[Item]:
        """The latest tree that is at hand without a read: this call's, or the one that the agent last saw."""
        if self.snapshot:
            return self.snapshot.items
        view = self._call.views.get(self._window.id)
        return (view and view.items) or []

    async def element(self, args: Named) -> Item:
        """The element to read, freshly inspected. A part of its name will do."""
        if args.element_index is not None:
            return await self._indexed(args.element_index, args)
        return await self._only(await self.by_name(args), args)

    async def to_operate(self, args: Named, suits: Callable[[Node], bool] | None) -> Item:
        """The element to operate, freshly inspected. Of several with the name, those that `suits` win."""
        if args.element_index is not None:
            return await self._indexed(args.element_index, args)
        found = await self.by_name(args)
        if args.name and suits and (namesakes := await self._namesakes_of_cell(found, args, suits)):
            return await self._only([*found, *namesakes], args)
        if not found and args.name and _may_be_pictured(args) and not self._call.caller.target:
            found = await self._call.pictured(self._window, args.name)
        found = [item for item in found if not self._is_tooltip(item)] or found
        found = [item for item in found if suits and suits(item.node)] or found
        if isinstance(args, SetValue) and suits and not any(suits(item.node) for item in found):
            # A column's heading "Date" fits that name more closely than the field "Date *" does.
            found = await self._namesakes(args, suits, whole=False) or found
        if isinstance(args, Click) and not args.role and found and all(map(_is_plain_heading, found)):
            # A long dialog's heading may be on screen, while its button of the same name is not.
            found = await self._namesakes(args, lambda node: node.role == "button", whole=True) or found
        if args.name and not self._call.caller.target:
            found = self._named_enough(_innermost(found), args.name)
        if isinstance(args, SetValue):
            found = _without_twin_slider(found, self.known)
        return await self._only(found, args)

    async def _namesakes(self, args: Named, suits: Callable[[Node], bool], *, whole: bool) -> list[Item]:
        """The suitable elements that have the whole name, for when the closest match is of no use."""
        if args.name is None or args.near or self._call.caller.target:
            return []
        seeking = Seeking(query.bare(args.name))
        snapshot = await (self._call.snapshot(self._window, whole=True, seeking=seeking) if whole else self.visible())
        suitable = [item for item in snapshot.items if suits(item.node)]
        namesakes, is_whole = query.matching(suitable, args.name, roles_of(args))
        return namesakes if is_whole else []

    async def _indexed(self, number: int, args: Named) -> Item:
        item = await self.by_index(number)
        if not query.matching([item], args.name, roles_of(args))[0]:
            raise Refused("invalid_argument", f"[{number}] is {title(item.node)}, not what you named")
        return item

    async def _only(self, found: list[Item], args: Named) -> Item:
        if not found:
            raise await self._not_found(args)
        found = _innermost(found)
        if len(found) > 1:
            raise Refused("ambiguous", f"{len(found)} elements fit; give an element_index, or near{self.listed(found)}")
        return await self.refreshed(found[0])

    def _named_enough(self, found: list[Item], name: str) -> list[Item]:
        """A control that is pressed needs its whole name. For anything else, whole words of the name will do."""
        if not found or query.best_named(found, name, lambda item: item.node.name)[1]:
            return found
        worded = [item for item in found if query.has_words(item.node.name, name)]
        if worded and not any(map(self._would_press, worded)):
            return worded
        rule = "a control is pressed only by its whole name" if worded else "a part of a word names nothing"
        lack = f"nothing is called {quote(name, 80)}, and {rule}"
        raise Refused("not_found", f"{lack}; the nearest are:{self.listed(worded or found)}")

    def _would_press(self, item: Item) -> bool:
        """Whether it is a control to press, or the only text of one."""
        if query.is_pressable(item.node):
            return True
        parent = next(iter(above(self.known, item.node)), None)
        is_caption = item.node.role in ("text", "image") and parent is not None and len(parent.children) <= 2
        return is_caption and parent is not None and query.is_pressable(parent)

    def _is_tooltip(self, item: Item) -> bool:
        return any(node.role == "tooltip" for node in (item.node, *above(self.known, item.node)))

    async def _namesakes_of_cell(self, found: list[Item], args: Named, suits: Callable[[Node], bool]) -> list[Item]:
        """A sheet's tab or a button may be called Q1, as a cell is."""
        is_cell = len(found) == 1 and found[0].node.role == "cell" and parse_range(args.name or "")
        if not is_cell or args.role or not suits(Node(None, "tab")):
            return []
        controls = [item for item in (await self.visible()).items if query.is_pressable(item.node)]
        namesakes, is_whole = query.matching(controls, args.name, ())
        return namesakes if is_whole else []

    async def by_index(self, number: int) -> Item:
        shown = self._call.session.index.get(number)
        if shown is None or shown.window_id != self._window.id:
            raise Refused("not_found", f"this window has no element [{number}]; get_app_state gives indices")
        item = shown.item
        if live := await self._inspected(item.node):
            name = clean(live.name) or await self._label(item.node)
            if (live.role, name) == (item.node.role, item.node.name) and item.context is None and item.row is None:
                return _merged(item, live)
        # It may have been drawn again, its name may come from its children, and a list may have reused its row.
        now = await self._in_tree(item)
        if now is None or now.node.name != item.node.name:
            became = f"is now {title(now.node)}" if now else "has gone, or its row has changed"
            raise Refused("stale_element", f"[{number}] {title(item.node)} {became}; read the window again")
        return await self.refreshed(now)

    async def _inspected(self, node: Node) -> Node | None:
        try:
            return await self._call.accessibility.inspect(self._window, node.ref)
        except Refused as refusal:
            if refusal.code != "stale_element":
                raise
            return None

    async def by_name(self, args: Named) -> list[Item]:
        """The best matches. What is off screen is searched only if nothing on screen matches exactly."""
        roles = roles_of(args)
        if args.name and (not roles or "cell" in roles) and (cell := await self._cell(args.name)):
            return [cell]
        if target := self._call.caller.target:
            whole = await self._call.snapshot(self._window, whole=True)
            self.gap = whole.gap
            # Twins can be counted only if all were read.
            return [] if target.nth and whole.gap else described(whole.items, target)
        if args.near:
            return await self._near(args, args.near)
        found, exact = query.matching((await self.visible()).items, args.name, roles)
        if found and exact and (roles or not all(map(self._is_tooltip, found))):
            return found
        whole = await self._call.snapshot(self._window, whole=True, seeking=Seeking(query.bare(args.name or "")))
        self.gap = whole.gap
        anywhere, exact = query.matching(whole.items, args.name, roles)
        if not (anywhere and exact) and (view := self._call.views.get(self._window.id)):
            # A menu that the agent was shown may have closed since, to give the person their keyboard back.
            items = [item for item in view.items or [] if item.node.role == "menu_item"]
            if (shown := query.matching(items, args.name, roles))[0] and shown[1]:
                return shown[0]
        return anywhere if exact or not found else found

    async def _near(self, args: Named, near: str) -> list[Item]:
        """What is off screen is searched unless the text is on screen, whole, and has a match by it."""
        found: list[Item] = []
        for whole in (False, True):
            snapshot = await (self._call.snapshot(self._window, whole=True) if whole else self.visible())
            self.gap = snapshot.gap if whole else ""
            candidates, _ = query.matching(snapshot.items, args.name, roles_of(args))
            texts = anchors(snapshot.items, near)
            found = nearest(snapshot.items, await self._placed(candidates), await self._placed(texts))
            if found and query.best_named(texts, near, lambda item: item.node.name)[1]:
                break
        return found

    async def _placed(self, items: list[Item]) -> list[Item]:
        """With their bounds, if they are few. A toolkit's tree may not be in the order in which it is laid out."""
        if len(items) > _MOST_PLACED:
            return items
        return [item if item.node.place or item.node.ref is None else await self.refreshed(item) for item in items]

    async def at(self, point: Point, suits: Callable[[Node], bool]) -> Item | None:
        """The innermost suitable element at a place on the screen, inspected."""
        for item in reversed([item for item in (await self.visible()).items if item.node.ref and suits(item.node)]):
            if item.node.bounds and not item.node.bounds.contains(point):
                continue
            item = await self.refreshed(item)
            if item.node.bounds and item.node.bounds.contains(point):
                return item
        return None

    async def refreshed(self, item: Item) -> Item:
        return _merged(item, await self._call.accessibility.inspect(self._window, item.node.ref))

    def listed(self, items: list[Item]) -> str:
        lines = [
            f"\n{self.number(item)} {describe(replace(item.node, name=item.node.name[:80], value=None, url=''))}"
            + whereabouts(item)
            for item in items[:_LISTED]
        ]
        return "".join(lines) + (f"\n… {len(items) - _LISTED:,} more" if len(items) > _LISTED else "")

    def number(self, item: Item) -> str:
        return f"[{self._call.session.show(self._window.id, item)}]"

    def image_space(self) -> ImageSpace:
        """That of the window's last screenshot, or of the next one if there is none of this size."""
        bounds, view = self._window.bounds, self._call.views.get(self._window.id)
        if view and view.space and view.size == (bounds.width, bounds.height):
            return view.space._replace(area=view.space.area.moved(bounds.x, bounds.y))
        return ImageSpace.fitting(bounds, self._window.scale, self._call.settings.max_pixels)

    def point(self, x: int, y: int) -> Point:
        """The place on the screen of a pixel of the window's last screenshot."""
        view, space = self._call.views.get(self._window.id), self.image_space()
        if view and view.space and view.size != self._window.bounds[2:]:
            raise Refused("stale_element", "the window was resized since its screenshot; take another")
        if not (0 <= x < space.width and 0 <= y < space.height):
            raise Refused("invalid_argument", f"{x},{y} is outside the {space.width}x{space.height} screenshot")
        return space.to_area(Point(x, y))

    async def _label(self, node: Node) -> str:
        with suppress(Refused):
            if node.label is not None:
                return clean((await self._call.accessibility.inspect(self._window, node.label)).name).rstrip(": ")
        return ""

    async def _in_tree(self, wanted: Item) -> Item | None:
        def among(snapshot: Snapshot) -> Item | None:
            return next((item for item in snapshot.items if item.key == wanted.key), None)

        visible = among(await self.visible())
        if visible and visible.node.name == wanted.node.name:
            return visible
        # A text that is partly off screen reads differently in the two trees.
        return among(await self._call.snapshot(self._window, whole=True)) or visible

    async def _cell(self, name: str) -> Item | None:
        if (area := parse_range(name)) is None or area.size > 1:
            return None
        try:
            cell = await self._call.accessibility.cell(self._window, area.rows[0], area.columns[0])
        except Unavailable:
            return None
        return Item(cell, 0) if cell else None

    async def _not_found(self, args: Named) -> Refused:
        snapshot = await self.visible()
        if snapshot.no_tree and not snapshot.items:
            return Refused("not_found", f"the window has no tree: {snapshot.no_tree}. Aim by the screenshot's x,y")
        wanted = " ".join(filter(None, (args.role or "element", args.name and f"named {quote(args.name, 80)}")))
        if args.near:
            twins, _ = query.matching(snapshot.items, args.name, roles_of(args))
            lack = f"the window has no {wanted} near {quote(args.near, 80)}" + (f" ({self.gap})" if self.gap else "")
            return Refused("not_found", lack + (f"; it has:{self.listed(twins)}" if twins else ""))
        names = difflib.get_close_matches(args.name or "", {item.node.name[:80] for item in snapshot.items} - {""})
        close = [item for item in snapshot.items if item.node.name[:80] in names and item.node.ref is not None]
        gap = f" ({self.gap})" if self.gap else ""
        advice = f"the nearest are:{self.listed(close)}" if close else "get_app_state shows what there is"
        if self._call.ocr_advice and not close:
            advice += f". If only the screenshot shows it, {self._call.ocr_advice}"
        where = f"the dialog {quote(self._window.title, 60)}" if self._window.modal else "the window"
        return Refused("not_found", f"{where} has no {wanted}{gap}; {advice}")


def _may_be_pictured(args: Named) -> bool:
    """A text in a picture takes only the pointer."""
    return isinstance(args, NeedsElement) and not isinstance(args, SetValue) and not args.near


def _is_plain_heading(item: Item) -> bool:
    return item.node.role == "heading" and not item.node.is_control and not item.node.children


def _innermost(found: list[Item]) -> list[Item]:
    """A tab or a cell may have the name of the control in it."""
    if len(found) > _LISTED:
        return found
    return [item for item in found if not any(_holds(item, other) for other in found)]


def _without_twin_slider(found: list[Item], items: list[Item]) -> list[Item]:
    """A slider and the number field next to it, with one name and one value, are one control."""
    if sorted(item.node.role for item in found) != ["slider", "spin_button"]:
        return found
    first, second = (item.node for item in found)
    controls = [item.node.ref for item in items if item.node.is_control]
    is_adjacent = (first.ref, second.ref) in pairwise(controls)
    if is_adjacent and (first.name, first.value) == (second.name, second.value):
        return [item for item in found if item.node.role == "spin_button"]
    return found


def _holds(outer: Item, inner: Item) -> bool:
    return outer is not inner and any(node is inner.node for node in outer.node.walk())


def roles_of(args: Named) -> tuple[Role, ...]:
    roles = query.roles_named(args.role) if args.role else ()
    if args.role and not roles:
        raise Refused("invalid_argument", f"there is no role {args.role!a}; {suggestion(args.role, query.ROLES)}")
    return roles


def _merged(item: Item, live: Node) -> Item:
    """The item's name and identity, with the element's present value, states and bounds."""
    known = item.node
    states = live.states | (known.states & {"clickable"})
    value = live.value
    if "secure" in live.states:
        value = None
    elif value is None and known.role == "combo_box":
        value = known.value
    if known.role == "combo_box" != live.role:
        # The backend has made it of a button or a text field, whose own states don't tell whether it is open.
        states = states - {"checked"} | (known.states & {"expanded", "collapsed", "ocr"})
    actions = tuple(dict.fromkeys(known.actions + live.actions))
    node = replace(live, role=known.role, name=known.name, label=known.label, pieces=known.pieces, url=known.url)
    return replace(item, node=replace(node, value=value, actions=actions, states=states, is_label=known.is_label))
