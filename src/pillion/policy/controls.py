"""Guesses from a window's labels whether a click or a key would do something risky, or use the clipboard."""

import re
from collections.abc import Callable, Iterator
from typing import Literal

from pillion.input.gestures import Click, Gesture, Keys, Text
from pillion.input.keys import Chord
from pillion.policy.builtin import DEBUGGING_QUESTION
from pillion.tree.node import FIELDS, Node
from pillion.tree.query import bare, folded, has_words

ClipboardTool = Literal["clipboard_read", "clipboard_write"]

_RISKY = re.compile(
    r"\b(?:send|resend|submit|post|publish|reply all|tweet|pay|buy|purchase|check ?out|order now|donate|book now"
    r"|(?:place|confirm|complete)(?: \w+)? (?:order|payment|booking)|transfer|withdraw|delete|remove|erase|wipe"
    r"|discard|trash|empty(?: \w+)? bin|(?:un|re)?install|upgrade"
    r"|senden|absenden|bezahlen|kaufen|bestellen|löschen|entfernen|(?:de)?installieren"
    r"|envoyer|payer|acheter|commander|supprimer|effacer|(?:dés)?installer"
    r"|enviar|pagar|comprar|eliminar|borrar|excluir|(?:des)?instalar|invia|paga|acquista|elimina|(?:dis)?installa"
    r"|отправить|оплатить|купить|удалить|установить)\b"
    r"|送信|購入|支払|削除|インストール|发送|提交|支付|购买|删除|安装|卸载|보내기|결제|구매|삭제|설치"
)
_CONFIRMS = re.compile(r"(?:ok|yes|continue|confirm|proceed|apply|ja|oui|s[ií]|да|はい|确定)\b")
_PASTES = re.compile(r"(?:paste|einfügen|coller|pegar|colar|incolla|вставить)\b|貼り付け|ペースト|粘贴|붙여넣기")
_COPIES = re.compile(r"(?:copy|cut|kopieren|ausschneiden|copier|couper|copiar|cortar|копировать)\b|コピー|复制|剪切")
_CLIPBOARD_COMMANDS: dict[str, ClipboardTool] = {
    "paste": "clipboard_read",
    "copy": "clipboard_write",
    "cut": "clipboard_write",
}
_CLIPBOARD_SHORTCUTS: dict[str, ClipboardTool] = {
    f"{held}+{key}": _CLIPBOARD_COMMANDS[command]
    for held in ("ctrl", "super", "cmd")
    for key, command in (("v", "paste"), ("c", "copy"), ("x", "cut"))
}
_BUTTONS = ("button", "toggle_button", "menu_item", "link")
_LONGEST_LABEL = 60
"""A node with a text role may really be a control, unless its name is longer than this."""
_RETURNS = ("Return", "KP_Enter")


def sounds_risky(label: str) -> bool:
    return bool(_RISKY.search(folded(label[:200]).replace("_", "")))


def is_risky(node: Node, question: str = "") -> bool:
    """Whether pressing this may send, pay, delete or install. An OK is judged by `question`, its dialog's text."""
    if node.role in (*FIELDS, "menu", "tab", "document", "terminal") or "disabled" in node.states:
        return False
    if node.role in ("text", "heading", "group") and len(node.name) > _LONGEST_LABEL:
        return False
    agrees = node.role == "button" and _CONFIRMS.match(folded(node.name)) and _RISKY.search(folded(question))
    return sounds_risky(node.name) or bool(agrees)


def dialog_text(root: Node, *, is_dialog: bool) -> str:
    dialogs = [root] if is_dialog else [node for node in root.walk() if node.role in ("dialog", "alert")]
    return " ".join(node.name[:500] for dialog in dialogs for node in dialog.walk() if node.role not in _BUTTONS)


def focus_of(root: Node) -> Node | None:
    return next((node for node in reversed(list(root.walk())) if "focused" in node.states), None)


def presses_return(gesture: Gesture) -> bool:
    if isinstance(gesture, Text):
        return "\n" in gesture.text
    return isinstance(gesture, Keys) and gesture.chord.key in _RETURNS


def may_press(gesture: Keys | Text) -> bool:
    """Whether these keys could activate a control, as Return, space, Delete and Alt mnemonics can."""
    if isinstance(gesture, Text):
        return "\n" in gesture.text or " " in gesture.text
    return gesture.chord.key in (*_RETURNS, " ", "Delete") or "alt" in gesture.chord.modifiers


