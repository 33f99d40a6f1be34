"""The classic controls, read and operated by their own messages, which need neither the focus nor an active window."""

import ctypes
import re
from ctypes import byref
from dataclasses import dataclass, replace

from pillion.backends import model
from pillion.backends.windows.accessibility.element import MAX_NODES, Element, unsupported
from pillion.backends.windows.win32 import com, encoding, handles
from pillion.backends.windows.win32 import constants as c
from pillion.backends.windows.win32.api import api, text_from, whole_characters
from pillion.backends.windows.win32.handles import post, send
from pillion.contract.errors import Refused
from pillion.tree.node import Node, Role, State

_BUTTONS: dict[int, Role] = {
    **dict.fromkeys((c.BS_CHECKBOX, c.BS_AUTOCHECKBOX, c.BS_3STATE, c.BS_AUTO3STATE), "checkbox"),
    **dict.fromkeys((c.BS_RADIOBUTTON, c.BS_AUTORADIOBUTTON), "radio"),
}
_CHECKS: dict[int, State] = {1: "checked", 2: "mixed"}


@dataclass(frozen=True)
class Control(Element):
    hwnd: int

    def inspect(self) -> Node:
        if not api.IsWindowVisible(self.hwnd):
            raise com.stale()
        style = handles.style(self.hwnd)
        node = self._describe(style)
        node.bounds = handles.rectangle(self.hwnd)
        node.kind = handles.class_of(self.hwnd)
        # UI Automation gives the same number as a classic control's automation id.
        node.id = str(api.GetDlgCtrlID(self.hwnd) or "")
        if not api.IsWindowEnabled(self.hwnd):
            node.states |= {"disabled"}
        if style & (c.WS_VSCROLL | c.WS_HSCROLL) and node.role != "combo_box":
            node.actions = ("scroll",)
        return node

    def _describe(self, style: int) -> Node:
        return Node(self, "text", encoding.label(handles.text(self.hwnd).replace("\t", " ")))

    def _label(self) -> str:
        """By convention, the static text just before a control names it."""
        before = api.GetWindow(self.hwnd, c.GW_HWNDPREV)
        named = before and handles.class_of(before) == "Static" and api.IsWindowVisible(before)
        return encoding.label(handles.text(before)).rstrip(": ") if named else ""

    def _notify(self, code: int) -> None:
        # Posted, as the parent may open a dialog.
        post(handles.parent(self.hwnd), c.WM_COMMAND, encoding.pair(api.GetDlgCtrlID(self.hwnd), code), self.hwnd)

    def apply(self, operation: model.Operation) -> None:
        if not isinstance(operation, model.ScrollPages):
            raise unsupported()
        scroll(self.hwnd, operation.dx, operation.dy)


def scroll(hwnd: int, dx: float, dy: float) -> None:
    pages, message, bar = (dy, c.WM_VSCROLL, c.WS_VSCROLL) if dy else (dx, c.WM_HSCROLL, c.WS_HSCROLL)
    if not handles.style(hwnd) & bar:
        raise model.Unavailable("the element has no scroll bar")
    whole, part = divmod(abs(pages), 1)
    lines = max(1, round(part * handles.rectangle(hwnd).height / 16)) if part else 0
    # Each code for down, or right, follows the one for up.
    with model.after_sending():
        for code in [c.SB_PAGEUP] * int(whole) + [c.SB_LINEUP] * lines:
            send(hwnd, message, code + (pages > 0))
        send(hwnd, message, c.SB_ENDSCROLL)


class Edit(Control):
    def _raw(self) -> str:
        """The text as the control counts it: a rich edit's line ends are one unit long."""
        text = handles.text(self.hwnd)
        return text.replace("\r\n", "\r") if re.search("(?i)richedit(?!$)", handles.class_of(self.hwnd)) else text

    def _describe(self, style: int) -> Node:
        node = Node(self, "text_area" if style & c.ES_MULTILINE else "text_field", self._label())
        node.states = frozenset({"readonly" if style & c.ES_READONLY else "editable"})
        if style & c.ES_PASSWORD:
            return replace(node, states=node.states | {"secure"})
        raw, start, end = self._raw(), ctypes.c_uint32(), ctypes.c_uint32()
        send(self.hwnd, c.EM_GETSEL, byref(start), byref(end))
        selection = encoding.to_points(raw, start.value), encoding.to_points(raw, end.value)
        return replace(node, value=encoding.with_lf(raw), selection=selection)

    def apply(self, operation: model.Operation) -> None:
        match operation:
            case model.SetValue() | model.InsertText() if handles.style(self.hwnd) & c.ES_READONLY:
                raise Refused("disabled", "the field is read-only")
            case model.SetValue(_, value):
                # WM_SETTEXT would not tell the app of the change, nor could it be undone.
                send(self.hwnd, c.EM_SETSEL, 0, -1)
                with model.after_sending():
                    self._insert(value if isinstance(value, str) else f"{value:.15g}")
            case model.InsertText(_, text):
                self._insert(text)
            case model.SelectText(_, start, end):
                raw = self._raw()
                send(self.hwnd, c.EM_SETSEL, encoding.to_units(raw, start), encoding.to_units(raw, end))
                with model.after_sending():
                    send(self.hwnd, c.EM_SCROLLCARET)
            case _:
                super().apply(operation)

    def _insert(self, text: str) -> None:
        send(self.hwnd, c.EM_REPLACESEL, True, encoding.with_lf(text).replace("\n", "\r\n"))


