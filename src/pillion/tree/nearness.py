"""Chooses among twins by a text of the row, card, group or dialog that holds the one that is meant."""

from pillion.input.geometry import Rect
from pillion.tree.lines import are_level
from pillion.tree.outline import Item, ancestors
from pillion.tree.query import best_named, has_words

Distance = tuple[int, int]
"""The kind of tie between a text and an element, the closest first; and how far apart they are within that kind."""
_IN_ROW, _WITHIN, _BESIDE, _BELOW = range(4)


def anchors(items: list[Item], text: str) -> list[Item]:
    """The elements that show the text: all of it if any does, or else as whole words."""
    named = [(item, own) for item in items for own in (item.node.name, item.node.shown_value) if own]
    found, is_whole = best_named(named, text, lambda pair: pair[1])
    return [item for item, own in found if is_whole or has_words(own, text)]


def nearest(items: list[Item], candidates: list[Item], texts: list[Item]) -> list[Item]:
    """The candidates that are nearest to one of the texts. None if no text has to do with any of them.

    Both have their bounds where those are known, and are among `items` by their keys.
    """
    places = {item.key: at for at, item in enumerate(items)}
    distances: dict[int, Distance] = {}
    for number, candidate in enumerate(candidates):
        holders = [items[at].key for at in ancestors(items, places[candidate.key])]
        for text in texts:
            between = items[places[text.key] : places[candidate.key]]
            if distance := _distance(candidate, holders, text, between):
                distances[number] = min(distance, distances.get(number, distance))
    least = min(distances.values(), default=None)
    return [candidates[number] for number, distance in distances.items() if distance == least]


def _distance(candidate: Item, holders: list[object], text: Item, between: list[Item]) -> Distance | None:
    """`between` has the text and all up to the candidate, if the text comes first."""
    context = candidate.context
    has_row = context is not None and context.is_own
    if context and has_row and (text.node.name in context.texts or text.node.value in context.texts):
        return _IN_ROW, 0
    if text.key in holders:
        return _WITHIN, 0
    own, other = candidate.node.place, text.node.place
    is_same_line = candidate.line is not None and candidate.line == text.line
    if own and other and are_level(own, other) and (is_same_line or not has_row):
        return _BESIDE, _gap(own, other)
    if is_same_line:
        return _BESIDE, 0
    if not _is_title_over(between):
        return None
    if own and other:
        return (_BELOW, _gap(own, other)) if other.y < own.y else None
    return _BELOW, len(between)


def _is_title_over(between: list[Item]) -> bool:
    """A text in another row is no title, and a heading ends what the title before it was about."""
    if not between:
        return False
    title, *rest = between
    if title.node.role != "heading" and (title.row is not None or title.line is not None):
        return False
    level = title.node.level if title.node.role == "heading" else 0
    return not any(item.node.role == "heading" and (not level or item.node.level <= level) for item in rest)


def _gap(one: Rect, other: Rect) -> int:
    across = max(one.x - other.right, other.x - one.right, 0)
    down = max(one.y - other.bottom, other.y - one.bottom, 0)
    return across + down
