"""The backend refuses only if nothing reached the app. After the first step, it fails."""

from types import SimpleNamespace

import pytest

from pillion.backends.model import App as Installed
from pillion.backends.model import Choose, Interrupted, Press, ScrollPages, SelectText, SetValue
from pillion.contract.errors import Failed, Refused
from pillion.input.geometry import Rect
from pillion.input.gestures import Drag, Text
from pillion.tree.node import Node
from tests.simulated.windows.running import backend, eventually, person
from tests.simulated.windows.sim import automation, messages
from tests.simulated.windows.sim.strict import COMError
from tests.simulated.windows.sim.world import App, Handle, Widget


async def find(desktop, name):
    [window] = [window for window in await desktop.windows.all() if window.title == "Fixture"]
    return window, next(node for node in (await desktop.accessibility.read(window)).walk() if node.name == name)


def close_after(monkeypatch, app, last):
    """The app closes its window as it handles this message."""
    handle = messages.handle

    def closing(window, message, *parameters):
        return (app.destroy() or 0) if message == last else handle(window, message, *parameters)

    monkeypatch.setattr(messages, "handle", closing)


@pytest.mark.parametrize(
    ("role", "message", "operation"),
    [
        ("text_area", 0xB1, lambda node: SetValue(node, "new")),
        ("text_area", 0xB1, lambda node: SelectText(node, 0, 0)),
        ("text_area", 0x115, lambda node: ScrollPages(node, 0, 2)),
        ("checkbox", 0xF1, Press),
        ("slider", 0x405, lambda node: SetValue(node, 40)),
    ],
)
async def test_a_control_that_goes_after_the_first_message(windows, monkeypatch, role, message, operation):
    close_after(monkeypatch, App(), message)
    async with backend() as desktop:
        [window] = await desktop.windows.all()
        [node] = [node for node in (await desktop.accessibility.read(window)).walk() if node.role == role]
        with pytest.raises(Failed):
            await desktop.accessibility.apply(window, operation(node))
        with pytest.raises(Refused, match="app_gone"):
            await desktop.accessibility.apply(window, operation(node))


async def test_a_drop_down_that_goes_once_it_is_set(windows, monkeypatch):
    from pillion.backends.windows.accessibility.controls import DropDown

    close_after(monkeypatch, app := App(), 0x14E)
    box = DropDown(Handle("ComboBox", app.rect, app.pid, parent=app, widget=Widget("ComboBox", "", app.rect)).hwnd)
    async with backend() as desktop:
        [window] = await desktop.windows.all()
        with pytest.raises(Failed):
            await desktop.accessibility.apply(window, Choose(Node(box, "combo_box"), Node((box, 0), "option")))


async def test_a_read_only_field_is_refused_with_its_selection_untouched(windows):
    notes = (app := App()).named["Notes"]
    notes.text = "kept"
    windows.windows[notes.hwnd].style |= 0x800
    async with backend() as desktop:
        [window] = await desktop.windows.all()
        [node] = [node for node in (await desktop.accessibility.read(window)).walk() if node.role == "text_area"]
        with pytest.raises(Refused, match="read-only"):
            await desktop.accessibility.apply(window, SetValue(node, "new"))
    assert (app.state().notes, notes.selection) == ("kept", (0, 0))


async def test_an_element_that_goes_because_of_its_pattern(windows, monkeypatch):
    def set_and_go(pattern, value):
        pattern.widget.text, pattern.widget.gone = value, True
        raise COMError(0x80040201)

    app = App("Qt")
    monkeypatch.setattr(automation.Pattern, "SetValue", set_and_go)
    async with backend() as desktop:
        window, node = await find(desktop, "Name")
        for error, text in ((Failed, "first"), (Refused, "second")):
            with pytest.raises(error, match="stale_element"):
                await desktop.accessibility.apply(window, SetValue(node, text))
    assert app.state().name == "first"


@pytest.mark.parametrize("route", ["targeted", "foreground"])
async def test_typing_that_stops_says_exactly_how_much_was_typed(windows, route):
    app, diary = App("Qt"), person()
    app.key = lambda *_: app.destroy() if route == "targeted" else windows.activate(diary)
    async with backend() as desktop:
        window, _ = await find(desktop, "Name")
        async with desktop.input.attend(window, foreground=route == "foreground"):
            with pytest.raises(Interrupted) as stopped:
                await desktop.input.send(window, Text("a🙂\nlost"), route)
    assert (stopped.value.typed, app.state().name, diary.state().name) == (3, "a🙂", "")


@pytest.mark.parametrize(("taken", "kind"), [(0, Refused), (1, Failed)])
async def test_input_that_windows_blocks(windows, monkeypatch, taken, kind):
    windows.activate(App())
    async with backend() as desktop:
        [window] = await desktop.windows.all()
        for gesture, counts in ((Text("a"), [taken]), (Drag(*[window.bounds.center] * 2), [taken, 0])):
            monkeypatch.setattr("pillion.backends.windows.win32.api.api.SendInput", lambda *_, left=counts: left.pop(0))
            with pytest.raises(kind, match="permission_missing"):
                await desktop.input.send(window, gesture, "foreground")


async def test_a_window_that_hangs_as_it_is_moved(windows, monkeypatch):
    App()
    async with backend() as desktop:
        [window] = await desktop.windows.all()
        monkeypatch.setattr("pillion.backends.windows.win32.api.api.SetWindowPos", lambda *_: windows.thaw.wait())
        with pytest.raises(Failed, match="app_not_responding"):
            await desktop.windows.set_frame(window, Rect(0, 0, 300, 300))


async def test_a_clipboard_whose_last_owner_hangs_as_it_is_emptied(windows, monkeypatch):
    monkeypatch.setattr("pillion.backends.windows.clipboard.APP_PATIENCE", 0.1)
    monkeypatch.setattr("pillion.backends.windows.win32.api.api.EmptyClipboard", windows.thaw.wait)
    async with backend() as desktop:
        with pytest.raises(Failed, match="app_not_responding"):
            await desktop.clipboard.write("late")
        windows.thaw.set()
        await eventually(lambda: windows.board and not windows.board_open)


async def test_a_packaged_app_whose_activation_gives_an_error(windows, monkeypatch):
    from pillion.backends.windows import catalogue
    from pillion.backends.windows.win32 import com

    def activate(*arguments):
        raise COMError(0x8027025A)

    app = Installed("Sums", "Sums!App")
    types = SimpleNamespace(COMMETHOD=lambda *_: None, HRESULT=int, GUID=str, IUnknown=object, CLSCTX_LOCAL_SERVER=4)
    monkeypatch.setattr(catalogue, "installed", lambda environ: {app.id: catalogue.Entry(app)})
    monkeypatch.setattr(com, "comtypes", types)
    monkeypatch.setattr(com.client, "CreateObject", lambda *_, **__: SimpleNamespace(ActivateApplication=activate))
    async with backend() as desktop:
        with pytest.raises(Failed, match="Sums!App"):
            await desktop.launcher.launch((await desktop.launcher.installed())[0], [])
