"""Holds the keyboard's half of the invariant Aimed. Every key goes through one of the handles here.

`Steering` has only keys that destroy nothing. An `Editor` has select-all, Delete and Return, and exists only once a
text editor is known to have the focus. Only the functions of this module make either.
`AgentKeys` sends what the call's own arguments ask for, and nothing else.
"""

from typing import Literal

from pillion.backends.model import SelectText, secret_in_the_way
from pillion.contract import arguments
from pillion.contract.errors import PillionError, Refused
from pillion.input.gestures import Keys, Text
from pillion.input.keys import Chord, Modifier, parse_chord
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.actions.focus import focus, has_lost_focus
from pillion.runtime.waiting import OPENING_SECONDS, until
from pillion.tree.node import Node
from pillion.tree.ranges import parse_range
from pillion.tree.values import takes_text

HarmlessKey = Literal["Up", "Down", "Left", "Right", "Home", "End", "Page_Up", "Page_Down", "F2", "Tab", " ", "Shift_L"]
Shortcut = Literal["l", "g", "t", "r", "[", "]", "Left", "Right", "Home"]
"""With a modifier, these lead to an address or a path, a new tab, or another page or folder."""


class Steering:
    """The keys that move within a focused control, or open it."""

    def __init__(self, action: Action) -> None:
        self._action = action

    async def press(self, key: HarmlessKey, *held: Modifier, times: int = 1) -> None:
        for _ in range(times):
            await self._action.ladder.press_keys(Chord(key, frozenset(held)))


class Editor(Steering):
    """The keys of a text editor that has the focus."""

    def __init__(self, action: Action, label: str, watched: Node | None) -> None:
        super().__init__(action)
        self._label = label
        self._watched = watched
        """The element that must still have the focus before a key that could do harm. None if the app can't tell."""

    async def type(self, text: str) -> None:
        assert not needs_paste(text), "Return and Tab are pressed by their own methods"
        await self._action.ladder.type_keys(text)

    async def paste(self, text: str) -> None:
        await _paste(self._action, text, None)

    async def select_all(self) -> None:
        node = self._watched
        if node is None or not node.shares_selection:
            await self._press_harmful(await shortcut_for(self._action, "select_all"))
            return
        # The shortcut would select all the other paragraphs too.
        whole = 0, len((await self._action.inspect(node)).value or "")
        if not await self.select(whole):
            raise PillionError("mismatch", f"the text of {self._label} could not be selected")

    async def select(self, span: tuple[int, int]) -> bool:
        node = self._watched
        if node is None or not await self._action.ladder.operate(SelectText(node, *span)):
            return False
        return await self._action.reads_back(node, lambda now: now.selection == span)

    async def delete(self, key: Literal["Delete", "BackSpace"] = "BackSpace") -> None:
        await self._press_harmful(Chord(key))

    async def enter(self) -> None:
        await self._press_harmful(Chord("Return"))

    async def _press_harmful(self, chord: Chord) -> None:
        if self._watched and await has_lost_focus(self._action, self._watched):
            raise PillionError("mismatch", f"{self._label} has lost the focus, so {chord} was not pressed")
        await self._action.ladder.press_keys(chord)


class AgentKeys:
    """What the agent itself asked for. It goes to the window's focus, wherever that is."""

    def __init__(self, action: Action) -> None:
        self._action = action

    @property
    def chord(self) -> Chord:
        args = self._action.args
        assert isinstance(args, arguments.PressKey | arguments.Hotkey)
        return parse_chord(args.key if isinstance(args, arguments.PressKey) else "+".join(args.keys))

    async def press(self) -> None:
        await self._action.ladder.press_keys(self.chord)

    async def submit(self) -> None:
        args = self._action.args
        assert isinstance(args, arguments.SetValue) and args.submit
        await self._action.ladder.press_keys(Chord("Return"))

    async def type(self, *, may_open_editor: bool) -> None:
        action = self._action
        assert isinstance(action.args, arguments.TypeText)
        text = action.args.text
        if not may_open_editor or len(text) == 1 or not text[0].isprintable():
            await action.ladder.type_keys(text)
            return

        before = {item.key for item in action.finder.known}

        async def has_opened() -> bool:
            editors = [item for item in (await action.snapshot()).items if item.node.role == "text_area"]
            return any(item.key not in before or "focused" in item.node.states for item in editors)

        await action.ladder.type_keys(text, 0, 1)
        await until(has_opened, OPENING_SECONDS / 3, action.observer.wake)
        await action.ladder.type_keys(text, 1)

    async def type_for_paste(self, text: str) -> None:
        assert isinstance(self._action.args, arguments.Paste) and not needs_paste(text)
        await self._action.ladder.type_keys(text)

    async def paste(self, text: str, html: str | None) -> None:
        assert isinstance(self._action.args, arguments.Paste)
        await _paste(self._action, text, html)


async def steer(action: Action, target: Target, *, may_click: bool = True) -> Steering:
    await action.ladder.require(Keys(Chord("Right")))
    await focus(action, target, may_click=may_click)
    return Steering(action)


