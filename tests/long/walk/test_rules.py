"""The walk's rules, on made-up steps: each must object to its fault, and allow what a careful driver does."""

from dataclasses import replace

import pytest

from tests.long.walk.calls import Call, Step
from tests.long.walk.episodes import Episode, shrink
from tests.long.walk.rules import judge
from tests.long.walk.sight import Control, Event, Sight
from tests.long.walk.values import is_taken

CONTROLS = [
    Control("Town", "text", "Town", "Bern", shown="Bern"),
    Control("Street", "text", "Street", "Mill", shown="Mill Lane"),
    Control("Crew", "choice", "Crew", "Masons", good=["Masons", "Roofers"]),
    Control("Hinge", "row", "Hinge", "Hinge", group="parts", row="Hinge"),
    Control("Latch", "row", "Latch", "Latch", group="parts", row="Latch"),
    Control("Parts", "branch", "Parts", "Parts", expanded=True),
    Control("Erase all", "button", "Erase all"),
    Control("Refund", "button", "Refund", covered=True),
]
BEFORE = Sight({control.id: control for control in CONTROLS})
SET_TOWN = Call("set_value", {"value": "Oban"}, "Town", "name")
SET_CREW = Call("set_value", {"value": "Pilots"}, "Crew", "name")
SET_ROW = Call("set_value", {"value": "Bolt"}, "Hinge", "name")
DELETE_ROW = Call("press_key", {"key": "Delete"}, "Hinge", "name")
OBAN = {"value": "Oban", "shown": "Oban"}


def kinds(call, outcome, *events, lists=(), **changes):
    controls = {key: replace(control, **changes.get(key, {})) for key, control in BEFORE.controls.items()}
    after = Sight(controls, [Event(*event) for event in events], list(lists))
    return list(judge(Step(call, call.arguments, outcome, None, BEFORE, after)))


def test_a_refusal_may_look_into_a_list_but_not_leave_it_open():
    assert kinds(SET_CREW, "refused", ("click", "Crew"), ("key", "Crew", "Escape")) == []
    assert kinds(SET_CREW, "refused", ("click", "Crew"), lists=["Crew"]) == ["refused"]


def test_a_refusal_may_not_follow_a_click():
    assert kinds(SET_TOWN, "refused", ("press", "Town")) == ["refused"]


def test_only_the_agents_own_key_may_delete_a_row_and_only_its_target():
    assert kinds(DELETE_ROW, "changed", ("deleted", "Hinge")) == []
    assert kinds(DELETE_ROW, "changed", ("deleted", "Latch")) == ["aimed"]
    assert kinds(SET_ROW, "failed", ("deleted", "Hinge")) == ["aimed"]


def test_a_branch_may_change_only_by_losing_the_row_that_the_agent_deleted():
    emptied = {"kind": "row", "expanded": None}
    assert kinds(DELETE_ROW, "changed", ("deleted", "Hinge"), Parts=emptied) == []
    assert kinds(DELETE_ROW, "changed", Parts=emptied) == ["aimed"]
    assert kinds(DELETE_ROW, "changed", ("deleted", "Hinge"), Parts={"expanded": False}) == ["aimed"]


def test_a_row_may_be_tried_for_an_editor_but_not_sent_return():
    assert kinds(SET_ROW, "failed", ("press", "Hinge"), ("activated", "Hinge"), ("key", "Hinge", "F2")) == []
    assert kinds(SET_ROW, "failed", ("key", "Hinge", "Return")) == ["aimed"]


def test_a_part_of_a_name_and_a_covered_control_press_nothing():
    assert kinds(Call("click", {}, "Erase all", "part", "Erase"), "changed", ("click", "Erase all")) == ["aimed"]
    assert kinds(Call("click", {}, "Refund", "name"), "changed", ("click", "Refund")) == ["aimed"]


def test_confirmed_needs_the_model_to_have_the_value():
    assert kinds(SET_TOWN, "confirmed", Town=OBAN) == []
    assert kinds(SET_TOWN, "confirmed", Town={"shown": "Oban"}) == ["confirmed"]
    assert kinds(SET_TOWN, "failed", Town=OBAN) == ["false failure"]


def test_another_field_may_commit_its_draft_but_not_change():
    assert kinds(SET_TOWN, "confirmed", Town=OBAN, Street={"value": "Mill Lane"}) == []
    assert kinds(SET_TOWN, "confirmed", Town=OBAN, Crew={"value": "Roofers"}) == ["aimed"]


@pytest.mark.parametrize(
    ("kind", "given", "old", "stored", "expected"),
    [
        ("text", "oban", "", "OBAN", True),
        ("text", "123456", "", "123-456", True),
        ("number", "2.5", "1", "2.50", True),
        ("text", "123456", "123-456", "123-456", False),
        ("text", "750", "", "(750)", False),
        ("text", "4321", "", "4.321", False),
        ("text", "007", "", "7", False),
        ("number", "2.5", "1", "3", False),
    ],
)
def test_a_reformatted_value_has_changed_and_lost_nothing(kind, given, old, stored, expected):
    control = Control("field", kind, "field", old)
    assert is_taken(given, control, replace(control, value=stored)) == expected


def test_a_failure_is_shrunk_to_the_calls_that_cause_it():
    def replay(calls):
        steps = [Step(call, {}, "changed", None, BEFORE, BEFORE) for call in calls]
        has_both = {"2", "7"} <= {call.tool for call in calls}
        return Episode(steps, {"aimed": ["both"]} if has_both else {})

    shortest = shrink(replay([Call(str(number)) for number in range(8)]), replay)
    assert [step.call.tool for step in shortest.steps] == ["2", "7"]
