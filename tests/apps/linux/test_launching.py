"""Apps as they are really started: by wrappers, in sandboxes, scaled, with a splash screen, or running already."""

import shlex
import subprocess
import sys

import pytest

import pillion
from pillion.backends.linux import accessibility_setting
from pillion.backends.linux.accessibility_setting import ACCESSIBILITY_ON
from pillion.backends.linux.wayland import installation
from tests.apps.linux.apps import PYTHON, open_probe, probing
from tests.support.desktop import eventually, scratch_environ
from tests.support.marks import slow
from tests.support.mcp import run

BUTTON = """
import gi, sys
gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk
GLib.set_prgname("inner")
window, button = Gtk.Window(title=sys.argv[1], default_width=300, default_height=200), Gtk.Button(label=sys.argv[1])
button.connect("clicked", lambda _: open(sys.argv[2], "w"))
window.set_decorated(False)
window.add(button)
if "splash" in sys.argv:
    splash = Gtk.Window(title="Starting", decorated=False, child=Gtk.Label(label="Loading"))
    splash.show_all()
    GLib.timeout_add(1500, lambda: (splash.destroy(), window.show_all()) and None)
else:
    window.show_all()
Gtk.main()
"""


def install(desktop, name, script):
    """Installs an app whose desktop file starts this shell script."""
    (entries := desktop.home / ".local/share/applications").mkdir(exist_ok=True)
    (program := desktop.home / f"{name}.sh").write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o700)
    (entries / f"{name}.desktop").write_text(f"[Desktop Entry]\nName={name}\nExec={program} %F\n")


def button(desktop, title, *more):
    return [PYTHON, "-c", BUTTON, title, str(desktop.home / title), *more]


@pytest.mark.parametrize("wrapper", ["{}; true", "setsid --fork {}"], ids=["a child", "detached"])
def test_a_wrapped_app_is_followed_and_keeps_the_name_that_it_was_started_by(desktop, driver, wrapper):
    install(desktop, "Ledger", wrapper.format(shlex.join(button(desktop, "Book"))))
    assert driver.launch_app(app="Ledger").window.title == "Book"
    driver.click(app="ledger", name="Book", role="button")
    eventually((desktop.home / "Book").exists)
    assert "already running" in driver.launch_app(app="Ledger").text


def test_a_wrapper_that_hands_over_to_a_running_app_is_followed(desktop, driver):
    driver.launch_app(app="mousepad")
    install(desktop, "Jotter", 'mousepad "$@"; true')
    (note := desktop.home / "note.txt").write_text("milk")
    assert "note.txt" in driver.launch_app(app="Jotter", open=[str(note)]).window.title


def test_a_splash_screen_is_waited_out(desktop, driver):
    install(desktop, "Ledger", f"exec {shlex.join(button(desktop, 'Book', 'splash'))}")
    assert driver.launch_app(app="Ledger").window.title == "Book"


def sandboxed(desktop, name, command, **options):
    """Runs it as Flatpak does: with pids of its own, and the accessibility bus behind a proxy."""
    ask = ["--dest=org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus.GetAddress"]
    address = desktop.run("dbus-send", "--print-reply=literal", *ask).strip()
    desktop.start("xdg-dbus-proxy", address, proxy := desktop.home / f"{name}.proxy")
    eventually(proxy.exists)
    (info := desktop.home / f"{name}.info").write_text(f"[Application]\nname=org.example.{name}\n")
    system = [word for top in ("usr", "etc", "bin", "lib", "lib64") for word in ("--ro-bind-try", f"/{top}", f"/{top}")]
    mounts = ["--proc", "/proc", "--dev", "/dev", "--bind", "/tmp", "/tmp", "--ro-bind", info, "/.flatpak-info"]
    bus = ["--bind", proxy, "/run/flatpak/at-spi-bus"]
    bus += ["--setenv", "AT_SPI_BUS_ADDRESS", "unix:path=/run/flatpak/at-spi-bus"]
    return desktop.start("bwrap", "--unshare-pid", "--die-with-parent", *system, *mounts, *bus, *command, **options)


