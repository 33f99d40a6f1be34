"""A desktop in memory, with one window of small widgets. Tests judge by its `events`, and by the widgets' state."""

import itertools
from contextlib import nullcontext
from dataclasses import replace

from PIL import Image

from pillion.backends import model
from pillion.backends.model import App, Unavailable, Window
from pillion.backends.protocols import Accessibility, Backend, Cover, Picture
from pillion.contract.errors import Refused
from pillion.input.geometry import Rect
from pillion.input.gestures import Click, Hover, Keys, Text
from pillion.input.keys import parse_chord
from pillion.runtime.runtime import Runtime
from pillion.settings import Settings
from pillion.tree.node import Node
from tests.unit.runtime.scripted import run_with_simulated_clock

_refs = itertools.count(1)


class Widget:
    """Takes the focus and clicks. `has_action` says whether it can be pressed and set without the pointer or keys."""

    def __init__(self, role, name="", *children, states=(), on_click=None, has_action=True, **facts):
        self.role, self.name, self.children = role, name, list(children)
        self.states, self.facts = set(states), facts
        self.on_click, self.has_action = on_click, has_action
        self.ref = next(_refs)
        self.value = None
        self.is_shown = self.is_focusable = True
        self.app = self.bounds = None

    def walk(self):
        if self.is_shown:
            yield self
            for child in self.children:
                yield from child.walk()

    def node(self):
        states = self.states | ({"focused"} if self.app.focus is self else set())
        return Node(self.ref, self.role, self.name, self.value, frozenset(states), bounds=self.bounds, **self.facts)

    def click(self):
        if self.on_click:
            self.on_click()

    def key(self, chord):
        pass

    def type(self, text):
        pass

    def blur(self):
        pass

    def set(self, value):
        raise Unavailable("it has no value")


class Check(Widget):
    def __init__(self, name, *, role="checkbox", is_stuck=False, **options):
        super().__init__(role, name, **options)
        self.is_stuck = is_stuck

    def click(self):
        if not self.is_stuck:
            self.states ^= {"checked"}


class Field(Widget):
    """The app takes its text as `stored` only when it is left, after `formats` has had its say."""

    def __init__(self, name, value="", *, role="text_field", formats=lambda text: text, states=(), **options):
        super().__init__(role, name, states={"editable", *states}, **options)
        self.value = self.stored = value
        self.selection = (len(value),) * 2
        self.formats = formats
        self.ignores_setting = False

    def node(self):
        return replace(super().node(), selection=self.selection)

    def key(self, chord):
        if chord == "ctrl+a":
            self.selection = 0, len(self.value)
        elif chord in ("BackSpace", "Delete"):
            self.type("")
        elif chord == "Return":
            self.blur()

    def type(self, text):
        start, end = self.selection
        self.value = self.value[:start] + text + self.value[end:]
        self.selection = (start + len(text),) * 2

    def set(self, value):
        if not self.ignores_setting:
            self.selection = 0, len(self.value)
            self.type(f"{value:g}" if isinstance(value, float) else value)

    def blur(self):
        self.value = self.stored = self.formats(self.value)


class Stepper(Widget):
    """A number that takes only the arrow keys."""

    def __init__(self, name, number, step=1, role="spin_button", **options):
        super().__init__(role, name, **options)
        self.value, self.step = str(number), step

    def key(self, chord):
        self.value = str(int(self.value) + self.step * {"Up": 1, "Down": -1}.get(chord, 0))


class Opener(Widget):
    """Shows its `popup` on a click, and hides it on Escape or once an entry is clicked."""

    def __init__(self, role, name, entries, entry_role, **options):
        super().__init__(role, name, states={"collapsed"}, has_popup=True, **options)
        self.value = "" if role == "combo_box" else None
        self.chosen = []
        self.popup = Widget("list", "", *(self._entry(entry_role, entry) for entry in entries))
        self.popup.is_shown = False

    def _entry(self, role, name):
        def choose():
            self.chosen.append(name)
            self.value = None if self.value is None else name
            self.show(False)

        entry = Widget(role, name, on_click=choose)
        entry.is_focusable = False
        return entry

    def show(self, is_open):
        self.popup.is_shown = is_open
        self.states = {"expanded" if is_open else "collapsed"}

    def click(self):
        self.show(not self.popup.is_shown)

    def key(self, chord):
        if chord == "Escape":
            self.show(False)


class Cell(Widget):
    """F2 opens an editor if it is editable. Without one, Delete destroys it, and Return opens it."""

    def __init__(self, name, *, is_editable):
        super().__init__("cell", name)
        self.is_editable = is_editable

    def key(self, chord):
        if chord == "F2" and self.is_editable:
            editor = Field("", self.name, formats=self._take)
            self.children = [editor]
            self.app.place(editor, self.bounds)
            self.app.focus = editor
        elif chord in ("Delete", "BackSpace", "Return"):
            self.app.events.append(("harm", self.name))

    def _take(self, text):
        self.name, self.children = text, []
        self.app.focus = self
        return text


