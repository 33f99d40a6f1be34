"""Text, keys and the selection."""

from dataclasses import replace

from pillion.contract import arguments as a
from pillion.contract.errors import Refused
from pillion.contract.results import Result
from pillion.input.gestures import Keys, Text
from pillion.input.keys import Chord
from pillion.runtime.actions.action import Action, Target, acting
from pillion.runtime.actions.aiming import find_target
from pillion.runtime.actions.expectations import Expectation, saying, state_of
from pillion.runtime.actions.focus import focused
from pillion.runtime.actions.keys import AgentKeys, shortcut_for
from pillion.runtime.actions.settling import Aftermath
from pillion.runtime.actions.verdict import Done, comes_true, conclude
from pillion.runtime.call import Call
from pillion.runtime.controls.caret import (
    destination,
    insert_directly,
    inserted,
    note_edit_at_focus,
    require_text_taker,
    select,
    target_for_keys,
    tells_its_text,
)
from pillion.runtime.controls.document_text import select_in_document, span_in
from pillion.runtime.controls.saving import expect_save
from pillion.runtime.controls.shortcuts import run_command_of
from pillion.runtime.targets.commands import path_text
from pillion.runtime.waiting import REACTION_SECONDS
from pillion.tree.node import FIELDS
from pillion.tree.query import occurrences
from pillion.tree.render import counted, quote
from pillion.tree.values import takes_text

_LONGEST_SEARCH = 60
_MOST_HOLDERS = 200
_SAVE = Chord("s", frozenset({"ctrl"}))
_SELECTION_VERBS = {"text": "selected", "cursor_before": "put the caret before", "cursor_after": "put the caret after"}


async def type_text(call: Call, args: a.TypeText) -> Result:
    text = args.text
    # Return and Tab do more than insert, so they are always pressed.
    is_plain = "\n" not in text and "\t" not in text
    async with acting(call, args) as action:
        target = await target_for_keys(action, args, takes_text) or await action.last_written()
        require_text_taker(target)
        field = target or await focused(action)
        note_edit_at_focus(action, field)
        if not (is_plain and tells_its_text(field)):
            await action.observer.baseline()
        if not (is_plain and await insert_directly(action, field, text)):
            field = await _type(action, target, text)
        expected = None
        if field and tells_its_text(field) and (is_plain or field.element.role == "text_area"):
            expected = replace(inserted(action, field, text), is_required=is_plain)
        is_search = (
            is_plain and len(text) < _LONGEST_SEARCH and bool(field and field.node and field.node.role in FIELDS)
        )
        summary = f"typed {counted(len(text), 'character')}" + (f" into {field.label}" if field else "")
        return await conclude(action, Done(summary, expected, Aftermath(lists_suggestions=is_search)))


async def _type(action: Action, target: Target | None, text: str) -> Target | None:
    """Gives the element that the keys reached, as it was before them."""
    await action.ladder.require(Text(text))
    if target and target.node and "\n" in text:
        await action.call.risky_input.admit_return_in(action.window, target.node)
    field = await destination(action, target, needs_baseline=not tells_its_text(target))
    is_in_editor = bool(field and field.node and field.node.role in (*FIELDS, "cell"))
    await AgentKeys(action).type(may_open_editor=action.traits.opens_editor_on_typing and not is_in_editor)
    return field


async def press_key(call: Call, args: a.PressKey) -> Result:
    return await _press(call, args)


async def hotkey(call: Call, args: a.Hotkey) -> Result:
    return await _press(call, args)


