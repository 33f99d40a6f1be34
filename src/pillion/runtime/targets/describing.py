"""Notes a call's targets and its effect for the trace."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from pillion.backends.model import Unavailable, Window
from pillion.contract.errors import Refused
from pillion.input.geometry import Point
from pillion.runtime.call import Call
from pillion.runtime.patches import patch_at
from pillion.runtime.records.trace import Notes
from pillion.runtime.targets.elements import Finder
from pillion.runtime.targets.scenes import read_scene
from pillion.tree.descriptions import Description, describe, name_before, row_of
from pillion.tree.node import CHECKABLE, Node
from pillion.tree.outline import Item, above, position

_SAME_ALL_OVER = CHECKABLE | {"button", "link", "tab", "menu_item"}
"""A click on one of these does the same wherever it lands."""


def note_in(notes: Notes, items: list[Item], node: Node, argument: str = "target", *, is_click: bool = False) -> None:
    """`items` is the whole tree, since which twins are on screen depends on the window's size."""
    at = position(items, node)
    description = Description(node.role, node.name) if at is None else describe(items, at)
    if is_click and node.role in CHECKABLE - {"radio"} and "mixed" not in node.states:
        description = replace(description, state="checked" if "checked" in node.states else "unchecked")
    notes.targets[argument] = description
    if at is None:
        return
    if row := row_of(items, at):
        notes.rows[argument] = row
    if argument == "target":
        notes.label = name_before(items, at)
        roles = {holder.role for holder in above(items, node)}
        notes.is_optional = (
            is_click and "alert" in roles and "document" not in roles and any(item.node.is_page for item in items)
        )


async def note_element(call: Call, window: Window, item: Item, argument: str = "target") -> None:
    if call.settings.trace:
        items = (await call.snapshot(window, whole=True)).items
        note_in(call.noted, items, item.node, argument, is_click=call.tool.name == "click")


async def note_point(call: Call, window: Window, finder: Finder, point: Point, argument: str = "target") -> None:
    """A click by x,y is noted as one on the control there, if there is one and nothing covers it."""
    if not call.settings.trace:
        return
    with suppress(Refused, Unavailable):
        if call.tool.name == "click":
            item = await finder.at(point, lambda node: node.role in _SAME_ALL_OVER and "ocr" not in node.states)
            if item and not await call.accessibility.cover(window, item.node, point, exact=True):
                await note_element(call, window, item)
                return
    with suppress(Refused, Unavailable):
        call.noted.patches[argument] = patch_at(await call.backend.capture.window(window), point)


@asynccontextmanager
async def noting_changes(call: Call, window: Window) -> AsyncIterator[None]:
    before = await read_scene(call, window) if call.settings.trace else None
    yield
    # The action has its result, which the policy's refusal of a new page must not replace.
    with suppress(Refused):
        if before:
            call.noted.changes = (await read_scene(call, window)).changes_since(before)
