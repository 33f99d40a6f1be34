"""Filling a form or a dialog in one call."""

from dataclasses import dataclass, replace

from pillion.contract.arguments import Click, FillForm, Named, SetValue
from pillion.contract.errors import PillionError, Refused
from pillion.contract.results import Result
from pillion.runtime.actions.action import Action, Target, acting
from pillion.runtime.actions.aiming import Suits, invites_click, required_target
from pillion.runtime.actions.expectations import MET, Expectation, Finding
from pillion.runtime.actions.scrolling import wait_until_still
from pillion.runtime.actions.verdict import Done, conclude, secured
from pillion.runtime.apps import profile_of
from pillion.runtime.call import Call
from pillion.runtime.controls.control import Control
from pillion.runtime.controls.kinds import has_value, may_have_value
from pillion.runtime.targets.describing import note_element
from pillion.tree.render import counted
from pillion.tree.values import same_value

_TAKEN = ("met", "reformed")
_UNSEEN = Finding("doubtful", ", which won't show its value")


@dataclass(slots=True)
class _Field:
    setting: SetValue
    """It aims by index, so that the field is found again after the form has been drawn anew."""
    as_given: SetValue
    """For a form that was drawn anew past recognition. Its name still means the field that has that name."""
    by_name: SetValue | None
    """Where its value can still be read then, also if it was given by its index."""
    label: str
    expected: Expectation | None = None
    is_set: bool = False
    finding: Finding = _UNSEEN


async def fill_form(call: Call, args: FillForm) -> Result:
    settings, click = args.steps()
    indices = [step.element_index for step in (*settings, click) if step and step.element_index is not None]
    call.may_reuse_trees = True
    async with acting(call, args, next(iter(indices), None)) as action:
        fields = await _found_fields(action, settings)
        button = (await _found_button(action, click), click) if click else None
        view = call.views.touch(action.window.id)
        if view.items is None:
            view.remember((await action.finder.visible()).items)
        try:
            for field in fields:
                await _set(action, field)
            filled = Done(f"set {counted(len(fields), 'field')}", _all_held(action, fields))
            return await conclude(action, await _press(action, *button, fields, filled) if button else filled)
        except PillionError:
            if call.delivery.acted:
                call.notes.append(_progress(fields))
            raise


async def _found_fields(action: Action, settings: list[SetValue]) -> list[_Field]:
    fields: dict[int, _Field] = {}
    for place, setting in enumerate(settings, 1):
        target, number = await _found(action, setting, may_have_value, f"field{place}")
        await _require_value(action, target, setting.value or "")
        if number in fields:
            raise Refused("invalid_argument", f"{target.label} is named twice")
        by_name = setting if setting.name is not None else await _by_own_name(action, target, setting)
        fields[number] = _Field(SetValue(element_index=number, value=setting.value), setting, by_name, target.label)
    return list(fields.values())


async def _by_own_name(action: Action, target: Target, setting: SetValue) -> SetValue | None:
    """None unless the name and the role mean this field alone."""
    node = target.element
    items = (await action.finder.visible()).items
    alike = [item.node.ref for item in items if (item.node.role, item.node.name) == (node.role, node.name)]
    is_unique = bool(node.name) and alike == [node.ref]
    return SetValue(name=node.name, role=node.role, value=setting.value) if is_unique else None


async def _require_value(action: Action, target: Target, value: str) -> None:
    if not has_value(target.element):
        control = await profile_of(action.call, action.window).to_set(action, target, value)
        if type(control) is Control:
            raise Refused("unsupported", f"{target.label} has no value to set")


async def _found_button(action: Action, click: Click) -> Click:
    """Asks for any approval now, since that is no longer possible once a field is set."""
    target, number = await _found(action, click, invites_click, "target")
    await action.call.risky_input.admit_press(action.window, target.element)
    return Click(element_index=number)


async def _found(action: Action, aim: Named, suits: Suits, argument: str) -> tuple[Target, int]:
    """It may be disabled until an earlier field is set. A button with no twin need not be `near` the fields."""
    try:
        item = await action.finder.to_operate(aim, suits)
    except Refused as refusal:
        if refusal.code != "not_found" or aim.near is None or argument != "target":
            raise
        item = await action.finder.to_operate(aim.model_copy(update={"near": None}), suits)
    await note_element(action.call, action.window, item, argument)
    return action.at_element(item), action.call.session.show(action.window.id, item)


async def _set(action: Action, field: _Field) -> None:
    value = field.setting.value or ""
    with action.call.delivery.summed_up(f"set {field.label}"):
        target = await _aimed_at(action, field.setting, field.as_given, may_have_value)
        control = await profile_of(action.call, action.window).to_set(action, target, value)
        field.expected = (await control.commit(await control.write(value))).expected
        if field.expected:
            await secured(action, field.expected)
    field.is_set = True
    action.finder.snapshot = None
    action.written_field = None


async def _aimed_at(action: Action, aim: SetValue | Click, as_given: SetValue | Click, suits: Suits) -> Target:
    """The trace has its description already."""
    noted = action.call.noted.model_copy(deep=True)
    await action.finder.visible()
    try:
        return await required_target(action, aim, suits)
    except Refused as refusal:
        if refusal.code != "stale_element" or as_given.name is None:
            raise
        return await required_target(action, as_given, suits)
    finally:
        action.call.noted = noted


def _all_held(action: Action, fields: list[_Field]) -> Expectation:
    """A later field may have reset an earlier one."""

    async def look() -> Finding:
        for field in fields:
            field.finding = await field.expected.look() if field.expected else _UNSEEN
            if field.finding.state == "unmet" and await _holds_by_name(action, field.by_name):
                field.finding = MET
            field.is_set = field.finding.state != "unmet" or field.finding.has_gone
        if unmet := next((field.finding for field in fields if field.finding.state == "unmet"), None):
            return unmet
        action.call.read_back = {field.setting.value or "" for field in fields if field.finding.state in _TAKEN}
        clauses = "".join(f"; {field.label}{field.finding.clause}" for field in fields if field.finding.clause)
        return Finding("met" if all(field.finding.state in _TAKEN for field in fields) else "flawed", clauses)

    return Expectation(look, seconds=0)


async def _holds_by_name(action: Action, setting: SetValue | None) -> bool:
    if setting is None:
        return False
    action.finder.snapshot = None
    try:
        item = await action.finder.to_operate(setting, has_value)
    except Refused:
        return False
    return has_value(item.node) and same_value(item.node, setting.value or "")


async def _press(action: Action, click: Click, as_given: Click, fields: list[_Field], filled: Done) -> Done:
    """The outcome is the button's. The fields may be gone by then."""
    assert filled.expected is not None
    await wait_until_still(action.call, action.window)
    finding = await (await secured(action, filled.expected)).look()
    if flawed := next((field for field in fields if field.finding.state == "flawed"), None):
        raise PillionError("mismatch", f"nothing was pressed, because of {flawed.label}{flawed.finding.clause}")
    target = await _aimed_at(action, click, as_given, invites_click)
    control = await profile_of(action.call, action.window).to_click(action, target)
    clicked = await control.click()
    return replace(clicked, summary=f"{filled.summary}{finding.clause}, and {clicked.summary}")


def _progress(fields: list[_Field]) -> str:
    done = ", ".join(field.label for field in fields if field.is_set)
    left = ", ".join(field.label for field in fields if not field.is_set)
    return f"set: {done or 'none'}; not set: {left or 'none'}"
