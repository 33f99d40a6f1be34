"""GTK 3 and 4."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from pillion.contract.errors import PillionError
from pillion.input.gestures import Click
from pillion.input.keys import Modifier
from pillion.runtime.actions.action import Action
from pillion.runtime.actions.aiming import locate
from pillion.runtime.actions.keys import press_shortcut
from pillion.runtime.actions.pressing import click_on
from pillion.runtime.apps.profile import Profile
from pillion.runtime.controls.cell import GridCell
from pillion.runtime.controls.control import Control
from pillion.runtime.controls.file_dialog import FileDialog
from pillion.runtime.waiting import OPENING_SECONDS, found
from pillion.tree.node import CELLS, ROWS, Node
from pillion.tree.outline import Item
from pillion.tree.values import takes_text


class Gtk(Profile):
    async def better_kind(self, action: Action, node: Node, kind: type[Control]) -> type[Control]:
        if kind is GridCell and not await action.is_in_page(node):
            return _TreeViewCell
        return await super().better_kind(action, node, kind)

    async def file_dialog(self, action: Action) -> FileDialog:
        return GtkDialog(action)


class _TreeViewCell(GridCell):
    async def openers(self) -> list[Callable[[], Awaitable[None]]]:
        """One click selects the row, and one more edits. The cell's own action would raise the window."""
        return [partial(click_on, self.action, self.target)] * 2


class GtkDialog(FileDialog):
    landmarks = (*FileDialog.landmarks, "create folder", "other locations", "select which types of files are shown")

    async def enter_path(self, path: Path) -> None:
        if path.is_dir():
            # While it lists recent files, it accepts no folder that is typed.
            await press_shortcut(self.action, "Home", frozenset({"alt"}))
        await super().enter_path(path)

    async def is_for_saving(self, accept: Node) -> bool:
        """An app may give the button any label, but only a dialog that saves has a field for a name."""
        nodes = [item.node for item in (await self.action.snapshot()).items]
        has_name = any(takes_text(node) and self.action.traits.is_called(node, "name") for node in nodes)
        return has_name or await super().is_for_saving(accept)

    async def select_several(self, paths: list[Path]) -> None:
        """It takes several files only from its list."""
        action = self.action
        field = await self.enter_name(f"{paths[0].parent}/")
        await self.press_accept()

        async def listed() -> list[Item]:
            items = (await action.snapshot(whole=True)).items
            rows = {item.node.name: item for item in items if item.node.role in CELLS | ROWS}
            # Until the field has gone, the list is that of another folder, which may have files of the same names.
            has_moved = all(item.node.ref != field.ref for item in items)
            return [rows[path.name] for path in paths] if has_moved and all(p.name in rows for p in paths) else []

        rows = await found(listed, OPENING_SECONDS)
        if not rows:
            why = "they may be hidden, or of another type"
            raise PillionError("not_found", f"the dialog doesn't list all of the files; {why}")
        for row in rows:
            held = frozenset[Modifier](() if row is rows[0] else ("ctrl",))
            await action.ladder.point(Click(await locate(action, action.at_element(row)), modifiers=held))
