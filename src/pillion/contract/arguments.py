"""The arguments of each tool. Field descriptions are what a model reads, so they are few and short."""

import json
import re
from contextlib import suppress
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from pillion.input.gestures import Button
from pillion.input.keys import parse_chord, parse_modifier
from pillion.tree.ranges import parse_places

MAX_TEXT = 20_000
MAX_PASTE = 1_000_000
MAX_SCRIPT = 4_000_000
MAX_FIELDS = 50
MAX_WAIT_MS = 45_000
MAX_READ_BYTES = 100_000
SESSION_NAME = r"^[\w.-]{1,64}$"
SECRET_NAME = r"^[\w.@-]{1,64}$"
MAX_NOTCHES = 100
MAX_PATH_POINTS = 200
_MOST_PARTS = 100


def _typable(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if bad := re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", text):
        raise ValueError(f"character {bad.start()} is U+{ord(bad[0]):04X}, which is not text; keys go to press_key")
    return text


def _as_text(value: object) -> object:
    return json.dumps(value) if isinstance(value, bool | int | float) else value


def _as_word(value: object) -> object:
    return re.sub(r"[ -]", "_", value.strip().lower()) if isinstance(value, str) else value


def _as_lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _as_whole(value: object) -> object:
    if isinstance(value, str) and re.fullmatch(r"\s*-?\d{1,9}\.\d*\s*", value):
        value = float(value)
    return round(value) if isinstance(value, float) and abs(value) < 1e9 else value


def _as_list(separator: str) -> BeforeValidator:
    def split(value: object) -> object:
        if not isinstance(value, str):
            return value
        if not value.lstrip().startswith("["):
            return [part.strip() for part in re.split(separator, value.strip(), maxsplit=_MOST_PARTS)]
        try:
            return json.loads(value)
        except RecursionError:
            raise ValueError("it is nested too deeply") from None

    return BeforeValidator(split)


def _flattened(points: object) -> object:
    """Models also write a path as [[x, y], …] or as [{"x": …, "y": …}, …]."""
    if not isinstance(points, list):
        return points
    pairs = [[point.get("x"), point.get("y")] if isinstance(point, dict) else point for point in points]
    return [number for pair in pairs for number in (pair if isinstance(pair, list) else [pair])]


def _chord(key: str) -> str:
    return str(parse_chord(key))


_TEXT, _TYPABLE, _WORD = BeforeValidator(_as_text), AfterValidator(_typable), BeforeValidator(_as_word)
Name = Annotated[str, Field(min_length=1, max_length=4096), _TEXT, _TYPABLE]
Typed = Annotated[str, Field(max_length=MAX_TEXT), _TEXT, _TYPABLE]
Pasted = Annotated[str, Field(max_length=MAX_PASTE), _TEXT, _TYPABLE]
Pixel = Annotated[int, Field(ge=-32_000, le=32_000), BeforeValidator(_as_whole)]
Length = Annotated[int, Field(ge=1, le=32_000), BeforeValidator(_as_whole)]
Index = Annotated[int, Field(ge=0, lt=1 << 64)]
Modifiers = Annotated[list[Annotated[str, AfterValidator(parse_modifier)]], Field(max_length=8), _as_list(r"[+, ]+")]
Check = Literal["checked", "unchecked", "selected", "focused", "enabled", "disabled", "expanded", "collapsed"]


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, given: Any) -> Any:
        """Models fill arguments that they don't mean with null or an empty string."""
        if not isinstance(given, dict):
            return given
        required = {name for name, field in cls.model_fields.items() if field.is_required()}
        meant = {"value"} | (required & {"text", "key", "code"})
        return {key: value for key, value in given.items() if value is not None and (value != "" or key in meant)}

    def _together(self, *names: str) -> bool:
        given = [getattr(self, name) is not None for name in names]
        if any(given) and not all(given):
            raise ValueError(f"{', '.join(names)} go together; {names[given.index(False)]} is missing")
        return all(given)


class InWindow(Arguments):
    app: Name | None = None
    window_id: Annotated[int, Field(gt=-(1 << 64), lt=1 << 64)] | None = None


class Action(InWindow):
    screenshot: bool | None = None
    foreground: bool = False


class Named(InWindow):
    element_index: Index | None = None
    name: Name | None = None
    role: Annotated[str, Field(max_length=64), _WORD] | None = None
    near: Name | None = None

    @model_validator(mode="after")
    def _near_has_subject(self) -> Self:
        if self.near is not None and not self.names_element:
            raise ValueError("near chooses among the elements of a name or a role; give one of those")
        return self

    @property
    def names_element(self) -> bool:
        return self.element_index is not None or self.name is not None or self.role is not None


