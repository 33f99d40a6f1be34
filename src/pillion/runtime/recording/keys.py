"""What a person's key means. Pure."""

from pillion.backends.model import Window
from pillion.input.heard import Character, Command, Repeated
from pillion.input.keys import Chord, parse_chord
from pillion.runtime.recording.clicks import choose_entry
from pillion.runtime.recording.demonstration import Demonstration
from pillion.runtime.recording.edits import BACKSPACE, SELECT_ALL, VALUED
from pillion.runtime.recording.glance import Glance
from pillion.runtime.recording.typed_over import TypedOver
from pillion.runtime.records.trace import UNDESCRIBED
from pillion.tree.node import CHECKABLE, Node

_RETURNS = ("Return", "KP_Enter")
_MOVES = ("Left", "Right", "Up", "Down", "Home", "End", "Page_Up", "Page_Down")
_EDITING_SHORTCUTS = frozenset(map(parse_chord, ("ctrl+a", "ctrl+c", "ctrl+x", "ctrl+v", "ctrl+z", "shift+Insert")))
_PRESSED_BY_SPACE = CHECKABLE | {"button"}


def on_character(demonstration: Demonstration, key: Character, window: Window) -> None:
    glance, edits = demonstration.glance, demonstration.edits
    focus = _focus(demonstration)
    if glance.has_open_menu and not (focus and focus.role in VALUED and not _is_in_text(demonstration)):
        _press_in_menu(demonstration, key, window)
    elif key.text == " " and edits.run is None and focus and focus.role in _PRESSED_BY_SPACE:
        demonstration.deeds.aim(demonstration.add(key.time, window, "click"), glance, focus)
    else:
        _type(demonstration, key.time, window, key.text)


def on_command(demonstration: Demonstration, key: Command, window: Window) -> None:
    glance, chord = demonstration.glance, key.chord
    focus = glance.focused
    is_editing = focus is not None and focus.role in VALUED and not _is_in_text(demonstration)
    if _steers_list(demonstration, chord):
        _type(demonstration, key.time, window, "")
    elif glance.has_open_menu and not is_editing and (chord.key in (*_MOVES, *_RETURNS, "Escape")):
        _in_menu(demonstration, key, window)
    elif chord == Chord("BackSpace") and (run := demonstration.edits.run or demonstration.entries.run) and run.text:
        _type(demonstration, key.time, window, BACKSPACE)
    elif glance.cells:
        _in_sheet(demonstration, key, window, is_editing=is_editing or demonstration.entries.run is not None)
    elif _is_in_text(demonstration):
        _in_text(demonstration, key, window)
    elif chord.key == "Tab" and chord.modifiers <= {"shift"}:
        demonstration.move_focus(key.time)
    elif is_editing and focus and _edits(glance, focus, chord):
        _type(demonstration, key.time, window, _effect(chord, focus))
    elif glance.accept:
        demonstration.note_in_file_dialog(key.time, accepts=chord.key in _RETURNS or "alt" in chord.modifiers)
    elif chord.key not in _RETURNS or chord.modifiers or not _takes_return(demonstration, key):
        _press(demonstration, key, window)


def on_repeat(demonstration: Demonstration, key: Repeated, window: Window) -> None:
    last = demonstration.deeds.last
    if run := demonstration.edits.run or demonstration.entries.run:
        run.take(key.time, "")
    elif last and last.step.tool == "press_key" and last.time == demonstration.focus_moved_at:
        if parse_chord(last.step.arguments["key"]).key in (*_MOVES, "BackSpace", "Delete"):
            demonstration.add(key.time, window, UNDESCRIBED, what="how often a key came that was held down")
    else:
        demonstration.focus_moved_at = key.time


def _focus(demonstration: Demonstration) -> Node | None:
    focus = demonstration.glance.focus
    return focus.node if focus and demonstration.is_glance_current else None


def _is_in_text(demonstration: Demonstration) -> bool:
    """An editor that was empty is a field, as long as it is typed in."""
    glance, edit = demonstration.glance, demonstration.edits.latest
    if glance.focus is None or glance.cells:
        return False
    if edit and edit.run and edit.node.ref == glance.focus.node.ref:
        return edit.is_of_document
    return glance.is_document_text(glance.focus.node)


def _type(demonstration: Demonstration, time: float, window: Window, text: str) -> None:
    is_first = demonstration.edits.run is None and _is_in_text(demonstration)
    knows_text = demonstration.has_seen_last_step
    unseen = demonstration.end_selection(window) if is_first else None
    demonstration.deeds.stop_watching()
    taker = demonstration.entries if demonstration.glance.cells else demonstration.edits
    taker.key(time, text, demonstration.glance if demonstration.is_glance_current else None)
    if is_first and (run := demonstration.edits.run):
        demonstration.typed_over = TypedOver(unseen, demonstration.glance, run) if unseen and knows_text else None


def _steers_list(demonstration: Demonstration, chord: Chord) -> bool:
    """Whether the key goes to the open list of the drop-down in use, whose option may then have the focus."""
    edit, glance = demonstration.edits.latest, demonstration.glance
    if edit is None or edit.node.role != "combo_box" or chord.modifiers or chord.key not in (*_MOVES, *_RETURNS):
        return False
    is_open = any(item.node.ref == edit.node.ref and "expanded" in item.node.states for item in glance.items)
    if is_open and edit.run is None:
        demonstration.edits.key(demonstration.focus_moved_at, "", None)
        demonstration.edits.give_run_to(edit)
    return is_open


