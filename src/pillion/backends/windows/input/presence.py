"""The person's keys and clicks, seen through low-level hooks: their activity, the stop key and the input guard.

Windows passes over a hook that doesn't answer within a second, so a stopped Pillion can't hold the desktop.
"""

import asyncio
import contextlib
import math
import time
from collections.abc import AsyncIterator, Callable
from ctypes import byref
from dataclasses import dataclass

from pillion.backends.model import GUARD_SECONDS, Window
from pillion.backends.protocols import GuardEnd
from pillion.backends.windows.input import injected
from pillion.backends.windows.input.injected import KeyEvent
from pillion.backends.windows.overlay import WinOverlay
from pillion.backends.windows.win32 import constants as c
from pillion.backends.windows.win32 import encoding, handles
from pillion.backends.windows.win32.api import HOOKPROC, KBDLLHOOKSTRUCT, LASTINPUTINFO, MSLLHOOKSTRUCT, api, sized
from pillion.backends.windows.win32.pump import Pump
from pillion.contract.errors import Failed, Refused
from pillion.input.geometry import Point
from pillion.input.keys import Chord, Modifier

_UNHOOK_SECONDS = 60.0
"""Every move of the mouse waits for its hook, so that hook is removed when no agent has acted for this long."""
_RENEW_SECONDS = 5.0
_RELEASES = (c.WM_LBUTTONUP, c.WM_RBUTTONUP, c.WM_MBUTTONUP, c.WM_XBUTTONUP)
_MODIFIERS: dict[int, Modifier] = {
    c.VK_LSHIFT: "shift", c.VK_RSHIFT: "shift", c.VK_LCONTROL: "ctrl", c.VK_RCONTROL: "ctrl",
    c.VK_LMENU: "alt", c.VK_RMENU: "alt", c.VK_LWIN: "super", c.VK_RWIN: "super",
}  # fmt: skip


@dataclass(frozen=True)
class _Guard:
    until: float
    broken: Callable[[GuardEnd], None]


