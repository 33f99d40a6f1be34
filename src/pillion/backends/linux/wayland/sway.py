"""sway, through its IPC socket. Background input goes through a second seat, with a focus and a pointer of its own."""

import asyncio
import json
import math
import re
import socket
import struct
import time
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import psutil

from pillion.backends.linux.toolkits import Toolkit
from pillion.backends.linux.wayland import keymap, outputs, quirks, toplevels
from pillion.backends.linux.wayland.compositor import DESKTOP_HINT, Compositor, Seat, Snapshot, Surface, SurfaceKey
from pillion.backends.linux.wayland.virtual import Devices
from pillion.backends.linux.wayland.wire import Wire, peer_of
from pillion.backends.model import APP_PATIENCE, Unavailable, after_sending
from pillion.backends.protocols import Picture
from pillion.contract.errors import Refused
from pillion.input.geometry import Point, Rect
from pillion.input.gestures import Gesture, Keys, Text

SEAT = "pillion"
SEAT_LINES = ("seat seat0 fallback true", f"seat {SEAT} fallback false", f"exec swaymsg seat {SEAT} fallback false")
PERSON = "seat0"
_PORTAL = '[app_id="portal"]'
"""The dialogs that a desktop portal shows for an app, from a process of its own."""
_COMMAND, _TREE, _VERSION, _CONFIG, _SEATS = 0, 4, 7, 9, 101
_ROUNDING = 1.0
"""The boot's time, from which a process's is counted, is told in whole seconds."""
_POINTER_AND_KEYBOARD = 3
_BIND_SECONDS = 0.1
"""Seconds that apps are given to notice that a seat has gained devices. Nothing tells when they have."""
_TRANSACTION_SECONDS = 0.45
"""Seconds for which a window may still be drawn, and take clicks, where it was before sway told of its new place."""


def pid_of(environ: Mapping[str, str]) -> int | None:
    with suppress(OSError, KeyError), socket.socket(socket.AF_UNIX) as connection:
        connection.setblocking(False)
        connection.connect(environ["SWAYSOCK"])
        return peer_of(connection)
    return None


def _has_devices(seat: Any) -> bool:
    return bool(seat.get("capabilities", 0) & _POINTER_AND_KEYBOARD == _POINTER_AND_KEYBOARD)


def _area(box: Mapping[str, int]) -> Rect:
    return Rect(box["x"], box["y"], box["width"], box["height"])


def _views(node: Any) -> Iterator[Any]:
    """Lowest first."""
    if node.get("shell"):
        yield node
    for child in (*node["nodes"], *node["floating_nodes"]):
        yield from _views(child)


def _surface(view: Any) -> Surface:
    outer, inner = _area(view["rect"]), _area(view["window_rect"])
    properties = view.get("window_properties") or {}
    # `window_rect` counts its y from the title bar, which `rect` leaves out.
    border = inner.x if view["border"] in ("normal", "pixel") else 0
    top = outer.bottom - border - inner.height if view["border"] == "normal" else outer.y + inner.y
    return Surface(
        view["id"],
        view.get("pid"),
        (view.get("app_id") or "", properties.get("class") or "", properties.get("instance") or ""),
        view["name"] or "",
        Rect(outer.x + inner.x, top, inner.width, inner.height),
        x11=view.get("window") or 0,
        active=view["focused"],
        hidden="" if view["visible"] else "on another workspace, or behind a tab",
    )


