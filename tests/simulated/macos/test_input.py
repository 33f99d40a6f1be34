import asyncio
import plistlib

import pytest

from pillion import Refused
from tests.simulated.macos.running import backend, driver, eventually, on_mac, person, undisturbed
from tests.simulated.macos.sim import world
from tests.simulated.macos.sim.apps import TEXT, Browser, Editor, Element, Field, Fixture, Window


def bundle(folder, name, framework=""):
    contents = folder / f"{name}.app/Contents"
    (contents / "MacOS").mkdir(parents=True)
    (contents / "MacOS" / name).touch()
    (contents / "Frameworks" / framework).mkdir(parents=True)
    (contents / "Info.plist").write_bytes(plistlib.dumps({"CFBundleIdentifier": f"test.{name.lower()}"}))
    return str(contents / "MacOS" / name)


async def swatch_pixel(pillion, app, canvas):
    shot = (await pillion.get_app_state(app=app.name)).screenshot
    scale = shot.width / canvas.window.frame[2]
    return {"app": app.name, "x": round((canvas.frame[0] + 20) * scale), "y": round((canvas.frame[1] + 20) * scale)}


@pytest.mark.parametrize("layout", world.LAYOUTS)
@on_mac
async def test_a_shortcut_is_the_same_on_any_layout(mac, layout):
    editor, diary, mac.layout = Editor(), person(), layout
    async with driver() as pillion:
        with undisturbed():
            await pillion.type_text(app="Editor", text="qa\nЖ🙂")
            result = await pillion.press_key(app="Editor", key="Cmd+a")
    assert (editor.field.text, editor.shortcuts, diary.events) == ("qa\nЖ🙂", ["a"], [])
    assert (result.outcome, result.route) == ("confirmed", "borrowed")


@on_mac
async def test_text_is_typed_where_a_write_would_only_read_back(mac):
    browser, terminal, _ = Browser(), Editor("Terminal", deaf=True, identifier="com.apple.Terminal"), person()
    async with driver() as pillion:
        await pillion.set_value(app="Browser", name="Search", value="thé")
        assert (await pillion.type_text(app="Terminal", text="ls")).route == "targeted"
    assert (browser.field.text, terminal.field.text) == ("thé", "ls")


@on_mac
async def test_chromium_is_woken_and_takes_one_click(mac, tmp_path):
    browser = Browser(executable=bundle(tmp_path, "Browser", "Browser Framework.framework"), chromium=True)
    person()
    async with driver() as pillion:
        assert "Search" in (await pillion.get_app_state(app="Browser")).text
        pixel = await swatch_pixel(pillion, browser, browser.canvas)
        with undisturbed():
            await pillion.click(**pixel)
            await pillion.scroll(**pixel, direction="down")
    assert browser.canvas.clicks == 1
    assert browser.canvas.scrolled > 0


@on_mac
async def test_a_route_known_not_to_land_is_refused(mac, tmp_path):
    chat = Browser("Chat", executable=bundle(tmp_path, "Chat", "Electron Framework.framework"), chromium=True)
    person()
    async with driver() as pillion:
        pixel = await swatch_pixel(pillion, chat, chat.canvas)
        with pytest.raises(Refused, match="background_unavailable"):
            await pillion.scroll(**pixel, direction="down")
    assert chat.events == []


@on_mac
async def test_a_missing_private_call_gives_a_refusal(mac):
    fixture, _ = Fixture(), person()
    mac.missing |= {"CGEventSetWindowLocation", "_AXUIElementGetWindow"}
    async with driver() as pillion:
        pixel = await swatch_pixel(pillion, fixture, fixture.swatch)
        with undisturbed(), pytest.raises(Refused, match=r"background_unavailable.*lacks CGEventSetWindowLocation"):
            await pillion.click(**pixel)
        await pillion.click(app="Fixture", name="Count")
    assert (fixture.events, fixture.state().count) == ([], 1)


@on_mac
async def test_without_borrowing_a_command_is_not_claimed(mac):
    fixture, _ = Fixture(), person()
    async with driver(borrow=False) as pillion:
        with undisturbed(), pytest.raises(Refused, match="background_unavailable"):
            await pillion.invoke_menu(app="Fixture", path=["Actions", "Mark"])
    assert (fixture.state().marks, fixture.events) == (0, [])


