"""Text fields and editors: replacing all of the text, and committing it."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from pillion.backends.model import SetValue
from pillion.contract.errors import Refused
from pillion.input.gestures import Keys
from pillion.input.keys import Chord
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.actions.expectations import MET, Expectation, Finding, Follower, flawed, value_of
from pillion.runtime.actions.focus import focus
from pillion.runtime.actions.keys import Editor, edit, needs_paste, overwrite_unseen, require_retyping, steer_focused
from pillion.runtime.actions.verdict import Done, comes_true, secured
from pillion.runtime.controls.control import Control
from pillion.runtime.waiting import REACTION_SECONDS, READ_BACK_SECONDS
from pillion.tree.dates import is_date_or_time
from pillion.tree.node import CELLS, FIELDS, ROWS, Node
from pillion.tree.query import folded
from pillion.tree.render import counted
from pillion.tree.values import is_reformatted, same_value

Way = Callable[[str], Awaitable[bool]]
"""One way to put a value in. False means that it did nothing."""

_COMPLETION_SECONDS = 0.2
"""A completion's selection may be reported this long after its text."""
_MOST_ROWS_OF_FORM = 3
"""A table with no headers and so few rows may only lay a form out."""
_CANNOT_LEAVE = ("background_unavailable", "unsupported", "not_found", "stale_element", "user_active", "obscured")
_NOT_LEFT = ", but it could not be left, and some apps take a value only then"
_IN_CELL = ", which is still open in its cell; submit=true ends such an edit with Return"
_INVALID = Finding("flawed", ", which the app now marks as invalid")
_CLOSED = Finding("flawed", ", which closed when it was left; submit=true ends such an edit with Return")


