"""Running a menu command."""

from pillion.contract.arguments import InvokeMenu
from pillion.contract.results import Result
from pillion.runtime.actions.action import acting
from pillion.runtime.actions.settling import Aftermath
from pillion.runtime.actions.verdict import Done, conclude
from pillion.runtime.call import Call
from pillion.runtime.controls.menu import Menus, invoke_in_picture
from pillion.runtime.controls.saving import expect_save
from pillion.runtime.targets.commands import path_text


async def invoke_menu(call: Call, args: InvokeMenu) -> Result:
    async with acting(call, args) as action:
        snapshot = await action.observer.baseline()
        saved = await expect_save(action)
        if snapshot.no_tree and snapshot.items:
            path = await invoke_in_picture(action, args.path)
        else:
            path = await Menus(action).invoke(args.path)
        aftermath = Aftermath(opens_window=action.traits.leads_to_dialog(path[-1]))
        expected = saved if action.traits.is_called(path[-1], "save") else None
        return await conclude(action, Done(f"invoked {path_text(path)}", expected, aftermath))
