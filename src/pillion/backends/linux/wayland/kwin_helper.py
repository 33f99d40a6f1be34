"""The process that takes KWin's screenshots and sends its input.

KWin grants those to an executable. So this runs in a copy of Python that is Pillion's alone, and no other script of the
user's Python has them. A request is a method's name with its arguments, and its answer is an error and a value.
"""

import asyncio
import os
from collections.abc import Sequence
from typing import Any

from dbus_fast import Variant

from pillion.backends.linux.ipc import connect_to_parent, encode, receive
from pillion.backends.linux.session_bus import SessionBus
from pillion.backends.linux.wayland.wire import Wire, read_pipe
from pillion.backends.model import Unavailable
from pillion.contract.errors import PillionError, Refused

_SCREENSHOTS = ("org.kde.KWin", "/org/kde/KWin/ScreenShot2", "org.kde.KWin.ScreenShot2")
_FAKE_INPUT = "org_kde_kwin_fake_input"
_KEY_STATE, _CAPS_LOCKED = "org_kde_kwin_keystate", (0, 2)
_SETUP_HINT = "only to a program that a desktop file names; `pillion setup --write` writes one"
_NOTCH = 15 * 256


class Granted:
    """Owns the connections that KWin knows to come from this executable."""

    def __init__(self) -> None:
        self._session = SessionBus(os.environ)
        self._input: tuple[Wire, int] | None = None

    async def plug_in(self) -> None:
        if self._input and not self._input[0].ended:
            return
        wire = await Wire.open(os.environ)
        if not wire.offered(_FAKE_INPUT):
            wire.close()
            raise Refused("permission_missing", f"KWin gives input {_SETUP_HINT}")
        self._input = wire, wire.bind(_FAKE_INPUT, 4)
        wire.send(self._input[1], 0, "Pillion", "An agent operates an app")
        await wire.sync()
        # Apps must notice the devices, if the seat had none.
        await asyncio.sleep(0.1)

    async def has_caps_lock(self) -> bool:
        states: list[tuple[int, int]] = []
        with await Wire.open(os.environ) as wire:
            wire.send(wire.bind(_KEY_STATE, 1, lambda data: states.append((data.number(), data.number()))), 0)
            await wire.sync()
        return _CAPS_LOCKED in states

    async def emit(self, events: Sequence[tuple[str, int, int]]) -> None:
        assert self._input
        wire, device = self._input
        for kind, a, b in events:
            if kind == "move":
                wire.send(device, 9, a * 256, b * 256)
            elif kind == "wheel":
                wire.send(device, 3, int(bool(a)), (a or b) * _NOTCH)
            else:
                wire.send(device, 10 if kind == "key" else 2, a, b)
        await wire.sync()

    async def shot(self, member: str, signature: str, *arguments: object) -> tuple[dict[str, Any], bytes]:
        source, sink = os.pipe()
        options = {"native-resolution": Variant("b", True)}
        try:
            [header] = await self._session.call(
                _SCREENSHOTS, member, f"{signature}a{{sv}}h", *arguments, options, 0, files=[sink]
            )
        except BaseException as error:
            os.close(source)
            if isinstance(error, Unavailable) and "NoAuthorized" in str(error):
                raise Unavailable(f"KWin gives pictures {_SETUP_HINT}") from None
            raise
        finally:
            os.close(sink)
        return {name: fact.value for name, fact in header.items()}, await read_pipe(source)


async def _main() -> None:
    reader, writer = await connect_to_parent()
    granted = Granted()
    while request := await receive(reader):
        try:
            writer.write(encode(None, await getattr(granted, request[0])(*request[1:])))
        except (PillionError, Unavailable) as error:
            writer.write(encode(error, None))


if __name__ == "__main__":
    asyncio.run(_main())
