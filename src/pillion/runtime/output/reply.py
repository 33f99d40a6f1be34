"""Builds a result piece by piece, within the text budget, and notes in the session what the agent was shown."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pillion.backends.model import Unavailable, Window
from pillion.contract.errors import Refused
from pillion.contract.results import Element, Outcome, Result, Screenshot, WindowInfo
from pillion.runtime import screenshots
from pillion.runtime.call import Call, Snapshot
from pillion.runtime.output.hints import hint_for
from pillion.runtime.vault.bindings import place_of
from pillion.runtime.vault.vault import names_for
from pillion.tree import render
from pillion.tree.diff import Change, diff, worth_telling
from pillion.tree.folding import folded_away, mostly_disabled
from pillion.tree.outline import Item, above
from pillion.tree.render import quote

# Kept free for the notes that follow a tree.
_SPARE_BYTES, _SPARE_LINES = 900, 10


def window_info(window: Window) -> WindowInfo:
    return WindowInfo(
        window_id=window.id,
        app=window.app.name,
        pid=window.app.pid,
        title=window.title,
        frame=window.bounds,
        active=window.active,
        modal=window.modal,
        hidden=window.hidden,
    )


def window_line(window: Window, *, with_app: bool = True) -> str:
    app = f"{quote(window.app.name, 60)} " + (f"pid={window.app.pid} " if window.app.pid else "")
    marks = ", ".join(mark for mark in ("modal" if window.modal else "", window.hidden) if mark)
    line = f"window_id={window.id} {quote(window.title, 120)} {window.bounds.width}x{window.bounds.height}"
    return (app if with_app else "") + line + (f" ({marks})" if marks else "")


def window_lines(windows: list[Window]) -> list[str]:
    return [
        f"{window_line(window)} at {window.bounds.x},{window.bounds.y}"
        + (" (the user's focus)" if window.active else "")
        for window in windows
    ]


def quoted_within_budget(text: str) -> str:
    part = render.fitting_prefix(text, render.MAX_BYTES - 200)
    rest = f"\n… {len(text) - len(part):,} more characters; the js tool and the SDKs give all" if part != text else ""
    return quote(part, len(part)) + rest


def element(number: int, item: Item, change: Change | None = None) -> Element:
    node = item.node
    return Element(
        index=number,
        role=node.role,
        name=node.name,
        value=node.shown_value,
        states=[state for state in render.SHOWN_STATES if state in node.states],
        actions=list(node.actions),
        url=node.url,
        depth=item.depth,
        change=change,
    )


class Reply:
    """Owns the lines and elements of one result while a tool builds it."""

    def __init__(self, call: Call, outcome: Outcome, headline: str) -> None:
        self._call, self._outcome = call, outcome
        self._lines = [f"{outcome}: {headline}"]
        self._elements: list[Element] = []
        self._next_offset: int | None = None
        self._screenshot: Screenshot | None = None
        self._screenshot_note: str | None = None

    @property
    def room(self) -> int:
        return render.MAX_BYTES - _SPARE_BYTES - sum(render.size(line) + 1 for line in self._lines)

    def say(self, line: str) -> None:
        self._lines += [line] if line else []

    def hint(self, window: Window) -> None:
        if window.app.id not in self._call.session.hinted_apps:
            self._call.session.hinted_apps.add(window.app.id)
            if hint := hint_for(window.app):
                self.say(f"hint: {render.fitting_prefix(hint, 1200)}")

    def listing(self, window: Window, items: Sequence[Item], offset: int = 0) -> None:
        used = self._page(window, [(None, item) for item in items[offset:]])
        if rest := len(items[offset + used :]):
            self._next_offset = offset + used
            self.say(f"… {rest:,} more; get_app_state with offset={self._next_offset}, or a query")

    def state(self, window: Window, snapshot: Snapshot, offset: int = 0) -> None:
        """Lists the window's tree. Later diffs start from it."""
        self._call.views.touch(window.id).remember(snapshot.items)
        self._call.session.reported_windows.add(window.id)
        items = self._folded(window, snapshot.items[offset:])
        if not self._call.caller.scripted and (dimmed := mostly_disabled(items)):
            items = [replace(item, folded=True) if at in dimmed else item for at, item in enumerate(items)]
            self.say(f"{len(dimmed)} disabled controls are left out; a query finds them")
        self.listing(window, [*snapshot.items[:offset], *items], offset)
        if snapshot.no_tree and snapshot.items:
            self.say(f"no tree: {snapshot.no_tree}. The text above was read from the picture, and may be wrong")
        elif snapshot.no_tree:
            self.say(f"no tree: {snapshot.no_tree}. Aim by the screenshot's x,y, and by keys")
        elif snapshot.unread:
            self.say(f"… {snapshot.unread:,} more off screen; scroll, or use a query")

    def changes(self, window: Window, before: list[Item], after: list[Item]) -> bool:
        """Lists what differs, and returns whether anything does."""
        session, difference = self._call.session, diff(before, after)
        if (view := self._call.views.get(window.id)) and view.items is not None:
            view.remember(after)
        self.say("in a new order:" if difference.reordered else "")
        gone = {number: item for item in difference.removed if (number := session.index.number(window.id, item))}
        told, summaries = worth_telling(before, difference)
        self._lines += summaries
        items = folded_away([item for _, item in told], lambda _: False)
        changed = [(change, item) for (change, _), item in zip(told, items, strict=True)]
        if rest := len(changed) - self._page(window, changed):
            self.say(f"… {rest:,} more changes; get_app_state shows the window")
        if gone:
            self.say(render.removals(gone))
            self._elements += [element(number, item, "removed") for number, item in gone.items()]
        return bool(told or summaries or difference.removed)

    def attach(self, shot: Screenshot | str) -> None:
        """A screenshot, or the reason why there is none."""
        if isinstance(shot, str):
            self._screenshot_note = shot
            self.say(f"no screenshot: {shot}")
        else:
            self._screenshot = shot

    def result(self, window: Window | None = None, **fields: Any) -> Result:
        fields = {"next_offset": self._next_offset, "elements": self._elements} | fields
        return Result(
            outcome=self._outcome,
            text=render.within_budget(self._lines, "get_app_state shows the window"),
            window=window and window_info(window),
            screenshot=self._screenshot,
            screenshot_note=self._screenshot_note,
            **fields,
        )

    def _folded(self, window: Window, items: list[Item]) -> list[Item]:
        index = self._call.session.index

        def was_shown(item: Item) -> bool:
            shown = index.get(index.number(window.id, item) or -1)
            return shown is not None and render.describe(shown.item.node) == render.describe(item.node)

        # A script's text is mostly searched rather than read.
        return items if self._call.caller.scripted else folded_away(items, was_shown)

    def _page(self, window: Window, entries: Sequence[tuple[Change | None, Item]]) -> int:
        lines = render.MAX_LINES - _SPARE_LINES - len(self._lines)
        if self.room <= 0 or lines <= 0:
            return 0
        page = render.page(entries, lambda item: self._call.session.show(window.id, item), self.room, lines)
        self._lines += page.lines
        self._elements += [element(number, item, change) for number, change, item in page.shown]
        if any(_is_cut(item) for _, _, item in page.shown):
            self.say('text that ends in "… is cut; get_app_state with its element_index gives it whole')
        if any("secure" in item.node.states for _, _, item in page.shown):
            self._name_secrets(window)
        return page.used

    def _name_secrets(self, window: Window) -> None:
        view = self._call.views.get(window.id)
        items = (view and view.items) or []
        fields = [item.node for item in items if "secure" in item.node.states]
        with suppress(Refused):
            if names := {name for node in fields for name in names_for(place_of(window.app, above(items, node)))}:
                self.say(f"set_value can take as secret here: {', '.join(sorted(names))}")


def _is_cut(item: Item) -> bool:
    name, value = (
        (render.CELL_LENGTH,) * 2 if render.is_brief(item) else (render.name_length(item.node), render.VALUE_LENGTH)
    )
    return not item.folded and (len(item.node.name) > name or len(item.node.value or "") > value)


async def take_screenshot(call: Call, window: Window) -> Screenshot | str:
    """The window's screenshot, or why there is none. The agent's later x,y are read as pixels of this one."""
    try:
        picture = await call.backend.capture.window(window)
    except Unavailable as reason:
        return str(reason)
    shot = await asyncio.to_thread(screenshots.encode, picture, call.settings.max_pixels)
    space, view = screenshots.space_of(picture, call.settings.max_pixels), call.views.touch(window.id)
    view.space = space._replace(area=space.area.moved(-window.bounds.x, -window.bounds.y))
    view.size = window.bounds.width, window.bounds.height
    return shot


def wants_screenshot(call: Call, asked: bool | None, *, by_default: bool) -> bool:
    if call.settings.screenshots == "never":
        return False
    return asked if asked is not None else by_default or call.settings.screenshots == "always"
