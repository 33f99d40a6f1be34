"""Menu commands, by their path or their name. A menu is opened only if it must be, to reach its items."""

from contextlib import suppress
from dataclasses import replace

from pillion.backends.model import Perform, Press, Unavailable
from pillion.contract.errors import PillionError, Refused
from pillion.input.gestures import Hover
from pillion.policy.controls import sounds_risky
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.actions.aiming import locate, require_uncovered
from pillion.runtime.actions.keys import escape, steer
from pillion.runtime.actions.pressing import has_pointer, press
from pillion.runtime.actions.scrolling import wait_until_placed
from pillion.runtime.controls.popup import ENTRY_ROLES, Popups, entry_target, names_of, pick
from pillion.runtime.output.reply import window_line
from pillion.runtime.targets.commands import closed_commands, path_text, titled
from pillion.runtime.waiting import READ_BACK_SECONDS, found, poll
from pillion.tree.node import Node, Role
from pillion.tree.outline import Item, above
from pillion.tree.prune import clean
from pillion.tree.query import bare, has_words, matching
from pillion.tree.render import quote

Path = list[Node]

_REFRESH_SECONDS = 0.4
_MOST_BUTTONS = 40


class Menus:
    """Owns the menus that one action opens, and closes them if the command is not reached."""

    def __init__(self, action: Action) -> None:
        self._action = action
        self._popups = Popups(action)

    async def invoke(self, titles: list[str]) -> Path:
        try:
            return await self._invoke(titles)
        except PillionError:
            await self._popups.close()
            raise

    async def _invoke(self, titles: list[str]) -> Path:
        bar = await self._bar()
        if titled(bar, titles[0])[1]:
            return await self._run_closed(bar, titles)
        visible = await self._action.finder.visible()
        holders = _holders_for(visible.items, titles)
        if not holders and visible.has_page and len(titles) > 1:
            holders = _holders_for((await self._action.snapshot(whole=True)).items, titles)
        if holders:
            return await self._walk_from_holder(holders, titles)
        drawn = _drawn_bar(visible.items)
        commands = await closed_commands(self._action.call, self._action.window)
        if len(titles) == 1 and (path := await self._run_by_name(bar, commands, titles[0])):
            return path
        for holder in await self._unread_menus(bar, drawn, commands, titles):
            entries = await self._open(holder)
            if titled(entries, titles[0])[1]:
                return await self._walk_open(entries, titles, [holder])
            commands += [[holder, entry] for entry in entries]
            await self._popups.close()
        raise _no_command(self._action, bar or drawn, commands, titles)

    async def _bar(self) -> list[Node]:
        """A page may be read where its browser's own interface can't be."""
        try:
            return await self._entries(None)
        except Unavailable as reason:
            if (await self._action.finder.visible()).has_page:
                return []
            raise Refused("not_found", f"no menu bar can be read: {reason}") from None

    async def _run_by_name(self, bar: list[Node], commands: list[Path], title: str) -> Path | None:
        path = _only_command(commands, title)
        if path and len(path) > 1:
            return await self._run_closed(bar, [entry.name for entry in path])
        if path and await self._action.ladder.operate(Perform(path[0], path[0].actions[0])):
            return path
        return None

    async def _unread_menus(self, bar: list[Node], drawn: list[Node], commands: list[Path], titles: list[str]) -> Path:
        """The menus that would have to be opened to see whether they have the command."""
        if bar:
            empty = [path[0] for path in commands if len(path) == 1 and path[0] in bar]
            return empty if len(titles) == 1 else []
        if drawn:
            return drawn if len(titles) == 1 else []
        button = await self._menu_button()
        return [button] if button else []

    async def _menu_button(self) -> Node | None:
        items = (await self._action.finder.visible()).items
        buttons = [item for item in items if item.node.role in ("button", "toggle_button")]
        own = [item for item in buttons if not any(holder.is_page for holder in above(items, item.node))]
        for item in own[:_MOST_BUTTONS]:
            with suppress(Refused):
                if self._action.traits.is_menu_button(node := (await self._action.finder.refreshed(item)).node):
                    return node
        return None

    async def _run_closed(self, bar: list[Node], titles: list[str]) -> Path:
        path = await self._closed_path(bar, titles)
        if path and await self._action.ladder.operate(Press(path[-1])):
            return path
        return await self._walk_open(bar, titles, [])

    async def _closed_path(self, bar: list[Node], titles: list[str]) -> Path | None:
        """The entries along the path. None if a menu is filled only when it opens."""
        path = [pick(bar, titles[0], "the menu bar has no menu")]
        opened = 0
        for title in titles[1:]:
            entries = await self._entries(path[-1])
            if not entries:
                await self._require_submenu(path)
                return None
            if path[0].partial and not _is_usable(entries, title):
                entries = await self._refreshed(path[opened:], title)
                opened = len(path)
            path.append(pick(entries, title, f"{path_text(path[-1:])} has no item"))
        if below := await self._entries(path[-1]):
            raise Refused("invalid_argument", f"{quote(titles[-1], 60)} is a menu; add one of {names_of(below)}")
        return path

    async def _refreshed(self, menus: Path, title: str) -> list[Node]:
        """The last menu's entries, for an app that brings them up to date only when the menu opens."""
        entries: list[Node] = []
        for menu in menus:
            await self._action.ladder.operate(Press(menu))
            self._popups.note(await self._entries(menu))
        async for _ in poll(_REFRESH_SECONDS):
            entries = await self._entries(menus[-1])
            if _is_usable(entries, title):
                break
        self._popups.note(entries)
        return entries

    async def _walk_from_holder(self, holders: list[Node], titles: list[str]) -> Path:
        holder = pick(holders, titles[0], "there is no menu")
        await require_uncovered(self._action, await self._action.inspected(Item(holder, 0)))
        return await self._walk_open(holders, titles, [])

    async def _walk_open(self, entries: list[Node], titles: list[str], path: Path) -> Path:
        """Opens each menu along the titles, of which `entries` has the first, and presses the last."""
        path = [*path, pick(entries, titles[0], "the menu has no item")]
        for title in titles[1:]:
            await self._require_submenu(path)
            entries = await self._open(path[-1])
            if not entries:
                raise Refused("not_found", f"{path_text(path)} showed no items when it was opened; try its shortcut")
            path.append(pick(entries, title, "the menu has no item"))
            if await self._action.is_in_page(path[-1]):
                await wait_until_placed(self._action, path[-1])
        await press(self._action, entry_target(path[-1]))
        return path

    async def _open(self, holder: Node) -> list[Node]:
        action = self._action
        holders = await action.holders(holder)
        is_in_page = any(node.is_page for node in holders)
        # A menu button's menu may be made of buttons, or in a page of links.
        roles = ENTRY_ROLES if holder.role in ("menu", "menu_item") else (*ENTRY_ROLES, "button", "link")
        if is_in_page and (shown := await self._open_already(holder)):
            return shown
        await self._popups.expect(entry_target(holder))
        may_hover = is_in_page and await has_pointer(action)
        is_nested = any(node.role == "menu" for node in holders)
        # A page's submenu commonly opens under the pointer, and a click would then close it again.
        if may_hover and is_nested and (entries := await self._open_by_hover(holder, roles)):
            return entries
        await press(action, entry_target(holder))
        if not is_in_page:
            return await self._popups.entries(roles)
        entries = await self._drawn_entries(roles)
        if not entries and holder.has_popup and not is_nested:
            entries = await self._open_by_key(holder, roles)
        if not entries and may_hover and not is_nested:
            entries = await self._open_by_hover(holder, roles)
        return entries

    async def _open_by_key(self, holder: Node, roles: tuple[Role, ...]) -> list[Node]:
        try:
            keys = await steer(self._action, await self._action.inspected(Item(holder, 0)), may_click=False)
        except Refused:
            return []
        await keys.press("Down")
        return await self._drawn_entries(roles)

    async def _open_by_hover(self, holder: Node, roles: tuple[Role, ...]) -> list[Node]:
        await self._action.ladder.point(Hover(await locate(self._action, entry_target(holder))))
        return await self._drawn_entries(roles)

    async def _drawn_entries(self, roles: tuple[Role, ...]) -> list[Node]:
        """What has appeared in a page: its menu items, or else other entries, or else the texts that take clicks."""
        entries = await self._popups.entries(roles)
        if entries:
            return [entry for entry in entries if entry.role in ("menu", "menu_item")] or entries
        clickable = [item.node for item in await self._popups.news() if "clickable" in item.node.states]
        texts = [part for node in clickable for part in node.walk() if part.role == "text"]
        self._popups.note(texts)
        return list({text.ref: text for text in texts}.values())

    async def _open_already(self, holder: Node) -> list[Node]:
        if "expanded" not in holder.states:
            return []
        live = await self._action.inspect(holder)
        menus = [Node(ref, "menu") for ref in live.controls] or [live]
        return [entry for menu in menus for entry in await self._entries(menu)]

    async def _require_submenu(self, path: Path) -> None:
        """Clicking an entry to look for a submenu would run it if it is a command."""
        entry = path[-1]
        is_title = len(path) == 1 and not await self._action.is_in_page(entry)
        if is_title or entry.role == "menu" or entry.is_foldable or entry.has_popup or await self._entries(entry):
            return
        # Only the listing of a menu tells which of its items have a submenu that is still empty.
        listed = await self._entries(path[-2]) if len(path) > 1 else []
        if any(item.ref == entry.ref and item.has_popup for item in listed):
            return
        raise Refused("not_found", f"{quote(clean(entry.name), 60)} is a command, not a menu; end the path there")

    async def _entries(self, menu: Node | None) -> list[Node]:
        return await self._action.call.accessibility.entries(self._action.window, menu)


