"""Runs work on LibreOffice's main thread. Any other thread can deadlock it, and would race with the person's input."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from .bridge import Callback, Uno, UnoError
from .errors import Refusal

T = TypeVar("T")

PATIENCE = 4.0
"""Seconds that LibreOffice may take to begin."""


def not_responding() -> Refusal:
    return Refusal("app_not_responding", f"LibreOffice did not answer for {PATIENCE:.0f} s; try again later")


def settle(result: "Future[T]", work: Callable[[], T]) -> None:
    try:
        result.set_result(work())
    except Exception as error:  # noqa: BLE001 (it is raised again in the thread that waits)
        result.set_exception(error)


class MainThread:
    def __init__(self, context: Uno, is_running: Callable[[], bool]) -> None:
        self._queue = context.ServiceManager.createInstanceWithContext("com.sun.star.awt.AsyncCallback", context)
        self._is_running = is_running

    def run(self, work: Callable[[], T]) -> T:
        """Work that has not begun in time never will. Work that has begun is waited for."""
        result: Future[T] = Future()

        def when_called() -> None:
            if result.set_running_or_notify_cancel():
                settle(result, work)

        def ask() -> None:
            try:
                self._queue.addCallback(Callback(when_called), None)
            except UnoError:
                result.cancel()

        # Even asking blocks while the process is stopped.
        threading.Thread(target=ask, daemon=True).start()
        wait([result], PATIENCE)
        if not result.cancel():
            return result.result()
        raise not_responding() if self._is_running() else Refusal("app_gone", "LibreOffice has ended")
