"""Asks a browser what is on top at a point of a page, and tells a cover from a part of the element's own widget.

Chromium starts a true hit test whenever it is asked, but answers at once: with the result of an earlier one if that
element's box holds the point, and otherwise with a guess from the boxes. No event tells when the result has come.
"""

import asyncio
import time
from itertools import takewhile

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.aim import Aim, described
from pillion.backends.linux.atspi.frame import Frame
from pillion.backends.linux.atspi.hidden_editors import is_hidden_editor
from pillion.backends.protocols import Cover
from pillion.input.geometry import Point, Rect
from pillion.tree.node import CHECKABLE, CONTROLS, FIELDS, Node, Role

_FIRST_PAUSE = 0.002
_CLEAR_SECONDS = {False: 0.012, True: 0.09}
"""By `exact`, how long an unchanging answer that the element is on top is doubted."""
_COVERED_SECONDS = {False: 0.06, True: 0.3}
"""The same for an answer that it is not."""
_CHANGING_SECONDS = 0.5
"""How long an answer may go on changing."""
_NO_ANSWER_SECONDS = 0.15
_INPUTS: frozenset[Role] = FIELDS | CHECKABLE | {"slider"}
_NEVER_HIT: frozenset[Role] = CHECKABLE | {"tab", "menu_item", "menu", "option", "list_item"}
"""The text of these is not in Chromium's tree, and a hit test that ends on such a text has no result."""
_WIDGET_HEIGHT = 64
_DECORATION_REACH = 24
_HIDDEN_SIZE = 3
_LINE_HEIGHT = 18


