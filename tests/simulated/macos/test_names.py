import tomllib
from pathlib import Path

import pytest

from tests.simulated.macos import reference
from tests.simulated.macos.names import Checker

ROOT = Path(__file__).parents[3]
BACKEND = ROOT / "src/pillion/backends/macos"
SOURCES = {path.name: path for path in [*BACKEND.glob("*.py"), ROOT / "src/pillion/selftest/fixture_macos.py"]}


@pytest.mark.parametrize("name", sorted(SOURCES))
def test_every_apple_name_exists(name):
    assert Checker(reference.load()).check(SOURCES[name].read_text()).problems == []


@pytest.mark.parametrize(
    ("name", "right", "wrong", "complaint"),
    [
        ("events.py", "CGEventPostToPid(", "CGEventPostToPID(", "is not in Quartz"),
        ("events.py", "kCGEventFlagMaskAlternate", "kCGEventFlagMaskOption", "is not in Quartz"),
        ("events.py", "CGEventSetFlags(event, flags)", "CGEventSetFlags(flags)", "takes 2 arguments, not 1"),
        ("ax.py", "AXUIElementGetPid(element, None)", "AXUIElementGetPid(element, 0)", "out-parameters"),
        ("ax.py", "AX.AXValueGetType(", "CF.AXValueGetType(", "is not in CoreFoundation"),
        ("ax.py", "objc.autorelease_pool", "objc.autoreleasepool", "is not in objc"),
        ("capture.py", "SC.SCScreenshotManager", "SC.SCScreenShotManager", "is not in ScreenCaptureKit"),
        ("capture.py", "setShowsCursor_", "setShowCursor_", "is not a method of SCStreamConfiguration"),
        ("capture.py", "setShowsCursor_", "setHasShadow_", "is not a method of SCStreamConfiguration"),
        ("capture.py", "window.windowID()", "window.windowId()", "is not a method of any class"),
        ("capture.py", '"setIncludeChildWindows:"', '"setIncludesChildWindows:"', "is no selector"),
        ("overlay.py", "orderWindow_relativeTo_", "orderWindowRelativeTo_", "is not a method of NSWindow"),
        ("overlay.py", "orderOut_(None)", "orderOut_()", "is given 0 arguments"),
        ("windows.py", "native.isHidden()", "native.hidden()", "is not a method of NSRunningApplication"),
        ("windows.py", '"AXMinimized"', '"AXMinimised"', "is no accessibility name"),
        ("taps.py", "event: Any, context: Any)", "event: Any)", "calls back with 4 arguments, not 3"),
        ("keyboard.py", '"CFRelease": (None, [_POINTER])', '"CFRelease": (None, [])', "takes no 0"),
        ("keyboard.py", "carbon.LMGetKbdType", "carbon.LMGetKeyboardType", "is not in the SDK"),
        ("pasteboard.py", "def pasteboard_provideDataForType_", "def pasteboard_provideData_", "overrides nothing"),
        ("fixture_macos.py", "setRichText_", "setRichtext_", "is not a method of NSTextView"),
    ],
)
def test_a_planted_mistake_is_found(name, right, wrong, complaint):
    source = SOURCES[name].read_text()
    assert right in source
    problems = Checker(reference.load()).check(source.replace(right, wrong)).problems
    assert any(complaint in problem for problem in problems), problems


def test_the_reference_is_of_the_locked_pyobjc():
    locked = {entry["name"]: entry.get("version") for entry in tomllib.loads((ROOT / "uv.lock").read_text())["package"]}
    assert {name: locked[name] for name in reference.WHEELS} == reference.WHEELS


def test_private_frameworks_are_loaded_in_one_file():
    assert [name for name, path in SOURCES.items() if "PrivateFrameworks" in path.read_text()] == ["private.py"]