class TextField(Control):
    def __init__(self, action: Action, target: Target) -> None:
        super().__init__(action, target)
        self.editor: Editor | None = None
        """There is one once keys have been used."""
        self.typed = ""
        self._has_focus_in_page = False
        self._has_left_in_page = False
        """Whether the page itself has taken the focus from the field, so that a key would reach nothing."""
        self._old_states = target.element.states

    def ways(self) -> list[Way]:
        return [self._fill_in_page, self._set_directly, self.retype]

    def expectation(self, value: str) -> Expectation | None:
        if "secure" in self.node.states or (self.node.partial and self.node.value is None):
            return None
        if "\n" in value and self.node.shares_selection:
            return paragraphs_of(self.action, self.target, value)
        return value_of(self.action, self.target, lambda now: same_value(now, value), value)

    async def write(self, value: str) -> Done:
        self.refuse_if_read_only()
        if "\n" in value and self.node.role not in ("text_area", "document"):
            raise Refused("invalid_argument", f"{self.label} holds one line; to press Return after it, use type_text")
        expected = self.expectation(value)
        if expected is None:
            await self.action.observer.baseline()
        *first_ways, last_way = self.ways()
        for way in first_ways:
            if await way(value) and not await self._was_ignored(expected):
                break
        else:
            if not await last_way(value) and not self.action.call.delivery.acted:
                raise self.action.ladder.no_route()
        if expected is None:
            return Done(f"set {self.label} to {counted(len(value), 'character')}, which it won't show")
        return Done(f"set {self.label}", expected)

    async def commit(self, written: Done) -> Done:
        holders = await self.action.holders(self.node)
        is_in_page = any(holder.is_page for holder in holders)
        if not is_in_page and self.node.role in ("text_area", "document", "terminal"):
            return written
        if self.editor is None and self.action.traits.setting_commits:
            return written
        before_leaving = written.expected and await secured(self.action, written.expected)
        if not is_in_page and _is_in_view_of_items(holders) and await self._is_open_editor():
            # Such an editor drops its text when it is left.
            await (await edit(self.action, self.target)).enter()
            return replace(written, expected=None)
        was_left = await self.leave()
        if written.expected is None or before_leaving is None:
            return written
        if not was_left:
            return replace(written, expected=flawed(before_leaving, _NOT_LEFT))
        expected = self._after_leaving(written.expected)
        if is_in_page and await _may_be_cell_editor(self.action, holders):
            expected = flawed(expected, _IN_CELL)
        return replace(written, expected=expected)

    async def submit(self, written: Done) -> Done:
        """Return may send what the app has committed, so the field is left first.

        One that had the focus already may close when it is left, and a picker may drop its date. Those are left
        afterwards.
        """
        if "focused" not in self._old_states and not is_date_or_time(self.typed):
            if self.editor is None:
                await self.refresh()
                await focus(self.action, self.target)
            # Not by Tab, which would take Return to the next field.
            await self.action.ladder.blur()
            return await super().submit(written)
        submitted = await super().submit(written)
        if await self.action.is_in_page(self.node) and await Follower(self.action, self.target).now():
            with suppress(Refused):
                await self.action.ladder.blur()
        return submitted

    async def leave(self, *, may_click: bool = True) -> bool:
        """Makes the field lose the focus, which is when many apps take its text. False if that can't be done."""
        if await self._leave_in_page():
            return True
        try:
            await self.action.ladder.require(Keys(Chord("Tab")))
            if self.editor is None:
                await self.refresh()
                await focus(self.action, self.target, may_click=may_click)
            # Tab might be inserted into a text of several lines.
            if not await self.action.ladder.blur() and self.node.role != "text_area":
                await steer_focused(self.action).press("Tab")
                self.action.call.session.written_fields[self.action.window.id] = self.node
        except Refused as refusal:
            if refusal.code not in _CANNOT_LEAVE:
                raise
            return False
        return True

    async def retype(self, value: str) -> bool:
        must_paste = needs_paste(value)
        await require_retyping(self.action, value, by_paste=must_paste)
        self.editor = await edit(self.action, self.target)
        self._has_left_in_page = False
        await self.editor.select_all()
        if not value:
            await self.editor.delete()
        elif must_paste:
            await self.editor.paste(value)
        elif await self._type_or_paste(self.editor, value):
            await self._drop_completion(self.editor, value)
            await self._replace_remainder(self.editor, value)
            self.typed = value
        return True

    async def _type_or_paste(self, editor: Editor, value: str) -> bool:
        """Whether it was typed. Some desktops have keys only for the characters of their layout."""
        try:
            await editor.type(value)
        except Refused as refusal:
            if refusal.code != "unsupported" or not self.may_paste():
                raise
            await editor.select_all()
            await editor.paste(value)
            return False
        return True

    async def _fill_in_page(self, value: str) -> bool:
        window, node = self.action.window, self.node
        is_filled = await self.action.ladder.in_page(f"set {self.label}", lambda pages: pages.fill(window, node, value))
        self._has_focus_in_page = is_filled
        return is_filled

    async def _leave_in_page(self) -> bool:
        window = self.action.window
        if not (self._has_focus_in_page or self.editor) or not await self.action.is_in_page(self.node):
            return False
        if has_left := await self.action.ladder.in_page("left the field", lambda pages: pages.leave(window)):
            self._has_left_in_page = True
            self.action.call.session.written_fields[window.id] = self.node
        return has_left

    async def _set_directly(self, value: str) -> bool:
        return await self.action.ladder.operate(SetValue(self.node, value))

    async def _was_ignored(self, expected: Expectation | None) -> bool:
        """Whether the field is as it was. If it has changed to something else, the app has had its say."""
        # Keys may wait in a busy app's queue, and the next way's would then be added to them.
        seconds = READ_BACK_SECONDS if self.editor else REACTION_SECONDS
        if expected is None or await comes_true(self.action, expected, seconds):
            return False
        now = await Follower(self.action, self.target).now()
        return now is not None and now.value == self.node.value

    def may_paste(self) -> bool:
        backend = self.action.call.backend
        has_clipboard = backend.clipboard is not None and not backend.remote_clipboard
        return has_clipboard and "secure" not in self.node.states and self.action.call.checks.allows_clipboard()

    async def _drop_completion(self, editor: Editor, value: str) -> None:
        """A field may complete what is typed, and leave the completion selected."""
        shown = ""

        def has_arrived(now: Node) -> bool:
            nonlocal shown
            shown = now.value or ""
            return folded(value) in folded(shown) or is_reformatted(shown, value)

        def is_completed(now: Node) -> bool:
            return now.selection == (len(value), len(shown))

        if self.node.value is None or not await self.action.reads_back(self.node, has_arrived):
            return
        if len(shown) > len(value) and await self.action.reads_back(self.node, is_completed, _COMPLETION_SECONDS):
            await editor.delete("Delete")

    async def _replace_remainder(self, editor: Editor, value: str) -> None:
        """A field may keep the shortcut for select-all to itself, and then has both the old text and the new."""
        old = self.node.value
        with suppress(Refused):
            shown = (await self.action.inspect(self.node)).value if old else None
            if old and shown in (old + value, value + old) and await editor.select((0, len(old + value))):
                await editor.type(value)

    async def _is_open_editor(self) -> bool:
        return "focused" in (await self.action.inspect(self.node)).states and self.editor is None

    def _after_leaving(self, expected: Expectation) -> Expectation:
        follower = Follower(self.action, self.target)

        async def look() -> Finding:
            finding = await expected.look()
            now = finding.element or await follower.now()
            if finding.state == "unmet":
                return _CLOSED if now is None else finding
            return _INVALID if now and now.value and "invalid" in now.states - self._old_states else finding

        return replace(expected, look=look)