class Button(Control):
    def _describe(self, style: int) -> Node:
        role = _BUTTONS.get(style & c.BS_TYPEMASK, "button")
        state = _CHECKS.get(send(self.hwnd, c.BM_GETCHECK)) if role != "button" else None
        node = Node(self, role, encoding.label(handles.text(self.hwnd)), states=frozenset([state] if state else []))
        node.is_default = style & c.BS_TYPEMASK == c.BS_DEFPUSHBUTTON
        return node

    def apply(self, operation: model.Operation) -> None:
        if not isinstance(operation, model.Press):
            raise unsupported()
        kind = handles.style(self.hwnd) & c.BS_TYPEMASK
        if kind == c.BS_AUTORADIOBUTTON:
            # Only a click clears the rest of its group.
            post(self.hwnd, c.BM_CLICK)
            return
        # BM_CLICK would take the focus, and may be lost in a dialog that is not active.
        if states := {c.BS_AUTOCHECKBOX: 2, c.BS_AUTO3STATE: 3}.get(kind):
            send(self.hwnd, c.BM_SETCHECK, (send(self.hwnd, c.BM_GETCHECK) + 1) % states)
        with model.after_sending(bool(states)):
            self._notify(c.BN_CLICKED)


class Trackbar(Control):
    def _describe(self, style: int) -> Node:
        limits = send(self.hwnd, c.TBM_GETRANGEMIN), send(self.hwnd, c.TBM_GETRANGEMAX)
        return Node(self, "slider", self._label(), str(send(self.hwnd, c.TBM_GETPOS)), limits=limits)

    def apply(self, operation: model.Operation) -> None:
        if not isinstance(operation, model.SetValue):
            raise unsupported()
        value = round(float(operation.value))
        least, most = send(self.hwnd, c.TBM_GETRANGEMIN), send(self.hwnd, c.TBM_GETRANGEMAX)
        if not least <= value <= most:
            raise Refused("invalid_argument", f"the slider goes from {least} to {most}")
        send(self.hwnd, c.TBM_SETPOS, True, value)
        message = c.WM_VSCROLL if handles.style(self.hwnd) & c.TBS_VERT else c.WM_HSCROLL
        with model.after_sending():
            for code in (c.TB_THUMBTRACK, c.TB_THUMBPOSITION, c.TB_ENDTRACK):
                post(handles.parent(self.hwnd), message, encoding.pair(code, value), self.hwnd)


class DropDown(Control):
    def option(self, index: int) -> str | None:
        if index < 0 or (length := send(self.hwnd, c.CB_GETLBTEXTLEN, index)) < 0:
            return None
        # The message takes no capacity, and the option may change between the two.
        buffer = ctypes.create_unicode_buffer(length + 4096)
        send(self.hwnd, c.CB_GETLBTEXT, index, buffer)
        return whole_characters(buffer.value)

    def _describe(self, style: int) -> Node:
        return Node(self, "combo_box", self._label(), self.option(send(self.hwnd, c.CB_GETCURSEL)) or "")

    def entries(self) -> list[Node]:
        count = min(send(self.hwnd, c.CB_GETCOUNT), MAX_NODES)
        return [Node((self, index), "option", self.option(index) or "") for index in range(count)]

    def apply(self, operation: model.Operation) -> None:
        if not (isinstance(operation, model.Choose) and isinstance(operation.entry.ref, tuple)):
            raise unsupported()
        send(self.hwnd, c.CB_SETCURSEL, operation.entry.ref[1])
        with model.after_sending():
            self._notify(c.CBN_SELENDOK)
            self._notify(c.CBN_SELCHANGE)


def control(hwnd: int) -> Control | None:
    """None for a window that is no classic control, or that draws itself and so may keep its state elsewhere."""
    kind, style = handles.class_of(hwnd).lower(), handles.style(hwnd)
    if re.match(r"(windowsforms10\.)?(edit\b|richedit)", kind) or text_from(api.RealGetWindowClassW, hwnd) == "Edit":
        return Edit(hwnd)
    if kind == "button" and style & c.BS_TYPEMASK not in (c.BS_GROUPBOX, c.BS_OWNERDRAW):
        return Button(hwnd)
    if kind == "combobox" and style & c.CBS_DROPDOWNLIST == c.CBS_DROPDOWNLIST:
        drawn = style & (c.CBS_OWNERDRAWFIXED | c.CBS_OWNERDRAWVARIABLE)
        return DropDown(hwnd) if style & c.CBS_HASSTRINGS or not drawn else None
    return Trackbar(hwnd) if kind == "msctls_trackbar32" else None
