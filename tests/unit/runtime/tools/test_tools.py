import pytest

from pillion.contract.results import Result
from pillion.runtime.tools import HANDLERS
from tests.unit.runtime.memory import Field, Memory, Widget, page


def test_only_a_browser_is_navigated():
    text = Field("", "the document", role="text_area")
    app = Memory(Widget("tab_list", "", Widget("tab", "notes.txt")), text)
    assert app.call("navigate", url="http://127.0.0.1/").outcome == "refused"
    assert (app.events, text.value) == ([], "the document")


def test_a_page_about_an_error_code_has_loaded():
    def load(url):
        document.facts["url"] = url
        return url

    document = page(Widget("heading", "ERR_INVALID_ARG_TYPE"), name="Errors")
    app = Memory(Field("Adresse", formats=load), document, app="Chromium")
    assert app.call("navigate", url="http://127.0.0.1/errors").outcome == "confirmed"


@pytest.mark.parametrize(
    ("role", "outcome", "clicks"),
    [("button", "refused", []), ("image", "failed", ["Go"]), ("list_item", "failed", ["Go"])],
)
def test_text_at_a_point_never_goes_to_the_field_that_had_the_focus(role, outcome, clicks):
    field, other = Field("Note"), Widget(role, "Go")
    other.is_focusable = False
    app = Memory(field, other)
    app.focus = field
    x, y = other.bounds.center
    scale = 1568 / 2000
    result = app.call("type_text", x=round(x * scale), y=round(y * scale), text="hello")
    assert (result.outcome, app.did("click"), field.value) == (outcome, clicks, "")


def test_keys_at_a_point_are_refused_where_they_would_follow_the_users_pointer():
    app = Memory(app="Blender")
    assert app.call("type_text", x=5, y=5, text="g").code == "background_unavailable"
    assert not app.events


def test_text_is_not_selected_by_keys_in_another_field():
    field, other = Field("Note", "some text"), Field("Other", "kept")
    field.is_focusable = False
    app = Memory(field, other)
    app.focus = other
    assert app.call("select_text", name="Note", text="text").outcome == "failed"
    assert not app.did("key")


def test_a_selection_is_replaced_by_what_is_typed_next():
    field = Field("Note", "some text")
    results = Memory(field).calls(("select_text", {"text": "some"}), ("type_text", {"text": "more"}))
    assert ([result.outcome for result in results], field.value) == (["confirmed"] * 2, "more text")


def test_select_all_is_confirmed_by_the_selection():
    assert Memory(Field("Note", "text")).call("hotkey", name="Note", keys=["ctrl", "a"]).outcome == "confirmed"


@pytest.mark.parametrize(
    ("tool", "arguments", "event"),
    [
        ("press_key", {"key": "Escape"}, "key"),
        ("type_text", {"text": "x"}, "text"),
        ("click", {"x": 5, "y": 5}, "click"),
        ("scroll", {"x": 5, "y": 5, "direction": "down"}, "wheel"),
        ("drag", {"from_x": 5, "from_y": 5, "to_x": 9, "to_y": 9}, "drag"),
    ],
)
def test_pixels_and_keys_work_while_the_tree_does_not_answer(tool, arguments, event):
    app = Memory(Widget("button", "Go"))
    app.is_silent = True
    assert app.call(tool, **arguments).outcome == "unconfirmed"
    assert len(app.did(event)) == 1
    assert app.call("click", name="Go").code == "app_not_responding"


@pytest.mark.parametrize("is_silent", [False, True])
@pytest.mark.parametrize("closes", [False, True])
def test_a_window_is_said_to_be_closed_or_open_but_never_both(closes, is_silent):
    app = Memory(Widget("button", "Go"))
    app.closes, app.is_silent = closes, is_silent
    result = app.call("close_window")
    assert result.outcome == ("confirmed" if closes else "unconfirmed")
    assert ("has closed" in result.text, "still open" in result.text) == (closes, not closes)


@pytest.mark.parametrize(("width", "outcome"), [(300, "confirmed"), (50, "failed")])
def test_a_frame_is_confirmed_only_if_the_window_took_it(width, outcome):
    assert Memory().call("set_window_frame", width=width).outcome == outcome


@pytest.mark.parametrize(("words", "outcome"), [({}, "refused"), (None, "confirmed")])
def test_a_file_dialog_is_known_by_the_apps_own_words(tmp_path, words, outcome):
    japanese = {"file name": ["ファイル名"], "save": ["保存"], "cancel": ["キャンセル"]}
    name = Field("ファイル名(&N):")
    save = Widget("button", "保存(&S)", on_click=lambda: (tmp_path / name.value).write_text("saved"))
    app = Memory(name, save, Widget("button", "キャンセル"), words=japanese if words is None else words)
    assert app.call("choose_file", paths=[str(tmp_path / "memo.txt")]).outcome == outcome


def test_a_dialog_that_asks_for_a_name_is_no_file_dialog(tmp_path):
    app = Memory(Field("Name"), Widget("button", "OK"), Widget("button", "Cancel"))
    assert app.call("choose_file", paths=[str(tmp_path)]).outcome == "refused"


def test_a_tool_cannot_say_confirmed_by_itself(monkeypatch):
    async def boastful(call, args):
        return Result(outcome="confirmed", text="confirmed: done")

    monkeypatch.setitem(HANDLERS, "click", boastful)
    assert Memory().call("click", name="Go").code == "internal_error"
