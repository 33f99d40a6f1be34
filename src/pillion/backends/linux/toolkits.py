"""How each toolkit deviates from what AT-SPI and X11 promise, as found by experiment.

A field here chooses among ways that the shared code has. A quirk that needs code of its own is in `atspi/profiles`.
"""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from pillion.backends.model import Window
from pillion.input.gestures import Click, Drag, Hover, Keys, Text, Wheel
from pillion.tree.node import FIELDS, Role

_TERMINALS = frozenset({
    "alacritty", "foot", "foot-server", "footclient", "ghostty", "kitty", "konsole", "lxterminal", "ptyxis",
    "qterminal", "terminator", "tilix", "wezterm", "wezterm-gui",
})  # fmt: skip


@dataclass(frozen=True, slots=True)
class Toolkit:
    name: str
    libraries: tuple[str, ...] = ()
    """A process uses this toolkit if it has mapped a file whose path contains one of these."""

    # Input
    accepts_sent: tuple[type, ...] = ()
    """The gestures that it accepts as `SendEvent` events. The others need the real keyboard or pointer."""
    key_window_title: str = ""
    """The title of the child window to which sent keys must go."""
    accepts_unfocused: tuple[type, ...] = ()
    """The sent gestures that work while it knows that it lacks the focus, when its keys bypass the input method."""
    takes_real_focus: bool = False
    """Whether it takes the real focus to move its own, and undoes the move if it loses the real one too soon."""
    deferred_seconds: float = 0
    """How long it waits before it acts on a button's own action, or on the loss of the focus."""
    menu_grab: Literal["break", "deny", "yield"] = "break"
    """How an open menu is kept from grabbing the person's devices.

    `break`: the grab is ended and the menu stays. `deny`: Pillion grabs first, so the menu's grab fails, and only a
    late one is ended. `yield`: the menu can't stay open without its grab, so it is closed when the person next types or
    clicks.
    """
    grabs_for_completions: bool = False
    """Whether the list of completions that typing opens grabs the devices, as a menu does."""
    wheel_step: int = 50
    """About how many pixels a notch of the wheel scrolls."""
    merges_wheel_events: bool = False
    """Whether it adds up the notches of one frame and then scrolls a page at most, so that they must be spaced out."""
    paste: str = "ctrl+v"
    select_all: str = "ctrl+a"
    paste_selections: tuple[str, ...] = ("CLIPBOARD",)
    """The X selections that its paste shortcut reads."""
    drops_selection: bool = True
    """Whether it deselects its text when another client takes the primary selection."""
    emoji: bool = True
    """Whether characters beyond U+FFFF survive being typed or inserted."""

    # Finding the tree
    has_tree: bool = True
    """Whether it publishes a tree, so that the first read of a new window should wait for one."""
    no_tree_reason: str = ""
    """Why an app has none, if the toolkit alone tells."""
    no_dialog_tree_reason: str = ""
    """The reason for a modal window, if that is another."""
    detached_popups: bool = False
    """Whether its context menus have no parent in the tree, and are known only from the event that shows them."""

    # Reading
    web: bool = False
    """Whether it is a browser, which is read with `Collection.GetMatches`. That call hangs LibreOffice."""
    prefetch: bool = False
    """Whether repeating the last read's calls in one batch is faster, and is safe for objects that have gone."""
    has_text_nodes: bool = True
    """Whether static text has nodes of its own, rather than being the text of its container."""
    scales_freely: bool = False
    """Whether it may scale by any factor, such as 100/96 on a screen of 100 dpi. Others scale in steps of 5%."""
    nested_menus: bool = False
    """Whether a menu's items are inside a second menu, its only child."""
    combo_value_from: Literal["selection", "name", "menu", "label"] = "selection"
    """Where a drop-down's value is: its own selection, its name, its menu's selection, or a label inside it."""
    names_default_to_class: bool = False
    """Whether an element with no name reports the name of its class."""
    nameless_menu_items: bool = False
    """Whether a menu item may have no name, but a label that is not in the tree."""
    recreates_cells: bool = False
    """Whether a tree's cells are new objects at every read. The old objects stay valid."""
    keeps_document_focus: bool = False
    """Whether an element of a document keeps its FOCUSED state while a control outside it has the focus."""
    hides_focus: bool = False
    """Whether no element has the FOCUSED state unless the window really is the active one."""

    # Positions
    hit_test: Literal["none", "geometry", "direct", "delayed"] = "geometry"
    """How to find what is on top at a point.

    `geometry`: later siblings are drawn over earlier ones. `direct`: the toolkit tells. `delayed`: it first answers
    with a guess, and gives the true answer when it is asked again a little later.
    """
    reports_showing: bool = True
    """Whether hidden elements lack the SHOWING state."""
    scrolled_is_showing: bool = False
    """Whether an element that is scrolled out of view keeps the SHOWING state, so that its extents must decide."""
    stale_row_extents: bool = False
    """Whether a row that is scrolled out of view keeps its last extents, so that only `Contains` reveals it."""
    omits_hidden_rows: bool = False
    """Whether a list that scrolls has only its visible rows as children, and doesn't tell how many more there are."""
    window_coordinates: bool = False
    """Whether its screen coordinates really count from the corner of the window's content."""
    frame_has_title_bar: bool = False
    """Whether a frame's extents include the title bar, and its first child is the window's content."""
    pixel_scroll_bars: bool = False
    """Whether a scroll bar's value is in pixels, so that setting it scrolls by an exact distance."""

    # Text
    accepts_open_range: bool = True
    """Whether `GetText` takes -1 for the end of the text."""
    extra_newline: bool = False
    """Whether a text that ends in a line break is reported with a second one."""
    utf16_offsets: bool = False
    """Whether text offsets count UTF-16 units rather than characters."""
    insert_counts_bytes: bool = True
    """Whether `InsertText` takes its length in UTF-8 bytes rather than in UTF-16 units."""

    # Operations
    editable_text: bool = True
    """Whether the EditableText interface works."""
    accepts_numbers: bool = True
    """Whether a slider takes the value that is set through the Value interface."""
    selects_while_closed: bool = True
    """Whether a drop-down's option can be selected without opening it."""
    action_closes_menu: bool = True
    """Whether a menu item's action closes the open menu, as a click does."""
    no_focus: frozenset[Role] = frozenset()
    """The roles on which `GrabFocus` does nothing, or raises the window where a click would not."""
    no_press: frozenset[Role] = frozenset({"text_field", "text_area", "spin_button", "cell", "list_item"})
    """The roles whose default action is not what a click does. A field's `activate`, for one, is Return."""
    silent_edits: frozenset[Role] = frozenset()
    """The roles in which EditableText changes the text without telling the app of an edit."""
    dialog_delay: float = 0
    """For how many seconds a new dialog ignores clicks, so that a page can't trick the person into one."""

    def why_not_text(self, text: str) -> str:
        """Why it can't take this text as keys or as an insertion; empty if it can."""
        return "" if self.emoji or max(text, default="") <= "\uffff" else f"{self.name} takes emoji only by paste"

    def for_app(self, app_id: str) -> "Toolkit":
        """With the keys of this app. Terminals add Shift, since plain ctrl+v and ctrl+a go to the shell."""
        return replace(self, paste="ctrl+shift+v", select_all="ctrl+shift+a") if is_terminal(app_id) else self


