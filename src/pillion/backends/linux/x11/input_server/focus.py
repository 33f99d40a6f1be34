"""Keeps the person's focus and window order while an app opens dialogs or activates itself.

Handing the focus back afterwards would lose the keys typed in between. So each window that might take it has
a passive grab on every key: a key that comes there freezes the keyboard, the focus goes home, and the key is
replayed. While nobody takes the focus, none of this touches the person's typing.

Some seconds after an action its app falls dormant, and costs nothing. A window that comes of it, however late, wakes it
again. It is forgotten when the person turns to it.
"""

import asyncio
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from xcffib import xproto

from pillion.backends.linux.x11.display import KEYBOARD, DeviceEvent, XError
from pillion.backends.linux.x11.input_server.accents import Accents
from pillion.backends.linux.x11.input_server.attribution import Attribution, TrackedApp
from pillion.backends.linux.x11.input_server.connection import AsyncDisplay
from pillion.backends.linux.x11.input_server.devices import KEY_PRESS, RAW_BUTTON_PRESS, XTEST_DEVICES, Devices
from pillion.backends.linux.x11.input_server.hold import Hold
from pillion.backends.linux.x11.input_server.lineage import Cause, lineage_of, now
from pillion.backends.linux.x11.input_server.window_manager import OWN_REQUEST, PAGER, activate, restack_all

_SWITCH_SECONDS = 1.0
"""Seconds after a click or a window-switching key, in which a change of focus is the person's own."""
_MAX_CORRECTIONS = 40
_WOKEN_SECONDS = 5.0
_MAX_DORMANT = 32


