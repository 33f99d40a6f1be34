"""Adds the route `devtools` for text and keys. It is never offered for the mouse, whose press raises the window."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, suppress
from typing import Literal

from pillion.backends.model import Unavailable, Window
from pillion.input.gestures import Gesture, Keys, Route, Text
from pillion.input.keys import Chord
from pillion.policy.controls import goes_to_page
from pillion.runtime.sources.devtools import keyboard, keys
from pillion.runtime.sources.devtools.source import DevToolsSource, has_prompt


class DevToolsInput:
    def __init__(self, source: DevToolsSource) -> None:
        self._source, self._below = source, source.below.input

    async def routes(self, window: Window, gesture: Gesture) -> Sequence[Route]:
        if not (self._source.browsers.connected(window) and _is_for_page(gesture)):
            return await self._below.routes(window, gesture)
        others: Sequence[Route] = ()
        with suppress(Unavailable):
            others = await self._below.routes(window, gesture)
        is_long = isinstance(gesture, Text) and len(gesture.text) > keyboard.MOST_KEYS
        # The platform's keys also keep the page believing that it is active, which a list of suggestions needs.
        if "targeted" in others and not (is_long or await self._has_only_dom(window, gesture)):
            return others
        return ["devtools", *others] if await self._reaches_page(window) else await self._below.routes(window, gesture)

    async def send(self, window: Window, gesture: Gesture, route: Route) -> None:
        self._source.browsers.refuse_while_asking(window)
        if isinstance(gesture, Keys | Text) and (route == "devtools" or await self._has_only_dom(window, gesture)):
            if not await self._reaches_page(window):
                raise Unavailable("the focus is not in the page")
            page = await self._source.page(window)
            self._source.note_action(window)
            await (
                keyboard.press(page, gesture.chord)
                if isinstance(gesture, Keys)
                else keyboard.type_text(page, gesture.text)
            )
        else:
            self._source.note_action(window)
            await self._below.send(window, gesture, route)

    @asynccontextmanager
    async def attend(self, window: Window, *, foreground: bool) -> AsyncIterator[None]:
        async with AsyncExitStack() as scope:
            await scope.enter_async_context(self._below.attend(window, foreground=foreground))
            with suppress(Unavailable):
                await scope.enter_async_context((await self._source.browsers.of(window)).finishing_downloads())
            self._source.browsers.refuse_while_asking(window)
            for page in self._source.browsers.pages_of(window):
                page.requests.forget_steps()
            yield

    def borrow(self, window: Window) -> AbstractAsyncContextManager[None]:
        return self._below.borrow(window)

    async def shortcut(self, window: Window, purpose: Literal["paste", "select_all"]) -> Chord:
        return await self._below.shortcut(window, purpose)

    async def _reaches_page(self, window: Window) -> bool:
        root = await self._source.platform_tree(window)
        return root is None or (goes_to_page(root) and not has_prompt(root))

    async def _has_only_dom(self, window: Window, gesture: Gesture) -> bool:
        """The agent and the policy then see only the page, so real keys must not reach the unseen address bar."""
        closes_bubble = gesture == Keys(Chord("Escape"))
        if self._source.browsers.connected(window) and _is_for_page(gesture) and not closes_bubble:
            with suppress(Unavailable):
                return not await self._source.has_platform_tree(window) and not (await self._source.page(window)).dialog
        return False


def _is_for_page(gesture: Gesture) -> bool:
    return isinstance(gesture, Text) or (isinstance(gesture, Keys) and keys.is_for_page(gesture.chord))
