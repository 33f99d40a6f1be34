"""Follows the values that a person puts into controls. Pure.

The controls' own values count. The characters that were heard only show which control was typed in, and complete a
value whose last characters no glance has seen. They are forgotten with their edit.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field

from pillion.runtime.recording.glance import LAG_SECONDS, Glance
from pillion.tree.node import FIELDS, Node
from pillion.tree.outline import Item
from pillion.tree.patterns import common_start
from pillion.tree.query import folded
from pillion.tree.values import is_reformatted

VALUED = FIELDS | {"slider"}
BACKSPACE, SELECT_ALL = "\b", "\x01"


@dataclass(slots=True)
class Run:
    """Keys in a row, with nothing between them that moves the focus."""

    start: Glance | None
    """The last glance before them, unless the focus may have moved since."""
    last_key: float
    text: str = ""
    """What they have typed since the last key whose effect is not known."""
    is_plain: bool = True
    """Whether there was no such key."""
    replaces_all: bool = False
    is_placed: bool = False
    """Whether a control is known to have taken them."""

    def take(self, time: float, text: str) -> None:
        """`text` is empty for a key whose effect is not known. `BACKSPACE` is only for a character of this run."""
        self.last_key = time
        if text == SELECT_ALL:
            self.text, self.is_plain, self.replaces_all = "", True, True
        elif not text:
            self.text, self.is_plain = "", False
        else:
            self.text = self.text[:-1] if text == BACKSPACE else self.text + text


@dataclass(slots=True)
class Edit:
    glance: Glance
    """One that shows the control."""
    node: Node
    old: str | None
    shown: str | None
    seen_at: float
    run: Run | None = None
    cell: Node | None = None
    """The cell whose editor the control is."""
    picked: str | None = None
    """The option that was clicked."""
    is_secure: bool = False
    is_of_document: bool = False

    @property
    def is_void(self) -> bool:
        return self.run is None and self.picked is None and self.shown == self.old

    @property
    def value(self) -> str | None:
        """None if it is not known."""
        run, shown = self.run, self.shown
        if self.picked is not None and (run is not None or not shown or shown == self.old):
            return self.picked
        if run is None:
            return shown
        if self.node.role == "combo_box" and not shown:
            # A drop-down that a page draws may show its choice elsewhere.
            return None
        if shown is not None and self.seen_at > run.last_key + LAG_SECONDS:
            return shown
        if shown and run.is_plain and run.text and folded(run.text) in folded(shown) and shown != self.old:
            return shown
        return self._completed(run)

    @property
    def inserted(self) -> str | None:
        """What was typed into a document. An input method makes other text of the keys."""
        run, old, new = self.run, self.old or "", self.value
        if run and run.is_plain and (new is None or "\n" in run.text or holds(new, run.text)):
            return run.text
        if new is None:
            return None
        start = common_start(old, new)
        end = common_start(old[start:][::-1], new[start:][::-1])
        return new[start : len(new) - end]

    def _completed(self, run: Run) -> str | None:
        shown = self.shown or ""
        if run.is_plain and run.replaces_all and run.text:
            return run.text
        if self.shown != self.old:
            seen = next((length for length in range(len(run.text), 0, -1) if shown.endswith(run.text[:length])), 0)
            return shown + run.text[seen:] if seen else None
        is_replaced = not self.old or self.node.selection == (0, len(self.old))
        return run.text if is_replaced and run.is_plain else None


@dataclass(slots=True)
class Edits:
    """Owns the edits since the last step, in the order in which they began."""

    _edits: dict[Hashable, Edit] = field(default_factory=dict)
    _runs: list[Run] = field(default_factory=list)
    _values: dict[Hashable, str | None] = field(default_factory=dict)
    """Those of the last glance."""
    _secure: set[Hashable] = field(default_factory=set)
    run: Run | None = None

    def __bool__(self) -> bool:
        return bool(self._edits or self._runs)

    @property
    def latest(self) -> Edit | None:
        return next(reversed(self._edits.values()), None)

    def key(self, time: float, text: str, start: Glance | None) -> None:
        if self.run is None:
            self.run = Run(start, time)
            self._runs.append(self.run)
        self.run.take(time, text)

    def give_run_to(self, edit: Edit) -> None:
        if self.run:
            self._give(self.run, edit)

    def end_run(self) -> None:
        self.run = None

    def touch(self, glance: Glance, node: Node) -> Edit:
        if node.ref not in self._edits:
            old = self._values.get(node.ref, _text(node))
            edit = self._edits[node.ref] = Edit(glance, node, old, _text(node), glance.began)
            edit.is_of_document = glance.is_document_text(_with_value(node, old))
            edit.cell = self._cell_of(glance, node)
        edit = self._edits[node.ref]
        edit.is_secure = not self._secure.isdisjoint(_marks(node))
        return edit

    def see(self, glance: Glance) -> None:
        nodes = {item.node.ref: item.node for item in glance.items if _may_be_edited(item)}
        nodes |= {glance.focus.node.ref: glance.focus.node} if glance.focus else {}
        self._secure |= {mark for node in nodes.values() if "secure" in node.states for mark in _marks(node)}
        for run in self._runs:
            self._place(run, glance, nodes)
        for ref, edit in self._edits.items():
            if ref in nodes and (nodes[ref] is glance.focused or not nodes[ref].partial):
                edit.shown, edit.seen_at = _text(nodes[ref]), glance.began
        self._values = {ref: _text(node) for ref, node in nodes.items()}

    def take(self, opened_cell: Hashable = None) -> tuple[list[Edit], bool]:
        """The edits, and whether something was typed that no control took. A cell's editor may be in no tree."""
        for run in self._runs:
            if not run.is_placed:
                self._place_by_start(run, opened_cell)
        edits: list[Edit] = []
        for edit in self._edits.values():
            # Text with line breaks goes through several paragraphs.
            is_told = edit.is_of_document and any(other.run is edit.run for other in edits)
            if not (edit.is_void or is_told):
                edits.append(edit)
        is_astray = any((run.text or not run.is_plain) and not run.is_placed for run in self._runs)
        self._edits, self._runs, self.run = {}, [], None
        return edits, is_astray

    def _place(self, run: Run, glance: Glance, nodes: dict[Hashable, Node]) -> None:
        focus = glance.focused if run is self.run else None
        if focus and (focus.role in VALUED or glance.is_document_text(focus)):
            has_changed = _text(focus) != self._values.get(focus.ref, "")
            if has_changed or "secure" in focus.states or (run.text and holds(_text(focus), run.text)):
                self._give(run, self.touch(glance, focus))
        elif run.text and run.is_plain and not run.is_placed:
            self._place_by_value(run, glance, nodes)

    def _place_by_value(self, run: Run, glance: Glance, nodes: dict[Hashable, Node]) -> None:
        """For keys whose control no glance has shown with the focus."""
        known = [node for ref, node in nodes.items() if ref in self._values and ref not in self._edits]
        takers = [node for node in known if _text(node) != self._values[node.ref] and holds(_text(node), run.text)]
        # Another field may show the value too.
        takers = [node for node in takers if _text(node) == run.text] or takers
        if len(takers) == 1:
            self._give(run, self.touch(glance, takers[0]))

    def _place_by_start(self, run: Run, opened_cell: Hashable) -> None:
        """For keys that were over before any glance showed their effect."""
        start = run.start
        if start is None:
            return
        focus = start.focused
        cell = next((item.node for item in start.items if opened_cell and item.node.ref == opened_cell), None)
        if focus and (focus.role in FIELDS or start.is_document_text(focus)):
            self._give(run, self.touch(start, focus))
        elif cell and run.is_plain:
            self._give(run, edit := self.touch(start, cell))
            edit.picked = run.text

    def _give(self, run: Run, edit: Edit) -> None:
        run.is_placed, edit.run, edit.picked = True, run, None

    def _cell_of(self, glance: Glance, node: Node) -> Node | None:
        """A field that is always in its cell is a control of its own."""
        if node.role == "cell":
            return node
        cell = next((holder for holder in glance.holders(node) if holder.role == "cell"), None)
        fields = [item.node for item in glance.items if item.row is not None and item.node.role in FIELDS]
        return cell if len(fields) == 1 else None


def _marks(field: Node) -> set[Hashable]:
    """A page may replace a secure field in order to show its text. The new one has the same label, or place."""
    return {field.ref, field.name or field.bounds} - {None}


def _may_be_edited(item: Item) -> bool:
    return item.node.ref is not None and (item.node.role in (*VALUED, "cell") or "editable" in item.node.states)


def _text(node: Node) -> str | None:
    return node.name if node.value is None and node.role in ("cell", "heading") else node.value


def _with_value(node: Node, value: str | None) -> Node:
    copy = node.copy()
    copy.value = value
    return copy


def holds(value: str | None, typed: str) -> bool:
    letters = "".join(filter(str.isalnum, folded(typed)))
    is_within = bool(letters) and letters in "".join(filter(str.isalnum, folded(value or "")))
    return is_within or typed in (value or "") or is_reformatted(value or "", typed)
