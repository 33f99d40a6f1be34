"""Sentences, values, ranges and Markdown."""

from datetime import date, time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pillion.tree.diff import diff, worth_telling
from pillion.tree.folding import folded_away
from pillion.tree.markdown import markdown
from pillion.tree.node import Node, Segment
from pillion.tree.outline import flatten
from pillion.tree.prune import prune
from pillion.tree.query import best_named, holds_text, spanning
from pillion.tree.ranges import CellRange, address, parse_range, table_of
from pillion.tree.render import page, visible_controls
from pillion.tree.values import is_reformatted, iso_form, with_iso

WORDS = st.lists(st.sampled_from(["not", "1", "due", "Title", "is"]), min_size=1, max_size=8)


@given(WORDS, st.lists(st.sampled_from(["text", "link", "emphasis"]), min_size=8, max_size=8), st.booleans())
def test_markup_neither_splits_a_sentence_nor_loses_a_word_that_the_title_has(words, kinds, in_block):
    pieces = [Node("start", "text", "So ", inline=True)]
    for at, (word, kind) in enumerate(zip(words, kinds, strict=False)):
        run = Node(at, "text", word + " ", inline=True)
        pieces.append(
            run if kind == "text" else Node((at, kind), kind.replace("emphasis", "text"), children=[run], inline=True)
        )
    content = [Node("block", "group", children=pieces)] if in_block else pieces
    root = prune(Node("window", "window", children=[Node("page", "document", "Title: 1 is not due", children=content)]))
    sentence = " ".join(["So", *words])
    assert any(holds_text(item.node, sentence) for item in flatten(root)[1:])
    assert spanning(flatten(root), sentence)
    assert markdown(root.children) == sentence


@given(st.permutations(range(5)))
def test_a_diff_shows_a_new_order(order):
    before, after = (
        flatten(Node("list", "list", children=[Node(at, "text", str(at)) for at in own])) for own in (range(5), order)
    )
    shown = [item.node.ref for _, item in diff(before, after).changed]
    assert shown == [own for own in order if own in shown]
    assert all(own == at for at, own in enumerate(order) if own not in shown)
    assert diff(before, after).reordered == (list(order) != sorted(order)) == bool(diff(before, after))


@given(st.permutations(["Ash", "Birch", "Cedar", "Dogwood"]))
def test_rows_that_have_only_moved_are_told_by_their_first_texts(order):
    def rows(names):
        parts = (("checkbox", "Select"), ("text", None), ("text", "In stock"), ("button", "Delete"))
        nodes = [Node((name, at), role, text or name) for name in names for at, (role, text) in enumerate(parts)]
        return flatten(Node("list", "list", children=nodes))

    before, after = rows(sorted(order)), rows(order)
    told = [item for _, item in worth_telling(before, diff(before, after))[0] if not item.folded]
    # The old listing and the result give the whole new order.
    names = [item.node.ref[0] for item in before]
    starts = [names.index(item.node.name) for item in told]
    sizes = [int(item.summary.split()[1]) + 1 for item in told]
    moved = [name for start, size in zip(starts, sizes, strict=True) for name in names[start : start + size]]
    first = min(starts, default=0)
    assert names[:first] + moved + names[first + len(moved) :] == [item.node.ref[0] for item in after]


@pytest.mark.parametrize(
    ("written", "shown", "same"),
    [
        ("2.5", "2.50 kg", True), ("1234.5", "$1,234.50", True), ("1234.5", "1.234,50 €", True), ("12", "12 pt", True),
        ("11112222", "1111 2222", True), ("5551234567", "(555) 123-4567", True), ("ab1", "AB1", True),
        ('"tea"', "“tea”", True), ("12345", "123", False), ("1234", "12.34", False), ("-5", "5", False),
        ("5", "-5", False), ("2.5", "25", False), ("2.5", "3 kg", False), ("Paris", "Parisville", False),
        ("a-b", "ab", False), ("", "0", False), ("1.5", "1,500", False), ("5 kg", "5 lb", False),
    ],
)  # fmt: skip
def test_reformatting_loses_nothing_and_changes_no_number(written, shown, same):
    assert is_reformatted(shown, written) == same


@given(st.dates(date(1000, 1, 1)), st.times(), st.permutations(["year", "month", "day"]), st.booleans())
def test_a_date_survives_any_order_of_segments_and_either_clock(day, moment, units, twelve):
    units = [*units, *(["hour12", "minute", "half"] if twelve else ["hour", "minute"])]
    text = f"{day}T{time(moment.hour, moment.minute):%H:%M}"
    assert iso_form(with_iso([Segment(unit, unit, None) for unit in units], text)) == text


@given(*[st.integers(0, 16_000)] * 4)
def test_a_range_is_read_whichever_corners_name_it(top, left, bottom, right):
    area = parse_range(f"{address(top, left)}:{address(bottom, right)}".lower())
    assert (area.rows[0], area.columns[-1]) == (min(top, bottom), max(left, right))
    assert parse_range(str(area)) == area


@given(
    st.lists(st.lists(st.sampled_from(["", "a", "=B1"]), min_size=2, max_size=2), min_size=1, max_size=4), st.booleans()
)
def test_rows_are_split_with_or_without_a_final_line_break(rows, ended):
    text = "\n".join(map("\t".join, rows)) + ("\n" if ended else "")
    assert table_of(text, CellRange(range(len(rows)), range(2))) == rows


@given(st.text(st.characters() | st.sampled_from("\r\x0b\x85\u2028\n")))
def test_only_a_newline_ends_a_line_of_an_apps_text(text):
    assert len(f"{visible_controls(text)}.".splitlines()) == text.count("\n") + 1


@given(st.sets(st.integers(0, 9)))
def test_a_folded_toolbar_shows_what_has_changed_and_keeps_every_index(changed):
    bar = Node("bar", "toolbar", "Tools", children=[Node(at, "button", f"Button {at}") for at in range(10)])
    items = folded_away(flatten(Node("window", "window", children=[bar])), lambda item: item.node.ref not in changed)
    listed = page([(None, item) for item in items], lambda item: 1)
    assert len(listed.shown) == 11
    assert len(listed.lines) == 1 + (len(changed) if len(changed) <= 6 else 10)
    assert all(f"Button {at}" in "".join(listed.lines) for at in changed)


def test_a_menu_item_is_named_without_the_shortcut_that_a_page_appends():
    names = ["Save Notebook Ctrl+S", "Save Notebook As…Ctrl+Shift+S"]
    assert best_named(names, "Save Notebook", str) == (names[:1], True)
    assert best_named(names, "save notebook as", str) == (names[1:], True)


def test_a_custom_button_is_one_element():
    clickable = frozenset({"clickable"})
    parts = [Node(1, "group", states=clickable), Node(2, "group", ".content", is_name_made_up=True, states=clickable)]
    frame = Node(4, "group", "Run", states=clickable, children=[Node(3, "button", "Run", children=parts)])
    assert [node.ref for node in prune(Node(0, "window", children=[frame])).walk()] == [0, 3]
