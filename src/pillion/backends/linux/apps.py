"""Installed apps, from their desktop entries: naming a running one, and starting one."""

import asyncio
import configparser
import fcntl
import os
import re
import secrets
import shlex
import shutil
import socket
import subprocess
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pillion.backends.linux import sandbox
from pillion.backends.linux.accessibility_setting import ACCESSIBILITY_ON
from pillion.backends.linux.launches import MARKER, Launch
from pillion.backends.model import App, Window
from pillion.contract.errors import Refused

_ACCESSIBILITY_OFF = ("NO_AT_BRIDGE", "GTK_A11Y")
_GTK2_BRIDGE = ("gail", "atk-bridge")
"""The modules that give GTK 2 a tree. Later versions of GTK ignore them."""
_KEPT_ERROR_BYTES, _KEPT_LAUNCHES = 1 << 20, 50
_ESCAPES = {"s": " ", "n": "\n", "t": "\t", "r": "\r", "\\": "\\"}


@dataclass(frozen=True, slots=True)
class Entry:
    app: App
    command: tuple[str, ...]
    window_class: str
    folder: str
    listed: bool


def command_line(entry: Entry, documents: Sequence[str]) -> list[str]:
    """The entry's command with its field codes filled in. A document is always one argument."""
    words: list[str] = []
    for word in entry.command:
        if word in ("%f", "%F", "%u", "%U"):
            words, documents = [*words, *documents], []
        elif word := re.sub(r"%(.)", lambda code: {"%": "%", "c": entry.app.name}.get(code[1], ""), word):
            words.append(word)
    return [*words, *documents]


def with_owners(windows: Sequence[Window]) -> list[Window]:
    """Drops owners that are not listed. A dialog belongs to its owner's app, whatever class it has itself."""
    listed = {window.id: window for window in windows}
    for window in windows:
        owner = listed.get(window.owner or 0)
        app = owner.app if owner and owner.app.pid == window.app.pid else window.app
        listed[window.id] = replace(window, app=app, owner=owner.id if owner else None)
    return list(listed.values())


class Catalog:
    def __init__(self, environ: Mapping[str, str]) -> None:
        home = environ.get("XDG_DATA_HOME") or f"{environ.get('HOME', '')}/.local/share"
        shared = environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share"
        self._folders = [Path(folder, "applications") for folder in (home, *shared.split(":")) if folder]
        self._path = environ.get("PATH")
        self._stamp: list[int] | None = None
        self._entries: dict[str, Entry] = {}

    def entries(self) -> dict[str, Entry]:
        stamp = [folder.stat().st_mtime_ns for folder in self._folders if folder.is_dir()]
        if stamp != self._stamp:
            found: dict[str, Entry | None] = {}
            for app_id, path in self._files():
                if app_id not in found:
                    found[app_id] = self._entry(app_id, path)
            self._stamp, self._entries = stamp, {app_id: entry for app_id, entry in found.items() if entry}
        return self._entries

    def identify(self, pid: int | None, names: Sequence[str]) -> App:
        """The app of a process, given what its window calls itself: an app id or class, the best name first."""
        executable = ""
        with suppress(OSError):
            executable = str(Path(f"/proc/{pid}/exe").readlink()).removesuffix(" (deleted)")
        # A sandboxed window can call itself anything, but can't change the id of its sandbox.
        sandboxed = sandbox.flatpak_id(pid)
        names = [name for name in names if name and (not sandboxed or name.startswith(f"{sandboxed}."))]
        names = names or ([sandboxed] if sandboxed else [])
        wanted = {name.casefold() for name in names}
        entries = sorted(self.entries().values(), key=lambda entry: not entry.listed)
        tests: list[Callable[[Entry], bool]] = [
            lambda entry: entry.app.id.casefold() in wanted,
            lambda entry: entry.window_class.casefold() in wanted,
            lambda entry: entry.app.id.casefold().rpartition(".")[2] in wanted,
            lambda entry: entry.listed and Path(entry.command[0]).name.casefold() in wanted,
        ]
        if entry := next((entry for test in tests for entry in entries if test(entry)), None):
            return App(entry.app.name, entry.app.id, executable, pid)
        name = names[0] if names else Path(executable).name or "unknown"
        return App(name, name.casefold(), executable, pid)

    def _files(self) -> Iterator[tuple[str, Path]]:
        for folder in self._folders:
            for path in sorted(folder.rglob("*.desktop")):
                yield "-".join(path.relative_to(folder).with_suffix("").parts), path

    def _entry(self, app_id: str, path: Path) -> Entry | None:
        parser = configparser.RawConfigParser(strict=False, delimiters="=")
        try:
            # Translations are most of a file, and of the time that it takes to parse.
            parser.read_string(re.sub(r"(?m)^\w+\[.*\n", "", path.read_text("utf-8-sig", "replace")))
            fields = parser["Desktop Entry"]
            command = shlex.split(re.sub(r"\\([sntr\\])", lambda escape: _ESCAPES[escape[1]], fields["Exec"]))
        except (OSError, configparser.Error, KeyError, ValueError):
            return None
        flags = {name for name in ("Hidden", "Terminal", "NoDisplay") if fields.get(name, "").lower() == "true"}
        program = shutil.which(fields.get("TryExec") or command[0], path=self._path) if command else None
        if program is None or flags & {"Hidden", "Terminal"}:
            return None
        app = App(fields.get("Name", app_id), app_id, str(Path(program).resolve()))
        return Entry(app, tuple(command), fields.get("StartupWMClass", ""), fields.get("Path", ""), not flags)


