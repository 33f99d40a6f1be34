"""Stand-ins for system libraries and COM objects, which admit only what exists."""

import ctypes
import inspect
import json
import threading
from pathlib import Path
from types import SimpleNamespace

REFERENCE = json.loads((Path(__file__).parents[1] / "uia.json").read_text())
"""Read from the type library by `scripts/wine`, which fails if the two differ."""
FUNCTIONS = {}
violations: list[str] = []
"""Every trap that was sprung, in case the code under test swallowed the exception."""
thread = threading.local()

_ACCEPTS = {"c_long": int, "c_int": int, "c_ulong": int, "c_void_p": int, "c_double": float, "BSTR": str}


class Trap(AttributeError):
    """On Windows, this would raise, crash or hang."""


class COMError(Exception):
    def __init__(self, code):
        super().__init__(ctypes.c_int32(code).value, "simulated", None)


def demand(holds, complaint):
    if not holds:
        violations.append(complaint)
        raise Trap(complaint)


def exported(library):
    """Registers each function of a class as one that the library exports."""

    def register(holder):
        FUNCTIONS.update({(library, name): f for name, f in vars(holder).items() if not name.startswith("_")})

    return register


class Function:
    def __init__(self, name, implementation):
        self.name, self.implementation = name, implementation
        self.arity = len(inspect.signature(implementation).parameters)

    def __call__(self, *arguments):
        demand(len(arguments) == len(self.argtypes) == self.arity, f"{self.name} takes {self.arity} arguments")
        for kind, argument in zip(self.argtypes, arguments, strict=True):
            try:
                kind.from_param(argument)
            except TypeError:
                demand(False, f"{self.name} can't take {argument!r} as {kind.__name__}")
        # What `byref` points at, so that the implementation can fill it.
        result = self.implementation(*(getattr(argument, "_obj", argument) for argument in arguments))
        return self.restype(int(result or 0)).value


class WinDLL:
    def __init__(self, name, use_last_error):
        self.name = name

    def __getitem__(self, name):
        demand((self.name, name) in FUNCTIONS, f"{self.name} has no {name}")
        return Function(name, FUNCTIONS[self.name, name])


class Com:
    """A COM pointer to `target`, with only the members of its interface."""

    def __init__(self, interface, target):
        vars(self).update(interface=interface, target=target)

    def _members(self):
        demand(getattr(thread, "apartment", None) == 0, f"{self.interface} was used outside a multithreaded worker")
        return REFERENCE["interfaces"].get(self.interface, {})

    def QueryInterface(self, interface):
        demand(interface == self.target.interface, f"a {self.target.interface} is no {interface}")
        return Com(interface, self.target)

    def __getattr__(self, name):
        members = self._members()
        if f"get {name}" in members:
            return getattr(self.target, name)
        demand(f"call {name}" in members, f"{self.interface} has no {name}")

        def call(*arguments):
            self._check(name, members[f"call {name}"].split(), arguments)
            return getattr(self.target, name)(*(getattr(argument, "target", argument) for argument in arguments))

        return call

    def __setattr__(self, name, value):
        demand(f"put {name}" in self._members(), f"{self.interface} has no {name} to set")
        self._check(name, self._members()[f"put {name}"].split(), [value])
        setattr(self.target, name, getattr(value, "target", value))

    def _check(self, name, kinds, arguments):
        demand(len(kinds) == len(arguments), f"{self.interface}.{name} takes {kinds}")
        for kind, argument in zip(kinds, arguments, strict=True):
            if kind.startswith("POINTER("):
                fits = isinstance(argument, Com) and kind == f"POINTER({argument.interface})"
            else:
                fits = kind == "tagVARIANT" or isinstance(argument, _ACCEPTS[kind])
            demand(fits, f"{self.interface}.{name} can't take {argument!r} as {kind}")


class Names(SimpleNamespace):
    """The module that comtypes makes from the type library."""

    def __getattr__(self, name):
        demand(name.startswith("__"), f"the type library has no {name}")
        raise AttributeError(name)


NAMES = Names(**REFERENCE["constants"], **{name: name for name in (*REFERENCE["interfaces"], *REFERENCE["classes"])})
