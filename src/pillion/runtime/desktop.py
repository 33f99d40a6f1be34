"""Opens the desktop that the settings name, when a call first needs it."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from pillion.backends import native
from pillion.backends.model import Unavailable
from pillion.backends.protocols import Backend
from pillion.contract.errors import Refused
from pillion.input.keys import parse_chord
from pillion.runtime import pause
from pillion.runtime.sources.chain import Sources, with_sources
from pillion.runtime.vault.vault import Vault
from pillion.settings import Settings

if TYPE_CHECKING:
    from pillion.desktop.private import PrivateDesktop

Opener = Callable[[], AbstractAsyncContextManager[Backend]]


class Desktop:
    """Owns the backend, its sources, and the private desktop if there is one."""

    def __init__(
        self, settings: Settings, environ: Mapping[str, str], opener: Opener | None, *, is_brief: bool
    ) -> None:
        self._is_brief = is_brief
        self._settings, self._environ, self._opener = settings, environ, opener
        self._private_scope, self._backend_scope = AsyncExitStack(), AsyncExitStack()
        self._opening = asyncio.Lock()
        self._private_environ: Mapping[str, str] | None = None
        self._sources: Sources | None = None
        self._authority: str | None = None
        self._private: PrivateDesktop | None = None
        self.vault = Vault(environ)
        self.generation = 0
        """Counts the desktops opened. Window ids and elements of an earlier one mean nothing on a later one."""

    async def open(self) -> Sources:
        if refusal := await self.ended():
            raise refusal
        if self._sources and self._settings.desktop != "shared":
            return self._sources
        async with self._opening:
            environ = await self._environment()
            # A shared desktop that was ended and started again has a new X authority file.
            if self._sources is None or self._authority != environ.get("XAUTHORITY"):
                self._sources, self._authority = None, environ.get("XAUTHORITY")
                await self._backend_scope.aclose()
                backend = await self._open_backend(environ)
                sources = with_sources(backend, self._settings, self.vault, may_ask=not self._is_brief)
                self._sources = await self._backend_scope.enter_async_context(sources)
                self.generation += 1
            return self._sources

    async def ended(self) -> Refused | None:
        """If the private desktop has ended by itself, says so once. The next `open` starts another."""
        if (private := self._private) is None or private.running():
            return None
        failure = await asyncio.to_thread(private.failure)
        async with self._opening:
            if self._private is private:
                self._private = self._private_environ = self._sources = None
                await self.close()
        advice = "its apps and their unsaved work are gone. The next call starts a new, empty desktop"
        return Refused("no_desktop", f"the private desktop ended, as {failure}; {advice}")

    async def close(self) -> None:
        async with self._private_scope:
            await self._backend_scope.aclose()

    async def _environment(self) -> Mapping[str, str]:
        if self._settings.desktop == "shared":
            from pillion.desktop.shared import running

            if (shared := running()) is None:
                raise Refused("no_desktop", "the shared desktop is not running; the user starts it: pillion desktop")
            return shared.environ(self._environ)
        if self._settings.desktop == "private" and self._private_environ is None:
            from pillion.desktop.private import PrivateDesktop

            private = PrivateDesktop(environ=self._environ, home=self._settings.desktop_home)
            self._private_environ = await self._private_scope.enter_async_context(private)
            self._private = private
        return self._private_environ or self._environ

    async def _open_backend(self, environ: Mapping[str, str]) -> Backend:
        if self._opener:
            opening = self._opener()
        elif self._settings.remote:
            opening = native.open_remote(str(self._settings.desktop), environ)
        else:
            opening = native.open_backend(environ)
        backend = await self._backend_scope.enter_async_context(opening)
        if backend.presence and self._settings.stop_key:
            with suppress(Unavailable):
                chord = parse_chord(self._settings.stop_key)
                await backend.presence.on_stop_key(chord, lambda: pause.stop("the stop key"))
        return replace(backend, unattended=True) if self._settings.desktop else backend
