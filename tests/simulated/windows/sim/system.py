"""The functions of the system's libraries. Each has as many parameters as its declaration in the headers."""

import ctypes
import itertools
import queue
import threading

from PIL import Image

from pillion.input.geometry import Point, Rect
from pillion.selftest.fixture import SWATCH
from tests.simulated.windows.sim import messages
from tests.simulated.windows.sim.strict import demand, exported, thread
from tests.simulated.windows.sim.world import App, desktop, own_window

SCREEN = Rect(-200, 0, 1480, 900)
BORDER = 7
UNAWARE, PER_MONITOR = 0x6010, -4
_handles = itertools.count(0x500000, 4)


def _of(hwnd, name, otherwise=0):
    return getattr(desktop.windows.get(hwnd), name, otherwise)


def _fill(buffer, text):
    buffer.value = text
    return len(text)


def _place(out, rect):
    out.left, out.top, out.right, out.bottom = rect.x, rect.y, rect.right, rect.bottom
    return True


def _outer(window):
    rect, border = window.rect, BORDER * isinstance(window, App)
    return Rect(rect.x - border, rect.y, rect.width + 2 * border, rect.height + border)


def _as_seen(window, numbers):
    """A thread that has taken on the awareness of a stretched window is told what that window is."""
    return [round(number / window.top.stretch) if thread.awareness == UNAWARE else number for number in numbers]


def _failing(error):
    thread.error = error
    return 0


def _keep(thing):
    desktop.memory[handle := next(_handles)] = thing
    return handle


def _draw(image, origin, window):
    for rect, colour in ((window.rect, (240, 240, 240)), (window.swatch, SWATCH)):
        rect = rect.moved(-origin.x, -origin.y)
        image.paste(colour, (rect.x, rect.y, rect.right, rect.bottom))


def _paint(dc, origin, windows, stretch=1):
    bits, size = desktop.canvases[dc]
    image = Image.new("RGB", (size[0] * stretch, size[1] * stretch))
    for window in windows:
        _draw(image, origin, window)
    bits.raw = image.reduce(stretch).tobytes("raw", "BGRX")
    return True


def _clipboard():
    demand(desktop.board_open, "the clipboard is not open")
    return desktop.board


def _inject(event):
    desktop.injected.append(desktop.front.title)
    if event.type == 1:
        key, up = event.ki.wVk, event.ki.dwFlags & 2
        if desktop.passes_hooks(13, 0x100, (ctypes.c_uint32 * 6)(key, 0, 0x40 * up, 0, event.ki.dwExtraInfo)):
            (desktop.held.discard if up else desktop.held.add)(key)
            if not up:
                # Windows 11's Notepad reads such keys late, and repeats some: github.com/rustdesk/rustdesk/pull/15243.
                garbles = any(child.kind == "RichEditD2DPT" for child in desktop.front.children)
                demand(not (garbles and event.ki.dwFlags & 4), "Notepad garbles Unicode key events")
                desktop.front.type(chr(event.ki.wScan)) if event.ki.dwFlags & 4 else desktop.front.key(key)
    elif event.mi.dwFlags & 1 and desktop.passes_hooks(14, 0x200, (ctypes.c_int32 * 8)(*[0] * 6, event.mi.dwExtraInfo)):
        demand(event.mi.dwFlags & 0xC000 == 0xC000, "the move is not absolute on the whole desktop")
        x, y = event.mi.dx * SCREEN.width >> 16, event.mi.dy * SCREEN.height >> 16
        desktop.pointer = Point(SCREEN.x + x, SCREEN.y + y)
        if event.mi.dwFlags & 6:
            desktop.front.button(event.mi.dwFlags & 2, desktop.pointer)


def _at(point):
    seen = (window for window in desktop.stack if window.visible and not window.extended & 0x20)
    return next((window.hwnd for window in seen if window.rect.contains(Point(point.x, point.y))), 0)


