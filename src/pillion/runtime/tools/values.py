"""Setting a control's value, whatever kind of control it is."""

from pillion.contract.arguments import SetValue
from pillion.contract.errors import Refused
from pillion.contract.results import Result
from pillion.runtime.actions.action import Action, Target, acting
from pillion.runtime.actions.aiming import require_no_open_menu, require_uncovered, required_target
from pillion.runtime.actions.verdict import conclude
from pillion.runtime.apps import profile_of
from pillion.runtime.call import Call
from pillion.runtime.controls.cell_range import named_places, write_range
from pillion.runtime.controls.control import Control
from pillion.runtime.controls.kinds import has_value, may_have_value
from pillion.runtime.controls.secret import SecretField
from pillion.runtime.controls.text import UnseenField


async def set_value(call: Call, args: SetValue) -> Result:
    call.may_reuse_trees = True
    async with acting(call, args) as action:
        value = args.secret or args.value or ""
        if not args.secret and (places := await named_places(action, args)):
            if len(places) > 1:
                raise Refused("invalid_argument", "one call writes one range")
            return await conclude(action, await write_range(action, places[0], value))
        target = await required_target(action, args, may_have_value)
        control = SecretField(action, target) if args.secret else await _control(action, target, value)
        if args.submit:
            await require_no_open_menu(action, control.target)
            await control.admit_submit()
        written = await control.write(value)
        return await conclude(action, await (control.submit if args.submit else control.commit)(written))


async def _control(action: Action, target: Target, value: str) -> Control:
    if target.at:
        if all("ocr" in item.node.states for item in (await action.finder.visible()).items):
            return UnseenField(action, target)
        item = await action.finder.at(target.at, has_value)
        if item is None:
            raise Refused("unsupported", f"{target.label} has no value to set; use click, or type_text")
        # The box of a row that is scrolled away may reach under what really is at the point.
        cover = await action.call.accessibility.cover(action.window, item.node, target.at, exact=True)
        if cover and not cover.inside:
            raise Refused("obscured", f"something with no value to set is on top at {target.label}")
        target = action.at_element(item)
        await require_uncovered(action, target)
    return await profile_of(action.call, action.window).to_set(action, target, value)
