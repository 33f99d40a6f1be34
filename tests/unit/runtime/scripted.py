"""A backend with one small app, whose every call can be made to go wrong, on an event loop with a simulated clock."""

import asyncio
import selectors
from contextlib import asynccontextmanager, nullcontext

from PIL import Image

from pillion.backends import model
from pillion.backends.model import App, Inactive, Interrupted, Unavailable, Window
from pillion.backends.protocols import Accessibility, Backend, Picture
from pillion.contract.errors import Failed, Refused
from pillion.input.geometry import Rect
from pillion.input.gestures import Click, Keys, Text
from pillion.input.keys import parse_chord
from pillion.runtime.runtime import Runtime
from pillion.settings import Settings
from pillion.tree.node import Node

WINDOW = Window(1, App("Form", "form", pid=999_999), "Form", Rect(0, 0, 100, 100))
PLACES = {name: Rect(0, 20 * row, 100, 20) for row, name in enumerate(("Name", "Agree", "Count", "Idle"))}
BEFORE = ("unavailable", "inactive", "refused", "failed before", "hangs before", "cancelled before", "bug before")
AFTER = ("failed after", "hangs after", "cancelled after", "bug after", "interrupted", "closes")
"""These let a call take effect first: `interrupted` and `closes` only half of a text."""


class _SkippingSelector(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        self.now += timeout or 0
        return super().select(0)


def run_with_simulated_clock(main):
    selector = _SkippingSelector()
    loop = asyncio.SelectorEventLoop(selector)
    loop.time = lambda: selector.now
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        return runner.run(main)


class Form(Accessibility):
    """`faults` maps the number of a backend call to what goes wrong in it. `delay` is how late effects show."""

    def __init__(self, faults=None, *, semantic=True, routes=("targeted",), delay=0.0):
        self.faults, self.semantic, self.offered, self.delay = faults or {}, semantic, routes, delay
        self.text, self.agreed, self.count, self.deleted = "old", False, 0, 0
        self.selection, self.focus, self.is_open = (3, 3), "Count", True
        self.calls, self.attending, self.routes_used = 0, 0, []
        self._shown = self.content

    @property
    def content(self):
        return self.text, self.agreed, self.count, self.deleted

    def runtime(self, **options):
        backend = Backend("scripted", self, self, self, accessibility=self)
        return Runtime(Settings(ocr=False), lambda: nullcontext(backend), **options)

    async def _step(self, effect=lambda: None, text=None):
        """One backend call, with its fault if it has one."""
        self.calls += 1
        fault = self.faults.get(self.calls)
        if text is not None and fault in ("interrupted", "closes"):
            self._type(text[: len(text) // 2])
        elif fault not in BEFORE:
            effect()
        asyncio.get_running_loop().call_later(self.delay, setattr, self, "_shown", self.content)
        await asyncio.sleep(0.001)
        match (fault or "").split(" ")[0]:
            case "unavailable":
                raise Unavailable("no way")
            case "inactive":
                raise Inactive("not active")
            case "refused":
                raise Refused("app_not_responding", "it is busy; try again later")
            case "failed":
                raise Failed("app_not_responding", "it stopped answering")
            case "interrupted" if text is not None:
                raise Interrupted("user_active", "the user is typing", len(text) // 2)
            case "bug":
                raise KeyError("oops")
            case "closes":
                self.is_open = False
            case "cancelled":
                asyncio.current_task().cancel()
                await asyncio.sleep(0)
            case "hangs":
                await asyncio.sleep(1000)

    def _type(self, text):
        if self.focus == "Name" and text:
            start, end = self.selection
            self.text = self.text[:start] + text + self.text[end:]
            self.selection = (start + len(text),) * 2

    def _press(self, name):
        self.focus = name if name in PLACES else self.focus
        self.agreed ^= name == "Agree"
        self.count += name == "Count"
        self.deleted += name == "Delete"

    def _node(self, name):
        text, agreed, count, _ = self._shown
        states = frozenset({"focused"} if self.focus == name else ())
        node = Node(name, "button", name, states=states, bounds=PLACES.get(name))
        if name == "Name":
            node.role, node.value, node.selection = "text_field", text, self.selection
            node.states |= {"editable"}
        elif name == "Agree":
            node.role, node.states = "checkbox", states | ({"checked"} if agreed else set())
        elif name == "Total":
            node.role, node.name = "text", f"Pressed {count} times"
        elif name in ("Edit", "Delete"):
            node.role = "menu" if name == "Edit" else "menu_item"
        return node

    async def _reading(self):
        await self._step()
        if not self.is_open:
            raise Refused("app_gone", "it has closed")

    async def all(self):
        await self._step()
        return [WINDOW] if self.is_open else []

    async def window(self, window):
        await self._step()
        return Picture(Image.new("RGB", (8, 8)), window.bounds)

    async def read(self, window, *, whole=False, seeking=None):
        await self._reading()
        return Node("window", "window", children=[self._node(name) for name in (*PLACES, "Total")])

    async def inspect(self, window, ref):
        await self._reading()
        return self._node(ref)

    async def entries(self, window, parent):
        await self._reading()
        return [self._node("Edit")] if parent is None else [self._node("Delete")] if parent.ref == "Edit" else []

    async def cell(self, window, row, column):
        return None

    async def apply(self, window, operation):
        if not self.semantic:
            raise Unavailable("it has no actions")

        def effect():
            match operation:
                case model.Press(node):
                    self._press(node.ref)
                case model.Focus(node):
                    self.focus = node.ref
                case model.SetValue(_, value):
                    self.text, self.selection = value, (len(value),) * 2
                case model.InsertText(_, text):
                    focus, self.focus = self.focus, "Name"
                    self._type(text)
                    self.focus = focus
                case model.SelectText(_, start, end):
                    self.selection = start, end

        await self._step(effect)

    async def routes(self, window, gesture):
        return self.offered

    async def send(self, window, gesture, route):
        if not self.is_open:
            raise Refused("app_gone", "it has closed")

        def effect():
            self.routes_used.append(route)
            match gesture:
                case Click(at):
                    self._press(next(name for name, place in PLACES.items() if place.contains(at)))
                case Text(text):
                    self._type(text)
                case Keys(chord) if str(chord) == "ctrl+a":
                    self.selection = 0, len(self.text)
                case Keys(chord) if str(chord) == "Return":
                    self._press(self.focus)

        await self._step(effect, gesture.text if isinstance(gesture, Text) else None)

    @asynccontextmanager
    async def attend(self, window, *, foreground):
        await self._step()
        self.attending += 1
        try:
            yield
        finally:
            self.attending -= 1

    def borrow(self, window):
        return nullcontext()

    async def shortcut(self, window, purpose):
        return parse_chord("ctrl+a")
