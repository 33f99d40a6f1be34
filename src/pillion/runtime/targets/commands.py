"""Finds a window's commands without opening any menu."""

from contextlib import suppress

from pillion.backends.model import Unavailable, Window
from pillion.runtime.call import Call
from pillion.tree.node import Node
from pillion.tree.prune import clean
from pillion.tree.query import bare, best_named
from pillion.tree.render import quote

_DEEPEST = 5
_NAMED_FOR_THEIR_OBJECT = ("undo", "redo", "repeat")


async def closed_commands(call: Call, window: Window) -> list[list[Node]]:
    """The path of each command, and of each menu that shows no items while it is closed."""

    async def below(path: list[Node]) -> list[list[Node]]:
        is_menu = len(path) < 2 or path[-1].role == "menu" or path[-1].states & {"expanded", "collapsed"}
        may_hold = (is_menu or (nested and not path[-1].shortcut)) and len(path) < _DEEPEST
        entries = await call.accessibility.entries(window, path[-1] if path else None) if may_hold else []
        found = [own for entry in entries if clean(entry.name) for own in await below([*path, entry])]
        return found or ([path] if path else [])

    with suppress(Unavailable):
        # Where the titles of the menu bar have the role of an item, so do submenus.
        nested = any(title.role != "menu" for title in await call.accessibility.entries(window, None))
        return await below([]) + [[command] for command in await call.accessibility.commands(window)]
    return []


def titled(entries: list[Node], title: str) -> tuple[list[Node], bool]:
    """As `best_named`, or by the caption. Undo and its like also fit with what they would undo after their name."""
    found, exact = best_named(entries, title, lambda entry: entry.name)
    if not exact and (captioned := [entry for entry in found if bare(entry.caption) == bare(title)]):
        return captioned, True
    if not exact and bare(title) in _NAMED_FOR_THEIR_OBJECT:
        starting = [entry for entry in found if bare(entry.name).replace(":", " ").split()[:1] == [bare(title)]]
        return (starting, True) if starting else (found, exact)
    return found, exact


def path_text(path: list[Node]) -> str:
    return " > ".join(quote(clean(entry.name.partition("\t")[0]), 60) for entry in path)


def command_line(path: list[Node]) -> str:
    last = path[-1]
    # A state that may be out of date is better not told.
    states = [] if path[0].partial else sorted(last.states & {"checked", "disabled"})
    keys = f" keys {quote(last.shortcut, 40)}" if last.shortcut else ""
    return path_text(path) + keys + (f" ({', '.join(states)})" if states else "")