@on_mac
async def test_keys_reach_the_window_that_was_named(mac):
    editor = Editor()
    other = Field(Window(editor, "Other", (500, 60, 400, 400)), "Body", (10, 30, 300, 200), "AXTextArea")
    other.take_focus()
    person()
    async with driver() as pillion:
        await pillion.type_text(window_id=editor.field.window.number, text="a\n")
    assert (editor.field.text, other.text) == ("a\n", "")


@pytest.mark.parametrize("version", [13, 15])
@on_mac
async def test_the_foreground_is_put_back(mac, version, stills):
    mac.version, fixture, diary = version, Fixture(), person()
    stills()
    async with driver() as pillion:
        at = await swatch_pixel(pillion, fixture, fixture.swatch)
        with undisturbed():
            ends = {"from_x": at["x"], "from_y": at["y"], "to_x": at["x"] + 100, "to_y": at["y"]}
            assert (await pillion.drag(app="Fixture", **ends, foreground=True)).route == "foreground"
    assert (fixture.state().drags, diary.events) == (1, [])


@on_mac
async def test_a_cancelled_drag_releases_the_button(mac):
    from pillion.input.gestures import Drag

    Fixture()
    async with backend() as desktop:
        [window] = await desktop.windows.all()

        async def drag():
            async with desktop.input.attend(window, foreground=True):
                await desktop.input.send(window, Drag(window.bounds.center, window.bounds.center), "foreground")

        dragging = asyncio.create_task(drag())
        await eventually(lambda: any(event.type == world.DRAGGED for event in mac.posted))
        dragging.cancel()
        await asyncio.wait([dragging])
    assert mac.posted[-1].type == world.MOUSE_UP


@on_mac
async def test_focus_is_handed_back_when_a_button_takes_it(mac):
    editor, diary = Editor(), person()
    Element(editor.field.window, "AXButton", "Present", (400, 30, 80, 24), lambda: mac.activate(editor))
    async with driver() as pillion:
        await pillion.click(app="Editor", name="Present")
        await eventually(lambda: mac.activations[:2] == ["Editor", "Diary"])
    assert mac.front is diary


@on_mac
async def test_the_person_may_swipe_to_another_app_during_an_action(mac):
    editor, mail, _ = Editor(), Editor("Mail"), person()
    Element(editor.field.window, "AXButton", "Wait", (400, 30, 80, 24), lambda: mac.activate(mail))
    async with driver() as pillion:
        await pillion.click(app="Editor", name="Wait")
    assert mac.activations == ["Mail"]


@on_mac
async def test_an_app_is_launched_by_path_and_its_self_activation_undone(mac, tmp_path):
    executable, diary = bundle(tmp_path / "Utilities", "Sums"), person()

    def start():
        mac.activate(app := Editor("Sums", executable=executable))
        return app

    (document := tmp_path / "a b.txt").touch()
    mac.applications, mac.installed = [str(tmp_path)], {str(tmp_path / "Utilities/Sums.app"): start}
    async with driver() as pillion:
        result = await pillion.launch_app(app=str(tmp_path / "Utilities/Sums.app"), open=[str(document)])
        await eventually(lambda: mac.front is diary)
        assert (await pillion.get_app_state(app="TEST.sums")).window == result.window.model_copy(
            update={"active": False}
        )
    assert mac.opened == [str(document)]


@on_mac
async def test_what_the_person_copies_during_a_paste_is_kept(mac):
    mac.board = [{TEXT: b"old"}]
    async with backend() as desktop, desktop.clipboard.lend(None, "ours", "<b>ours</b>"):
        mac.board, mac.board_count = [{TEXT: b"new"}], mac.board_count + 1
    assert mac.board == [{TEXT: b"new"}]


@on_mac
async def test_a_password_on_the_pasteboard_is_not_read(mac):
    mac.board = [{TEXT: b"hunter2", "org.nspasteboard.ConcealedType": b""}]
    async with backend() as desktop:
        with pytest.raises(Refused, match="secret"):
            await desktop.clipboard.read()


