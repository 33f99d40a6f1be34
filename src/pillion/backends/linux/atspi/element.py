"""Reads a single element in full: its value, selection, actions and true bounds."""

import re

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.accessible import Accessible, CallQueue, new_accessible
from pillion.backends.linux.atspi.action_names import action_names
from pillion.backends.linux.atspi.bounds import placement_of
from pillion.backends.linux.atspi.dates import read_date
from pillion.backends.linux.atspi.drawn_values import is_drawn_drop_down, read_drawn_value
from pillion.backends.linux.atspi.drop_downs import value_of
from pillion.backends.linux.atspi.file_inputs import read_file_input
from pillion.backends.linux.atspi.frame import Frame, Ref
from pillion.backends.linux.atspi.hidden_editors import note_hidden_editor
from pillion.backends.linux.atspi.hidden_inputs import note_drawn_in_label, note_hidden_input
from pillion.backends.linux.atspi.identity import queue_identity
from pillion.backends.linux.atspi.profiles import profile_of
from pillion.backends.linux.atspi.sheets import inspect_cell
from pillion.backends.linux.atspi.text import EMBEDDED, Text, to_units, unpadded
from pillion.backends.linux.atspi.values import queue_value
from pillion.contract.errors import Refused
from pillion.tree.node import CHECKABLE, Node

PRESSES = ("click", "press", "toggle", "jump", "check", "uncheck", "select", "open", "switch", "activate", "show_menu")
"""The names that toolkits give to the action of a plain click, the likeliest first."""
_NOT_OFFERED = re.compile(r"click_ancestor|do_default|show_context_menu|set_focus|scroll.*|.*\..*|")
_FILE_INPUT = "input:file"


def _gone() -> Refused:
    return Refused("stale_element", "the element has gone; read the window again")


async def path_of(frame: Frame, ref: Ref) -> str:
    if ref.cell:
        steps = [m.cell_at(*ref.cell)]
    elif ref.child is not None:
        steps = [m.child_at(ref.child), *[m.child_at(0)] * profile_of(frame).indexed_depth]
    else:
        return ref.path
    path = ref.path
    for step in steps:
        below = await frame.call(path, step)
        if not below or below[1] == m.NULL:
            raise _gone()
        path = below[1]
    return path


async def inspect_element(frame: Frame, ref: Ref) -> Node:
    seen, interfaces = await _basics(frame, await path_of(frame, ref))
    if ref.piece is not None:
        return await _piece(frame, ref, seen.node)
    if ref.cell:
        return await inspect_cell(frame, ref.path, ref.cell, seen)
    node = seen.node
    node.ref = ref
    node.shares_selection = seen.number in (v.PARAGRAPH, v.HEADING) and not frame.toolkit.web
    node.reports_focus = not frame.toolkit.hides_focus or bool(frame.top.state & v.ACTIVE)
    if ref.child is not None:
        node.role = await profile_of(frame).indexed_role(frame, ref.path) or node.role
    await _add_value(frame, seen)
    if m.TEXT in interfaces:
        await _add_text(frame, seen)
    await profile_of(frame).complete_element(frame, seen)
    if frame.toolkit.web and node.role == "text_area":
        await note_hidden_editor(frame, seen.path, node, seen.state)
    if m.ACTION in interfaces:
        names = await action_names(frame, seen.path)
        node.actions += tuple(name for name in names if name not in PRESSES and not _NOT_OFFERED.fullmatch(name))
    return node


async def _basics(frame: Frame, path: str) -> tuple[Accessible, list[str]]:
    """The object with its name, states and bounds, and its interfaces."""
    asking = (m.ROLE, m.STATE, m.NAME, frame.extents, m.INTERFACES)
    number, words, name, extents, interfaces = await frame.call_each(path, *asking)
    state = v.bits(words)
    if state & v.DEFUNCT or not number:
        raise _gone()
    bounds, is_shown = await placement_of(frame, path, v.role_of(number), state, frame.on_screen(extents))
    seen = new_accessible(frame, path, number, state, name, shown=is_shown)
    seen.node.bounds = bounds
    if frame.toolkit.web:
        await note_hidden_input(frame, path, seen.node, state)
    if frame.toolkit.web and seen.node.role in CHECKABLE and is_shown:
        await note_drawn_in_label(frame, path, seen.node)
    await profile_of(frame).correct_names(frame, [seen])
    return seen, interfaces or []


async def _add_value(frame: Frame, seen: Accessible) -> None:
    queue = CallQueue(frame)
    queue_value(queue, frame, seen, whole=True)
    queue_identity(queue, frame, seen)
    await queue.run()
    if seen.path in frame.known_lists:
        seen.node.value = await value_of(frame, seen.path)
    if frame.toolkit.web and seen.number in (v.DATE_EDITOR, v.PANEL):
        await read_date(frame, seen.path, seen.node)
    if frame.toolkit.web and seen.node.role == "button":
        await _recognise_input(frame, seen.path, seen.node)


async def _recognise_input(frame: Frame, path: str, button: Node) -> None:
    """A page's file input and its colour input are buttons."""
    text, attributes = await frame.call_each(path, m.WHOLE_TEXT, m.ATTRIBUTES)
    if not attributes or attributes.get("tag") != "input":
        return
    if await read_file_input(frame, path, button, text or ""):
        button.kind = _FILE_INPUT
        return
    # Of the others, only a colour input and an image have no text.
    is_wide = button.bounds and button.bounds.width >= 6 * button.bounds.height
    button.is_colour = not text and "src" not in attributes and not is_wide


async def _add_text(frame: Frame, seen: Accessible) -> None:
    """Adds the selection, and the value of an editor whose text is spread over several objects."""
    node = seen.node
    if "secure" in node.states or node.segments or node.kind == _FILE_INPUT:
        return
    if frame.toolkit.web and is_drawn_drop_down(node):
        await read_drawn_value(frame, seen.path, node)
        return
    is_editable = "editable" in node.states
    is_prose = node.role in ("text", "heading", "link", "list_item", "cell") or node.value is not None
    text = await Text.of(frame, seen.path, node.value, deep=is_prose or is_editable)
    if text is None:
        return
    lacks_value = is_editable and node.value is None and node.role != "cell"
    if lacks_value or EMBEDDED in (node.value or ""):
        node.value = text.whole
    node.selection = await text.selection()


async def _piece(frame: Frame, ref: Ref, owner: Node) -> Node:
    """The part of an object's text that lies between two of its children."""
    assert ref.piece is not None
    text = unpadded(await frame.call(ref.path, m.WHOLE_TEXT) or "")
    pieces = text.split(EMBEDDED)
    if ref.piece >= len(pieces) or not (piece := pieces[ref.piece]):
        raise _gone()
    start = sum(len(earlier) + 1 for earlier in pieces[: ref.piece])
    end = start + len(piece)
    bounds = await frame.text_extents(ref.path, to_units(frame, text, start), to_units(frame, text, end))
    return Node(ref, "text", piece, states=owner.states & {"offscreen"}, bounds=bounds)
