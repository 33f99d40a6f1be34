import pytest

from tests.unit.runtime.memory import Check, Field, Memory, Opener, Widget, page

TEAMS = ["Sales", "Legal", "Support"]


def drop_down(entry_role, *, in_page, others=()):
    box = Opener("combo_box", "Team", TEAMS, entry_role)
    widgets = [*others, box, box.popup]
    return box, Memory(page(*widgets)) if in_page else Memory(*widgets)


@pytest.mark.parametrize(("entry_role", "in_page"), [("option", False), ("list_item", True), ("text", True)])
def test_an_option_is_chosen_in_one_call(entry_role, in_page):
    box, app = drop_down(entry_role, in_page=in_page)
    assert app.call("set_value", name="Team", value="legal").outcome == "confirmed"
    assert box.chosen == ["Legal"]


@pytest.mark.parametrize("in_page", [False, True])
@pytest.mark.parametrize("value", ["Marketing", "Sup"])
def test_a_missing_option_fails_and_leaves_the_list_closed(value, in_page):
    box, app = drop_down("option", in_page=in_page)
    result = app.call("set_value", name="Team", value=value)
    assert (result.outcome, result.code) == ("failed", "not_found")
    assert (box.chosen, box.popup.is_shown, app.did("key")) == ([], False, ["Escape"])


def test_an_item_of_another_list_is_never_clicked():
    city = Field("City", role="combo_box", states=["expanded"])
    app = Memory(page(city, Widget("list", "Trips", Widget("list_item", "Paris"))))
    assert app.call("set_value", name="City", value="Paris").outcome == "changed"
    assert (app.did("click"), city.stored) == ([], "Paris")


def test_search_text_that_the_field_drops_is_not_confirmed():
    app = Memory(page(Field("Labels", role="combo_box", formats=lambda text: "")))
    assert app.call("set_value", name="Labels", value="Default").code == "mismatch"


def test_a_button_is_not_pressed_to_see_whether_it_has_options():
    app = Memory(page(Widget("button", "Archive"), Widget("text", "Delete account", states=["clickable"])))
    for name in ("Archive", "Delete account"):
        assert app.call("set_value", name=name, value="Sales").outcome == "refused"
    assert not app.events


def test_an_option_is_not_taken_for_chosen_because_the_value_starts_with_it():
    box = Opener("combo_box", "City", ["Paris", "Paris, Texas"], "option")
    box.value = "Paris, Texas"
    assert Memory(page(box, box.popup)).call("set_value", name="City", value="Paris").outcome == "confirmed"
    assert box.chosen == ["Paris"]


def test_one_of_several_chosen_options_is_not_clicked_again():
    box = Opener("combo_box", "Teams", TEAMS, "option")
    box.value = "Sales, Legal"
    box.popup.children[1].states.add("selected")
    assert Memory(page(box, box.popup)).call("set_value", name="Teams", value="Legal").outcome == "confirmed"
    assert (box.chosen, box.popup.is_shown) == ([], False)


def test_a_field_within_a_combo_box_is_not_confirmed_for_its_search_text():
    app = Memory(page(Widget("combo_box", "", Field("Tags"))))
    assert app.call("set_value", name="Tags", value="Urgent").outcome == "changed"


def test_an_option_is_chosen_by_the_text_that_it_shows():
    box = Opener("combo_box", "Team", [f"tick {team}" for team in TEAMS], "option")
    for option, team in zip(box.popup.children, TEAMS, strict=True):
        option.children = [Widget("image", "tick"), Widget("text", team)]
    box.popup.children[1].children[1].on_click = box.popup.children[1].click
    Memory(page(box, box.popup)).call("set_value", name="Team", value="Legal")
    assert box.chosen == ["tick Legal"]


def test_a_list_that_only_marks_its_options_gives_changed_and_keeps_the_mark():
    box = Opener("combo_box", "Teams", TEAMS, "option")
    option = box.popup.children[1]
    option.on_click = lambda: option.states.symmetric_difference_update({"checked"})
    step = ("set_value", {"name": "Teams", "value": "Legal"})
    results = Memory(page(box, box.popup)).calls(step, step)
    assert [result.outcome for result in results] == ["changed", "changed"]
    assert (option.states, box.popup.is_shown) == ({"checked"}, False)


def test_a_group_of_radio_buttons_takes_the_name_of_one():
    radios = [Check(team, role="radio") for team in TEAMS]
    app = Memory(page(Widget("group", "Team", *radios)))
    assert app.call("set_value", name="Team", value="Leg").outcome == "refused"
    assert app.call("set_value", name="Team", value="legal").outcome == "confirmed"
    assert [radio.name for radio in radios if "checked" in radio.states] == ["Legal"]


def test_the_track_of_a_slider_is_not_clicked_to_see_whether_it_has_options():
    track = Widget("group", "Volume", states=["clickable"])
    app = Memory(page(track))
    track.bounds = track.bounds._replace(height=4)
    assert app.call("set_value", name="Volume", value="20").outcome == "refused"
    assert not app.events
