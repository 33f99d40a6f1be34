"""The subprocess that starts a private desktop, and ends all of its processes when stdin closes.

The owner of the desktop holds the other end of stdin, so the desktop ends even if the owner is killed. The argument is
JSON from `private.py`, naming the programs to run. The reply is one line of JSON, with either `environ` or `error`.
A second line, with `error`, says why a running desktop ended by itself.
"""

import contextlib
import ctypes
import json
import os
import secrets
import select
import signal
import struct
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import psutil

from pillion.desktop.cleanup import MARKER, SOCKET_LINK, clean_up, is_alive
from pillion.desktop.home import FRESH, OWN, copy_template, link_folders, make_home

START_SECONDS = 30.0

_PR_SET_CHILD_SUBREAPER = 36
_TURN_ACCESSIBILITY_ON = (
    "--print-reply", "--dest=org.a11y.Bus", "/org/a11y/bus", "org.freedesktop.DBus.Properties.Set",
    "string:org.a11y.Status", "string:IsEnabled", "variant:boolean:true",
)  # fmt: skip
UNSET_VARIABLES = (
    "DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET", "AT_SPI_BUS_ADDRESS", "NO_AT_BRIDGE", "GTK_A11Y", "SESSION_MANAGER",
    "DBUS_SESSION_BUS_ADDRESS", "DESKTOP_SESSION", "DESKTOP_STARTUP_ID", "XDG_CURRENT_DESKTOP", "XDG_SESSION_ID",
    "XDG_SESSION_DESKTOP", "XMODIFIERS", "GTK_IM_MODULE", "QT_IM_MODULE", "GDK_SCALE", "I3SOCK", "SWAYSOCK",
)  # fmt: skip
"""These would lead an app to the person's own desktop, or apply its settings here."""
SET_VARIABLES = {
    "XDG_SESSION_TYPE": "x11",
    "GDK_BACKEND": "x11",
    "QT_QPA_PLATFORM": "xcb",
    # With no graphics card, GTK 4 paints so slowly through OpenGL that it hardly answers.
    "GSK_RENDERER": "cairo",
    "MOZ_ENABLE_WAYLAND": "0",
    # Portals and GVfs would mount file systems inside the desktop's folder.
    "GTK_USE_PORTAL": "0",
    "GIO_USE_VFS": "local",
    "GVFS_DISABLE_FUSE": "1",
}


class NotStarted(Exception):
    """A part of the desktop did not come up."""


class Ended(Exception):
    """A part without which the desktop is useless has ended."""


