"""Giving way, the input guard, the stop key and the overlay."""

import asyncio
import math
import time

import pytest

from pillion import Failed, Refused
from pillion.backends import artwork
from pillion.runtime import pause
from tests.simulated.macos.running import backend, driver, eventually, on_mac, person, undisturbed
from tests.simulated.macos.sim.apps import Editor, Fixture
from tests.simulated.macos.sim.world import CONTROL, ESCAPE, KEY_DOWN, KEY_UP, OPTION, SHIFT

LONG = "x\n" * 200


def shown(mac):
    return [pane for pane in mac.panes if vars(pane)["shown"]]


def filters(mac):
    return [tap for tap in mac.taps if tap.filters]


@on_mac
async def test_an_action_gives_way_only_in_the_app_that_the_person_uses(mac, monkeypatch):
    monkeypatch.setattr("pillion.runtime.actions.arbitration.PATIENCE", 0)
    editor, diary = Editor(), person()
    async with driver() as pillion:
        await pillion.list_windows()
        mac.person_types("me")
        with pytest.raises(Refused, match="user_active"):
            await pillion.type_text(app="Diary", text="agent")
        assert '"me"' in (await pillion.get_app_state(app="Diary")).text
        await pillion.type_text(app="Editor", text="agent")
    assert (diary.field.text, editor.field.text) == ("me", "agent")


@on_mac
async def test_long_typing_stops_when_the_person_starts(mac, monkeypatch):
    monkeypatch.setattr("pillion.runtime.actions.ladder.PIECE", 10)
    diary = person()
    async with driver() as pillion:
        typing = asyncio.create_task(pillion.type_text(app="Diary", text=LONG))
        await eventually(lambda: diary.field.text)
        mac.person_types("m")
        with pytest.raises(Failed, match=r"user_active: typed the first \d+ of 400"):
            await typing
    assert len(diary.field.text) < 100


@on_mac
async def test_what_the_person_types_during_a_borrow_reaches_their_app(mac):
    fixture, diary = Fixture(), person()
    async with backend() as desktop:
        _, window = await desktop.windows.all()
        mac.person_types("a")
        async with desktop.input.borrow(window):
            mac.person_types("bc")
            assert (fixture.active, diary.active) == (True, False)
        mac.person_types("d")
    assert (diary.field.text, fixture.events, mac.taps) == ("abcd", [], [])


@on_mac
async def test_presence_is_the_persons_input_and_never_ours(mac):
    from pillion.input.gestures import Click, Text

    person()
    async with backend() as desktop:
        [window] = await desktop.windows.all()
        assert await desktop.presence.idle(window) == math.inf
        for gesture in (Text("ours"), Click(window.bounds.center)):
            await desktop.input.send(window, gesture, "foreground")
        assert await desktop.presence.idle(window) == math.inf
        mac.time_out_taps()
        mac.person_clicks(window.bounds.center)
        assert await desktop.presence.idle(window) < math.inf


@pytest.mark.parametrize("secure", [False, True])
@on_mac
async def test_input_that_no_tap_heard_counts(mac, secure):
    """It came before Pillion started, or went into a password field."""
    person()
    async with backend() as desktop:
        [window] = await desktop.windows.all()
        if secure:
            await desktop.presence.idle(window)
        mac.secure_input = secure
        mac.person_types("a")
        assert await desktop.presence.idle(window) < math.inf


@on_mac
async def test_the_guard_holds_the_person_off_and_esc_ends_the_action(mac):
    editor, diary = Editor(), person()
    async with driver() as pillion:
        with undisturbed():
            typing = asyncio.create_task(pillion.type_text(app="Editor", text=LONG, foreground=True))
            await eventually(lambda: editor.field.text and len(shown(mac)) == 2)
            mac.person_types("me")
            mac.person_clicks((100, 100))
            mac.person_presses(ESCAPE)
            with pytest.raises(Failed, match="user_stopped"):
                await typing
        assert (filters(mac), shown(mac)) == ([], [])
        mac.person_types("back")
    assert LONG.startswith(editor.field.text) and editor.field.text != LONG
    assert not any(event.fields[9] == ESCAPE for event in editor.events + diary.events)
    assert editor.events[-1].type == KEY_UP
    assert diary.field.text == "meback"
    assert pause.recent_events()[-1].endswith("guard released: escape")


@on_mac
async def test_an_esc_that_is_held_down_reaches_no_app_after_the_guard_has_ended(mac):
    diary, causes = person(), []
    async with backend() as desktop:
        async with desktop.presence.guard("Typing", causes.append):
            mac.person_presses(ESCAPE, halves=[KEY_DOWN])
            await eventually(lambda: causes)
        mac.person_presses(ESCAPE, halves=[KEY_DOWN, KEY_UP])
        assert diary.events == []
        await eventually(lambda: not filters(mac))
        mac.person_presses(ESCAPE)
    assert len(diary.events) == 2


