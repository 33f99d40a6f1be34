"""Gives spare keycodes their keysyms, in as few changes of the keymap as possible.

Every client reloads the keymap at each change, which can take a window manager a tenth of a second. Spare keycodes
are scattered, and the core protocol would mangle the keys between them. XKB writes those back exactly as they were.
"""

import io
import struct
from collections.abc import Mapping
from contextlib import suppress

import xcffib.xinput
import xcffib.xkb

from pillion.backends.linux.x11.display import CORE_KEYBOARD, KEYBOARD, POINTER, Display, XError
from pillion.input.keystrokes import rewrites

_SET_MAP, _KEY_TYPES, _KEYSYMS, _TWO_LEVEL = 9, 1, 2, 1
_KEY = struct.Struct("=B3xBBH")
"""A key's type, and its numbers of groups, levels and keysyms. The keysyms follow."""


def unused(display: Display) -> set[int]:
    """The keycodes that no keyboard has a use for. One without keysyms may still act, as a modifier of Neo does."""
    first, last = display.setup.min_keycode, display.setup.max_keycode
    keyboards = _read(display, first, last)
    return {keycode for keycode in range(first, last + 1) if not any(_size(keys[keycode]) for keys in keyboards)}


def remap(display: Display, keysyms: Mapping[int, int]) -> None:
    """On the core keyboard and all that are attached to it. A keysym of 0 makes its keycode spare again."""
    xkb, setup = display.connection(xcffib.xkb.key), display.setup
    with display.server_grabbed():
        keyboards = _read(display, min(keysyms), max(keysyms))
        for first, keys in rewrites(keyboards, {keycode: _key(keysym) for keycode, keysym in keysyms.items()}):
            total = sum(map(_size, keys))
            # Some servers, such as Xwayland 22, reject the keysyms unless an empty list of key types comes with them.
            parts = _KEY_TYPES | _KEYSYMS
            fields = (CORE_KEYBOARD, parts, setup.min_keycode, setup.max_keycode, first, len(keys), total)
            request = struct.pack("=4xHH2xBB2xBBH18x", *fields) + b"".join(keys)
            xkb.send_request(_SET_MAP, io.BytesIO(request), is_checked=True).check()


def _key(keysym: int) -> bytes:
    """With one level alone, a client that goes by the core protocol would turn a capital into a small letter."""
    return _KEY.pack(_TWO_LEVEL, 1, 2, 2) + struct.pack("=II", keysym, keysym) if keysym else bytes(_KEY.size)


def _size(key: bytes) -> int:
    return (len(key) - _KEY.size) // 4


def _read(display: Display, first: int, last: int) -> list[dict[int, bytes]]:
    xkb, found = display.connection(xcffib.xkb.key), []
    xkb.UseExtension(1, 0).reply()
    for device in display.connection(xcffib.xinput.key).XIQueryDevice(0).reply().infos:
        has_keys = any(part.type == xcffib.xinput.DeviceClassType.Key for part in device.classes)
        if has_keys and device.attachment in (POINTER, KEYBOARD):
            with suppress(XError):  # It was unplugged just now.
                keys = xkb.GetMap(device.deviceid, 0, _KEYSYMS, 0, 0, first, last - first + 1, *[0] * 11).reply()
                found.append({keycode: key.pack() for keycode, key in enumerate(keys.syms_rtrn, first)})
    return found