class Sway(Compositor):
    name = "sway"

    def __init__(self, environ: Mapping[str, str]) -> None:
        self._environ = environ
        self._persistent: dict[str, Wire] = {}
        self._kept: dict[int, asyncio.Task[None]] = {}
        self._floating: set[object] = set()
        self._has_looked = False
        self._placed: dict[tuple[SurfaceKey, Rect], float] = {}
        """When each window will be where it is said to be."""
        folder = Path(environ.get("XDG_RUNTIME_DIR", "/tmp"))
        self._seat_time_file = folder / f"pillion-{Path(environ['SWAYSOCK']).name}.seat"

    async def release(self) -> None:
        for pid in list(self._kept):
            with suppress(Unavailable, Refused):
                await self.keep_focus(pid, 0)
        for wire in self._persistent.values():
            wire.close()

    async def snapshot(self) -> Snapshot:
        if not self._has_looked:
            # The sooner the seat is seen, the fewer apps are taken to be older than it.
            self._has_looked = True
            with suppress(OSError):
                await self._seat_created_at()
        tree = await self._ask(_TREE)
        views = sorted(_views(tree), key=lambda view: (view["fullscreen_mode"], view["type"] == "floating_con"))
        self._floating = {view["id"] for view in views if view["type"] == "floating_con"}
        keys = {view["window"]: view["id"] for view in views if view.get("window")}
        surfaces = [
            replace(_surface(view), owner=keys.get((view.get("window_properties") or {}).get("transient_for")))
            for view in reversed(views)
        ]
        places, later = [(own.key, own.frame) for own in surfaces], time.monotonic() + _TRANSACTION_SECONDS
        self._placed = {place: self._placed.get(place, later) for place in places}
        return Snapshot([surface for surface in surfaces if surface.frame.width > 0], _area(tree["rect"]))

    async def picture(self, surface: Surface) -> Picture:
        await asyncio.sleep(self._seconds_until_placed(surface))
        snapshot = await self.snapshot()
        if snapshot.covering(surface.key):
            raise Unavailable("another window covers it, and sway shows only what is on a monitor")
        return await outputs.copied(self._environ, (snapshot.find(surface.key) or surface).frame)

    async def screen(self) -> Picture:
        return await outputs.copied(self._environ)

    async def set_frame(self, surface: Surface, frame: Rect) -> None:
        view = next((view for view in _views(await self._ask(_TREE)) if view["id"] == surface.key), None)
        if view is None or view["type"] != "floating_con":
            raise Unavailable("sway places a tiled window itself")
        now, outer, title = _surface(view).frame, _area(view["rect"]), view["deco_rect"]["height"]
        width, height = frame.width + outer.width - now.width, frame.height + outer.height + title - now.height
        x, y = frame.x + outer.x - now.x, frame.y + outer.y - title - now.y
        await self._command(surface, f"resize set {width} px {height} px, move absolute position {x} {y}")

    async def close(self, surface: Surface) -> None:
        await self._command(surface, "kill")

    async def activate(self, surface: Surface) -> None:
        # From 1.8 on, a locked sway would report the window as focused, and still give its keys to the locker.
        if not (await self._seat_state(PERSON)).get("focus"):
            raise Refused("user_active", f"the screen is locked, or a launcher has the keyboard; {DESKTOP_HINT}")
        await self._run(f"[con_id={surface.key}] focus")

    async def before_launch(self) -> None:
        if await self._is_seat_configured():
            if not await self._seat_state(SEAT):
                await self._run(f"seat {SEAT} fallback false")
            await self._seat_created_at()

    async def keep_focus(self, pid: int, seconds: float, *, old_windows: bool = False) -> None:
        # A rule can't be removed, so it marks new windows with a variable, whose value turns it on and off.
        variable, windows = f"$pillion_{pid}_", f"[pid={pid}]" if pid > 0 else '[shell="."]'

        async def expire() -> None:
            await asyncio.sleep(seconds)
            with suppress(Unavailable, Refused):
                await self._run(f"set {variable} _pillion_off")
            del self._kept[pid]

        if earlier := self._kept.pop(pid, None):
            earlier.cancel()
        if seconds:
            self._kept[pid] = asyncio.create_task(expire())
            marks = "; ".join(f"for_window {own} mark --add ${variable}" for own in (windows, _PORTAL))
            rules = f"{marks}; no_focus [con_mark=_pillion_on]"
            await self._run(f"set {variable} _pillion_on; {rules}")
        else:
            await self._run(f"set {variable} _pillion_off")

    async def require_background(self, surface: Surface, toolkit: Toolkit, gesture: Gesture) -> None:
        if why := await self._why_seat_is_ignored(surface, toolkit):
            raise Unavailable(why)
        if surface.hidden:
            raise Unavailable(f"the window is {surface.hidden}, where sway's second seat can't reach it")
        covering = (await self.snapshot()).covering(surface.key)
        if isinstance(gesture, Keys | Text):
            raises = surface.key in self._floating and (await self._seat_state(SEAT)).get("focus") != surface.key
            blocked = bool(covering) and raises
        else:
            blocked = any(surface.key in self._floating or other.frame.contains(gesture.at) for other in covering)
        if blocked:
            raise Unavailable(f"another window covers it, and sway would raise it or hit that one; {DESKTOP_HINT}")

    async def may_keep_input(self, surface: Surface) -> Surface | None:
        earlier = await self._window_to_leave(surface)
        return earlier if earlier and not await self._can_go_back_and_forth(surface, earlier) else None

    @asynccontextmanager
    async def seat(self, surface: Surface, toolkit: Toolkit, *, foreground: bool, keys: bool) -> AsyncIterator[Seat]:
        # The person's pointer could not be put back, so it is the last resort. Their clipboard goes with their keys.
        name = PERSON if foreground and (keys or await self._why_seat_is_ignored(surface, toolkit)) else SEAT
        if name == SEAT:
            await self.before_launch()
        table, screen = await keymap.rows(self._environ), (await self.snapshot()).screen

        async def reaches(at: Point | None) -> bool:
            if at is not None:
                snapshot = await self.snapshot()
                now = snapshot.find(surface.key)
                # The person's seat has no window while the screen is locked, or a launcher is open.
                if now is None or now.hidden or not (await self._seat_state(PERSON)).get("focus"):
                    return False
                if self._seconds_until_placed(now):
                    return False
                return now.frame.contains(at) and not any(top.frame.contains(at) for top in snapshot.covering(now.key))
            state = await self._seat_state(name)
            return state.get("focus") == surface.key and _has_devices(state)

        if not _has_devices(await self._seat_state(name)):
            if name in self._persistent:
                self._persistent.pop(name).close()
            self._persistent[name] = persistent = await Wire.open(self._environ)
            Devices(persistent, (await persistent.seat(name))[0], table, screen, reaches).plug_in()
            await persistent.sync()
            await asyncio.sleep(_BIND_SECONDS)
        # New devices each time, as reloading sway's configuration hands the old ones to the person's seat.
        with await Wire.open(self._environ) as wire:
            seat, _ = await wire.seat(name)
            if name == SEAT and (await self._seat_state(SEAT)).get("focus") != surface.key:
                await self._move_focus(wire, seat, surface, keys=keys)
            yield Devices(wire, seat, table, screen, reaches, self.own_input if name == PERSON else nullcontext)

    def _seconds_until_placed(self, surface: Surface) -> float:
        """Seconds until the window has surely arrived at its place."""
        return max(0, self._placed.get((surface.key, surface.frame), 0) - time.monotonic())

    async def _why_seat_is_ignored(self, surface: Surface, toolkit: Toolkit) -> str:
        """Why the app would not hear the second seat, if it would not."""
        takes = quirks.of(toolkit).second_seat
        if surface.x11 or takes == "never":
            return f"{'XWayland' if surface.x11 else toolkit.name} takes no input from a second seat; {DESKTOP_HINT}"
        if not await self._is_seat_configured():
            lines = "`, `".join(SEAT_LINES)
            return f"background input needs these lines in sway's main configuration file: `{lines}`; or {DESKTOP_HINT}"
        if takes == "always":
            return ""
        made = await self._seat_created_at()
        with suppress(psutil.Error):
            if psutil.Process(surface.pid).create_time() - psutil.boot_time() >= made - 0.02:
                return ""
        return f"{toolkit.name} ignores a seat that is newer than the app; start the app again with launch_app"

    async def _is_seat_configured(self) -> bool:
        """A reload drops a seat that the configuration doesn't name, and sway 1.7 crashes if it has devices."""
        return bool(re.search(rf"(?m)^\s*seat\s+\"?{SEAT}\b", (await self._ask(_CONFIG))["config"]))

    async def _seat_created_at(self) -> float:
        """A time since the boot by which our seat was there."""
        if not await self._seat_state(SEAT):
            return math.inf
        with suppress(OSError, ValueError):
            return float(self._seat_time_file.read_text())
        made = time.clock_gettime(time.CLOCK_BOOTTIME)
        with suppress(OSError, psutil.Error):
            config = Path((await self._ask(_VERSION))["loaded_config_file_name"])
            # Unless it has been edited since, the configuration made the seat as sway started.
            if config.stat().st_mtime <= psutil.Process(pid_of(self._environ)).create_time() + _ROUNDING:
                made = 0
        self._seat_time_file.write_text(str(made))
        return made

    async def _move_focus(self, wire: Wire, seat: int, surface: Surface, *, keys: bool) -> None:
        """Moves our seat's focus. sway's commands move only the person's.

        If the window that the seat leaves has a menu open, sway closes that, but from 1.8 on goes on sending
        the keys there. Going back and forth once more brings them along.
        """
        if not (await self._seat_state(PERSON)).get("focus"):
            return
        earlier = await self._window_to_leave(surface)
        if earlier and await self._can_go_back_and_forth(surface, earlier):
            await toplevels.activate(wire, seat, [surface, earlier, surface])
        elif keys:
            await toplevels.activate(wire, seat, [surface])

    async def _window_to_leave(self, surface: Surface) -> Surface | None:
        focus = (await self._seat_state(SEAT)).get("focus")
        earlier = (await self.snapshot()).find(focus) if focus != surface.key else None
        return earlier if earlier and not earlier.x11 else None

    async def _can_go_back_and_forth(self, surface: Surface, earlier: Surface) -> bool:
        """Whether both windows can be named, and the focus would show or raise nothing."""
        snapshot = await self.snapshot()
        if earlier.hidden or (earlier.key in self._floating and snapshot.covering(earlier.key)):
            return False
        labels = [toplevels.label(own) for own in snapshot.surfaces]
        return all(labels.count(toplevels.label(own)) == 1 for own in (surface, earlier))

    async def _seat_state(self, name: str) -> Any:
        return next((seat for seat in await self._ask(_SEATS) if seat["name"] == name), {})

    async def _command(self, surface: Surface, command: str) -> None:
        with after_sending():
            await self._run(f"[con_id={surface.key}] {command}")

    async def _run(self, command: str) -> None:
        for outcome in await self._ask(_COMMAND, command):
            if not outcome["success"]:
                raise Unavailable(f"sway refused: {outcome.get('error')}")

    async def _ask(self, kind: int, payload: str = "") -> Any:
        try:
            async with asyncio.timeout(APP_PATIENCE):
                reader, writer = await asyncio.open_unix_connection(self._environ["SWAYSOCK"])
                try:
                    writer.write(b"i3-ipc" + struct.pack("=II", len(payload.encode()), kind) + payload.encode())
                    (size,) = struct.unpack("=6xI4x", await reader.readexactly(14))
                    return json.loads((await reader.readexactly(size)).decode(errors="replace"))
                finally:
                    writer.close()
        except (OSError, asyncio.IncompleteReadError):
            raise Refused("no_desktop", "sway does not answer; check SWAYSOCK") from None
