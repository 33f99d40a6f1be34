"""A private desktop with a scratch home, and the apps that a test starts on it."""

import contextlib
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import psutil
import xcffib.xproto

from pillion.desktop.display import Display
from pillion.desktop.private import DEFAULT_SIZE, OPENBOX, PrivateDesktop

WINDOW_MANAGERS = {
    "openbox": OPENBOX,
    "openbox, which may die": ("sh", "-c", '"$@"; exec sleep infinity', "sh", *OPENBOX),
    "xfwm4": ("xfwm4", "--sm-client-disable", "--compositor=off"),
    "mutter": ("mutter", "--x11", "--sm-disable"),
    "kwin": ("kwin_x11",),
    "i3": ("i3", "-c", str(Path(__file__).with_name("i3.config"))),
}


def eventually(condition, seconds=10.0, what=None):
    """Waits for a true value of `condition()`, and gives it."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what or condition}; the last value was {value!r}"
        time.sleep(0.01)
    return value


def scratch_environ(home):
    """An environment that has nothing of the developer's desktop or settings."""
    folders = {"CONFIG": ".config", "DATA": ".local/share", "STATE": ".local/state", "CACHE": ".cache"}
    for folder in folders.values():
        (home / folder).mkdir(parents=True, exist_ok=True)
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "GSETTINGS_BACKEND": "memory",
        **{f"XDG_{kind}_HOME": str(home / folder) for kind, folder in folders.items()},
    }


class Desktop:
    """Owns the apps that a test starts. `environ` leads to the desktop, and `display` is an X connection to it."""

    def __init__(self, environ, home, display):
        self.environ, self.home, self.display = environ, home, display
        self.devices = None
        """On Xorg, its keyboard and mouse."""
        self._processes = []

    def has_window_manager(self):
        """Only one client at a time may redirect the root's children, and the server tells whether one does."""
        masks = self.display.core.GetWindowAttributes(self.display.root).reply().all_event_masks
        return bool(masks & xcffib.xproto.EventMask.SubstructureRedirect)

    def start(self, *command, env=None, **popen):
        """Starts an app, which `stop_apps` ends. `env` adds variables; output goes to `home`/apps.log by default."""
        with (self.home / "apps.log").open("ab") as log:
            popen = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, "cwd": self.home} | popen
            process = subprocess.Popen(
                [str(word) for word in command], env=self.environ | (env or {}), start_new_session=True, **popen
            )
        self._processes.append(process)
        return process

    def open(self, *command, title="", seconds=60, **options):
        """Starts an app and waits for a new window with `title` in its title. Gives the process and the X id."""
        before = set(self.display.stacking())
        process = self.start(*command, **options)
        return process, self.window(title, seconds=seconds, besides=before)

    def window(self, title, *, seconds=30, besides=()):
        """Waits for a mapped window with `title` in its title, and gives its X id."""

        def find():
            for window in reversed(self.display.stacking()):
                with contextlib.suppress(xcffib.xproto.WindowError):
                    mapped = self.display.core.GetWindowAttributes(window).reply().map_state == 2
                    if mapped and window not in besides and title in self.display.title(window):
                        return window
            return None

        return eventually(find, seconds, f"a window titled {title!r}")

    def run(self, *command, **options):
        """Runs a command to its end, and gives its output."""
        options = {"check": True, "stdout": subprocess.PIPE, "text": True, "timeout": 60} | options
        return subprocess.run([str(word) for word in command], env=self.environ, **options).stdout

    def stop_apps(self):
        """Kills what `start` started, and any other process that has a window here."""
        for process in self._processes:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            with process:
                pass
        self._processes.clear()

        def cleared():
            for window in (windows := self.display.stacking()):
                with contextlib.suppress(xcffib.xproto.WindowError, psutil.Error):
                    for pid in self.display.numbers(window, "_NET_WM_PID"):
                        process = psutil.Process(pid)
                        if process.environ().get("DISPLAY") == self.environ["DISPLAY"]:
                            process.kill()
                    self.display.core.KillClient(window, is_checked=True).discard_reply()
            return not windows

        eventually(cleared, what="the apps' windows to go")


@contextlib.contextmanager
def new_desktop(window_manager="openbox", size=DEFAULT_SIZE, env=None):
    """A desktop of its own, for a test that needs another window manager or size, or that breaks the desktop."""
    with tempfile.TemporaryDirectory(prefix="pillion-home-", ignore_cleanup_errors=True) as home:
        base = scratch_environ(Path(home)) | (env or {})
        private = PrivateDesktop(size=size, window_manager=WINDOW_MANAGERS[window_manager], environ=base, home="own")
        with private as environ, Display(environ) as display:
            desktop = Desktop(environ, Path(home), display)
            try:
                yield desktop
            finally:
                desktop.stop_apps()