@on_mac
async def test_a_launched_app_that_is_activated_keeps_the_focus(mac, tmp_path):
    executable, diary = bundle(tmp_path, "Sums"), person()
    mac.applications = [str(tmp_path)]
    mac.installed = {str(tmp_path / "Sums.app"): lambda: Editor("Sums", executable=executable)}
    async with backend() as desktop:
        pid = await desktop.launcher.launch((await desktop.launcher.installed())[0], [])
        mac.lift(diary.field.window)
        [window] = [window for window in await desktop.windows.all() if window.app.pid == pid]
        await desktop.windows.activate(window)
        # Ten times as long as the focus would take to be handed back.
        await asyncio.sleep(0.15)
        assert (mac.activations, mac.stack[0].number) == (["Sums"], window.id)


@pytest.mark.parametrize("value", ["thé 🙂", ""])
@on_mac
async def test_a_fields_value_reaches_the_apps_model(mac, value):
    field, _ = Field(Editor().field.window, "Save as", (400, 30, 200, 24), text="old"), person()
    async with driver() as pillion:
        with undisturbed():
            assert (await pillion.set_value(app="Editor", name="Save as", value=value)).outcome == "confirmed"
        assert field.committed == value
        await pillion.type_text(app="Editor", name="Save as", text="!")
        await pillion.press_key(app="Editor", key="Return")
    assert field.committed == f"{value}!"


@pytest.mark.parametrize("role", ["AXTextField", "AXStaticText", "AXImage"])
@on_mac
async def test_a_click_on_a_files_name_selects_its_row(mac, role):
    """In Finder, the name has no action, and commands go to the selected row: github.com/trycua/cua/pull/2755."""
    table = Element(Editor().field.window, "AXOutline", "Files", (400, 30, 300, 100))
    rows = [Element(table, "AXRow", None, (400, 30 + 20 * at, 300, 20)) for at in range(2)]
    selected = rows[:1]
    table.setters["AXSelectedRows"] = lambda chosen: selected.__setitem__(slice(None), chosen)
    for row, name in zip(rows, ("old.txt", "new.txt"), strict=True):
        row.setters["AXSelected"] = lambda _, row=row: selected.append(row)
        Field(Element(row, "AXCell", None, row.frame), name, row.frame, role, text=name)
    async with driver() as pillion:
        await pillion.click(app="Editor", name="new.txt")
    assert selected == rows[1:]


@on_mac
async def test_a_click_with_modifiers_needs_the_foreground(mac):
    fixture, _ = Fixture(), person()
    async with driver() as pillion:
        with pytest.raises(Refused, match="background_unavailable"):
            await pillion.click(app="Fixture", name="Count", modifiers=["cmd"])
        await pillion.click(app="Fixture", name="Count", modifiers=["cmd"], foreground=True)
    assert [event.flags for event in fixture.events if event.type == world.MOUSE_DOWN] == [world.COMMAND]


@pytest.mark.parametrize("error", [-25200, -25205, -25206])
@on_mac
async def test_a_press_that_is_answered_with_an_error_happens_once_and_is_judged_by_its_effect(mac, error):
    """Contacts gives these after it has acted: github.com/trycua/cua/issues/3835."""

    def press():
        button.attributes["AXTitle"] += "!"
        return error

    button = Element(Editor().field.window, "AXButton", "Edit", (400, 30, 80, 24), press)
    async with driver() as pillion:
        assert (await pillion.click(app="Editor", name="Edit")).outcome == "changed"
    assert button.get("AXTitle") == "Edit!"


@pytest.mark.parametrize("missing", [set(), {"GetProcessForPID"}])
@on_mac
async def test_a_borrow_makes_the_window_key_and_is_not_taken_for_the_persons_click(mac, missing):
    fixture, diary = Fixture(), person()
    mac.missing |= missing
    async with backend() as desktop:
        window = (await desktop.windows.all())[-1]
        await desktop.presence.idle(window)
        async with desktop.input.borrow(window):
            assert (fixture.has_key_window, diary.has_key_window) == (True, False)
        assert (fixture.has_key_window, diary.has_key_window) == (False, True)
        assert await desktop.presence.idle(window) > 60
