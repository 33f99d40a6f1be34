"""The route ladder: delivers each step of an action by the first route that works, and records it.

From the least to the most intrusive, the routes are `accessibility`, `devtools`, `document`, `targeted`, `borrowed`
and `foreground`. The next one is tried only after `Unavailable`, which guarantees that nothing was done. So no step
can happen twice.
"""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from typing import TypeVar, get_args

from pillion.backends import model
from pillion.backends.model import Inactive, Operation, Unavailable, Window
from pillion.backends.protocols import Pages
from pillion.contract.errors import Failed, Refused
from pillion.input.geometry import Point, Rect
from pillion.input.gestures import Click, Drag, Gesture, Hover, Keys, Route, Text, Wheel
from pillion.input.keys import Chord
from pillion.runtime.actions.user_activity import UserActivity, input_guard
from pillion.runtime.call import Call
from pillion.runtime.delivery import Preparation, Step, Typing
from pillion.runtime.session_clipboard import ActionClipboard
from pillion.runtime.sources.devtools.dom import DomRef
from pillion.tree.render import counted, title

T = TypeVar("T")

PIECE = 200
"""How many characters are typed between two checks that the person is idle and the window is still there."""
_VERBS: dict[type, str] = {
    Click: "clicked",
    Drag: "dragged",
    Wheel: "scrolled",
    model.Press: "clicked",
    model.SetValue: "set",
    model.Choose: "set",
    model.ChooseByTitle: "set",
    model.SelectText: "selected text in",
    model.ScrollPages: "scrolled",
}


async def deliver(call: Call, step: str, request: Callable[[], Awaitable[T]]) -> T:
    """Makes a request that has only one route, such as a launch or a write to the clipboard."""
    with call.delivery.recording(step):
        return await request()


