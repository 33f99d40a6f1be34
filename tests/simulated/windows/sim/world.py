"""The desktop: windows, widgets, the person, and apps in several frameworks."""

import ctypes
import itertools
import os
import threading
from dataclasses import dataclass, field

from pillion.input.geometry import Point, Rect
from pillion.selftest.fixture import SECRET, State

_numbers = itertools.count(0x10010, 2)
CLASSES = {
    "Win32": "PillionFixture",
    "Qt": "Qt680QWindowIcon",
    "WPF": "HwndWrapper[app;;1]",
    "Chromium": "Chrome_WidgetWin_1",
    "XAML": "WinUIDesktopWin32WindowClass",
}
_CLASSIC = {"Edit": "Edit", "Button": "Button", "CheckBox": "Button", "Slider": "msctls_trackbar32", "Text": "Static"}


class Desktop:
    def reset(self):
        self.windows, self.stack, self.menus, self.processes = {}, [], {}, {}
        self.front, self.pointer, self.locked, self.session = None, Point(700, 500), False, 1
        self.activations, self.injected, self.held, self.hooks = [], [], set(), {}
        self.board, self.board_owner, self.board_open, self.formats, self.memory = {}, 0, None, {}, {}
        self.board_count = 0
        self.queues, self.mutexes, self.canvases = {}, set(), {}
        self.last_input_ours = self.prompting = False
        self.in_job, self.started, self.requests = False, [], []
        self.thaw = threading.Event()

    def activate(self, window):
        if window is not self.front:
            self.front = window
            self.activations.append(window.title)
            self.stack.remove(window)
            self.stack.insert(0, window)

    def passes_hooks(self, kind, message, event):
        procedures = [procedure for hooked, procedure in list(self.hooks.values()) if hooked == kind]
        return not any(procedure(0, message, ctypes.addressof(event)) for procedure in procedures)

    def person_presses(self, key, character="", release=True):
        for up in (False, True)[: 1 + release]:
            # A KBDLLHOOKSTRUCT.
            if self.passes_hooks(13, 0x100 + up, (ctypes.c_uint32 * 6)(key, 0, 0x80 * up)):
                (self.held.discard if up else self.held.add)(key)
                self.last_input_ours = False
                if character and not up:
                    self.front.type(character)

    def person_clicks(self, at):
        if self.passes_hooks(14, 0x201, (ctypes.c_int32 * 8)(*at)):
            self.activate(next(window for window in self.stack if window.rect.contains(at)))


desktop = Desktop()


@dataclass(eq=False)
class Widget:
    kind: str
    name: str
    rect: Rect
    action: object = None
    text: str = ""
    selection: tuple = (0, 0)
    number: float = 0
    enabled: bool = True
    secure: bool = False
    expanded: bool = False
    offscreen: bool = False
    gone: bool = False
    properties: dict = field(default_factory=dict)
    """Further properties of UI Automation, such as its class name."""
    patterns: set | None = None
    echo: str | None = None
    children: list = field(default_factory=list)
    hwnd: int = 0
    id: int = field(default_factory=lambda: next(_numbers))

    @property
    def multiline(self):
        return self.rect.height > 80

    def insert(self, text):
        start, end = self.selection
        self.text = self.text[:start] + text + self.text[end:]
        self.selection = (start + len(text),) * 2

    def walk(self):
        yield self
        for child in self.children:
            yield from child.walk()


class Handle:
    """Anything with an HWND."""

    def __init__(self, kind, rect, pid, style=0, extended=0, parent=None, widget=None):
        self.kind, self.rect, self.pid, self.style, self.extended = kind, rect, pid, style, extended
        self.parent, self.widget, self.title, self.owner, self.menu = parent, widget, "", 0, 0
        self.hwnd, self.enabled, self.visible, self.props, self.children = next(_numbers), True, True, {}, []
        self.hung = self.minimized = self.prints_black = False
        self.stretch = 1
        """How much Windows enlarges an app that knows nothing of the display's scale."""
        desktop.windows[self.hwnd] = self
        desktop.stack.insert(0, self) if parent is None else parent.children.append(self)

    @property
    def top(self):
        return self.parent or self

    def destroy(self):
        for child in list(self.children):
            child.destroy()
        del desktop.windows[self.hwnd]
        (self.parent.children if self.parent else desktop.stack).remove(self)


