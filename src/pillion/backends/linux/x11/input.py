"""Raw input, the person's presence and the overlay, as the runtime asks for them. The input server does the work."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from functools import cache
from typing import Literal

from PIL.Image import Image

from pillion.backends import artwork
from pillion.backends.linux.atspi.accessibility import Accessibility
from pillion.backends.linux.engines import Engine
from pillion.backends.linux.input_methods import InputMethods
from pillion.backends.linux.page_typing import type_in_bursts
from pillion.backends.linux.toolkits import Toolkits
from pillion.backends.linux.x11.capture import Capture
from pillion.backends.linux.x11.clipboard import Clipboard
from pillion.backends.linux.x11.input_server.input_client import InputClient
from pillion.backends.linux.x11.input_server.messages import Sprite, TargetWindow
from pillion.backends.model import GUARD_SECONDS, Unavailable, Window, after_typing
from pillion.backends.protocols import GuardEnd
from pillion.input.geometry import Point, Rect
from pillion.input.gestures import Drag, Gesture, Keys, Route, Text
from pillion.input.heard import Heard, Pressed
from pillion.input.keys import Chord, parse_chord

_KEY_NAMES = {"\n": "Return", "\t": "Tab"}
_FOCUS_TAKEN = "a window took the user's focus, which was given back"
_MENU_CLOSED = (
    "a menu of this window was closed, as it held the keyboard and mouse and the user needed them; "
    "use invoke_menu, set_value or a shortcut, or foreground=true if the user agrees"
)


def _sprite(image: Image) -> Sprite:
    solid = image.getchannel("A").point([0] * 128 + [1] * 128).tobytes()
    runs = [
        (run.start(), y, len(run[0]), 1)
        for y in range(image.height)
        for run in re.finditer(b"\x01+", solid[y * image.width : (y + 1) * image.width])
    ]
    return Sprite(*image.size, image.convert("RGBa").tobytes("raw", "BGRa"), runs)


@cache
def _cursor() -> Sprite:
    return _sprite(artwork.cursor())


def _refuse_if_converted(gesture: Gesture, engine: Engine) -> None:
    if isinstance(gesture, Keys) and engine.would_take(gesture.chord):
        raise Unavailable(f"the user's input method ({engine.name}) would take {gesture.chord}; use type_text or click")


class Input:
    def __init__(
        self,
        client: InputClient,
        capture: Capture,
        toolkits: Toolkits,
        methods: InputMethods,
        environ: Mapping[str, str],
    ) -> None:
        self._client, self._capture, self._toolkits, self._methods = client, capture, toolkits, methods
        self.clipboard = Clipboard(environ, toolkits)
        self._closed_menus: set[int] = set()
        self._took_focus: set[int | None] = set()
        client.handlers["menu_closed"] = self._closed_menus.add
        client.handlers["focus_taken"] = self._took_focus.update
        self._foreground_lock = asyncio.Lock()
        self._in_foreground: set[int] = set()

    async def routes(self, window: Window, gesture: Gesture) -> list[Route]:
        toolkit = self._target(window).toolkit
        if isinstance(gesture, Text) and (why := toolkit.why_not_text(gesture.text)):
            raise Unavailable(why)
        targeted = isinstance(gesture, toolkit.accepts_sent) and not (isinstance(gesture, Drag) and gesture.into)
        if window.hidden and not (targeted and isinstance(gesture, Keys | Text)):
            raise Unavailable(f"the window is {window.hidden}, where this input can't reach it")
        meets_engine = isinstance(gesture, Keys | Text) and not self._bypasses_engine(window, gesture)
        if meets_engine and (engine := await self._methods.engine()):
            _refuse_if_converted(gesture, engine)
            # Text is then pasted, which borrows the clipboard.
            targeted = targeted and isinstance(gesture, Keys)
        return ["targeted"] if targeted else ["borrowed"]

    async def send(self, window: Window, gesture: Gesture, route: Route) -> None:
        engine = await self.update_engine()
        if engine is None or not isinstance(gesture, Keys | Text):
            await self._send(window, gesture, route)
        elif route == "targeted" and self._bypasses_engine(window, gesture):
            await self._send(window, gesture, route, focused=False)
        elif isinstance(gesture, Keys):
            _refuse_if_converted(gesture, engine)
            await self._send(window, gesture, route)
        elif route == "targeted":
            raise Unavailable(f"the input method ({engine.name}) would convert the keys")
        else:
            await self._paste_lines(window, gesture.text, route)

    async def blur(self, window: Window) -> None:
        target = self._target(window)
        if window.id in self._in_foreground or Keys not in target.toolkit.accepts_sent:
            raise Unavailable("the window would not believe that it has lost the focus")
        await self.update_engine()
        await self._client.call("blur", target)

    async def update_engine(self) -> Engine | None:
        """Tells the input server which engine is on, as the person may switch at any time."""
        engine = await self._methods.engine()
        self._client.notify("input_method", engine)
        return engine

    @asynccontextmanager
    async def between_words(self, window: Window) -> AsyncIterator[None]:
        """Surrounds a semantic operation that may move the app's focus, and with it the input method's."""
        is_needed = window.id not in self._in_foreground and await self.update_engine()
        async with self._client.context("between_words", self._target(window)) if is_needed else nullcontext():
            yield

    def lend_focus(self, window: Window) -> AbstractAsyncContextManager[None]:
        """Surrounds a request for an element's focus."""
        target = self._target(window)
        is_needed = target.toolkit.takes_real_focus and window.id not in self._in_foreground
        return self._client.context("lend_focus", target) if is_needed else nullcontext()

    def notices(self, window: Window) -> list[str]:
        notices = [_MENU_CLOSED] if window.id in self._closed_menus else []
        if window.app.pid in self._took_focus:
            notices.append(_FOCUS_TAKEN)
        self._closed_menus.discard(window.id)
        self._took_focus.discard(window.app.pid)
        return notices

    @asynccontextmanager
    async def attend(self, window: Window, *, foreground: bool) -> AsyncIterator[None]:
        await self._capture.prepare(window)
        await self.update_engine()
        async with (
            self._foreground_lock if foreground else nullcontext(),
            self._client.context("foreground" if foreground else "background", self._target(window)),
        ):
            if foreground:
                self._in_foreground.add(window.id)
            try:
                yield
            finally:
                self._in_foreground.discard(window.id)

    def shield(self, window: Window) -> AbstractAsyncContextManager[None]:
        """Surrounds a semantic action that may open a menu."""
        return (
            nullcontext() if window.id in self._in_foreground else self._client.context("shield", self._target(window))
        )

    def borrow(self, window: Window) -> AbstractAsyncContextManager[None]:
        raise Unavailable("on X11, no operation needs an active app")

    async def shortcut(self, window: Window, purpose: Literal["paste", "select_all"]) -> Chord:
        toolkit = self._target(window).toolkit.for_app(window.app.id)
        if chord := toolkit.paste if purpose == "paste" else toolkit.select_all:
            return parse_chord(chord)
        raise Unavailable("this app has no key that selects all of a field; use type_text")

    def _bypasses_engine(self, window: Window, gesture: Gesture) -> bool:
        if window.active or self._methods.other:
            return False
        return isinstance(gesture, self._target(window).toolkit.accepts_unfocused)

    async def _send(self, window: Window, gesture: Gesture, route: Route, *, focused: bool = True) -> None:
        target = self._target(window)

        async def send(part: Gesture) -> None:
            await self._client.call("send", target, part, route, focused)

        if isinstance(gesture, Text) and target.toolkit.web:
            await type_in_bursts(gesture.text, window.app.pid, send)
        else:
            await send(gesture)

    async def _paste_lines(self, window: Window, text: str, route: Route) -> None:
        """An engine converts the keys of text, and lets the paste shortcut, Return and Tab through."""
        if route != "foreground" and Keys in self._target(window).toolkit.accepts_sent:
            route = "targeted"
        paste, typed = Keys(await self.shortcut(window, "paste")), 0
        for part in filter(None, re.split(r"([\n\t])", text)):
            with after_typing(typed):
                if part in _KEY_NAMES:
                    await self._send(window, Keys(Chord(_KEY_NAMES[part])), route)
                else:
                    async with self.clipboard.lend(window, part, None) as fetched:
                        await self._send(window, paste, route)
                        await fetched()
            typed += len(part)

    def _target(self, window: Window) -> TargetWindow:
        return TargetWindow(window.id, self._toolkits.of(window.id, window.app.pid))


