"""How windows answer messages."""

import ctypes

from pillion.input.geometry import Point
from tests.simulated.windows.sim.strict import demand


def _units(text):
    return len(text.replace("\n", "\r\n").encode("utf-16-le")) // 2


def _points(text, units):
    found = next((at for at in range(len(text) + 1) if _units(text[:at]) >= units), len(text))
    demand(units >= _units(text) or _units(text[:found]) == units, "the offset splits a character or a line end")
    return found


def _edit(app, widget, message, wparam, lparam):
    match message:
        case 0xB0:
            wparam.value, lparam.value = (_units(widget.text[:at]) for at in widget.selection)
        case 0xB1:
            widget.selection = _points(widget.text, wparam), _points(widget.text, lparam & 0xFFFFFFFF)
        case 0xC2:
            demand("\n" not in lparam.replace("\r\n", ""), "an edit control's lines end in CR LF")
            widget.insert(lparam.replace("\r\n", "\n"))
        case 0x302:
            app.paste(widget)
        case 0x115:
            widget.number = max(0, widget.number + {0: -1, 1: 1, 2: -6, 3: 6, 8: 0}[wparam])
        case _:
            demand(message == 0xB7, f"an edit control was sent {message:#x}")


def handle(window, message, wparam, lparam):
    app, widget = window.top, window.widget
    deaf = app.framework in ("WPF", "Chromium", "XAML")
    shown = (widget.text.replace("\n", "\r\n") if widget.kind == "Edit" else widget.name) if widget else ""
    match message:
        case 0x0 | 0x101 | 0x114 | 0x117 | 0x200:
            pass
        case 0xD | 0xE:
            demand(not widget.secure, "a password was asked for")
            if message == 0xD:
                lparam.value = shown
            return _units(shown)
        case 0x84:
            return 2 if ctypes.c_int16(lparam >> 16).value * app.stretch < app.rect.y + 28 else 1
        case 0x100 | 0x102 | 0x201 | 0x202 | 0x20A if deaf:
            demand(False, f"{app.framework} silently ignores {message:#x}")
        case 0x100:
            app.key(wparam, widget)
        case 0x102:
            demand(wparam <= 0xFFFF, "WM_CHAR carries one UTF-16 unit")
            app.type(chr(wparam), widget)
        case 0x201 | 0x202:
            x, y = (ctypes.c_int16(half).value * app.stretch for half in (lparam, lparam >> 16))
            app.button(message == 0x201, Point(window.rect.x + x, window.rect.y + y))
        case 0x111 if lparam:
            pressed = next(control.widget for control in app.children if control.hwnd == lparam)
            demand(wparam == pressed.id & 0xFFFF, "WM_COMMAND has the wrong control id")
            pressed.action and pressed.action()
        case 0x111:
            demand(wparam == 7, "no menu item has that command")
            app.add("marks")
        case 0x112:
            demand(wparam == 0xF060, "only SC_CLOSE is expected")
            app.destroy()
        case 0xF0 | 0x400:
            return widget.number
        case 0xF1 | 0x405:
            widget.number = wparam if message == 0xF1 else lparam
        case 0x401 | 0x402:
            return 100 * (message == 0x402)
        case _:
            demand(widget and widget.kind == "Edit", f"{window.kind} was sent {message:#x}")
            _edit(app, widget, message, wparam, lparam)
    return 0
