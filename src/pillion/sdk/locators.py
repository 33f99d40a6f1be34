"""Apps, windows and elements as descriptions, resolved afresh at each use."""

import asyncio
import time
from collections.abc import Coroutine, Mapping, Sequence
from typing import Any, Generic, Literal, TypedDict, Unpack, overload

from pillion.contract.arguments import MAX_WAIT_MS
from pillion.contract.errors import Refused
from pillion.contract.results import Element, Result
from pillion.input.gestures import Button
from pillion.sdk.caller import Caller, Pending, R
from pillion.tree.node import Role

POLL_SECONDS = 0.05
_RETRIED_CODES = ("not_found", "disabled")


class ActionOptions(TypedDict, total=False):
    timeout: float
    """Seconds to wait for the target to be there and enabled. The default is the driver's."""
    screenshot: bool
    foreground: bool


class Target(Generic[R]):
    """The actions that a window and an element share."""

    def __init__(self, driver: Caller[R], target: Mapping[str, object]) -> None:
        self._driver: Caller[R] = driver
        self._target = {key: value for key, value in target.items() if value is not None}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{key}={value!r}' for key, value in self._target.items())})"

    def type_text(self, text: str, **options: Unpack[ActionOptions]) -> R:
        return self._act("type_text", text=text, **options)

    def press_key(self, key: str, **options: Unpack[ActionOptions]) -> R:
        return self._act("press_key", key=key, **options)

    def paste(self, text: str, format: Literal["text", "md", "html"] = "text", **options: Unpack[ActionOptions]) -> R:
        return self._act("paste", text=text, format=format, **options)

    def scroll(
        self, direction: Literal["up", "down", "left", "right"], pages: float = 1, **options: Unpack[ActionOptions]
    ) -> R:
        return self._act("scroll", direction=direction, pages=pages, **options)

    @property
    def _window(self) -> dict[str, object]:
        return {key: value for key, value in self._target.items() if key in ("app", "window_id")}

    def _act(self, tool: str, timeout: float | None = None, **arguments: object) -> R:
        result: R = self._driver._run(self._call_with_retries(tool, self._target | arguments, timeout))
        return result

    async def _call_with_retries(self, tool: str, arguments: Mapping[str, object], timeout: float | None) -> Result:
        """Retries while the target is missing or disabled. That can't act twice, since a refused call did nothing."""
        deadline = self._deadline(timeout)
        while True:
            try:
                return await self._driver._send(tool, arguments)
            except Refused as refusal:
                if refusal.code not in _RETRIED_CODES or time.monotonic() >= deadline:
                    raise
            await asyncio.sleep(POLL_SECONDS)

    def _deadline(self, timeout: float | None) -> float:
        return time.monotonic() + (self._driver.timeout if timeout is None else timeout)


class Locator(Target[R]):
    """One element. Using it waits until it is there; several matches are an error."""

    def click(
        self,
        *,
        button: Button = "left",
        count: int = 1,
        modifiers: Sequence[str] = (),
        **options: Unpack[ActionOptions],
    ) -> R:
        return self._act("click", mouse_button=button, click_count=count, modifiers=list(modifiers), **options)

    def hover(self, **options: Unpack[ActionOptions]) -> R:
        return self._act("move_cursor", **options)

    def set_value(self, value: str | float | bool, **options: Unpack[ActionOptions]) -> R:
        return self._act("set_value", value=value, **options)

    def check(self, **options: Unpack[ActionOptions]) -> R:
        return self.set_value(True, **options)

    def uncheck(self, **options: Unpack[ActionOptions]) -> R:
        return self.set_value(False, **options)

    def select_text(self, text: str, *, prefix: str = "", suffix: str = "", **options: Unpack[ActionOptions]) -> R:
        return self._act("select_text", text=text, prefix=prefix, suffix=suffix, **options)

    def perform(self, action: str, **options: Unpack[ActionOptions]) -> R:
        """Runs a secondary action, such as `expand` or `scroll_into_view`."""
        return self._act("perform_secondary_action", action=action, **options)

    @overload
    def element(self: "Locator[Result]", *, timeout: float | None = None) -> Element: ...
    @overload
    def element(self: "Locator[Pending]", *, timeout: float | None = None) -> Coroutine[Any, Any, Element]: ...
    def element(self, *, timeout: float | None = None) -> Any:
        """The element as it is now."""
        return self._driver._run(self._resolve(timeout))

    @overload
    def text(self: "Locator[Result]", *, timeout: float | None = None) -> str: ...
    @overload
    def text(self: "Locator[Pending]", *, timeout: float | None = None) -> Coroutine[Any, Any, str]: ...
    def text(self, *, timeout: float | None = None) -> Any:
        """The element's whole value, or its name if it has none."""

        async def text() -> str:
            element = await self._resolve(timeout)
            if element.value is None:
                return element.name
            page: dict[str, object] = {**self._window, "element_index": element.index, "screenshot": False}
            text, offset = "", 0
            while True:
                result = await self._driver._send("get_app_state", page | {"offset": offset})
                if result.value is None:
                    # For an element with children, `get_app_state` gives its subtree instead of its value.
                    return element.value
                text += result.value
                if result.next_offset is None:
                    return text
                offset = result.next_offset

        return self._driver._run(text())

    async def _resolve(self, timeout: float | None) -> Element:
        result = await verify(self, {}, timeout)
        if result.outcome != "satisfied":
            raise Refused("not_found", f"{self!r}: {result.text}")
        if len(result.elements) != 1:
            raise Refused("ambiguous", f"{self!r} does not match one element: {result.text}")
        return result.elements[0]


