"""Semantic operations. Each raises `Unavailable` unless it is known to work on this element in this toolkit."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from typing import Any, cast

from pillion.backends import model
from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.action_names import action_names
from pillion.backends.linux.atspi.dbus import Connection, Disconnected, Method
from pillion.backends.linux.atspi.drop_downs import opened_list, options_of, top_paths
from pillion.backends.linux.atspi.element import PRESSES, inspect_element, path_of
from pillion.backends.linux.atspi.frame import Frame, Ref
from pillion.backends.linux.atspi.page_scrolling import scroller_of
from pillion.backends.linux.atspi.profiles import profile_of
from pillion.backends.linux.atspi.profiles.libreoffice.combo_boxes import opener_of
from pillion.backends.linux.atspi.sheets import merge_over
from pillion.backends.linux.atspi.text import Text, to_units
from pillion.backends.model import Unavailable
from pillion.contract.errors import Failed, Refused
from pillion.input.geometry import Rect
from pillion.tree.node import Node
from pillion.tree.query import best_named
from pillion.tree.render import quote

_FOLDING = ("expand_or_contract", "toggle")
_ANYWHERE = 6


class Operator:
    """Performs one operation, which may take several calls. Once one of them has acted, any error is a `Failed`."""

    def __init__(self, frame: Frame, shield: Callable[[], AbstractAsyncContextManager[None]]) -> None:
        self._frame, self._toolkit, self._shield = frame, frame.toolkit, shield
        self._acted = False

    async def apply(self, operation: model.Operation) -> None:
        try:
            await self._apply(operation)
        except (TimeoutError, Disconnected, Unavailable) as error:
            if not self._acted:
                raise
            if isinstance(error, Unavailable):
                raise Failed("mismatch", f"only a part of it was done: {error}") from None
            if isinstance(error, TimeoutError):
                raise Failed("app_not_responding", "the app stopped answering") from None
            raise Failed("app_gone", "the app has ended") from None

    async def _apply(self, operation: model.Operation) -> None:
        node = operation.node
        path = await path_of(self._frame, cast(Ref, node.ref))
        match operation:
            case model.Press():
                await self._press(node, path)
            case model.Perform(action="expand" | "collapse") if self._is_split(node):
                await self._act(node, await opener_of(self._frame, path), PRESSES)
            case model.Perform(action=action):
                folding = _FOLDING if action in ("expand", "collapse") else ()
                await self._act(node, path, (action, *folding))
            case model.Focus() | model.Reveal() | model.ScrollPages() | model.ScrollRows():
                await self._move(operation, path)
            case _:
                await self._write(operation, path)

    async def _write(self, operation: model.Operation, path: str) -> None:
        node = operation.node
        match operation:
            case model.ChooseByTitle(title=title):
                await self._choose_in_window(node, path, title)
            case model.SetValue(value=str(text), may_be_silent=may_be_silent):
                await self._editable(node, path, text, may_be_silent=may_be_silent)
                await self._do(path, Method.of(m.EDITABLE, "SetTextContents", "s", text))
            case model.SetValue(value=number):
                await self._set_number(path, float(number))
            case model.InsertText(text=text):
                await self._insert(node, path, text)
            case model.SelectText(start=start, end=end):
                await self._select(path, start, end)
            case model.Choose(entry=entry):
                await self._choose(node, path, entry)

    async def _move(self, operation: model.Operation, path: str) -> None:
        node = operation.node
        match operation:
            case model.Focus():
                if node.role in self._toolkit.no_focus and not await self._is_paragraph(path):
                    raise Unavailable(f"{self._toolkit.name} can't focus it without raising the window")
                await self._focus(node, path)
            case model.Reveal(to_middle=True):
                await self._scroll_to_middle(path)
            case model.Reveal():
                await self._reveal(node, path)
            case model.ScrollPages(dx=dx, dy=dy):
                await self._scroll(path, dx, dy)
            case model.ScrollRows(pages=pages, pixels=pixels):
                await self._scroll_rows(path, pages, pixels)

    async def _do(self, path: str, method: Method) -> None:
        """Calls a method that acts. Apps answer with an error or False only when they did nothing."""
        before, self._acted = self._acted, True
        if not await self._frame.call(path, method):
            self._acted = before
            raise Unavailable(f"the element does not offer {method.member} in {self._toolkit.name}")

    async def _focus(self, node: Node, path: str) -> None:
        if (ref := cast(Ref, node.ref)).cell:
            # Otherwise a later Delete would empty the selected cells, rather than the one with the cursor.
            await self._frame.call(ref.path, Method.of(m.SELECTION, "ClearSelection"))
        await self._do(path, Method.of(m.COMPONENT, "GrabFocus"))

    async def _is_paragraph(self, path: str) -> bool:
        return profile_of(self._frame).has_paragraphs and await self._frame.call(path, m.ROLE) == v.PARAGRAPH

    def _is_split(self, node: Node) -> bool:
        return node.role == "combo_box" and profile_of(self._frame).has_split_combo_boxes

    async def _press(self, node: Node, path: str) -> None:
        if node.role in self._toolkit.no_press or (self._is_split(node) and "editable" in node.states):
            raise Unavailable(f"in {self._toolkit.name}, only the pointer can click a {node.role}")
        stays_open = node.role == "menu_item" and not self._toolkit.action_closes_menu
        if stays_open and v.bits(await self._frame.call(path, m.STATE)) & v.SHOWING:
            raise Unavailable(f"in {self._toolkit.name}, only the pointer closes an open menu")
        if node.role == "tab" and not await action_names(self._frame, path):
            await self._select_in_parent(path)
        elif node.role == "button" and not self._toolkit.web:
            # The menu of a split button is not what a click on it runs.
            await self._act(node, path, tuple(name for name in PRESSES if name != "show_menu"))
        else:
            await self._act(node, path, PRESSES)

    async def _act(self, node: Node, path: str, wanted: tuple[str, ...]) -> None:
        names = await action_names(self._frame, path)
        if (name := next((name for name in wanted if name in names), None)) is None:
            raise Unavailable("the element has no such action of its own")
        async with nullcontext() if node.role in ("checkbox", "radio", "switch", "tab") else self._shield():
            await self._start(path, Method.of(m.ACTION, "DoAction", "i", names.index(name)))

    async def _start(self, path: str, action: Method) -> None:
        """Calls a method that may not return until a dialog has closed, on a connection that nothing else needs."""
        async with self._frame.top.peer.connection_for_action() as connection:
            await self._await_start(connection, path, action)
        self._acted = True

    async def _await_start(self, connection: Connection, path: str, action: Method) -> None:
        answer = asyncio.ensure_future(connection.call(path, action))
        # Some toolkits answer DoAction with False although they have acted.
        is_refusal = action.member != "DoAction"
        try:
            # Qt answers only once its dialog has closed. If it answers another call meanwhile, it is not hung.
            if not (await asyncio.wait([answer], timeout=0.05))[0]:
                await self._frame.call(m.ROOT, m.ROLE)
            with suppress(Disconnected):
                if answer.done() and (answer.result() is None or (is_refusal and not answer.result())):
                    raise Unavailable("the element has no such action of its own")
        except Disconnected:
            pass
        except TimeoutError:
            raise Failed("app_not_responding", "the app stopped answering") from None
        finally:
            answer.cancel()
            await asyncio.gather(answer, return_exceptions=True)

    async def _editable(self, node: Node, path: str, text: str, *, may_be_silent: bool = False) -> None:
        if why := self._toolkit.why_not_text(text):
            raise Unavailable(why)
        if not self._toolkit.editable_text:
            raise Unavailable(f"{self._toolkit.name} takes text only as keys")
        if node.role in self._toolkit.silent_edits and not may_be_silent:
            raise Unavailable(f"in {self._toolkit.name}, the app hears of an edit only if it is typed")
        if await profile_of(self._frame).ignores_edits(self._frame, path):
            advice = "double-click the cell, and use type_text with no element"
            raise Refused("unsupported", f"a slide's table takes text only by keys; {advice}")
        ref = cast(Ref, node.ref)
        if ref.cell and (merge := await merge_over(self._frame, ref.path, ref.cell)):
            raise Refused("invalid_argument", f"{node.name} is hidden by the merged cell {merge}; set its first cell")
        if ref.cell or m.EDITABLE not in (await self._frame.call(path, m.INTERFACES) or ()):
            raise Unavailable("the element takes text only as keys")

    async def _insert(self, node: Node, path: str, text: str) -> None:
        await self._editable(node, path, text)
        now = await inspect_element(self._frame, cast(Ref, node.ref))
        if now.selection is None:
            raise Unavailable("the element does not tell where its caret is")
        start, end = (to_units(self._frame, now.value or "", offset) for offset in now.selection)
        length = len(text.encode()) if self._toolkit.insert_counts_bytes else len(text.encode("utf-16-le")) // 2
        if end > start:
            await self._do(path, Method.of(m.EDITABLE, "DeleteText", "ii", start, end))
        await self._do(path, Method.of(m.EDITABLE, "InsertText", "isi", start, text, length))
        await self._frame.call(
            path, Method.of(m.TEXT, "SetCaretOffset", "i", start + to_units(self._frame, text, len(text)))
        )

    async def _select(self, path: str, start: int, end: int) -> None:
        text = await Text.of(self._frame, path)
        if text is None or (place := text.range_in_object(start, end)) is None:
            raise Unavailable("that part of the element's text can't be selected")
        (path, start, end), count = place, await self._frame.call(path, m.SELECTIONS)
        if start == end:
            if await self._is_paragraph(path):
                # Moving the caret would extend a selection that began in another paragraph. An empty one replaces it.
                await self._do(path, Method.of(m.TEXT, "SetSelection", "iii", 0, start, end))
            elif count and not self._toolkit.web:
                await self._frame.call(path, Method.of(m.TEXT, "RemoveSelection", "i", 0))
            await self._do(path, Method.of(m.TEXT, "SetCaretOffset", "i", start))
        elif not await self._frame.call(path, Method.of(m.TEXT, "SetSelection", "iii", 0, start, end)):
            await self._do(path, Method.of(m.TEXT, "AddSelection", "ii", start, end))

    async def _set_number(self, path: str, number: float) -> None:
        if not self._toolkit.accepts_numbers:
            raise Unavailable(f"{self._toolkit.name} ignores a number that is set; use the arrow keys")
        least, most = await self._frame.call_all([(path, m.MINIMUM), (path, m.MAXIMUM)])
        is_drawn_by_page = (
            self._toolkit.web and (await self._frame.call(path, m.ATTRIBUTES) or {}).get("tag") != "input"
        )
        if least is None or most is None:
            raise Unavailable("the element has no number to set")
        if least < most and not least <= number <= most:
            raise Refused("invalid_argument", f"the value must be from {least:g} to {most:g}")
        if is_drawn_by_page:
            raise Unavailable("a control that a page draws itself takes a number only by keys")
        await self._do(path, Method.set(m.VALUE, "CurrentValue", "d", number))

    async def _choose(self, node: Node, path: str, entry: Node) -> None:
        own = cast(Ref, entry.ref).path
        if node.role == "combo_box" and not self._toolkit.selects_while_closed:
            raise Unavailable(f"a drop-down must be open to choose from it in {self._toolkit.name}")
        if self._toolkit.web:
            await self._act(entry, own, PRESSES)
        else:
            index = await self._frame.call(own, m.INDEX) or 0
            await self._start(path, Method.of(m.SELECTION, "SelectChild", "i", index))

    async def _choose_in_window(self, node: Node, path: str, title: str) -> None:
        """Opens the list, and chooses, within the moment for which the person's keys are held."""
        if not self._is_split(node):
            raise Unavailable("the drop-down must be opened to choose from it")
        frame, toggle = self._frame, Method.of(m.ACTION, "DoAction", "i", 0)
        async with self._shield():
            before = await top_paths(frame)
            await frame.call(path, toggle)
            table = await opened_list(frame, before)
            options = await options_of(frame, table) if table else []
            found, exact = best_named(options, title, lambda option: option[1])
            if table and exact and len(found) == 1 and "activate" in (names := await action_names(frame, found[0][0])):
                frame.known_lists[path] = table
                await self._do(found[0][0], Method.of(m.COMPONENT, "GrabFocus"))
                await self._start(found[0][0], Method.of(m.ACTION, "DoAction", "i", names.index("activate")))
                return
            if v.bits(await frame.call(path, m.STATE)) & v.CHECKED:
                await frame.call(path, toggle)
        if not options or (exact and len(found) == 1):
            raise Unavailable("the drop-down's list could not be reached")
        listed = ", ".join(quote(name, 40) for _, name in (found or options)[:40] if name)
        raise Refused(
            "ambiguous" if exact else "not_found", f"it has no single option {quote(title, 80)}; there are {listed}"
        )

    async def _select_in_parent(self, path: str) -> None:
        parent, index = await self._frame.call_all([(path, m.PARENT), (path, m.INDEX)])
        await self._do(parent[1], Method.of(m.SELECTION, "SelectChild", "i", index))

    async def _reveal(self, node: Node, path: str) -> None:
        if await self._frame.call(path, Method.of(m.COMPONENT, "ScrollTo", "u", _ANYWHERE)):
            return
        if cast(Ref, node.ref).cell or await self._is_paragraph(path):
            await self._focus(node, path)
            return
        if not self._toolkit.pixel_scroll_bars:
            raise Unavailable(f"{self._toolkit.name} scrolls by the wheel")
        holder, bar = await self._scroll_bar(path, vertical=True)
        asking = [(path, self._frame.extents), (holder, self._frame.extents), (path, m.INDEX), (path, m.PARENT)]
        own, outer, index, parent = await self._frame.call_all(asking)
        now, least, most = await self._frame.call_all([(bar, method) for method in (m.NUMBER, m.MINIMUM, m.MAXIMUM)])
        count = await self._frame.call(parent[1], m.CHILD_COUNT) or 1
        if node.role in ("cell", "list_item", "tree_item") and count > 1:
            # A row that is out of view has no extents, and some scroll bars count rows rather than pixels.
            goal = least + (most - least) * index / (count - 1)
        else:
            goal = now + own[1] + own[3] / 2 - outer[1] - outer[3] / 2
        await self._do(bar, Method.set(m.VALUE, "CurrentValue", "d", float(max(least, min(most, goal)))))

    async def _scroll_to_middle(self, path: str) -> None:
        if not self._toolkit.web or not (own := await self._frame.call(path, m.EXTENTS[m.SCREEN])):
            raise Unavailable(f"{self._toolkit.name} can't scroll an element to the middle")
        above = await self._frame.call_for((await self._frame.ancestry(path))[1:], m.EXTENTS[m.SCREEN])
        boxes = [Rect(*extents) for (extents,) in above if extents and extents[3] > 2 * own[3]]
        # The middle of a scrolling box that cuts it off, or else of the window.
        box = next((box for box in boxes if own[1] < box.y or own[1] + own[3] > box.bottom), self._frame.top.extents)
        place = own[0], box.center.y - own[3] // 2
        await self._do(path, m.scroll_to(*place))

    async def _scroll(self, path: str, dx: float, dy: float) -> None:
        if self._toolkit.web and (scroller := await scroller_of(self._frame, path)):
            raise model.ByWheel(scroller.box)
        if not self._toolkit.pixel_scroll_bars:
            raise Unavailable(f"{self._toolkit.name} scrolls by the wheel")
        holder, bar = await self._scroll_bar(path, vertical=bool(dy))
        asking = [(holder, self._frame.extents), (bar, m.NUMBER), (bar, m.MINIMUM), (bar, m.MAXIMUM)]
        outer, now, least, most = await self._frame.call_all(asking)
        goal = now + 0.9 * (dy * outer[3] + dx * outer[2])
        await self._do(bar, Method.set(m.VALUE, "CurrentValue", "d", float(max(least, min(most, goal)))))

    async def _scroll_rows(self, row: str, pages: int, pixels: int) -> None:
        scroller = await scroller_of(self._frame, row) if self._toolkit.web else None
        if scroller is None:
            raise Unavailable("the list is in no box that can be asked to scroll")
        for path, method in await profile_of(self._frame).calls_to_scroll(self._frame, scroller, pages, pixels):
            await self._do(path, method)

    async def _scroll_bar(self, path: str, *, vertical: bool) -> tuple[str, str]:
        """The nearest ancestor that has a scroll bar in this direction, and that scroll bar."""
        asking = (m.ROLE, self._frame.extents, m.CHILD_COUNT)
        for _ in range(40):
            count, parent = await self._frame.call_all([(path, m.CHILD_COUNT), (path, m.PARENT)])
            level = [path] if count is not None and 0 < count <= 6 else []
            for _ in range(2):
                lists = await self._frame.call_all([(own, m.CHILDREN) for own in level])
                children = [child for found in lists for _, child in (found or [])[:6]]
                facts = iter(await self._frame.call_all([(own, method) for own in children for method in asking]))
                level = []
                for child in children:
                    role, place, below = v.translate(next(facts) or 0, 0)[0], next(facts), next(facts)
                    if (
                        role == "scroll_bar"
                        and _is_upright(place) == vertical
                        and await self._frame.call(child, m.MAXIMUM)
                    ):
                        return path, child
                    level += [child] if role == "group" and below == 1 else []
            if not parent or (path := parent[1]) in (m.NULL, m.ROOT):
                break
        raise Unavailable("nothing around the element has a scroll bar")


def _is_upright(extents: Any) -> bool | None:
    return extents[3] > extents[2] if extents and extents[2] != extents[3] else None
