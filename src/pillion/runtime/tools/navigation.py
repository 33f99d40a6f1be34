"""Loading a page in a browser's window, by DevTools or through its own address bar."""

import re
from dataclasses import replace

from pillion.backends.model import Window
from pillion.contract.arguments import Navigate
from pillion.contract.errors import Refused
from pillion.contract.results import Outcome, Result
from pillion.input.gestures import Keys, Text
from pillion.input.keys import Chord
from pillion.policy.addresses import as_typed
from pillion.runtime.actions.action import Action, acting
from pillion.runtime.actions.focus import focus
from pillion.runtime.actions.settling import READ_BACK_SECONDS
from pillion.runtime.call import Call, Snapshot
from pillion.runtime.enforcement.urls import in_browser, url_denial
from pillion.runtime.output.reply import Reply, take_screenshot, wants_screenshot, window_line
from pillion.runtime.tools.replacing import replace_text
from pillion.runtime.waiting import poll
from pillion.tree.diff import diff
from pillion.tree.node import FIELDS, Node
from pillion.tree.outline import Item, ancestors
from pillion.tree.render import quote

_LOAD_SECONDS = 30.0
_HISTORY_SECONDS = 5.0
"""How long back and forward may take to leave the page. There may be nowhere to go."""
_QUIET_SECONDS = 0.15
_RESTLESS_SECONDS = 1.0
"""How long a loaded page may go on changing before it is read all the same."""
_ERROR_PAGE = re.compile(r"chrome-error:|about:(net|cert|https-?only)error|about:blocked")
_ERROR_CODE = re.compile(r"(ERR|DNS_PROBE)_[A-Z_]+")


async def navigate(call: Call, args: Navigate) -> Result:
    step = args.url.strip().lower()
    is_step = step in ("back", "forward", "reload")
    url = "" if is_step else as_typed(args.url) or ""
    if not (is_step or url) or "\n" in args.url.strip() or "\t" in args.url:
        raise Refused("invalid_argument", f"{quote(args.url, 80)} is no URL, nor back, forward or reload")
    if is_step and args.new_tab:
        raise Refused("invalid_argument", f"new_tab goes with a URL, not with {step}")
    async with acting(call, args) as action:
        if not in_browser(action.window):
            raise Refused("unsupported", f"{window_line(action.window)} is no browser; launch_app opens a URL in one")
        if url and (denial := url_denial(call.checks, action.window, url, "input")):
            call.checks.refuse(denial)
        start = await action.finder.visible()
        if args.new_tab or not await action.ladder.in_page(
            "navigated", lambda pages: pages.navigate(action.window, url or step)
        ):
            start = await _by_keys(action, args, start, step if is_step else "")
        window, snapshot, arrived = await _arrival(
            action, start, _LOAD_SECONDS if url or step == "reload" else _HISTORY_SECONDS
        )
        outcome, summary = _verdict(_page(snapshot), arrived, args.url.strip())
        reply = Reply(call, outcome, f"{summary} ({action.ladder.route}) {window_line(window, with_app=False)}")
        reply.state(window, snapshot)
        if wants_screenshot(call, args.screenshot, by_default=False):
            reply.attach(await take_screenshot(call, window))
        return reply.result(window, route=action.ladder.route)


async def _by_keys(action: Action, args: Navigate, start: Snapshot, step: str) -> Snapshot:
    """Gives the snapshot of the tab that is being left."""
    command = (await action.call.backend.input.shortcut(action.window, "select_all")).modifiers
    await action.ladder.require(Text("a"), Keys(Chord("r", command)))
    await _address_bar(action, start)
    if args.new_tab:
        start = await _new_tab(action, Chord("t", command), start)
    if step:
        history = {"back": ("Left", "["), "forward": ("Right", "]")}
        chord = (
            Chord("r", command)
            if step == "reload"
            else Chord(history[step][1], command)
            if "super" in command
            else Chord(history[step][0], frozenset({"alt"}))
        )
        await action.ladder.send(Keys(chord))
    else:
        await _enter(action, start, args.url.strip())
    return start


