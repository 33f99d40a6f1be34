"""A window that draws nothing, and serves a button and a field through MSAA alone. Its title is its state."""

import ctypes

import comtypes.client

from pillion.backends.windows.win32.api import MSG, api
from pillion.selftest.fixture_windows import WNDCLASSW, WNDPROC, WS_OVERLAPPEDWINDOW, WS_VISIBLE, own

IAccessible = comtypes.client.GetModule("oleacc.dll").IAccessible
CHILDREN = {0: (0x0A, "Client"), 1: (0x2B, "Go"), 2: (0x2A, "City")}


class Server(comtypes.COMObject):
    _com_interfaces_ = (IAccessible,)
    presses, city = 0, "Oslo"

    def _get_accChildCount(self):
        return 2

    def IAccessible__get_accChild(self, this, child, found):
        return 1

    def _get_accRole(self, child):
        return CHILDREN[child.value][0]

    def _get_accName(self, child):
        return CHILDREN[child.value][1]

    def _get_accState(self, child):
        return 0

    def _get_accValue(self, child):
        return self.city if child.value == 2 else ""

    def _get_accDefaultAction(self, child):
        return "Press" if child.value == 1 else ""

    def accLocation(self, child):
        return 110, 110 + 40 * child.value, 100, 30

    def _set_accValue(self, child, value):
        self.city = value
        own.SetWindowTextW(hwnd, f"{self.presses} {self.city}")

    def accDoDefaultAction(self, child):
        self.presses += 1
        own.SetWindowTextW(hwnd, f"{self.presses} {self.city}")


@WNDPROC
def procedure(window, message, wparam, lparam):
    if message == 0x3D and lparam & 0xFFFFFFFF == 0xFFFFFFFC:
        return ctypes.WinDLL("oleacc").LresultFromObject(ctypes.byref(IAccessible._iid_), wparam, server)
    return own.DefWindowProcW(window, message, wparam, lparam)


server = Server().QueryInterface(IAccessible)
own.RegisterClassW(ctypes.byref(WNDCLASSW(0, procedure, hbrBackground=16, lpszClassName="Legacy")))
hwnd = api.CreateWindowExW(0, "Legacy", "Legacy", WS_OVERLAPPEDWINDOW | WS_VISIBLE, 100, 100, 300, 300, 0, 0, 0, 0)
while api.GetMessageW(ctypes.byref(message := MSG()), None, 0, 0) > 0:
    api.DispatchMessageW(ctypes.byref(message))
