"""The X11 backend's own promises, on a real server: activating a window, and refusing only if nothing was sent."""

import asyncio
import time

import pytest

from pillion.backends.linux.backend import open_backend
from pillion.backends.model import Interrupted
from pillion.contract.errors import Failed, Refused
from pillion.input.gestures import Click, Text
from tests.apps.linux.apps import open_probe
from tests.support.desktop import eventually
from tests.support.person import Person


async def soon(condition):
    return await asyncio.to_thread(eventually, condition)


async def listed(backend, wanted):
    async with asyncio.timeout(30):
        while not (found := [window for window in await backend.windows.all() if wanted(window)]):
            await asyncio.sleep(0.02)
    return found[0]


def is_in_front(desktop, window):
    display = desktop.display
    return display.numbers(display.root, "_NET_ACTIVE_WINDOW")[0] == display.stacking()[-1] == window.id


async def test_a_launched_window_that_is_activated_keeps_the_focus_and_gets_the_persons_keys(desktop):
    async with open_backend(desktop.environ) as backend:
        with Person(desktop) as person:
            [app] = [app for app in await backend.launcher.installed() if app.name == "Mousepad"]
            await backend.launcher.launch(app, [])
            window = await listed(backend, lambda window: window.app.id == app.id)
            await soon(lambda: desktop.display.focus() == person.window)
            await backend.windows.activate(window)
            # While the focus is still being handed back, a key goes to the person's window instead.
            person.press("a", arrives=False)
            await soon(lambda: desktop.display.title(window.id).startswith("*"))
            # The window manager may still be working through the requests that kept the window behind.
            await soon(lambda: is_in_front(desktop, window))


async def test_a_minimized_window_is_activated(desktop):
    probe = open_probe(desktop, "GTK 3")
    desktop.run("xdotool", "windowminimize", "--sync", probe.window)
    async with open_backend(desktop.environ) as backend:
        await backend.windows.activate(window := await listed(backend, lambda window: window.hidden))
        await soon(lambda: is_in_front(desktop, window))


async def test_a_window_that_has_gone_is_refused(desktop):
    open_probe(desktop, "GTK 3")
    async with open_backend(desktop.environ) as backend:
        [window] = await backend.windows.all()
        desktop.stop_apps()
        gestures, routes = (Text("a"), Click(window.bounds.center)), ("targeted", "borrowed")
        calls = [backend.input.send(window, gesture, route) for gesture in gestures for route in routes]
        calls += [backend.windows.set_frame(window, window.bounds), backend.windows.close(window)]
        for call in [*calls, backend.windows.activate(window)]:
            with pytest.raises(Refused, match="app_gone"):
                await call


async def test_typing_that_a_held_key_stops_says_exactly_how_much_was_typed(desktop):
    # GTK 4 takes only real keys, and these characters need many rounds of spare keycodes.
    probe, text = open_probe(desktop, "GTK 4"), "".join(map(chr, range(0x4E00, 0x4E00 + 600)))
    async with open_backend(desktop.environ) as backend:
        [window] = await backend.windows.all()
        with Person(desktop) as person:
            async with backend.input.attend(window, foreground=False):
                tree = await backend.accessibility.read(window)
                [notes] = [node for node in tree.walk() if node.name == "Notes" and node.role == "text_area"]
                await backend.input.send(window, Click(notes.bounds.center), "borrowed")
                typing = asyncio.create_task(backend.input.send(window, Text(text), "borrowed"))
                await soon(lambda: probe.last("notes"))
                with person.holding("Shift_L"), pytest.raises(Interrupted, match="user_active") as stopped:
                    await typing
    assert 0 < stopped.value.typed < len(text)
    probe.reaches("notes", text[: stopped.value.typed])


async def test_a_request_that_times_out_on_its_way_has_failed_as_it_lands_later(desktop, monkeypatch):
    from pillion.backends.linux.x11.display import Display

    def late(*arguments, **options):
        time.sleep(0.6)
        message(*arguments, **options)

    probe, message = open_probe(desktop, "GTK 3"), Display.message
    async with open_backend(desktop.environ) as backend:
        [window] = await backend.windows.all()
        monkeypatch.setattr("pillion.backends.linux.x11.display_thread.APP_PATIENCE", 0.5)
        monkeypatch.setattr(Display, "message", late)
        with pytest.raises(Failed, match="no_desktop"):
            await backend.windows.close(window)
        assert probe.process.wait(10) == 0


async def test_a_clipboard_write_whose_process_keeps_dying_has_failed(desktop, monkeypatch):
    monkeypatch.setattr("pillion.backends.linux.x11.clipboard._KEEPER", "no_such_module")
    async with open_backend(desktop.environ) as backend:
        writing = backend.clipboard.write("second")
        with pytest.raises(Failed, match="clipboard process ended"):
            await writing
