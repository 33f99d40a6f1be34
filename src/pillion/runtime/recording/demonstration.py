"""What is known so far of a person's demonstration. `clicks.py` and `keys.py` say what each input means for it."""

from pillion.backends.model import Window
from pillion.input.keys import Chord
from pillion.runtime.recording.deeds import Deed, Deeds
from pillion.runtime.recording.edits import Edits
from pillion.runtime.recording.entries import Batch, Entries, is_seen
from pillion.runtime.recording.file_choice import FileChoice
from pillion.runtime.recording.glance import LAG_SECONDS, Glance
from pillion.runtime.recording.passwords import Password
from pillion.runtime.recording.typed_over import TypedOver
from pillion.runtime.recording.values import add_edit, fill_entries, fill_selection
from pillion.runtime.records.trace import RecordedStep
from pillion.runtime.secrets import WITHHELD

_STATUS_SECONDS = 0.8
"""How long a status bar may take to tell of a new selection."""


class Demonstration:
    """Owns the steps, and what has not become one yet: edits, a selection, and a file dialog that is open.

    Inputs and glances are given to it in the order of their times.
    """

    def __init__(self, first: Glance) -> None:
        self.deeds, self.edits = Deeds(), Edits()
        self.entries = Entries()
        self._awaited: tuple[Deed, Batch] | None = None
        """Entries that a command has followed before the sheet was seen with them."""
        self.glance = first
        """The latest."""
        self.passwords: list[Password] = []
        self.choice: FileChoice | None = None
        self.menu_keys: list[Chord] = []
        """The keys that were pressed in the menu that is open."""
        self.focus_moved_at = 0.0
        self.is_focus_unrecorded = False
        """Whether the focus was moved by something that is no step."""
        self._selection: tuple[float, Glance | None] | None = None
        """When the person last moved a document's selection, and a glance since then."""
        self._unfilled: Deed | None = None
        self.typed_over: TypedOver | None = None
        """It is dropped at an input that may change the text in another way."""
        self.see(first)

    @property
    def is_glance_current(self) -> bool:
        return self.glance.began > self.focus_moved_at + LAG_SECONDS / 2

    @property
    def has_seen_last_step(self) -> bool:
        """Typed text becomes a step only at the next input, so its time is late already."""
        last = self.deeds.last
        return last is None or self.glance.began > last.time + (0 if last.step.tool == "type_text" else LAG_SECONDS)

    def see(self, glance: Glance) -> None:
        if self.choice and glance.scene and self.choice.glance.window.id not in glance.scene.windows:
            self.end_file_dialog()
        if glance.is_torn:
            self.deeds.see(glance)
            return
        if glance.window.id != self.glance.window.id:
            self.edits.end_run()
        self.glance = glance
        self.edits.see(glance)
        if self.typed_over:
            self.typed_over.see(glance)
        self._see_sheet(glance)
        self.deeds.see(glance)
        if self._unfilled and glance.cells and self.is_glance_current:
            fill_selection(self._unfilled, glance)
            self._unfilled = None
        is_in_document = bool(glance.cells or (glance.focus and glance.is_document_text(glance.focus.node)))
        if self._selection and is_in_document and self.is_glance_current and not self.edits.run:
            self._selection = self._selection[0], glance

    def _see_sheet(self, glance: Glance) -> None:
        changed = self.entries.changes_in(glance)
        if self._awaited:
            self._awaited[1].changed |= changed
            if glance.cells and is_seen(self._awaited[1], glance):
                self._end_awaited()
        elif self.entries.batch.runs or not self.deeds.is_watching:
            # With no typing, they have dragged cells, or their fill handle.
            self.entries.batch.changed |= changed

    def _end_entries(self, time: float) -> None:
        batch = self.entries.take()
        if not (batch.runs or batch.changed):
            return
        self._end_awaited()
        self._awaited = self.deeds.add_undescribed(time, self.glance.window, "typing that no cell took"), batch
        self.deeds.stop_watching()
        if not batch.runs or is_seen(batch, self.glance):
            self._end_awaited()
        batch.is_mixed = True

    def _end_awaited(self) -> None:
        if self._awaited:
            fill_entries(self.deeds, *self._awaited)
        self._awaited = None

    def finish(self, time: float) -> list[RecordedStep]:
        self.end_file_dialog()
        self.end_edits(time)
        self._end_awaited()
        return self.deeds.steps()

    def move_focus(self, time: float) -> None:
        self.edits.end_run()
        self.focus_moved_at, self.is_focus_unrecorded = time, True

    def move_selection(self, time: float) -> None:
        """In a sheet or a text. Only where it is when something is done with it becomes a step."""
        self.edits.end_run()
        self.entries.run = None
        self.deeds.stop_watching()
        self.focus_moved_at, self._selection = time, (time, None)

    def add(self, time: float, window: Window, tool: str, outcome: str = "ok", **arguments: object) -> Deed:
        """Adds a step that acts on whatever has been typed and selected, after the steps for those."""
        focus = self.glance.focus
        is_in_row = focus is None or focus.row is not None
        is_cell_open = bool(self.entries.run or (self.edits.run and is_in_row))
        is_selection_new = self._selection is not None and not self.deeds.has_scene(
            window.id, since=self._selection[0] + _STATUS_SECONDS
        )
        self.end_edits(time)
        self.end_selection(window)
        self.focus_moved_at, self.is_focus_unrecorded = time, False
        self.menu_keys = []
        deed = self.deeds.add(time, window, tool, outcome, **arguments)
        deed.is_before_stale |= is_selection_new
        deed.commits_edit = is_cell_open
        return deed

    def end_edits(self, time: float, *, submits: bool = False) -> bool:
        """Makes steps of them. Returns whether the last of those has taken the Return that `submits` stands for."""
        self._end_entries(time)
        last = self.deeds.last
        has_opened = last is not None and (last.step.tool == "press_key" or "click_count" in last.step.arguments)
        edits, is_astray = self.edits.take(last.subject if last and has_opened else None)
        is_submitted = False
        for edit in edits:
            is_submitted = submits and edit is edits[-1] and edit.cell is None and not edit.is_of_document
            if password := add_edit(self.deeds, edit, time, submits=is_submitted):
                self.passwords.append(password)
        if is_astray:
            self.deeds.add_undescribed(time, self.glance.window, "typing that no field took")
        if edits:
            self.deeds.keep_preparations()
        if is_submitted and self.deeds.last:
            self.deeds.last.is_before_stale = False
        return is_submitted

    def end_selection(self, window: Window) -> Deed | None:
        """Gives its step, if that is undescribed because no glance has seen it."""
        if self._selection is None:
            return None
        (time, glance), self._selection = self._selection, None
        deed = self.deeds.add_undescribed(time, glance.window if glance else window, "where the selection was put")
        if glance:
            fill_selection(deed, glance)
        elif self.glance.cells:
            # A command seldom moves a sheet's selection, so the next glance still has it.
            self._unfilled = deed
        return None if glance else deed

    def end_file_dialog(self) -> None:
        choice, self.choice = self.choice, None
        if choice and choice.is_accepted:
            self.deeds.add(choice.time, choice.glance.window, "choose_file", paths=choice.paths() or [WITHHELD])
        elif choice:
            self.deeds.add(choice.time, choice.glance.window, "close_window")

    def note_in_file_dialog(self, time: float, *, accepts: bool, row: str | None = None) -> None:
        """Of all that is done there to find a file, only the last counts."""
        for edit in (edits := self.edits.take()[0]):
            if edit.node.role == "combo_box" and "editable" not in edit.node.states:
                add_edit(self.deeds, edit, time, submits=False)
        typed = [edit for edit in edits if edit.run and edit.node.role != "cell"]
        self.deeds.stop_watching()
        self.choice = FileChoice(time, self.glance, accepts, (typed[-1].value or WITHHELD) if typed else row)