class Presence:
    def __init__(self, client: InputClient, update_engine: Callable[[], Awaitable[object]]) -> None:
        self._client, self._update_engine = client, update_engine
        self._guarding = asyncio.Lock()

    async def idle(self, window: Window) -> float:
        return float(await self._client.call("idle", window.id))

    @asynccontextmanager
    async def guard(self, caption: str, broken: Callable[[GuardEnd], None]) -> AsyncIterator[None]:
        async def draw() -> None:
            frames: list[Sprite] = []
            while len(frames) < artwork.PULSE_FRAMES:
                frames.append(await asyncio.to_thread(lambda: _sprite(artwork.pill(caption, len(frames)))))
                if len(frames) in (1, artwork.PULSE_FRAMES):
                    self._client.notify("pill", frames)

        async with self._guarding:
            self._client.handlers["guard_broken"] = broken
            await self._update_engine()
            async with self._client.context("guard", artwork.TINT, GUARD_SECONDS):
                drawing = asyncio.create_task(draw())
                try:
                    yield
                finally:
                    drawing.cancel()

    async def on_stop_key(self, chord: Chord, pressed: Callable[[], None]) -> None:
        self._client.handlers["stop_key"] = pressed
        self._client.setup_calls.append(("stop_key", (chord,)))
        self._client.notify("stop_key", chord)


class Listener:
    def __init__(self, client: InputClient, accessibility: Accessibility) -> None:
        self._client, self._accessibility = client, accessibility

    def listen(self, window: Window, stop_key: str, hear: Callable[[Heard], None]) -> AbstractAsyncContextManager[None]:
        self._client.handlers["heard"] = hear
        pill = artwork.pill(f"Pillion records {window.app.name}", key=stop_key, purpose="to stop")
        return self._client.context("listening", window.id, _sprite(pill))

    async def places(self, window: Window, refs: Sequence[Hashable]) -> list[Rect | None]:
        return await self._accessibility.places(window, refs)

    def let_through(self, press: Pressed) -> None:
        self._client.notify("let_through", press.time)


class Overlay:
    def __init__(self, client: InputClient) -> None:
        self._client = client

    def point(self, window: Window, at: Point) -> None:
        corner = Point(at.x - artwork.CURSOR_TIP[0], at.y - artwork.CURSOR_TIP[1])
        self._client.notify("point", window.id, corner, _cursor(), artwork.CURSOR_SECONDS)
