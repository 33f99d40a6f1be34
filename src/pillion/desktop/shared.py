"""The shared desktop: a private desktop that outlives its clients, with a VNC server through which to watch it.

`python -m pillion.desktop.shared WIDTH HEIGHT PORT` runs it until SIGTERM, and describes it in `running.json`. That
process prints one line: an empty one once the desktop is up, or else the reason why it is not.
"""

import json
import os
import secrets
import signal
import socket
import string
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import psutil

from pillion.contract.errors import Refused
from pillion.desktop.cleanup import MARKER
from pillion.desktop.home import OWN, make_home
from pillion.desktop.private import PrivateDesktop, find_program
from pillion.desktop.supervisor import SET_VARIABLES, UNSET_VARIABLES
from pillion.folders import process_lock, state_folder

_VERSION = 1
_DESKTOP_VARIABLES = (MARKER, "DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", *SET_VARIABLES)


@dataclass(frozen=True, slots=True)
class SharedDesktop:
    """The content of `running.json`."""

    pid: int
    born: float
    """When the process started, which tells it from a later process with the same pid."""
    port: int
    variables: dict[str, str]
    password: str = field(repr=False)
    view_password: str = field(repr=False)
    version: int = _VERSION

    def environ(self, base: Mapping[str, str]) -> dict[str, str]:
        return {name: value for name, value in base.items() if name not in UNSET_VARIABLES} | self.variables


def _folder() -> Path:
    return state_folder() / "desktop"


def running() -> SharedDesktop | None:
    with suppress(OSError, ValueError, TypeError, psutil.Error):
        shared = SharedDesktop(**json.loads((_folder() / "running.json").read_bytes()))
        process = psutil.Process(shared.pid)
        if (
            shared.version == _VERSION
            and _start_time(process) == shared.born
            and process.status() != psutil.STATUS_ZOMBIE
        ):
            return shared
    return None


def _start_time(process: psutil.Process) -> float:
    # Counted from the boot, so that setting the clock doesn't change it.
    return round(process.create_time() - psutil.boot_time(), 2)


def start(size: tuple[int, int], port: int) -> SharedDesktop:
    if sys.platform != "linux":
        raise Refused("no_desktop", "a private desktop needs Linux")
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, *map(str, (*size, port))],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        cwd="/",
        start_new_session=True,
    )
    assert process.stdout
    with process.stdout:
        error = process.stdout.readline().decode().strip()
    threading.Thread(target=process.wait, daemon=True).start()
    if shared := running():
        return shared
    raise Refused("no_desktop", error or "the desktop ended as it started")


def stop(shared: SharedDesktop) -> None:
    with suppress(psutil.NoSuchProcess):
        psutil.Process(shared.pid).terminate()
    # The desktop's process holds this lock until it has cleaned up.
    with process_lock(_folder() / "lock"):
        pass


def _serve_vnc(environ: Mapping[str, str], port: int, passwords: tuple[str, str]) -> subprocess.Popen[bytes]:
    secret = Path(environ[MARKER], "vnc-passwords")
    secret.write_text("{}\n__BEGIN_VIEWONLY__\n{}\n".format(*passwords))
    listening = ["-localhost", "-rfbport", str(port), "-rfbportv6", "-1", "-no6", "-passwdfile", f"rm:{secret}"]
    options = ["-norc", "-noremote", "-nocmds", "-forever", "-shared", "-repeat", "-noprimary", "-quiet"]
    command = [find_program("x11vnc", "x11vnc", environ["PATH"]), *listening, *options, "-desktop", "Pillion"]
    quiet = subprocess.DEVNULL
    # Otherwise it ignores a viewer's clipboard for up to 45 s.
    environ = {**environ, "X11VNC_AVOID_WINDOWS": "never"}
    server = subprocess.Popen(command, env=environ, stdin=quiet, stdout=subprocess.PIPE, stderr=quiet)
    assert server.stdout
    if not any(line.startswith(b"PORT=") for line in server.stdout):
        raise Refused("no_desktop", f"x11vnc can't listen on port {port}; choose another with --port")
    return server


def _password() -> str:
    # VNC authentication ignores all but eight characters.
    return "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(8))


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _run(width: int, height: int, port: int) -> None:
    record = _folder() / "running.json"
    with ExitStack() as stack:
        try:
            stack.enter_context(process_lock(_folder() / "lock", timeout=0))
        except TimeoutError:
            raise Refused("no_desktop", "another `pillion desktop` is starting it; try again") from None
        # With the person's own home, a browser would open its window on their desktop.
        home = make_home(_folder() / "home", os.environ)
        base = {name: value for name, value in os.environ.items() if not name.startswith("PILLION_")}
        environ = stack.enter_context(PrivateDesktop(size=(width, height), environ=base | home, home=OWN))
        # Some apps find their running instance through a socket in the temporary folder.
        home["TMPDIR"] = environ[MARKER]
        port, passwords = port or _free_port(), (_password(), _password())
        server = _serve_vnc(environ, port, passwords)
        variables = {name: environ[name] for name in _DESKTOP_VARIABLES} | home
        shared = SharedDesktop(os.getpid(), _start_time(psutil.Process()), port, variables, *passwords)
        stack.callback(record.unlink, missing_ok=True)
        record.touch(mode=0o600)
        record.write_text(json.dumps(asdict(shared)))
        print(flush=True)
        # Restart a VNC server that dies, rather than end the desktop and lose the work in it.
        while server.wait() is not None and Path(environ[MARKER]).exists():
            server = _serve_vnc(environ, port, passwords)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        _run(*map(int, sys.argv[1:]))
    except Refused as refusal:
        print(" ".join(refusal.message.split()), flush=True)
