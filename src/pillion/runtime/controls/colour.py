"""Buttons that show a colour, and open a picker."""

import re

from PIL import ImageColor

from pillion.contract.errors import PillionError, Refused
from pillion.runtime.actions.action import Action
from pillion.runtime.actions.expectations import Expectation, state_of, value_of
from pillion.runtime.actions.keys import edit
from pillion.runtime.actions.pressing import click_on, press
from pillion.runtime.actions.settling import Aftermath
from pillion.runtime.actions.verdict import Done, secured
from pillion.runtime.controls.control import Control
from pillion.runtime.controls.popup import Popups
from pillion.runtime.controls.text import fill
from pillion.runtime.waiting import OPENING_SECONDS, poll
from pillion.tree.node import Node
from pillion.tree.outline import Item, below
from pillion.tree.render import quote
from pillion.tree.values import takes_text

_HEX = re.compile(r"#[0-9a-fA-F]{6}")


def colour_of(value: str) -> str | None:
    """`#rrggbb`, from that form, from `#rgb`, or from a name that CSS has."""
    try:
        levels = ImageColor.getrgb(value.replace(" ", ""))
    except ValueError:
        return None
    return "#" + bytes(levels).hex() if len(levels) == 3 and max(levels) <= 255 else None


class ColourButton(Control):
    """It seldom tells its value, so the fields of its picker are set and read back."""

    async def write(self, value: str) -> Done:
        action, node = self.action, self.node
        colour = colour_of(value)
        if colour is None:
            raise Refused("invalid_argument", f"{self.label} takes #rrggbb or a colour's name, not {quote(value, 80)}")
        summary = f"chose {colour} for {self.label}"
        await action.observer.baseline()
        if node.is_colour and (documents := await action.call.documents(action.window, "sheets", "text", "slides")):
            await action.ladder.in_document(summary, lambda: documents.set_toolbar_value(action.window, node, colour))
            return Done(summary, state_of(action, self.target, lambda now: now.value == colour))
        if await action.ladder.in_page(
            f"set {self.label}", lambda pages: pages.set_colour(action.window, node, colour)
        ):
            return Done(summary, state_of(action, self.target, lambda now: now.value == colour))
        popups = Popups(action)
        await popups.expect()
        await press(action, self.target)
        async for _ in poll(OPENING_SECONDS):
            if dialog := await action.new_dialog():
                await _answer_dialog(await action.on(dialog), colour)
                return Done(summary)
            news = await popups.news()
            popups.note([item.node for item in news if item.node.is_control])
            # A page's tree may take the picker for something that is off screen.
            news = news or below((await action.snapshot(whole=True)).items, node)
            fields = [item for item in news if item.node.role == "text_field"]
            if len(fields) == 3:
                return Done(summary, await self._set_levels(fields, colour), Aftermath(has_more_effects=True))
        await popups.close()
        raise PillionError("unsupported", "no colour picker opened")

    async def _set_levels(self, fields: list[Item], colour: str) -> Expectation:
        """A picker with a field each for red, green and blue."""
        action = self.action
        for item, level in zip(fields, bytes.fromhex(colour[1:]), strict=True):
            target = await action.inspected(item)
            editor = await edit(action, target)
            await fill(action, await action.inspected(item), str(level))
        expected = await secured(action, value_of(action, target, lambda now: now.value == str(level), None))
        await editor.enter()
        return expected


async def _answer_dialog(picker: Action, colour: str) -> None:
    """A dialog may show a field for the colour only once its custom colour is clicked."""
    has_asked = False
    async for _ in poll(OPENING_SECONDS):
        items = (await picker.snapshot()).items
        field = next((item for item in items if takes_text(item.node) and _HEX.fullmatch(item.node.value or "")), None)
        accept = next((item for item in items if _accepts(picker, item.node)), None)
        if field and accept:
            await (await fill(picker, await picker.inspected(field), colour)).leave()
            await press(picker, await picker.inspected(accept))
            return
        custom = next((item for item in items if picker.traits.is_called(item.node, "custom color")), None)
        if custom and not has_asked:
            # Its own action only marks it.
            await click_on(picker, picker.at_element(custom))
            has_asked = True
    raise PillionError("unsupported", "its dialog has no field for a colour; read the dialog, and answer it")


def _accepts(picker: Action, node: Node) -> bool:
    return node.role == "button" and picker.traits.is_called(node, "select", "ok")
