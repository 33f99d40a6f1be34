"""Takes the secrets that an app has been given out of its trees and its pictures."""

from collections.abc import Hashable
from dataclasses import replace

from PIL import ImageDraw

from pillion.backends.model import ANYTHING, Seeking, Unavailable, Window
from pillion.backends.protocols import Backend, Picture
from pillion.input.geometry import ImageSpace, Point, Rect
from pillion.runtime.secrets import without_secrets
from pillion.runtime.sources.source import Source
from pillion.runtime.vault.vault import Entrusted, Vault
from pillion.tree.node import FIELDS, Node

_COVER = (96, 96, 104)
_TEXTS = ("name", "value", "url", "marked", "caption", "placeholder", "formula", "tip")


class Withholding(Source):
    def __init__(self, below: Backend, vault: Vault) -> None:
        super().__init__(below)
        self._vault = vault

    def backend(self) -> Backend:
        return replace(super().backend(), capture=self)

    async def read(self, window: Window, *, whole: bool = False, seeking: Seeking = ANYTHING) -> Node:
        return await self._cleaned(window, await super().read(window, whole=whole, seeking=seeking))

    async def inspect(self, window: Window, ref: Hashable) -> Node:
        return await self._cleaned(window, await super().inspect(window, ref))

    async def entries(self, window: Window, parent: Node | None) -> list[Node]:
        return [await self._cleaned(window, entry) for entry in await super().entries(window, parent)]

    async def text_format(self, window: Window, ref: Hashable) -> list[tuple[str, str]]:
        if await self._vault.entrusted_to(window.app) and "secure" in (await self.inspect(window, ref)).states:
            return []
        return await super().text_format(window, ref)

    async def window(self, window: Window) -> Picture:
        if await self._vault.entrusted_to(window.app) is None:
            return await self.below.capture.window(window)
        # The trees on both sides of the picture, since either may lag behind it or be ahead of it.
        areas = await self._secret_areas(window)
        picture = await self.below.capture.window(window)
        return _covered(picture, areas + await self._secret_areas(window))

    async def screen(self) -> Picture:
        picture = await self.below.capture.screen()
        shown = [window for window in await self.below.windows.all() if not window.hidden]
        return _covered(picture, [area for window in shown for area in await self._secret_areas(window)])

    async def _cleaned(self, window: Window, root: Node) -> Node:
        entrusted = await self._vault.entrusted_to(window.app)
        return _without(root, entrusted) if entrusted else root

    async def _secret_areas(self, window: Window) -> list[Rect]:
        """Secure fields too: a page shows a field's text before its tree says that it does."""
        if (entrusted := await self._vault.entrusted_to(window.app)) is None:
            return []
        try:
            root = await super().read(window)
        except Unavailable:
            return [window.bounds]
        areas = []
        for node in root.walk():
            if "secure" in node.states or _is_revealed(node, entrusted) or _tells(node, entrusted):
                is_placed = node.bounds is not None or node.ref is None
                bounds = node.bounds if is_placed else (await super().inspect(window, node.ref)).bounds
                areas.append(bounds or window.bounds)
        return areas


def _is_revealed(node: Node, entrusted: Entrusted) -> bool:
    """A field that took a secret stays secure, so that an edit can't make a part of the secret readable."""
    if node.role not in FIELDS or "secure" in node.states:
        return False
    return node.ref in entrusted.refs or bool(node.name and node.name in entrusted.labels)


def _tells(node: Node, entrusted: Entrusted) -> bool:
    shown = [node.name, node.value or ""]
    return bool(without_secrets(shown, entrusted.values) != shown)


def _without(node: Node, entrusted: Entrusted) -> Node:
    """A copy, since a source below may keep its tree."""
    clean = node.copy()
    if _is_revealed(node, entrusted):
        clean.states |= {"secure"}
        clean.is_revealed = True
        clean.value, clean.marked, clean.children = None, "", []
    for part in _TEXTS:
        if text := getattr(clean, part):
            setattr(clean, part, without_secrets(text, entrusted.values))
    clean.children = [_without(child, entrusted) for child in clean.children]
    return clean


def _covered(picture: Picture, areas: list[Rect]) -> Picture:
    if not areas:
        return picture
    image = picture.image.copy()
    space, draw = ImageSpace(picture.area, *image.size), ImageDraw.Draw(image)
    for area in areas:
        corners = space.to_pixel(Point(area.x, area.y)), space.to_pixel(Point(area.right, area.bottom))
        draw.rectangle(corners, _COVER)
    return replace(picture, image=image)
