"""Finds out which files a person has chosen in a file dialog, from what it last showed."""

from dataclasses import dataclass
from pathlib import Path

from pillion.runtime.recording.glance import Glance
from pillion.tree.values import takes_text


@dataclass(frozen=True, slots=True)
class FileChoice:
    """The person's latest input in a file dialog."""

    time: float
    glance: Glance
    is_accepted: bool
    name: str | None = None
    """What they typed, or the row that they double-clicked."""

    def paths(self) -> list[str]:
        """Empty unless exactly one folder fits. Dialogs show theirs in many ways, so the file system decides."""
        names = [Path(name).expanduser() for name in self._names()]
        if names and all(name.is_absolute() for name in names):
            return list(map(str, names))
        folders = {folder.resolve() for folder in self._folders() if folder.is_dir()}
        return [str(folder / name) for name in names for folder in folders] if len(folders) == 1 else []

    def _names(self) -> list[str]:
        if self.name:
            return [self.name]
        items = self.glance.items
        fields = [item.node for item in items if takes_text(item.node) and item.node.role != "combo_box"]
        if len(filled := [field.value for field in fields if field.value]) == 1:
            return filled[0].strip('"').split('" "')
        rows = [item for item in items if "selected" in item.node.states and item.node.role in ("cell", "row")]
        return list(dict.fromkeys(item.row for item in rows if item.row))

    def _folders(self) -> list[Path]:
        nodes = [item.node for item in self.glance.items]
        texts = [node.value or node.name for node in nodes if node.role == "combo_box"]
        if spelled_out := [Path(text) for text in texts if Path(text).is_absolute()]:
            return spelled_out
        # A path bar has a button for each folder. It may go on past the present one, which is pressed.
        crumbs = [node for node in nodes if node.role == "toggle_button"]
        present = next((at for at in reversed(range(len(crumbs))) if "checked" in crumbs[at].states), None)
        names = [crumb.name for crumb in crumbs[: present + 1]] if present is not None else []
        tails = [names[start:] for start in range(len(names)) if all(names[start:])]
        for tail in tails:
            if found := [path for top in (Path("/"), Path.home().parent) if (path := top.joinpath(*tail)).is_dir()]:
                return found
        return []
