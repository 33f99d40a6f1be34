"""Checks the Apple names in a source file against the reference, without running it.

A receiver's class is inferred from constructors, declared return types, assignments and annotations. Where that
fails, the selector must at least exist in some class, and the simulation checks it against the actual receiver.
"""

import ast
import re
import sys
from typing import NamedTuple

from tests.simulated.macos.reference import MODULES, Reference

# Accessibility names that apps use and Apple's headers lack.
UNDECLARED = {
    "AXEnhancedUserInterface": "AppKit and Chromium",
    "AXManualAccessibility": "Electron",
    "AXInvalid": "WebKit and Chromium",
    "AXApplicationDialog": "ARIA",
    "AXApplicationAlert": "ARIA",
    "AXApplicationAlertDialog": "ARIA",
    "AXApplicationStatus": "ARIA",
    "AXUserInterfaceTooltip": "ARIA",
}
FRAMEWORKS = {"AX": "ApplicationServices", "CF": "CoreFoundation", "SC": "ScreenCaptureKit"}
_SUFFIXES = ("Attribute", "ParameterizedAttribute", "Role", "Subrole", "Action", "Notification")
_LOOKS_LIKE_A_SELECTOR = re.compile(r"[a-z]+[A-Z]\w*|[a-zA-Z]\w*_|[A-Z]{2,}[a-z]\w*")


class Receiver(NamedTuple):
    name: str
    static: bool = False


