"""Implements `Pages`, and the launcher that gives an app a DevTools pipe."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from pillion.backends.model import App, Unavailable, Window
from pillion.backends.protocols import Launcher, Pages
from pillion.policy.addresses import scheme_of
from pillion.runtime.sources.devtools import keyboard
from pillion.runtime.sources.devtools.browsers import Browsers
from pillion.runtime.sources.devtools.connection import Connection
from pillion.runtime.sources.devtools.endpoints import is_chromium
from pillion.runtime.sources.devtools.source import DevToolsSource
from pillion.tree.node import Node

_ANSWER_SECONDS = 0.5
"""`Page.navigate` is answered only once the server has answered. The caller watches for the page."""


class DevToolsPages(Pages):
    def __init__(self, source: DevToolsSource) -> None:
        self._source = source

    def may_serve(self, window: Window) -> bool:
        return is_chromium(window.app.executable)

    def is_fetching(self, window: Window) -> bool:
        return any(page.requests.are_pending() for page in self._source.browsers.pages_of(window))

    async def navigate(self, window: Window, url: str) -> None:
        if url not in ("back", "forward", "reload") and scheme_of(url) not in ("http", "https", "file"):
            raise Unavailable("DevTools opens only http, https and file URLs")
        page = await self._source.page(window)
        method, parameters = ("Page.reload", {}) if url == "reload" else ("Page.navigate", {"url": url})
        if url in ("back", "forward"):
            history = await page.ask_browser("Page.getNavigationHistory")
            if not 0 <= (at := history["currentIndex"] + (1 if url == "forward" else -1)) < len(history["entries"]):
                return
            method, parameters = "Page.navigateToHistoryEntry", {"entryId": history["entries"][at]["id"]}
        self._source.note_action(window)
        with suppress(TimeoutError):
            await asyncio.wait_for(page.send(method, **parameters), _ANSWER_SECONDS)

    async def set_files(self, window: Window, node: Node, paths: Sequence[str]) -> None:
        page, element = await self._source.element(window, node)
        handle = await page.run("fileInput", element, len(paths), by_value=False)
        self._source.note_action(window)
        await page.send("DOM.setFileInputFiles", objectId=handle, files=list(paths))

    async def fill(self, window: Window, node: Node, text: str) -> None:
        if len(text) <= keyboard.MOST_KEYS and "\n" not in text:
            raise Unavailable("a short text is typed")
        page, element = await self._source.element(window, node)
        self._source.note_action(window, stays_in_page=True)
        self._source.note_filled(window, node, await keyboard.fill(page, element, text))

    async def leave(self, window: Window) -> None:
        page = self._source.bound_page(window)
        self._source.note_action(window, stays_in_page=True)
        await page.act("leave")

    async def set_colour(self, window: Window, node: Node, colour: str) -> None:
        page, element = await self._source.element(window, node)
        self._source.note_action(window)
        await page.act("setColour", element, colour)


class DevToolsLauncher(Launcher):
    def __init__(self, below: Launcher, browsers: Browsers) -> None:
        self._below, self._browsers = below, browsers

    async def installed(self) -> list[App]:
        return await self._below.installed()

    async def launch(self, app: App, documents: Sequence[str]) -> int | None:
        if is_chromium(app.executable):
            with suppress(Unavailable):
                pid, pipe = await self._below.launch_with_devtools(app, documents)
                self._browsers.adopt(pid, await Connection.over_pipe(pipe))
                return pid
        return await self._below.launch(app, documents)

    async def failure(self, pid: int) -> str | None:
        return await self._below.failure(pid)
