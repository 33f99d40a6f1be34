"""Asks the Linux backend itself, for what no tool's result shows."""

import asyncio

from pillion.backends.linux.backend import open_backend


class Tree:
    """The unpruned tree of one window."""

    def __init__(self, accessibility, window):
        self.accessibility, self.window = accessibility, window

    async def inspect(self, name):
        root = await self.accessibility.read(self.window, whole=True)
        named = [node for node in root.walk() if node.name == name]
        return await self.accessibility.inspect(self.window, max(named, key=lambda node: node.role != "text").ref)

    async def covers(self, name):
        """What the quick hit test and the exact one find over the element's middle."""
        node = await self.inspect(name)
        at = node.bounds.center
        return [await self.accessibility.cover(self.window, node, at, exact=exact) for exact in (False, True)]


def ask_backend(desktop, window_id, question):
    """Runs `question`, an async function of the window's `Tree`."""

    async def run():
        async with open_backend(desktop.environ) as backend:
            [window] = (window for window in await backend.windows.all() if window.id == window_id)
            return await question(Tree(backend.accessibility, window))

    return asyncio.run(run())