def test_each_sandboxed_window_gets_its_own_tree_and_no_other(desktop, driver):
    for name, env in (("One", None), ("Two", None), ("Mute", {"NO_AT_BRIDGE": "1"})):
        # All three windows have the same title and size.
        sandboxed(desktop, name, [*button(desktop, "Twin")[:-1], desktop.home / name], env=env)
    eventually(lambda: len(driver.list_windows().windows) == 3, 40)
    driver.click(app="org.example.Two", name="Twin", role="button")
    eventually((desktop.home / "Two").exists)
    assert not (desktop.home / "One").exists()
    with pillion.Driver(environ=desktop.environ, ocr=False) as plain:
        assert not plain.get_app_state(app="org.example.Mute").elements


@pytest.mark.parametrize("scale", ["1.0417", "1.5", *slow("1.1667", "2")])
def test_an_element_of_a_scaled_app_is_clicked_in_its_middle(desktop, driver, scale):
    probe = open_probe(desktop, "Qt 6", env={"QT_SCALE_FACTOR": scale})
    driver.click(window_id=probe.window, name="Pad")
    assert [press["at"] for press in probe.said("press")] == [pytest.approx([100, 60], abs=2)]


@pytest.mark.slow
def test_a_gtk_2_app_is_started_with_a_tree(driver):
    driver.launch_app(app="gimp")
    eventually(lambda: any(own.name == "Filters" for own in driver.get_app_state(app="gimp").elements), 60)


@pytest.mark.parametrize("before", ["false", "true"])
def test_setup_turns_accessibility_on_and_remove_puts_back_what_was_there(desktop, before):
    desktop.environ = desktop.environ | {"GSETTINGS_BACKEND": "keyfile", "XDG_CURRENT_DESKTOP": "XFCE"}
    key = ("org.gnome.desktop.interface", "toolkit-accessibility")
    desktop.run("gsettings", "set", *key, before)
    assert (accessibility_setting.PURPOSE in run(desktop.environ, "setup").stdout) == (before == "false")
    run(desktop.environ, "setup", "codex", "--write")
    assert desktop.run("gsettings", "get", *key).strip() == "true"
    run(desktop.environ, "setup", "--remove")
    assert desktop.run("gsettings", "get", *key).strip() == before


@pytest.mark.slow
@pytest.mark.parametrize("toolkit", ["Chromium", "Qt 6"])
@pytest.mark.parametrize("set_up", [False, True])
def test_an_app_that_the_person_starts_has_a_tree_only_after_setup(desktop, toolkit, set_up):
    """In a new login session, whose accessibility flag starts as the stored setting says."""
    own = {"GSETTINGS_BACKEND": "keyfile", "XDG_CURRENT_DESKTOP": "XFCE"}
    desktop.environ = {name: value for name, value in desktop.environ.items() if name not in ACCESSIBILITY_ON} | own
    bus = desktop.start("dbus-daemon", "--session", "--nofork", "--print-address", stdout=subprocess.PIPE)
    with bus.stdout:
        desktop.environ["DBUS_SESSION_BUS_ADDRESS"] = bus.stdout.readline().decode().strip()
    if set_up:
        run(desktop.environ, "setup", "codex", "--write")
    # Qt takes this property of the root window as a sign that accessibility is on.
    desktop.run("dbus-send", "--print-reply", "--dest=org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus.GetAddress")
    desktop.run("xprop", "-root", "-remove", "AT_SPI_BUS")
    with probing(desktop, toolkit) as probe, pillion.Driver(environ=desktop.environ, ocr=False) as driver:
        names = [own.name for own in driver.get_app_state(window_id=probe.window).elements]
    assert ("Count" in names) == set_up


def test_kwins_grant_goes_to_a_program_of_our_own_and_is_taken_from_the_interpreter(tmp_path):
    environ = scratch_environ(tmp_path) | {"XDG_CURRENT_DESKTOP": "KDE", "XDG_SESSION_TYPE": "wayland"}
    (entries := tmp_path / ".local/share/applications").mkdir()
    for name, mark in (("io.github.pillion", ""), ("python", "X-Pillion-Copy=true\n")):
        (entries / f"{name}.desktop").write_text(f"[Desktop Entry]\n{mark}Exec={sys.executable}\n")
    assert installation.needed(environ)
    installation.install(environ)
    [entry] = entries.iterdir()
    assert f'Exec="{installation.kwin_program(environ)}"' in entry.read_text()
    assert installation.needed(environ) is None
    installation.remove(environ)
    assert [path.name for path in (tmp_path / ".local/share").rglob("*")] == ["applications"]
