"""Moving, resizing and closing windows."""

from pillion.backends.model import Window
from pillion.contract import arguments as a
from pillion.contract.results import Result
from pillion.input.geometry import Rect
from pillion.runtime.actions.action import Action, acting
from pillion.runtime.actions.expectations import MET, Expectation, Finding, fact
from pillion.runtime.actions.verdict import Done, conclude
from pillion.runtime.call import Call
from pillion.runtime.waiting import OPENING_SECONDS, READ_BACK_SECONDS, poll, until


async def _now(action: Action) -> Window | None:
    return next((window for window in await action.call.windows() if window.id == action.window.id), None)


def frame_text(frame: Rect) -> str:
    return f"{frame.width}x{frame.height} at {frame.x},{frame.y}"


async def _ask_for(action: Action, frame: Rect) -> None:
    windows = action.call.backend.windows
    await action.ladder.request(f"asked for {frame_text(frame)}", lambda: windows.set_frame(action.window, frame))


def _allowing_for_border(wanted: Rect, old: Rect, now: Rect) -> Rect | None:
    """Some window managers offset a window by its border's width. This gives the frame that makes up for that."""
    off = now.x - wanted.x
    return wanted.moved(-off, -off) if now != old and 0 < off <= 4 and now == wanted.moved(off, off) else None


async def set_window_frame(call: Call, args: a.SetWindowFrame) -> Result:
    async with acting(call, args, despite_dialog=True) as action:
        old = action.window.bounds
        wanted = old._replace(**args.model_dump(include={"x", "y", "width", "height"}, exclude_none=True))
        await _ask_for(action, wanted)
        async for _ in poll(READ_BACK_SECONDS):
            now = await _now(action)
            if now and (again := _allowing_for_border(wanted, old, now.bounds)):
                await _ask_for(action, again)
                break
            if now is None or now.bounds == wanted:
                break

        async def look() -> Finding:
            now = await _now(action)
            if now and now.bounds == wanted:
                return MET
            return Finding("unmet", f"the window is {frame_text(now.bounds) if now else 'closed'}; it may have limits")

        return await conclude(action, Done(f"the window is {frame_text(wanted)}", Expectation(look)))


async def close_window(call: Call, args: a.Action) -> Result:
    async with acting(call, args) as action:

        async def has_closed() -> bool:
            return await _now(action) is None

        async def has_answered() -> bool:
            return await has_closed() or await action.new_dialog() is not None

        await action.observer.baseline()
        await action.ladder.request("asked the window to close", lambda: call.backend.windows.close(action.window))
        await until(has_answered, OPENING_SECONDS)
        closed = fact(has_closed, "it is still open", is_required=False, seconds=0)
        return await conclude(action, Done("asked the window to close", closed))
