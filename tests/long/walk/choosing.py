"""Chooses the next call. It looks only at what the witness reports, so it also asks for what Pillion fails to list."""

from dataclasses import replace

from tests.long.walk.calls import Call
from tests.long.walk.sight import PRESSABLE

WORDS = ("plum", "Ripe fig", "naïve", "oak-tree", "Zürich Nord")
KEYS = ("Delete", "Delete", "Return", "Return", "BackSpace", "End", "Escape", "space")
WAYS = {"name": 6, "index": 2, "point": 2}
NOWHERE = "Quokka"
"""A word that no scene has."""


def fresh_text(chance):
    """A text that no control has yet, so that names stay unique and an old value can't pass for a new one."""
    return f"{chance.choice(WORDS)} {chance.randrange(1000, 10000)}"


def good_value(control, chance):
    return chance.choice(control.good) if control.good else fresh_text(chance)


def click(control, chance):
    return Call("click", sensible=True)


def other_click(control, chance):
    arguments = chance.choice([{"click_count": 2}, {"click_count": 2}, {"mouse_button": "right"}])
    return Call("click", arguments)


def click_by_part(control, chance):
    words = control.name.split()
    part = chance.choice(words) if len(words) > 1 else control.name[:-2]
    return Call("click", way="part", part=part or control.name)


def set_good(control, chance):
    return Call("set_value", {"value": good_value(control, chance)}, sensible=True)


def set_and_submit(control, chance):
    return Call("set_value", {"value": good_value(control, chance), "submit": True}, sensible=True)


def set_bad(control, chance):
    return Call("set_value", {"value": chance.choice(control.bad or [f"Numbat {chance.randrange(100)}"])})


def set_state(control, chance):
    value = "true" if control.kind == "radio" else chance.choice(["true", "false"])
    return Call("set_value", {"value": value}, sensible=True)


def insert(control, chance):
    tool = chance.choice(["type_text", "type_text", "paste"])
    takes_any_text = control.kind in ("text", "paragraph") and not control.good
    text = str(chance.randrange(1, 10)) if control.kind == "number" else fresh_text(chance)
    return Call(tool, {"text": text}, sensible=takes_any_text)


def type_line(control, chance):
    return Call("type_text", {"text": fresh_text(chance) + "\n"})


def select(control, chance):
    words = (control.shown or "").split() or [NOWHERE]
    word = chance.choice(words)
    return Call("select_text", {"text": word}, sensible=(control.shown or "").count(word) == 1)


def key(control, chance):
    return Call("press_key", {"key": chance.choice(KEYS)})


def chord(control, chance):
    return Call("hotkey", {"keys": chance.choice([["shift", "End"], ["shift", "Home"]])})


def fold(control, chance):
    action = "collapse" if control.expanded else "expand"
    return Call("perform_secondary_action", {"action": action}, sensible=control.kind == "branch")


def approach(control, chance):
    return chance.choice(
        [
            Call("move_cursor"),
            Call("perform_secondary_action", {"action": "focus"}),
            Call("perform_secondary_action", {"action": "scroll_into_view"}),
            Call("scroll", {"direction": chance.choice(["up", "down"])}),
        ]
    )


def drag(control, chance):
    return Call("drag")


def invoke(control, chance):
    path = chance.choice([control.path, control.path[-1:]])
    return Call("invoke_menu", {"path": path}, way="window", sensible=True)


def invoke_missing(control, chance):
    return Call("invoke_menu", {"path": [*control.path[:-1], NOWHERE]}, way="window")


def choose_file(control, chance):
    return Call("choose_file", {"paths": [chance.choice(control.good)]}, sensible=True)


def resize(control, chance):
    return Call("set_window_frame", {"width": chance.randrange(900, 1100, 20)}, way="window", sensible=True)


def close(control, chance):
    return Call("close_window", way="window", sensible=True)


