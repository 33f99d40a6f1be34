"""Windows, pictures, launching and the clipboard, on each compositor."""

import pytest

import pillion
from pillion.backends.linux.accessibility_setting import ACCESSIBILITY_ON
from tests.apps.linux.apps import BROWSERS, Probe, browser_command, open_probe, pad_corner, painted, pixel, site
from tests.apps.wayland.compositors import XWAYLAND, new_session
from tests.apps.wayland.person import CTRL, SHIFT, Person, V, open_listener
from tests.support.desktop import eventually

NOT_SWAY = pytest.mark.parametrize("session", ["GNOME", "KWin"], indirect=True)


def pad_on_screen(session):
    return pad_corner(session.driver.call("get_screenshot").screenshot)


@pytest.mark.parametrize("env", [None, pytest.param(XWAYLAND, marks=pytest.mark.slow)], ids=["native", "XWayland"])
def test_a_window_is_moved_and_closed(session, env):
    probe = open_probe(session, "Qt 6", "Floating", env)

    def act(tool, **arguments):
        return session.driver.call(tool, window_id=probe.window, **arguments)

    corner = pad_corner(painted(session.driver, window_id=probe.window))
    for x, y in ((40, 90), (300, 160)):
        assert act("set_window_frame", x=x, y=y, width=700, height=520).outcome == "confirmed"
        eventually(lambda place=(x + corner[0], y + corner[1]): pad_on_screen(session) == place, 4)
    assert act("get_app_state").screenshot.width == 700
    assert act("close_window").outcome == "confirmed"
    assert probe.process.wait(10) == 0


@pytest.mark.slow
@NOT_SWAY
@pytest.mark.parametrize("toolkit", ["GTK 3", "Qt 6"])
def test_a_covered_window_shows_its_present_pixels(session, toolkit):
    probe = open_probe(session, toolkit)
    with Person(session):
        with pytest.raises(AssertionError, match="does not show the pad"):
            pad_on_screen(session)
        before = session.driver.call("get_app_state", window_id=probe.window).screenshot
        session.driver.call("set_value", window_id=probe.window, name="Notes", value="New words\n" * 5)
        eventually(lambda: session.driver.call("get_screenshot", window_id=probe.window).screenshot.data != before.data)
        assert pad_corner(before)


def test_sway_never_passes_off_the_covering_window(sway):
    under = open_probe(sway, "GTK 3")
    over = open_probe(sway, "Qt 6", "Floating")
    state = sway.driver.call("get_app_state", window_id=under.window)
    assert state.screenshot is None
    assert "covers it" in state.screenshot_note
    with pytest.raises(pillion.Refused, match=r"background_unavailable.*pillion desktop"):
        sway.driver.call("click", window_id=under.window, name="Row 3")
    assert not over.said_anything()


@pytest.mark.slow
@NOT_SWAY
def test_the_foreground_is_undone(session):
    probe = open_probe(session, "GTK 3")
    with Person(session) as person:

        def state():
            order = [(own.window_id, own.active) for own in session.driver.call("list_windows").windows]
            return order, session.driver.call("get_cursor_position").pointer

        before = state()
        session.driver.call("click", window_id=probe.window, name="Pad", foreground=True)
        assert len(probe.said("press")) == 1
        assert state() == before
        person.assert_undisturbed()


@pytest.mark.parametrize("name", ["sway", pytest.param("KWin", marks=pytest.mark.slow)])
def test_pixels_are_right_at_scale_two(name):
    with new_session(name, scale=2) as session:
        probe = open_probe(session, "Qt 6", "Floating")
        shot = session.driver.call("get_app_state", window_id=probe.window).screenshot
        assert shot.width > 1200
        x, y = pad_corner(shot)
        session.driver.call("click", window_id=probe.window, x=x + 100, y=y + 60, foreground=name != "sway")
        session.driver.call("click", window_id=probe.window, name="Pad", foreground=name != "sway")
        places = [part for press in probe.said("press") for part in press["at"]]
        assert places == pytest.approx([50, 30, 100, 60], abs=2)


