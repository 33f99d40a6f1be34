"""darktable."""

from pathlib import PureWindowsPath

from pillion.backends.model import App
from pillion.contract.errors import Refused
from pillion.input.gestures import Click, Text
from pillion.runtime.actions.action import Action
from pillion.runtime.actions.aiming import locate
from pillion.runtime.actions.expectations import Expectation, Finding
from pillion.runtime.actions.keys import answer_popup, needs_paste
from pillion.runtime.actions.verdict import Done
from pillion.runtime.apps.profile import Profile
from pillion.runtime.controls.control import Control
from pillion.runtime.controls.popup import Popups
from pillion.runtime.waiting import OPENING_SECONDS, found
from pillion.tree.node import Node
from pillion.tree.query import folded
from pillion.tree.render import quote
from pillion.tree.values import is_reformatted, number_in, quantity_in


class Darktable(Profile):
    @staticmethod
    def fits(app: App) -> bool:
        return PureWindowsPath(app.executable).stem.casefold() == "darktable"

    def has_true_press(self, node: Node) -> bool:
        """Many of its buttons listen only for the pointer."""
        return node.role != "button"

    async def better_kind(self, action: Action, node: Node, kind: type[Control]) -> type[Control]:
        if node.role == "canvas" and node.is_control:
            return _DrawnSetting
        return await super().better_kind(action, node, kind)


class _DrawnSetting(Control):
    """A slider or a drop-down. A right click opens a pop-up over it, which takes a number or the start of an option."""

    async def write(self, value: str) -> Done:
        action = self.action
        before = await self._shown()
        if not value or needs_paste(value):
            raise Refused("invalid_argument", f"{self.label} takes a number or an option, on one line")
        await action.ladder.require(Text(value))
        await action.observer.baseline()
        at = await locate(action, self.target)
        popups = Popups(action)
        await popups.expect()
        await action.ladder.point(Click(at, button="right"))

        async def opened() -> Node | None:
            canvases = [item.node for item in await popups.news() if item.node.role == "canvas"]
            return next((node for node in canvases if node.bounds and node.bounds.contains(at)), None)

        popup = await found(opened, OPENING_SECONDS, action.observer.wake)
        if popup is None:
            raise Refused("unsupported", f"{self.label} opened nothing that takes a value")
        await answer_popup(action, popup, value)
        return Done(f"entered {quote(value, 80)} in {self.label}", None if before is None else self._showing(value))

    async def _shown(self) -> str | None:
        """Only its picture tells."""
        items = (await self.action.snapshot()).items
        return next((item.node.value for item in items if item.node.ref == self.node.ref), None)

    def _showing(self, value: str) -> Expectation:
        async def look() -> Finding:
            shown = await self._shown() or ""
            if _agrees(shown, value):
                return Finding("flawed", f", whose picture now reads {quote(shown, 80)}")
            return Finding("unmet", f"the picture of {self.label} reads {quote(shown, 80)}")

        return Expectation(look)


def _agrees(shown: str, value: str) -> bool:
    if (number := number_in(value)) is not None and quantity_in(shown) == number:
        return True
    return is_reformatted(shown, value) or (number is None and folded(shown).startswith(folded(value)))
