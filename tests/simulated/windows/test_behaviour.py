import asyncio
import contextlib
import ctypes
import sys
import time
from types import SimpleNamespace

import pytest

from pillion.backends.model import App as Installed
from pillion.backends.model import Unavailable
from pillion.contract.errors import Failed, Refused
from pillion.input.geometry import Point, Rect
from pillion.input.keys import parse_chord
from pillion.selftest.suite import TEXT, run_check
from tests.simulated.windows.running import backend, driver, eventually, person, undisturbed
from tests.simulated.windows.sim.world import App, Handle, Widget


async def refusal(call):
    with pytest.raises(Refused) as caught:
        await call
    return caught.value


@pytest.mark.parametrize("framework", ["Chromium", "XAML", "WPF"])
async def test_a_pixel_click_presses_the_button_there_and_activates_nothing(windows, framework):
    app, _ = App(framework), person()
    async with driver() as pillion:
        with undisturbed():
            result = await pillion.call("click", app="Fixture", x=40, y=300)
    assert (app.state().count, result.route, windows.activations) == (1, "accessibility", [])


async def test_a_window_that_windows_stretches_is_pictured_and_clicked_in_the_same_place(windows):
    app, _ = App(), person()
    app.stretch = 2
    async with driver() as pillion:
        verdicts = [await run_check(name, pillion, app) for name in ("click_pixel", "drag")]
    assert [verdict.status for verdict in verdicts] == ["passed"] * 2
    assert max(abs(app.pressed_at.x - app.swatch.x - 8), abs(app.pressed_at.y - app.swatch.center.y)) <= 4


async def test_an_app_that_takes_the_foreground_loses_it_again(windows):
    app, _ = App(), person()
    app.named["Count"].action = lambda: windows.activate(app)
    async with driver() as pillion:
        with undisturbed():
            await pillion.call("click", app="Fixture", name="Count")
    assert windows.activations == ["Fixture", "Diary"]


async def test_the_person_may_switch_to_the_app_during_an_action(windows):
    app, _ = App(rect=Rect(900, 100, 480, 480)), person()
    app.named["Count"].action = lambda: windows.person_clicks(Point(1200, 500))
    async with driver() as pillion:
        await pillion.call("click", app="Fixture", name="Count")
    assert windows.activations == ["Fixture"]


async def test_the_foreground_reaches_what_ignores_messages_and_is_put_back(windows):
    app, _ = App("Chromium"), person()
    async with driver() as pillion:
        with undisturbed():
            await pillion.call("type_text", app="Fixture", name="Notes", text=f"{TEXT}\n", foreground=True)
            await pillion.call("paste", app="Fixture", name="Notes", text="end", foreground=True)
            await pillion.call("drag", app="Fixture", from_x=20, from_y=400, to_x=150, to_y=400, foreground=True)
    assert (app.state().notes, app.state().drags, set(windows.injected)) == (f"{TEXT}\nend", 1, {"Fixture"})


async def test_a_shortcut_goes_by_its_menu_item_or_is_refused(windows):
    app, _ = App(), person()
    async with driver() as pillion:
        await pillion.call("press_key", app="Fixture", key="ctrl+m")
        refused = await refusal(pillion.call("press_key", app="Fixture", key="ctrl+k"))
    assert (app.state().marks, app.state().name, refused.code) == (1, "", "background_unavailable")


async def test_a_press_that_waits_for_its_dialog_does_not_hold_the_call(windows):
    app, _ = App("XAML"), person()
    app.named["Count"].action = lambda: (app.count(), windows.thaw.wait(30))
    async with driver() as pillion:
        result = await pillion.call("click", app="Fixture", name="Count")
    assert (result.outcome, app.enabled, app.state().count) == ("changed", True, 1)


async def test_a_window_that_a_killed_pillion_left_disabled_is_mended(windows):
    app = App("XAML")
    app.enabled, app.props["Pillion.disabled"] = False, 1 << 23
    async with driver() as pillion:
        await pillion.list_windows()
        await eventually(lambda: app.enabled and not app.props)


async def test_a_packaged_app_is_never_taken_for_the_host_of_its_frame(windows):
    frame, app = App("XAML", "Host"), App("XAML", "Calculator")
    frame.kind = "ApplicationFrameWindow"
    async with backend() as desktop:

        async def owner():
            return [window.app.id for window in await desktop.windows.all() if window.id == frame.hwnd]

        core = Handle("Windows.UI.Core.CoreWindow", frame.rect, app.pid, parent=frame)
        assert await owner() == ["calculator.exe"]
        core.destroy()
        frame.minimized = True
        assert await owner() == []
        Handle("Windows.UI.Core.CoreWindow", frame.rect, app.pid).title = frame.title
        assert await owner() == ["calculator.exe"]


