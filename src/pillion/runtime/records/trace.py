"""A trace: a folder with a line of JSON for each call, and the pictures. Several processes may add to one."""

import hashlib
import json
import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel, Field

from pillion.contract.results import Screenshot
from pillion.runtime.records.audit import append
from pillion.tree.descriptions import Description

CALLS = "calls.jsonl"
logger = logging.getLogger("pillion")


class TracedWindow(BaseModel):
    id: int
    app: str
    title: str
    size: tuple[int, int]
    dialog: bool


class TraceEntry(BaseModel):
    """One line of `calls.jsonl`."""

    version: Literal[1] = 1
    """Release 0.1.0 wrote no `window`, `targets`, `opened` or `closed`, and ignores them when it reads."""
    time: AwareDatetime
    """When the call began."""
    ms: int
    pid: int
    session: str
    tool: str | None
    scripted: bool
    """Whether a script made the call."""
    arguments: dict[str, Any]
    outcome: str
    text: str
    picture: str | None = Field(None, pattern=r"^[0-9a-f]{16}\.(png|jpeg)$")
    shown: bool = False
    """Whether the agent got the picture, or it was taken for the trace alone."""
    window: TracedWindow | None = None
    """The window that was acted on, as it was beforehand."""
    targets: dict[str, Description] = {}
    """By `target`, `from`, `to`, or for a form `field1` and on."""
    opened: list[TracedWindow] = []
    closed: bool = False
    """Whether the action closed `window`."""


def check_folder(folder: str) -> None:
    """Raises `ValueError` if a trace is wanted, but could not be written there. It creates nothing."""
    if folder:
        nearest = next(path for path in (Path(folder), *Path(folder).parents) if os.path.lexists(path))
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise ValueError(f"trace: {nearest} is not a folder that you can write in")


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
