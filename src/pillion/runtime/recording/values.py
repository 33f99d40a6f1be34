"""Makes steps of a person's edits, and of where they have put the selection."""

from pillion.input.keys import parse_chord
from pillion.policy.addresses import as_typed
from pillion.runtime.recording.deeds import Deed, Deeds
from pillion.runtime.recording.edits import Edit
from pillion.runtime.recording.entries import Batch
from pillion.runtime.recording.glance import Glance
from pillion.runtime.recording.passwords import Password
from pillion.runtime.records.trace import UNDESCRIBED
from pillion.runtime.secrets import WITHHELD
from pillion.runtime.vault.bindings import place_of
from pillion.tree.descriptions import Description
from pillion.tree.node import Node

_CONTEXT = 40
_TO_ADDRESS_BAR = [{"key": str(parse_chord(key))} for key in ("ctrl+l", "alt+d", "F6")]


def add_edit(deeds: Deeds, edit: Edit, time: float, *, submits: bool) -> Password | None:
    glance, node, cell = edit.glance, edit.node, edit.cell
    opener = deeds.drop_preparations(node.ref, cell.ref if cell else None)
    value = None if edit.is_secure else edit.inserted if edit.is_of_document else edit.value
    if edit.is_of_document:
        deeds.add(time, glance.window, "type_text", text=value or WITHHELD)
        return None
    if submits and glance.is_browser and not glance.is_in_page(node) and value and as_typed(value):
        if deeds.last and deeds.last.step.arguments in _TO_ADDRESS_BAR:
            deeds.drop_last()
        deeds.add(time, glance.window, "navigate", url=value)
        return None
    given = {"value": WITHHELD if value is None else value} | ({"submit": True} if submits else {})
    deed = deeds.add(time, glance.window, "set_value", "ok" if edit.is_secure else "confirmed", **given)
    _aim(deeds, deed, edit, opener)
    if not edit.is_secure:
        return None
    typed = edit.run.text if edit.run and edit.run.is_plain else ""
    return Password(deed.step, place_of(glance.window.app, glance.holders(node)), typed)


def _aim(deeds: Deeds, deed: Deed, edit: Edit, opener: Deed | None) -> None:
    if opener and "target" in opener.step.targets:
        # As it was before the edit, which may have changed its name or its row.
        deed.step.targets, deed.step.rows = opener.step.targets, opener.step.rows
    else:
        deeds.aim(deed, edit.glance, edit.cell or edit.node)


def fill_entries(deeds: Deeds, placeholder: Deed, batch: Batch) -> None:
    """Puts a step for each entry in the place of an undescribed one, which stays if something was not taken."""
    entries, is_astray = batch.result()
    setting = {"tool": "set_value", "outcome": "confirmed"}
    steps = [
        placeholder.step.model_copy(update=setting | {"arguments": {"name": cell, "value": entry}, "changes": []})
        for cell, entry in entries
    ]
    deeds.replace(placeholder, [*steps, placeholder.step] if is_astray else steps)


def fill_selection(deed: Deed, glance: Glance) -> None:
    """Makes the step one that selects what the glance shows as selected. Until then it is undescribed."""
    step, node = deed.step, glance.focused
    if glance.cells:
        step.tool, step.arguments = "click", {"name": glance.cells}
    elif node and node.selection and (arguments := _text_selection(glance, node, node.selection)):
        step.tool, step.arguments, step.outcome = "select_text", arguments, "confirmed"
    elif node and node.value == "":
        step.tool, step.arguments, step.targets = "click", {}, {"target": Description(node.role, node.name)}
    else:
        step.tool, step.arguments = UNDESCRIBED, {"what": "where the selection was put"}


def _text_selection(glance: Glance, node: Node, span: tuple[int, int]) -> dict[str, str]:
    whole = node.name if node.value is None else node.value
    start, end = span
    before = whole[max(0, start - _CONTEXT) : start]
    if text := glance.selected_text or whole[start:end]:
        count = sum((item.node.value or "").count(text) for item in glance.items if item.node.ref != node.ref)
        has_twins = count + whole.count(text) > 1 and text == whole[start:end]
        return {"text": text} | ({"prefix": before} if has_twins and before else {})
    if before:
        return {"text": before, "selection_type": "cursor_after"}
    return {"text": whole[:_CONTEXT], "selection_type": "cursor_before"} if whole else {}
