"""What exists on a Mac: PyObjC's own metadata, and the class declarations that NativeScript publishes from the SDK."""

import ast
import functools
import hashlib
import pickle
import re
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from unittest import mock

import platformdirs

WHEELS = {
    "pyobjc-core": "13.1",
    "pyobjc-framework-applicationservices": "13.1",
    "pyobjc-framework-cocoa": "13.1",
    "pyobjc-framework-quartz": "13.1",
    "pyobjc-framework-screencapturekit": "12.2.2",
}
DECLARATIONS = "@nativescript/macos-node-api@0.4.0"

# The packages whose names each importable module offers.
_COCOA = ("AppKit", "Foundation", "CoreFoundation")
MODULES = {
    "CoreFoundation": _COCOA[2:],
    "AppKit": _COCOA,
    "Quartz": ("Quartz/CoreGraphics", *_COCOA),
    "ApplicationServices": ("HIServices", "Quartz/CoreGraphics", *_COCOA),
    "ScreenCaptureKit": ("ScreenCaptureKit", *_COCOA[1:]),
}
_CLASS_FILES = ("Runtime", "Foundation", "AppKit", "ScreenCaptureKit")
_TYPE = re.compile(r"[r^]*(?:@\?|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}|.)")


@dataclass
class Function:
    arguments: list[str]
    """Objective-C type encodings."""
    outputs: set[int]
    variadic: bool
    callbacks: dict[int, int]
    """The number of parameters of each argument that is a function or a block."""


@dataclass
class Method:
    parameters: int
    returns: str
    flag: bool = False
    """A boolean property, whose getter may have another name."""


@dataclass
class Class:
    framework: str
    bases: list[str] = field(default_factory=list)
    methods: dict[tuple[bool, str], Method] = field(default_factory=dict)
    """By whether it is a class method, and by its selector in camel case."""


@dataclass
class Reference:
    functions: dict[str, dict[str, Function]] = field(default_factory=dict)
    constants: dict[str, dict[str, object]] = field(default_factory=dict)
    selectors: dict[tuple[str, str], dict[int, int]] = field(default_factory=dict)
    """The selectors that PyObjC has notes on, with their blocks as in `Function.callbacks`."""
    classes: dict[str, Class] = field(default_factory=dict)
    c_names: dict[str, int | None] = field(default_factory=dict)
    """The SDK's C functions with their parameter counts, and its variables."""
    objc: set[str] = field(default_factory=set)

    def function(self, module: str, name: str) -> Function | None:
        return next((self.functions[p][name] for p in MODULES[module] if name in self.functions[p]), None)

    def constant(self, module: str, name: str) -> object:
        return next((self.constants[p][name] for p in MODULES[module] if name in self.constants[p]), None)

    def has_class(self, module: str, name: str) -> bool:
        return name in self.classes and self.classes[name].framework in ("Runtime", *MODULES[module])

    def lineage(self, name: str) -> list[str]:
        found = [name]
        for known in found:
            found += [base for base in self.classes[known].bases if base in self.classes and base not in found]
        return found

    def method(self, owner: str, name: str, *, static: bool = False) -> Method | None:
        """Looks a method up by its PyObjC name, such as `setFrame_display_`."""
        first, *rest = name.removesuffix("_").split("_")
        if any(re.match(r"[A-Z][a-z]|$", part) for part in rest):
            return None
        camel = first + "".join(part[0].upper() + part[1:] for part in rest)
        lineage = self.lineage(owner)

        def declared(wanted: str) -> Method | None:
            return next(filter(None, (self.classes[known].methods.get((static, wanted)) for known in lineage)), None)

        def noted(selector: str) -> bool:
            return any((known, selector) in self.selectors for known in lineage)

        # The declarations name a property, and PyObjC's notes its getter: `hidden` is read by `isHidden`.
        if re.match(r"is[A-Z]", name) and noted(name):
            return Method(0, "boolean")
        method = declared(camel)
        if method is None or method.parameters != name.count("_"):
            return None
        return None if method.flag and noted(f"is{name[0].upper()}{name[1:]}") and not noted(name) else method

    def blocks(self, owner: str, name: str) -> dict[int, int]:
        notes = (self.selectors.get((known, name.replace("_", ":"))) for known in self.lineage(owner))
        return next(filter(None, notes), {})


@functools.cache
def load() -> Reference:
    version = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:12]
    cache = platformdirs.user_cache_path("pillion-tests", ensure_exists=True) / f"macos-{version}.pickle"
    if not cache.exists():
        with tempfile.TemporaryDirectory(dir=cache.parent) as folder:
            built = Path(folder, "built")
            built.write_bytes(pickle.dumps(_fetch(Path(folder))))
            built.replace(cache)
    return pickle.loads(cache.read_bytes())


