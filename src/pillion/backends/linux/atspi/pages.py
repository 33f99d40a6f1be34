"""Lists the elements of a browser window, at a cost that depends on how much is visible.

`GetMatches` finds everything that is showing, including fixed-position children of off-screen parents. But it visits
the whole document, and takes quadratic time on a long answer. So once a read has found a long run of siblings, later
reads avoid it: they call `GetMatches` on each branch beside it, and find the run's visible part by position.
"""

import asyncio
import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.frame import Frame
from pillion.backends.linux.atspi.tables import span_in_view, still_spans_view
from pillion.backends.model import Seeking
from pillion.tree.node import CHECKABLE, FIELDS, Role
from pillion.tree.query import folded

LONG_RUN = 500
"""From this many children on, a run of siblings is searched by position rather than read."""
_RUN_ENDS = 24
"""This many children at each end of a long run are always read, since pages put banners and dialogs there."""
_VALUED = FIELDS | {"slider", "progress_bar", "document"}
_TIPPED = CHECKABLE | {"button"}


@dataclass(slots=True)
class PageLayout:
    """What the last read found out about a page. It only guides which objects to read; no content is cached."""

    long_paths: set[str] = field(default_factory=set)
    """The parents of long runs, and their ancestors."""
    floating: list[str] = field(default_factory=list)
    """Elements that were showing although their parent was off screen. A new one deep inside a long run is missed."""
    spans: dict[tuple[str, range], range] = field(default_factory=dict)
    """By a long run's parent and its extent, the part that was in view."""


class _Glimpse(NamedTuple):
    """What a search learns of an element without reading it."""

    role: Role
    name: str
    url: str = ""

    @property
    def hides_text(self) -> bool:
        """Whether a read would find more: a value, or a tooltip."""
        return self.role in _VALUED or (self.role in _TIPPED and not self.name)


class Lister:
    def __init__(self, frame: Frame, layout: PageLayout, whole: bool, seeking: Seeking) -> None:
        self._frame = frame
        self._layout = layout
        self._earlier_spans, layout.spans = layout.spans, {}
        self._whole = whole
        self._matching = m.descendants(0 if whole else v.SHOWING)
        self._sought = _letters(seeking.text) if whole and frame.toolkit.has_text_nodes else ""
        self._areas = seeking.areas

    async def listed(self, path: str) -> list[str]:
        """What is below `path`, in the document's order: all of it, or what is showing."""
        paths = await self._below(path)
        if self._layout.long_paths and not self._whole:
            paths += await self._branches(self._layout.floating)
        return list(dict.fromkeys(paths))

    async def _below(self, path: str) -> list[str]:
        if path in self._layout.long_paths and (children := await self._children(path)) is not None:
            return await self._branches(children)
        return [below for _, below in await self._frame.call(path, self._matching) or []]

    async def _children(self, path: str) -> list[str] | None:
        """The children that may be visible. None if they are not laid out from top to bottom."""
        count = await self._frame.call(path, m.CHILD_COUNT) or 0
        if (self._whole and not self._areas) or count < LONG_RUN:
            return [child for _, child in await self._frame.call(path, m.CHILDREN) or []]
        indices = {*range(_RUN_ENDS), *range(count - _RUN_ENDS, count)}
        middle = range(_RUN_ENDS, count - _RUN_ENDS)
        spans = [await span_in_view(self._frame, path, middle, area) for area in self._areas]
        for span in spans or [await self._span_in_window(path, middle)]:
            if span is None or len(span) > LONG_RUN:
                return None
            indices.update(span)
        children = await self._frame.call_all([(path, m.child_at(index)) for index in sorted(indices)])
        return [child[1] for child in children if child and child[1] != m.NULL]

    async def _span_in_window(self, path: str, among: range) -> range | None:
        span = self._earlier_spans.get((path, among))
        if not (span and await still_spans_view(self._frame, path, span, among)):
            span = await span_in_view(self._frame, path, among)
        if span:
            self._layout.spans[path, among] = span
        return span

    async def _branches(self, children: list[str]) -> list[str]:
        side = [child for child in children if child not in self._layout.long_paths]
        found, wanted = await asyncio.gather(self._frame.call_for(side, self._matching), self._wanted(children))
        answers = zip(side, found, strict=True)
        below = {child: [path for _, path in matches or []] for child, (matches,) in answers}
        is_long = len(children) >= (2 * _RUN_ENDS if self._areas else LONG_RUN)
        if self._sought and is_long:
            kept = await self._branches_with_text(below)
            children = [child for child in children if child in kept or child not in below]
        paths: list[str] = []
        for child in children:
            if child in wanted:
                paths.append(child)
            paths += below[child] if child in below else await self._below(child)
        return paths

    async def _wanted(self, paths: list[str]) -> set[str]:
        if self._whole:
            return set(paths)
        states = await self._frame.call_for(paths, m.STATE)
        return {path for path, (words,) in zip(paths, states, strict=True) if v.bits(words) & v.SHOWING}

    async def _branches_with_text(self, branches: dict[str, list[str]]) -> set[str]:
        """The branches that may contain the text that is sought. Checking costs half as much as reading them."""
        glimpses = await self._glimpses([path for child, inside in branches.items() for path in (child, *inside)])
        kept: set[str] = set()
        for before, child in pairwise(["", *branches]):
            branch = [glimpses[path] for path in (child, *branches[child])]
            if any(glimpse.hides_text for glimpse in branch):
                # A field may take its name from the text before it.
                kept |= {before, child}
            elif self._sought in _letters(_text_of(branch)):
                kept.add(child)
        return kept

    async def _glimpses(self, paths: list[str]) -> dict[str, _Glimpse]:
        facts = zip(paths, await self._frame.call_for(paths, m.ROLE, m.NAME), strict=True)
        glimpses = {path: _Glimpse(v.role_of(number), name or "") for path, (number, name) in facts}
        links = [path for path, glimpse in glimpses.items() if glimpse.role == "link"]
        for link, (url,) in zip(links, await self._frame.call_for(links, m.LINK), strict=True):
            glimpses[link] = glimpses[link]._replace(url=url or "")
        return glimpses


def _text_of(branch: list[_Glimpse]) -> str:
    # A link's name repeats the text in it, which would break a sentence up.
    sentence = [glimpse.name for glimpse in branch if glimpse.role == "text"]
    names = [glimpse.name for glimpse in branch]
    urls = [glimpse.url for glimpse in branch]
    return "".join([*sentence, *names, *urls])


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", folded(text))
