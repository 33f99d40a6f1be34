"""Matches a window to one of its app's top-level objects, and maps that object's coordinates to the screen."""

from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi.bus import Peer
from pillion.backends.linux.atspi.dbus import Call, Method
from pillion.backends.linux.atspi.prefetch import Prefetch
from pillion.backends.linux.atspi.vocabulary import DEFUNCT, SHOWING, bits, role_of
from pillion.backends.linux.toolkits import Toolkit
from pillion.backends.model import Window
from pillion.input.geometry import Point, Rect
from pillion.tree.node import Role

CLIPPING_DEPTH = 6
"""How far up a page's tree is searched for a box that cuts an element off."""
_MOST_PARENTS = 5000
_DEEPEST = 200
_LEAST_FREE_SCALE = 1.01
_DECORATIONS = 90
"""How far a frame's size may be from its window's, since some toolkits count the title bar or the shadow."""


class Ref(NamedTuple):
    generation: int
    peer: str
    path: str
    cell: tuple[int, int] | None = None
    """For a spreadsheet cell, its row and column; `path` is then the table's. Cell objects are too short-lived."""
    child: int | None = None
    """For a row of a list that recreates its rows, its index; `path` is then the list's."""
    piece: int | None = None
    """For a part of an object's text, how many embedded objects come before it."""


class TopLevel(NamedTuple):
    peer: Peer
    path: str
    name: str
    state: int
    extents: Rect