async def test_foreground_typing_stops_when_another_window_comes_in_front(windows):
    app, diary = App("Chromium"), person()
    app.key = lambda key: windows.activate(diary)
    async with driver() as pillion:
        with pytest.raises(Failed, match="come in front"):
            await pillion.call("type_text", app="Fixture", name="Notes", text="one\ntwo", foreground=True)
    assert (app.state().notes, diary.state().name) == ("one", "")


async def test_rows_off_screen_are_counted_and_can_be_found(windows):
    app = App("WPF")
    rows = [Widget("ListItem", f"row {n}", Rect(110, 540, 99, 9), offscreen=n > 1) for n in range(300)]
    app.root.children.append(Widget("List", "Rows", Rect(110, 540, 99, 20), children=rows))
    async with driver() as pillion:
        assert "298 more" in (await pillion.call("get_app_state", app="Fixture", screenshot=False)).text
        await pillion.call("click", app="Fixture", name="row 299")
    assert rows[-1].number == 1


async def test_a_hung_app_costs_only_its_own_calls(windows):
    App(title="Stuck").hung, _ = True, App()
    async with driver() as pillion:
        stuck = asyncio.create_task(refusal(pillion.call("get_app_state", app="Stuck", screenshot=False)))
        assert "Subscribe" in (await pillion.call("get_app_state", app="Fixture")).text
        assert not stuck.done()
        assert (await stuck).code == "app_not_responding"


async def test_a_provider_that_hangs_gives_way_to_the_controls(windows):
    App().provider_hangs = True
    async with driver() as pillion:
        assert 'button "Count"' in (await pillion.call("get_app_state", app="Fixture", screenshot=False)).text


async def test_an_elevated_app_a_locked_desktop_and_session_0_are_named(windows):
    App(title="Admin", integrity=0x3000), App()
    async with driver() as pillion:
        elevated = await refusal(pillion.call("click", app="Admin", name="Count"))
        windows.locked = True
        locked = await refusal(pillion.call("click", app="Fixture", name="Count"))
        windows.locked, windows.prompting = False, True
        assert (await refusal(pillion.call("click", app="Fixture", name="Count"))).code == "no_desktop"
    windows.session = 0
    service = await refusal(backend().__aenter__())
    assert (elevated.code, locked.code, service.code) == ("permission_missing", "no_desktop", "no_desktop")
    assert "administrator" in elevated.message and "locked" in locked.message and "Session 0" in service.message


async def test_a_window_that_prints_black_never_shows_what_covers_it(windows, monkeypatch):
    class Session:
        def __init__(self, *, cursor_capture, window_hwnd):
            self.handlers = {}

        def event(self, handler):
            self.handlers[handler.__name__] = handler

        def start_free_threaded(self):
            frame = SimpleNamespace(width=480, height=480, frame_buffer=memoryview(b"\3\2\1\0" * 480 * 480))
            self.handlers["on_frame_arrived"](frame, control := SimpleNamespace(stop=lambda: None))
            return control

    App().prints_black = True
    async with backend() as desktop:
        [window] = await desktop.windows.all()
        assert (await desktop.capture.window(window)).image.getpixel((20, 400)) == (255, 0, 255)
        person()
        with pytest.raises(Unavailable, match="covered"):
            await desktop.capture.window(window)
        monkeypatch.setitem(sys.modules, "windows_capture", SimpleNamespace(WindowsCapture=Session))
        assert (await desktop.capture.window(window)).image.getpixel((20, 400)) == (1, 2, 3)


async def test_the_guard_holds_the_person_off_until_escape(windows):
    diary, causes, stops = person(), [], []
    async with backend() as desktop:
        [window] = await desktop.windows.all()
        await desktop.presence.on_stop_key(parse_chord("ctrl+F12"), lambda: stops.append(1))
        assert await desktop.presence.idle(window) > 60
        async with desktop.presence.guard("Click in Fixture", causes.append):
            windows.person_presses(0x41, "a")
            windows.person_presses(0x1B, "?")
            windows.person_presses(0x42, "b")
            await eventually(lambda: causes == ["escape"])
            assert diary.state().name == ""
        windows.person_presses(0x7B)
        assert await desktop.presence.idle(window) < 60
        windows.person_presses(0x11, release=False)
        windows.person_presses(0x7B)
        await eventually(lambda: stops == [1])
    assert (diary.state().name, windows.hooks, windows.stack) == ("ab", {}, [diary])


