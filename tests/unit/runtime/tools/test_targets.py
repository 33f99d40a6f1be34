import pytest

from pillion.backends.protocols import Cover
from pillion.contract.errors import Refused
from pillion.tree.node import Node
from tests.unit.runtime.memory import Check, Field, Memory, Opener, Widget, page


def buttons(*names):
    return Memory(*(Widget("button", name) for name in names))


@pytest.mark.parametrize(
    ("name", "near"), [("Save", "Don't Save"), ("Delete", "Delete all accounts"), ("acc", "accounts")]
)
def test_a_part_of_a_name_presses_nothing(name, near):
    app = buttons("Don't Save", "Delete all accounts")
    result = app.call("click", name=name)
    assert (result.outcome, result.code, app.events) == ("refused", "not_found", [])
    assert near in result.text


@pytest.mark.parametrize(
    "label", ["SAVE", "Save…", "Save:", "_Save", "Save\tCtrl+S", "Save (Strg+S)", "Save(&S)", "save_alt Save"]
)
def test_a_whole_name_may_lack_its_ornaments(label):
    app = buttons(label, "Don't Save")
    app.call("click", name="save")
    assert app.did("click") == [label]


def test_a_part_of_the_text_in_a_clickable_box_presses_nothing():
    app = Memory(page(Widget("group", "", Widget("text", "Delete all accounts"), states=["clickable"])))
    assert app.call("click", name="Delete").outcome == "refused"


@pytest.mark.parametrize(("name", "outcome"), [("email", "confirmed"), ("mail", "refused"), ("住所", "confirmed")])
def test_whole_words_name_a_field(name, outcome):
    app = Memory(Field("Work email address"), Field("配送先の住所"))
    assert app.call("set_value", name=name, value="x").outcome == outcome


def test_a_columns_heading_does_not_hide_the_required_field_of_its_name():
    field = Field("Date *")
    app = Memory(Widget("column_header", "DATE"), field)
    assert (app.call("set_value", name="Date", value="today").outcome, field.stored) == ("confirmed", "today")


def test_keys_are_not_said_to_reach_a_row_that_only_claims_the_focus():
    app = Memory(Widget("list", "Brushes", Widget("list_item", "Pencil", states=["focused"])), toolkit="Qt 5")
    assert "typed 2 characters (" in app.call("type_text", text="ab").text


@pytest.mark.parametrize(("name", "text", "lines"), [("star Rewards", "starRewards", 1), ("1 9", "19", 2)])
def test_a_buttons_text_is_not_repeated_for_lack_of_a_space(name, text, lines):
    app = Memory(Widget("button", name, Widget("text", text)))
    assert len(app.call("get_app_state", screenshot=False).elements) == lines


def test_a_tooltip_does_not_stand_for_the_item_of_its_name():
    item = Widget("text", "Marketing", on_click=lambda: chosen.append("item"))
    chosen = []
    Memory(item, Widget("tooltip", "Marketing")).call("click", name="Marketing")
    assert chosen == ["item"]


def test_a_cell_and_a_tab_of_one_name_are_ambiguous():
    cell = Widget("cell", "Q1")
    app = Memory(cell, Widget("tab", "Q1"))

    async def sheet_cell(window, row, column):
        return cell.node()

    app.cell = sheet_cell
    assert app.call("click", name="Q1").code == "ambiguous"


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("click", {"name": "Go"}),
        ("click", {"name": "Go", "click_count": 2}),
        ("set_value", {"name": "Agree", "value": "true"}),
        ("set_value", {"name": "Note", "value": "x"}),
        ("type_text", {"name": "Note", "text": "x"}),
        ("press_key", {"name": "Go", "key": "Return"}),
        ("select_text", {"name": "Note", "text": "old"}),
        ("perform_secondary_action", {"name": "Go", "action": "press"}),
        ("invoke_menu", {"path": ["Actions", "Rename"]}),
        ("choose_file", {"name": "Go", "paths": [__file__]}),
        ("move_cursor", {"name": "Go"}),
    ],
)
def test_a_covered_control_is_obscured_by_every_route(tool, arguments):
    note, modal = Field("Note", "old"), Widget("group", "Cookies", Widget("button", "Accept"), Widget("text", "We use"))
    actions = Opener("button", "Actions", ["Rename"], "menu_item")
    app = Memory(page(Widget("button", "Go"), Check("Agree"), note, actions, actions.popup, modal))
    app.cover_widget = modal
    result = app.call(tool, **arguments)
    assert (result.outcome, result.code) == ("refused", "obscured")
    assert (app.events, note.value) == ([], "old")


def test_a_value_at_a_point_goes_only_to_what_is_on_top_there():
    field, button = Field("Note", "old"), Widget("button", "Erase")
    app = Memory(field, button)

    async def cover(window, node, at, *, exact):
        return Cover(button.node()) if at.x < 50 else None

    app.cover = cover
    assert app.call("set_value", x=5, y=round(field.bounds.center.y * 1568 / 2000), value="new").code == "obscured"
    assert field.value == "old"


