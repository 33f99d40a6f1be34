"""An index follows its element through a redrawing, and never comes to mean another row."""

import itertools

from hypothesis import given
from hypothesis import strategies as st

from pillion.input.geometry import Rect
from pillion.tree.lines import lines_of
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
    tracker.settle(reading, tracker.redrawn(reading, edit))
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


def test_a_title_stays_the_same_if_its_number_counts_its_rows():
    def stay(old_title, old_rows, new_title, new_rows):
        tracker = Tracker()
        before = buttons(tracker, page([(name,) for name in old_rows], title=old_title))
        return before[0] in buttons(tracker, page([(name,) for name in new_rows], title=new_title))

    two, three = ["Fern", "Moss"], ["Fern", "Moss", "Ivy"]
    assert stay("Done (2)", two, "Done (3)", three)
    assert stay("Done (3)", three, "Done (2)", two)
    assert not stay("Untitled (2)", two, "Untitled (3)", two)
    assert not stay("Order 7", two, "Order 8", three)
    assert not stay("Order 1", two, "Order 3", three)
    assert not stay("Open (2)", two, "Done (3)", three)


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


def drawn(*boxes):
    """A page that is drawn anew. Each box is a list of further boxes, or a role and a name."""
    drawing, places = next(_drawings), itertools.count()

    def node(box):
        place = next(places)
        if isinstance(box, list):
            return Node((drawing, place), "group", children=[*map(node, box)])
        return Node((drawing, place), *box, bounds=Rect(0, 40 * place, 80, 20), pieces=(Node(None, "text"),))

    return Node(None, "window", children=[Node("page", "document", "P", url="http://a/", children=[*map(node, boxes)])])


def kept(before, after):
    tracker = Tracker()
    return [old == new for old, new in zip(buttons(tracker, before), buttons(tracker, after), strict=True)]


def test_a_twin_whose_own_box_is_like_the_others_goes_by_its_row():
    def members(*names):
        root = drawn(*([("text", name), [("text", "Can view"), ("button", "Change")]] for name in names))
        for place, node in enumerate(node for node in root.walk() if node.bounds):
            node.bounds = Rect(100 * (place % 3), 40 * (place // 3), 80, 20)
        return root

    assert kept(members("Ada", "Bob", "Cy"), members("Ada", "Dee", "Cy")) == [True, False, True]


def test_a_toast_is_no_title_but_the_only_text_under_a_toolbar_is():
    def card(message):
        return drawn([("text", "Back pain"), ("button", "Edit")], ("text", message))

    def note(words):
        return drawn([("button", "Edit"), ("button", "Delete")], ("text", words))

    assert kept(card("Tag removed"), card("Exported")) == [True]
    assert kept(note("Buy milk"), note("Call Ada")) == [False, False]


def test_a_pagers_count_is_about_no_row_but_a_position_is():
    def bar(count):
        return drawn([("text", count), ("button", "Delete")])

    assert kept(bar("1-25 of 36"), bar("1-25 of 31")) == [True]
    assert kept(bar("3 of 20"), bar("3 of 19")) == [False]


def test_a_drawn_drop_down_is_on_its_rows_line_and_cards_are_not():
    def box(name, x, y, *texts):
        children = [Node((name, text), "text", text, bounds=Rect(x, y + 20 * at, 60, 16)) for at, text in texts]
        return Node(name, "group", states=frozenset({"clickable"}), children=children, bounds=Rect(x, y, 90, 40))

    row = [Node("name", "text", "Ada", bounds=Rect(0, 0, 80, 20)), box("role", 100, 0, (0, "Can view"), (0, "▾"))]
    row += [Node("remove", "button", "×", bounds=Rect(200, 0, 20, 20))]
    cards = [Node("title", "text", "Totals", bounds=Rect(0, 100, 80, 20)), box("due", 100, 100, (0, "Due"), (1, "3"))]
    assert [[node.ref for node in line] for line in lines_of(row + cards)] == [
        ["name", "role", "remove"],
        ["title"],
        ["due"],
    ]


def test_bare_twins_in_one_card_keep_their_keys_only_among_the_same_texts():
    def feed(*authors):
        return drawn(*(part for name in authors for part in (("link", name), ("button", "."), ("button", "."))))

    assert kept(feed("Ada", "Bob"), feed("Ada", "Bob")) == [True] * 4
    assert kept(feed("Ada", "Bob"), feed("Ada", "Cy"))[2:] == [False] * 2


def test_a_row_that_the_edge_cuts_off_keeps_its_keys_through_a_whole_read():
    tracker, first = Tracker(), ("Fern", "Paid")
    cut, whole = page([first, ("Moss",)], is_recycled=True), page([first, ("Moss", "Open")], is_recycled=True)
    for root in (cut, whole):
        root.children[0].children[-1].ref = "last button"
    before = buttons(tracker, cut)
    reading = tracker.recognise(flatten(prune(whole)), whole, is_visible=False)
    tracker.settle(reading, [])
    assert buttons(tracker, cut) == before


def test_a_whole_read_that_sees_less_of_a_row_takes_no_index_from_it():
    tracker, rows = Tracker(), [("Fern", "Paid"), ("Moss", "Open")]
    before = buttons(tracker, page(rows, is_recycled=True))
    whole = page([("", "Paid"), ("Moss", "Open")], is_recycled=True)
    tracker.settle(tracker.recognise(flatten(prune(whole)), whole, is_visible=False), [])
    assert buttons(tracker, page(rows, is_recycled=True)) == before
