"""Makes nodes of what the helper says of a document's texts. Pure."""

from collections.abc import Collection
from typing import Any, NamedTuple

from pillion.tree.node import Node, State

Part = dict[str, Any]


class TextRef(NamedTuple):
    """A paragraph, a shape or a slide's cell, by the number that one helper process has given it."""

    helper: int
    number: int


def text_node(helper: int, part: Part) -> Node:
    node = Node(TextRef(helper, part["id"]), "text_area", part.get("name", ""), part["text"], frozenset({"editable"}))
    node.marked = part["marked"]
    node.is_of_document = True
    if part["level"]:
        node.role = "heading"
        node.level = part["level"]
        node.name = node.marked or part["text"]
        node.marked = ""
    return node


class Builder:
    """The API doesn't tell what is on screen. So a text counts as that if the window shows the same words."""

    def __init__(self, helper: int, on_screen: Collection[str]) -> None:
        self._helper = helper
        self._on_screen = on_screen

    def nodes(self, parts: list[Part]) -> list[Node]:
        return [self._node(part) for part in parts]

    def _node(self, part: Part) -> Node:
        if "id" in part:
            return self._text(part)
        if "words" in part:
            return Node(None, "text", part["words"])
        if "picture" in part:
            return Node(None, "image", part["picture"])
        if "rows" in part:
            rows = [Node(None, "row", children=[self._cell(cell) for cell in row]) for row in part["rows"]]
            return Node(None, "table", part["name"] or "Table", children=rows)
        if "title" in part:
            on_slide = self if part["is_shown"] else Builder(self._helper, ())
            heading = Node(None, "heading", part["title"], level=1)
            return Node(None, "group", children=[heading, *on_slide.nodes(part["parts"])])
        return self._aside(part)

    def _text(self, part: Part) -> Node:
        node = text_node(self._helper, part)
        lines = (part["marked"] or part["text"]).split("\n")
        if part["text"] not in self._on_screen and not any(line in self._on_screen for line in lines):
            node.states |= frozenset[State]({"offscreen"})
        return node

    def _cell(self, part: Part) -> Node:
        """One that is a single paragraph becomes that paragraph."""
        inside = self.nodes(part["parts"])
        if [node.role for node in inside] != ["text_area"]:
            return Node(None, "cell", part["name"], children=inside, is_name_made_up=True)
        [cell] = inside
        cell.role = "cell"
        cell.name = part["name"]
        return cell

    def _aside(self, part: Part) -> Node:
        """A note, a frame, a header or a footer. Its first paragraph has its name."""
        inside = self.nodes(part["parts"])
        if inside and inside[0].role == "text_area":
            inside[0].name = part["name"]
        return Node(None, "group", children=inside)
