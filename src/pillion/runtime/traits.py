"""What the neutral layers ask about an app. The answers here are the defaults; `apps/` has the exceptions."""

from collections.abc import Callable

from pillion.tree.node import Node
from pillion.tree.query import bare, has_words

_DIALOG_COMMANDS = ("open", "save as", "print", "export", "import", "preferences", "properties", "about")
"""Menu items that open a dialog, whether or not they end in an ellipsis."""
_MENU_BUTTONS = ("menu", "main menu", "primary menu", "open menu", "application menu", "more", "more options")


class Traits:
    """Owns the way to the words of one app's language."""

    keys_follow_pointer = False
    """Whether its keys go to whatever is under the pointer, rather than to what has the focus."""
    setting_commits = False
    """Whether the backend, when it sets a field, also ends the edit."""
    opens_editor_on_typing = False
    """Whether a first character may open an editor, which loses the keys that come before it is ready."""
    current_rows_claim_focus = False
    """Whether each view's current row says that it has the focus, wherever that is."""
    only_announces_focus = False
    """Whether in the background only its events tell where its focus is, and a request or a click may not move that."""
    place_lag = 0.0
    """For how many seconds its tree may still give the old place of an element that has moved."""
    has_document_api = False
    """Whether its documents could be reached through `Documents`, so that a refusal says how."""
    pastes_rows = True
    """False if its spreadsheet asks how to import a pasted text that has several rows."""

    def __init__(self, translate: Callable[[str], frozenset[str]]) -> None:
        self._translate = translate

    def words(self, *english: str) -> frozenset[str]:
        """These labels, and what the app calls them."""
        return frozenset(english).union(*map(self._translate, english))

    def is_called(self, node: Node, *english: str) -> bool:
        return bare(node.name) in self.words(*english)

    def mentions(self, node: Node, *english: str) -> bool:
        return any(has_words(bare(node.name), word) for word in self.words(*english))

    def mnemonic(self, english: str) -> str | None:
        """The letter that presses the button of this label, such as `_Open`, with Alt. None if that is in doubt."""
        letters = {label.partition("_")[2][:1].lower() for label in self._translate(english) or [english]} - {""}
        return letters.pop() if len(letters) == 1 else None

    def leads_to_dialog(self, node: Node) -> bool:
        if node.name.rstrip().endswith(("...", "…")):
            return True
        return node.role == "menu_item" and self.is_called(node, *_DIALOG_COMMANDS)

    def has_true_press(self, node: Node) -> bool:
        """Whether the element's own action does all that a click does."""
        return True

    def is_sheet_cell(self, node: Node) -> bool:
        """Whether the inspected node is a spreadsheet's cell, which takes text as soon as it is typed."""
        return False

    def holds_number_as_text(self, cell: Node, written: str) -> bool:
        """Whether the inspected cell is known to have taken a plain number for text."""
        return False

    def is_menu_button(self, node: Node) -> bool:
        """Whether the inspected button opens the menu of an app that has no menu bar."""
        return self.is_called(node, *_MENU_BUTTONS)

    def is_suggestion_list(self, menu: Node) -> bool:
        """Whether the inspected menu only offers entries for a field, and leaves the keys and clicks to the window."""
        return False

    def tells_of_loading(self, node: Node) -> bool:
        """Whether this element of the app's own interface shows that a page is on its way."""
        return False

    def tells_of_download(self, node: Node) -> bool:
        """Whether this inspected element of the app's own interface has come because of a download."""
        return False

    def downloaded_file(self, node: Node) -> str:
        """The name of the file whose finished download the element announces, if it does."""
        return ""