class App(Handle):
    """The fixture app. Its window has the 7 invisible pixels of border that Windows 10 gives."""

    def __init__(self, framework="Win32", title="Fixture", rect=Rect(100, 100, 480, 480), integrity=0x2000):  # noqa: B008
        # Beyond any real pid, so that the policy can't take it for this process's parent.
        super().__init__(CLASSES[framework], rect, (1 << 23) + next(_numbers), style=0xCF0000)
        desktop.processes[self.pid] = rf"C:\Apps\{title}.exe", integrity
        self.framework, self.title, self.focus, self.pressed_at = framework, title, None, None
        self.counts, self.half, self.provider_hangs = (
            dict.fromkeys(("count", "twins", "marks", "clicks", "drags"), 0),
            "",
            False,
        )

        def row(y, height=24, x=10, width=400):
            return Rect(rect.x + x, rect.y + y, width, height)

        mark = Widget("MenuItem", "Mark", row(50, width=80), lambda: self.add("marks"))
        mark.properties["AcceleratorKey"] = "Ctrl+M"
        self.actions = Widget("MenuItem", "Actions", row(28, 20, width=60), children=[mark])
        widgets = [
            Widget("Edit", "Name", row(60)),
            Widget("Edit", "Password", row(90), text=SECRET, secure=True),
            Widget("Edit", "Notes", row(120, 100)),
            Widget("CheckBox", "Subscribe", row(230)),
            Widget("Slider", "Volume", row(260)),
            Widget("Button", "Count", row(290, width=70), self.count),
            Widget("Button", "Twin", row(290, x=90, width=70), lambda: self.add("twins")),
            Widget("Button", "Twin", row(290, x=170, width=70), lambda: self.add("twins")),
            Widget("Button", "Locked", row(290, x=250, width=70), enabled=False),
            Widget("Button", "Vanish", row(290, x=330, width=70), self.vanish),
            Widget("Text", "Pressed 0 times", row(320)),
        ]
        self.named, self.swatch = {widget.name: widget for widget in widgets}, row(360, 70, width=200)
        self.root = Widget("Window", title, rect, hwnd=self.hwnd, children=[Widget("TitleBar", "", row(0)), *widgets])
        self.root.children.insert(1, Widget("MenuBar", "Application", row(28, 20), children=[self.actions]))
        if framework == "Win32":
            self.menu = next(_numbers)
            desktop.menus |= {self.menu: [("&Actions", 0, self.menu + 1)], self.menu + 1: [("&Mark\tCtrl+M", 7, 0)]}
            for widget in widgets:
                style = 0x200004 * widget.multiline | 0x20 * widget.secure | 3 * (widget.kind == "CheckBox")
                control = Handle(_CLASSIC[widget.kind], widget.rect, self.pid, style, parent=self, widget=widget)
                widget.hwnd, control.enabled = control.hwnd, widget.enabled

    def state(self):
        notes, named = self.named["Notes"], self.named
        subscribed, volume = bool(named["Subscribe"].number), named["Volume"].number
        return State(named["Name"].text, notes.text, notes.number, subscribed, volume, **self.counts)

    def add(self, counter):
        self.counts[counter] += 1

    def count(self):
        self.add("count")
        self.named["Pressed 0 times"].name = f"Pressed {self.counts['count']} times"

    def vanish(self):
        self.root.children.remove(widget := self.named["Vanish"])
        widget.gone = True
        if widget.hwnd:
            desktop.windows[widget.hwnd].destroy()

    def cancel_mode(self):
        """Disabling a window sends it WM_CANCELMODE, on which Chromium closes its menus.

        Source: HWNDMessageHandler::OnCancelMode and MenuHost::OnMouseCaptureLost, in Chromium.
        """
        for menu in [window for window in desktop.stack if window.owner == self.hwnd and self.framework == "Chromium"]:
            menu.destroy()
            for item in menu.root.children:
                item.gone = True

    def operated(self):
        """Newer frameworks activate themselves when a pattern is used, unless each is kept from it in its own way."""
        free = {"WPF": not self.extended & 0x8000000, "Chromium": self.enabled, "XAML": self.enabled}
        if free.get(self.framework):
            desktop.activate(self)

    def type(self, character, widget=None):
        widget = widget or self.focus or self.named["Name"]
        if "\ud800" <= character < "\udc00":
            self.half = character
            return
        if character == "\b" and widget.selection[0] == widget.selection[1]:
            widget.selection = max(widget.selection[0] - 1, 0), widget.selection[1]
        text, self.half = (self.half + character).encode("utf-16", "surrogatepass").decode("utf-16"), ""
        widget.insert({"\b": "", "\r": "\n"}.get(text, text))

    def key(self, key, widget=None):
        widget = widget or self.focus or self.named["Name"]
        if key == 0x56 and 0x11 in desktop.held:
            self.paste(widget)
        elif key in (0x08, 0x0D) or 0x41 <= key <= 0x5A:
            self.type(chr(key).lower(), widget)

    def copy(self, text):
        desktop.memory[handle := next(_numbers)] = ctypes.create_string_buffer(f"{text}\0".encode("utf-16-le")[:-1])
        desktop.board, desktop.board_owner, desktop.board_count = {13: handle}, self.hwnd, desktop.board_count + 1

    def paste(self, widget):
        widget.insert(desktop.memory[desktop.board[13]].raw.decode("utf-16-le").rstrip("\0").replace("\r\n", "\n"))

    def button(self, down, at):
        if down:
            self.pressed_at = at
            self.focus = next((w for w in self.named.values() if w.kind == "Edit" and w.rect.contains(at)), self.focus)
        elif self.swatch.contains(self.pressed_at):
            self.add("clicks" if abs(at.x - self.pressed_at.x) <= 10 else "drags")


def popup_menu(app, *items):
    menu = Handle(app.kind, Rect(120, 150, 100, 100), app.pid, 0x80000000, 0x80)
    menu.swatch = menu.rect
    menu.owner, menu.root = app.hwnd, Widget("Menu", "Context", menu.rect, children=list(items))
    return menu


def own_window(kind, style, extended):
    window = Handle(kind, Rect(0, 0, 1, 1), os.getpid(), style, extended)
    window.visible = False
    return window
