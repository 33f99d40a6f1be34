"""The display as a whole, and pictures on their own."""

import asyncio

from pillion.backends.model import Unavailable
from pillion.backends.protocols import Picture
from pillion.contract import arguments as a
from pillion.contract.errors import Refused
from pillion.contract.results import Result, Screenshot
from pillion.input.geometry import Rect
from pillion.runtime import screenshots
from pillion.runtime.call import Call
from pillion.runtime.output.reply import (
    Reply,
    take_screenshot,
    wants_screenshot,
    window_info,
    window_line,
    window_lines,
)
from pillion.runtime.targets.windows import find_window


async def _screen(call: Call) -> Picture:
    return await call.backend.capture.screen()


async def get_screenshot(call: Call, args: a.GetScreenshot) -> Result:
    if not wants_screenshot(call, True, by_default=True):
        raise Refused("policy_denied", "screenshots are turned off by --screenshots never; use get_app_state")
    window = None
    if args.app is not None or args.window_id is not None:
        window, _ = await find_window(call, args.app, args.window_id)
    subject = window_line(window) if window else "the display"
    shot: Screenshot | str | None
    if args.x is not None and args.y is not None and args.width and args.height:
        picture = await (call.backend.capture.window(window) if window else _screen(call))
        region = Rect(args.x, args.y, args.width, args.height)
        shot = await asyncio.to_thread(screenshots.zoomed, picture, region, call.settings.max_pixels)
        if shot is None:
            space = screenshots.space_of(picture, call.settings.max_pixels)
            raise Refused("invalid_argument", f"the region is outside the {space.width}x{space.height} screenshot")
        subject += f", zoomed in on {args.width}x{args.height} at {args.x},{args.y}"
    elif window:
        shot = await take_screenshot(call, window)
    else:
        shot = await asyncio.to_thread(screenshots.encode, await _screen(call), call.settings.max_pixels)
    if isinstance(shot, str):
        raise Unavailable(f"there is no picture: {shot}")
    reply = Reply(call, "ok", f"{subject}; the image is {shot.width}x{shot.height}")
    reply.attach(shot)
    return reply.result(window)


async def get_desktop_state(call: Call, args: a.GetDesktopState) -> Result:
    screen, windows = await call.backend.windows.screen(), await call.windows()
    reply = Reply(call, "ok", f"the display is {screen.width}x{screen.height}; its windows, topmost first:")
    for line in window_lines(windows):
        reply.say(line)
    if wants_screenshot(call, args.screenshot, by_default=True):
        try:
            reply.attach(await asyncio.to_thread(screenshots.encode, await _screen(call), call.settings.max_pixels))
        except Unavailable as reason:
            reply.attach(str(reason))
    return reply.result(screen=screen, windows=[window_info(window) for window in windows])


async def get_screen_size(call: Call, args: a.Arguments) -> Result:
    screen = await call.backend.windows.screen()
    return Result(outcome="ok", text=f"ok: {screen.width}x{screen.height}", screen=screen)


async def get_cursor_position(call: Call, args: a.Arguments) -> Result:
    cursor = call.session.cursor
    own = f"is at {cursor.x},{cursor.y}" if cursor else "has not been used"
    try:
        pointer = await call.backend.windows.pointer()
        theirs = f"is at {pointer.x},{pointer.y}"
    except Unavailable as reason:
        pointer, theirs = None, f"is unknown: {reason}"
    text = f"ok: on the screen, the agent's cursor {own}; the user's pointer {theirs}"
    return Result(outcome="ok", text=text, cursor=cursor, pointer=pointer)
