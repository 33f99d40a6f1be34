"""What a witness reports of its app. Every scene speaks in these terms, so one set of rules judges them all."""

from dataclasses import dataclass, field

PRESSABLE = ("button", "toggle", "radio", "tab")
TYPED = ("text", "number", "paragraph")
ITEMS = ("row", "cell", "branch")


class Lost(Exception):
    """The app no longer answers its witness, or can't be put back. It has to be started again."""


@dataclass(frozen=True)
class Control:
    """One thing in the app, as the app itself knows it. `choosing.MAKERS` lists the kinds."""

    id: str
    kind: str
    name: str
    value: str | None = None
    """What the app's model has stored."""
    shown: str | None = None
    """The text in its editor, which may not be committed yet."""
    selection: str | None = None
    """The selected part of that text."""
    selected: bool | None = None
    expanded: bool | None = None
    point: list[int] | None = None
    """A place on the screen at which it is on top."""
    covered: bool = False
    """Whether a modal dialog or an overlay keeps a person from it."""
    enabled: bool = True
    group: str | None = None
    """The view, menu or set of radio buttons that it belongs to."""
    row: str | None = None
    """What is deleted or opened along with it."""
    near: str | None = None
    """The text that tells it from its twins."""
    default: bool = False
    """Whether Return in a field presses it."""
    good: list[str] = field(default_factory=list)
    """Values that it takes: a drop-down's options, or examples for a field that doesn't take every text."""
    bad: list[str] = field(default_factory=list)
    """Values that it rejects, undoes or cuts short."""
    stubborn: bool = False
    """Whether it takes no value at all."""
    path: list[str] = field(default_factory=list)
    """The way to a command through the menus."""
    window: int | None = None
    """Its X window, if that is not the scene's."""

    has_hidden_draft: bool = False
    """Whether it shows text that is no number, which a page's scripts can't read."""

    @property
    def has_draft(self):
        # Once such text is committed, the value is empty.
        if self.has_hidden_draft:
            return self.value != ""
        return self.shown is not None and self.shown != self.value


@dataclass(frozen=True)
class Event:
    """Something that the app received or did.

    The types are `press` (a mouse button went down), `click` (the control's handler ran), `key`, `input` (its text was
    edited), `activated`, `moved` and `deleted`. `control` is None if it reached no control.
    """

    type: str
    control: str | None
    detail: str = ""

    def __str__(self):
        return " ".join(filter(None, [self.type, self.detail, f"on {self.control!r}"]))


@dataclass(frozen=True)
class Sight:
    """An app's state, and its events since the last look."""

    controls: dict[str, Control]
    events: list[Event] = field(default_factory=list)
    lists: list[str] = field(default_factory=list)
    """The drop-downs and menus that are open."""
    address: str | None = None
    """What a browser shows. None in any other app."""
    hears_input: bool = True
    """False if the witness sees only what is stored, and no presses or keys."""

    @classmethod
    def of(cls, report):
        controls = {control["id"]: Control(**control) for control in report["controls"]}
        events = [Event(*event) for event in report["events"]]
        return cls(controls, events, report["lists"], report.get("address"))
