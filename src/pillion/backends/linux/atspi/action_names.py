"""The names of an element's actions."""

import re

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi.dbus import Method
from pillion.backends.linux.atspi.frame import Frame

_MOST_ACTIONS = 200


async def action_names(frame: Frame, path: str) -> list[str]:
    """The element's actions, fetched one by one, because `GetActions` returns wrong names in browsers."""
    count = min(await frame.call(path, m.ACTION_COUNT) or 0, _MOST_ACTIONS)
    names = await frame.call_each(path, *(Method.of(m.ACTION, "GetName", "i", index) for index in range(count)))
    return [re.sub(r"(?<=[a-z])(?=[A-Z])|[ -]", "_", name or "").lower() for name in names]
