"""Chromium, and the apps that embed it."""

import re
from collections.abc import Callable
from functools import partial

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.accessible import Accessible, CallQueue, new_accessible
from pillion.backends.linux.atspi.action_names import action_names
from pillion.backends.linux.atspi.dbus import Method
from pillion.backends.linux.atspi.frame import Frame
from pillion.backends.linux.atspi.profiles.chromium_select import OptionSearch
from pillion.backends.linux.atspi.profiles.default import Profile
from pillion.backends.linux.atspi.scroller import Scroller
from pillion.backends.model import Unavailable

_MOST_COLUMNS = 60
_ENGLISH_ADVICE = "To get missing image descriptions, open the context menu."
_MEMORY_USE = re.compile(r"(\s[-–—]\s[^-–—]+)?\s[-–—]\s?([^-–—\d]+\s)?[\d.,]+\s?([KMG][Bot]|[КМГ]Б)$")
"""Only the form tells it from the title. This is the form in most of Chromium's languages."""


class Chromium(Profile):
    async def add_unlisted(self, frame: Frame, found: dict[str, Accessible]) -> None:
        """A header that sticks to the top of its grid is said to have scrolled away with the rows."""
        tables = [seen for seen in found.values() if seen.node.role == "table" and seen.document]
        for table in tables:
            if not any(node.role == "column_header" for node in table.node.walk()):
                await _add_headers(frame, table, found)

    async def correct_names(self, frame: Frame, objects: list[Accessible]) -> None:
        """Takes out the advice on how to get an image described."""
        named = [seen for seen in objects if seen.document and seen.node.name]
        for advice in await _wordings_of_advice(frame, named):
            for seen in named:
                if advice in seen.node.name:
                    seen.node.name = re.sub(rf"\.? ?{re.escape(advice)}", "", seen.node.name)

    def queue_true_value(self, queue: CallQueue, seen: Accessible) -> None:
        """The text of a number field may stay the old one until the field is left."""

        def take_typed(attributes: dict[str, str]) -> None:
            if attributes.get("text-input-type") == "number" and attributes.get("valuetext"):
                seen.node.value = attributes["valuetext"]

        if seen.node.role == "spin_button":
            queue.add(seen.path, m.ATTRIBUTES, take_typed)

    def queue_chosen_option(self, queue: CallQueue, drop_down: str, menu: str, take: Callable[[str], None]) -> None:
        queue_marked = partial(super().queue_chosen_option, queue, drop_down, menu, take)
        queue.add(drop_down, m.ATTRIBUTES, OptionSearch(queue, menu, take, queue_marked).start)

    def queue_details(self, queue: CallQueue, frame: Frame, seen: Accessible) -> None:
        if seen.node.role == "document":
            # Changes to the tree are delayed by half a second, unless a client hit-tests the page.
            queue.add(seen.path, frame.at_point(*frame.window.bounds.center), lambda hit: None)

    def normalize(self, frame: Frame, seen: Accessible) -> None:
        if seen.node.role == "tab" and not seen.document:
            seen.node.name = without_memory_use(seen.node.name)

    async def scrolls(self, frame: Frame, candidate: Scroller) -> bool:
        return "scroll_down" in await action_names(frame, candidate.path)

    async def calls_to_scroll(
        self, frame: Frame, scroller: Scroller, pages: int, pixels: int
    ) -> list[tuple[str, Method]]:
        actions = await action_names(frame, scroller.path)
        wanted = "scroll_down" if pages > 0 else "scroll_up"
        if not pages or wanted not in actions:
            raise Unavailable("Chromium scrolls a box only by pages")
        return [(scroller.path, Method.of(m.ACTION, "DoAction", "i", actions.index(wanted)))] * abs(pages)


async def _add_headers(frame: Frame, table: Accessible, found: dict[str, Accessible]) -> None:
    first = await frame.call(table.path, m.child_at(0))
    if not first or first[1] == m.NULL or first[1] in found:
        return
    paths = [first[1], *(await frame.children_of([first[1]]))[0][:_MOST_COLUMNS]]
    facts = await frame.call_for(paths, m.ROLE, m.STATE, m.NAME)
    row, *cells = (
        new_accessible(frame, path, number, v.bits(words), name, shown=False)
        for path, (number, words, name) in zip(paths, facts, strict=True)
    )
    headers = [cell for cell in cells if cell.node.role == "column_header"]
    if row.node.role == "row" and headers:
        table.node.children.insert(0, row.node)
        row.node.children = [header.node for header in headers]
        for seen in (row, *headers):
            seen.parent, seen.document = table if seen is row else row, table.document
            found[seen.path] = seen


def without_memory_use(tab: str) -> str:
    """A tab's memory use keeps changing."""
    return _MEMORY_USE.sub("", tab)


async def _wordings_of_advice(frame: Frame, named: list[Accessible]) -> set[str]:
    """An image whose name has no source in the page is named by the advice alone, in the browser's language."""
    images = {seen.node.name: seen.path for seen in named if seen.node.role == "image"}
    wordings = {_ENGLISH_ADVICE}
    for name, (attributes,) in zip(images, await frame.call_for(list(images.values()), m.ATTRIBUTES), strict=True):
        if attributes and "roledescription" in attributes and "name-from" not in attributes:
            wordings.add(name)
    return wordings
