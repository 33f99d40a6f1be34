"""Writes a trace as a script for the REPL. Pure. Text from apps appears only in string literals."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from typing import Any

from pillion.contract.tools import TOOLS
from pillion.runtime.records.trace import TracedWindow, TraceEntry
from pillion.runtime.secrets import WITHHELD
from pillion.tree.descriptions import Description, saved_title

VERSION = 1
_TYPED = ("text", "value", "url", "paths", "open")
_PATH_IN_TITLE = re.compile(r"(?:~?/|[A-Z]:\\).+(?= [-–—] )")
_AIMING = {
    "target": ("element_index", "role", "near", "x", "y"),
    "from": ("from_element_index", "from_x", "from_y"),
    "to": ("to_element_index", "to_x", "to_y"),
}
_CONTENT_ROLES = ("option", "list_item", "tree_item", "row", "text", "link")
"""One of these that has an earlier typed value for its name is taken to show that value, as a suggestion does."""


class _Code(str):
    """JavaScript, as opposed to text that has to be quoted."""


def replayable(entry: TraceEntry) -> bool:
    """Whether the call did something to the desktop, or may have."""
    tool = TOOLS.get(entry.tool or "")
    acts = tool is not None and bool(tool.effects) and not tool.read_only and tool.name != "clipboard_read"
    return acts and entry.outcome != "refused"


def is_doubtful(entry: TraceEntry) -> bool:
    return entry.outcome in ("failed", "cancelled")


def script_of(entries: Iterable[TraceEntry]) -> str:
    """Raises `ValueError` if there is no action, or one whose target the trace doesn't describe."""
    writer = _Writer()
    for entry in filter(replayable, entries):
        for step in _steps_of_form(entry) if entry.tool == "fill_form" and not is_doubtful(entry) else [entry]:
            writer.add(step)
    return writer.text()


def _steps_of_form(entry: TraceEntry) -> Iterator[TraceEntry]:
    """A replay sets each field by itself, so that each has its own description and its own argument."""
    shared = {name: value for name, value in entry.arguments.items() if name in ("app", "window_id", "foreground")}
    for place, field in enumerate(entry.arguments["fields"], 1):
        value = field.partition("=")[2]
        setting = {"tool": "set_value", "arguments": shared | {"value": value}, "opened": [], "closed": False}
        outcome = "unconfirmed" if value == WITHHELD else "confirmed"
        targets = {"target": entry.targets[f"field{place}"]}
        yield entry.model_copy(update=setting | {"outcome": outcome, "targets": targets})
    if button := entry.targets.get("target"):
        yield entry.model_copy(update={"tool": "click", "arguments": shared, "targets": {"target": button}})


