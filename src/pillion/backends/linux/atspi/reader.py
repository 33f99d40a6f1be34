"""Reads a window's tree: first its shape, and then the details of its elements.

Every read is fresh. A cache kept up by events would go stale: toolkits send few, and none when an element moves.
"""

from dataclasses import replace

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi.accessible import Accessible, new_accessible
from pillion.backends.linux.atspi.corrections import correct_focus
from pillion.backends.linux.atspi.details import add_details
from pillion.backends.linux.atspi.frame import Frame
from pillion.backends.linux.atspi.page_content import add_page_content
from pillion.backends.linux.atspi.page_tree import build_page_tree
from pillion.backends.linux.atspi.pages import PageLayout
from pillion.backends.linux.atspi.profiles import profile_of
from pillion.backends.linux.atspi.tables import rows_of
from pillion.backends.linux.atspi.walk import Walk
from pillion.backends.model import ANYTHING, Seeking
from pillion.tree.node import Node


class Reader:
    """One read. Without `cells`, a spreadsheet is only found."""

    def __init__(self, frame: Frame, *, whole: bool, cells: bool = True, layout: PageLayout | None = None) -> None:
        self._frame = frame
        self._whole = whole
        self._layout = layout or PageLayout()
        self._profile = profile_of(frame)
        self._walk = Walk(frame, whole=whole, cells=cells)
        self.is_torn = False
        """Whether a page has replaced elements in the middle of the read."""

    @property
    def sheet(self) -> str | None:
        """The path of the spreadsheet, if the read found one."""
        return self._walk.sheet

    async def read(self, popups: list[str], seeking: Seeking = ANYTHING) -> Node:
        frame = self._frame
        top = frame.top
        root = new_accessible(frame, top.path, await frame.call(top.path, m.ROLE), top.state, top.name)
        self._walk.found[root.path] = root
        read_early: list[Accessible] = []
        if frame.toolkit.web:
            await build_page_tree(frame, root, self._walk.found, self._layout, whole=self._whole, seeking=seeking)
            await self._walk.add_popups(root, popups)
        else:
            read_early = await self._walk_window(root, popups)
        everything = [seen for seen in self._walk.found.values() if seen is not root]
        await add_details(frame, everything, whole=self._whole)
        for seen in [*everything, *read_early]:
            if seen.columns:
                rows_of(seen, whole=self._whole)
        if frame.toolkit.web:
            self.is_torn = not await add_page_content(frame, everything)
        await self._profile.finish(frame, everything, whole=self._whole)
        if frame.toolkit.keeps_document_focus:
            correct_focus(root.node)
        return root.node

    async def _walk_window(self, root: Accessible, popups: list[str]) -> list[Accessible]:
        """Gives the objects of the popups if they were read first. Those have their details already."""
        early = await self._read_popups(root, popups) if popups and self._profile.reads_popups_first else {}
        await self._walk.add_content(root)
        if not early or not early.keys().isdisjoint(self._walk.found):
            await self._walk.add_popups(root, popups)
            return []
        root.node.children += [early[path].node for path in popups if path in early]
        return list(early.values())

    async def _read_popups(self, root: Accessible, popups: list[str]) -> dict[str, Accessible]:
        """Reads popups without adding them to the window's tree, which may contain them already."""
        walk = Walk(self._frame, whole=self._whole, cells=True)
        await walk.add_popups(replace(root, node=replace(root.node, children=[])), popups)
        await add_details(self._frame, list(walk.found.values()), whole=self._whole)
        return walk.found
