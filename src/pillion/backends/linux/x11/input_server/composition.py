"""Whether the person is in the middle of a character or a word, judged by the kinds of key that they press. Pure.

A browser forgets a dead key when its window loses the focus. An input method has one focus for the whole desktop, and
commits or drops the unfinished word when any other app claims it.
"""

import math

from pillion.backends.linux.engines import Engine

ABANDONED_SECONDS = 30.0
"""After this long without a key, nothing counts as unfinished."""
_UNSEEN_SECONDS = 5.0
"""The same for input from before this process, of which only the time is known."""
_SPACE, _COMPOSE, _RETURNS = 0x20, 0xFF20, (0xFF0D, 0xFF8D)
_DEAD, _MODIFIERS = range(0xFE50, 0xFE94), (*range(0xFFE1, 0xFFEF), 0xFE03)


def starts_sequence(keysym: int) -> bool:
    return keysym in _DEAD or keysym == _COMPOSE


def keys_due(before: int, keysym: int) -> int:
    """How many keys a character still needs after this one."""
    if keysym in _MODIFIERS:
        return before
    if keysym == _COMPOSE:
        return 2
    return 1 if keysym in _DEAD else max(0, before - 1)


class Composition:
    def __init__(self) -> None:
        self.engine: Engine | None = None
        self._keys_due = 0
        self._letters_since_space = self._letters_since_return = False
        self._until = self._unseen_until = -math.inf

    def unseen_input(self, when: float) -> None:
        """It may have begun a word, until a key that is no letter shows otherwise."""
        self._unseen_until = when + _UNSEEN_SECONDS

    def key(self, keysym: int, now: float) -> None:
        """A key that was pressed with no ctrl, alt or super."""
        if keysym in _MODIFIERS:
            return
        self._unseen_until = -math.inf
        if now > self._until:
            self.end()
        self._until = now + ABANDONED_SECONDS
        self._keys_due = keys_due(self._keys_due, keysym)
        if keysym in _RETURNS:
            self.end()
        elif keysym == _SPACE:
            self._letters_since_space = False
        elif _SPACE < keysym < 0xFE00 and chr(keysym).isalpha():
            self._letters_since_space = self._letters_since_return = True

    def end(self) -> None:
        """They clicked, or switched windows."""
        self._keys_due, self._letters_since_space, self._letters_since_return = 0, False, False
        self._unseen_until = -math.inf

    def obstacle(self, now: float) -> str:
        """Why the focus must stay where it is; empty if it need not."""
        is_recent = now <= self._until
        if is_recent and self._keys_due:
            return "the user has pressed a dead key or Compose, which this would cancel; try again"
        if (engine := self.engine) is None or not engine.in_use:
            return ""
        has_letters = self._letters_since_space if engine.space_ends_word else self._letters_since_return
        if (is_recent and has_letters) or now <= self._unseen_until:
            return f"the user is composing a word with {engine.name}, which this could break; try again"
        return ""
