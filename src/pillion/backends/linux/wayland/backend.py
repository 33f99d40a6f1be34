"""Puts the Wayland backend together, for whichever compositor this is."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from pillion.backends import protocols
from pillion.backends.linux.apps import Catalog, Launcher
from pillion.backends.linux.input_methods import InputMethods
from pillion.backends.linux.session_bus import SessionBus
from pillion.backends.linux.toolkits import Toolkits
from pillion.backends.linux.wayland import sway
from pillion.backends.linux.wayland.accessibility import WaylandAccessibility
from pillion.backends.linux.wayland.clipboard import BridgedClipboard, Clipboard
from pillion.backends.linux.wayland.clipboard_server import MANAGERS
from pillion.backends.linux.wayland.compositor import Compositor
from pillion.backends.linux.wayland.focus import FocusManager
from pillion.backends.linux.wayland.generic import AppBus, Generic
from pillion.backends.linux.wayland.gnome import EXTENSION, Gnome
from pillion.backends.linux.wayland.input import Input
from pillion.backends.linux.wayland.kwin import KWIN, KWin
from pillion.backends.linux.wayland.presence import Overlay, Presence
from pillion.backends.linux.wayland.scripted import Scripted
from pillion.backends.linux.wayland.windows import Capture, Windows
from pillion.backends.linux.wayland.wire import Wire
from pillion.backends.linux.x11 import capture, input, windows
from pillion.backends.linux.x11.display_thread import DisplayThread
from pillion.backends.linux.x11.input_server.input_client import InputClient
from pillion.backends.model import App, Window
from pillion.contract.errors import Refused
from pillion.input.geometry import Rect


@asynccontextmanager
async def open_backend(environ: Mapping[str, str]) -> AsyncIterator[protocols.Backend]:
    with await Wire.open(environ) as wire:
        has_data_control = bool(wire.offered(*MANAGERS))
    async with AsyncExitStack() as stack:
        # XWayland is left alone until one of its windows is wanted, as connecting may start it.
        thread, client = DisplayThread(environ), InputClient(environ)
        session, bus, methods = SessionBus(environ), AppBus(environ), InputMethods(environ)
        for closing in (session.close, bus.close, methods.close, thread.close):
            stack.callback(closing)
        stack.push_async_callback(client.close)
        catalog, toolkits, has_x11 = Catalog(environ), Toolkits(), "DISPLAY" in environ
        x11_windows, x11_capture = windows.Windows(thread, catalog, client), capture.Capture(thread)

        async def x11_list() -> list[Window]:
            with suppress(Refused):
                return await x11_windows.all() if has_x11 else []
            return []

        async def x11_popups(window: Window) -> list[Rect]:
            return await x11_windows.popups(window) if has_x11 else []

        async def x11_zoom() -> float:
            with suppress(Refused):
                return round((await x11_windows.screen()).width / (await listed.screen()).right, 2) if has_x11 else 1
            return 1

        compositor: Compositor
        gnome = None
        if wire.is_served_by(sway.pid_of(environ)):
            compositor = sway.Sway(environ)
        elif wire.is_served_by(await session.pid_of(KWIN)):
            compositor = KWin(environ, session, x11_list)
        elif (gnome := await session.pid_of("org.gnome.Shell")) and await session.pid_of(EXTENSION[0]):
            compositor = Gnome(environ, session)
        else:
            compositor = Generic(environ, session, bus, x11_list)
            if gnome:
                compositor.advice = "`pillion setup --write` installs the extension that GNOME needs for that"
        stack.push_async_callback(compositor.release)
        focus = FocusManager(environ, compositor)
        listed = Windows(compositor, catalog, focus)
        stack.push_async_callback(focus.release)

        async def before_launch(app: App) -> None:
            await bus.turn_on()
            await focus.launching()

        def is_restricted(window: Window) -> bool:
            return isinstance(compositor, Scripted) and not (focus.in_front or window.active)

        accessibility = WaylandAccessibility(bus, toolkits, listed, x11_popups, x11_zoom, is_restricted)
        x11_input = input.Input(client, x11_capture, toolkits, methods, environ)
        raw = Input(compositor, listed, focus, accessibility, toolkits, x11_input, x11_list, methods)

        def paste_selections() -> dict[int, tuple[str, ...]]:
            return {pid or 0: ("CLIPBOARD",) for pid in (gnome, *(window.app.pid for window in raw.acting))}

        clipboard: protocols.Clipboard | None = None
        if has_data_control:
            clipboard = Clipboard(environ)
        elif gnome and has_x11:
            clipboard = BridgedClipboard(environ, paste_selections)
        overlay = Overlay(compositor, listed) if isinstance(compositor, Gnome) else None
        if overlay:
            stack.callback(overlay.close)
        yield protocols.Backend(
            compositor.name,
            listed,
            Capture(compositor, listed, x11_capture if has_x11 else None),
            raw,
            accessibility,
            clipboard=clipboard,
            launcher=Launcher(environ, catalog, before_launch),
            presence=Presence(compositor) if isinstance(compositor, Scripted) else None,
            overlay=overlay,
            toolkit=toolkits.name_of,
        )
