"""Chooses between Wayland and X11, and puts the X11 backend together."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from functools import partial

from pillion.backends.linux import login
from pillion.backends.linux.apps import Catalog, Launcher
from pillion.backends.linux.atspi.accessibility import Accessibility
from pillion.backends.linux.atspi.bus import Bus
from pillion.backends.linux.atspi.focus_events import hearing_focus
from pillion.backends.linux.input_methods import InputMethods
from pillion.backends.linux.toolkits import Toolkits
from pillion.backends.linux.translations import translations
from pillion.backends.linux.x11.capture import Capture
from pillion.backends.linux.x11.copies import Copies
from pillion.backends.linux.x11.display_thread import DisplayThread
from pillion.backends.linux.x11.input import Input, Listener, Overlay, Presence
from pillion.backends.linux.x11.input_server.input_client import InputClient
from pillion.backends.linux.x11.windows import Windows
from pillion.backends.model import App, Focus, InsertText, Operation, ScrollPages, SetValue, Window
from pillion.backends.protocols import Backend


@asynccontextmanager
async def open_backend(environ: Mapping[str, str]) -> AsyncIterator[Backend]:
    environ = await asyncio.to_thread(login.completed, environ)
    if login.is_wayland(environ):
        from pillion.backends.linux.wayland import backend as wayland

        opening = wayland.open_backend(environ)
    else:
        opening = _open_x11(environ)
    async with opening as backend:
        yield backend


@asynccontextmanager
async def _open_x11(environ: Mapping[str, str]) -> AsyncIterator[Backend]:
    async with AsyncExitStack() as stack:
        thread, client, bus = DisplayThread(environ), InputClient(environ), Bus(environ)
        stack.callback(thread.close)
        stack.callback(bus.close)
        stack.push_async_callback(client.close)
        catalog, toolkits = Catalog(environ), Toolkits()
        windows, capture = Windows(thread, catalog, client), Capture(thread)
        await windows.screen()
        await client.start()
        stack.callback((methods := InputMethods(environ)).close)
        raw = Input(client, capture, toolkits, methods, environ)
        stack.callback(raw.clipboard.close)
        stack.callback((copies := Copies(environ, raw.clipboard, toolkits)).close)

        class X11Accessibility(Accessibility):
            async def apply(self, window: Window, operation: Operation) -> None:
                keeps_focus = isinstance(operation, SetValue | InsertText | ScrollPages)
                async with (
                    nullcontext() if keeps_focus else raw.between_words(window),
                    raw.lend_focus(window) if isinstance(operation, Focus) else nullcontext(),
                ):
                    await super().apply(window, operation)

        async def before_launch(app: App) -> None:
            await bus.turn_on()
            await client.call("launching", [window.id for window in await windows.all() if window.app.id == app.id])

        accessibility = X11Accessibility(bus, toolkits, popups=windows.popups, shield=raw.shield, wake=capture.prepare)
        yield Backend(
            "X11",
            windows,
            capture,
            raw,
            accessibility,
            clipboard=raw.clipboard,
            launcher=Launcher(environ, catalog, before_launch),
            presence=Presence(client, raw.update_engine),
            overlay=Overlay(client),
            copies=copies,
            listener=Listener(client, accessibility),
            drops_under_cover=True,
            notices=raw.notices,
            blur=raw.blur,
            hear_focus=partial(hearing_focus, bus),
            toolkit=toolkits.name_of,
            translations=translations,
        )
