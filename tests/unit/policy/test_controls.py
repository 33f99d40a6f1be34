import pytest

from pillion.input.gestures import Keys, Text
from pillion.input.keys import parse_chord
from pillion.policy import controls
from pillion.tree.node import Node


def keys(text):
    return Keys(parse_chord(text))


def window(focus):
    parts = [("text_field", "To"), ("button", "Cancel"), ("button", "Send")]
    children = [Node(name, role, name, states=frozenset({"focused"} if name == focus else ())) for role, name in parts]
    return Node(0, "window", children=children)


def test_labels_that_send_pay_delete_or_install():
    risky = ["_Send", "PAY NOW", "Place your order", "Move to Trash", "Uninstall…", "Löschen", "删除", "Check out"]
    assert all(map(controls.sounds_risky, risky))
    assert not any(map(controls.sounds_risky, ["Sender", "Save", "Postcode", "Deleted Items", "Cancel", "OK"]))


def test_a_mere_ok_is_judged_by_its_dialog():
    ok = Node(1, "button", "OK")
    for words, risky in {"Delete 3 files?": True, "Pick a font": False}.items():
        dialog = Node(0, "window", children=[Node(2, "text", words), ok])
        assert controls.is_risky(ok, controls.dialog_text(dialog, is_dialog=True)) == risky
        assert not controls.is_risky(ok, controls.dialog_text(dialog, is_dialog=False))


@pytest.mark.parametrize(
    ("gesture", "focus", "pressed"),
    [
        (keys("Return"), "To", "Send"),
        (keys("ctrl+KP_Enter"), "Cancel", "Send"),
        (Text("hi\n"), "To", "Send"),
        (Text("\t\t "), "To", "Send"),
        (keys("space"), "Send", "Send"),
        (keys("alt+s"), "To", "Send"),
        (keys("Delete"), "Cancel", "Delete"),
        (keys("Return"), "Cancel", None),
        (Text("two words"), "To", None),
        (keys("Delete"), "To", None),
    ],
)
def test_keys_press_buttons_too(gesture, focus, pressed):
    assert controls.may_press(gesture)
    assert controls.pressed_by_keys(gesture, window(focus), "") == pressed


def test_chords_that_reach_the_clipboard_or_the_desktop():
    for tool, chords in {
        "clipboard_read": "ctrl+v Cmd+V ctrl+shift+v shift+Insert",
        "clipboard_write": "ctrl+c super+x ctrl+Insert shift+Delete",
        None: "v ctrl+s Insert",
    }.items():
        assert {controls.clipboard_by_gesture(keys(chord)) for chord in chords.split()} == {tool}
    assert all(controls.may_be_global(parse_chord(chord)) for chord in ("ctrl+alt+t", "super", "F2", "Print"))
    assert not any(controls.may_be_global(parse_chord(chord)) for chord in ("Return", "shift+Tab", "A"))
