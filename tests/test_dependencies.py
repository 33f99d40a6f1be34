"""Every package that the source imports is declared in pyproject.toml, not merely installed along with another."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
OFFICE_HELPER = ROOT / "src/pillion/runtime/sources/libreoffice/helper"
"""It runs in LibreOffice's Python, which has none of Pillion's packages."""
OF_A_CHECKOUT = ["computer_env", "evaluation"]
"""OpenComputer's own modules, which are loaded from the user's checkout."""
OTHER_PLATFORMS = {
    "objc": "pyobjc-core",
    "PyObjCTools": "pyobjc-core",
    **dict.fromkeys(("AppKit", "CoreFoundation", "Foundation"), "pyobjc-framework-Cocoa"),
    **{name: f"pyobjc-framework-{name}" for name in ("ApplicationServices", "Quartz", "ScreenCaptureKit")},
}
"""The distributions of modules that aren't installed here, where the two names differ."""


def imported_modules(source):
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import(names=names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module=module, level=0):
                yield module
            case ast.Call(func=ast.Attribute(attr="import_module"), args=[ast.Constant(value=module)]):
                yield module


def top_modules(sources):
    return {module.partition(".")[0] for source in sources for module in imported_modules(source)}


def undeclared(sources):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    declared = {canonicalize_name(Requirement(line).name) for group in groups for line in group}
    installed = packages_distributions()
    return sorted(
        module
        for module in top_modules(sources) - sys.stdlib_module_names - {"pillion"}
        if declared.isdisjoint(map(canonicalize_name, installed.get(module, [OTHER_PLATFORMS.get(module, module)])))
    )


def test_every_imported_package_is_declared():
    paths = [path for path in ROOT.glob("src/**/*.py") if not path.is_relative_to(OFFICE_HELPER)]
    assert undeclared(path.read_text() for path in paths) == OF_A_CHECKOUT


def test_the_office_helper_imports_only_what_libreoffices_python_has():
    modules = top_modules(path.read_text() for path in OFFICE_HELPER.glob("*.py"))
    assert modules - sys.stdlib_module_names == {"com", "uno", "unohelper"}


def test_a_package_that_only_comes_with_another_is_found():
    source = "import os, PIL.Image, h11\ndef f():\n    from attr import define\n    importlib.import_module('idna')"
    assert undeclared([source]) == ["attr", "h11", "idna"]
