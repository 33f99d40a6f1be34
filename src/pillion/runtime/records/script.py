"""Writes recorded steps as a script for the REPL. Pure."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pillion.contract.tools import TOOLS
from pillion.runtime.records.literals import Code, Names, identifier, literal
from pillion.runtime.records.parameters import Parameters
from pillion.runtime.records.signs import expected_of
from pillion.runtime.records.trace import UNDESCRIBED, RecordedStep, TracedWindow, TraceEntry
from pillion.runtime.secrets import WITHHELD
from pillion.tree.descriptions import Description, saved_title

VERSION = 2
_TYPED = ("text", "value", "url", "paths", "open")
_PATH_IN_TITLE = re.compile(r"(?:~?/|[A-Z]:\\).+(?= [-–—] )")
_AIMING = {
    "target": ("element_index", "role", "near", "x", "y"),
    "from": ("from_element_index", "from_x", "from_y"),
    "to": ("to_element_index", "to_x", "to_y"),
}
_CHECK = "verify_state"
_WITHOUT_SIGNS = ("scroll", "move_cursor", "set_window_frame")
"""What these bring into view depends on the window's size."""


def replayable(entry: TraceEntry) -> bool:
    """Whether the call did something to the desktop, or may have, or is a check that held."""
    if entry.tool == _CHECK:
        # A replay's own searches have no window. Nor has an older trace's check, which must so name its app.
        is_placed = entry.window is not None or ("app" in entry.arguments and "element_index" not in entry.arguments)
        return entry.outcome == "satisfied" and is_placed
    tool = TOOLS.get(entry.tool or "")
    acts = tool is not None and bool(tool.effects) and not tool.read_only and tool.name != "clipboard_read"
    return acts and entry.outcome != "refused"


def is_doubtful(step: RecordedStep) -> bool:
    return step.outcome in ("failed", "cancelled")


def script_of(entries: Iterable[TraceEntry]) -> str:
    """Raises `ValueError` if there is no action, or one whose target the trace doesn't describe."""
    kept = list(filter(replayable, entries))
    # An older trace has no changes, so its script can't tell a new alert from a recorded one.
    is_older = any("changes" not in entry.model_fields_set for entry in kept)
    steps = [step for entry in kept for step in (_steps_of_form(entry) if _is_form(entry) else [entry])]
    return script_of_steps(steps, 1 if is_older else VERSION)


def script_of_steps(steps: list[RecordedStep], version: int = VERSION) -> str:
    writer = _Writer()
    for step in _with_late_dialogs(steps):
        writer.add(step)
    return writer.text(version)


def _is_form(entry: TraceEntry) -> bool:
    return entry.tool == "fill_form" and not is_doubtful(entry)


def _steps_of_form(entry: TraceEntry) -> Iterator[RecordedStep]:
    """A replay sets each field by itself, so that each has its own description and its own argument."""

    def aimed_at(argument: str) -> dict[str, object]:
        row = entry.rows.get(argument)
        return {"targets": {"target": entry.targets[argument]}, "rows": {"target": row} if row else {}}

    shared = {name: value for name, value in entry.arguments.items() if name in ("app", "window_id", "foreground")}
    alerts = [change for change in entry.changes if change.kind == "alert"]
    for place, field in enumerate(entry.arguments["fields"], 1):
        value = field.partition("=")[2]
        setting = {"tool": "set_value", "arguments": shared | {"value": value}, "opened": [], "closed": False}
        effect = {"outcome": "unconfirmed" if value == WITHHELD else "confirmed", "changes": alerts}
        yield entry.model_copy(update=setting | effect | aimed_at(f"field{place}"))
    if "target" in entry.targets:
        yield entry.model_copy(update={"tool": "click", "arguments": shared} | aimed_at("target"))


