"""Setting a control's value, whatever kind of control it is, and reading it back."""

import math
from collections.abc import Callable, Hashable
from dataclasses import replace

from pillion.backends.model import Choose, ChooseByTitle, Focus, SetValue, Unavailable
from pillion.contract import arguments as a
from pillion.contract.errors import Refused
from pillion.contract.results import Result
from pillion.input.gestures import Keys, Text
from pillion.input.keys import Chord
from pillion.runtime.actions.action import Action, Target, acting
from pillion.runtime.actions.focus import focus
from pillion.runtime.actions.scrolling import wait_until_still
from pillion.runtime.actions.settling import READ_BACK_SECONDS, SUGGESTION_SECONDS
from pillion.runtime.call import Call
from pillion.runtime.tools.keyboard import count, refuse_if_read_only
from pillion.runtime.tools.menus import open_entries, pick
from pillion.runtime.tools.pickers import COLOUR, fill_date, set_colour
from pillion.runtime.tools.pointer import press, required_target
from pillion.runtime.tools.ranges import named_range, unconfirm, write_range
from pillion.runtime.tools.replacing import replace_by_keys, replace_text
from pillion.runtime.waiting import poll, until
from pillion.tree.node import CHECKABLE, Node
from pillion.tree.outline import Item, ancestors, position, subtree
from pillion.tree.prune import clean
from pillion.tree.query import bare, best_named, folded
from pillion.tree.ranges import is_error, parse_range
from pillion.tree.render import quote
from pillion.tree.values import (
    NUMERIC,
    TRUTHS,
    holds_entry,
    number_in,
    plain_formula,
    same_value,
    takes_text,
)

Intent = Callable[[Node], bool]

_SUBMITTED = ", and pressed Return"
_MOST_STEPS = 500
_LISTS = ("combo_box", "list", "tab_list")


def _settable(node: Node) -> bool:
    return takes_text(node) or node.role in CHECKABLE or node.role in (*NUMERIC, *_LISTS, "cell")


async def set_value(call: Call, args: a.SetValue) -> Result:
    async with acting(call, args) as action:
        if area := await named_range(action, args):
            return await write_range(action, area, args.value)
        target, value = await required_target(action, args, _settable), args.value
        if target.at and all("ocr" in item.node.states for item in (await action.observer.baseline()).items):
            await replace_by_keys(action, target, value)
            if args.submit:
                await action.ladder.send(Keys(Chord("Return")))
            return await action.report(f"replaced the text at {target.label}{_SUBMITTED if args.submit else ''}")
        if target.at and (item := await action.finder.at(target.at, _settable)):
            target = action.at_element(item)
        target = await _inner_field(action, target, value) or target
        node = target.node
        if node and node.is_colour and COLOUR.fullmatch(value):
            return await set_colour(action, target, value)
        if node and _is_sheet_cell(node) and ("\t" in value or "\n" in value) and (area := parse_range(node.name)):
            return await write_range(action, area, value)
        if node is None or not _settable(node):
            raise Refused("unsupported", f"{target.label} has no value to set; use click, or type_text")
        refuse_if_read_only(target)
        if "secure" in node.states or (node.partial and node.value is None and takes_text(node)):
            await action.observer.baseline()
            await replace_text(action, target, node, value)
            submitted = await _submit(action, target) if args.submit else ""
            return await action.report(f"set {target.label} to {count(value)}, which it won't show{submitted}")
        in_toolbar = takes_text(node) and await _is_in_toolbar(action, node)
        if in_toolbar and await action.ladder.routes(Text(" ")):
            # Unless it has the focus, the app may put the field back to what the selection has.
            await focus(action, target)
        intent = await _set(action, target, node, value)
        is_text = takes_text(node) or node.role in (*NUMERIC, "cell")
        if (form := await action.took(target, intent, value if is_text and not node.segments else None)) is None:
            raise await action.mismatch(target)
        if args.submit and not _is_sheet_cell(node):
            summary = f"set {target.label}{form}{await _submit(action, target)}"
            return await action.report(summary, confirmed=True, settle=True)
        now = target.item and await action.finder.refreshed(target.item)
        shown = (now.node.value or "") if now else ""
        if _is_sheet_cell(node) and value.startswith("=") and (is_error(shown) or not shown):
            summary = (
                f"set {target.label}, but its formula gives {quote(shown, 40) if shown else 'nothing, or an error'}"
            )
            return unconfirm(await action.report(summary, confirmed=True, about=replace(target, item=now)))
        if in_toolbar:
            action.observer.notes.append("nothing is applied yet; submit=true, or Return in this field, applies it")
        if node.role == "combo_box" and takes_text(node):
            await _take_suggestion(action, node, value)
        return await action.report(f"set {target.label}{form}", confirmed=True, about=replace(target, item=now))