def _page(snapshot: Snapshot) -> Node | None:
    return next((item.node for item in snapshot.items if item.node.role == "document" and item.node.url), None)


async def _address_bar(action: Action, snapshot: Snapshot) -> Item:
    items = snapshot.items
    fields = [
        item
        for at, item in enumerate(items)
        if item.node.role in FIELDS
        and all(items[above].node.role not in ("document", "dialog") for above in ancestors(items, at))
    ]
    if not fields or not any(item.node.role in ("document", "tab") for item in items):
        why = (
            f"it has no tree: {snapshot.no_tree}"
            if snapshot.no_tree
            else "it shows no address bar, or a prompt hides it"
        )
        raise Refused("unsupported", f"{window_line(action.window)} can't be navigated; {why}")
    return await action.finder.refreshed(fields[0])


async def _new_tab(action: Action, chord: Chord, start: Snapshot) -> Snapshot:
    def tabs(snapshot: Snapshot) -> set[object]:
        return {item.key for item in snapshot.items if item.node.role == "tab" and "selected" in item.node.states}

    await action.ladder.send(Keys(chord))
    async for _ in poll(2 * READ_BACK_SECONDS, action.observer.wake):
        if tabs(now := await action.call.snapshot(action.window)) - tabs(start):
            action.finder.snapshot = now
            return now
    raise Refused("unsupported", "no new tab opened")


async def _enter(action: Action, snapshot: Snapshot, url: str) -> None:
    bar = await _address_bar(action, snapshot)
    target = action.at_element(bar)
    await replace_text(action, target, bar.node, url)
    # Return would load whatever the bar holds.
    if not await action.reads_back(bar.node, lambda now: (now.value or "").rstrip("/") == url.rstrip("/")):
        raise await action.mismatch(target)
    await focus(action, replace(target, item=await action.finder.refreshed(bar)))
    await action.ladder.send(Keys(Chord("Return")))


async def _arrival(action: Action, start: Snapshot, seconds: float) -> tuple[Window, Snapshot, bool]:
    """Waits for another page, or for the same one at another address, and then until it has loaded and is still."""
    call, old, snapshot = action.call, _page(start), start
    arrived, still_since = None, 0.0
    async for elapsed in poll(_LOAD_SECONDS, action.observer.wake):
        earlier, snapshot = snapshot, await call.snapshot(action.window)
        page = _page(snapshot)
        is_other = page and (not old or (page.ref, page.url) != (old.ref, old.url)) and not _is_blank(page, old)
        arrived = None if not (is_other and page) or "busy" in page.states else arrived or elapsed
        still_since = elapsed if diff(earlier.items, snapshot.items) else still_since
        if arrived is not None and (elapsed > still_since + _QUIET_SECONDS or elapsed > arrived + _RESTLESS_SECONDS):
            break
        # A question, such as whether to leave the page, or a download takes the place of a page.
        asks = any(
            item.node.role == "dialog" or item.node.name == "Downloads"
            for change, item in diff(start.items, snapshot.items).changed
            if change == "added"
        )
        if not is_other and (elapsed > seconds or (asks and elapsed > still_since + _RESTLESS_SECONDS)):
            break
    window = next((window for window in await call.windows() if window.id == action.window.id), action.window)
    return window, snapshot, bool(is_other)


def _is_blank(page: Node, old: Node | None) -> bool:
    """A new tab's own page may come after the address has been entered."""
    return bool(re.match(r"(chrome|edge)://new-?tab|about:(newtab|home)", page.url)) and not (
        old and old.url.startswith("http")
    )


def _verdict(page: Node | None, arrived: bool, wanted: str) -> tuple[Outcome, str]:
    if not (page and arrived):
        return "unconfirmed", f"asked for {quote(wanted, 200)}, but no new page came"
    if (
        "invalid" in page.states
        or _ERROR_PAGE.match(page.url)
        or any(_ERROR_CODE.fullmatch(node.name) for node in page.walk())
    ):
        return "changed", f"the browser could not load {quote(wanted, 200)}, and shows an error"
    if "busy" in page.states:
        return "changed", f"{quote(page.url, 200)} is still loading"
    return "confirmed", f"loaded {quote(page.url, 200)}"