async def invoke_in_picture(action: Action, titles: list[str]) -> Path:
    """With no tree, each title is sought in the text that came with the click before it."""
    path: Path = []
    seen: set[object] = set()
    for title in titles:
        texts = await _texts_with(action, title, seen, READ_BACK_SECONDS if path else 0)
        # The menu bar is above any other text of the same words.
        if not texts or (path and len(texts) > 1):
            for _ in path:
                with suppress(Refused):
                    await escape(action)
            count = f"{len(texts)} texts" if texts else "no text"
            raise Refused("ambiguous" if texts else "not_found", f"the picture shows {count} {quote(title, 80)}")
        text = texts[0].node
        is_whole = bare(text.name) == bare(title)
        seen = {item.key for item in (await action.snapshot()).items}
        path.append(Node(None, "menu_item", text.name if is_whole else title))
        await press(action, Target(quote(title, 60), texts[0], phrase="" if is_whole else title))
    return path


async def _texts_with(action: Action, title: str, seen: set[object], seconds: float) -> list[Item]:
    async def search() -> list[Item]:
        news = [item for item in (await action.snapshot()).items if item.key not in seen]
        texts, is_whole = matching(news, title, ())
        # A line may also hold the item's shortcut, or the next title of the menu bar.
        return texts if is_whole else [item for item in texts if has_words(bare(item.node.name), bare(title))]

    return await found(search, seconds) or []


