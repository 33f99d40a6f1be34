"""Puts the person's primary selection back after an action has selected text."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

from pillion.backends.linux.toolkits import Toolkits
from pillion.backends.linux.x11.clipboard import Clipboard
from pillion.backends.linux.x11.clipboard_keeper.messages import Put
from pillion.backends.linux.x11.selection import Content
from pillion.backends.linux.x11.selection_reader import SelectionReader
from pillion.backends.model import Window

_SAVE_SECONDS = 0.05
_ANSWER_SECONDS = 0.3


class Primary:
    """Owns the saved content of the person's selection, which is read once for each time that they change it."""

    def __init__(self, environ: Mapping[str, str], clipboard: Clipboard, toolkits: Toolkits) -> None:
        self._environ, self._clipboard, self._toolkits = environ, clipboard, toolkits
        self._reader: SelectionReader | None = None
        self._lock = asyncio.Lock()
        self._acted_on = Counter[int | None]()
        self._taken_by: int | None = None
        self._saved: Content = {}
        self._is_current = False

    def close(self) -> None:
        if self._reader:
            self._reader.close()

    @asynccontextmanager
    async def kept(self, window: Window) -> AsyncIterator[None]:
        async with self._lock:
            await asyncio.to_thread(self._save)
        self._acted_on[window.app.pid] += 1
        try:
            yield
        finally:
            await asyncio.shield(self._put_back(window))

    async def _put_back(self, window: Window) -> None:
        pid = window.app.pid
        async with self._lock:
            try:
                reader = await asyncio.to_thread(self._catch_up)
            finally:
                self._acted_on[pid] -= 1
            if pid is None or self._taken_by != pid:
                return
            self._taken_by = None
            if self._saved:
                owner = await asyncio.to_thread(reader.owner)
                # The agent's next call may need what it has selected.
                when_needed = self._toolkits.of(window.id, pid).drops_selection
                await self._clipboard.put(Put(self._saved, "PRIMARY", owner, when_needed))

    def _save(self) -> None:
        reader = self._catch_up()
        if not self._is_current and self._taken_by is None:
            saved = reader.save(_SAVE_SECONDS)
            self._is_current = True
            # What they have selected meanwhile may be a secret.
            self._catch_up()
            self._saved = saved.content if saved and self._is_current else {}

    def _catch_up(self) -> SelectionReader:
        reader = self._reader = self._reader or SelectionReader(self._environ, "PRIMARY", _ANSWER_SECONDS)
        for pid in reader.new_owners():
            if pid and self._acted_on[pid]:
                self._taken_by = pid
            elif pid or self._taken_by is None:
                self._taken_by, self._is_current = None, False
        return reader