def is_terminal(app_id: str) -> bool:
    """By a whole part of its id, as in `org.kde.konsole`, or by the word `terminal`."""
    app_id = app_id.casefold()
    if app_id.endswith(".console") or "terminal" in re.split(r"[\W_]", app_id):
        return True
    return not _TERMINALS.isdisjoint(app_id.split("."))


_KEYS = (Keys, Text)
_GTK3 = Toolkit(
    "GTK 3",
    ("libgtk-3.so", "libgtk-x11-2"),
    _KEYS,
    accepts_unfocused=_KEYS,
    prefetch=True,
    menu_grab="yield",
    pixel_scroll_bars=True,
    no_focus=FIELDS | {"cell"},
)
_QT6 = Toolkit(
    "Qt 6",
    ("libQt6Gui",),
    _KEYS,
    accepts_unfocused=(Text,),
    deferred_seconds=0.12,
    menu_grab="deny",
    grabs_for_completions=True,
    drops_selection=False,
    detached_popups=True,
    recreates_cells=True,
    scales_freely=True,
    nested_menus=True,
    action_closes_menu=False,
    combo_value_from="name",
    selects_while_closed=False,
    scrolled_is_showing=True,
    insert_counts_bytes=False,
    utf16_offsets=True,
    wheel_step=60,
    silent_edits=frozenset({"text_field", "spin_button", "combo_box"}),
)
_FIELDS_ONLY = frozenset[Role](
    {"text_field", "text_area", "spin_button", "canvas", "image", "document", "group", "text"}
)

