"""Runs the command that a shortcut stands for, where keys can't reach the window in the background."""

from contextlib import suppress

from pillion.backends.model import Perform, Press
from pillion.contract.errors import Refused
from pillion.input.keys import Chord, parse_chord
from pillion.runtime.actions.action import Action
from pillion.runtime.targets.commands import closed_commands
from pillion.tree.node import Node
from pillion.tree.query import bare

_CONVENTIONS = {"ctrl+s": "save", "ctrl+shift+s": "save as", "ctrl+o": "open", "ctrl+p": "print", "F2": "rename"}
"""A window may publish its actions without their shortcuts. These mean the same in every app that has the action."""
_FOR_THE_FOCUS = frozenset(
    map(parse_chord, ("ctrl+a", "ctrl+c", "ctrl+v", "ctrl+x", "ctrl+z", "ctrl+y", "ctrl+shift+z"))
)
"""The focused field takes these before any menu does, so the menu's command may act on something else."""


async def run_command_of(action: Action, chord: Chord) -> list[Node] | None:
    """Gives the command's path. None if nothing was done, as the window has not exactly one enabled command for it."""
    is_function_key = chord.key[:1] == "F" and chord.key[1:].isdigit()
    is_shortcut = is_function_key or (len(chord.key) == 1 and chord.modifiers - {"shift"})
    if not is_shortcut or chord in _FOR_THE_FOCUS:
        return None
    commands = await closed_commands(action.call, action.window)
    usual = next((name for keys, name in _CONVENTIONS.items() if parse_chord(keys) == chord), None)
    found = [path for path in commands if _chord_of(path[-1]) == chord]
    found = found or [path for path in commands if len(path) == 1 and path[0].actions and bare(path[0].name) == usual]
    found = [path for path in found if "disabled" not in path[-1].states]
    if not found or len({(path[-1].name, path[-1].actions) for path in found}) > 1:
        return None
    await action.observer.baseline()
    command = found[0][-1]
    operation = Press(command) if command.shortcut else Perform(command, command.actions[0])
    return found[0] if await action.ladder.operate(operation) else None


def _chord_of(command: Node) -> Chord | None:
    with suppress(Refused, ValueError):
        return parse_chord(command.shortcut) if command.shortcut else None
    return None
