"""What an input method's engine does with keys. Pure."""

from dataclasses import dataclass

from pillion.input.keys import Chord

_SPACE_ENDS_WORD = ("hangul", "pinyin", "shuangpin", "unikey", "bamboo")
"""Parts of engines' names. In the others, as in Japanese ones, the space bar may only convert the word."""
_SHORTCUTS = {
    "": "Shift_L Control_L ctrl+. ctrl+; ctrl+shift+u",
    "hangul": "F9",
    "pinyin": "ctrl+shift+f ctrl+7",
    "anthy": "ctrl+j ctrl+, ctrl+/ F7 F11 F12",
    "skk": "ctrl+j",
}
"""By a part of their names, the default keys with which engines switch modes or open a window."""


@dataclass(frozen=True, slots=True)
class Engine:
    """An input method's engine, which turns keys into other text."""

    name: str
    pid: int | None
    """The input method's daemon, if it is known."""
    in_use: bool = True
    """Whether it is on in the person's own window."""

    @property
    def space_ends_word(self) -> bool:
        return any(part in self.name.casefold() for part in _SPACE_ENDS_WORD)

    def would_take(self, chord: Chord) -> bool:
        """Whether it takes the key for itself even between words. Chords with the space bar switch engines."""
        if chord.key == " " or (len(chord.key) == 1 and chord.modifiers <= {"shift"}):
            return True
        return any(part in self.name.casefold() and str(chord) in keys.split() for part, keys in _SHORTCUTS.items())
