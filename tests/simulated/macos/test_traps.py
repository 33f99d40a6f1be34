"""The simulation is strict: each known trap of macOS raises, so the backend's passing on it means something."""

import asyncio
import importlib

import pytest

from tests.simulated.macos.running import driver, on_mac, person
from tests.simulated.macos.sim import strict
from tests.simulated.macos.sim.apps import Fixture

PANE = "AppKit.NSWindow.alloc().initWithContentRect_styleMask_backing_defer_(((0, 0), (9, 9)), 0, 2, False)"
KEY = "Quartz.CGEventCreateKeyboardEvent(None, 0, True)"
TITLE = "AX.AXUIElementCopyAttributeValue(AX.AXUIElementCreateApplication(app.pid), 'AXTitle', None)"


def evaluate(code, app):
    names = strict.modules() | {"AX": strict.modules()["ApplicationServices"], "app": app}
    return eval(code, names)


@pytest.mark.parametrize(
    ("code", "thread", "complaint"),
    [
        ("Quartz.CGEventPostToPID", "main", "Quartz has no"),
        ("Quartz.kVK_Return", "main", "Quartz has no"),
        ("CoreFoundation.NSWindow", "main", "CoreFoundation has no"),
        ("ScreenCaptureKit.SCStreamConfiguration.alloc().init().setShowCursor_", "main", "has no method"),
        ("AX.AXUIElementGetPid(app)", "main", "takes 2 arguments"),
        ("AX.AXUIElementGetPid(app, 0)", "main", "argument 1"),
        (f"Quartz.CGEventPostToPid({KEY}, app.pid)", "main", "argument 0"),
        (f"Quartz.CGEventKeyboardSetUnicodeString({KEY}, 1, '🙂')", "main", "UTF-16"),
        ("Quartz.CGEventCreateMouseEvent(None, Quartz.kCGEventRightMouseDown, (1, 1), 0)", "main", "doesn't match"),
        ("Quartz.CGEventPostToPid(app.pid, Quartz.CGEventCreateMouseEvent(None, 1, (1, 1), 0))", "main", "is lost"),
        ("AX.AXObserverCreate(app.pid, print, None)", "main", "callbackFor"),
        ("CoreFoundation.CFRunLoopRunInMode('kCFRunLoopDefaultMode', 1, True)", "other", "without sources"),
        ("ScreenCaptureKit.SCContentFilter.alloc().initWithDesktopIndependentWindow_(None)", "main", "aborts"),
        ("AppKit.NSWorkspace.sharedWorkspace().frontmostApplication()", "other", "main thread"),
        (PANE, "other", "main thread"),
        (f"{PANE}.close()", "main", "released twice"),
        (f"{PANE}.orderFrontRegardless()", "main", "takes the person's clicks"),
        (TITLE, "other", "no timeout"),
        (TITLE, "main", "blocks the event loop"),
    ],
)
async def test_a_trap_raises(mac, code, thread, complaint):
    app = Fixture()
    with pytest.raises(strict.Trap, match=complaint):
        evaluate(code, app) if thread == "main" else await asyncio.to_thread(evaluate, code, app)
    strict.violations.clear()


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
async def test_the_keyboard_layout_is_a_trap_off_the_main_thread(mac):
    from pillion.backends.macos import keyboard

    await asyncio.to_thread(keyboard._carbon().IsSecureEventInputEnabled)
    assert strict.violations == ["IsSecureEventInputEnabled belongs on the main thread"]
    strict.violations.clear()


@pytest.mark.parametrize(
    ("module", "name", "mistake", "check"),
    [
        ("operations", "focus", lambda element: None, "type_text"),
        ("vocabulary", "to_utf16", lambda value, index: index, "replace_selection"),
        ("private", "set_window_location", lambda event, at: None, "click_pixel"),
        ("private", "post_activation", lambda pid, window, active: True, "invoke_menu"),
        ("pasteboard", "_restore", lambda board, saved: None, "paste"),
    ],
)
@on_mac
async def test_a_mistake_planted_in_the_backend_fails_the_suite(mac, monkeypatch, module, name, mistake, check):
    from pillion.selftest import suite

    monkeypatch.setattr(suite, "PATIENCE", 0.2)
    monkeypatch.setattr(importlib.import_module(f"pillion.backends.macos.{module}"), name, mistake)
    fixture, _ = Fixture(), person()
    async with driver() as pillion:
        await pillion.clipboard_write(text="mine")
        assert (await suite.run_check(check, pillion, fixture)).status != "passed"
    strict.violations.clear()