class OnElement(Action, Named):
    x: Pixel | None = None
    y: Pixel | None = None

    @model_validator(mode="after")
    def _one_target(self) -> Self:
        if self._together("x", "y") and self.names_element:
            raise ValueError("give either an element (element_index or name) or x and y, not both")
        return self


class NeedsElement(OnElement):
    @model_validator(mode="after")
    def _has_target(self) -> Self:
        if self.x is None and not self.names_element:
            raise ValueError("say where: element_index, name, or x and y")
        return self


class ListApps(Arguments):
    query: Name | None = None


class LaunchApp(Arguments):
    app: Name
    open: Annotated[list[Name], Field(max_length=32), _as_list(r"\n")] = Field([], description="Files or URLs")
    screenshot: bool | None = None
    foreground: bool = False


class GetAppState(InWindow):
    screenshot: bool | None = Field(None, description="Default true")
    diff: bool = Field(False, description="Only what changed since you last saw it")
    query: Name | None = Field(None, description="Search all text, off screen too, and menu commands")
    element_index: Index | None = Field(None, description="Only this subtree, or this element's text, place and format")
    offset: Index = Field(0, description="Next page")


class ReadText(Named):
    offset: Index = 0
    max_bytes: Annotated[int, Field(ge=200, le=MAX_READ_BYTES)] = Field(8000, description="Default 8000, up to 100000")
    show: Annotated[Literal["values", "formulas", "formats"], _WORD] = "values"


class Navigate(Action):
    url: Name = Field(description="Or back, forward, reload")
    new_tab: bool = False


class ChooseFile(OnElement):
    paths: Annotated[list[Name], Field(min_length=1, max_length=32), _as_list(r"\n")]


class Click(NeedsElement):
    mouse_button: Annotated[Button, _WORD] = "left"
    click_count: Annotated[int, Field(ge=1, le=3)] = 1
    modifiers: Modifiers = []


class TypeText(OnElement):
    text: Annotated[str, Field(min_length=1, max_length=MAX_TEXT), _TEXT, _TYPABLE]


class PressKey(OnElement):
    key: Annotated[str, Field(max_length=100), _TEXT, AfterValidator(_chord)]


class Hotkey(OnElement):
    keys: Annotated[
        list[Annotated[str, Field(max_length=100), _TEXT]], Field(min_length=1, max_length=5), _as_list(r"\n")
    ]

    @model_validator(mode="after")
    def _is_chord(self) -> Self:
        parse_chord("+".join(self.keys))
        return self


class SetValue(NeedsElement):
    value: Pasted | None = None
    submit: bool = Field(False, description="Then press Return")
    secret: Annotated[str, Field(pattern=SECRET_NAME), _TEXT, BeforeValidator(_as_lower)] | None = Field(
        None, description="In place of value: a stored secret's name"
    )

    @model_validator(mode="after")
    def _fits_its_target(self) -> Self:
        if self.value is None and self.secret is None:
            raise ValueError("value is required")
        if self.value and self.secret:
            raise ValueError("give either value or secret, not both")
        if len(self.value or "") > MAX_TEXT and not parse_places(self.name or ""):
            raise ValueError(f"value may have {MAX_TEXT:,} characters, or for a range {MAX_PASTE:,}")
        return self


def _as_fields(given: object) -> object:
    """Models also write an object of names and values, or a list of objects with a name and a value."""
    if isinstance(given, str):
        with suppress(ValueError, RecursionError):
            return _as_fields(parsed) if isinstance(parsed := json.loads(given), dict | list) else given
        return [line for line in given.splitlines() if line.strip()]
    if isinstance(given, dict):
        return [f"{name}={_as_text(value)}" for name, value in given.items()]
    return [_as_field(field) for field in given] if isinstance(given, list) else given


def _as_field(given: object) -> object:
    if isinstance(given, dict) and given.keys() == {"name", "value"}:
        return f"{given['name']}={_as_text(given['value'])}"
    return given


def _field(text: str) -> str:
    name, sign, value = text.partition("=")
    if not (sign and name.strip()):
        raise ValueError("a field is NAME=VALUE or [INDEX]=VALUE")
    # The space in `Name = Ada` is no part of the value.
    return f"{name.strip()}={value.removeprefix(' ') if name.endswith(' ') else value}"


