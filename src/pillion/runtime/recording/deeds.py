"""The steps of a recording so far, each with the change that followed it. Pure."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from pillion.backends.model import Window
from pillion.runtime.recording.glance import Glance
from pillion.runtime.records.trace import UNDESCRIBED, RecordedStep, TracedWindow
from pillion.runtime.scene import Scene
from pillion.runtime.targets.describing import note_in
from pillion.tree.node import CHECKABLE, Node
from pillion.tree.outline import Item, position


@dataclass(slots=True)
class Deed:
    step: RecordedStep
    time: float
    before: Scene | None
    is_before_stale: bool
    """Whether that scene is older than other input, whose effects would be taken for this step's."""
    commits_edit: bool = False
    """Whether it also ends the edit of a cell. In a replay, the step before it has done that."""
    subject: Hashable = None
    """The ref of the control that it only prepares an edit of, if one follows."""
    is_tentative: bool = False
    """Whether it is a step only if something came of it, as a click that may only move the focus."""

    @property
    def counts(self) -> bool:
        step = self.step
        if step.tool == "close_window":
            return step.closed or bool(step.opened)
        has_effect = any(change.kind not in ("message", "gone") for change in step.changes)
        return not self.is_tentative or has_effect or step.closed or bool(step.opened)


class Deeds:
    """Owns the steps, and the latest scene of each window."""

    def __init__(self) -> None:
        self._deeds: list[Deed] = []
        self._scenes: dict[int, tuple[float, Scene]] = {}
        self._watched: Deed | None = None
        self.last_input = 0.0
        """When the person last did something that may have changed the app, before what is being handled."""

    @property
    def last(self) -> Deed | None:
        return self._deeds[-1] if self._deeds else None

    def has_scene(self, window: int, *, since: float) -> bool:
        return window in self._scenes and self._scenes[window][0] > since

    @property
    def is_watching(self) -> bool:
        """Whether what changes now comes of the last step."""
        return self._watched is not None

    def steps(self) -> list[RecordedStep]:
        return [deed.step for deed in self._deeds if deed.counts]

    def add(self, time: float, window: Window, tool: str, outcome: str = "ok", **arguments: Any) -> Deed:
        seen_at, scene = self._scenes.get(window.id, (0.0, None))
        step = RecordedStep(tool=tool, arguments=arguments, outcome=outcome, window=TracedWindow.of(window))
        self._watched = Deed(step, time, scene, is_before_stale=seen_at < self.last_input)
        self._deeds.append(self._watched)
        return self._watched

    def add_undescribed(self, time: float, window: Window, what: str) -> Deed:
        return self.add(time, window, UNDESCRIBED, what=what)

    def aim(self, deed: Deed, glance: Glance, node: Node, argument: str = "target") -> Deed:
        scenes = [glance.scene, deed.before]
        trees = [scene.trees.get(glance.window.id, []) for scene in scenes if scene]
        items = next((tree for tree in trees if position(tree, node) is not None), glance.items)
        note_in(deed.step, items, node, argument, is_click=deed.step.tool == "click")
        return deed

    def drop_preparations(self, *subjects: Hashable) -> Deed | None:
        """Takes out the steps that only led to an edit of these. Gives the first of them."""
        dropped = [deed for deed in self._deeds if deed.subject is not None and deed.subject in subjects]
        self._deeds = [deed for deed in self._deeds if all(deed is not other for other in dropped)]
        return next(iter(dropped), None)

    def keep_preparations(self) -> None:
        for deed in self._deeds:
            deed.subject = None

    def replace(self, old: Deed, steps: list[RecordedStep]) -> None:
        at = next(at for at, deed in enumerate(self._deeds) if deed is old)
        self._deeds[at : at + 1] = [Deed(step, old.time, None, is_before_stale=False) for step in steps]

    def drop_last(self) -> Deed:
        return self._deeds.pop()

    def stop_watching(self) -> None:
        """What changes from now on comes of other input."""
        self._watched = None

    def see(self, glance: Glance) -> None:
        if (scene := glance.scene) is None:
            return
        self._scenes |= dict.fromkeys(scene.trees, (glance.began, scene))
        deed = self._watched
        if deed is None or deed.before is None or deed.step.window is None:
            return
        step, own = deed.step, deed.step.window.id
        changes = scene.changes_since(deed.before)
        if deed.commits_edit:
            changes = [change for change in changes if change.kind in ("alert", "message", "control")]
        # A message may have gone again before the person goes on.
        lasting = ("alert",) if any(change.kind == "message" for change in changes) else ("alert", "message")
        changes += [change for change in step.changes if change.kind in lasting and change not in changes]
        step.changes = [change for change in changes if change.kind == "alert" or not deed.is_before_stale]
        step.opened = [TracedWindow.of(window) for window in scene.opened_since(deed.before) if window.id != own]
        step.closed = own not in scene.windows
        if deed.is_tentative and "x" in step.arguments and not deed.is_before_stale:
            _aim_at_toggled(deed, deed.before.trees.get(own, []), scene.trees.get(own, []))


def _aim_at_toggled(deed: Deed, before: list[Item], after: list[Item]) -> None:
    """A check box's label is no element of its own, so only its effect tells what a click on it was for."""
    is_checked = {item.node.ref: "checked" in item.node.states for item in after if item.node.role in CHECKABLE}
    boxes = [item.node for item in before if item.node.ref in is_checked]
    toggled = [box for box in boxes if ("checked" in box.states) != is_checked[box.ref]]
    meant = [box for box in toggled if box.role != "radio" or is_checked[box.ref]]
    if len(meant) == 1:
        step = deed.step
        step.arguments, step.patches, step.outcome = {}, {}, "confirmed"
        deed.is_tentative = False
        note_in(step, before, meant[0], is_click=True)
