"""Tells from the disk which file an app has saved."""

from contextlib import suppress
from pathlib import Path

from pillion.runtime.actions.expectations import Finding
from pillion.tree.render import quote

Stamp = tuple[int, int]

_DRAFTS = (".tmp", ".part", ".crdownload", ".lock", ".bak", ".swp")


class SavedFile:
    """Owns the state of a folder from before the save. An app may add an extension to the name that it is given."""

    def __init__(self, asked: Path) -> None:
        self._asked = asked
        self._before = self._stamps()

    @property
    def existed(self) -> bool:
        return self._asked in self._before

    def written(self) -> Path | None:
        changed = [path for path, stamp in self._stamps().items() if self._before.get(path) != stamp]
        if self._asked in changed:
            return self._asked
        return changed[0] if len(changed) == 1 else None

    def finding(self) -> Finding | None:
        path = self.written()
        if path is None:
            return None
        saved = f"saved {quote(str(path), 200)}"
        if path == self._asked or not self._asked.suffix:
            return Finding("met", saved)
        return Finding("flawed", f"{saved}, since the app changed the name")

    def _stamps(self) -> dict[Path, Stamp]:
        """Of the file, and of those that the app might make of its name. Drafts that are renamed later don't count."""
        stamps = {}
        with suppress(OSError):
            for path in self._asked.parent.iterdir():
                is_variant = self._asked.name in (path.name, path.stem) or path.stem == self._asked.stem
                with suppress(OSError):
                    if path == self._asked or (is_variant and path.suffix not in _DRAFTS and path.is_file()):
                        status = path.stat()
                        stamps[path] = status.st_mtime_ns, status.st_size
        return stamps