class Supervisor:
    """Owns the desktop's processes, and the environment that leads to them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.environ = {name: value for name, value in os.environ.items() if name not in UNSET_VARIABLES}
        self.environ |= SET_VARIABLES | {MARKER: str(folder), "XDG_RUNTIME_DIR": str(folder)}
        self.environ["XAUTHORITY"] = str(folder / "Xauthority")
        self.deadline = time.monotonic() + START_SECONDS

    def start(self, plan: dict[str, Any]) -> None:
        if plan["home"] != OWN:
            self._make_home(plan["home"])
        self._start_server(plan["server"], *plan["size"])
        bus = [plan["bus"], "--session", "--nofork", "--print-address", f"--address=unix:path={self.folder}/bus"]
        self.environ["DBUS_SESSION_BUS_ADDRESS"] = self._first_line(self._run(bus, piped=True))
        # With the default GSettings backend, turning accessibility on here would change the person's own setting.
        launcher = self._run([plan["accessibility"], "--launch-immediately"], GSETTINGS_BACKEND="memory")
        self.manager = self._run(plan["window_manager"])
        self._await_ready(launcher, self.manager)
        # Newer launchers have no option for this, and end with an error at the old one.
        turn_on = self._run([plan["sender"], *_TURN_ACCESSIBILITY_ON])
        self._await(launcher, lambda: turn_on.poll() is not None)

    def _make_home(self, template: str | None) -> None:
        home, temporary = self.folder / "home", self.folder / "tmp"
        try:
            if template and template != FRESH:
                copy_template(Path(template), home)
            # Some apps find their running instance through a socket in the temporary folder.
            temporary.mkdir()
            self.environ |= make_home(home, self.environ) | {"TMPDIR": str(temporary)}
            if template is None:
                link_folders(home, os.environ)
        except OSError as error:
            raise NotStarted(f"its home can't be made: {str(error)[:400]}") from None
        self.deadline = time.monotonic() + START_SECONDS

    def _start_server(self, server: str, width: int, height: int) -> None:
        fields = (b"", b"", b"MIT-MAGIC-COOKIE-1", secrets.token_bytes(16))
        any_address = b"\xff\xff" + b"".join(struct.pack(">H", len(field)) + field for field in fields)
        Path(self.environ["XAUTHORITY"]).write_bytes(any_address)
        options = ["-screen", "0", f"{width}x{height}x24", "-auth", self.environ["XAUTHORITY"], "-nolisten", "tcp"]
        # Pick a high display number: by itself Xvfb starts from :0, and can replace the socket of a running Xwayland.
        for attempts_left in (2, 1, 0):
            while Path(f"/tmp/.X11-unix/X{(number := 100 + secrets.randbelow(9000))}").exists():
                continue
            try:
                command = [server, f":{number}", "-displayfd", "1", "-noreset", "-s", "0", *options]
                self.server = self._run(command, piped=True)
                self._first_line(self.server)
            except NotStarted:
                if not attempts_left:
                    raise
            else:
                self.environ["DISPLAY"] = f":{number}"
                (self.folder / SOCKET_LINK).symlink_to(f"/tmp/.X11-unix/X{number}")
                return

    def _await_ready(self, launcher: subprocess.Popen[bytes], manager: subprocess.Popen[bytes]) -> None:
        from pillion.desktop.display import Display

        with Display(self.environ) as display:
            self._await(launcher, lambda: bool(display.property(display.root, "AT_SPI_BUS")))
            self._await(manager, lambda: bool(display.property(display.root, "_NET_SUPPORTING_WM_CHECK")))
            # Window managers announce themselves before they are ready to manage a window.
            probe = display.create_window(0, 0, 8, 8)

            def managed() -> bool:
                display.core.MapWindow(probe)
                return probe in display.stacking()

            self._await(manager, managed)
            display.core.DestroyWindow(probe)
            self._await(manager, lambda: not display.numbers(display.root, "_NET_CLIENT_LIST"))

    def _await(self, process: subprocess.Popen[bytes], condition: Callable[[], bool]) -> None:
        while not condition():
            if select.select([sys.stdin], [], [], 0.004)[0]:
                raise NotStarted("its owner has gone")
            if process.poll() is not None or time.monotonic() > self.deadline:
                assert isinstance(process.args, list)
                name = Path(process.args[0]).name
                log = (self.folder / f"{name}.log").read_text(errors="replace").strip()[-400:]
                what = "is not ready" if process.returncode is None else f"ended with status {process.returncode}"
                raise NotStarted(f"{name} {what}: {log}" if log else f"{name} {what}")

    def _run(self, command: Sequence[str], *, piped: bool = False, **variables: str) -> subprocess.Popen[bytes]:
        with (self.folder / f"{Path(command[0]).name}.log").open("wb") as log:
            output = subprocess.PIPE if piped else log
            environ = self.environ | variables
            return subprocess.Popen(list(command), stdin=subprocess.DEVNULL, stdout=output, stderr=log, env=environ)

    def _first_line(self, process: subprocess.Popen[bytes]) -> str:
        assert process.stdout
        output, line = process.stdout, bytearray()
        os.set_blocking(output.fileno(), False)

        def is_complete() -> bool:
            line.extend(output.read() or b"")
            return line.endswith(b"\n")

        self._await(process, is_complete)
        return line.decode().strip()

    def watch(self) -> None:
        """Returns when stdin closes. Raises `Ended` if the X server or the window manager ends first."""
        wakeup, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        while True:
            # Orphans are reaped here. The status of a vital part is left for its `Popen` to collect.
            while child := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                if child.si_pid in (self.server.pid, self.manager.pid):
                    raise Ended(self._cause_of_end())
                os.waitpid(child.si_pid, 0)
            if 0 in select.select([0, wakeup], [], [])[0]:
                if not os.read(0, 4096):
                    return
            else:
                os.read(wakeup, 4096)

    def _cause_of_end(self) -> str:
        # A window manager ends as soon as its X server does, and may be the first of the two to be reported.
        with contextlib.suppress(subprocess.TimeoutExpired):
            return f"its X server {describe_exit(self.server.wait(0.2))}"
        return f"its window manager {describe_exit(self.manager.wait())}"

    def end(self) -> None:
        clean_up(self.folder, lambda: filter(is_alive, psutil.Process().children(recursive=True)))
        with contextlib.suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                continue


def describe_exit(status: int) -> str:
    return f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"


def _report(**fields: object) -> None:
    with contextlib.suppress(BrokenPipeError), open(1, "w", closefd=False) as output:
        print(json.dumps(fields), file=output)


def main() -> None:
    # Orphans, such as the services that the bus activates, become our children rather than init's.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    plan = json.loads(sys.argv[1])
    (folder := Path(plan["folder"])).mkdir(mode=0o700)
    desktop = Supervisor(folder)
    try:
        desktop.start(plan)
        _report(environ=desktop.environ, vital=[os.getpid(), desktop.server.pid, desktop.manager.pid])
        desktop.watch()
    except (NotStarted, Ended) as error:
        _report(error=str(error))
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        desktop.end()


if __name__ == "__main__":
    main()
