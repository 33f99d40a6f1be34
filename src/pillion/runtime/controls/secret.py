"""A secure field that gets one of the user's secrets."""

from dataclasses import replace

from pillion.contract.errors import Refused
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.actions.verdict import Done
from pillion.runtime.controls.text import TextField
from pillion.runtime.vault.bindings import place_of
from pillion.tree.outline import above, position


class SecretField(TextField):
    def __init__(self, action: Action, target: Target) -> None:
        if target.node is None or "secure" not in target.node.states or target.node.is_revealed:
            raise Refused("policy_denied", f"a secret goes only into a secure field, and {target.label} is none")
        super().__init__(action, target)

    async def write(self, value: str) -> Done:
        """`value` is the secret's name."""
        call, app = self.action.call, self.action.window.app
        call.may_reuse_trees = False
        # Only the whole tree has every frame that the field is in.
        items = (await self.action.snapshot(whole=True)).items
        if position(items, self.node) is None:
            raise Refused("stale_element", f"{self.label} has gone; read the window again")
        secret = await call.vault.value_for(value, place_of(app, above(items, self.node)))
        # The keyring takes a while, in which the page may have been replaced.
        await self.refresh()
        call.vault.note_use(value, secret, app, self.node)
        return replace(await super().write(secret), summary=f"set {self.label} to the secret {value}")
