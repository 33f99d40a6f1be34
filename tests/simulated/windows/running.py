import asyncio
import contextlib
import ctypes

from pillion import AsyncDriver
from pillion.input.geometry import Rect
from tests.simulated.windows.sim.world import App, desktop


def backend():
    from pillion.backends.windows.backend import open_backend

    return open_backend({})


def driver(**settings):
    return AsyncDriver(worker=False, **settings)


def person():
    """The app that the person works in, which covers the others. They have copied text and a picture."""
    desktop.activate(diary := App(title="Diary", rect=Rect(0, 0, 1000, 800)))
    desktop.activations.clear()
    for kind, data in {13: "mine\0".encode("utf-16-le"), 8: b"a bitmap"}.items():
        desktop.memory[kind] = ctypes.create_string_buffer(data, len(data))
        desktop.board[kind] = kind
    return diary


@contextlib.contextmanager
def undisturbed():
    def theirs():
        board = {kind: desktop.memory[handle].raw for kind, handle in desktop.board.items() if kind < 0xC000}
        apps = [window for window in desktop.stack if isinstance(window, App)]
        shields = {(app.enabled, app.extended) for app in apps}
        return desktop.front.title, apps[0].title, desktop.pointer, board, shields, set(desktop.held)

    before = theirs()
    yield
    assert theirs() == before


async def eventually(condition):
    async with asyncio.timeout(5):
        while not condition():
            await asyncio.sleep(0.005)
