"""Real compositors without a screen, each with its own buses and a scratch home."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

import pillion
from pillion.backends.linux.wayland import installation
from pillion.backends.linux.wayland.sway import SEAT_LINES
from tests.support.desktop import eventually, scratch_environ

SIZE = (1280, 800)
NOBODY = 65534
_APPS = {
    "XDG_SESSION_TYPE": "wayland",
    "GDK_BACKEND": "wayland",
    "GSK_RENDERER": "cairo",
    "QT_QPA_PLATFORM": "wayland",
    "QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1",
    "GTK_USE_PORTAL": "0",
    "GIO_USE_VFS": "local",
}
_SEND = ("dbus-send", "--print-reply")
XWAYLAND = {"GDK_BACKEND": "x11", "QT_QPA_PLATFORM": "xcb"}
# It starts nothing on demand.
_BUS = """<busconfig><type>session</type><listen>unix:path={0}</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>"""
_SWAY = """
output HEADLESS-1 resolution {width}x{height} scale {scale}
input * xkb_layout {layout}
default_border none
default_floating_border none
for_window [title="Floating"] floating enable
bindsym Control+j exec touch {folder}/binding
exec sh -c 'xhost +si:localuser:{user}; env > {folder}/env.part; mv {folder}/env.part {folder}/env'
"""
SEAT = "".join(f"{line}\n" for line in SEAT_LINES)


class Session:
    def __init__(self, name, home):
        self.name, self.home, self.run_folder = name, home, home / "run"
        self.run_folder.mkdir(mode=0o700)
        self.environ = scratch_environ(home) | _APPS | {"XDG_RUNTIME_DIR": str(self.run_folder)}
        self.processes = []

    def start(self, *command, env=None, **popen):
        with (self.home / "apps.log").open("ab") as log:
            popen = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, "cwd": "/"} | popen
            environ = self.environ | (env or {})
            self.processes.append(subprocess.Popen(list(map(str, command)), env=environ, process_group=0, **popen))
        return self.processes[-1]

    def open(self, *command, title, **options):
        """Starts an app and waits for its window. Gives the process and the window's id."""
        process = self.start(*command, **options)

        def find():
            windows = self.driver.call("list_windows").windows
            return next((own.window_id for own in windows if (own.pid, own.title) == (process.pid, title)), None)

        return process, eventually(find, 40, f"a window titled {title!r}")

    def run(self, *command, **options):
        options = {"check": True, "stdout": subprocess.PIPE, "text": True, "timeout": 20} | options
        return subprocess.run(list(map(str, command)), env=self.environ, **options).stdout

    def end(self, processes):
        for process in reversed(list(processes)):
            self.processes.remove(process)
            with contextlib.suppress(ProcessLookupError), process:
                os.killpg(process.pid, signal.SIGTERM)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(1)
                os.killpg(process.pid, signal.SIGKILL)

    def end_daemons(self):
        """GNOME's IBus leaves the shell's process group."""
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if process.environ().get("XDG_RUNTIME_DIR") == str(self.run_folder) and process.pid != os.getpid():
                    process.kill()

    def bus(self, name):
        config = self.home / f"{name}.conf"
        config.write_text(_BUS.format(self.run_folder / name))
        daemon = self.start(
            "dbus-daemon", "--nofork", "--print-address", "--config-file", config, stdout=subprocess.PIPE
        )
        return daemon.stdout.readline().decode().strip()

    def await_name(self, name):
        ask = ["--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.NameHasOwner"]
        eventually(lambda: "true" in self.run(*_SEND, *ask, f"string:{name}"), 40, name)

    def adopt(self, path, *names):
        """Takes the variables that the compositor gave to a child."""
        eventually(path.exists, 40, f"{self.name} to start")
        found = dict(line.partition("=")[::2] for line in path.read_text().splitlines())
        self.environ |= {name: found[name] for name in names if name in found}

    def sway(self, *words):
        return json.loads(self.run("swaymsg", *words))


def _sway(session, seat=True, scale=1, layout="us"):
    # sway does not run as root.
    account = {"user": NOBODY, "group": NOBODY} if os.getuid() == 0 else {}
    (folder := session.home / "sway").mkdir()
    screen = {"width": SIZE[0] * scale, "height": SIZE[1] * scale, "scale": scale}
    (folder / "config").write_text(
        _SWAY.format(folder=folder, user=f"\\#{os.getuid()}", layout=layout, **screen) + SEAT * seat
    )
    Path("/tmp/.X11-unix").mkdir(mode=0o1777, exist_ok=True)
    if account:
        session.home.chmod(0o711)
        os.chown(folder, NOBODY, NOBODY)
    own = {"WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman", "WLR_LIBINPUT_NO_DEVICES": "1"}
    own |= dict.fromkeys(("XDG_RUNTIME_DIR", "HOME", "XDG_CACHE_HOME"), str(folder)) | {"PATH": "/usr/bin:/bin"}
    session.start("sway", "--unsupported-gpu", "-c", folder / "config", env=own, **account)
    session.adopt(folder / "env", "WAYLAND_DISPLAY", "DISPLAY", "SWAYSOCK")
    session.environ["WAYLAND_DISPLAY"] = str(folder / session.environ["WAYLAND_DISPLAY"])
    eventually(lambda: len(session.sway("-t", "get_seats")) == 1 + seat)


