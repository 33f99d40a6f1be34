"""Real VNC servers on loopback."""

import contextlib
import socket
import subprocess
from pathlib import Path

import psutil

from pillion.desktop.display import Display
from tests.support.desktop import Desktop, eventually, new_desktop

PASSWORD = "s3cr3t!x"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _secret(desktop):
    path = desktop.home / "vnc-password"
    path.write_bytes(desktop.run("tigervncpasswd", "-f", input=PASSWORD.encode(), text=False))
    return path


def _await_listening(server, port):
    eventually(lambda: any(own.laddr.port == port for own in psutil.Process(server.pid).net_connections()))


@contextlib.contextmanager
def x11vnc(desktop, port):
    options = ["-localhost", "-no6", "-rfbportv6", "-1", "-forever", "-shared", "-noshm"]
    server = desktop.start("x11vnc", *options, "-rfbauth", _secret(desktop), "-rfbport", port)
    try:
        _await_listening(server, port)
        yield server
    finally:
        # Its handler of SIGTERM can hang. With -noshm, a kill leaves nothing behind.
        server.kill()
        server.wait()


@contextlib.contextmanager
def tigervnc(host, port):
    """TigerVNC is an X server of its own. It borrows the cookie and the buses of `host`."""
    number = next(number for number in range(9200, 9999) if not Path(f"/tmp/.X11-unix/X{number}").exists())
    options = ["-localhost", "-SecurityTypes=VncAuth", "-UseBlacklist=0", "-PasswordFile", _secret(host)]
    options += ["-auth", host.environ["XAUTHORITY"], "-geometry", "900x600", "-depth", "24", "-displayfd", "1"]
    server = host.start("Xtigervnc", f":{number}", *options, "-rfbport", port, stdout=subprocess.PIPE)
    try:
        assert server.stdout.readline(), "Xtigervnc did not start"
        environ = host.environ | {"DISPLAY": f":{number}"}
        with Display(environ) as display:
            desktop = Desktop(environ, host.home, display)
            host.start("openbox", "--sm-disable", "--startup", f"touch {host.home}/ready", env=environ)
            eventually((host.home / "ready").exists)
            yield desktop
            desktop.stop_apps()
    finally:
        server.terminate()
        server.wait()


@contextlib.contextmanager
def remote_desktop(kind):
    """Gives the desktop, and the port on which it is served."""
    port = free_port()
    with new_desktop(size=(900, 600)) as host, (x11vnc if kind == "x11vnc" else tigervnc)(host, port) as made:
        yield (host if kind == "x11vnc" else made), port
