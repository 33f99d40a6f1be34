"""Reads a single element in full: its value, selection, actions and true bounds."""

import re
from typing import cast

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.accessible import CallQueue, new_accessible
from pillion.backends.linux.atspi.dates import read_date
from pillion.backends.linux.atspi.dbus import Method
from pillion.backends.linux.atspi.details import queue_value
from pillion.backends.linux.atspi.drop_downs import value_of
from pillion.backends.linux.atspi.file_inputs import read_file_input
from pillion.backends.linux.atspi.frame import Frame, Ref
from pillion.backends.linux.atspi.hidden_editors import note_hidden_editor
from pillion.backends.linux.atspi.identity import queue_identity
from pillion.backends.linux.atspi.labels import name_menu_items
from pillion.backends.linux.atspi.sheets import cell_node, text_of_silent
from pillion.backends.linux.atspi.text import EMBEDDED, Text, to_units, unpadded
from pillion.contract.errors import Refused
from pillion.input.geometry import Rect
from pillion.tree.node import Node

PRESSES = ("click", "press", "toggle", "jump", "check", "uncheck", "select", "open", "switch", "activate", "show_menu")
"""The names that toolkits give to the action of a plain click, the likeliest first."""
_NOT_OFFERED = re.compile(r"click_ancestor|do_default|show_context_menu|set_focus|scroll.*|.*\..*|")
_COMMAND = re.compile(r"(?!default\.|window\.|misc\.)\w+\.\w+")
_MOST_ENTRIES = 5000
_CLIPPING_DEPTH = 6
_MOST_ACTIONS = 200


def _gone() -> Refused:
    return Refused("stale_element", "the element has gone; read the window again")


async def path_of(frame: Frame, ref: Ref) -> str:
    if ref.child is None and ref.cell is None:
        return ref.path
    cell = await frame.call(ref.path, m.cell_at(*ref.cell) if ref.cell else m.child_at(ref.child or 0))
    for _ in range(2 if ref.child is not None and not frame.toolkit.recreates_rows else 0):
        # A tab of LibreOffice's sidebar is a button within an item of a toolbar.
        cell = cell and await frame.call(cell[1], m.child_at(0))
    if not cell or cell[1] == m.NULL:
        raise _gone()
    return str(cell[1])


async def action_names(frame: Frame, path: str) -> list[str]:
    """The element's actions, fetched one by one, because `GetActions` returns wrong names in browsers."""
    asking = [
        Method.of(m.ACTION, "GetName", "i", index)
        for index in range(min(await frame.call(path, m.ACTION_COUNT) or 0, _MOST_ACTIONS))
    ]
    names = await frame.call_each(path, *asking)
    return [re.sub(r"(?<=[a-z])(?=[A-Z])|[ -]", "_", name or "").lower() for name in names]


async def inspect_element(frame: Frame, ref: Ref) -> Node:
    path = await path_of(frame, ref)
    asking = (m.ROLE, m.STATE, m.NAME, frame.extents, m.INTERFACES)
    number, words, name, extents, interfaces = await frame.call_each(path, *asking)
    if (state := v.bits(words)) & v.DEFUNCT or not number:
        raise _gone()
    bounds = frame.on_screen(extents)
    shown = bounds is not None and (bool(state & v.SHOWING) or not frame.toolkit.reports_showing)
    if bounds and not shown and frame.toolkit.unpainted_is_not_showing and state & v.VISIBLE:
        shown = await _lies_in_showing_parent(frame, path, bounds)
    if bounds and shown and frame.toolkit.scrolled_is_showing and not frame.window.hidden:
        bounds, shown = await _clip_to_ancestors(frame, path, bounds)
    elif bounds and shown and frame.toolkit.web:
        bounds = await _part_within_ancestors(frame, path, bounds)
    elif bounds and frame.toolkit.ignores_menu_bar_height:
        bounds = await _correct_for_menu_bar(frame, path, bounds)
    elif bounds and frame.toolkit.unclipped_cells and v.translate(number, 0)[0] == "cell":
        bounds, shown = (part, shown) if (part := await _clip_to_table(frame, path, bounds)) else (bounds, False)
    seen = new_accessible(frame, path, number, state, name, shown=shown)
    await name_menu_items(frame, [seen])
    node, queue = seen.node, CallQueue(frame)
    if ref.piece is not None:
        return await _piece(frame, ref, node)
    if ref.cell:
        text, attributes, amount = await frame.call_each(path, m.WHOLE_TEXT, m.ATTRIBUTES, m.NUMBER)
        node = cell_node(frame, ref.path, *ref.cell, text or "", state)
        # Calc cuts the attribute off at the formula's first colon or semicolon, leaving a lone backslash.
        formula = re.sub(r"\\(.?)", lambda escape: escape[1] or "…", (attributes or {}).get("Formula", ""))
        node.formula, node.bounds = formula and "=" + formula.removeprefix("="), bounds if shown else None
        node.value, node.number = node.value or text_of_silent(formula), amount or None
        return node
    node.ref, node.bounds = ref, bounds
    node.shares_selection = number in (v.PARAGRAPH, v.HEADING) and not frame.toolkit.web
    node.reports_focus = not frame.toolkit.hides_focus or bool(frame.top.state & v.ACTIVE)
    node.role = "list_item" if ref.child is not None and frame.toolkit.recreates_rows else node.role
    queue_value(queue, frame, seen, whole=True)
    queue_identity(queue, frame, seen)
    await queue.run()
    if path in frame.known_lists:
        node.value = await value_of(frame, path)
    if frame.toolkit.web and number in (v.DATE_EDITOR, v.PANEL):
        await read_date(frame, path, node)
    if frame.toolkit.web and node.role == "button":
        # Of the `input` elements that are buttons, only this one and a file input have no text. The latter is wide.
        text, attributes = await frame.call_each(path, m.WHOLE_TEXT, m.ATTRIBUTES)
        node.is_colour = (attributes or {}).get("tag") == "input" and not text and "src" not in attributes
        node.is_colour &= not bounds or bounds.width < 6 * bounds.height
        if await read_file_input(frame, path, node, text or ""):
            node.kind, node.is_colour = "input:file", False
    has_text = m.TEXT in (interfaces or ()) and "secure" not in node.states and not node.segments
    has_text = has_text and node.kind != "input:file"
    if has_text and (text := await _text(frame, path, node)):
        if ("editable" in node.states and node.value is None and node.role != "cell") or EMBEDDED in (node.value or ""):
            node.value = text.whole
        node.selection = await text.selection()
    if frame.toolkit.web and node.role == "text_area":
        await note_hidden_editor(frame, path, node, state)
    if m.ACTION in (interfaces or ()):
        names = await action_names(frame, path)
        node.actions += tuple(name for name in names if name not in PRESSES and not _NOT_OFFERED.fullmatch(name))
    return node


