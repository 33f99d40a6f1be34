"""Every tool, written once for all platforms: a function of the call and its validated arguments."""

from collections.abc import Awaitable, Callable
from typing import Any

from pillion.contract.results import Result
from pillion.runtime.call import Call
from pillion.runtime.tools import (
    applescript,
    apps,
    clipboard,
    display,
    dragging,
    files,
    forms,
    keyboard,
    menus,
    navigation,
    pointer,
    reading,
    secondary,
    sessions,
    text,
    values,
    verify,
    window_control,
)  # fmt: skip

Handler = Callable[[Call, Any], Awaitable[Result]]

_ALL: tuple[Handler, ...] = (
    apps.list_apps, apps.launch_app, apps.list_windows,
    reading.get_app_state, text.read_text, verify.verify_state,
    display.get_screenshot, display.get_desktop_state, display.get_screen_size, display.get_cursor_position,
    pointer.click, pointer.scroll, dragging.drag, pointer.move_cursor, secondary.perform_secondary_action,
    keyboard.type_text, keyboard.press_key, keyboard.hotkey, keyboard.select_text,
    values.set_value, forms.fill_form, menus.invoke_menu, navigation.navigate, files.choose_file,
    clipboard.paste, clipboard.clipboard_read, clipboard.clipboard_write,
    window_control.set_window_frame, window_control.close_window,
    sessions.js, sessions.js_reset, sessions.start_session, sessions.end_session,
    applescript.run_applescript,
)  # fmt: skip
HANDLERS = {handler.__name__: handler for handler in _ALL}
WITHOUT_DESKTOP = {"run_applescript"}
"""The tools that have effects, but need no backend."""
