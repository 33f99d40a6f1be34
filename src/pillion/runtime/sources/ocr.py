"""A source that reads the text in a screenshot, where a window, or a part of it, has no tree."""

import asyncio
from collections import OrderedDict
from collections.abc import Hashable
from dataclasses import dataclass, replace

from pillion.backends.model import ANYTHING, Operation, Seeking, Unavailable, Window
from pillion.backends.ocr import Line, Page, read_labels, read_line
from pillion.backends.protocols import Backend, Cover, Picture
from pillion.contract.errors import Refused
from pillion.input.geometry import ImageSpace, Point, Rect
from pillion.runtime.sources.source import Source
from pillion.tree.node import Node, State
from pillion.tree.prune import prune
from pillion.tree.query import has_words, holds_text

_CACHED_WINDOWS = 4
_LARGE = 1 / 3
"""The share of its window that a canvas must fill to be read."""
_LEAST_LINE = 3
"""A control that is this many times as wide as it is high shows words, rather than an icon."""


@dataclass(frozen=True, slots=True)
class _Ref:
    number: int


class OcrSource(Source):
    """Owns the recognised text of the last few windows, so that only what has changed is read again."""

    def __init__(self, below: Backend) -> None:
        super().__init__(below)
        self._pages = OrderedDict[int, Page]()

    async def read(self, window: Window, *, whole: bool = False, seeking: Seeking = ANYTHING) -> Node:
        try:
            root = await super().read(window, whole=whole, seeking=seeking)
        except Unavailable as reason:
            if not (texts := await self._texts(window)):
                raise
            return Node(None, "window", str(reason), states=frozenset({"ocr"}), children=texts)
        if not root.children or not prune(root).children:
            return replace(root, children=await self._texts(window))
        canvases = [node for node in root.walk() if node.role == "canvas" and not node.children]
        for canvas in [node for node in canvases if not _is_drawn_line(node)]:
            area = canvas.bounds or (await super().inspect(window, canvas.ref)).bounds
            if area and area.width * area.height >= _LARGE * window.bounds.width * window.bounds.height:
                texts = await self._texts(window)
                canvas.children = [text for text in texts if text.bounds and area.contains(text.bounds.center)]
        for editor in [
            node for node in root.walk() if node.role == "text_area" and node.partial and node.value is None
        ]:
            texts = await self._texts(window) if editor.bounds else []
            editor.children = [
                text for text in texts if text.bounds and editor.bounds and editor.bounds.contains(text.bounds.center)
            ]
        await self._read_controls(window, root)
        if seeking.in_picture and not any(holds_text(node, seeking.text) for node in root.walk()):
            root.children += [text for text in await self._texts(window) if has_words(text.name, seeking.text)]
        return root

    async def cover(self, window: Window, node: Node, at: Point, *, exact: bool) -> Cover | None:
        return None if isinstance(node.ref, _Ref) else await super().cover(window, node, at, exact=exact)

    async def text_bounds(self, window: Window, ref: Hashable, phrase: str) -> Rect | None:
        if not isinstance(ref, _Ref):
            return await super().text_bounds(window, ref, phrase)
        lines, space = await self._lines(window)
        box = next((line.place_of(phrase) for line in lines if line.number == ref.number), None)
        return box and _on_screen(space, box)

    async def text_format(self, window: Window, ref: Hashable) -> list[tuple[str, str]]:
        return [] if isinstance(ref, _Ref) else await super().text_format(window, ref)

    async def _read_controls(self, window: Window, root: Node) -> None:
        """Some closed drop-downs show a value that they don't publish, and a control that draws itself has no text."""
        silent = [node for node in root.walk() if _is_silent_drop_down(node) or _is_drawn_line(node)]
        if not silent:
            return
        try:
            picture = await self.below.capture.window(window)
        except Unavailable:
            return
        for node in silent:
            if node.bounds and picture.area.overlap(node.bounds) == node.bounds:
                read = _read_drop_down if node.role == "combo_box" else _read_drawn_line
                await read(node, picture, node.bounds.moved(-picture.area.x, -picture.area.y))

    async def inspect(self, window: Window, ref: Hashable) -> Node:
        if not isinstance(ref, _Ref):
            return await super().inspect(window, ref)
        for text in await self._texts(window):
            if text.ref == ref:
                return text
        raise Refused("stale_element", "that text is no longer there; read the window again")

    async def entries(self, window: Window, parent: Node | None) -> list[Node]:
        return [] if parent and isinstance(parent.ref, _Ref) else await super().entries(window, parent)

    async def apply(self, window: Window, operation: Operation) -> None:
        if isinstance(operation.node.ref, _Ref):
            raise Unavailable("text from a picture has no actions")
        await super().apply(window, operation)

    async def _texts(self, window: Window) -> list[Node]:
        lines, space = await self._lines(window)
        ocr = frozenset[State]({"ocr"})
        return [
            Node(_Ref(line.number), "text", line.text, states=ocr, bounds=_on_screen(space, line.box)) for line in lines
        ]

    async def _lines(self, window: Window) -> tuple[list[Line], ImageSpace]:
        try:
            picture = await self.below.capture.window(window)
        except Unavailable:
            return [], ImageSpace.fitting(window.bounds)
        page = self._pages[window.id] = self._pages.pop(window.id, Page())
        if len(self._pages) > _CACHED_WINDOWS:
            self._pages.popitem(last=False)
        return await asyncio.to_thread(page.read, picture.image), ImageSpace(picture.area, *picture.image.size)


def _is_silent_drop_down(node: Node) -> bool:
    return node.role == "combo_box" and node.value is None and node.bounds is not None and "disabled" not in node.states


def _is_drawn_line(node: Node) -> bool:
    is_drawn = node.role == "canvas" and node.is_control and not node.children
    return is_drawn and node.bounds is not None and node.bounds.width >= _LEAST_LINE * node.bounds.height


async def _read_drop_down(node: Node, picture: Picture, box: Rect) -> None:
    x, y, width, height = box
    # The border and the arrow are left out.
    corners = x + 4, y + height // 8, x + max(width - height, 8), y + height - height // 8
    if text := await asyncio.to_thread(read_line, *_part_of(picture, corners)):
        node.value = text
        node.states |= {"ocr"}


async def _read_drawn_line(node: Node, picture: Picture, box: Rect) -> None:
    """It shows its value, perhaps after its label."""
    texts = await asyncio.to_thread(read_labels, *_part_of(picture, (box.x, box.y, box.right, box.bottom)))
    if not texts:
        return
    if len(texts) > 1 and texts[0][0].isalpha():
        node.name = texts[0]
        texts = texts[1:]
    node.value = " ".join(texts)
    node.states |= {"ocr"}


def _part_of(picture: Picture, corners: tuple[int, int, int, int]) -> tuple[tuple[int, int], bytes]:
    left, top, right, bottom = (at * picture.image.width // picture.area.width for at in corners)
    part = picture.image.crop((left, top, right, bottom)).convert("RGB")
    return part.size, part.tobytes()


def _on_screen(space: ImageSpace, box: Rect) -> Rect:
    start, end = space.to_area(Point(box.x, box.y)), space.to_area(Point(box.right, box.bottom))
    return Rect(*start, max(1, end.x - start.x), max(1, end.y - start.y))
