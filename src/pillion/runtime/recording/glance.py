"""What the recorded app shows at one moment. Pure."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pillion.backends.model import Window
from pillion.runtime.scene import Scene
from pillion.tree.node import Node
from pillion.tree.outline import Item, above

LAG_SECONDS = 0.12
"""How long an app's tree may be behind the person's input."""


@dataclass(frozen=True, slots=True)
class Glance:
    began: float
    ended: float
    window: Window
    items: list[Item]
    """What is on screen, with bounds where those are quick to get."""
    focus: Item | None = None
    """Inspected."""
    scene: Scene | None = None
    """It is left out while the person types, or has a menu open, so that these glances come more often."""
    cells: str = ""
    """The selected ranges, if the window's spreadsheet has the focus."""
    sheet: str = ""
    entries: Mapping[str, str] = field(default_factory=dict)
    """The formula or the text of each cell around that selection, by its address."""
    selected_text: str = ""
    """That of a text document, where a selection may reach over several paragraphs."""
    accept: Node | None = None
    """The button that chooses, if the window is a file dialog."""
    is_browser: bool = False
    is_torn: bool = False
    """Whether the window, or the element with the focus, went in the middle of it. Only its scene counts."""

    @property
    def focused(self) -> Node | None:
        return self.focus.node if self.focus else None

    @property
    def has_open_menu(self) -> bool:
        return any(item.node.role == "menu_item" and not self.is_menu_title(item.node) for item in self.items)

    def holders(self, node: Node) -> list[Node]:
        return above(self.items, node)

    def is_menu_title(self, node: Node) -> bool:
        return [holder.role for holder in self.holders(node)[:1]] == ["menu_bar"]

    def is_in_page(self, node: Node) -> bool:
        return any(holder.is_page for holder in (node, *self.holders(node)))

    def is_document_text(self, node: Node) -> bool:
        """Whether it is a paragraph, or an editor with text that a replay must not write over."""
        if node.role not in ("text_area", "heading", "document") or "editable" not in node.states:
            return False
        is_main = self.window.owner is None and not self.window.modal and not self.is_in_page(node)
        return node.shares_selection or (is_main and bool(node.value or node.partial))