async def _press(call: Call, args: a.OnElement) -> Result:
    async with acting(call, args) as action:
        keys = AgentKeys(action)
        target = await target_for_keys(action, args)
        if not await action.ladder.routes(Keys(keys.chord)):
            path = None if target else await run_command_of(action, keys.chord)
            if path is None:
                raise action.ladder.no_route()
            aftermath = Aftermath(opens_window=action.traits.leads_to_dialog(path[-1]))
            return await conclude(
                action, Done(f"invoked {path_text(path)}, the command of {keys.chord}", None, aftermath)
            )
        if target and target.node and keys.chord.key in ("Return", "KP_Enter"):
            await call.risky_input.admit_return_in(action.window, target.node)
        await action.ladder.prepare_for(keys.chord)
        field = await destination(action, target)
        if _edits_text(keys.chord):
            note_edit_at_focus(action, field)
        saved = await expect_save(action) if keys.chord == _SAVE else None
        await keys.press()
        summary = f"pressed {keys.chord}" + (f" in {target.label}" if target else "")
        return await conclude(action, Done(summary, saved or await _all_selected(action, keys, field)))


def _edits_text(chord: Chord) -> bool:
    """Another key may scroll a list, which then gives the focused field to another row."""
    is_character = len(chord.key) == 1 and chord.modifiers <= {"shift"}
    return is_character or chord.key in ("BackSpace", "Delete")


async def _all_selected(action: Action, keys: AgentKeys, field: Target | None) -> Expectation | None:
    """The expectation for select-all, or None for another key."""
    node = field.node if field else None
    if not (field and node and node.value and node.selection and keys.chord.modifiers):
        return None
    if keys.chord != await shortcut_for(action, "select_all"):
        return None
    whole = 0, len(node.value)
    selected = state_of(action, field, lambda now: now.selection == whole, is_required=False, seconds=REACTION_SECONDS)
    if not node.shares_selection:
        return saying(selected, f", which selected {counted(whole[1], 'character')}")
    documents = await action.call.documents(action.window, "text")
    if documents and await comes_true(action, selected, REACTION_SECONDS):
        count = len(await documents.selected_text(action.window))
        return saying(selected, f", which selected {counted(count, 'character')}") if count else selected
    return selected


async def select_text(call: Call, args: a.SelectText) -> Result:
    async with acting(call, args) as action:
        target = await find_target(action, args, takes_text) or await _focused_holder(action, args)
        node = target and target.node
        is_for_document = target is None or (node and (node.is_of_document or node.role == "document"))
        if is_for_document and (documents := await call.documents(action.window, "text")):
            expected = await select_in_document(action, documents, args, node if node and node.is_of_document else None)
        else:
            target = target or await _only_holder(action, args)
            expected = await select(action, target, _span(target, args))
        place = f" in {target.label}" if target else ""
        summary = f"{_SELECTION_VERBS[args.selection_type]} {quote(args.text, 80)}{place}"
        return await conclude(action, Done(summary, expected))


def _span(target: Target, args: a.SelectText) -> tuple[int, int]:
    node = target.node
    if node is None:
        raise Refused("invalid_argument", "text is selected in an element: give element_index or name")
    if "secure" in node.states:
        raise Refused("unsupported", "a secure field never gives its text; replace it with set_value")
    if node.is_of_document:
        raise Refused("unsupported", f"text is selected in {target.label} only on screen; click it first")
    return span_in(node.name if node.value is None else node.value, args, target.label)


async def _focused_holder(action: Action, args: a.SelectText) -> Target | None:
    target = await focused(action)
    return target if target and occurrences(target.element.value or "", args.text, args.prefix, args.suffix) else None


async def _only_holder(action: Action, args: a.SelectText) -> Target:
    """The only field that holds the text, on screen or not."""
    text = args.text
    items = (await action.snapshot(whole=True)).items
    fields = [item for item in items if takes_text(item.node) and text in (item.node.value or item.node.name)]
    fields = [await action.finder.refreshed(item) for item in fields[:_MOST_HOLDERS]]
    holding = [item for item in fields if occurrences(item.node.value or "", text, args.prefix, args.suffix)]
    if len(holding) > 1:
        raise Refused("ambiguous", f"several fields hold it; give an element_index{action.finder.listed(holding)}")
    if not holding:
        raise Refused("not_found", f"no field holds {quote(text, 80)}; get_app_state with a query finds text")
    return action.at_element(holding[0])
