"""Reading a window: all that is visible, what changed, what a query finds, or one element."""

import asyncio
from dataclasses import replace

from pillion.backends.model import Seeking, Window
from pillion.contract.arguments import GetAppState
from pillion.contract.errors import Refused
from pillion.contract.results import Result
from pillion.runtime.actions.paging import with_all_rows
from pillion.runtime.call import Call, Snapshot
from pillion.runtime.output.reply import Reply, element, take_screenshot, wants_screenshot, window_line
from pillion.runtime.targets.commands import closed_commands, command_line
from pillion.runtime.targets.elements import Finder
from pillion.runtime.targets.hit_test import marked_covered
from pillion.runtime.targets.windows import find_window
from pillion.tree.node import Node
from pillion.tree.outline import Item, position, subtree
from pillion.tree.query import bare, roles_named, search, spanning
from pillion.tree.render import fitting_prefix, quote, title

_OTHER_WINDOWS = 4
_LISTED_COMMANDS = 8
_LISTED_RUNS = 12
_FORMATTED = ("text", "text_area", "text_field", "heading", "cell", "link", "list_item")


async def get_app_state(call: Call, args: GetAppState) -> Result:
    window, windows = await find_window(call, args.app, args.window_id, args.element_index)
    reply = Reply(call, "ok", window_line(window))
    for other in [other for other in windows if other.app == window.app and other != window][:_OTHER_WINDOWS]:
        reply.say(f"also open: {window_line(other, with_app=False)}")
        call.session.reported_windows.add(other.id)
    reply.hint(window)
    wanted = wants_screenshot(call, args.screenshot, by_default=True)
    # The picture is encoded while the app answers.
    picture = asyncio.ensure_future(take_screenshot(call, window)) if wanted else None
    try:
        fields = await _contents(call, args, window, reply)
        if picture:
            reply.attach(await picture)
    finally:
        if picture:
            picture.cancel()
            await asyncio.gather(picture, return_exceptions=True)
    return reply.result(window, **fields)


async def _contents(call: Call, args: GetAppState, window: Window, reply: Reply) -> dict[str, object]:
    if args.query is None and args.element_index is None:
        await _visible(call, args, window, reply)
        return {}
    call.views.touch(window.id)
    root = None if args.element_index is None else await Finder(call, window).by_index(args.element_index)
    is_role = args.query is not None and bool(roles_named(args.query.lower()))
    snapshot = await call.snapshot(window, whole=True, seeking=Seeking("" if root or is_role else args.query or ""))
    if args.query is not None and not is_role:
        snapshot = await with_all_rows(call, window, snapshot, _as_listed(snapshot, root))
    items = snapshot.items
    if root:
        at = position(items, root.node)
        items = [root] if at is None else subtree(items, at)
        if args.query is None and not args.offset:
            await _describe(call, window, reply, root)
        if len(items) == 1 and args.query is None:
            return _whole_text(call, window, reply, root, args.offset)
    if args.query is not None:
        items = search(items, args.query) or [replace(item, depth=0) for item in spanning(items, args.query)]
        if not (items or root or is_role):
            items = await call.pictured(window, args.query)
        commands = [] if root else await _commands(call, window, args.query, args.offset)
        _say_search(reply, snapshot, commands, has_matches=bool(items))
        if any(item.node.ref is None and "offscreen" in item.node.states for item in items):
            reply.say("a row with no index is not drawn now; an action finds it by name, or by near")
    _check_offset(args.offset, len(items))
    reply.listing(window, items, args.offset)
    return {}


def _as_listed(snapshot: Snapshot, element: Item | None) -> Node | None:
    """With its children."""
    if element is None:
        return None
    return next((item.node for item in snapshot.items if item.key == element.key), element.node)


async def _visible(call: Call, args: GetAppState, window: Window, reply: Reply) -> None:
    view = call.views.touch(window.id)
    snapshot = await call.snapshot(window)
    has_tree = bool(snapshot.items) or not snapshot.no_tree
    if args.diff and view.items is not None and not args.offset and has_tree:
        if not reply.changes(window, view.items, snapshot.items):
            reply.say("no change")
        return
    _check_offset(args.offset, len(snapshot.items))
    reply.state(window, replace(snapshot, items=await marked_covered(call, window, snapshot.items)), args.offset)


def _say_search(reply: Reply, snapshot: Snapshot, commands: list[str], *, has_matches: bool) -> None:
    for line in commands:
        reply.say(line)
    if not (has_matches or commands):
        reply.say(f"no tree: {snapshot.no_tree}" if snapshot.no_tree else "nothing matches the query")
    if snapshot.gap:
        reply.say(f"not all was searched: {snapshot.gap}")


async def _commands(call: Call, window: Window, query: str, offset: int) -> list[str]:
    wanted = bare(query)
    paths = [] if offset or not wanted else await closed_commands(call, window)
    paths = sorted(
        (path for path in paths if wanted in bare(path[-1].name)), key=lambda path: bare(path[-1].name) != wanted
    )
    lines = [f"command: {command_line(path)}" for path in paths[:_LISTED_COMMANDS]]
    return lines + ([f"… {len(paths) - len(lines)} more commands"] if len(paths) > len(lines) else [])


async def _describe(call: Call, window: Window, reply: Reply, item: Item) -> None:
    """Says where the element is in the window's screenshot, and how its text is formatted."""
    bounds = item.node.bounds
    if bounds and "offscreen" not in item.node.states:
        space = Finder(call, window).image_space()
        x, y, width, height = (
            round(length * space.width / space.area.width) for length in bounds.moved(-space.area.x, -space.area.y)
        )
        reply.say(f"at {x},{y} {width}x{height} in the screenshot")
    if "secure" not in item.node.states and item.node.role in _FORMATTED:
        runs = await call.accessibility.text_format(window, item.node.ref)
        for text, style in runs[:_LISTED_RUNS]:
            reply.say(f"format{f' of {quote(text, 40)}' if len(runs) > 1 else ''}: {quote(style, 160)}")


def _whole_text(call: Call, window: Window, reply: Reply, item: Item, offset: int) -> dict[str, object]:
    text = item.node.value if item.node.value is not None else item.node.name if item.node.role == "text" else ""
    if len(text) <= 80 and not offset:
        reply.listing(window, [item])
        return {"value": text}
    _check_offset(offset, len(text))
    number = call.session.show(window.id, item)
    part = fitting_prefix(text[offset:], reply.room - 600)
    end = offset + len(part)
    reply.say(f"[{number}] {title(item.node)} = {quote(part, len(part))}")
    if end < len(text):
        reply.say(f"… {len(text) - end:,} more characters; go on with offset={end}")
    return {"value": part, "next_offset": end if end < len(text) else None, "elements": [element(number, item)]}


def _check_offset(offset: int, length: int) -> None:
    if offset and offset >= length:
        raise Refused("invalid_argument", f"offset {offset} is past the end, which is at {length}")