class Scope(Target[R]):
    """What an app and a window share."""

    def locator(self, name: str | None = None, *, role: Role | None = None, near: str | None = None) -> Locator[R]:
        """The element with this name, role or both. `near` is a text of its row, card, group or dialog."""
        if name is None and role is None:
            raise ValueError("a locator needs a name, a role or both")
        return Locator(self._driver, self._target | {"name": name, "role": role, "near": near})

    def fill_form(
        self, fields: Mapping[str, str | float | bool], *, press: str | None = None, **options: Unpack[ActionOptions]
    ) -> R:
        """Sets each named field, and then presses the button if all were taken."""
        return self._act("fill_form", fields=dict(fields), press=press, **options)

    def state(self, *, query: str | None = None, screenshot: bool = False, timeout: float | None = None) -> R:
        """Reads the tree, or searches all of it for `query`."""
        return self._act("get_app_state", timeout, query=query, screenshot=screenshot)

    def screenshot(self, *, timeout: float | None = None) -> R:
        return self._act("get_screenshot", timeout)

    def invoke_menu(self, *path: str, **options: Unpack[ActionOptions]) -> R:
        return self._act("invoke_menu", path=list(path), **options)

    def close(self, **options: Unpack[ActionOptions]) -> R:
        """Closes the window as its close button does."""
        return self._act("close_window", **options)


class Window(Scope[R]):
    """One window, whatever else its app opens."""


class App(Scope[R]):
    """An app. Actions go to its modal dialog if it has one, else to the window last read, else to its topmost."""

    @overload
    def window(self: "App[Result]", title: str = "", *, timeout: float | None = None) -> Window[Result]: ...
    @overload
    def window(
        self: "App[Pending]", title: str = "", *, timeout: float | None = None
    ) -> Coroutine[Any, Any, Window[Pending]]: ...
    def window(self, title: str = "", *, timeout: float | None = None) -> Any:
        """Waits for the app's one window that has `title` in its title."""

        async def window() -> Window[R]:
            deadline = self._deadline(timeout)
            while True:
                left = deadline - time.monotonic()
                windows = (await self._call_with_retries("list_windows", self._target, left)).windows
                found = [window for window in windows if title == window.title]
                found = found or [window for window in windows if title.casefold() in window.title.casefold()]
                if len(found) == 1:
                    return Window(self._driver, {"window_id": found[0].window_id})
                if found or time.monotonic() >= deadline:
                    titles = [window.title for window in windows]
                    message = f"{self!r} has {len(found)} windows titled {title!r}; its titles are {titles}"
                    raise Refused("ambiguous" if found else "not_found", message)
                await asyncio.sleep(POLL_SECONDS)

        return self._driver._run(window())


async def verify(target: Target[R], condition: Mapping[str, object], timeout: float | None) -> Result:
    """Calls `verify_state` until it is satisfied, past the tool's own time limit and while the window is missing."""
    deadline = target._deadline(timeout)
    while True:
        left = max(0.0, deadline - time.monotonic())
        arguments = {**target._target, **condition, "timeout_ms": min(round(left * 1000), MAX_WAIT_MS)}
        result = await target._call_with_retries("verify_state", arguments, left)
        if result.outcome == "satisfied" or time.monotonic() >= deadline:
            return result
        await asyncio.sleep(POLL_SECONDS)
