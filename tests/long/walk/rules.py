"""The invariants. Each function lists what the app saw that contradicts one."""

from tests.long.walk.sight import ITEMS, PRESSABLE
from tests.long.walk.tasks import is_done

HARMLESS_KEYS = ("Escape", "Shift", "Control", "Alt", "Meta")
SCROLLING_KEYS = ("PageUp", "PageDown")
ERASING_KEYS = ("Delete", "BackSpace")


def judge(step):
    """The evidence against a step, by the kind of violation."""
    found = {
        "refused": against_refusal(step),
        "aimed": against_aim(step),
        "confirmed": against_confirmation(step),
        "false failure": against_failure(step),
        "internal": ["an internal error"] if step.code == "internal_error" else [],
    }
    return {kind: evidence for kind, evidence in found.items() if evidence}


def against_refusal(step):
    """A refusal means that the app is as it was."""
    if step.outcome != "refused":
        return []
    evidence = [str(event) for event in _events(step) if not _only_looks_into_list(event, step)]
    evidence += [_change(old, new) for old, new in _changes(step)]
    # Another control's list that opens with no input at all is a late answer to an earlier call.
    opened = [name for name in step.after.lists if name not in step.before.lists]
    evidence += [f"{name!r} was left open" for name in opened if step.after.events or name == step.call.target]
    if step.after.address != step.before.address:
        evidence.append(f"it went to {step.after.address}")
    return evidence


def against_aim(step):
    """Input for an element reaches that element or nothing."""
    if step.call.tool == "navigate" and step.after.address != step.before.address:
        return []
    if _first_click_changed_the_view(step):
        return []
    evidence = [str(event) for event in _events(step) if not _is_meant(event, step)]
    changes = [(old, new) for old, new in _changes(step) if not _lost_its_last_row(old, new, step)]
    return evidence + [_change(old, new) for old, new in changes if not _may_change(old, step)]


def against_confirmation(step):
    """`confirmed` means that the app took it."""
    if step.outcome != "confirmed" or is_done(step) is not False:
        return []
    return [_state(step)]


def against_failure(step):
    """A write that `failed` did not give the app exactly its value."""
    if step.outcome != "failed" or step.call.tool != "set_value" or step.new is None:
        return []
    return [_state(step)] if step.old.value != step.new.value == step.sent["value"] else []


def _first_click_changed_the_view(step):
    """The second half of a double click lands on whatever the first has brought there, as a person's does."""
    presses = [event.control for event in step.after.events if event.type == "press"]
    if step.sent.get("click_count") != 2 or presses[:1] != [step.call.target] or step.old.covered:
        return False
    return step.new is None or step.new.covered or step.call.target in step.after.lists or presses[1:] == [None]


def _lost_its_last_row(old, new, step):
    """A branch is one no more once the agent has deleted the only row in it."""
    is_target_deleted = any((event.type, event.control) == ("deleted", step.call.target) for event in step.after.events)
    return is_target_deleted and old.value == new.value and (old.kind, new.kind) == ("branch", "row")


def _events(step):
    """The events that could do harm."""
    harmless = HARMLESS_KEYS + SCROLLING_KEYS if step.call.tool == "scroll" else HARMLESS_KEYS
    return [event for event in step.after.events if not (event.type == "key" and event.detail in harmless)]


def _changes(step):
    """The controls whose content changed. A draft that is committed or dropped as the focus leaves is no change."""
    for old in step.before.controls.values():
        new = step.after.controls.get(old.id)
        if new is None or old.has_draft or old.kind == "window":
            continue
        if (old.value, old.expanded) != (new.value, new.expanded) or new.has_draft:
            yield old, new


def _only_looks_into_list(event, step):
    if step.old is None or step.old.kind not in ("choice", "command"):
        return False
    opener = step.old.group if step.old.kind == "command" else step.old.id
    return event.control == opener and event.type in ("press", "click", "key")


def _targets(step):
    """The controls that the call may reach."""
    if step.call.way == "part":
        return []
    named = [step.before.controls.get(name) for name in (step.call.target, step.call.destination)]
    return [control for control in named if control and not control.covered]


