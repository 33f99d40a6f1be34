"""An index follows its element through a redrawing, and never comes to mean another row."""

import itertools

from hypothesis import given
from hypothesis import strategies as st

from pillion.input.geometry import Rect
from pillion.tree.node import Node
from pillion.tree.outline import flatten
from pillion.tree.prune import prune
from pillion.tree.tracking import Edit, Tracker
from pillion.tree.virtual_rows import joined

_drawings = itertools.count()
ROWS = st.lists(
    st.tuples(st.sampled_from(["Fern", "Moss", "Ivy", "Yew"]), st.sampled_from(["Paid", "Open"])), max_size=4
)


def page(rows, *, is_recycled=False, title="Plants"):
    """Each row has its texts and a button, with no box around them."""
    drawing = None if is_recycled else next(_drawings)
    children = [Node((drawing, "title"), "heading", title, level=1, bounds=Rect(0, 0, 300, 20))]
    for place, texts in enumerate(rows, 1):
        for column, (role, name) in enumerate([*(("text", text) for text in texts), ("button", "Remove")]):
            bounds = Rect(100 * column, 40 * place, 80, 20)
            children.append(Node((drawing, place, column), role, name, bounds=bounds, pieces=(Node(None, "text"),)))
    return Node(None, "window", children=[Node("page", "document", "Page", url="http://a/", children=children)])


def buttons(tracker, root, edit=None):
    reading = tracker.recognise(items := flatten(prune(root)), root, edit)
    tracker.settle(reading, tracker.redrawn(reading, edit), is_visible=True)
    tracker.note_result()
    return [item.key for item in items if item.node.role == "button"]


@given(st.lists(st.tuples(ROWS.filter(lambda rows: len(rows) > 1), st.booleans()), min_size=2, max_size=5))
def test_no_key_comes_to_mean_another_row(drawings):
    tracker, meanings = Tracker(), {}
    for rows, is_recycled in drawings:
        keys = buttons(tracker, page(rows, is_recycled=is_recycled))
        assert len(set(keys)) == len(keys)
        for key, row in zip(keys, rows, strict=True):
            assert meanings.setdefault(key, row)[0] == row[0]


@given(st.permutations([("Fern", "Paid"), ("Moss", "Paid"), ("Ivy", "Open")]))
def test_rows_that_are_drawn_again_keep_their_keys_in_any_order(rows):
    tracker = Tracker()
    before = dict(zip(sorted(rows), buttons(tracker, page(sorted(rows))), strict=True))
    assert buttons(tracker, page(rows)) == [before[row] for row in rows]


def test_the_same_rows_under_another_title_are_other_rows():
    tracker, rows = Tracker(), [("Email",), ("Phone",)]
    assert set(buttons(tracker, page(rows, title="Ada"))).isdisjoint(buttons(tracker, page(rows, title="Bob")))


def test_a_row_stays_through_the_agents_own_edit_unless_the_list_is_then_sorted():
    rows, edit = [("Fern", "Paid"), ("Moss", "Paid")], Edit("Fern", frozenset({"Fern", "Moss", "Paid"}))
    for edited, stays in [([("Yew", "Paid"), rows[1]], True), ([rows[1], ("Yew", "Paid")], False)]:
        tracker = Tracker()
        first = buttons(tracker, page(rows, is_recycled=True))[0]
        assert (buttons(tracker, page(edited, is_recycled=True), edit)[0] == first) == stays


@given(st.integers(2, 30), st.integers(2, 8), st.data())
def test_overlapping_views_of_a_list_add_up_to_the_list(count, drawn, data):
    rows = [Node(number, "list_item", f"Row {number}") for number in range(count)]
    read, start = rows[:drawn], 0
    while start + drawn < count:
        start += data.draw(st.integers(0, drawn - 1)) or 1
        read = joined(read, rows[start : start + drawn])
    assert read == rows
    assert joined(rows[:1], rows[1:]) is None
