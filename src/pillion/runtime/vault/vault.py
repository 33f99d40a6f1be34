"""Gives secrets out, and remembers which apps have got one, for as long as those run."""

from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

import psutil
from pydantic import BaseModel, ValidationError

from pillion.backends.model import App
from pillion.contract.errors import Refused
from pillion.contract.validate import suggestion
from pillion.folders import process_lock, replace_file, state_folder
from pillion.runtime.vault.bindings import Binding
from pillion.runtime.vault.store import Store, listed
from pillion.tree.node import Node


class _Use(BaseModel, frozen=True, defer_build=True):
    secret: str
    pid: int
    started: float
    """When that process began, since a pid is given out again."""
    label: str
    """The name of the field."""


class _Uses(BaseModel, defer_build=True):
    version: Literal[1] = 1
    uses: list[_Use] = []


@dataclass(slots=True)
class Entrusted:
    """The secrets that one app has got, and the fields that took them."""

    values: set[str] = field(default_factory=set)
    labels: set[str] = field(default_factory=set)
    refs: set[Hashable] = field(default_factory=set)


def names_for(place: Binding | None) -> list[str]:
    return [name for name, binding in listed().items() if binding.allows(place)]


class Vault:
    """Owns the values that this process has fetched. Other processes learn of a use from `secret-uses.json`."""

    def __init__(self, environ: Mapping[str, str]) -> None:
        self._store = Store(environ)
        self._file = state_folder() / "secret-uses.json"
        self._read: tuple[object, list[_Use]] = None, []
        self._fetched: set[_Use] = set()
        self._entrusted: dict[int | None, Entrusted] = {}
        self.values: set[str] = set()
        """No result or record may hold one of these."""

    async def value_for(self, name: str, place: Binding | None) -> str:
        """Refuses unless the secret is bound to this place."""
        bindings = listed()
        if name not in bindings:
            advice = "the user stores one with `pillion secret set`"
            raise Refused("not_found", f"there is no secret {name}; {suggestion(name, names_for(place))}; {advice}")
        secret = await self._store.get(name) if bindings[name].allows(place) else None
        binding = secret.binding if secret else bindings[name]
        if not binding.allows(place):
            here = place or "a frame or a dialog with no origin of its own"
            raise Refused("policy_denied", f"the secret {name} is for {binding}, and this field belongs to {here}")
        if secret is None:
            raise Refused("not_found", f"the keyring no longer has {name}; the user sets it again")
        self.values.add(secret.value)
        return secret.value

    def note_use(self, name: str, value: str, app: App, node: Node) -> None:
        """Comes before the secret is written."""
        entrusted = self._entrusted.setdefault(app.pid, Entrusted())
        entrusted.values.add(value)
        entrusted.labels.add(node.name)
        entrusted.refs.add(node.ref)
        use = _Use(secret=name, pid=app.pid or 0, started=_started(app.pid or 0), label=node.name)
        self._fetched.add(use)
        try:
            with process_lock(self._file.with_suffix(".lock")):
                kept = [other for other in self._uses() if other != use and _is_running(other)]
                replace_file(self._file, _Uses(uses=[*kept, use]).model_dump_json())
        except OSError as error:
            raise Refused("unsupported", f"other processes can't be told to withhold the secret: {error}") from None

    async def entrusted_to(self, app: App) -> Entrusted | None:
        """Refuses if the app has a secret whose value can't be fetched, and so couldn't be withheld."""
        for use in self._uses():
            if use.pid == app.pid and use not in self._fetched:
                if _is_running(use):
                    await self._fetch(use)
                self._fetched.add(use)
        return self._entrusted.get(app.pid)

    async def _fetch(self, use: _Use) -> None:
        try:
            secret = await self._store.get(use.secret)
        except Refused as refusal:
            raise Refused(refusal.code, f"this app has a secret that must be withheld, but {refusal.message}") from None
        entrusted = self._entrusted.setdefault(use.pid, Entrusted())
        entrusted.labels.add(use.label)
        if secret:
            entrusted.values.add(secret.value)
            self.values.add(secret.value)

    def _uses(self) -> list[_Use]:
        with suppress(OSError, ValidationError):
            status = self._file.stat()
            if (edition := (status.st_ino, status.st_mtime_ns)) != self._read[0]:
                self._read = edition, _Uses.model_validate_json(self._file.read_bytes()).uses
        return self._read[1]


def _started(pid: int) -> float:
    try:
        return psutil.Process(pid).create_time()
    except psutil.Error:
        return 0


def _is_running(use: _Use) -> bool:
    # The time is counted from the machine's start, which a corrected clock moves.
    return abs(_started(use.pid) - use.started) < 600 and use.started > 0
