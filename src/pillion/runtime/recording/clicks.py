"""What a person's click or drag means. Pure."""

from dataclasses import dataclass
from typing import Any

from pillion.backends.model import Window
from pillion.input.geometry import Point
from pillion.input.heard import Dragged, Pressed
from pillion.input.keys import MODIFIER_KEYS
from pillion.runtime.recording.deeds import Deed
from pillion.runtime.recording.demonstration import Demonstration
from pillion.runtime.recording.edits import VALUED
from pillion.runtime.records.trace import UNDESCRIBED
from pillion.tree.node import CELLS, ROWS, Node
from pillion.tree.outline import Item
from pillion.tree.prune import clean

_PICTURED = ("canvas", "image", "terminal")
_WHOLE = CELLS | ROWS | {"text", "heading", "image"}
"""Besides controls, a click on one of these does the same wherever in it it lands."""
_OPTIONS = ("option", "menu_item", "list_item", "cell", "tree_item")
_TOGGLES = ("checkbox", "switch", "radio")


@dataclass(frozen=True, slots=True)
class Hit:
    """What a press was on."""

    item: Item | None = None
    pixel: Point | None = None
    """In the window's screenshot, if that was taken before the app got the press."""
    patch: str = ""

    @property
    def node(self) -> Node | None:
        return self.item.node if self.item else None


def on_press(demonstration: Demonstration, press: Pressed, window: Window, hit: Hit) -> None:
    glance, node = demonstration.glance, hit.node
    demonstration.typed_over = None
    if press.button == "wheel":
        if node and node.role in VALUED:
            demonstration.edits.touch(glance, node)
    elif press.is_on_frame:
        demonstration.end_edits(press.time)
        demonstration.deeds.add(press.time, window, "close_window")
    elif _picks_option(demonstration, press, node):
        demonstration.move_focus(press.time)
    elif glance.accept and not (node and node.role in ("combo_box", "checkbox")):
        is_accepted = press.count > 1 or bool(node and node.ref == glance.accept.ref)
        row = hit.item.row if hit.item and press.count > 1 else None
        demonstration.note_in_file_dialog(press.time, accepts=is_accepted, row=row)
    elif press.button == "left" and _is_in_document(demonstration, press, node):
        if not glance.cells:
            demonstration.end_edits(press.time)
        demonstration.move_selection(press.time)
    else:
        _on_click(demonstration, press, window, hit)


def _on_click(demonstration: Demonstration, press: Pressed, window: Window, hit: Hit) -> None:
    node, last, edit = hit.node, demonstration.deeds.last, demonstration.edits.latest
    if press.count > 1 and last and last.step.tool == "click":
        last.step.arguments["click_count"] = press.count
    elif node and edit and edit.node.ref == node.ref and press.button == "left":
        # It is part of the edit, as a click on a spin button's arrow is.
        demonstration.move_focus(press.time)
    elif node and node.role in ("menu", "menu_item"):
        choose_entry(demonstration, press.time, node)
    else:
        _add_click(demonstration, press, window, hit)


def on_drag(demonstration: Demonstration, drag: Dragged, press: Pressed, start: Hit, end: Item | None) -> None:
    """The press has been taken for a click so far."""
    deeds, last = demonstration.deeds, demonstration.deeds.last
    node = start.node
    demonstration.focus_moved_at = drag.time
    if end and end.node.role == "menu_item":
        choose_entry(demonstration, drag.time, end.node)
        return
    is_within_control = node is not None and end is not None and end.node.ref == node.ref and node.is_control
    is_click = last is not None and last.time == press.time and last.step.tool == "click"
    if last is None or not is_click or is_within_control or (node and node.role in VALUED):
        return
    if node and end and end.node.ref != node.ref and _is_whole(node) and _is_whole(end.node):
        step = last.step
        step.tool, step.outcome = "drag", "ok"
        step.targets, step.rows = {}, {}
        deeds.aim(deeds.aim(last, demonstration.glance, node, "from"), demonstration.glance, end.node, "to")
    else:
        step = last.step
        step.tool, step.arguments = UNDESCRIBED, {"what": "a drag"}
        step.targets, step.rows, step.patches = {}, {}, {}


