"""Where this user's configuration and state are kept, and helpers for the files there."""

import os
import shutil
import sys
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import platformdirs

_MAX_CHARACTERS = 1 << 18


def config_folder() -> Path:
    return platformdirs.user_config_path("pillion", appauthor=False)


def state_folder() -> Path:
    folder = platformdirs.user_state_path("pillion", appauthor=False)
    if sys.platform == "win32":
        # A packaged client, such as Claude Desktop, redirects its servers' writes under AppData to a private folder.
        # `pillion resume` would not see a pause there. What an earlier release kept in AppData is copied once.
        earlier, folder = folder, Path.home() / ".pillion"
        if not folder.exists():
            with suppress(OSError):
                shutil.copytree(earlier, folder, ignore=shutil.ignore_patterns("config.toml", "policy.*", "hints"))
    return folder


def read_settings(path: Path, most: int = _MAX_CHARACTERS) -> str:
    """Reads a file that the user wrote. Raises `ValueError`, naming the file and the cause."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(most + 1)
    except UnicodeDecodeError:
        raise ValueError(f"{path}: it is not UTF-8; save it in that encoding") from None
    except OSError as error:
        raise ValueError(f"{path}: {error.strerror}") from None
    if len(text) > most:
        raise ValueError(f"{path}: it is larger than {most:,} characters")
    return text


def replace_file(path: Path, text: str) -> None:
    """Writes a private file in one step, so that no reader ever sees a part of it."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.touch(0o600)
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


def obstacle_to_writing(folder: Path) -> str:
    """Why the folder can't be written in, or made. Empty if it can."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    return (
        "" if nearest.is_dir() and os.access(nearest, os.W_OK) else f"{nearest} is not a folder that you can write in"
    )


def is_there(path: Path) -> bool:
    """Like `Path.exists`, but true for a broken link or an inaccessible file, so that no policy is silently skipped."""
    try:
        path.lstat()
    except OSError as error:
        return not isinstance(error, FileNotFoundError | NotADirectoryError)
    return True


def process_lock(path: Path, *, timeout: float = -1) -> AbstractContextManager[object]:
    """A private `flock`, which the kernel releases if its holder dies. Entering it may raise `TimeoutError`."""
    from filelock import FileLock

    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(path, timeout, mode=0o600, fallback_to_soft=False)