def _with_late_dialogs(steps: list[RecordedStep]) -> list[RecordedStep]:
    """A dialog that opened after its call had returned is that step's effect all the same."""
    completed: list[RecordedStep] = []
    known: set[object] = set()
    for step in steps:
        window, last = step.window, completed[-1] if completed else None
        is_new = window is not None and window.dialog and _key(window) not in known
        if window and is_new and last and last.window and last.window.app == window.app and last.tool != _CHECK:
            completed[-1] = last.model_copy(update={"opened": [*last.opened, window]})
        known |= {_key(seen) for seen in (window, *step.opened) if seen}
        completed.append(step)
    return completed


class _Writer:
    """Owns the script's lines, its arguments and its variables for windows."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._parameters = Parameters()
        self._windows: dict[object, Code] = {}
        self._titles: dict[object, str] = {}
        self._variables = Names()
        self._steps = 0
        self._typed_at = 0

    def text(self, version: int) -> str:
        if not self._steps:
            raise ValueError("the trace holds no action that succeeded")
        arguments = [f"    {name}: {literal(default)}," for name, default in self._parameters.defaults.items()]
        lines = [
            f"// {self._steps} recorded step{'' if self._steps == 1 else 's'}. Say here what this script does.",
            "const { args, window, step, like } = replay({",
            f"  version: {version},",
            *(["  args: {", *arguments, "  },"] if arguments else []),
            "});",
            "",
            *self._lines,
        ]
        return "\n".join(lines) + "\n"

    def add(self, step: RecordedStep) -> None:
        if is_doubtful(step):
            self._lines.append(f"// Left out: a {step.tool} that did not succeed, but may have had an effect.")
            return
        if step.tool == _CHECK and WITHHELD in step.arguments.values():
            self._lines.append("// Left out: a check whose text was withheld.")
            return
        tool, given, targets = step.tool, dict(step.arguments), dict(step.targets)
        if tool == "hotkey" and given.get("keys") == WITHHELD:
            tool, given["key"] = "press_key", given.pop("keys")
        window = self._window_of(step, given)
        self._aim(step, given, targets)
        described = {name: self._parameters.target(target, step.rows.get(name)) for name, target in targets.items()}
        label = _label(targets.get("target"), given) or step.label
        given = {name: self._value(step, name, value, label) for name, value in given.items() if name != "screenshot"}
        parts = [tool, window, described | given, self._expected(step, given)]
        if tool == "set_value" or tool == "type_text":
            self._typed_at = self._steps
        if self._steps <= self._typed_at + 1 and any(change.kind in ("content", "gone") for change in step.changes):
            self._parameters.note_new_rows()
        while not parts[-1]:
            parts.pop()
        self._steps += 1
        if tool == UNDESCRIBED:
            self._lines.append("// A replay stops here. Put a step in its place, or take it out.")
        self._lines.append(f"await step({', '.join(map(literal, parts))}); // {self._steps}")

    def _window_of(self, step: RecordedStep, given: dict[str, Any]) -> Code | None:
        if step.tool == "launch_app":
            return None
        app, window_id = given.pop("app", None), given.pop("window_id", None)
        if window := step.window:
            # An app may give a closed dialog's id to its next one.
            reused = window.dialog and self._titles.get(_key(window)) != window.title
            known = None if reused else self._windows.get(_key(window))
            # The page that a browser showed before it was sent to another is no part of the chore.
            return known or self._declare(window, has_title=step.tool != "navigate")
        if window_id is not None:
            raise ValueError(f"a {step.tool} has only a window's id, as in an older trace; record it again")
        if app is not None and app not in self._windows:
            self._windows[app] = self._variable(str(app), {"app": app})
        return self._windows.get(app)

    def _aim(self, step: RecordedStep, given: dict[str, Any], targets: dict[str, Description]) -> None:
        """Takes out of the arguments what a description replaces."""
        undescribed = isinstance(step, TraceEntry) and "targets" not in step.model_fields_set and step.tool != _CHECK
        if undescribed and "name" in given and ":" not in given["name"]:
            targets["target"] = Description(given.get("role"), given["name"])
        for argument, description in targets.items():
            for name in _AIMING[argument]:
                given.pop(name, None)
            # Otherwise a name stays: it is a phrase within the element's text, and says where to point.
            if argument == "target" and (description.role not in ("text", "heading", "list_item") or undescribed):
                given.pop("name", None)
        if "name" in given and given["name"] == targets.get("target", Description()).name:
            del given["name"]
        if any(name.endswith("element_index") for name in given) or (_by_pixels(step, given) and not step.window):
            raise ValueError(f"a {step.tool} has only an index or x,y, as in an older trace; record it again")

    def _value(self, step: RecordedStep, name: str, value: Any, label: str) -> object:
        is_sought = step.tool in (_CHECK, "select_text") or name in ("near", "name")
        if is_sought and isinstance(value, str) and value != WITHHELD:
            return self._parameters.exact(value) if name in ("text", "value", "name", "near", "prefix") else value
        if value != WITHHELD and (name not in _TYPED or (name == "url" and value in ("back", "forward", "reload"))):
            return value
        if isinstance(value, list):
            return [self._value(step, name, part, label) for part in value]
        is_path = name in ("paths", "open")
        base = "file" if is_path else (name != "key" and identifier(label)) or name
        return self._parameters.add(base, None if WITHHELD in value else value, is_path=is_path)

    def _expected(self, step: RecordedStep, given: Mapping[str, object]) -> dict[str, object]:
        expected: dict[str, object] = {}
        # Pixels also change for a caret or a tooltip, so that is no effect to insist on.
        if step.outcome in ("confirmed", "changed") and "only the picture changed" not in step.text.split("\n"):
            expected["outcome"] = step.outcome
        if step.is_optional:
            return {"optional": True}
        if step.opened:
            expected["opens"] = [self._declare(window) for window in step.opened]
        if step.window and step.closed:
            expected["closes"] = True
            self._windows.pop(_key(step.window), None)
        if step.window and _by_pixels(step, given):
            expected["size"] = list(step.window.size)
            expected |= {"around": step.patches} if step.patches else {}
        has_other_sign = bool(step.opened) or step.tool in _WITHOUT_SIGNS or _is_read_back(step)
        # What goes with the page before it is no effect of a navigation.
        changes = [change for change in step.changes if step.tool != "navigate" or change.kind != "gone"]
        return expected | expected_of(changes, self._parameters, is_read_back=has_other_sign)

    def _declare(self, window: TracedWindow, *, has_title: bool = True) -> Code:
        title, self._titles[_key(window)] = saved_title(window.title), window.title
        description = {"app": window.app} | ({"title": self._title(title)} if has_title else {})
        self._windows[_key(window)] = self._variable(title if window.dialog else window.app, description)
        return self._windows[_key(window)]

    def _title(self, title: str) -> str:
        """A path in a title becomes an argument, so that the script can be run on another document."""
        following = self._parameters.exact(title)
        if isinstance(following, Code) or not (path := _PATH_IN_TITLE.match(title)):
            return following
        return Code(f"{self._parameters.add('document', path[0], is_path=True)} + {literal(title[path.end() :])}")

    def _variable(self, label: str, description: Mapping[str, object]) -> Code:
        name = self._variables.new(f"{identifier(label) or 'app'}_window")
        self._lines.append(f"const {name} = window({literal(description)});")
        return Code(name)


def _label(target: Description | None, given: Mapping[str, object]) -> str:
    """What a typed value's argument is named after."""
    return str(given.get("name", "")) if target is None else target.name or target.column or target.after or ""


def _is_read_back(step: RecordedStep) -> bool:
    """What follows a Return, or a file that is written, is more than the value that was read back."""
    if step.arguments.get("submit") or step.tool in ("navigate", "choose_file"):
        return False
    moves_caret = str(step.arguments.get("key")).endswith(("Home", "End", "Left", "Right"))
    return step.outcome == "confirmed" or step.tool == "set_value" or (moves_caret and step.outcome == "ok")


def _key(window: TracedWindow) -> object:
    return window.app, window.id


def _by_pixels(step: RecordedStep, given: Mapping[str, object]) -> bool:
    pixels = {"x", "from_x", "to_x"} | ({"path"} if step.tool == "drag" else set())
    return step.tool != "set_window_frame" and not pixels.isdisjoint(given)
