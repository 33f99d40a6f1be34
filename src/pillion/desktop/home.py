"""A home folder for the apps of a private desktop, in place of the user's."""

import itertools
import os
import shutil
import stat
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

FRESH = "fresh"
OWN = "own"
"""The user's own home, with their apps' settings."""
_USERS_HOME = "users-home"
"""Beside a home that has the user's folders, a link to their own."""
_FOLDERS = {"CONFIG": ".config", "DATA": ".local/share", "STATE": ".local/state", "CACHE": ".cache"}


def make_home(home: Path, environ: Mapping[str, str]) -> dict[str, str]:
    """Creates the folders, and gives the variables that lead apps there. The user's own apps are still listed."""
    folders = {f"XDG_{kind}_HOME": home / name for kind, name in _FOLDERS.items()}
    for folder in folders.values():
        folder.mkdir(parents=True, exist_ok=True)
    own = environ.get("XDG_DATA_HOME") or (environ.get("HOME") and f"{environ['HOME']}/.local/share")
    data = filter(None, [own, environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share"])
    return {name: str(path) for name, path in folders.items()} | {"HOME": str(home), "XDG_DATA_DIRS": ":".join(data)}


def link_folders(home: Path, environ: Mapping[str, str]) -> None:
    """Gives a new home the user's folders and their trash, but none of the hidden ones, where apps keep settings."""
    if not (theirs := Path(environ.get("HOME") or "/nonexistent")).is_dir():
        return
    home.with_name(_USERS_HOME).symlink_to(theirs)
    for folder in filter(os.path.isdir, theirs.glob("[!.]*")):
        (home / folder.name).symlink_to(folder)
    with suppress(OSError):
        trash = Path(environ.get("XDG_DATA_HOME") or theirs / _FOLDERS["DATA"], "Trash")
        trash.mkdir(mode=0o700, parents=True, exist_ok=True)
        (home / _FOLDERS["DATA"] / "Trash").symlink_to(trash)
    with suppress(FileNotFoundError):
        # It names their folders for documents and downloads.
        names = Path(environ.get("XDG_CONFIG_HOME") or theirs / _FOLDERS["CONFIG"], "user-dirs.dirs")
        shutil.copy(names, home / _FOLDERS["CONFIG"])


def keep_saved_files(home: Path) -> None:
    """Moves what was saved directly in a home with the user's folders into their own. It replaces nothing."""
    if not (theirs := home.with_name(_USERS_HOME)).is_dir():
        return
    for saved in home.glob("[!.]*"):
        is_empty_folder = saved.is_dir() and not any(saved.iterdir())
        if not (saved.is_symlink() or is_empty_folder):
            shutil.move(saved, _unused(theirs / saved.name))


def _unused(path: Path) -> Path:
    numbered = (path.with_stem(f"{path.stem} ({number})") for number in itertools.count(2))
    return next(itertools.filterfalse(os.path.lexists, itertools.chain([path], numbered)))


def copy_template(template: Path, home: Path) -> None:
    """Links are copied as what they lead to, so that no app can change the template through one."""
    shutil.copytree(template, home, ignore=_not_copied)
    # A template may be read-only, as in a shared install. Apps must be able to write to the copy.
    for path in (home, *home.rglob("*")):
        path.chmod(path.stat().st_mode | stat.S_IWUSR)


def _not_copied(folder: str, names: list[str]) -> list[str]:
    """Sockets, pipes and broken links, such as the locks that a browser leaves in its profile."""

    return [name for name in names if not (Path(folder, name).is_file() or Path(folder, name).is_dir())]