# fmt: off
@exported("user32")
class Windows:
    def EnumWindows(procedure, data): return all(procedure(window.hwnd, data) for window in list(desktop.stack))
    def EnumChildWindows(hwnd, procedure, data):
        return all(procedure(c.hwnd, data) for c in _of(hwnd, "children", [])[:])
    def IsWindow(hwnd): return hwnd in desktop.windows
    def IsWindowVisible(hwnd): return _of(hwnd, "visible")
    def IsWindowEnabled(hwnd): return _of(hwnd, "enabled")
    def IsIconic(hwnd): return _of(hwnd, "minimized")
    def IsZoomed(hwnd): return False
    def IsHungAppWindow(hwnd): return False
    def GetClassNameW(hwnd, buffer, size): return _fill(buffer, _of(hwnd, "kind", ""))
    def RealGetWindowClassW(hwnd, buffer, size): return _fill(buffer, _of(hwnd, "kind", ""))
    def InternalGetWindowText(hwnd, buffer, size): return _fill(buffer, _of(hwnd, "title", ""))
    def GetWindowLongW(hwnd, index): return _of(hwnd, {-16: "style", -20: "extended"}[index])
    def SetWindowLongW(hwnd, index, value): setattr(desktop.windows[hwnd], {-20: "extended"}[index], value)
    def EnableWindow(hwnd, enable):
        desktop.windows[hwnd].enabled = enable
        enable or desktop.windows[hwnd].cancel_mode()
    def GetPropW(hwnd, name): return _of(hwnd, "props", {}).get(name)
    def SetPropW(hwnd, name, value): desktop.windows[hwnd].props[name] = value
    def RemovePropW(hwnd, name): return desktop.windows[hwnd].props.pop(name, 0)
    def GetAncestor(hwnd, kind): return hwnd and getattr(_of(hwnd, {1: "parent", 2: "top"}[kind]), "hwnd", 0)
    def GetWindow(hwnd, kind): return {3: 0, 4: _of(hwnd, "owner")}[kind]
    def GetDlgCtrlID(hwnd): return getattr(_of(hwnd, "widget"), "id", 0)
    def GetWindowRect(hwnd, out):
        return (window := desktop.windows.get(hwnd)) and _place(out, Rect(*_as_seen(window, _outer(window))))
    def GetForegroundWindow(): return desktop.front and desktop.front.hwnd
    def WindowFromPoint(point): return _at(point)
    def GetGUIThreadInfo(thread, info): return info.cbSize == 72
    def GetMenu(hwnd): return _of(hwnd, "menu")
    def GetMenuInfo(menu, info): return info.cbSize == 40
    def GetMenuItemCount(menu): return len(desktop.menus[menu])
    def GetMenuStringW(menu, at, buffer, size, flags):
        return flags == 0x400 and _fill(buffer, desktop.menus[menu][at][0])
    def GetSystemMetrics(index): return {0: 1280, 23: 0, **dict(zip(range(76, 80), SCREEN, strict=True))}[index]
    def GetDpiForWindow(hwnd): return 96
    def GetDpiForSystem(): return 96
    def SetProcessDpiAwarenessContext(context): return context == -4
    def GetWindowDpiAwarenessContext(hwnd): return PER_MONITOR if desktop.windows[hwnd].top.stretch == 1 else UNAWARE
    def SetThreadDpiAwarenessContext(context): thread.awareness = context
    def CreateWindowExW(extended, kind, title, style, x, y, w, h, parent, menu, module, data):
        return own_window(kind, style, extended).hwnd
    def DestroyWindow(hwnd): desktop.windows[hwnd].destroy()
    def SetWindowDisplayAffinity(hwnd, affinity): return affinity == 0x11
    def UpdateLayeredWindow(hwnd, dc, at, size, source, origin, key, blend, flags):
        desktop.windows[hwnd].rect = Rect(at.x, at.y, size.x, size.y)
    def GetDC(hwnd): return 1
    def ReleaseDC(hwnd, dc): return 1
    def OpenInputDesktop(flags, inherit, access): return not desktop.prompting
    def GetUserObjectInformationW(handle, index, buffer, size, needed): return _fill(buffer, "Default")
    def CloseDesktop(handle): return True

    def GetWindowThreadProcessId(hwnd, pid):
        if pid is not None:
            pid.value = _of(hwnd, "pid")
        return _of(hwnd, "pid")

    def GetMenuItemInfoW(menu, at, by_position, info):
        _, info.wID, info.hSubMenu = desktop.menus[menu][at]
        return by_position and info.cbSize == 80

    def ScreenToClient(hwnd, point):
        x, y = _as_seen(desktop.windows[hwnd], desktop.windows[hwnd].rect[:2])
        point.x, point.y = point.x - x, point.y - y

    def RealChildWindowFromPoint(hwnd, point):
        window = desktop.windows[hwnd]
        at = Point(window.rect.x + point.x, window.rect.y + point.y)
        return next((child.hwnd for child in window.children if child.rect.contains(at)), hwnd)

    def SetWindowPos(hwnd, after, x, y, width, height, flags):
        demand(flags & 0x10, "SetWindowPos would activate the window")
        window = desktop.windows[hwnd]
        window.visible |= bool(flags & 0x40)
        if not flags & 3:
            window.rect = Rect(x + BORDER, y, width - 2 * BORDER, height - BORDER)
        if not flags & 4 and isinstance(window, App):
            desktop.stack.remove(window)
            desktop.stack.insert(desktop.stack.index(desktop.windows[after]) + 1, window)

    def PrintWindow(hwnd, dc, flags):
        """A window is printed as it draws itself, before it is stretched."""
        window = desktop.windows[hwnd]
        return _paint(dc, _outer(window), [window] * (flags == 2 and not window.prints_black), window.stretch)