def _fetch(folder: Path) -> Reference:
    install = ["uv", "pip", "install", "-q", "--no-deps", "--no-build", "--python", sys.executable, "--target", "."]
    target = ["--python-platform", "aarch64-apple-darwin", "--python-version", "3.11"]
    subprocess.run([*install, *target, *(f"{name}=={pin}" for name, pin in WHEELS.items())], cwd=folder, check=True)
    subprocess.run(["npm", "pack", "--silent", DECLARATIONS], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    reference = Reference()
    for package in {package for packages in MODULES.values() for package in packages}:
        _read_metadata(reference, package, (folder / package / "_metadata.py").read_text())
    for source in (folder / "objc").glob("*.py"):
        definitions = (ast.FunctionDef, ast.ClassDef)
        reference.objc |= {node.name for node in ast.parse(source.read_text()).body if isinstance(node, definitions)}
    # The extension's functions, by their docstrings.
    binary = next((folder / "objc").glob("_objc*.so")).read_bytes()
    reference.objc |= {name.decode() for name in re.findall(rb"\0(\w+)\([\w, =]*\)\n--", binary)}
    with tarfile.open(next(folder.glob("*.tgz"))) as archive:
        for member in archive:
            if found := re.fullmatch(r"package/types/(\w+)\.d\.ts", member.name):
                _read_declarations(reference, found[1], archive.extractfile(member).read().decode())
    return reference


def _callbacks(notes: dict, first: int = 0) -> dict[int, int]:
    found = {}
    for position, argument in notes.get("arguments", {}).items():
        if parameters := argument.get("callable", {}).get("arguments"):
            # A block's first parameter is the block itself.
            found[position - first] = len(parameters) - (parameters[0].get("type") == b"^v")
    return found


def _read_metadata(reference: Reference, package: str, source: str) -> None:
    def note(owner: bytes, selector: bytes, notes: dict) -> None:
        reference.selectors[owner.decode(), selector.decode()] = _callbacks(notes, first=2)

    names: dict = {}
    with mock.patch.dict(sys.modules, objc=mock.MagicMock(registerMetaDataForSelector=note)):
        exec(source, names)
    functions = reference.functions[package] = {}
    for name, (signature, *rest) in names.get("functions", {}).items():
        notes = rest[1] if len(rest) > 1 else {}
        outputs = {n for n, argument in notes.get("arguments", {}).items() if argument.get("type_modifier") == "o"}
        arguments = _TYPE.findall(signature.decode())[1:]
        functions[name] = Function(arguments, outputs, notes.get("variadic", False), _callbacks(notes))
    # The value of a variable is known only on a Mac, so its name stands in.
    constants: dict = {name: name for name in re.findall(r"\$(\w+)", names.get("constants", ""))}
    constants |= {name: int(value) for name, value in re.findall(r"\$(\w+)@(-?\d+)(?=\$)", names.get("enums", ""))}
    constants |= {name: value for name, value in names["misc"].items() if isinstance(value, str | int | float)}
    limits = {"NSUIntegerMax": 2**64 - 1}
    aliases = {name: (constants | limits).get(other, other) for name, other in names.get("aliases", {}).items()}
    reference.constants[package] = aliases | constants


def _count(parameters: str) -> int:
    while (flat := re.sub(r"\([^()]*\)|<[^<>]*>", "", parameters.replace("=>", ""))) != parameters:
        parameters = flat
    return sum(":" in part and not part.startswith("this:") for part in parameters.split(","))


def _read_declarations(reference: Reference, framework: str, text: str) -> None:
    for name, parameters in re.findall(r"^declare function (\w+)\((.*)\): ", text, re.MULTILINE):
        reference.c_names[name] = _count(parameters)
    for name in re.findall(r"^declare const (\w+):", text, re.MULTILINE):
        reference.c_names[name] = None
    if framework not in _CLASS_FILES:
        return
    for name, head, body in re.findall(r"^declare (?:class|interface) (\w+)(.*) \{\n((?:.*\n)*?)\}", text, re.M):
        known = reference.classes.setdefault(name, Class(framework))
        known.bases += re.findall(r"\bNS\w+|\bSC\w+", head)
        for line in body.splitlines():
            if found := re.fullmatch(r"  (static )?(?:get )?(\w+)\??(?:<This.*?any>|<\w+>)?\((.*)\): (.*);", line):
                known.methods[bool(found[1]), found[2]] = Method(_count(found[3]), found[4])
            elif found := re.fullmatch(r"  (static )?(readonly )?(\w+)\??: (.*);", line):
                static, member = bool(found[1]), found[3]
                known.methods.setdefault((static, member), Method(0, found[4], found[4] == "boolean"))
                if not found[2]:
                    known.methods[static, f"set{member[0].upper()}{member[1:]}"] = Method(1, "void")
