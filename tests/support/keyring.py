"""A real Secret Service on a test desktop's bus."""

import subprocess

from tests.support.desktop import eventually
from tests.support.mcp import run

_BUS = ("dbus-send", "--session", "--print-reply", "--dest=org.freedesktop.DBus", "/")


def start_keyring(desktop):
    command = ["gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"]
    daemon = desktop.start(*command, stdin=subprocess.PIPE)
    with daemon.stdin:
        daemon.stdin.write(b"the keyring's own password")
    asking = (*_BUS, "org.freedesktop.DBus.NameHasOwner", "string:org.freedesktop.secrets")
    eventually(lambda: "true" in desktop.run(*asking), what="the Secret Service")


def store_secret(desktop, name, place, value):
    done = run(desktop.environ, "secret", "set", name, "--for", place, input=f"{value}\n")
    assert done.returncode == 0, done.stderr
