"""Keeps what was typed into secure fields out of a recording."""

from contextlib import suppress
from dataclasses import dataclass, field

from pillion.contract.errors import Refused
from pillion.runtime.records.trace import RecordedStep
from pillion.runtime.secrets import without_secrets, without_url_passwords
from pillion.runtime.vault.bindings import Binding
from pillion.runtime.vault.vault import Vault, names_for

_LONGEST_WORD = 7
"""A password such as `admin` is in titles and addresses by coincidence. Withheld there, it could be guessed."""


@dataclass(frozen=True, slots=True)
class Password:
    step: RecordedStep
    place: Binding | None
    text: str = field(repr=False)
    """Empty if it is not known."""


async def without_passwords(steps: list[RecordedStep], passwords: list[Password], vault: Vault) -> list[RecordedStep]:
    """One that is a stored secret for its field becomes that secret. Any other stays a required argument."""
    for password in passwords:
        if name := await _name_of(password, vault):
            del password.step.arguments["value"]
            password.step.arguments["secret"] = name
    texts = {password.text for password in passwords} - {""}
    for step in steps:
        step.changes = [change for change in step.changes if not any(text in change.name for text in texts)]
    telling = {text for text in texts if len(text) > _LONGEST_WORD}
    kept = (without_url_passwords(without_secrets(step.model_dump(mode="json"), telling)) for step in steps)
    return list(map(RecordedStep.model_validate, kept))


async def _name_of(password: Password, vault: Vault) -> str | None:
    with suppress(Refused):
        for name in names_for(password.place) if password.text else []:
            if await vault.value_for(name, password.place) == password.text:
                return name
    return None