@pytest.mark.slow
@pytest.mark.parametrize("toolkit", ["GTK 3", "GTK 4", "Qt 6"])
@pytest.mark.parametrize("title", ["Tiled", "Floating"])
@pytest.mark.parametrize("bar", ["sway's", "its own"])
def test_elements_are_placed_right_under_a_title_bar_and_in_a_narrow_tile(sway, toolkit, title, bar):
    probe = open_probe(sway, toolkit, title, {"GTK_CSD": "1"} if bar == "its own" else None)
    if bar == "sway's":
        sway.sway("border normal 3")
    for _ in range(2 if title == "Tiled" else 0):
        open_listener(sway, f"Beside {_}")
    pad_corner(sway.driver.call("get_app_state", window_id=probe.window).screenshot)
    sway.driver.call("click", window_id=probe.window, name="Pad")
    assert [press["at"] for press in probe.said("press")] == [pytest.approx([100, 60], abs=4)]


@pytest.mark.slow
@pytest.mark.parametrize("browser", BROWSERS)
def test_a_page_in_a_native_browser_is_read_and_operated(session, browser):
    log, native = session.home / "page.log", {"MOZ_ENABLE_WAYLAND": "1", "DISPLAY": ""} | ACCESSIBILITY_ON
    with site(log) as address:
        command = browser_command(session, browser, f"{address}/page.html")
        process = session.start(*command, *["--ozone-platform=wayland"] * (browser == "Chromium"), env=native)
        probe = Probe(session, browser, log, process, None)
        eventually(lambda: probe.said("ready"), 60, "the page to load")
        [window] = eventually(
            lambda: [own for own in session.driver.call("list_windows").windows if "Probe" in own.title]
        )
        with Person(session) as person:
            session.driver.call("click", window_id=window.window_id, name="Count")
            front = {"window_id": window.window_id, "foreground": True}
            session.driver.call("type_text", **front, name="Name", role="text_field", text="Some words")
            session.driver.call("click", **front, name="Pad")
            probe.reaches("name", "Some words")
            assert len(probe.said("count")) == 1
            assert [press["at"] for press in probe.said("press")] == [pytest.approx([100, 60], abs=4)]
            person.assert_undisturbed()


def test_an_editor_is_started_and_saves_while_the_person_types(session):
    (path := session.home / "notes.txt").write_text("old")
    with Person(session) as person:
        with person.typing():
            session.driver.call("launch_app", app="mousepad", open=[str(path)])
            elements = session.driver.call("get_app_state", app="mousepad").elements
            [area] = [own for own in elements if own.role == "text_area"]
            session.driver.call("set_value", element_index=area.index, value="thé 東京🙂")
            session.driver.call("invoke_menu", app="mousepad", path=["File", "Save"])
            eventually(lambda: path.read_text() == "thé 東京🙂")
        person.assert_undisturbed()


def test_the_persons_clipboard_outlasts_a_paste_and_the_driver(session):
    probe = open_probe(session, "GTK 3")
    with Person(session) as person:
        with pillion.Driver(environ=session.environ) as driver:
            driver.call("clipboard_write", text="théirs")
            corner = pad_corner(painted(driver, window_id=probe.window))
            aim = {"window_id": probe.window, **pixel(corner, "Name")}
            with pytest.raises(pillion.Refused, match="background_unavailable"):
                driver.call("paste", **aim, text="ours")
            driver.call("paste", **aim, text="ours", foreground=True)
            probe.reaches("name", "ours")
            assert driver.call("clipboard_read").value == "théirs"
        person.assert_undisturbed()
        person.tap(CTRL, V)
        person.app.reaches("clipboard", "théirs")


def test_a_secret_on_the_clipboard_is_not_read(session):
    def reading():
        try:
            return session.driver.call("clipboard_read").text
        except pillion.Refused as refusal:
            return str(refusal)

    with Person(session) as person:
        vault = open_probe(session, "a secret", "Vault")
        eventually(lambda: person.tap(SHIFT) or vault.said("copied"))
        eventually(lambda: "no text" not in reading())
        assert reading().startswith("policy_denied")
