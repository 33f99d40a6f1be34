"""Judges input by what it would press: a risky control needs approval, and Copy or Paste needs the clipboard."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from pillion.backends.model import Unavailable, Window, concealed_clipboard
from pillion.backends.protocols import Clipboard
from pillion.contract.errors import Refused
from pillion.contract.tools import TOOLS
from pillion.input.gestures import Click, Drag, Gesture, Keys, Text
from pillion.policy import controls
from pillion.policy.engine import Denial
from pillion.policy.rules import Request
from pillion.runtime.enforcement.checks import Checks, program
from pillion.runtime.enforcement.trees import CheckedTrees
from pillion.tree.node import Node
from pillion.tree.render import quote


@dataclass(frozen=True, slots=True)
class RiskyInputRules:
    checks: Checks
    trees: CheckedTrees
    translations: Callable[[Window, str], frozenset[str]]
    clipboard: Clipboard | None

    def admit_menu_path(self, window: Window, path: list[str]) -> None:
        """Judges by the titles alone, so that the person is asked before any menu has been opened."""
        for title in path[1:] or path:
            self.admit_clipboard_use(window, self.clipboard_use(window, Node(None, "menu_item", title)))
        if self._asks and controls.sounds_risky(path[-1]):
            self._approve_press(window, path[-1])

    async def admit_press(self, window: Window, node: Node) -> None:
        if controls.is_command(node):
            await self._admit_clipboard_step(window, self.clipboard_use(window, node))
        if self._asks:
            root = await self.trees.last(window)
            if controls.is_risky(node, _question(window, root) if root else ""):
                self._approve_press(window, node.name)

    async def admit_return_in(self, window: Window, field: Node) -> None:
        """Judges Return as if the field had the focus already, so that the person is asked before it is clicked."""
        root = await self.trees.last(window) if self._asks else None
        label = controls.pressed_by_keys(Text("\n"), root, _question(window, root), field) if root else None
        if label is not None:
            self._approve_press(window, label)

    def clipboard_use(self, window: Window, command: Node) -> controls.ClipboardTool | None:
        return controls.clipboard_by_command(command, partial(self.translations, window))

    async def admit_gesture(self, window: Window, gesture: Gesture) -> None:
        await self._admit_clipboard_step(window, controls.clipboard_by_gesture(gesture))
        if not (self._asks or self._limits_clipboard(window) or await self._is_secret_at_stake()):
            return
        if isinstance(gesture, Keys | Text):
            await self._admit_keys(window, gesture)
        elif isinstance(gesture, Click | Drag):
            await self._admit_click(window, gesture)

    @property
    def _asks(self) -> bool:
        return "risky" in self.checks.policy.approve

    async def _admit_keys(self, window: Window, gesture: Keys | Text) -> None:
        root = await self.trees.last(window, fresh=True)
        for item in controls.chosen_by_keys(gesture, root) if root else ():
            await self.admit_press(window, item)
        if not controls.may_press(gesture):
            return
        if root and (focus := controls.focus_of(root)) and controls.is_command(focus):
            await self._admit_clipboard_step(window, self.clipboard_use(window, focus))
        if self._asks:
            label = controls.pressed_by_keys(gesture, root, _question(window, root)) if root else ""
            if label is not None:
                self._approve_press(window, label)

    async def _admit_click(self, window: Window, gesture: Click | Drag) -> None:
        root = await self.trees.last(window)
        if root is None or self.trees.exact is None:
            if self._asks:
                self._approve_press(window, "")
            return
        question = _question(window, root)
        point = gesture.at if isinstance(gesture, Click) else gesture.to
        for node in root.walk():
            matters = (self._asks and controls.is_risky(node, question)) or self.clipboard_use(window, node)
            if matters and node.ref is not None and "offscreen" not in node.states:
                bounds = node.bounds or (await self.trees.exact.inspect(window, node.ref)).bounds
                if bounds and bounds.contains(point):
                    await self.admit_press(window, node)

    def _limits_clipboard(self, window: Window) -> bool:
        tools: tuple[controls.ClipboardTool, ...] = ("clipboard_read", "clipboard_write")
        return bool(self.checks.policy.layers) and any(self._clipboard_denial(window, tool) for tool in tools)

    def _clipboard_denial(self, window: Window, tool: controls.ClipboardTool) -> Denial | None:
        return self.checks.policy.denial(Request(tool, TOOLS[tool].effects, {}, program(window.app)))

    async def _is_secret_at_stake(self) -> bool:
        with suppress(Refused, Unavailable):
            return self.clipboard is not None and await self.clipboard.is_secret()
        return False

    async def _admit_clipboard_step(self, window: Window, tool: controls.ClipboardTool | None) -> None:
        self.admit_clipboard_use(window, tool)
        if tool == "clipboard_read" and await self._is_secret_at_stake():
            raise concealed_clipboard()

    def admit_clipboard_use(self, window: Window, tool: controls.ClipboardTool | None) -> None:
        """Input that does the work of a clipboard tool is denied wherever that tool is."""
        if tool and (denial := self._clipboard_denial(window, tool)):
            self.checks.refuse(denial, f"This would {tool.removeprefix('clipboard_')} the user's clipboard")

    def _approve_press(self, window: Window, label: str) -> None:
        label, app = " ".join(label.split()).rstrip(".…")[:80], quote(window.app.name, 60)
        what = f"press {quote(label, 80)} in {app}" if label else f"press something in {app}, which names no controls"
        self.checks.approve("press", window.app, what, label)


def _question(window: Window, root: Node) -> str:
    """What the window's dialog asks. A plain OK is risky if the question is."""
    return controls.dialog_text(root, is_dialog=window.modal or window.owner is not None)