def pressed_by_keys(gesture: Keys | Text, root: Node, question: str, focus: Node | None = None) -> str | None:
    """The label of a risky control that these keys may press.

    A tree shows neither the default button nor mnemonics, so Return and Alt are assumed to reach any visible button.
    """
    focus = focus or focus_of(root)
    chord = gesture.chord if isinstance(gesture, Keys) else None
    if chord and chord.key == "Delete":
        return None if focus and (focus.role in (*FIELDS, "terminal") or "editable" in focus.states) else "Delete"
    if focus and focus.role in _BUTTONS and is_risky(focus, question):
        return focus.name
    moves_focus = "alt" in chord.modifiers if chord else isinstance(gesture, Text) and "\t" in gesture.text
    only_focused_button = focus and focus.role in _BUTTONS and not (chord and chord.modifiers)
    if focus and not moves_focus and (only_focused_button or not presses_return(gesture)):
        return None
    buttons = (node for node in root.walk() if node.role == "button" and "offscreen" not in node.states)
    label = next((button.name for button in buttons if is_risky(button, question)), None)
    # Approving a line break must not approve the button itself.
    is_line_break = focus and focus.role == "text_area" and not moves_focus and not (chord and chord.modifiers)
    return f"Return, which may mean {label}" if label and is_line_break else label


def chosen_by_keys(gesture: Keys | Text, root: Node) -> list[Node]:
    """The items of open menus that these keys may choose. Return takes the highlighted one; a letter may take any."""
    key = gesture.text if isinstance(gesture, Text) else gesture.chord.key
    items = list(_open_items(root))
    if key in (*_RETURNS, "\n", " "):
        return [item for item in items if item.states & {"selected", "focused"}] or items
    return items if isinstance(gesture, Text) or len(key) == 1 else []


def _open_items(node: Node) -> Iterator[Node]:
    if not node.states & {"offscreen", "disabled"} and not (node.role == "menu" and "collapsed" in node.states):
        if node.role == "menu_item":
            yield node
        for child in node.children:
            yield from _open_items(child)


def clipboard_by_label(label: str) -> ClipboardTool | None:
    label = folded(label[:80]).replace("_", "")
    return "clipboard_read" if _PASTES.match(label) else "clipboard_write" if _COPIES.match(label) else None


def clipboard_by_command(command: Node, translate: Callable[[str], frozenset[str]]) -> ClipboardTool | None:
    """By its shortcut, by the app's own words for the clipboard's commands, or by those of the commonest languages."""
    if tool := _CLIPBOARD_SHORTCUTS.get(command.shortcut):
        return tool
    for english, tool in _CLIPBOARD_COMMANDS.items():
        if any(
            bare(command.name).startswith(word) and has_words(bare(command.name), word) for word in translate(english)
        ):
            return tool
    return clipboard_by_label(command.name)


def clipboard_by_gesture(gesture: Gesture) -> ClipboardTool | None:
    """The clipboard tool that this gesture amounts to, as ctrl+v amounts to reading the clipboard."""
    if isinstance(gesture, Click):
        return "clipboard_read" if gesture.button == "middle" else None
    if not isinstance(gesture, Keys):
        return None
    key, held = gesture.chord.key, gesture.chord.modifiers
    command = bool(held & {"ctrl", "super"})
    if (command and key == "v") or (key in ("Insert", "KP_0") and "shift" in held) or key == "F18":
        return "clipboard_read"
    if (command and key in ("c", "x", "Insert")) or (key == "Delete" and "shift" in held):
        return "clipboard_write"
    return None


def is_command(node: Node) -> bool:
    return node.role in _BUTTONS


def may_be_global(chord: Chord) -> bool:
    """Whether this chord might be a shortcut of the desktop's, rather than go to the app."""
    special = re.fullmatch(r"F\d+|Print|Pause|\w+_L|\w+_Lock", chord.key)
    return bool(chord.modifiers - {"shift"} or special)


def own_fields(node: Node) -> list[Node]:
    """The text fields of a browser's own interface, such as its address bar, without those of the page."""
    below = [] if node.role == "document" else [field for child in node.children for field in own_fields(child)]
    return [node, *below] if node.role in FIELDS else below


def asks_for_debugging(node: Node, translate: Callable[[str], frozenset[str]]) -> bool:
    """Whether a browser's own interface asks for consent to remote debugging. A page's words don't count."""
    if node.role in ("document", "tab", *FIELDS):
        return False
    is_title = node.role in ("dialog", "alert", "heading")
    if (is_title or node.role == "text") and bare(node.name).startswith(DEBUGGING_QUESTION.rstrip("?")):
        return True
    if is_title and bare(node.name) in translate(DEBUGGING_QUESTION):
        return True
    return any(asks_for_debugging(child, translate) for child in node.children)


def goes_to_page(root: Node, field: Node | None = None) -> bool:
    """Whether text for this field, or else for the focus, is known to go into a browser's page."""
    in_pages = [node for page in root.walk() if page.role == "document" for node in page.walk()]
    if field:
        return any(node.ref == field.ref for node in in_pages)
    # A page's element stays marked as focused while the address bar has the keyboard focus.
    in_bar = any("focused" in own.states for own in own_fields(root))
    return not in_bar and any("focused" in node.states for node in in_pages)