def _drawn_bar(items: list[Item]) -> list[Node]:
    return [child for item in items if item.node.role == "menu_bar" for child in item.node.children]


def _holders_for(items: list[Item], titles: list[str]) -> list[Node]:
    """The elements that open menus, if one of them has the first title."""
    for holders in (_drawn_bar(items), _holders_in(items)):
        if titled(holders, titles[0])[1]:
            return holders
    button = _plain_button(items, titles[0]) if len(titles) > 1 else None
    return [replace(button, has_popup=True)] if button else []


def _holders_in(items: list[Item]) -> list[Node]:
    """The buttons and entries that say that they open something."""
    nodes = [item.node for item in items if item.node.role in ("button", "toggle_button", "link", "menu", "menu_item")]
    holders = [
        node for node in nodes if node.has_popup or node.is_foldable or (node.role == "menu" and not node.children)
    ]
    # A button's name may be a longer one than the caption that it shows.
    captions = [
        replace(holder, name=child.name)
        for holder in holders
        for child in holder.children
        if holder.role == "button" and child.role == "text" and bare(child.name) != bare(holder.name)
    ]
    return holders + captions


def _plain_button(items: list[Item], title: str) -> Node | None:
    """A page's button may open a menu without saying so. One that sounds like a command is not tried."""
    buttons = [item.node for item in items if item.node.role == "button" or _is_drawn_button(item.node)]
    named, is_whole = titled(buttons, title)
    if not is_whole or len(named) > 1 or sounds_risky(title):
        return None
    return named[0] if any(holder.is_page for holder in above(items, named[0])) else None


def _is_drawn_button(node: Node) -> bool:
    return node.role == "text" and "clickable" in node.states


def _is_usable(entries: list[Node], title: str) -> bool:
    named, is_whole = titled(entries, title)
    return is_whole and "disabled" not in named[0].states


def _only_command(commands: list[Path], title: str) -> Path | None:
    named, is_whole = titled([path[-1] for path in commands], title)
    if not is_whole:
        return None
    runnable = [path for path in commands if len(path) > 1 or path[0].actions]
    paths = [path for path in runnable if any(path[-1] is entry for entry in named)]
    shortcuts = {path[-1].shortcut for path in paths}
    # One command may be in several menus, and then has one shortcut.
    if len(paths) > 1 and (len(shortcuts) > 1 or "" in shortcuts):
        listed = "".join(f"\n{path_text(path)}" for path in paths[:10])
        raise Refused("ambiguous", f"{len(paths)} commands are called {quote(title, 80)}; give the path of one{listed}")
    return next(iter(paths), None)


def _no_command(action: Action, bar: list[Node], commands: list[Path], titles: list[str]) -> Refused:
    window = window_line(action.window, with_app=False)
    if not bar and not commands:
        if action.window.owner:
            return Refused("not_found", f"{window} has no menu bar; it is a dialog; answer it, or name its owner")
        return Refused("not_found", f"{window} has no menu bar; click a button, or use a shortcut")
    near = [path_text(path) for path in commands if bare(titles[-1]) in bare(path[-1].name)][:6]
    offered = bar or [path[-1] for path in commands]
    advice = f"the nearest are {', '.join(near)}" if near else f"there are {names_of(offered)}"
    what = "menu or command" if len(titles) == 1 else "menu"
    return Refused("not_found", f"{window} has no {what} {quote(titles[0], 80)}; {advice}")