class Branch(Widget):
    """Its own action and a click only select it. The arrow keys open and close it."""

    def __init__(self, name):
        super().__init__("tree_item", name, states={"collapsed"})

    def key(self, chord):
        self.states = {"Right": {"expanded"}, "Left": {"collapsed"}}.get(chord, self.states)


def page(*children, name="Page"):
    return Widget("document", name, *children, url="http://127.0.0.1/")


class Memory(Accessibility):
    """Each widget has a row of the window. `cover` lies over all but itself and what is in it."""

    def __init__(self, *widgets, app="Form", toolkit="", routes=("targeted",), words=None):
        self.root = Widget("window", "Form", *widgets)
        self.frame = Window(1, App(app, app.lower(), pid=999_999), "Form", Rect(0, 0, 200, 2000))
        self.events, self.offered = [], routes
        self.focus = self.cover_widget = None
        self.is_open, self.is_silent, self.closes = True, False, True
        self._toolkit, self._words, self._rows = toolkit, words or {}, itertools.count()
        self.place(self.root)

    def place(self, widget, bounds=None):
        widget.app, widget.bounds = self, bounds or Rect(0, 20 * next(self._rows), 200, 20)
        for child in widget.children:
            self.place(child)

    def call(self, tool, **arguments):
        return self.calls((tool, arguments))[0]

    def calls(self, *steps):
        """Makes the calls in one session, and gives their results."""
        backend = Backend(
            "memory",
            self,
            self,
            self,
            accessibility=self,
            blur=self.blur,
            toolkit=lambda window: self._toolkit,
            translations=lambda window, english: frozenset(self._words.get(english, ())),
        )

        async def main():
            async with Runtime(Settings(ocr=False, screenshots="never"), lambda: nullcontext(backend)) as runtime:
                client = runtime.connect()
                return [await client.call(tool, {"window_id": 1} | arguments) for tool, arguments in steps]

        return run_with_simulated_clock(main())

    def did(self, kind):
        return [what for event, what in self.events if event == kind]

    def _widget(self, ref):
        if self.is_silent:
            raise Refused("app_not_responding", "the app does not answer")
        for widget in self.root.walk():
            if widget.ref == ref:
                return widget
        raise Refused("stale_element", "it has gone")

    def _tree(self, widget):
        return replace(widget.node(), children=[self._tree(child) for child in widget.children if child.is_shown])

    def _focus(self, widget):
        if widget.is_focusable and widget is not self.focus:
            left, self.focus = self.focus, widget
            if left:
                left.blur()

    def _click(self, widget):
        self.events.append(("click", widget.name))
        widget.click()

    async def all(self):
        return [self.frame] if self.is_open else []

    async def close(self, window):
        self.is_open = not self.closes

    async def set_frame(self, window, frame):
        self.frame = replace(self.frame, bounds=frame._replace(width=max(frame.width, 100)))

    async def window(self, window):
        return Picture(Image.new("RGB", (8, 8)), window.bounds)

    async def read(self, window, *, whole=False, seeking=None):
        return self._tree(self._widget(self.root.ref))

    async def inspect(self, window, ref):
        return self._widget(ref).node()

    async def entries(self, window, parent):
        bars = [widget for widget in self.root.children if widget.role == "menu_bar"]
        holders = [self._widget(parent.ref)] if parent else bars
        return [child.node() for holder in holders for child in holder.children]

    async def cell(self, window, row, column):
        return None

    async def cover(self, window, node, at, *, exact):
        if self.cover_widget and node.ref not in [widget.ref for widget in self.cover_widget.walk()]:
            return Cover(self.cover_widget.node())
        return None

    async def apply(self, window, operation):
        widget = self._widget(operation.node.ref)
        match operation:
            case model.Focus() if widget.is_focusable:
                self._focus(widget)
            case model.SelectText(_, start, end):
                widget.selection = start, end
            case _ if not widget.has_action:
                raise Unavailable("it has no such action")
            case model.Press():
                self.events.append(("action", widget.name))
                self._click(widget)
            case model.Perform():
                self.events.append(("action", widget.name))
            case model.SetValue(_, value):
                widget.set(value)
            case model.InsertText(_, text):
                widget.type(text)
            case _:
                raise Unavailable("it has no such action")

    async def routes(self, window, gesture):
        return self.offered

    async def send(self, window, gesture, route):
        match gesture:
            case Click(at):
                widget = [widget for widget in self.root.walk() if widget.bounds.contains(at)][-1]
                self._focus(widget)
                self._click(widget)
            case Text(text):
                self.events.append(("text", text))
                (self.focus or self.root).type(text)
            case Keys(chord):
                self.events.append(("key", str(chord)))
                (self.focus or self.root).key(str(chord))
            case Hover():
                pass
            case _:
                self.events.append((type(gesture).__name__.lower(), gesture))

    async def blur(self, window):
        self.focus.blur()

    def attend(self, window, *, foreground):
        return nullcontext()

    async def shortcut(self, window, purpose):
        return parse_chord("ctrl+a" if purpose == "select_all" else "ctrl+v")
