"""Waiting until a window is in some state."""

from contextlib import nullcontext
from dataclasses import dataclass, field

from pillion.backends.model import Window
from pillion.contract.arguments import Check, VerifyState
from pillion.contract.errors import Refused
from pillion.contract.results import Outcome, Result
from pillion.runtime import pause
from pillion.runtime.call import Call, Snapshot
from pillion.runtime.output.reply import Reply
from pillion.runtime.targets.describing import note_element
from pillion.runtime.targets.elements import Finder
from pillion.runtime.targets.windows import find_window
from pillion.runtime.waiting import poll
from pillion.tree.node import CHECKABLE, Node
from pillion.tree.outline import Item, position, subtree
from pillion.tree.query import holds_text, search, spanning
from pillion.tree.render import quote
from pillion.tree.values import NUMERIC, is_reformatted, same_value


@dataclass(frozen=True, slots=True)
class _Answer:
    outcome: Outcome
    reason: str
    items: list[Item] = field(default_factory=list)


async def verify_state(call: Call, args: VerifyState) -> Result:
    seconds = args.timeout_ms / 1000
    reported = 0
    window, _ = await find_window(call, args.app, args.window_id, args.element_index)
    async with call.backend.changes.watch(window) if call.backend.changes else nullcontext() as wake:
        async for elapsed in poll(seconds, wake):
            pause.refuse_if_paused()
            try:
                # With `app`, a dialog that opens meanwhile becomes the window that is meant.
                window, _ = await find_window(call, args.app, args.window_id, args.element_index)
                answer = await _judge(call, window, args)
            except Refused as refusal:
                if refusal.code not in ("not_found", "stale_element", "app_gone", "app_not_responding"):
                    raise
                closed = all(other.id != window.id for other in await call.windows())
                answer = _absence(args, "the window has closed") if closed else _Answer("unknown", refusal.message)
            if answer.outcome == "satisfied":
                break
            if int(elapsed) > reported:
                await call.report_progress(reported := int(elapsed), seconds, "waiting")
    if call.settings.trace and answer.outcome == "satisfied" and not call.caller.target:
        await _note_check(call, window, args, answer)
    reply = Reply(call, answer.outcome, f"{answer.reason} window_id={window.id}")
    reply.listing(window, answer.items[:5])
    return reply.result(window)


async def _note_check(call: Call, window: Window, args: VerifyState, answer: _Answer) -> None:
    """Makes the check a step of the trace's script. An index means nothing there."""
    call.acted_on = window
    shown = None if args.element_index is None else call.session.index.get(args.element_index)
    if shown is None:
        return
    try:
        await note_element(call, window, next(iter(answer.items), shown.item))
    except Refused:
        call.acted_on = None


def _absence(args: VerifyState, reason: str) -> _Answer:
    return _Answer("satisfied" if args.absent else "unsatisfied", reason)


async def _judge(call: Call, window: Window, args: VerifyState) -> _Answer:
    finder = Finder(call, window)
    if args.element_index is not None:
        items = await _indexed(call, finder, args.element_index)
        if not items:
            return _absence(args, f"[{args.element_index}] has gone")
        return await _judge_elements(call, window, args, items)
    snapshot = await finder.visible()
    if not snapshot.items:
        return _Answer("unknown", f"the window has no tree to check: {snapshot.no_tree or 'it is empty'}")
    items = await (finder.by_name(args) if args.names_element else _holding_text(call, window, finder, args))
    if not items:
        return _judge_nothing(args, finder.gap)
    if not args.names_element:
        if not any(holds_text(item.node, args.text or "") for item in items):
            return _presence(args, "it is there, in several elements", items)
    elif len(items) == 1:
        items = [await finder.refreshed(items[0])]
    elif not args.absent and (args.value is not None or args.state):
        return _Answer("unknown", f"{len(items)} elements fit; give an element_index", items)
    return await _judge_elements(call, window, args, items)


async def _indexed(call: Call, finder: Finder, number: int) -> list[Item]:
    shown = call.session.index.get(number)
    try:
        return [await finder.by_index(number)]
    except Refused as refusal:
        if refusal.code != "stale_element":
            raise
    # A label whose text has changed is still the element that was meant.
    return [item for item in (await finder.visible()).items if shown and item.key == shown.item.key]


async def _holding_text(call: Call, window: Window, finder: Finder, args: VerifyState) -> list[Item]:
    if items := _with_text((await finder.visible()).items, args):
        return items
    whole = await call.snapshot(window, whole=True)
    finder.gap = whole.gap
    return _with_text(whole.items, args)


def _judge_nothing(args: VerifyState, gap: str) -> _Answer:
    sought = quote(args.name or args.text or args.role or "", 80)
    if gap:
        return _Answer("unknown", f"no {sought} was found, but {gap}")
    return _absence(args, f"there is no {sought}")


async def _judge_elements(call: Call, window: Window, args: VerifyState, items: list[Item]) -> _Answer:
    own_text = args.text if args.names_element else None
    if (args.value is not None or own_text) and "secure" in items[0].node.states:
        return _Answer("unknown", "a secure field never gives its value", items)
    if own_text and not any(holds_text(item.node, own_text) for item in items):
        # The text of a container is that of what is in it.
        tree = (await call.snapshot(window, whole=True)).items
        places = [position(tree, item.node) for item in items]
        inside = [inner for at in places if at is not None for inner in subtree(tree, at)]
        if args.value is None and args.state is None and (found := _with_text(inside, args)):
            return _presence(args, "it is there", found)
        if gap := Snapshot(inside).gap:
            return _Answer("unknown", f"the text was not found, but {gap}", items)
    fitting = [item for item in items if _fits(item.node, args)]
    if args.text:
        items = search(items, args.text) or items
    if bool(fitting) != args.absent:
        return _Answer("satisfied", "it is not so" if args.absent else "it is so", fitting or items)
    return _Answer("unsatisfied", f"after {args.timeout_ms} ms it is {'still there' if fitting else 'not so'}", items)


def _presence(args: VerifyState, reason: str, items: list[Item]) -> _Answer:
    return _Answer("unsatisfied" if args.absent else "satisfied", reason, items)


def _with_text(items: list[Item], args: VerifyState) -> list[Item]:
    text = args.text or ""
    holders = [item for item in items if item.node.ref is not None and holds_text(item.node, text)]
    return holders or spanning(items, text)


def _fits(node: Node, args: VerifyState) -> bool:
    return (
        (args.text is None or holds_text(node, args.text))
        and (args.value is None or same_value(node, args.value) or _shows(node, args.value))
        and (args.state is None or _is(node, args.state))
    )


def _shows(node: Node, value: str) -> bool:
    """A number may be shown with its unit."""
    return node.role in NUMERIC and is_reformatted(node.value or "", value)


def _is(node: Node, state: Check) -> bool:
    if state == "unchecked":
        return node.role in CHECKABLE | {"menu_item", "cell"} and not node.states & {"checked", "mixed"}
    return "disabled" not in node.states if state == "enabled" else state in node.states