def choose_entry(demonstration: Demonstration, time: float, entry: Node) -> None:
    """Opening a menu, or one within it, is no step."""
    glance = demonstration.glance
    if entry.role == "menu" or entry.has_popup or entry.is_foldable or entry.children or glance.is_menu_title(entry):
        demonstration.end_edits(time)
        demonstration.deeds.stop_watching()
        return
    holders = glance.holders(entry)
    path = [node for node in (*reversed(holders), entry) if node.role in ("menu", "menu_item") and node.name]
    if any(holder.role == "menu_bar" for holder in holders):
        titles = [clean(node.name.partition("\t")[0]) for node in path]
        deed = demonstration.add(time, glance.window, "invoke_menu", path=titles)
        deed.is_before_stale = False
        return
    for node in path:
        if node is entry or node is not holders[-1]:
            demonstration.deeds.aim(demonstration.add(time, glance.window, "click"), glance, node)


def _is_whole(node: Node) -> bool:
    return node.is_control or (node.role in _WHOLE and bool(node.name or node.role in CELLS))


def _picks_option(demonstration: Demonstration, press: Pressed, node: Node | None) -> bool:
    """Notes a click in the list of the drop-down that was last used."""
    edit = demonstration.edits.latest
    if edit is None or edit.picked is not None or not (edit.node.role == "combo_box" or edit.node.has_popup):
        return False
    if node is None:
        return press.is_in_popup
    is_own = any(holder.ref == edit.node.ref for holder in demonstration.glance.holders(node))
    # A list that a page draws may have no roles. It has come since the drop-down was clicked.
    is_new = (
        bool(node.name) and not node.is_name_made_up and all(item.node.ref != node.ref for item in edit.glance.items)
    )
    is_drawn = is_new and node.role in (*_OPTIONS, "text", "group") and demonstration.glance.is_in_page(node)
    if node.role == "option" or is_drawn or (node.role in _OPTIONS and (is_own or press.is_in_popup)):
        edit.picked = node.caption or node.name
        return True
    return False


def _is_in_document(demonstration: Demonstration, press: Pressed, node: Node | None) -> bool:
    glance = demonstration.glance
    if node is None or glance.is_in_page(node) or node.role == "link":
        return False
    is_within = any(holder.role == "document" for holder in (node, *glance.holders(node)))
    is_formula_bar = bool(glance.cells) and node.role == "text_area"
    return (
        glance.is_document_text(node)
        or is_formula_bar
        or (is_within and node.role in ("document", "table", "cell", "text_area"))
    )


def _add_click(demonstration: Demonstration, press: Pressed, window: Window, hit: Hit) -> None:
    glance, node = demonstration.glance, hit.node
    given: dict[str, Any] = {} if press.button == "left" else {"mouse_button": press.button}
    given |= {"modifiers": [name for name in MODIFIER_KEYS if name in press.modifiers]} if press.modifiers else {}
    if press.button == "other" or not (hit.pixel or (node and _is_whole(node))):
        demonstration.add(press.time, window, UNDESCRIBED, what="a click on something that was not seen in time")
    elif node and _is_whole(node):
        outcome = "confirmed" if node.role in _TOGGLES and not given else "ok"
        deed = demonstration.deeds.aim(demonstration.add(press.time, window, "click", outcome, **given), glance, node)
        if not given:
            _note_preparation(demonstration, deed, node)
    elif hit.pixel:
        deed = demonstration.add(press.time, window, "click", x=hit.pixel.x, y=hit.pixel.y, **given)
        deed.step.patches["target"] = hit.patch
        deed.is_tentative = not given and node is not None and node.role not in _PICTURED


def _note_preparation(demonstration: Demonstration, deed: Deed, node: Node) -> None:
    """A click on a field or a cell may only lead to an edit of it."""
    glance = demonstration.glance
    drop_down = next((holder for holder in glance.holders(node)[:2] if holder.role == "combo_box"), None)
    if node.role == "cell":
        deed.subject = node.ref
    elif node.role in VALUED or drop_down:
        control = node if node.role in VALUED else drop_down or node
        demonstration.deeds.aim(deed, glance, control)
        demonstration.edits.touch(glance, control)
        deed.subject, deed.is_tentative = control.ref, True
        demonstration.is_focus_unrecorded = True
