"""One action on one window: the lock on its app, and the parts that find, deliver and observe."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass

from pillion.backends.model import Window
from pillion.contract import arguments
from pillion.contract.errors import Refused
from pillion.input.geometry import Point
from pillion.runtime.actions.ladder import Ladder
from pillion.runtime.actions.settling import Observer
from pillion.runtime.call import Call, Snapshot
from pillion.runtime.output.reply import window_line
from pillion.runtime.targets.describing import noting_changes
from pillion.runtime.targets.elements import Finder
from pillion.runtime.targets.windows import blocking_dialog, find_window
from pillion.runtime.waiting import READ_BACK_SECONDS, until
from pillion.tree.node import Node
from pillion.tree.outline import Item, above, below, position
from pillion.tree.render import title

_ALWAYS_BY_TREE = (
    arguments.SetValue,
    arguments.FillForm,
    arguments.SelectText,
    arguments.ChooseFile,
    arguments.InvokeMenu,
    arguments.Navigate,
)


@dataclass(slots=True)
class Target:
    """An element, or a point on the screen. `label` names it in the result."""

    label: str
    item: Item | None = None
    at: Point | None = None
    phrase: str = ""
    """The words that were named, if they are only a part of the element's text."""

    @property
    def node(self) -> Node | None:
        return self.item.node if self.item else None

    @property
    def element(self) -> Node:
        """The node of a target that is known to be an element."""
        assert self.item is not None
        return self.item.node


class Action:
    """Its `finder` finds elements, its `ladder` delivers, and its `observer` sees effects."""

    def __init__(
        self, call: Call, args: arguments.Action, window: Window, windows: list[Window], ladder: Ladder
    ) -> None:
        self.call = call
        self.args = args
        self.window = window
        self.ladder = ladder
        self.traits = call.traits_of(call, window)
        self.finder = Finder(call, window)
        self.observer = Observer(call, window, windows, self.finder)
        self.written_field = call.session.written_fields.pop(window.id, None)
        self.is_by_pixels = False
        self.notes: list[str] = []
        """Lines for the result, if the action succeeds."""

    def at_pixel(self, x: int, y: int) -> Target:
        self.is_by_pixels = True
        return Target(f"{x},{y}", at=self.finder.point(x, y))

    def at_element(self, item: Item) -> Target:
        return Target(f"{self.finder.number(item)} {title(item.node)}", item)

    async def inspected(self, item: Item) -> Target:
        """An element of a tree as a target, with all that only an inspected node has."""
        return self.at_element(await self.finder.refreshed(item))

    async def last_written(self) -> Target | None:
        """The field that the previous action wrote to without focusing it. The agent expects keys to go there."""
        with suppress(Refused):
            if self.written_field:
                return await self.inspected(Item(self.written_field, 0))
        return None

    async def snapshot(self, *, whole: bool = False) -> Snapshot:
        """The window's tree as it is now."""
        return await self.call.snapshot(self.window, whole=whole)

    async def inspect(self, node: Node) -> Node:
        return await self.call.accessibility.inspect(self.window, node.ref)

    async def holders(self, node: Node) -> list[Node]:
        """What the element is in, the nearest first."""
        return above(await self._tree_with(node), node)

    async def contents(self, node: Node) -> list[Item]:
        return below(await self._tree_with(node), node)

    async def _tree_with(self, node: Node) -> list[Item]:
        """The window is read only if no tree that is at hand has the element."""
        if position(self.finder.known, node) is not None:
            return self.finder.known
        for whole in (False, True):
            items = (await self.snapshot(whole=whole)).items
            if position(items, node) is not None:
                return items
        return []

    async def is_in_page(self, node: Node) -> bool:
        return any(holder.is_page for holder in await self.holders(node))

    async def reads_back(self, node: Node, holds: Callable[[Node], bool], seconds: float = READ_BACK_SECONDS) -> bool:
        """Whether the element reaches a state in time. An element that has gone never does."""

        async def condition() -> bool:
            return holds(await self.inspect(node))

        try:
            return await until(condition, seconds, self.observer.wake)
        except Refused as refusal:
            if refusal.code not in ("stale_element", "app_gone"):
                raise
            return False

    async def new_dialog(self) -> Window | None:
        """A window that has opened for this one since the action began. A portal's belongs to another process."""
        known = {window.id for window in self.observer.windows}
        for window in await self.call.windows():
            is_ours = window.owner == self.window.id or window.app == self.window.app
            if is_ours and window.id not in known and not window.popup:
                return window
        return None

    async def on(self, dialog: Window) -> "Action":
        """An action on a dialog or another window, within this one."""
        ladder = await self.ladder.to(dialog)
        return Action(self.call, self.args, dialog, await self.call.windows(), ladder)


@asynccontextmanager
async def acting(
    call: Call, args: arguments.Action, element_index: int | None = None, *, despite_dialog: bool = False
) -> AsyncIterator[Action]:
    """Finds the window, and holds its app's lock during the block."""
    if isinstance(args, arguments.Named):
        element_index = args.element_index
    window, windows = await find_window(call, args.app, args.window_id, element_index)
    lock = call.app_locks.setdefault(window.app.pid or window.app.id, asyncio.Lock())
    had_to_wait = lock.locked()
    async with lock, AsyncExitStack() as scope:
        if had_to_wait:
            window, windows = await find_window(call, args.app, args.window_id, element_index)
        if not despite_dialog and (dialog := blocking_dialog(window, windows)):
            raise Refused("disabled", f"a dialog blocks this window; answer it first: {window_line(dialog)}")
        call.acted_on = window
        if element_index is None and not _needs_tree(args):
            call.silent_windows = set()
        action = Action(call, args, window, windows, Ladder(call, window, scope))
        try:
            await action.ladder.begin(foreground=args.foreground)
            if call.backend.changes:
                action.observer.wake = await scope.enter_async_context(call.backend.changes.watch(window))
            async with noting_changes(call, window):
                yield action
        except Refused:
            # The agent may well send the same keys again, with foreground=true.
            if action.written_field and not call.delivery.acted:
                call.session.written_fields.setdefault(window.id, action.written_field)
            raise


def _needs_tree(args: arguments.Action) -> bool:
    """Pixels, keys and the window's own frame work while the app's tree doesn't answer."""
    return isinstance(args, _ALWAYS_BY_TREE) or (isinstance(args, arguments.Named) and args.names_element)
