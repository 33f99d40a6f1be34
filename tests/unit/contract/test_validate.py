import pytest
from hypothesis import given
from hypothesis import strategies as st

from pillion.contract.errors import Refused
from pillion.contract.tools import TOOLS
from pillion.contract.validate import find_tool, parse_arguments

ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=12) | st.just("[1"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


def parse(tool, **given):
    return parse_arguments(find_tool(tool), given)


def test_arguments_as_models_write_them_are_like_clean_ones():
    clean = parse(
        "click", app="4312", element_index=8, mouse_button="right", modifiers=["ctrl", "shift"], foreground=True
    )
    loose = {"elementIndex": "8", "mouse-button": "Right", "modifiers": "Control+Shift", "name": "", "x": None}
    assert parse("Click", app=4312, foreground="true", **loose) == clean
    assert parse("invokeMenu", path='["File", "Save"]') == parse("invoke_menu", path="File > Save")
    assert parse("type_text", text="a\r\nb").text == "a\nb"
    assert parse("verify_state", name="OK", text="", state="") == parse("verify_state", name="OK")
    assert parse("verify_state", name="OK", value="").value == parse("clipboard_write", text="").text == ""


@pytest.mark.parametrize(
    ("tool", "given", "said"),
    [
        ("click", {}, "invalid_argument: say where"),
        ("click", {"x": 1}, "y is missing"),
        ("click", {"mouse": "left"}, "did you mean mouse_button?"),
        ("type_text", {"text": "a\ud800"}, "surrogate|D800"),
        ("type_text", {"text": "x" * 20_001}, "too_large"),
        ("press_key", {"key": "ctrl+entre"}, "is not a key"),
    ],
)
def test_a_mistake_is_named(tool, given, said):
    with pytest.raises(Refused, match=said):
        parse(tool, **given)


@given(st.data())
def test_any_input_is_parsed_or_refused_in_printable_words(data):
    tool = data.draw(st.sampled_from([tool for tool in TOOLS.values() if tool.arguments.model_fields]))
    arguments = data.draw(st.dictionaries(st.sampled_from(list(tool.arguments.model_fields)), ANYTHING, max_size=4))
    try:
        assert isinstance(parse_arguments(tool, arguments), tool.arguments)
    except Refused as refusal:
        assert refusal.code in ("invalid_argument", "too_large")
        assert refusal.message.encode()
