"""Stand-ins for PyObjC's modules and for system libraries, which admit only what the reference says exists."""

import contextlib
import ctypes
import functools
import sys
import threading
import weakref
from types import ModuleType

from tests.simulated.macos import reference

FUNCTIONS, CLASSES, LIBRARIES = {}, {}, {}
violations: list[str] = []
"""Every trap that was sprung, in case the code under test swallowed the exception."""
_pointers = weakref.WeakValueDictionary()
_INTEGERS = {"S": range(1 << 16), "I": range(1 << 32), "Q": range(1 << 64)}
_INTEGERS |= {"i": range(-(1 << 31), 1 << 31), "q": range(-(1 << 63), 1 << 63)}


class Trap(AttributeError):
    """On a Mac, this would raise, crash, hang or disturb the person."""


def demand(holds, complaint):
    if not holds:
        violations.append(complaint)
        raise Trap(complaint)


def main_thread(what):
    demand(threading.current_thread() is threading.main_thread(), f"{what} belongs on the main thread")


def constant(name):
    value = reference.load().constant("ApplicationServices", name)
    assert value is not None, name
    return value


class Opaque:
    """A Core Foundation object. `kind` is its type in an Objective-C encoding."""

    kind = ""

    def __init__(self, kind="", **fields):
        vars(self).update(fields, kind=kind or self.kind)


def function(implementation):
    FUNCTIONS[implementation.__name__] = implementation
    return implementation


def _fits(value, encoding):
    if encoding in _INTEGERS:
        return isinstance(value, int) and value in _INTEGERS[encoding]
    if encoding in ("f", "d", "B", "Z"):
        return isinstance(value, int | float)
    if encoding == "{CGPoint=dd}":
        return isinstance(value, tuple) and len(value) == 2
    if encoding.startswith("^{"):
        kind = encoding[2:-2].lstrip("_")
        plain = {"CFString": str, "CFArray": list, "CFDictionary": dict, "CFAllocator": type(None)}
        optional = value is None and kind == "CGEventSource"
        return optional or (isinstance(value, plain[kind]) if kind in plain else getattr(value, "kind", "") == kind)
    return callable(value) if encoding in ("@?", "^?") else True


def _checked(name, declared):
    def call(*given):
        count = len(declared.arguments)
        demand(len(given) == count or (declared.variadic and len(given) > count), f"{name} takes {count} arguments")
        for position, (value, encoding) in enumerate(zip(given, declared.arguments, strict=False)):
            fits = value is None if position in declared.outputs else _fits(value, encoding)
            demand(fits, f"argument {position} of {name} can't be {value!r}")
        demand(name in FUNCTIONS, f"{name} is not simulated")
        return FUNCTIONS[name](*(value for position, value in enumerate(given) if position not in declared.outputs))

    call.__name__ = name
    return call


class NSObject:
    """Answers the methods of its simulation, and any setter that Apple declares, whose value goes into `set`."""

    main_only = False

    def __init_subclass__(cls):
        if cls.__module__.startswith(__package__):
            CLASSES[cls.__name__] = cls

    def __init__(self, **fields):
        vars(self).update(fields, set={})

    @classmethod
    def alloc(cls):
        return cls()

    def init(self):
        return self

    def respondsToSelector_(self, selector):
        return bool(reference.load().method(type(self).__name__, selector.replace(":", "_")))

    def __getattribute__(self, name):
        if type(self).main_only and name != name.lower():
            main_thread(f"{type(self).__name__}.{name}")
        return super().__getattribute__(name)

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        owner = type(self).__name__
        if self.main_only:
            main_thread(f"{owner}.{name}")
        demand(owner in CLASSES and reference.load().method(owner, name), f"{owner} has no method {name}")
        demand(name.startswith("set") and name.count("_") == 1, f"{owner}.{name} is not simulated")
        return functools.partial(self.set.__setitem__, name[3:-1])


CLASSES["NSObject"] = NSObject


def _framework(module):
    def load(name):
        known = reference.load()
        if name.startswith("_"):
            raise AttributeError(name)
        if declared := known.function(module, name):
            return _checked(name, declared)
        if known.has_class(module, name):
            demand(name in CLASSES, f"{name} is not simulated")
            return CLASSES[name]
        demand(known.constant(module, name) is not None, f"{module} has no {name}")
        return known.constant(module, name)

    framework = ModuleType(module)
    framework.__getattr__ = load
    return framework


def _callback_for(creator):
    def mark(callback):
        callback.bridged_for = creator.__name__
        return callback

    return mark


def _pointer(native):
    _pointers[id(native)] = native
    return id(native)


def pointee(address, kind):
    native = _pointers.get(address)
    demand(native is not None and native.kind == kind, f"{address} points to no {kind}")
    return native


def exported(library, returns, *arguments):
    """A C function. It is called through real ctypes, so a wrong prototype garbles its arguments here too."""

    def export(implementation):
        LIBRARIES.setdefault(library, {})[implementation.__name__] = (
            ctypes.CFUNCTYPE(returns, *arguments),
            implementation,
        )
        return implementation

    return export


class Library:
    def __init__(self, path, missing):
        self._symbols, self._missing = LIBRARIES[path.rpartition("/")[2]], missing

    def __getattr__(self, name):
        if name not in self._symbols or name in self._missing:
            raise AttributeError(name)
        symbol = self._symbols[name]
        if isinstance(symbol, tuple):
            self.__dict__[f"_keep_{name}"] = callback = symbol[0](symbol[1])
            # Like any symbol of a library, it comes without a prototype.
            symbol = ctypes.cast(callback, ctypes.CDLL(None)._FuncPtr)
        self.__dict__[name] = symbol
        return symbol


@functools.cache
def modules():
    objc = ModuleType("objc")
    vars(objc).update(autorelease_pool=contextlib.nullcontext, callbackFor=_callback_for, pyobjc_id=_pointer)
    objc.objc_object = lambda c_void_p: _pointers[c_void_p]
    return {"objc": objc} | {name: _framework(name) for name in reference.MODULES}


def install(monkeypatch, missing):
    """`missing` is a set of the symbols that this macOS lacks."""
    for name, module in modules().items():
        monkeypatch.setitem(sys.modules, name, module)
    real = ctypes.CDLL
    monkeypatch.setattr(ctypes, "CDLL", lambda path: Library(path, missing) if "System" in str(path) else real(path))
    violations.clear()
