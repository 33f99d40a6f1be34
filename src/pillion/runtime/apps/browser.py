"""Any browser."""

from pillion.backends.model import App
from pillion.policy.builtin import is_browser
from pillion.runtime.actions.action import Action
from pillion.runtime.actions.verdict import Done
from pillion.runtime.apps.profile import Profile
from pillion.runtime.controls.address_bar import AddressBar
from pillion.runtime.controls.control import Control
from pillion.runtime.controls.text import TextField
from pillion.runtime.enforcement.checks import program
from pillion.tree.node import Node


class Browser(Profile):
    @staticmethod
    def fits(app: App) -> bool:
        return is_browser(program(app))

    async def better_kind(self, action: Action, node: Node, kind: type[Control]) -> type[Control]:
        if kind is TextField and not await action.is_in_page(node):
            return _OwnField
        return await super().better_kind(action, node, kind)

    def address_bar(self, action: Action) -> AddressBar:
        return AddressBar(action)


class _OwnField(TextField):
    """The address bar, the find bar and the fields of bubbles follow each edit, and may close when they are left."""

    async def commit(self, written: Done) -> Done:
        return written

    async def submit(self, written: Done) -> Done:
        return await Control.submit(self, written)
