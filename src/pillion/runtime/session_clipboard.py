"""The session's clipboard: what the agent copies in the background goes there, and its pastes come from there."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress

from pillion.backends import model
from pillion.backends.model import Operation, Window, concealed_clipboard, secret_in_the_way
from pillion.backends.protocols import Copy
from pillion.contract.arguments import InvokeMenu
from pillion.contract.errors import Refused
from pillion.input.gestures import Click, Gesture, Keys
from pillion.policy import controls
from pillion.runtime.call import Call
from pillion.runtime.secrets import WITHHELD
from pillion.tree.node import Node

_PUT_BACK = "the user's was put back"


class ActionClipboard:
    """Owns one action's watch for copies, and its loan of the session's copy. Both end with `scope`."""

    def __init__(self, call: Call, window: Window, scope: AsyncExitStack) -> None:
        self._call, self._window, self._scope = call, window, scope
        self._expect_copy: Callable[[], Awaitable[None]] | None = None
        self._fetched: Callable[[], Awaitable[None]] | None = None
        self._diverts = self._pastes = False

    async def watch(self, *, foreground: bool) -> None:
        call, arguments = self._call, self._call.checks.arguments
        stays_in_front = foreground and not call.backend.copies_need_foreground
        self._diverts = not (stays_in_front or call.backend.unattended)
        if call.backend.copies:
            watching = call.backend.copies.watch(self._window, self._on_copy, divert=self._diverts)
            self._expect_copy = await self._scope.enter_async_context(watching)
        titles = arguments.path if isinstance(arguments, InvokeMenu) else []
        if any(self._use_of(Node(None, "menu_item", title)) == "clipboard_read" for title in titles):
            # Paste is disabled while the app sees nothing to paste.
            await self._prepare_paste()

    async def before(self, step: Operation | Gesture) -> None:
        """Called before each step, for those that look like a copy or a paste."""
        use = None
        if isinstance(step, model.Press):
            use = self._use_of(step.node)
        elif isinstance(step, model.Perform):
            use = controls.clipboard_by_label(step.action.removeprefix("clipboard."))
        elif isinstance(step, Keys) and not self._call.is_lending:
            use = controls.clipboard_by_gesture(step)
        elif isinstance(step, Click) and step.button == "right" and self._call.session.copy:
            # A context menu decides as it opens whether Paste is enabled.
            with suppress(Refused):
                await self._lend()
        if use == "clipboard_write":
            await self._refuse_if_secret_shows()
        if use == "clipboard_read":
            await self._prepare_paste()
        elif use == "clipboard_write" and self._expect_copy:
            await self._expect_copy()
        elif use == "clipboard_write" and self._diverts:
            self._scope.callback(self._warn_of_copy)

    async def _refuse_if_secret_shows(self) -> None:
        if await self._call.vault.entrusted_to(self._window.app) is None:
            return
        nodes = [item.node for item in (await self._call.snapshot(self._window, whole=True)).items]
        if any(node.is_revealed or WITHHELD in f"{node.name}{node.value}" for node in nodes):
            raise Refused("policy_denied", "nothing is copied from a window while it shows a secret")

    def _use_of(self, command: Node) -> controls.ClipboardTool | None:
        return self._call.risky_input.clipboard_use(self._window, command)

    async def _lend(self) -> None:
        call = self._call
        copy, clipboard = call.session.copy, call.backend.clipboard
        if copy and copy.secret:
            raise concealed_clipboard()
        if clipboard and await clipboard.is_secret():
            raise secret_in_the_way() if copy else concealed_clipboard()
        if call.backend.copies and self._fetched is None:
            self._fetched = await self._scope.enter_async_context(call.backend.copies.lend(self._window, copy))

    async def _prepare_paste(self) -> None:
        self._call.risky_input.admit_clipboard_use(self._window, "clipboard_read")
        await self._lend()
        if self._fetched and not self._pastes:
            self._pastes = True
            self._scope.push_async_callback(self._finish_paste, self._fetched)

    async def _finish_paste(self, fetched: Callable[[], Awaitable[None]]) -> None:
        if self._call.delivery.acted:
            await fetched()
        if self._call.delivery.acted and self._call.session.copy:
            self._call.notes.append("the app was given this session's clipboard, not the user's")

    def _on_copy(self, copy: Copy | None, loss: str) -> None:
        self._call.session.copy = copy
        if not self._diverts:
            note = "the copy is on the desktop's clipboard"
        else:
            fate = "the copy went to this session's clipboard" if copy else "the app did not hand over its copy"
            note = f"{fate}; {loss or _PUT_BACK}"
        if note not in self._call.notes:
            self._call.notes.append(note)

    def _warn_of_copy(self) -> None:
        if self._call.delivery.acted:
            where = f"on {self._call.backend.name}, a copy can't be kept apart"
            self._call.notes.append(f"this may have replaced the user's clipboard: {where}")
