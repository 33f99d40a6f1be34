"""Qt 5 and Qt 6."""

from pillion.backends.linux.atspi.accessible import Accessible, CallQueue, queue_bounds
from pillion.backends.linux.atspi.frame import Frame, is_near
from pillion.backends.linux.atspi.profiles.default import Profile
from pillion.input.geometry import Rect
from pillion.tree.layout import as_laid_out
from pillion.tree.node import Node


class Qt(Profile):
    def queue_details(self, queue: CallQueue, frame: Frame, seen: Accessible) -> None:
        if _is_current_tab(seen.node):
            seen.node.states = seen.node.states - {"focused"} | {"selected"}
        if seen.parent and _has_docks(seen.parent):
            queue_bounds(queue, frame, seen)

    def normalize(self, frame: Frame, seen: Accessible) -> None:
        """A main window gives its parts in their stacking order, which changes whenever a dock is used."""
        if seen.parent and _has_docks(seen.parent) and seen.node is seen.parent.node.children[0]:
            seen.parent.node.children = as_laid_out(seen.parent.node.children)

    async def complete_element(self, frame: Frame, seen: Accessible) -> None:
        if _is_current_tab(seen.node):
            seen.node.states |= {"selected"}

    async def may_fill_popup(self, frame: Frame, entries: Accessible, popups: list[Rect]) -> bool:
        """The popup may be a menu's. Only sizes are compared, since a popup's position may be unknown to its app."""
        [place] = await frame.places([entries.path])
        return place is not None and any(is_near(place._replace(x=popup.x, y=popup.y), popup) for popup in popups)

    async def finish(self, frame: Frame, everything: list[Accessible], *, whole: bool) -> None:
        """A button that passes its focus on to a text area is FOCUSED whenever that is."""
        focused = [seen.node for seen in everything if "focused" in seen.node.states]
        if not any(node.role == "text_area" for node in focused):
            return
        for node in focused:
            if node.role == "button":
                node.states -= {"focused"}


def _is_current_tab(node: Node) -> bool:
    """It says that it has the focus, wherever that is, and not that it is selected."""
    return node.role == "tab" and "focused" in node.states


def _has_docks(holder: Accessible) -> bool:
    return holder.parent is None and any(child.role == "window" for child in holder.node.children)