class FocusRestorer:
    def __init__(
        self, display: AsyncDisplay, devices: Devices, hold: Hold, taken: Callable[[set[int | None]], None]
    ) -> None:
        """`taken` is told which processes had a part in taking the focus."""
        self._display, self._devices, self._taken = display, devices, taken
        self._tracked: list[TrackedApp] = []
        self._dormant: list[TrackedApp] = []
        self._grabbed_early: set[int] = set()
        """The new windows whose keys are grabbed while it is not yet known whose they are."""
        self._saved_focus = 0
        self._is_moving = False
        self.attribution = Attribution(display, lambda: display.pid(self._saved_focus))
        self._switching_until = 0.0
        self._switching_from: int | None = None
        self._check: asyncio.TimerHandle | None = None
        self._armed = ExitStack()
        self.accents = Accents(display, devices, hold)
        self.guarded = False
        self.order_to_restore: list[int] | None = None
        """The person's order of windows, while a `foreground` action has changed it."""
        devices.return_focus = self._correct_focus
        display.on_creation = self._grab_at_once
        display.listeners.append(self._on_event)

    def track(self, windows: list[int], *, launch: bool = False) -> TrackedApp:
        display = self._display
        self._correct()
        pids = {display.pid(window) for window in windows}
        programs = {process.program for pid in pids for process in lineage_of(pid)[:1]}
        app = TrackedApp(Cause(pids, programs, starter=os.getppid() if launch else None), launch)
        if not self._is_moving:
            focus = display.focus()
            self._saved_focus = self._saved_focus if self._tracked and self._is_stolen(focus) else focus
        saved = display.managed(self._saved_focus)
        if saved is None or display.pid(saved) in pids:
            # Nobody is at work elsewhere, so the app may do with the focus as it likes.
            return app
        for earlier in [*self._tracked, *self._dormant]:
            if pids and pids <= earlier.pids and not earlier.launch:
                app.grabbed |= earlier.grabbed
                app.cause.pids |= earlier.pids
                # What the earlier action started may still be loading.
                app.cause.began = earlier.cause.began if earlier in self._tracked else app.cause.began
                (self._tracked if earlier in self._tracked else self._dormant).remove(earlier)
        self._wake(app, windows)
        return app

    def expire_after(self, app: TrackedApp, seconds: float) -> None:
        app.until, app.cause.ended = time.monotonic() + seconds, now()
        self._correct()

    def before_step(self) -> None:
        """An app may take the focus at each step. Only one that goes on doing so by itself is left to have it."""
        for app in self._tracked:
            app.corrections = 0

    def has_order_back(self) -> bool:
        """False while a window that has risen is on its way down again."""
        order = list(self._display.stacking())
        return not any(self._risen(app, order) for app in self._tracked)

    def give_way_to(self, window: int) -> None:
        """The window is to have the focus."""
        pid = self._display.pid(window)
        for app in [app for app in self._tracked if self.attribution.belongs_to(window, app)]:
            self._fall_dormant(app)
        for app in [app for app in self._dormant if pid in app.pids]:
            self._forget(app)

    @contextmanager
    def moving_to(self, focus: int) -> Iterator[None]:
        """While Pillion itself moves the focus. If an app takes it meanwhile, it goes to where it was bound."""
        self._saved_focus, self._is_moving = focus, True
        try:
            yield
        finally:
            self._is_moving = False
            reached = self._display.focus()
            if self._display.managed(reached) == self._display.managed(focus):
                self._follow_person(reached)

    def person_focus(self) -> int:
        focus = self._display.focus()
        return self._saved_focus if self._tracked and not self._switching and self._is_stolen(focus) else focus

    def person_may_switch(self) -> None:
        self._switching_until = time.monotonic() + _SWITCH_SECONDS
        self._switching_from = self._display.managed(self._saved_focus if self._tracked else self._display.focus())

    @property
    def _switching(self) -> bool:
        """Whether they have set out to switch windows, and not yet settled in another."""
        in_time = time.monotonic() < self._switching_until
        return in_time and self._display.managed(self._saved_focus) == self._switching_from

    def _may_be_switch(self, event: Any) -> bool:
        """A click, or a request for a window such as a task bar makes."""
        if isinstance(event, DeviceEvent):
            return event.kind == RAW_BUTTON_PRESS
        if isinstance(event, xproto.ClientMessageEvent) and event.type == self._display.atom("_NET_ACTIVE_WINDOW"):
            return bool(event.data.data32[0] == PAGER and event.data.data32[4] != OWN_REQUEST)
        return False

    def _unless_overtaken(self, correct: Callable[[], None]) -> None:
        """A correction would undo a switch of the person's that is still unread. It waits for the next check then."""
        display = self._display
        with display.watchdog.armed(), display.server_grabbed():
            if not display.has_event(self._may_be_switch):
                correct()

    def _on_event(self, event: Any) -> None:
        display = self._display
        if self._tracked and self._may_be_switch(event):
            self._schedule_check(0)
        if isinstance(event, DeviceEvent) and (event.kind, event.device) == (KEY_PRESS, KEYBOARD):
            if not (display.injected and event.source in XTEST_DEVICES):
                with display.watchdog.armed(), display.server_grabbed():
                    try:
                        self._correct_focus()
                    finally:
                        self._devices.replay(KEYBOARD)
        elif isinstance(event, xproto.CreateNotifyEvent) and not event.override_redirect:
            self._on_creation(event.window)
        elif not (self._tracked or self._dormant):
            return
        elif isinstance(event, xproto.ReparentNotifyEvent | xproto.MapNotifyEvent):
            if not event.override_redirect:
                self._on_showing(event.window)
        elif isinstance(event, xproto.ClientMessageEvent) and event.type == display.atom("_NET_ACTIVE_WINDOW"):
            self._on_activation(event.window, event.data.data32[0], is_ours=event.data.data32[4] == OWN_REQUEST)
        elif self._may_move_focus(event):
            self._schedule_check(0)

    def _may_move_focus(self, event: Any) -> bool:
        if isinstance(event, xproto.PropertyNotifyEvent):
            return bool(event.atom == self._display.atom("_NET_ACTIVE_WINDOW"))
        return bool(self._tracked) and isinstance(event, xproto.ConfigureNotifyEvent | xproto.FocusInEvent)

    def _grab_at_once(self, window: int) -> None:
        """Finding out whose a new window is may take longer than the window takes to get the focus."""
        if self._tracked or self._dormant:
            self._grabbed_early.add(window)
            self._devices.grab_keys_in(window)
            self._display.connection.flush()

    def _on_creation(self, window: int) -> None:
        for app in self._tracked:
            # A portal's dialog is of another process, and names its owner only just before it takes the focus.
            self._grab(app, window)
        self._wake_cause_of(window, is_new=True)
        if window in self._grabbed_early and all(window not in app.grabbed for app in self._tracked):
            self._devices.ungrab_keys_in(window)
        self._grabbed_early.discard(window)

    def _on_showing(self, window: int) -> None:
        self._wake_cause_of(window, is_new=True)
        if self._tracked:
            self._schedule_check(0)

    def _on_activation(self, window: int, source: int, *, is_ours: bool) -> None:
        if is_ours:
            return
        if source == PAGER:
            self.attribution.note_command()
            if any(self.attribution.belongs_to(window, app) for app in self._tracked):
                self.person_may_switch()
            return
        self._wake_cause_of(window, is_new=False)
        is_accounted_for = any(self._display.pid(window) in app.pids for app in self._tracked)
        if self._tracked and not is_accounted_for and self.attribution.is_unasked(window):
            self._tracked[-1].adopted.add(window)
            self._grab(self._tracked[-1], window)

    def _wake_cause_of(self, window: int, *, is_new: bool) -> None:
        display = self._display
        if not self._dormant or self._switching or display.managed(self._saved_focus) is None:
            return
        for app in self._dormant:
            if self.attribution.comes_of(window, app):
                self._dormant.remove(app)
                app.until, app.corrections = time.monotonic() + _WOKEN_SECONDS, 0
                self._wake(app, [])
                app.known -= {window} if is_new else set()
                self._grab(app, window)
                return

    def _wake(self, app: TrackedApp, windows: list[int]) -> None:
        display = self._display
        order, saved = display.window_order(), display.managed(self._saved_focus)
        app.known, app.above = set(order), []
        if self.order_to_restore:
            order, saved = self.order_to_restore, self.order_to_restore[-1]
        if saved in order:
            start = max((order.index(window) for window in windows if window in order), default=order.index(saved))
            # Another app's window that has risen is on its way down, perhaps to below this one.
            risen = {window for other in self._tracked for window in self._risen(other, order)}
            higher = [window for window in order[start:] if window not in risen]
            app.above = [window for window in higher if display.pid(window) not in app.pids]
        if not self._tracked:
            self._armed.close()
            self._armed.enter_context(display.watchdog.armed())
            self._armed.enter_context(self.accents.kept_whole())
        self._tracked.append(app)
        unmapped = [top for top in display.children(display.root) if any(display.same_client(top, w) for w in windows)]
        for window in [*unmapped, *(window for window in order if display.pid(window) in app.pids)]:
            self._grab(app, window)
        self._schedule_check(0.5)

    def _schedule_check(self, seconds: float) -> None:
        def check() -> None:
            with suppress(XError):
                self._correct()
            if self._tracked:
                self._schedule_check(0.5)
            self._display.dispatch()

        if self._check:
            self._check.cancel()
        self._check = asyncio.get_running_loop().call_later(seconds, check)

    def _is_stolen(self, focus: int) -> bool:
        if focus == self._saved_focus:
            return False
        window = self._display.managed(focus) or next(iter(self._display.ancestry(focus)), None)
        return window is None or any(self.attribution.belongs_to(window, app) for app in self._tracked)

    def _correct(self) -> None:
        for app in list(self._tracked):
            if time.monotonic() > app.until or app.corrections > _MAX_CORRECTIONS:
                self._fall_dormant(app)
        if self._tracked:
            if self._display.focus() != self._saved_focus:
                self._unless_overtaken(self._correct_focus)
        elif self._dormant and not self._is_moving:
            self._follow_person(self._display.focus())
        if self._tracked and self.order_to_restore is None:
            # Reading it takes many round trips, during which the person's held keys wait.
            order = list(self._display.stacking())
            for app in self._tracked:
                order = self._correct_order(app, order)

    def _correct_focus(self) -> None:
        display = self._display
        focus, saved = display.focus(), display.managed(self._saved_focus)
        if not self._tracked or focus == self._saved_focus or display.focus_is_borrowed:
            return
        is_stolen, can_return = self._is_stolen(focus), saved is not None and display.viewable(self._saved_focus)
        if self._is_moving and not (is_stolen and can_return):
            return
        if not is_stolen:
            if (window := display.managed(focus)) and window != saved and self.order_to_restore is None:
                for app in self._tracked:
                    app.above = [*(other for other in app.above if other != window), window]
            self._follow_person(focus)
        elif self._switching or saved is None or not can_return:
            self.give_way_to(display.managed(focus) or focus)
            self._follow_person(focus)
        else:
            display.core.SetInputFocus(xproto.InputFocus.Parent, self._saved_focus, 0)
            activate(display, saved)
            display.focus_returned_at = time.monotonic()
            for app in self._tracked:
                app.corrections += 1
            if window := display.managed(focus):
                causes = [app for app in self._tracked if self.attribution.belongs_to(window, app)]
                self._taken({display.pid(window)}.union(*(app.pids for app in causes)))

    def _follow_person(self, focus: int) -> None:
        if self._display.managed(focus):
            self._saved_focus, pid = focus, self._display.pid(focus)
            for app in [app for app in self._dormant if pid in app.pids]:
                self._forget(app)

    def _correct_order(self, app: TrackedApp, order: list[int]) -> list[int]:
        """Gives the order that was asked for. A new read might still find the old one, or one in between."""
        for window in order:
            if window not in app.known and self.attribution.belongs_to(window, app):
                self._grab(app, window)
        if not (risen := self._risen(app, order)):
            return order
        lowest = next(window for window in order if window in app.above)
        wanted = [*order[: order.index(lowest)], *risen, lowest]
        self._unless_overtaken(lambda: restack_all(self._display, wanted))
        app.corrections += 1
        return [*wanted, *(window for window in order if window not in wanted)]

    def _risen(self, app: TrackedApp, order: list[int]) -> list[int]:
        above = [window for window in order if window in app.above]
        if not above or self._switching:
            return []
        # Lower down, the order may be in the middle of another correction.
        saved = self._display.managed(self._saved_focus)
        mark = saved if saved in above else above[0]
        return [own for own in order[order.index(mark) :] if own not in above and self.attribution.belongs_to(own, app)]

    def _grab(self, app: TrackedApp, window: int) -> None:
        if window not in app.grabbed:
            app.grabbed.add(window)
            self._display.core.ChangeWindowAttributes(window, xproto.CW.EventMask, [xproto.EventMask.FocusChange])
            if window not in self._grabbed_early:
                self._devices.grab_keys_in(window)

    def _fall_dormant(self, app: TrackedApp) -> None:
        display = self._display
        self._tracked.remove(app)
        self._dormant.append(app)
        app.launch, app.cause.ended = False, min(app.cause.ended, now())
        # A launch adopts every new window, without asking where it comes from.
        app.pids.update(pid for pid in map(display.pid, app.adopted) if app.cause.led_to(lineage_of(pid), (), None))
        app.adopted.clear()
        # A dialog that was made beforehand takes the focus too soon after it is shown to be grabbed only then.
        hidden = set(display.children(display.root)).intersection(app.grabbed)
        self._ungrab(app, app.grabbed - {window for window in hidden if display.pid(window) in app.pids})
        if len(self._dormant) > _MAX_DORMANT:
            self._forget(self._dormant[0])
        if not self._tracked:
            self._armed.close()

    def _forget(self, app: TrackedApp) -> None:
        self._dormant.remove(app)
        self._ungrab(app, set(app.grabbed))

    def _ungrab(self, app: TrackedApp, windows: set[int]) -> None:
        app.grabbed -= windows
        for window in windows.difference(*(other.grabbed for other in (*self._tracked, *self._dormant))):
            self._devices.ungrab_keys_in(window)
            self._display.core.ChangeWindowAttributes(window, xproto.CW.EventMask, [0])
