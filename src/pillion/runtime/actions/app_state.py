"""A window, its tree and its app's other windows, at one moment."""

from dataclasses import dataclass

from pillion.backends.model import Window
from pillion.contract.errors import Refused
from pillion.runtime.actions.effects import Effects
from pillion.runtime.call import Call, Snapshot
from pillion.tree.diff import diff
from pillion.tree.node import Node
from pillion.tree.outline import Item

GONE = ("app_gone", "stale_element", "not_found")


@dataclass(frozen=True, slots=True)
class AppState:
    window: Window | None
    """None once it has closed."""
    others: list[Window]
    snapshot: Snapshot
    awaits_page: bool = False
    """Whether a browser has asked for another page."""

    @property
    def items(self) -> list[Item]:
        return self.snapshot.items

    @property
    def pages(self) -> list[Node]:
        return [item.node for item in self.items if item.node.role == "document" and "scroll" in item.node.actions]

    @property
    def has_address(self) -> bool:
        return any(page.url for page in self.pages)

    @property
    def is_loading(self) -> bool:
        return self.awaits_page or any("busy" in page.states for page in self.pages[:1])

    def has_spinner_since(self, earlier: "AppState") -> bool:
        """Whether a part of a page has begun to say that it is loading."""
        changed = [item.node for _, item in diff(earlier.items, self.items).changed] if self.has_address else []
        parts = [node for node in changed if node.role != "document"]
        return any("busy" in node.states or (node.role == "progress_bar" and not node.value) for node in parts)

    def differs(self, earlier: "AppState", effects: Effects) -> bool:
        return self._outside() != earlier._outside() or effects.between(earlier.items, self.items)

    def added_since(self, earlier: "AppState") -> list[Item]:
        return [item for change, item in diff(earlier.items, self.items).changed if change == "added"]

    def menu_items_since(self, earlier: "AppState") -> int:
        return sum(item.node.role == "menu_item" for item in self.added_since(earlier))

    def _outside(self) -> object:
        return self.window and (self.window.title, self.window.bounds), {other.id for other in self.others}


async def read_state(call: Call, window: Window) -> AppState:
    try:
        snapshot = await call.snapshot(window)
    except Refused as refusal:
        if refusal.code not in GONE:
            raise
        snapshot = Snapshot([])
    windows = await call.windows()
    now = next((other for other in windows if other.id == window.id), None)
    return AppState(now, related(window, windows), snapshot, awaits_page(call, window, snapshot))


def awaits_page(call: Call, window: Window, snapshot: Snapshot) -> bool:
    traits = call.traits_of(call, window)
    return any(traits.tells_of_loading(item.node) for item in snapshot.items)


def related(window: Window, windows: list[Window]) -> list[Window]:
    """The other windows of its app, and its dialogs."""
    others = [other for other in windows if other.id != window.id]
    return [other for other in others if other.app == window.app or other.owner == window.id]
