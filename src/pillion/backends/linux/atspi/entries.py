"""Lists what can be chosen without opening anything: the entries of a menu or a drop-down, and a window's commands."""

import re

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.accessible import Accessible, new_accessible, path_in
from pillion.backends.linux.atspi.action_names import action_names
from pillion.backends.linux.atspi.frame import Frame, Ref
from pillion.backends.linux.atspi.profiles import profile_of
from pillion.tree.node import Node

_COMMAND = re.compile(r"(?!default\.|window\.|misc\.)\w+\.\w+")
_ENTRIES = ("menu", "menu_item", "list_item", "option", "cell", "tab", "checkbox", "radio")
_MOST_ENTRIES = 5000
_MOST_LEVELS = 4


async def window_commands(frame: Frame) -> list[Node]:
    """GTK 4 publishes a window's own actions under their names in the program, such as `page.save-as`."""
    commands = []
    for name in filter(_COMMAND.fullmatch, await action_names(frame, frame.top.path)):
        title = name.partition(".")[2].replace("_", " ").title()
        commands.append(Node(frame.ref(frame.top.path), "menu_item", title, actions=(name,)))
    return commands


async def entries_of(frame: Frame, ref: Ref) -> list[Node]:
    """In the order in which they are shown, which is that of the arrow keys."""
    entries: list[Node] = []
    holders = [ref.path]
    places: dict[str, tuple[int, ...]] = {ref.path: ()}
    is_select = frame.toolkit.web and await frame.roles(holders) == ["combo_box"]
    for _ in range(_MOST_LEVELS):
        children = await _children(frame, holders, places)
        if is_select:
            children = await profile_of(frame).offered(frame, children)
        # A drop-down keeps its options in a menu or a list, and some menus keep their items in another menu.
        may_be_nested = (is_select or frame.toolkit.nested_menus) and len(children) == 1 and not entries
        holders = [seen.path for seen in children if _only_holds_entries(seen.node, may_be_nested=may_be_nested)]
        entries += [seen.node for seen in children if seen.path not in holders and seen.node.role in _ENTRIES]
    entries.sort(key=lambda entry: places[path_in(entry)])
    has_stale_menus = profile_of(frame).has_stale_menus
    for entry in entries:
        entry.partial = has_stale_menus and entry.role == "menu"
    if frame.toolkit.nested_menus:
        await _mark_submenus(frame, [entry for entry in entries if entry.role == "menu_item"])
    await _add_shortcuts(frame, [entry for entry in entries if entry.role in ("menu_item", "checkbox", "radio")])
    return entries


async def _children(frame: Frame, holders: list[str], places: dict[str, tuple[int, ...]]) -> list[Accessible]:
    """None at all if there are too many. Adds each to `places`, with its position in each of its holders."""
    if any((count or 0) > _MOST_ENTRIES for (count,) in await frame.call_for(holders, m.CHILD_COUNT)):
        return []
    paths = []
    for holder, children in zip(holders, await frame.children_of(holders), strict=True):
        places |= {path: (*places[holder], position) for position, path in enumerate(children)}
        paths += children
    facts = zip(paths, await frame.call_for(paths, m.ROLE, m.STATE, m.NAME), strict=True)
    found = [new_accessible(frame, path, number, v.bits(state), name) for path, (number, state, name) in facts]
    await profile_of(frame).correct_names(frame, found)
    return found


def _only_holds_entries(node: Node, *, may_be_nested: bool) -> bool:
    if node.role == "menu":
        return may_be_nested or not node.name
    return node.role in ("list", "group", "scroll_area")


async def _mark_submenus(frame: Frame, items: list[Node]) -> None:
    """A submenu that is filled only when it opens is there before that, empty."""
    families = zip(items, await frame.children_of([path_in(item) for item in items]), strict=True)
    only_children = [(item, children[0]) for item, children in families if len(children) == 1]
    roles = await frame.roles([child for _, child in only_children])
    for (item, _), role in zip(only_children, roles, strict=True):
        item.has_popup |= role == "menu"


async def _add_shortcuts(frame: Frame, items: list[Node]) -> None:
    bindings = await frame.call_for([path_in(item) for item in items], m.KEY_BINDING)
    for item, (binding,) in zip(items, bindings, strict=True):
        # GTK gives the mnemonic, the mnemonics from the menu bar on, and the shortcut. Qt gives the shortcut alone.
        keys = (binding or "").rpartition(";")[2]
        keys = re.sub("<Primary>|<Control>", "ctrl+", keys)
        item.shortcut = re.sub(r"<(\w+)>", r"\1+", keys).lower()
