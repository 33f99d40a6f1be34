"""Pasting through a borrowed clipboard, and the clipboard itself."""

import html
import re
from dataclasses import replace

from pillion.backends.model import concealed_clipboard
from pillion.contract import arguments as a
from pillion.contract.results import Result
from pillion.input.gestures import Text
from pillion.runtime.actions.action import Action, Target, acting
from pillion.runtime.actions.expectations import fact
from pillion.runtime.actions.focus import focused
from pillion.runtime.actions.keys import AgentKeys, needs_paste, require_paste
from pillion.runtime.actions.ladder import deliver
from pillion.runtime.actions.verdict import Done, conclude, judge
from pillion.runtime.call import Call
from pillion.runtime.controls.caret import (
    destination,
    insert_directly,
    inserted,
    note_edit_at_focus,
    require_text_taker,
    target_for_keys,
    tells_its_text,
)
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
        text, rich = _formats(args.text, args.format)
        field = target or await action.last_written() or await focused(action)
        note_edit_at_focus(action, field)
        if not rich and await _insert(action, field, text):
            means = "the clipboard was not used"
        else:
            field, means = await _by_keys(action, target, text, rich)
        expected = None
        if field and tells_its_text(field) and not rich:
            expected = replace(inserted(action, field, text), is_required=False)
        summary = f"pasted {_length(args.text)}" + (f" into {field.label}" if field else "")
        return await conclude(action, Done(f"{summary}; {means}", expected))


async def _insert(action: Action, field: Target | None, text: str) -> bool:
    """Only a paste tells a document or a one-line field what to make of a line break or a tab."""
    if field is None or not tells_its_text(field):
        return False
    node = field.element
    if needs_paste(text) and (node.role != "text_area" or node.shares_selection or node.is_of_document):
        return False
    await action.observer.baseline()
    return await insert_directly(action, field, text)


async def _by_keys(action: Action, target: Target | None, text: str, rich: str | None) -> tuple[Target | None, str]:
    """Gives the element that the text reached, and a clause about the clipboard."""
    clipboard = action.call.need(action.call.backend.clipboard, "clipboard")
    if not (rich or needs_paste(text)) and await clipboard.is_secret():
        await action.ladder.require(Text(text))
        field = await destination(action, target)
        await AgentKeys(action).type_for_paste(text)
        return field, "it was typed, as the clipboard is in use"
    await require_paste(action)
    field = await destination(action, target)
    await AgentKeys(action).paste(text, rich)
    if action.call.backend.remote_clipboard:
        return field, "the remote clipboard was replaced"
    return field, "the clipboard was borrowed and put back"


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
