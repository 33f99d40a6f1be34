"""All that a window and its owner show at one moment. A trace, a recording and a replay compare two of these."""

from dataclasses import dataclass, field

from pillion.backends.model import Window
from pillion.tree.changes import Change, Shown, changes_between
from pillion.tree.outline import Item


@dataclass(frozen=True, slots=True)
class Scene:
    windows: dict[int, Window]
    """All of the app's, with its dialogs."""
    trees: dict[int, list[Item]] = field(default_factory=dict)
    shown: dict[int, list[Shown]] = field(default_factory=dict)

    def shared_with(self, other: "Scene") -> list[Shown]:
        """What the windows show that were read in both."""
        return [shown for window, elements in self.shown.items() if window in other.shown for shown in elements]

    def changes_since(self, earlier: "Scene") -> list[Change]:
        return changes_between(earlier.shared_with(self), self.shared_with(earlier))

    def opened_since(self, earlier: "Scene") -> list[Window]:
        """Menus and tooltips have no title, and come and go by themselves."""
        return [window for window in self.windows.values() if window.title and window.id not in earlier.windows]
