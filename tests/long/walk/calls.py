"""A call as data, so that it means the same in a replay, and how it is put to Pillion."""

import json
from dataclasses import dataclass, field

import pillion
from tests.long.walk.sight import Sight

ROLES = {
    "button": ("button", "link", "menu", "menu_item", "toggle_button"),
    "toggle": ("checkbox", "switch", "toggle_button", "button"),
    "radio": ("radio", "toggle_button"),
    "tab": ("tab",),
    "text": ("text_field", "text_area", "combo_box"),
    "number": ("spin_button", "text_field"),
    "slider": ("slider",),
    "date": ("text_field", "spin_button"),
    "choice": ("combo_box", "button"),
    "file": ("button",),
    "row": ("cell", "list_item", "option", "tree_item"),
    "cell": ("cell", "list_item", "tree_item"),
    "sheet_cell": ("cell",),
    "branch": ("tree_item", "cell"),
    "paragraph": ("text_area", "cell"),
}
"""The roles under which an agent would look for each kind of control in a read, the likeliest first."""


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: dict = field(default_factory=dict)
    target: str | None = None
    """The witness's id of the control that is meant."""
    way: str = "window"
    """By `name`, `index`, an `old index` or `point`, by a `part` of its name, or not at all (`window`)."""
    part: str = ""
    destination: str | None = None
    """The control at which a drag ends."""
    sensible: bool = False
    """Whether it gives a right value to a right control, so that a person who did the same would succeed."""


@dataclass(frozen=True)
class Step:
    """A call that was made. Of Pillion's answer, it has only the typed fields."""

    call: Call
    sent: dict
    outcome: str
    code: str | None
    before: Sight
    after: Sight

    @property
    def old(self):
        return self.before.controls.get(self.call.target)

    @property
    def new(self):
        return self.after.controls.get(self.call.target)

    def heard(self, *types):
        """The target's events of these types."""
        return [event for event in self.after.events if event.type in types and event.control == self.call.target]

    def __str__(self):
        arguments = {key: value for key, value in self.sent.items() if key != "window_id"}
        meant = f" at {self.call.target!r}" if self.call.target else ""
        if self.old and self.old.covered:
            meant += ", which is covered"
        answer = f"{self.outcome} {self.code}" if self.code else self.outcome
        return f"{self.call.tool} {json.dumps(arguments, ensure_ascii=False)}{meant} -> {answer}"


def send(driver, tool, arguments):
    """Gives the outcome, the error's code, and the result if there is one."""
    try:
        result = driver.call(tool, **arguments)
    except pillion.Refused as error:
        return "refused", error.code, None
    except pillion.Failed as error:
        return "failed", error.code, None
    return result.outcome, None, result


def read_all(driver, window):
    """The elements on every page of a window's read."""
    elements = []
    offset = 0
    while offset is not None:
        _, _, result = send(driver, "get_app_state", {"window_id": window, "screenshot": False, "offset": offset})
        if result is None:
            break
        elements += result.elements
        offset = result.next_offset
    return elements


def index_of(control, elements):
    """The index that an agent would take for a control, unless the read leaves a doubt."""
    named = [element for element in elements if element.name == control.name]
    if control.near:
        # A row's controls are the two elements after its text.
        starts = [at for at, element in enumerate(elements) if element.name == control.near]
        named = [element for at in starts for element in elements[at + 1 : at + 3] if element.name == control.name]
    if not named and control.kind in ("cell", "row", "paragraph"):
        named = [element for element in elements if element.value == control.name]
    for role in ROLES.get(control.kind, ()):
        if alike := [element for element in named if element.role == role]:
            return alike[0].index if len(alike) == 1 else None
    return None


def arguments_of(call, sight, scene):
    """The arguments to send, or None if the call can't be made now. With no index or point, it uses the name."""
    if call.target is None:
        return {"window_id": scene.window, **call.arguments}
    control = sight.controls.get(call.target)
    if control is None:
        return None
    aim = _ends(call, sight, scene) if call.destination else _aim(call, control, sight, scene)
    if aim is None:
        return None
    return {"window_id": control.window or scene.window, **aim, **call.arguments}


def _aim(call, control, sight, scene):
    if call.way == "window":
        return {}
    if call.way == "part":
        return {"name": call.part}
    if call.way == "point" and control.point and _shows_only_the_window(control, scene):
        return _pixel(control, scene)
    if call.way == "old index" and control.id in scene.indices:
        return {"element_index": scene.indices[control.id]}
    if call.way in ("index", "old index"):
        elements = read_all(scene.driver, control.window or scene.window)
        twins = [other for other in sight.controls.values() if other.near]
        scene.indices |= {other.id: index for other in twins if (index := index_of(other, elements)) is not None}
        if (index := index_of(control, elements)) is not None:
            return {"element_index": index}
    return {"name": control.name} | ({"near": control.near} if control.near else {})


def _ends(call, sight, scene):
    start = sight.controls[call.target]
    end = sight.controls.get(call.destination)
    if end is None or end.window != start.window:
        return None
    if call.way == "index":
        elements = read_all(scene.driver, start.window or scene.window)
        indices = {"from_element_index": index_of(start, elements), "to_element_index": index_of(end, elements)}
        if None not in indices.values():
            return indices
    if not (start.point and end.point and _shows_only_the_window(start, scene)):
        return None
    return _pixel(start, scene, "from_") | _pixel(end, scene, "to_")


def _shows_only_the_window(control, scene):
    """Takes the screenshot whose pixels x,y will mean. One with an open list may reach beyond the window."""
    window = control.window or scene.window
    frame = scene.desktop.display.frame(window)
    _, _, result = send(scene.driver, "get_screenshot", {"window_id": window})
    return bool(result and result.screenshot) and (result.screenshot.width, result.screenshot.height) == frame[2:]


def _pixel(control, scene, prefix=""):
    frame = scene.desktop.display.frame(control.window or scene.window)
    x, y = control.point
    return {f"{prefix}x": x - frame.x, f"{prefix}y": y - frame.y}
