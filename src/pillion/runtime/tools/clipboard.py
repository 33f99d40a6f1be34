"""Pasting through a borrowed clipboard, and the clipboard itself."""

import html
import re
from dataclasses import replace

from pillion.backends.model import concealed_clipboard
from pillion.contract import arguments as a
from pillion.contract.results import Result
from pillion.runtime.actions.action import acting
from pillion.runtime.actions.expectations import fact
from pillion.runtime.actions.keys import AgentKeys, require_paste
from pillion.runtime.actions.ladder import deliver
from pillion.runtime.actions.verdict import Done, conclude, judge
from pillion.runtime.call import Call
from pillion.runtime.controls.caret import destination, inserted, require_text_taker, target_for_keys, tells_its_text
from pillion.runtime.output.reply import quoted_within_budget
from pillion.tree.render import counted
from pillion.tree.values import takes_text


def _length(text: str) -> str:
    return counted(len(text), "character")


def _formats(text: str, kind: str) -> tuple[str, str | None]:
    """Plain text, and HTML if it is rich."""
    if kind == "md":
        from markdown_it import MarkdownIt

        return text, MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).render(text)
    if kind == "html":
        lines = re.sub(r"(?i)<br\b[^<>]*>|</(?:p|div|li|tr|h[1-6])>", "\n", text)
        return html.unescape(re.sub(r"<[^<>]*>", "", lines)).strip(), text
    return text, None


async def paste(call: Call, args: a.Paste) -> Result:
    async with acting(call, args) as action:
        target = await target_for_keys(action, args, takes_text)
        require_text_taker(target)
        await require_paste(action)
        field = await destination(action, target)
        text, rich = _formats(args.text, args.format)
        await AgentKeys(action).paste(text, rich)
        expected = None
        if field and tells_its_text(field) and not rich:
            expected = replace(inserted(action, field, text), is_required=False)
        summary = f"pasted {_length(args.text)}" + (f" into {field.label}" if field else "")
        if call.backend.remote_clipboard:
            return await conclude(action, Done(f"{summary}; the remote clipboard was replaced", expected))
        return await conclude(action, Done(f"{summary}; the clipboard was borrowed and put back", expected))


async def clipboard_read(call: Call, args: a.Arguments) -> Result:
    if copy := call.session.copy:
        call.checks.admit_clipboard()
        if copy.secret:
            raise concealed_clipboard()
    text = copy.text if copy else await call.need(call.backend.clipboard, "clipboard").read()
    if text is None:
        which = "this session's clipboard" if copy else "the clipboard"
        return Result(outcome="ok", text=f"ok: {which} holds no text")
    source = " on this session's clipboard" if copy else ""
    return Result(outcome="ok", text=f"ok: {_length(text)}{source}\n{quoted_within_budget(text)}", value=text)


async def clipboard_write(call: Call, args: a.ClipboardWrite) -> Result:
    clipboard = call.need(call.backend.clipboard, "clipboard")
    await deliver(call, "replaced the clipboard", lambda: clipboard.write(args.text))
    call.session.copy = None

    async def holds_it() -> bool:
        return (await clipboard.read() or "") == args.text

    if call.backend.remote_clipboard:
        outcome, _ = await judge(call, None)
        summary = f"sent {_length(args.text)} to the remote clipboard, which can't be read back"
    else:
        outcome, _ = await judge(call, fact(holds_it, "it holds something else already", seconds=0))
        summary = f"the clipboard holds {_length(args.text)}"
    return Result(outcome=outcome, text=f"{outcome}: {summary}")
