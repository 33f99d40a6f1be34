"""Finds the option of a `select` in Chromium by the position that the drop-down reports.

That is truer than the options' marks: one that a script has chosen may lack its mark, and one in a group may keep it.
"""

from collections.abc import Callable
from functools import partial

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.accessible import CallQueue

_Children = list[tuple[str, str]]
_Place = tuple[int, ...]
"""An element's position in each of its holders."""


class OptionSearch:
    """Owns one search. It calls `take` with the option's path, or `give_up` if the position leads to none."""

    def __init__(self, queue: CallQueue, menu: str, take: Callable[[str], None], give_up: Callable[[], None]) -> None:
        self._queue = queue
        self._menu = menu
        self._take = take
        self._give_up = give_up
        self._position = 0
        self._size = 0
        self._options: dict[_Place, str] = {}
        self._unknown = 0
        """How many elements may still be options, or hold some."""

    def start(self, attributes: dict[str, str]) -> None:
        """The attributes are the drop-down's."""
        self._position = _number(attributes, "posinset")
        self._size = _number(attributes, "setsize")
        if attributes.get("tag") == "select" and 1 <= self._position <= self._size:
            self._queue.add(self._menu, m.CHILDREN, self._try_as_flat)
        else:
            self._give_up()

    def _try_as_flat(self, children: _Children) -> None:
        """Without groups, only one option need be asked."""

        def take_attributes(child: str, attributes: dict[str, str]) -> None:
            if _number(attributes, "posinset") == self._position:
                self._take(child)
            else:
                self._count(children)

        if len(children) == self._size:
            child = children[self._position - 1][1]
            self._queue.add(child, m.ATTRIBUTES, partial(take_attributes, child))
        else:
            self._count(children)

    def _count(self, children: _Children) -> None:
        """The options' own positions leave out a hidden group, which the drop-down's includes."""
        self._unknown = 1
        self._look_at((), children)

    def _look_at(self, holder: _Place, children: _Children) -> None:
        self._unknown += len(children)
        for position, (_, child) in enumerate(children):
            self._queue.add(child, m.ROLE, partial(self._take_role, (*holder, position), child))
        self._note_known()

    def _take_role(self, place: _Place, path: str, number: int) -> None:
        if v.role_of(number) == "menu_item":
            self._options[place] = path
            self._note_known()
        else:
            self._queue.add(path, m.CHILDREN, partial(self._look_at, place))

    def _note_known(self) -> None:
        self._unknown -= 1
        if self._unknown:
            return
        if len(self._options) == self._size:
            self._take(self._options[sorted(self._options)[self._position - 1]])
        else:
            self._give_up()


def _number(attributes: dict[str, str], name: str) -> int:
    text = attributes.get(name, "")
    return int(text) if text.isdecimal() else 0