class _Writer:
    """Owns the script's lines, its arguments and its variables for windows."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._defaults: dict[str, str | None] = {}
        self._windows: dict[object, _Code] = {}
        self._titles: dict[object, str] = {}
        self._declared: list[str] = []
        self._steps = 0

    def text(self) -> str:
        if not self._steps:
            raise ValueError("the trace holds no action that succeeded")
        arguments = [f"    {name}: {_literal(default)}," for name, default in self._defaults.items()]
        lines = [
            f"// {self._steps} recorded step{'' if self._steps == 1 else 's'}. Say here what this script does.",
            "const { args, window, step } = replay({",
            f"  version: {VERSION},",
            *(["  args: {", *arguments, "  },"] if arguments else []),
            "});",
            "",
            *self._lines,
        ]
        return "\n".join(lines) + "\n"

    def add(self, entry: TraceEntry) -> None:
        if is_doubtful(entry):
            self._lines.append(f"// Left out: a {entry.tool} that did not succeed, but may have had an effect.")
            return
        tool, given, targets = entry.tool, dict(entry.arguments), {str(key): own for key, own in entry.targets.items()}
        if tool == "hotkey" and given.get("keys") == WITHHELD:
            tool, given["key"] = "press_key", given.pop("keys")
        window = self._window_of(entry, given)
        self._aim(entry, given, targets)
        described = {argument: self._target(description) for argument, description in targets.items()}
        label = (own.name or own.after or "") if (own := targets.get("target")) else str(given.get("name", ""))
        given = {name: self._value(name, value, label) for name, value in given.items() if name != "screenshot"}
        parts = [tool, window, described | given, self._expected(entry, given)]
        while not parts[-1]:
            parts.pop()
        self._steps += 1
        self._lines.append(f"await step({', '.join(map(_literal, parts))}); // {self._steps}")

    def _window_of(self, entry: TraceEntry, given: dict[str, Any]) -> _Code | None:
        if entry.tool == "launch_app":
            return None
        app, window_id = given.pop("app", None), given.pop("window_id", None)
        if entry.window:
            # An app may give a closed dialog's id to its next one.
            reused = entry.window.dialog and self._titles.get(_key(entry.window)) != entry.window.title
            return (not reused and self._windows.get(_key(entry.window))) or self._declare(entry.window)
        if window_id is not None:
            raise ValueError(f"a {entry.tool} has only a window's id, as in an older trace; record it again")
        if app is not None and app not in self._windows:
            self._windows[app] = self._variable(str(app), {"app": app})
        return self._windows.get(app)

    def _aim(self, entry: TraceEntry, given: dict[str, Any], targets: dict[str, Description]) -> None:
        """Takes out of the arguments what a description replaces."""
        undescribed = "targets" not in entry.model_fields_set
        if undescribed and "name" in given and ":" not in given["name"]:
            targets["target"] = Description(given.get("role"), given["name"])
        for argument, description in targets.items():
            for name in _AIMING[argument]:
                given.pop(name, None)
            # Otherwise a name stays: it is a phrase within the element's text, and says where to point.
            if argument == "target" and (description.role not in ("text", "heading", "list_item") or undescribed):
                given.pop("name", None)
        if given.get("name") == targets.get("target", Description()).name:
            del given["name"]
        if any(name.endswith("element_index") for name in given) or (_by_pixels(entry, given) and not entry.window):
            raise ValueError(f"a {entry.tool} has only an index or x,y, as in an older trace; record it again")

    def _target(self, description: Description) -> dict[str, object]:
        parts = {part: value for part, value in asdict(description).items() if value not in (None, "")}
        typed = {default: _Code(f"args.{name}") for name, default in self._defaults.items() if default}
        for part in ("row", "name") if description.role in _CONTENT_ROLES else ("row",):
            if parts.get(part) in typed:
                parts[part] = typed[parts[part]]
        return parts

    def _value(self, name: str, value: Any, label: str) -> object:
        if value != WITHHELD and (name not in _TYPED or (name == "url" and value in ("back", "forward", "reload"))):
            return value
        if isinstance(value, list):
            return [self._value(name, part, label) for part in value]
        base = "file" if name in ("paths", "open") else (name != "key" and _identifier(label)) or name
        argument = _unused(base, self._defaults)
        self._defaults[argument] = None if WITHHELD in value else value
        return _Code(f"args.{argument}")

    def _expected(self, entry: TraceEntry, given: Mapping[str, object]) -> dict[str, object]:
        lines, expected = entry.text.split("\n"), dict[str, object]()
        # Pixels also change for a caret or a tooltip, so that is no effect to insist on.
        if entry.outcome in ("confirmed", "changed") and "only the picture changed" not in lines:
            expected["outcome"] = entry.outcome
        if entry.opened:
            expected["opens"] = [self._declare(window) for window in entry.opened]
        if entry.window and entry.closed:
            expected["closes"] = True
            self._windows.pop(_key(entry.window), None)
        if entry.window and _by_pixels(entry, given):
            expected["size"] = list(entry.window.size)
        return expected

    def _declare(self, window: TracedWindow) -> _Code:
        title, self._titles[_key(window)] = saved_title(window.title), window.title
        description = {"app": window.app, "title": self._title(title)}
        self._windows[_key(window)] = self._variable(title if window.dialog else window.app, description)
        return self._windows[_key(window)]

    def _title(self, title: str) -> str:
        """A title that shows the name of a file which is an argument follows that argument.

        Any other path in a title becomes an argument, so that the script can be run on another document.
        """
        for name, default in self._defaults.items():
            file = re.split(r"[/\\]", default or "")[-1]
            if re.fullmatch(r"file(_\d+)?", name) and "." in file and file in title:
                shown = str(default) if str(default) in title else file
                before, _, after = title.partition(shown)
                middle = _Code(f"args.{name}" + ("" if shown == default else r".split(/[/\\]/).pop()"))
                return _Code(" + ".join(_literal(part) for part in (before, middle, after) if part))
        if path := _PATH_IN_TITLE.match(title):
            self._defaults[name := _unused("document", self._defaults)] = path[0]
            return _Code(f"args.{name} + {_literal(title[path.end() :])}")
        return title

    def _variable(self, label: str, description: Mapping[str, object]) -> _Code:
        self._declared.append(name := _unused(f"{_identifier(label) or 'app'}_window", self._declared))
        self._lines.append(f"const {name} = window({_literal(description)});")
        return _Code(name)


def _key(window: TracedWindow) -> object:
    return window.app, window.id


def _by_pixels(entry: TraceEntry, given: Mapping[str, object]) -> bool:
    pixels = {"x", "from_x", "to_x"} | ({"path"} if entry.tool == "drag" else set())
    return entry.tool != "set_window_frame" and not pixels.isdisjoint(given)


def _identifier(label: str) -> str:
    plain = unicodedata.normalize("NFKD", label).encode("ascii", "ignore").decode().lower()
    return re.sub(r"^[\d_]+", "", "_".join(re.findall(r"[a-z0-9]+", plain)[:3]))[:30]


def _unused(base: str, taken: Iterable[str]) -> str:
    names, name, count = set(taken), base, 1
    while name in names:
        name = f"{base}_{(count := count + 1)}"
    return name


def _literal(value: object) -> str:
    if isinstance(value, _Code):
        return value
    if isinstance(value, Mapping):
        parts = (
            f"{key if re.fullmatch('[a-z_]+', key) else _literal(key)}: {_literal(own)}" for key, own in value.items()
        )
        return f"{{ {', '.join(parts)} }}" if value else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    # Line separators and direction marks are escaped, so that the script reads as it runs.
    return "".join(own if own.isprintable() else json.dumps(own)[1:-1] for own in json.dumps(value, ensure_ascii=False))
