"""Element indices for the daemon, which go on counting after it restarts.

Its clients outlive it, and may still hold indices from before. The count starts again with the machine, when no window
is left to confuse, so that the numbers stay short.
"""

import json
import logging
from collections.abc import Iterator
from contextlib import suppress

import psutil
from filelock import FileLock

from pillion.folders import replace_file, state_folder

VERSION = 1
_BLOCK = 500
"""How many indices are reserved with each write of the file."""

logger = logging.getLogger("pillion")


def stored_indices() -> Iterator[int]:
    start = 1
    while True:
        try:
            start = _reserve(start)
        except OSError as error:
            logger.warning("after a restart, indices may be used again, as their count can't be stored: %s", error)
        yield from range(start, start + _BLOCK)
        start += _BLOCK


def _reserve(least: int) -> int:
    """The start of a block that no daemon has used."""
    path = state_folder() / "indices.json"
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock"), timeout=2):
        with suppress(FileNotFoundError, ValueError, LookupError, TypeError):
            if path.stat().st_mtime > psutil.boot_time():
                least = max(least, int(json.loads(path.read_bytes())["next"]))
        replace_file(path, json.dumps({"version": VERSION, "next": least + _BLOCK}))
    return least