async def _text(frame: Frame, path: str, node: Node) -> Text | None:
    is_prose = node.role in ("text", "heading", "link", "list_item", "cell") or node.value is not None
    return await Text.of(frame, path, node.value, deep=is_prose or "editable" in node.states)


async def _piece(frame: Frame, ref: Ref, owner: Node) -> Node:
    text = unpadded(await frame.call(ref.path, m.WHOLE_TEXT) or "")
    before, own = (pieces := text.split(EMBEDDED))[: ref.piece], pieces[ref.piece :][:1]
    if not any(own):
        raise _gone()
    start = len(EMBEDDED.join([*before, ""]))
    bounds = await frame.text_extents(ref.path, *(to_units(frame, text, at) for at in (start, start + len(own[0]))))
    return Node(ref, "text", own[0], states=owner.states & {"offscreen"}, bounds=bounds)


async def _lies_in_showing_parent(frame: Frame, path: str, bounds: Rect) -> bool:
    above = await frame.call_for((await frame.ancestry(path, _CLIPPING_DEPTH))[1:], m.STATE, frame.extents)
    areas = [frame.on_screen(extents) for state, extents in above if v.bits(state) & v.SHOWING]
    return bool(areas) and all(area and area.contains(bounds.center) for area in [*areas, frame.window.bounds])


async def _part_within_ancestors(frame: Frame, path: str, bounds: Rect) -> Rect:
    """A page's element keeps its whole extents when a scrolling box cuts it off. One wholly outside is positioned."""
    for (extents,) in await frame.call_for((await frame.ancestry(path, _CLIPPING_DEPTH))[1:], frame.extents):
        part = (outer := frame.on_screen(extents)) and bounds.overlap(outer)
        bounds = part if part and min(part[2:]) > 1 and outer and outer.height > bounds.height else bounds
    return bounds


async def _clip_to_ancestors(frame: Frame, path: str, bounds: Rect) -> tuple[Rect | None, bool]:
    """The element's bounds, and whether they lie within its ancestors'. If it is larger, only the visible part."""
    area, shown, own = bounds, True, path
    popups = await frame.popups() if frame.toolkit.window_coordinates else []
    for _ in range(64):
        parent = await frame.call(path, m.PARENT)
        if not parent or (path := parent[1]) in (m.NULL, m.ROOT):
            break
        number, extents = await frame.call_all([(path, m.ROLE), (path, frame.extents)])
        if frame.toolkit.stale_row_extents and v.translate(number or 0, 0)[0] in ("list", "table", "tree"):
            place = await frame.call(own, frame.extents)
            if not (place and await frame.call(own, m.holds_middle_of(place))):
                return None, False
        if outer := frame.on_screen(extents):
            # GTK 4 reports a popover's position as if it were inside its window, so the real popup's is used.
            for popup in popups:
                if popup.width == outer.width and abs(popup.height - outer.height) <= 16 * frame.scale:
                    return bounds.moved(popup.x - outer.x, popup.bottom - outer.bottom), shown
        if v.translate(number or 0, 0)[0] in ("menu", "combo_box"):
            break
        if outer and not outer.contains(area.center):
            part = area.overlap(outer)
            shown &= part is not None and (area.width > outer.width or area.height > outer.height)
            area = part or area
    return area if shown else bounds, shown


