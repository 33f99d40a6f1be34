"""A code editor may take keys through an invisible field and draw its text elsewhere. That field has no true value."""

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.frame import Frame
from pillion.tree.node import Node

_DEPTH = 3
"""At most this many levels lie between such a field and the element that draws the editor."""
_INVISIBLE = 3
_ONE_LINE = 40


def is_hidden_editor(node: Node) -> bool:
    return node.role == "text_area" and node.partial and node.value is None


async def note_hidden_editor(frame: Frame, path: str, field: Node, state: int) -> None:
    """If the text area is such a field, it loses its value and takes the editor's place."""
    extents = await frame.call(path, frame.extents)
    if not extents or extents[3] > _ONE_LINE:
        return
    has_no_box = extents[2] < 0 and bool(state & v.VISIBLE)
    if has_no_box and field.value:
        # It holds the lines around the caret.
        field.partial = True
    ancestors = (await frame.ancestry(path, _DEPTH + 1))[1:]
    facts = await frame.call_for(ancestors, m.ATTRIBUTES, m.STATE, frame.extents)
    is_empty = not (field.value or "").strip("\n\x01")
    is_tiny = bool(state & v.SHOWING) and 0 <= min(extents[2:]) <= _INVISIBLE
    is_invisible = is_empty and (is_tiny or has_no_box)
    for attributes, words, outer in facts:
        bounds = frame.on_screen(outer)
        # CodeMirror 5 hides a field of an ordinary size, and leaves the last selection in it.
        is_code_mirror = "CodeMirror" in (attributes or {}).get("class", "").split()
        if is_code_mirror or (is_invisible and bounds and min(bounds.width, bounds.height) > _INVISIBLE):
            field.value = None
            field.selection = None
            field.partial = True
            field.bounds = bounds
            if v.bits(words) & v.SHOWING:
                field.states -= {"offscreen"}
            return
