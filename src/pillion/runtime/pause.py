"""The pause with which the person stops all their agents, and the log of the input guard and the stop key.

Both are files, since the agents run in many processes. If the state folder is full or read-only, the pause goes to the
temporary folder, and failing that it still holds in its own process. No tool can call `resume`.
"""

import hashlib
import logging
import os
import sys
import tempfile
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from pillion.contract.errors import Refused
from pillion.folders import state_folder

_LOG_LINES = 100
logger = logging.getLogger("pillion")
_unwritten: dict[Path, tuple[str, float]] = {}
"""By state folder, the cause and time of a pause that could not be written anywhere."""


def _file(name: str) -> Path:
    return state_folder() / name


def _spare_file() -> Path:
    """An empty file that stands for a pause. It ignores TMPDIR, which clients don't pass on to their servers."""
    folder = tempfile.gettempdir() if sys.platform == "win32" else "/tmp"
    return Path(folder, f"pillion-paused-{hashlib.sha256(os.fsencode(state_folder())).hexdigest()[:16]}")


def _has_spare_file() -> bool:
    """One that another user has made doesn't count."""
    try:
        owner = _spare_file().lstat().st_uid
    except OSError:
        return False
    return sys.platform == "win32" or owner == os.getuid()


def _write(name: str, text: str) -> None:
    path = _file(name)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def _read(name: str) -> str | None:
    try:
        return _file(name).read_text(encoding="utf-8", errors="replace")
    except (FileNotFoundError, NotADirectoryError):
        return None


def pause(cause: str) -> None:
    try:
        _write("paused", cause)
    except OSError:
        if not _has_spare_file():
            _spare_file().touch(0o600, exist_ok=False)
    record(f"paused: {cause}")


def stop(cause: str) -> None:
    """Pauses, and never fails: if no file can be written, the pause holds for this process alone."""
    try:
        pause(cause)
    except OSError as error:
        _unwritten[state_folder()] = cause, time.time()
        logger.warning("paused, but other Pillion processes can't be told: %s", error)


def resume() -> None:
    if _has_spare_file():
        _spare_file().unlink()
    # On a read-only file system, even removing a file that isn't there is an error.
    if _read("paused") is not None:
        _file("paused").unlink(missing_ok=True)
    # Its time ends the pauses that were never written.
    with suppress(OSError):
        _write("resumed", "")
    record("resumed")


def paused() -> str | None:
    """Why Pillion is paused, or None if it isn't."""
    if unwritten := _unwritten.get(state_folder()):
        if not _resumed_since(unwritten[1]):
            return f"{unwritten[0]}; the state folder could not be written, so they must repair it first"
        del _unwritten[state_folder()]
    if (cause := _read("paused")) is not None:
        return cause.strip() or "paused"
    return "`pillion pause` or the stop key" if _has_spare_file() else None


def _resumed_since(moment: float) -> bool:
    with suppress(OSError):
        return _file("resumed").stat().st_mtime > moment
    return False


def explanation() -> str | None:
    """What to tell the agent, if Pillion is paused."""
    cause = paused()
    return cause and f"the user paused Pillion ({cause}); only they can resume it, with `pillion resume`"


def refuse_if_paused() -> None:
    if message := explanation():
        raise Refused("user_stopped", message)


def record(event: str) -> None:
    logger.info("%s", event)
    line = f"{datetime.now().astimezone().isoformat(timespec='seconds')} {event}"
    try:
        _write("events.log", "\n".join([*recent_events(_LOG_LINES - 1), line]) + "\n")
    except OSError as error:
        logger.warning("the event log can't be written: %s", error)


def recent_events(count: int = 10) -> list[str]:
    return (_read("events.log") or "").splitlines()[-count:]