class Launcher:
    """`prepare` runs before each launch, to turn trees on and to keep the person's focus."""

    def __init__(self, environ: Mapping[str, str], catalog: Catalog, prepare: Callable[[App], Awaitable[None]]) -> None:
        self._environ = {
            name: value
            for name, value in environ.items()
            if name not in _ACCESSIBILITY_OFF and not re.fullmatch(r"PILLION_.*(TOKEN|PASSWORD)", name)
        } | ACCESSIBILITY_ON
        self._catalog, self._prepare = catalog, prepare
        modules = [*filter(None, environ.get("GTK_MODULES", "").split(":")), *_GTK2_BRIDGE]
        self._environ["GTK_MODULES"] = ":".join(dict.fromkeys(modules))
        self._launches: dict[int, Launch] = {}

    async def installed(self) -> list[App]:
        return [entry.app for entry in (await asyncio.to_thread(self._catalog.entries)).values() if entry.listed]

    async def launch(self, app: App, documents: Sequence[str]) -> int:
        return await self._start(app, command_line(self._catalog.entries()[app.id], documents))

    async def launch_with_devtools(self, app: App, documents: Sequence[str]) -> tuple[int, socket.socket]:
        command = command_line(self._catalog.entries()[app.id], ["--remote-debugging-pipe", *documents])
        # Chromium reads descriptor 3 and writes 4. It quits when the pipe closes, so it holds our end open as 5.
        shell = ["/bin/sh", "-c", 'exec "$@" 3<&0 4>&0 5>&1 </dev/null >/dev/null', "sh"]
        ours, theirs = socket.socketpair()
        with ours, theirs:
            return await self._start(app, [*shell, *command], theirs.fileno(), ours.fileno()), ours.dup()

    async def _start(
        self, app: App, command: list[str], stdin: int = subprocess.DEVNULL, stdout: int = subprocess.DEVNULL
    ) -> int:
        entry = self._catalog.entries()[app.id]
        await self._prepare(app)
        # The app outlives us, so a pipe would not do. This file can't grow, and costs no disk space.
        errors = os.memfd_create("errors", os.MFD_CLOEXEC | os.MFD_ALLOW_SEALING)
        os.ftruncate(errors, _KEPT_ERROR_BYTES)
        fcntl.fcntl(errors, fcntl.F_ADD_SEALS, fcntl.F_SEAL_GROW)
        environ = self._environ | {MARKER: secrets.token_hex(8)}
        try:
            process = subprocess.Popen(
                command,
                env=environ,
                cwd=entry.folder or self._environ.get("HOME"),
                stdin=stdin,
                stdout=stdout,
                stderr=errors,
                start_new_session=True,
            )
        except OSError as error:
            os.close(errors)
            raise Refused("not_found", f"{app.name!a} can't be started: {error}") from None
        launch = Launch(process, entry.command, environ, errors)
        self._launches = dict(list(self._launches.items())[-_KEPT_LAUNCHES:]) | {process.pid: launch}
        return process.pid

    async def failure(self, pid: int) -> str | None:
        return self._launches[pid].failure if pid in self._launches else None

    async def led_to(self, pid: int, app: App) -> bool:
        return pid in self._launches and self._launches[pid].led_to(app)
