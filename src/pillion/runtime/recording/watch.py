"""Watches one app while a person works in it, and feeds what is heard and seen to a `Demonstration`."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress

from pillion.backends.model import Unavailable, Window
from pillion.backends.protocols import Listener
from pillion.contract.errors import PillionError, Refused
from pillion.input.geometry import ImageSpace
from pillion.input.heard import HOLD_SECONDS, Character, Command, Dragged, Heard, Pressed
from pillion.input.keys import Chord, parse_chord
from pillion.runtime import pause
from pillion.runtime.call import Call
from pillion.runtime.patches import patch_at
from pillion.runtime.recording import clicks, keys
from pillion.runtime.recording.clicks import Hit
from pillion.runtime.recording.demonstration import Demonstration
from pillion.runtime.recording.glance import LAG_SECONDS, Glance
from pillion.runtime.recording.looking import element_at, entry_at, glance_at, placed_at
from pillion.runtime.recording.passwords import without_passwords
from pillion.runtime.records.trace import UNDESCRIBED, RecordedStep
from pillion.runtime.targets.scenes import family_of
from pillion.runtime.targets.windows import find_window
from pillion.runtime.vault.vault import Vault

Read = Callable[[Callable[[Call], Awaitable[None]]], Awaitable[None]]
"""Runs a reader as one call. Raises its refusal."""

_CALL_SECONDS = 20.0
_BUSY_GAP, _IDLE_GAP = 0.02, 0.4
_BUSY_SECONDS = 3.0
"""For so long after an input, the app is looked at often."""
_TYPING_SECONDS = 0.25
_SETTLED_SECONDS = 1.0


class Watch:
    """Owns one recording: the inputs that have not been handled yet, and the windows that have been seen."""

    def __init__(self, read: Read, app: str | None, window_id: int | None) -> None:
        self._read, self._app, self._window_id = read, app, window_id
        self._heard = deque[Heard]()
        self._wake = asyncio.Event()
        self._windows: dict[int, Window] = {}
        self._last_input = self._scene_at = 0.0
        self._press: tuple[Pressed, Hit] | None = None
        self._looking: asyncio.Timeout | None = None
        self._is_stopped = False
        self._stop_chord: Chord | None = None
        self._scope = AsyncExitStack()
        self._listener: Listener
        self._vault: Vault
        self._demonstration: Demonstration
        self.interruption = ""
        """Why it ended, if the person didn't end it."""

    def stop(self) -> None:
        self._is_stopped = True
        self._wake.set()

    async def run(self, on_start: Callable[[Window], None]) -> list[RecordedStep]:
        """Refuses if it can't start. After that, whatever ends it, the steps so far are given."""
        async with self._scope:
            await self._read(self._start)
            on_start(self._demonstration.glance.window)
            try:
                while not self._is_over:
                    await self._read(self._watch)
            except PillionError as error:
                self.interruption = error.message
        steps = self._demonstration.finish(time.monotonic())
        return await without_passwords(steps, self._demonstration.passwords, self._vault)

    @property
    def _is_over(self) -> bool:
        """The effect of the last input is still looked at."""
        return self._is_stopped and not self._heard and self._scene_at > self._last_input + _SETTLED_SECONDS

    async def _start(self, call: Call) -> None:
        window, _ = await find_window(call, self._app, self._window_id)
        if call.backend.listener is None:
            advice = "it works on X11, and on Linux on the desktop of `pillion desktop`, with --desktop shared"
            raise Refused("unsupported", f"a {call.backend.name} desktop can't be recorded; {advice}")
        self._listener, self._vault = call.backend.listener, call.vault
        self._windows[window.id] = window
        self._demonstration = Demonstration(await glance_at(call, window, with_scene=True))
        stop_key = call.settings.stop_key
        if stop_key and call.backend.presence:
            self._stop_chord = parse_chord(stop_key)
            await call.backend.presence.on_stop_key(self._stop_chord, self.stop)
        await self._scope.enter_async_context(self._listener.listen(window, stop_key or "Ctrl+C", self._hear))

    def _hear(self, heard: Heard) -> None:
        if self._is_stopped or (isinstance(heard, Command) and heard.chord == self._stop_chord):
            self._let_through(heard)
            return
        self._heard.append(heard)
        if self._looking and isinstance(heard, Pressed) and heard.is_held and not self._looking.expired():
            self._looking.reschedule(0)
        self._wake.set()

    def _let_through(self, heard: Heard) -> None:
        if isinstance(heard, Pressed) and heard.is_held:
            self._listener.let_through(heard)

    async def _watch(self, call: Call) -> None:
        end = time.monotonic() + _CALL_SECONDS
        while time.monotonic() < end and not self._is_over:
            if not self._is_stopped:
                pause.refuse_if_paused()
            self._wake.clear()
            if self._heard:
                await self._handle(call, self._heard.popleft())
                continue
            await self._look_until_held(call)
            is_busy = time.monotonic() < self._last_input + _BUSY_SECONDS or self._demonstration.glance.has_open_menu
            with suppress(TimeoutError):
                async with asyncio.timeout(_BUSY_GAP if is_busy else _IDLE_GAP):
                    await self._wake.wait()

    async def _look_until_held(self, call: Call) -> None:
        """The person waits while a press is held, so no other look goes on then."""
        with suppress(TimeoutError):
            async with asyncio.timeout(None) as self._looking:
                try:
                    glance = await self._look(call)
                finally:
                    self._looking = None
            self._scene_at = glance.began if glance.scene else self._scene_at
            # It may show the effects of what was heard meanwhile. Of a key, that is no harm.
            while self._heard and not isinstance(self._heard[0], Pressed):
                await self._handle(call, self._heard.popleft())
            if not self._heard or self._heard[0].time > glance.ended:
                self._demonstration.see(glance)

    async def _look(self, call: Call) -> Glance:
        demonstration = self._demonstration
        window = await self._window_in_use(call)
        has_run = bool(demonstration.edits.run or demonstration.entries.run)
        is_typing = has_run and time.monotonic() < self._last_input + _TYPING_SECONDS
        is_quick = (is_typing or demonstration.glance.has_open_menu) and not self._is_stopped
        return await glance_at(call, window, with_scene=not is_quick)

    async def _window_in_use(self, call: Call) -> Window:
        last = self._demonstration.glance.window
        family = family_of(last, await call.windows())
        self._windows |= family
        if not family:
            self.stop()
        active = next((window for window in family.values() if window.active), None)
        return active or family.get(last.id) or next(iter(family.values()), last)

    async def _handle(self, call: Call, heard: Heard) -> None:
        demonstration = self._demonstration
        try:
            if isinstance(heard, Pressed) or heard.window not in self._windows:
                await self._window_in_use(call)
            window = self._windows.get(heard.window)
            hit = await self._hit(call, heard, window) if isinstance(heard, Pressed) and window else Hit()
        finally:
            self._let_through(heard)
        if demonstration.choice and demonstration.choice.glance.window.id != heard.window:
            demonstration.end_file_dialog()
        if window is None:
            demonstration.add(
                heard.time, demonstration.glance.window, UNDESCRIBED, what="input in a window that was not seen"
            )
        else:
            self._interpret(heard, window, hit)
        self._last_input = demonstration.deeds.last_input = heard.time

    def _interpret(self, heard: Heard, window: Window, hit: Hit) -> None:
        demonstration = self._demonstration
        if demonstration.glance.window.id != window.id and not isinstance(heard, Dragged):
            demonstration.see(Glance(0, 0, window, []))
        if isinstance(heard, Pressed):
            self._press = heard, hit
            clicks.on_press(demonstration, heard, window, hit)
        elif isinstance(heard, Dragged) and self._press:
            clicks.on_drag(demonstration, heard, *self._press, heard.at and placed_at(demonstration.glance, heard.at))
        elif isinstance(heard, Character):
            keys.on_character(demonstration, heard, window)
        elif isinstance(heard, Command):
            keys.on_command(demonstration, heard, window)
        elif not isinstance(heard, Dragged):
            keys.on_repeat(demonstration, heard, window)

    async def _hit(self, call: Call, press: Pressed, window: Window) -> Hit:
        demonstration = self._demonstration
        if press.count > 1 and self._press:
            return self._press[1]
        if press.at is None:
            return Hit()
        if not press.is_held:
            glance = demonstration.glance
            is_wheel = press.button == "wheel"
            return Hit(
                placed_at(glance, press.at) if is_wheel else entry_at(glance, press.at, is_in_popup=press.is_in_popup)
            )
        if demonstration.edits:
            await asyncio.sleep(self._last_input + LAG_SECONDS - time.monotonic())
        has_scene = demonstration.deeds.has_scene(
            window.id, since=max(self._last_input + _SETTLED_SECONDS, press.time - _SETTLED_SECONDS)
        )
        glance = await glance_at(call, window, with_scene=not has_scene)
        hit = Hit(await element_at(call, glance, press.at))
        with suppress(Unavailable):
            if not (hit.node and hit.node.is_control):
                picture = await call.backend.capture.window(window)
                space = ImageSpace.fitting(window.bounds, window.scale, call.settings.max_pixels)
                hit = Hit(hit.item, space.to_pixel(press.at), patch_at(picture, press.at))
        if time.monotonic() > press.time + HOLD_SECONDS:
            # The app has got the press meanwhile, so what was seen may be its effect.
            return Hit()
        demonstration.see(glance)
        return hit