def steer_focused(action: Action) -> Steering:
    """For what the step before has given the keys to, such as a list that it opened."""
    return Steering(action)


async def edit(action: Action, target: Target) -> Editor:
    """Focuses a text editor, or a spreadsheet's cell. Anything else is refused."""
    node = target.element
    is_sheet_cell = await in_sheet(action, node)
    if not (is_sheet_cell or takes_text(node)):
        raise Refused("unsupported", f"{target.label} is no editor for text")
    await action.ladder.require(Text("a"))
    await focus(action, target)
    # Typing in a cell moves the focus to an editor of its own, and a terminal may never report it.
    return Editor(action, target.label, None if is_sheet_cell or node.role == "terminal" else node)


async def overwrite_unseen(action: Action, target: Target, text: str, *, by_paste: bool = False) -> None:
    """In a window without a tree, the word of the agent or of a profile is all that can tell of an editor.

    So the text only goes over the old one, and neither Delete nor Return is ever sent.
    """
    if any("ocr" not in item.node.states for item in (await action.finder.visible()).items):
        raise Refused("unsupported", f"there is no editor for text at {target.label}")
    if not text:
        why = "with no tree, nothing shows that Delete would reach a field"
        raise Refused("unsupported", f"{target.label} can't be emptied: {why}; select its text, and use press_key")
    by_paste = by_paste or needs_paste(text)
    await require_retyping(action, text, by_paste=by_paste)
    if target.at:
        await focus(action, target)
    editor = Editor(action, target.label, None)
    await editor.select_all()
    await (editor.paste(text) if by_paste else editor.type(text))


async def answer_popup(action: Action, popup: Node, text: str) -> None:
    """For a pop-up that a profile knows to take a line of text, and that has all the keys while it shows."""

    async def require_open() -> None:
        if not await action.reads_back(popup, lambda now: "offscreen" not in now.states, 0):
            raise PillionError("mismatch", "the pop-up has closed, so no more keys were pressed")

    editor = Editor(action, "the pop-up", None)
    await require_open()
    await editor.type(text)
    await require_open()
    await editor.enter()


async def edit_selected_cells(action: Action, corner: Node) -> Editor:
    """For the range that is selected from this cell of a spreadsheet on."""

    def is_current(now: Node) -> bool:
        return {"focused", "selected"} <= now.states

    if not (await in_sheet(action, corner) and await action.reads_back(corner, is_current)):
        raise PillionError("mismatch", "the selected cells don't have the focus")
    return Editor(action, "the selection", None)


async def in_sheet(action: Action, node: Node) -> bool:
    if node.role != "cell":
        return False
    if action.traits.is_sheet_cell(node):
        return True
    place = parse_range(node.name)
    cell = place and await action.call.accessibility.cell(action.window, place.rows[0], place.columns[0])
    return bool(cell and cell.ref == node.ref)


async def escape(action: Action) -> None:
    """For a list, a menu or an editor that is known to be open. Otherwise it could cancel a dialog."""
    await action.ladder.press_keys(Chord("Escape"))


async def press_shortcut(action: Action, key: Shortcut, held: frozenset[Modifier]) -> None:
    await action.ladder.press_keys(Chord(key, held))


async def press_mnemonic(action: Action, letter: str) -> None:
    assert letter.isalnum() and len(letter) == 1
    await action.ladder.press_keys(Chord(letter, frozenset({"alt"})))


async def shortcut_for(action: Action, purpose: Literal["paste", "select_all"]) -> Chord:
    if purpose == "paste":
        # Some desktops offer the clipboard only to the window in front.
        await action.ladder.come_forward()
    return await action.call.backend.input.shortcut(action.window, purpose)


async def command_key(action: Action) -> frozenset[Modifier]:
    """What the platform's shortcuts hold down: ctrl, or the Command key."""
    return (await shortcut_for(action, "select_all")).modifiers


def needs_paste(text: str) -> bool:
    """Typed, Tab would move the focus, and Return may send a message."""
    return "\t" in text or "\n" in text


async def require_retyping(action: Action, text: str, *, by_paste: bool) -> None:
    """Refuses before the first step if the text could not take the place of another."""
    await action.ladder.require(Keys(await shortcut_for(action, "select_all")), Text(text))
    if by_paste:
        await require_paste(action)


async def require_paste(action: Action) -> None:
    """Refuses before the first step if a later paste could not work."""
    clipboard = action.call.need(action.call.backend.clipboard, "clipboard")
    action.call.checks.admit_clipboard()
    if await clipboard.is_secret():
        raise secret_in_the_way()
    await action.ladder.require(Keys(await shortcut_for(action, "paste")))


async def _paste(action: Action, text: str, html: str | None) -> None:
    clipboard = action.call.need(action.call.backend.clipboard, "clipboard")
    chord = await shortcut_for(action, "paste")
    async with clipboard.lend(action.window, text, html) as fetched:
        action.call.is_lending = True
        try:
            await action.ladder.press_keys(chord)
        finally:
            action.call.is_lending = False
        await fetched()
