"""A trace: a folder with a line of JSON for each call, and the pictures. Several processes may add to one."""

import hashlib
import json
import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel, Field

from pillion.backends.model import Window
from pillion.contract.results import Screenshot
from pillion.folders import obstacle_to_writing
from pillion.runtime.records.audit import append
from pillion.tree.changes import Change
from pillion.tree.descriptions import Description, Row

CALLS = "calls.jsonl"
UNDESCRIBED = "undescribed"
"""The tool of a step that stands for something that a person did, and that could not be put into words."""
logger = logging.getLogger("pillion")


class TracedWindow(BaseModel):
    id: int
    app: str
    title: str
    size: tuple[int, int]
    dialog: bool

    @classmethod
    def of(cls, window: Window) -> "TracedWindow":
        is_dialog = window.modal or window.owner is not None
        return cls(id=window.id, app=window.app.name, title=window.title, size=window.bounds[2:], dialog=is_dialog)


class Notes(BaseModel):
    """What a replay needs to know of a step besides its arguments."""

    targets: dict[str, Description] = {}
    """By `target`, `from`, `to`, or for a form `field1` and on. So are the next two."""
    rows: dict[str, Row] = {}
    patches: dict[str, str] = {}
    """The picture around each point that no element stands for."""
    changes: list[Change] = []
    label: str = ""
    """The text before a `target` that has no name."""
    is_optional: bool = False
    """Whether its target is in a prompt that comes only at times, such as a browser's offer to keep a password."""


class RecordedStep(Notes):
    """One action, of an agent or of a person."""

    tool: str | None
    arguments: dict[str, Any]
    outcome: str
    text: str = ""
    window: TracedWindow | None = None
    """The window that was acted on, as it was beforehand."""
    opened: list[TracedWindow] = []
    closed: bool = False
    """Whether the action closed `window`."""


class TraceEntry(RecordedStep):
    """One line of `calls.jsonl`."""

    version: Literal[1] = 1
    """Earlier releases wrote only some of a step's fields, and ignore the others when they read."""
    time: AwareDatetime
    """When the call began."""
    ms: int
    pid: int
    session: str
    scripted: bool
    """Whether a script made the call."""
    picture: str | None = Field(None, pattern=r"^[0-9a-f]{16}\.(png|jpeg)$")
    shown: bool = False
    """Whether the agent got the picture, or it was taken for the trace alone."""


def check_folder(folder: str) -> None:
    """Raises `ValueError` if a trace is wanted, but could not be written there. It creates nothing."""
    if obstacle := folder and obstacle_to_writing(Path(folder)):
        raise ValueError(f"trace: {obstacle}")


class Trace:
    def __init__(self, folder: str) -> None:
        self._folder = Path(folder)
        self._failing = False

    def record(self, facts: Mapping[str, object], picture: Screenshot | None) -> None:
        name = picture and f"{hashlib.sha256(picture.data).hexdigest()[:16]}.{picture.mime_type.partition('/')[2]}"
        entry = TraceEntry.model_validate({**facts, "pid": os.getpid(), "picture": name})
        try:
            if picture and name and not (self._folder / name).exists():
                # Written under a temporary name, since another process may be writing the same picture.
                append(draft := self._folder / f".{os.getpid()}.{name}", picture.data)
                draft.replace(self._folder / name)
            append(self._folder / CALLS, json.dumps(entry.model_dump(), default=str).encode() + b"\n")
            self._failing = False
        except OSError as error:
            if not self._failing:
                logger.warning("the trace can't be written: %s", error)
            self._failing = True
