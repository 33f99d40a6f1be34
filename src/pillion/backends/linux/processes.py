"""What the kernel tells of whether an app is at work."""

from contextlib import suppress
from pathlib import Path


def with_descendants(pid: int | None) -> list[int | None]:
    children: list[str] = []
    with suppress(OSError):
        for task in Path(f"/proc/{pid}/task").iterdir():
            children += (task / "children").read_text().split()
    return [pid, *(own for child in children for own in with_descendants(int(child)))]


def is_running(pid: int | None) -> bool:
    """Whether any of its threads has a processor, or wants one."""
    with suppress(OSError):
        return any(_state(thread) == "R" for thread in Path(f"/proc/{pid}/task").iterdir())
    return False


def is_stalled(pid: int) -> bool:
    """Whether it or a process of its own can't read events just now, being stopped, at work, or waiting for a disk."""
    return any(_state(Path(f"/proc/{own}")) in ("R", "D", "T", "t") for own in with_descendants(pid))


def _state(folder: Path) -> str:
    try:
        return chr((folder / "stat").read_bytes().rpartition(b") ")[2][0])
    except (OSError, IndexError):
        return ""