# The first that fits wins: browsers and LibreOffice load GTK or Qt too.
TOOLKITS = (
    Toolkit(
        "Firefox",
        ("libxul.so",),
        _KEYS,
        accepts_unfocused=_KEYS,
        selects_while_closed=False,
        menu_grab="yield",
        drops_selection=False,
        web=True,
        combo_value_from="menu",
        has_text_nodes=False,
        keeps_document_focus=True,
        hit_test="direct",
        utf16_offsets=True,
        editable_text=False,
        no_press=_FIELDS_ONLY,
        wheel_step=110,
    ),
    Toolkit(
        "Chromium",
        ("/resources.pak", "v8_context_snapshot"),
        (*_KEYS, Click, Wheel, Hover),
        drops_selection=False,
        web=True,
        combo_value_from="menu",
        editable_text=False,
        no_press=_FIELDS_ONLY,
        wheel_step=120,
        extra_newline=True,
        keeps_document_focus=True,
        hit_test="delayed",
        dialog_delay=0.6,
        merges_wheel_events=True,
        no_dialog_tree_reason="Chromium's own file dialogs publish none; choose_file answers them",
    ),
    replace(
        _GTK3,
        name="LibreOffice",
        libraries=("libvcllo", "libmergedlo"),
        no_focus=FIELDS,
        drops_selection=False,
        keeps_document_focus=True,
        hit_test="none",
        prefetch=False,
        pixel_scroll_bars=False,
        utf16_offsets=True,
        wheel_step=55,
    ),
    Toolkit(
        "Swing",
        ("libawt_xawt",),
        _KEYS,
        key_window_title="FocusProxy",
        takes_real_focus=True,
        hides_focus=True,
        hit_test="none",
        menu_grab="deny",
        action_closes_menu=False,
        window_coordinates=True,
        frame_has_title_bar=True,
        emoji=False,
        accepts_numbers=False,
        utf16_offsets=True,
        no_tree_reason="Java needs its ATK wrapper (libatk-wrapper-java) turned on in accessibility.properties",
    ),
    Toolkit(
        "GTK 4",
        ("libgtk-4.so",),
        deferred_seconds=0.26,
        prefetch=True,
        reports_showing=False,
        hides_focus=True,
        stale_row_extents=True,
        nested_menus=True,
        combo_value_from="label",
        selects_while_closed=False,
        names_default_to_class=True,
        accepts_open_range=False,
        scrolled_is_showing=True,
        window_coordinates=True,
        pixel_scroll_bars=True,
        no_focus=FIELDS | {"cell"},
    ),
    _QT6,
    replace(_QT6, name="Qt 5", libraries=("libQt5Gui",), accepts_sent=(*_KEYS, Click, Hover, Drag)),
    _GTK3,
    Toolkit(
        "Tk",
        ("libtk8", "libtk9", "libtcl9tk"),
        (*_KEYS, Click, Wheel, Hover, Drag),
        has_tree=False,
        select_all="ctrl+slash",
        no_tree_reason="Tk publishes none",
    ),
    Toolkit(
        "Xt",
        ("libXt.so",),
        paste="shift+Insert",
        select_all="",
        paste_selections=("PRIMARY", "CLIPBOARD"),
        wheel_step=65,
        has_tree=False,
        no_tree_reason="this toolkit publishes none",
    ),
)
_SINCE_GTK_4_10: dict[str, Any] = {"stale_row_extents": False, "omits_hidden_rows": True, "nameless_menu_items": True}
"""Found in 4.18 and 4.24, and not in 4.8. GTK rebuilt its accessible tree in 4.10."""
UNKNOWN = Toolkit("an unknown toolkit", has_tree=False, menu_grab="yield")


def toolkit_of(pid: int | None) -> Toolkit:
    try:
        maps = Path(f"/proc/{pid}/maps").read_bytes()
    except OSError:
        return UNKNOWN
    found = next((toolkit for toolkit in TOOLKITS if any(mark.encode() in maps for mark in toolkit.libraries)), UNKNOWN)
    # The library of GTK 4.18.6 is libgtk-4.so.1.1800.6.
    minor = re.search(rb"libgtk-4\.so\.1\.(\d+)\d\d\.", maps) if found.name == "GTK 4" else None
    return replace(found, **_SINCE_GTK_4_10) if minor and int(minor[1]) >= 10 else found


class Toolkits:
    """Caches the toolkit of each window's process."""

    def __init__(self) -> None:
        self._known: dict[tuple[int, int | None], Toolkit] = {}

    def of(self, window_id: int, pid: int | None) -> Toolkit:
        if (window_id, pid) not in self._known:
            if len(self._known) > 500:
                self._known.clear()
            self._known[window_id, pid] = toolkit_of(pid)
        return self._known[window_id, pid]

    def name_of(self, window: Window) -> str:
        return self.of(window.id, window.app.pid).name
