"""Ends a private desktop's processes and removes its files. The supervisor does so, or else its owner."""

import shutil
import signal
import socket
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import psutil

from pillion.desktop.home import keep_saved_files

MARKER = "PILLION_PRIVATE_DESKTOP"
"""The environment variable that marks a process as part of a private desktop. Its value is that desktop's folder."""
SOCKET_LINK = "x-socket"
"""In the desktop's folder, a link to its X server's socket."""


def clean_up(folder: Path, unmarked: Callable[[], Iterable[psutil.Process]] = tuple) -> None:
    """`unmarked` gives more processes to end, besides those with the marker and their children."""
    sockets = {(folder / SOCKET_LINK).resolve()}
    for number in (signal.SIGTERM, signal.SIGKILL, signal.SIGKILL):
        if not (members := marked(folder) | set(unmarked())):
            break
        # All are asked first, since an app ends as soon as its X server has.
        for process in members:
            with suppress(psutil.Error):
                sockets |= _office_sockets(process)
        for process in members:
            with suppress(psutil.Error):
                process.send_signal(number)
                process.resume()
        deadline = time.monotonic() + 1.5
        while any(map(is_alive, members)) and time.monotonic() < deadline:
            time.sleep(0.005)
    for path in sockets:
        _remove_if_stale(path)
    try:
        keep_saved_files(folder / "home")
    except OSError as error:
        print(f"pillion: files that were saved on a private desktop stay in {folder}/home: {error}", file=sys.stderr)
    else:
        shutil.rmtree(folder, ignore_errors=True)


def marked(folder: Path) -> set[psutil.Process]:
    members: set[psutil.Process] = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process not in members and _belongs(process, folder):
                members |= {process, *process.children(recursive=True)}
    return members


def _belongs(process: psutil.Process, folder: Path) -> bool:
    environ = process.environ()
    if "PATH" in environ or MARKER in environ:
        return environ.get(MARKER) == str(folder)
    # Chromium writes its title over its environment. It is known by its working folder, or by its profile's files.
    paths = [process.cwd(), *(file.path for file in process.open_files())]
    return any(Path(path).is_relative_to(folder) for path in paths)


def is_alive(process: psutil.Process) -> bool:
    try:
        # A process shows as a zombie once its main thread has ended, but keeps its sockets until the last one has.
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    except psutil.NoSuchProcess:
        return False


def _office_sockets(process: psutil.Process) -> set[Path]:
    """LibreOffice listens in /tmp whatever TMPDIR says, and leaves the socket when a signal ends it."""
    addresses = [str(link.laddr) for link in process.net_connections("unix")] if "soffice" in process.name() else []
    return {Path(address) for address in addresses if address.startswith("/tmp/OSL_PIPE_")}


def _remove_if_stale(path: Path) -> None:
    with suppress(OSError), socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(1)
        try:
            probe.connect(str(path))
        except ConnectionRefusedError:
            if path.is_socket():
                path.unlink()
