"""Qt apps on KDE, whose file dialog replaces Qt's own."""

from pathlib import PurePosixPath

from pillion.runtime.actions.action import Action
from pillion.runtime.apps.qt import Qt, QtDialog
from pillion.runtime.controls.file_dialog import FileDialog
from pillion.tree.node import Node
from pillion.tree.outline import Item


class Kde(Qt):
    async def file_dialog(self, action: Action) -> FileDialog:
        return _Dialog(action)


class _Dialog(QtDialog):
    """It acts as Qt's unless it has KDE's field: one inside a drop-down, which is labelled Name."""

    async def is_file_dialog(self, items: list[Item]) -> bool:
        traits = self.action.traits
        has_filter = any(traits.is_called(item.node, "filter", "file type") for item in items)
        return (has_filter and self._kde_field(items) is not None) or await super().is_file_dialog(items)

    async def enter_name(self, text: str) -> Node:
        action = self.action
        field = self._kde_field((await action.snapshot()).items)
        if field is None:
            return await super().enter_name(text)
        target = await action.inspected(field)
        # This dialog follows every change of its field, even without the focus.
        # It shortens the path of a file that it lists, and selects that file.
        name = PurePosixPath(text).name
        may_be_shortened = text.endswith(f"/{name}") and target.element.value != name
        await self.write_silently(target, text, *([name] if may_be_shortened else []))
        return target.element

    def _kde_field(self, items: list[Item]) -> Item | None:
        """The drop-down has the label or the file's name for a name. The filter's comes after it."""
        boxes = [item.node for item in items if item.node.role == "combo_box"]
        inner = {child.ref: box for box in boxes for child in box.children if child.role == "text_field"}
        fields = [item for item in items if item.node.ref in inner]
        traits = self.action.traits
        if any(item.node.role == "text_field" and traits.is_called(item.node, "file name") for item in items):
            return None
        named = [
            item
            for item in fields
            if traits.is_called(item.node, "name") or traits.is_called(inner[item.node.ref], "name")
        ]
        return next(iter(named[-1:] or fields), None)
