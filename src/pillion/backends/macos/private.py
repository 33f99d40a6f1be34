"""Every undocumented call. Each is looked up when it is first needed, and one that is missing is `Unavailable`.

Without                                      What happens
_AXUIElementGetWindow                        Windows are matched by their frames
_AXUIElementGetActualPid                     A panel's name field can't be set
_AXUIElementCreateWithRemoteToken            Some windows on another Space have no tree
CGEventSetWindowLocation                     Background pointer input is refused
SLEventPostToPid                             Background input to Chromium, Electron and Catalyst is refused
SLPSPostEventRecordTo                        Nothing is borrowed
GetProcessForPID, which is deprecated        SLSGetWindowOwner and SLSGetConnectionPSN take its place
responsibility_get_pid_responsible_for_pid   The holder of the grants is inferred from the parent processes
"""

import ctypes
import functools
import struct
from typing import Any

import objc

from pillion.backends.macos.frameworks import AppKit
from pillion.backends.model import Unavailable
from pillion.input.geometry import Point

# Undocumented fields of a CGEvent.
WINDOW_FIELD = 51
GESTURE_FIELD = 58

_SERVICES = "/System/Library/Frameworks/ApplicationServices.framework/ApplicationServices"
_SKYLIGHT = "/System/Library/PrivateFrameworks/SkyLight.framework/SkyLight"
_SYSTEM = "/usr/lib/libSystem.B.dylib"
_RECORD_BYTES = 0xF8


class _Point(ctypes.Structure):
    _fields_ = (("x", ctypes.c_double), ("y", ctypes.c_double))


_CALLS: dict[str, tuple[str, Any, list[Any]]] = {
    "_AXUIElementGetWindow": (_SERVICES, ctypes.c_int32, [ctypes.c_void_p, ctypes.c_void_p]),
    "_AXUIElementGetActualPid": (_SERVICES, ctypes.c_int32, [ctypes.c_void_p, ctypes.c_void_p]),
    "_AXUIElementCreateWithRemoteToken": (_SERVICES, ctypes.c_void_p, [ctypes.c_void_p]),
    "CFRelease": (_SERVICES, None, [ctypes.c_void_p]),
    "responsibility_get_pid_responsible_for_pid": (_SYSTEM, ctypes.c_int32, [ctypes.c_int32]),
    "SLSMainConnectionID": (_SKYLIGHT, ctypes.c_int32, []),
    "SLSGetWindowOwner": (_SKYLIGHT, ctypes.c_int32, [ctypes.c_int32, ctypes.c_uint32, ctypes.c_void_p]),
    "SLSGetConnectionPSN": (_SKYLIGHT, ctypes.c_int32, [ctypes.c_int32, ctypes.c_void_p]),
    "CGEventSetWindowLocation": (_SERVICES, None, [ctypes.c_void_p, _Point]),
    "GetProcessForPID": (_SERVICES, ctypes.c_int32, [ctypes.c_int32, ctypes.c_void_p]),
    "SLEventPostToPid": (_SKYLIGHT, None, [ctypes.c_int32, ctypes.c_void_p]),
    "SLPSPostEventRecordTo": (_SKYLIGHT, ctypes.c_int32, [ctypes.c_void_p, ctypes.c_void_p]),
}


@functools.cache
def _function(name: str) -> Any:
    library, returns, arguments = _CALLS[name]
    try:
        function = getattr(ctypes.CDLL(library), name)
    except (OSError, AttributeError):
        raise Unavailable(f"this version of macOS lacks {name}") from None
    function.restype, function.argtypes = returns, arguments
    return function


def require(*names: str) -> None:
    """Raises `Unavailable` for a missing call before a gesture begins, and not halfway through it."""
    for name in names:
        _function(name)


def window_id(element: Any) -> int | None:
    """The CGWindowID of an accessibility window."""
    found = (ctypes.c_uint32 * 1)()
    error = _function("_AXUIElementGetWindow")(objc.pyobjc_id(element), found)
    return None if error else found[0] or None


def serving_pid(element: Any) -> int | None:
    """The process that draws the element. For a part of an Open or Save panel, that is not its window's."""
    found = (ctypes.c_int32 * 1)()
    error = _function("_AXUIElementGetActualPid")(objc.pyobjc_id(element), found)
    return None if error else found[0] or None


def set_window_location(event: Any, at: Point) -> None:
    _function("CGEventSetWindowLocation")(objc.pyobjc_id(event), _Point(*at))


def post_through_skylight(pid: int, event: Any) -> None:
    _function("SLEventPostToPid")(pid, objc.pyobjc_id(event))


def responsible_pid(pid: int) -> int:
    """The process whose privacy grants this one uses; not positive if that is unknown."""
    return int(_function("responsibility_get_pid_responsible_for_pid")(pid))


def element_by_number(pid: int, number: int) -> Any:
    """A reference to the app's accessibility element with this serial number, which may not exist."""
    token = struct.pack("<i4xIQ", pid, int.from_bytes(b"coco"), number)
    data = AppKit.NSData.dataWithBytes_length_(token, len(token))
    if not (address := _function("_AXUIElementCreateWithRemoteToken")(objc.pyobjc_id(data))):
        return None
    # The Python object retains the element for itself.
    element = objc.objc_object(c_void_p=address)
    _function("CFRelease")(address)
    return element


def post_activation(pid: int, window: int, active: bool) -> bool:
    """Tells an app that it has gained or lost the focus. The window server raises nothing. True if it was sent."""
    if (serial := _process_serial(pid, window)) is None:
        return False

    def post(kind: int, fields: dict[int, int]) -> bool:
        record = (ctypes.c_uint8 * _RECORD_BYTES)()
        for offset, byte in ({0x04: _RECORD_BYTES, 0x08: kind} | fields).items():
            record[offset] = byte
        struct.pack_into("<I", record, 0x3C, window)
        return not _function("SLPSPostEventRecordTo")(serial, record)

    sent = post(0x0D, {0x8A: 1 if active else 2})
    if sent and active and window:
        # Menus are validated against the key window. A mouse down and up with no location make a window key.
        for kind in (1, 2):
            post(kind, {0x3A: 0x10} | dict.fromkeys(range(0x20, 0x30), 0xFF))
    return sent


def _process_serial(pid: int, window: int) -> Any:
    serial, owner = (ctypes.c_uint32 * 2)(), (ctypes.c_int32 * 1)()
    try:
        error = _function("GetProcessForPID")(pid, serial)
    except Unavailable:
        # That call is deprecated, and is reported missing from macOS 26.
        error = _function("SLSGetWindowOwner")(_function("SLSMainConnectionID")(), window, owner)
        error = error or _function("SLSGetConnectionPSN")(owner[0], serial)
    return None if error else serial
