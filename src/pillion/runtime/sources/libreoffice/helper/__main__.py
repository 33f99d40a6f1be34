"""Answers one request a line, in JSON, until its input ends: `python -m helper PID INSTANCE_SOCKET`."""

import json
import os
import sys
import threading
import traceback
from collections.abc import Callable, Generator
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any

from . import prose, saving, sheet_writing, sheets, slides, texts, toolbars
from .attaching import Attachment
from .errors import NotServed, Refusal
from .main_thread import PATIENCE, MainThread, not_responding, settle
from .views import Office, View

_HANDLERS: dict[str, Callable[..., object]] = {
    "kind": lambda view: view.kind,
    "saved_at": saving.saved_at,
    "toolbar_values": toolbars.read,
    "set_toolbar_value": toolbars.write,
    "cells": sheets.read,
    "cells_in_view": sheets.read_in_view,
    "cell_formats": sheets.read_formats,
    "selected_cells": sheets.selection,
    "select_cells": sheets.select,
    "write_cells": sheet_writing.write,
    "empty_cells": sheet_writing.empty,
    "has_content": sheet_writing.has_content,
    "prose": prose.read,
    "edition": prose.edition,
    "paragraph_at_caret": prose.at_caret,
    "selected_text": prose.selected_text,
    "select_text": prose.select,
    "slides": slides.read,
    "shape_showing": slides.showing,
    "text": texts.read,
    "go_to": texts.go_to,
    "rewrite": texts.rewrite,
}
"""All that can be asked. None of it takes a command, a macro or the name of a method."""


class Server:
    def __init__(self, attachment: Attachment) -> None:
        self._attachment = attachment
        self._attached: Future[tuple[Office, MainThread]] = Future()
        threading.Thread(target=settle, args=(self._attached, self._attach), daemon=True).start()

    def _attach(self) -> tuple[Office, MainThread]:
        context = self._attachment.open()
        return Office(context), MainThread(context, self._attachment.is_running)

    def close(self) -> None:
        wait([self._attached])
        with suppress(NotServed, OSError):
            self._attachment.close()

    def answer(self, request: dict[str, Any]) -> dict[str, object]:
        try:
            return {"value": self._run(request)}
        except NotServed as reason:
            return {"unavailable": str(reason)}
        except Refusal as refusal:
            return {"refused": str(refusal), "code": refusal.code}
        except Exception as error:  # noqa: BLE001 (a fault costs one request)
            traceback.print_exc()
            return {"failed": f"{type(error).__name__}: {error}"}

    def _run(self, request: dict[str, Any]) -> object:
        if not wait([self._attached], PATIENCE).done:
            raise not_responding()
        office, main_thread = self._attached.result()

        def begin() -> object:
            view: View = office.view_of(request["window_id"], request["title"])
            return _HANDLERS[request["name"]](view, **request["arguments"])

        work = main_thread.run(begin)
        # Long work is a generator. At each of its pauses, LibreOffice serves the person.
        while isinstance(work, Generator):
            work = main_thread.run(lambda steps=work: _advanced(steps))  # type: ignore[misc]
        return work


def _advanced(steps: Generator[None, None, object]) -> object:
    try:
        next(steps)
    except StopIteration as end:
        return end.value
    return steps


def main() -> None:
    server = Server(Attachment(int(sys.argv[1]), sys.argv[2]))
    with suppress(BrokenPipeError):
        for line in sys.stdin.buffer:
            if line.endswith(b"\n"):
                request = json.loads(line)
                print(json.dumps({"id": request["id"], **server.answer(request)}), flush=True)
    # Pillion need not wait for the rest.
    for stream in (sys.stdout, sys.stderr):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    server.close()
    # The bridge's threads would hold up an orderly exit.
    os._exit(0)


main()
