"""Reads the source, so as to reach the calls that no simulated run does."""

import ast
import re
from pathlib import Path

import pillion
from tests.simulated.windows.sim.strict import REFERENCE

PACKAGE = Path(pillion.__file__).parent
SOURCES = [
    *(PACKAGE / "backends/windows").rglob("*.py"),
    PACKAGE / "rpc/named_pipe.py",
    PACKAGE / "selftest/fixture_windows.py",
]
AUTOMATION = ("uia", "uia_elements", "patterns", "text_ranges", "accessibility", "shortcuts", "diagnosis")
COMTYPES = {"CreateObject", "QueryInterface", "Error"}


def unknown_members(source):
    known = {entry.split()[1] for members in REFERENCE["interfaces"].values() for entry in members}
    known |= {*REFERENCE["constants"], *REFERENCE["interfaces"], *REFERENCE["classes"], *COMTYPES}
    ours = {
        "api",
        "c",
        "com",
        "model",
        "menus",
        "msaa",
        "uia_elements",
        "quirks",
        "uia",
        "windows",
        "concurrent.futures",
    }
    attributes = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Attribute))
    return {node.attr for node in attributes if node.attr[0].isupper() and ast.unparse(node.value) not in ours} - known


def test_every_member_of_ui_automation_is_in_its_type_library():
    for name in AUTOMATION:
        assert unknown_members((PACKAGE / f"backends/windows/accessibility/{name}.py").read_text()) == set(), name
    assert unknown_members("grid.GetItem(0, 0), grid.CurrentRowsCount") == {"CurrentRowsCount"}


def test_every_system_function_is_declared_and_given_its_arguments(windows):
    from pillion.backends.windows.win32.api import PROTOTYPES

    declared = {name: len(given) for name, given in re.findall(r"(\w+):\w:(\w*)", " ".join(PROTOTYPES.values()))}
    used = set()
    for node in (node for path in SOURCES for node in ast.walk(ast.parse(path.read_text()))):
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "api":
            used.add(node.attr)
        if isinstance(node, ast.Call) and re.fullmatch(r"api\.\w+", ast.unparse(node.func)):
            starred = any(isinstance(argument, ast.Starred) for argument in node.args)
            assert starred or len(node.args) == declared[node.func.attr], ast.unparse(node)
    assert used == set(declared)
