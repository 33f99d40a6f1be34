"""The rules that keep a tool from lying, checked in the source."""

import ast
import re
from pathlib import Path

import pytest

import pillion

PACKAGE = Path(pillion.__file__).parent
RUNTIME = PACKAGE / "runtime"
NEUTRAL = [*(RUNTIME / name for name in ("tools", "controls", "actions", "targets")), PACKAGE / "tree"]
APP_NAMES = re.compile(
    r"(?i:chromium|\bchrome\b|firefox|safari|libreoffice|\bgtk|\bqt\d?\b|\bkde|gnome|nautilus|thunar|appkit|win32|electron)"
    r"|\b(Calc|Writer|Excel|Blender|Swing|Tk)\b"
)


def users_of(matches):
    """The runtime's modules that have such a piece of syntax."""
    modules = {str(path.relative_to(RUNTIME).as_posix()): ast.parse(path.read_text()) for path in RUNTIME.rglob("*.py")}
    return {name for name, module in modules.items() if any(map(matches, ast.walk(module)))}


def calling(*names):
    def matches(node):
        return isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in names

    return users_of(matches)


@pytest.mark.parametrize("folder", NEUTRAL, ids=lambda folder: folder.name)
def test_the_neutral_layers_name_no_app_or_toolkit(folder):
    assert {path.name: found[0] for path in folder.glob("*.py") if (found := APP_NAMES.search(path.read_text()))} == {}


def test_only_the_verdict_gives_an_outcome():
    def sets_verdict(node):
        return isinstance(node, ast.Attribute) and node.attr == "verdict" and isinstance(node.ctx, ast.Store)

    assert users_of(sets_verdict) == {"actions/verdict.py"}


def test_keys_go_only_through_the_handles():
    assert calling("press_keys", "type_keys", "Editor", "Steering") == {"actions/keys.py"}


def test_only_the_ladder_records_steps_and_calls_one_a_preparation():
    assert calling("recording", "Preparation") == {"actions/ladder.py"}