def covered_in(app):
    lines = app.call("get_app_state").text.splitlines()
    return [line.split('"')[1] for line in lines if "covered" in line]


def test_a_backdrop_does_not_cover_its_own_dialog_while_the_browser_repeats_its_last_hit():
    backdrop = Widget("group", "", Widget("button", "Agree"))
    app = Memory(page(Widget("button", "Buy"), Field("Note"), backdrop))

    async def cover(window, node, at, *, exact):
        return Cover(Node(None, "group") if node.name == "Agree" else backdrop.node())

    app.cover = cover
    assert covered_in(app) == ["Buy", "Note"]


def test_a_page_is_not_all_covered_on_the_word_of_a_quick_hit_test():
    app = Memory(page(Widget("button", "Buy"), Field("Note"), Widget("button", "Agree")))

    async def cover(window, node, at, *, exact):
        return None if exact and node.name == "Agree" else Cover(Node(None, "group"))

    app.cover = cover
    assert covered_in(app) == ["Buy", "Note"]


@pytest.mark.parametrize(("value", "outcome", "keys"), [("new", "unconfirmed", ["ctrl+a"]), ("", "refused", [])])
def test_no_delete_is_sent_to_a_window_without_a_tree(value, outcome, keys):
    app = Memory()
    assert app.call("set_value", x=5, y=5, value=value).outcome == outcome
    assert app.did("key") == keys


@pytest.mark.parametrize(("states", "keys"), [(["selected"], ["Delete"]), ([], [])])
def test_a_view_that_keeps_the_focus_takes_keys_only_for_its_selected_row(states, keys):
    row = Widget("tree_item", "Kelso", states=states, on_click=lambda: setattr(app, "focus", tree))
    row.is_focusable = False
    tree = Widget("tree", "Regions", row)
    app = Memory(page(tree))
    app.call("press_key", x=5, y=round(row.bounds.center.y * 1568 / 2000), key="Delete")
    assert (app.did("click"), app.did("key")) == (["Kelso"], keys)


class Files(Memory):
    """A list whose rows keep their places while its entries move, and which gets a new entry `when` it is told to."""

    def __init__(self, when):
        self.rows = [Widget("list_item", name, has_action=False) for name in ("draft.txt", "old.txt", "")]
        self.rows[-1].is_shown = False
        self.when = when
        super().__init__(Widget("list", "letters", *self.rows))

    def _list_newcomer(self, moment):
        if moment == self.when:
            self.rows[1].name, self.rows[2].name, self.rows[2].is_shown = "letters.txt", "old.txt", True

    def attend(self, window, *, foreground):
        if foreground:
            self._list_newcomer("raised")
        return super().attend(window, foreground=foreground)

    async def send(self, window, gesture, route):
        self._list_newcomer("before the press")
        await super().send(window, gesture, route)
        self.focus.states.add("selected")


def test_a_row_that_changes_while_its_window_comes_forward_is_not_clicked():
    app = Files("raised")
    result = app.call("click", name="old.txt", foreground=True)
    assert (result.outcome, result.code, app.events) == ("refused", "stale_element", [])


def test_a_button_that_moves_while_its_window_comes_forward_is_followed():
    save, delete = Widget("button", "Save"), Widget("button", "Delete")

    class Reflowing(Memory):
        def attend(self, window, *, foreground):
            if foreground:
                save.bounds, delete.bounds = delete.bounds, save.bounds
            return super().attend(window, foreground=foreground)

    app = Reflowing(save, delete)
    app.call("click", name="Save", foreground=True)
    assert app.did("click") == ["Save"]


@pytest.mark.parametrize("how", [{}, {"mouse_button": "right"}], ids=["plain", "right"])
def test_a_click_that_selects_another_row_has_failed(how):
    app = Files("before the press")
    result = app.call("click", name="old.txt", **how)
    assert (result.outcome, result.code, app.did("click")) == ("failed", "mismatch", ["letters.txt"])
    assert '"letters.txt" got selected' in result.text


def test_a_click_that_selects_its_row_has_changed_it():
    app = Files("never")
    assert (app.call("click", name="old.txt").outcome, app.did("click")) == ("changed", ["old.txt"])


class Fleeting(Memory):
    """Its tree has a focused element that has always gone when it is asked about."""

    async def inspect(self, window, ref):
        if ref == self.focus.ref:
            raise Refused("stale_element", "it has gone")
        return await super().inspect(window, ref)


def test_keys_for_the_window_are_sent_though_its_focused_element_cannot_be_asked_about():
    score = Widget("canvas", "Score")
    app = Fleeting(score)
    app.focus = score
    app.call("press_key", key="n")
    assert len(app.did("key")) == 1
