"""Launching, hidden windows, the foreground, and which tree belongs to which window."""

import pytest

import pillion
from tests.apps.linux.apps import open_probe, pad_corner, pixel
from tests.support.desktop import eventually, new_desktop
from tests.support.marks import slow
from tests.support.person import Person


@pytest.mark.parametrize("app", ["mousepad", "FeatherPad", "org.gnome.TextEditor"])
def test_a_launch_costs_no_key_and_returns_a_readable_window(desktop, driver, app):
    (notes := desktop.home / "my notes.txt").write_text("hello there")
    with Person(desktop) as person:
        with person.typing():
            launched = driver.launch_app(app=app, open=[str(notes)])
        person.assert_undisturbed(blurs=True)
    assert launched.outcome == "confirmed"
    assert '= "hello there"' in launched.text


def test_an_app_that_is_started_again_with_the_same_window_id_is_a_new_app(desktop, driver):
    windows = []
    for _ in range(3):
        probe = open_probe(desktop, "GTK 3")
        assert driver.get_app_state(window_id=probe.window, screenshot=False).window.pid == probe.process.pid
        windows.append(probe.window)
        desktop.stop_apps()
    assert len(set(windows)) < 3


def test_an_apps_hint_comes_with_the_first_read_only(desktop, driver, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    (tmp_path / "pillion/hints").mkdir(parents=True)
    (tmp_path / "pillion/hints/FeatherPad.MD").write_bytes("\ufeffMy own\r\nadvice".encode())
    for editor, advice in (("mousepad", "hint: "), ("featherpad", "hint: My own advice\n")):
        _, window = desktop.open(editor)
        assert advice in driver.get_app_state(window_id=window).text
        assert "hint: " not in driver.get_app_state(window_id=window).text


@pytest.mark.parametrize("where", ["minimized", "on another workspace"])
def test_a_hidden_window_does_what_it_can_and_says_what_it_cannot(desktop, driver, where):
    probe = open_probe(desktop, "GTK 3")
    window = {"window_id": probe.window}
    with Person(desktop) as person:
        hide = ("windowminimize", probe.window) if where == "minimized" else ("set_desktop_for_window", probe.window, 1)
        desktop.run("xdotool", "set_num_desktops", 2, *hide)
        eventually(lambda: driver.list_windows().windows[-1].hidden == where)
        person.take_baseline()
        with person.typing():
            assert where in driver.get_app_state(**window).screenshot_note
            driver.click(**window, name="Count")
            driver.set_value(**window, name="Name", value="unseen")
            with pytest.raises(pillion.Refused, match=f"background_unavailable.*{where}"):
                driver.click(**window, x=50, y=80)
        assert (len(probe.said("count")), probe.last("name"), probe.said("press")) == (1, "unseen", [])
        driver.click(**window, x=50, y=80, foreground=True)
        eventually(lambda: len(probe.said("press")) == 1)
        eventually(lambda: driver.list_windows().windows[-1].hidden == where)
        person.assert_undisturbed(blurs=True)


@pytest.mark.parametrize(
    "manager", ["openbox", *(pytest.param(name, marks=pytest.mark.slow) for name in ("xfwm4", "mutter", "kwin", "i3"))]
)
def test_the_foreground_works_and_everything_is_put_back(manager):
    with new_desktop(manager) as desktop, pillion.Driver(environ=desktop.environ) as driver:
        probe = open_probe(desktop, "GTK 4")
        open_probe(desktop, "Tk", "Between")
        with Person(desktop) as person:
            typed = driver.type_text(window_id=probe.window, name="Notes", text="Øß\n東", foreground=True)
            driver.click(window_id=probe.window, name="Count", foreground=True)
            assert (typed.outcome, typed.route) == ("confirmed", "foreground")
            assert (probe.last("notes"), len(probe.said("count"))) == ("Øß\n東", 1)
            person.type(5)
            person.assert_undisturbed(blurs=True)


def test_each_of_a_processs_windows_has_its_own_tree_even_with_one_title(desktop, driver):
    script = """
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
for width, label in ((300, "first"), (300, "second"), (420, "third")):
    window = Gtk.Window(title="Twin", default_width=width, child=Gtk.Button(label=label))
    window.move(10 + 60 * len(label), 50)
    window.show_all()
Gtk.main()
"""
    desktop.open("/usr/bin/python3", "-c", script, title="Twin")
    windows = eventually(lambda: len(found := driver.list_windows().windows) == 3 and found)
    names = {
        (own.frame.width, own.frame.x > 340): driver.get_app_state(window_id=own.window_id).elements[0].name
        for own in windows
    }
    assert names == {(300, False): "first", (300, True): "second", (420, False): "third"}


@pytest.mark.parametrize(
    ("toolkit", "variable"), [("GTK 4", "GDK_SCALE"), *slow(("GTK 3", "GDK_SCALE"), ("Qt 6", "QT_SCALE_FACTOR"))]
)
def test_clicks_land_at_scale_two_in_a_shrunken_picture_after_a_move(toolkit, variable):
    with (
        new_desktop(size=(3840, 2160)) as desktop,
        pillion.Driver(environ=desktop.environ, max_pixels=1_412_000) as driver,
    ):
        probe = open_probe(desktop, toolkit, env={variable: "2"})
        driver.set_window_frame(window_id=probe.window, x=100, y=100, width=3136, height=1800)
        with Person(desktop) as person:
            shot = eventually(
                lambda: (own := driver.get_app_state(window_id=probe.window).screenshot).width == 1568 and own
            )
            driver.set_window_frame(window_id=probe.window, x=500, y=300)
            # At half the size, a pixel of the picture is a logical pixel again.
            driver.click(window_id=probe.window, **pixel(pad_corner(shot), "Pad", 20, 30))
            driver.click(window_id=probe.window, name="Pad")
            eventually(lambda: len(probe.said("press")) == 2)
            person.assert_undisturbed()
        for press, wanted in zip(probe.said("press"), ((20, 30), (100, 60)), strict=True):
            assert press["at"] == pytest.approx(wanted, abs=3)
