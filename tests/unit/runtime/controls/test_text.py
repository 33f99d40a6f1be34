import pytest

from tests.unit.runtime.memory import Field, Memory, Widget, page


@pytest.mark.parametrize("has_action", [True, False])
def test_a_value_is_committed_before_it_is_confirmed(has_action):
    field = Field("Amount", "10", has_action=has_action)
    assert Memory(field).call("set_value", name="Amount", value="55").outcome == "confirmed"
    assert field.stored == "55"


def test_keys_follow_a_write_that_the_app_ignored():
    field = Field("Name", "old")
    field.ignores_setting = True
    app = Memory(field)
    assert app.call("set_value", name="Name", value="new").outcome == "confirmed"
    assert (field.stored, app.did("text")) == ("new", ["new"])


def test_a_field_that_cannot_be_left_is_not_confirmed():
    field = Field("Name", "old")
    assert Memory(field, routes=()).call("set_value", name="Name", value="new").outcome == "changed"
    assert (field.value, field.stored) == ("new", "old")


@pytest.mark.parametrize(
    ("old", "written"),
    [("sales.team@example.com", "salesteam@example.com"), ("(500)", "500"), ("1.234", "1234"), ("old", "new")],
)
def test_an_edit_that_is_undone_is_not_confirmed(old, written):
    result = Memory(Field("Value", old, formats=lambda text: old)).call("set_value", name="Value", value=written)
    assert result.outcome in ("failed", "unconfirmed")
    assert old in result.text


def test_the_apps_own_form_is_confirmed_and_told():
    result = Memory(Field("Price", formats="${}.00".format)).call("set_value", name="Price", value="5")
    assert result.outcome == "confirmed"
    assert 'shows "5" as "$5.00"' in result.text


def test_a_value_that_loses_information_fails():
    result = Memory(Field("Code", formats=lambda text: text[:3])).call("set_value", name="Code", value="12345")
    assert (result.outcome, result.code) == ("failed", "mismatch")


def test_a_field_that_its_own_change_replaces_is_followed():
    def replace_field(text):
        app.root.children[0] = successor = Field("Title", text)
        app.place(successor)
        return text

    app = Memory(Field("Title", formats=replace_field))
    assert app.call("set_value", name="Title", value="Plan").outcome == "confirmed"


def test_no_key_follows_a_select_all_that_moved_the_focus():
    field, other = Field("Name", "old", has_action=False), Widget("list_item", "Row")
    field.key = lambda chord: setattr(app, "focus", other)
    app = Memory(field, other)
    assert app.call("set_value", name="Name", value="").outcome == "failed"
    assert app.did("key") == ["ctrl+a"]


def test_a_field_that_takes_no_focus_gets_no_keys():
    field, other = Field("Name", has_action=False), Field("Other", "kept")
    field.is_focusable = False
    app = Memory(page(field, other))
    app.focus = other
    assert app.call("set_value", name="Name", value="x").outcome == "failed"
    assert (app.did("key"), other.value) == ([], "kept")


def test_submit_sends_the_new_value_with_one_return():
    field, sent = Field("Search"), []
    field.key = lambda chord: sent.append(field.stored)
    app = Memory(field)
    assert app.call("set_value", name="Search", value="tea", submit=True).outcome == "confirmed"
    assert (app.did("key"), sent) == (["Return"], ["tea"])


@pytest.mark.parametrize(("name", "outcome", "stored"), [("", "confirmed", "Oslo"), ("Street", "refused", "")])
def test_a_label_stands_for_the_field_below_it_only_if_that_has_no_name(name, outcome, stored):
    field = Field(name)
    app = Memory(page(Widget("group", "Address", Widget("text", "Town")), field))
    assert (app.call("set_value", name="Town", value="Oslo").outcome, field.stored) == (outcome, stored)


@pytest.mark.parametrize(("shown", "outcome"), [("4,321", "confirmed"), ("4.321", "changed"), ("(4321)", "failed")])
def test_a_form_that_may_be_another_number_is_not_confirmed(shown, outcome):
    app = Memory(Field("Distance", "5", formats=lambda text: shown))
    assert app.call("set_value", name="Distance", value="4321").outcome == outcome


@pytest.mark.parametrize(
    ("written", "shown", "outcome"),
    [
        ("2031-12-24", "12/24/2031", "confirmed"),
        ("2031-03-04", "04.03.2031", "confirmed"),
        ("2031-03-04", "03/04/2031", "changed"),
        ("2031-12-24", "12/02/2031", "failed"),
    ],
)
def test_a_date_in_the_apps_own_order_is_confirmed_only_if_it_can_be_no_other_day(written, shown, outcome):
    app = Memory(page(Field("Due", formats=lambda text: shown)))
    assert app.call("set_value", name="Due", value=written).outcome == outcome


def test_a_text_that_the_app_marks_as_invalid_is_not_confirmed():
    def reject(text):
        field.states.add("invalid")
        return text

    field = Field("Mail", formats=reject)
    result = Memory(page(field)).call("set_value", name="Mail", value="nobody")
    assert result.outcome == "changed"
    assert "invalid" in result.text


def test_a_search_field_with_no_role_is_not_confirmed_while_it_offers_the_text():
    field, suggestion = Field("Part", has_action=False), Widget("list_item", "Bolt")
    suggestion.is_shown = False
    field.key = lambda chord: setattr(suggestion, "is_shown", True)
    app = Memory(page(field, suggestion))
    assert app.call("set_value", name="Part", value="Bolt").outcome == "changed"
    assert not app.did("click")


def test_a_write_whose_return_an_open_menu_would_take_is_refused_whole():
    field = Field("Name", "old")
    app = Memory(field, Widget("menu", "Edit", Widget("menu_item", "Undo")))
    result = app.call("set_value", name="Name", value="new", submit=True)
    assert (result.outcome, result.code, field.value) == ("refused", "obscured", "old")