@pytest.mark.parametrize(("setting", "foreground", "guarded"), [("always", False, True), ("never", True, False)])
@on_mac
async def test_the_setting_says_when_to_guard(mac, setting, foreground, guarded):
    editor, _ = Editor(), person()
    async with driver(guard=setting) as pillion:
        typing = asyncio.create_task(pillion.type_text(app="Editor", text=LONG[:40], foreground=foreground))
        await eventually(lambda: editor.field.text)
        assert bool(filters(mac)) == guarded
        assert (await typing).outcome == "confirmed"


@on_mac
async def test_the_watchdog_frees_the_person_even_if_the_event_loop_is_stuck(mac, monkeypatch):
    monkeypatch.setattr("pillion.backends.macos.presence.GUARD_SECONDS", 0.5)
    diary, causes = person(), []
    async with backend() as desktop, desktop.presence.guard("Typing", causes.append):
        mac.person_types("a")
        time.sleep(0.5)
        mac.person_types("b")
        assert (diary.field.text, causes) == ("b", [])
        await eventually(lambda: causes == ["watchdog"] and not shown(mac))
    assert sorted(diary.field.text) == ["a", "b"]


@on_mac
async def test_a_key_pressed_before_the_guard_is_released_through_it(mac):
    diary = person()
    async with backend() as desktop:
        mac.person_presses(0, halves=[KEY_DOWN])
        async with desktop.presence.guard("Typing", print):
            mac.person_presses(0, halves=[KEY_UP])
            mac.person_presses(0)
    assert [event.type for event in diary.events] == [KEY_DOWN, KEY_UP] * 2


@pytest.mark.parametrize("foreground", [False, True])
@on_mac
async def test_the_focus_stays_while_secure_input_hides_the_persons_keys(mac, foreground):
    editor, _ = Editor(), person()
    mac.secure_input = True
    async with driver() as pillion:
        with undisturbed(), pytest.raises(Refused, match=r"user_active.*password field"):
            await pillion.press_key(app="Editor", key="cmd+a", foreground=foreground)
    assert editor.events == []


@on_mac
async def test_nobody_is_held_off_while_secure_input_hides_esc(mac):
    diary, mac.secure_input = person(), True
    async with backend() as desktop, desktop.presence.guard("Typing", print):
        mac.person_clicks((100, 100))
    assert len(diary.events) == 2


@pytest.mark.parametrize("guarded", [False, True])
@on_mac
async def test_the_stop_key_pauses_every_call(mac, monkeypatch, guarded):
    if not guarded:
        monkeypatch.setattr("pillion.runtime.actions.ladder.PIECE", 10)
    editor, _ = Editor(), person()
    async with driver(guard="always" if guarded else "never") as pillion:
        typing = asyncio.create_task(pillion.type_text(app="Editor", text=LONG))
        await eventually(lambda: editor.field.text)
        mac.person_presses(ESCAPE, CONTROL | OPTION | SHIFT)
        with pytest.raises(Failed, match="user_stopped"):
            await typing
        with pytest.raises(Refused, match=r"user_stopped.*the stop key"):
            await pillion.list_windows()
        pause.resume()
        await pillion.list_windows()
    assert len(editor.field.text) < 150
    assert mac.taps == []


@on_mac
async def test_the_curtain_covers_the_screen_and_its_pill_pulses(mac):
    Editor()
    async with backend() as desktop, desktop.presence.guard("Drag in Editor", print):
        await eventually(lambda: len(shown(mac)) == 2)
        tint, pill = map(vars, shown(mac))
        assert (tint["origin"], tint["size"]) == ((0, 0), mac.screen)
        assert tint["set"]["BackgroundColor"].rgba == tuple(part / 255 for part in artwork.TINT)
        assert pill["set"]["Level"] > tint["set"]["Level"]
        assert abs(pill["origin"][0] + pill["size"][0] / 2 - mac.screen[0] / 2) <= 1
        assert pill["origin"][1] > 0.8 * mac.screen[1]
        first = pill["set"]["ContentView"].shows.picture.tobytes()
        await eventually(lambda: pill["set"]["ContentView"].shows.picture.tobytes() != first)
        await desktop.capture.screen()


@on_mac
async def test_the_cursor_lies_just_above_its_window_and_fades(mac, monkeypatch):
    monkeypatch.setattr(artwork, "CURSOR_SECONDS", 0.5)
    fixture, _ = Fixture(), person()
    async with driver(cursor=False) as pillion:
        await pillion.click(app="Fixture", name="Count")
    assert mac.panes == []
    async with driver() as pillion:
        await pillion.click(app="Fixture", name="Count")
        await eventually(lambda: mac.panes)
        await pillion.get_screenshot()
        position, pane = await pillion.get_cursor_position(), vars(mac.panes[0])
        top_left = pane["origin"][0], mac.screen[1] - pane["origin"][1] - pane["size"][1]
        assert tuple(map(sum, zip(top_left, artwork.CURSOR_TIP, strict=True))) == (120 + 59, 120 + 288)
        assert (pane["above"], position.pointer) == (fixture.main.number, mac.pointer)
        await eventually(lambda: not shown(mac))
