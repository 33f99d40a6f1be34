"""What an agent last saw of each window. Diffs start from it, and its x,y are read by it."""

import asyncio
from collections.abc import Collection, Hashable
from dataclasses import dataclass, field

from pillion.input.geometry import ImageSpace
from pillion.tree.outline import Item


@dataclass(slots=True)
class View:
    items: list[Item] | None = None
    space: ImageSpace | None = None
    """The size of the last screenshot, and the area that it showed, counted from the window's corner."""
    size: tuple[int, int] = (0, 0)
    """The window's size when that screenshot was taken."""
    read_at: float = 0
    """The event loop's time when `items` were read."""
    restless: set[Hashable] = field(default_factory=set)
    """The elements that were seen to change by themselves, as a clock does."""
    steady: set[Hashable] = field(default_factory=set)
    """The elements whose digits an action changed, and that then stayed as they were."""
    document: tuple[int, str] | None = None
    """The edition and the text of a document that is being read in parts."""

    def remember(self, items: list[Item]) -> None:
        self.items, self.read_at = items, asyncio.get_running_loop().time()


class Views(dict[int, View]):
    """By window id, with the most recently read window last."""

    def touch(self, window_id: int) -> View:
        """A window's view, which from now on counts as the most recently read."""
        view = self[window_id] = self.pop(window_id, View())
        return view

    def keep_only(self, window_ids: Collection[int]) -> None:
        for window_id in self.keys() - set(window_ids):
            del self[window_id]
