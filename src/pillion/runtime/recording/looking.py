"""Reads the recorded app, and finds what the pointer is on."""

import time
from contextlib import AsyncExitStack, suppress
from dataclasses import replace

from pillion.backends.model import Unavailable, Window
from pillion.backends.protocols import Documents
from pillion.contract import arguments
from pillion.contract.errors import Refused
from pillion.input.geometry import Point
from pillion.runtime.actions.action import Action
from pillion.runtime.actions.ladder import Ladder
from pillion.runtime.apps import profile_of
from pillion.runtime.call import Call
from pillion.runtime.recording.glance import Glance
from pillion.runtime.targets.elements import Finder
from pillion.runtime.targets.scenes import UNREADABLE, read_scene
from pillion.tree.node import CELLS, FIELDS, ROWS, Node
from pillion.tree.outline import Item, position
from pillion.tree.ranges import CellRange, address

_ENTRIES = ("menu", "menu_item", "option")
_MOST_COVERED = 6
_ROWS_AROUND, _COLUMNS_AROUND = 30, 12
_LAST_ROW, _LAST_COLUMN = 1 << 20, 1 << 10


async def glance_at(call: Call, window: Window, *, with_scene: bool) -> Glance:
    began = time.monotonic()
    glance = Glance(began, began, window, [])
    try:
        glance = await _read(call, glance)
    except Refused as refusal:
        if refusal.code not in UNREADABLE:
            raise
        glance = replace(glance, is_torn=True)
    except Unavailable:
        glance = replace(glance, is_torn=True)
    scene = await read_scene(call, window) if with_scene else None
    return replace(glance, ended=time.monotonic(), scene=scene)


async def _read(call: Call, blank: Glance) -> Glance:
    window = blank.window
    # It only looks, but a profile recognises an app's parts through an action.
    action = Action(call, arguments.Action(), window, [window], Ladder(call, window, AsyncExitStack()))
    finder, profile = action.finder, profile_of(call, window)
    items = await _placed(call, window, (await finder.visible()).items)
    focus = _focus_among(items)
    glance = replace(blank, items=items, focus=focus and await finder.refreshed(focus))
    if window.owner is not None or window.modal:
        dialog = await profile.file_dialog(action)
        buttons = [item for item in items if item.node.role == "button"]
        accept = await dialog.accept_button(buttons) if await dialog.is_file_dialog(items) else None
        return replace(glance, accept=accept.node if accept else None)
    with suppress(Unavailable):
        glance = await _with_selection(call, glance)
    return replace(glance, is_browser=profile.address_bar(action) is not None)


async def _placed(call: Call, window: Window, items: list[Item]) -> list[Item]:
    """A menu has closed by the time that a click in it is known, so every glance has the places."""
    unplaced = [item.node for item in items if item.node.bounds is None and item.node.ref is not None]
    places = await call.need(call.backend.listener, "recording").places(window, [node.ref for node in unplaced])
    for node, place in zip(unplaced, places, strict=True):
        node.bounds = place
    return items


def _focus_among(items: list[Item]) -> Item | None:
    """A view's current row may claim the focus while a field has it."""
    focused = [item for item in items if "focused" in item.node.states and item.node.ref is not None]
    fields = [item for item in focused if item.node.role in FIELDS]
    return (fields or focused)[-1] if focused else None


async def _with_selection(call: Call, glance: Glance) -> Glance:
    window, focus = glance.window, glance.focus
    is_within = focus is None or any(node.role == "document" for node in (focus.node, *glance.holders(focus.node)))
    # A sheet's formula bar edits its cell too.
    if focus and not is_within and focus.node.role != "text_area":
        return glance
    if documents := await call.documents(window, "sheets"):
        return await _with_cells(documents, glance)
    if is_within and (documents := await call.documents(window, "text")):
        return replace(glance, selected_text=await documents.selected_text(window))
    return glance


async def _with_cells(documents: Documents, glance: Glance) -> Glance:
    places = await documents.selected_cells(glance.window)
    if not places:
        return glance
    row, column = places[0].area.rows[0], places[0].area.columns[0]
    rows = range(max(0, row - _ROWS_AROUND), min(row + _ROWS_AROUND, _LAST_ROW))
    columns = range(max(0, column - _COLUMNS_AROUND), min(column + _COLUMNS_AROUND, _LAST_COLUMN))
    sheet = await documents.cells(glance.window, "", CellRange(rows, columns), in_full=True)
    entries = {
        address(rows[down], columns[across]): formula or text
        for down, line in enumerate(zip(sheet.formulas, sheet.rows, strict=True))
        for across, (formula, text) in enumerate(zip(*line, strict=True))
    }
    return replace(glance, cells=",".join(str(place.area) for place in places), sheet=sheet.name, entries=entries)


async def element_at(call: Call, glance: Glance, at: Point) -> Item | None:
    """The element on top at a point of a window that is still as the glance has it."""
    finder = Finder(call, glance.window)
    covered = 0
    with suppress(Refused, Unavailable):
        for item in reversed(glance.items):
            if item.node.ref is None or (item.node.bounds and not item.node.bounds.contains(at)):
                continue
            node = (item := await finder.refreshed(item)).node
            if not (node.bounds and node.bounds.contains(at)):
                continue
            cover = await call.accessibility.cover(glance.window, node, at, exact=True)
            if cover is None or cover.inside:
                meant = _meant(glance, item)
                return item if meant is item else await finder.refreshed(meant)
            if (covered := covered + 1) == _MOST_COVERED:
                break
    return None


def entry_at(glance: Glance, at: Point, *, is_in_popup: bool) -> Item | None:
    """The entry of a menu or a list that was at a point. A popup lies over the window's other elements."""

    def suits(node: Node) -> bool:
        if not is_in_popup:
            return glance.is_menu_title(node)
        return node.role in _ENTRIES or any(holder.role == "combo_box" for holder in glance.holders(node))

    there = [item for item in glance.items if item.node.bounds and item.node.bounds.contains(at)]
    return next((item for item in reversed(there) if item.node.name and suits(item.node)), None)


def placed_at(glance: Glance, at: Point) -> Item | None:
    """The innermost element at a point, among those whose bounds the glance has."""
    there = [item for item in glance.items if item.node.bounds and item.node.bounds.contains(at)]
    return _meant(glance, there[-1]) if there else None


def _meant(glance: Glance, item: Item) -> Item:
    """A click on a control's caption or icon is one on the control."""
    if item.node.is_control or item.node.role not in ("text", "image", "group"):
        return item
    holder = next((node for node in glance.holders(item.node) if node.is_control or node.role in CELLS | ROWS), None)
    at = position(glance.items, holder) if holder and holder.ref is not None else None
    return item if at is None else glance.items[at]
