"""What is worth telling of the changes that a window went through by itself."""

from collections.abc import Hashable

from pillion.tree.diff import diff
from pillion.tree.node import CHECKABLE, FIELDS, Node
from pillion.tree.outline import Item, subtree
from pillion.tree.render import describe, quote
from pillion.tree.ticks import identities

_ANNOUNCING = ("alert", "status", "dialog")
_MOST_LOOSE = 4
"""More new texts than this at once are content, which a result lists anyway, rather than a message."""
_MOST_TOLD = 8
_LONGEST = 200


class News:
    """Owns the messages that one window has shown since a result, and the values that it has changed."""

    def __init__(self, items: list[Item]) -> None:
        self._first = {item.key: item.node for item in items}
        self._items = content_of(items)
        self._told: dict[tuple[Hashable, str | None], str] = {}
        """By the element's key and its words, or None for its value."""

    def __bool__(self) -> bool:
        return bool(self._told)

    def note(self, items: list[Item]) -> None:
        items = content_of(items)
        if _first_page(items) != _first_page(self._items):
            self._items = items
        difference = diff(self._items, items)
        ticks = identities(self._items, difference)
        changed = [item for (_, item), tick in zip(difference.changed, ticks, strict=False) if not tick.only_digits]
        old = {item.key: item.node for item in self._items}
        self._items = items
        worded = [item for item in changed if item.key not in old or old[item.key].name != item.node.name]
        announced = [item for item in worded if item.node.role in _ANNOUNCING and words_of(item.node)]
        within = {id(node) for item in announced for node in item.node.walk()}
        loose = [item for item in worded if item.node.role == "text" and id(item.node) not in within]
        loose = [item for item in loose if words_of(item.node)]
        for item in announced + (loose if len(loose) <= _MOST_LOOSE else []):
            self._tell((item.key, words_of(item.node)), f"{item.node.role} {quote(words_of(item.node), _LONGEST)}")
        for item in changed:
            if item.node.role in FIELDS | CHECKABLE and item.key in self._first:
                self._told.pop((item.key, None), None)
                if _value(item.node) != _value(self._first[item.key]):
                    self._tell((item.key, None), f"the app changed {describe(item.node)}")

    def take(self) -> list[str]:
        """The lines for a result. Each is given once."""
        shown = {(item.key, words_of(item.node)) for item in self._items if item.node.role in (*_ANNOUNCING, "text")}
        told, self._told = self._told, {}
        return [
            f"meanwhile: {line}" + ("" if key in shown or key[1] is None else ", which has gone")
            for key, line in told.items()
        ]

    def _tell(self, key: tuple[Hashable, str | None], line: str) -> None:
        if len(self._told) < _MOST_TOLD:
            self._told[key] = line


def content_of(items: list[Item]) -> list[Item]:
    """Of a browser, only its pages and its dialogs."""
    holders = [at for at, item in enumerate(items) if item.node.is_page or item.node.role == "dialog"]
    if not any(items[at].node.is_page for at in holders):
        return items
    return list({id(item): item for at in holders for item in subtree(items, at)}.values())


def _first_page(items: list[Item]) -> Hashable:
    return next((item.key for item in items if item.node.is_page), None)


def words_of(node: Node) -> str:
    parts = [node] if node.pieces else node.walk()
    return " ".join(dict.fromkeys(part.name for part in parts if part.name and not part.is_name_made_up))


def _value(node: Node) -> Hashable:
    return node.shown_value, node.states & {"checked", "mixed"}