class Ladder:
    """Owns the way into one window for one action: the route that was needed, and why others were not possible.

    Keys come here only through the handles of `keys.py`.
    """

    def __init__(self, call: Call, window: Window, scope: AsyncExitStack) -> None:
        self._call, self._window, self._scope = call, window, scope
        self._user = UserActivity(call.backend.presence, window)
        self._clipboard = ActionClipboard(call, window, scope)
        self._declined: list[str] = []
        self._attending = AsyncExitStack()
        self.foreground = self._is_in_front = False
        self.route: Route | None = None
        """The most intrusive route that a step has taken."""
        self.wheel_area: Rect | None = None
        """The box that the last operation could not scroll, if that is known."""

    async def begin(self, *, foreground: bool) -> None:
        """Waits until the person has left the app alone, and protects their focus until the action's scope ends."""
        await self._user.wait_until_idle()
        if notices := self._call.backend.notices:
            self._scope.callback(lambda: self._call.notes.extend(notices(self._window)))
        if foreground:
            self._call.checks.admit_foreground(self._window.app)
        if self._call.settings.guard == "always":
            await self._raise_guard()
        await self._attend(foreground=False)
        self.foreground = foreground
        if self._window.hidden:
            await self.come_forward()
        await self._clipboard.watch(foreground=foreground)

    @property
    def is_yet_to_come_forward(self) -> bool:
        return self.foreground and not self._is_in_front

    async def come_forward(self) -> None:
        """Brings the window of a `foreground` action to the front. It is left until a step needs it, so that a call
        that is refused before then has not taken the person's focus."""
        if not self.is_yet_to_come_forward:
            return
        await self._user.wait_until_idle()
        await self._attending.aclose()
        if self._call.settings.guard == "foreground":
            await self._raise_guard()
        await self._attend(foreground=True)

    async def _raise_guard(self) -> None:
        if presence := self._call.backend.presence:
            caption = f"{self._call.tool.name.replace('_', ' ').capitalize()} in {self._window.app.name}"
            await self._scope.enter_async_context(input_guard(presence, caption))

    async def to(self, dialog: Window) -> "Ladder":
        """The ladder into a dialog that the action has opened."""
        ladder = Ladder(self._call, dialog, self._scope)
        # Only one window at a time can be held in front.
        await self._attending.aclose()
        await ladder._attend(foreground=self._is_in_front)
        ladder.foreground = self.foreground
        ladder.route = self.route
        return ladder

    async def attend_again(self) -> None:
        """Tells a background window once more that it has the focus. A visit of the real focus makes it forget."""
        if not self.foreground:
            await self._attending.aclose()
            await self._attend(foreground=False)

    async def operate(self, operation: Operation) -> bool:
        """Tries a semantic operation. False means that nothing was done, and that raw input may be tried instead."""
        call, window, step = self._call, self._window, _described(operation)
        await self._clipboard.before(operation)

        async def while_active() -> None:
            async with call.backend.input.borrow(window):
                await call.accessibility.apply(window, operation)

        try:
            try:
                route: Route = "devtools" if isinstance(operation.node.ref, DomRef) else "accessibility"
                await self._take(route, step, lambda: call.accessibility.apply(window, operation))
            except Inactive:
                if not call.settings.borrow:
                    raise
                await self._take("borrowed", step, while_active)
        except Unavailable as reason:
            self._declined.append(str(reason))
            self.wheel_area = reason.area if isinstance(reason, model.ByWheel) else None
            return False
        writes = isinstance(operation, model.SetValue | model.InsertText | model.SelectText)
        if writes and "editable" in operation.node.states:
            call.session.written_fields[window.id] = operation.node
        if operation.node.bounds and not isinstance(operation, model.ScrollRows):
            self._show_cursor(operation.node.bounds.center)
        return True

    async def point(self, gesture: Click | Drag | Hover | Wheel) -> None:
        await self._clipboard.before(gesture)
        await self._climb(gesture, _described(gesture))
        self._show_cursor(gesture.at)

    async def prepare_for(self, chord: Chord) -> None:
        """Readies the clipboard for a chord that copies or pastes. That may refuse, so it can be done ahead."""
        await self._clipboard.before(Keys(chord))

    async def press_keys(self, chord: Chord) -> None:
        await self.prepare_for(chord)
        await self._climb(Keys(chord), f"pressed {chord}")

    async def type_keys(self, text: str, start: int = 0, end: int | None = None) -> None:
        """Types the text, or its characters from `start` up to `end`."""
        end = len(text) if end is None else end
        for first in range(start, end, PIECE):
            last = min(first + PIECE, end)
            await self._climb(Text(text[first:last]), Typing(first, last, len(text)))
            if last < end:
                await self._call.report_progress(last, len(text), "typing")

    async def blur(self) -> bool:
        """Tries to make the focused field commit, without moving the focus. False means that nothing was done."""
        if (blur := self._call.backend.blur) and not self.foreground:
            with suppress(Unavailable):
                await self._user.wait_until_idle()
                await deliver(self._call, "left the field", lambda: blur(self._window))
                return True
        return False

    async def request(self, step: str, request: Callable[[], Awaitable[None]]) -> None:
        """Makes a request of the window system rather than of the app, such as to move the window."""
        await self._take("targeted", step, request)

    async def in_page(self, step: str, request: Callable[[Pages], Awaitable[None]]) -> bool:
        """Tries a request to a browser's page. False means that nothing was done."""
        if (pages := self._call.backend.pages) and pages.may_serve(self._window):
            with suppress(Unavailable):
                await self._take("devtools", step, lambda: request(pages))
                return True
        return False

    async def in_document(self, step: str, request: Callable[[], Awaitable[T]]) -> T:
        """Makes a request of the window's `Documents`."""
        return await self._take("document", step, request)

    async def routes(self, gesture: Gesture) -> list[Route]:
        if self.foreground:
            return ["foreground"]
        routes: list[Route] = []
        try:
            routes += await self._call.backend.input.routes(self._window, gesture)
        except Unavailable as reason:
            self._declined.append(str(reason))
        if "borrowed" in routes and not self._call.settings.borrow:
            routes.remove("borrowed")
            self._declined.append("it needs the real pointer or focus for an instant, which --no-borrow forbids")
        return [*routes, "foreground"] if self._call.backend.unattended else routes

    async def require(self, *gestures: Gesture) -> None:
        """Refuses before the first step if a later one would have no route."""
        for gesture in gestures:
            if not await self.routes(gesture):
                raise self.no_route()

    def no_route(self) -> Refused:
        why = "; ".join(dict.fromkeys(self._declined[-2:])) or "this app takes no such input in the background"
        if self.foreground:
            return Refused("unsupported", why)
        return Refused("background_unavailable", f"{why}. Try another tool, or foreground=true if the user agrees")

    async def _climb(self, gesture: Gesture, step: Step) -> None:
        for route in await self.routes(gesture):

            async def send(route: Route = route) -> None:
                await self._call.backend.input.send(self._window, gesture, route)
                if isinstance(gesture, Text) and isinstance(step, Typing):
                    await self._check_still_open(gesture, step)

            try:
                if route == "foreground" and not self.foreground:
                    await self._attend(foreground=True)
                return await self._take(route, step, send)
            except Unavailable as reason:
                self._declined.append(str(reason))
        raise self.no_route()

    async def _take(self, route: Route, step: Step, request: Callable[[], Awaitable[T]]) -> T:
        await self._user.wait_until_idle()
        await self.come_forward()
        with self._call.delivery.recording(step):
            answer = await request()
        self.route = max(route, self.route or route, key=get_args(Route).index)
        return answer

    async def _check_still_open(self, piece: Text, step: Typing) -> None:
        """Keys that are sent to a closed window vanish without an error. Only a text's end may close it on purpose."""
        if step.end == step.total and (step.total == 1 or piece.text.endswith("\n")):
            return
        try:
            is_open = any(window.id == self._window.id for window in await self._call.windows())
        except (Refused, Unavailable) as error:
            # Either would claim that the piece was not sent.
            raise Failed("no_desktop", f"the windows can't be listed: {error}") from None
        if not is_open:
            raise Failed("app_gone", "the window closed meanwhile")

    async def _attend(self, *, foreground: bool) -> None:
        await self._attending.enter_async_context(self._call.backend.input.attend(self._window, foreground=foreground))
        self._scope.push_async_exit(self._attending)
        self.foreground = self._is_in_front = foreground

    def _show_cursor(self, at: Point) -> None:
        self._call.session.cursor = at
        if self._call.settings.cursor and self._call.backend.overlay and not self._window.hidden:
            self._call.backend.overlay.point(self._window, at)


def _described(step: Operation | Click | Drag | Hover | Wheel) -> Step:
    """Holds the invariant Refused: the kind of a step alone decides whether it only prepares."""
    match step:
        case Hover():
            return Preparation("hovered")
        case model.Focus(node):
            return Preparation(f"focused {title(node)}")
        case model.Reveal(node) | model.ScrollRows(node):
            return Preparation(f"scrolled to {title(node)}")
        case Click() | Drag() | Wheel():
            return _VERBS[type(step)]
        case model.InsertText(node, text):
            return f"typed {counted(len(text), 'character')} into {title(node)}"
        case model.Perform(node, action):
            return f"performed {action} on {title(node)}"
    return f"{_VERBS[type(step)]} {title(step.node)}"