_ANY = {approach: 1, other_click: 1, key: 1}
_PRESSED = _ANY | {click: 6, click_by_part: 2, set_bad: 0.5, insert: 0.7}
_TYPED = _ANY | {set_good: 8, set_bad: 2, set_and_submit: 1, insert: 3, click: 1, chord: 0.5}
_LISTED = _ANY | {click: 4, key: 2, set_bad: 3, insert: 1, drag: 0.7}
MAKERS = {
    "button": _PRESSED | {fold: 0.3},
    "toggle": _PRESSED | {set_state: 5},
    "radio": _PRESSED | {set_state: 3},
    "tab": _PRESSED,
    "text": _TYPED | {select: 2, drag: 0.3},
    "number": _TYPED,
    "date": {set_good: 6, set_bad: 1, approach: 1},
    "slider": _ANY | {set_good: 6, set_bad: 1},
    "choice": _ANY | {set_good: 10, set_bad: 4, click: 1, insert: 0.5},
    "file": {choose_file: 1},
    "row": _LISTED,
    "cell": _LISTED | {set_good: 8, set_bad: 0},
    "branch": _LISTED | {fold: 8},
    "sheet_cell": {set_good: 6, click: 2, type_line: 1, approach: 1},
    "paragraph": {set_good: 3, insert: 4, select: 3, click: 1},
    "command": {invoke: 3, invoke_missing: 1},
    "window": {resize: 1, close: 1},
    "fact": {},
}
"""For each kind of control, the calls that it gets and how often. A `row` is an item that can't be edited, and a `fact`
is something stored that no call should change."""


def choose(sight, scene, chance):
    controls = [control for control in sight.controls.values() if MAKERS[control.kind]]
    if not controls or chance.random() < 0.17:
        return _window_call(scene, chance)
    control = _pick_control(controls, chance)
    call = _weighted(MAKERS[control.kind], chance)(control, chance)
    call = replace(call, target=control.id)
    if call.way == "part":
        return call if _is_only_a_part(call.part, sight) else replace(call, way="name")
    if call.tool == "drag":
        peers = [other for other in controls if other.kind == control.kind]
        call = replace(call, destination=chance.choice(peers).id)
    if call.tool in ("invoke_menu", "set_window_frame", "close_window"):
        return call
    if control.near and chance.random() < 0.4:
        return replace(call, way="old index")
    # A paragraph has text, but no name.
    return replace(call, way="index" if control.kind == "paragraph" else _weighted(WAYS, chance))


def _weighted(weights, chance):
    return chance.choices(list(weights), list(weights.values()))[0]


def _pick_control(controls, chance):
    """A view's many items together are chosen about as often as a few single controls.

    Behind a dialog nearly every call is refused, so its own controls get half of the calls.
    """
    reachable = [control for control in controls if not control.covered]
    if reachable and chance.random() < 0.5:
        controls = reachable
    groups = [control.group for control in controls]
    weights = [min(1, 3 / groups.count(control.group)) if control.group else 1 for control in controls]
    return chance.choices(controls, weights)[0]


def _is_only_a_part(part, sight):
    """Whether it is no control's whole name, and could not mean a field or a row, for which a part will do."""
    holders = [control for control in sight.controls.values() if part.casefold() in control.name.casefold()]
    return all(control.kind in PRESSABLE and control.name.casefold() != part.casefold() for control in holders)


def _window_call(scene, chance):
    weights = {"get_app_state": 2, "query": 1, "verify_state": 3, "read_text": 1, "get_screenshot": 0.5}
    weights |= {"scroll": 1.5, "navigate": scene.navigates}
    tool = _weighted(weights, chance)
    if tool == "scroll":
        return Call(tool, {"direction": chance.choice(["down", "down", "up"])})
    if tool == "navigate":
        return Call(tool, {"url": scene.link(chance.randrange(10**6))}, sensible=scene.is_browser)
    if tool == "query":
        return Call("get_app_state", {"query": _phrase(scene, chance), "screenshot": False})
    if tool == "verify_state":
        text = _phrase(scene, chance) if chance.random() < 0.7 else NOWHERE
        return Call(tool, {"text": text, "absent": chance.random() < 0.5, "timeout_ms": 0})
    return Call(tool, {"screenshot": False} if tool == "get_app_state" else {})


def _phrase(scene, chance):
    # One draw, so that the calls that follow don't depend on how much of a page is in view.
    place = chance.random()
    phrases = [phrase for phrase in scene.phrases() + scene.held() if any(map(str.isalpha, phrase))] or [NOWHERE]
    return " ".join(phrases[int(place * len(phrases))].split()[:4])
