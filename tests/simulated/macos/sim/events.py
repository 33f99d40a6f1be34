"""CoreGraphics events and taps, SkyLight's private calls, and Carbon's keyboard layouts."""

import copy
import ctypes
import time
from ctypes import POINTER, c_int32, c_uint8, c_uint16, c_uint32, c_ulong, c_void_p

from tests.simulated.macos.sim import world
from tests.simulated.macos.sim.strict import (
    LIBRARIES,
    Opaque,
    constant,
    demand,
    exported,
    function,
    main_thread,
    pointee,
)
from tests.simulated.macos.sim.world import LAYOUTS, Event, mac

_WINDOW_FIELDS = (51, 91, 92)
_BUTTON_OF = {1: 0, 2: 0, 3: 1, 4: 1, 25: 2, 26: 2}
_LAYOUT_KEY = 0x7000_0000_0001
_SOURCES = {0x7100_0000_0000 + number: name for number, name in enumerate(LAYOUTS)}


@function
def CGEventSourceCreate(state):
    return Opaque("CGEventSource")


@function
def CGEventSourceSetLocalEventsSuppressionInterval(source, seconds):
    source.suppresses = seconds


@function
def CGEventSourceFlagsState(state):
    return 0


@function
def CGEventSourceSecondsSinceLastEventType(state, kind):
    return time.monotonic() - mac.last_input[kind]


@function
def CGEventCreate(source):
    return Event(0, mac.pointer)


@function
def CGEventCreateKeyboardEvent(source, code, down):
    """Born with a modifier that the person might be holding, which the backend must overwrite."""
    return Event(world.KEY_DOWN if down else world.KEY_UP, code=code, flags=world.COMMAND)


@function
def CGEventCreateMouseEvent(source, kind, at, button):
    demand(_BUTTON_OF.get(kind, button) == button, "the button doesn't match the event's type")
    return Event(kind, at)


@function
def CGEventCreateScrollWheelEvent(source, unit, count, *deltas):
    demand(len(deltas) == count, "the wheel count doesn't match the deltas")
    event = Event(world.WHEEL, mac.pointer)
    event.wheel = deltas[0]
    return event


@function
def CGEventKeyboardSetUnicodeString(event, length, text):
    demand(2 * length == len(text.encode("utf-16-le")), "the length of a key's text counts UTF-16 units")
    event.text = text


@function
def CGEventCreateCopy(event):
    return copy.deepcopy(event)


@function
def CGEventGetLocation(event):
    return event.at


@function
def CGEventSetLocation(event, at):
    event.at = at


@function
def CGEventGetFlags(event):
    return event.flags


@function
def CGEventSetFlags(event, flags):
    event.flags = flags


@function
def CGEventGetIntegerValueField(event, field):
    return event.fields[field]


@function
def CGEventSetIntegerValueField(event, field, value):
    event.fields[field] = value


@function
def CGEventPost(place, event):
    mac.posted.append(event)
    mac.stream(event, hardware=place == 0)


def _to_process(pid, event, *, skylight):
    demand(not vars(event).get("sent"), "an event was posted twice")
    event.sent, app = True, mac.apps.get(pid)
    if app is None or not mac.trusted or (app.chromium and not skylight):
        return
    if event.type in (world.KEY_DOWN, world.KEY_UP):
        app.receive(event, None)
        return
    numbers = {event.fields[field] for field in _WINDOW_FIELDS}
    window = next((window for window in mac.stack if {window.number} == numbers and window.app is app), None)
    demand(window and event.in_window, "a pointer event without its window and its place in it is lost")
    demand(event.type != world.DRAGGED, "no app takes a drag in the background")
    # In the background, a click with modifiers acts as a plain one: github.com/trycua/cua/pull/2789.
    demand(event.type != world.MOUSE_DOWN or not event.flags, "a click's modifiers are lost in the background")
    app.primed |= event.in_window == (-1, -1)
    if app.primed or not app.chromium or event.type == world.WHEEL:
        app.receive(event, window)


@function
def CGEventPostToPid(pid, event):
    _to_process(pid, event, skylight=False)


@function
def CGWarpMouseCursorPosition(at):
    mac.pointer = at


@function
def CGAssociateMouseAndMouseCursorPosition(connected):
    demand(connected, "the person's mouse no longer moves the pointer")


@function
def CGEventTapCreate(place, order, option, mask, callback, context):
    demand(mac.trusted, "a tap without the grant raises a prompt")
    source = Opaque("CFRunLoopSource", loop=None)
    tap = Opaque("CFMachPort", place=place, filters=not option, mask=mask, callback=callback, source=source)
    tap.enabled = True
    mac.taps = [*mac.taps, tap] if order else [tap, *mac.taps]
    return tap


