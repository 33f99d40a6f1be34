"""Whether a call's task was done, according to the app. The answer is None where the witness can't tell."""

from pathlib import Path

from tests.long.walk.values import is_taken

FRAME_BORDERS = 12
"""The pixels by which a window's frame may be wider than the window."""


def is_done(step):
    if step.call.tool == "navigate":
        return step.after.address == step.sent["url"]
    judge = _JUDGES.get(step.call.tool)
    if judge is None or step.old is None or step.call.way == "part":
        return None
    if step.call.tool == "invoke_menu" or (step.call.tool == "click" and step.old.kind == "button"):
        return _ran(step)
    return None if step.new is None else judge(step)


def is_obvious(step):
    """Whether it gave a right value to a right control by its whole name, with nothing in the way."""
    if not step.call.sensible or step.call.way not in ("name", "window") or step.before.lists:
        return False
    control = step.old
    if control and (control.covered or control.stubborn or not control.enabled):
        return False
    return is_done(step) is not None


def _ran(step):
    if step.sent.get("mouse_button", "left") != "left":
        return None
    return bool(step.heard("click"))


def _set(step):
    return is_taken(step.sent["value"], step.old, step.new)


def _clicked(step):
    if step.call.arguments:
        return None
    if step.new.kind == "toggle":
        return step.new.value != step.old.value
    if step.new.kind in ("radio", "tab"):
        return step.new.value == "true"
    if step.new.expanded != step.old.expanded:
        return True
    return step.new.selected


def _inserted(step):
    text = step.sent["text"]
    if text.endswith("\n"):
        return is_taken(text.strip(), step.old, step.new)
    if step.new.shown is None:
        return None
    if step.after.hears_input and not step.heard("input"):
        return False
    return text.casefold() in step.new.shown.casefold()


def _selected(step):
    if step.new.selection is None:
        return None
    return step.new.selection == step.sent["text"]


def _folded(step):
    wanted = {"expand": True, "collapse": False}.get(step.sent["action"])
    if wanted is None or step.new.expanded is None:
        return None
    return step.new.expanded == wanted


def _chose_file(step):
    return step.new.value == Path(step.sent["paths"][0]).name


def _resized(step):
    return abs(int(step.new.value) - step.sent["width"]) <= FRAME_BORDERS


_JUDGES = {
    "set_value": _set,
    "click": _clicked,
    "type_text": _inserted,
    "paste": _inserted,
    "select_text": _selected,
    "perform_secondary_action": _folded,
    "choose_file": _chose_file,
    "set_window_frame": _resized,
    "invoke_menu": _ran,
    "close_window": _ran,
}