@dataclass(slots=True)
class Frame:
    """A window's top-level object for one request, with the connection to its app and its toolkit's quirks."""

    window: Window
    toolkit: Toolkit
    generation: int
    top: TopLevel
    others: list[TopLevel]
    popups: Callable[[], Awaitable[list[Rect]]]
    prefetch: Prefetch | None = None
    known_lists: dict[str, str] = field(default_factory=dict)
    """The list of each drop-down's button that has been opened, where the tree doesn't connect the two."""

    async def call(self, path: str, method: Method) -> Any:
        """Never prefetched: a single call may list the children of a list that has grown huge since the last read."""
        return await self.top.peer.connection.call(path, method)

    async def call_all(self, calls: Sequence[Call]) -> list[Any]:
        return await (self.prefetch or self.top.peer.connection).call_all(calls)

    async def call_each(self, path: str, *methods: Method) -> list[Any]:
        return await self.call_all([(path, method) for method in methods])

    async def call_for(self, paths: Sequence[str], *methods: Method) -> list[tuple[Any, ...]]:
        """For each path, the answers to all the methods."""
        answers = await self.call_all([(path, method) for path in paths for method in methods])
        return list(zip(*[iter(answers)] * len(methods), strict=True))

    async def roles(self, paths: Sequence[str]) -> list[Role]:
        return [role_of(number) for (number,) in await self.call_for(paths, m.ROLE)]

    async def places(self, paths: Sequence[str]) -> list[Rect | None]:
        """Where each object is on the screen."""
        return [self.on_screen(extents) for (extents,) in await self.call_for(paths, self.extents)]

    async def children_of(self, paths: Sequence[str]) -> list[list[str]]:
        return [[path for _, path in children or []] for (children,) in await self.call_for(paths, m.CHILDREN)]

    @property
    def scale(self) -> float:
        """Screen pixels for each of the logical pixels that toolkits report."""
        return _scale(self.top, self.window, self.toolkit)

    @property
    def extents(self) -> Method:
        return m.EXTENTS[_space(self.toolkit)]

    def at_point(self, x: int, y: int) -> Method:
        return m.at_point(x, y, _space(self.toolkit))

    def at_screen_point(self, at: Point) -> Method:
        corner = self.top.extents
        origin = self.on_screen(corner) or corner
        dx = int((at.x - origin.x) // self.scale)
        dy = int((at.y - origin.y) // self.scale)
        return self.at_point(corner.x + dx, corner.y + dy)

    async def text_extents(self, path: str, start: int, end: int) -> Rect | None:
        return self.on_screen(await self.call(path, self.range_extents(start, end)))

    def range_extents(self, start: int, end: int) -> Method:
        return m.range_extents(start, end, _space(self.toolkit))

    async def ancestry(self, path: str, most: int = _DEEPEST) -> list[str]:
        """The object and those above it, up to its top-level object. Known parents are checked all at once."""
        parents = self.top.peer.parents
        if len(parents) > _MOST_PARENTS:
            parents.clear()
        ancestry = [path]
        while len(ancestry) < most:
            guessed = [ancestry[-1]]
            while guessed[-1] in parents and len(ancestry) + len(guessed) < most:
                guessed.append(parents[guessed[-1]])
            answers = await self.top.peer.connection.call_all([(child, m.PARENT) for child in guessed])
            for child, parent in zip(guessed, answers, strict=True):
                if child != ancestry[-1]:
                    break
                if not parent or parent[1] in (m.NULL, m.ROOT):
                    return ancestry
                parents[child] = parent[1]
                ancestry.append(parent[1])
        return ancestry

    async def ancestors(self, path: str, most: int = _DEEPEST) -> AsyncIterator[str]:
        """Those above the object, each fetched only when it is wanted."""
        for _ in range(most):
            parent = await self.call(path, m.PARENT)
            if not parent or parent[1] in (m.NULL, m.ROOT):
                return
            path = parent[1]
            yield path

    def ref(self, path: str, cell: tuple[int, int] | None = None) -> Ref:
        return Ref(self.generation, self.top.peer.name, path, cell)

    def on_screen(self, extents: Any) -> Rect | None:
        if not extents or extents[2] <= 0 or extents[3] <= 0 or min(extents) < -1_000_000:
            return None
        return self._placed(Rect(*extents))

    def _placed(self, extents: Rect) -> Rect:
        area = scaled(extents, self.scale)
        outer = self.window.bounds
        # Qt scales from the corner of the window's monitor, so a scaled window counts from its own corner.
        if not (self.toolkit.window_coordinates or exact_scale(self.top.extents, outer, self.toolkit)):
            return area
        inner = scaled(self.top.extents, self.scale)
        margin = (outer.width - inner.width) // 2, (outer.height - inner.height) // 2
        return area.moved(outer.x + margin[0] - inner.x, outer.y + margin[1] - inner.y)


def is_near(one: Rect, other: Rect) -> bool:
    """Whether an object and a popup are the same, apart from a shadow or a margin."""
    return max(abs(a - b) for a, b in zip(one, other, strict=True)) < 60


def scaled(area: Rect, scale: float) -> Rect:
    return area if scale == 1 else Rect(*(round(part * scale) for part in area))


def exact_scale(inner: Rect, outer: Rect, toolkit: Toolkit) -> float | None:
    """The factor by which a top-level object's size becomes its window's, if it is enlarged."""
    ratio = max(outer.width, outer.height) / max(1, inner.width, inner.height)
    stepped = round(20 * ratio) / 20
    if stepped >= 1.1 and _enlarges(inner, outer, stepped):
        return stepped
    is_free = toolkit.scales_freely and ratio >= _LEAST_FREE_SCALE
    return ratio if is_free and _enlarges(inner, outer, ratio) else None


def _enlarges(inner: Rect, outer: Rect, scale: float) -> bool:
    fits = abs(inner.width * scale - outer.width) <= scale and abs(inner.height * scale - outer.height) <= scale
    return fits and scale <= 4


async def top_levels(peer: Peer, toolkit: Toolkit) -> list[TopLevel]:
    """They are seldom others than the last time, so those are described in the same round trip."""
    guessed = list(peer.top_paths)
    listing = (m.ROOT, m.CHILDREN)
    children, *answers = await peer.connection.call_all([listing, *_describing(toolkit, guessed)])
    paths = peer.top_paths[:] = [path for _, path in children or [] if path != m.NULL]
    return _described(peer, paths, answers) if paths == guessed else await describe_top_levels(peer, toolkit, paths)


async def without_title_bar(top: TopLevel) -> TopLevel:
    content = await top.peer.connection.call(top.path, m.child_at(0))
    extents = content and await top.peer.connection.call(content[1], m.EXTENTS[m.SCREEN])
    return top._replace(extents=Rect(*extents)) if extents else top


async def describe_top_levels(peer: Peer, toolkit: Toolkit, paths: list[str]) -> list[TopLevel]:
    return _described(peer, paths, await peer.connection.call_all(_describing(toolkit, paths)))


def _describing(toolkit: Toolkit, paths: list[str]) -> list[Call]:
    return [(path, method) for path in paths for method in (m.NAME, m.STATE, m.EXTENTS[_space(toolkit)])]


def _described(peer: Peer, paths: list[str], replies: list[Any]) -> list[TopLevel]:
    answers = iter(replies)
    found = [
        TopLevel(peer, path, next(answers) or "", bits(next(answers)), Rect(*next(answers) or (0,) * 4))
        for path in paths
    ]
    return [top for top in found if not top.state & DEFUNCT]


def best_match(
    candidates: list[TopLevel], window: Window, toolkit: Toolkit, taken: Collection[str] = ()
) -> list[TopLevel]:
    """The top-level objects that fit the window best, by title and geometry together.

    Those whose paths are `taken` by other windows must fit its size.
    """
    misfits = [(_misfit(top, window, toolkit), top) for top in candidates]
    possible = [(misfit, top) for misfit, top in misfits if misfit.is_possible(is_taken=top.path in taken)]
    best = min((misfit.rank for misfit, _ in possible), default=None)
    return [top for misfit, top in possible if misfit.rank == best]


class _Misfit(NamedTuple):
    """How a top-level object differs from a window."""

    other_size: bool
    other_place: bool
    other_title: bool
    unshown: bool
    distance: float

    def is_possible(self, *, is_taken: bool) -> bool:
        if self.other_title and (self.other_size or self.other_place or self.unshown):
            return False
        # A question may have the title of the dialog that asks it.
        return not (self.other_size and is_taken)

    @property
    def rank(self) -> tuple[bool, bool, bool, float]:
        """The title outweighs the position, which may be out of date just after a move."""
        return self.other_size, self.other_title, self.unshown, self.distance


def _misfit(top: TopLevel, window: Window, toolkit: Toolkit) -> _Misfit:
    scale = _scale(top, window, toolkit)
    inner = top.extents
    outer = window.bounds
    size = abs(inner.width * scale - outer.width) + abs(inner.height * scale - outer.height)
    place = 0 if toolkit.window_coordinates else abs(inner.x * scale - outer.x) + abs(inner.y * scale - outer.y)
    return _Misfit(
        other_size=size > 2 * _DECORATIONS * scale,
        other_place=place > _DECORATIONS * scale,
        other_title=not is_titled(top, window),
        unshown=not top.state & SHOWING and not window.hidden,
        distance=size + place,
    )


def is_titled(top: TopLevel, window: Window) -> bool:
    return bool(top.name) and (top.name.startswith(window.title) or window.title.startswith(top.name))


def _space(toolkit: Toolkit) -> int:
    """The coordinate space to ask in. GTK 4 logs a warning whenever it is asked for screen coordinates."""
    return m.WINDOW if toolkit.window_coordinates and not toolkit.frame_has_title_bar else m.SCREEN


def _scale(top: TopLevel, window: Window, toolkit: Toolkit) -> float:
    whole = max(1, min(4, round(window.bounds.width / max(1, top.extents.width) - 0.2)))
    return exact_scale(top.extents, window.bounds, toolkit) or whole