class FillForm(Action):
    fields: Annotated[
        list[Annotated[Typed, AfterValidator(_field)]],
        Field(min_length=1, max_length=MAX_FIELDS),
        BeforeValidator(_as_fields),
    ] = Field(description="NAME=VALUE or [INDEX]=VALUE")
    press: Name | None = Field(None, description="Then this button")
    near: Name | None = None

    def steps(self) -> tuple[list[SetValue], Click | None]:
        """The calls that it stands for."""
        pairs = [field.split("=", 1) for field in self.fields]
        settings = [SetValue(**self._aim(name), value=value) for name, value in pairs]
        return settings, Click(**self._aim(self.press)) if self.press else None

    def _aim(self, name: str) -> dict[str, Any]:
        shared = self.model_dump(include=set(Action.model_fields))
        if index := re.fullmatch(r"\[(\d{1,18})\]", name.strip()):
            return shared | {"element_index": int(index[1])}
        return shared | {"name": name, "near": self.near}


class SelectText(OnElement):
    text: Annotated[str, Field(min_length=1, max_length=MAX_TEXT), _TEXT, _TYPABLE]
    prefix: Typed = ""
    suffix: Typed = ""
    selection_type: Annotated[Literal["text", "cursor_before", "cursor_after"], _WORD] = "text"


class Paste(OnElement):
    text: Annotated[str, Field(min_length=1, max_length=MAX_PASTE), _TEXT, _TYPABLE]
    format: Annotated[Literal["text", "md", "html"], _WORD] = "text"


class Scroll(OnElement):
    direction: Annotated[Literal["up", "down", "left", "right"], _WORD]
    pages: Annotated[float, Field(gt=0, le=50)] = 1
    notches: Annotated[int, Field(ge=1, le=MAX_NOTCHES)] | None = None
    modifiers: Modifiers = []


class Drag(Action):
    from_x: Pixel | None = None
    from_y: Pixel | None = None
    to_x: Pixel | None = None
    to_y: Pixel | None = None
    from_element_index: Index | None = None
    to_element_index: Index | None = None
    path: Annotated[
        list[Pixel], Field(max_length=2 * MAX_PATH_POINTS), BeforeValidator(_flattened), _as_list(r"[,;\s]+")
    ] = Field([], description="x1,y1,x2,y2… between the ends")
    mouse_button: Annotated[Button, _WORD] = "left"
    modifiers: Modifiers = []

    @model_validator(mode="after")
    def _two_ends(self) -> Self:
        if len(self.path) % 2:
            raise ValueError("path takes pairs of x and y, and has an odd count of numbers")
        for end in ("from", "to"):
            if self._together(f"{end}_x", f"{end}_y") == (getattr(self, f"{end}_element_index") is not None):
                raise ValueError(f"give either {end}_element_index, or {end}_x and {end}_y")
        return self


class PerformSecondaryAction(NeedsElement):
    action: Annotated[Name, _WORD]


class InvokeMenu(Action):
    path: Annotated[list[Name], Field(min_length=1, max_length=8), _as_list("->|>|→")]


class VerifyState(Named):
    text: Name | None = None
    value: Typed | None = None
    state: Annotated[Check, _WORD] | None = None
    absent: bool = False
    timeout_ms: Annotated[int, Field(ge=0, le=MAX_WAIT_MS)] = Field(3000, description="Default 3000")

    @model_validator(mode="after")
    def _has_subject(self) -> Self:
        if self.text is None and not self.names_element:
            raise ValueError("say what to check: element_index, name or text")
        return self


class Js(Arguments):
    code: Annotated[str, Field(max_length=MAX_SCRIPT)]
    timeout_ms: Annotated[int, Field(ge=1, le=600_000)] = Field(30_000, description="Default 30000")


class ListWindows(Arguments):
    app: Name | None = None


class GetScreenshot(InWindow):
    x: Pixel | None = None
    y: Pixel | None = None
    width: Length | None = None
    height: Length | None = None

    @model_validator(mode="after")
    def _whole_region(self) -> Self:
        self._together("x", "y", "width", "height")
        return self


class GetDesktopState(Arguments):
    screenshot: bool | None = Field(None, description="Default true")


class SetWindowFrame(Action):
    x: Pixel | None = None
    y: Pixel | None = None
    width: Length | None = None
    height: Length | None = None

    @model_validator(mode="after")
    def _has_change(self) -> Self:
        if (self.x, self.y, self.width, self.height) == (None,) * 4:
            raise ValueError("give at least one of x, y, width and height")
        return self


class ClipboardWrite(Arguments):
    text: Pasted


class RunApplescript(Arguments):
    script: Annotated[str, Field(min_length=1, max_length=MAX_PASTE), _TYPABLE]
    language: Annotated[Literal["applescript", "javascript"], _WORD] = "applescript"
    arguments: Annotated[list[Typed], Field(max_length=32), _as_list(r"\n")] = Field([], description="Its run's argv")
    timeout_ms: Annotated[int, Field(ge=1, le=MAX_WAIT_MS)] = Field(30_000, description="Default 30000")


class StartSession(Arguments):
    name: Annotated[str, Field(pattern=SESSION_NAME), _TEXT] | None = None