class WinPresence:
    def __init__(self, pump: Pump, overlay: WinOverlay) -> None:
        self._pump, self._overlay, self._loop = pump, overlay, asyncio.get_running_loop()
        self._procedures = {c.WH_KEYBOARD_LL: HOOKPROC(self._on_key), c.WH_MOUSE_LL: HOOKPROC(self._on_mouse)}
        self._hooks: dict[int, int] = {}
        self._renewed = -math.inf
        self._unhook_timer: asyncio.TimerHandle | None = None
        self._activity: dict[int, float] = {}
        self._guards: list[_Guard] = []
        self._swallowed: set[int] = set()
        self._kept: list[KeyEvent] = []
        """The person's keys since a guard went up, which they get when its action has given the focus back."""
        self._kept_until = -math.inf
        self._stop: tuple[int, frozenset[Modifier], Callable[[], None]] | None = None
        self.switched_at = -math.inf
        """When the person last did what may change the foreground window: a click, Alt or the Windows key."""

    async def install_hooks(self) -> None:
        if time.monotonic() > self._renewed + _RENEW_SECONDS:
            self._renewed = time.monotonic()
            await self._pump.run(lambda: self._hook(*self._procedures))
            if self._unhook_timer:
                self._unhook_timer.cancel()
            self._unhook_timer = self._loop.call_later(
                _UNHOOK_SECONDS, self._pump.submit, lambda: self._unhook(c.WH_MOUSE_LL)
            )

    async def idle(self, window: Window) -> float:
        await self.install_hooks()
        return time.monotonic() - self._activity.get(handles.pid_of(window.id), -math.inf)

    @contextlib.asynccontextmanager
    async def guard(self, caption: str, broken: Callable[[GuardEnd], None]) -> AsyncIterator[None]:
        await self.install_hooks()
        if not all(self._hooks.get(kind) for kind in self._procedures):
            raise Refused("permission_missing", "Windows refused the input hooks that the guard needs")
        self._guards = [*self._guards, guard := _Guard(time.monotonic() + GUARD_SECONDS, broken)]
        self._kept_until = guard.until
        watchdog = self._loop.call_later(GUARD_SECONDS, self._pump.submit, lambda: self._end_guards("watchdog"))
        try:
            async with self._overlay.tinted(caption):
                yield
        finally:
            watchdog.cancel()
            self._guards = [other for other in self._guards if other is not guard]
            await asyncio.shield(self._pump.run(self._deliver_kept))

    def _deliver_kept(self) -> None:
        """On the hooks' own thread, so that no newer key gets ahead."""
        if self._kept and not self._guards:
            kept, self._kept = self._kept, []
            self._swallowed -= {event.key for event in kept}
            with contextlib.suppress(Refused, Failed):
                injected.replay(kept)

    async def on_stop_key(self, chord: Chord, pressed: Callable[[], None]) -> None:
        self._stop = *injected.stroke(chord, 0), pressed
        await self._pump.run(lambda: self._hook(c.WH_KEYBOARD_LL))

    def close(self) -> None:
        if self._unhook_timer:
            self._unhook_timer.cancel()
        self._pump.submit(lambda: self._unhook(*self._hooks))

    def _hook(self, *kinds: int) -> None:
        """Installs the hooks again each time, as Windows silently removes one that was slow."""
        if c.WH_MOUSE_LL in kinds and c.WH_MOUSE_LL not in self._hooks:
            # Clicks went unseen until now, so the last input of any kind counts for the app in front.
            api.GetLastInputInfo(byref(last := sized(LASTINPUTINFO)))
            age = (api.GetTickCount() - last.dwTime) % (1 << 32) / 1000
            self._activity[handles.pid_of(api.GetForegroundWindow())] = time.monotonic() - age
        for kind in kinds:
            self._unhook(kind)
            self._hooks[kind] = api.SetWindowsHookExW(kind, self._procedures[kind], api.GetModuleHandleW(None), 0)

    def _unhook(self, *kinds: int) -> None:
        for kind in kinds:
            if hook := self._hooks.pop(kind, 0):
                api.UnhookWindowsHookEx(hook)

    def _end_guards(self, cause: GuardEnd) -> None:
        guards, self._guards = self._guards, []
        self._pump.submit(self._overlay.hide_tint)
        for guard in guards:
            self._loop.call_soon_threadsafe(guard.broken, cause)

    def _is_guarding(self) -> bool:
        # The event loop's own timer is no use if that loop is blocked.
        if any(time.monotonic() > guard.until for guard in self._guards):
            self._end_guards("watchdog")
        return bool(self._guards)

    def _on_key(self, code: int, message: int, address: int) -> int:
        if code >= 0:
            event = KBDLLHOOKSTRUCT.from_address(address)
            is_up, is_extended = bool(event.flags & c.LLKHF_UP), bool(event.flags & c.LLKHF_EXTENDED)
            key = KeyEvent(event.vkCode, event.scanCode, is_up, is_extended)
            if event.dwExtraInfo != encoding.MARK and (self._swallows_release if is_up else self._swallows_press)(key):
                return 1
        return int(api.CallNextHookEx(None, code, message, address))

    def _swallows_release(self, event: KeyEvent) -> bool:
        """A key that was down before the guard must be seen to come up."""
        if event.key not in self._swallowed:
            return False
        self._swallowed.remove(event.key)
        if any(kept.key == event.key for kept in self._kept):
            self._kept.append(event)
        return True

    def _swallows_press(self, event: KeyEvent) -> bool:
        key, stopping = event.key, False
        if self._stop and (stopping := key == self._stop[0] and self._held_modifiers() == self._stop[1]):
            self._loop.call_soon_threadsafe(self._stop[2])
        is_ending = stopping or key == c.VK_ESCAPE
        if self._is_guarding() or (self._kept and time.monotonic() < self._kept_until):
            if api.GetAsyncKeyState(key) >= 0:
                self._swallowed.add(key)
                self._kept += [] if is_ending else [event]
            if is_ending:
                self._end_guards("escape")
            return True
        if key == c.VK_ESCAPE and key in self._swallowed:
            # The key that ended the guard is repeating.
            return True
        self._swallowed.discard(key)
        self._activity[handles.pid_of(api.GetForegroundWindow())] = time.monotonic()
        if _MODIFIERS.get(key) in ("alt", "super"):
            self.switched_at = time.monotonic()
        return False

    def _held_modifiers(self) -> frozenset[Modifier]:
        """Includes those that the guard has swallowed, which Windows doesn't know to be down."""
        return injected.held_modifiers() | {name for key, name in _MODIFIERS.items() if key in self._swallowed}

    def _on_mouse(self, code: int, message: int, address: int) -> int:
        if code >= 0 and message not in _RELEASES:
            event = MSLLHOOKSTRUCT.from_address(address)
            if event.dwExtraInfo != encoding.MARK:
                if self._is_guarding():
                    return 1
                if message != c.WM_MOUSEMOVE:
                    self.switched_at = time.monotonic()
                    self._activity[handles.pid_of(handles.root_at(Point(event.pt.x, event.pt.y)))] = self.switched_at
        return int(api.CallNextHookEx(None, code, message, address))