async def test_an_esc_that_is_held_down_reaches_no_app_after_the_guard_has_ended(windows):
    diary = person()
    async with backend() as desktop:
        async with desktop.presence.guard("Click in Fixture", print):
            windows.person_presses(0x1B, "1", release=False)
        windows.person_presses(0x1B, "2")
        windows.person_presses(0x1B, "3")
    assert diary.state().name == "3"


async def test_the_stop_key_is_heard_although_the_guard_keeps_its_modifiers(windows):
    diary, causes, stops = person(), [], []
    async with backend() as desktop:
        await desktop.presence.on_stop_key(parse_chord("ctrl+F12"), lambda: stops.append(1))
        async with desktop.presence.guard("Click in Fixture", causes.append):
            windows.person_presses(0xA2, release=False)
            windows.person_presses(0x7B, "?")
            await eventually(lambda: (stops, causes) == ([1], ["escape"]))
    assert diary.state().name == ""


async def test_a_paste_that_is_cancelled_as_it_begins_puts_the_clipboard_back(windows, monkeypatch):
    from pillion.backends.windows import clipboard

    async def paste():
        async with desktop.clipboard.lend(None, "ours", None):
            await asyncio.Event().wait()

    def slowly(content):
        if not begun:
            begun.append(1)
            windows.thaw.wait()
        replace(content)
        ended.append(1)

    begun, ended, replace, _ = [], [], clipboard._replace, person()
    monkeypatch.setattr(clipboard, "_replace", slowly)
    async with backend() as desktop:
        with undisturbed():
            pasting = asyncio.create_task(paste())
            await eventually(lambda: begun)
            pasting.cancel()
            await asyncio.wait([pasting], timeout=0.1)
            windows.thaw.set()
            await eventually(lambda: ended and pasting.done())


async def test_the_guard_runs_out_even_if_the_event_loop_is_blocked(windows, monkeypatch):
    monkeypatch.setattr("pillion.backends.windows.input.presence.GUARD_SECONDS", 0.01)
    diary, causes = person(), []
    async with backend() as desktop, desktop.presence.guard("Click in Fixture", causes.append):
        time.sleep(0.02)
        windows.person_presses(0x41, "a")
        await eventually(lambda: causes == ["watchdog"])
    assert diary.state().name == "a"


async def test_what_the_person_copies_during_a_paste_stays(windows):
    person()
    async with backend() as desktop:
        async with desktop.clipboard.lend(None, "ours", "<b>ours</b>"):
            windows.board, windows.board_owner = {8: 8}, windows.front.hwnd
        assert windows.board == {8: 8}


@pytest.mark.parametrize("mark", [None, "ExcludeClipboardContentFromMonitorProcessing", "CanIncludeInClipboardHistory"])
async def test_a_secret_on_the_clipboard_is_not_read_even_after_a_paste(windows, mark):
    person()
    if mark:
        kind = windows.formats.setdefault(mark, 0xC000 + len(windows.formats))
        windows.board[kind], windows.memory[kind] = kind, ctypes.create_string_buffer(4)
    async with backend() as desktop:
        for _ in range(2):
            with pytest.raises(Refused, match="secret") if mark else contextlib.nullcontext():
                assert await desktop.clipboard.read() == "mine"
            async with desktop.clipboard.lend(None, "ours", None):
                pass


async def test_a_launched_app_that_is_activated_keeps_the_foreground(windows, monkeypatch):
    from pillion.backends.windows import catalogue, launcher

    app, _ = Installed("Fixture", "fixture.exe"), person()
    monkeypatch.setattr(catalogue, "installed", lambda environ: {app.id: SimpleNamespace(app=app)})
    monkeypatch.setattr(launcher, "_start", lambda entry, documents: App().pid)
    async with backend() as desktop:
        pid = await desktop.launcher.launch((await desktop.launcher.installed())[0], [])
        [window] = [window for window in await desktop.windows.all() if window.app.pid == pid]
        await desktop.windows.activate(window)
        # Ten times as long as the foreground would take to be handed back.
        await asyncio.sleep(0.1)
        assert windows.activations == ["Fixture"]
