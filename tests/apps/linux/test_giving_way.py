"""The person always wins: giving way, the input guard, the stop key and the agent's cursor."""

import asyncio
import errno
import io
import subprocess
import sys

import pytest
import xcffib
from PIL import Image, ImageChops

import pillion
from pillion.input.geometry import Rect
from pillion.runtime import pause
from tests.apps.linux.apps import open_probe
from tests.support.desktop import eventually
from tests.support.person import Person

LONG = "The quick brown fox\n" * 400


@pytest.fixture
def probe(desktop):
    return open_probe(desktop, "GTK 3")


async def soon(condition, seconds=10):
    return await asyncio.to_thread(eventually, condition, seconds)


def overlays(desktop):
    display = desktop.display
    try:
        windows = display.core.QueryTree(display.root).reply().children
        return [window for window in windows if display.property(window, "_PILLION_OVERLAY")]
    except xcffib.Error:
        return overlays(desktop)


def sit_at(desktop, probe):
    desktop.display.activate(probe.window)
    eventually(lambda: desktop.display.numbers(desktop.display.root, "_NET_ACTIVE_WINDOW")[0] == probe.window)


@pytest.mark.parametrize("hardware", [True, False], ids=["hardware", "remote desktop"])
def test_an_action_waits_for_a_pause_while_reads_and_other_apps_go_on(desktop, driver, probe, hardware):
    other = open_probe(desktop, "Qt 6", "Other")
    with Person(desktop, hardware=hardware) as person:
        driver.list_windows()
        sit_at(desktop, probe)
        with person.repeating(lambda: person.press("a", arrives=False), 0.05):
            with pytest.raises(pillion.Refused, match="user_active"):
                driver.click(window_id=probe.window, name="Subscribe")
            assert driver.get_app_state(window_id=probe.window).elements
            assert driver.click(window_id=other.window, name="Subscribe").outcome == "confirmed"
        assert probe.said("subscribed") == []
        assert driver.click(window_id=probe.window, name="Subscribe").outcome == "confirmed"


def test_our_own_real_input_is_not_taken_for_the_persons(desktop, driver, probe):
    sit_at(desktop, probe)
    with pillion.Driver(environ=desktop.environ) as second:
        second.click(window_id=probe.window, name="Count")
        typed = driver.type_text(window_id=probe.window, name="Notes", text=LONG[:1000], foreground=True)
        assert typed.outcome == "confirmed"


async def test_a_long_action_stops_when_they_start_and_says_how_far_it_got(desktop, probe):
    async with pillion.AsyncDriver(environ=desktop.environ) as driver:
        with Person(desktop) as person:
            typing = asyncio.create_task(driver.type_text(window_id=probe.window, name="Notes", text=LONG))
            await soon(lambda: probe.last("notes"))
            desktop.display.activate(probe.window)
            tapping = person.repeating(lambda: person.press("Shift_L", arrives=False), 0.01)
            with tapping, pytest.raises(pillion.Failed, match="user_active") as stopped:
                await typing
    done = int(stopped.value.message.split("typed the first ")[1].split()[0].replace(",", ""))
    assert 0 < done < len(LONG)
    probe.reaches("notes", LONG[:done])


@pytest.mark.parametrize("hardware", [True, False], ids=["hardware", "remote desktop"])
async def test_the_guard_keeps_their_keys_for_later_until_escape_which_reaches_no_app(desktop, probe, hardware):
    async with pillion.AsyncDriver(environ=desktop.environ, cursor=False) as driver:
        with Person(desktop, hardware=hardware) as person:
            typing = driver.type_text(window_id=probe.window, name="Notes", text=LONG, foreground=True)
            typing = asyncio.create_task(typing)
            await soon(lambda: len(overlays(desktop)) == 2 and probe.last("notes"))
            person.type(4)
            person.click(arrives=False)
            person.press("Escape", arrives=False)
            with pytest.raises(pillion.Failed, match=r"user_stopped.*Esc"):
                await typing
            await soon(lambda: not overlays(desktop))
            person.type(5)
            person.assert_undisturbed(blurs=True)
    assert LONG.startswith(probe.last("notes"))
    status = subprocess.run(
        [sys.executable, "-m", "pillion", "status"], capture_output=True, text=True, check=False
    ).stdout
    assert "guard engaged: 'Type text in" in status
    assert "guard released: escape" in status


