"""Starting and ending sessions, and running scripts in a session's REPL."""

import secrets
from collections.abc import Mapping
from dataclasses import replace

from pillion.contract import arguments as a
from pillion.contract.results import Result
from pillion.runtime import pause
from pillion.runtime.call import Call
from pillion.runtime.repl.host import Repl
from pillion.runtime.targets.scenes import ScriptSight
from pillion.runtime.views import Views
from pillion.tree.descriptions import Description


async def start_session(call: Call, args: a.StartSession) -> Result:
    name = args.name or secrets.token_hex(4)
    verb = "resumed" if call.caller.connection.switch_session(name) else "started"
    return Result(outcome="ok", text=f"ok: {verb} session {name}", value=name)


async def end_session(call: Call, args: a.Arguments) -> Result:
    await call.caller.connection.end_session(call.session)
    return Result(outcome="ok", text=f"ok: ended session {call.session.name}", value=call.session.name)


async def js(call: Call, args: a.Js) -> Result:
    async def invoke(
        name: str,
        given: Mapping[str, object],
        views: Views,
        /,
        *,
        target: Description | None = None,
    ) -> Result:
        caller = replace(call.caller, views=views, progress=None, scripted=True, target=target)
        return await call.run_nested(name, given, caller)

    pause.refuse_if_paused()
    repl = call.session.repl = call.session.repl or Repl(call.session.views)
    return await repl.run(args, invoke, ScriptSight(call), call.caller.progress)


async def js_reset(call: Call, args: a.Arguments) -> Result:
    repl, call.session.repl = call.session.repl, None
    if repl:
        await repl.close()
    return Result(outcome="ok", text="ok: the REPL was reset; element indices remain")