@exported("user32")
class Input:
    def GetMessageW(message, hwnd, first, last):
        return desktop.queues.setdefault(threading.get_native_id(), queue.SimpleQueue()).get() != 0x12
    def PostThreadMessageW(thread, message, w, l): desktop.queues.setdefault(thread, queue.SimpleQueue()).put(message)  # noqa: E741
    def DispatchMessageW(message): return 0
    def CallNextHookEx(hook, code, message, address): return 0
    def UnhookWindowsHookEx(hook): return bool(desktop.hooks.pop(hook))
    def SetWinEventHook(first, last, module, procedure, pid, thread, flags): return next(_handles)
    def UnhookWinEvent(hook): return True
    def GetLastInputInfo(info): return info.cbSize == 8
    def GetAsyncKeyState(key): return -0x8000 * (key in desktop.held)
    def GetKeyboardLayout(thread): return 0x409
    def MapVirtualKeyW(key, kind): return key
    def VkKeyScanExW(code, layout): return ord(chr(code).upper()) if chr(code).isascii() and chr(code).isalnum() else -1
    def GetCursorPos(point): point.x, point.y = desktop.pointer
    def SetCursorPos(x, y): desktop.pointer = Point(x, y)
    def AttachThreadInput(ours, theirs, attach): return True
    def SetFocus(hwnd): desktop.windows[hwnd].top.focus = desktop.windows[hwnd].widget

    def SetWindowsHookExW(kind, procedure, module, thread):
        demand(threading.get_native_id() in desktop.queues, "a low-level hook needs a thread that pumps messages")
        desktop.hooks[hook := next(_handles)] = kind, procedure
        return hook

    def SetForegroundWindow(hwnd):
        """The foreground lock: only for the process that sent the last input."""
        return desktop.last_input_ours and not desktop.activate(desktop.windows[hwnd])

    def SendInput(count, events, size):
        demand(size == 40, "INPUT has the wrong size")
        desktop.last_input_ours = True
        for event in events:
            if event.type or event.mi.dwFlags:
                _inject(event)
        return count

    def PostMessageW(hwnd, message, wparam, lparam):
        demand(isinstance(wparam, int) and isinstance(lparam, int), "a posted message can't carry a pointer")
        return hwnd in desktop.windows and not messages.handle(desktop.windows[hwnd], message, wparam, lparam)

    def SendMessageTimeoutW(hwnd, message, wparam, lparam, flags, patience, result):
        demand(hasattr(thread, "apartment"), "SendMessageTimeoutW would block the event loop")
        if hwnd not in desktop.windows:
            return _failing(1400)
        if desktop.windows[hwnd].top.hung and not desktop.thaw.wait(patience / 1000):
            return _failing(1460)
        result.value = int(messages.handle(desktop.windows[hwnd], message, wparam, lparam))
        return 1


@exported("user32")
class Clipboard:
    def CloseClipboard(): desktop.board_open = None
    def GetClipboardSequenceNumber(): return desktop.board_count
    def GetClipboardOwner(): return desktop.board_owner
    def GetClipboardData(kind): return _clipboard().get(kind)
    def SetClipboardData(kind, handle): return _clipboard().setdefault(kind, handle)
    def RegisterClipboardFormatW(name): return desktop.formats.setdefault(name, 0xC000 + len(desktop.formats))
    def EnumClipboardFormats(after): return dict(itertools.pairwise([0, *_clipboard()])).get(after)

    def OpenClipboard(hwnd):
        demand(hwnd, "with no owner, SetClipboardData fails")
        desktop.board_open = hwnd
        return True

    def EmptyClipboard():
        _clipboard().clear()
        desktop.board_owner, desktop.board_count = desktop.board_open, desktop.board_count + 1