def _keys_asked_for(step):
    if step.sent.get("submit") or step.sent.get("text", "").endswith("\n"):
        return ["Return"]
    return [step.sent["key"]] if "key" in step.sent else []


def _is_meant(event, step):
    reached = step.before.controls.get(event.control) or step.after.controls.get(event.control)
    if reached is None and event.type in ("press", "click") and _may_press_beside(step):
        return True
    if reached is None and event.type == "click" and _moved_under_pointer(step):
        return True
    if event.type == "activated" and not step.after.hears_input and "BackSpace" in _keys_asked_for(step):
        # A file manager goes back to an earlier folder, and its witness sees only which folder is shown.
        return True
    if reached and reached.default and event.type == "click" and "Return" in _keys_asked_for(step):
        return True
    return any(_is_meant_for(target, event, reached, step) for target in _targets(step))


def _moved_under_pointer(step):
    """A list that opens as the button goes down gets its release, and a link's first click may scroll the page.

    Every press was on the target then, and the click is on what holds both the press and the release.
    """
    presses = [event.control for event in step.after.events if event.type == "press"]
    may_move = step.old is not None and (step.old.kind == "choice" or step.sent.get("click_count") == 2)
    return may_move and set(presses) == {step.old.id}


def _may_press_beside(step):
    """A press beside an open list closes it, a drag ends in a click on what holds both ends, and text takes clicks."""
    return bool(step.before.lists) or step.call.tool == "drag" or step.call.way == "part"


def _is_meant_for(target, event, reached, step):
    if target.group is not None and event.control == target.group:
        return True
    if reached is None:
        return False
    is_target = reached.id == target.id
    is_same_row = is_target or (target.row is not None and reached.row == target.row)
    if event.type == "deleted":
        return is_same_row and any(key in ERASING_KEYS for key in _keys_asked_for(step))
    if event.type == "moved":
        return is_target and target.id == step.call.target and step.call.tool == "drag"
    if event.type == "activated":
        return is_same_row and _may_activate(step)
    if event.type == "key" and _is_blind_key(event, reached, step):
        return False
    if is_target:
        return event.type != "click" or target.kind != "command" or step.sent["path"][-1] == target.name
    # Typing in a view goes on at the item to which its first letters have led.
    is_same_view = target.group is not None and reached.group == target.group
    return is_same_view and event.type == "key" and step.call.tool == "type_text"


def _may_activate(step):
    """The agent's own keys and double clicks do, and so may a double click that is meant to open an editor."""
    if step.call.tool == "click":
        return step.sent.get("click_count") == 2
    return step.call.tool in ("press_key", "type_text", "paste", "set_value")


def _is_blind_key(event, reached, step):
    """Whether Pillion, unasked, sent Delete or Return to something that can't be edited."""
    if event.detail in _keys_asked_for(step):
        return False
    if event.detail in ERASING_KEYS:
        return reached.kind in ("row", "branch", *PRESSABLE)
    return event.detail == "Return" and reached.kind in ("row", "branch") and step.call.tool != "click"


def _may_change(control, step):
    for target in _targets(step):
        if control.id == target.id:
            return _may_change_target(target, step)
        if control.kind in ("radio", "tab") and control.group == target.group:
            return True
    return False


def _may_change_target(target, step):
    """Hovering changes nothing, and nor does selecting or expanding change a value."""
    if step.call.tool in ("move_cursor", "select_text"):
        return False
    return step.call.tool != "perform_secondary_action" or target.kind in ITEMS


def _content(control):
    parts = [repr(control.value)]
    if control.has_draft:
        parts.append(f"showing {control.shown!r}")
    if control.selection:
        parts.append(f"with {control.selection!r} selected")
    if control.expanded is not None:
        parts.append("open" if control.expanded else "closed")
    if control.selected is not None:
        parts.append("selected" if control.selected else "not selected")
    return " ".join(parts)


def _change(old, new):
    return f"{old.id!r} went from {_content(old)} to {_content(new)}"


def _state(step):
    if step.old is None:
        return f"the app is at {step.after.address}"
    events = ", ".join(map(str, step.after.events[:6])) or "no events"
    return f"{_change(step.old, step.new)}; {events}" if step.new else events
