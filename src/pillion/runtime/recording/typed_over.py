"""Works out a selection that was typed over before any glance saw it, from the text before and after. Pure."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

from pillion.runtime.recording.deeds import Deed
from pillion.runtime.recording.edits import Run
from pillion.runtime.recording.glance import LAG_SECONDS, Glance
from pillion.runtime.recording.values import fill_selection
from pillion.tree.outline import Item


@dataclass(frozen=True, slots=True)
class TypedOver:
    deed: Deed
    """The undescribed step that stands for the selection."""
    before: Glance
    run: Run

    def see(self, glance: Glance) -> None:
        if not self.run.is_plain or glance.began < self.run.last_key + LAG_SECONDS:
            return
        old, new = _paragraphs(self.before), _paragraphs(glance)
        # A selection over several paragraphs takes some of them with it.
        if old.keys() != new.keys():
            return
        changed = [ref for ref in old if old[ref].node.value != new[ref].node.value]
        if len(changed) != 1:
            return
        item, now = old[changed[0]], new[changed[0]].node
        if item.node.partial or now.partial:
            return
        node = item.node.copy()
        node.selection = replaced_span(node.value or "", now.value or "", self.run.text)
        if node.selection:
            fill_selection(self.deed, replace(self.before, focus=replace(item, node=node), selected_text=""))


def replaced_span(old: str, new: str, typed: str) -> tuple[int, int] | None:
    """The part of `old` in whose place `typed` gives `new`, if there is just one."""
    length = len(old) + len(typed) - len(new)
    if length < 0 or not typed:
        return None
    starts = [at for at in range(len(old) - length + 1) if new.startswith(typed, at)]
    starts = [at for at in starts if old[:at] + typed + old[at + length :] == new]
    return (starts[0], starts[0] + length) if len(starts) == 1 else None


def _paragraphs(glance: Glance) -> dict[Hashable, Item]:
    return {item.node.ref: item for item in glance.items if glance.is_document_text(item.node)}