def test_a_call_that_is_refused_has_not_taken_the_focus(desktop, driver, probe):
    with Person(desktop) as person:
        with person.typing():
            for tool, arguments in [("click", {"name": "Missing"}), ("select_text", {"name": "Name", "text": "zz"})]:
                with pytest.raises(pillion.Refused, match="not_found"):
                    driver.call(tool, window_id=probe.window, foreground=True, **arguments)
        person.assert_undisturbed()


async def test_the_watchdog_ends_the_guard(desktop, probe, monkeypatch):
    monkeypatch.setattr("pillion.backends.linux.x11.input.GUARD_SECONDS", 0.3)
    async with pillion.AsyncDriver(environ=desktop.environ, guard="always") as driver:
        with Person(desktop) as person:
            with pytest.raises(pillion.PillionError, match="guard ran out"):
                await driver.type_text(window_id=probe.window, name="Notes", text=LONG * 2)
            person.type(5)
            person.assert_undisturbed()


@pytest.mark.parametrize(
    ("setting", "foreground", "engaged"),
    [("always", False, True), ("never", True, False), ("foreground", False, False)],
)
def test_the_guard_follows_its_setting(desktop, probe, setting, foreground, engaged):
    with pillion.Driver(environ=desktop.environ, guard=setting) as driver:
        driver.click(window_id=probe.window, name="Count", foreground=foreground)
    assert len(probe.said("count")) == 1
    assert any("guard engaged" in line for line in pause.recent_events()) == engaged


def test_the_stop_key_holds_every_session_until_the_person_resumes(desktop, probe):
    with pillion.Driver(environ=desktop.environ, stop_key="ctrl+1") as driver, Person(desktop) as person:
        driver.click(window_id=probe.window, name="Count")
        person.press("1")
        with person.holding("Control_L"):
            assert not pause.paused()
            person.press("1")
        eventually(pause.paused)
        with pillion.Driver(environ=desktop.environ) as second:
            for held in (driver, second):
                with pytest.raises(pillion.Refused, match=r"user_stopped.*pillion resume"):
                    held.click(window_id=probe.window, name="Count")
        subprocess.run([sys.executable, "-m", "pillion", "resume"], check=True)
        driver.click(window_id=probe.window, name="Count")
    assert len(probe.said("count")) == 2


def test_the_stop_key_stops_this_agent_when_no_file_can_be_written(desktop, probe, monkeypatch):
    def disk_full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pillion.Driver(environ=desktop.environ, stop_key="ctrl+1") as driver, Person(desktop) as person:
        driver.click(window_id=probe.window, name="Count")
        with monkeypatch.context() as patch:
            patch.setattr(pause, "pause", disk_full)
            with person.holding("Control_L"):
                person.press("1")
            eventually(pause.paused)
            with pytest.raises(pillion.Refused, match=r"user_stopped.*could not be written"):
                driver.click(window_id=probe.window, name="Count")
        subprocess.run([sys.executable, "-m", "pillion", "resume"], check=True)
        driver.click(window_id=probe.window, name="Count")
    assert len(probe.said("count")) == 2


def test_the_cursor_is_on_the_screen_but_not_in_screenshots_nor_over_the_persons_work(desktop, driver, probe):
    frame = desktop.display.frame(probe.window)
    pad = (frame.x + 40, frame.y + 60, frame.x + 200, frame.y + 150)

    def is_plain(image, box):
        return image.convert("RGB").crop(box).getcolors(1 << 16)[0][0] == 160 * 90

    with Person(desktop, area=Rect(0, 0, 250, 300)) as person:
        driver.move_cursor(window_id=probe.window, name="Pad")
        assert not is_plain(desktop.display.picture(), pad)
        assert is_plain(Image.open(io.BytesIO(driver.get_screenshot().screenshot.data)), pad)
        assert is_plain(
            Image.open(io.BytesIO(driver.get_screenshot(window_id=probe.window).screenshot.data)), (40, 60, 200, 150)
        )
        where = driver.get_cursor_position()
        assert (where.cursor.x, where.pointer) == (frame.x + 120, person.pointer)
        eventually(lambda: not overlays(desktop))
    with Person(desktop):
        eventually(lambda: desktop.display.picture().getpixel(pad[:2]) != (255, 0, 255))
        before = desktop.display.picture().crop(pad)
        driver.move_cursor(window_id=probe.window, name="Pad")
        assert ImageChops.difference(before, desktop.display.picture().crop(pad)).getbbox() is None
    with pillion.Driver(environ=desktop.environ, cursor=False) as quiet:
        quiet.move_cursor(window_id=probe.window, name="Pad")
        assert not overlays(desktop)
