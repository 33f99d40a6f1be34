"""A box of a page that may scroll. Each browser's profile tells whether it does, and how it is moved."""

from typing import NamedTuple

from pillion.input.geometry import Rect


class Scroller(NamedTuple):
    path: str
    number: int
    state: int
    child_count: int
    box: Rect
    inner: str
    """Its child on the way to the element."""
