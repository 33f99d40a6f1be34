"""LibreOffice, which mixes GTK 3's widgets with its own."""

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.accessible import Accessible
from pillion.backends.linux.atspi.frame import Frame
from pillion.backends.linux.atspi.profiles.gtk3 import GtkDialogs
from pillion.backends.linux.atspi.profiles.libreoffice.combo_boxes import join_combo_boxes, restore_buttons
from pillion.backends.linux.atspi.profiles.libreoffice.documents import complete_documents, read_runs
from pillion.input.geometry import Rect
from pillion.tree.node import Role

_SIDEBAR_TAB = ["toolbar", "group", "toggle_button"]


class LibreOffice(GtkDialogs):
    has_sheets = True
    has_paragraphs = True
    has_split_combo_boxes = True
    reads_popups_first = True
    has_stale_menus = True
    indexed_depth = len(_SIDEBAR_TAB) - 1

    async def ignores_edits(self, frame: Frame, path: str) -> bool:
        """So it is in a slide's table."""
        numbers = [number for (number,) in await frame.call_for(await frame.ancestry(path), m.ROLE)]
        return v.PRESENTATION in numbers and any(v.role_of(number) == "table" for number in numbers)

    def is_alive(self, defunct_state: int) -> bool:
        """Calc's formula bar is inside an object that has no other state."""
        return defunct_state == v.DEFUNCT

    def is_never_drawn(self, seen: Accessible) -> bool:
        """There is a second menu bar, which is focusable."""
        return seen.node.role == "menu_bar" and bool(seen.state & v.FOCUSABLE)

    async def correct_names(self, frame: Frame, objects: list[Accessible]) -> None:
        await super().correct_names(frame, objects)
        await restore_buttons(frame, objects)

    async def finish(self, frame: Frame, everything: list[Accessible], *, whole: bool) -> None:
        await join_combo_boxes(frame, everything)
        for seen in everything:
            _identify_sidebar_tabs(frame, seen)
            _drop_stale_focus(seen)
        await complete_documents(frame, everything)

    async def complete_element(self, frame: Frame, seen: Accessible) -> None:
        if seen.node.shares_selection:
            await read_runs(frame, [seen.node])

    async def true_bounds(self, frame: Frame, path: str, role: Role, bounds: Rect) -> Rect | None:
        """Its own widgets sometimes count from the window's top as if it had no menu bar.

        Two facts give the true position: their root pane ends where the window does, and a widget that fills a GTK
        parent is where that parent is.
        """
        if (await frame.call(path, m.ATTRIBUTES) or {}).get("toolkit") == "gtk":
            return bounds
        inner = bounds
        async for ancestor in frame.ancestors(path):
            number, extents = await frame.call_each(ancestor, m.ROLE, frame.extents)
            outer = frame.on_screen(extents) or inner
            if outer.x == inner.x and outer.width == inner.width and abs(outer.height - inner.height) <= 1:
                bounds = bounds.moved(0, outer.y - inner.y)
            if number == v.ROOT_PANE:
                return bounds.moved(0, frame.window.bounds.bottom - outer.bottom)
            inner = outer
        return bounds


def _drop_stale_focus(seen: Accessible) -> None:
    """A toolbar's button that was pressed by its own action goes on saying that it has the focus."""
    if seen.node.role == "toolbar":
        for part in seen.node.walk():
            if part.role in ("button", "toggle_button"):
                part.states -= {"focused"}


def _identify_sidebar_tabs(frame: Frame, holder: Accessible) -> None:
    """The sidebar makes new buttons for its tabs whenever the selection changes, so their places identify them."""
    children = holder.node.children
    if sum(child.role == "toolbar" for child in children) <= 2 or holder.child_count != len(children):
        return
    for index, child in enumerate(children):
        parts = list(child.walk())
        if [part.role for part in parts] == _SIDEBAR_TAB:
            parts[-1].ref = frame.ref(holder.path)._replace(child=index)