async def _clip_to_table(frame: Frame, path: str, bounds: Rect) -> Rect | None:
    """The part of a cell that is neither scrolled out of view nor under the header; None if too small to click."""
    while (parent := await frame.call(path, m.PARENT)) and (path := parent[1]) != m.NULL:
        number, extents, first = await frame.call_all(
            [(path, method) for method in (m.ROLE, frame.extents, m.child_at(0))]
        )
        if v.translate(number or 0, 0)[0] != "cell" and first and (body := frame.on_screen(extents)):
            number, extents = await frame.call_all([(first[1], m.ROLE), (first[1], frame.extents)])
            if v.translate(number or 0, 0)[0] == "column_header" and (header := frame.on_screen(extents)):
                body = Rect(body.x, header.bottom, body.width, body.bottom - header.bottom)
            part = bounds.overlap(body)
            return part if part and part.height >= min(bounds.height, 6) else None
    return bounds


async def _correct_for_menu_bar(frame: Frame, path: str, bounds: Rect) -> Rect:
    """Corrects LibreOffice's own widgets, which sometimes count from the window's top as if it had no menu bar.

    Two facts give the true position: their root pane ends where the window does, and a widget that fills a GTK parent
    is where that parent is.
    """
    if (await frame.call(path, m.ATTRIBUTES) or {}).get("toolkit") == "gtk":
        return bounds
    inner = bounds
    while (parent := await frame.call(path, m.PARENT)) and (path := parent[1]) not in (m.NULL, m.ROOT):
        number, extents = await frame.call_all([(path, m.ROLE), (path, frame.extents)])
        outer = frame.on_screen(extents) or inner
        if (outer.x, outer.width) == (inner.x, inner.width) and abs(outer.height - inner.height) <= 1:
            bounds = bounds.moved(0, outer.y - inner.y)
        if number == v.ROOT_PANE:
            return bounds.moved(0, frame.window.bounds.bottom - outer.bottom)
        inner = outer
    return bounds


async def window_commands(frame: Frame) -> list[Node]:
    """GTK 4 publishes a window's own actions under their names in the program, such as `page.save-as`."""
    names = [name for name in await action_names(frame, frame.top.path) if _COMMAND.fullmatch(name)]
    titles = [name.partition(".")[2].replace("_", " ").title() for name in names]
    return [
        Node(frame.ref(frame.top.path), "menu_item", title, actions=(name,))
        for name, title in zip(names, titles, strict=True)
    ]


async def entries_of(frame: Frame, ref: Ref) -> list[Node]:
    entries: list[Node] = []
    holders = [ref.path]
    for _ in range(4):
        counts = await frame.call_all([(path, m.CHILD_COUNT) for path in holders])
        if max(filter(None, counts), default=0) > _MOST_ENTRIES:
            break
        lists = await frame.call_all([(path, m.CHILDREN) for path in holders])
        paths = [path for children in lists for _, path in children or []]
        facts = zip(paths, await frame.call_for(paths, m.ROLE, m.STATE, m.NAME), strict=True)
        found = [new_accessible(frame, path, role, v.bits(state), name) for path, (role, state, name) in facts]
        await name_menu_items(frame, found)
        # A drop-down keeps its options in a menu or a list, and Qt's menus keep their items in another menu.
        only_holder = len(found) == 1 and found[0].node.role == "menu" and not entries
        holders = [
            seen.path
            for seen in found
            if seen.node.role in ("list", "group", "scroll_area")
            or (seen.node.role == "menu" and (not seen.node.name or (only_holder and frame.toolkit.nested_menus)))
        ]
        entries += [seen.node for seen in found if seen.path not in holders and seen.node.role in _ENTRIES]
    for entry in entries:
        entry.partial = frame.toolkit.stale_menus and entry.role == "menu"
    items = [entry for entry in entries if entry.role in ("menu_item", "checkbox", "radio")]
    bindings = await frame.call_for([cast(Ref, item.ref).path for item in items], m.KEY_BINDING)
    for item, (binding,) in zip(items, bindings, strict=True):
        # GTK gives the mnemonic, the mnemonics from the menu bar on, and the shortcut. Qt gives the shortcut alone.
        item.shortcut = (binding or "").rpartition(";")[2].replace("<Primary>", "ctrl+").replace("<Control>", "ctrl+")
        item.shortcut = re.sub(r"<(\w+)>", r"\1+", item.shortcut).lower()
    return entries


_ENTRIES = ("menu", "menu_item", "list_item", "option", "cell", "tab", "checkbox", "radio")
