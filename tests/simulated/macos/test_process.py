"""Who has the main thread, signals, and several Pillions on one desktop."""

import asyncio
import signal
import threading

import pytest

from tests.simulated.macos.running import driver, on_mac, person, undisturbed
from tests.simulated.macos.sim.apps import TEXT, Editor


async def test_a_host_may_keep_the_main_thread_for_asyncio(mac):
    editor, _ = Editor(), person()
    async with driver() as pillion:
        await pillion.type_text(app="Editor", text="one\ntwo")
    assert editor.field.text == "one\ntwo"


def test_sigterm_cancels_the_program_so_that_it_puts_things_back(mac):
    from pillion.backends.macos import mainloop

    async def program():
        try:
            signal.raise_signal(signal.SIGTERM)
            await asyncio.Event().wait()
        finally:
            cleaned.append(await mainloop.call(lambda: True))

    cleaned = []
    with pytest.raises(SystemExit, match="143"):
        mainloop.run(program())
    assert cleaned == [True]


def test_sigterm_ends_a_program_that_waits_for_its_standard_input(mac, monkeypatch):
    from pillion.backends.macos import mainloop

    async def program():
        reading = asyncio.get_running_loop().run_in_executor(None, closed.wait, 10)
        signal.raise_signal(signal.SIGTERM)
        await reading

    closed, codes = threading.Event(), []
    monkeypatch.setattr(mainloop, "_EXIT_SECONDS", 0.01)
    monkeypatch.setattr("os._exit", lambda code: (codes.append(code), closed.set()))
    with pytest.raises(SystemExit):
        mainloop.run(program())
    assert codes == [143]


@on_mac
async def test_two_pillions_paste_at_once(mac):
    editors, _, mac.board = [Editor("One"), Editor("Two")], person(), [{TEXT: b"mine"}]

    async def paste(name):
        async with driver() as pillion:
            await pillion.paste(app=name, text=f"into {name} 東京")

    with undisturbed():
        await asyncio.gather(paste("One"), paste("Two"))
    assert [editor.field.text for editor in editors] == ["into One 東京", "into Two 東京"]