class PageHitTest:
    """One hit test. Without `exact` it is quick, and leaves out the covers that only a pointer need care about."""

    def __init__(self, frame: Frame, at: Point, *, exact: bool) -> None:
        self._frame = frame
        self._at = at
        self._exact = exact
        self._is_delayed = frame.toolkit.hit_test == "delayed"
        self._started = time.monotonic()
        self._earlier_hit: str | None = None

    async def start(self) -> None:
        """Lets a delayed test run while the caller makes its other calls."""
        if self._is_delayed:
            self._earlier_hit = await self._hit(self._at)
            self._started = time.monotonic()

    async def cover(self, aim: Aim) -> Cover | None:
        if not self._is_delayed:
            return await self._judge(aim, await self._direct_hit())
        cover = await self._delayed_cover(aim, follows_probes=False)
        for probes in self._probes(aim.node):
            if cover is None or cover.inside or (aim.node.role not in _NEVER_HIT and cover.node.ref is not None):
                break
            for point in probes:
                await self._hit(point)
            await self.start()
            cover = await self._delayed_cover(aim, follows_probes=True)
        return cover

    def _probes(self, node: Node) -> list[list[Point]]:
        """Points whose results may replace an old one, where a test of the element's own text has none.

        They are just beside it and in its padding, and then above it.
        """
        bounds = node.bounds
        if bounds is None or node.role not in _NEVER_HIT | {"button"}:
            return []
        beside = [Point(x, bounds.center.y) for x in (bounds.x - 2, bounds.x + 1, bounds.right - 2)]
        above = [Point(bounds.center.x, bounds.y - _LINE_HEIGHT)]
        return [beside, above] if self._exact and node.role in _NEVER_HIT else [beside]

    async def _hit(self, at: Point) -> str | None:
        hit = await self._frame.call(self._frame.top.path, self._frame.at_screen_point(at))
        return hit[1] if hit and hit[1] != m.NULL else None

    async def _direct_hit(self) -> str | None:
        """Firefox may have no answer the first time that a page is asked."""
        while (hit := await self._hit(self._at)) is None and time.monotonic() < self._started + _NO_ANSWER_SECONDS:
            await asyncio.sleep(_FIRST_PAUSE)
        return hit

    async def _delayed_cover(self, aim: Aim, *, follows_probes: bool) -> Cover | None:
        """Asks until the answer changes to the element, which shows that the result has come, or stays as it is.

        A change may also be the result for another point: that of a probe, or one that ended on what holds the element.
        """
        covers: dict[str | None, Cover | None] = {}
        latest = self._earlier_hit
        since = self._started
        pause = _FIRST_PAUSE
        while True:
            asked_at = time.monotonic()
            hit = await self._hit(self._at)
            if hit not in covers:
                covers[hit] = await self._judge(aim, hit)
            cover = covers[hit]
            if hit != latest:
                if cover is None and not follows_probes and hit not in aim.ancestry[2:]:
                    return None
                latest = hit
                since = min(asked_at, self._started + _CHANGING_SECONDS)
            is_clear = cover is None or (cover.inside and not self._exact)
            patience = (_CLEAR_SECONDS if is_clear else _COVERED_SECONDS)[self._exact]
            if asked_at >= since + patience:
                return cover
            await asyncio.sleep(min(pause, since + patience - time.monotonic()))
            pause *= 2

    async def _judge(self, aim: Aim, hit: str | None) -> Cover | None:
        path = aim.ancestry[0]
        if hit is None or hit == path:
            return None
        if hit in aim.ancestry:
            return Cover(Node(None, "group")) if await self._is_under_unknown(aim, hit) else None
        above_hit = await self._frame.ancestry(hit)
        branch = list(takewhile(lambda above: above not in aim.ancestry, above_hit))
        nodes = await described(self._frame, branch)
        controls = [node for node in nodes if node.is_control]
        if path in above_hit:
            inner = [control for control in controls if not _is_face_of(aim.node, control)]
            return Cover(inner[0], inside=True) if inner else None
        shared = above_hit[len(branch) :]
        if is_hidden_editor(aim.node) and shared and await self._frame.places(shared[:1]) == [aim.node.bounds]:
            return None
        if not any(node.role in CONTROLS for node in nodes) and await self._is_labelled_by(path, above_hit):
            return None
        if aim.node.role in _INPUTS and shared and await self._is_decoration(aim, nodes, shared[0]):
            return None
        if not self._exact and await self._is_among_choices(aim, branch[-1]):
            return None
        named = [node for node in nodes if node.name]
        return Cover((controls or named or nodes)[0])

    async def _is_under_unknown(self, aim: Aim, ancestor: str) -> bool:
        """Whether a hit on an ancestor means that something which is not in the tree lies over the element.

        The element may also have a gap there, or be one that takes no pointer, as a hidden input does.
        """
        node = aim.node
        depth = aim.ancestry.index(ancestor)
        # Plain text is never hit itself, and a test may stop at the frame that holds another site's page.
        if not node.is_control or not node.bounds or "document" in aim.roles[:depth]:
            return False
        if self._is_delayed and node.role in _NEVER_HIT and not _is_hidden(node.bounds):
            return False
        if node.role in _INPUTS and await self._is_widget_of(aim, ancestor):
            return False
        if self._exact:
            return True
        is_solid = node.role in ("button", "text_field", "text_area") and "disabled" not in node.states
        return is_solid and not _is_hidden(node.bounds) and not await self._is_widget_of(aim, ancestor)

    async def _is_widget_of(self, aim: Aim, ancestor: str) -> bool:
        number, extents = await self._frame.call_each(ancestor, m.ROLE, self._frame.extents)
        return number == v.LABEL or _is_widget_box(self._frame.on_screen(extents), aim.node)

    async def _is_labelled_by(self, path: str, candidates: list[str]) -> bool:
        labels = v.related(await self._frame.call(path, m.RELATIONS), v.LABELLED_BY)
        return not set(labels).isdisjoint(candidates)

    async def _is_decoration(self, aim: Aim, branch: list[Node], holder: str) -> bool:
        """Whether the branch is a placeholder, a value or an ornament that the input's own widget draws over it."""
        if not aim.node.bounds or any(node.role in CONTROLS for node in branch):
            return False
        box = self._frame.on_screen(await self._frame.call(holder, self._frame.extents))
        reach = _grown(box if box and _is_widget_box(box, aim.node) else aim.node.bounds)
        return all(reach.overlap(node.bounds) == node.bounds for node in branch if node.bounds)

    async def _is_among_choices(self, aim: Aim, sibling: str) -> bool:
        """The hidden inputs of a group of buttons may all lie in one place, under the first one's label."""
        if aim.node.role not in CHECKABLE:
            return False
        number = await self._frame.call(sibling, m.ROLE)
        return number == v.LABEL or v.role_of(number) in CHECKABLE


def _is_face_of(holder: Node, part: Node) -> bool:
    """A drop-down may open only at a click on the wide box in it. A narrow one may remove a chosen option."""
    if holder.role != "combo_box" or part.role != "group" or not (holder.bounds and part.bounds):
        return False
    return 2 * part.bounds.width > holder.bounds.width


def _is_hidden(bounds: Rect) -> bool:
    return min(bounds.width, bounds.height) <= _HIDDEN_SIZE


def _is_widget_box(box: Rect | None, control: Node) -> bool:
    if box is None or control.bounds is None:
        return False
    return box.height <= max(_WIDGET_HEIGHT, control.bounds.height + 2 * _DECORATION_REACH)


def _grown(area: Rect) -> Rect:
    reach = _DECORATION_REACH
    return Rect(area.x - reach, area.y - reach, area.width + 2 * reach, area.height + 2 * reach)