@exported("kernel32")
class Kernel:
    def GetCurrentThreadId(): return threading.get_native_id()
    def GetModuleHandleW(name): return 1
    def GetCurrentProcess(): return 1
    def IsProcessInJob(process, job, answer): return setattr(answer, "value", desktop.in_job) or True
    def GetTickCount(): return 3_600_000
    def OpenProcess(access, inherit, pid): return pid
    def CloseHandle(handle): desktop.mutexes.discard(getattr(handle, "value", handle))
    def ProcessIdToSessionId(pid, session): return setattr(session, "value", desktop.session) or True
    def QueryFullProcessImageNameW(pid, flags, buffer, size): return _fill(buffer, desktop.processes[pid][0])
    def GetPackageFamilyName(pid, size, buffer): return 15700
    def GlobalAlloc(flags, size): return _keep(ctypes.create_string_buffer(size))
    def GlobalLock(handle): return ctypes.addressof(desktop.memory[handle])
    def GlobalSize(handle): return len(desktop.memory[handle])
    def GlobalUnlock(handle): return 0
    def LocalFree(memory): return 0

    def CreateMutexW(security, own, name):
        _failing(183 * bool(desktop.mutexes))
        desktop.mutexes.add(handle := -next(_handles) % (1 << 40))
        return handle


@exported("advapi32")
class Security:
    def OpenProcessToken(pid, access, token): return setattr(token, "value", pid) or True
    def ConvertSidToStringSidW(sid, text): return setattr(text, "value", ctypes.addressof(desktop.memory[sid])) or True

    def GetTokenInformation(token, kind, answer, size, needed):
        answer[0] = _keep(ctypes.create_unicode_buffer(f"S-1-16-{desktop.processes.get(token.value, (0, 0x2000))[1]}"))
        return kind == 25


@exported("gdi32")
class Drawing:
    def CreateCompatibleDC(dc): return next(_handles)
    def SelectObject(dc, bitmap): desktop.canvases[dc] = desktop.memory[bitmap]
    def DeleteDC(dc): del desktop.canvases[dc]
    def DeleteObject(bitmap): del desktop.memory[bitmap]
    def GdiFlush(): return True
    def BitBlt(dc, x, y, width, height, source, left, top, operation):
        return _paint(dc, Point(left, top), [window for window in reversed(desktop.stack) if isinstance(window, App)])

    def CreateDIBSection(dc, header, usage, bits, section, offset):
        demand((header.biSize, header.biBitCount) == (40, 32) and header.biHeight < 0, "not a top-down 32-bit bitmap")
        buffer = ctypes.create_string_buffer(-4 * header.biWidth * header.biHeight)
        bits.value = ctypes.addressof(buffer)
        return _keep((buffer, (header.biWidth, -header.biHeight)))


@exported("dwmapi")
class Compositor:
    def DwmGetWindowAttribute(hwnd, attribute, out, size):
        return hwnd not in desktop.windows or (attribute != 14 and not _place(out, {9: _of(hwnd, "rect")}[attribute]))


@exported("ole32")
class Apartments:
    def CoIncrementMTAUsage(cookie): return 0
    def CoInitializeEx(reserved, apartment): thread.apartment = apartment
    def CoUninitialize(): del thread.apartment


@exported("wtsapi32")
class Sessions:
    def WTSFreeMemory(address): del desktop.memory[address.value]

    def WTSQuerySessionInformationW(server, session, kind, answer, size):
        """A WTSINFOEXW, whose level is followed by padding, the session, its state and its flags."""
        info = (ctypes.c_int32 * 58)(1, 0, desktop.session, 0, not desktop.locked)
        answer.value = ctypes.addressof(info)
        desktop.memory[answer.value] = info
        return (session, kind) == (0xFFFFFFFF, 25)


@exported("shell32")
class Shell:
    def ShellExecuteExW(request):
        """The child joins this process's job, with which the MCP SDK's client kills its server's descendants."""
        desktop.started.append((request.lpFile, request.lpParameters, "dies with the job" if desktop.in_job else ""))
        return True


@exported("version")
class Versions:
    def GetFileVersionInfoSizeW(path, handle): return 0