def _edits(glance: Glance, field: Node, chord: Chord) -> bool:
    """Whether the key only changes the field's value, or its selection."""
    if chord.key in _RETURNS:
        return not chord.modifiers - {"shift"} and (field.role == "text_area" or "expanded" in field.states)
    is_local = chord.key in (*_MOVES, "BackSpace", "Delete") and "alt" not in chord.modifiers
    return is_local or chord in _EDITING_SHORTCUTS


def _effect(chord: Chord, field: Node) -> str:
    if chord == parse_chord("ctrl+a"):
        return SELECT_ALL
    return "\n" if chord.key in _RETURNS and field.role == "text_area" else ""


def _take_opener(demonstration: Demonstration) -> None:
    """The shortcut that opened a menu of the menu bar is no step, if an item's path can stand for it."""
    last = demonstration.deeds.last
    is_by_key = last is not None and last.step.tool == "press_key" and last.time == demonstration.focus_moved_at
    if is_by_key and _opens_menu_bar(demonstration.glance):
        demonstration.menu_keys = [parse_chord(demonstration.deeds.drop_last().step.arguments["key"])]


def _press_in_menu(demonstration: Demonstration, key: Character, window: Window) -> None:
    """No tree tells which item a letter stands for, so the keys themselves are kept."""
    _take_opener(demonstration)
    chords = demonstration.menu_keys
    if not (key.text and chords and chords[0].key not in _MOVES):
        demonstration.add(key.time, window, UNDESCRIBED, what="a letter in a menu that was opened with the mouse")
        return
    for chord in (*chords, parse_chord(key.text)):
        demonstration.add(key.time, window, "press_key", key=str(chord))


def _in_menu(demonstration: Demonstration, key: Command, window: Window) -> None:
    glance = demonstration.glance
    _take_opener(demonstration)
    entries = [item.node for item in glance.items if item.node.role in ("menu", "menu_item")]
    current = [entry for entry in entries if entry.states & {"selected", "focused"}]
    if key.chord.key not in _RETURNS:
        demonstration.menu_keys.append(key.chord)
        demonstration.focus_moved_at = key.time
    elif current and demonstration.is_glance_current:
        choose_entry(demonstration, key.time, current[-1])
    else:
        demonstration.add(key.time, window, UNDESCRIBED, what="a menu's item that was not seen in time")


def _opens_menu_bar(glance: Glance) -> bool:
    entries = [item.node for item in glance.items if item.node.role == "menu_item"]
    return all(any(holder.role == "menu_bar" for holder in glance.holders(entry)) for entry in entries)


def _in_sheet(demonstration: Demonstration, key: Command, window: Window, *, is_editing: bool) -> None:
    chord = key.chord
    if is_editing and chord.key == "Escape":
        demonstration.entries.cancel_run()
    elif is_editing and (chord.key in ("BackSpace", "Delete") or chord in _EDITING_SHORTCUTS):
        _type(demonstration, key.time, window, "")
    elif chord.key in (*_MOVES, *_RETURNS, "Tab", "F2") and not (chord.key.startswith("Page") and chord.modifiers):
        demonstration.move_selection(key.time)
    else:
        _press(demonstration, key, window)


def _in_text(demonstration: Demonstration, key: Command, window: Window) -> None:
    if key.chord in (Chord("Return"), Chord("Tab")) and demonstration.edits.run:
        _type(demonstration, key.time, window, "\t" if key.chord.key == "Tab" else "\n")
    elif key.chord.key in _MOVES and "ctrl" not in key.chord.modifiers:
        # Where these lead depends on the window's width.
        demonstration.end_edits(key.time)
        demonstration.move_selection(key.time)
    else:
        if key.chord.key not in _MOVES:
            demonstration.typed_over = None
        demonstration.add(key.time, window, "press_key", key=str(key.chord))


def _takes_return(demonstration: Demonstration, key: Command) -> bool:
    """Whether it ends the edit of a cell, or submits a field."""
    edits, focus = demonstration.edits, demonstration.glance.focus
    is_in_cell = (focus is not None and focus.node.role == "cell") or bool(edits.latest and edits.latest.cell)
    if edits.run is None:
        return False
    if is_in_cell:
        demonstration.move_focus(key.time)
        return True
    is_taken = demonstration.end_edits(key.time, submits=True)
    if is_taken:
        demonstration.focus_moved_at, demonstration.is_focus_unrecorded = key.time, False
    return is_taken


def _press(demonstration: Demonstration, key: Command, window: Window) -> None:
    """A key that acts on the focused control names it, if the way there is no step."""
    glance, focus = demonstration.glance, _focus(demonstration)
    needs_target = demonstration.is_focus_unrecorded and not key.chord.modifiers and not key.chord.key.startswith("F")
    if needs_target and focus is None:
        demonstration.add(key.time, window, UNDESCRIBED, what=f"{key.chord}, in a control that was not seen in time")
        return
    deed = demonstration.add(key.time, window, "press_key", key=str(key.chord))
    if needs_target and focus:
        demonstration.deeds.aim(deed, glance, focus)
    if focus and focus.role == "cell" and key.chord.key in (*_RETURNS, "F2"):
        deed.subject = focus.ref
