import pytest

from pillion.contract.arguments import FillForm
from pillion.contract.tools import TOOLS
from pillion.policy.rules import Request, Rules
from pillion.runtime.records.redaction import redacted
from tests.unit.runtime.memory import Check, Field, Memory, Widget


def form():
    return Memory(Field("Name"), Field("Code", formats=lambda text: text[:3]), Check("Gift"), Widget("button", "Send"))


@pytest.mark.parametrize(
    "given",
    [
        ["Name=a=b", "Gift=true"],
        ["Name = a=b", " Gift=true"],
        {"Name": "a=b", "Gift": True},
        [{"name": "Name", "value": "a=b"}, {"name": "Gift", "value": True}],
        '["Name=a=b", "Gift=true"]',
        "Name=a=b\r\n\r\nGift=true",
    ],
)
def test_fields_are_read_as_models_write_them(given):
    assert FillForm(fields=given).fields == ["Name=a=b", "Gift=true"]


def test_a_form_is_confirmed_once_every_field_is_committed():
    app = form()
    assert app.call("fill_form", fields=["Name=Ada", "Gift=true"]).outcome == "confirmed"
    name, _, gift, _ = app.root.children
    assert (name.stored, gift.states) == ("Ada", {"checked"})


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"fields": ["Name=Ada", "Name=Bob"]}, "invalid_argument"),
        ({"fields": ["Name=Ada", "Gift"]}, "invalid_argument"),
        ({"fields": ["Name=Ada", "Send=now"]}, "unsupported"),
        ({"fields": ["Name=Ada"], "press": "Sen"}, "not_found"),
    ],
)
def test_a_mistake_anywhere_is_refused_before_the_first_field(arguments, code):
    app = form()
    result = app.call("fill_form", **arguments)
    assert (result.outcome, result.code, app.root.children[0].value) == ("refused", code, "")


def test_a_value_that_is_cut_keeps_the_button_from_being_pressed():
    app = form()
    assert app.call("fill_form", fields=["Name=Ada", "Code=12345"], press="Send").outcome == "failed"
    assert "Send" not in app.did("click")


@pytest.mark.parametrize(
    ("rules", "is_allowed"),
    [
        (Rules(tools=frozenset({"set_value"})), True),
        (Rules(tools=frozenset({"fill_form"})), True),
        (Rules(tools=frozenset({"click"})), False),
        (Rules(denied_tools=frozenset({"set_value"})), False),
        (Rules(denied_tools=frozenset({"fill_form"})), False),
    ],
)
def test_what_a_policy_says_of_set_value_holds_for_a_form(rules, is_allowed):
    assert (rules.objection(Request.of(TOOLS["fill_form"])) is None) == is_allowed


def test_a_trace_keeps_only_the_values_that_were_read_back():
    kept, _ = redacted("fill_form", {"fields": ["Name=Ada", "Password=hunter2"]}, None, {"Ada"})
    assert kept["fields"] == ["Name=Ada", "Password=(withheld)"]


def test_a_field_that_a_later_one_removes_is_not_said_to_be_unset():
    post, abroad = Check("By post"), Check("Abroad")
    app = Memory(post, abroad)
    abroad.click = lambda: (abroad.states.add("checked"), app.root.children.remove(post))
    result = app.call("fill_form", fields=["By post=true", "Abroad=true"])
    assert (result.outcome, post.states) == ("failed", {"checked"})
    assert "has gone" in result.text
    assert "not set: none" in result.text
