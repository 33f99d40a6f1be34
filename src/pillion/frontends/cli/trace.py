"""`pillion trace`."""

import sys
from pathlib import Path

from pillion.folders import obstacle_to_writing
from pillion.frontends.cli.flags import usage_error
from pillion.frontends.trace_page import page, read_steps
from pillion.runtime.records.script import is_doubtful, replayable, script_of
from pillion.runtime.records.trace import CALLS, TraceEntry


def trace(folder: Path, /, *, script: Path | None = None) -> None:
    """Make trace.html in a trace's folder: one page with each call, its outcome, what changed and its picture.

    Args:
        folder: The folder that was given to --trace.
        script: Write a script for `pillion run` to this new file, instead of the page.
    """
    folder = folder.expanduser().absolute()
    if not (folder / CALLS).is_file():
        usage_error(f"{folder} holds no trace; record one with: pillion mcp --trace DIR")
    steps, unread = read_steps(folder)
    if not steps:
        sys.exit(f"pillion: {folder / CALLS} holds no calls{' that this version can read' if unread else ''}")
    if script:
        if unread:
            sys.exit(f"pillion: {unread:,} lines of {CALLS} could not be read, so a script might miss a step")
        _write_script(steps, script.expanduser().absolute())
        return
    (file := folder / "trace.html").touch(0o600)
    with file.open("w", encoding="utf-8", errors="backslashreplace") as output:
        output.writelines(page(folder, steps, unread))
    if unread:
        print(f"pillion: {unread:,} lines of {CALLS} could not be read, and are left out", file=sys.stderr)
    print(file)


def _write_script(steps: list[TraceEntry], file: Path) -> None:
    try:
        text = script_of(steps)
    except ValueError as error:
        sys.exit(f"pillion: {error}")
    require_new(file)
    write_script(file, text)
    if doubtful := sum(replayable(step) and is_doubtful(step) for step in steps):
        print(f"pillion: {doubtful} calls failed but may have had an effect; comments mark them", file=sys.stderr)
    print(file)


def require_new(file: Path) -> None:
    """Exits with 2 unless a script can be written there."""
    if file.exists() and file.stat().st_size:
        usage_error(f"{file} is there already, and may hold your edits; remove it, or give another name")
    if obstacle := obstacle_to_writing(file.parent):
        usage_error(obstacle)


def write_script(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.touch(0o600)
    file.write_text(text, encoding="utf-8")