class UnseenField(Control):
    """A field at a point of a window that has no tree."""

    async def write(self, value: str) -> Done:
        await self.action.observer.baseline()
        await overwrite_unseen(self.action, self.target, value)
        return Done(f"replaced the text at {self.label}")


async def fill(action: Action, target: Target, text: str) -> TextField:
    """Writes to a field on the way to something else, and fails unless the text is there."""
    field = TextField(action, target)
    written = await field.write(text)
    if written.expected:
        await secured(action, written.expected)
    return field


def paragraphs_of(action: Action, target: Target, text: str) -> Expectation:
    """Lines that are put into one paragraph become that paragraph, and new ones beside it."""
    lines = text.split("\n")
    old = {item.node.ref for item in action.finder.known} - {target.element.ref}

    async def look() -> Finding:
        items = (await action.snapshot(whole=True)).items
        ours = [item.node.value or "" for item in items if item.node.role == "text_area" and item.node.ref not in old]
        runs = (ours[start : start + len(lines)] for start in range(len(ours)))
        if lines in runs or text in ours:
            return MET
        if ours[:1] in (lines[:1], lines[-1:], ["".join(lines)]) and len(ours) < len(lines):
            return Finding("flawed", ", of whose lines only some can be read back")
        return Finding("unmet", f"{target.label} does not hold these lines")

    return Expectation(look)


def _is_in_view_of_items(holders: list[Node]) -> bool:
    return any(holder.role in ("table", "tree", *CELLS, *ROWS) for holder in holders[:1])


async def _may_be_cell_editor(action: Action, holders: list[Node]) -> bool:
    """Whether a field is in the only row of a grid that has any. A grid may keep its editor open when that is left."""
    table = next((holder for holder in holders if holder.role in ("table", "tree")), None)
    if table is None:
        return False
    rows = [item.node for item in await action.contents(table) if item.node.role in ROWS]
    body = [row for row in rows if all(part.role != "column_header" for part in row.walk())]
    with_fields = [row for row in body if any(part.role in FIELDS for part in row.walk())]
    is_only_one = len(with_fields) == 1 and any(holder.ref == with_fields[0].ref for holder in holders)
    return is_only_one and (len(body) < len(rows) or len(rows) > _MOST_ROWS_OF_FORM)