@function
def CGEventTapEnable(tap, enabled):
    tap.enabled = enabled


@function
def CFMachPortCreateRunLoopSource(allocator, tap, order):
    return tap.source


@function
def CFMachPortInvalidate(tap):
    mac.taps = [other for other in mac.taps if other is not tap]


class _Point(ctypes.Structure):
    _fields_ = (("x", ctypes.c_double), ("y", ctypes.c_double))


@exported("ApplicationServices", None, c_void_p, _Point)
def CGEventSetWindowLocation(address, at):
    pointee(address, "CGEvent").in_window = at.x, at.y


@exported("ApplicationServices", c_int32, c_int32, POINTER(c_uint32))
def GetProcessForPID(pid, serial):
    serial[1] = pid
    return 0 if pid in mac.apps else -600


@exported("SkyLight", None, c_int32, c_void_p)
def SLEventPostToPid(pid, address):
    _to_process(pid, pointee(address, "CGEvent"), skylight=True)


@exported("SkyLight", c_int32, POINTER(c_uint32), c_void_p)
def SLPSPostEventRecordTo(serial, address):
    record, app = ctypes.string_at(address, 248), mac.apps[serial[1]]
    number = int.from_bytes(record[0x3C:0x40], "little")
    demand(record[4] == 0xF8, "the record has the wrong length")
    if record[8] == 0x0D:
        demand(record[0x8A] in (1, 2), "the activation record is malformed")
        app.active, app.has_key_window = record[0x8A] == 1, False
        return 0
    # Only a press and a release with no place make a window key, and an annotated tap sees them. Source: yabai's
    # window_manager_make_key_window.
    demand(record[8] in (1, 2) and record[0x3A] == 0x10 and set(record[0x20:0x30]) == {0xFF}, "a malformed record")
    event = Event(record[8])
    event.fields[world.TARGET_PID] = app.pid
    for tap in mac.taps:
        if tap.place == constant("kCGAnnotatedSessionEventTap") and tap.mask >> event.type & 1:
            mac.tell(tap, event.type, event)
    app.has_key_window = app.active
    app.key_window = next((window for window in mac.stack if window.number == number), app.key_window)
    return 0


@exported("SkyLight", c_int32)
def SLSMainConnectionID():
    return 1


@exported("SkyLight", c_int32, c_int32, c_uint32, POINTER(c_int32))
def SLSGetWindowOwner(connection, number, owner):
    owner[0] = next((-window.app.pid for window in mac.stack if window.number == number), 0)
    return 0 if owner[0] else 1000


@exported("SkyLight", c_int32, c_int32, POINTER(c_uint32))
def SLSGetConnectionPSN(connection, serial):
    serial[1] = -connection
    return 0


@exported("libSystem.B.dylib", c_int32, c_int32)
def responsibility_get_pid_responsible_for_pid(pid):
    return mac.responsible or -1


LIBRARIES.setdefault("Carbon", {})["kTISPropertyUnicodeKeyLayoutData"] = ctypes.pointer(c_void_p(_LAYOUT_KEY))


def _source(layout):
    main_thread("a TIS call")
    return next(address for address, name in _SOURCES.items() if name == layout)


@exported("Carbon", c_void_p)
def TISCopyCurrentKeyboardLayoutInputSource():
    return _source(mac.layout)


@exported("Carbon", c_void_p)
def TISCopyCurrentASCIICapableKeyboardLayoutInputSource():
    return _source("us" if mac.layout == "russian" else mac.layout)


@exported("Carbon", c_void_p, c_void_p, c_void_p)
def TISGetInputSourceProperty(source, key):
    demand(source in _SOURCES and key == _LAYOUT_KEY, "a pointer was cut short")
    return source


@exported("Carbon", c_void_p, c_void_p)
def CFDataGetBytePtr(data):
    return data


@exported("Carbon", None, c_void_p)
def CFRelease(source):
    demand(source in _SOURCES, "releasing this crashes")


@exported("Carbon", c_uint8)
def LMGetKbdType():
    return 40


@exported("Carbon", c_uint8)
def IsSecureEventInputEnabled():
    main_thread("IsSecureEventInputEnabled")
    return mac.secure_input


_INPUTS = (c_void_p, c_uint16, c_uint16, c_uint32, c_uint32, c_uint32)


@exported("Carbon", c_int32, *_INPUTS, c_void_p, c_ulong, POINTER(c_ulong), POINTER(c_uint16))
def UCKeyTranslate(table, code, action, modifiers, keyboard, options, dead, room, length, text):
    character = mac.character(Event(0, code=code, flags=world.SHIFT if modifiers & 2 else 0), _SOURCES[table])
    length[0], text[0] = len(character), ord(character or " ")
    return 0
