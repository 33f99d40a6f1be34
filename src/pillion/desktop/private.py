"""A private desktop: Xvfb, a session bus, the accessibility bus and a window manager.

It is a separate screen, not a sandbox: its apps run as the same user, with the same files and network.
"""

import asyncio
import json
import os
import secrets
import shutil
import subprocess
import sys
import threading
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Self

import psutil

from pillion.contract.errors import Refused
from pillion.desktop.cleanup import clean_up, is_alive
from pillion.desktop.home import FRESH, OWN

DEFAULT_SIZE = (1280, 800)
OPENBOX = ("openbox", "--sm-disable")

_BUS_LAUNCHER_FOLDERS = "/usr/libexec:/usr/lib/at-spi2-core:/usr/lib/at-spi2:/usr/lib:/usr/lib64"


class PrivateDesktop:
    """A context manager that gives the complete environment with which to start an app on a new desktop.

    Every process started with that environment ends with the desktop, even if this process is killed.

    Its apps get a home of their own, with the user's folders but not their settings. `home` gives another: "fresh", a
    copy of the folder at a path, or the user's "own".
    """

    def __init__(
        self,
        *,
        size: tuple[int, int] = DEFAULT_SIZE,
        window_manager: Sequence[str] = OPENBOX,
        environ: Mapping[str, str] = os.environ,
        home: str | os.PathLike[str] | None = None,
    ) -> None:
        if sys.platform != "linux":
            raise Refused("no_desktop", "a private desktop needs Linux; use this machine's own desktop instead")
        path = environ.get("PATH", os.defpath)
        self._environ = dict(environ)
        self._vital: list[psutil.Process] = []
        self._failure: str | None = None
        self._plan = {
            "home": _template(home),
            "size": size,
            "server": find_program("Xvfb", "xvfb", path),
            "bus": find_program("dbus-daemon", "dbus", path),
            "sender": find_program("dbus-send", "dbus", path),
            "accessibility": find_program("at-spi-bus-launcher", "at-spi2-core", f"{path}:{_BUS_LAUNCHER_FOLDERS}"),
            "window_manager": [find_program(window_manager[0], window_manager[0], path), *window_manager[1:]],
        }

    def __enter__(self) -> dict[str, str]:
        try:
            return self._spawn()._ready()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_: object) -> None:
        # The supervisor ends the desktop when its stdin closes.
        assert self._supervisor.stdin
        self._supervisor.stdin.close()
        self._watcher.join()

    async def __aenter__(self) -> dict[str, str]:
        self._spawn()
        try:
            return await asyncio.to_thread(self._ready)
        except BaseException:
            await self.__aexit__()
            raise

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.__exit__)

    def running(self) -> bool:
        return bool(self._vital) and all(map(is_alive, self._vital))

    def failure(self) -> str | None:
        """Why the desktop ended by itself, if it has. In that case this waits until nothing of it is left."""
        if not self.running():
            self._watcher.join()
        return self._failure

    def _spawn(self) -> Self:
        # Not under TMPDIR: the path of a socket is limited to 107 bytes.
        folder = Path(f"/tmp/pillion-desktop-{secrets.token_hex(5)}")
        plan = json.dumps(self._plan | {"folder": str(folder)})
        self._supervisor = subprocess.Popen(
            [sys.executable, "-P", "-m", "pillion.desktop.supervisor", plan],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=self._environ,
            start_new_session=True,
        )
        self._vital, self._failure, self._started = [], None, threading.Event()
        self._variables: dict[str, str] | None = None
        self._watcher = threading.Thread(target=self._watch, args=[folder], name="pillion-desktop", daemon=True)
        self._watcher.start()
        return self

    def _watch(self, folder: Path) -> None:
        """Reads the supervisor's reports until it ends, and cleans up in its place if it could not."""
        assert self._supervisor.stdin and self._supervisor.stdout
        failure = None
        try:
            with self._supervisor.stdout as reports:
                for report in map(json.loads, reports):
                    if not (failure := report.get("error")):
                        with suppress(psutil.NoSuchProcess):
                            self._vital = [psutil.Process(pid) for pid in report["vital"]]
                        self._variables = report["environ"]
                        self._started.set()
            if self._supervisor.wait() or not self._supervisor.stdin.closed:
                failure = failure or "its supervisor process ended"
                clean_up(folder)
        finally:
            self._failure = failure
            self._started.set()

    def _ready(self) -> dict[str, str]:
        self._started.wait()
        if self._variables is None:
            raise Refused("no_desktop", f"the private desktop did not start: {self._failure}")
        return dict(self._variables)


@asynccontextmanager
async def private_desktop(
    *,
    size: tuple[int, int] = DEFAULT_SIZE,
    window_manager: Sequence[str] = OPENBOX,
    environ: Mapping[str, str] = os.environ,
    home: str | os.PathLike[str] | None = None,
) -> AsyncIterator[dict[str, str]]:
    """`PrivateDesktop`, without blocking the event loop."""
    async with PrivateDesktop(size=size, window_manager=window_manager, environ=environ, home=home) as variables:
        yield variables


def _template(home: str | os.PathLike[str] | None) -> str | None:
    if not home or home in (FRESH, OWN):
        return str(home) if home else None
    if not (folder := Path(home).expanduser().absolute()).is_dir():
        raise Refused(
            "no_desktop", f"a private desktop's home is {FRESH}, {OWN} or a folder to copy; {folder} is no folder"
        )
    return str(folder)


def find_program(program: str, package: str, path: str) -> str:
    if found := shutil.which(program, path=path):
        return found
    raise Refused("no_desktop", f"a private desktop needs {program}; on Debian or Ubuntu: sudo apt install {package}")
