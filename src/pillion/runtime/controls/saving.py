"""Saving a document whose app's API tells whether it is in its file."""

from contextlib import suppress
from dataclasses import replace

from pillion.backends.model import Unavailable
from pillion.contract.errors import Refused
from pillion.runtime.actions.action import Action
from pillion.runtime.actions.app_state import related
from pillion.runtime.actions.expectations import Expectation, Finding
from pillion.runtime.actions.verdict import Done
from pillion.runtime.controls.control import Control

_NOT_SAVED = "the document has not been saved"


async def expect_save(action: Action) -> Expectation | None:
    """Called before the command. A save changes nothing in the window, so only the file can confirm it."""
    window = action.window
    documents = await action.call.documents(window, "sheets", "text", "slides")
    if documents is None:
        return None
    before = await documents.saved_at(window)
    known = {other.id for other in action.observer.windows}

    async def look() -> Finding:
        with suppress(Unavailable, Refused):
            if await documents.saved_at(window) not in (None, before):
                return Finding("met", ", which saved the document")
        others = related(window, await action.call.backend.windows.all())
        if any(other.modal and other.id not in known for other in others):
            return Finding("flawed", f"; {_NOT_SAVED} yet")
        return Finding("unmet", _NOT_SAVED)

    return Expectation(look, is_required=False)


class SaveButton(Control):
    async def click(self) -> Done:
        saved = await expect_save(self.action)
        return replace(await super().click(), expected=saved)
