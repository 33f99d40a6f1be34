"""Starts a task's apps on its desktop."""

import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from pillion.backends.linux.accessibility_setting import ACCESSIBILITY_ON
from pillion.contract.results import Result
from pillion.desktop.cleanup import MARKER
from pillion.desktop.supervisor import describe_exit
from pillion.evaluation.task import BrokenTask

START_SECONDS = 90.0
_STILL_SECONDS = 3.0


class DesktopStage:
    """Owns the processes of a task's apps. They end with the desktop, and `reap` then collects them."""

    def __init__(self, environ: Mapping[str, str], call: Callable[[str, Mapping[str, object]], Result]) -> None:
        self.environ, self._call = environ, call
        self._apps: list[tuple[str, subprocess.Popen[bytes]]] = []
        self.home = Path(environ["HOME"])
        self.window_ids: list[int] = []

    def start_app(self, command: Sequence[str], title: str, ready: Mapping[str, object] | None) -> None:
        name, log = command[0], Path(self.environ[MARKER], f"app-{len(self._apps)}.log")
        environ = {**self.environ, **ACCESSIBILITY_ON}
        try:
            with log.open("wb") as output:
                process = subprocess.Popen(
                    command, env=environ, cwd=self.home, stdin=subprocess.DEVNULL, stdout=output, stderr=output
                )
        except OSError as error:
            raise BrokenTask(f"{name} can't be started: {error.strerror}; is it installed?") from None
        self._apps.append((name, process))
        deadline, last = time.monotonic() + START_SECONDS, ""
        while time.monotonic() < deadline:
            if status := process.poll():
                raise BrokenTask(f"{name} {describe_exit(status)}: {log.read_text(errors='replace').strip()[-400:]}")
            listed = self._ask("list_windows", {})
            last = listed.text
            for window in listed.windows:
                if title in window.title and window.window_id not in self.window_ids:
                    is_ready, last = self._is_ready(window.window_id, ready)
                    if is_ready:
                        self.window_ids.append(window.window_id)
                        return
            time.sleep(0.05)
        raise BrokenTask(f"{name} was not ready in {START_SECONDS:.0f} s: {last[:600]}")

    def wait_until_still(self) -> None:
        deadline, since, last = time.monotonic() + START_SECONDS, time.monotonic(), ""
        while time.monotonic() < min(since + _STILL_SECONDS, deadline):
            listed = self._ask("list_windows", {})
            if listed.text != last or not listed.windows:
                since, last = time.monotonic(), listed.text
            time.sleep(0.1)

    def crash(self) -> str | None:
        """Names an app that a signal has ended. A wrapper script gives that as a status above 128."""
        for name, process in self._apps:
            if (status := process.poll()) and not 0 < status <= 128:
                return f"{name} {describe_exit(status)}"
        return None

    def reap(self) -> None:
        for _, process in self._apps:
            with suppress(subprocess.TimeoutExpired):
                process.wait(2)

    def _is_ready(self, window_id: int, ready: Mapping[str, object] | None) -> tuple[bool, str]:
        if ready is None:
            return True, ""
        if ready:
            result = self._ask("verify_state", {"window_id": window_id, "timeout_ms": 1000, **ready})
            return result.outcome == "satisfied", result.text
        result = self._ask("get_app_state", {"window_id": window_id, "screenshot": False})
        return bool(result.elements), result.text

    def _ask(self, tool: str, arguments: Mapping[str, object]) -> Result:
        """An app that is starting may not answer, so only errors that waiting can't cure are raised."""
        result = self._call(tool, arguments)
        if result.code in ("invalid_argument", "no_desktop", "user_stopped"):
            raise BrokenTask(f"{tool}: {result.text}")
        return result
