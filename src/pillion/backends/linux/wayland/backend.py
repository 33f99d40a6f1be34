"""Puts the Wayland backend together, for whichever compositor this is."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from functools import partial

from pillion.backends import protocols
from pillion.backends.counted_copies import CountedCopies
from pillion.backends.linux.apps import Catalog, Launcher
from pillion.backends.linux.input_methods import InputMethods
from pillion.backends.linux.session_bus import SessionBus
from pillion.backends.linux.toolkits import Toolkits
from pillion.backends.linux.wayland import sway
from pillion.backends.linux.wayland.accessibility import WaylandAccessibility
from pillion.backends.linux.wayland.activity import Activity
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

_COPY_SECONDS = 1.0


class _XWayland:
    """The X windows of the session. There are none if it has no X server, or that can't be reached."""

    def __init__(self, listed: windows.Windows | None) -> None:
        self._listed = listed

    async def all(self) -> list[Window]:
        with suppress(Refused):
            return await self._listed.all() if self._listed else []
        return []

    async def popups(self, window: Window) -> list[Rect]:
        return await self._listed.popups(window) if self._listed else []

    async def zoom(self, native: Windows) -> float:
        """The pixels that X has for each of the compositor's."""
        with suppress(Refused):
            if self._listed:
                return round((await self._listed.screen()).width / (await native.screen()).right, 2)
        return 1


async def _compositor(
    environ: Mapping[str, str], wire: Wire, session: SessionBus, bus: AppBus, x11: _XWayland
) -> tuple[Compositor, int | None]:
    """The compositor, and its pid if it is GNOME Shell."""
    if wire.is_served_by(sway.pid_of(environ)):
        return sway.Sway(environ), None
    if wire.is_served_by(await session.pid_of(KWIN)):
        return KWin(environ, session, x11.all), None
    gnome = await session.pid_of("org.gnome.Shell")
    if gnome and await session.pid_of(EXTENSION[0]):
        return Gnome(environ, session), gnome
    generic = Generic(environ, session, bus, x11.all)
    if gnome:
        generic.advice = "`pillion setup --write` installs the extension that GNOME needs for that"
    return generic, gnome


@asynccontextmanager
async def open_backend(environ: Mapping[str, str]) -> AsyncIterator[protocols.Backend]:
    with await Wire.open(environ) as wire:
        has_data_control = bool(wire.offered(*MANAGERS))
    async with AsyncExitStack() as stack:
        # XWayland is left alone until one of its windows is wanted, as connecting may start it.
        thread, client = DisplayThread(environ), InputClient(environ)
        session, bus, methods = SessionBus(environ), AppBus(environ), InputMethods(environ)
        for close in (session.close, bus.close, methods.close, thread.close):
            stack.callback(close)
        stack.push_async_callback(client.close)
        catalog = Catalog(environ)
        toolkits = Toolkits()
        has_x11 = "DISPLAY" in environ
        x11 = _XWayland(windows.Windows(thread, catalog, client) if has_x11 else None)
        x11_capture = capture.Capture(thread)
        compositor, gnome = await _compositor(environ, wire, session, bus, x11)
        stack.push_async_callback(compositor.release)
        if isinstance(compositor, sway.Sway | KWin):
            seat = sway.PERSON if isinstance(compositor, sway.Sway) else None
            if activity := await Activity.open(environ, seat):
                compositor.activity = stack.enter_context(closing(activity))
        focus = FocusManager(environ, compositor)
        listed = Windows(compositor, catalog, focus)
        stack.push_async_callback(focus.release)

        async def before_launch(app: App) -> None:
            await bus.turn_on()
            await focus.launching()

        def is_restricted(window: Window) -> bool:
            return isinstance(compositor, Scripted) and not (focus.in_front or window.active)

        accessibility = WaylandAccessibility(
            bus, toolkits, listed, x11.popups, partial(x11.zoom, listed), is_restricted
        )
        x11_input = input.Input(client, x11_capture, toolkits, methods, environ)
        raw = Input(compositor, listed, focus, accessibility, toolkits, x11_input, x11.all, methods)

        async def may_have_copied(window: Window) -> bool:
            """A copy while the person is at work in another window is theirs."""
            return focus.was_in_front_within(_COPY_SECONDS) or await compositor.seconds_since_input() > _COPY_SECONDS

        clipboard: Clipboard | BridgedClipboard | None = None
        if has_data_control:
            clipboard = focus.clipboard = stack.enter_context(closing(Clipboard(environ, may_have_copied)))
        elif gnome and has_x11:
            clipboard = stack.enter_context(closing(BridgedClipboard(environ, toolkits, gnome, may_have_copied)))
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
            presence=None if isinstance(compositor, Generic) else Presence(compositor),
            copies=CountedCopies(clipboard) if clipboard else None,
            copies_need_foreground=True,
            overlay=overlay,
            toolkit=toolkits.name_of,
        )
