"""Controls that hold one of several options: lists, groups of radio buttons, and the drop-downs of a toolkit."""

from pillion.backends.model import Choose, ChooseByTitle, Unavailable
from pillion.contract.errors import PillionError, Refused
from pillion.runtime.actions.action import Action
from pillion.runtime.actions.aiming import require_uncovered
from pillion.runtime.actions.expectations import state_of
from pillion.runtime.actions.keys import steer_focused
from pillion.runtime.actions.pressing import press
from pillion.runtime.actions.scrolling import is_shown, wait_until_still
from pillion.runtime.actions.settling import Aftermath
from pillion.runtime.actions.verdict import Done
from pillion.runtime.controls.control import Control
from pillion.runtime.controls.labels import radios_after
from pillion.runtime.controls.popup import ENTRY_ROLES, Popups, entry_target, pick
from pillion.runtime.controls.text import TextField
from pillion.runtime.controls.toggle import Radio
from pillion.tree.node import Node
from pillion.tree.outline import Item, below
from pillion.tree.prune import clean
from pillion.tree.query import bare, best_named


class ListBox(Control):
    """A list, or a row of tabs, whose options are all there."""

    async def write(self, value: str) -> Done:
        entry = pick(await options_of(self.action, self.node), value, f"{self.label} has no option")
        target = entry_target(entry)
        # Choosing the chosen option may leave none chosen.
        if "selected" not in entry.states and not await self.action.ladder.operate(Choose(self.node, entry)):
            await press(self.action, target)
        return Done(f"set {self.label}", state_of(self.action, target, lambda now: "selected" in now.states))


class RadioGroup(Control):
    async def write(self, value: str) -> Done:
        whole = (await self.action.snapshot(whole=True)).items
        radios = [item.node for item in below(whole, self.node) if item.node.role == "radio"]
        radios = radios or radios_after(whole, self.node)
        target = await self.action.inspected(Item(pick(radios, value, f"{self.label} has no option"), 0))
        await require_uncovered(self.action, target)
        return await Radio(self.action, target).write("true")


class DropDown(Control):
    """A toolkit's own drop-down, or a page's `select`."""

    async def write(self, value: str) -> Done:
        options = await self.known_options(value)
        if options:
            option = pick(options, value, f"{self.label} has no option")
            if not await self._choose_while_closed(option):
                await self._choose_while_open(option, options)
            return self._chosen(option.name)
        is_button = (await self.action.inspect(self.node)).role != "combo_box"
        if is_button and await self.action.ladder.operate(ChooseByTitle(self.node, value)):
            return self._chosen(value)
        return self._chosen(await self._open_and_choose(value))

    async def known_options(self, value: str) -> list[Node]:
        """Those to find the value among. With none, the list is opened."""
        return await options_of(self.action, self.node)

    def _chosen(self, name: str) -> Done:
        """An option that opens a dialog need not become the value."""

        def is_shown_now(now: Node) -> bool:
            return bare(_shown_by(now)) == bare(name)

        opens_window = self.action.traits.leads_to_dialog(Node(None, "option", name))
        expected = state_of(self.action, self.target, is_shown_now, is_required=not opens_window)
        return Done(f"set {self.label}", expected, Aftermath(opens_window=opens_window))

    async def _choose_while_closed(self, option: Node) -> bool:
        if _shown_by(self.node) == clean(option.name):
            return True
        # An option may run a command instead of becoming the value, so it is never chosen a second time.
        return await self.action.ladder.operate(Choose(self.node, option))

    async def _choose_while_open(self, option: Node, options: list[Node]) -> None:
        popups = Popups(self.action)
        shown = await self._open(popups)
        if not shown and "expanded" not in (await self.action.inspect(self.node)).states:
            # A click at the option's place would reach what lies there.
            raise Refused("not_found", f"{self.label} did not open")
        try:
            if shown and not await self._is_in_view(option, shown):
                await self._step_to(option, options)
                shown = await popups.entries()
            namesakes = best_named(shown, option.name, lambda entry: entry.name)[0]
            await press(self.action, entry_target(namesakes[0] if len(namesakes) == 1 else option))
        except PillionError:
            await popups.close()
            raise

    async def _is_in_view(self, option: Node, shown: list[Node]) -> bool:
        namesakes = [entry for entry in shown if clean(entry.name) == clean(option.name)]
        return bool(namesakes) and is_shown(await self.action.inspect(namesakes[0]))

    async def _step_to(self, option: Node, options: list[Node]) -> None:
        """In an open list, the arrow keys only move the highlight, and scroll it into view."""
        keys = steer_focused(self.action)
        await keys.press("Home")
        await keys.press("Down", times=[entry for entry in options if "disabled" not in entry.states].index(option))
        await self.action.reads_back(option, is_shown)

    async def _open_and_choose(self, value: str) -> str:
        popups = Popups(self.action)
        try:
            shown = await self._open(popups)
            named, is_whole = best_named(shown, value, lambda entry: entry.name)
            options = shown if is_whole and len(named) == 1 else await self._whole_list(shown)
            option = pick(options, value, f"{self.label} has no option")
            if all(entry.ref != option.ref for entry in shown):
                await self._step_to(option, options)
            await press(self.action, entry_target(option))
        except PillionError:
            await popups.close()
            raise
        await wait_until_still(self.action.call, self.action.window)
        return option.name

    async def _whole_list(self, shown: list[Node]) -> list[Node]:
        """A long list shows only some of its entries, and may not say so."""
        menus = [entry for entry in shown if entry.role == "menu"]
        return (await options_of(self.action, menus[0]) if len(menus) == 1 else []) or shown

    async def _open(self, popups: Popups) -> list[Node]:
        await _close_list(self.action, self.node)
        await popups.expect(self.target)
        await press(self.action, self.target)
        return await popups.entries()


class FieldOfOpenDropDown(TextField):
    async def write(self, value: str) -> Done:
        await _close_list(self.action, (await self.action.holders(self.node))[0])
        await self.refresh()
        return await super().write(value)


async def _close_list(action: Action, drop_down: Node) -> None:
    """An open list takes the keys, and a press that was meant to open it would close it."""
    popups = Popups(action)
    popups.note(await _entries_in_view(action, drop_down))
    await popups.close()
    action.finder.snapshot = None


async def _entries_in_view(action: Action, drop_down: Node) -> list[Node]:
    items = (await action.snapshot()).items
    if not any(item.node.ref == drop_down.ref and "expanded" in item.node.states for item in items):
        return []
    return [item.node for item in below(items, drop_down) if item.node.role in ENTRY_ROLES]


async def options_of(action: Action, node: Node) -> list[Node]:
    try:
        return await action.call.accessibility.entries(action.window, node)
    except Unavailable:
        return []


def _shown_by(drop_down: Node) -> str:
    return clean(drop_down.name if drop_down.value is None else drop_down.value)
