"""Which text of a page names a field that the page has left unnamed."""

import pytest

from pillion.input.geometry import Rect
from pillion.tree.labels import labelled
from pillion.tree.node import Node


@pytest.mark.parametrize(("texts", "name"), [(["x"], "x"), (["Size", "w"], "w"), (["c", "A", "t"], "")])
def test_a_letter_labels_a_field_unless_it_ends_a_word_that_is_drawn_apart(texts, name):
    line = [Node(at, "text", text, inline=True, bounds=Rect(40 * at, 0, 30, 20)) for at, text in enumerate(texts)]
    field = Node("field", "text_field", bounds=Rect(40 * len(texts), 0, 100, 20))
    assert labelled([*line, field], Node(None, "group"), "")[-1].name == name
