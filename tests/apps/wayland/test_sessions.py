"""Finding the compositor, what GNOME and KWin need installed, and compositors that offer nothing."""

import asyncio
import contextlib

import pytest

import pillion
from pillion.backends.linux import login
from pillion.backends.linux.session_bus import SessionBus
from pillion.backends.linux.wayland import installation
from pillion.backends.linux.wayland.generic import through_portal
from pillion.input.geometry import Rect
from tests.apps.linux.apps import open_probe, painted
from tests.apps.wayland.compositors import SIZE, XWAYLAND, new_session
from tests.apps.wayland.person import Person
from tests.support.desktop import eventually


def test_a_client_that_passes_only_display_still_gets_wayland(sway):
    probe = open_probe(sway, "GTK 3")
    with pillion.Driver(environ={name: sway.environ[name] for name in ("HOME", "PATH", "DISPLAY")}) as driver:
        driver.call("click", window_id=probe.window, name="Pad")
    assert len(probe.said("press")) == 1


def test_a_process_that_outlived_an_earlier_login_on_that_display_is_not_followed(sway):
    gone = str(sway.home / "earlier")
    earlier = dict.fromkeys(("XDG_RUNTIME_DIR", "XAUTHORITY", "XDG_DATA_DIRS"), gone)
    sway.start("sleep", "60", env=earlier | {"WAYLAND_DISPLAY": "wayland-0", "XDG_CURRENT_DESKTOP": "GNOME"})
    open_probe(sway, "GTK 3")
    found = login.completed({"DISPLAY": sway.environ["DISPLAY"]})
    assert found["WAYLAND_DISPLAY"] == sway.environ["WAYLAND_DISPLAY"]


def test_an_x_server_of_its_own_is_not_taken_for_the_compositor(sway, desktop):
    assert login.is_wayland(sway.environ)
    assert not login.is_wayland(desktop.environ | {"WAYLAND_DISPLAY": sway.environ["WAYLAND_DISPLAY"]})


def test_a_compositor_that_has_ended_is_named(sway):
    sway.driver.call("list_windows")
    sway.end(sway.processes[-1:])
    with pytest.raises(pillion.Refused, match=r"no_desktop.*sway"):
        sway.driver.call("list_windows")


def works_by_elements_alone(driver, probe):
    [window] = [own for own in driver.call("list_windows").windows if own.pid == probe.process.pid]
    aim = {"window_id": window.window_id}
    driver.call("click", **aim, name="Count")
    driver.call("type_text", **aim, name="Notes", text="東京")
    driver.call("invoke_menu", **aim, path=["Actions", "Mark"])
    [dialog] = driver.call("click", **aim, name="Ask…").windows
    driver.call("click", window_id=dialog.window_id, name="Agree")
    probe.reaches("answer", 1)
    assert (len(probe.said("count")), probe.last("notes"), len(probe.said("menu"))) == (1, "東京", 1)
    if probe.toolkit.startswith("Qt"):
        with pytest.raises(pillion.Refused, match="hears of an edit only if it is typed"):
            driver.call("type_text", **aim, name="Name", text="京都")
        assert not probe.said("name")
    else:
        driver.call("type_text", **aim, name="Name", text="京都")
        probe.reaches("name", "京都")
    for foreground in (False, True):
        with pytest.raises(pillion.Refused, match=r"`pillion (desktop|setup)"):
            driver.call("press_key", **aim, key="ctrl+j", foreground=foreground)


def test_an_unknown_compositor_gives_elements_and_the_display(sway):
    probe = open_probe(sway, "GTK 3")
    with pillion.Driver(environ=sway.environ | {"SWAYSOCK": str(sway.home / "none")}) as driver:
        works_by_elements_alone(driver, probe)
        assert driver.call("get_screenshot").screenshot.width == SIZE[0]


@pytest.mark.slow
def test_an_unknown_compositors_x_windows_give_pictures_and_take_keys(sway):
    probe = open_probe(sway, "GTK 3", env=XWAYLAND)
    with Person(sway) as person, pillion.Driver(environ=sway.environ | {"SWAYSOCK": str(sway.home / "none")}) as driver:
        with person.typing():
            assert painted(driver, window_id=probe.window)
            driver.call("press_key", window_id=probe.window, key="ctrl+j")
        assert len(probe.said("shortcut")) == 1
        person.assert_undisturbed()


@pytest.mark.slow
@pytest.mark.parametrize("toolkit", ["GTK 3", "Qt 6"])
def test_bare_mutter_gives_elements(toolkit):
    with new_session("mutter") as session:
        works_by_elements_alone(session.driver, open_probe(session, toolkit))


@pytest.mark.slow
def test_the_portal_gives_the_display(sway):
    async def shoot():
        with contextlib.closing(SessionBus(sway.environ)) as bus:
            return (await through_portal(bus, Rect(0, 0, *SIZE))).image

    open_probe(sway, "GTK 3")
    sway.start("pipewire")
    eventually((sway.run_folder / "pipewire-0").exists)
    for program, name in (
        ("xdg-desktop-portal-wlr", "impl.portal.desktop.wlr"),
        ("xdg-desktop-portal", "portal.Desktop"),
    ):
        sway.start(f"/usr/libexec/{program}", env={"XDG_CURRENT_DESKTOP": "sway"})
        sway.await_name(f"org.freedesktop.{name}")
    assert asyncio.run(shoot()).getpixel((100, 100)) == (255, 0, 255)


@pytest.mark.slow
def test_gnome_without_the_extension_says_what_to_do():
    with new_session("GNOME") as session:
        probe = open_probe(session, "GTK 3")
        assert installation.needed(session.environ) is None
        assert installation.remove(session.environ)
        assert "extension" in installation.needed(session.environ)
        # GNOME turns extensions off in the same way while the screen is locked.
        with pytest.raises(pillion.Refused, match=r"locked.*pillion desktop"):
            eventually(lambda: not session.driver.call("list_windows"))
        with pillion.Driver(environ=session.environ) as driver:
            works_by_elements_alone(driver, probe)


@pytest.mark.slow
def test_kwin_without_the_desktop_file_says_what_to_do():
    with new_session("KWin", set_up=False) as session:
        probe = open_probe(session, "Qt 6")
        assert "desktop file" in installation.needed(session.environ)
        assert "pillion setup" in session.driver.call("get_app_state", window_id=probe.window).screenshot_note
        with pytest.raises(pillion.Refused, match=r"permission_missing.*pillion setup"):
            session.driver.call("click", window_id=probe.window, name="Pad", foreground=True)
        installation.install(session.environ)
        eventually(lambda: session.driver.call("get_app_state", window_id=probe.window).screenshot, 20)
