"""Takes a selection from its owner without losing what that has copied."""

import asyncio
import math
import os
import re
from collections.abc import Coroutine
from contextlib import closing, suppress

from pillion.backends.linux.clipboard_client import SECRET_MARK
from pillion.backends.linux.x11.display import Display, XError
from pillion.backends.linux.x11.selection import COMMON_FORMATS, Content, Receiver

_MEDIA_TYPE = re.compile(rb"[\w.+-]+/[\w.+-]")
_FIRST = ("TARGETS", *COMMON_FORMATS, SECRET_MARK, "STRING", "TEXT", "COMPOUND_TEXT")
_BATCH = 16
_RECEIVERS = 4
"""How many owners may be handing over their content at once."""


class Secret(Exception):
    """The owner has marked its content as a secret."""


def saved(selection: str) -> Content:
    """Every format, with the owner left as it is. It blocks, and raises `Secret` or `TimeoutError`."""
    with closing(Display(os.environ)) as display:
        receiver = Receiver(display)
        targets = receiver.targets(selection)
        if display.atom(SECRET_MARK) in targets:
            raise Secret
        return receiver.fetch_within(selection, targets, math.inf)[0]


class Takeover:
    """Takes a selection at once, for when an app may ask for it at any moment.

    An owner forgets its content when it loses the selection, and there is no time to ask which formats it has. So
    it is asked for every format that the server has a name for, and answers before it hears of its loss.
    """

    def __init__(self, display: Display, window: int) -> None:
        self._display, self._window = display, window
        self._formats = dict.fromkeys(map(display.atom, _FIRST))
        self._last_atom = 0
        # No connection can be opened while the server is grabbed.
        self._receivers = [Receiver(Display(os.environ)) for _ in range(_RECEIVERS)]
        self._learn_new_formats()

    def take(self, selection: int) -> Coroutine[None, None, Content]:
        """Only while the server is grabbed. The content comes once the grab has ended."""
        self._learn_new_formats()
        formats = list(self._formats)
        receiver = self._receivers.pop() if self._receivers else None
        if receiver:
            receiver.ask(self._display, selection, formats)
        self._display.core.SetSelectionOwner(self._window, selection, 0)
        return asyncio.to_thread(self._collected, receiver, formats)

    def _collected(self, receiver: Receiver | None, formats: list[int]) -> Content:
        content: Content = {}
        if receiver is None:
            return content
        try:
            for target, found in receiver.answers(formats):
                content[target] = found
        except TimeoutError:
            # A late answer would be taken for one to the next request.
            receiver.display.close()
            receiver = Receiver(Display(os.environ))
        # Some owners answer every request, whatever format it is for.
        offered = receiver.listed(content.get(receiver.display.atom("TARGETS")))
        self._receivers.append(receiver)
        return {target: content[target] for target in offered if target in content}

    def _learn_new_formats(self) -> None:
        """Atoms are numbered in a row, and never go."""
        with suppress(XError):
            while True:
                atoms = range(self._last_atom + 1, self._last_atom + 1 + _BATCH)
                for atom, request in [(atom, self._display.core.GetAtomName(atom)) for atom in atoms]:
                    if _MEDIA_TYPE.match(request.reply().name.buf()):
                        self._formats[atom] = None
                    self._last_atom = atom