def _gnome(session, layout="us", scale=1):
    session.environ |= {"XDG_CURRENT_DESKTOP": "GNOME", "GSETTINGS_BACKEND": "keyfile"}
    session.run("gsettings", "set", "org.gnome.desktop.interface", "enable-animations", "false")
    session.run("gsettings", "set", "org.gnome.desktop.interface", "enable-hot-corners", "false")
    session.run("gsettings", "set", "org.gnome.shell", "welcome-dialog-last-shown-version", "999")
    session.run("gsettings", "set", "org.gnome.desktop.input-sources", "sources", f"[('xkb', '{layout}')]")
    if scale != 1:
        scaling = "['scale-monitor-framebuffer', 'xwayland-native-scaling']"
        # From GNOME 50 on, these need not be asked for.
        session.run("gsettings", "set", "org.gnome.mutter", "experimental-features", scaling, check=False)
    installation.install(session.environ)
    screen = ["--headless", "--virtual-monitor", "{}x{}".format(*SIZE), "--wayland-display", "wayland-test"]
    # Without it, the shell takes no screenshot for a test.
    screen.append("--unsafe-mode")
    session.start("gnome-shell", "--wayland", *screen, env={"DBUS_SYSTEM_BUS_ADDRESS": session.bus("system")})
    session.await_name("io.github.pillion.Shell")
    eventually(lambda: "GNOME Shell started" in (session.home / "apps.log").read_text(), 40, "GNOME to start")
    overview = ["/org/gnome/Shell", "org.freedesktop.DBus.Properties.Set", "string:org.gnome.Shell"]
    session.run(*_SEND, "--dest=org.gnome.Shell", *overview, "string:OverviewActive", "variant:boolean:false")
    if scale != 1:
        session.run("gdctl", "set", "--logical-monitor", "--primary", "--monitor", "Meta-0", "--scale", scale)
    display = re.search(r"public X11 display (:\d+)", (session.home / "apps.log").read_text())[1]
    [cookie] = session.run_folder.glob(".mutter-Xwaylandauth*")
    session.environ |= {"WAYLAND_DISPLAY": "wayland-test", "DISPLAY": display, "XAUTHORITY": str(cookie)}


def _kwin(session, set_up=True, scale=1, layout="us"):
    session.environ["XDG_CURRENT_DESKTOP"] = "KDE"
    (session.home / ".config/kxkbrc").write_text(f"[Layout]\nUse=true\nLayoutList={layout}\n")
    # KWin 6 finds desktop files only through a menu, which Plasma's own package would provide.
    (menus := session.home / ".config/menus").mkdir()
    (menus / "applications.menu").write_text("<Menu><Name>All</Name><DefaultAppDirs/><Include><All/></Include></Menu>")
    (session.home / ".config/kwinrc").write_text(f"[Xwayland]\nScale={scale}\n")
    if scale != 1:
        # Newer versions take the scale from here, whatever the command line says.
        output = {"connectorName": "Virtual-0", "scale": scale}
        place = {"enabled": True, "outputIndex": 0, "position": {"x": 0, "y": 0}, "priority": 0}
        stored = [{"name": "outputs", "data": [output]}, {"name": "setups", "data": [{"outputs": [place]}]}]
        (session.home / ".config/kwinoutputconfig.json").write_text(json.dumps(stored))
    # The simulated person types through KWin's fake input too.
    (entries := session.home / ".local/share/applications").mkdir(exist_ok=True)
    if set_up:
        grant = "X-KDE-Wayland-Interfaces=org_kde_kwin_fake_input"
        entry = f"[Desktop Entry]\nType=Application\nName=Person\nExec={Path(sys.executable).resolve()}\n{grant}\n"
        # Debian's own file for Python names the same program, and KWin may read either.
        for name in ("person", f"python3.{sys.version_info.minor}"):
            (entries / f"{name}.desktop").write_text(entry)
        installation.install(session.environ)
    # The installed program asks for a capability that a container may not have. A copy asks for none.
    program = shutil.copy(shutil.which("kwin_wayland"), session.home)
    report = session.home / "report"
    report.write_text(f"#!/bin/sh\nenv > {report}.part; mv {report}.part {report}.env\n")
    report.chmod(0o700)
    size = ["--width", SIZE[0], "--height", SIZE[1], "--scale", scale]
    session.start(program, "--virtual", "--xwayland", "--no-lockscreen", *size, report)
    session.adopt(report.with_suffix(".env"), "WAYLAND_DISPLAY", "DISPLAY", "XAUTHORITY")


def _mutter(session):
    screen = ["--headless", "--virtual-monitor", "{}x{}".format(*SIZE), "--wayland-display", "wayland-test"]
    session.start("mutter", "--wayland", "--no-x11", *screen)
    session.await_name("org.gnome.Mutter.ScreenCast")
    eventually((session.run_folder / "wayland-test").exists)
    session.environ["WAYLAND_DISPLAY"] = "wayland-test"


@contextlib.contextmanager
def new_session(name, **options):
    with tempfile.TemporaryDirectory(prefix="pillion-wayland-", ignore_cleanup_errors=True) as home:
        session = Session(name, Path(home))
        try:
            session.environ["DBUS_SESSION_BUS_ADDRESS"] = session.bus("bus")
            session.start("/usr/libexec/at-spi-bus-launcher", "--launch-immediately")
            session.await_name("org.a11y.Bus")
            status = ["org.freedesktop.DBus.Properties.Set", "string:org.a11y.Status", "string:IsEnabled"]
            session.run(*_SEND, "--dest=org.a11y.Bus", "/org/a11y/bus", *status, "variant:boolean:true")
            {"sway": _sway, "GNOME": _gnome, "KWin": _kwin, "mutter": _mutter}[name](session, **options)
            with pillion.Driver(environ=session.environ) as session.driver:
                yield session
        finally:
            print([(own.args[0], own.poll()) for own in session.processes])
            print((session.home / "apps.log").read_text(errors="replace")[-3000:])
            session.end(session.processes)
            session.end_daemons()
