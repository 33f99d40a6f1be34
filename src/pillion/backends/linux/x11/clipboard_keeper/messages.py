"""What a Pillion asks of the keeper. Each connection carries one request, which is answered with a word."""

from typing import Literal, NamedTuple

from pillion.backends.linux.x11.selection import Content

ADDRESS = "_PILLION_CLIPBOARD_KEEPER_1"
"""The selection that the keeper owns, and the property of its window with the path of its socket."""

Answer = Literal["ready", "silent", "secret", "changing", "busy"]
"""The others refuse a loan, because of the clipboard's owner, its content, or an earlier paste that the app owes."""


class Text(NamedTuple):
    plain: str
    html: str | None = None


class Lend(NamedTuple):
    """The keeper then tells of each fetch. Unless it is told `unused` before the hang-up, a paste has been sent."""

    content: Text | Content | None
    """None stands for what the person has copied, as it is now."""
    pid: int
    selections: tuple[str, ...]
    proxy: int | None = None
    """A compositor that fetches on the app's behalf, and on that of all others."""


class Put(NamedTuple):
    content: Text | Content
    selection: str = "CLIPBOARD"
    replacing: int = 0
    """If given, nothing is done once another window than this one has taken the selection."""
    when_needed: bool = False
    """Leaves the selection to its owner until that gives it up, or the person goes to paste it."""