class Checker(ast.NodeVisitor):
    def __init__(self, reference: Reference) -> None:
        self.reference = reference
        self.problems: list[str] = []
        self.checked: set[str] = set()
        self._modules: dict[str, str] = {}
        self._types: dict[str, Receiver | None] = {}
        self._own_selectors: set[str] = set()
        self._functions: dict[str, int] = {}

    def check(self, source: str) -> "Checker":
        tree = ast.parse(source)
        definitions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
        self._functions = {d.name: sum(a.arg != "self" for a in d.args.args) for d in definitions}
        # An action of our own is a method that the file also names as a selector.
        quoted = set(re.findall(r'"(\w+:)"', source))
        self._own_selectors = {name.replace("_", ":") for name in self._functions} & quoted
        self.visit(tree)
        return self

    def _expect(self, holds: object, node: ast.AST, name: str, complaint: str) -> None:
        self.checked.add(name)
        if not holds:
            self.problems.append(f"line {node.lineno}: {name} {complaint}")

    def visit_Import(self, node):
        self._modules |= {a.asname or a.name: a.name for a in node.names if a.name in (*MODULES, "objc")}
        for alias in node.names:
            self._expect(alias.name not in ("Foundation", "Cocoa"), node, "import", "is unchecked; use AppKit")

    def visit_ImportFrom(self, node):
        self._expect(node.module not in (*MODULES, "objc"), node, "import", "hides names; import the module")
        if node.module == "pillion.backends.macos.frameworks":
            self._modules |= {alias.name: FRAMEWORKS.get(alias.name, alias.name) for alias in node.names}

    def visit_ClassDef(self, node):
        base = next(filter(None, map(self._type, node.bases)), None)
        self._types["self"] = base and Receiver(base.name)
        self._types[node.name] = base
        for method in node.body:
            if base and isinstance(method, ast.FunctionDef):
                own = method.name.replace("_", ":") in self._own_selectors
                fits = len(method.args.args) - 1 == method.name.count("_")
                declared = own or self.reference.method(base.name, method.name)
                self._expect(declared and fits, method, method.name, f"overrides nothing in {base.name}")
        self.generic_visit(node)
        self._types["self"] = None

    def visit_FunctionDef(self, node):
        outer = dict(self._types)
        for argument in node.args.args:
            if argument.arg != "self":
                self._types[argument.arg] = self._annotated(argument.annotation)
        self.generic_visit(node)
        self._types = outer | {name: kind for name, kind in self._types.items() if name.startswith("self.")}

    def visit_Assign(self, node):
        self.generic_visit(node)
        for target in node.targets:
            name = ast.unparse(target)
            self._types[name] = self._type(node.value) or (self._types.get(name) if "." in name else None)
            if name == "_CALLS":
                self._c_calls(node.value)

    def visit_AnnAssign(self, node):
        self.generic_visit(node)
        self._types[ast.unparse(node.target)] = self._annotated(node.annotation)
        if ast.unparse(node.target) == "_CALLS":
            self._c_calls(node.value)

    def _c_calls(self, table: ast.Dict) -> None:
        """A table of ctypes calls. Those with a library of their own are private, and declared nowhere."""
        for key, row in zip(table.keys, table.values, strict=True):
            if len(row.elts) == 2 or key.value in self.reference.c_names:
                given = len(row.elts[-1].elts)
                self._expect(self.reference.c_names.get(key.value) == given, key, key.value, f"takes no {given}")

    def visit_Attribute(self, node):
        self.generic_visit(node)
        owner, name, known = ast.unparse(node.value), node.attr, self.reference
        if (module := self._modules.get(owner)) == "objc":
            # The reference has the extension's functions, but not its types.
            self._expect(name in known.objc or name == "objc_object", node, name, "is not in objc")
        elif module:
            exists = known.function(module, name) or known.constant(module, name) is not None
            self._expect(exists or known.has_class(module, name), node, name, f"is not in {module}")
        elif owner in ("carbon", "_carbon()"):
            self._expect(name in known.c_names, node, name, "is not in the SDK")

    def visit_Constant(self, node):
        if not isinstance(text := node.value, str):
            return
        if re.fullmatch(r"AX[A-Z]\w+", text):
            appkit = (f"NSAccessibility{text[2:]}{suffix}" for suffix in _SUFFIXES)
            declared = text in self.reference.constants["HIServices"].values() or text in UNDECLARED
            declared = declared or any(self.reference.constant("AppKit", name) for name in appkit)
            self._expect(declared, node, text, "is no accessibility name")
        elif self._modules and re.fullmatch(r"(?:[a-z]\w+:)+", text) and text not in self._own_selectors:
            self._expect(self._anywhere(text.replace(":", "_")), node, text, "is no selector")

    def visit_Call(self, node):
        self.generic_visit(node)
        if not isinstance(node.func, ast.Attribute):
            return
        owner, name = ast.unparse(node.func.value), node.func.attr
        if (module := self._modules.get(owner)) in MODULES:
            if function := self.reference.function(module, name):
                count, given = len(function.arguments), len(node.args)
                fits = not node.keywords and (given == count or (function.variadic and given > count))
                self._expect(fits, node, name, f"takes {count} arguments, not {given}")
                outputs = [ast.unparse(node.args[position]) for position in function.outputs if position < given]
                self._expect(set(outputs) <= {"None"}, node, name, "needs None for its out-parameters")
                self._callbacks(node, function.callbacks)
        elif module or owner in ("carbon", "_carbon()") or (owner == "self" and name.islower() and name[-1] != "_"):
            return
        elif receiver := self._type(node.func.value):
            method = self.reference.method(receiver.name, name, static=receiver.static)
            self._expect(method, node, name, f"is not a method of {receiver.name}")
            self._expect(len(node.args) == name.count("_"), node, name, f"is given {len(node.args)} arguments")
            self._callbacks(node, self.reference.blocks(receiver.name, name))
        elif _LOOKS_LIKE_A_SELECTOR.fullmatch(name) and owner not in sys.stdlib_module_names:
            self._expect(self._anywhere(name), node, name, "is not a method of any class")
            self._expect(len(node.args) == name.count("_"), node, name, f"is given {len(node.args)} arguments")

    def _callbacks(self, node: ast.Call, wanted: dict[int, int]) -> None:
        for position, count in wanted.items():
            given = node.args[position] if position < len(node.args) else None
            name = given and ast.unparse(given).removeprefix("self.")
            actual = len(given.args.args) if isinstance(given, ast.Lambda) else self._functions.get(name, count)
            self._expect(actual == count, node, node.func.attr, f"calls back with {count} arguments, not {actual}")

    def _anywhere(self, name: str) -> bool:
        return any(self.reference.method(owner, name) for owner in self.reference.classes)

    def _annotated(self, annotation: ast.expr | None) -> Receiver | None:
        found = self._type(annotation.left if isinstance(annotation, ast.BinOp) else annotation)
        return found and Receiver(found.name)

    def _type(self, node: ast.expr | None) -> Receiver | None:
        match node:
            case ast.Attribute(ast.Name(owner), name) if self._modules.get(owner) in MODULES:
                return Receiver(name, static=True) if self.reference.has_class(self._modules[owner], name) else None
            case ast.Name() | ast.Attribute():
                return self._types.get(ast.unparse(node))
            case ast.Call(ast.Attribute(value, name)) if receiver := self._type(value):
                method = self.reference.method(receiver.name, name, static=receiver.static)
                returns = method.returns if method else ""
                if returns in ("this", "InstanceType<This>"):
                    return Receiver(receiver.name)
                # Collections also answer to Python's own methods.
                plain = returns in self.reference.classes and returns not in ("NSArray", "NSDictionary")
                return Receiver(returns) if plain else None
        return None
