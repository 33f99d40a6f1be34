"""GTK 4. What differs between its versions is in its `Toolkit`."""

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.accessible import Accessible
from pillion.backends.linux.atspi.frame import Frame
from pillion.backends.linux.atspi.profiles.default import Profile

_ITEMS = ("menu_item", "menu", "checkbox", "radio")


class Gtk4(Profile):
    async def correct_names(self, frame: Frame, objects: list[Accessible]) -> None:
        """A menu item's name is the text of its label, which is related to it but is not in the tree."""
        if not frame.toolkit.nameless_menu_items:
            return
        items = [seen for seen in objects if seen.node.role in _ITEMS and not seen.node.name]
        answers = await frame.call_for([item.path for item in items], m.RELATIONS)
        labelled = [
            (item, labels[0])
            for item, (relations,) in zip(items, answers, strict=True)
            if (labels := v.related(relations, v.LABELLED_BY))
        ]
        texts = await frame.call_for([label for _, label in labelled], m.text_up_to(1000))
        for (item, _), (text,) in zip(labelled, texts, strict=True):
            item.node.name = text or ""

    def normalize(self, frame: Frame, seen: Accessible) -> None:
        node = seen.node
        if node.role != "button":
            return
        if inner := next((child for child in node.children if child.role in ("button", "toggle_button")), None):
            # A menu button is wrapped in a second button.
            inner.name = inner.name or node.name
            node.role = "group"
            node.name = ""
        elif label := next((below for below in node.walk() if node.name == f"{below.name} {below.name}"), None):
            # A label that has a mnemonic is doubled.
            node.name = label.name

    async def finish(self, frame: Frame, everything: list[Accessible], *, whole: bool) -> None:
        if not frame.toolkit.omits_hidden_rows:
            return
        for seen in everything:
            if seen.node.role in v.LISTS and seen.parent:
                seen.node.partial |= any(sibling.role == "scroll_bar" for sibling in seen.parent.node.children)
