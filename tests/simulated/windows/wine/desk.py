import asyncio
import ctypes
import time

from pillion.backends.windows.win32 import handles

user32 = ctypes.WinDLL("user32")


async def eventually(condition, seconds=15):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        await asyncio.sleep(0.02)
    return found


async def person_presses(*keys):
    """As a remote-desktop server does: injected, without Pillion's mark."""

    def press():
        for key, flags in [(key, 0) for key in keys] + [(key, 2) for key in reversed(keys)]:
            user32.keybd_event(key, 0, flags, 0)

    await asyncio.to_thread(press)


def text_in(notepad):
    [edit] = (child for child in handles.descendants(notepad) if handles.class_of(child) == "Edit")
    buffer = ctypes.create_unicode_buffer(4096)
    user32.SendMessageW(edit, 0xD, len(buffer), buffer)
    return buffer.value


async def in_front(hwnd):
    await eventually(lambda: user32.SetForegroundWindow(hwnd) and user32.GetForegroundWindow() == hwnd)
    return hwnd