async def _take_suggestion(action: Action, node: Node, value: str) -> None:
    """A page's combo box may hold its text only for as long as no option is chosen."""
    async for elapsed in poll(READ_BACK_SECONDS, action.observer.wake):
        items = (await action.call.snapshot(action.window)).items
        pages = [item.node for item in items if item.node.role == "document" and item.node.url]
        is_open = "expanded" in (await action.inspect(node)).states
        lists = [own for page in pages for own in page.walk() if own.role == "list" and is_open]
        options = [own for listed in lists for own in listed.children if folded(own.name) == folded(value)]
        if len(options) == 1:
            await press(action, action.at_element(await action.finder.refreshed(Item(options[0], 0))))
            await action.reads_back(node, lambda now: "expanded" not in now.states)
        if options or not pages or (elapsed > SUGGESTION_SECONDS and (lists or not is_open)):
            return


async def _inner_field(action: Action, target: Target, value: str) -> Target | None:
    """A drop-down with a text field in it also takes text that is none of its options."""
    if target.node is None or target.node.role != "combo_box" or takes_text(target.node):
        return None
    items = (await action.finder.visible()).items
    inside = [] if (at := position(items, target.node)) is None else subtree(items, at)
    field = next((item for item in inside if item.node.role == "text_field"), None)
    if (
        field is None
        or best_named(await action.call.accessibility.entries(action.window, target.node), value, lambda own: own.name)[
            1
        ]
    ):
        return None
    return action.at_element(await action.finder.refreshed(field))


def _is_sheet_cell(node: Node) -> bool:
    is_field = node.value is not None and takes_text(node) and not parse_range(node.name)
    return node.role == "cell" and not is_field


async def _submit(action: Action, target: Target) -> str:
    await focus(action, replace(target, item=target.item and await action.finder.refreshed(target.item)))
    await action.observer.new_baseline()
    await action.ladder.send(Keys(Chord("Return")))
    return _SUBMITTED


async def _is_in_toolbar(action: Action, node: Node) -> bool:
    view = action.call.views.get(action.window.id)
    items = action.finder.snapshot.items if action.finder.snapshot else (view and view.items) or []
    above = [] if (at := position(items, node)) is None else [items[own].node for own in ancestors(items, at)]
    return any(own.role == "toolbar" for own in above) and not any(own.url for own in above)


async def _set(action: Action, target: Target, node: Node, value: str) -> Intent:
    if node.role in CHECKABLE:
        await _check(action, target, node, value)
    elif node.role in _LISTS and (intent := await _choose(action, target, node, value)):
        return intent
    elif node.segments:
        return await fill_date(action, target, node, value)
    elif _is_sheet_cell(node):
        await _fill_cell(action, target, node, value)
        if await _has_long_formula(action, node, value):
            return lambda now: bool(now.formula)
        return lambda now: (
            same_value(now, value) or (now.number is not None and not now.formula and holds_entry(now, value))
        )
    elif node.role in NUMERIC:
        number = number_in(value)
        if number is None and not takes_text(node):
            raise Refused("invalid_argument", f"{target.label} takes a number, not {quote(value, 80)}")
        # The number behind a field that shows a unit may be in another unit, or lack its decimal point.
        by_text = takes_text(node) and number_in(node.value) is None
        if number is None or by_text or not await action.ladder.operate(SetValue(node, number)):
            if takes_text(node):
                # The text of a spin button becomes its number only when it loses the focus.
                await replace_by_keys(action, target, value)
                await action.ladder.send(Keys(Chord("Tab")))
            elif number is not None and node.role == "slider":
                await _step_to(action, target, node, number)
            else:
                raise action.ladder.no_route()
    else:
        await replace_text(action, target, node, value)
    return lambda now: same_value(now, value)


async def _step_to(action: Action, target: Target, node: Node, goal: float) -> None:
    """Moves a slider that takes no number by its arrow keys. The first key tells how large a step is."""
    await action.ladder.require(Keys(Chord("Right")))
    await focus(action, target)
    step = 0.0
    for _ in range(4):
        start = number_in((await action.inspect(node)).value)
        if start is None or math.isclose(start, goal) or (step and abs(goal - start) < step / 2):
            return
        times = min(round(abs(goal - start) / step), _MOST_STEPS) if step else 1
        end = start + math.copysign(times * step, goal - start)
        for _ in range(times):
            await action.ladder.send(Keys(Chord("Up" if goal > start else "Down")))

        def has_moved(now: Node, start: float = start, end: float = end, step: float = step) -> bool:
            number = number_in(now.value)
            return number is not None and (math.isclose(number, end) if step else number != start)

        await action.reads_back(node, has_moved)
        if not (step := step or abs((number_in((await action.inspect(node)).value) or 0) - start)):
            return


