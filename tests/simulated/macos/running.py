"""Runs a test as a Pillion process runs on a Mac: the main thread in the run loop, and asyncio on another."""

import asyncio
import contextlib
import functools
import time

from pillion import AsyncDriver
from tests.simulated.macos.sim.apps import Editor
from tests.simulated.macos.sim.world import mac


def on_mac(test):
    @functools.wraps(test)
    def run(**fixtures):
        from pillion.backends.macos import mainloop

        mainloop.run(test(**fixtures))

    return run


def backend():
    from pillion.backends.macos.backend import open_backend

    return open_backend({})


def driver(**settings):
    return AsyncDriver(worker=False, **settings)


def person():
    """The app that the person works in, which covers the others."""
    mac.activate(editor := Editor("Diary"))
    mac.activations.clear()
    return editor


@contextlib.contextmanager
def undisturbed():
    def theirs():
        return mac.front.name, mac.front.active, mac.stack[0].number, mac.pointer, list(mac.board)

    before = theirs()
    yield
    assert theirs() == before


async def eventually(condition):
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline
        await asyncio.sleep(0.005)
