"""An AT-SPI object during a read, and the queue in which a read's calls are batched."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.dbus import Method
from pillion.backends.linux.atspi.frame import Frame, Ref
from pillion.tree.node import Node, Role

MOST_NODES = 100_000
_CONTAINERS: frozenset[Role] = frozenset({"group", "scroll_area", "menu_bar", "menu", "tab_list", "list", "toolbar"})
_GTK_CLASS = re.compile(r"(Gtk|Adw)[A-Z]\w+")
_ANY_CLASS = re.compile(r"([A-Z][a-z0-9]+){2,}|(Gtk|Adw)[A-Z]\w+")


@dataclass(slots=True)
class Accessible:
    """An AT-SPI object during a read: its node, and the raw facts that later steps need."""

    path: str
    node: Node
    number: int
    state: int
    parent: "Accessible | None" = None
    document: "Accessible | None" = None
    description: str | None = None
    rows: int = 0
    columns: int = 0
    child_count: int = 0
    asked_bounds: bool = False

    def ancestry(self) -> Iterator["Accessible"]:
        """This object and those above it."""
        seen: Accessible | None = self
        while seen:
            yield seen
            seen = seen.parent


def new_accessible(
    frame: Frame, path: str, number: int | None, state: int, name: str | None, *, shown: bool = True
) -> Accessible:
    role, states = v.translate(number or 0, state)
    class_name = _ANY_CLASS if role in _CONTAINERS else _GTK_CLASS
    if name and frame.toolkit.names_default_to_class and class_name.fullmatch(name):
        name = ""
    node = Node(frame.ref(path), role, name or "", states=states if shown else states | {"offscreen"})
    node.has_popup = bool(state & v.HAS_POPUP)
    node.is_default = bool(state & v.IS_DEFAULT)
    if role == "document" and frame.toolkit.web:
        node.actions = ("scroll",)
    return Accessible(path, node, number or 0, state)


def path_in(node: Node) -> str:
    """The path of a node that this backend made for an object."""
    return cast(Ref, node.ref).path


def name_in(tooltip: str) -> str:
    """A tooltip's first sentence or line. The rest tells how to use the control. In Qt it may be markup."""
    first_line = re.sub(r"<[^<>]*>", "", tooltip).strip().partition("\n")[0]
    return first_line.partition(". ")[0]


def set_level(heading: Node, attributes: dict[str, str]) -> None:
    level = attributes.get("level", "")
    heading.level = int(level) if level.isdigit() else 0


class CallQueue:
    """Collects calls to send in one batch, each with a callback for its answer. A callback may add more calls."""

    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self._waiting: list[tuple[str, Method, Callable[[Any], object]]] = []
        self.unanswered: set[Method] = set()

    def add(self, path: str, method: Method, then: Callable[[Any], object]) -> None:
        self._waiting.append((path, method, then))

    async def run(self) -> None:
        while waiting := self._waiting:
            self._waiting = []
            answers = await self._frame.call_all([(path, method) for path, method, _ in waiting])
            for (_, method, then), answer in zip(waiting, answers, strict=True):
                if answer is None:
                    self.unanswered.add(method)
                else:
                    then(answer)


def queue_bounds(queue: CallQueue, frame: Frame, seen: Accessible) -> None:
    """Asks once for the bounds of an element that is on screen and has none."""
    if seen.node.bounds is None and "offscreen" not in seen.node.states and not seen.asked_bounds:
        seen.asked_bounds = True
        queue.add(seen.path, frame.extents, partial(set_bounds, frame, seen.node))


def set_bounds(frame: Frame, node: Node, extents: Any) -> None:
    node.bounds = frame.on_screen(extents)
