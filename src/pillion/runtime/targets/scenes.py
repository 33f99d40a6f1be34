"""Reads scenes, for a trace and for a replay."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TypeVar

from pillion.backends.model import Window
from pillion.contract.errors import Refused
from pillion.runtime.call import Call
from pillion.runtime.patches import patch_at
from pillion.runtime.scene import Scene
from pillion.runtime.targets.elements import Finder
from pillion.runtime.targets.windows import find_window
from pillion.tree.changes import shown_in

T = TypeVar("T")

UNREADABLE = ("app_gone", "stale_element", "not_found", "app_not_responding")


def family_of(window: Window, windows: list[Window]) -> dict[int, Window]:
    """The windows of its app, and their dialogs. A portal's dialog belongs to another process."""
    apps = {window.app, *(other.app for other in windows if other.id == window.owner)}
    ids = {other.id for other in windows if other.app in apps}
    return {other.id: other for other in windows if other.id in ids or other.owner in ids}


async def read_scene(call: Call, window: Window) -> Scene:
    """The whole trees, since what is on screen depends on the window's size."""
    scene = Scene(family_of(window, await call.windows()))
    for read in filter(None, (scene.windows.get(window.id), scene.windows.get(window.owner or -1))):
        try:
            scene.trees[read.id] = (await call.snapshot(read, whole=True)).items
        except Refused as refusal:
            if refusal.code not in UNREADABLE:
                raise
        else:
            scene.shown[read.id] = shown_in(read.title, scene.trees[read.id])
    return scene


class ScriptSight:
    """A script's looks. Each is a call of its own, which the policy judges as `get_app_state`."""

    def __init__(self, script: Call) -> None:
        self._script = script

    async def scene(self, window: Window | int) -> Scene:
        async def read(call: Call) -> Scene:
            meant = window if isinstance(window, Window) else (await find_window(call, None, window))[0]
            return await read_scene(call, meant)

        return await self._read(window.id if isinstance(window, Window) else window, read)

    async def patch(self, window_id: int, x: int, y: int) -> str:
        async def read(call: Call) -> str:
            window, _ = await find_window(call, None, window_id)
            return patch_at(await call.backend.capture.window(window), Finder(call, window).point(x, y))

        return await self._read(window_id, read)

    async def _read(self, window_id: int, read: Callable[[Call], Awaitable[T]]) -> T:
        seen: list[T] = []

        async def reader(call: Call) -> None:
            seen.append(await read(call))

        caller = replace(self._script.caller, progress=None, scripted=True, reader=reader)
        result = await self._script.run_nested("get_app_state", {"window_id": window_id}, caller)
        if error := result.error():
            raise error
        return seen[-1]