async def _check(action: Action, target: Target, node: Node, value: str) -> None:
    wanted = TRUTHS.get(folded(value))
    if wanted is None:
        raise Refused("invalid_argument", f"{target.label} takes true or false, not {quote(value, 80)}")
    if node.role == "radio" and not wanted and "checked" in node.states:
        raise Refused("invalid_argument", "a radio button is turned off by setting another of its group")
    if "mixed" in node.states:
        await press(action, target)
        await action.reads_back(node, lambda now: "mixed" not in now.states)
        node = await action.inspect(node)
    if ("checked" in node.states) != wanted:
        await press(action, target)


async def _choose(action: Action, target: Target, node: Node, value: str) -> Intent | None:
    """Picks an option. None if the control takes free text instead."""
    if node.role == "combo_box" and "editable" in node.states:
        return None
    try:
        entries = await action.call.accessibility.entries(action.window, node)
    except Unavailable:
        entries = []
    opened = not entries and node.role == "combo_box"
    if opened:
        is_button = (await action.inspect(node)).role != "combo_box"
        if is_button and await action.ladder.operate(ChooseByTitle(node, value)):
            return lambda now: bare(now.value or "") == bare(value)
        combos = [item.key for item in (await action.finder.visible()).items if item.node.role == "combo_box"]
        entries = await open_entries(action, target)
    entry = await pick(action, entries, value, f"{target.label} has no option", close=opened and bool(entries))
    # In Chromium, choosing the chosen option would leave none chosen.
    is_chosen = not opened and "selected" in entry.states and clean(node.value or entry.name) == clean(entry.name)
    if opened or not (is_chosen or await action.ladder.operate(Choose(node, entry))):
        if node.role == "combo_box" and not opened:
            shown = best_named(await open_entries(action, target), entry.name, lambda option: option.name)[0]
            entry = shown[0] if len(shown) == 1 else entry
        await press(action, Target(quote(entry.name, 80), Item(entry, 0)))
    if opened:
        await _find_again(action, target, combos)
        await wait_until_still(action.call, action.window)
    if node.role == "combo_box":
        return lambda now: clean(now.name if now.value is None else now.value) == clean(entry.name)
    selected = await action.reads_back(entry, lambda now: "selected" in now.states)
    return lambda _: selected


async def _find_again(action: Action, target: Target, combos: list[Hashable]) -> None:
    """A page may hide all else while a list is open. The drop-down is then a new element, in its old place."""
    async for _ in poll(READ_BACK_SECONDS, action.observer.wake):
        now = [item for item in (await action.call.snapshot(action.window)).items if item.node.role == "combo_box"]
        if target.item is None or target.item.key not in combos or any(item.key == target.item.key for item in now):
            return
        if len(now) == len(combos):
            target.item = now[combos.index(target.item.key)]
            return


async def _fill_cell(action: Action, target: Target, node: Node, value: str) -> None:
    if "\n" in value or "\t" in value:
        raise Refused("invalid_argument", "this cell takes one line")
    if not await action.ladder.operate(SetValue(node, value)):
        if not await _is_in_sheet(action, node):
            raise Refused("unsupported", f"{target.label} is no spreadsheet's cell, and shows no editor for its text")
        await action.ladder.require(Text(value))
        await focus(action, target)
        await action.ladder.type(value)
        # Delete empties the cell, or drops the completion that a spreadsheet has offered.
        await action.ladder.send(Keys(Chord("Delete")))
        await action.ladder.send(Keys(Chord("Return")))


async def _is_in_sheet(action: Action, node: Node) -> bool:
    place = parse_range(node.name)
    cell = place and await action.call.accessibility.cell(action.window, place.rows[0], place.columns[0])
    return bool(cell and cell.ref == node.ref)


async def _has_long_formula(action: Action, cell: Node, value: str) -> bool:
    """A cell may report only the start of its formula. The formula bar shows the rest, once the cell has the focus."""

    async def shown() -> bool:
        nodes = [item.node for item in (await action.call.snapshot(action.window)).items if item.node.role != "cell"]
        return any(plain_formula(node.value or node.name) == plain_formula(value) for node in nodes)

    def entered(now: Node) -> bool:
        return bool(now.formula) and plain_formula(value).startswith(plain_formula(now.formula).removesuffix("…"))

    if not (value.startswith("=") and await action.reads_back(cell, entered)):
        return False
    cut = (await action.inspect(cell)).formula.endswith("…")
    return cut and await action.ladder.operate(Focus(cell), preparing=True) and await until(shown, READ_BACK_SECONDS)
