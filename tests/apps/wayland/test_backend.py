"""The Wayland backend's own promises: activating a window, and refusing only if nothing was sent."""

import asyncio

import pytest

from pillion.backends.linux.backend import open_backend
from pillion.backends.linux.wayland.sway import Sway
from pillion.backends.linux.wayland.virtual import Devices
from pillion.backends.model import Interrupted, Unavailable
from pillion.contract.errors import Failed, Refused
from pillion.input.gestures import Click, Text
from tests.apps.linux.apps import open_probe
from tests.apps.linux.test_x11 import listed, soon
from tests.apps.wayland.person import Person


def then_refuse(monkeypatch, owner, name, when=lambda *arguments: True):
    """Makes a method do its work and then refuse, as it does when the compositor's answer is late."""
    method = getattr(owner, name)

    async def answered_late(self, *arguments):
        await method(self, *arguments)
        if when(*arguments):
            raise Refused("no_desktop", "the compositor does not answer")

    monkeypatch.setattr(owner, name, answered_late)


def test_a_launched_window_that_is_activated_keeps_the_focus_and_gets_the_persons_keys(session):
    async def launch():
        async with open_backend(session.environ) as backend:
            [app] = [app for app in await backend.launcher.installed() if app.name == "Mousepad"]
            await backend.launcher.launch(app, [])
            window = await listed(backend, lambda window: window.app.id == app.id)
            await backend.windows.activate(window)
            await asyncio.to_thread(person.tap, 30)
            assert (await listed(backend, lambda window: window.title.startswith("*"))).active

    with Person(session) as person:
        asyncio.run(launch())
        assert not person.app.said("key")


async def test_an_unknown_compositor_says_that_it_activates_nothing(sway):
    open_probe(sway, "GTK 3")
    open_probe(sway, "GTK 3", "Other")
    async with open_backend(sway.environ | {"SWAYSOCK": str(sway.home / "none")}) as backend:
        with pytest.raises(Unavailable, match="bring a window forward"):
            await backend.windows.activate(await listed(backend, lambda window: not window.active))


async def test_typing_past_a_return_that_closes_the_window_says_exactly_how_much_was_typed(sway):
    probe = open_probe(sway, "Qt 6")
    [dialog] = sway.driver.call("click", window_id=probe.window, name="Ask…").windows
    async with open_backend(sway.environ) as backend:
        window = await listed(backend, lambda window: window.id == dialog.window_id)
        with pytest.raises(Interrupted, match="lost the focus") as stopped:
            await backend.input.send(window, Text("ab\ncd"), "targeted")
        assert stopped.value.typed == 3
        for call in (backend.windows.close(window), backend.windows.activate(window)):
            with pytest.raises(Refused, match="app_gone"):
                await call


async def test_what_the_compositor_answers_late_has_failed(sway, monkeypatch):
    probe = open_probe(sway, "Qt 6", "Floating")
    async with open_backend(sway.environ) as backend:
        [window] = await backend.windows.all()
        pad = next(node for node in (await backend.accessibility.read(window)).walk() if node.name == "Pad")
        then_refuse(monkeypatch, Devices, "emit")
        for gesture in (Text("a"), Click(pad.bounds.center)):
            with pytest.raises(Failed, match="no_desktop") as failure:
                await backend.input.send(window, gesture, "targeted")
            assert not isinstance(failure.value, Interrupted)
        await soon(lambda: probe.said("press"))
        then_refuse(monkeypatch, Sway, "_run")
        for call in (backend.windows.set_frame(window, window.bounds.moved(5, 5)), backend.windows.close(window)):
            with pytest.raises(Failed, match="no_desktop"):
                await call
    assert probe.process.wait(10) == 0


async def test_text_that_was_typed_whole_is_not_refused_for_an_error_afterwards(sway, monkeypatch):
    probe = open_probe(sway, "Qt 6")
    sway.driver.call("click", window_id=probe.window, name="Name")
    async with open_backend(sway.environ) as backend:
        [window] = await backend.windows.all()
        then_refuse(monkeypatch, Sway, "keep_focus", lambda pid, seconds: not seconds)
        await backend.input.send(window, Text("once"), "targeted")
    probe.reaches("name", "once")
